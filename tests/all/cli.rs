//! The commands of the real binary: what they print, write and refuse.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::binary::{Ran, framelab};
use crate::traces::utf16;

/// Runs the binary in `folder`, and asserts that it succeeds.
#[track_caller]
pub(crate) fn succeed(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    let ran = framelab(folder, arguments);
    assert_eq!(ran.code, 0, "{arguments}: {}", ran.stderr);
    ran
}

/// The item of a JSON array that has this name.
#[track_caller]
pub(crate) fn named<'a>(items: &'a Value, name: &str) -> &'a Value {
    let items = items.as_array().unwrap();
    let Some(item) = items.iter().find(|item| item["name"] == name) else {
        panic!("no {name} in {items:?}")
    };
    item
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The total time of a scope, in a report that was printed as JSON.
#[track_caller]
fn total_ms(report: &Value, scope: &str) -> f64 {
    number(&named(&report["scopes"], scope)["total_ms"])
}

#[test]
fn run_prints_the_agreed_json() {
    let command = "run swarm --set entities=100000 --seed 3 --ticks 4 --json";
    let report = framelab(".", command).json();

    assert_eq!(report["format"], 1);
    assert_eq!(report["game"], "swarm");
    assert_eq!(report["seed"], 3);
    assert_eq!(report["ticks"], 4);
    assert_eq!(report["frames"], 4);
    assert_eq!(report["state_hash"].as_str().unwrap().len(), 16);
    assert_eq!(report["settings"]["broad_phase"], "sweep");
    assert_eq!(report["pools"][0]["live"], 100_000);
    assert_eq!(report["counters"]["visible"]["last"], json!(100_000.0));

    let scopes_ms =
        total_ms(&report, "tick") + total_ms(&report, "draw") + total_ms(&report, "render");
    let frames_ms = 4.0 * number(&report["frame"]["mean_ms"]);
    assert!((scopes_ms - frames_ms).abs() < 1e-6);
    assert!(total_ms(&report, "broad_phase") <= total_ms(&report, "collision"));
}

/// Every scope of a stream, at any depth, as puffin reads it.
fn puffin_scopes(stream: &puffin::Stream) -> Vec<puffin::Scope<'_>> {
    let mut scopes = Vec::new();
    let mut unread_offsets = vec![0];
    while let Some(offset) = unread_offsets.pop() {
        for scope in puffin::Reader::with_offset(stream, offset).unwrap() {
            let scope = scope.unwrap();
            unread_offsets.push(scope.child_begin_position);
            scopes.push(scope);
        }
    }
    scopes
}

#[test]
fn a_long_capture_opens_in_puffin_with_every_frame_and_name() {
    let folder = tempdir().unwrap();
    let report = framelab(&folder, "run tanks --ticks 3000 --out run.puffin --json").json();
    let file = fs::read(folder.path().join("run.puffin")).unwrap();
    let view = puffin::FrameView::read(&mut &file[..]).unwrap();
    let names = view.scope_collection();

    let mut unread = &file[b"PUF0".len()..];
    let mut frame_count = 0;
    let mut tick_ns = 0;
    while let Some(frame) = puffin::FrameData::read_next(&mut unread).unwrap() {
        frame_count += 1;
        let frame = frame.unpacked().unwrap();
        let threads = frame.thread_streams.values();
        for scope in threads.flat_map(|thread| puffin_scopes(&thread.stream)) {
            let name = names.fetch_by_id(&scope.id).unwrap().name();
            assert!(!name.is_empty());
            if name == "tick" {
                tick_ns += scope.record.duration_ns;
            }
        }
    }

    assert_eq!(frame_count, 3000);
    assert_eq!(tick_ns as f64 / 1e6, total_ms(&report, "tick"));
}

#[test]
fn a_chrome_trace_is_strict_json_with_balanced_spans_counters_and_markers() {
    let folder = tempdir().unwrap();
    succeed(
        &folder,
        "run tanks-waves --set debris=1 --ticks 242 --out run.json",
    );
    let file = fs::read(folder.path().join("run.json")).unwrap();
    let trace: Value = serde_json::from_slice(&file).unwrap();

    let events = trace["traceEvents"].as_array().unwrap();
    let count = |phase: &str, name: &str| {
        let is_wanted = |event: &&Value| event["ph"] == phase && event["name"] == name;
        events.iter().filter(is_wanted).count()
    };
    assert_eq!(count("B", "ai"), 242);
    assert_eq!(count("E", "ai"), 242);
    assert_eq!(count("C", "pairs"), 242);
    assert_eq!(count("i", "debris 1 → 100"), 1);
}

#[test]
fn bad_input_exits_2_with_the_cause_and_the_nearest_name() {
    let cases: &[(&str, &[&str])] = &[
        ("run tank", &["unknown preset", "`tanks`"]),
        ("run swarm --set entites=5", &["unknown knob", "`entities`"]),
        ("run swarm --set broad_phase=quadtre", &["`quadtree`"]),
        ("run swarm --set entities=99999999999", &["1 to 5000000"]),
        ("run swarm --set entities=1.5", &["whole number"]),
        ("run swarm --set entities", &["KNOB=VALUE"]),
        ("run swarm --ticks 0", &["--ticks"]),
        ("run missing.toml", &["missing.toml", "cannot read"]),
        (
            "run swarm --ticks 2000000 --out no/such/folder.json",
            &["cannot write"],
        ),
        ("run swarm --out run.pufin", &["`.puffin`"]),
        ("run swarm --fail-if frame.p98_ms>1", &["unknown figure"]),
        (
            "run swarm --ticks 1 --fail-if physic.mean_ms>1",
            &["`physics`"],
        ),
        ("compare swarm --b nonsense=1", &["unknown knob"]),
        ("compare swarm --against missing-build", &["missing-build"]),
        ("sweep swarm --over entities", &["entities=V1,V2"]),
        // Only Linux can be without a display.
        #[cfg(target_os = "linux")]
        ("", &["framelab run"]),
        ("reprot x.json", &["unknown command", "`report`"]),
        (
            "compare swarm --b cell_size=8",
            &["no effect unless broad_phase=grid"],
        ),
    ];
    for (arguments, message_parts) in cases {
        framelab(tempdir().unwrap(), arguments).assert_refused(message_parts);
    }
}

#[test]
fn a_broken_preset_names_its_line() {
    let deeply_nested = format!("game = {}", "[".repeat(100_000));
    let cases: &[(&str, &[&str])] = &[
        ("game = \"swarm\"\n\n[settings\n", &["line 3", "TOML"]),
        ("game = \"swam\"", &["line 1", "`swarm`"]),
        ("game = \"swarm\"\nsed = 1", &["line 2", "`seed`"]),
        (
            "game = \"swarm\"\n[settings]\nculling = true\nlayout = \"mixd\"",
            &["line 4", "`mixed`"],
        ),
        (
            "game = \"swarm\"\n[settings]\nculling = true\nCulling = false",
            &["given twice"],
        ),
        (
            "game = \"swarm\"\n[[at]]\ntick = -1",
            &["line 3", "whole number"],
        ),
        ("", &["needs a game"]),
        (&deeply_nested, &["line 1"]),
    ];

    let folder = tempdir().unwrap();
    for (preset, message_parts) in cases {
        fs::write(folder.path().join("p.toml"), preset).unwrap();
        framelab(&folder, "run p.toml").assert_refused(message_parts);
    }
}

const CLEAN_PRESET: &str = r#"game = "swarm"
seed = 4
[settings]
entities = 50
physics.period = 2
layout = "mixed"
[[at]]
tick = 3
set = { entities = 70 }
"#;

#[test]
fn a_preset_as_people_save_it_reads_like_a_clean_one() {
    let from_windows = format!("\u{FEFF}{}", CLEAN_PRESET.replace('\n', "\r\n\r\n"));
    let variants: [(&str, Vec<u8>); 4] = [
        ("clean", CLEAN_PRESET.into()),
        ("from Windows", from_windows.into()),
        ("in capitals", CLEAN_PRESET.to_uppercase().into()),
        ("in UTF-16", utf16(CLEAN_PRESET)),
    ];

    let folder = tempdir().unwrap();
    let mut clean_hash = None;
    for (variant, bytes) in variants {
        fs::write(folder.path().join("p.toml"), bytes).unwrap();
        let report = framelab(&folder, "run p.toml --ticks 6 --json").json();

        let clean_hash = clean_hash.get_or_insert(report["state_hash"].clone());
        assert_eq!(report["state_hash"], *clean_hash, "{variant}");
        assert_eq!(report["seed"], 4, "{variant}");
        assert_eq!(report["pools"][0]["live"], 70, "{variant}");
        assert_eq!(report["settings"]["physics.period"], 2, "{variant}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    const BOXES: &str = "tick,id,min_x,min_y,max_x,max_y\n0,1,0,0,1,1\n";
    const PRESET: &str = "game = 'swarm'\n[[at]]\ntick = 2\nset = { boxes = 'b.csv' }";

    let folder = tempdir().unwrap();
    for name in ["b.csv", "b.png", "b.toml"] {
        fs::write(folder.path().join(name), BOXES).unwrap();
    }
    fs::write(folder.path().join("p.toml"), PRESET).unwrap();

    for command in [
        "run p.toml --out b.csv",
        "sweep swarm --over boxes=b.csv --out ./b.csv",
        "sweep swarm --over threads=1 --by boxes=b.csv --out b.csv",
        "compare swarm --b boxes=b.png --pictures b.png",
        "screenshot swarm --set boxes=b.png --out b.png",
        "tune swarm --set boxes=b.toml --out b.toml",
    ] {
        framelab(&folder, command).assert_refused(&["is an input"]);
    }
}

#[test]
fn a_rule_gates_a_run() {
    for (rule, exit_code) in [
        ("frame.p99_ms>0", 1),
        ("physics.mean_ms>1e9", 0),
        ("allocations.max>0", 0),
        ("allocations.max>0 --set reuse_buffers=off", 1),
        ("visible.last<1000", 0),
    ] {
        let command = format!("run swarm --ticks 90 --warmup 60 --fail-if {rule}");
        assert_eq!(framelab(".", &command).code, exit_code, "{rule}");
    }
}

#[test]
fn list_names_the_presets_and_gives_the_settings_of_one() {
    let listed = framelab(".", "list --json").json();
    let presets = listed["presets"].as_array().unwrap();
    assert!(presets.iter().any(|preset| preset["name"] == "tanks-naive"));

    let naive = framelab(".", "list tanks-naive --json").json();
    assert_eq!(naive["settings"]["broad_phase"], "brute");
}

#[test]
fn screenshots_work_with_no_display() {
    let is_brick = |pixel: &&image::Rgba<u8>| {
        let [red, green, blue, _] = pixel.0;
        red > 170 && green < 130 && blue < 80
    };

    let folder = tempdir().unwrap();
    for (options, size_px) in [("", (1024, 768)), ("--workbench", (1280, 800))] {
        succeed(
            &folder,
            &format!("screenshot tanks --tick 20 --out s.png {options}"),
        );

        let image = image::open(folder.path().join("s.png")).unwrap().to_rgba8();
        assert_eq!(image.dimensions(), size_px, "{options}");
        assert!(image.pixels().filter(is_brick).count() > 5000, "{options}");
    }
}

#[test]
fn a_run_on_the_gpu_works_with_no_display() {
    let report = framelab(".", "run swarm --ticks 3 --gpu --json").json();
    assert!(number(&report["counters"]["submit_and_wait_ms"]["mean"]) > 0.0);
}

#[test]
fn tuning_the_naive_tanks_writes_a_far_cheaper_preset_of_the_same_game() {
    let folder = tempdir().unwrap();
    let tune = "tune tanks-naive --set entities=40 --seconds 12 --out fast.toml --json";
    let tuning = framelab(&folder, tune).json();
    let naive = framelab(
        &folder,
        "run tanks-naive --set entities=40 --ticks 60 --json",
    )
    .json();
    let fast = framelab(&folder, "run fast.toml --ticks 60 --json").json();

    assert_eq!(naive["state_hash"], fast["state_hash"]);

    // The real gap is about a hundredfold.
    assert!(number(&tuning["ratio"]) < 0.33, "{tuning}");

    // The size of the geometry shows the gain too, and needs no clock.
    let naive_bytes = number(&naive["counters"]["upload_bytes"]["last"]);
    let fast_bytes = number(&fast["counters"]["upload_bytes"]["last"]);
    assert!(fast_bytes * 5.0 < naive_bytes);
}

/// Writes a script that stands for a faster build: it runs this one with only ten entities.
#[cfg(unix)]
fn write_faster_build(path: &Path) {
    use std::os::unix::fs::PermissionsExt;

    let binary = env!("CARGO_BIN_EXE_framelab");
    let script = format!("#!/bin/sh\nexec '{binary}' \"$@\" --set entities=10\n");
    fs::write(path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn the_gate_fails_against_a_faster_build_and_saves_both_captures() {
    let folder = tempdir().unwrap();
    write_faster_build(&folder.path().join("other"));
    let failed = framelab(
        &folder,
        "compare swarm --set entities=5000 --against other --fail-if-slower 5 --seconds 5 --json",
    );
    assert_eq!(failed.code, 1, "{}", failed.stderr);

    let comparison: Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!(comparison["verdict"], "slower");
    assert_eq!(comparison["same_state"], false);
    assert_eq!(comparison["first_divergence"], 1);

    let saved_captures = fs::read_dir(&folder)
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .filter(|name| name.to_string_lossy().starts_with("compare-1-"));
    assert_eq!(saved_captures.count(), 2);
}

#[cfg(unix)]
#[test]
fn a_gate_with_too_little_time_is_undecided() {
    let undecided = framelab(
        tempdir().unwrap(),
        "compare swarm --set entities=900000 --b broad_phase=brute --fail-if-slower 5 --seconds 0.2",
    );
    assert_eq!(undecided.code, 3, "{}", undecided.stderr);
}
