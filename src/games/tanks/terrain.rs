//! The arena: tiles that crumble one by one, laid out in blocks of two by two, a tank wide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::VIEW;
use super::entities::Heading;
use crate::prelude::*;

/// The side of a tile, in world units.
pub(super) const TILE: f32 = 20.0;
/// The side of a block, in world units.
pub(super) const BLOCK: f32 = 2.0 * TILE;
/// The side of a chunk, the square in which changes are counted.
const CHUNK_TILES: i32 = 8;
/// The cost of the way from a block that has none.
pub(super) const UNREACHABLE: u32 = u32::MAX;

/// Obstacles stand this many blocks apart. Each is two blocks wide, which leaves lanes between.
const OBSTACLE_SPACING_BLOCKS: i32 = 3;
/// What an obstacle is made of. Each entry is as likely as the others.
const OBSTACLE_TILES: [Tile; 9] = [
    Tile::Brick,
    Tile::Brick,
    Tile::Brick,
    Tile::Brick,
    Tile::Brick,
    Tile::Steel,
    Tile::Water,
    Tile::Trees,
    Tile::Trees,
];

/// What covers one tile of the arena, in order of how much it stands in the way.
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
    pub(super) fn stops_tanks(self) -> bool {
        self >= Self::Water
    }

    pub(super) fn stops_shells(self) -> bool {
        self >= Self::CrackedBrick
    }

    /// What it costs a tank to get through, shooting if it must.
    pub(super) fn crossing_cost(self) -> Option<u32> {
        match self {
            Self::Ground | Self::Trees | Self::Base => Some(1),
            Self::CrackedBrick | Self::Brick => Some(4),
            Self::Water | Self::Steel => None,
        }
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Terrain {
    /// The arena's width and height, in blocks.
    blocks: IVec2,
    /// The tiles, row by row.
    #[serde(serialize_with = "as_bytes")]
    tiles: Vec<Tile>,
    /// Counts the changes to each chunk, for the layer cache.
    #[serde(skip)]
    chunk_versions: Vec<u32>,
    /// The tiles as they were before any damage.
    #[serde(skip)]
    pristine: Arc<[Tile]>,
    /// For each block, the cost of the cheapest way to the base.
    #[serde(skip)]
    cost_to_base: Arc<[u32]>,
}

fn as_bytes<S: Serializer>(tiles: &[Tile], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(tiles))
}

/// The cells of the rectangle from `first` to `last` inclusive, row by row.
pub(super) fn cells(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// Where `cell` is in a row-major grid of `size`, if it is inside.
#[inline]
pub(super) fn index_in(size: IVec2, cell: IVec2) -> Option<usize> {
    // A negative coordinate wraps to a huge one, so one comparison checks both ends.
    if cell.as_uvec2().cmplt(size.as_uvec2()).all() {
        Some((cell.y * size.x + cell.x) as usize)
    } else {
        None
    }
}

/// The whole part of a number from 0 to 2²³. On a plain x86-64 this is much faster than `floor`, and
/// than `as i32`, which checks for overflow.
#[inline]
fn whole_part(number: f32) -> i32 {
    /// Adding this leaves the nearest whole number in the last bits.
    const ROUNDER: f32 = (1 << 23) as f32;

    let sum = number + ROUNDER;
    let nearest = (sum.to_bits() - ROUNDER.to_bits()) as i32;
    nearest - i32::from(sum - ROUNDER > number)
}

/// The cell of side `side` that holds `point`. Everything left of or above the arena is equally
/// outside it.
#[inline]
fn cell_at(point: Vec2, side: f32) -> IVec2 {
    /// Beyond any arena, and well within an `i32`.
    const FARTHEST_CELL: f32 = 1e6;

    // Counted from one cell outside the arena, nothing that is truncated is negative.
    let shifted = point * side.recip() + 1.0;
    let clamped = shifted.min(Vec2::splat(FARTHEST_CELL)).max(Vec2::ZERO);
    IVec2::new(whole_part(clamped.x), whole_part(clamped.y)) - 1
}

#[inline]
pub(super) fn block_at(point: Vec2) -> IVec2 {
    cell_at(point, BLOCK)
}

pub(super) fn block_center(block: IVec2) -> Vec2 {
    (block.as_vec2() + 0.5) * BLOCK
}

impl Terrain {
    /// Lays out a random arena with the area of `arenas` usual ones.
    pub(super) fn generate(arenas: f32, rng: &mut SimRng) -> Self {
        let blocks = (VIEW * arenas.sqrt() / BLOCK).round().as_ivec2();
        let mut terrain = Self::empty(blocks);
        for site in cells(IVec2::ZERO, blocks / OBSTACLE_SPACING_BLOCKS) {
            terrain.add_obstacle(site * OBSTACLE_SPACING_BLOCKS + 1, rng);
        }
        terrain.add_base();

        terrain.pristine = terrain.tiles.as_slice().into();
        terrain.cost_to_base = terrain.costs_to(terrain.base_block()).into();
        terrain
    }

    /// An arena of bare ground.
    fn empty(blocks: IVec2) -> Self {
        let mut terrain = Self {
            blocks,
            tiles: Vec::new(),
            chunk_versions: Vec::new(),
            pristine: Arc::default(),
            cost_to_base: Arc::default(),
        };
        terrain.tiles = vec![Tile::Ground; terrain.size_tiles().element_product() as usize];
        terrain.chunk_versions = vec![0; terrain.size_chunks().element_product() as usize];
        terrain
    }

    /// Fills the two by two blocks from `corner` with one random material. Most obstacles lack
    /// one of the four blocks, and one of steel always lacks two opposite ones.
    fn add_obstacle(&mut self, corner: IVec2, rng: &mut SimRng) {
        let tile = OBSTACLE_TILES[rng.random_range(0..OBSTACLE_TILES.len())];
        let is_steel = tile == Tile::Steel;
        // The blocks are numbered from 0 to 3, so a higher gap leaves the obstacle whole.
        let gap_choices: usize = if is_steel { 4 } else { 6 };
        let gap = rng.random_range(0..gap_choices);

        for (number, block) in cells(corner, corner + 1).enumerate() {
            let is_gap = number == gap || (is_steel && number == 3 - gap);
            if !is_gap {
                self.fill_blocks(block, block, tile);
            }
        }
    }

    /// Puts the base in a clearing, behind a wall of brick.
    fn add_base(&mut self) {
        let base = self.base_block();
        self.fill_blocks(
            base - IVec2::new(3, 2),
            base + IVec2::new(3, 0),
            Tile::Ground,
        );
        self.fill_blocks(base - 1, base + IVec2::X, Tile::Brick);
        self.fill_blocks(base, base, Tile::Base);
    }

    /// Sets every tile of the blocks from `first` to `last` inclusive.
    fn fill_blocks(&mut self, first: IVec2, last: IVec2, tile: Tile) {
        for cell in cells(first * 2, last * 2 + 1) {
            self.set(cell, tile);
        }
    }

    /// For each block, the cost of the cheapest way to `goal`, by Dijkstra's algorithm.
    fn costs_to(&self, goal: IVec2) -> Vec<u32> {
        let mut costs = vec![UNREACHABLE; self.blocks.element_product() as usize];
        // Blocks are kept as arrays, since those can be ordered.
        let mut frontier = BinaryHeap::from([Reverse((0, goal.to_array()))]);

        while let Some(Reverse((cost, block))) = frontier.pop() {
            let block = IVec2::from(block);
            let Some(index) = index_in(self.blocks, block) else {
                continue;
            };
            if cost >= costs[index] {
                continue;
            }
            costs[index] = cost;

            for heading in Heading::ALL {
                let next = block + heading.step();
                if let Some(step_cost) = self.block(next).crossing_cost()
                    && let Some(next_index) = index_in(self.blocks, next)
                    && costs[next_index] == UNREACHABLE
                {
                    frontier.push(Reverse((cost + step_cost, next.to_array())));
                }
            }
        }
        costs
    }

    /// Undoes all damage.
    pub(super) fn rebuild(&mut self) {
        self.tiles.copy_from_slice(&self.pristine);
        for version in &mut self.chunk_versions {
            *version += 1;
        }
    }

    #[inline]
    fn size_tiles(&self) -> IVec2 {
        self.blocks * 2
    }

    #[inline]
    fn size_chunks(&self) -> IVec2 {
        self.size_tiles() / CHUNK_TILES + 1
    }

    /// The arena's width and height, in blocks.
    pub(super) fn blocks(&self) -> IVec2 {
        self.blocks
    }

    pub(super) fn bounds(&self) -> Aabb {
        Aabb::new(Vec2::ZERO, self.blocks.as_vec2() * BLOCK)
    }

    pub(super) fn base_block(&self) -> IVec2 {
        IVec2::new(self.blocks.x / 2, self.blocks.y - 1)
    }

    pub(super) fn base_center(&self) -> Vec2 {
        block_center(self.base_block())
    }

    pub(super) fn player_start(&self) -> Vec2 {
        block_center(self.base_block() - IVec2::new(3, 1))
    }

    /// The cost of the cheapest way from `block` to the base, in the undamaged arena.
    pub(super) fn cost_to_base(&self, block: IVec2) -> u32 {
        index_in(self.blocks, block).map_or(UNREACHABLE, |index| self.cost_to_base[index])
    }

    /// The tile at `cell`. Outside the arena all is steel.
    #[inline]
    pub(super) fn tile(&self, cell: IVec2) -> Tile {
        index_in(self.size_tiles(), cell).map_or(Tile::Steel, |index| self.tiles[index])
    }

    /// The tile of a block that stands most in the way.
    #[inline]
    pub(super) fn block(&self, block: IVec2) -> Tile {
        let Some(top_left) = index_in(self.size_tiles(), block * 2) else {
            return Tile::Steel;
        };
        let bottom_left = top_left + self.blocks.x as usize * 2;
        let top = self.tiles[top_left].max(self.tiles[top_left + 1]);
        let bottom = self.tiles[bottom_left].max(self.tiles[bottom_left + 1]);
        top.max(bottom)
    }

    /// Changes the tile at `cell`, if that is inside the arena.
    pub(super) fn set(&mut self, cell: IVec2, tile: Tile) {
        if let Some(index) = index_in(self.size_tiles(), cell)
            && let Some(chunk) = index_in(self.size_chunks(), cell / CHUNK_TILES)
        {
            self.tiles[index] = tile;
            self.chunk_versions[chunk] += 1;
        }
    }

    /// The first and last tile that `region` touches, at most one tile outside the arena.
    #[inline]
    pub(super) fn tiles_touching(&self, region: Aabb) -> (IVec2, IVec2) {
        let first = cell_at(region.min, TILE).min(self.size_tiles());
        let last = cell_at(region.max, TILE).min(self.size_tiles());
        (first, last)
    }

    /// Whether `bounds` touches any tile that stops tanks.
    #[inline]
    pub(super) fn stops_tank_at(&self, bounds: Aabb) -> bool {
        let (first, last) = self.tiles_touching(bounds);
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if self.tile(IVec2::new(x, y)).stops_tanks() {
                    return true;
                }
            }
        }
        false
    }

    /// A number that changes whenever a tile in `region` does.
    pub(super) fn version(&self, region: Aabb) -> u64 {
        let (first, last) = self.tiles_touching(region);
        let size_chunks = self.size_chunks();
        cells(first / CHUNK_TILES, last / CHUNK_TILES)
            .filter_map(|chunk| index_in(size_chunks, chunk))
            .map(|index| u64::from(self.chunk_versions[index]))
            .sum()
    }

    /// The share of `travel` after which a point from `start` meets a wall. It visits every
    /// tile on the way, so no speed can skip one.
    pub(super) fn cast(&self, start: Vec2, travel: Vec2) -> Option<f32> {
        let mut cell = cell_at(start, TILE);
        let step = travel.signum().as_ivec2();

        // For each axis, the share of `travel` at which the point next crosses a tile's edge.
        let edges_ahead = (cell + step.max(IVec2::ZERO)).as_vec2() * TILE;
        let is_still = travel.cmpeq(Vec2::ZERO);
        let mut crossings = Vec2::select(is_still, Vec2::INFINITY, (edges_ahead - start) / travel);

        let mut share = 0.0;
        while share <= 1.0 {
            if self.tile(cell).stops_shells() {
                return Some(share);
            }
            let axis = if crossings.y < crossings.x { 1 } else { 0 };
            share = crossings[axis];
            crossings[axis] += TILE / travel[axis].abs();
            cell[axis] += step[axis];
        }
        None
    }
}
