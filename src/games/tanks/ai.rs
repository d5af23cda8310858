//! How computer-driven tanks choose a way and when they fire.

use std::collections::VecDeque;
use std::ops::Range;

use super::Tanks;
use super::combat::Hit;
use super::entities::{Heading, Model, Tank};
use super::terrain::{BLOCK, Terrain, Tile, UNREACHABLE, block_at, block_center, index_in};
use crate::prelude::*;

const SIGHT_BLOCKS: i32 = 7;
/// Scouts hunt the player within this many blocks.
const HUNT_BLOCKS: i32 = 8;
/// The side of the square around the player in which scouts hunt.
const HUNT_SIDE_BLOCKS: i32 = 2 * HUNT_BLOCKS + 1;
/// Enemies whose way to the base costs less than this make for it. The others patrol.
const RAID_COST: u32 = 28;
/// Allies whose way to the base costs no more than this leave walls standing.
const SPARE_WALLS_COST: u32 = 8;

/// How far past the centre of a block a moving tank may turn, in world units.
const JUNCTION: Range<f32> = -2.0..9.0;
/// A tank keeps a heading that it has chosen for the time that it takes to drive this far.
const KEEP_HEADING_DISTANCE: f32 = BLOCK * 0.4;
/// A slower tank, which only an edit can make, counts as this fast.
const MIN_SPEED: f32 = 0.1;

/// Each choice of a heading rolls a die of this many sides.
const DIE_SIDES: usize = 16;
/// With a roll below this, a tank gives up shooting through a wall.
const GIVE_UP_BELOW: usize = 2;
/// With a roll below this, a tank turns at random.
const WANDER_BELOW: usize = 4;

/// Buffers that the systems reuse.
#[derive(Default)]
pub struct Scratch {
    /// For each shell, the first tank in its way.
    pub(super) nearest_hits: Vec<Option<Hit>>,
    /// For each block, a bit for each side that has a tank on it. Clear between ticks.
    occupants: Vec<u8>,
    hunt_map: HuntMap,
}

/// The bit of [`Scratch::occupants`] for the enemies' side, or for the player's.
fn side_bit(is_enemy: bool) -> u8 {
    1 << u8::from(is_enemy)
}

/// How many steps each block near the player is from the player, over open ground.
#[derive(Default)]
struct HuntMap {
    player_block: IVec2,
    /// A square of blocks with the player in the middle, row by row.
    steps: Vec<u32>,
    frontier: VecDeque<IVec2>,
}

impl HuntMap {
    /// Fills the map by a breadth-first search from the player.
    fn search_from(&mut self, player_block: IVec2, terrain: &Terrain) {
        let block_count = (HUNT_SIDE_BLOCKS * HUNT_SIDE_BLOCKS) as usize;
        self.player_block = player_block;
        self.steps.clear();
        self.steps.resize(block_count, UNREACHABLE);
        self.steps[block_count / 2] = 0;
        self.frontier.reserve(block_count);
        self.frontier.push_back(player_block);

        while let Some(block) = self.frontier.pop_front() {
            let steps = self.steps_from(block) + 1;
            for heading in Heading::ALL {
                let next = block + heading.step();
                if let Some(index) = self.index_of(next)
                    && self.steps[index] == UNREACHABLE
                    && !terrain.block(next).stops_tanks()
                {
                    self.steps[index] = steps;
                    self.frontier.push_back(next);
                }
            }
        }
    }

    #[inline]
    fn index_of(&self, block: IVec2) -> Option<usize> {
        let from_corner = block - self.player_block + HUNT_BLOCKS;
        index_in(IVec2::splat(HUNT_SIDE_BLOCKS), from_corner)
    }

    /// The steps from `block` to the player, or [`UNREACHABLE`].
    #[inline]
    fn steps_from(&self, block: IVec2) -> u32 {
        self.index_of(block)
            .map_or(UNREACHABLE, |index| self.steps[index])
    }
}

impl Scratch {
    fn mark_occupants(&mut self, tanks: &[Tank], terrain: &Terrain) {
        let blocks = terrain.blocks();
        self.occupants.resize(blocks.element_product() as usize, 0);
        for tank in tanks {
            let block = block_at(tank.position);
            // Trees hide a tank from the others as they do from the player.
            if let Some(index) = index_in(blocks, block)
                && terrain.block(block) != Tile::Trees
            {
                self.occupants[index] |= side_bit(tank.model.is_enemy());
            }
        }
    }

    fn clear_occupants(&mut self, tanks: &[Tank], terrain: &Terrain) {
        for tank in tanks {
            if let Some(index) = index_in(terrain.blocks(), block_at(tank.position)) {
                self.occupants[index] = 0;
            }
        }
    }

    /// Whether there is a clear line of sight to something worth a shell.
    #[inline]
    fn sees_target(&self, tank: &Tank, heading: Heading, terrain: &Terrain) -> bool {
        let is_enemy = tank.model.is_enemy();
        let mut block = block_at(tank.position);
        for _ in 0..SIGHT_BLOCKS {
            block += heading.step();
            let Some(index) = index_in(terrain.blocks(), block) else {
                break;
            };

            let tile = terrain.block(block);
            let occupants = self.occupants[index];
            if tile.stops_shells() || occupants != 0 {
                let holds_opponent = occupants & side_bit(!is_enemy) != 0;
                return holds_opponent || (is_enemy && tile == Tile::Base);
            }
        }
        false
    }
}

impl Tanks {
    /// The `ai` system: lets the computer-driven tanks whose turn it is steer and fire.
    pub(super) fn think(&mut self, tick: &mut Tick<'_, Self>) {
        let scratch = &mut *tick.scratch;
        scratch.mark_occupants(&self.tanks, &self.terrain);
        let player_block = block_at(self.focus);
        scratch.hunt_map.search_from(player_block, &self.terrain);

        // Turns are counted in runs of this system, so that time slicing leaves out no tank.
        let interval = tick.settings.ai_interval as usize;
        let runs_so_far = (tick.number / u64::from(tick.elapsed)) as usize;
        let first_row = runs_so_far % interval;
        for row in (first_row..self.tanks.len()).step_by(interval) {
            let tank = &mut self.tanks[row];
            if tank.model != Model::Player {
                drive(tank, &self.terrain, scratch, &mut self.rng);
            }
        }

        scratch.clear_occupants(&self.tanks, &self.terrain);

        if let Some(channel) = tick.channel("orders") {
            for tank in self.tanks.iter() {
                channel.arrow(tank.position, tank.position + tank.heading.vector() * BLOCK);
                if tank.blocked {
                    channel.label(tank.position, "blocked");
                }
            }
        }
    }
}

/// Decides whether a tank fires and, at a junction or an obstacle, where it goes next.
fn drive(tank: &mut Tank, terrain: &Terrain, scratch: &Scratch, rng: &mut SimRng) {
    let is_loaded = tank.reload_ticks == 0;
    tank.driving = true;
    tank.firing = is_loaded
        && (wants_to_dig(tank, terrain) || scratch.sees_target(tank, tank.heading, terrain));

    let center = block_center(block_at(tank.position));
    let past_center = (tank.position - center).dot(tank.heading.vector());
    let can_turn = JUNCTION.contains(&past_center) || tank.blocked;
    if tank.firing || tank.resolve_ticks > 0 || !can_turn {
        return;
    }

    let roll = rng.random_range(0..DIE_SIDES);
    if let Some(heading) = choose_heading(tank, terrain, scratch, roll) {
        tank.heading = heading;
    }
    tank.resolve_ticks = (KEEP_HEADING_DISTANCE / tank.speed.max(MIN_SPEED)) as u32;
}

/// Whether a tank is stopped by bricks that it may shoot its way through.
#[inline]
fn wants_to_dig(tank: &Tank, terrain: &Terrain) -> bool {
    if !tank.blocked {
        return false;
    }
    let block = block_at(tank.position);
    let tile_ahead = terrain.block(block + tank.heading.step());
    let may_dig = tank.model.is_enemy() || terrain.cost_to_base(block) > SPARE_WALLS_COST;
    may_dig && matches!(tile_ahead, Tile::Brick | Tile::CrackedBrick)
}

/// The heading that a tank should take, or `None` to keep the one that it has.
fn choose_heading(
    tank: &Tank,
    terrain: &Terrain,
    scratch: &Scratch,
    roll: usize,
) -> Option<Heading> {
    if tank.reload_ticks == 0 {
        for heading in Heading::ALL {
            if scratch.sees_target(tank, heading, terrain) {
                return Some(heading);
            }
        }
    }

    if wants_to_dig(tank, terrain) && roll >= GIVE_UP_BELOW {
        return None;
    }

    let block = block_at(tank.position);
    if tank.blocked || roll < WANDER_BELOW {
        let heading = Heading::ALL[roll % Heading::ALL.len()];
        let tile_ahead = terrain.block(block + heading.step());
        let can_cross = tile_ahead.crossing_cost().is_some();
        return if can_cross { Some(heading) } else { None };
    }

    let hunt_map = &scratch.hunt_map;
    if tank.model == Model::Scout && hunt_map.steps_from(block) != UNREACHABLE {
        cheapest_heading(block, |next| hunt_map.steps_from(next))
    } else if tank.model.is_enemy() && terrain.cost_to_base(block) < RAID_COST {
        cheapest_heading(block, |next| terrain.cost_to_base(next))
    } else {
        None
    }
}

/// The heading from `block` to its neighbour of the lowest `cost`.
fn cheapest_heading(block: IVec2, cost: impl Fn(IVec2) -> u32) -> Option<Heading> {
    Heading::ALL
        .into_iter()
        .min_by_key(|heading| cost(block + heading.step()))
}
