//! Turns puffin's packets into a profile's frames.

use std::ops::Range;
use std::sync::Arc;

use bincode::Options;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::main_thread::ThreadTally;
use super::{Packet, PuffinError};
use crate::capture::export::StoredScope;
use crate::capture::import::trace::MAX_FRAME_INDEX;
use crate::instrument::ThreadLabels;
use crate::profile::stream::{self, Label};
use crate::profile::{Frame, GAME_THREAD, Name, Names, Profile, Span, SpanData};

/// Our own export gives a thread a small number for its start, where a program gives a time.
const OUR_THREAD_STARTS: Range<i64> = 0..1 << 16;

/// One thread of a frame, laid out as puffin's `ThreadInfo` and `StreamInfo`.
#[derive(Deserialize)]
struct ThreadStream<'a> {
    thread_start_ns: Option<i64>,
    thread: &'a str,
    stream: &'a [u8],
    _scopes: usize,
    _depth: usize,
    _range_ns: (i64, i64),
}

impl ThreadStream<'_> {
    fn is_from_our_export(&self) -> bool {
        self.thread == GAME_THREAD
            && self
                .thread_start_ns
                .is_some_and(|ns| OUR_THREAD_STARTS.contains(&ns))
    }
}

/// Reads the frames of one run of one program, whose scope ids it remembers.
#[derive(Default)]
pub(crate) struct PuffinDecoder {
    /// The names of scopes, by their ids.
    scopes: FxHashMap<u32, Name>,
    /// The stand-in names of the scopes that were used before they were named.
    unnamed: FxHashMap<u32, Name>,
    /// The real names that have come since, by the stand-ins that frames still use.
    named_late: FxHashMap<Name, Name>,
    threads: ThreadTally,
    /// Whether the frames are our own export, whose pace says nothing about a screen.
    is_our_export: bool,
    /// The index in the profile of the first frame that this decoder added.
    first_index: Option<u64>,
    /// The index of the first frame that has no work or interval yet.
    first_untimed_index: u64,
    /// What is added to the program's own indices, since one that restarts counts from zero again.
    index_offset: u64,
    /// How many scopes had impossible times.
    bad_scopes: usize,
    /// How many threads' streams could not be read.
    bad_streams: usize,
}

impl PuffinDecoder {
    /// Appends the frame to `profile`. It has no work or interval until
    /// [`finish_frames`](Self::finish_frames) is called.
    pub(crate) fn decode(
        &mut self,
        packet: &Packet,
        profile: &mut Profile,
    ) -> Result<(), PuffinError> {
        let options = bincode::options().allow_trailing_bytes();
        let (own_index, threads): (u64, Vec<ThreadStream<'_>>) = if packet.version == 1 {
            options.deserialize(&packet.streams)?
        } else {
            let own_index = options.deserialize(&packet.meta)?;
            (own_index, options.deserialize(&packet.streams)?)
        };
        for scope in options.deserialize::<Vec<StoredScope>>(&packet.new_scopes)? {
            self.learn_scope(&scope, &mut profile.names);
        }

        let has_ids = packet.has_scope_ids();
        let mut span_data = Vec::new();
        let spans = self.read_threads(&threads, has_ids, &mut profile.names, &mut span_data);
        let Some(start_ns) = spans.iter().map(|span| span.start_ns).min() else {
            return Ok(());
        };
        let frame = Frame {
            index: self.assign_index(own_index, profile),
            start_ns,
            spans: spans.into(),
            span_data,
            ..Frame::default()
        };
        self.first_index.get_or_insert(frame.index);
        self.threads.add(&frame, &profile.names);
        profile.frames.push_back(Arc::new(frame));
        Ok(())
    }

    fn learn_scope(&mut self, scope: &StoredScope, names: &mut Arc<Names>) {
        let text = scope.scope_name.as_deref().unwrap_or(&scope.function_name);
        let name = Names::intern_shared(names, text);
        Names::set_source(names, name, &scope.file, scope.line);
        let Some(id) = scope.id else {
            return;
        };
        self.scopes.insert(id, name);
        if let Some(stand_in) = self.unnamed.remove(&id) {
            self.named_late.insert(stand_in, name);
        }
    }

    /// Turns the program's own index of a frame into one that follows the frames of `profile`.
    fn assign_index(&mut self, own_index: u64, profile: &Profile) -> u64 {
        let next_free = profile.range().end;
        let own_index = own_index.min(MAX_FRAME_INDEX);
        self.index_offset = self.index_offset.max(next_free.saturating_sub(own_index));
        let highest_allowed = next_free.max(MAX_FRAME_INDEX);
        (own_index + self.index_offset).min(highest_allowed)
    }

    /// Reads the spans of all the threads, leaving out those of a thread whose stream is damaged.
    fn read_threads(
        &mut self,
        threads: &[ThreadStream<'_>],
        has_ids: bool,
        names: &mut Arc<Names>,
        span_data: &mut Vec<SpanData>,
    ) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut labels = ThreadLabels::default();
        for thread in threads {
            if thread.is_from_our_export() {
                self.is_our_export = true;
            }

            let first = spans.len();
            let thread_name = Names::intern_shared(names, &labels.next(thread.thread));
            let outcome = stream::read(
                thread.stream,
                has_ids,
                thread_name,
                &mut spans,
                span_data,
                |label| self.name_of(label, names),
            );
            match outcome {
                Ok(left_out) => self.bad_scopes += left_out,
                Err(_) => {
                    spans.truncate(first);
                    self.bad_streams += 1;
                }
            }
        }
        spans
    }

    /// The name of a scope, or a stand-in for a name that has not come yet.
    fn name_of(&mut self, label: Label<'_>, names: &mut Arc<Names>) -> Name {
        let id = match label {
            Label::Text(text) => return Names::intern_shared(names, text),
            Label::Id(id) => id,
        };
        if let Some(&name) = self.scopes.get(&id) {
            return name;
        }
        let stand_in = || Names::intern_shared(names, &format!("(unnamed scope {id})"));
        *self.unnamed.entry(id).or_insert_with(stand_in)
    }

    /// Gives the new frames their work and interval, and mends the earlier ones if a name or the
    /// main thread has only now become known. Returns the index from which frames have changed.
    pub(crate) fn finish_frames(&mut self, profile: &mut Profile) -> Option<u64> {
        let first_index = self.first_index?;
        let first = position_of(first_index, profile);
        let first_renamed = if self.named_late.is_empty() {
            None
        } else {
            Some(first_index)
        };
        self.replace_stand_ins(profile, first);

        let Some(main_thread) = self.threads.main_thread(&profile.names) else {
            return first_renamed;
        };
        if profile.main_thread != Some(main_thread) {
            profile.main_thread = Some(main_thread);
            self.first_untimed_index = first_index;
        }

        let first_untimed = position_of(self.first_untimed_index, profile).max(first);
        for position in first_untimed..profile.frames.len() {
            let previous = if position > first {
                Some(Arc::clone(&profile.frames[position - 1]))
            } else {
                None
            };
            let frame = Arc::make_mut(&mut profile.frames[position]);
            self.time_frame(frame, previous.as_deref(), main_thread);
        }
        let first_timed = self.first_untimed_index.max(first_index);
        self.first_untimed_index = profile.range().end;
        first_renamed.or(Some(first_timed))
    }

    /// Puts the names that came late in place of their stand-ins, in the frames from position `first` on.
    fn replace_stand_ins(&mut self, profile: &mut Profile, first: usize) {
        if self.named_late.is_empty() {
            return;
        }
        for frame in profile.frames.range_mut(first..) {
            for span in Arc::make_mut(frame).spans.iter_mut() {
                if let Some(&name) = self.named_late.get(&span.name) {
                    span.name = name;
                }
            }
        }
        self.named_late.clear();
    }

    /// Sets a frame's start, work and interval. Other threads' scopes may have begun frames ago, or
    /// be on another clock, so only the main thread counts.
    fn time_frame(&self, frame: &mut Frame, previous: Option<&Frame>, main_thread: Name) {
        let start_ns = first_start_ns(frame, main_thread);
        if let Some(start_ns) = start_ns {
            frame.start_ns = start_ns;
        } else if let Some(previous) = previous {
            frame.start_ns = previous.start_ns;
        }
        frame.work_ns = frame.busy_ns(main_thread).min(stream::MAX_TIME_NS - 1);

        frame.interval_ns = None;
        if !self.is_our_export
            && let Some(previous) = previous
            && previous.index + 1 == frame.index
            && let Some(start_ns) = start_ns
            && let Some(previous_ns) = first_start_ns(previous, main_thread)
            && previous_ns <= start_ns
        {
            frame.interval_ns = Some(start_ns - previous_ns);
        }
    }

    /// Says what the decoder has had to leave out.
    pub(crate) fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.bad_scopes > 0 {
            notices.push(format!(
                "not shown: {} scopes with an impossible time or a negative length",
                self.bad_scopes
            ));
        }
        if self.bad_streams > 0 {
            notices.push(format!(
                "not shown: a thread's scopes in {} frames, which are damaged",
                self.bad_streams
            ));
        }
        if !self.unnamed.is_empty() {
            notices.push(format!(
                "{} scopes have no name, because the frame that named them is missing",
                self.unnamed.len()
            ));
        }
        notices
    }
}

/// The position of the first frame whose index is at least `index`.
fn position_of(index: u64, profile: &Profile) -> usize {
    profile.frames.partition_point(|frame| frame.index < index)
}

/// When a thread's first span in a frame began, if it has one.
fn first_start_ns(frame: &Frame, thread: Name) -> Option<i64> {
    let first = frame.spans.iter().find(|span| span.thread == thread)?;
    Some(first.start_ns)
}
