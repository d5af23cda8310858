//! Recordings: opening, replaying and comparing them, and what is kept of a run that is stopped.

use std::fs;
use std::path::Path;
use std::process::Command;

use framelab::capture::{Author, Capture, Destination, LogEntry, LogEvent};
use framelab::prelude::{Aabb, Input, Key, vec2};
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::binary::framelab;
use crate::cli::{named, succeed};
use crate::common::{capture, hash, scenario, wait_until};
use crate::traces::scope;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1.framelab");

/// A new folder that holds `capture` under `name`.
fn folder_with(name: &str, capture: &Capture) -> TempDir {
    let folder = tempdir().unwrap();
    let destination = Destination::new(&folder.path().join(name)).unwrap();
    destination.save(capture).unwrap();
    folder
}

/// A new folder that holds `r.framelab`, a recording of 90 ticks of the swarm.
fn folder_with_a_recording() -> TempDir {
    let folder = tempdir().unwrap();
    succeed(&folder, "run swarm --ticks 90 --out r.framelab");
    folder
}

#[test]
fn the_sample_of_format_1_opens_whole() {
    let sample = Capture::open(Path::new(SAMPLE)).unwrap();

    let report = sample.report();
    assert_eq!(report.game.as_deref(), Some("tanks"));
    assert_eq!(report.seed, Some(7));
    assert_eq!(report.ticks, Some(35));
    assert_eq!(report.frames, Some(45));
    assert_eq!(report.note.as_deref(), Some("The sample of format 1"));
    assert_eq!(report.notices, Vec::<String>::new());
    assert!(report.counters["visible"].max > 0.0);
    assert_eq!(scope(&report, "ai").count, 45);

    let run = sample.run.as_ref().unwrap();
    let events: Vec<&LogEvent> = run.log.iter().map(|entry| &entry.event).collect();
    let [
        LogEvent::Input(Some(input)),
        LogEvent::Set(knob, value),
        LogEvent::Edit(edit),
        LogEvent::Input(None),
    ] = events[..]
    else {
        panic!("{:?}", run.log)
    };
    assert!(input.held(Key::W));
    assert_eq!(input.pointer, Some(vec2(3.0, 4.0)));
    assert_eq!(knob, "broad_phase");
    assert_eq!(json!(value), "grid");
    assert_eq!(edit.pool, "tanks");
    assert_eq!(edit.fields["health"], 2);

    let &(last_hashed_tick, _) = run.hashes.last().unwrap();
    assert_eq!(last_hashed_tick, 35);

    let frames = &sample.profile.frames;
    let abandoned_frames = frames.iter().filter(|frame| frame.ticks.is_none());
    assert_eq!(abandoned_frames.count(), 10);
    assert!(frames[20].markers[0].text().starts_with("broad_phase"));

    assert_eq!(sample.boxes[&3].boxes[0], Aabb::from([1.0, 2.0, 3.0, 4.0]));

    let png = sample.pictures.values().next().unwrap();
    assert_eq!(image::load_from_memory(png).unwrap().width(), 640);
}

#[test]
fn a_recording_of_key_presses_replays_to_the_same_state() {
    let mut with_keys = scenario("tanks", &["budget_ms=0.01"]);
    for (tick, key) in [(0, Key::W), (60, Key::Space), (70, Key::A), (130, Key::D)] {
        with_keys.log.push(LogEntry {
            tick,
            by: Author::User,
            event: LogEvent::Input(Some(Input::default().with(key))),
        });
    }
    let played = capture(&with_keys, 190);
    let played_hash = played.report().state_hash.unwrap();
    let autopilot_hash = hash(&scenario("tanks", &[]), 190);
    assert_ne!(played_hash, autopilot_hash, "the keys mattered");

    let folder = folder_with("play.framelab", &played);
    let replayed = framelab(&folder, "replay play.framelab --json").json();
    assert_eq!(replayed["first_divergence"], json!(null));
    assert_eq!(replayed["last_agreement"], 190);
    assert_eq!(replayed["state_hash"], played_hash);
}

#[test]
fn a_replay_with_another_broad_phase_agrees_and_its_report_names_no_folder() {
    let folder = folder_with_a_recording();
    succeed(
        &folder,
        "replay r.framelab --set broad_phase=grid --out again.html",
    );

    let html = fs::read_to_string(folder.path().join("again.html")).unwrap();
    assert!(html.contains("<svg"));
    assert!(!html.contains(folder.path().to_str().unwrap()));
}

#[test]
fn a_replay_names_where_it_diverges() {
    let folder = folder_with_a_recording();
    let diverged = framelab(&folder, "replay r.framelab --set time_slicing=true");

    let printed = &diverged.stdout;
    assert_eq!(diverged.code, 1, "{printed}");
    assert!(
        printed.contains("at tick 2; they last agreed at tick 1"),
        "{printed}"
    );
}

#[test]
fn no_command_writes_over_the_recording_that_it_reads() {
    let folder = folder_with_a_recording();
    for command in [
        "replay r.framelab",
        "export r.framelab --range 1..2",
        "run r.framelab",
    ] {
        let ran = framelab(&folder, &format!("{command} --out ./r.framelab"));
        ran.assert_refused(&["is an input"]);
    }
}

#[test]
fn experiments_run_on_a_recording() {
    let folder = folder_with_a_recording();

    let compare = "compare r.framelab --range 30..90 --b broad_phase=quadtree --seconds 1 --json";
    let compared = framelab(&folder, compare).json();
    assert_eq!(compared["same_state"], true, "{compared}");
    assert_eq!(compared["ticks_checked"], 60, "{compared}");

    let sweep = "sweep r.framelab --over threads=1,2 --seconds 0.5 --json";
    let swept = framelab(&folder, sweep).json();
    assert_eq!(swept["points"].as_array().unwrap().len(), 2);

    let tune = "tune r.framelab --range 0..40 --seconds 0.5 --json";
    let tuned = framelab(&folder, tune).json();
    assert_eq!(tuned["format"], 1);
}

#[test]
fn the_timings_of_an_unknown_game_still_open() {
    let mut foreign = capture(&scenario("swarm", &[]), 5);
    foreign.run.as_mut().unwrap().game = "elsewhere".into();
    let folder = folder_with("f.framelab", &foreign);

    let report = framelab(&folder, "report f.framelab --json").json();
    assert_eq!(report["frames"], 5);
    succeed(&folder, "screenshot f.framelab --out s.png");
    framelab(&folder, "replay f.framelab").assert_refused(&["unknown game `elsewhere`"]);
}

/// A new folder that holds `c.puffin`: 24 frames of the tanks, whose `ai` runs in every other frame.
fn folder_with_time_sliced_tanks() -> TempDir {
    let sliced = capture(&scenario("tanks", &["time_slicing=true"]), 24);
    folder_with("c.puffin", &sliced)
}

#[test]
fn a_diff_takes_a_range_of_each_capture_and_gives_no_verdict() {
    let folder = folder_with_time_sliced_tanks();
    let command = "diff c.puffin c.puffin --old-range 0..1 --new-range 1..2 --json";
    let diff = framelab(&folder, command).json();

    let ai = named(&diff["scopes"], "ai");
    assert_eq!(ai["old_calls"], json!(1.0));
    assert_eq!(ai["new_ms"], json!(null));
    assert_eq!(diff["verdict"], json!(null));
}

#[test]
fn an_export_of_a_range_holds_only_its_frames() {
    let folder = folder_with_time_sliced_tanks();
    succeed(&folder, "export c.puffin --range 3..9 --out part.json");

    let report = framelab(&folder, "report part.json --json").json();
    assert_eq!(report["frames"], 6);
}

#[test]
fn what_a_killed_run_wrote_opens_and_replays() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("long.framelab");
    let mut run = Command::new(env!("CARGO_BIN_EXE_framelab"))
        .args(["run", "swarm", "--ticks", "2000000", "--out"])
        .arg(&path)
        .spawn()
        .unwrap();
    wait_until(|| Capture::open(&path).is_ok_and(|capture| capture.profile.frames.len() > 10));
    run.kill().unwrap();
    run.wait().unwrap();

    let replayed = framelab(&folder, "replay long.framelab --json");
    assert!(replayed.stderr.contains("cut off"), "{}", replayed.stderr);
    assert!(replayed.json()["last_agreement"].as_u64().unwrap() > 10);
}

/// Starts recording the swarm to `name`, printing to a pipe that is closed at once.
#[cfg(unix)]
fn start_unheard_run(folder: &TempDir, ticks: &str, name: &str) -> std::process::Child {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    // The tests themselves may run under nohup, and the run would then ignore SIGHUP.
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    let mut run = command
        .args(["run", "swarm", "--ticks", ticks, "--out", name])
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    drop(run.stdout.take());
    run
}

/// Asserts that a recording has frames, and is not cut off.
#[cfg(unix)]
#[track_caller]
fn assert_is_whole(path: &Path) {
    let kept = Capture::open(path).unwrap();
    assert_eq!(kept.notices, Vec::<String>::new(), "{path:?}");
    assert!(!kept.profile.frames.is_empty(), "{path:?}");
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_keeps_what_was_recorded() {
    let folder = tempdir().unwrap();
    let mut run = start_unheard_run(&folder, "50", "piped.framelab");

    assert!(run.wait().unwrap().success());
    assert_is_whole(&folder.path().join("piped.framelab"));
}

#[cfg(unix)]
#[test]
fn a_signal_to_stop_keeps_what_was_recorded() {
    let folder = tempdir().unwrap();
    for (signal, name) in [
        (libc::SIGINT, "INT.framelab"),
        (libc::SIGTERM, "TERM.framelab"),
        (libc::SIGHUP, "HUP.framelab"),
    ] {
        let path = folder.path().join(name);
        let mut run = start_unheard_run(&folder, "2000000", name);
        wait_until(|| path.exists());

        // SAFETY: it only sends a signal, to a child that has not been waited for.
        let kill_status = unsafe { libc::kill(run.id() as i32, signal) };
        assert_eq!(kill_status, 0, "{name}");

        assert_eq!(run.wait().unwrap().code(), Some(1), "{name}");
        assert_is_whole(&path);
    }
}
