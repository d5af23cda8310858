//! How tanks and shells move through the terrain.

use super::Tanks;
use super::entities::{SHELL_RADIUS, Shell, Tank};
use super::terrain::{TILE, Terrain};
use crate::prelude::*;

impl Tanks {
    /// The `physics` system: moves everything as far as the walls allow.
    pub(super) fn move_tanks_and_shells(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for tank in self.tanks.iter_mut() {
            tank.moved = Vec2::ZERO;
            tank.blocked = false;
            if tank.driving {
                move_tank(tank, &self.terrain, ticks);
            }
        }

        for shell in self.shells.iter_mut() {
            if !shell.at_wall {
                move_shell(shell, &self.terrain, ticks);
            }
        }

        if let Some(player) = self.tanks.get(self.player) {
            self.focus = player.position;
        }
    }
}

/// Drives a tank forward, or marks it as blocked if a wall is in the way.
#[inline]
fn move_tank(tank: &mut Tank, terrain: &Terrain, ticks: f32) {
    let forward = tank.heading.vector();
    let reach = (tank.speed * ticks).clamp(0.0, TILE);

    // Easing sideways onto a lane is what lets a tank turn into a gap its own width.
    let nearest_lane = (tank.position / TILE + 0.5).as_ivec2().as_vec2() * TILE;
    let to_lane = (nearest_lane - tank.position) * forward.perp().abs();
    let side_step = to_lane.min(Vec2::splat(reach)).max(Vec2::splat(-reach));
    let full_step = forward * reach + side_step;

    let is_free = |step: Vec2| !terrain.stops_tank_at(Tank::bounds_at(tank.position + step));
    tank.blocked = !is_free(full_step);
    tank.moved = if !tank.blocked {
        full_step
    } else if side_step != Vec2::ZERO && is_free(side_step) {
        side_step
    } else {
        Vec2::ZERO
    };
    tank.position += tank.moved;
}

/// Flies a shell on, and stops it at the first wall.
#[inline]
fn move_shell(shell: &mut Shell, terrain: &Terrain, ticks: f32) {
    let travel = shell.velocity * ticks;

    // Lanes run along the seams between tiles, so both flanks of a shell are cast.
    let flank = shell.velocity.perp().normalize_or_zero() * SHELL_RADIUS;
    let share_to_wall = [flank, -flank]
        .into_iter()
        .filter_map(|flank| terrain.cast(shell.position + flank, travel))
        .reduce(f32::min);

    shell.position += travel * share_to_wall.unwrap_or(1.0);
    shell.at_wall = share_to_wall.is_some();
}
