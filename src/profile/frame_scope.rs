//! Guessing which scope is the frame, in a trace that marks no frames.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Name, Profile, Span};

/// A frame's scope lies near the top of its thread.
const MAX_DEPTH: u32 = 4;
/// A frame's scope is called at least this often.
const MIN_CALLS: usize = 4;
/// The usual time from one frame to the next, at 2,000 down to 4 frames a second.
const FRAME_INTERVALS_NS: Range<i64> = 500_000..250_000_000;
/// At least this share of the intervals between frames is near the usual one.
const MIN_REGULAR_SHARE: f64 = 0.6;
/// A game draws frames for much of its run: for more than the trace's length divided by this.
const MIN_COVERAGE_DIVISOR: i64 = 4;
/// A rare job can be regular too, and a step of physics may run a few times a frame. So a frame's
/// scope is called less often than the most frequent regular scope by no more than this factor.
const MAX_CALLS_PER_FRAME: usize = 5;

/// The calls of one scope on one thread.
#[derive(Default)]
struct Calls {
    starts_ns: Vec<i64>,
    total_ns: i64,
}

impl Calls {
    /// Whether the calls come regularly, and at a game's rate.
    fn come_like_frames(&self) -> bool {
        if self.starts_ns.len() < MIN_CALLS {
            return false;
        }
        let mut intervals_ns: Vec<i64> = self
            .starts_ns
            .array_windows()
            .map(|[start, next]| next - start)
            .collect();
        let middle = intervals_ns.len() / 2;
        let (_, &mut usual_ns, _) = intervals_ns.select_nth_unstable(middle);

        let tolerance_ns = usual_ns / 2;
        let regular_count = intervals_ns
            .iter()
            .filter(|&&ns| (ns - usual_ns).abs() <= tolerance_ns)
            .count();
        FRAME_INTERVALS_NS.contains(&usual_ns)
            && regular_count as f64 >= intervals_ns.len() as f64 * MIN_REGULAR_SHARE
    }

    /// The time from the start of the first call to the start of the last.
    fn covered_ns(&self) -> i64 {
        self.starts_ns[self.starts_ns.len() - 1] - self.starts_ns[0]
    }
}

impl Profile {
    /// The scope that looks most like a frame: of those that one thread calls regularly, at a
    /// game's rate, the one that takes the most time.
    pub(crate) fn likeliest_frame_scope(&self) -> Option<&str> {
        let mut candidates = FxHashMap::<(Name, Name), Calls>::default();
        for span in self.spans().filter(|span| span.depth <= MAX_DEPTH) {
            let calls = candidates.entry((span.name, span.thread)).or_default();
            calls.starts_ns.push(span.start_ns);
            calls.total_ns = calls.total_ns.saturating_add(span.duration_ns);
        }

        let length_ns = self.spans().map(Span::end_ns).max()? - self.origin_ns();
        let min_covered_ns = length_ns / MIN_COVERAGE_DIVISOR;
        candidates
            .retain(|_, calls| calls.come_like_frames() && calls.covered_ns() > min_covered_ns);

        let most_calls = candidates
            .values()
            .map(|calls| calls.starts_ns.len())
            .max()?;
        candidates.retain(|_, calls| calls.starts_ns.len() * MAX_CALLS_PER_FRAME > most_calls);

        // The key breaks ties, so that the answer does not depend on the map's order.
        let (&(scope, _thread), _) = candidates
            .iter()
            .max_by_key(|&(key, calls)| (calls.total_ns, key))?;
        Some(&self.names[scope])
    }
}
