//! Enemies and balls that bounce off the walls and each other: a broad phase with a response.

mod draw;
mod entities;
mod rules;

use serde::Serialize;

use crate::prelude::*;
use entities::{Ball, Enemy};

/// The enemies in a room of the usual size. With more, the room's area grows in proportion.
const USUAL_ENTITIES: u32 = 14;
const USUAL_BALLS: u32 = 60;
const USUAL_ROOM_SIZE: Vec2 = vec2(800.0, 600.0);
const POINTER_RADIUS: f32 = 14.0;
/// The colours that the balls and the pointer's trail take in turn.
const COLORS: [u32; 6] = [0xFF6B6B, 0xFFC857, 0x5BD6FF, 0x8CFF98, 0xD98CFF, 0xFF9F5A];
/// How long the autopilot's pointer takes to cross the room.
const AUTOPILOT_CROSSING_TICKS: f32 = 160.0;
/// The autopilot clicks once its pointer is this near to its target.
const AUTOPILOT_CLICK_DISTANCE: f32 = 10.0;

/// The `bouncers` game: a room of enemies and balls, in which a click pops an enemy.
#[derive(Clone, Serialize)]
pub struct Bouncers {
    seed: u64,
    rng: SimRng,
    room: Aabb,
    enemies: Pool<Enemy>,
    balls: Pool<Ball>,
    /// Where the pointer is, and where it was a tick ago.
    pointer: [Vec2; 2],
    ticks: u32,
    score: u32,
}

/// The knobs of [`Bouncers`].
#[derive(Clone)]
pub struct Settings {
    entities: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
        }
    }
}

impl Game for Bouncers {
    const NAME: &'static str = "bouncers";
    const ABOUT: &'static str =
        "Enemies and balls that bounce off each other: pairs within one set and between two";
    const CONTROLS: &'static str = "Click to pop an enemy and lead the trail";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = Sparks;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=500_000, |s| &mut s.entities)
            .help("Enemies; the balls and the room grow with them");
        d.broad_phase();
        d.reuse_buffers();
        d.sprite_cache();
        d.quality("particles", [50, 100, 200], |sparks| &mut sparks.cap)
            .help("The most balls in the trail");

        d.pool("enemies", |game| &mut game.enemies);
        d.pool("balls", |game| &mut game.balls);
        d.cosmetic_pool("trail", Sparks::pool);

        d.system("input", Self::take_input);
        d.cosmetic_system("effects", Self::update_effects);
        d.system("physics", Self::advance);
        d.system("collision", Self::collide);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let area_scale = (settings.entities as f32 / USUAL_ENTITIES as f32).max(1.0);
        let room = Aabb::new(Vec2::ZERO, USUAL_ROOM_SIZE * area_scale.sqrt());

        let mut enemies = Pool::growing(settings.entities as usize);
        for _ in 0..settings.entities {
            enemies.spawn(Enemy::random(&mut rng, room));
        }

        let ball_count = (USUAL_BALLS as f32 * area_scale) as usize;
        let mut balls = Pool::growing(ball_count);
        for index in 0..ball_count {
            let color = Color::hex(COLORS[index % COLORS.len()]);
            balls.spawn(Ball::random(&mut rng, room, color));
        }

        Self {
            seed,
            rng,
            room,
            enemies,
            balls,
            pointer: [room.center(); 2],
            ticks: 0,
            score: 0,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.entities != new.entities {
            *self = Self::new(self.seed, new);
        }
    }

    fn autopilot(&self) -> Input {
        let [pointer, _] = self.pointer;
        let target = self.enemies[self.score as usize % self.enemies.len()].position;
        let step = self.room.size().x / AUTOPILOT_CROSSING_TICKS;

        let input = Input::default().pointing_at(pointer.move_towards(target, step));
        if pointer.distance(target) < AUTOPILOT_CLICK_DISTANCE {
            input.with(Key::MouseLeft)
        } else {
            input
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.room)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("popped", self.score.to_string())]
    }
}
