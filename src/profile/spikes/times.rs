//! Where one frame's time went, and where that of a usual frame goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::episodes::Measured;
use super::median;
use crate::profile::{Frame, Name, Profile, Span, counters, measures_row};

/// Scopes' usual times are medians over this many calm frames.
const CALM_FRAMES: usize = 7;

/// One scope's time in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScopeTime {
    pub self_ns: i64,
    pub inclusive_ns: i64,
    pub calls: i64,
}

pub(super) type ScopeTimes = FxHashMap<Name, ScopeTime>;

/// A frame of another program counts as one tick.
pub(super) fn tick_count(frame: &Frame) -> i64 {
    frame.ticks.as_ref().map_or(1, |ticks| {
        ticks.end.saturating_sub(ticks.start).min(1 << 20) as i64
    })
}

/// The part of a hosted game's frame that does not grow with its ticks.
pub(super) fn picture_ns(profile: &Profile, frame: &Frame) -> i64 {
    let scopes = ["draw", "render"]
        .into_iter()
        .filter_map(|name| profile.names.find(name));
    scopes
        .fold(0, |total_ns: i64, scope| {
            total_ns.saturating_add(frame.scope_ns(scope))
        })
        .min(frame.work_ns)
}

/// The frame's work with whatever else its thread did before the next.
pub(super) fn thread_ns(profile: &Profile, frame: &Frame) -> i64 {
    let Some(thread) = profile.main_thread else {
        return frame.work_ns;
    };
    frame.busy_ns(thread).max(frame.work_ns)
}

pub(super) fn counter_ns(profile: &Profile, frame: &Frame, name: &str) -> Option<i64> {
    let ms = frame.counter_named(&profile.names, name)?;
    Some((ms.clamp(0.0, 1e9) * 1e6) as i64)
}

/// The time of each scope over the spans that `is_wanted` picks. Recursion counts once.
pub(super) fn scope_times(frame: &Frame, is_wanted: impl Fn(&Span) -> bool) -> ScopeTimes {
    let mut times = ScopeTimes::default();
    let mut open: Vec<Option<Name>> = Vec::new();
    for (span, self_ns) in frame.spans.iter().zip(frame.self_times_ns()) {
        open.truncate(span.depth as usize);
        if !is_wanted(span) {
            open.push(None);
            continue;
        }
        let time = times.entry(span.name).or_default();
        time.calls += 1;
        time.self_ns = time.self_ns.saturating_add(self_ns);
        if !open.contains(&Some(span.name)) {
            time.inclusive_ns = time.inclusive_ns.saturating_add(span.duration_ns);
        }
        open.push(Some(span.name));
    }
    times
}

/// A frame's time, cut up in each of the ways that a spike can be explained.
#[derive(Clone, Debug, Default)]
pub(super) struct Breakdown {
    /// The scopes of the thread that runs the frames.
    pub main: ScopeTimes,
    /// That thread's `performance.measure` spans.
    pub measures: ScopeTimes,
    /// The scopes of all other threads.
    pub others: ScopeTimes,
    /// The sampled functions.
    pub functions: ScopeTimes,
}

impl Breakdown {
    pub fn of(profile: &Profile, frame: &Frame) -> Self {
        let main = profile.thread_of(frame);
        let measures =
            main.and_then(|main| profile.names.find(&measures_row(&profile.names[main])));
        let is_on =
            |span: &Span, thread| Some(span.thread) == thread && span.start_ns >= frame.start_ns;
        let mut functions = ScopeTimes::default();
        for sample in frame
            .functions
            .iter()
            .filter(|sample| sample.start_ns >= frame.start_ns)
        {
            let time = functions.entry(sample.function).or_default();
            time.self_ns = time.self_ns.saturating_add(sample.duration_ns);
            time.inclusive_ns = time.self_ns;
        }
        Self {
            main: scope_times(frame, |span| is_on(span, main)),
            measures: scope_times(frame, |span| is_on(span, measures)),
            others: scope_times(frame, |span| ![main, measures].contains(&Some(span.thread))),
            functions,
        }
    }
}

fn median_times<'a>(frames: impl Iterator<Item = &'a ScopeTimes> + Clone) -> ScopeTimes {
    let names: FxHashSet<Name> = frames
        .clone()
        .flat_map(|times| times.keys().copied())
        .collect();
    let mut medians = ScopeTimes::default();
    for name in names {
        let times = frames
            .clone()
            .map(|times| times.get(&name).copied().unwrap_or_default());
        let self_ns = median(times.clone().map(|time| time.self_ns));
        let calls = median(times.clone().map(|time| time.calls));
        medians.insert(
            name,
            ScopeTime {
                self_ns,
                calls,
                inclusive_ns: median(times.map(|time| time.inclusive_ns)),
            },
        );
    }
    medians
}

/// The medians of some calm frames.
#[derive(Clone, Debug)]
pub(super) struct Usual {
    /// The time that was followed.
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
}

impl Usual {
    pub fn of(profile: &Profile, calm: &[Measured]) -> Self {
        let frames: Vec<&Frame> = calm
            .iter()
            .rev()
            .take(CALM_FRAMES)
            .map(|measured| &*measured.frame)
            .collect();
        let usual =
            |time_ns: &dyn Fn(&Frame) -> i64| median(frames.iter().map(|frame| time_ns(frame)));
        let usual_counter = |name| usual(&|frame| counter_ns(profile, frame, name).unwrap_or(0));
        let breakdowns: Vec<Breakdown> = frames
            .iter()
            .map(|frame| Breakdown::of(profile, frame))
            .collect();
        Self {
            measured_ns: median(calm.iter().map(|measured| measured.ns)),
            work_ns: usual(&|frame| frame.work_ns),
            interval_ns: usual(&|frame| frame.interval_ns.unwrap_or(frame.work_ns)),
            thread_ns: usual(&|frame| thread_ns(profile, frame)),
            picture_ns: usual(&|frame| picture_ns(profile, frame)),
            ticks: usual(&tick_count),
            cpu_ns: usual_counter(counters::CPU_MS),
            machine_ns: usual_counter(counters::MACHINE_MS),
            off_cpu_ns: usual_counter(counters::OFF_CPU_MS),
            gpu_ns: usual_counter(counters::GPU_MS),
            breakdown: Breakdown {
                main: median_times(breakdowns.iter().map(|frame| &frame.main)),
                measures: median_times(breakdowns.iter().map(|frame| &frame.measures)),
                others: median_times(breakdowns.iter().map(|frame| &frame.others)),
                functions: median_times(breakdowns.iter().map(|frame| &frame.functions)),
            },
        }
    }

    /// How many times a usual frame's work is to be expected of one with this many ticks.
    pub fn scale_for(&self, ticks: i64) -> f64 {
        if ticks == self.ticks || self.ticks == 0 || self.work_ns == 0 {
            return 1.0;
        }
        let tick_ns = (self.work_ns - self.picture_ns) as f64 / self.ticks as f64;
        (self.picture_ns as f64 + tick_ns * ticks as f64) / self.work_ns as f64
    }
}

/// How far one scope's own time is above the usual.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rise {
    pub scope: Name,
    pub rise_ns: i64,
    /// Its inclusive time in this frame.
    pub took_ns: i64,
    pub usual: ScopeTime,
}

/// Every scope of `times` against `usual` times `scale`, the largest rise first.
pub(super) fn rises(times: &ScopeTimes, usual: &ScopeTimes, scale: f64) -> Vec<Rise> {
    let mut rises = Vec::new();
    for (&scope, time) in times {
        let usual = usual.get(&scope).copied().unwrap_or_default();
        let rise_ns = time.self_ns - (usual.self_ns as f64 * scale) as i64;
        rises.push(Rise {
            scope,
            rise_ns,
            took_ns: time.inclusive_ns,
            usual,
        });
    }
    rises.sort_by_key(|rise| (std::cmp::Reverse(rise.rise_ns), rise.scope));
    rises
}
