//! Works out, from their times alone, how the spans of one thread nest.

use crate::profile::{Name, Names, Span};

/// Spans that overlap without nesting go to further rows of their thread, up to this many.
const MAX_ROWS: usize = 256;
/// Tracers round a start and a duration apart, so an end can be wrong by this much.
const ROUNDING_NS: i64 = 1000;
/// The duration that marks a span to be left out.
pub(super) const NO_DURATION: i64 = -1;

/// One row of a thread, with the ends of the spans that are open in it.
struct Row {
    name: Name,
    open_ends_ns: Vec<i64>,
}

impl Row {
    fn new(name: Name) -> Self {
        Self {
            name,
            open_ends_ns: Vec::new(),
        }
    }

    /// Closes the spans that ended before `span`, and says whether it nests in what is left.
    fn fits(&mut self, span: &Span) -> bool {
        while let Some(&end_ns) = self.open_ends_ns.last() {
            // How much of `span` lies before the innermost open span's end, and how much after.
            let overlap_ns = end_ns - span.start_ns;
            let overhang_ns = span.end_ns() - end_ns;

            let is_inside = overlap_ns > 0 && overhang_ns <= ROUNDING_NS.min(overlap_ns - 1);
            if is_inside {
                return true;
            }
            if overlap_ns > ROUNDING_NS {
                return false;
            }
            self.open_ends_ns.pop();
        }
        true
    }
}

/// Orders one thread's spans by row and time, and gives each its depth and row. One for which
/// there is no row gets [`NO_DURATION`].
pub(super) fn nest(spans: &mut [Span], label: &str, names: &mut Names) {
    spans.sort_by_key(|span| (span.start_ns, -span.duration_ns));
    let mut rows = vec![Row::new(names.intern(label))];
    for span in &mut *spans {
        let row = match rows.iter_mut().position(|row| row.fits(span)) {
            Some(position) => &mut rows[position],
            None if rows.len() == MAX_ROWS => {
                span.duration_ns = NO_DURATION;
                continue;
            }
            None => {
                let name = names.intern(&format!("{label} (overlap {})", rows.len()));
                rows.push_mut(Row::new(name))
            }
        };
        span.thread = row.name;
        span.depth = row.open_ends_ns.len() as u32;
        row.open_ends_ns.push(span.end_ns());
    }
    spans.sort_by_key(|span| span.thread);
}

/// Raises each span's time off the processor to at least that of the spans inside it, since not
/// every span gives its own.
pub(super) fn inherit_off_cpu(spans: &mut [Span]) {
    // At each depth, the sum over the spans whose parent has not been reached yet.
    let mut sums_us: Vec<u32> = Vec::new();
    for span in spans.iter_mut().rev() {
        let depth = span.depth as usize;
        if sums_us.len() < depth + 2 {
            sums_us.resize(depth + 2, 0);
        }
        let children_us = std::mem::take(&mut sums_us[depth + 1]);
        span.off_cpu_us = span.off_cpu_us.max(children_us);
        sums_us[depth] = sums_us[depth].saturating_add(span.off_cpu_us);
    }
}
