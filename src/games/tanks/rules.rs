//! The rules of a battle: input, firing, pickups, waves, lives and reinforcements.

use super::entities::{Bonus, Event, EventKind, Heading, Model, Shell, Tank};
use super::terrain::block_center;
use super::{LAST_WAVE, Phase, Settings, Tanks, USUAL_ENTITIES};
use crate::prelude::*;

const STARTING_LIVES: u32 = 3;
const FULL_BASE_HEALTH: u32 = 6;
const RESPAWN_TICKS: u32 = 90;
/// Longer than any declared period of the systems that read events.
const EVENT_LIFE_TICKS: u64 = 8;
/// A shot in the last moment of a battle must not skip its ending.
const MIN_ENDING_TICKS: u32 = 90;

/// Each tick may bring in one tank for this many that are in the arena.
const TANKS_PER_REINFORCEMENT: usize = 16;
/// An arena with fewer tanks than that gets one this often.
const REINFORCEMENT_PERIOD_TICKS: u32 = 90;
/// Of the tanks beyond the usual number, one in this many is an ally.
const EXTRA_TANKS_PER_ALLY: usize = 3;
/// How many random places are tried for a new tank before it is given up.
const SPAWN_ATTEMPTS: u32 = 16;
/// No enemy appears this near to the base, nor within half of this distance of the player.
const SAFE_DISTANCE: f32 = 340.0;

/// From a tank's centre to the end of its barrel.
const MUZZLE_DISTANCE: f32 = 24.0;
const RAPID_FIRE_SPEEDUP: u32 = 3;
const RAPID_FIRE_TICKS: u32 = 600;
const SHIELD_TICKS: u32 = 480;
const PICKUP_POINTS: u32 = 50;

impl Tanks {
    /// Starts from the first wave, in a repaired arena.
    pub(super) fn start_battle(&mut self, settings: &Settings) {
        self.terrain.rebuild();
        self.tanks.truncate(0);
        self.shells.truncate(0);
        self.pickups.truncate(0);

        self.phase = Phase::Fighting;
        self.lives = STARTING_LIVES;
        self.base_health = FULL_BASE_HEALTH;
        self.score = 0;

        self.start_wave(1);
        self.spawn_player();
        self.reinforce(settings, usize::MAX);
    }

    fn start_wave(&mut self, wave: u32) {
        log::info!("wave {wave} begins, with a score of {}", self.score);
        self.wave = wave;
        self.kills_to_go = 4 + 2 * wave;
        self.phase_ticks = 0;
    }

    fn end_battle(&mut self, ending: Phase) {
        self.phase = ending;
        self.phase_ticks = 0;
    }

    /// Whether the battle is over, and its ending has been shown for long enough.
    pub(super) fn can_restart(&self) -> bool {
        self.phase != Phase::Fighting && self.phase_ticks >= MIN_ENDING_TICKS
    }

    fn spawn_player(&mut self) {
        let player = Tank::new(Model::Player, self.terrain.player_start());
        self.player = self.tanks.spawn(player).unwrap_or_default();
    }

    /// Brings in up to `limit` tanks. Arenas beyond the usual size get allies too, so that
    /// there is fighting all over them.
    fn reinforce(&mut self, settings: &Settings, limit: usize) {
        let wanted = settings.computer_tanks();
        let mut present = self.tanks.len();
        if self.tanks.get(self.player).is_some() {
            present -= 1;
        }
        let missing = wanted.saturating_sub(present).min(limit);
        if missing == 0 {
            return;
        }

        let allies = self.tanks.iter().filter(|tank| tank.model == Model::Ally);
        let allies_wanted = wanted.saturating_sub(USUAL_ENTITIES as usize) / EXTRA_TANKS_PER_ALLY;
        let allies_missing = allies_wanted.saturating_sub(allies.count());

        for number in 0..missing {
            // The roll is made for an ally too, and the pinned state hashes depend on that.
            let enemy_model = self.roll_enemy_model();
            let model = if number < allies_missing {
                Model::Ally
            } else {
                enemy_model
            };
            if let Some(position) = self.find_spawn_position(model) {
                self.tanks.spawn(Tank::new(model, position));
            }
        }
    }

    /// Picks the model of an enemy. Each wave makes heavies and scouts a tenth more likely.
    fn roll_enemy_model(&mut self) -> Model {
        let roll: u32 = self.rng.random_range(0..10);
        if roll + 1 < self.wave {
            Model::Heavy
        } else if roll + self.wave > 9 {
            Model::Scout
        } else {
            Model::Raider
        }
    }

    /// Looks for a random open block, which for an enemy is away from the base and the player.
    fn find_spawn_position(&mut self, model: Model) -> Option<Vec2> {
        let blocks = self.terrain.blocks();
        let base = self.terrain.base_center();
        for _ in 0..SPAWN_ATTEMPTS {
            let x = self.rng.random_range(0..blocks.x);
            let y = self.rng.random_range(0..blocks.y);
            let block = IVec2::new(x, y);
            if self.terrain.block(block).stops_tanks() {
                continue;
            }

            let position = block_center(block);
            let is_far_enough = position.distance(base) > SAFE_DISTANCE
                && position.distance(self.focus) > SAFE_DISTANCE / 2.0;
            if !model.is_enemy() || is_far_enough {
                return Some(position);
            }
        }
        None
    }

    /// The `input` system: steers the player's tank, and restarts a battle that is over.
    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        if self.can_restart() && tick.input.pressed(Key::Enter) {
            self.start_battle(tick.settings);
        }

        let Some(player) = self.tanks.get_mut(self.player) else {
            return;
        };
        let direction = tick.input.direction();
        player.driving = direction != Vec2::ZERO;
        player.firing = tick.input.held(Key::Space);
        if player.driving {
            steer(player, direction);
        }
    }

    /// The `logic` system: removes what is finished, runs the timers and moves the battle on.
    pub(super) fn apply_rules(&mut self, tick: &mut Tick<'_, Self>) {
        self.phase_ticks = self.phase_ticks.saturating_add(tick.elapsed);
        self.events
            .retain(|event| event.tick + EVENT_LIFE_TICKS > tick.number);
        self.shells.retain(|shell| !shell.spent);
        self.tanks.retain(|tank| tank.health > 0);

        self.run_timers_and_fire(tick);
        self.collect_pickups(tick);
        self.reinforce(tick.settings, self.reinforcement_limit(tick.elapsed));
        if self.phase == Phase::Fighting {
            self.advance_battle(tick.elapsed);
        }
    }

    /// The most tanks that may be brought in during this tick.
    fn reinforcement_limit(&self, elapsed_ticks: u32) -> usize {
        let limit = self.tanks.len() / TANKS_PER_REINFORCEMENT;
        let period_has_begun = self.phase_ticks % REINFORCEMENT_PERIOD_TICKS < elapsed_ticks;
        if period_has_begun {
            limit.max(1)
        } else {
            limit
        }
    }

    /// Ends the battle, starts the next wave or brings the player back, if one of them is due.
    fn advance_battle(&mut self, elapsed_ticks: u32) {
        if self.base_health == 0 || self.lives == 0 {
            self.end_battle(Phase::Lost);
        } else if self.kills_to_go == 0 && self.wave == LAST_WAVE {
            self.end_battle(Phase::Won);
        } else if self.kills_to_go == 0 {
            self.start_wave(self.wave + 1);
        } else if self.tanks.get(self.player).is_none() {
            self.wait_to_respawn(elapsed_ticks);
        }
    }

    /// Once the wait is over, takes a life and gives the player a new tank if any life is left.
    fn wait_to_respawn(&mut self, elapsed_ticks: u32) {
        self.respawn_ticks += elapsed_ticks;
        if self.respawn_ticks < RESPAWN_TICKS {
            return;
        }

        self.respawn_ticks = 0;
        self.lives -= 1;
        if self.lives > 0 {
            self.spawn_player();
        }
    }

    fn run_timers_and_fire(&mut self, tick: &Tick<'_, Self>) {
        for row in 0..self.tanks.len() {
            let tank = &mut self.tanks[row];
            tank.reload_ticks = tank.reload_ticks.saturating_sub(tick.elapsed);
            tank.shield_ticks = tank.shield_ticks.saturating_sub(tick.elapsed);
            tank.rapid_fire_ticks = tank.rapid_fire_ticks.saturating_sub(tick.elapsed);
            tank.resolve_ticks = tank.resolve_ticks.saturating_sub(tick.elapsed);

            if tank.firing && tank.reload_ticks == 0 {
                self.fire(row, tick);
            }
        }
    }

    /// Fires a shell from the tank in `row`, which then begins to reload.
    #[inline]
    fn fire(&mut self, row: usize, tick: &Tick<'_, Self>) {
        let gunner = self.tanks.handle(row);
        let tank = &mut self.tanks[row];
        tank.reload_ticks = tank.model.reload_ticks();
        if tank.rapid_fire_ticks > 0 {
            tank.reload_ticks /= RAPID_FIRE_SPEEDUP;
        }

        // The shell starts inside its tank, so that it cannot appear beyond a wall.
        let forward = tank.heading.vector();
        self.shells.spawn(Shell {
            position: tank.position,
            velocity: forward * tick.settings.shell_speed,
            from: tank.position,
            gunner,
            gunner_model: tank.model,
            at_wall: false,
            spent: false,
        });
        self.events.spawn(Event {
            what: EventKind::Shot,
            position: tank.position + forward * MUZZLE_DISTANCE,
            tick: tick.number,
        });
    }

    /// Removes the pickups that have run out, and those that the player touches and so collects.
    fn collect_pickups(&mut self, tick: &Tick<'_, Self>) {
        let mut player = self.tanks.get_mut(self.player);
        self.pickups.retain(|pickup| {
            pickup.ticks_left = pickup.ticks_left.saturating_sub(tick.elapsed);

            if let Some(player) = &mut player
                && player.bounds().overlaps(pickup.bounds())
            {
                give_bonus(player, pickup.bonus);
                self.score += PICKUP_POINTS;
                self.events.spawn(Event {
                    what: EventKind::Collected,
                    position: pickup.position,
                    tick: tick.number,
                });
                return false;
            }
            pickup.ticks_left > 0
        });
    }
}

/// Turns the player's tank towards `direction`. With two keys down it keeps its heading until it
/// is stopped, and so rounds corners.
fn steer(player: &mut Tank, direction: Vec2) {
    let forward = player.heading.vector();
    let ahead = direction.dot(forward);
    if ahead > 0.0 && !player.blocked {
        return;
    }

    let sideways = direction - forward * ahead;
    player.heading = if sideways == Vec2::ZERO {
        Heading::nearest_to(direction)
    } else {
        Heading::nearest_to(sideways)
    };
}

fn give_bonus(player: &mut Tank, bonus: Bonus) {
    match bonus {
        Bonus::Repair => player.health = player.model.full_health(),
        Bonus::RapidFire => player.rapid_fire_ticks = RAPID_FIRE_TICKS,
        Bonus::Shield => player.shield_ticks = SHIELD_TICKS,
    }
}
