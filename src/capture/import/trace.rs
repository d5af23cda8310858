//! Loose events, in any order, to properly nested spans.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::capture::Capture;
use crate::instrument::ThreadLabels;
use crate::profile::stream::{MAX_DEPTH, drop_untimed, is_time};
use crate::profile::{Frame, FunctionSample, Marker, Name, Names, Profile, Sample, Span};

/// Spans that overlap without nesting go to further rows of their thread, up to this many.
const MAX_ROWS: usize = 256;
/// Tracers round a start and a duration apart, so an end can be wrong by this much.
const ROUNDING_NS: i64 = 1000;

/// One end of a span.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub time_ns: i64,
    /// The scope that begins; `None` ends the innermost.
    pub begins: Option<Name>,
    /// The scope that an end says that it ends.
    pub ends: Option<Name>,
}

/// A span that came whole.
pub(super) struct Call {
    pub start_ns: i64,
    pub duration_ns: i64,
    pub name: Name,
    pub off_cpu_us: u32,
}

#[derive(Default)]
pub(super) struct Thread {
    pub label: String,
    /// Whether it runs the frames.
    pub is_main: bool,
    pub calls: Vec<Call>,
    pub edges: Vec<Edge>,
}

impl Thread {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.edges.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Trace {
    pub names: Names,
    pub threads: Vec<Thread>,
    pub counters: Vec<Sample>,
    pub markers: Vec<Marker>,
    pub functions: Vec<FunctionSample>,
    /// Empty frames, where the trace is one of our exports.
    pub frames: Vec<Frame>,
    /// When the main thread began a frame, where a browser says so.
    pub frame_marks_ns: Vec<i64>,
    main_thread: Option<Name>,
    left_out: BTreeMap<&'static str, usize>,
}

/// One row of a thread, with the ends of the spans that are open in it.
struct Row {
    name: Name,
    open_ends_ns: Vec<i64>,
}

impl Row {
    /// Closes the spans that ended before `span`, and says whether it nests in what is left.
    fn fits(&mut self, span: &Span) -> bool {
        while let Some(&end_ns) = self.open_ends_ns.last() {
            let overlap_ns = end_ns - span.start_ns;
            let overhang_ns = span.end_ns() - end_ns;
            if overlap_ns > 0 && overhang_ns <= ROUNDING_NS.min(overlap_ns - 1) {
                return true;
            }
            if overlap_ns > ROUNDING_NS {
                return false;
            }
            self.open_ends_ns.pop();
        }
        true
    }
}

impl Trace {
    pub fn leave_out(&mut self, what: &'static str) {
        self.leave_out_many(what, 1);
    }

    fn leave_out_many(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            *self.left_out.entry(what).or_default() += count;
        }
    }

    pub fn finish(mut self) -> Result<Capture, String> {
        let most = self
            .threads
            .iter()
            .map(|thread| thread.calls.len() + thread.edges.len() / 2)
            .sum();
        let mut spans = Vec::with_capacity(most);
        let mut labels = ThreadLabels::default();
        for thread in std::mem::take(&mut self.threads) {
            if !thread.is_empty() {
                let label = labels.next(&thread.label);
                self.add_thread(thread, &label, &mut spans);
            }
        }
        if spans.iter().any(|span| span.depth as usize >= MAX_DEPTH) {
            return Err(format!("its spans nest more than {MAX_DEPTH} deep"));
        }
        let notices = self
            .left_out
            .iter()
            .map(|(what, count)| format!("not shown: {count} {what}"))
            .collect();
        Ok(Capture {
            notices,
            profile: self.into_profile(spans),
            ..Capture::default()
        })
    }

    fn add_thread(
        &mut self,
        Thread {
            is_main,
            calls,
            edges,
            ..
        }: Thread,
        label: &str,
        spans: &mut Vec<Span>,
    ) {
        let first = spans.len();
        let thread = self.names.intern(label);
        if is_main {
            self.main_thread = Some(thread);
        }
        self.pair(edges, thread, spans);
        if calls.is_empty() {
            return;
        }
        let knows_off_cpu = calls.iter().any(|call| call.off_cpu_us > 0);
        for Call {
            start_ns,
            duration_ns,
            name,
            off_cpu_us,
        } in calls
        {
            spans.push(Span {
                name,
                thread,
                depth: 0,
                start_ns,
                duration_ns,
                off_cpu_us,
            });
        }
        self.nest(&mut spans[first..], label);
        let crowded_out = spans
            .extract_if(first.., |span| span.duration_ns < 0)
            .count();
        self.leave_out_many(
            "spans that overlap more than 256 others on their thread",
            crowded_out,
        );
        if knows_off_cpu {
            inherit_off_cpu(&mut spans[first..]);
        }
    }

    /// Appends the spans that `edges` begin and end, each before those inside it.
    fn pair(&mut self, mut edges: Vec<Edge>, thread: Name, spans: &mut Vec<Span>) {
        edges.sort_by_key(|edge| edge.time_ns);
        let first = spans.len();
        let lacks_ends =
            edges.iter().filter(|edge| edge.begins.is_some()).count() * 2 > edges.len();
        let mut open: Vec<usize> = Vec::new();
        for Edge {
            time_ns,
            begins,
            ends,
        } in edges
        {
            // An end that was lost must not make each later one close the wrong span.
            if lacks_ends
                && let Some(inside) = open
                    .iter()
                    .rev()
                    .take(MAX_DEPTH)
                    .position(|&index| Some(spans[index].name) == ends)
            {
                open.truncate(open.len() - inside);
            }
            if let Some(name) = begins {
                let depth = open.len() as u32;
                open.push(spans.len());
                spans.push(Span {
                    name,
                    thread,
                    depth,
                    start_ns: time_ns,
                    duration_ns: -1,
                    off_cpu_us: 0,
                });
            } else if let Some(index) = open.pop() {
                spans[index].duration_ns = time_ns - spans[index].start_ns;
            } else {
                self.leave_out("ends of spans that never began");
            }
        }
        if lacks_ends || !open.is_empty() {
            self.leave_out_many("spans that never ended", drop_untimed(spans, first));
        }
    }

    /// Orders one thread's spans by time and gives each its depth and row. One for which there is
    /// no row gets a negative duration.
    fn nest(&mut self, spans: &mut [Span], label: &str) {
        spans.sort_by_key(|span| (span.start_ns, -span.duration_ns));
        let mut rows = vec![Row {
            name: self.names.intern(label),
            open_ends_ns: Vec::new(),
        }];
        for span in &mut *spans {
            let row = match rows.iter_mut().position(|row| row.fits(span)) {
                Some(row) => &mut rows[row],
                None if rows.len() == MAX_ROWS => {
                    span.duration_ns = -1;
                    continue;
                }
                None => {
                    let name = self
                        .names
                        .intern(&format!("{label} (overlap {})", rows.len()));
                    rows.push_mut(Row {
                        name,
                        open_ends_ns: Vec::new(),
                    })
                }
            };
            span.thread = row.name;
            span.depth = row.open_ends_ns.len() as u32;
            row.open_ends_ns.push(span.end_ns());
        }
        spans.sort_by_key(|span| span.thread);
    }

    /// Moves every time so that the earliest is zero. Returns false if there is none.
    fn rebase(&mut self, spans: &mut [Span]) -> bool {
        let mut others: Vec<&mut i64> = Vec::new();
        others.extend(self.counters.iter_mut().map(|sample| &mut sample.time_ns));
        others.extend(self.markers.iter_mut().map(|marker| &mut marker.time_ns));
        others.extend(self.frames.iter_mut().map(|frame| &mut frame.start_ns));
        others.extend(&mut self.frame_marks_ns);
        let starts_ns = spans.iter().map(|span| span.start_ns);
        let Some(origin_ns) = starts_ns
            .chain(others.iter().map(|time_ns| **time_ns))
            .min()
        else {
            return false;
        };
        for time_ns in others
            .into_iter()
            .chain(spans.iter_mut().map(|span| &mut span.start_ns))
        {
            *time_ns -= origin_ns;
        }
        self.functions.retain_mut(|sample| {
            sample.start_ns = sample.start_ns.saturating_sub(origin_ns);
            is_time(sample.start_ns) && is_time(sample.duration_ns)
        });
        true
    }

    fn into_profile(mut self, mut spans: Vec<Span>) -> Profile {
        if !self.rebase(&mut spans) {
            return Profile::default();
        }
        self.counters.sort_by_key(|sample| sample.time_ns);
        self.markers.sort_by_key(|marker| marker.time_ns);
        self.frames.sort_by_key(|frame| frame.start_ns);
        self.frame_marks_ns.sort_unstable();
        let whole = Frame {
            work_ns: spans.iter().map(Span::end_ns).max().unwrap_or(0),
            spans,
            counters: self.counters,
            markers: self.markers,
            functions: self.functions,
            ..Frame::default()
        };
        let profile = Profile {
            names: Arc::new(self.names),
            frames: [Arc::new(whole)].into(),
            is_unframed: true,
            main_thread: self.main_thread,
            first_typical: 0,
        };
        let mut next_index = 0;
        for frame in &mut self.frames {
            frame.index = frame.index.max(next_index);
            next_index = frame.index + 1;
        }
        match self.main_thread {
            _ if !self.frames.is_empty() => profile.cut_into(self.frames),
            Some(thread) if !self.frame_marks_ns.is_empty() => {
                profile.framed_at_marks(thread, &self.frame_marks_ns)
            }
            _ => profile,
        }
    }
}

/// A span that does not give its time on the processor was off it at least as long as those inside it.
fn inherit_off_cpu(spans: &mut [Span]) {
    // At each depth, the sum over the spans whose parent has not been reached yet.
    let mut sums_us: Vec<u32> = Vec::new();
    for span in spans.iter_mut().rev() {
        let depth = span.depth as usize;
        sums_us.resize(sums_us.len().max(depth + 2), 0);
        span.off_cpu_us = span.off_cpu_us.max(std::mem::take(&mut sums_us[depth + 1]));
        sums_us[depth] = sums_us[depth].saturating_add(span.off_cpu_us);
    }
}
