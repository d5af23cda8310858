//! The commands on a program that keeps its own loop, which is this test program again.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use framelab::capture::Capture;
use framelab::probe::Probe;
use serde_json::{Value, json};

use crate::common::alone;

fn busy(microseconds: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(microseconds) {
        std::hint::spin_loop();
    }
}

#[test]
#[ignore = "the other tests run it, linked"]
fn game() {
    let mut probe = Probe::link();
    let map_size = probe.workload("map_size", 1..=100_u32, 10);
    println!("a line that must not get into the JSON");
    while probe.is_linked() {
        probe.frame();
        let method: &str = probe.technique("pairs", ["brute", "grid"]);
        let enemies: u32 = probe.workload("enemies", 1..=100_000, 500);
        assert_ne!(enemies, 666, "too many enemies");
        probe.count("enemies", enemies.into());
        probe.count("map_size", map_size.into());

        puffin::profile_scope!("collide");
        busy(if method == "brute" { 2000 } else { 100 });
    }
}

fn framelab(arguments: &str) -> Output {
    let game = alone("linked::game");
    Command::new(env!("CARGO_BIN_EXE_framelab"))
        .args(arguments.split(' '))
        .arg("--")
        .arg(game.get_program())
        .args(game.get_args())
        .output()
        .unwrap()
}

fn json_of(arguments: &str) -> Value {
    let output = framelab(&format!("{arguments} --json"));
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn failure_of(arguments: &str, exit_code: i32) -> String {
    let output = framelab(arguments);
    assert_eq!(output.status.code(), Some(exit_code), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn list_gives_the_knobs_that_the_program_has_used() {
    let expected = json!({"map_size": 10, "pairs": "brute", "enemies": 500});
    assert_eq!(json_of("list")["settings"], expected);
}

#[test]
fn run_counts_frames_with_its_settings_in_force_from_the_start() {
    let report = json_of("run --ticks 50 --set enemies=7 --set MAP_SIZE=3");
    assert_eq!(report["frames"], 50);
    assert_eq!(report["counters"]["enemies"]["max"], 7.0);
    assert_eq!(report["counters"]["map_size"]["max"], 3.0);
    assert!(failure_of("run --ticks 5 --set enemys=7", 2).contains("enemies"));
    assert!(failure_of("run --ticks 5 --set enemies=0", 2).contains("1 to 100000"));
}

#[test]
fn a_crash_fails_the_run_and_keeps_the_capture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crash.framelab");
    let stderr = failure_of(
        &format!("run --set enemies=666 --out {}", path.display()),
        1,
    );
    assert!(stderr.contains("the program has failed"), "{stderr}");
    let frames = Capture::open(&path).unwrap().profile.frames;
    let mut markers = frames.iter().flat_map(|frame| &frame.markers);
    assert!(markers.any(|marker| marker.text().contains("too many enemies")));
}

#[test]
fn compare_gives_a_verdict_and_says_nothing_of_the_state() {
    // A busy machine may leave too little to judge by, and more time is then the remedy.
    let mut comparison = Value::Null;
    for seconds in [4, 8, 16, 32] {
        comparison = json_of(&format!("compare --b pairs=grid --seconds {seconds}"));
        if comparison["verdict"] != "inconclusive" {
            break;
        }
    }
    assert_eq!(comparison["verdict"], "faster");
    assert_eq!(comparison["a"]["settings"], json!({"pairs": "brute"}));
    assert_eq!(comparison["same_state"], Value::Null);
    assert!(failure_of("compare --b map_size=20", 2).contains("not only when it starts"));
}

#[test]
fn a_program_that_does_not_link_is_explained() {
    let framelab = env!("CARGO_BIN_EXE_framelab");
    for (program, reason) in [
        ([framelab, "--version"], "without calling Probe::link()"),
        ([framelab, "--no-such-option"], "failed before it linked"),
        (["no-such-program", "at-all"], "could not be started"),
    ] {
        let output = Command::new(framelab)
            .args(["run", "--"])
            .args(program)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(reason),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "it is run in a process of its own"]
fn shipped_game() {
    let mut probe = Probe::link();
    probe.optimise(3.0);
    for _ in 0..5000 {
        probe.frame();
        let shadows = probe.quality("shadows", ["soft", "hard"]);
        if shadows == "hard" {
            return;
        }
        puffin::profile_scope!("shadows");
        // Sleeping is the game's own doing, however busy the machine is.
        std::thread::sleep(Duration::from_millis(4));
    }
    panic!("the optimiser never lowered the shadows");
}

#[test]
fn the_optimiser_lowers_quality_without_a_workbench() {
    let output = alone("linked::shipped_game").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
