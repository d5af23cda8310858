//! Making frames from the scopes that this process reports to puffin.

use std::num::NonZeroU32;
use std::sync::Arc;
#[cfg(feature = "player")]
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::stream::{self, Label};
use super::{Frame, Marker, MarkerKind, Name, Names, Sample, Span, SpanData, counters};
use crate::instrument::{Inbox, ThreadTime, describe_scope};

/// The thread whose outermost scopes add up to a frame's cost.
pub(crate) const GAME_THREAD: &str = "game";

/// The name of the span that stands for all the work of a frame without scopes.
pub(crate) const NO_SCOPES_SPAN: &str = "(no scopes)";

/// Only the longest calls of a frame keep their data, since a long capture holds all of it in memory.
const MOST_CALLS_WITH_DATA: usize = 32;

/// Room for the spans of a small frame.
const INITIAL_SPAN_CAPACITY: usize = 16;

/// Makes frames from what one session's threads report to puffin.
pub(crate) struct Recorder {
    inbox: Inbox,
    names: Arc<Names>,
    /// The name of each of puffin's scope ids that has been looked up.
    names_by_id: FxHashMap<u32, Name>,
    next_index: u64,
}

impl Recorder {
    /// A recorder of what arrives in `inbox`.
    pub(crate) fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            names: Arc::default(),
            names_by_id: FxHashMap::default(),
            next_index: 0,
        }
    }

    /// Continues the names and frame indices of `profile`, and returns the index of the next frame.
    #[cfg(feature = "player")]
    pub(crate) fn follow_on(&mut self, profile: &super::Profile) -> u64 {
        self.names = Arc::clone(&profile.names);
        self.names_by_id.clear();
        self.next_index = profile.range().end;
        self.next_index
    }

    /// The names that the recorded frames use.
    pub(crate) fn names(&self) -> &Arc<Names> {
        &self.names
    }

    /// The names, for a sampler to add those of threads to.
    #[cfg(feature = "sampler")]
    pub(crate) fn names_mut(&mut self) -> &mut Arc<Names> {
        &mut self.names
    }

    /// Forgets what has been reported since the last frame.
    #[cfg(feature = "player")]
    pub(crate) fn discard(&self) {
        self.inbox.drain(|_, _| ());
    }

    /// Makes a frame of what has been reported since the last frame.
    pub(crate) fn end_frame(
        &mut self,
        start_ns: i64,
        markers: impl IntoIterator<Item = MarkerKind>,
    ) -> Frame {
        let game_thread = Names::intern_shared(&mut self.names, GAME_THREAD);
        let mut span_data = Vec::new();
        let spans = self.take_spans(&mut span_data);
        if span_data.len() > MOST_CALLS_WITH_DATA {
            span_data.sort_by_key(|data| std::cmp::Reverse(data.duration_ns));
            span_data.truncate(MOST_CALLS_WITH_DATA);
            span_data.shrink_to_fit();
        }
        let work_ns = spans
            .iter()
            .filter(|span| span.thread == game_thread && span.depth == 0)
            .map(|span| span.duration_ns)
            .sum();
        let markers = markers
            .into_iter()
            .map(|kind| Marker {
                time_ns: start_ns,
                kind,
            })
            .collect();

        let index = self.next_index;
        self.next_index += 1;
        Frame {
            index,
            start_ns,
            work_ns,
            spans: spans.into(),
            markers,
            span_data,
            ..Frame::default()
        }
    }

    /// Empties the inbox into spans. A thread whose stream cannot be read is left out.
    fn take_spans(&mut self, span_data: &mut Vec<SpanData>) -> Vec<Span> {
        let mut spans = Vec::with_capacity(INITIAL_SPAN_CAPACITY);
        self.inbox.drain(|thread, bytes| {
            let thread = Names::intern_shared(&mut self.names, thread);
            let name_of = |label: Label<'_>| match label {
                Label::Id(id) => name_for_id(id, &mut self.names_by_id, &mut self.names),
                Label::Text(_) => unreachable!("this process writes ids"),
            };

            let count_before = spans.len();
            let has_ids = true;
            if stream::read(bytes, has_ids, thread, &mut spans, span_data, name_of).is_err() {
                spans.truncate(count_before);
            }
        });
        spans
    }

    /// Adds a counter's value to one of the recorded frames.
    pub(crate) fn count(&mut self, frame: &mut Frame, name: &str, value: f64) {
        frame.counters.push(Sample {
            name: Names::intern_shared(&mut self.names, name),
            time_ns: frame.start_ns,
            value,
        });
    }

    /// Gives a frame that has no scopes on the game's thread one that stands for all its work.
    pub(crate) fn set_unscoped_work(&mut self, frame: &mut Frame, work_ns: i64) {
        frame.work_ns = work_ns;
        frame.spans.push(Span {
            name: Names::intern_shared(&mut self.names, NO_SCOPES_SPAN),
            thread: Names::intern_shared(&mut self.names, GAME_THREAD),
            depth: 0,
            start_ns: frame.start_ns,
            duration_ns: work_ns,
            off_cpu_us: 0,
        });
    }

    /// Adds to a frame the counters that say how its thread spent the time.
    pub(crate) fn count_thread_time(&mut self, frame: &mut Frame, time: ThreadTime) {
        let cpu_ms = time.cpu.as_secs_f64() * 1e3;
        let machine_ms = time.machine.as_secs_f64() * 1e3;
        self.count(frame, counters::CPU_MS, cpu_ms);
        self.count(frame, counters::MACHINE_MS, machine_ms);
        self.count(frame, counters::PREEMPTIONS, time.preemptions as f64);
        self.count(frame, counters::WAITS, time.waits as f64);
    }

    /// Lengthens a frame's `render` by a call of `upload`: the work of handing its picture to the
    /// GPU, which is done after the frame has been made, and in a window on another thread.
    #[cfg(feature = "player")]
    pub(crate) fn add_upload(&mut self, frame: &mut Frame, upload: Duration) {
        let upload_ns = upload.as_nanos() as i64;
        let thread = Names::intern_shared(&mut self.names, GAME_THREAD);

        // `render` is the last outermost scope of the game's thread.
        let is_outermost = |span: &Span| span.thread == thread && span.depth == 0;
        let Some(render_position) = frame.spans.iter().rposition(is_outermost) else {
            return;
        };
        let render = frame.spans[render_position];
        let render_span_count = frame.spans[render_position..]
            .iter()
            .take_while(|span| span.thread == thread)
            .count();

        let upload_span = Span {
            name: Names::intern_shared(&mut self.names, "upload"),
            depth: 1,
            start_ns: render.end_ns(),
            duration_ns: upload_ns,
            ..render
        };
        frame
            .spans
            .insert(render_position + render_span_count, upload_span);
        frame.spans[render_position].duration_ns += upload_ns;
        frame.work_ns += upload_ns;

        if let Some(cpu) = self.names.find(counters::CPU_MS)
            && let Some(sample) = frame.counters.iter_mut().find(|sample| sample.name == cpu)
        {
            sample.value += upload_ns as f64 / 1e6;
        }
    }
}

/// The name of the scope that has this id in puffin. One whose name has not been reported yet gets
/// a placeholder, and is looked up again the next time.
fn name_for_id(id: u32, names_by_id: &mut FxHashMap<u32, Name>, names: &mut Arc<Names>) -> Name {
    if let Some(&name) = names_by_id.get(&id) {
        return name;
    }

    let scope_id = NonZeroU32::new(id).map(puffin::ScopeId);
    let Some(scope) = scope_id.and_then(describe_scope) else {
        return Names::intern_shared(names, "(not yet named)");
    };
    let name = Names::intern_shared(names, &scope.name);
    Names::set_source(names, name, &scope.file, scope.line);
    names_by_id.insert(id, name);
    name
}
