//! What real programs write that is easy to misread.

use framelab::capture::Report;
use serde_json::{Value, json};

use crate::traces::{PuffinCall, PuffinFile, call, read, read_events, saved_as, scope, with};

#[track_caller]
fn assert_first_notice_contains(report: &Report, part: &str) {
    assert!(report.notices[0].contains(part), "{:?}", report.notices);
}

#[test]
fn recursion_counts_once_on_each_thread() {
    let capture = read_events(&[
        call("walk", 1, 0.0, 8.0),
        call("node", 1, 1.0, 6.0),
        call("walk", 1, 2.0, 4.0),
        call("walk", 2, 0.0, 3.0),
    ]);

    let report = capture.report();
    let walk = scope(&report, "walk");
    assert_eq!(walk.count, 3);
    assert_eq!(walk.total_ms, 11.0);
    assert_eq!(walk.self_ms, 9.0);

    let name = capture.profile.names.find("walk").unwrap();
    assert_eq!(capture.profile.frames[0].scope_ms(name), 11.0);
}

#[test]
fn an_end_that_is_late_by_rounding_does_not_change_the_nesting() {
    let capture = read_events(&[
        call("outer", 1, 0.0, 5.0),
        call("child", 1, 2.0004, 3.0),
        call("next", 1, 4.9998, 2.0),
    ]);
    let saved_again = read(saved_as(&capture, "json"));

    for report in [capture.report(), saved_again.report()] {
        for (name, expected_ms) in [("outer", 2.0), ("child", 3.0), ("next", 2.0)] {
            let self_ms = scope(&report, name).self_ms;
            assert!((self_ms - expected_ms).abs() < 0.001, "{name}: {self_ms}");
        }
    }
}

/// A sound event, whose name looks like broken JSON.
const GOOD_EVENT: &str = r#"{"ph":"X","name":"a,]\",}","ts":0,"dur":2000}"#;

/// Asserts that [`GOOD_EVENT`] is all that was read from `trace`.
#[track_caller]
fn assert_has_only_the_good_event(report: &Report, trace: &str) {
    assert_eq!(report.scopes.len(), 1, "{trace}");
    assert_eq!(scope(report, "a,]\",}").total_ms, 2.0, "{trace}");
}

#[test]
fn a_stray_comma_is_passed_over_in_silence() {
    for trace in [
        format!("[,{GOOD_EVENT}]"),
        format!("[{GOOD_EVENT},,],\n"),
        format!("{{\"traceEvents\":[{GOOD_EVENT},\r\n],}}"),
    ] {
        let report = read(&trace).report();
        assert_has_only_the_good_event(&report, &trace);
        assert_eq!(report.notices, Vec::<String>::new(), "{trace}");
    }
}

#[test]
fn a_bad_event_is_left_out_with_a_notice() {
    let not_numbers = r#"{"ph":"C","name":"bad","ts":0,"args":{"a":NaN,"b":-Infinity}}"#;
    let wrapped_around = r#"{"ph":"X","name":"bad","ts":1,"dur":18446744073709551615}"#;
    let far_off = r#"{"ph":"X","name":"bad","ts":9e18,"dur":1}"#;
    for trace in [
        format!("[{GOOD_EVENT},{not_numbers}]"),
        format!("[{GOOD_EVENT},{wrapped_around},{far_off}]"),
    ] {
        let report = read(&trace).report();
        assert_has_only_the_good_event(&report, &trace);
        assert!(!report.notices.is_empty(), "{trace}");
    }
}

#[test]
fn a_lost_end_costs_only_its_own_span() {
    let mut events = Vec::new();
    for frame in 0..4 {
        let event = |phase: &str, name: &str, at_ms: u32| {
            let at_us = (frame * 16 + at_ms) * 1000;
            json!({"ph": phase, "name": name, "ts": at_us})
        };
        events.push(event("B", "loop", 0));
        events.push(event("B", "ai", 1));
        if frame != 1 {
            events.push(event("E", "ai", 2));
        }
        events.push(event("E", "loop", 5));
    }

    let report = read_events(&events).report();
    assert_eq!(scope(&report, "loop").total_ms, 20.0);
    assert_eq!(scope(&report, "ai").total_ms, 3.0);
}

#[test]
fn a_counter_of_two_processes_is_two_counters() {
    let events = [
        json!({"ph": "C", "name": "heap", "pid": 7, "ts": 0, "args": {"value": 3}}),
        json!({"ph": "C", "name": "heap", "pid": 8, "ts": 0, "args": {"value": 900}}),
    ];

    let counters = read_events(&events).report().counters;
    assert_eq!(counters["heap (process 7)"].mean, 3.0);
    assert_eq!(counters["heap (process 8)"].mean, 900.0);
}

#[test]
fn bevy_spans_are_told_apart_by_their_fields() {
    let events = [
        with(
            call("par_for_each: query=A", 1, 0.0, 2.0),
            "cat",
            "bevy_ecs",
        ),
        with(
            call("par_for_each: query=B", 1, 3.0, 7.0),
            "cat",
            "bevy_ecs",
        ),
        with(call("think: ", 1, 11.0, 1.0), "cat", "game"),
    ];

    let report = read_events(&events).report();
    assert_eq!(scope(&report, "par_for_each query=A").total_ms, 2.0);
    assert_eq!(scope(&report, "par_for_each query=B").total_ms, 7.0);
    assert_eq!(scope(&report, "think").total_ms, 1.0);
}

/// A recording of 110 frames of a page, whose `reap` takes 20 ms in every 25th.
fn devtools_recording() -> Vec<Value> {
    const IDLE: u32 = 1;
    const LOOP: u32 = 2;
    const REAP: u32 = 3;
    const CALLED_BY_REAP: u32 = 4;

    let mut events =
        vec![json!({"ph": "P", "name": "Profile", "pid": 1, "tid": 1, "id": "0x1", "ts": 0})];
    let mut samples = Vec::new();
    let mut steps_us = vec![0.0];
    for frame in 0..110 {
        let reap_ms = if frame % 25 == 20 { 20.0 } else { 0.0 };
        events.extend(devtools_frame(frame, reap_ms));
        samples.extend([LOOP, CALLED_BY_REAP, IDLE]);
        steps_us.extend([2000.0, reap_ms * 1e3, 38_000.0 - reap_ms * 1e3]);
    }

    let node = |id: u32, function: &str, url: &str| {
        let call_frame = json!({"functionName": function, "url": url});
        json!({"id": id, "parent": id - 1, "callFrame": call_frame})
    };
    let nodes = [
        node(IDLE, "(program)", ""),
        node(LOOP, "loop", "game.js"),
        node(REAP, "reap", "game.js"),
        node(CALLED_BY_REAP, "now", ""),
    ];
    let data = json!({"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": steps_us});
    events.push(json!({
        "ph": "P", "name": "ProfileChunk", "pid": 1, "tid": 5, "id": "0x1", "ts": 9, "args": {"data": data}
    }));
    events
}

/// One frame of the page, with two callbacks, a measure, and a busy browser in another process.
fn devtools_frame(frame: u32, reap_ms: f64) -> Vec<Value> {
    let start_ms = f64::from(frame) * 40.0;
    let upload_ms = if frame.is_multiple_of(7) { 35.0 } else { 1.0 };
    let measure = |phase: &str, at_ms: f64| {
        json!({
            "ph": phase, "name": "update", "cat": "blink.user_timing", "id2": {"local": "0x5"},
            "pid": 1, "tid": 1, "ts": at_ms * 1e3
        })
    };
    vec![
        call("RunTask", 1, start_ms, 3.0 + reap_ms),
        json!({"ph": "I", "name": "BeginMainThreadFrame", "pid": 1, "tid": 1, "ts": start_ms * 1e3 + 10.0}),
        call("FireAnimationFrame", 1, start_ms + 0.1, 2.0 + reap_ms),
        call("FireAnimationFrame", 1, start_ms + 2.5 + reap_ms, 0.2),
        measure("b", start_ms + 0.5),
        measure("e", start_ms + 1.5 + reap_ms),
        with(call("Upload", 9, start_ms, upload_ms), "pid", 2),
    ]
}

#[test]
fn a_devtools_recording_gets_its_frames_measures_and_functions_unasked() {
    let capture = read_events(&devtools_recording());
    let saved_again = read(saved_as(&capture, "framelab"));

    for report in [capture.report(), saved_again.report()] {
        assert_eq!(report.frames, Some(110));
        assert_eq!(report.frame.unwrap().p50_ms, 3.0);
        assert_eq!(report.interval.unwrap().max_ms, 40.0);

        let update = scope(&report, "update");
        assert_eq!(update.count, 110);
        assert_eq!(update.total_ms, 190.0);

        let [spike] = &report.spikes[..] else {
            panic!("{:?}", report.spikes)
        };
        assert_eq!(spike.function.as_deref(), Some("reap"));
        assert_eq!(spike.scope.as_deref(), Some("update"));
        assert_eq!(spike.period, Some(25));
        assert_eq!(spike.ms, 20.0);
    }
}

#[test]
fn a_trace_without_frames_suggests_its_frame_scope() {
    let mut events = vec![call("main", 1, 0.0, 700.0)];
    for frame in 0..40 {
        let start_ms = 10.0 + f64::from(frame) * 16.0;
        events.push(call("run_once", 1, start_ms, 6.0));
        events.push(call("draw", 1, start_ms + 1.0, 3.0));
        for unit in 0..5 {
            events.push(call("unit", 1, start_ms + 4.0 + f64::from(unit) * 0.2, 0.1));
        }
    }

    let mut capture = read_events(&events);
    assert_first_notice_contains(&capture.report(), "`run_once` looks like one");

    capture.frame_by("run_once").unwrap();
    assert_eq!(capture.report().notices, Vec::<String>::new());
}

#[test]
fn puffin_frames_come_from_the_main_thread_whatever_loaders_and_gpu_clocks_do() {
    let mut file = PuffinFile::new();
    for index in 0..30 {
        let start_ms = 1000.0 + index as f64 * 20.0;
        let gpu_ms = 9e8 + index as f64;
        let mut calls = vec![
            PuffinCall::new("step", "", start_ms..start_ms + 3.0),
            PuffinCall::new("blit", "GPU", gpu_ms..gpu_ms + 9.0),
        ];
        if index == 0 || index == 17 {
            let since_long_before_ms = start_ms - 300.0..start_ms + 1.0;
            calls.push(PuffinCall::new("load", "loader", since_long_before_ms));
        }
        if index == 5 {
            let backwards_ms = gpu_ms + 20.0..gpu_ms + 10.0;
            calls.push(PuffinCall::new("backwards", "GPU", backwards_ms));
        }
        file.add_frame(index, &calls);
    }

    let report = file.report();
    assert_eq!(report.frame.unwrap().max_ms, 3.0);
    assert_eq!(report.interval.unwrap().min_ms, 20.0);
    assert_eq!(report.interval.unwrap().max_ms, 20.0);
    assert_eq!(report.spikes, []);
    assert_eq!(scope(&report, "blit").count, 30);
    assert_first_notice_contains(&report, "1 scopes with an impossible time");
}

#[test]
fn a_puffin_name_that_comes_late_names_the_earlier_calls_too() {
    let mut file = PuffinFile::new();
    file.add_frame_without_names(0, &[PuffinCall::new("step", "main", 0.0..1.0)]);
    file.add_frame_without_names(1, &[PuffinCall::new("step", "main", 16.0..17.0)]);
    file.add_frame(2, &[PuffinCall::new("step", "main", 32.0..33.0)]);

    let report = file.report();
    assert_eq!(report.scopes.len(), 1);
    assert_eq!(scope(&report, "step").count, 3);
    assert_eq!(report.notices, Vec::<String>::new());
}

/// Whether the game of [`report_of_puffin_frames`] saves in this frame.
fn is_slow(index: u64) -> bool {
    index.is_multiple_of(50)
}

/// The report of a puffin file that holds only these frames, of a game that steps for 2 ms in
/// every frame, and saves for 9 ms more in the slow ones.
fn report_of_puffin_frames(indices: impl Iterator<Item = u64>) -> Report {
    let mut file = PuffinFile::new();
    for index in indices {
        let start_ms = index as f64 * 16.0;
        let stepped_ms = start_ms + 2.0;
        let mut calls = vec![PuffinCall::new("step", "main", start_ms..stepped_ms)];
        if is_slow(index) {
            calls.push(PuffinCall::new("save", "main", stepped_ms..start_ms + 11.0));
        }
        file.add_frame(index, &calls);
    }
    file.report()
}

#[test]
fn frames_that_the_viewer_kept_for_being_slow_do_not_bias_the_figures() {
    for recent_count in [1000, 400] {
        let first_recent = 9000 - recent_count;
        let kept = (0..9000).filter(|&index| is_slow(index) || index >= first_recent);
        let report = report_of_puffin_frames(kept);

        let frame = report.frame.unwrap();
        assert_eq!(frame.p95_ms, 2.0);
        assert!((frame.mean_ms - 2.18).abs() < 0.01, "{frame:?}");

        assert_eq!(report.spikes.len(), 1);
        assert_eq!(report.spikes[0].frames.len(), 180);
        assert_eq!(report.spikes[0].period, Some(50));
        assert_first_notice_contains(&report, "slowest of 9000");
    }
}

#[test]
fn dropped_frames_are_reported_and_are_no_stall() {
    let report = report_of_puffin_frames((1..100).chain(140..400));

    let notice = &report.notices[0];
    assert!(
        notice.starts_with("40 of 399 frames are missing"),
        "{notice}"
    );
    assert_eq!(report.interval.unwrap().max_ms, 16.0);
    for spike in &report.spikes {
        assert_eq!(spike.cause, "scope");
    }
}
