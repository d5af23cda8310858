//! Visiting a profile's spans in nesting order, across frames.

use rustc_hash::FxHashMap;

use super::{Frame, Name, Profile, Span};

/// One step of a walk.
#[derive(Clone, Copy)]
pub enum Visit<'a> {
    /// A frame begins.
    Frame(&'a Frame),
    /// A span begins, inside the second if there is one.
    Open(&'a Span, Option<&'a Span>),
    /// A span ends.
    Close(&'a Span),
}

impl Profile {
    /// Visits each span when it opens and when it closes, in order of time on each thread. A
    /// span that outlasts its frame encloses the spans of later frames.
    pub fn walk<E>(&self, mut visit: impl FnMut(Visit<'_>) -> Result<(), E>) -> Result<(), E> {
        let mut threads = FxHashMap::<Name, Vec<&Span>>::default();
        for (position, frame) in self.frames.iter().enumerate() {
            visit(Visit::Frame(frame))?;
            let next_ns = self
                .frames
                .get(position + 1)
                .map_or(i64::MAX, |next| next.start_ns);
            for spans in frame.spans.chunk_by(|a, b| a.thread == b.thread) {
                let open = threads.entry(spans[0].thread).or_default();
                for span in spans {
                    let has_ended = |top: &mut &Span| match span.depth {
                        // Only a span of an earlier frame can enclose one that is outermost in its own.
                        0 => top.end_ns() <= span.start_ns || top.end_ns() < span.end_ns(),
                        depth => top.depth >= depth,
                    };
                    std::iter::from_fn(|| open.pop_if(has_ended))
                        .try_for_each(|ended| visit(Visit::Close(ended)))?;
                    visit(Visit::Open(span, open.last().copied()))?;
                    open.push(span);
                }
                std::iter::from_fn(|| open.pop_if(|top| top.end_ns() <= next_ns))
                    .try_for_each(|ended| visit(Visit::Close(ended)))?;
            }
        }
        threads
            .into_values()
            .flat_map(|open| open.into_iter().rev())
            .try_for_each(|span| visit(Visit::Close(span)))
    }
}
