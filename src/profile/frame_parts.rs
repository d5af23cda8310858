//! Taking one frame apart: by thread, by system and by call.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Frame, Name, Names, Span, counters};

impl Frame {
    /// [`with_spans`](Self::with_spans), in a form that can be kept.
    pub(crate) fn shared_with_spans(self: &Arc<Self>) -> Arc<Self> {
        match self.with_spans() {
            Cow::Borrowed(_) => Arc::clone(self),
            Cow::Owned(copy) => Arc::new(copy),
        }
    }
    /// The time that limits the frame rate: the frame's work, or its time on the GPU if that is longer.
    pub(crate) fn limit_ms(&self, names: &Names) -> f64 {
        let gpu_ms = self.counter_named(names, counters::GPU_MS).unwrap_or(0.0);
        self.work_ms().max(gpu_ms)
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
    pub(crate) fn walk<E>(
        &self,
        mut visit: impl FnMut(&Span, bool) -> Result<(), E>,
    ) -> Result<(), E> {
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
        let spans = self.spans.read();
        let spans_ns = spans.iter().map(|span| span.start_ns);
        let counters_ns = self.counters.iter().map(|sample| sample.time_ns);
        let markers_ns = self.markers.iter().map(|marker| marker.time_ns);
        spans_ns
            .chain(counters_ns)
            .chain(markers_ns)
            .fold(self.start_ns, i64::min)
    }
}
