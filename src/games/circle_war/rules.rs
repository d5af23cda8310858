//! The systems, in the order in which they run.

use super::{AGAIN, Act, Body, CircleWar, GUN, INTRO_TICKS, LAST_LEVEL, Removal, draw};
use crate::games::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

const COOLDOWN_TICKS: u32 = 9;
const BULLET_SPEED: f32 = 9.0;
const SWEEP_TICKS: u64 = 60;

impl CircleWar {
    fn body(&mut self, position: Vec2, velocity: Vec2, radius: f32, health: u32) -> Body {
        self.next_id += 1;
        Body {
            id: self.next_id,
            position,
            velocity,
            radius,
            health,
        }
    }

    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let input = tick.input;
        self.stage.ticks += tick.elapsed;
        self.fallen.truncate(0);
        let is_restarted = input.pressed(Key::Enter) || AGAIN.is_tapped(&input);
        match self.stage.scene() {
            Act::Fighting if input.pressed(Key::P) => self.go_to(Act::Paused),
            Act::Paused if input.pressed(Key::P) => {
                self.go_to(Act::Fighting);
                self.stage.ticks = INTRO_TICKS;
            }
            Act::Won | Act::Lost if is_restarted && self.stage.ticks > 30 => {
                self.go_to(Act::Fighting)
            }
            Act::Fighting => {
                self.aim = input
                    .drag()
                    .or(input.pointer)
                    .and_then(Vec2::try_normalize)
                    .unwrap_or(self.aim);
                self.cooldown_ticks = self.cooldown_ticks.saturating_sub(tick.elapsed);
                if self.cooldown_ticks == 0 && (input.drag().is_some() || input.held(Key::Space)) {
                    self.fire();
                }
            }
            _ => {}
        }
    }

    /// In a larger war the gun has a ring of barrels, one for each usual field.
    fn fire(&mut self) {
        self.cooldown_ticks = COOLDOWN_TICKS;
        let barrels = self.scale.powi(2).round().max(1.0);
        for barrel in 0..barrels as u32 {
            let heading =
                Vec2::from_angle(barrel as f32 / barrels * std::f32::consts::TAU).rotate(self.aim);
            let bullet = self.body(
                heading * 34.0,
                heading * BULLET_SPEED * self.scale.sqrt(),
                4.0,
                1,
            );
            self.bullets.spawn(bullet);
        }
    }

    pub(super) fn spawn(&mut self, tick: &mut Tick<'_, Self>) {
        if self.stage.scene() != Act::Fighting {
            return;
        }
        self.enemies_owed +=
            (tick.settings.entities * tick.elapsed * (5 + self.level)) as f32 / 3200.0;
        for _ in 0..self.enemies_owed as u32 {
            let (side, health) = (
                Vec2::from_angle(self.rng.random_range(0.0..std::f32::consts::TAU)),
                self.rng.random_range(1..=self.level.div_ceil(2)),
            );
            let radius = 9.0 + 6.0 * health as f32 + self.rng.random_range(0.0..4.0);
            let (edge, speed) = (
                side * ((self.field().max + radius) / side.abs()).min_element(),
                self.rng.random_range(0.6..1.0) + 0.08 * self.level as f32,
            );
            let enemy = self.body(edge, -side * speed * self.scale, radius, health);
            self.enemies.spawn(enemy);
        }
        self.enemies_owed = self.enemies_owed.fract();
    }

    pub(super) fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        let (reach, ticks) = (
            self.field().grown(20.0),
            if self.stage.scene() == Act::Fighting {
                tick.elapsed as f32
            } else {
                0.0
            },
        );
        self.enemies
            .iter_mut()
            .chain(&mut *self.bullets)
            .filter(|body| body.is_alive())
            .for_each(|body| body.position += body.velocity * ticks);
        self.bullets
            .iter_mut()
            .filter(|bullet| !reach.contains(bullet.position))
            .for_each(|bullet| bullet.health = 0);
    }

    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        // The dead keep their rows, with a box that overlaps nothing.
        let bounds = |body: &Body| {
            if body.is_alive() {
                body.bounds()
            } else {
                Aabb::EMPTY
            }
        };
        tick.space.index(self.enemies.iter().map(bounds));
        let near = tick
            .space
            .pairs_with(self.bullets.iter().map(bounds))
            .iter()
            .map(|(enemy, bullet)| (enemy as usize, bullet as usize));
        if self.stage.scene() != Act::Fighting {
            return;
        }
        let hits = &mut *tick.scratch;
        hits.clear();
        hits.reserve(self.bullets.stats().capacity);
        hits.extend(near.filter(|&(enemy, bullet)| {
            self.enemies[enemy]
                .circle()
                .touches(self.bullets[bullet].circle())
        }));
        hits.sort_unstable_by_key(|&(enemy, bullet)| {
            (self.enemies[enemy].id, self.bullets[bullet].id)
        });
        for &(enemy, bullet) in &*hits {
            let (enemy, bullet) = (&mut self.enemies[enemy], &mut self.bullets[bullet]);
            if enemy.is_alive() && bullet.is_alive() {
                (enemy.health, bullet.health) = (enemy.health - 1, 0);
                if !enemy.is_alive() {
                    (self.score, self.kills_to_go) = (
                        self.score.saturating_add(10 * self.level),
                        self.kills_to_go.saturating_sub(1),
                    );
                    self.fallen.spawn(*enemy);
                }
            }
        }
        for enemy in self.enemies.iter_mut().filter(|enemy| {
            enemy.is_alive()
                && (enemy.circle().touches(GUN) || enemy.position.dot(enemy.velocity) > 0.0)
        }) {
            (enemy.health, self.health) = (0, self.health.saturating_sub(1));
        }
        match (self.health, self.kills_to_go) {
            (0, _) => self.go_to(Act::Lost),
            (_, 0) if self.level == LAST_LEVEL => self.go_to(Act::Won),
            (_, 0) => self.begin_level(self.level + 1),
            _ => {}
        }
    }

    pub(super) fn clean_up(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.settings.removal == Removal::Immediate || tick.number.is_multiple_of(SWEEP_TICKS) {
            [&mut self.enemies, &mut self.bullets]
                .into_iter()
                .for_each(|pool| pool.retain(|body| body.is_alive()));
        }
        tick.counters.set(
            "dead",
            self.enemies
                .iter()
                .chain(&*self.bullets)
                .filter(|body| !body.is_alive())
                .count() as f64,
        );
    }

    pub(super) fn react(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        sparks.advance(moment.elapsed);
        self.fallen.iter().for_each(|enemy| {
            sparks.burst(
                enemy.position,
                18,
                4.0,
                enemy.radius / 3.5,
                draw::color_of(enemy),
            )
        });
        self.fallen
            .first()
            .into_iter()
            .for_each(|enemy| moment.play(&HIT, 0.7, enemy.position.x / self.field().max.x));
        match self.stage.scene() {
            Act::Lost if self.stage.ticks == 0 => moment.play(&EXPLOSION, 1.0, 0.0),
            Act::Won | Act::Fighting if self.stage.ticks == 0 => moment.play(&POINT, 0.8, 0.0),
            Act::Fighting if self.cooldown_ticks == COOLDOWN_TICKS => moment.play(&SHOT, 0.3, 0.0),
            _ => {}
        }
    }
}
