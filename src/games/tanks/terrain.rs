//! The arena: tiles that crumble one by one, laid out in blocks of two by two, a tank wide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::VIEW;
use super::entities::Heading;
use crate::prelude::*;

pub(super) const TILE: f32 = 20.0;
pub(super) const BLOCK: f32 = 2.0 * TILE;
const CHUNK_TILES: i32 = 8;

/// In order of how much each stands in the way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::NoUninit)]
#[repr(u8)]
pub(super) enum Tile {
    Ground,
    Trees,
    Water,
    CrackedBrick,
    Brick,
    Base,
    Steel,
}

impl Tile {
    pub fn stops_tanks(self) -> bool {
        self >= Self::Water
    }

    pub fn stops_shells(self) -> bool {
        self >= Self::CrackedBrick
    }

    /// What it costs a tank to get through, shooting if it must.
    pub fn crossing_cost(self) -> Option<u32> {
        match self {
            Self::Ground | Self::Trees | Self::Base => Some(1),
            Self::CrackedBrick | Self::Brick => Some(4),
            Self::Water | Self::Steel => None,
        }
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Terrain {
    blocks: IVec2,
    #[serde(serialize_with = "as_bytes")]
    tiles: Vec<Tile>,
    /// Counts the changes to each chunk, for the layer cache.
    #[serde(skip)]
    chunk_versions: Vec<u32>,
    #[serde(skip)]
    pristine: Arc<[Tile]>,
    /// For each block, the cost of the cheapest way to the base.
    #[serde(skip)]
    cost_to_base: Arc<[u32]>,
}

fn as_bytes<S: Serializer>(tiles: &[Tile], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(tiles))
}

pub(super) fn cells(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// Where `cell` is in a row-major grid of `size`, if it is inside.
#[inline]
pub(super) fn index_in(size: IVec2, cell: IVec2) -> Option<usize> {
    cell.as_uvec2()
        .cmplt(size.as_uvec2())
        .all()
        .then(|| (cell.y * size.x + cell.x) as usize)
}

/// The cell of side `side` that holds `point`. Truncating is much faster than `floor` on a
/// plain x86-64, and everything left of or above the arena is equally outside it.
#[inline]
fn cell_at(point: Vec2, side: f32) -> IVec2 {
    (point * side.recip() + 1.0)
        .min(Vec2::splat(1e6))
        .max(Vec2::ZERO)
        .as_ivec2()
        - 1
}

#[inline]
pub(super) fn block_at(point: Vec2) -> IVec2 {
    cell_at(point, BLOCK)
}

pub(super) fn block_center(block: IVec2) -> Vec2 {
    (block.as_vec2() + 0.5) * BLOCK
}

impl Terrain {
    pub fn generate(arenas: f32, rng: &mut SimRng) -> Self {
        let blocks = (VIEW * arenas.sqrt() / BLOCK).round().as_ivec2();
        let tiles = vec![Tile::Ground; (blocks * 2).element_product() as usize];
        let chunk_versions = vec![0; (blocks * 2 / CHUNK_TILES + 1).element_product() as usize];
        let mut terrain = Self {
            blocks,
            tiles,
            chunk_versions,
            pristine: Arc::default(),
            cost_to_base: Arc::default(),
        };
        // Short walls on a coarse lattice leave lanes between them.
        for site in cells(IVec2::ZERO, blocks / 3) {
            let tile = [
                Tile::Brick,
                Tile::Brick,
                Tile::Brick,
                Tile::Brick,
                Tile::Brick,
                Tile::Steel,
                Tile::Water,
                Tile::Trees,
                Tile::Trees,
            ][rng.random_range(0..9)];
            let corner = site * 3 + 1;
            let gap = rng.random_range(0..if tile == Tile::Steel { 4 } else { 6 });
            for (part, block) in cells(corner, corner + 1).enumerate() {
                if part != gap && (tile != Tile::Steel || part != 3 - gap) {
                    terrain.fill_block(block, tile);
                }
            }
        }
        let base = terrain.base_block();
        cells(base - IVec2::new(3, 2), base + IVec2::new(3, 0))
            .for_each(|block| terrain.fill_block(block, Tile::Ground));
        cells(base - 1, base + IVec2::X).for_each(|block| terrain.fill_block(block, Tile::Brick));
        terrain.fill_block(base, Tile::Base);
        terrain.pristine = terrain.tiles.as_slice().into();
        terrain.cost_to_base = terrain.find_ways_to(base).into();
        terrain
    }

    fn fill_block(&mut self, block: IVec2, tile: Tile) {
        cells(block * 2, block * 2 + 1).for_each(|cell| self.set(cell, tile));
    }

    /// Dijkstra's algorithm over the blocks.
    fn find_ways_to(&self, goal: IVec2) -> Vec<u32> {
        let mut costs = vec![u32::MAX; self.blocks.element_product() as usize];
        let mut frontier = BinaryHeap::from([Reverse((0, goal.to_array()))]);
        while let Some(Reverse((cost, block))) = frontier.pop() {
            let block = IVec2::from(block);
            let Some(index) = index_in(self.blocks, block).filter(|&index| cost < costs[index])
            else {
                continue;
            };
            costs[index] = cost;
            for next in Heading::ALL.map(|heading| block + heading.step()) {
                if let Some(step) = self.block(next).crossing_cost().filter(|_| {
                    index_in(self.blocks, next).is_some_and(|next| costs[next] == u32::MAX)
                }) {
                    frontier.push(Reverse((cost + step, next.to_array())));
                }
            }
        }
        costs
    }

    pub fn rebuild(&mut self) {
        self.tiles.copy_from_slice(&self.pristine);
        self.chunk_versions
            .iter_mut()
            .for_each(|version| *version += 1);
    }

    pub fn blocks(&self) -> IVec2 {
        self.blocks
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::new(Vec2::ZERO, self.blocks.as_vec2() * BLOCK)
    }

    pub fn base_block(&self) -> IVec2 {
        IVec2::new(self.blocks.x / 2, self.blocks.y - 1)
    }

    pub fn player_start(&self) -> Vec2 {
        block_center(self.base_block() - IVec2::new(3, 1))
    }

    pub fn cost_to_base(&self, block: IVec2) -> u32 {
        index_in(self.blocks, block).map_or(u32::MAX, |index| self.cost_to_base[index])
    }

    /// Outside the arena all is steel.
    #[inline]
    pub fn tile(&self, cell: IVec2) -> Tile {
        index_in(self.blocks * 2, cell).map_or(Tile::Steel, |index| self.tiles[index])
    }

    /// The tile of a block that stands most in the way.
    #[inline]
    pub fn block(&self, block: IVec2) -> Tile {
        let width = self.blocks.x as usize * 2;
        index_in(self.blocks * 2, block * 2).map_or(Tile::Steel, |first| {
            [0, 1, width, width + 1]
                .map(|offset| self.tiles[first + offset])
                .into_iter()
                .fold(Tile::Ground, Tile::max)
        })
    }

    pub fn set(&mut self, cell: IVec2, tile: Tile) {
        if let (Some(index), Some(chunk)) = (
            index_in(self.blocks * 2, cell),
            index_in(self.blocks * 2 / CHUNK_TILES + 1, cell / CHUNK_TILES),
        ) {
            self.tiles[index] = tile;
            self.chunk_versions[chunk] += 1;
        }
    }

    /// The first and last tile that `region` touches, at most one tile outside the arena.
    #[inline]
    pub fn span(&self, region: Aabb) -> (IVec2, IVec2) {
        (
            cell_at(region.min, TILE).min(self.blocks * 2),
            cell_at(region.max, TILE).min(self.blocks * 2),
        )
    }

    #[inline]
    pub fn stops_tank_at(&self, bounds: Aabb) -> bool {
        let (first, last) = self.span(bounds);
        (first.y..last.y + 1)
            .any(|y| (first.x..last.x + 1).any(|x| self.tile(IVec2::new(x, y)).stops_tanks()))
    }

    pub fn version(&self, region: Aabb) -> u64 {
        let ((first, last), chunks) = (self.span(region), self.blocks * 2 / CHUNK_TILES + 1);
        cells(first / CHUNK_TILES, last / CHUNK_TILES)
            .filter_map(|chunk| index_in(chunks, chunk))
            .map(|chunk| u64::from(self.chunk_versions[chunk]))
            .sum()
    }

    /// The share of `travel` after which a point from `start` meets a wall. It visits every
    /// tile on the way, so no speed can skip one.
    pub fn cast(&self, start: Vec2, travel: Vec2) -> Option<f32> {
        let (mut cell, step) = (cell_at(start, TILE), travel.signum().as_ivec2());
        let edges = (cell + step.max(IVec2::ZERO)).as_vec2() * TILE;
        let mut crossings = Vec2::select(
            travel.cmpeq(Vec2::ZERO),
            Vec2::INFINITY,
            (edges - start) / travel,
        );
        let mut share = 0.0;
        while share <= 1.0 {
            if self.tile(cell).stops_shells() {
                return Some(share);
            }
            let axis = usize::from(crossings.y < crossings.x);
            share = crossings[axis];
            crossings[axis] += TILE / travel[axis].abs();
            cell[axis] += step[axis];
        }
        None
    }
}
