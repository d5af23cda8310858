//! Input, waves, lives and reinforcements.

use super::entities::{Bonus, Event, Happening, Heading, Model, Shell, Tank};
use super::terrain::block_center;
use super::{LAST_WAVE, Phase, Settings, Tanks, USUAL_ENTITIES};
use crate::prelude::*;

const RESPAWN_TICKS: u32 = 90;
/// Longer than any declared period of the systems that read events.
const EVENT_LIFE_TICKS: u64 = 8;
/// A shot in the last moment of a battle must not skip its ending.
pub(super) const MIN_ENDING_TICKS: u32 = 90;
const SAFE_DISTANCE: f32 = 340.0;

impl Tanks {
    pub(super) fn start_battle(&mut self, settings: &Settings) {
        self.terrain.rebuild();
        self.tanks.truncate(0);
        self.shells.truncate(0);
        self.pickups.truncate(0);
        (self.phase, self.lives, self.base_health, self.score) = (Phase::Fighting, 3, 6, 0);
        self.start_wave(1);
        self.spawn_player();
        self.reinforce(settings, usize::MAX);
    }

    fn start_wave(&mut self, wave: u32) {
        (self.wave, self.kills_to_go, self.phase_ticks) = (wave, 4 + 2 * wave, 0);
    }

    fn spawn_player(&mut self) {
        self.player = self
            .tanks
            .spawn(Tank::new(Model::Player, self.terrain.player_start()))
            .unwrap_or_default();
    }

    /// Brings in up to `most` tanks. Arenas beyond the usual size get allies too, so that
    /// there is fighting all over them.
    fn reinforce(&mut self, settings: &Settings, most: usize) {
        let wanted = (settings.entities * settings.crowding) as usize;
        let present = self.tanks.len() - usize::from(self.tanks.get(self.player).is_some());
        let missing = wanted.saturating_sub(present).min(most);
        if missing == 0 {
            return;
        }
        let allies = self
            .tanks
            .iter()
            .filter(|tank| tank.model == Model::Ally)
            .count();
        let allies_missing =
            (wanted.saturating_sub(USUAL_ENTITIES as usize) / 3).saturating_sub(allies);
        let (blocks, base) = (
            self.terrain.blocks(),
            block_center(self.terrain.base_block()),
        );
        for number in 0..missing {
            let model = match self.rng.random_range(0..10) {
                _ if number < allies_missing => Model::Ally,
                roll if roll + 1 < self.wave => Model::Heavy,
                roll if roll + self.wave > 9 => Model::Scout,
                _ => Model::Raider,
            };
            let mut places = std::iter::repeat_with(|| {
                IVec2::new(
                    self.rng.random_range(0..blocks.x),
                    self.rng.random_range(0..blocks.y),
                )
            })
            .take(16);
            let is_fair = |at: Vec2| {
                !model.is_enemy()
                    || at.distance(base) > SAFE_DISTANCE
                        && at.distance(self.focus) > SAFE_DISTANCE / 2.0
            };
            if let Some(block) = places.find(|&block| {
                !self.terrain.block(block).stops_tanks() && is_fair(block_center(block))
            }) {
                self.tanks.spawn(Tank::new(model, block_center(block)));
            }
        }
    }

    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let (input, direction) = (tick.input, tick.input.direction());
        if self.phase != Phase::Fighting
            && self.phase_ticks >= MIN_ENDING_TICKS
            && input.pressed(Key::Enter)
        {
            self.start_battle(tick.settings);
        }
        let Some(player) = self.tanks.get_mut(self.player) else {
            return;
        };
        player.driving = direction != Vec2::ZERO;
        player.firing = input.held(Key::Space);
        // With two keys down it keeps its heading until it is stopped, and so rounds corners.
        let sideways = direction - player.heading.vector() * direction.dot(player.heading.vector());
        if player.driving && (direction.dot(player.heading.vector()) <= 0.0 || player.blocked) {
            player.heading = Heading::nearest_to(if sideways == Vec2::ZERO {
                direction
            } else {
                sideways
            });
        }
    }

    pub(super) fn apply_rules(&mut self, tick: &mut Tick<'_, Self>) {
        self.phase_ticks = self.phase_ticks.saturating_add(tick.elapsed);
        self.events
            .retain(|event| event.tick + EVENT_LIFE_TICKS > tick.number);
        self.shells.retain(|shell| !shell.spent);
        self.tanks.retain(|tank| tank.health > 0);
        self.run_timers_and_fire(tick);
        self.collect_pickups(tick);
        let per_tick = self.tanks.len() / 16;
        self.reinforce(
            tick.settings,
            per_tick.max(usize::from(self.phase_ticks % 90 < tick.elapsed)),
        );
        if self.phase == Phase::Fighting {
            self.judge(tick.elapsed);
        }
    }

    fn judge(&mut self, elapsed: u32) {
        if self.base_health == 0 || self.lives == 0 {
            (self.phase, self.phase_ticks) = (Phase::Lost, 0);
        } else if self.kills_to_go == 0 && self.wave == LAST_WAVE {
            (self.phase, self.phase_ticks) = (Phase::Won, 0);
        } else if self.kills_to_go == 0 {
            self.start_wave(self.wave + 1);
        } else if self.tanks.get(self.player).is_none() {
            self.respawn_ticks += elapsed;
            if self.respawn_ticks >= RESPAWN_TICKS {
                (self.respawn_ticks, self.lives) = (0, self.lives - 1);
                if self.lives > 0 {
                    self.spawn_player();
                }
            }
        }
    }

    fn run_timers_and_fire(&mut self, tick: &Tick<'_, Self>) {
        for row in 0..self.tanks.len() {
            let tank = &mut self.tanks[row];
            for timer in [
                &mut tank.reload_ticks,
                &mut tank.shield_ticks,
                &mut tank.rapid_fire_ticks,
                &mut tank.resolve_ticks,
            ] {
                *timer = timer.saturating_sub(tick.elapsed);
            }
            if tank.firing && tank.reload_ticks == 0 {
                tank.reload_ticks =
                    tank.model.reload_ticks() / if tank.rapid_fire_ticks > 0 { 3 } else { 1 };
                let Tank {
                    position,
                    heading,
                    model,
                    ..
                } = *tank;
                // It starts inside its tank, so that it cannot appear beyond a wall.
                let (velocity, gunner) = (
                    heading.vector() * tick.settings.shell_speed,
                    self.tanks.handle(row),
                );
                self.shells.spawn(Shell {
                    position,
                    velocity,
                    from: position,
                    gunner,
                    gunner_model: model,
                    at_wall: false,
                    spent: false,
                });
                self.events.spawn(Event {
                    what: Happening::Shot,
                    position: position + heading.vector() * 24.0,
                    tick: tick.number,
                });
            }
        }
    }

    fn collect_pickups(&mut self, tick: &Tick<'_, Self>) {
        let mut player = self.tanks.get_mut(self.player);
        self.pickups.retain(|pickup| {
            pickup.ticks_left = pickup.ticks_left.saturating_sub(tick.elapsed);
            let Some(player) = player
                .as_mut()
                .filter(|player| player.bounds().overlaps(pickup.bounds()))
            else {
                return pickup.ticks_left > 0;
            };
            match pickup.bonus {
                Bonus::Repair => player.health = player.model.full_health(),
                Bonus::RapidFire => player.rapid_fire_ticks = 600,
                Bonus::Shield => player.shield_ticks = 480,
            }
            self.score += 50;
            self.events.spawn(Event {
                what: Happening::Collected,
                position: pickup.position,
                tick: tick.number,
            });
            false
        });
    }
}
