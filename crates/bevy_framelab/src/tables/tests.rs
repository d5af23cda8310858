//! Reading and editing a world through reflection.

use bevy_app::App;
use bevy_reflect::Reflect;
use serde_json::{Value, json};

use super::*;

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry,
    Hunting { range: f32 },
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Wolf {
    health: u8,
    mood: Mood,
    path: Vec<(f32, f32)>,
}

#[derive(Component)]
struct Unreflected;

#[derive(Component, Reflect)]
#[reflect(Component)]
#[component(immutable)]
struct Pack(u32);

#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Score(u32);

fn forest() -> (App, Entity) {
    let mut app = App::new();
    app.register_type::<Wolf>()
        .register_type::<Pack>()
        .register_type::<Score>();
    app.insert_resource(Score(7));
    let world = app.world_mut();
    let wolf = Wolf {
        health: 9,
        mood: Mood::Hunting { range: 2.5 },
        path: vec![(1.0, 2.0)],
    };
    let wolf = world.spawn((wolf, Unreflected, Pack(3))).id();
    (app, wolf)
}

fn table(app: &mut App, kind: Kind) -> Entities<'_> {
    Entities {
        world: app.world_mut(),
        kind,
    }
}

fn fields(row: &Row) -> Value {
    serde_json::from_str(row.json()).unwrap()
}

#[test]
fn an_entity_shows_its_components_and_a_resource_is_no_entity() {
    let (mut app, wolf) = forest();
    let entities = table(&mut app, Kind::Entities);
    assert_eq!(entities.row_count(), 1);
    let expected = json!({
        "Wolf": {"health": 9, "mood": {"Hunting.range": 2.5}, "path": [[1.0, 2.0]]},
        "Unreflected": null,
        "Pack": 3,
    });
    assert_eq!(
        fields(&entities.find(key_of(wolf)).unwrap())["components"],
        expected
    );

    let resources = table(&mut app, Kind::Resources);
    let rows = resources.rows(0..resources.row_count());
    let score = json!({"name": "Score", "components": {"Score": 7}});
    assert!(rows.iter().any(|row| fields(row) == score));
}

#[test]
fn an_edit_reaches_its_field_and_a_bad_one_changes_nothing() {
    let (mut app, wolf) = forest();
    let mut entities = table(&mut app, Kind::Entities);
    let mut edit =
        |field: &str, json| entities.edit(key_of(wolf), &format!("/components/{field}"), json);
    edit("Wolf/path/0/1", "5.5").unwrap();
    edit("Wolf/mood/Hunting.range", "4").unwrap();
    edit("Wolf/mood", "\"Angry\"").unwrap();

    assert!(edit("Wolf/health", "300").unwrap_err().contains("u8"));
    assert!(
        edit("Wolf/mood", "\"Sleepy\"")
            .unwrap_err()
            .contains("Calm, Angry")
    );
    assert!(edit("Pack", "4").unwrap_err().contains("immutable"));
    assert!(
        edit("Unreflected", "4")
            .unwrap_err()
            .contains("not reflected")
    );
    let expected = Wolf {
        health: 9,
        mood: Mood::Angry,
        path: vec![(1.0, 5.5)],
    };
    assert_eq!(app.world().get::<Wolf>(wolf), Some(&expected));

    app.world_mut().despawn(wolf);
    assert!(table(&mut app, Kind::Entities).find(key_of(wolf)).is_none());
}
