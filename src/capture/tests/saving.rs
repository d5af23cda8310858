//! Saving the capture of a game while it is played, and a save that fails.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::capture::{Capture, Destination, Output};
use crate::engine::Key;
use crate::instrument::Cancel;
use crate::session::{Agreement, Catalog, Headless};
use crate::target::testing::{ask, host, set_knob};
use crate::target::{Connection, InputChange, Request};
use crate::testing::{alone, hash, scenario};

/// Presses `key`, and lets go of every other.
fn hold_only(game: &Connection, key: Key) {
    game.send(Request::Input(InputChange::ReleaseAll));
    game.send(Request::Input(InputChange::Key { key, is_down: true }));
}

/// Plays the tanks to tick 190, going back from 120 to 70 on the way, and writes to `path` after
/// each key. Returns the capture that the game ends with.
fn play_and_record(path: &Path) -> Capture {
    let game = host(scenario("tanks", &["budget_ms=0.01"]));
    let mut writer = Destination::new(path).unwrap().writer().unwrap();
    for (key, request) in [
        (Key::W, Request::Pause),
        (Key::Space, set_knob("time_slicing", true)),
        (Key::A, Request::Seek { tick: 70 }),
        (Key::D, Request::Checkpoint),
    ] {
        hold_only(&game, key);
        game.send(request);
        game.send(Request::Step { ticks: 60 });
        ask(&game, Request::Checkpoint);
        writer.write(&game.capture()).unwrap();
    }

    let played = game.capture().clone();
    writer.finish(&played).unwrap();
    played
}

/// What [`replaying_program`] found.
#[derive(Serialize, Deserialize)]
struct Replayed {
    agreement: Agreement,
    state_hash: Option<String>,
}

/// Replays the recording at `REPLAY_PATH` as the `replay` command does, and writes what it finds
/// beside it, with the extension `json`.
#[test]
#[ignore = "another test runs it as its subject"]
fn replaying_program() {
    let Ok(path) = std::env::var("REPLAY_PATH") else {
        return;
    };
    let recorded = Capture::open(Path::new(&path)).unwrap();
    let scenario = Catalog::built_in().recorded(&path, &recorded).unwrap();
    let mut agreement = Agreement::default();
    let headless = Headless {
        checks: Some((recorded.run.as_ref().unwrap(), &mut agreement)),
        ..Headless::of(scenario.recorded_ticks)
    };
    let finished = headless.run(&scenario);
    assert_eq!(finished.halt, None);

    let again = finished.capture;
    let replayed = Replayed {
        state_hash: again.report().state_hash,
        agreement,
    };
    let json = serde_json::to_vec(&replayed).unwrap();
    fs::write(Path::new(&path).with_extension("json"), json).unwrap();
}

fn replay_in_a_fresh_process(path: &Path) -> Replayed {
    let ran = alone("capture::tests::saving::replaying_program")
        .env("REPLAY_PATH", path)
        .output()
        .unwrap();
    assert!(
        ran.status.success(),
        "{}",
        String::from_utf8_lossy(&ran.stderr)
    );

    let json = fs::read(path.with_extension("json")).unwrap();
    serde_json::from_slice(&json).unwrap()
}

#[test]
fn keyboard_play_with_a_turn_in_the_past_replays_in_a_fresh_process() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("play.framelab");
    let played = play_and_record(&path);
    let played_hash = played.report().state_hash.unwrap();
    let autopilot_hash = hash(&scenario("tanks", &[]), 190);
    assert_ne!(played_hash, autopilot_hash, "the keys mattered");

    let saved = Capture::open(&path).unwrap();
    assert_eq!(saved.run, played.run);
    assert_eq!(saved.profile.frames, played.profile.frames);

    let replayed = replay_in_a_fresh_process(&path);
    assert_eq!(replayed.agreement.first_divergence, None);
    assert_eq!(replayed.agreement.last_agreement, Some(190));
    assert_eq!(replayed.state_hash, Some(played_hash));
}

#[test]
fn a_capture_saved_just_after_a_change_still_replays() {
    let game = host(scenario("swarm", &[]));
    game.send(Request::Step { ticks: 5 });
    game.send(set_knob("entities", 9));
    game.send(Request::Checkpoint);
    game.send(Request::Step { ticks: 5 });
    ask(&game, Request::Checkpoint);
    let saved = game.capture().clone();

    let replay = Catalog::built_in().recorded("saved", &saved).unwrap();
    let agreement =
        Agreement::check(&replay, &saved.run.unwrap(), Cancel::default(), |_| Ok(())).unwrap();
    assert_eq!(agreement.first_divergence, None);
    assert_eq!(agreement.ticks_checked, 2);
}

#[test]
fn samples_that_name_one_function_each_are_still_read() {
    let mut file = Vec::new();
    let mut names = crate::profile::Names::default();
    let function = names.intern("sweep");
    let mut writer = crate::store::Writer::begin(&mut file, &Default::default()).unwrap();
    writer
        .write_frames(&mut file, &names, &[Default::default()])
        .unwrap();
    let content = postcard::to_stdvec(&(0_u64, vec![(function, 5_i64, 70_i64)])).unwrap();
    crate::store::chunks::write(&mut file, *b"FUNC", &content).unwrap();

    let profile = Capture::from_bytes(&file).unwrap().profile;
    let sample = profile.samples().next().unwrap();
    assert_eq!(sample.stack.call().function.name, "sweep");
    assert_eq!((sample.time_ns, sample.duration_ns), (5, 70));
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kept.json");
    fs::write(&path, "old").unwrap();

    let failed = Output::new(&path).unwrap().write(|out| {
        out.write_all(&[0; 100_000])?;
        Err(ErrorKind::StorageFull.into())
    });

    assert!(failed.unwrap_err().to_string().contains("kept.json"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    let file_count = fs::read_dir(&folder).unwrap().count();
    assert_eq!(file_count, 1, "no draft is left behind");
}
