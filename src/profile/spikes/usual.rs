//! The usual frame, and how far the scopes of another frame rise above it.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::functions::FunctionTimes;
use super::median;
use super::metric::Measurement;
use super::times::{self, Breakdown, ScopeTime, ScopeTimes};
use crate::profile::{Frame, Name, Profile, counters};

/// The usual times are medians over this many calm frames.
const CALM_FRAMES: usize = 7;

/// A frame of this much work gets a sample, if samples are being taken.
const SURELY_SAMPLED_NS: i64 = 2_000_000;

/// The medians of some calm frames.
#[derive(Clone, Debug)]
pub(super) struct UsualFrame {
    /// The usual value of the metric in which a frame stood out.
    pub measured_ns: i64,
    pub work_ns: i64,
    pub interval_ns: i64,
    pub thread_ns: i64,
    pub picture_ns: i64,
    pub ticks: i64,
    pub cpu_ns: i64,
    pub machine_ns: i64,
    pub off_cpu_ns: i64,
    pub gpu_ns: i64,
    pub breakdown: Breakdown,
    /// The sampled functions of each of the calm frames. It is
    /// `None` if they were long enough to have samples and have none, as before sampling began.
    pub functions: Option<Vec<FunctionTimes>>,
}

fn calm_functions<'a>(
    profile: &Profile,
    frames: impl Iterator<Item = &'a Frame> + Clone,
) -> Option<Vec<FunctionTimes>> {
    let is_unsampled =
        |frame: &Frame| frame.samples.is_empty() && frame.work_ns > SURELY_SAMPLED_NS;
    if frames.clone().filter(|frame| is_unsampled(frame)).count() * 2 > frames.clone().count() {
        return None;
    }
    Some(frames.map(|frame| function_times(profile, frame)).collect())
}

/// The time of each sampled function on the thread that ran a frame.
pub(super) fn function_times(profile: &Profile, frame: &Frame) -> FunctionTimes {
    if frame.samples.is_empty() {
        return FunctionTimes::default();
    }
    FunctionTimes::of(frame, profile.thread_of(&frame.with_spans()))
}

impl UsualFrame {
    /// The medians of the last few of `calm`. Only `measured_ns` is taken over all of them.
    pub(super) fn of(profile: &Profile, calm: &[Measurement]) -> Self {
        let latest = &calm[calm.len().saturating_sub(CALM_FRAMES)..];
        let frames = || {
            latest
                .iter()
                .map(|measurement| -> &Frame { &measurement.frame })
        };
        let median_counter_ns = |name| {
            median(frames().map(|frame| times::counter_ns(profile, frame, name).unwrap_or(0)))
        };
        let breakdowns: Vec<Breakdown> = frames()
            .map(|frame| Breakdown::of(profile, frame))
            .collect();

        Self {
            measured_ns: median(calm.iter().map(|measurement| measurement.ns)),
            work_ns: median(frames().map(|frame| frame.work_ns)),
            interval_ns: median(frames().map(|frame| frame.interval_ns.unwrap_or(frame.work_ns))),
            thread_ns: median(frames().map(|frame| times::thread_ns(profile, frame))),
            picture_ns: median(frames().map(|frame| times::picture_ns(profile, frame))),
            ticks: median(frames().map(times::tick_count)),
            cpu_ns: median_counter_ns(counters::CPU_MS),
            machine_ns: median_counter_ns(counters::MACHINE_MS),
            off_cpu_ns: median_counter_ns(counters::OFF_CPU_MS),
            gpu_ns: median_counter_ns(counters::GPU_MS),
            breakdown: Breakdown {
                main: median_times(breakdowns.iter().map(|frame| &frame.main)),
                measures: median_times(breakdowns.iter().map(|frame| &frame.measures)),
                others: median_times(breakdowns.iter().map(|frame| &frame.others)),
            },
            functions: calm_functions(profile, frames()),
        }
    }

    /// How many times a usual frame's work is to be expected of one with this many ticks.
    pub(super) fn scale_for(&self, ticks: i64) -> f64 {
        if ticks == self.ticks || self.ticks == 0 || self.work_ns == 0 {
            return 1.0;
        }
        let tick_ns = (self.work_ns - self.picture_ns) as f64 / self.ticks as f64;
        let expected_ns = self.picture_ns as f64 + tick_ns * ticks as f64;
        expected_ns / self.work_ns as f64
    }
}

/// The median time of each scope over some frames. A scope takes no time in a frame that lacks it.
fn median_times<'a>(frames: impl Iterator<Item = &'a ScopeTimes> + Clone) -> ScopeTimes {
    let scopes: FxHashSet<Name> = frames
        .clone()
        .flat_map(|times| times.keys().copied())
        .collect();

    let mut medians = ScopeTimes::default();
    for scope in scopes {
        let times = frames.clone().map(|times| time_of(scope, times));
        let median_time = ScopeTime {
            self_ns: median(times.clone().map(|time| time.self_ns)),
            inclusive_ns: median(times.clone().map(|time| time.inclusive_ns)),
            calls: median(times.map(|time| time.calls)),
        };
        medians.insert(scope, median_time);
    }
    medians
}

/// The time of one scope, which is zero if `times` lacks it.
pub(super) fn time_of(scope: Name, times: &ScopeTimes) -> ScopeTime {
    times.get(&scope).copied().unwrap_or_default()
}

/// One scope's time in a frame, against its usual time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rise {
    pub scope: Name,
    /// How far the scope's self time is above the usual.
    pub rise_ns: i64,
    /// The scope's inclusive time in the frame.
    pub took_ns: i64,
    pub usual: ScopeTime,
}

/// Compares every scope of `times` with its usual time multiplied by `scale`. The largest rise comes first.
pub(super) fn rises(times: &ScopeTimes, usual_times: &ScopeTimes, scale: f64) -> Vec<Rise> {
    let mut rises = Vec::new();
    for (&scope, time) in times {
        let usual = time_of(scope, usual_times);
        let expected_ns = (usual.self_ns as f64 * scale) as i64;
        rises.push(Rise {
            scope,
            rise_ns: time.self_ns - expected_ns,
            took_ns: time.inclusive_ns,
            usual,
        });
    }
    rises.sort_by_key(|rise| (Reverse(rise.rise_ns), rise.scope));
    rises
}
