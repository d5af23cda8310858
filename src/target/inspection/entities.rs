//! Reading a game's pools for the inspectors.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::MAX_LISTED;
use crate::debug::{TableQuery, paths_of, rest_of_state, select_rows};
use crate::engine::{GameKind, Handle, Inspect, PoolId, PoolRows, World};
use crate::session::Simulation;
use crate::spatial::Aabb;
use crate::state::{Path, Source};
use crate::target::view::{Branch, EntityState, InspectedEntity, Inspection, Matches, Page, Row};
use crate::target::watch::{EntityId, Rows, Watch};

/// The slot map has at most this many cells.
const SLOT_MAP_CELLS: usize = 1024;
/// At most this many slots are looked at for each of them.
const SAMPLES_PER_CELL: usize = 8;

/// The rows, the entity and the hierarchy that `watch` asks for.
pub(in crate::target) fn inspect_entities(
    simulation: &mut Simulation,
    watch: &Watch,
    in_view: Aabb,
) -> Inspection {
    let Simulation { kind, world, .. } = simulation;
    let mut inspection = Inspection::default();
    if let Some(rows) = &watch.needs.rows
        && kind.pool(rows.pool).is_some()
    {
        inspection.page = Some(read_page(rows, in_view, kind, world.as_mut()));
    }
    if watch.needs.paths {
        inspection.paths = paths_of(kind, world.as_mut());
    }
    if watch.needs.state {
        inspection.state = Some(rest_of_state(kind, world.as_ref()));
    }
    if let Some(id) = watch.entity
        && kind.pool(id.pool).is_some()
    {
        let state = read_entity(world.pool(id.pool), id.handle);
        inspection.entity = Some(InspectedEntity { id, state });
    }
    if let Some(open_nodes) = &watch.needs.open_nodes {
        for pool in &kind.pools {
            inspection
                .branches
                .extend(read_branches(world.pool(pool.id), pool.id, open_nodes));
        }
    }
    inspection
}

pub(in crate::target) fn read_entity(pool: &dyn Inspect, handle: Handle) -> Option<EntityState> {
    let row = pool.row_of(handle)?;
    Some(EntityState {
        bounds: pool.bounds(row),
        fields: read_fields(pool, row),
        choices: pool.enum_choices(row),
    })
}

fn read_fields(pool: &dyn Inspect, row: usize) -> serde_json::Value {
    let fields = PoolRows(pool, row..row + 1).json(&Path::default(), &[], usize::MAX);
    fields.unwrap_or_default()
}

fn read_page(wanted: &Rows, in_view: Aabb, kind: &GameKind, world: &mut dyn World) -> Page {
    let mut page = Page {
        query: wanted.query.clone(),
        pool: wanted.pool,
        first_row: wanted.range.start,
        rows: Vec::new(),
        slot_map: read_slot_map(world.pool(wanted.pool)),
        matches: None,
    };
    // Without a query, the cost must not grow with the pool.
    let mut selected = None;
    if wanted.query != TableQuery::default() {
        match select_rows(
            &wanted.query,
            wanted.pool,
            wanted.range.clone(),
            kind,
            world,
        ) {
            Ok(rows) => selected = Some(rows),
            Err(error) => page.matches = Some(Err(error.to_string())),
        }
    }

    let pool = world.pool(wanted.pool);
    let row_count = selected.as_ref().map_or(pool.stats().live, Vec::len);
    for position in wanted.range.start..wanted.range.end.min(row_count) {
        let row = selected.as_ref().map_or(position, |rows| rows[position]);
        page.rows.push(Row {
            handle: pool.handle(row),
            fields: read_fields(pool, row),
        });
    }
    if let Some(rows) = selected.filter(|_| !wanted.query.filter.trim().is_empty()) {
        let bounds = rows.iter().map(|&row| pool.bounds(row));
        let bounds = bounds.filter(|bounds| bounds.overlaps(in_view));
        page.matches = Some(Ok(Matches {
            count: rows.len(),
            bounds: bounds.take(MAX_LISTED).collect(),
        }));
    }
    page
}

/// The share of slots in use in each of some even stretches of the pool.
fn read_slot_map(pool: &dyn Inspect) -> Vec<f32> {
    let stats = pool.stats();
    let slots = stats.capacity.max(stats.high_water);
    let cells = slots.min(SLOT_MAP_CELLS);

    let mut shares = Vec::with_capacity(cells);
    for cell in 0..cells {
        let stretch = cell * slots / cells..(cell + 1) * slots / cells;
        let step = stretch.len().div_ceil(SAMPLES_PER_CELL);
        let samples = stretch.step_by(step);
        let sample_count = samples.len();
        let taken = samples.filter(|&slot| pool.is_taken(slot)).count();
        shares.push(taken as f32 / sample_count as f32);
    }
    shares
}

/// The roots of a pool's hierarchy and the children of its open nodes, each after its parent.
fn read_branches(pool: &dyn Inspect, pool_id: PoolId, open_nodes: &[EntityId]) -> Vec<Branch> {
    let mut rows_by_parent = FxHashMap::<Option<Handle>, Vec<usize>>::default();
    for row in 0..pool.stats().live {
        // A pool that is no hierarchy says so for its first row.
        let Some((_, parent)) = pool.node(row) else {
            break;
        };
        rows_by_parent.entry(parent).or_default().push(row);
    }
    let children_of = |parent| rows_by_parent.get(&parent).map_or(&[][..], Vec::as_slice);

    // A stack of rows with their depths. Children go on in reverse, so that they come off in order.
    let mut waiting: Vec<(usize, usize)> = children_of(None)
        .iter()
        .rev()
        .map(|&row| (row, 0))
        .collect();
    let mut branches = Vec::new();
    while branches.len() < MAX_LISTED
        && let Some((row, depth)) = waiting.pop()
    {
        let node = EntityId {
            pool: pool_id,
            handle: pool.handle(row),
        };
        let name = pool.node(row).map_or("", |(name, _)| name);
        let children = children_of(Some(node.handle));
        branches.push(Branch {
            node,
            name: name.into(),
            depth,
            children: children.len(),
        });
        if open_nodes.contains(&node) {
            waiting.extend(children.iter().rev().map(|&child| (child, depth + 1)));
        }
    }
    branches
}

/// How well an entity answers a click. Less is better, and earlier fields count first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct PickRank {
    is_cosmetic: bool,
    distance: f32,
    area: f32,
}

/// The entity nearest to `point` within `reach`. State goes before cosmetics, and where several
/// entities hold the point, small goes before large.
pub(in crate::target) fn pick(
    simulation: &mut Simulation,
    point: Vec2,
    reach: f32,
) -> Option<EntityId> {
    let mut best_rank = None;
    let mut best = None;
    for declared in &simulation.kind.pools {
        let pool = simulation.world.pool(declared.id);
        for row in 0..pool.stats().live {
            let bounds = pool.bounds(row);
            let nearest_point = point.max(bounds.min).min(bounds.max);
            let rank = PickRank {
                is_cosmetic: !declared.is_state,
                distance: point.distance(nearest_point),
                area: bounds.size().element_product(),
            };
            if rank.distance <= reach && best_rank.is_none_or(|best_rank| rank < best_rank) {
                best_rank = Some(rank);
                best = Some(EntityId {
                    pool: declared.id,
                    handle: pool.handle(row),
                });
            }
        }
    }
    best
}
