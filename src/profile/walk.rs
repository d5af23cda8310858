//! Visiting a profile's spans in nesting order, across frames.

use rustc_hash::FxHashMap;

use super::{Frame, Name, Profile, Span};

/// One step of a walk.
#[derive(Clone, Copy)]
pub(crate) enum Visit<'a> {
    /// A frame begins.
    Frame(&'a Frame),
    /// A span begins. The second field is the span that encloses it, if there is one.
    Open(&'a Span, Option<&'a Span>),
    /// A span ends.
    Close(&'a Span),
}

impl Profile {
    /// Visits each span when it opens and when it closes, in order of time on each thread. A
    /// span that outlasts its frame encloses the spans of later frames.
    pub(crate) fn walk<E>(
        &self,
        mut visit: impl FnMut(Visit<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut open_by_thread = FxHashMap::<Name, Vec<Span>>::default();
        for (position, frame) in self.frames.iter().enumerate() {
            let frame = frame.with_spans();
            visit(Visit::Frame(&frame))?;

            let next_frame = self.frames.get(position + 1);
            let frame_end_ns = next_frame.map_or(i64::MAX, |next| next.start_ns);
            for spans in frame.spans_by_thread() {
                let open = open_by_thread.entry(spans[0].thread).or_default();
                for span in spans {
                    while let Some(ended) = open.pop_if(|last| !encloses(last, span)) {
                        visit(Visit::Close(&ended))?;
                    }
                    visit(Visit::Open(span, open.last()))?;
                    open.push(*span);
                }
                while let Some(ended) = open.pop_if(|last| last.end_ns() <= frame_end_ns) {
                    visit(Visit::Close(&ended))?;
                }
            }
        }

        for open in open_by_thread.into_values() {
            for ended in open.iter().rev() {
                visit(Visit::Close(ended))?;
            }
        }
        Ok(())
    }
}

/// Whether the span `open` encloses `next`, which is the next to begin on its thread.
fn encloses(open: &Span, next: &Span) -> bool {
    if next.depth == 0 {
        // Only a span of an earlier frame can enclose one that is outermost in its own.
        open.end_ns() > next.start_ns && open.end_ns() >= next.end_ns()
    } else {
        open.depth < next.depth
    }
}
