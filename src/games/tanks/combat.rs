//! Movement, and what hits what.

use super::entities::{
    Bonus, Event, Happening, Model, Pickup, SHELL_RADIUS, Shell, TANK_HALF_SIZE, Tank,
};
use super::terrain::{TILE, Tile, cells};
use super::{Phase, Tanks};
use crate::prelude::*;

/// The share of the way from `from` to `to` at which a point enters `target`.
fn entry(from: Vec2, to: Vec2, target: Aabb) -> Option<f32> {
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for axis in 0..2 {
        let (start, travel, min, max) = (
            from[axis],
            to[axis] - from[axis],
            target.min[axis],
            target.max[axis],
        );
        if travel != 0.0 {
            let (near, far) = ((min - start) / travel, (max - start) / travel);
            (enters, leaves) = (enters.max(near.min(far)), leaves.min(near.max(far)));
        } else if start < min || start > max {
            return None;
        }
    }
    (enters <= leaves).then_some(enters)
}

impl Tanks {
    pub(super) fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for tank in self.tanks.iter_mut() {
            (tank.moved, tank.blocked) = (Vec2::ZERO, false);
            if tank.driving {
                let (forward, reach) =
                    (tank.heading.vector(), (tank.speed * ticks).clamp(0.0, TILE));
                // Easing sideways onto a lane is what lets a tank turn into a gap its own width.
                let lane = (tank.position / TILE + 0.5).as_ivec2().as_vec2() * TILE;
                let ease = ((lane - tank.position) * forward.perp().abs())
                    .min(Vec2::splat(reach))
                    .max(Vec2::splat(-reach));
                let is_free = |step: Vec2| {
                    !self.terrain.stops_tank_at(Aabb::around(
                        tank.position + step,
                        Vec2::splat(TANK_HALF_SIZE),
                    ))
                };
                tank.blocked = !is_free(forward * reach + ease);
                tank.moved = if !tank.blocked {
                    forward * reach + ease
                } else if ease != Vec2::ZERO && is_free(ease) {
                    ease
                } else {
                    Vec2::ZERO
                };
                tank.position += tank.moved;
            }
        }
        for shell in self.shells.iter_mut().filter(|shell| !shell.at_wall) {
            // Lanes run along the seams between tiles, so both flanks of a shell are cast.
            let (travel, flank) = (
                shell.velocity * ticks,
                shell.velocity.perp().normalize_or_zero() * SHELL_RADIUS,
            );
            let hit = [flank, -flank]
                .into_iter()
                .filter_map(|flank| self.terrain.cast(shell.position + flank, travel))
                .reduce(f32::min);
            shell.position += travel * hit.unwrap_or(1.0);
            shell.at_wall = hit.is_some();
        }
        self.focus = self
            .tanks
            .get(self.player)
            .map_or(self.focus, |player| player.position);
    }

    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        // Marking first and moving after makes the order of the pairs irrelevant.
        for (a, b) in tick.space.pairs(self.tanks.iter().map(Tank::swept)).iter() {
            let apart = self.tanks[b as usize].position - self.tanks[a as usize].position;
            for (row, toward) in [(a, apart), (b, -apart)] {
                let tank = &mut self.tanks[row as usize];
                tank.blocked |= tank.driving && tank.heading.vector().dot(toward) > TANK_HALF_SIZE;
            }
        }
        for tank in self
            .tanks
            .iter_mut()
            .filter(|tank| tank.blocked && tank.heading.vector().dot(tank.moved) > 0.0)
        {
            tank.position -= std::mem::take(&mut tank.moved);
        }

        let nearest = &mut tick.scratch.nearest_hits;
        nearest.clear();
        nearest.reserve(self.tanks.len() * 2 + 32);
        nearest.resize(self.shells.len(), None);
        for (row, shell_row) in tick
            .space
            .pairs_with(self.shells.iter().map(Shell::swept))
            .iter()
        {
            let (shell, nearest) = (
                &self.shells[shell_row as usize],
                &mut nearest[shell_row as usize],
            );
            let share = entry(
                shell.from,
                shell.position,
                self.tanks[row as usize].bounds().grown(SHELL_RADIUS),
            );
            if let Some(share) = share.filter(|_| self.tanks.handle(row as usize) != shell.gunner)
                && nearest.is_none_or(|nearest| (share, row) < nearest)
            {
                *nearest = Some((share, row));
            }
        }
        for (row, &nearest) in nearest.iter().enumerate() {
            let shell = &mut self.shells[row];
            if let Some((share, _)) = nearest {
                shell.position = shell.from.lerp(shell.position, share);
            }
            shell.from = shell.position;
            if !shell.spent && (nearest.is_some() || shell.at_wall) {
                shell.spent = true;
                let shell = *shell;
                let (what, position) = match nearest {
                    Some((_, tank)) => self.strike_tank(&shell, tank as usize),
                    None => (self.strike_wall(&shell), shell.position),
                };
                self.events.spawn(Event {
                    what,
                    position,
                    tick: tick.number,
                });
            }
        }
    }

    fn strike_tank(&mut self, shell: &Shell, row: usize) -> (Happening, Vec2) {
        let tank = &mut self.tanks[row];
        if tank.model.is_enemy() == shell.gunner_model.is_enemy()
            || tank.shield_ticks > 0
            || tank.health == 0
        {
            return (Happening::Ricochet, shell.position);
        }
        tank.health -= 1;
        if tank.health > 0 {
            return (Happening::Ricochet, shell.position);
        }
        if shell.gunner_model == Model::Player && self.phase == Phase::Fighting {
            self.score += tank.model.points();
            self.kills_to_go = self.kills_to_go.saturating_sub(1);
            if let Some(&bonus) =
                [Bonus::Repair, Bonus::RapidFire, Bonus::Shield].get(self.rng.random_range(0..8))
            {
                self.pickups.spawn(Pickup {
                    bonus,
                    position: tank.position,
                    ticks_left: 720,
                });
            }
        }
        (Happening::Explosion, tank.position)
    }

    /// Damages a tank's width of wall, so that two shots open a way through one layer.
    fn strike_wall(&mut self, shell: &Shell) -> Happening {
        let forward = shell.velocity.normalize_or_zero();
        let (first, last) = self.terrain.span(Aabb::around(
            shell.position + forward * 2.0,
            forward.perp().abs() * (TANK_HALF_SIZE - 2.0) + 1.0,
        ));
        let mut outcome = Happening::Ricochet;
        for cell in cells(first, last) {
            let crumbled = match self.terrain.tile(cell) {
                Tile::Brick => Tile::CrackedBrick,
                Tile::CrackedBrick => Tile::Ground,
                Tile::Base if shell.gunner_model.is_enemy() && self.phase == Phase::Fighting => {
                    self.base_health = self.base_health.saturating_sub(1);
                    return Happening::Explosion;
                }
                _ => continue,
            };
            self.terrain.set(cell, crumbled);
            outcome = Happening::Rubble;
        }
        outcome
    }
}
