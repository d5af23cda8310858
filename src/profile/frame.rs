use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{GAME_THREAD, Name, Names};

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
}

impl Frame {
    /// Its cost in milliseconds.
    pub fn work_ms(&self) -> f64 {
        self.work_ns as f64 / 1e6
    }

    /// The time spent in all calls of one scope.
    pub fn scope_ms(&self, name: Name) -> f64 {
        self.spans
            .iter()
            .filter(|span| span.name == name)
            .fold(0.0, |total, span| total + span.duration_ns as f64 / 1e6)
    }

    /// The last value of a counter.
    pub fn counter(&self, name: Name) -> Option<f64> {
        self.counters.iter().rfind(|sample| sample.name == name).map(|sample| sample.value)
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

    /// Splits the work of its busiest thread into systems: the outermost scopes, except that
    /// `tick`, or a scope that is all of the frame, gives way to the scopes inside it.
    pub fn parts_ms(&self, names: &Names) -> Vec<(Name, f64)> {
        let outermost = |spans: &[Span]| {
            spans
                .iter()
                .filter(|span| span.depth == 0 && span.start_ns >= self.start_ns)
                .fold((0, 0_i64), |(count, ns), span| (count + 1, ns.saturating_add(span.duration_ns)))
        };
        let (game, tick) = (names.find(GAME_THREAD), names.find("tick"));
        let threads = self.spans.chunk_by(|a, b| a.thread == b.thread);
        let spans = threads.max_by_key(|spans| (Some(spans[0].thread) == game, outermost(spans).1)).unwrap_or_default();
        let (mut parts, mut opened, is_wrapped) = (IndexMap::<Name, f64>::new(), None, outermost(spans).0 == 1);
        for span in spans.iter().filter(|span| span.depth <= 1 && span.start_ns >= self.start_ns) {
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
            open.drain(depth..).rev().try_for_each(|span| visit(span, false))?;
            span.map_or(Ok(()), |span| visit(open.push_mut(span), true))?;
        }
        Ok(())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.spans[..]) + size_of_val(&self.counters[..]) + self.markers.len() * 64
    }
}
