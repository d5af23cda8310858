//! Files boxes into strips. Each thread files its own share into its own buffer.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::oriented;
use crate::spatial::aabb::Entry;
use crate::spatial::axis::Axis;
use crate::spatial::buffers::scratch;
use crate::spatial::columns::{COPY, with_simd};
use crate::spatial::counting_sort::offsets_from_counts;
use crate::spatial::{Aabb, Workers};

/// A share may hold this many entries for each of its boxes, copies included.
const MAX_ENTRIES_PER_BOX: usize = 8;
/// A share may also hold this many for each strip, which leaves room for a few very tall boxes.
const EXTRA_ENTRIES_PER_STRIP: usize = 64;

/// The first and the last strip that a box touches.
type Reach = [u16; 2];
/// The reach of an invalid box, which ends before it begins.
const NO_STRIPS: Reach = [1, 0];

/// A set of boxes, each filed in every strip that it touches.
#[derive(Default)]
pub(super) struct Strips {
    /// Gives the strip of a y coordinate.
    pub axis: Axis,
    shares: Vec<Share>,
}

/// The boxes that one thread filed, sorted by strip.
#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
struct Share {
    /// Strip `s` is `entries[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    /// The reach of each box, in the caller's order.
    reaches: Vec<Reach>,
}

impl Strips {
    /// The most strips that a [`Reach`] can number.
    pub(super) const MAX: usize = u16::MAX as usize;

    /// Files `boxes` in the strips of `axis`. Returns false, with the strips unusable, if there
    /// would be too many copies.
    #[must_use]
    pub(super) fn try_fill(
        &mut self,
        boxes: &[Aabb],
        axis: Axis,
        transposed: bool,
        workers: &Workers,
    ) -> bool {
        self.axis = axis;
        self.shares.resize_with(workers.threads(), Share::default);

        let share_len = boxes.len().div_ceil(workers.threads());
        let all_fit = AtomicBool::new(true);
        workers.each(self.shares.iter_mut().enumerate(), |(thread, share)| {
            let start = boxes.len().min(thread * share_len);
            let end = boxes.len().min(start + share_len);
            let boxes = &boxes[start..end];
            let fits = with_simd!(_ => if transposed {
                share.try_fill::<true>(boxes, start as u32, axis)
            } else {
                share.try_fill::<false>(boxes, start as u32, axis)
            });
            all_fit.fetch_and(fits, Relaxed);
        });
        all_fit.into_inner()
    }

    /// The entries of a strip, in one piece from each share.
    #[inline(always)]
    pub(super) fn pieces(&self, strip: usize) -> impl Iterator<Item = &[Entry]> {
        self.shares.iter().map(move |share| {
            let start = share.starts[strip] as usize;
            let end = share.starts[strip + 1] as usize;
            &share.entries[start..end]
        })
    }

    /// How many entries a strip has, copies included.
    #[inline(always)]
    pub(super) fn len_of(&self, strip: usize) -> usize {
        self.pieces(strip).map(<[Entry]>::len).sum()
    }

    /// The strips that one thread is to sweep, which hold an even part of the entries.
    pub(super) fn strips_for_thread(&self, thread: usize, threads: usize) -> Range<usize> {
        let start = self.first_strip_for_thread(thread, threads);
        let end = if thread + 1 == threads {
            self.axis.cells()
        } else {
            self.first_strip_for_thread(thread + 1, threads)
        };
        start..end
    }

    /// The first strip that has at least `thread / threads` of the entries before it.
    fn first_strip_for_thread(&self, thread: usize, threads: usize) -> usize {
        let strips = self.axis.cells();
        let entries = self.entries_before(strips);
        (0..strips)
            .find(|&strip| self.entries_before(strip) * threads >= entries * thread)
            .unwrap_or(strips)
    }

    /// How many entries the strips before `strip` have.
    fn entries_before(&self, strip: usize) -> usize {
        let starts = self.shares.iter().map(|share| share.starts[strip] as usize);
        starts.sum()
    }
}

impl Share {
    /// With one strip there are no copies, and nothing to count or sort.
    #[inline(always)]
    fn fill_one_strip<const TRANSPOSED: bool>(&mut self, boxes: &[Aabb], first_id: u32) {
        let entries = scratch(&mut self.entries, boxes.len());
        let mut len = 0;
        for (&bounds, id) in boxes.iter().zip(first_id..) {
            let bounds = oriented(bounds, TRANSPOSED);
            entries[len] = Entry { bounds, id };
            len += usize::from(bounds.is_valid());
        }
        scratch(&mut self.starts, 2).copy_from_slice(&[0, len as u32]);
    }

    /// Files `boxes`, whose ids count from `first_id`. Returns false if there would be too many
    /// copies.
    #[inline(always)]
    fn try_fill<const TRANSPOSED: bool>(
        &mut self,
        boxes: &[Aabb],
        first_id: u32,
        axis: Axis,
    ) -> bool {
        if axis.cells() == 1 {
            self.fill_one_strip::<TRANSPOSED>(boxes, first_id);
            return true;
        }
        let reaches = scratch(&mut self.reaches, boxes.len());
        let total = find_reaches::<TRANSPOSED>(boxes, axis, reaches);
        if total > boxes.len() * MAX_ENTRIES_PER_BOX + axis.cells() * EXTRA_ENTRIES_PER_STRIP {
            return false;
        }

        // A strip's cursor ends at the next strip's start, so it is kept in that slot. Counting
        // needs slots past the last strip too.
        let starts = scratch(&mut self.starts, axis.cells() + 3);
        starts.fill(0);
        let cursors = &mut starts[1..];
        count_entries(reaches, cursors);
        offsets_from_counts(cursors);

        // The spare last entry takes the copy of a box that needs none, which is cheaper than
        // deciding.
        let spare = total;
        let entries = scratch(&mut self.entries, total + 1);
        for ((&[first, last], &bounds), id) in reaches.iter().zip(boxes).zip(first_id..) {
            let first = usize::from(first);
            let last = usize::from(last);
            let bounds = oriented(bounds, TRANSPOSED);

            // Few boxes touch more than two strips. Those that touch none wrap round to here too.
            if last.wrapping_sub(first) > 1 {
                for strip in first..last + 1 {
                    let id = if strip == first { id } else { id | COPY };
                    entries[cursors[strip] as usize] = Entry { bounds, id };
                    cursors[strip] += 1;
                }
                continue;
            }

            let first_slot = cursors[first];
            let last_slot = cursors[last];
            entries[first_slot as usize] = Entry { bounds, id };
            let copy_slot =
                std::hint::select_unpredictable(last > first, last_slot as usize, spare);
            entries[copy_slot] = Entry {
                bounds,
                id: id | COPY,
            };
            cursors[first] = first_slot + 1;
            cursors[last] = last_slot + 1;
        }
        true
    }
}

/// Writes the reach of each of `boxes`, and returns how many entries they need in all.
#[inline(always)]
fn find_reaches<const TRANSPOSED: bool>(
    boxes: &[Aabb],
    axis: Axis,
    reaches: &mut [Reach],
) -> usize {
    let mut total = 0;
    for (reach, &bounds) in reaches.iter_mut().zip(boxes) {
        let bounds = oriented(bounds, TRANSPOSED);
        let strips = [
            axis.cell(bounds.min.y) as u16,
            axis.cell(bounds.max.y) as u16,
        ];
        *reach = if bounds.is_valid() { strips } else { NO_STRIPS };

        let [first, last] = *reach;
        total += usize::from(last + 1 - first);
    }
    total
}

/// Counts the entries of each strip into `counts`, which comes in as zeros.
#[inline(always)]
fn count_entries(reaches: &[Reach], counts: &mut [u32]) {
    // Marking where the count rises and falls takes no branch.
    for &[first, last] in reaches {
        let rise = usize::from(first);
        let fall = usize::from(last) + 1;
        counts[rise] = counts[rise].wrapping_add(1);
        counts[fall] = counts[fall].wrapping_sub(1);
    }

    // A running sum turns those changes into counts.
    let mut running_sum = 0_u32;
    for count in counts {
        running_sum = running_sum.wrapping_add(*count);
        *count = running_sum;
    }
}
