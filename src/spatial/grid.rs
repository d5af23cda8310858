use std::ops::Range;

use fearless_simd::Simd;

use super::aabb::{Entry, valid_entries};
use super::buffers::{for_each_index, reserve_with_headroom, scratch};
use super::columns::{Columns, with_simd};
use super::extent::{Axis, Extent, offsets_from_counts};
use super::sink::{Sink, Writer};
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// A flat uniform grid, counting-sorted by cell.
///
/// A box is filed once, under its top left corner, if it reaches no further than the next
/// cell. Larger boxes go to a coarser grid over the first, and so on.
#[derive(Default)]
pub struct Grid {
    cell_size: Option<f32>,
    levels: Vec<Level>,
    depth: usize,
    waiting: Vec<Entry>,
    cell_of: Vec<u32>,
    order: Vec<u32>,
}

#[derive(Default)]
struct Level {
    x: Axis,
    y: Axis,
    /// Cell `c` is rows `starts[c]..starts[c + 1]`, and cells run row by row.
    starts: Vec<u32>,
    columns: Columns,
}

/// Cells beyond this many cost more to clear than they save.
const MAX_CELLS_PER_BOX: f32 = 4.0;
/// Neighbouring cells then hold about a vector of boxes between them.
const AUTOMATIC_BOXES_PER_CELL: f32 = 1.0;
const TOO_LARGE: u32 = u32::MAX;

impl Grid {
    /// Cells of this side, or larger where there would be more than four a box. The default
    /// picks a size from the boxes.
    pub fn with_cell_size(cell_size: f32) -> Self {
        Self {
            cell_size: Some(cell_size),
            ..Self::default()
        }
    }

    fn levels(&self) -> &[Level] {
        &self.levels[..self.depth]
    }

    /// Files the waiting boxes that fit cells of at least `min_side`, and returns the side.
    fn add_level(&mut self, min_side: f32) -> f32 {
        let waiting = &mut self.waiting;
        let extent = Extent::of(waiting.len(), |index| waiting[index].bounds);
        let (Aabb { min, max }, size, count) =
            (extent.bounds, extent.bounds.size(), waiting.len() as f32);
        let side_for = |cells: f32| {
            (size.element_product() / cells)
                .sqrt()
                .max(size.max_element() / cells)
        };
        let automatic = (extent.usual_side * 1.25).max(side_for(count / AUTOMATIC_BOXES_PER_CELL));
        let side = self
            .cell_size
            .filter(|_| self.depth == 0)
            .unwrap_or(automatic);
        let side = side.max(side_for(count * MAX_CELLS_PER_BOX)).max(min_side);

        self.depth += 1;
        self.levels
            .resize_with(self.depth.max(self.levels.len()), Level::default);
        let level = &mut self.levels[self.depth - 1];
        let (x, y) = (
            Axis::new(min.x, max.x, (size.x / side) as usize),
            Axis::new(min.y, max.y, (size.y / side) as usize),
        );
        (level.x, level.y) = (x, y);
        let starts = scratch(&mut level.starts, x.cells() * y.cells() + 1);
        starts.fill(0);
        let cursors = &mut starts[1..];
        let (cell_of, width) = (scratch(&mut self.cell_of, waiting.len()), x.cells());
        for (cell, Entry { bounds, .. }) in cell_of.iter_mut().zip(&*waiting) {
            let (column, row) = (x.cell(bounds.min.x), y.cell(bounds.min.y));
            let fits = (x.cell(bounds.max.x) <= column + 1) & (y.cell(bounds.max.y) <= row + 1);
            *cell = if fits {
                (row * width + column) as u32
            } else {
                TOO_LARGE
            };
        }
        cell_of
            .iter()
            .filter(|&&cell| cell != TOO_LARGE)
            .for_each(|&cell| cursors[cell as usize] += 1);

        // Scattering indices and then gathering boxes misses the cache twice a box, not five times.
        let order = scratch(&mut self.order, offsets_from_counts(cursors));
        for (&cell, index) in cell_of
            .iter()
            .zip(0..)
            .filter(|(cell, _)| **cell != TOO_LARGE)
        {
            order[cursors[cell as usize] as usize] = index;
            cursors[cell as usize] += 1;
        }
        level.columns.resize(order.len());
        let mut set = level.columns.setter();
        for_each_index(order, |row, index| set(row, waiting[index]));
        let mut cells = cell_of.iter();
        waiting.retain(|_| cells.next() == Some(&TOO_LARGE));
        side
    }
}

impl Level {
    /// The cells, as columns and rows, under which a box that overlaps `region` can be filed.
    #[inline(always)]
    fn reach(&self, region: Aabb) -> (Range<usize>, Range<usize>) {
        let along = |axis: Axis, min, max| axis.cell(min).saturating_sub(1)..axis.cell(max) + 1;
        (
            along(self.x, region.min.x, region.max.x),
            along(self.y, region.min.y, region.max.y),
        )
    }

    #[inline(always)]
    fn boxes_in(&self, columns: &Range<usize>, row: usize) -> Range<usize> {
        let first = row * self.x.cells();
        self.starts[first + columns.start] as usize..self.starts[first + columns.end] as usize
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, probe: Entry, out: &mut Writer<'_>) {
        let (columns, rows) = self.reach(probe.bounds);
        for row in rows {
            self.columns
                .scan(simd, probe, self.boxes_in(&columns, row), out);
        }
    }

    /// Pairs box `index` with the later boxes of its row of cells, and with the row below.
    #[inline(always)]
    fn look_ahead<S: Simd>(&self, simd: S, index: usize, out: &mut Writer<'_>) {
        let probe = self.columns.get(index);
        let ((columns, _), row) = (self.reach(probe.bounds), self.y.cell(probe.bounds.min.y));
        self.columns.scan(
            simd,
            probe,
            index + 1..self.boxes_in(&columns, row).end,
            out,
        );
        if row + 1 < self.y.cells() {
            self.columns
                .scan(simd, probe, self.boxes_in(&columns, row + 1), out);
        }
    }
}

/// Searches from the boxes numbered `turn`, counting through the levels from the finest.
#[inline(always)]
fn search<S: Simd>(simd: S, levels: &[Level], mut turn: Range<usize>, sink: &mut Sink) {
    let mut out = sink.writer();
    for (depth, level) in levels.iter().enumerate() {
        let len = level.columns.len();
        for index in turn.start..turn.end.min(len) {
            level.look_ahead(simd, index, &mut out);
            for finer in &levels[..depth] {
                finer.look_up(simd, level.columns.get(index), &mut out);
            }
        }
        turn = turn.start.saturating_sub(len)..turn.end.saturating_sub(len);
    }
}

impl BroadPhase for Grid {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        self.depth = 0;
        reserve_with_headroom(&mut self.waiting, boxes.len());
        self.waiting.extend(valid_entries(boxes));
        let mut min_side = 0.0;
        // Once cells are as large as the extent there is one cell, and every box fits it.
        while !self.waiting.is_empty() {
            min_side = self.add_level(min_side) * 4.0;
        }
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let boxes = self.levels().iter().map(|level| level.columns.len()).sum();
        out.search_each(
            false,
            boxes,
            workers,
            |turn, sink| with_simd!(simd => search(simd, self.levels(), turn, sink)),
        )
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        out.search_others(others, workers, |other, sink| {
            for level in self.levels() {
                with_simd!(simd => level.look_up(simd, other, &mut sink.writer()));
            }
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        for level in self.levels().iter().filter(|_| region.is_valid()) {
            let (columns, rows) = level.reach(region);
            tests += rows
                .map(|row| {
                    level
                        .columns
                        .query(region, level.boxes_in(&columns, row), found)
                })
                .sum::<usize>();
        }
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        self.levels().iter().rev().zip(0..).all(|(level, depth)| {
            let (columns, mut rows) = level.reach(region);
            rows.all(|row| {
                columns.clone().all(|column| {
                    let ((left, right), (top, bottom)) = (level.x.span(column), level.y.span(row));
                    let boxes = level.boxes_in(&(column..column + 1), row).len() as u32;
                    visit(Cell {
                        bounds: [left, top, right, bottom].into(),
                        depth,
                        boxes,
                    })
                })
            })
        });
    }

    fn size(&self) -> IndexSize {
        let nodes = self
            .levels()
            .iter()
            .map(|level| level.x.cells() * level.y.cells())
            .sum();
        IndexSize {
            nodes,
            depth: self.depth.saturating_sub(1) as u32,
        }
    }
}
