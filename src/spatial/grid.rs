//! The broad phase that files boxes in uniform grids, a coarser one for each size of box.

use std::ops::Range;

use fearless_simd::Simd;

use super::aabb::{Entry, valid_entries};
use super::axis::Axis;
use super::buffers::{reserve_with_headroom, scratch};
use super::columns::{Columns, with_simd};
use super::counting_sort::{for_each_index, offsets_from_counts};
use super::extent::Extent;
use super::pairs::Pairing;
use super::sink::{Sink, Writer};
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// Cells beyond this many cost more to clear than they save.
const MAX_CELLS_PER_BOX: f32 = 4.0;
/// With this many boxes a cell, neighbouring cells hold about one SIMD vector of boxes.
const AUTOMATIC_BOXES_PER_CELL: f32 = 1.0;
/// An automatic cell is at least this many times as wide as the usual box.
const AUTOMATIC_MIN_USUAL_SIDES: f32 = 1.25;
/// A level's cells are at least this many times as wide as those of the level before.
const MIN_LEVEL_GROWTH: f32 = 4.0;
/// Stands for the cell of a box that has to wait for a coarser level.
const TOO_LARGE: u32 = u32::MAX;

/// A flat uniform grid, counting-sorted by cell.
///
/// A box is filed once, under its top left corner, if it reaches no further than the next
/// cell. Larger boxes go to a coarser grid over the first, and so on.
#[derive(Default)]
pub struct Grid {
    /// The side asked for the finest cells, if any.
    cell_size: Option<f32>,
    /// The levels from the finest on. Those not in use are kept for their buffers.
    levels: Vec<Level>,
    levels_in_use: usize,
    /// The boxes that no level has taken yet, during a build.
    waiting: Vec<Entry>,
    /// The cell of each waiting box, in the level being built.
    cell_of: Vec<u32>,
    /// The positions of the waiting boxes that fit that level, in the order of their cells.
    order: Vec<u32>,
}

/// One uniform grid, with the boxes that fit its cells.
#[derive(Default)]
struct Level {
    x: Axis,
    y: Axis,
    /// Cell `c` holds the boxes `starts[c]..starts[c + 1]`, and cells run row by row.
    starts: Vec<u32>,
    boxes: Columns,
}

/// A rectangle of one level's cells.
struct CellBlock {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Grid {
    /// A grid with cells of this side, or larger where there would be more than four a box. The
    /// default grid picks a size from the boxes.
    pub fn with_cell_size(cell_size: f32) -> Self {
        Self {
            cell_size: Some(cell_size),
            ..Self::default()
        }
    }

    /// The levels in use, from the finest on.
    fn levels(&self) -> &[Level] {
        &self.levels[..self.levels_in_use]
    }

    /// Picks the side of the next level's cells, given the extent of the waiting boxes.
    fn choose_side(&self, extent: &Extent) -> f32 {
        let size = extent.bounds.size();
        let boxes = self.waiting.len() as f32;
        let side_for_cells = |cells: f32| {
            let side_in_square = (size.element_product() / cells).sqrt();
            let side_in_single_file = size.max_element() / cells;
            side_in_square.max(side_in_single_file)
        };

        let wanted = match self.cell_size {
            Some(cell_size) if self.levels_in_use == 0 => cell_size,
            _ => {
                let side_for_usual_box = extent.usual_side * AUTOMATIC_MIN_USUAL_SIDES;
                side_for_usual_box.max(side_for_cells(boxes / AUTOMATIC_BOXES_PER_CELL))
            }
        };
        wanted.max(side_for_cells(boxes * MAX_CELLS_PER_BOX))
    }

    /// Files the waiting boxes that fit cells of at least `min_side`, and returns the side.
    fn add_level(&mut self, min_side: f32) -> f32 {
        let extent = Extent::of(self.waiting.len(), |index| self.waiting[index].bounds);
        let side = self.choose_side(&extent).max(min_side);

        if self.levels_in_use == self.levels.len() {
            self.levels.push(Level::default());
        }
        let level = &mut self.levels[self.levels_in_use];
        self.levels_in_use += 1;

        let cell_of = scratch(&mut self.cell_of, self.waiting.len());
        level.cover(extent.bounds, side);
        level.find_cells(&self.waiting, cell_of);
        level.fill(&self.waiting, cell_of, &mut self.order);

        // `retain` visits the boxes in order, so `cells` keeps in step with them.
        let mut cells = cell_of.iter();
        self.waiting.retain(|_| cells.next() == Some(&TOO_LARGE));
        side
    }
}

impl Level {
    /// Lays cells of about `side` over `area`.
    fn cover(&mut self, area: Aabb, side: f32) {
        let size = area.size();
        self.x = Axis::new(area.min.x, area.max.x, (size.x / side) as usize);
        self.y = Axis::new(area.min.y, area.max.y, (size.y / side) as usize);
    }

    fn cell_count(&self) -> usize {
        self.x.cells() * self.y.cells()
    }

    /// Writes the cell of each of `entries` to `cell_of`, or [`TOO_LARGE`] if it does not fit.
    #[inline(always)]
    fn find_cells(&self, entries: &[Entry], cell_of: &mut [u32]) {
        let Self { x, y, .. } = *self;
        let width = x.cells();
        for (cell, Entry { bounds, .. }) in cell_of.iter_mut().zip(entries) {
            let column = x.cell(bounds.min.x);
            let row = y.cell(bounds.min.y);
            let fits = (x.cell(bounds.max.x) <= column + 1) & (y.cell(bounds.max.y) <= row + 1);
            *cell = if fits {
                (row * width + column) as u32
            } else {
                TOO_LARGE
            };
        }
    }

    /// Takes in those `entries` that have a cell in `cell_of`, sorted by that cell.
    #[inline(always)]
    fn fill(&mut self, entries: &[Entry], cell_of: &[u32], order_buffer: &mut Vec<u32>) {
        let cells = self.cell_count();
        let starts = scratch(&mut self.starts, cells + 1);
        starts.fill(0);

        // A cell's cursor ends at the next cell's start, so it is kept in that slot.
        let cursors = &mut starts[1..];
        for &cell in cell_of {
            if cell != TOO_LARGE {
                cursors[cell as usize] += 1;
            }
        }
        let fitting = offsets_from_counts(cursors);

        // Scattering indices and then gathering boxes misses the cache twice a box, not five times.
        let order = scratch(order_buffer, fitting);
        for (&cell, index) in cell_of.iter().zip(0..) {
            if cell != TOO_LARGE {
                order[cursors[cell as usize] as usize] = index;
                cursors[cell as usize] += 1;
            }
        }

        self.boxes.resize(fitting);
        let mut set_box = self.boxes.setter();
        for_each_index(order, |position, index| set_box(position, entries[index]));
    }

    /// The cells under which a box that overlaps `region` can be filed. They begin one cell early,
    /// because a box may reach into the next cell.
    #[inline(always)]
    fn reach(&self, region: Aabb) -> CellBlock {
        let along = |axis: Axis, min, max| axis.cell(min).saturating_sub(1)..axis.cell(max) + 1;
        CellBlock {
            columns: along(self.x, region.min.x, region.max.x),
            rows: along(self.y, region.min.y, region.max.y),
        }
    }

    /// The positions of the boxes that are filed in these `columns` of one `row` of cells.
    #[inline(always)]
    fn boxes_in(&self, columns: &Range<usize>, row: usize) -> Range<usize> {
        let first_cell = row * self.x.cells();
        let start = self.starts[first_cell + columns.start];
        let end = self.starts[first_cell + columns.end];
        start as usize..end as usize
    }

    /// Pairs `probe` with each box of this level that overlaps it.
    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, probe: Entry, out: &mut Writer<'_>) {
        let CellBlock { columns, rows } = self.reach(probe.bounds);
        for row in rows {
            let candidates = self.boxes_in(&columns, row);
            self.boxes.scan(simd, probe, candidates, out);
        }
    }

    /// Pairs box `index` with the later boxes of its row of cells, and with the row below.
    #[inline(always)]
    fn look_ahead<S: Simd>(&self, simd: S, index: usize, out: &mut Writer<'_>) {
        let probe = self.boxes.get(index);
        let columns = self.reach(probe.bounds).columns;
        let row = self.y.cell(probe.bounds.min.y);

        let later_in_row = index + 1..self.boxes_in(&columns, row).end;
        self.boxes.scan(simd, probe, later_in_row, out);

        if row + 1 < self.y.cells() {
            let below = self.boxes_in(&columns, row + 1);
            self.boxes.scan(simd, probe, below, out);
        }
    }

    /// Describes one cell of this level, which is `depth` levels below the coarsest.
    fn describe_cell(&self, column: usize, row: usize, depth: u32) -> Cell {
        let (left, right) = self.x.span(column);
        let (top, bottom) = self.y.span(row);
        Cell {
            bounds: Aabb::from([left, top, right, bottom]),
            depth,
            boxes: self.boxes_in(&(column..column + 1), row).len() as u32,
        }
    }
}

/// Finds the pairs of the boxes in `chunk`, which numbers them through the levels from the finest.
/// A box is paired with the later boxes of its own level, and with those of every finer one.
#[inline(always)]
fn search<S: Simd>(simd: S, levels: &[Level], mut chunk: Range<usize>, sink: &mut Sink) {
    let mut out = sink.writer();
    for (finer_levels, level) in levels.iter().enumerate() {
        let len = level.boxes.len();
        for index in chunk.start..chunk.end.min(len) {
            level.look_ahead(simd, index, &mut out);
            for finer in &levels[..finer_levels] {
                finer.look_up(simd, level.boxes.get(index), &mut out);
            }
        }
        // What is left of the chunk is counted from the next level's first box.
        chunk = chunk.start.saturating_sub(len)..chunk.end.saturating_sub(len);
    }
}

impl BroadPhase for Grid {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        self.levels_in_use = 0;
        reserve_with_headroom(&mut self.waiting, boxes.len());
        self.waiting.extend(valid_entries(boxes));

        // Once cells are as large as the extent there is one cell, and every box fits it.
        let mut min_side = 0.0;
        while !self.waiting.is_empty() {
            let side = self.add_level(min_side);
            min_side = side * MIN_LEVEL_GROWTH;
        }
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let boxes = self.levels().iter().map(|level| level.boxes.len()).sum();
        out.search_in_chunks(Pairing::WithinSet, boxes, workers, |chunk, sink| {
            with_simd!(simd => search(simd, self.levels(), chunk, sink));
        })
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
        if !region.is_valid() {
            return 0;
        }

        let mut tests = 0;
        for level in self.levels() {
            let CellBlock { columns, rows } = level.reach(region);
            for row in rows {
                let candidates = level.boxes_in(&columns, row);
                tests += level.boxes.query(region, candidates, found);
            }
        }
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        let coarsest_first = self.levels().iter().rev();
        for (level, depth) in coarsest_first.zip(0..) {
            let CellBlock { columns, rows } = level.reach(region);
            for row in rows {
                for column in columns.clone() {
                    if !visit(level.describe_cell(column, row, depth)) {
                        return;
                    }
                }
            }
        }
    }

    fn size(&self) -> IndexSize {
        IndexSize {
            nodes: self.levels().iter().map(Level::cell_count).sum(),
            depth: self.levels_in_use.saturating_sub(1) as u32,
        }
    }
}
