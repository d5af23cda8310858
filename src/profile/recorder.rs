use std::num::NonZeroU32;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::stream::{self, Label};
use super::{Frame, Marker, Name, Names, Sample, counters};
use crate::instrument::{Inbox, ThreadTime, scope_name};

/// The thread whose outermost scopes add up to a frame's cost.
pub const GAME_THREAD: &str = "game";

/// Makes frames from what one session's threads report to puffin.
pub struct Recorder {
    inbox: Inbox,
    names: Arc<Names>,
    scopes: FxHashMap<u32, Name>,
    next_index: u64,
}

impl Recorder {
    /// Records what arrives in `inbox`.
    pub fn new(inbox: Inbox) -> Self {
        Self {
            inbox,
            names: Arc::default(),
            scopes: FxHashMap::default(),
            next_index: 0,
        }
    }

    /// Makes its frames go on from those of `profile`, and returns the index of the next.
    pub fn follow_on(&mut self, profile: &super::Profile) -> u64 {
        (self.names, self.next_index) = (Arc::clone(&profile.names), profile.range().end);
        self.scopes.clear();
        self.next_index
    }

    /// The names that its frames use.
    pub fn names(&self) -> &Arc<Names> {
        &self.names
    }

    /// Forgets what has been reported since the last frame.
    pub fn discard(&self) {
        self.inbox.drain(|_, _| ());
    }

    /// Makes a frame of what has been reported since the last.
    pub fn end_frame(&mut self, start_ns: i64, markers: impl IntoIterator<Item = String>) -> Frame {
        let (names, mut spans) = (&mut self.names, Vec::with_capacity(16));
        let game_thread = Names::intern_shared(names, GAME_THREAD);
        self.inbox.drain(|thread, bytes| {
            let (thread, before) = (Names::intern_shared(names, thread), spans.len());
            let read = stream::read(bytes, true, thread, &mut spans, |label| {
                let Label::Id(id) = label else {
                    unreachable!("this process writes ids")
                };
                self.scopes.get(&id).copied().unwrap_or_else(|| {
                    match NonZeroU32::new(id).and_then(|id| scope_name(puffin::ScopeId(id))) {
                        Some(text) => *self
                            .scopes
                            .entry(id)
                            .or_insert(Names::intern_shared(names, &text)),
                        None => Names::intern_shared(names, "(not yet named)"),
                    }
                })
            });
            if read.is_err() {
                spans.truncate(before);
            }
        });
        let work_ns = spans
            .iter()
            .filter(|span| span.thread == game_thread && span.depth == 0)
            .map(|span| span.duration_ns)
            .sum();
        let markers = markers
            .into_iter()
            .map(|text| Marker {
                time_ns: start_ns,
                text,
            })
            .collect();
        self.next_index += 1;
        Frame {
            index: self.next_index - 1,
            start_ns,
            work_ns,
            spans,
            markers,
            ..Frame::default()
        }
    }

    /// Adds to a frame how its thread spent the time.
    pub(crate) fn count_thread_time(&mut self, frame: &mut Frame, time: ThreadTime) {
        self.count(frame, counters::CPU_MS, time.cpu.as_secs_f64() * 1e3);
        self.count(
            frame,
            counters::MACHINE_MS,
            time.machine.as_secs_f64() * 1e3,
        );
        self.count(frame, counters::PREEMPTIONS, time.preemptions as f64);
        self.count(frame, counters::WAITS, time.waits as f64);
    }

    /// Lengthens a frame's `render` by a call of `upload`: the work of handing its picture to the
    /// GPU, which is done after the frame has been made, and in a window on another thread.
    pub(crate) fn add_upload(&mut self, frame: &mut Frame, upload: std::time::Duration) {
        let upload_ns = upload.as_nanos() as i64;
        let thread = Names::intern_shared(&mut self.names, GAME_THREAD);
        let Some(position) = frame
            .spans
            .iter()
            .rposition(|span| span.thread == thread && span.depth == 0)
        else {
            return;
        };
        let render = frame.spans[position];
        let name = Names::intern_shared(&mut self.names, "upload");
        let after_thread = position
            + frame.spans[position..]
                .iter()
                .take_while(|span| span.thread == thread)
                .count();
        let span = super::Span {
            name,
            depth: 1,
            start_ns: render.end_ns(),
            duration_ns: upload_ns,
            ..render
        };
        frame.spans.insert(after_thread, span);
        frame.spans[position].duration_ns += upload_ns;
        frame.work_ns += upload_ns;
        let cpu = self.names.find(counters::CPU_MS);
        if let Some(sample) = frame
            .counters
            .iter_mut()
            .find(|sample| Some(sample.name) == cpu)
        {
            sample.value += upload_ns as f64 / 1e6;
        }
    }

    /// Adds a counter to one of its frames.
    pub fn count(&mut self, frame: &mut Frame, name: &str, value: f64) {
        frame.counters.push(Sample {
            name: Names::intern_shared(&mut self.names, name),
            time_ns: frame.start_ns,
            value,
        });
    }
}
