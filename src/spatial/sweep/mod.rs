//! The broad phase that cuts the scene into strips, and sorts and sweeps each of them.

mod sorted;
mod strips;

use std::ops::RangeInclusive;

use fearless_simd::Simd;
use glam::{Vec2, Vec2Swizzles};

use super::axis::Axis;
use super::columns::{COPY, with_simd};
use super::extent::Extent;
use super::pairs::Pairing;
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};
use sorted::{ScanFrom, SortedStrip};
use strips::Strips;

/// Filing and sorting one more copy costs about as much as this many SIMD tests.
const TESTS_PER_COPY: f32 = 10.0;
const MIN_BOXES_PER_STRIP: usize = 64;
/// Against a few other boxes, finer buckets than this save less than they cost.
const MOST_BUCKETS_PER_OTHER: usize = 4;
/// A scene is transposed when, measured in boxes, it is this many times as tall as it is wide.
const TALLNESS_TO_TRANSPOSE: f32 = 16.0;
/// When the boxes make too many copies, the number of strips is divided by this.
const STRIP_REDUCTION: usize = 4;

/// Sort and sweep within horizontal strips, with SIMD. The fastest choice on most scenes.
///
/// A box is filed in every strip that it touches. A pair is reported by the first strip that
/// holds both, where at least one of the two is not a copy.
#[derive(Default)]
pub struct Sweep {
    /// Whether x and y are exchanged in all that is stored, so that a tall, thin scene is swept
    /// along its length.
    transposed: bool,
    extent: Extent,
    strip_height: f32,
    box_count: usize,
    /// What the last search saw: tests per box and unit of strip height.
    crowding: Option<f32>,
    indexed: Strips,
    /// The second set of the last search between sets.
    others: Strips,
    /// One workspace for each thread.
    workspaces: Vec<Workspace>,
}

/// The strip that a thread is sweeping, sorted for each of the two sets.
#[derive(Default)]
struct Workspace {
    indexed: SortedStrip,
    others: SortedStrip,
}

impl Sweep {
    /// Estimates the extent of `boxes`, and decides along which axis to sweep them.
    fn measure(&mut self, boxes: &[Aabb]) {
        let mut extent = Extent::of(boxes.len(), |index| boxes[index]);
        let box_size = extent.mean_size.max(Vec2::splat(f32::MIN_POSITIVE));
        let size_in_boxes = extent.bounds.size() / box_size;

        self.transposed = size_in_boxes.y > TALLNESS_TO_TRANSPOSE * size_in_boxes.x;
        if self.transposed {
            extent.bounds = transpose(extent.bounds);
            extent.mean_size = extent.mean_size.yx();
        }
        self.extent = extent;

        // The last search says little about a scene with a very different number of boxes.
        if boxes.len().abs_diff(self.box_count) > self.box_count / 2 {
            self.crowding = None;
        }
        self.box_count = boxes.len();
    }

    /// Picks the number of strips. Thin strips make more copies, thick ones more tests; this
    /// balances the two.
    fn choose_strip_count(&self) -> usize {
        let scene_size = self.extent.bounds.size();
        let box_size = self.extent.mean_size;
        let even_crowding = self.box_count as f32 * box_size.x / scene_size.element_product();
        let crowding = self.crowding.unwrap_or(even_crowding);

        let balanced_height =
            (box_size.y * box_size.y + TESTS_PER_COPY * box_size.y / crowding).sqrt();
        let height_for_one_test = 1.0 / crowding;
        let height = balanced_height.max(height_for_one_test);

        let strips = (scene_size.y / height) as usize;
        strips
            .min(self.box_count / MIN_BOXES_PER_STRIP)
            .min(Strips::MAX)
    }

    /// Sweeps every strip. For a search between sets, `self.others` must have been filled.
    fn search(
        &mut self,
        pairing: Pairing,
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        self.workspaces
            .resize_with(workers.threads(), Workspace::default);
        let indexed = &self.indexed;
        let others = match pairing {
            Pairing::WithinSet => None,
            Pairing::BetweenSets => Some(&self.others),
        };
        let area = self.extent.bounds;
        let transposed = self.transposed;

        out.search(pairing, workers, |sinks| {
            let threads = sinks.len();
            let parts = sinks.iter_mut().zip(&mut self.workspaces).enumerate();
            workers.each(parts, |(thread, (sink, workspace))| {
                sink.transposed = transposed;
                for strip in indexed.strips_for_thread(thread, threads) {
                    with_simd!(simd => workspace.sweep(simd, strip, area, indexed, others, sink));
                }
            });
        })?;

        self.remember_crowding(out.tests());
        Ok(())
    }

    /// Notes how crowded a search of this many `tests` found the strips, for the next build.
    fn remember_crowding(&mut self, tests: u64) {
        let tests_per_box = tests as f32 / self.box_count as f32;
        // A strip holds the boxes that start in it, or within a box's height above it.
        let band_height = self.strip_height + self.extent.mean_size.y;
        let crowding = tests_per_box * self.strip_height / (band_height * band_height);
        self.crowding = if crowding.is_normal() {
            Some(crowding)
        } else {
            None
        };
    }

    /// The strips that `region` touches.
    fn strips_under(&self, region: Aabb) -> RangeInclusive<usize> {
        let region = oriented(region, self.transposed);
        let axis = self.indexed.axis;
        axis.cell(region.min.y)..=axis.cell(region.max.y)
    }

    /// Reports the id of each box that overlaps `region`, and returns how many it tested.
    fn look_up(&self, region: Aabb, mut report: impl FnMut(u32)) -> usize {
        let strips = self.strips_under(region);
        let first_strip = *strips.start();
        let region = oriented(region, self.transposed);

        let mut tests = 0;
        for strip in strips {
            for piece in self.indexed.pieces(strip) {
                tests += piece.len();
                for entry in piece {
                    // After the first strip, a copy is of a box that has been seen already.
                    if entry.is_in(region) && (entry.id & COPY == 0 || strip == first_strip) {
                        report(entry.id & !COPY);
                    }
                }
            }
        }
        tests
    }
}

impl Workspace {
    /// Sorts one strip across the width of `area`, and appends its pairs to `sink`.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        strip: usize,
        area: Aabb,
        indexed: &Strips,
        others: Option<&Strips>,
        sink: &mut Sink,
    ) {
        let others_len = others.map_or(0, |others| others.len_of(strip));
        let lacks_others = others.is_some() && others_len == 0;
        if sink.should_stop() || lacks_others {
            return;
        }

        // There are three buckets to every two boxes.
        let boxes = indexed.len_of(strip) + others_len;
        let mut bucket_count = boxes * 3 / 2;
        if others.is_some() {
            bucket_count = bucket_count.min(others_len * MOST_BUCKETS_PER_OTHER);
        }
        let buckets = Axis::new(area.min.x, area.max.x, bucket_count);
        self.indexed.sort(indexed, strip, buckets);

        if let Some(others) = others {
            self.others.sort(others, strip, buckets);
            self.sweep_between_sets(simd, sink);
        } else {
            self.indexed.sweep_self(simd, sink);
        }
    }

    /// A few others find all their pairs by themselves. Otherwise, whichever box of a pair starts
    /// first finds the other, and within one bucket that is taken to be the box of `others`.
    #[inline(always)]
    fn sweep_between_sets<S: Simd>(&self, simd: S, sink: &mut Sink) {
        let Self { indexed, others } = self;
        if let Some(from) = indexed.one_sided_scan(others) {
            indexed.sweep(simd, others, 0, from, sink);
            return;
        }
        indexed.sweep(simd, others, 0, ScanFrom::SameBucket, sink);

        // The indexed box must come first in a pair, even where it is the probe.
        sink.swap_sides();
        others.sweep(simd, indexed, 0, ScanFrom::NextBucket, sink);
        sink.swap_sides();
    }
}

/// The box with x and y exchanged.
#[inline(always)]
fn transpose(bounds: Aabb) -> Aabb {
    Aabb::new(bounds.min.yx(), bounds.max.yx())
}

/// Converts a box from the caller's axes to the sweep's, or back.
#[inline(always)]
fn oriented(bounds: Aabb, transposed: bool) -> Aabb {
    if transposed {
        transpose(bounds)
    } else {
        bounds
    }
}

impl BroadPhase for Sweep {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        self.measure(boxes);

        let Aabb { min, max } = self.extent.bounds;
        let mut strips = self.choose_strip_count();
        loop {
            let axis = Axis::new(min.y, max.y, strips);
            if self.indexed.try_fill(boxes, axis, self.transposed, workers) {
                break;
            }
            // Tall boxes that the sample missed could make copies without bound.
            strips /= STRIP_REDUCTION;
        }
        self.strip_height = (max.y - min.y) / self.indexed.axis.cells() as f32;
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        self.search(Pairing::WithinSet, out, workers)
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        let axis = self.indexed.axis;
        if self.others.try_fill(others, axis, self.transposed, workers) {
            return self.search(Pairing::BetweenSets, out, workers);
        }

        // The others are too tall to be copied into these strips, so each is looked up alone.
        out.search_others(others, workers, |other, sink| {
            let tests = self.look_up(other.bounds, |id| sink.push(id, other.id));
            sink.count_tests(other.bounds, tests);
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        self.look_up(region, |id| found.push(id))
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        let Aabb { min, max } = self.extent.bounds;
        for strip in self.strips_under(region) {
            let (top, bottom) = self.indexed.axis.span(strip);
            let bounds = Aabb::from([min.x, top, max.x, bottom]);
            let cell = Cell {
                bounds: oriented(bounds, self.transposed),
                depth: 0,
                boxes: self.indexed.len_of(strip) as u32,
            };
            if !visit(cell) {
                return;
            }
        }
    }

    fn size(&self) -> IndexSize {
        IndexSize {
            nodes: self.indexed.axis.cells(),
            depth: 0,
        }
    }
}
