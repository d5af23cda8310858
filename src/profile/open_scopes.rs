//! Which scope was open at a given moment.

use rustc_hash::FxHashMap;

use super::{Name, Span};

/// Goes through one thread's spans as time passes.
#[derive(Default)]
struct Cursor<'a> {
    later: &'a [Span],
    open: Vec<&'a Span>,
}

/// Finds the open scope at one moment after another. Each thread's moments must come in order.
pub(crate) struct OpenScopes<'a> {
    by_thread: FxHashMap<Name, Cursor<'a>>,
}

impl<'a> OpenScopes<'a> {
    /// For the spans of one frame.
    pub(crate) fn among(spans: &'a [Span]) -> Self {
        let mut by_thread = FxHashMap::default();
        for later in spans.chunk_by(|a, b| a.thread == b.thread) {
            let open = Vec::new();
            by_thread.insert(later[0].thread, Cursor { later, open });
        }
        Self { by_thread }
    }

    /// The innermost scope that `thread` had open at `time_ns`.
    pub(crate) fn at(&mut self, thread: Name, time_ns: i64) -> Option<Name> {
        let cursor = self.by_thread.get_mut(&thread)?;
        while let Some((span, later)) = cursor.later.split_first()
            && span.start_ns <= time_ns
        {
            cursor.open.truncate(span.depth as usize);
            cursor.open.push(span);
            cursor.later = later;
        }
        while cursor.open.last()?.end_ns() <= time_ns {
            cursor.open.pop();
        }
        Some(cursor.open.last()?.name)
    }
}
