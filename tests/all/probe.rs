//! A program that owns its loop, and its boxes in our experiments.

use std::path::Path;

use framelab::capture::Capture;
use framelab::prelude::*;
use framelab::probe::Probe;
use framelab::store::read_boxes;
use tempfile::tempdir;

use crate::support::{alone, capture, framelab, scenario, wait_until};

/// A probe takes over the process's puffin and its panic hook, so it runs in a process of its
/// own.
fn run_program(folder: &Path, mode: &str) -> std::process::Output {
    alone("probe::program")
        .env("PROBE_MODE", mode)
        .current_dir(folder)
        .output()
        .unwrap()
}

fn boxes_of(frame: u64) -> Vec<[f32; 4]> {
    let rng = &mut SimRng::seed_from_u64(frame);
    // Thirds are not exact, and many of these boxes only touch.
    let corners = (0..100 + frame % 7).map(|_| [0; 2].map(|_| rng.random_range(0..60) as f32));
    corners
        .map(|[x, y]| [x, y, x + 3.0, y + 2.0].map(|edge| edge / 3.0))
        .collect()
}

#[test]
#[ignore = "the other tests run it as their subject"]
fn program() {
    let Ok(mode) = std::env::var("PROBE_MODE") else {
        return;
    };
    let mut probe = if mode == "tape" {
        Probe::record("game.framelab")
    } else {
        Probe::flight_recorder("game.framelab", 60.0, 200.0)
    }
    .unwrap();
    if mode == "lost-disk" {
        std::fs::remove_dir(std::env::current_dir().unwrap()).unwrap();
    }
    for frame in 0..100 {
        probe.frame();
        puffin::profile_scope!("physics");
        probe.count("frame", frame as f64);
        assert!(mode != "panic" || frame < 60, "out of ammunition");
        let both = std::sync::Barrier::new(2);
        std::thread::scope(|scope| {
            (0..2).for_each(|_| {
                drop(scope.spawn(|| {
                    puffin::profile_scope!("job");
                    both.wait();
                }))
            })
        });
        if frame == 10 && mode == "tape" {
            wait_until(|| Path::new("game.framelab").exists());
        }
        if frame == 50 && mode != "panic" {
            probe.mark("saving");
            puffin::profile_scope!("autosave");
            std::thread::sleep(std::time::Duration::from_millis(250));
        }
        let boxes = boxes_of(frame);
        let touch = |a: &[f32; 4], b: &[f32; 4]| {
            a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3]
        };
        probe.count(
            "pairs",
            (0..boxes.len())
                .map(|first| {
                    boxes[..first]
                        .iter()
                        .filter(|other| touch(&boxes[first], other))
                        .count()
                })
                .sum::<usize>() as f64,
        );
        probe.boxes(boxes);
        if mode == "flight" {
            probe.other_boxes([[0.0, 0.0, 1.0, 1.0]]);
        }
    }
}

#[test]
fn a_probes_capture_has_its_frames_and_our_broad_phases_find_its_pairs() {
    let folder = tempdir().unwrap();
    assert!(run_program(folder.path(), "tape").status.success());
    let path = folder.path().join("game.framelab");
    let probed = Capture::open(&path).unwrap();
    let report = probed.report();
    let calls = |name: &str| {
        report
            .scopes
            .iter()
            .find(|scope| scope.name == name)
            .unwrap()
            .count
    };
    assert_eq!(
        (
            report.frames,
            calls("physics"),
            calls("job"),
            probed.boxes.len(),
            report.notices.len()
        ),
        (Some(100), 100, 200, 100, 0)
    );
    assert!(
        report
            .scopes
            .iter()
            .all(|scope| scope.name != "job" || scope.self_ms == scope.total_ms),
        "two threads without names are two threads"
    );
    assert!(
        report
            .spikes
            .iter()
            .any(|group| group.scope.as_deref() == Some("autosave") && group.frames == [50]),
        "{:?}",
        report.spikes
    );
    assert_eq!(probed.profile.frames[50].markers[0].text, "saving");
    let pairs = |capture: &Capture| {
        capture
            .profile
            .frames
            .iter()
            .map(|frame| frame.counter(capture.profile.names.find("pairs").unwrap()))
            .collect::<Vec<_>>()
    };
    for broad_phase in ["brute", "quadtree", "linear-quadtree", "grid", "sweep"] {
        assert_eq!(
            pairs(&capture(
                &scenario(
                    "swarm",
                    &[
                        &format!("boxes={}", path.display()),
                        &format!("broad_phase={broad_phase}")
                    ]
                ),
                100
            )),
            pairs(&probed)
        );
    }
    let tuned = framelab(&folder, "tune swarm --set boxes=game.framelab --seconds 1");
    assert!(
        tuned.stdout.contains("use framelab::spatial::"),
        "{}",
        tuned.stdout
    );
    framelab(
        &folder,
        "sweep swarm --set boxes=game.framelab --over entities=1,2",
    )
    .assert_refused(&["no effect unless boxes=none"]);
    assert_eq!(
        framelab(
            &folder,
            &format!(
                "run swarm --set boxes={} --ticks 3 --out r.framelab",
                path.display()
            )
        )
        .code,
        0
    );
    assert_eq!(
        framelab(&folder, "replay r.framelab --json").json()["settings"]["boxes"],
        "game.framelab",
        "no home path is stored"
    );

    let mut window = framelab::ui::offscreen(
        framelab::session::Catalog::built_in(),
        framelab::ui::Start::open(
            &framelab::session::Catalog::built_in(),
            path.to_str().unwrap(),
        )
        .unwrap(),
    );
    window.state_mut().bench.watch.overlays.bounds = true;
    window.state_mut().bench.go_to(50);
    framelab::ui::settle(&mut window);
    let (bench, expected) = (
        &window.state().bench,
        boxes_of(50).into_iter().map(Aabb::from).collect::<Vec<_>>(),
    );
    let spatial = &bench.view.as_ref().unwrap().inspection.spatial;
    assert!(
        spatial.bounds == expected
            && spatial.cells.len() > 4
            && bench.timeline.shown.names.find("autosave").is_some()
    );
}

#[test]
fn the_flight_recorder_writes_on_a_spike_and_on_a_panic_and_survives_a_lost_disk() {
    for (mode, name, last_marker) in [
        ("flight", "game-50.framelab", "saving"),
        ("panic", "game-60.framelab", "panic: out of ammunition"),
    ] {
        let folder = tempdir().unwrap();
        assert_eq!(
            run_program(folder.path(), mode).status.success(),
            mode == "flight"
        );
        let written = Capture::open(&folder.path().join(name)).unwrap();
        assert_eq!(
            written.boxes[&5].others.as_ref().map(Vec::len),
            (mode == "flight").then_some(1)
        );
        let markers = written
            .profile
            .frames
            .iter()
            .flat_map(|frame| &frame.markers);
        assert!(
            markers.last().unwrap().text == last_marker
                && written.boxes.len() >= 60
                && written.report().counters["frame"].last >= 60.0,
            "{mode}"
        );
    }
    if cfg!(unix) {
        let ran = run_program(tempdir().unwrap().path(), "lost-disk");
        assert!(
            ran.status.success()
                && String::from_utf8_lossy(&ran.stderr)
                    .contains("framelab probe: game-50.framelab: cannot write")
        );
    }
}

const CLEAN: &str = "tick,id,min_x,min_y,max_x,max_y,group\n0,1,0,0,1.5,1,a\n0,2,1,0.5,2,2,b\n0,3,1,0,3,3,b\n1,1,9,9,10,10,a\n";

#[test]
fn a_csv_as_a_spreadsheet_saves_it_reads_like_a_clean_one() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("boxes.csv");
    let read = |text: &str| {
        std::fs::write(&path, text)
            .map(|()| read_boxes(&path).map_err(|error| error.to_string()))
            .unwrap()
    };
    let clean = read(CLEAN).unwrap();
    assert_eq!(
        (
            clean.len(),
            &clean[0].boxes[..],
            clean[0].others.as_ref().unwrap().len()
        ),
        (2, &[Aabb::from([0.0, 0.0, 1.5, 1.0])][..], 2)
    );
    assert_eq!(
        framelab(&folder, "run swarm --set boxes=boxes.csv --ticks 2 --json").json()["counters"]["pairs"],
        serde_json::json!({"mean": 1.0, "max": 2.0, "last": 0.0})
    );
    framelab(&folder, "run swarm --set boxes=boxes.csv --out boxes.csv")
        .assert_refused(&["is an input"]);
    let reversed: String = CLEAN
        .lines()
        .map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n")
        .collect();
    for variant in [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.to_uppercase().replace("MIN_X", "Min X"),
        format!(
            "Level 3, as of Monday,,\n\n{}",
            CLEAN.replace('\n', "\n,,,,,,\n\n")
        ),
        reversed,
    ] {
        assert_eq!(read(&variant).as_ref(), Ok(&clean), "{variant}");
    }
    for (text, cause) in [
        (
            CLEAN.replace("max_y", "top"),
            "line 1: the header has no column `max_y`",
        ),
        (
            CLEAN.replace("0.5", "half").replace('\n', "\r\n\r\n"),
            "line 5: `min_y` is `half`",
        ),
        (CLEAN.replace("1.5", "1,5"), "line 2: it has more cells"),
        (CLEAN.replace("9,9", "11,9"), "line 5: a minimum is above"),
        (CLEAN.replace("3,b", "3,c"), "line 4: `c` is a third group"),
        (CLEAN.replace("group", "tick"), "`tick` twice"),
        (String::new(), "columns tick, id"),
    ] {
        assert!(
            read(&text)
                .as_ref()
                .is_err_and(|error| error.contains(cause)),
            "{:?} for {cause}",
            read(&text)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_stops_the_recording_and_not_the_game() {
    let folder = tempdir().unwrap();
    // A limit on the size of files makes a write fail part-way, as a full disk does.
    let ran = std::process::Command::new("sh")
        .args([
            "-c",
            "trap '' XFSZ; ulimit -f 200; exec \"$0\" --exact probe::program --ignored --nocapture",
        ])
        .arg(std::env::current_exe().unwrap())
        .env("PROBE_MODE", "tape")
        .current_dir(&folder)
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&ran.stderr);
    assert!(
        ran.status.success() && complaint.contains("game.framelab: cannot write"),
        "{complaint}"
    );
    let kept = Capture::open(&folder.path().join("game.framelab")).unwrap();
    assert!(
        kept.notices[0].contains("cut off") && (1..100).contains(&kept.boxes.len()),
        "{}",
        kept.boxes.len()
    );
}

#[test]
#[ignore = "the next test runs it as its subject"]
fn late_program() {
    let Ok(mode) = std::env::var("PROBE_MODE") else {
        return;
    };
    let step = || {
        puffin::profile_scope_if!(mode == "late", "step");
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
fn a_probe_that_starts_late_gets_the_names_and_one_that_sees_no_scopes_says_why() {
    let folder = tempdir().unwrap();
    let run = |mode| {
        let ran = alone("probe::late_program")
            .env("PROBE_MODE", mode)
            .current_dir(&folder)
            .output()
            .unwrap();
        (
            String::from_utf8(ran.stderr).unwrap(),
            Capture::open(&folder.path().join("game.framelab"))
                .unwrap()
                .report(),
        )
    };
    let (complaint, late) = run("late");
    assert_eq!(
        (
            complaint.as_str(),
            late.scopes[0].name.as_str(),
            late.scopes[0].count
        ),
        ("", "step", 5)
    );
    let (complaint, blind) = run("none");
    assert!(
        complaint.contains("another version of puffin")
            && blind.notices[0].contains("another version of puffin")
    );
}
