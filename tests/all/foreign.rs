//! What real programs write that is easy to misread.

use framelab::capture::{Capture, Destination};
use serde_json::{Value, json};

use crate::traces::{PuffinFile, call, read, scope, with};

#[test]
fn recursion_counts_once_on_each_thread() {
    let events = [
        call("walk", 1, 0.0, 8.0),
        call("node", 1, 1.0, 6.0),
        call("walk", 1, 2.0, 4.0),
        call("walk", 2, 0.0, 3.0),
    ];
    let capture = read(&events);
    let report = capture.report();
    let walk = scope(&report, "walk");
    assert_eq!((walk.count, walk.total_ms, walk.self_ms), (3, 11.0, 9.0));
    assert_eq!(
        capture.profile.frames[0].scope_ms(capture.profile.names.find("walk").unwrap()),
        11.0
    );
}

#[test]
fn an_end_that_is_late_by_rounding_does_not_change_the_nesting() {
    let events = [
        call("outer", 1, 0.0, 5.0),
        call("child", 1, 2.0004, 3.0),
        call("next", 1, 4.9998, 2.0),
    ];
    let capture = read(&events);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("again.json");
    Destination::new(&path).unwrap().save(&capture).unwrap();
    for report in [capture.report(), Capture::open(&path).unwrap().report()] {
        for (name, self_ms) in [("outer", 2.0), ("child", 3.0), ("next", 2.0)] {
            assert!(
                (scope(&report, name).self_ms - self_ms).abs() < 0.001,
                "{name}"
            );
        }
    }
}

#[test]
fn a_stray_comma_or_one_bad_event_does_not_refuse_a_file() {
    let step = r#"{"ph":"X","name":"a,]\",}","ts":0,"dur":2000}"#;
    let wrapped_around = r#"{"ph":"X","name":"bad","ts":1,"dur":18446744073709551615}"#;
    let far_off = r#"{"ph":"X","name":"bad","ts":9e18,"dur":1}"#;
    let texts = [
        format!("[,{step}]"),
        format!("[{step},,],\n"),
        format!(r#"[{step},{{"ph":"C","name":"bad","ts":0,"args":{{"a":NaN,"b":-Infinity}}}}]"#),
        format!("{{\"traceEvents\":[{step},\r\n],}}"),
        format!("[{step},{wrapped_around},{far_off}]"),
    ];
    for text in texts {
        let report = Capture::from_bytes(text.as_bytes()).unwrap().report();
        assert_eq!(
            (report.scopes.len(), scope(&report, "a,]\",}").total_ms),
            (1, 2.0),
            "{text}"
        );
        assert_eq!(report.notices.is_empty(), !text.contains("bad"));
    }
}

#[test]
fn a_lost_end_costs_only_its_own_span() {
    let mut events = Vec::new();
    for frame in 0..4 {
        for (phase, name, at_ms) in [
            ("B", "loop", 0),
            ("B", "ai", 1),
            ("E", "ai", 2),
            ("E", "loop", 5),
        ] {
            if (frame, phase, name) != (1, "E", "ai") {
                events.push(json!({"ph": phase, "name": name, "ts": (frame * 16 + at_ms) * 1000}));
            }
        }
    }
    let report = read(&events).report();
    assert_eq!(
        [
            scope(&report, "loop").total_ms,
            scope(&report, "ai").total_ms
        ],
        [20.0, 3.0]
    );
}

#[test]
fn a_counter_of_two_processes_is_two_counters() {
    let heap = |process: u32, value: u32| json!({"ph": "C", "name": "heap", "pid": process, "ts": 0, "args": {"value": value}});
    let counters = read(&[heap(7, 3), heap(8, 900)]).report().counters;
    assert_eq!(
        [
            counters["heap (process 7)"].mean,
            counters["heap (process 8)"].mean
        ],
        [3.0, 900.0]
    );
}

#[test]
fn bevy_spans_are_told_apart_by_their_fields() {
    let query = |text: &str, start_ms, ms| {
        with(
            call(&format!("par_for_each: query={text}"), 1, start_ms, ms),
            "cat",
            "bevy_ecs",
        )
    };
    let report = read(&[
        query("A", 0.0, 2.0),
        query("B", 3.0, 7.0),
        with(call("think: ", 1, 11.0, 1.0), "cat", "game"),
    ])
    .report();
    let totals_ms = ["par_for_each query=A", "par_for_each query=B", "think"]
        .map(|name| scope(&report, name).total_ms);
    assert_eq!(totals_ms, [2.0, 7.0, 1.0]);
}

/// A page whose `reap` takes 20 ms in every 25th frame, with two callbacks a frame and a busy browser beside it.
fn devtools_recording() -> Vec<Value> {
    let node = |id: u32, name: &str, url: &str| json!({"id": id, "parent": id - 1, "callFrame": {"functionName": name, "url": url}});
    let nodes = [
        node(1, "(program)", ""),
        node(2, "loop", "game.js"),
        node(3, "reap", "game.js"),
        node(4, "now", ""),
    ];
    let mut events =
        vec![json!({"ph": "P", "name": "Profile", "pid": 1, "tid": 1, "id": "0x1", "ts": 0})];
    let mut samples = Vec::new();
    let mut steps_us = vec![0.0];
    for frame in 0..110 {
        let start_ms = f64::from(frame) * 40.0;
        let reap_ms = if frame % 25 == 20 { 20.0 } else { 0.0 };
        let measure = |phase: &str, at_ms: f64| json!({"ph": phase, "name": "update", "cat": "blink.user_timing", "id2": {"local": "0x5"}, "pid": 1, "tid": 1, "ts": at_ms * 1e3});
        events.extend([
            call("RunTask", 1, start_ms, 3.0 + reap_ms),
            json!({"ph": "I", "name": "BeginMainThreadFrame", "pid": 1, "tid": 1, "ts": start_ms * 1e3 + 10.0}),
            call("FireAnimationFrame", 1, start_ms + 0.1, 2.0 + reap_ms),
            call("FireAnimationFrame", 1, start_ms + 2.5 + reap_ms, 0.2),
            measure("b", start_ms + 0.5),
            measure("e", start_ms + 1.5 + reap_ms),
            with(call("Upload", 9, start_ms, if frame % 7 == 0 { 35.0 } else { 1.0 }), "pid", 2),
        ]);
        samples.extend([2, 4, 1]);
        steps_us.extend([2000.0, reap_ms * 1e3, 38_000.0 - reap_ms * 1e3]);
    }
    let data = json!({"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": steps_us});
    events.push(
        json!({"ph": "P", "name": "ProfileChunk", "pid": 1, "tid": 5, "id": "0x1", "ts": 9, "args": {"data": data}}),
    );
    events
}

#[test]
fn a_devtools_recording_gets_its_frames_measures_and_functions_unasked() {
    let capture = read(&devtools_recording());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.framelab");
    Destination::new(&path).unwrap().save(&capture).unwrap();
    for report in [capture.report(), Capture::open(&path).unwrap().report()] {
        assert_eq!(
            (
                report.frames,
                report.frame.unwrap().p50_ms,
                report.interval.unwrap().max_ms
            ),
            (Some(110), 3.0, 40.0)
        );
        assert_eq!(
            (
                scope(&report, "update").count,
                scope(&report, "update").total_ms
            ),
            (110, 190.0)
        );
        let [spike] = &report.spikes[..] else {
            panic!("{:?}", report.spikes)
        };
        assert_eq!(
            json!([spike.function, spike.scope, spike.period, spike.ms]),
            json!(["reap", "update", 25, 20.0])
        );
    }
}

#[test]
fn a_trace_without_frames_suggests_its_frame_scope() {
    let mut events = vec![call("main", 1, 0.0, 700.0)];
    for frame in 0..40 {
        let start_ms = 10.0 + f64::from(frame) * 16.0;
        events.extend([
            call("run_once", 1, start_ms, 6.0),
            call("draw", 1, start_ms + 1.0, 3.0),
        ]);
        events.extend(
            (0..5).map(|unit| call("unit", 1, start_ms + 4.0 + f64::from(unit) * 0.2, 0.1)),
        );
    }
    let mut capture = read(&events);
    assert!(capture.report().notices[0].contains("`run_once` looks like one"));
    capture.frame_by("run_once").unwrap();
    assert_eq!(capture.report().notices, Vec::<String>::new());
}

#[test]
fn puffin_frames_come_from_the_main_thread_whatever_loaders_and_gpu_clocks_do() {
    let mut file = PuffinFile::new();
    for index in 0..30 {
        let start_ms = 1000.0 + index as f64 * 20.0;
        let gpu_ms = 9e8 + index as f64;
        let mut scopes = vec![
            ("", "step", start_ms, start_ms + 3.0),
            ("GPU", "blit", gpu_ms, gpu_ms + 9.0),
        ];
        match index {
            0 | 17 => scopes.push(("loader", "load", start_ms - 300.0, start_ms + 1.0)),
            5 => scopes.push(("GPU", "backwards", gpu_ms + 20.0, gpu_ms + 10.0)),
            _ => {}
        }
        file.add(index, &scopes, true);
    }
    let report = file.report();
    let interval = report.interval.unwrap();
    assert_eq!(
        [
            report.frame.unwrap().max_ms,
            interval.min_ms,
            interval.max_ms
        ],
        [3.0, 20.0, 20.0]
    );
    assert!(report.spikes.is_empty() && scope(&report, "blit").count == 30);
    assert!(
        report.notices[0].contains("1 scopes with an impossible time"),
        "{:?}",
        report.notices
    );
}

#[test]
fn a_puffin_name_that_comes_late_names_the_earlier_calls_too() {
    let mut file = PuffinFile::new();
    for index in 0..3 {
        file.add(
            index,
            &[(
                "main",
                "step",
                index as f64 * 16.0,
                index as f64 * 16.0 + 1.0,
            )],
            index == 2,
        );
    }
    let report = file.report();
    assert_eq!(
        (
            report.scopes.len(),
            scope(&report, "step").count,
            report.notices.len()
        ),
        (1, 3, 0)
    );
}

fn puffin_with_frames(indices: impl Iterator<Item = u64>) -> PuffinFile {
    let mut file = PuffinFile::new();
    for index in indices {
        let start_ms = index as f64 * 16.0;
        let mut scopes = vec![("main", "step", start_ms, start_ms + 2.0)];
        if index % 50 == 0 {
            scopes.push(("main", "save", start_ms + 2.0, start_ms + 11.0));
        }
        file.add(index, &scopes, true);
    }
    file
}

#[test]
fn frames_that_the_viewer_kept_for_being_slow_do_not_bias_the_figures() {
    for latest in [1000, 400] {
        let report =
            puffin_with_frames((0..9000).filter(|index| index % 50 == 0 || *index > 8999 - latest))
                .report();
        let frame = report.frame.unwrap();
        assert!(
            frame.p95_ms == 2.0 && (frame.mean_ms - 2.18).abs() < 0.01,
            "{frame:?}"
        );
        assert_eq!(
            (
                report.spikes[0].frames.len(),
                report.spikes[0].period,
                report.spikes.len()
            ),
            (180, Some(50), 1)
        );
        assert!(
            report.notices[0].contains("slowest of 9000"),
            "{:?}",
            report.notices
        );
    }
}

#[test]
fn dropped_frames_are_reported_and_are_no_stall() {
    let report = puffin_with_frames((1..400).filter(|index| !(100..140).contains(index))).report();
    assert!(
        report.notices[0].starts_with("40 of 399 frames are missing"),
        "{:?}",
        report.notices
    );
    assert!(
        report.interval.unwrap().max_ms == 16.0
            && report.spikes.iter().all(|spike| spike.cause == "scope")
    );
}
