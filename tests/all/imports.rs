//! Other programs' files, written here by hand, and files that are not what they should be.

use std::io::Write;

use framelab::capture::{Capture, Destination};

use framelab::prelude::*;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{capture, framelab, scenario};

fn read(text: impl AsRef<[u8]>) -> Capture {
    Capture::from_bytes(text.as_ref()).unwrap()
}

/// Name, calls, inclusive and self time in microseconds.
fn totals(capture: &Capture) -> Vec<(String, usize, f64, f64)> {
    let micros = |ms: f64| (ms * 1e6).round() / 1e3;
    let mut rows: Vec<_> = capture
        .report()
        .scopes
        .into_iter()
        .map(|scope| {
            (
                scope.name,
                scope.count,
                micros(scope.total_ms),
                micros(scope.self_ms),
            )
        })
        .collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const UNTIDY: &str = r#"{"other":{"x":[1]},"traceEvents":[{},
{"ph":"E","ts":"1700000000000000100","pid":"p","tid":"t"},
{"ph":"X","name":"in\u006Eer","ts":1700000000000000010.5,"dur":"20.25","pid":"p","tid":"t"},
{"ph":"B","name":"outer","ts":1700000000000000000,"pid":"p","tid":"t"},
{"ph":"X","name":"across","ts":1700000000000000090,"dur":3e1,"pid":"p","tid":"t"},
{"ph":"X","name":"inner","ts":1700000000000000000,"dur":5},
{"ph":"E","ts":1700000000000000300},{"ph":"B","name":"open","ts":1700000000000000400},
{"ph":"C","name":"heap","ts":1700000000000000001,"args":{"used":"7","free":3}},
{"ph":"b","name":"fetch","ts":5},{"ph":"s","name":"flow","ts":5},
{"ph":"M","name":"thread_name","pid":"p","tid":"t","args":{"name":"main"}}"#;

#[test]
fn an_untidy_chrome_trace_gives_its_totals_however_it_is_saved() {
    let whole = format!("{UNTIDY}]}}");
    let utf16: Vec<u8> = [0xFEFF]
        .into_iter()
        .chain(whole.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let array = format!("{},", &UNTIDY[UNTIDY.find("[{},").unwrap()..]);
    let expected = [
        ("across", 1, 30.0, 30.0),
        ("inner", 2, 25.25, 25.25),
        ("outer", 1, 100.0, 79.75),
    ]
    .map(|(name, calls, total, own)| (name.into(), calls, total, own));
    for (bytes, is_cut) in [
        (whole.clone().into(), false),
        (
            format!("\u{FEFF}{whole}").replace('\n', "\r\n").into(),
            false,
        ),
        (utf16, false),
        (gzip(whole.as_bytes()), false),
        (UNTIDY.into(), true),
        (array.into(), true),
    ] {
        let capture = read(bytes);
        assert_eq!(totals(&capture), expected);
        let (report, notices) = (capture.report(), capture.notices.join("; "));
        assert_eq!(
            (
                report.frames,
                report.counters["heap.used"].last,
                notices.contains("cut off")
            ),
            (None, 7.0, is_cut)
        );
        assert!(
            ["1 async", "1 flow", "1 ends of spans", "1 spans that never"]
                .iter()
                .all(|part| notices.contains(part)),
            "{notices}"
        );
    }
}

#[test]
fn naming_the_frame_scope_cuts_a_trace_into_frames_and_changes_no_total() {
    let call =
        |name: &str, ts: u32, dur: u32| json!({"ph": "X", "name": name, "ts": ts, "dur": dur});
    let frames = (0..5).flat_map(|frame| {
        [
            call("loop", 100 + frame * 50, 40),
            call("work", 105 + frame * 50, 10 + frame),
        ]
    });
    let mut capture = read(
        json!(
            frames
                .chain([call("main", 0, 400), call("load", 1, 90)])
                .collect::<Vec<_>>()
        )
        .to_string(),
    );
    let before = totals(&capture);
    assert!(capture.frame_by("lop").unwrap_err().contains("`loop`"));
    capture.frame_by("loop").unwrap();
    assert_eq!(totals(&capture), before);
    let (profile, first) = (&capture.profile, &capture.profile.frames[0]);
    assert_eq!(
        (
            profile.frames.len(),
            first.work_ns,
            profile.frames[1].interval_ns
        ),
        (5, 40_000, Some(50_000))
    );
    assert_eq!(
        profile
            .parts_ms(first)
            .iter()
            .map(|(name, _)| &profile.names[*name])
            .collect::<Vec<_>>(),
        ["loop", "work"]
    );
}

#[test]
fn bevy_frames_and_systems_are_recognised() {
    let span = |name: &str, cat: &str, ts: u32, dur: u32| json!({"ph": "X", "name": name, "cat": cat, "ts": ts, "dur": dur});
    let frames = (0..3).flat_map(|frame| {
        [
            span("update: ", "bevy_app::sub_app", frame * 20, 15),
            span(
                "system: name=\"game::fly\"",
                "bevy_ecs::system",
                frame * 20 + 1,
                5,
            ),
        ]
    });
    let capture = read(json!(frames.collect::<Vec<_>>()).to_string());
    assert_eq!(
        (capture.report().frames, &totals(&capture)[0]),
        (Some(3), &("game::fly".into(), 3, 15.0, 15.0))
    );
}

/// One frame in the layouts before PFD4, whose streams hold their names.
fn old_puffin(version: u8) -> Vec<u8> {
    use bincode::Options;
    let scope = |name: &str, start: i64, children: &[u8], end: i64| {
        [
            b"(",
            &start.to_le_bytes()[..],
            &[name.len() as u8],
            name.as_bytes(),
            &[0, 0],
            &(children.len() as u64).to_le_bytes(),
            children,
            b")",
            &end.to_le_bytes(),
        ]
        .concat()
    };
    let stream = scope("outer", 1000, &scope("inner", 2000, &[], 5000), 9000);
    let (threads, range) = (
        vec![(
            (Some(0_i64), "main"),
            (stream, 2_u64, 2_u64, (1000_i64, 9000_i64)),
        )],
        (1000_i64, 9000_i64),
    );
    let (options, sized) = (bincode::options(), |bytes: Vec<u8>| {
        [(bytes.len() as u32).to_le_bytes().to_vec(), bytes].concat()
    });
    let (meta, streams) = (
        sized(options.serialize(&(7_u64, range, 0_u64, 2_u64)).unwrap()),
        options.serialize(&threads).unwrap(),
    );
    let zstd = |bytes: &[u8]| sized(zstd::encode_all(bytes, 3).unwrap());
    let body = match version {
        1 => zstd(
            &options
                .serialize(&(7_u64, &threads, range, 0_u64, 2_u64))
                .unwrap(),
        ),
        2 => [meta, zstd(&streams)].concat(),
        _ => [
            meta,
            (streams.len() as u32).to_le_bytes().into(),
            vec![0],
            streams,
        ]
        .concat(),
    };
    [b"PUF0PFD", &[b'0' + version][..], &body].concat()
}

#[test]
fn every_older_puffin_layout_is_read() {
    for version in 1..=3 {
        let bytes = old_puffin(version);
        assert_eq!(
            puffin::FrameView::read(&mut &bytes[..])
                .unwrap()
                .latest_frame()
                .unwrap()
                .frame_index(),
            7,
            "puffin takes the layout"
        );
        assert_eq!(
            totals(&read(bytes)),
            [("inner".into(), 1, 3.0, 3.0), ("outer".into(), 1, 8.0, 5.0)],
            "PFD{version}"
        );
    }
}

fn saved_as(capture: &Capture, extension: &str) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let path = folder.path().join(format!("file.{extension}"));
    Destination::new(&path).unwrap().save(capture).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn our_exports_come_back_unchanged() {
    let mut original = capture(&scenario("tanks-waves", &["threads=2"]), 250);
    // Other tests' threads belong to no session, so this one may have taken their scopes.
    let names = original.profile.names.clone();
    original.profile.frames.iter_mut().for_each(|frame| {
        std::sync::Arc::make_mut(frame)
            .spans
            .retain(|span| ["game", "worker 1"].contains(&&names[span.thread]))
    });
    let calls = |capture: &Capture| {
        let (profile, origin_ns) = (
            &capture.profile,
            capture
                .profile
                .frames
                .iter()
                .flat_map(|frame| &frame.spans)
                .map(|span| span.start_ns)
                .min()
                .unwrap(),
        );
        let spans = profile.frames.iter().flat_map(|frame| &frame.spans);
        let mut calls: Vec<_> = spans
            .map(|span| {
                (
                    profile.names[span.thread].to_owned(),
                    span.start_ns - origin_ns,
                    span.depth,
                    profile.names[span.name].to_owned(),
                    span.duration_ns,
                )
            })
            .collect();
        calls.sort();
        calls
    };
    let markers = |capture: &Capture| {
        capture
            .profile
            .frames
            .iter()
            .flat_map(|frame| {
                frame
                    .markers
                    .iter()
                    .map(|marker| (frame.index, marker.text.clone()))
            })
            .collect::<Vec<_>>()
    };
    for extension in ["framelab", "json", "puffin", "speedscope.json"] {
        let back = read(saved_as(&original, extension));
        assert_eq!(calls(&back), calls(&original), "{extension}");
        assert!(
            back.report().frame == original.report().frame,
            "{extension}"
        );
        assert!(
            extension == "puffin"
                || (back.report().counters, markers(&back))
                    == (original.report().counters, markers(&original)),
            "{extension}"
        );
        assert!(
            extension != "framelab"
                || (back.run, back.details, back.profile.frames)
                    == (
                        original.run.clone(),
                        original.details.clone(),
                        original.profile.frames.clone()
                    )
        );
    }
}

#[test]
fn a_cut_off_file_gives_up_its_complete_frames_and_says_so() {
    let original = capture(&scenario("swarm", &["entities=20"]), 800);
    for extension in ["framelab", "puffin", "json"] {
        let bytes = saved_as(&original, extension);
        // A power cut leaves zeros where a kill leaves nothing.
        let cut = read(
            [
                &bytes[..bytes.len() * 3 / 4 + 1],
                &vec![
                    0;
                    if extension == "framelab" {
                        bytes.len()
                    } else {
                        0
                    }
                ],
            ]
            .concat(),
        );
        assert!(
            cut.notices.iter().any(|notice| notice.contains("cut off")),
            "{extension}"
        );
        assert!(
            (100..800).contains(&cut.profile.frames.len()),
            "{extension}: {} frames",
            cut.profile.frames.len()
        );
        assert_eq!(
            cut.profile.frames[99].spans.len(),
            original.profile.frames[99].spans.len(),
            "{extension}"
        );
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let (folder, ours) = (
        tempdir().unwrap(),
        saved_as(&capture(&scenario("swarm", &[]), 3), "framelab"),
    );
    let changed = |at: usize, byte: u8| [&ours[..at], &[byte], &ours[at + 1..]].concat();
    let nested: String = (0..1100)
        .map(|depth| {
            format!(
                r#"{{"ph":"X","name":"a","ts":{depth},"dur":{}}},"#,
                5000 - 2 * depth
            )
        })
        .collect();
    let bomb = [
        &b"PUF0PFD3"[..],
        &[1, 0, 0, 0, 0, 4, 0, 0, 0, 1, 255, 255, 255, 127],
    ]
    .concat();
    let files: [(Vec<u8>, &str); 12] = [
        (vec![], "empty"),
        (b"\x89PNG\r\n".into(), "not a capture"),
        (br#"{"name": "x"}"#.into(), "no `traceEvents`"),
        (br#"[{"ph": "X" "ts": 1}]"#.into(), "line 1 column 13"),
        (changed(8, 2), "newer format 2"),
        (changed(ours.len() - 60, !ours[ours.len() - 60]), "checksum"),
        (ours[..30].into(), "cut off"),
        (b"PUF0PFD5".into(), "newer format PFD5"),
        (format!("[{nested}").into(), "1000 deep"),
        (
            br#"[{"ph":"i","ts":0},{"ph":"i","ts":9e18}]"#.into(),
            "70 years",
        ),
        (gzip(&[b' '; 1 << 20]).repeat(80), "unpacks to more than"),
        (bomb, "unpacks to more than"),
    ];
    for (bytes, cause) in files {
        std::fs::write(folder.path().join("file"), bytes).unwrap();
        framelab(&folder, "report file").assert_refused(&["file: ", cause]);
    }
}

/// Repairs the checksums of a `.framelab` file after changing what is inside a chunk.
fn with_mutated_chunk(file: &[u8], rng: &mut SimRng) -> Vec<u8> {
    let (mut out, mut rest) = (file[..12].to_vec(), &file[12..]);
    while !rest.is_empty() {
        let word = |at: usize| u32::from_le_bytes(rest[at..at + 4].try_into().unwrap()) as usize;
        let mut content = lz4_flex::decompress(&rest[20..20 + word(4)], word(8)).unwrap();
        if !content.is_empty() && rng.random_bool(0.4) {
            let at = rng.random_range(0..content.len());
            content[at] = rng.random();
        }
        let packed = lz4_flex::compress(&content);
        let head = [
            &rest[..4],
            &(packed.len() as u32).to_le_bytes(),
            &rest[8..12],
            &crc32fast::hash(&packed).to_le_bytes(),
        ]
        .concat();
        out.extend([&head, &crc32fast::hash(&head).to_le_bytes()[..], &packed].concat());
        rest = &rest[20 + word(4)..];
    }
    out
}

/// `FRAMELAB_MUTATIONS=1000000` turns this into a long fuzzing run.
#[test]
fn no_mutation_of_a_file_panics_or_takes_much_memory() {
    let rounds = std::env::var("FRAMELAB_MUTATIONS").map_or(6000, |rounds| rounds.parse().unwrap());
    let small = capture(&scenario("tanks", &[]), 3);
    let mut files = ["framelab", "puffin", "json", "speedscope.json"]
        .map(|extension| saved_as(&small, extension))
        .to_vec();
    files.extend([
        old_puffin(1),
        old_puffin(2),
        old_puffin(3),
        UNTIDY.into(),
        gzip(UNTIDY.as_bytes()),
    ]);
    let (rng, mut opened) = (&mut SimRng::seed_from_u64(5), 0);
    for round in 0..rounds {
        let mut bytes = files[round % files.len()].clone();
        let at = rng.random_range(0..bytes.len());
        match rng.random_range(0..5) {
            _ if round % files.len() == 0 && rng.random_bool(0.8) => {
                bytes = with_mutated_chunk(&bytes, rng)
            }
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..at, *b"99999999")),
            2 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xFF),
            _ => bytes[at] = rng.random(),
        }
        let (outcome, peak_bytes) = crate::support::with_peak_bytes(|| Capture::from_bytes(&bytes));
        // A small file may unpack to 64 MiB.
        assert!(
            peak_bytes < 65 << 20,
            "round {round} took {peak_bytes} bytes"
        );
        if let Ok(mut capture) = outcome {
            opened += 1;
            let _ = (
                capture.report().tables(),
                capture
                    .profile
                    .frames
                    .iter()
                    .flat_map(|frame| capture.profile.parts_ms(frame))
                    .count(),
            );
            let _ = capture.frame_by("tick").map(|()| capture.report());
        }
    }
    assert!(
        opened > rounds / 10 && opened < rounds * 9 / 10,
        "{opened} of {rounds} opened"
    );
}

#[test]
fn awkward_names_stay_text_in_every_output() {
    let names = [
        "say \"hi\", then",
        "two\nlines",
        "=SUM(A1)",
        "<script>alert(1)</script>",
        "\u{1B}[31mred",
        "物理更新",
    ];
    let events: Vec<_> = names
        .iter()
        .zip(0..)
        .map(|(name, ts)| json!({"ph": "X", "name": name, "ts": ts * 10, "dur": 9 - ts}))
        .collect();
    let (text, folder) = (json!(events).to_string(), tempdir().unwrap());
    let capture = read(&text);
    for extension in ["framelab", "json", "puffin", "speedscope.json"] {
        assert_eq!(
            totals(&read(saved_as(&capture, extension))),
            totals(&capture),
            "{extension}"
        );
    }
    let cells: Vec<String> = csv::Reader::from_reader(&saved_as(&capture, "csv")[..])
        .records()
        .map(|row| row.unwrap()[3].into())
        .collect();
    assert_eq!(cells, names.map(|name| name.replace("=SUM", "'=SUM")));
    let html = String::from_utf8(saved_as(&capture, "html")).unwrap();
    assert!(
        !html.contains("<script") && html.contains("&lt;script&gt;") && html.contains("物理更新")
    );
    std::fs::write(folder.path().join("t.json"), text).unwrap();
    for command in ["report t.json", "diff t.json t.json"] {
        let printed = framelab(&folder, command).stdout;
        assert!(
            !printed.contains('\u{1B}')
                && printed.contains("two\\nlines")
                && printed.contains("物理更新"),
            "{printed}"
        );
    }
}
