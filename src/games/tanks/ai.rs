//! How computer-driven tanks choose a way and when they fire.

use std::collections::VecDeque;

use super::Tanks;
use super::entities::{Heading, Model, Tank};
use super::terrain::{BLOCK, Terrain, Tile, block_at, block_center, index_in};
use crate::prelude::*;

const SIGHT_BLOCKS: i32 = 7;
/// Scouts hunt the player within this many blocks.
const HUNT_BLOCKS: i32 = 8;
const HUNT_SIDE: i32 = 2 * HUNT_BLOCKS + 1;
/// Enemies further from the base than this patrol instead.
const RAID_COST: u32 = 28;

/// Buffers that the systems reuse.
#[derive(Default)]
pub struct Scratch {
    /// For each shell, how far along its flight it meets which tank.
    pub(super) nearest_hits: Vec<Option<(f32, u32)>>,
    /// For each block, a bit for each side that has a tank on it. Clear between ticks.
    occupants: Vec<u8>,
    steps_to_player: Vec<u32>,
    frontier: VecDeque<IVec2>,
}

fn side_bit(is_enemy: bool) -> u8 {
    1 << u8::from(is_enemy)
}

impl Scratch {
    /// A breadth-first search of the open ground around the player.
    fn find_ways_to(&mut self, player: IVec2, terrain: &Terrain) {
        self.steps_to_player.clear();
        self.steps_to_player
            .resize((HUNT_SIDE * HUNT_SIDE) as usize, u32::MAX);
        self.steps_to_player[(HUNT_SIDE * HUNT_SIDE / 2) as usize] = 0;
        self.frontier.reserve(self.steps_to_player.len());
        self.frontier.push_back(IVec2::ZERO);
        while let Some(offset) = self.frontier.pop_front() {
            let steps = self.steps_from(offset) + 1;
            for next in Heading::ALL.map(|heading| offset + heading.step()) {
                if let Some(index) = index_in(IVec2::splat(HUNT_SIDE), next + HUNT_BLOCKS)
                    && self.steps_to_player[index] == u32::MAX
                    && !terrain.block(player + next).stops_tanks()
                {
                    self.steps_to_player[index] = steps;
                    self.frontier.push_back(next);
                }
            }
        }
    }

    fn steps_from(&self, offset: IVec2) -> u32 {
        index_in(IVec2::splat(HUNT_SIDE), offset + HUNT_BLOCKS)
            .map_or(u32::MAX, |index| self.steps_to_player[index])
    }

    /// Whether there is a clear line of sight to something worth a shell.
    #[inline]
    fn sees_target(&self, tank: &Tank, heading: Heading, terrain: &Terrain) -> bool {
        let mut block = block_at(tank.position);
        for _ in 0..SIGHT_BLOCKS {
            block += heading.step();
            let Some(index) = index_in(terrain.blocks(), block) else {
                break;
            };
            let tile = terrain.block(block);
            if tile.stops_shells() || self.occupants[index] != 0 {
                return self.occupants[index] & side_bit(!tank.model.is_enemy()) != 0
                    || tile == Tile::Base && tank.model.is_enemy();
            }
        }
        false
    }
}

impl Tanks {
    pub(super) fn think(&mut self, tick: &mut Tick<'_, Self>) {
        let (scratch, blocks) = (&mut *tick.scratch, self.terrain.blocks());
        scratch
            .occupants
            .resize(blocks.element_product() as usize, 0);
        let place = |tank: &Tank| index_in(blocks, block_at(tank.position));
        for tank in self.tanks.iter() {
            // Trees hide a tank from the others as they do from the player.
            if let Some(index) =
                place(tank).filter(|_| self.terrain.block(block_at(tank.position)) != Tile::Trees)
            {
                scratch.occupants[index] |= side_bit(tank.model.is_enemy());
            }
        }
        scratch.find_ways_to(block_at(self.focus), &self.terrain);

        let interval = tick.settings.ai_interval as usize;
        let turn = (tick.number / u64::from(tick.elapsed)) as usize % interval;
        for row in (turn..self.tanks.len()).step_by(interval) {
            if self.tanks[row].model != Model::Player {
                self.drive(row, scratch);
            }
        }
        self.tanks
            .iter()
            .filter_map(place)
            .for_each(|index| scratch.occupants[index] = 0);
    }

    fn drive(&mut self, row: usize, scratch: &Scratch) {
        let (tank, terrain) = (&mut self.tanks[row], &self.terrain);
        let block = block_at(tank.position);
        let is_loaded = tank.reload_ticks == 0;
        let is_digging = tank.blocked
            && matches!(
                terrain.block(block + tank.heading.step()),
                Tile::Brick | Tile::CrackedBrick
            );
        let may_dig = tank.model.is_enemy() || terrain.cost_to_base(block) > 8;
        tank.driving = true;
        tank.firing = is_loaded
            && (is_digging && may_dig || scratch.sees_target(tank, tank.heading, terrain));
        let past_center = (tank.position - block_center(block)).dot(tank.heading.vector());
        let is_at_junction = (-2.0..9.0).contains(&past_center);
        if tank.firing || tank.resolve_ticks > 0 || !(is_at_junction || tank.blocked) {
            return;
        }

        let downhill = |cost: &dyn Fn(IVec2) -> u32| {
            Heading::ALL
                .into_iter()
                .min_by_key(|heading| cost(block + heading.step()))
        };
        let to_player = |block: IVec2| scratch.steps_from(block - block_at(self.focus));
        let whim = self.rng.random_range(0..16);
        let chosen = if let Some(heading) = Heading::ALL
            .into_iter()
            .find(|&heading| is_loaded && scratch.sees_target(tank, heading, terrain))
        {
            Some(heading)
        } else if is_digging && may_dig && whim > 1 {
            None
        } else if tank.blocked || whim < 4 {
            Some(Heading::ALL[whim % 4]).filter(|heading| {
                terrain
                    .block(block + heading.step())
                    .crossing_cost()
                    .is_some()
            })
        } else if tank.model == Model::Scout && to_player(block) != u32::MAX {
            downhill(&to_player)
        } else if tank.model.is_enemy() && terrain.cost_to_base(block) < RAID_COST {
            downhill(&|block| terrain.cost_to_base(block))
        } else {
            None
        };
        tank.heading = chosen.unwrap_or(tank.heading);
        tank.resolve_ticks = (BLOCK * 0.4 / tank.speed.max(0.1)) as u32;
    }
}
