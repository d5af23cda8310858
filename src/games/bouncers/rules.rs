//! The systems, in the order in which they run.

use super::entities::{Ball, ENEMY_SPEED, Enemy};
use super::{Bouncers, COLORS, POINTER_RADIUS};
use crate::prelude::*;

/// The farthest that one collision moves a ball out of an enemy.
const MAX_BALL_PUSH: f32 = 2.0 * ENEMY_SPEED;
/// The pointer's trail takes the next colour this often.
const TRAIL_TICKS_PER_COLOR: usize = 4;

impl Bouncers {
    /// Follows the pointer, and pops the enemies under a click or a touch.
    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        self.ticks = self.ticks.wrapping_add(tick.elapsed);

        let [previous, _] = self.pointer;
        let current = tick.input.drag().or(tick.input.pointer).unwrap_or(previous);
        self.pointer = [current, previous];

        let Some(center) = tick.input.tap() else {
            return;
        };
        let reach = Circle {
            center,
            radius: POINTER_RADIUS,
        };
        for enemy in self.enemies.iter_mut() {
            if reach.touches_box(enemy.bounds()) {
                enemy.health = 0;
                self.score += 1;
            }
        }
    }

    /// Leaves a trail behind a moving pointer, and bursts each dead enemy before it is replaced.
    pub(super) fn update_effects(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        sparks.advance(moment.elapsed);

        let [current, previous] = self.pointer;
        if current != previous {
            let color_index = self.ticks as usize / TRAIL_TICKS_PER_COLOR % COLORS.len();
            let color = Color::hex(COLORS[color_index]).faded(0.7);
            sparks.burst(current, 3, 0.8, POINTER_RADIUS * 0.8, color);
        }

        for enemy in self.enemies.iter() {
            if enemy.health == 0 {
                sparks.burst(enemy.position, 20, 4.0, 8.0, enemy.breed.stats().color);
            }
        }
    }

    /// Replaces the dead enemies, moves everything, and bounces it off the walls.
    pub(super) fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for enemy in self.enemies.iter_mut() {
            if enemy.health == 0 {
                *enemy = Enemy::random(&mut self.rng, self.room);
            }
            enemy.position += enemy.velocity * ticks;
            enemy.velocity = bounce_within(self.room, enemy.bounds(), enemy.velocity);
        }
        for ball in self.balls.iter_mut() {
            ball.position += ball.velocity * ticks;
            ball.velocity = bounce_within(self.room, ball.bounds(), ball.velocity);
        }
    }

    /// Bounces the enemies off each other, and then the balls off the enemies.
    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let enemy_pairs = tick.space.pairs(self.enemies.iter().map(Enemy::bounds));
        for &(first_row, second_row) in enemy_pairs.sorted() {
            let first = self.enemies[first_row as usize];
            let second = self.enemies[second_row as usize];
            let push = separation(first.bounds(), second.bounds());
            bounce_enemy(&mut self.enemies[first_row as usize], push, second.damage);
            bounce_enemy(&mut self.enemies[second_row as usize], -push, first.damage);
        }

        let ball_pairs = tick.space.pairs_with(self.balls.iter().map(Ball::bounds));
        for &(enemy_row, ball_row) in ball_pairs.sorted() {
            let obstacle = self.enemies[enemy_row as usize].bounds();
            bounce_ball(&mut self.balls[ball_row as usize], obstacle);
        }
    }
}

/// Turns an enemy to go with `push`. It takes `damage` only if it had to turn.
fn bounce_enemy(enemy: &mut Enemy, push: Vec2, damage: u32) {
    let has_turned = rebound(&mut enemy.velocity, push);
    if has_turned {
        enemy.health = enemy.health.saturating_sub(damage);
    }
}

/// Turns a ball away from `obstacle` and moves it outwards, if the two touch.
fn bounce_ball(ball: &mut Ball, obstacle: Aabb) {
    if ball.circle().touches_box(obstacle) {
        let push = separation(ball.bounds(), obstacle);
        rebound(&mut ball.velocity, push);
        ball.position += push.clamp_length_max(MAX_BALL_PUSH);
    }
}

/// Turns `velocity` to go with `push` on its axis, and says whether it went against it.
fn rebound(velocity: &mut Vec2, push: Vec2) -> bool {
    let against = (*velocity * push).cmplt(Vec2::ZERO);
    *velocity = Vec2::select(against, -*velocity, *velocity);
    against.any()
}
