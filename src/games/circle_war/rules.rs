//! The systems, in the order in which they run.

use std::f32::consts::TAU;
use std::ops::Range;

use super::{AGAIN, Act, Body, CircleWar, GUN, INTRO_TICKS, LAST_LEVEL, Removal, draw};
use crate::games::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

/// A game that has ended cannot be restarted for this long, so that a last shot does not do it.
const RESTART_DELAY_TICKS: u32 = 30;
/// Under deferred removal, the dead are swept up this often.
const SWEEP_TICKS: u64 = 60;
/// A kill scores this many points, times the level.
const POINTS_PER_KILL: u32 = 10;

const COOLDOWN_TICKS: u32 = 9;
/// How far from the middle of the gun a bullet starts.
const MUZZLE_DISTANCE: f32 = 34.0;
/// A bullet's speed in the usual field, in units a tick.
const BULLET_SPEED: f32 = 9.0;
const BULLET_RADIUS: f32 = 4.0;
const BULLET_HEALTH: u32 = 1;
/// A bullet dies this far outside the field.
const BULLET_EDGE_MARGIN: f32 = 20.0;

/// In this time, `entities * (BASE_SPAWN_RATE + level)` enemies arrive.
const SPAWN_PERIOD_TICKS: f32 = 3200.0;
const BASE_SPAWN_RATE: u32 = 5;
const ENEMY_BASE_RADIUS: f32 = 9.0;
const ENEMY_RADIUS_PER_HEALTH: f32 = 6.0;
const ENEMY_EXTRA_RADIUS: Range<f32> = 0.0..4.0;
/// An enemy's speed in the usual field, in units a tick, before the level adds to it.
const ENEMY_BASE_SPEED: Range<f32> = 0.6..1.0;
const ENEMY_SPEED_PER_LEVEL: f32 = 0.08;

/// An enemy and a bullet that touch.
#[derive(Clone, Copy)]
pub struct Hit {
    enemy_row: usize,
    bullet_row: usize,
}

impl CircleWar {
    /// Makes a body with the next id.
    fn new_body(&mut self, position: Vec2, velocity: Vec2, radius: f32, health: u32) -> Body {
        self.next_id += 1;
        Body {
            id: self.next_id,
            position,
            velocity,
            radius,
            health,
        }
    }

    /// Begins the tick, and lets the player pause, restart, aim and fire.
    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        self.stage.ticks += tick.elapsed;
        self.fallen.truncate(0);

        let input = tick.input;
        match self.stage.scene() {
            Act::Fighting if input.pressed(Key::P) => self.go_to(Act::Paused),
            Act::Fighting => self.control_gun(&input, tick.elapsed),
            Act::Paused => {
                if input.pressed(Key::P) {
                    self.go_to(Act::Fighting);
                    // Skip the level's banner.
                    self.stage.ticks = INTRO_TICKS;
                }
            }
            Act::Won | Act::Lost => {
                let wants_restart = input.pressed(Key::Enter) || AGAIN.is_tapped(&input);
                if wants_restart && self.stage.ticks > RESTART_DELAY_TICKS {
                    self.go_to(Act::Fighting);
                }
            }
        }
    }

    /// Aims the gun at the pointer, and fires it if it has cooled down and the trigger is held.
    fn control_gun(&mut self, input: &Input, elapsed_ticks: u32) {
        if let Some(target) = input.drag().or(input.pointer) {
            self.aim = target.try_normalize().unwrap_or(self.aim);
        }

        self.cooldown_ticks = self.cooldown_ticks.saturating_sub(elapsed_ticks);
        let is_trigger_held = input.drag().is_some() || input.held(Key::Space);
        if self.cooldown_ticks == 0 && is_trigger_held {
            self.fire();
        }
    }

    /// Fires a bullet from each barrel. In a larger field the gun has a ring of barrels, one for
    /// each usual field's worth of area.
    fn fire(&mut self) {
        self.cooldown_ticks = COOLDOWN_TICKS;
        let barrels = (self.scale * self.scale).round().max(1.0);
        for barrel in 0..barrels as u32 {
            let direction = portable::from_angle(barrel as f32 / barrels * TAU).rotate(self.aim);
            let position = direction * MUZZLE_DISTANCE;
            let velocity = direction * BULLET_SPEED * self.scale.sqrt();
            let bullet = self.new_body(position, velocity, BULLET_RADIUS, BULLET_HEALTH);
            self.bullets.spawn(bullet);
        }
    }

    /// Sends in the enemies that are due in this tick.
    pub(super) fn spawn(&mut self, tick: &mut Tick<'_, Self>) {
        if self.stage.scene() != Act::Fighting {
            return;
        }

        let rate = BASE_SPAWN_RATE + self.level;
        self.enemies_owed +=
            (tick.settings.entities * tick.elapsed * rate) as f32 / SPAWN_PERIOD_TICKS;
        for _ in 0..self.enemies_owed as u32 {
            self.spawn_enemy();
        }
        self.enemies_owed = self.enemies_owed.fract();
    }

    /// Adds an enemy just outside the field, on its way to the gun.
    fn spawn_enemy(&mut self) {
        let outwards = portable::from_angle(self.rng.random_range(0.0..TAU));
        let health = self.rng.random_range(1..=self.level.div_ceil(2));
        let extra_radius = self.rng.random_range(ENEMY_EXTRA_RADIUS);
        let base_speed = self.rng.random_range(ENEMY_BASE_SPEED);

        let radius = ENEMY_BASE_RADIUS + ENEMY_RADIUS_PER_HEALTH * health as f32 + extra_radius;
        let speed = base_speed + ENEMY_SPEED_PER_LEVEL * self.level as f32;
        let distance_to_edge = ((self.field().max + radius) / outwards.abs()).min_element();
        let position = outwards * distance_to_edge;
        let velocity = -outwards * speed * self.scale;

        let enemy = self.new_body(position, velocity, radius, health);
        self.enemies.spawn(enemy);
    }

    /// Moves the living, and kills the bullets that have left the field.
    pub(super) fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = if self.stage.scene() == Act::Fighting {
            tick.elapsed as f32
        } else {
            0.0
        };
        move_living(&mut self.enemies, ticks);
        move_living(&mut self.bullets, ticks);

        let reach = self.field().grown(BULLET_EDGE_MARGIN);
        for bullet in self.bullets.iter_mut() {
            if !reach.contains(bullet.position) {
                bullet.health = 0;
            }
        }
    }

    /// Lets bullets hit enemies and enemies hit the gun, which may end the level or the game.
    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        tick.space.index(self.enemies.iter().map(living_bounds));
        let candidates = tick
            .space
            .pairs_with(self.bullets.iter().map(living_bounds));
        if self.stage.scene() != Act::Fighting {
            return;
        }

        self.find_hits(candidates.iter(), tick.scratch);
        for &hit in tick.scratch.iter() {
            self.apply_hit(hit);
        }
        self.damage_gun();
        self.end_level_if_decided();
    }

    /// Fills `hits` with those of the candidate rows of an enemy and a bullet that touch, by id.
    fn find_hits(&self, candidates: impl Iterator<Item = (u32, u32)>, hits: &mut Vec<Hit>) {
        hits.clear();
        hits.reserve(self.bullets.stats().capacity);
        for (enemy_row, bullet_row) in candidates {
            let hit = Hit {
                enemy_row: enemy_row as usize,
                bullet_row: bullet_row as usize,
            };
            let enemy = self.enemies[hit.enemy_row].circle();
            let bullet = self.bullets[hit.bullet_row].circle();
            if enemy.touches(bullet) {
                hits.push(hit);
            }
        }
        hits.sort_unstable_by_key(|hit| {
            (
                self.enemies[hit.enemy_row].id,
                self.bullets[hit.bullet_row].id,
            )
        });
    }

    /// Spends the bullet on the enemy, unless an earlier hit has killed either.
    fn apply_hit(&mut self, hit: Hit) {
        let enemy = &mut self.enemies[hit.enemy_row];
        let bullet = &mut self.bullets[hit.bullet_row];
        if !enemy.is_alive() || !bullet.is_alive() {
            return;
        }

        enemy.health -= 1;
        bullet.health = 0;
        if !enemy.is_alive() {
            self.score = self.score.saturating_add(POINTS_PER_KILL * self.level);
            self.kills_to_go = self.kills_to_go.saturating_sub(1);
            self.fallen.spawn(*enemy);
        }
    }

    /// Kills each enemy that has reached the gun, at the cost of one of the player's health.
    fn damage_gun(&mut self) {
        for enemy in self.enemies.iter_mut() {
            if enemy.is_alive() && has_reached_gun(enemy) {
                enemy.health = 0;
                self.health = self.health.saturating_sub(1);
            }
        }
    }

    fn end_level_if_decided(&mut self) {
        if self.health == 0 {
            self.go_to(Act::Lost);
        } else if self.kills_to_go == 0 && self.level == LAST_LEVEL {
            self.go_to(Act::Won);
        } else if self.kills_to_go == 0 {
            self.begin_level(self.level + 1);
        }
    }

    /// Removes the dead when the `removal` knob says so, and counts those that remain.
    pub(super) fn clean_up(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.settings.removal == Removal::Immediate || tick.number.is_multiple_of(SWEEP_TICKS) {
            self.enemies.retain(|enemy| enemy.is_alive());
            self.bullets.retain(|bullet| bullet.is_alive());
        }

        let dead = count_dead(&self.enemies) + count_dead(&self.bullets);
        tick.counters.set("dead", dead as f64);
    }

    /// Bursts the enemies that have just died, and plays this tick's sounds.
    pub(super) fn update_effects(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        sparks.advance(moment.elapsed);
        for enemy in self.fallen.iter() {
            let color = draw::enemy_color(enemy);
            sparks.burst(enemy.position, 18, 4.0, enemy.radius / 3.5, color);
        }

        if let Some(enemy) = self.fallen.first() {
            let pan = enemy.position.x / self.field().max.x;
            moment.play(&HIT, 0.7, pan);
        }

        let has_just_begun = self.stage.ticks == 0;
        let has_just_fired = self.cooldown_ticks == COOLDOWN_TICKS;
        match self.stage.scene() {
            Act::Lost if has_just_begun => moment.play(&EXPLOSION, 1.0, 0.0),
            Act::Won | Act::Fighting if has_just_begun => moment.play(&POINT, 0.8, 0.0),
            Act::Fighting if has_just_fired => moment.play(&SHOT, 0.3, 0.0),
            _ => {}
        }
    }
}

fn move_living(bodies: &mut [Body], ticks: f32) {
    for body in bodies {
        if body.is_alive() {
            body.position += body.velocity * ticks;
        }
    }
}

/// A body's box for the broad phase. The dead keep their rows, with a box that overlaps nothing.
fn living_bounds(body: &Body) -> Aabb {
    if body.is_alive() {
        body.bounds()
    } else {
        Aabb::EMPTY
    }
}

/// Whether an enemy touches the gun, or has jumped over it and is moving away.
fn has_reached_gun(enemy: &Body) -> bool {
    enemy.circle().touches(GUN) || enemy.position.dot(enemy.velocity) > 0.0
}

fn count_dead(bodies: &[Body]) -> usize {
    bodies.iter().filter(|body| !body.is_alive()).count()
}
