//! Loose events, in any order, to properly nested spans.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::capture::Capture;
use crate::instrument::ThreadLabels;
use crate::profile::stream::MAX_DEPTH;
use crate::profile::{Frame, Marker, Name, Names, Profile, Sample, Span};

/// Spans that overlap without nesting go to further rows of their thread, up to this many.
const MAX_ROWS: usize = 256;

/// One end of a span.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub time_ns: i64,
    /// The scope that begins; `None` ends the innermost.
    pub begins: Option<Name>,
}

#[derive(Default)]
pub(super) struct Thread {
    pub label: String,
    /// Whole spans, as start, duration and scope.
    pub calls: Vec<(i64, i64, Name)>,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub(super) struct Trace {
    pub names: Names,
    pub threads: Vec<Thread>,
    pub counters: Vec<Sample>,
    pub markers: Vec<Marker>,
    /// Empty frames, where the trace marks them.
    pub frames: Vec<Frame>,
    left_out: BTreeMap<&'static str, usize>,
}

impl Trace {
    pub fn leave_out(&mut self, what: &'static str) {
        *self.left_out.entry(what).or_default() += 1;
    }

    pub fn finish(mut self) -> Result<Capture, String> {
        let most = self.threads.iter().map(|thread| thread.calls.len() + thread.edges.len() / 2).sum();
        let (mut spans, mut labels) = (Vec::with_capacity(most), ThreadLabels::default());
        for Thread { label, calls, edges } in
            std::mem::take(&mut self.threads).into_iter().filter(|thread| thread.calls.len() + thread.edges.len() > 0)
        {
            let label = labels.next(&label);
            let (first, thread) = (spans.len(), self.names.intern(&label));
            self.pair(edges, thread, &mut spans);
            if !calls.is_empty() {
                spans.extend(calls.into_iter().map(|(start_ns, duration_ns, name)| Span {
                    name,
                    thread,
                    depth: 0,
                    start_ns,
                    duration_ns,
                }));
                self.nest(&mut spans[first..], &label)?;
            }
        }
        if spans.iter().any(|span| span.depth as usize >= MAX_DEPTH) {
            return Err(format!("its spans nest more than {MAX_DEPTH} deep"));
        }
        let notices = self.left_out.iter().map(|(what, count)| format!("not shown: {count} {what}")).collect();
        Ok(Capture { notices, profile: self.into_profile(spans), ..Capture::default() })
    }

    /// Appends the spans that `edges` begin and end, each before those inside it.
    fn pair(&mut self, mut edges: Vec<Edge>, thread: Name, spans: &mut Vec<Span>) {
        edges.sort_by_key(|edge| edge.time_ns);
        let mut open = Vec::new();
        for Edge { time_ns, begins } in edges {
            if let Some(name) = begins {
                spans.push(Span { name, thread, depth: open.len() as u32, start_ns: time_ns, duration_ns: -1 });
                open.push(spans.len() - 1);
            } else if let Some(index) = open.pop() {
                spans[index].duration_ns = time_ns - spans[index].start_ns;
            } else {
                self.leave_out("ends of spans that never began");
            }
        }
        // Whatever follows a span that never ended is inside it, and moves up a level.
        let (first, mut dropped) = (open.first().copied().unwrap_or(spans.len()), 0);
        let is_unfinished = |span: &mut Span| {
            span.depth -= dropped;
            dropped += u32::from(span.duration_ns < 0);
            span.duration_ns < 0
        };
        spans.extract_if(first.., is_unfinished).for_each(|_| self.leave_out("spans that never ended"));
    }

    /// Orders one thread's spans by time and gives each its depth and row.
    fn nest(&mut self, spans: &mut [Span], label: &str) -> Result<(), String> {
        spans.sort_by_key(|span| (span.start_ns, -span.duration_ns));
        let mut rows = vec![(self.names.intern(label), Vec::new())];
        for span in &mut *spans {
            let fits = |(_, open_ends): &mut (Name, Vec<i64>)| {
                while open_ends.pop_if(|end_ns| *end_ns <= span.start_ns).is_some() {}
                open_ends.last().is_none_or(|&end_ns| span.end_ns() <= end_ns)
            };
            let row = match rows.iter_mut().position(fits) {
                Some(row) => &mut rows[row],
                None if rows.len() == MAX_ROWS => {
                    return Err(format!("more than {MAX_ROWS} spans of the thread `{label}` overlap without nesting"));
                }
                None => rows.push_mut((self.names.intern(&format!("{label} (overlap {})", rows.len())), Vec::new())),
            };
            (span.thread, span.depth) = (row.0, row.1.len() as u32);
            row.1.push(span.end_ns());
        }
        spans.sort_by_key(|span| span.thread);
        Ok(())
    }

    /// With the earliest time at zero.
    fn into_profile(self, spans: Vec<Span>) -> Profile {
        let (mut frames, mut whole) =
            (self.frames, Frame { spans, counters: self.counters, markers: self.markers, ..Frame::default() });
        whole.counters.sort_by_key(|sample| sample.time_ns);
        whole.markers.sort_by_key(|marker| marker.time_ns);
        frames.sort_by_key(|frame| frame.start_ns);
        let others = whole
            .counters
            .iter_mut()
            .map(|sample| &mut sample.time_ns)
            .chain(whole.markers.iter_mut().map(|marker| &mut marker.time_ns));
        let others: Vec<&mut i64> = others.chain(frames.iter_mut().map(|frame| &mut frame.start_ns)).collect();
        let Some(origin_ns) =
            whole.spans.iter().map(|span| span.start_ns).chain(others.iter().map(|time_ns| **time_ns)).min()
        else {
            return Profile::default();
        };
        others
            .into_iter()
            .chain(whole.spans.iter_mut().map(|span| &mut span.start_ns))
            .for_each(|time_ns| *time_ns -= origin_ns);
        whole.work_ns = whole.spans.iter().map(Span::end_ns).max().unwrap_or(0);
        let profile = Profile { names: Arc::new(self.names), frames: [Arc::new(whole)].into(), is_unframed: true };
        let mut next_index = 0;
        for frame in &mut frames {
            frame.index = frame.index.max(next_index);
            next_index = frame.index + 1;
        }
        if frames.is_empty() { profile } else { profile.cut_into(frames) }
    }
}
