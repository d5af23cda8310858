//! The stretch of time that the timeline shows.

use std::ops::Range;

use egui::Rangef;

const SHORTEST_NS: f64 = 200.0;
/// What is zoomed to gets this share of its length as a margin on each side.
const MARGIN_SHARE: f64 = 0.04;

/// Times are whole nanoseconds, since an `f64` would round those that count from 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TimeView {
    pub start_ns: i64,
    pub length_ns: f64,
}

impl TimeView {
    pub(super) fn around(times_ns: &Range<i64>) -> Self {
        let length_ns = (times_ns.end.saturating_sub(times_ns.start) as f64).max(SHORTEST_NS);
        Self {
            start_ns: times_ns.start - (length_ns * MARGIN_SHARE) as i64,
            length_ns: length_ns * (1.0 + 2.0 * MARGIN_SHARE),
        }
    }

    pub(super) fn times_ns(self) -> Range<i64> {
        self.start_ns..self.time_at(1.0)
    }

    /// The time at a fraction of the way across.
    pub(super) fn time_at(self, across: f64) -> i64 {
        self.start_ns
            .saturating_add((across * self.length_ns).round() as i64)
    }

    /// Where a time is between the two `edges`. One that is far outside is held to just outside.
    pub(super) fn x_of(self, time_ns: i64, edges: Rangef) -> f32 {
        let across = time_ns.saturating_sub(self.start_ns) as f64 / self.length_ns;
        edges.min + across.clamp(-0.01, 1.01) as f32 * edges.span()
    }

    /// Multiplies the length, and keeps the time at `across` where it is.
    pub(super) fn zoomed(self, factor: f64, across: f64, all_ns: &Range<i64>) -> Self {
        let longest_ns = Self::around(all_ns).length_ns;
        let length_ns = (self.length_ns * factor).clamp(SHORTEST_NS, longest_ns);
        let start_ns = self
            .time_at(across)
            .saturating_sub((across * length_ns).round() as i64);
        Self {
            start_ns,
            length_ns,
        }
        .panned(0.0, all_ns)
    }

    /// Moves by a fraction of the length, but not so far that nothing would be left in view.
    pub(super) fn panned(self, across: f64, all_ns: &Range<i64>) -> Self {
        let half_ns = (self.length_ns / 2.0) as i64;
        let start_ns = self
            .time_at(across)
            .min(all_ns.end - half_ns)
            .max(all_ns.start - half_ns);
        Self { start_ns, ..self }
    }
}

/// A length of time in the unit that suits it.
pub(super) fn duration_text(duration_ns: i64) -> String {
    format!(
        "{:.2?}",
        std::time::Duration::from_nanos(duration_ns.max(0) as u64)
    )
}
