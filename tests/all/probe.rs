//! A program that owns its loop, and its boxes in our experiments.
//!
//! A probe takes over its process's puffin and panic hook. So each program here is an ignored test,
//! which the other tests run in a process of its own, with `PROBE_MODE` saying what it is to do.

use std::path::Path;
use std::process::Output;
use std::sync::Barrier;
use std::time::Duration;

use framelab::capture::Capture;
use framelab::prelude::{RngExt, SeedableRng, SimRng};
use framelab::probe::Probe;
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::binary::framelab;
use crate::cli::succeed;
use crate::common::{alone, capture, scenario, wait_until};
use crate::traces::scope;

/// Runs the ignored test `program` in `folder`.
fn run_alone(program: &str, mode: &str, folder: &TempDir) -> Output {
    alone(&format!("probe::{program}"))
        .env("PROBE_MODE", mode)
        .current_dir(folder)
        .output()
        .unwrap()
}

fn open(folder: &TempDir, name: &str) -> Capture {
    Capture::open(&folder.path().join(name)).unwrap()
}

#[track_caller]
fn assert_complains(ran: &Output, part: &str) {
    let complaint = String::from_utf8_lossy(&ran.stderr);
    assert!(complaint.contains(part), "{complaint}");
}

/// A game of 100 frames, which saves slowly in frame 50.
///
/// | mode | probe | what else happens |
/// | --- | --- | --- |
/// | `record` | records every frame | |
/// | `flight` | flight recorder | there is a second set of boxes |
/// | `panic` | flight recorder | it never saves, and panics in frame 60 |
/// | `lost-disk` | flight recorder | its folder is removed |
#[test]
#[ignore = "the other tests run it as their subject"]
fn program() {
    let Ok(mode) = std::env::var("PROBE_MODE") else {
        return;
    };
    let mut probe = if mode == "record" {
        Probe::record("game.framelab").unwrap()
    } else {
        Probe::flight_recorder("game.framelab", 60.0, 200.0).unwrap()
    };
    if mode == "lost-disk" {
        std::fs::remove_dir(std::env::current_dir().unwrap()).unwrap();
    }

    for frame in 0..100 {
        probe.frame();
        puffin::profile_scope!("physics");
        probe.count("frame", frame as f64);
        if mode == "panic" && frame == 60 {
            panic!("out of ammunition");
        }
        run_two_jobs_at_once();

        if mode == "record" && frame == 10 {
            wait_until(|| Path::new("game.framelab").exists());
        }
        if mode != "panic" && frame == 50 {
            probe.mark("saving");
            puffin::profile_scope!("autosave");
            std::thread::sleep(Duration::from_millis(250));
        }

        let boxes = boxes_of(frame);
        probe.count("pairs", count_pairs(&boxes) as f64);
        probe.boxes(boxes);
        if mode == "flight" {
            probe.other_boxes([[0.0, 0.0, 1.0, 1.0]]);
        }
    }
}

/// Runs the scope `job` on two threads without names, so that the two calls overlap.
fn run_two_jobs_at_once() {
    let both_started = Barrier::new(2);
    let job = || {
        puffin::profile_scope!("job");
        both_started.wait();
    };
    std::thread::scope(|threads| {
        threads.spawn(job);
        threads.spawn(job);
    });
}

/// About a hundred boxes, each as `[min_x, min_y, max_x, max_y]`.
fn boxes_of(frame: u64) -> Vec<[f32; 4]> {
    let mut rng = SimRng::seed_from_u64(frame);
    let mut boxes = Vec::new();
    for _ in 0..100 + frame % 7 {
        let x = rng.random_range(0..60) as f32;
        let y = rng.random_range(0..60) as f32;
        // Thirds are not exact, and many of these boxes only touch.
        boxes.push([x, y, x + 3.0, y + 2.0].map(|edge| edge / 3.0));
    }
    boxes
}

/// How many pairs of boxes overlap or touch, found without any of our code.
fn count_pairs(boxes: &[[f32; 4]]) -> usize {
    let mut pairs = 0;
    for (index, [min_x, min_y, max_x, max_y]) in boxes.iter().enumerate() {
        for [other_min_x, other_min_y, other_max_x, other_max_y] in &boxes[..index] {
            let meet_in_x = min_x <= other_max_x && other_min_x <= max_x;
            let meet_in_y = min_y <= other_max_y && other_min_y <= max_y;
            if meet_in_x && meet_in_y {
                pairs += 1;
            }
        }
    }
    pairs
}

/// A new folder that holds `game.framelab`, a probe's recording of [`program`].
fn folder_with_a_recording() -> TempDir {
    let folder = tempdir().unwrap();
    assert!(run_alone("program", "record", &folder).status.success());
    folder
}

#[test]
fn a_probes_capture_has_its_frames_scopes_markers_and_boxes() {
    let probed = open(&folder_with_a_recording(), "game.framelab");
    let report = probed.report();
    assert_eq!(report.frames, Some(100));
    assert_eq!(report.notices, Vec::<String>::new());
    assert_eq!(probed.boxes.len(), 100);
    assert_eq!(probed.profile.frames[50].markers[0].text(), "saving");
    assert_eq!(scope(&report, "physics").count, 100);

    let job = scope(&report, "job");
    assert_eq!(job.count, 200);
    assert_eq!(
        job.self_ms, job.total_ms,
        "two threads without names are two threads"
    );

    let mut autosave_spikes = report
        .spikes
        .iter()
        .filter(|group| group.scope.as_deref() == Some("autosave"));
    assert!(
        autosave_spikes.any(|group| group.frames == [50]),
        "{:?}",
        report.spikes
    );
}

/// The counter `pairs` in each frame.
fn pair_counts(capture: &Capture) -> Vec<Option<f64>> {
    let pairs = capture.profile.names.find("pairs").unwrap();
    let frames = &capture.profile.frames;
    frames.iter().map(|frame| frame.counter(pairs)).collect()
}

#[test]
fn our_broad_phases_find_the_pairs_that_a_probed_program_found() {
    let folder = folder_with_a_recording();
    let expected = pair_counts(&open(&folder, "game.framelab"));
    let set_boxes = format!("boxes={}", folder.path().join("game.framelab").display());

    for broad_phase in ["brute", "quadtree", "linear-quadtree", "grid", "sweep"] {
        let set_broad_phase = format!("broad_phase={broad_phase}");
        let ours = capture(&scenario("swarm", &[&set_boxes, &set_broad_phase]), 100);
        assert_eq!(pair_counts(&ours), expected, "{broad_phase}");
    }
}

#[test]
fn a_probes_boxes_can_be_tuned_for_but_not_swept_by_number() {
    let folder = folder_with_a_recording();

    let advice = framelab(&folder, "tune swarm --set boxes=game.framelab --seconds 1").stdout;
    assert!(advice.contains("use framelab::spatial::"), "{advice}");

    let sweep = "sweep swarm --set boxes=game.framelab --over entities=1,2";
    framelab(&folder, sweep).assert_refused(&["no effect unless boxes=none"]);
}

#[test]
fn a_run_on_a_probes_boxes_replays_and_stores_no_home_path() {
    let folder = folder_with_a_recording();
    let full_path = folder.path().join("game.framelab");
    let run = format!(
        "run swarm --set boxes={} --ticks 3 --out r.framelab",
        full_path.display()
    );
    succeed(&folder, &run);

    let replayed = framelab(&folder, "replay r.framelab --json").json();
    assert_eq!(replayed["settings"]["boxes"], "game.framelab");
}

#[test]
fn a_run_takes_its_boxes_from_a_csv_and_does_not_write_over_it() {
    const BOXES: &str = "\
        tick,id,min_x,min_y,max_x,max_y,group\n\
        0,1,0,0,1.5,1,a\n\
        0,2,1,0.5,2,2,b\n\
        0,3,1,0,3,3,b\n\
        1,1,9,9,10,10,a\n";
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("boxes.csv"), BOXES).unwrap();

    let report = framelab(&folder, "run swarm --set boxes=boxes.csv --ticks 2 --json").json();
    assert_eq!(
        report["counters"]["pairs"],
        json!({"mean": 1.0, "max": 2.0, "last": 0.0})
    );

    let onto_itself = framelab(&folder, "run swarm --set boxes=boxes.csv --out boxes.csv");
    onto_itself.assert_refused(&["is an input"]);
}

/// Asserts that a flight recorder's file holds 60 frames or more, and ends with this marker.
#[track_caller]
fn assert_leads_up_to(written: &Capture, last_marker: &str) {
    let frames = &written.profile.frames;
    let mut markers = frames.iter().flat_map(|frame| &frame.markers);
    assert_eq!(markers.next_back().unwrap().text(), last_marker);
    assert!(written.boxes.len() >= 60);
    assert!(written.report().counters["frame"].last >= 60.0);
}

#[test]
fn the_flight_recorder_writes_on_a_spike() {
    let folder = tempdir().unwrap();
    assert!(run_alone("program", "flight", &folder).status.success());

    let written = open(&folder, "game-50.framelab");
    assert_leads_up_to(&written, "saving");
    assert_eq!(written.boxes[&5].others.as_ref().unwrap().len(), 1);
}

#[test]
fn the_flight_recorder_writes_on_a_panic() {
    let folder = tempdir().unwrap();
    assert!(!run_alone("program", "panic", &folder).status.success());

    let written = open(&folder, "game-60.framelab");
    assert_leads_up_to(&written, "panic: out of ammunition");
    assert_eq!(written.boxes[&5].others, None);
}

#[cfg(unix)]
#[test]
fn the_flight_recorder_survives_a_lost_disk() {
    let ran = run_alone("program", "lost-disk", &tempdir().unwrap());

    assert!(ran.status.success());
    assert_complains(&ran, "framelab probe: game-50.framelab: cannot write");
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_stops_the_recording_and_not_the_game() {
    // A limit on the size of files makes a write fail part-way, as a full disk does.
    const WITH_SIZE_LIMIT: &str =
        "trap '' XFSZ; ulimit -f 200; exec \"$0\" --exact probe::program --ignored --nocapture";

    let folder = tempdir().unwrap();
    let ran = std::process::Command::new("sh")
        .args(["-c", WITH_SIZE_LIMIT])
        .arg(std::env::current_exe().unwrap())
        .env("PROBE_MODE", "record")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_complains(&ran, "game.framelab: cannot write");
    assert!(ran.status.success());

    let kept = open(&folder, "game.framelab");
    let frames_with_boxes = kept.boxes.len();
    assert!(kept.notices[0].contains("cut off"), "{:?}", kept.notices);
    assert!((1..100).contains(&frames_with_boxes), "{frames_with_boxes}");
}

/// A game that has used puffin for a frame before it starts a probe. It has its one scope only in
/// the mode `with-scopes`.
#[test]
#[ignore = "the other tests run it as their subject"]
fn late_program() {
    let Ok(mode) = std::env::var("PROBE_MODE") else {
        return;
    };
    let step = || {
        puffin::profile_scope_if!(mode == "with-scopes", "step");
    };
    puffin::set_scopes_on(true);
    step();
    puffin::GlobalProfiler::lock().new_frame();

    let mut probe = Probe::record("game.framelab").unwrap();
    for _ in 0..5 {
        probe.frame();
        step();
    }
}

#[test]
fn a_probe_that_starts_late_gets_the_names() {
    let folder = tempdir().unwrap();
    let ran = run_alone("late_program", "with-scopes", &folder);
    assert_eq!(String::from_utf8_lossy(&ran.stderr), "");

    let report = open(&folder, "game.framelab").report();
    assert_eq!(report.scopes[0].name, "step");
    assert_eq!(report.scopes[0].count, 5);
}

#[test]
fn a_probe_that_sees_no_scopes_says_why() {
    let folder = tempdir().unwrap();
    let ran = run_alone("late_program", "without-scopes", &folder);
    assert_complains(&ran, "another version of puffin");

    let report = open(&folder, "game.framelab").report();
    assert!(report.notices[0].contains("another version of puffin"));
}
