//! One frame of a profile, and the spans, counters and markers in it.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Marker, Name, Names, counters, recursion};

/// An estimate of the memory that a marker holds, with its text.
const MARKER_BYTES: usize = 64;

/// One call of a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The scope that was called.
    pub name: Name,
    /// The thread that ran the call.
    pub thread: Name,
    /// How many spans enclose this one.
    pub depth: u32,
    /// When the call began.
    pub start_ns: i64,
    /// How long the call took, including the spans inside it.
    pub duration_ns: i64,
    /// How much of the call its thread was not running, where a trace says so. It is not stored.
    #[serde(skip)]
    pub off_cpu_us: u32,
}

impl Span {
    /// When the call ended.
    pub fn end_ns(&self) -> i64 {
        self.start_ns + self.duration_ns
    }
}

/// A stretch of the main thread's time that a sampler gave to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionSample {
    /// The function that was running.
    pub function: Name,
    /// When the stretch began.
    pub start_ns: i64,
    /// How long the stretch was.
    pub duration_ns: i64,
}

/// A counter's value at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The counter that was read.
    pub name: Name,
    /// When the counter was read.
    pub time_ns: i64,
    /// The counter's value at that time.
    pub value: f64,
}

/// The GPU's time for one picture.
#[cfg(feature = "player")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuTime {
    /// The index of the picture's frame.
    pub frame: u64,
    /// How long the GPU took over the picture.
    pub ms: f64,
    /// Whether the time is from timestamps, and not from waiting.
    pub is_timestamped: bool,
}

/// One picture's worth of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The frame's number in the run.
    pub index: u64,
    /// When the frame began.
    pub start_ns: i64,
    /// The frame's cost: ticks, `draw` and `render`, without any waiting.
    pub work_ns: i64,
    /// The time between presented frames, where that is known.
    pub interval_ns: Option<i64>,
    /// The ticks that the frame ran, if the game can be taken back to them.
    pub ticks: Option<Range<u64>>,
    /// The calls of scopes, thread by thread, each span before those inside it.
    pub spans: Vec<Span>,
    /// The values of counters that were read in the frame.
    pub counters: Vec<Sample>,
    /// The events that happened in the frame.
    pub markers: Vec<Marker>,
    /// The functions that a sampler saw in the frame.
    pub functions: Vec<FunctionSample>,
}

impl Frame {
    /// The frame's cost in milliseconds.
    pub fn work_ms(&self) -> f64 {
        self.work_ns as f64 / 1e6
    }

    /// The frame's work, less the time in which its thread was ready and not running.
    pub(crate) fn own_work_ns(&self, names: &Names) -> i64 {
        let counter_ns = |name| (self.counter_named(names, name).unwrap_or(0.0) * 1e6) as i64;
        let own_ns = self
            .work_ns
            .saturating_sub(counter_ns(counters::MACHINE_MS));
        // The thread may have been kept waiting outside the frame's scopes.
        let at_least_ns = counter_ns(counters::CPU_MS).min(self.work_ns);
        own_ns.max(at_least_ns)
    }

    /// The part of the frame's work in which its thread was ready and not running.
    pub(crate) fn lost_to_machine_ms(&self, names: &Names) -> f64 {
        (self.work_ns - self.own_work_ns(names)) as f64 / 1e6
    }

    /// The time that limits the frame rate: the frame's work, or its time on the GPU if that is longer.
    pub(crate) fn limit_ms(&self, names: &Names) -> f64 {
        let gpu_ms = self.counter_named(names, counters::GPU_MS).unwrap_or(0.0);
        self.work_ms().max(gpu_ms)
    }

    /// The time spent in one scope. A call inside another of the same name adds none.
    pub fn scope_ms(&self, name: Name) -> f64 {
        self.scope_ns(name) as f64 / 1e6
    }

    /// [`scope_ms`](Self::scope_ms) in nanoseconds.
    pub(crate) fn scope_ns(&self, name: Name) -> i64 {
        recursion::inclusive_ns(&self.spans, name)
    }

    /// The last value of a counter in the frame.
    pub fn counter(&self, name: Name) -> Option<f64> {
        let last = self.counters.iter().rfind(|sample| sample.name == name)?;
        Some(last.value)
    }

    /// The last value of the counter that has this name in `names`.
    pub(crate) fn counter_named(&self, names: &Names, name: &str) -> Option<f64> {
        self.counter(names.find(name)?)
    }

    /// The frame's spans, in one slice for each thread. No slice is empty.
    pub(super) fn spans_by_thread(&self) -> impl Iterator<Item = &[Span]> {
        self.spans.chunk_by(|a, b| a.thread == b.thread)
    }

    /// The threads that have spans in the frame.
    pub(crate) fn threads(&self) -> impl Iterator<Item = Name> {
        self.spans_by_thread().map(|spans| spans[0].thread)
    }

    /// Each span's duration less that of the spans directly inside it.
    pub fn self_times_ns(&self) -> Vec<i64> {
        let mut times_ns = Vec::with_capacity(self.spans.len());
        let mut enclosing_positions = Vec::new();
        for (position, span) in self.spans.iter().enumerate() {
            enclosing_positions.truncate(span.depth as usize);
            if let Some(&parent) = enclosing_positions.last() {
                times_ns[parent] = i64::max(times_ns[parent] - span.duration_ns, 0);
            }
            enclosing_positions.push(position);
            times_ns.push(span.duration_ns);
        }
        times_ns
    }

    /// The spans of one thread, without those from before the frame, which a trace's first frame holds.
    fn spans_of(&self, thread: Name) -> impl Iterator<Item = &Span> {
        self.spans
            .iter()
            .filter(move |span| span.thread == thread && span.start_ns >= self.start_ns)
    }

    /// The outermost spans that one thread began in the frame.
    pub(crate) fn outermost(&self, thread: Name) -> impl Iterator<Item = &Span> {
        self.spans_of(thread).filter(|span| span.depth == 0)
    }

    /// The time that one thread spent in scopes.
    pub(crate) fn busy_ns(&self, thread: Name) -> i64 {
        self.outermost(thread)
            .map(|span| span.duration_ns)
            .fold(0, i64::saturating_add)
    }

    /// Splits the work of one thread into systems: the outermost scopes, except that `tick`, or
    /// a scope that is all of the frame, gives way to the scopes inside it.
    pub(super) fn parts_ms(&self, thread: Name, names: &Names) -> Vec<(Name, f64)> {
        let tick = names.find("tick");
        let has_one_outermost = self.outermost(thread).count() == 1;

        let mut parts_ms = IndexMap::<Name, f64>::new();
        let mut scope_being_split = None;
        for span in self.spans_of(thread) {
            let span_ms = span.duration_ns as f64 / 1e6;
            if span.depth == 0 {
                let gives_way = has_one_outermost || Some(span.name) == tick;
                scope_being_split = if gives_way { Some(span.name) } else { None };
                *parts_ms.entry(span.name).or_default() += span_ms;
            } else if span.depth == 1
                && let Some(parent) = scope_being_split
            {
                parts_ms[&parent] -= span_ms;
                *parts_ms.entry(span.name).or_default() += span_ms;
            }
        }
        parts_ms.into_iter().collect()
    }

    /// Visits each span when it opens (true) and when it closes (false), in order.
    pub fn walk<E>(&self, mut visit: impl FnMut(&Span, bool) -> Result<(), E>) -> Result<(), E> {
        let mut open: Vec<&Span> = Vec::new();
        for span in &self.spans {
            let still_open = open.len().min(span.depth as usize);
            for ended in open.drain(still_open..).rev() {
                visit(ended, false)?;
            }
            open.push(span);
            visit(span, true)?;
        }

        for ended in open.into_iter().rev() {
            visit(ended, false)?;
        }
        Ok(())
    }

    /// The earliest time of the frame or of any span, counter or marker in it.
    pub(super) fn earliest_ns(&self) -> i64 {
        let spans_ns = self.spans.iter().map(|span| span.start_ns);
        let counters_ns = self.counters.iter().map(|sample| sample.time_ns);
        let markers_ns = self.markers.iter().map(|marker| marker.time_ns);
        spans_ns
            .chain(counters_ns)
            .chain(markers_ns)
            .fold(self.start_ns, i64::min)
    }

    /// About how much memory the frame holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.spans[..])
            + size_of_val(&self.counters[..])
            + self.markers.len() * MARKER_BYTES
    }
}
