//! The spans of a page's `performance.measure` and `console.time`, which arrive as async events.

use indexmap::IndexMap;

use super::event::{Event, ThreadId, unquoted};
use crate::capture::import::trace::{Call, NEVER_BEGAN, NEVER_ENDED, Trace};
use crate::profile::Name;

/// What the begin and the end of one measure have in common.
#[derive(PartialEq, Eq, Hash)]
struct MeasureKey<'a> {
    process: &'a str,
    id: &'a str,
    name: Name,
}

/// One end of a measure.
struct MeasureEdge<'a> {
    time_ns: i64,
    begins: bool,
    thread: ThreadId<'a>,
}

/// The ends of the measures so far, not yet paired.
#[derive(Default)]
pub(super) struct Measures<'a> {
    edges: IndexMap<MeasureKey<'a>, Vec<MeasureEdge<'a>>>,
}

/// Whether an async event is an end of a `performance.measure` or a `console.time`.
pub(super) fn is_measure(event: &Event<'_>) -> bool {
    unquoted(event.cat)
        .split(',')
        .any(|category| ["blink.user_timing", "blink.console"].contains(&category))
}

impl<'a> Measures<'a> {
    /// Adds the begin or the end of the measure called `name`.
    pub(super) fn add(&mut self, event: &Event<'a>, name: Name, time_ns: i64) {
        let key = MeasureKey {
            process: unquoted(event.pid),
            id: unquoted(event.id2.or(event.id)),
            name,
        };
        self.edges.entry(key).or_default().push(MeasureEdge {
            time_ns,
            begins: unquoted(event.ph) == "b",
            thread: event.thread_id(),
        });
    }

    /// Pairs begins with ends, and returns the measures by the thread that began them.
    pub(super) fn pair(self, trace: &mut Trace) -> IndexMap<ThreadId<'a>, Vec<Call>> {
        let mut calls = IndexMap::<ThreadId<'a>, Vec<Call>>::new();
        for (key, mut edges) in self.edges {
            edges.sort_by_key(|edge| edge.time_ns);
            let mut open = Vec::new();
            for edge in edges {
                if edge.begins {
                    open.push(edge);
                } else if let Some(begin) = open.pop() {
                    calls.entry(begin.thread).or_default().push(Call {
                        start_ns: begin.time_ns,
                        duration_ns: edge.time_ns - begin.time_ns,
                        name: key.name,
                        off_cpu_us: 0,
                    });
                } else {
                    trace.leave_out(NEVER_BEGAN);
                }
            }
            trace.leave_out_many(NEVER_ENDED, open.len());
        }
        calls
    }
}
