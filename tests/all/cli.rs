use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::support::framelab;

#[test]
fn run_prints_the_agreed_json() {
    let report = framelab(
        ".",
        "run swarm --set entities=100000 --seed 3 --ticks 4 --json",
    )
    .json();
    assert_eq!(
        json!([
            report["format"],
            report["game"],
            report["seed"],
            report["ticks"],
            report["frames"]
        ]),
        json!([1, "swarm", 3, 4, 4])
    );
    assert_eq!(
        json!([
            report["settings"]["broad_phase"],
            report["pools"][0]["live"],
            report["counters"]["visible"]["last"]
        ]),
        json!(["sweep", 100_000, 100_000.0])
    );
    let total = |name: &str| {
        report["scopes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|scope| scope["name"] == name)
            .unwrap()["total_ms"]
            .as_f64()
            .unwrap()
    };
    assert!(
        (total("tick") + total("draw") + total("render")
            - 4.0 * report["frame"]["mean_ms"].as_f64().unwrap())
        .abs()
            < 1e-6
    );
    assert!(
        total("broad_phase") <= total("collision")
            && report["state_hash"].as_str().unwrap().len() == 16
    );
}

#[test]
fn a_long_capture_opens_in_puffin_with_every_frame_and_name() {
    let folder = tempdir().unwrap();
    let report = framelab(&folder, "run tanks --ticks 3000 --out run.puffin --json").json();
    let bytes = fs::read(folder.path().join("run.puffin")).unwrap();
    let view = puffin::FrameView::read(&mut &bytes[..]).unwrap();
    let (mut rest, mut frames, mut tick_ns) = (&bytes[4..], 0, 0);
    while let Some(frame) = puffin::FrameData::read_next(&mut rest).unwrap() {
        frames += 1;
        for stream in frame
            .unpacked()
            .unwrap()
            .thread_streams
            .values()
            .map(|info| &info.stream)
        {
            let mut offsets = vec![0];
            while let Some(offset) = offsets.pop() {
                for scope in puffin::Reader::with_offset(stream, offset)
                    .unwrap()
                    .map(Result::unwrap)
                {
                    let name = view
                        .scope_collection()
                        .fetch_by_id(&scope.id)
                        .unwrap()
                        .name();
                    assert!(!name.is_empty());
                    tick_ns += if name == "tick" {
                        scope.record.duration_ns
                    } else {
                        0
                    };
                    offsets.push(scope.child_begin_position);
                }
            }
        }
    }
    let tick = report["scopes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|scope| scope["name"] == "tick")
        .unwrap();
    assert_eq!(
        (frames, tick_ns as f64 / 1e6),
        (3000, tick["total_ms"].as_f64().unwrap())
    );
}

#[test]
fn a_chrome_trace_is_strict_json_with_balanced_spans_counters_and_markers() {
    let folder = tempdir().unwrap();
    assert_eq!(
        framelab(
            &folder,
            "run tanks-waves --set debris=1 --ticks 242 --out run.json"
        )
        .code,
        0
    );
    let trace: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("run.json")).unwrap()).unwrap();
    let count = |phase: &str, name: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["ph"] == phase && event["name"] == name)
            .count()
    };
    assert_eq!(
        [
            count("B", "ai"),
            count("E", "ai"),
            count("C", "pairs"),
            count("i", "debris 1 → 100")
        ],
        [242, 242, 242, 1]
    );
}

#[test]
fn bad_input_exits_2_with_the_cause_and_the_nearest_name() {
    for (arguments, parts) in [
        ("run tank", &["unknown preset", "`tanks`"][..]),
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
        ("", &["framelab run"]),
        ("reprot x.json", &["unknown command", "`report`"]),
        (
            "compare swarm --b cell_size=8",
            &["no effect unless broad_phase=grid"],
        ),
    ] {
        framelab(tempdir().unwrap(), arguments).assert_refused(parts);
    }
}

#[test]
fn a_broken_preset_names_its_line() {
    let folder = tempdir().unwrap();
    for (text, parts) in [
        ("game = \"swarm\"\n\n[settings\n", &["line 3", "TOML"][..]),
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
        (&format!("game = {}", "[".repeat(100_000)), &["line 1"]),
    ] {
        fs::write(folder.path().join("p.toml"), text).unwrap();
        framelab(&folder, "run p.toml").assert_refused(parts);
    }
}

#[test]
fn a_preset_as_people_save_it_reads_like_a_clean_one() {
    let (folder, clean) = (
        tempdir().unwrap(),
        "game = \"swarm\"\nseed = 4\n[settings]\nentities = 50\nphysics.period = 2\nlayout = \"mixed\"\n[[at]]\ntick = 3\nset = { entities = 70 }\n",
    );
    let utf16 = [0xFEFF]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants: [Vec<u8>; 4] = [
        clean.into(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n\r\n")).into(),
        clean.to_uppercase().into(),
        utf16,
    ];
    let reports = variants.map(|bytes| {
        fs::write(folder.path().join("p.toml"), bytes).unwrap();
        let report = framelab(&folder, "run p.toml --ticks 6 --json").json();
        json!([
            report["state_hash"],
            report["seed"],
            report["pools"][0]["live"],
            report["settings"]["physics.period"]
        ])
    });
    assert!(
        reports
            .iter()
            .all(|report| *report == json!([reports[0][0], 4, 70, 2])),
        "{reports:?}"
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kept.json");
    fs::write(&path, "old").unwrap();
    let failed = framelab::capture::Output::new(&path).unwrap().write(|out| {
        out.write_all(&[0; 100_000])
            .and(Err(std::io::ErrorKind::StorageFull.into()))
    });
    assert!(failed.unwrap_err().to_string().contains("kept.json"));
    assert_eq!(
        (
            fs::read_to_string(&path).unwrap(),
            fs::read_dir(&folder).unwrap().count()
        ),
        ("old".into(), 1)
    );
}

#[test]
fn a_rule_gates_a_run() {
    let code = |rule: &str| {
        framelab(
            ".",
            &format!("run swarm --ticks 90 --warmup 60 --fail-if {rule}"),
        )
        .code
    };
    assert_eq!(
        [
            "frame.p99_ms>0",
            "physics.mean_ms>1e9",
            "allocations.max>0",
            "allocations.max>0 --set reuse_buffers=off",
            "visible.last<1000"
        ]
        .map(code),
        [1, 0, 0, 1, 0]
    );
}

#[test]
fn list_and_screenshots_work_with_no_display() {
    assert!(
        framelab(".", "list --json").json()["presets"]
            .as_array()
            .unwrap()
            .iter()
            .any(|preset| preset["name"] == "tanks-naive")
    );
    assert_eq!(
        framelab(".", "list tanks-naive --json").json()["settings"]["broad_phase"],
        "brute"
    );
    let folder = tempdir().unwrap();
    for (options, size) in [("", (1024, 768)), ("--workbench", (1280, 800))] {
        assert_eq!(
            framelab(
                &folder,
                &format!("screenshot tanks --tick 20 --out s.png {options}")
            )
            .code,
            0
        );
        let image = image::open(folder.path().join("s.png")).unwrap().to_rgba8();
        let is_brick = |pixel: &&image::Rgba<u8>| pixel[0] > 170 && pixel[1] < 130 && pixel[2] < 80;
        assert!(
            image.dimensions() == size && image.pixels().filter(is_brick).count() > 5000,
            "{options}"
        );
    }
    assert!(
        framelab(".", "run swarm --ticks 3 --gpu --json").json()["counters"]["submit_and_wait_ms"]
            ["mean"]
            .as_f64()
            > Some(0.0)
    );
}

#[test]
fn tuning_the_naive_tanks_writes_a_far_cheaper_preset_of_the_same_game() {
    let folder = tempdir().unwrap();
    let tuning = framelab(
        &folder,
        "tune tanks-naive --set entities=40 --seconds 12 --out fast.toml --json",
    )
    .json();
    let [naive, fast] = ["tanks-naive --set entities=40", "fast.toml"]
        .map(|preset| framelab(&folder, &format!("run {preset} --ticks 60 --json")).json());
    assert_eq!(naive["state_hash"], fast["state_hash"]);
    // The real gap is about a hundredfold, and the geometry is an oracle that needs no clock.
    assert!(tuning["ratio"].as_f64().unwrap() < 0.33, "{tuning}");
    assert!(
        fast["counters"]["upload_bytes"]["last"].as_f64().unwrap() * 5.0
            < naive["counters"]["upload_bytes"]["last"].as_f64().unwrap()
    );
}

#[cfg(unix)]
#[test]
fn the_gate_fails_against_a_faster_build_saves_both_captures_and_can_be_undecided() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempdir().unwrap();
    let other = folder.path().join("other");
    fs::write(
        &other,
        format!(
            "#!/bin/sh\nexec '{}' \"$@\" --set entities=10\n",
            env!("CARGO_BIN_EXE_framelab")
        ),
    )
    .unwrap();
    fs::set_permissions(&other, fs::Permissions::from_mode(0o755)).unwrap();
    let failed = framelab(
        &folder,
        "compare swarm --set entities=5000 --against other --fail-if-slower 5 --seconds 5 --json",
    );
    let result: serde_json::Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!(
        json!([
            failed.code,
            result["verdict"],
            result["same_state"],
            result["first_divergence"]
        ]),
        json!([1, "slower", false, 1])
    );
    assert_eq!(
        fs::read_dir(&folder)
            .unwrap()
            .filter(|file| file
                .as_ref()
                .unwrap()
                .file_name()
                .to_string_lossy()
                .starts_with("compare-1-"))
            .count(),
        2
    );
    assert_eq!(
        framelab(&folder, "compare swarm --set entities=900000 --b broad_phase=brute --fail-if-slower 5 --seconds 0.2")
            .code,
        3
    );
}
