//! Where one frame's time went.

use rustc_hash::FxHashMap;

use crate::profile::recursion::OpenCalls;
use crate::profile::{Frame, Name, Profile, Span, measures_row};

/// A count of ticks from a file is limited to this, so that arithmetic on it cannot overflow.
const MAX_TICKS: u64 = 1 << 20;
/// A counter's time from a file is limited to this, so that arithmetic on it cannot overflow.
const MAX_COUNTER_MS: f64 = 1e9;

/// How many ticks a frame ran. A frame of another program counts as one tick.
pub(super) fn tick_count(frame: &Frame) -> i64 {
    match &frame.ticks {
        Some(ticks) => ticks.end.saturating_sub(ticks.start).min(MAX_TICKS) as i64,
        None => 1,
    }
}

/// The part of a hosted game's frame that does not grow with its ticks.
pub(super) fn picture_ns(profile: &Profile, frame: &Frame) -> i64 {
    let scope_ns = |name| {
        profile
            .names
            .find(name)
            .map_or(0, |scope| frame.scope_ns(scope))
    };
    let picture_ns = scope_ns("draw").saturating_add(scope_ns("render"));
    picture_ns.min(frame.work_ns)
}

/// The frame's work with whatever else its thread did before the next.
pub(super) fn thread_ns(profile: &Profile, frame: &Frame) -> i64 {
    let Some(thread) = profile.main_thread else {
        return frame.work_ns;
    };
    frame.with_spans().busy_ns(thread).max(frame.work_ns)
}

/// The value of a counter of milliseconds, in nanoseconds, if the frame has it.
pub(super) fn counter_ns(profile: &Profile, frame: &Frame, name: &str) -> Option<i64> {
    let ms = frame.counter_named(&profile.names, name)?;
    Some((ms.clamp(0.0, MAX_COUNTER_MS) * 1e6) as i64)
}

/// One scope's time in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScopeTime {
    pub self_ns: i64,
    pub inclusive_ns: i64,
    pub calls: i64,
}

pub(super) type ScopeTimes = FxHashMap<Name, ScopeTime>;

/// A frame's time, cut up in each of the ways that a spike can be explained.
#[derive(Clone, Debug, Default)]
pub(super) struct Breakdown {
    /// The scopes of the thread that runs the frames.
    pub main: ScopeTimes,
    /// The `performance.measure` spans of the thread that runs the frames.
    pub measures: ScopeTimes,
    /// The scopes of all other threads.
    pub others: ScopeTimes,
}

impl Breakdown {
    pub(super) fn of(profile: &Profile, frame: &Frame) -> Self {
        let frame = &*frame.with_spans();
        let names = &profile.names;
        let main = profile.thread_of(frame);
        let measures = main.and_then(|main| names.find(&measures_row(&names[main])));

        // A trace's first frame also holds what came before it.
        let is_in_frame = |span: &Span| span.start_ns >= frame.start_ns;
        let is_main = |span: &Span| Some(span.thread) == main;
        let is_measure = |span: &Span| Some(span.thread) == measures;
        Self {
            main: scope_times(frame, |span| is_main(span) && is_in_frame(span)),
            measures: scope_times(frame, |span| is_measure(span) && is_in_frame(span)),
            others: scope_times(frame, |span| !is_main(span) && !is_measure(span)),
        }
    }
}

/// The time of each scope over the spans that `is_wanted` picks.
fn scope_times(frame: &Frame, is_wanted: impl Fn(&Span) -> bool) -> ScopeTimes {
    let mut times = ScopeTimes::default();
    let mut open_calls = OpenCalls::default();
    // The wanted spans that enclose the present one.
    let mut enclosing: Vec<&Span> = Vec::new();
    for (span, self_ns) in frame.spans.iter().zip(frame.self_times_ns()) {
        while let Some(ended) = enclosing.pop_if(|last| last.depth >= span.depth) {
            open_calls.close(ended);
        }
        if !is_wanted(span) {
            continue;
        }
        enclosing.push(span);
        let is_outermost_call = open_calls.open(span);

        let time = times.entry(span.name).or_default();
        time.calls += 1;
        time.self_ns = time.self_ns.saturating_add(self_ns);
        if is_outermost_call {
            time.inclusive_ns = time.inclusive_ns.saturating_add(span.duration_ns);
        }
    }
    times
}
