//! Tank Battle: defend the base through five waves.

mod ai;
mod art;
mod audio;
mod autopilot;
mod combat;
mod cosmetics;
mod draw;
mod entities;
mod movement;
mod particles;
mod rules;
mod terrain;

use serde::Serialize;

use crate::games::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::optimiser::Lever;
use crate::prelude::*;
use cosmetics::{Cosmetics, Effects};
use entities::{Event, Pickup, Shell, Tank};
use terrain::Terrain;

/// The size of the view, which is also that of the usual arena.
const VIEW: Vec2 = vec2(800.0, 600.0);
/// The computer-driven tanks in an arena of the usual size.
const USUAL_ENTITIES: u32 = 8;
const LAST_WAVE: u32 = 5;
const MAX_PICKUPS: usize = 16;

/// The state of a game of Tank Battle.
#[derive(Clone, Serialize)]
pub struct Tanks {
    seed: u64,
    rng: SimRng,
    terrain: Terrain,
    tanks: Pool<Tank>,
    shells: Pool<Shell>,
    pickups: Pool<Pickup>,
    /// What happened in the last few ticks, for effects and sound.
    events: Pool<Event>,
    player: Handle,
    /// Where the player is or last was.
    focus: Vec2,
    phase: Phase,
    /// Ticks since the phase or the wave began.
    phase_ticks: u32,
    /// How long the player has been waiting for a new tank.
    respawn_ticks: u32,
    wave: u32,
    kills_to_go: u32,
    lives: u32,
    base_health: u32,
    score: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
enum Phase {
    Fighting,
    Won,
    Lost,
}

/// The knobs of Tank Battle that change its state.
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    crowding: u32,
    debris: u32,
    ai_interval: u32,
    shell_speed: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
            crowding: 1,
            debris: 1,
            ai_interval: 1,
            shell_speed: 6.0,
        }
    }
}

impl Settings {
    /// The arena's area, in usual arenas.
    fn arenas(&self) -> f32 {
        (self.entities as f32 / USUAL_ENTITIES as f32).max(1.0)
    }

    /// How many computer-driven tanks the arena is kept filled with.
    fn computer_tanks(&self) -> usize {
        (self.entities * self.crowding) as usize
    }
}

impl Game for Tanks {
    const NAME: &'static str = "tanks";
    const ABOUT: &'static str = "Tank Battle: defend the base, with every technique in one game";
    const CONTROLS: &'static str = "WASD or arrows drive, Space fires";

    type Settings = Settings;
    type Cosmetic = Cosmetics;
    type Scratch = ai::Scratch;

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=100_000, |s| &mut s.entities)
            .help("Computer-driven tanks; the arena grows with them");
        d.workload("crowding", 1..=8, |s| &mut s.crowding)
            .help("Multiplies the tanks without growing the arena");
        d.workload("debris", 1..=1000, |s| &mut s.debris)
            .burst(300.0)
            .help("Multiplies the particles of every explosion, and their cap");
        d.workload("shell_speed", 1.0..=500.0, |s| &mut s.shell_speed)
            .help("Units a tick");

        d.broad_phase();
        d.reuse_buffers();
        d.culling();
        d.layer_cache();
        d.sprite_cache();

        d.quality("particles", [50, 100, 200], |c| &mut c.particle_cap)
            .levels(
                &[0.5, 0.8, 1.0],
                &[0.25, 0.5, 1.0],
                &["effects", "draw", "render", Lever::GPU],
            )
            .help("The most particles alive, in an arena of the usual size");
        d.quality(
            "effects",
            [Effects::None, Effects::Light, Effects::All],
            |c| &mut c.effects,
        )
        .levels(
            &[0.4, 0.75, 1.0],
            &[0.55, 0.6, 1.0],
            &["effects", "draw", "render"],
        )
        .help("Sparks alone; with flashes and trails; or also smoke, glow and shadows");
        d.render_scale();
        d.gameplay_quality("ai_interval", [4, 2, 1], |s| &mut s.ai_interval)
            .levels(&[0.6, 0.85, 1.0], &[0.45, 0.65, 1.0], &["ai"])
            .help("Each tank thinks once in this many ticks");

        d.assets(&[&SHOT, &HIT, &EXPLOSION, &POINT]);
        d.pool("tanks", |game| &mut game.tanks);
        d.pool("shells", |game| &mut game.shells);
        d.cosmetic_pool("particles", |cosmetics| &mut cosmetics.particles);
        d.pool("pickups", |game| &mut game.pickups);

        d.channel("orders");
        d.channel("shots");

        d.system("input", Self::take_input);
        d.system("logic", Self::apply_rules);
        d.system("physics", Self::move_tanks_and_shells);
        d.system("collision", Self::collide);
        d.cosmetic_system("effects", particles::update_effects)
            .every(3);
        d.system("ai", Self::think).every(2);
        d.cosmetic_system("audio", audio::update_audio).every(4);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let terrain = Terrain::generate(settings.arenas(), &mut rng);
        // The pools have room to spare, so that a steady tick allocates nothing.
        let tank_capacity = settings.computer_tanks() + 8;
        let mut game = Self {
            seed,
            rng,
            focus: terrain.player_start(),
            terrain,
            tanks: Pool::growing(tank_capacity),
            shells: Pool::growing(tank_capacity * 2 + 16),
            pickups: Pool::bounded(MAX_PICKUPS),
            events: Pool::growing(tank_capacity + 64),
            player: Handle::default(),
            phase: Phase::Fighting,
            phase_ticks: 0,
            respawn_ticks: 0,
            wave: 0,
            kills_to_go: 0,
            lives: 0,
            base_health: 0,
            score: 0,
        };
        game.start_battle(settings);
        game
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.arenas() != new.arenas() {
            // The battle starts over in an arena of the new size, and keeps the player's progress.
            *self = Self {
                wave: self.wave,
                kills_to_go: self.kills_to_go,
                score: self.score,
                ..Self::new(self.seed, new)
            };
        }
    }

    fn autopilot(&self) -> Input {
        self.choose_input()
    }

    fn framing(&self, lag: f32) -> Framing {
        let center = match self.tanks.get(self.player) {
            Some(player) => player.drawn_position(lag),
            None => self.focus,
        };
        Framing::following(center, VIEW, self.terrain.bounds())
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_battle(scene, out);
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![
            ("tanks", self.tanks.len().to_string()),
            ("shells", self.shells.len().to_string()),
        ]
    }
}
