//! The rule for a scope's inclusive time: a call inside another of the same name adds nothing,
//! because the outer call already holds its time.

#[cfg(feature = "workbench")]
use rustc_hash::FxHashMap;

use super::{Name, Span};

/// Finds the outermost calls of all scopes at once, from spans that open and close in order.
#[derive(Default)]
#[cfg(feature = "workbench")]
pub(super) struct OpenCalls {
    count_by_thread_and_scope: FxHashMap<(Name, Name), u32>,
}

#[cfg(feature = "workbench")]
impl OpenCalls {
    /// Notes that `span` begins, and returns whether it is outside every other call of its scope.
    #[cfg(feature = "workbench")]
    pub(super) fn open(&mut self, span: &Span) -> bool {
        let count = self.count_of(span);
        *count += 1;
        *count == 1
    }

    /// Notes that `span` ends.
    #[cfg(feature = "workbench")]
    pub(super) fn close(&mut self, span: &Span) {
        let count = self.count_of(span);
        *count = count.saturating_sub(1);
    }

    #[cfg(feature = "workbench")]
    fn count_of(&mut self, span: &Span) -> &mut u32 {
        self.count_by_thread_and_scope
            .entry((span.thread, span.name))
            .or_default()
    }
}

/// The inclusive time of one scope among a frame's spans. Unlike [`OpenCalls`] this allocates
/// nothing, because plots ask it of every frame.
pub(super) fn inclusive_ns(spans: &[Span], scope: Name) -> i64 {
    let mut total_ns: i64 = 0;
    let mut open_call_depth = None;
    for span in spans {
        let is_inside_call = open_call_depth.is_some_and(|depth| span.depth > depth);
        if is_inside_call {
            continue;
        }

        if span.name == scope {
            total_ns = total_ns.saturating_add(span.duration_ns);
            open_call_depth = Some(span.depth);
        } else {
            open_call_depth = None;
        }
    }
    total_ns
}
