use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Name, Names, counters};

/// One call of a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The scope.
    pub name: Name,
    /// The thread that ran it.
    pub thread: Name,
    /// How many spans enclose it.
    pub depth: u32,
    /// When it began.
    pub start_ns: i64,
    /// How long it took, with all inside it.
    pub duration_ns: i64,
    /// How much of that its thread was not running, where a trace says so. It is not stored.
    #[serde(skip)]
    pub off_cpu_us: u32,
}

/// A stretch of the main thread's time that a sampler gave to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionSample {
    /// The function.
    pub function: Name,
    /// When the stretch began.
    pub start_ns: i64,
    /// How long it was.
    pub duration_ns: i64,
}

impl Span {
    /// When it ended.
    pub fn end_ns(&self) -> i64 {
        self.start_ns + self.duration_ns
    }
}

/// A counter's value at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The counter.
    pub name: Name,
    /// When it was read.
    pub time_ns: i64,
    /// What it read.
    pub value: f64,
}

/// Something that happened, such as a knob's change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker {
    /// When.
    pub time_ns: i64,
    /// What.
    pub text: String,
}

/// One picture's worth of work. `.framelab` files store these fields in this order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Its number in the run.
    pub index: u64,
    /// When it began.
    pub start_ns: i64,
    /// Its cost: ticks, `draw` and `render`, without any waiting.
    pub work_ns: i64,
    /// The time between presented frames, where that is known.
    pub interval_ns: Option<i64>,
    /// The ticks that it ran, if the game can be taken back to them.
    pub ticks: Option<Range<u64>>,
    /// Thread by thread, each span before those inside it.
    pub spans: Vec<Span>,
    /// Its counters.
    pub counters: Vec<Sample>,
    /// Its markers.
    pub markers: Vec<Marker>,
    /// What a sampler saw of it. They are stored in a chunk of their own.
    #[serde(skip)]
    pub functions: Vec<FunctionSample>,
}

impl Frame {
    /// Its cost in milliseconds.
    pub fn work_ms(&self) -> f64 {
        self.work_ns as f64 / 1e6
    }

    /// The time spent in one scope. A call inside another of the same name adds none.
    pub fn scope_ms(&self, name: Name) -> f64 {
        self.scope_ns(name) as f64 / 1e6
    }

    pub(crate) fn scope_ns(&self, name: Name) -> i64 {
        let mut total_ns: i64 = 0;
        let mut open_depth = None;
        for span in &self.spans {
            if open_depth.is_some_and(|depth| span.depth > depth) {
                continue;
            }
            open_depth = None;
            if span.name == name {
                total_ns = total_ns.saturating_add(span.duration_ns);
                open_depth = Some(span.depth);
            }
        }
        total_ns
    }

    /// The last value of the counter that has this name in `names`.
    pub(crate) fn counter_named(&self, names: &Names, name: &str) -> Option<f64> {
        self.counter(names.find(name)?)
    }

    /// Its work, less the time in which its thread was ready and not running.
    pub(crate) fn own_work_ns(&self, names: &Names) -> i64 {
        let ns = |name| (self.counter_named(names, name).unwrap_or(0.0) * 1e6) as i64;
        // The thread may have been kept waiting outside the frame's scopes.
        let at_least_ns = ns(counters::CPU_MS).min(self.work_ns);
        self.work_ns
            .saturating_sub(ns(counters::MACHINE_MS))
            .max(at_least_ns)
    }

    /// The rest of its work's time.
    pub(crate) fn lost_to_machine_ms(&self, names: &Names) -> f64 {
        (self.work_ns - self.own_work_ns(names)) as f64 / 1e6
    }

    /// The threads that have scopes in it.
    pub(crate) fn threads(&self) -> impl Iterator<Item = Name> {
        self.spans
            .chunk_by(|a, b| a.thread == b.thread)
            .map(|spans| spans[0].thread)
    }

    /// What limits its rate: its work, or its picture's time on the GPU if that is longer.
    pub(crate) fn limit_ms(&self, names: &Names) -> f64 {
        self.work_ms()
            .max(self.counter_named(names, counters::GPU_MS).unwrap_or(0.0))
    }

    /// The last value of a counter.
    pub fn counter(&self, name: Name) -> Option<f64> {
        self.counters
            .iter()
            .rfind(|sample| sample.name == name)
            .map(|sample| sample.value)
    }

    /// Each span's duration less that of the spans directly inside it.
    pub fn self_times_ns(&self) -> Vec<i64> {
        let (mut times, mut open) = (Vec::with_capacity(self.spans.len()), Vec::new());
        for (index, span) in self.spans.iter().enumerate() {
            open.truncate(span.depth as usize);
            if let Some(&parent) = open.last() {
                times[parent] = 0.max(times[parent] - span.duration_ns);
            }
            open.push(index);
            times.push(span.duration_ns);
        }
        times
    }

    /// The outermost spans of one thread, without what a trace's first frame holds of the time before it.
    pub(crate) fn outermost(&self, thread: Name) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(move |span| {
            span.thread == thread && span.depth == 0 && span.start_ns >= self.start_ns
        })
    }

    /// The time that one thread spent in scopes.
    pub(crate) fn busy_ns(&self, thread: Name) -> i64 {
        self.outermost(thread).fold(0, |total_ns, span| {
            total_ns.saturating_add(span.duration_ns)
        })
    }

    /// Splits the work of one thread into systems: the outermost scopes, except that `tick`, or
    /// a scope that is all of the frame, gives way to the scopes inside it.
    pub(super) fn parts_ms(&self, thread: Name, names: &Names) -> Vec<(Name, f64)> {
        let tick = names.find("tick");
        let is_wrapped = self.outermost(thread).count() == 1;
        let spans: Vec<&Span> = self
            .spans
            .iter()
            .filter(|span| span.thread == thread)
            .collect();
        let mut parts = IndexMap::<Name, f64>::new();
        let mut opened = None;
        for span in spans
            .iter()
            .filter(|span| span.depth <= 1 && span.start_ns >= self.start_ns)
        {
            let ms = span.duration_ns as f64 / 1e6;
            if span.depth == 0 {
                opened = (is_wrapped || Some(span.name) == tick).then_some(span.name);
            } else if let Some(parent) = opened {
                parts[&parent] -= ms;
            } else {
                continue;
            }
            *parts.entry(span.name).or_default() += ms;
        }
        parts.into_iter().collect()
    }

    /// Visits each span when it opens (true) and when it closes (false), in order.
    pub fn walk<E>(&self, mut visit: impl FnMut(&Span, bool) -> Result<(), E>) -> Result<(), E> {
        let mut open: Vec<&Span> = Vec::new();
        for span in self.spans.iter().map(Some).chain([None]) {
            let depth = span.map_or(0, |span| span.depth as usize).min(open.len());
            open.drain(depth..)
                .rev()
                .try_for_each(|span| visit(span, false))?;
            span.map_or(Ok(()), |span| visit(open.push_mut(span), true))?;
        }
        Ok(())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.spans[..])
            + size_of_val(&self.counters[..])
            + self.markers.len() * 64
    }
}
