//! The rules of Tanks.

use serde_json::{Value, json};

use super::{hold, idle, list, number, press};
use crate::capture::Report;
use crate::engine::Key;
use crate::session::Simulation;
use crate::testing::{edit, pool_id, report, start};

const PLAYER_ROW: usize = 0;
const ENEMY_ROW: usize = 1;

/// The player and one motionless enemy. The lane along the top is always open.
fn duel(shell_speed: &str) -> Simulation {
    let mut game = start("tanks", &["entities=1", "ai.enabled=false", shell_speed]);
    let player = json!({"position": [20.0, 20.0], "heading": "right"});
    edit(&mut game, "tanks", PLAYER_ROW, player);
    line_up_enemy(&mut game);
    game
}

/// Puts the first enemy in the lane along the top, where one hit destroys it.
fn line_up_enemy(game: &mut Simulation) {
    let enemy = json!({"position": [400.0, 20.0], "shield_ticks": 0, "health": 1});
    edit(game, "tanks", ENEMY_ROW, enemy);
}

/// Holds a key for some ticks, and returns where the player's tank then is along the lane.
fn x_after_holding(game: &mut Simulation, key: Key, ticks: u32) -> f64 {
    let state = hold(game, key, ticks);
    number(&state["tanks"][PLAYER_ROW]["position"][0])
}

fn count_changed_tiles(before: &Value, after: &Value) -> usize {
    let old_tiles = list(&before["terrain"]["tiles"]);
    let new_tiles = list(&after["terrain"]["tiles"]);
    let pairs = old_tiles.iter().zip(new_tiles);
    pairs.filter(|(old, new)| old != new).count()
}

fn report_at_quality(level: &str) -> Report {
    let quality = format!("quality={level}");
    report("tanks", &["optimiser=off", "crowding=4", &quality], 600)
}

#[test]
fn keys_drive_the_tank_and_walls_and_tanks_stop_it() {
    let mut game = duel("shell_speed=6");
    assert_eq!(x_after_holding(&mut game, Key::D, 10), 40.0);

    let at_the_enemy = x_after_holding(&mut game, Key::Right, 400);
    assert!((368.0..=370.0).contains(&at_the_enemy), "{at_the_enemy}");

    let at_the_wall = x_after_holding(&mut game, Key::A, 400);
    assert!((15.0..=17.0).contains(&at_the_wall), "{at_the_wall}");
}

#[test]
fn a_shell_of_any_speed_hits_the_tank_in_its_way() {
    for speed in ["shell_speed=6", "shell_speed=77", "shell_speed=500"] {
        let state = hold(&mut duel(speed), Key::Space, 75);
        assert_eq!(state["score"], 100, "{speed}");
    }
}

#[test]
fn a_wall_stops_a_shell_of_any_speed_and_bricks_crumble() {
    for speed in ["shell_speed=6", "shell_speed=500"] {
        let mut game = duel(speed);
        let left_of_base = json!({"position": [300.0, 580.0]});
        let right_of_base = json!({"position": [540.0, 580.0]});
        edit(&mut game, "tanks", PLAYER_ROW, left_of_base);
        edit(&mut game, "tanks", ENEMY_ROW, right_of_base);

        let before = game.world.state();
        let after = hold(&mut game, Key::Space, 200);
        assert_eq!(count_changed_tiles(&before, &after), 4, "{speed}");
        assert_eq!(after["score"], 0, "{speed}");
        assert_eq!(after["base_health"], 6, "{speed}");
    }
}

#[test]
fn the_last_wave_wins_and_enter_starts_again() {
    let mut game = duel("shell_speed=500");
    let tanks = pool_id(&game, "tanks");
    let mut state = game.world.state();
    while state["phase"] == "Fighting" && game.tick() < 20_000 {
        let has_enemy = game.world.pool(tanks).stats().live > 1;
        if has_enemy {
            line_up_enemy(&mut game);
        }
        state = hold(&mut game, Key::Space, 30);
    }
    assert_eq!(state["phase"], "Won");
    assert_eq!(state["wave"], 5);

    idle(&mut game, 100);
    let restarted = press(&mut game, Key::Enter);
    assert_eq!(restarted["phase"], "Fighting");
    assert_eq!(restarted["wave"], 1);
    assert_eq!(restarted["score"], 0);
}

#[test]
fn an_idle_player_loses() {
    let state = idle(&mut start("tanks", &[]), 6000);
    assert_eq!(state["phase"], "Lost");
}

#[test]
fn the_autopilot_scores() {
    let mut game = start("tanks", &[]);
    let mut best_score = 0;
    for tick in 0..6000 {
        game.step().unwrap();
        if tick % 100 == 0 {
            let score = game.world.state()["score"].as_u64().unwrap();
            best_score = best_score.max(score);
        }
    }
    assert!(best_score >= 500, "{best_score}");
}

#[test]
fn each_quality_level_does_less_work_than_the_one_above() {
    const PARTICLE_POOL: usize = 2;
    let low = report_at_quality("low");
    let medium = report_at_quality("medium");
    let high = report_at_quality("high");

    let most_particles = |report: &Report| report.pools[PARTICLE_POOL].stats.high_water;
    assert_eq!(most_particles(&low), 50);
    assert_eq!(most_particles(&medium), 100);
    assert_eq!(most_particles(&high), 200);

    let mean_vertices = |report: &Report| report.counters["vertices"].mean;
    assert!(mean_vertices(&low) < mean_vertices(&medium));
    assert!(mean_vertices(&medium) < mean_vertices(&high));

    assert_eq!(low.settings["effects"], "none".into());
    assert_eq!(medium.settings["render_scale"].as_number(), Some(0.9));
}
