//! Cutting a trace into frames.

use std::sync::Arc;

use super::{Frame, Profile, Span};

impl Profile {
    /// The same trace with a frame for each outermost call of the scope `name`, or each marker
    /// of that text. `None` if there is neither.
    pub fn framed_by(&self, name: &str) -> Option<Self> {
        let scope = self.names.find(name);
        let calls = self.frames.iter().flat_map(|frame| &frame.spans).filter(|span| Some(span.name) == scope);
        let mut marks: Vec<(i64, i64)> = calls.map(|span| (span.start_ns, span.duration_ns)).collect();
        if marks.is_empty() {
            let markers = self.frames.iter().flat_map(|frame| &frame.markers).filter(|marker| marker.text == name);
            let mut times: Vec<i64> = markers.map(|marker| marker.time_ns).collect();
            times.sort_unstable();
            marks = times.array_windows().map(|[start, next]| (*start, next - start)).collect();
        }
        marks.sort_unstable_by_key(|&(start_ns, duration_ns)| (start_ns, -duration_ns));
        marks.dedup_by(|later, kept| later.0 < kept.0 + kept.1);
        let mut last_ns = None;
        let frame = |(index, (start_ns, work_ns)): (u64, (i64, i64))| {
            let interval_ns = last_ns.replace(start_ns).map(|last_ns| start_ns - last_ns);
            Frame { index, start_ns, work_ns, interval_ns, ..Frame::default() }
        };
        (!marks.is_empty()).then(|| self.cut_into((0..).zip(marks).map(frame).collect()))
    }

    /// Deals everything out to `frames`, which are empty and in order of time, by when it
    /// began. What comes before the first frame goes with it, so that no total changes.
    pub(crate) fn cut_into(&self, mut frames: Vec<Frame>) -> Self {
        let starts: Vec<i64> = frames.iter().map(|frame| frame.start_ns).collect();
        let piece_of = |time_ns: i64| starts.partition_point(|&start_ns| start_ns <= time_ns);
        for source in &self.frames {
            let (mut piece, mut enclosing) = (0_usize, Vec::new());
            for span in &source.spans {
                let bounds = piece.checked_sub(1).map_or(i64::MIN, |last| starts[last])
                    ..starts.get(piece).copied().unwrap_or(i64::MAX);
                if !bounds.contains(&span.start_ns) {
                    piece = piece_of(span.start_ns);
                }
                enclosing.truncate(span.depth as usize);
                let depth = enclosing
                    .last()
                    .filter(|(parent_piece, _)| *parent_piece == piece)
                    .map_or(0, |(_, depth)| depth + 1);
                enclosing.push((piece, depth));
                frames[piece.saturating_sub(1)].spans.push(Span { depth, ..*span });
            }
            source
                .counters
                .iter()
                .for_each(|sample| frames[piece_of(sample.time_ns).saturating_sub(1)].counters.push(*sample));
            source
                .markers
                .iter()
                .for_each(|marker| frames[piece_of(marker.time_ns).saturating_sub(1)].markers.push(marker.clone()));
        }
        for frame in &mut frames {
            frame.spans.sort_by_key(|span| span.thread);
            frame.spans.shrink_to_fit();
        }
        Self { names: Arc::clone(&self.names), frames: frames.into_iter().map(Arc::new).collect(), is_unframed: false }
    }
}
