//! What a viewer can see of a linked game, and do to it.

use glam::vec2;
use serde_json::json;

use super::*;
use crate::engine::{Handle, PoolId};
use crate::target::testing::set_knob;
use crate::target::{EntityId, Needs, Reply, Request, Rows, View, Watch};

fn rock(slot: u32) -> EntityId {
    EntityId {
        pool: PoolId::new(0),
        handle: Handle {
            slot,
            generation: 0,
        },
    }
}

fn watch(rows: std::ops::Range<usize>, entity: Option<EntityId>) -> Request {
    let rows = Some(Rows {
        pool: PoolId::new(0),
        range: rows,
        query: Default::default(),
    });
    Request::Watch(Box::new(Watch {
        entity,
        needs: Needs {
            rows,
            ..Needs::default()
        },
        ..Watch::default()
    }))
}

fn wait_for_view<T>(connection: &Connection, read: impl Fn(&View) -> Option<T>) -> T {
    let mut view = None;
    let mut found = None;
    wait_until(|| {
        connection.update_view(&mut view);
        found = view.as_deref().and_then(&read);
        found.is_some()
    });
    found.unwrap()
}

fn selected_field(view: &View, name: &str) -> Option<u64> {
    view.inspection.entity.as_ref()?.state.as_ref()?.fields[name].as_u64()
}

fn next_reply(connection: &Connection) -> Reply {
    let mut reply = None;
    wait_until(|| {
        reply = connection.take_replies().pop();
        reply.is_some()
    });
    reply.unwrap()
}

fn last_size(connection: &Connection) -> Option<f64> {
    let profile = &connection.capture().profile;
    profile.frames.back()?.counter_named(&profile.names, "size")
}

#[test]
fn only_the_rows_on_show_arrive_and_an_edit_changes_only_its_field() {
    let game = launched();
    game.send(watch(500..503, Some(rock(501))));
    let xs: Vec<_> = wait_for_view(&game, |view| {
        let rows = &view.inspection.page.as_ref()?.rows;
        assert_eq!(view.pools[0].stats.live, 1000);
        if rows.is_empty() {
            return None;
        }
        Some(rows.iter().map(|row| row.fields["x"].clone()).collect())
    });
    assert_eq!(xs, [json!(5000.0), json!(5010.0), json!(5020.0)]);

    let edit = |value| Request::Edit {
        entity: rock(501),
        pointer: "/health".into(),
        value,
    };
    wait_for_view(&game, |view| selected_field(view, "age"));
    game.send(edit(json!(300)));
    assert!(matches!(next_reply(&game), Reply::Trouble(why) if why.contains("expected u8")));

    game.send(edit(json!(77)));
    wait_for_view(&game, |view| {
        selected_field(view, "health").filter(|&health| health == 77)?;
        let neighbour = &view.inspection.page.as_ref()?.rows[0].fields;
        assert_eq!(selected_field(view, "age"), neighbour["age"].as_u64());
        Some(())
    });
}

#[test]
fn a_paused_game_steps_by_one_frame_and_can_still_be_looked_into() {
    let game = launched();
    game.send(watch(0..3, None));
    wait_until(|| !game.capture().thumbnails.is_empty());
    game.send(Request::Pause);
    wait_until(|| game.status().progress.is_paused);

    // The picture's y points down, so the rocks are at -22 in it.
    game.send(Request::Pick {
        point: vec2(72.0, -22.0),
        reach: 1.0,
    });
    assert_eq!(next_reply(&game), Reply::Picked(Some(rock(7))));
    game.send(watch(900..903, Some(rock(7))));
    let age = wait_for_view(&game, |view| {
        view.inspection
            .page
            .as_ref()
            .filter(|page| page.first_row == 900 && page.rows.len() == 3)?;
        selected_field(view, "age")
    });

    game.send(Request::Step { ticks: 1 });
    let next_age = wait_for_view(&game, |view| {
        selected_field(view, "age").filter(|&next| next != age)
    });
    assert_eq!(next_age, age + 1);
    assert_eq!(frames(&game), next_age);
}

#[test]
fn a_small_picture_is_kept_the_right_way_up_and_survives_saving() {
    let game = launched();
    game.send(watch(0..0, None));
    wait_until(|| !game.capture().thumbnails.is_empty());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("linked.framelab");
    let destination = crate::capture::Destination::new(&path).unwrap();
    destination.save(&game.checkpoint()).unwrap();
    let saved = crate::capture::Capture::open(&path).unwrap();
    let png = saved.thumbnails.values().next().unwrap();
    let image = image::load_from_memory(png).unwrap().into_rgb8();
    assert_eq!(image.into_raw(), [255, 0, 0, 0, 0, 255]);
}

#[test]
fn a_crash_is_explained_and_a_restart_keeps_the_capture_and_the_knobs() {
    let game = launched();
    game.send(set_knob("size", 9));
    assert!(how_it_ends(&game).contains("101"));
    wait_until(|| {
        game.output()
            .iter()
            .any(|line| line.contains("cannot take that size"))
    });
    let frames_before = frames(&game);

    game.send(set_knob("size", 4));
    game.send(Request::Restart);
    wait_until(|| frames(&game) > frames_before);
    assert_eq!(last_size(&game), Some(4.0));
    let profile = &game.capture().profile;
    assert_eq!(profile.range().start, 0);
    assert_eq!(
        &profile.names[profile.frames[1].spans[0].name],
        "(no scopes)"
    );
    let texts_of = |index| -> Vec<String> {
        let markers = &profile.frame(index).unwrap().markers;
        markers.iter().map(|marker| marker.text().into()).collect()
    };
    let mut earlier_texts = (0..frames_before).flat_map(texts_of);
    assert!(earlier_texts.any(|text| text.starts_with("panic: ")));
    assert!(texts_of(frames_before).contains(&"the program started again".to_owned()));
}

#[test]
fn a_game_that_was_started_by_hand_goes_on_when_its_viewer_dies_in_a_pause() {
    let (viewer, variable) = waiting();
    let mut child = game_with(&variable).spawn().unwrap();
    wait_until(|| frames(&viewer) > 0);
    viewer.send(Request::Pause);
    wait_until(|| viewer.status().progress.is_paused);

    let second = game_with(&variable).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another program is already linked"));

    drop(viewer);
    wait_for_exit(&mut child);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_program_sends_its_log_by_frame_and_the_shapes_of_a_channel_that_is_on() {
    let game = launched();
    game.send(watch(0..1, None));
    wait_until(|| game.description().channels == ["aim"] && !game.capture().thumbnails.is_empty());
    assert!(wait_for_view(&game, |view| Some(
        view.debugging.shapes.is_empty()
    )));

    game.send(Request::Watch(Box::new(Watch {
        channels: vec!["aim".into()],
        needs: Needs {
            log: Some("rocks".into()),
            ..Needs::default()
        },
        ..Watch::default()
    })));
    let (shape, lines) = wait_for_view(&game, |view| {
        Some((
            view.debugging.shapes.first()?.clone(),
            view.debugging.log.clone()?,
        ))
    });
    // The picture's y points down, and the program's up.
    let line = crate::notes::Figure::Line {
        from: vec2(1.0, -2.0),
        to: vec2(3.0, -4.0),
    };
    assert_eq!(shape.figure, line);
    assert!(!lines.is_empty());
    for line in lines {
        assert_eq!(line.text, format!("age {}", line.tick));
    }
}
