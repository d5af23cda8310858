//! The rules of the smaller games, and the kit that they share.

use framelab::prelude::*;
use framelab::session::Simulation;
use serde_json::{Value, json};

use crate::support::{capture, edit, play, scenario, start};

fn idle(game: &mut Simulation, ticks: u32) -> Value {
    play(game, Input::default(), ticks)
}

fn press(game: &mut Simulation, key: Key) -> Value {
    play(game, Input::default().with(key), 1)
}

fn click(game: &mut Simulation, x: f32, y: f32) -> Value {
    play(
        game,
        Input::default()
            .pointing_at(vec2(x, y))
            .with(Key::MouseLeft),
        1,
    )
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Through the scenes, by their buttons, to the first flap.
fn flying() -> Simulation {
    let mut game = start("flappy", &[]);
    assert_eq!(
        [
            idle(&mut game, 2),
            idle(&mut game, 30),
            click(&mut game, 5.0, 5.0),
            click(&mut game, 207.0, 400.0),
            press(&mut game, Key::Space)
        ]
        .map(|state| state["stage"]["scene"].clone()),
        ["Loading", "Title", "Title", "Tutorial", "Play"]
    );
    game
}

#[test]
fn a_flap_follows_its_arc_and_the_ground_ends_the_game() {
    let mut game = flying();
    for ticks in 2..25 {
        let expected =
            260.0 - 10.0 * f64::from(ticks) + 0.88 * f64::from(ticks * (ticks - 1)) / 2.0;
        assert!(
            (number(&idle(&mut game, 1)["bird"][0]["position"][1]) - expected).abs() < 0.01,
            "tick {ticks}"
        );
    }
    assert_eq!(
        [idle(&mut game, 60), click(&mut game, 207.0, 400.0)]
            .map(|state| state["stage"]["scene"].clone()),
        ["GameOver", "Tutorial"]
    );
}

#[test]
fn passing_a_pair_of_pipes_scores_and_hitting_one_kills() {
    for (upper_height, score, scene) in [(170.0, 1, "Play"), (270.0, 0, "GameOver")] {
        let mut game = flying();
        edit(
            &mut game,
            1,
            0,
            json!({"left": 170.0, "upper_height": upper_height}),
        );
        // A flap every 24 ticks holds the height, near enough.
        let [.., state] = [
            idle(&mut game, 23),
            press(&mut game, Key::Space),
            idle(&mut game, 23),
        ];
        assert_eq!(
            (&state["score"], &state["stage"]["scene"]),
            (&json!(score), &json!(scene))
        );
    }
}

#[test]
fn pipes_come_every_hundred_ticks_and_the_autopilot_scores_dies_and_restarts() {
    let mut game = start("flappy", &[]);
    let states: Vec<Value> = (0..3000)
        .map(|_| game.step().map(|()| game.world.state()).unwrap())
        .collect();
    let pipes = || {
        states
            .iter()
            .map(|state| state["pipes"].as_array().unwrap())
    };
    assert!(
        pipes()
            .flatten()
            .all(|pair| (50.0..=300.0).contains(&number(&pair["upper_height"])))
    );
    assert!(pipes().all(|pairs| {
        pairs
            .iter()
            .all(|pair| (number(&pair["left"]) - number(&pairs[0]["left"])) % 200.0 == 0.0)
    }));
    let over = states
        .iter()
        .position(|state| state["stage"]["scene"] == "GameOver")
        .unwrap();
    assert!(states[over]["best"] == 12 && states[over..].iter().any(|state| state["score"] == 1));
}

#[test]
fn circle_war_is_lost_by_idling_won_level_by_level_and_can_be_paused() {
    let mut idler = start("circle-war", &[]);
    let before = (idle(&mut idler, 200), press(&mut idler, Key::P)).1;
    let paused = idle(&mut idler, 50);
    assert!(
        paused["stage"]["scene"] == "Paused"
            && paused["enemies"] == before["enemies"]
            && before["enemies"] != json!([])
    );
    press(&mut idler, Key::P);
    assert_eq!(idle(&mut idler, 1500)["stage"]["scene"], "Lost");
    let again = click(&mut idler, 0.0, 90.0);
    assert_eq!(
        json!([again["stage"]["scene"], again["health"], again["level"]]),
        json!(["Fighting", 5, 1])
    );

    let (mut piloted, mut levels) = (start("circle-war", &[]), vec![json!(1)]);
    while piloted.world.state()["stage"]["scene"] == "Fighting" {
        (0..20).for_each(|_| piloted.step().unwrap());
        levels.push(piloted.world.state()["level"].clone());
    }
    levels.dedup();
    assert_eq!(
        (json!(levels), &piloted.world.state()["stage"]["scene"]),
        (json!([1, 2, 3, 4, 5]), &json!("Won"))
    );
}

#[test]
fn the_gun_aims_at_the_pointer_on_a_cooldown_and_bullets_die_past_the_edge() {
    let mut game = start("circle-war", &["spawn.enabled=false"]);
    let bullets = play(
        &mut game,
        Input::default()
            .pointing_at(vec2(0.0, -50.0))
            .with(Key::MouseLeft),
        19,
    )["bullets"]
        .clone();
    assert_eq!(
        (bullets.as_array().unwrap().len(), &bullets[0]["velocity"]),
        (3, &json!([0.0, -9.0]))
    );
    assert_eq!(idle(&mut game, 40)["bullets"], json!([]));
}

#[test]
fn the_deferred_sweep_leaves_a_saw_tooth_of_dead() {
    let dead = |removal: &str| {
        let profile = capture(&scenario("circle-war", &["entities=300", removal]), 400).profile;
        profile
            .frames
            .iter()
            .map(|frame| frame.counter(profile.names.find("dead").unwrap()).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(dead("removal=immediate").iter().all(|&dead| dead == 0.0));
    let deferred = dead("removal=deferred");
    assert!(
        deferred
            .chunks(60)
            .all(|tooth| tooth[0] == 0.0 && tooth.is_sorted())
            && deferred[299] > 20.0,
        "{deferred:?}"
    );
}

#[test]
fn bouncers_rebound_from_walls_and_each_other_and_trade_damage() {
    let mut game = start("bouncers", &["entities=2"]);
    edit(
        &mut game,
        0,
        0,
        json!({"position": [100.0, 300.0], "velocity": [2.0, 0.0], "health": 30, "damage": 3}),
    );
    edit(
        &mut game,
        0,
        1,
        json!({"position": [200.0, 300.0], "velocity": [-2.0, 0.0], "health": 30, "damage": 5}),
    );
    let met = idle(&mut game, 20);
    assert_eq!(
        json!([0, 1].map(|row| [
            &met["enemies"][row]["velocity"][0],
            &met["enemies"][row]["health"]
        ])),
        json!([[-2.0, 25], [2.0, 27]])
    );
    let later = idle(&mut game, 80);
    assert_eq!(
        (
            &later["enemies"][0]["velocity"][0],
            later["balls"].as_array().unwrap().len()
        ),
        (&json!(2.0), 60)
    );
}

#[test]
fn the_ship_moves_200_units_a_second_by_keys_or_touch() {
    let mut touch = Input::default().with(Key::Finger2);
    touch.fingers[1] = vec2(900.0, 360.0);
    for input in [Input::default().with(Key::D), touch] {
        let position = play(&mut start("scene", &[]), input, 60)["graph"][0]["position"].clone();
        assert!(
            (number(&position[0]) - 680.0).abs() < 0.01 && position[1] == 360.0,
            "{position}"
        );
    }
}

#[test]
fn a_child_follows_its_rotated_scaled_parent_and_goes_with_it() {
    let mut graph = SceneGraph::with_capacity(4);
    let parent = graph.add(None, Node::new("parent", 1.0, ()).at(vec2(100.0, 50.0), 0));
    let child = graph.add(
        Some(parent),
        Node::new("child", 1.0, ()).at(vec2(10.0, 1.0), 0),
    );
    graph.add(
        Some(child),
        Node::new("grandchild", 1.0, ()).at(vec2(5.0, 0.0), 0),
    );
    graph.add(None, Node::new("other", 1.0, ()));
    let node = graph.get_mut(parent).unwrap();
    (node.rotation, node.scale) = (std::f32::consts::FRAC_PI_2, vec2(2.0, 3.0));
    for _ in 0..2 {
        let [child, grandchild] = [1, 2].map(|row| graph.world_from_node(row).translation);
        assert!(
            child.abs_diff_eq(vec2(97.0, 70.0), 1e-4)
                && grandchild.abs_diff_eq(vec2(97.0, 80.0), 1e-4),
            "{child} {grandchild}"
        );
        graph.place();
    }
    graph.get_mut(child).unwrap().visible = false;
    let drawn = std::cell::RefCell::new(Vec::new());
    graph.draw(
        &[Layer::default()],
        &mut DrawList::default(),
        |_| true,
        |node, _| drawn.borrow_mut().push(node.name.clone()),
    );
    assert_eq!(drawn.into_inner(), ["parent", "other"]);
    graph.remove(parent);
    assert_eq!(
        graph
            .nodes()
            .iter()
            .map(|node| &node.name)
            .collect::<Vec<_>>(),
        ["other"]
    );
}

#[test]
fn tweens_start_and_end_where_they_say() {
    for (ease, halfway) in [
        (Ease::Linear, 15.0),
        (Ease::In, 12.5),
        (Ease::Out, 17.5),
        (Ease::InOut, 15.0),
        (Ease::Overshoot, 21.25),
    ] {
        let tween = Tween {
            from: 10.0,
            to: 20.0,
            ticks: 8.0,
            ease,
        };
        assert_eq!(
            [-1.0, 0.0, 4.0, 8.0, 99.0].map(|ticks| tween.at(ticks)),
            [10.0, 10.0, halfway, 20.0, 20.0]
        );
        assert_eq!(
            [12.0, 16.0].map(|ticks| tween.swinging_at(ticks)),
            [halfway, 10.0]
        );
    }
}

#[test]
fn a_tap_shorter_than_a_tick_is_seen_once_and_the_gif_stops() {
    let mut tap = Input::default().with(Key::Space);
    tap.set(Key::Space, false);
    let mut game = start("shapes", &[]);
    idle(&mut game, 5);
    let state = play(&mut game, tap, 10);
    assert_eq!(
        json!([state["is_gif_stopped"], state["gif_ticks"]]),
        json!([true, 5])
    );
}

#[test]
fn a_drag_paints_the_rectangles_under_it_and_no_others() {
    let (mut game, at) = (start("shapes", &[]), vec2(300.0, 600.0));
    let before = game.world.state();
    let after = play(
        &mut game,
        Input::default().pointing_at(at).with(Key::MouseLeft),
        1,
    );
    assert_ne!(before["rectangles"], after["rectangles"]);
    for (old, new) in before["rectangles"]
        .as_array()
        .unwrap()
        .iter()
        .zip(after["rectangles"].as_array().unwrap())
    {
        let center: Vec2 = serde_json::from_value(old["center"].clone()).unwrap();
        let is_under = center.distance(at) <= 36.0 + old["reach"].as_f64().unwrap() as f32;
        assert_eq!(
            new["color"],
            if is_under {
                json!(0)
            } else {
                old["color"].clone()
            }
        );
    }
}

#[test]
fn removing_a_node_takes_exactly_its_descendants() {
    let (rng, mut graph) = (&mut SimRng::seed_from_u64(3), SceneGraph::with_capacity(4));
    // Each live node, after all its ancestors.
    let mut lineages: Vec<Vec<Handle>> = Vec::new();
    for _ in 0..3000 {
        let mut lineage = lineages
            .get(rng.random_range(0..=lineages.len()))
            .cloned()
            .unwrap_or_default();
        if let Some(doomed) = lineage.last().filter(|_| rng.random_bool(0.2)) {
            graph.remove(*doomed);
            lineages.retain(|other| !other.contains(doomed));
        } else {
            lineage.push(graph.add(lineage.last().copied(), Node::new("node", 1.0, ())));
            lineages.push(lineage);
        }
        assert_eq!(graph.nodes().len(), lineages.len());
        assert!(
            lineages
                .iter()
                .all(|lineage| graph.nodes().get(lineage[lineage.len() - 1]).is_some())
        );
    }
}
