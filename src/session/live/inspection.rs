//! What open panels see of the world: the rows and cells in view, never a copy of it.

use std::ops::Range;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Handle, Inspect, Space};
use crate::session::{Simulation, Viewport};
use crate::spatial::{Aabb, Cell, HeatMap, IndexSize};

/// More than this many outlines cannot be told apart, and would slow the window.
const MAX_OUTLINES: usize = 4000;
const MAX_CELLS_VISITED: usize = 200_000;
const SLOT_MAP_CELLS: usize = 1024;

/// A pool's position, and one of its entities.
pub type Selection = (usize, Handle);

/// Which overlays are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is the field of `Spatial` of its name")]
pub struct Overlays {
    pub cells: bool,
    pub bounds: bool,
    pub pairs: bool,
    pub heat: bool,
}

/// What the window wants to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watch {
    /// The picture's size and camera.
    pub viewport: Viewport,
    /// A pool's position, and the rows on screen.
    pub page: Option<(usize, Range<usize>)>,
    /// The selected entity.
    pub selection: Option<Selection>,
    /// The overlays.
    pub overlays: Overlays,
    /// Whether the index's figures are shown.
    pub index_figures: bool,
    /// A region to query.
    pub query: Option<Aabb>,
    /// Whether the optimiser is shown.
    pub optimiser: bool,
    /// The nodes whose children are listed, if the hierarchy is shown.
    pub open_nodes: Option<Vec<Selection>>,
    /// The layers to leave out of the picture.
    pub hidden_layers: Vec<&'static str>,
}

/// One row of the hierarchy.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The node.
    pub node: Selection,
    /// Its name.
    pub name: String,
    /// How many ancestors it has.
    pub depth: usize,
    /// How many children.
    pub children: usize,
}

/// Some rows of a pool.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// The pool's position.
    pub pool: usize,
    /// The first row.
    pub first_row: usize,
    /// Each row's handle and fields.
    pub rows: Vec<(Handle, serde_json::Value)>,
    /// The share of slots in use, in even stretches from the first slot to the last.
    pub slot_map: Vec<f32>,
}

/// What one region query did.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The first of the cells that it looked into.
    pub cells: Vec<Cell>,
    /// How many it looked into.
    pub visited: usize,
    /// Boxes tested.
    pub tests: usize,
    /// Boxes found.
    pub found: usize,
}

/// The broad phase within the view.
#[derive(Clone, Debug, Default)]
pub struct Spatial {
    /// The whole index.
    pub size: IndexSize,
    /// Its cells that are large enough to see.
    pub cells: Vec<Cell>,
    /// The boxes.
    pub bounds: Vec<Aabb>,
    /// The centres of overlapping pairs.
    pub pairs: Vec<[Vec2; 2]>,
    /// Where the tests were spent.
    pub heat: Option<HeatMap>,
    /// The query that was asked for.
    pub query: Option<Query>,
    /// Whether there was more in view than is listed.
    pub is_partial: bool,
}

/// An entity's bounds and fields.
pub type EntityDetails = (Aabb, serde_json::Value);

/// The answer to a [`Watch`].
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// The rows asked for.
    pub page: Option<Page>,
    /// The selection that this answers, and its bounds and fields unless it is gone.
    pub selected: Option<(Selection, Option<EntityDetails>)>,
    /// The broad phase.
    pub spatial: Spatial,
    /// The first rows of the hierarchy.
    pub branches: Vec<Branch>,
}

pub(super) fn inspect(simulation: &mut Simulation, watch: &Watch, view: Aabb) -> Inspection {
    let (pools, world) = (simulation.kind.pools.len(), &mut simulation.world);
    let page = watch
        .page
        .clone()
        .filter(|(pool, _)| *pool < pools)
        .map(|(pool, rows)| Page {
            pool,
            ..page_of(world.pool(pool), rows)
        });
    let selected = watch
        .selection
        .filter(|(pool, _)| *pool < pools)
        .map(|(index, handle)| {
            let pool = world.pool(index);
            (
                (index, handle),
                pool.row_of(handle)
                    .map(|row| (pool.bounds(row), pool.fields(row))),
            )
        });
    let branches = watch
        .open_nodes
        .iter()
        .flat_map(|open| (0..pools).map(move |pool| (pool, open)))
        .flat_map(|(pool, open)| branches_of(pool, world.pool(pool), open))
        .collect();
    Inspection {
        page,
        selected,
        branches,
        spatial: survey(world.space(), watch, view),
    }
}

fn branches_of(index: usize, pool: &dyn Inspect, open: &[Selection]) -> Vec<Branch> {
    let mut children = FxHashMap::<Option<Handle>, Vec<usize>>::default();
    (0..pool.stats().live)
        .map_while(|row| Some((row, pool.node(row)?.1)))
        .for_each(|(row, parent)| children.entry(parent).or_default().push(row));
    let below = |parent, depth| {
        children
            .get(&parent)
            .into_iter()
            .flatten()
            .rev()
            .map(move |&row| (row, depth))
    };
    let (mut branches, mut waiting) = (Vec::new(), Vec::from_iter(below(None, 0)));
    while let Some((row, depth)) = waiting.pop().filter(|_| branches.len() < MAX_OUTLINES) {
        let (handle, name) = (
            pool.handle(row),
            pool.node(row).map_or("", |(name, _)| name).into(),
        );
        branches.push(Branch {
            node: (index, handle),
            name,
            depth,
            children: children.get(&Some(handle)).map_or(0, Vec::len),
        });
        if open.contains(&(index, handle)) {
            waiting.extend(below(Some(handle), depth + 1));
        }
    }
    branches
}

fn page_of(pool: &dyn Inspect, rows: Range<usize>) -> Page {
    const SAMPLES_PER_CELL: usize = 8;
    let stats = pool.stats();
    let slots = stats.capacity.max(stats.high_water);
    let cells = slots.min(SLOT_MAP_CELLS);
    let share_taken = |cell: usize| {
        let stretch = cell * slots / cells..(cell + 1) * slots / cells;
        let samples = stretch
            .clone()
            .step_by(stretch.len().div_ceil(SAMPLES_PER_CELL));
        samples.clone().filter(|&slot| pool.is_taken(slot)).count() as f32 / samples.len() as f32
    };
    let listed = (rows.start..rows.end.min(stats.live))
        .map(|row| (pool.handle(row), pool.fields(row)))
        .collect();
    Page {
        pool: 0,
        first_row: rows.start,
        rows: listed,
        slot_map: (0..cells).map(share_taken).collect(),
    }
}

fn survey(space: &mut Space, watch: &Watch, view: Aabb) -> Spatial {
    let (mut spatial, overlays) = (Spatial::default(), watch.overlays);
    if overlays.heat {
        let cells = (watch.viewport.size_px / 24).min(glam::UVec2::splat(64));
        // A ring of cells beyond the view takes the tests that were spent outside it.
        let margin = view.size() / cells.max(glam::UVec2::ONE).as_vec2();
        spatial.heat = space.heat(HeatMap::new(
            Aabb::new(view.min - margin, view.max + margin),
            cells.x + 2,
            cells.y + 2,
        ));
    }
    let (index, (boxes, others)) = (space.structure(), space.boxes());
    if watch.index_figures {
        spatial.size = index.size();
    }
    if overlays.cells {
        let smallest = view.size().x / watch.viewport.size_px.x.max(1) as f32 * 6.0;
        let mut visited = 0;
        index.cells(view, &mut |cell| {
            visited += 1;
            spatial
                .cells
                .extend((cell.bounds.size().max_element() >= smallest).then_some(cell));
            spatial.cells.len() < MAX_OUTLINES && visited < MAX_CELLS_VISITED
        });
        spatial.is_partial = visited > spatial.cells.len();
    }
    if overlays.bounds {
        spatial.bounds = boxes
            .iter()
            .chain(others)
            .copied()
            .filter(|bounds| bounds.overlaps(view))
            .take(MAX_OUTLINES)
            .collect();
    }
    if overlays.pairs {
        let lines = space.searches().flat_map(|(pairs, seconds)| {
            pairs.iter().filter_map(move |(a, b)| {
                Some([
                    boxes.get(a as usize)?.center(),
                    seconds.get(b as usize)?.center(),
                ])
            })
        });
        spatial.pairs = lines
            .filter(|ends| ends.iter().any(|&end| view.contains(end)))
            .take(MAX_OUTLINES)
            .collect();
    }
    spatial.is_partial |= [
        spatial.cells.len(),
        spatial.bounds.len(),
        spatial.pairs.len(),
    ]
    .contains(&MAX_OUTLINES);
    spatial.query = watch.query.map(|region| {
        let (mut query, mut found) = (Query::default(), Vec::new());
        query.tests = index.query(region, &mut found);
        index.cells(region, &mut |cell| {
            query.visited += 1;
            query
                .cells
                .extend((query.visited <= MAX_OUTLINES).then_some(cell));
            true
        });
        Query {
            found: found.len(),
            ..query
        }
    });
    spatial
}

/// The entity nearest `point` within `reach`. Where several hold the point, state goes before
/// cosmetics and small before large.
pub(super) fn pick(simulation: &mut Simulation, point: Vec2, reach: f32) -> Option<Selection> {
    let mut best: Option<((bool, f32, f32), Selection)> = None;
    for (index, &(_, is_state)) in simulation.kind.pools.iter().enumerate() {
        let pool = simulation.world.pool(index);
        for row in 0..pool.stats().live {
            let bounds = pool.bounds(row);
            let rank = (
                !is_state,
                point.distance(point.max(bounds.min).min(bounds.max)),
                bounds.size().element_product(),
            );
            if rank.1 <= reach && best.is_none_or(|(best, _)| rank < best) {
                best = Some((rank, (index, pool.handle(row))));
            }
        }
    }
    best.map(|(_, found)| found)
}
