//! Other programs' files, our own exports, and files that are not what they should be.

use std::fs;
use std::sync::Arc;

use framelab::capture::Capture;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::binary::framelab;
use crate::common::{capture, scenario};
use crate::traces::{
    READABLE_EXTENSIONS, UNTIDY_TRACE, gzip, old_puffin_file, read, read_events, saved_as, utf16,
    with,
};

/// A scope's figures, with its times rounded to the nanosecond.
#[derive(Debug, PartialEq)]
struct Totals {
    name: String,
    calls: usize,
    total_us: f64,
    self_us: f64,
}

impl Totals {
    fn new(name: &str, calls: usize, total_us: f64, self_us: f64) -> Self {
        Self {
            name: name.into(),
            calls,
            total_us,
            self_us,
        }
    }
}

/// The totals of every scope, in order of name.
fn totals(capture: &Capture) -> Vec<Totals> {
    let rounded_us = |ms: f64| (ms * 1e6).round() / 1e3;
    let mut rows = Vec::new();
    for scope in capture.report().scopes {
        rows.push(Totals {
            name: scope.name,
            calls: scope.count,
            total_us: rounded_us(scope.total_ms),
            self_us: rounded_us(scope.self_ms),
        });
    }
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    rows
}

/// A complete event of a Chrome trace that names no thread, with times in microseconds.
fn span(name: &str, start_us: u32, duration_us: u32) -> Value {
    json!({"ph": "X", "name": name, "ts": start_us, "dur": duration_us})
}

fn has_notice(capture: &Capture, part: &str) -> bool {
    capture.notices.iter().any(|notice| notice.contains(part))
}

/// Asserts that a capture holds all that is sound in [`UNTIDY_TRACE`], and tells of the rest.
#[track_caller]
fn assert_is_the_untidy_trace(capture: &Capture) {
    let expected = [
        Totals::new("across", 1, 30.0, 30.0),
        Totals::new("inner", 2, 25.25, 25.25),
        Totals::new("outer", 1, 100.0, 79.75),
    ];
    assert_eq!(totals(capture), expected);

    let report = capture.report();
    assert_eq!(report.frames, None);
    assert_eq!(report.counters["heap.used"].last, 7.0);

    for part in ["1 async", "1 flow", "1 ends of spans", "1 spans that never"] {
        assert!(has_notice(capture, part), "{part}: {:?}", capture.notices);
    }
}

#[test]
fn an_untidy_chrome_trace_gives_its_totals_however_it_is_saved() {
    let whole = format!("{UNTIDY_TRACE}]}}");
    let from_windows = format!("\u{FEFF}{whole}").replace('\n', "\r\n");
    for capture in [
        read(&whole),
        read(from_windows),
        read(utf16(&whole)),
        read(gzip(whole.as_bytes())),
    ] {
        assert_is_the_untidy_trace(&capture);
        assert!(!has_notice(&capture, "cut off"));
    }
}

#[test]
fn an_untidy_chrome_trace_that_is_never_closed_gives_its_totals_and_says_so() {
    let array_start = UNTIDY_TRACE.find("[{},").unwrap();
    let bare_array = format!("{},", &UNTIDY_TRACE[array_start..]);
    for capture in [read(UNTIDY_TRACE), read(bare_array)] {
        assert_is_the_untidy_trace(&capture);
        assert!(has_notice(&capture, "cut off"));
    }
}

#[test]
fn naming_the_frame_scope_cuts_a_trace_into_frames_and_changes_no_total() {
    let mut events = Vec::new();
    for frame in 0..5 {
        events.push(span("loop", 100 + frame * 50, 40));
        events.push(span("work", 105 + frame * 50, 10 + frame));
    }
    events.push(span("main", 0, 400));
    events.push(span("load", 1, 90));
    let mut capture = read_events(&events);
    let totals_before = totals(&capture);

    let refusal = capture.frame_by("lop").unwrap_err();
    assert!(refusal.contains("`loop`"), "{refusal}");

    capture.frame_by("loop").unwrap();
    assert_eq!(totals(&capture), totals_before);

    let profile = &capture.profile;
    assert_eq!(profile.frames.len(), 5);
    assert_eq!(profile.frames[0].work_ns, 40_000);
    assert_eq!(profile.frames[1].interval_ns, Some(50_000));

    let parts = profile.parts_ms(&profile.frames[0]);
    let part_names: Vec<&str> = parts
        .iter()
        .map(|&(name, _)| &profile.names[name])
        .collect();
    assert_eq!(part_names, ["loop", "work"]);
}

#[test]
fn bevy_frames_and_systems_are_recognised() {
    let mut events = Vec::new();
    for frame in 0..3 {
        let update = span("update: ", frame * 20, 15);
        let system = span("system: name=\"game::fly\"", frame * 20 + 1, 5);
        events.push(with(update, "cat", "bevy_app::sub_app"));
        events.push(with(system, "cat", "bevy_ecs::system"));
    }

    let capture = read_events(&events);
    assert_eq!(capture.report().frames, Some(3));
    assert_eq!(totals(&capture)[0], Totals::new("game::fly", 3, 15.0, 15.0));
}

#[test]
fn every_older_puffin_layout_is_read() {
    let expected = [
        Totals::new("inner", 1, 3.0, 3.0),
        Totals::new("outer", 1, 8.0, 5.0),
    ];
    for version in 1..=3 {
        let file = old_puffin_file(version);

        let view = puffin::FrameView::read(&mut &file[..]).unwrap();
        let frame_index = view.latest_frame().unwrap().frame_index();
        assert_eq!(frame_index, 7, "puffin itself reads PFD{version}");

        assert_eq!(totals(&read(file)), expected, "PFD{version}");
    }
}

/// One call of a scope, in terms that do not depend on a capture's ids or its clock's origin.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Call<'a> {
    thread: &'a str,
    start_ns: i64,
    depth: u32,
    name: &'a str,
    duration_ns: i64,
}

/// Every call of a capture, in order of thread and start.
fn calls(capture: &Capture) -> Vec<Call<'_>> {
    let profile = &capture.profile;
    let spans = profile.frames.iter().flat_map(|frame| &frame.spans);
    let origin_ns = spans.clone().map(|span| span.start_ns).min().unwrap();

    let mut calls = Vec::new();
    for span in spans {
        calls.push(Call {
            thread: &profile.names[span.thread],
            start_ns: span.start_ns - origin_ns,
            depth: span.depth,
            name: &profile.names[span.name],
            duration_ns: span.duration_ns,
        });
    }
    calls.sort();
    calls
}

/// Every marker of a capture, as its frame's index and its text.
fn markers(capture: &Capture) -> Vec<String> {
    let mut markers = Vec::new();
    for frame in &capture.profile.frames {
        for marker in &frame.markers {
            markers.push(format!("{}: {}", frame.index, marker.text()));
        }
    }
    markers
}

/// Other tests' threads belong to no session, so a capture may have taken their scopes.
fn drop_scopes_of_other_tests(capture: &mut Capture) {
    let names = &capture.profile.names;
    for frame in &mut capture.profile.frames {
        let spans = &mut Arc::make_mut(frame).spans;
        spans.retain(|span| matches!(&names[span.thread], "game" | "worker 1"));
    }
}

#[test]
fn our_exports_come_back_unchanged() {
    let mut original = capture(&scenario("tanks-waves", &["threads=2"]), 250);
    drop_scopes_of_other_tests(&mut original);
    let original_report = original.report();

    for extension in READABLE_EXTENSIONS {
        let back = read(saved_as(&original, extension));
        let report = back.report();
        assert_eq!(calls(&back), calls(&original), "{extension}");
        assert_eq!(report.frame, original_report.frame, "{extension}");

        // puffin's format holds only scopes.
        if extension != "puffin" {
            assert_eq!(report.counters, original_report.counters, "{extension}");
            assert_eq!(markers(&back), markers(&original), "{extension}");
        }
        if extension == "framelab" {
            assert_eq!(back.run, original.run);
            assert_eq!(back.details, original.details);
            assert_eq!(back.profile.frames, original.profile.frames);
        }
    }
}

#[test]
fn a_cut_off_file_gives_up_its_complete_frames_and_says_so() {
    let original = capture(&scenario("swarm", &["entities=20"]), 800);
    let original_spans = &original.profile.frames[99].spans;

    for extension in ["framelab", "puffin", "json"] {
        let whole = saved_as(&original, extension);
        let mut length = whole.len() * 3 / 4;
        // puffin marks no end, so a file that is cut between two frames looks whole.
        if whole[length..].starts_with(b"PFD") {
            length += 1;
        }
        let mut file = whole[..length].to_vec();
        if extension == "framelab" {
            // A power cut leaves zeros where a kill leaves nothing.
            file.resize(file.len() + whole.len(), 0);
        }

        let cut = read(file);
        let frames = &cut.profile.frames;
        let frame_count = frames.len();
        assert!(has_notice(&cut, "cut off"), "{extension}");
        assert!(
            (100..800).contains(&frame_count),
            "{extension}: {frame_count} frames"
        );
        assert_eq!(frames[99].spans.len(), original_spans.len(), "{extension}");
    }
}

#[test]
fn a_trace_may_be_cut_off_at_any_byte_of_an_event() {
    let first = r#"[{"ph":"X","name":"a","ts":0,"dur":1},"#;
    let second = r#"{"ph":"X","name":"b","ts":1.5,"dur":2e+1,"args":{"x":-0.5E-3,"y":true}}"#;
    for length in 0..second.len() {
        let cut = read(format!("{first}{}", &second[..length]).into_bytes());
        assert_eq!(cut.profile.frames[0].spans.len(), 1, "{length}");
    }
}

/// Asserts that the `report` command refuses a file, and gives its name and `cause`.
#[track_caller]
fn assert_file_is_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), bytes).unwrap();
    framelab(&folder, "report file").assert_refused(&["file: ", cause]);
}

#[test]
fn a_file_that_is_no_capture_is_refused_with_the_cause() {
    assert_file_is_refused("", "empty");
    assert_file_is_refused(b"\x89PNG\r\n", "not a capture");
    assert_file_is_refused(r#"{"name": "x"}"#, "no `traceEvents`");
    assert_file_is_refused(r#"[{"ph": "X" "ts": 1}]"#, "line 1 column 13");
}

#[test]
fn a_capture_that_is_too_new_or_damaged_is_refused_with_the_cause() {
    let ours = saved_as(&capture(&scenario("swarm", &[]), 3), "framelab");

    let mut newer = ours.clone();
    let version_offset = b"FRAMELAB".len();
    newer[version_offset] = 2;
    assert_file_is_refused(newer, "newer format 2");
    assert_file_is_refused("PUF0PFD5", "newer format PFD5");

    let mut damaged = ours.clone();
    damaged[ours.len() - 60] ^= 0xFF;
    assert_file_is_refused(damaged, "checksum");
    assert_file_is_refused(&ours[..30], "cut off");
}

#[test]
fn a_trace_that_is_too_deep_or_too_long_is_refused_with_the_cause() {
    let mut deep = String::from("[");
    for depth in 0..1100 {
        deep += &format!("{},", span("a", depth, 5000 - 2 * depth));
    }
    assert_file_is_refused(deep, "1000 deep");

    assert_file_is_refused(r#"[{"ph":"i","ts":0},{"ph":"i","ts":9e18}]"#, "70 years");
}

#[test]
fn a_small_file_that_unpacks_to_a_huge_one_is_refused() {
    let mebibyte_of_spaces = gzip(&[b' '; 1 << 20]);
    assert_file_is_refused(mebibyte_of_spaces.repeat(80), "unpacks to more than");

    // One byte of metadata, and four bytes of LZ4 that claim to unpack to 2 GiB.
    let mut puffin = b"PUF0PFD3".to_vec();
    puffin.extend([1, 0, 0, 0, 0]);
    puffin.extend([4, 0, 0, 0, 1]);
    puffin.extend(i32::MAX.to_le_bytes());
    assert_file_is_refused(puffin, "unpacks to more than");
}

const AWKWARD_NAMES: [&str; 6] = [
    "say \"hi\", then",
    "two\nlines",
    "=SUM(A1)",
    "<script>alert(1)</script>",
    "\u{1B}[31mred",
    "物理更新",
];

/// A Chrome trace with one call of each of [`AWKWARD_NAMES`].
fn awkward_trace() -> String {
    let mut events = Vec::new();
    for (position, name) in (0..).zip(AWKWARD_NAMES) {
        events.push(span(name, position * 10, 9 - position));
    }
    json!(events).to_string()
}

#[test]
fn awkward_names_come_back_from_every_export() {
    let capture = read(awkward_trace());
    for extension in READABLE_EXTENSIONS {
        let back = read(saved_as(&capture, extension));
        assert_eq!(totals(&back), totals(&capture), "{extension}");
    }
}

#[test]
fn awkward_names_stay_text_in_a_spreadsheet() {
    const NAME_COLUMN: usize = 3;

    let file = saved_as(&read(awkward_trace()), "csv");
    let names: Vec<String> = csv::Reader::from_reader(&file[..])
        .records()
        .map(|row| row.unwrap()[NAME_COLUMN].into())
        .collect();
    assert_eq!(
        names,
        AWKWARD_NAMES.map(|name| name.replace("=SUM", "'=SUM"))
    );
}

#[test]
fn awkward_names_stay_text_in_an_html_report() {
    let file = saved_as(&read(awkward_trace()), "html");
    let html = String::from_utf8(file).unwrap();

    assert!(!html.contains("<script"));
    assert!(html.contains("&lt;script&gt;"));
    assert!(html.contains("物理更新"));
}

#[test]
fn awkward_names_stay_text_in_the_terminal() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("t.json"), awkward_trace()).unwrap();

    for command in ["report t.json", "diff t.json t.json"] {
        let printed = framelab(&folder, command).stdout;
        assert!(!printed.contains('\u{1B}'), "{printed}");
        assert!(printed.contains("two\\nlines"), "{printed}");
        assert!(printed.contains("物理更新"), "{printed}");
    }
}
