//! Reads the events of a Chrome trace, one at a time.

mod bevy;
mod browser;
mod counters;
mod event;
mod measures;
mod parallel;

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::trace::{Call, Edge, EdgeKind, MAX_FRAME_INDEX, Thread, Trace};
use crate::capture::Capture;
use crate::capture::export::{FRAME_CATEGORY, MAIN_THREAD_METADATA};
use crate::profile::{Frame, Marker, Name, measures_row};
use crate::store::Completeness;
use browser::Browser;
use counters::Counters;
use event::{Event, ThreadId, nanoseconds, unescaped, unquoted, within_limit};
use measures::Measures;
pub(super) use parallel::read_leading_events;

const UNTIMED_EVENTS: &str = "events without a time or a duration";

/// The kinds of event that have a time and are shown.
#[derive(Clone, Copy)]
enum TimedKind {
    /// A whole span, with its duration.
    Call,
    Begin,
    End,
    /// Either end of a `performance.measure`.
    Measure,
    Counter,
    Instant,
    /// The start of a sampled profile, or a chunk of its samples.
    Profile,
}

/// The raw text that an event's scope is named from.
#[derive(PartialEq, Eq, Hash)]
struct ScopeKey<'a> {
    name: &'a str,
    /// Only in Bevy's traces are the arguments a part of the name.
    arguments: Option<&'a str>,
}

impl<'a> ScopeKey<'a> {
    #[inline]
    fn of(event: &Event<'a>) -> Self {
        let arguments = if bevy::is_from_bevy(event) {
            Some(unquoted(event.args))
        } else {
            None
        };
        Self {
            name: unquoted(event.name),
            arguments,
        }
    }
}

/// The arguments of the event with which our own export marks a frame.
#[derive(Deserialize)]
struct FrameMark {
    index: u64,
    work_ns: u64,
    interval_ns: Option<u64>,
}

/// Collects a trace's events, and makes a capture of them.
#[derive(Default)]
pub(super) struct ChromeReader<'a> {
    trace: Trace,
    /// Scopes are looked up by their raw text, so that each name is unescaped once.
    scopes: FxHashMap<ScopeKey<'a>, Name>,
    threads: IndexMap<ThreadId<'a>, Thread, FxBuildHasher>,
    /// The names of processes, by their ids.
    process_names: FxHashMap<&'a str, String>,
    counters: Counters<'a>,
    measures: Measures<'a>,
    browser: Browser<'a>,
    /// The time of the first event. Times since the epoch overflow nanoseconds unless it is taken off.
    origin_ns: Option<i128>,
    /// How many events are within 70 years of the first, and how many are not.
    timed_events: usize,
    far_off_events: usize,
    /// The scope that marks a frame, for a producer that we know.
    frame_scope: Option<Name>,
}

impl<'a> ChromeReader<'a> {
    /// Adds an event, or counts it among those that are not shown.
    pub(super) fn add(&mut self, event: &Event<'a>) {
        match unquoted(event.ph).as_bytes() {
            b"" => {}
            b"M" => self.add_metadata(event),
            b"X" => self.add_timed(TimedKind::Call, event),
            b"B" => self.add_timed(TimedKind::Begin, event),
            b"E" => self.add_timed(TimedKind::End, event),
            b"C" => self.add_timed(TimedKind::Counter, event),
            b"i" | b"I" | b"R" => self.add_timed(TimedKind::Instant, event),
            b"b" | b"e" if measures::is_measure(event) => self.add_timed(TimedKind::Measure, event),
            b"P" if browser::is_profile(event) => self.add_timed(TimedKind::Profile, event),
            b"b" | b"e" | b"n" | b"S" | b"T" | b"p" | b"F" => self.trace.leave_out("async events"),
            b"s" | b"t" | b"f" => self.trace.leave_out("flow events"),
            _ => self
                .trace
                .leave_out("events of other kinds, such as samples and objects"),
        }
    }

    fn add_timed(&mut self, kind: TimedKind, event: &Event<'a>) {
        let Some(absolute_ns) = nanoseconds(event.ts) else {
            self.trace.leave_out(UNTIMED_EVENTS);
            return;
        };
        let origin_ns = *self.origin_ns.get_or_insert(absolute_ns);
        let Some(time_ns) = within_limit(absolute_ns - origin_ns) else {
            self.far_off_events += 1;
            self.trace
                .leave_out("events more than 70 years from the first");
            return;
        };
        self.timed_events += 1;

        match kind {
            TimedKind::Call => self.add_call(event, time_ns),
            TimedKind::Begin => {
                let kind = EdgeKind::Begin(self.scope(event));
                self.thread(event).edges.push(Edge { time_ns, kind });
            }
            TimedKind::End => {
                let kind = EdgeKind::End(self.scopes.get(&ScopeKey::of(event)).copied());
                self.thread(event).edges.push(Edge { time_ns, kind });
            }
            TimedKind::Measure => {
                let name = self.scope(event);
                self.measures.add(event, name, time_ns);
            }
            TimedKind::Counter => self.counters.add(event, time_ns, &mut self.trace),
            TimedKind::Instant => self.add_instant(event, time_ns),
            TimedKind::Profile => self.browser.add_profile_event(event, time_ns),
        }
    }

    fn add_call(&mut self, event: &Event<'a>, start_ns: i64) {
        let Some(duration_ns) = event.duration_ns() else {
            self.trace.leave_out(UNTIMED_EVENTS);
            return;
        };
        let call = Call {
            start_ns,
            duration_ns,
            off_cpu_us: event.off_cpu_us(duration_ns),
            name: self.scope(event),
        };
        self.thread(event).calls.push(call);
    }

    /// Adds an instant event as a frame if it is one of our own marks, and else as a marker.
    fn add_instant(&mut self, event: &Event<'a>, time_ns: i64) {
        if unquoted(event.cat) == FRAME_CATEGORY {
            match frame_of_mark(event, time_ns) {
                Some(frame) => self.trace.frames.push(frame),
                None => self.trace.leave_out("damaged marks of frames"),
            }
            return;
        }

        self.browser.note_instant(event, time_ns);
        self.trace
            .markers
            .push(Marker::from_stored(time_ns, unescaped(event.name).into()));
    }

    fn add_metadata(&mut self, event: &Event<'a>) {
        let Some(Value::String(name)) = event.arguments().swap_remove("name") else {
            return;
        };
        match unquoted(event.name) {
            "thread_name" => self.thread(event).label = name,
            MAIN_THREAD_METADATA => self.thread(event).is_main = true,
            "process_name" => {
                self.process_names.insert(unquoted(event.pid), name);
            }
            _ => {}
        }
    }

    /// The thread that an event is on, which is added if it is new.
    fn thread(&mut self, event: &Event<'a>) -> &mut Thread {
        self.threads.entry(event.thread_id()).or_default()
    }

    /// The scope that an event belongs to, which is added if it is new.
    fn scope(&mut self, event: &Event<'a>) -> Name {
        match self.scopes.entry(ScopeKey::of(event)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let full_name = full_scope_name(event);
                let name = tidy_scope_name(&full_name);
                let scope = self.trace.names.intern(name);
                if bevy::is_frame_scope(event, name) {
                    self.frame_scope = Some(scope);
                }
                *new.insert(scope)
            }
        }
    }

    /// Makes a capture of the events, cut into frames where the trace shows how.
    pub(super) fn finish(mut self, completeness: Completeness) -> Result<Capture, String> {
        if self.far_off_events > 0 && self.far_off_events >= self.timed_events {
            return Err("its times are more than 70 years apart".into());
        }

        let browser = std::mem::take(&mut self.browser);
        let page_thread = browser.page_thread();
        if let Some(thread) = page_thread {
            self.threads.entry(thread).or_default().is_main = true;
        }
        let with_spans = self.threads.iter().filter(|(_, thread)| !thread.is_empty());
        let processes: FxHashSet<&str> = with_spans.map(|(id, _)| id.process).collect();
        let process_names = if processes.len() > 1 {
            Some(self.process_names.clone())
        } else {
            None
        };
        browser.add_to(&mut self.trace, page_thread, |id| {
            label_of(id, self.threads.get(&id), process_names.as_ref())
        });
        let counters = std::mem::take(&mut self.counters);
        counters.add_to(&mut self.trace, &self.process_names);
        self.add_threads_to_trace(process_names.as_ref());

        // Our own mark goes before its frame, so the last of a cut file has only a part after it.
        let has_partial_frame =
            completeness == Completeness::CutOff && !self.trace.frames.is_empty();
        let mut capture = self.trace.finish()?;
        if has_partial_frame {
            capture.profile.frames.pop_back();
        }
        if let Some(scope) = self.frame_scope
            && let Some(framed) = capture.profile.framed_by(&capture.profile.names[scope])
        {
            capture.profile = framed;
        }
        Ok(capture)
    }

    /// Labels each thread that has spans, and adds it to the trace with a row for its measures.
    fn add_threads_to_trace(&mut self, process_names: Option<&FxHashMap<&str, String>>) {
        let mut measures = std::mem::take(&mut self.measures).pair(&mut self.trace);
        let mut threads = std::mem::take(&mut self.threads);
        for id in measures.keys() {
            threads.entry(*id).or_default();
        }
        threads.retain(|id, thread| !thread.is_empty() || measures.contains_key(id));
        // Of several threads of one name, the first keeps it.
        threads.sort_by_key(|_, thread| !thread.is_main);

        for (id, mut thread) in threads {
            thread.label = label_of(id, Some(&thread), process_names);
            let row_of_measures = Thread {
                label: measures_row(&thread.label),
                calls: measures.swap_remove(&id).unwrap_or_default(),
                ..Thread::default()
            };
            self.trace.threads.push(thread);
            self.trace.threads.push(row_of_measures);
        }
    }
}

/// A thread's name, or else its number. Its process comes first if there are `process_names`.
fn label_of(
    id: ThreadId<'_>,
    thread: Option<&Thread>,
    process_names: Option<&FxHashMap<&str, String>>,
) -> String {
    let label = match thread {
        Some(thread) if !thread.label.is_empty() => thread.label.clone(),
        _ => format!("thread {}", id.thread).trim().into(),
    };
    let Some(names) = process_names else {
        return label;
    };
    let process = names.get(id.process).map_or(id.process, String::as_str);
    format!("{process}: {label}")
}

fn full_scope_name<'a>(event: &Event<'a>) -> Cow<'a, str> {
    if bevy::is_from_bevy(event) {
        bevy::scope_name(event).into()
    } else {
        unescaped(event.name)
    }
}

fn tidy_scope_name(name: &str) -> &str {
    // A `tracing` span is named `name: fields`, even when it has none.
    let name = name.strip_suffix(": ").unwrap_or(name);
    if name.is_empty() { "(unnamed)" } else { name }
}

/// The empty frame that one of our own marks stands for, unless the mark is damaged.
fn frame_of_mark(event: &Event<'_>, start_ns: i64) -> Option<Frame> {
    let mark: FrameMark = serde_json::from_str(unquoted(event.args)).ok()?;
    let interval_ns = match mark.interval_ns {
        Some(ns) => Some(within_limit(ns.into())?),
        None => None,
    };
    let work_ns = within_limit(mark.work_ns.into())?;
    Some(Frame {
        index: mark.index.min(MAX_FRAME_INDEX),
        start_ns,
        work_ns,
        interval_ns,
        ..Frame::default()
    })
}
