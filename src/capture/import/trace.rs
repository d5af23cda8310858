//! Makes a profile of the loose events that a JSON trace gives in any order.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::nesting::{NO_DURATION, inherit_off_cpu, nest};
use crate::capture::Capture;
use crate::instrument::ThreadLabels;
use crate::profile::stream::{MAX_DEPTH, drop_untimed, is_time};
use crate::profile::{
    Frame, Marker, Name, Names, OpenScopes, Profile, Sample, Span, SpanData, StackSample,
};

pub(super) const IDLE_SAMPLES: &str = "samples of idle threads";
pub(super) const NEVER_BEGAN: &str = "ends of spans that never began";
pub(super) const NEVER_ENDED: &str = "spans that never ended";

/// The thread of a sample of the main thread, until that has its name.
pub(super) const MAIN_THREAD_STAND_IN: Name = Name(u32::MAX);
/// A frame's index is held to this, which leaves room for those that follow.
pub(super) const MAX_FRAME_INDEX: u64 = 1 << 52;

/// One end of a span.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub time_ns: i64,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy)]
pub(super) enum EdgeKind {
    /// A span of this scope begins.
    Begin(Name),
    /// The innermost span ends. The event may say of which scope.
    End(Option<Name>),
}

/// A span that came whole.
pub(super) struct Call {
    pub start_ns: i64,
    pub duration_ns: i64,
    pub name: Name,
    pub off_cpu_us: u32,
}

/// The spans of one thread, as they came.
#[derive(Default)]
pub(super) struct Thread {
    pub label: String,
    /// Whether this thread runs the frames.
    pub is_main: bool,
    pub calls: Vec<Call>,
    pub edges: Vec<Edge>,
}

impl Thread {
    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.edges.is_empty()
    }
}

/// All that a reader has found in a trace.
#[derive(Default)]
pub(super) struct Trace {
    pub names: Names,
    pub threads: Vec<Thread>,
    pub counters: Vec<Sample>,
    pub markers: Vec<Marker>,
    pub samples: Vec<StackSample>,
    /// Samples whose file does not say when they were taken.
    pub untimed_samples: Vec<StackSample>,
    pub span_data: Vec<SpanData>,
    /// Empty frames, where the trace is one of our exports.
    pub frames: Vec<Frame>,
    /// When the main thread began a frame, where a browser says so.
    pub frame_marks_ns: Vec<i64>,
    main_thread: Option<Name>,
    /// How many things of each description are not shown.
    left_out: BTreeMap<&'static str, usize>,
}

impl Trace {
    /// Counts one thing that is not shown. `what` is in the plural, to follow the count in a notice.
    pub(super) fn leave_out(&mut self, what: &'static str) {
        self.leave_out_many(what, 1);
    }

    pub(super) fn leave_out_many(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            let so_far = self.left_out.entry(what).or_default();
            *so_far = so_far.saturating_add(count);
        }
    }

    /// Makes a capture of the trace, with notices of what was left out.
    pub(super) fn finish(mut self) -> Result<Capture, String> {
        let expected_spans = self
            .threads
            .iter()
            .map(|thread| thread.calls.len() + thread.edges.len() / 2)
            .sum();
        let mut spans = Vec::with_capacity(expected_spans);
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

    /// Appends a thread's spans, properly nested.
    fn add_thread(&mut self, thread: Thread, label: &str, spans: &mut Vec<Span>) {
        let first = spans.len();
        let thread_name = self.names.intern(label);
        if thread.is_main {
            self.main_thread = Some(thread_name);
        }

        self.pair_edges(thread.edges, thread_name, spans);
        if thread.calls.is_empty() {
            // Spans that are paired from edges already nest.
            return;
        }

        let knows_off_cpu = thread.calls.iter().any(|call| call.off_cpu_us > 0);
        for call in thread.calls {
            spans.push(Span {
                name: call.name,
                thread: thread_name,
                depth: 0,
                start_ns: call.start_ns,
                duration_ns: call.duration_ns,
                off_cpu_us: call.off_cpu_us,
            });
        }
        nest(&mut spans[first..], label, &mut self.names);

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
    fn pair_edges(&mut self, mut edges: Vec<Edge>, thread: Name, spans: &mut Vec<Span>) {
        edges.sort_by_key(|edge| edge.time_ns);
        let first = spans.len();
        let begins = edges
            .iter()
            .filter(|edge| matches!(edge.kind, EdgeKind::Begin(_)))
            .count();
        let lacks_ends = begins > edges.len() - begins;

        // The positions in `spans` of those that have not ended, the innermost last.
        let mut open: Vec<usize> = Vec::new();
        for Edge { time_ns, kind } in edges {
            match kind {
                EdgeKind::Begin(name) => {
                    let depth = open.len() as u32;
                    open.push(spans.len());
                    spans.push(Span {
                        name,
                        thread,
                        depth,
                        start_ns: time_ns,
                        duration_ns: NO_DURATION,
                        off_cpu_us: 0,
                    });
                }
                EdgeKind::End(scope) => {
                    // An end that was lost must not make each later one close the wrong span.
                    if lacks_ends && let Some(scope) = scope {
                        abandon_spans_inside(scope, &mut open, spans);
                    }
                    match open.pop() {
                        Some(index) => spans[index].duration_ns = time_ns - spans[index].start_ns,
                        None => self.leave_out(NEVER_BEGAN),
                    }
                }
            }
        }

        if lacks_ends || !open.is_empty() {
            let never_ended = drop_untimed(spans, first);
            self.leave_out_many(NEVER_ENDED, never_ended);
        }
    }

    /// The earliest time in the trace, if it has any.
    fn earliest_ns(&self, spans: &[Span]) -> Option<i64> {
        let earliest_of_each = [
            spans.iter().map(|span| span.start_ns).min(),
            self.counters.iter().map(|sample| sample.time_ns).min(),
            self.markers.iter().map(|marker| marker.time_ns).min(),
            self.frames.iter().map(|frame| frame.start_ns).min(),
            self.frame_marks_ns.iter().copied().min(),
            self.samples.iter().map(|sample| sample.time_ns).min(),
        ];
        earliest_of_each.into_iter().flatten().min()
    }

    /// Makes every time count from `origin_ns`.
    fn move_origin(&mut self, spans: &mut [Span], origin_ns: i64) {
        for span in spans {
            span.start_ns -= origin_ns;
        }
        for sample in &mut self.counters {
            sample.time_ns -= origin_ns;
        }
        for marker in &mut self.markers {
            marker.time_ns -= origin_ns;
        }
        for frame in &mut self.frames {
            frame.start_ns -= origin_ns;
        }
        for mark_ns in &mut self.frame_marks_ns {
            *mark_ns -= origin_ns;
        }
        for data in &mut self.span_data {
            data.start_ns -= origin_ns;
        }
        for sample in &mut self.samples {
            sample.time_ns -= origin_ns;
        }
        self.samples
            .retain(|sample| is_time(sample.time_ns) && is_time(sample.duration_ns));
    }

    /// Files each sample under the scope that was open on its thread.
    fn file_samples(&mut self, spans: &[Span]) {
        if self.samples.is_empty() {
            return;
        }
        self.samples.sort_by_key(|sample| sample.time_ns);
        let mut scopes = OpenScopes::among(spans);
        for sample in &mut self.samples {
            if sample.thread == MAIN_THREAD_STAND_IN {
                sample.thread = self
                    .main_thread
                    .unwrap_or_else(|| self.names.intern("main"));
            }
            sample.scope = scopes.at(sample.thread, sample.time_ns);
        }
    }

    /// Puts everything in order of time, and makes the frames' indices rise with it.
    fn sort(&mut self) {
        self.counters.sort_by_key(|sample| sample.time_ns);
        self.markers.sort_by_key(|marker| marker.time_ns);
        self.frames.sort_by_key(|frame| frame.start_ns);
        self.frame_marks_ns.sort_unstable();

        let mut next_index = 0;
        for frame in &mut self.frames {
            frame.index = frame.index.max(next_index);
            next_index = frame.index + 1;
        }
    }

    /// Puts the whole trace in one frame, and then cuts that up if the trace marks frames.
    fn into_profile(mut self, mut spans: Vec<Span>) -> Profile {
        let if_only_samples = self.untimed_samples.first().map(|_| 0);
        let Some(origin_ns) = self.earliest_ns(&spans).or(if_only_samples) else {
            return Profile::default();
        };
        self.move_origin(&mut spans, origin_ns);
        self.sort();
        self.file_samples(&spans);
        self.untimed_samples
            .retain(|sample| is_time(sample.duration_ns));
        self.untimed_samples.append(&mut self.samples);

        let whole = Frame {
            work_ns: spans.iter().map(Span::end_ns).max().unwrap_or(0),
            spans: spans.into(),
            counters: self.counters,
            markers: self.markers,
            span_data: self.span_data,
            samples: self.untimed_samples,
            ..Frame::default()
        };
        let unframed = Profile {
            names: Arc::new(self.names),
            frames: [Arc::new(whole)].into(),
            is_unframed: true,
            main_thread: self.main_thread,
            first_typical: 0,
        };

        if !self.frames.is_empty() {
            unframed.cut_into(self.frames)
        } else if let Some(thread) = self.main_thread
            && !self.frame_marks_ns.is_empty()
        {
            unframed.framed_at_marks(thread, &self.frame_marks_ns)
        } else {
            unframed
        }
    }
}

/// Gives up on the open spans inside the innermost open one of `scope`, if there is one.
fn abandon_spans_inside(scope: Name, open: &mut Vec<usize>, spans: &[Span]) {
    let mut innermost_first = open.iter().rev().take(MAX_DEPTH);
    if let Some(inside) = innermost_first.position(|&index| spans[index].name == scope) {
        open.truncate(open.len() - inside);
    }
}
