mod sorted;
mod strips;

use fearless_simd::Simd;

use super::columns::{COPY, with_simd};
use super::extent::{Axis, Extent};
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};
use sorted::SortedStrip;
use strips::Strips;

/// Sort and sweep within horizontal strips, with SIMD. The fastest choice on most scenes.
///
/// A box is filed in every strip that it touches. A pair is reported by the first strip that
/// holds both, where at least one of the two is not a copy.
#[derive(Default)]
pub struct Sweep {
    extent: Extent,
    /// A tall, thin scene is swept along y instead.
    upright: bool,
    strip_height: f32,
    boxes: usize,
    /// What the last search saw: tests per box and unit of strip height.
    crowding: Option<f32>,
    indexed: Strips,
    others: Strips,
    workspaces: Vec<[SortedStrip; 2]>,
}

/// Filing and sorting one more copy costs about as much as this many SIMD tests.
const TESTS_PER_COPY: f32 = 10.0;
const MIN_BOXES_PER_STRIP: usize = 64;

impl Sweep {
    /// Thin strips make more copies, thick ones more tests; this balances the two.
    fn choose_strips(&self) -> usize {
        let (world, size) = (self.extent.bounds.size(), self.extent.mean_size);
        let crowding = self
            .crowding
            .unwrap_or(self.boxes as f32 * size.x / world.element_product());
        let height = (size.y * size.y + TESTS_PER_COPY * size.y / crowding)
            .sqrt()
            .max(1.0 / crowding);
        ((world.y / height) as usize)
            .min(self.boxes / MIN_BOXES_PER_STRIP)
            .min(Strips::MAX)
    }

    fn search(
        &mut self,
        between_sets: bool,
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        self.workspaces
            .resize_with(workers.threads(), Default::default);
        let (indexed, others) = (&self.indexed, between_sets.then_some(&self.others));
        let (span, upright) = (
            (self.extent.bounds.min.x, self.extent.bounds.max.x),
            self.upright,
        );
        out.search(between_sets, workers, |sinks| {
            let threads = sinks.len();
            workers.each(sinks.iter_mut().zip(&mut self.workspaces).enumerate(), |(thread, (sink, workspace))| {
                sink.transposed = upright;
                for strip in indexed.share(thread, threads) {
                    with_simd!(simd => sweep_strip(simd, strip, span, indexed, others, workspace, sink));
                }
            });
        })?;
        let thickness = self.strip_height + self.extent.mean_size.y;
        let crowding =
            out.tests() as f32 / self.boxes as f32 * self.strip_height / (thickness * thickness);
        self.crowding = crowding.is_normal().then_some(crowding);
        Ok(())
    }

    fn strips_under(&self, region: Aabb) -> std::ops::RangeInclusive<usize> {
        let (region, axis) = (oriented(region, self.upright), self.indexed.axis);
        axis.cell(region.min.y)..=axis.cell(region.max.y)
    }
}

#[inline(always)]
fn oriented(bounds: Aabb, upright: bool) -> Aabb {
    use glam::Vec2Swizzles;
    if upright {
        Aabb::new(bounds.min.yx(), bounds.max.yx())
    } else {
        bounds
    }
}

#[inline(always)]
fn sweep_strip<S: Simd>(
    simd: S,
    strip: usize,
    (min_x, max_x): (f32, f32),
    indexed: &Strips,
    others: Option<&Strips>,
    [ours, theirs]: &mut [SortedStrip; 2],
    sink: &mut Sink,
) {
    let other_len = others.map_or(0, |others| others.len_of(strip));
    if sink.should_stop() || others.is_some() && other_len == 0 {
        return;
    }
    let buckets = Axis::new(min_x, max_x, (indexed.len_of(strip) + other_len) * 3 / 2);
    ours.sort(indexed, strip, buckets);
    let Some(others) = others else {
        return ours.sweep_self(simd, sink);
    };
    // Whichever box starts first finds the other; within one bucket, theirs finds ours.
    theirs.sort(others, strip, buckets);
    ours.sweep(
        simd,
        theirs,
        0,
        #[inline(always)]
        |_, min_x| ours.start_of(buckets.cell(min_x)),
        sink,
    );
    sink.flipped(
        #[inline(always)]
        |sink| {
            theirs.sweep(
                simd,
                ours,
                0,
                #[inline(always)]
                |_, min_x| theirs.start_of(buckets.cell(min_x) + 1),
                sink,
            );
        },
    );
}

impl BroadPhase for Sweep {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        let extent = Extent::of(boxes.len(), |index| boxes[index]);
        let reach =
            extent.bounds.size() / extent.mean_size.max(glam::Vec2::splat(f32::MIN_POSITIVE));
        self.upright = reach.y > 16.0 * reach.x;
        let mean_size = oriented(Aabb::new(glam::Vec2::ZERO, extent.mean_size), self.upright).max;
        self.extent = Extent {
            bounds: oriented(extent.bounds, self.upright),
            mean_size,
            ..extent
        };
        if boxes.len().abs_diff(self.boxes) > self.boxes / 2 {
            self.crowding = None;
        }
        self.boxes = boxes.len();
        let Aabb { min, max } = self.extent.bounds;
        let mut strips = self.choose_strips();
        // Tall boxes that the sample missed could make copies without bound.
        while !self.indexed.fill(
            boxes,
            Axis::new(min.y, max.y, strips),
            self.upright,
            workers,
        ) {
            strips /= 4;
        }
        self.strip_height = (max.y - min.y) / self.indexed.axis.cells() as f32;
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        self.search(false, out, workers)
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        if self
            .others
            .fill(others, self.indexed.axis, self.upright, workers)
        {
            return self.search(true, out, workers);
        }
        out.search_others(others, workers, |other, sink| {
            let tests = self.look_up(other.bounds, |id| sink.push(id, other.id));
            sink.count_tests(other.bounds, tests);
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        self.look_up(region, |id| found.push(id))
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        self.strips_under(region).all(|strip| {
            let (top, bottom) = self.indexed.axis.span(strip);
            let bounds = [
                self.extent.bounds.min.x,
                top,
                self.extent.bounds.max.x,
                bottom,
            ]
            .into();
            visit(Cell {
                bounds: oriented(bounds, self.upright),
                depth: 0,
                boxes: self.indexed.len_of(strip) as u32,
            })
        });
    }

    fn size(&self) -> IndexSize {
        IndexSize {
            nodes: self.indexed.axis.cells(),
            depth: 0,
        }
    }
}

impl Sweep {
    fn look_up(&self, region: Aabb, mut report: impl FnMut(u32)) -> usize {
        let (strips, region) = (self.strips_under(region), oriented(region, self.upright));
        let mut tests = 0;
        for strip in strips.clone() {
            tests += self.indexed.len_of(strip);
            for entry in self.indexed.pieces(strip).flatten() {
                if entry.is_in(region) && (entry.id & COPY == 0 || strip == *strips.start()) {
                    report(entry.id & !COPY);
                }
            }
        }
        tests
    }
}
