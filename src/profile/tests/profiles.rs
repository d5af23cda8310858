//! Made-up profiles, for the tests of spikes.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::capture::Capture;
use crate::profile::{Frame, Names, Profile, Sample, Span, SpikeGroup};

/// The thread that runs the frames of a made-up trace.
pub(super) const MAIN: u32 = 1;
/// Another thread of a made-up trace.
pub(super) const WORKER: u32 = 2;

/// The one group that `spikes` must hold.
#[track_caller]
pub(super) fn only(spikes: &[SpikeGroup]) -> &SpikeGroup {
    assert_eq!(spikes.len(), 1, "{spikes:?}");
    &spikes[0]
}

/// A complete event of a Chrome trace, with times in milliseconds.
pub(super) fn call(name: &str, thread: u32, start_ms: f64, ms: f64) -> Value {
    json!({"ph": "X", "name": name, "pid": 1, "tid": thread, "ts": start_ms * 1e3, "dur": ms * 1e3})
}

fn end_ms(call: &Value) -> f64 {
    let start_us = call["ts"].as_f64().unwrap();
    let duration_us = call["dur"].as_f64().unwrap();
    (start_us + duration_us) / 1e3
}

/// The spikes in a trace of frames that come at 60 a second, or else as fast as they can.
/// `calls_of` is given a frame's index and start, and returns its calls, the frame's own scope first.
pub(super) fn spikes_in_trace(
    frame_count: u64,
    mut calls_of: impl FnMut(u64, f64) -> Vec<Value>,
) -> Vec<SpikeGroup> {
    const INTERVAL_MS: f64 = 16.0;
    const GAP_AFTER_SLOW_FRAME_MS: f64 = 0.01;

    let mut trace = Vec::new();
    let mut start_ms = 0.0;
    for index in 0..frame_count {
        let calls = calls_of(index, start_ms);
        start_ms += INTERVAL_MS;
        for call in calls.iter().filter(|call| call["tid"] == MAIN) {
            start_ms = start_ms.max(end_ms(call) + GAP_AFTER_SLOW_FRAME_MS);
        }
        trace.extend(calls);
    }

    let mut capture = Capture::from_bytes(json!(trace).to_string().as_bytes()).unwrap();
    let frame_scope = trace[0]["name"].as_str().unwrap();
    capture.frame_by(frame_scope).unwrap();
    capture.report().spikes
}

/// The calls of a frame that does little but physics: `frame`, and then `physics` within it.
pub(super) fn physics_frame(start_ms: f64, physics_ms: f64) -> Vec<Value> {
    vec![
        call("frame", MAIN, start_ms, physics_ms + 0.5),
        call("physics", MAIN, start_ms + 0.25, physics_ms),
    ]
}

/// The spikes in a trace whose physics takes the time that `physics_ms` gives for each frame.
pub(super) fn spikes_in_physics(
    frame_count: u64,
    mut physics_ms: impl FnMut(u64) -> f64,
) -> Vec<SpikeGroup> {
    spikes_in_trace(frame_count, |index, start_ms| {
        physics_frame(start_ms, physics_ms(index))
    })
}

/// The spikes in 600 frames of little work, each of which comes after the time that `interval_ms` gives.
pub(super) fn spikes_in_intervals(interval_ms: impl Fn(u64) -> f64) -> Vec<SpikeGroup> {
    let mut profile = Profile::default();
    for index in 0..600 {
        profile.frames.push_back(Arc::new(Frame {
            index,
            work_ns: 500_000,
            interval_ns: Some(to_ns(interval_ms(index))),
            ..Frame::default()
        }));
    }
    profile.spikes()
}

/// The times of one frame of a hosted game with the scopes `ai` and `save`.
pub(super) struct FrameTimes {
    pub(super) ai_ms: f64,
    pub(super) save_ms: f64,
    /// The thread's time on the processor.
    pub(super) cpu_ms: f64,
    /// The thread's time in the queue for the processor.
    pub(super) machine_ms: f64,
}

impl FrameTimes {
    pub(super) const USUAL: Self = Self {
        ai_ms: 1.0,
        save_ms: 0.1,
        cpu_ms: 1.1,
        machine_ms: 0.0,
    };
}

/// The profile of a hosted game whose frames take the times that `times_of` gives.
pub(super) fn hosted_profile(frame_count: u64, times_of: impl Fn(u64) -> FrameTimes) -> Profile {
    let mut names = Names::default();
    let thread = names.intern("game");
    let ai = names.intern("ai");
    let save = names.intern("save");
    let cpu = names.intern("cpu_ms");
    let machine = names.intern("machine_ms");

    let span = |name, ms| Span {
        name,
        thread,
        depth: 0,
        start_ns: 0,
        duration_ns: to_ns(ms),
        off_cpu_us: 0,
    };
    let counter = |name, value| Sample {
        name,
        time_ns: 0,
        value,
    };

    let mut profile = Profile {
        names: Arc::new(names),
        ..Profile::default()
    };
    for index in 0..frame_count {
        let times = times_of(index);
        profile.frames.push_back(Arc::new(Frame {
            index,
            work_ns: to_ns(times.ai_ms + times.save_ms),
            spans: vec![span(ai, times.ai_ms), span(save, times.save_ms)].into(),
            counters: vec![
                counter(cpu, times.cpu_ms),
                counter(machine, times.machine_ms),
            ],
            ..Frame::default()
        }));
    }
    profile
}

fn to_ns(ms: f64) -> i64 {
    (ms * 1e6) as i64
}
