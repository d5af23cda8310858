//! A headless app, linked to the real workbench. `scripts/test` builds that, and names it in
//! `FRAMELAB`. This test program is the app too.

use std::process::Command;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use bevy_framelab::{FramelabPlugin, KnobsPlugin, Quality};
use bevy_log::LogPlugin;
use bevy_reflect::Reflect;
use serde_json::{Value, json};

#[derive(Reflect, PartialEq)]
enum Search {
    Grid,
    Brute,
}

#[derive(Reflect)]
enum Shadows {
    Ultra,
    Soft,
    Hard,
}

#[derive(Resource, Reflect)]
struct Settings {
    search: Search,
    culling: bool,
    #[reflect(@1..=900_u32)]
    enemies: u32,
    #[reflect(@Quality)]
    shadows: Shadows,
    title: String,
}

fn find_pairs(settings: Res<Settings>) {
    let work_us = if settings.search == Search::Brute {
        2000
    } else {
        200
    };
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(work_us) {
        std::hint::spin_loop();
    }
}

#[test]
#[ignore = "the other tests run it, linked"]
fn game() {
    let mut app = App::new();
    if std::env::var_os("LOGGING_FIRST").is_some() {
        app.add_plugins((LogPlugin::default(), FramelabPlugin));
    } else {
        app.add_plugins((FramelabPlugin, LogPlugin::default()));
    }
    app.add_plugins((
        TaskPoolPlugin::default(),
        KnobsPlugin::<Settings>::default(),
    ))
    .insert_resource(Settings {
        search: Search::Brute,
        culling: true,
        enemies: 50,
        shadows: Shadows::Soft,
        title: "wolves".into(),
    })
    .add_systems(Update, find_pairs);
    while app.world().non_send::<bevy_framelab::Probe>().is_linked() {
        app.update();
    }
}

/// Runs a command on the game, and returns its JSON and its stderr.
fn framelab(arguments: &[&str], environment: &[(&str, &str)]) -> (Value, String) {
    let binary = std::env::var_os("FRAMELAB").expect("scripts/test sets FRAMELAB");
    let output = Command::new(binary)
        .args(arguments)
        .args(["--json", "--"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "game", "--ignored", "--nocapture"])
        .envs(environment.iter().copied())
        .env_remove("RUST_LOG")
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{stderr}");
    (serde_json::from_slice(&output.stdout).unwrap(), stderr)
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let mut items = list.as_array().unwrap().iter();
    items
        .find(|item| item["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[test]
fn systems_and_schedules_are_timed_without_a_complaint() {
    let (report, stderr) = framelab(&["run", "--ticks", "40"], &[]);
    assert_eq!(named(&report["scopes"], "find_pairs (linked)")["count"], 40);
    assert_eq!(named(&report["scopes"], "Update")["count"], 40);
    assert!(
        !stderr.contains("ERROR") && !stderr.contains("not timed"),
        "{stderr}"
    );
}

#[test]
fn a_resources_fields_are_knobs_that_start_at_its_values() {
    let (list, _) = framelab(&["list"], &[]);
    let knobs = &list["knobs"];
    assert_eq!(named(knobs, "search")["values"], json!(["Brute", "Grid"]));
    assert_eq!(named(knobs, "culling")["value"], true);
    assert_eq!(named(knobs, "enemies")["range"], json!([1.0, 900.0]));
    assert_eq!(named(knobs, "shadows")["values"], json!(["Hard", "Soft"]));
    assert!(list["settings"].get("title").is_none());
}

#[test]
fn switching_a_field_gets_a_verdict_that_names_the_system() {
    // A busy machine may leave too little to judge by, and more time is then the remedy.
    let mut comparison = Value::Null;
    for seconds in ["4", "8", "16", "32"] {
        (comparison, _) = framelab(
            &["compare", "--b", "search=grid", "--seconds", seconds],
            &[],
        );
        if comparison["verdict"] != "inconclusive" {
            break;
        }
    }
    assert_eq!(comparison["verdict"], "faster");
    assert_eq!(
        named(&comparison["scopes"], "find_pairs (linked)")["verdict"],
        "faster"
    );
    assert_eq!(comparison["same_state"], Value::Null);
}

#[test]
fn the_wrong_order_of_plugins_is_explained() {
    let (_, stderr) = framelab(&["run", "--ticks", "100"], &[("LOGGING_FIRST", "1")]);
    assert!(
        stderr.contains("Add FramelabPlugin before DefaultPlugins"),
        "{stderr}"
    );
}
