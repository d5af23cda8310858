//! Files boxes into strips. Each thread files its own share into its own buffer.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::oriented;
use crate::spatial::aabb::Entry;
use crate::spatial::buffers::scratch;
use crate::spatial::columns::{COPY, with_simd};
use crate::spatial::extent::{Axis, offsets_from_counts};
use crate::spatial::{Aabb, Workers};

const MAX_ENTRIES_PER_BOX: usize = 8;

#[derive(Default)]
pub(super) struct Strips {
    pub axis: Axis,
    shares: Vec<Share>,
}

#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
struct Share {
    /// Strip `s` is `entries[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    /// Each box's first and last strip; the last is below the first for an invalid box.
    reaches: Vec<[u16; 2]>,
}

impl Strips {
    pub const MAX: usize = u16::MAX as usize;

    /// Returns false, with the strips unusable, if there would be too many copies.
    pub fn fill(&mut self, boxes: &[Aabb], axis: Axis, upright: bool, workers: &Workers) -> bool {
        self.axis = axis;
        self.shares.resize_with(workers.threads(), Share::default);
        let share_len = boxes.len().div_ceil(workers.threads());
        let fits = AtomicBool::new(true);
        workers.each(self.shares.iter_mut().enumerate(), |(thread, share)| {
            let first = boxes.len().min(thread * share_len);
            let boxes = &boxes[first..boxes.len().min(first + share_len)];
            let filled = with_simd!(_ => if upright {
                share.fill::<true>(boxes, first as u32, axis)
            } else {
                share.fill::<false>(boxes, first as u32, axis)
            });
            fits.fetch_and(filled, Relaxed);
        });
        fits.into_inner()
    }

    #[inline(always)]
    pub fn pieces(&self, strip: usize) -> impl Iterator<Item = &[Entry]> {
        self.shares.iter().map(move |share| {
            &share.entries[share.starts[strip] as usize..share.starts[strip + 1] as usize]
        })
    }

    #[inline(always)]
    pub fn len_of(&self, strip: usize) -> usize {
        self.pieces(strip).map(<[Entry]>::len).sum()
    }

    /// The strips that hold one thread's even share of the entries.
    pub fn share(&self, thread: usize, threads: usize) -> Range<usize> {
        let strips = self.axis.cells();
        let before = |strip: usize| {
            self.shares
                .iter()
                .map(|share| share.starts[strip] as usize)
                .sum::<usize>()
        };
        let cut = |thread: usize| {
            (0..strips)
                .find(|&strip| before(strip) * threads >= before(strips) * thread)
                .unwrap_or(strips)
        };
        cut(thread)..if thread + 1 == threads {
            strips
        } else {
            cut(thread + 1)
        }
    }
}

impl Share {
    #[inline(always)]
    fn fill<const UPRIGHT: bool>(&mut self, boxes: &[Aabb], first_id: u32, axis: Axis) -> bool {
        let reaches = scratch(&mut self.reaches, boxes.len());
        let mut total = 0;
        for (reach, &bounds) in reaches.iter_mut().zip(boxes) {
            let bounds = oriented(bounds, UPRIGHT);
            let strips = [
                axis.cell(bounds.min.y) as u16,
                axis.cell(bounds.max.y) as u16,
            ];
            *reach = if bounds.is_valid() { strips } else { [1, 0] };
            total += usize::from(reach[1] + 1 - reach[0]);
        }
        if total > boxes.len() * MAX_ENTRIES_PER_BOX + axis.cells() * 64 {
            return false;
        }

        // Count at both ends of each reach, which has no branch; a running sum does the rest.
        let starts = scratch(&mut self.starts, axis.cells() + 3);
        starts.fill(0);
        let cursors = &mut starts[1..];
        for &[first, last] in &*reaches {
            cursors[usize::from(first)] = cursors[usize::from(first)].wrapping_add(1);
            cursors[usize::from(last) + 1] = cursors[usize::from(last) + 1].wrapping_sub(1);
        }
        cursors.iter_mut().fold(0_u32, |open, change| {
            *change = open.wrapping_add(*change);
            *change
        });
        offsets_from_counts(cursors);

        // Each cursor ends at the next strip's start. The spare last entry takes the copy
        // of a box that needs none, which is cheaper than deciding.
        let entries = scratch(&mut self.entries, total + 1);
        for ((&[first, last], &bounds), id) in reaches.iter().zip(boxes).zip(first_id..) {
            let (first, last, bounds) = (
                usize::from(first),
                usize::from(last),
                oriented(bounds, UPRIGHT),
            );
            if last.wrapping_sub(first) > 1 {
                for strip in first..last + 1 {
                    entries[cursors[strip] as usize] = Entry {
                        bounds,
                        id: if strip == first { id } else { id | COPY },
                    };
                    cursors[strip] += 1;
                }
                continue;
            }
            let (home, below) = (cursors[first], cursors[last]);
            entries[home as usize] = Entry { bounds, id };
            entries[std::hint::select_unpredictable(last > first, below as usize, total)] = Entry {
                bounds,
                id: id | COPY,
            };
            cursors[first] = home + 1;
            cursors[last] = below + 1;
        }
        true
    }
}
