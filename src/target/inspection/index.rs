//! Reading a broad phase for the overlays.

use glam::{UVec2, Vec2};

use super::MAX_LISTED;
use crate::engine::Space;
use crate::spatial::{Aabb, BroadPhase, HeatMap};
use crate::target::view::{IndexView, QueryView};
use crate::target::watch::Watch;

/// The walk over an index's cells stops after this many.
const MAX_CELLS_VISITED: usize = 200_000;
/// A cell that would be drawn smaller than this is left out.
const SMALLEST_CELL_PX: f32 = 6.0;
const HEAT_CELL_PX: u32 = 24;
const MAX_HEAT_CELLS_A_SIDE: u32 = 64;

/// What the overlays of `watch` show of the region `in_view`.
pub(in crate::target) fn inspect_index(
    space: &mut Space,
    watch: &Watch,
    in_view: Aabb,
) -> IndexView {
    let size_px = watch.viewport.size_px;
    let mut view = IndexView::default();
    if watch.overlays.heat {
        view.heat = space.heat(blank_heat_map(in_view, size_px));
    }
    if watch.needs.index_size {
        view.size = space.structure().size();
    }
    if watch.overlays.cells {
        list_cells(space.structure(), in_view, size_px, &mut view);
    }
    if watch.overlays.bounds {
        let (boxes, others) = space.boxes();
        let visible = boxes
            .iter()
            .chain(others)
            .filter(|bounds| bounds.overlaps(in_view));
        view.bounds = visible.take(MAX_LISTED).copied().collect();
    }
    if watch.overlays.pairs {
        view.pairs = list_pairs(space, in_view);
    }
    if let Some(region) = watch.query {
        view.query = Some(run_query(space.structure(), region));
    }
    let lengths = [view.cells.len(), view.bounds.len(), view.pairs.len()];
    view.is_partial |= lengths.contains(&MAX_LISTED);
    view
}

fn blank_heat_map(in_view: Aabb, size_px: UVec2) -> HeatMap {
    let cells = (size_px / HEAT_CELL_PX).min(UVec2::splat(MAX_HEAT_CELLS_A_SIDE));
    // A ring of cells beyond the view takes the tests that were spent outside it.
    let cell_size = in_view.size() / cells.max(UVec2::ONE).as_vec2();
    let region = Aabb::new(in_view.min - cell_size, in_view.max + cell_size);
    HeatMap::new(region, cells.x + 2, cells.y + 2)
}

fn list_cells(index: &dyn BroadPhase, in_view: Aabb, size_px: UVec2, view: &mut IndexView) {
    let units_per_px = in_view.size().x / size_px.x.max(1) as f32;
    let mut visited = 0;
    index.cells(in_view, &mut |cell| {
        visited += 1;
        if cell.bounds.size().max_element() >= units_per_px * SMALLEST_CELL_PX {
            view.cells.push(cell);
        }
        view.cells.len() < MAX_LISTED && visited < MAX_CELLS_VISITED
    });
    view.is_partial = visited > view.cells.len();
}

/// The centres of the last tick's pairs that have an end in view.
fn list_pairs(space: &Space, in_view: Aabb) -> Vec<[Vec2; 2]> {
    let (firsts, _) = space.boxes();
    let mut lines = Vec::new();
    for (pairs, seconds) in space.searches() {
        for (first, second) in pairs.iter() {
            let Some(first) = firsts.get(first as usize) else {
                continue;
            };
            let Some(second) = seconds.get(second as usize) else {
                continue;
            };
            if in_view.contains(first.center()) || in_view.contains(second.center()) {
                lines.push([first.center(), second.center()]);
            }
            if lines.len() == MAX_LISTED {
                return lines;
            }
        }
    }
    lines
}

fn run_query(index: &dyn BroadPhase, region: Aabb) -> QueryView {
    let mut found = Vec::new();
    let boxes_tested = index.query(region, &mut found);
    let mut query = QueryView {
        boxes_tested,
        boxes_found: found.len(),
        ..QueryView::default()
    };
    index.cells(region, &mut |cell| {
        query.cells_visited += 1;
        if query.cells.len() < MAX_LISTED {
            query.cells.push(cell);
        }
        true
    });
    query
}
