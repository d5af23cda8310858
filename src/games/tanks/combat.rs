//! What hits what, and the damage that it does.

use super::entities::{
    Bonus, Event, EventKind, Model, Pickup, SHELL_RADIUS, Shell, TANK_HALF_SIZE, Tank,
};
use super::terrain::{Tile, cells};
use super::{Phase, Tanks};
use crate::engine::Space;
use crate::prelude::*;

/// A kill by the player rolls a die of this many sides, and each bonus is on one side.
const BONUS_DIE_SIDES: usize = 8;
const BONUSES: [Bonus; 3] = [Bonus::Repair, Bonus::RapidFire, Bonus::Shield];
const PICKUP_LIFE_TICKS: u32 = 720;

/// Where a shell meets a tank. An earlier hit is the lesser, and the lower row breaks a tie.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Hit {
    /// How far along the shell's flight it is, from 0 to 1.
    share: f32,
    tank_row: u32,
}

/// What came of a shell striking something, and where.
struct Impact {
    kind: EventKind,
    position: Vec2,
}

/// The share of the way from `from` to `to` at which a point enters `target`.
fn entry_share(from: Vec2, to: Vec2, target: Aabb) -> Option<f32> {
    let mut enters = 0.0_f32;
    let mut leaves = 1.0_f32;
    for axis in 0..2 {
        let start = from[axis];
        let travel = to[axis] - start;
        if travel != 0.0 {
            let at_min = (target.min[axis] - start) / travel;
            let at_max = (target.max[axis] - start) / travel;
            enters = enters.max(at_min.min(at_max));
            leaves = leaves.min(at_min.max(at_max));
        } else if start < target.min[axis] || start > target.max[axis] {
            return None;
        }
    }
    if enters <= leaves { Some(enters) } else { None }
}

/// Marks a tank as blocked if it is driving into the one that lies `to_other` from it.
#[inline]
fn block_if_driving_into(tank: &mut Tank, to_other: Vec2) {
    tank.blocked |= tank.driving && tank.heading.vector().dot(to_other) > TANK_HALF_SIZE;
}

impl Tanks {
    /// The `collision` system: stops tanks that run into each other, and lets shells strike.
    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        self.stop_colliding_tanks(tick.space);

        if let Some(channel) = tick.channel("shots") {
            for shell in self.shells.iter() {
                channel.circle(shell.position, SHELL_RADIUS * 3.0);
            }
        }

        let nearest_hits = &mut tick.scratch.nearest_hits;
        self.find_nearest_hits(tick.space, nearest_hits);
        for (row, &hit) in nearest_hits.iter().enumerate() {
            self.resolve_shell(row, hit, tick.number);
        }
    }

    /// Takes back the last move of each tank that drove into another. It leaves the tanks
    /// indexed in `space`.
    fn stop_colliding_tanks(&mut self, space: &mut Space) {
        // Marking first and moving after makes the order of the pairs irrelevant.
        let pairs = space.pairs(self.tanks.iter().map(Tank::swept));
        for (a, b) in pairs.iter() {
            let a_to_b = self.tanks[b as usize].position - self.tanks[a as usize].position;
            block_if_driving_into(&mut self.tanks[a as usize], a_to_b);
            block_if_driving_into(&mut self.tanks[b as usize], -a_to_b);
        }

        for tank in self.tanks.iter_mut() {
            if tank.blocked && tank.heading.vector().dot(tank.moved) > 0.0 {
                tank.position -= tank.moved;
                tank.moved = Vec2::ZERO;
            }
        }
    }

    /// Fills `nearest_hits` with the first tank, if any, in the way of each shell.
    fn find_nearest_hits(&self, space: &mut Space, nearest_hits: &mut Vec<Option<Hit>>) {
        nearest_hits.clear();
        // Room for all the shells that these tanks keep in the air, so that it does not grow later.
        nearest_hits.reserve(self.tanks.len() * 2 + 32);
        nearest_hits.resize(self.shells.len(), None);

        let pairs = space.pairs_with(self.shells.iter().map(Shell::swept));
        for (tank_row, shell_row) in pairs.iter() {
            let shell = &self.shells[shell_row as usize];
            let target = self.tanks[tank_row as usize].bounds().grown(SHELL_RADIUS);
            let Some(share) = entry_share(shell.from, shell.position, target) else {
                continue;
            };
            if self.tanks.handle(tank_row as usize) == shell.gunner {
                continue;
            }

            let hit = Hit { share, tank_row };
            let nearest = &mut nearest_hits[shell_row as usize];
            if nearest.is_none_or(|nearest| hit < nearest) {
                *nearest = Some(hit);
            }
        }
    }

    /// Lets the shell in `row` strike the tank that it has hit, or else the wall that it is at.
    #[inline]
    fn resolve_shell(&mut self, row: usize, hit: Option<Hit>, tick: u64) {
        let shell = &mut self.shells[row];
        if let Some(hit) = hit {
            shell.position = shell.from.lerp(shell.position, hit.share);
        }
        shell.from = shell.position;

        let has_arrived = hit.is_some() || shell.at_wall;
        if shell.spent || !has_arrived {
            return;
        }
        shell.spent = true;

        let shell = *shell;
        let impact = match hit {
            Some(hit) => self.strike_tank(&shell, hit.tank_row as usize),
            None => Impact {
                kind: self.strike_wall(&shell),
                position: shell.position,
            },
        };
        self.events.spawn(Event {
            what: impact.kind,
            position: impact.position,
            tick,
        });
    }

    /// Damages the tank in `row`, unless it is a friend, has a shield or is already destroyed.
    fn strike_tank(&mut self, shell: &Shell, row: usize) -> Impact {
        let ricochet = Impact {
            kind: EventKind::Ricochet,
            position: shell.position,
        };
        let tank = &mut self.tanks[row];
        let is_friend = tank.model.is_enemy() == shell.gunner_model.is_enemy();
        if is_friend || tank.shield_ticks > 0 || tank.health == 0 {
            return ricochet;
        }

        tank.health -= 1;
        if tank.health > 0 {
            return ricochet;
        }

        let victim = *tank;
        if shell.gunner_model == Model::Player && self.phase == Phase::Fighting {
            self.reward_kill(&victim);
        }
        Impact {
            kind: EventKind::Explosion,
            position: victim.position,
        }
    }

    /// Counts a kill by the player, and sometimes leaves a pickup where the victim stood.
    fn reward_kill(&mut self, victim: &Tank) {
        self.score += victim.model.points();
        self.kills_to_go = self.kills_to_go.saturating_sub(1);

        let roll = self.rng.random_range(0..BONUS_DIE_SIDES);
        if let Some(&bonus) = BONUSES.get(roll) {
            self.pickups.spawn(Pickup {
                bonus,
                position: victim.position,
                ticks_left: PICKUP_LIFE_TICKS,
            });
        }
    }

    /// Damages a tank's width of wall, so that two shots open a way through one layer.
    fn strike_wall(&mut self, shell: &Shell) -> EventKind {
        // A thin strip just inside the wall, across the shell's flight.
        let forward = shell.velocity.normalize_or_zero();
        let strip_center = shell.position + forward * 2.0;
        let strip_half_size = forward.perp().abs() * (TANK_HALF_SIZE - 2.0) + 1.0;
        let strip = Aabb::around(strip_center, strip_half_size);

        let can_harm_base = shell.gunner_model.is_enemy() && self.phase == Phase::Fighting;
        let mut outcome = EventKind::Ricochet;
        let (first, last) = self.terrain.tiles_touching(strip);
        for cell in cells(first, last) {
            let crumbled = match self.terrain.tile(cell) {
                Tile::Brick => Tile::CrackedBrick,
                Tile::CrackedBrick => Tile::Ground,
                Tile::Base if can_harm_base => {
                    self.base_health = self.base_health.saturating_sub(1);
                    return EventKind::Explosion;
                }
                _ => continue,
            };
            self.terrain.set(cell, crumbled);
            outcome = EventKind::Rubble;
        }
        outcome
    }
}
