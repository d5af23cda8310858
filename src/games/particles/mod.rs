//! Fireworks: the cost of memory layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::prelude::*;

const SKY: Aabb = Aabb::new(Vec2::ZERO, vec2(1600.0, 1000.0));
/// Bursts start here, clear of the edges and with room to fall.
const BURST_AREA: Aabb = Aabb::new(
    vec2(SKY.min.x + 120.0, SKY.min.y + 120.0),
    vec2(SKY.max.x - 120.0, SKY.max.y - 320.0),
);
const SPARKS_PER_BURST: usize = 50;
const COLORS: [u32; 6] = [0xFF6B4A, 0xFFC857, 0x5BD6FF, 0x8CFF98, 0xD98CFF, 0xFF7AB8];

const GOLDEN_ANGLE_RADIANS: f32 = 2.399_963;
/// A burst's first direction lies anywhere in about a full turn.
const FIRST_ANGLE_RADIANS: Range<f32> = 0.0..6.0;
/// The slowest spark's speed, in units a tick.
const MIN_SPEED: f32 = 0.6;
/// How much faster the fastest spark is than the slowest.
const SPEED_SPREAD: f32 = 2.4;
/// The downward speed that a spark gains in a tick.
const GRAVITY: f32 = 0.05;

const MIN_LIFE_TICKS: f32 = 30.0;
const MAX_LIFE_TICKS: f32 = 90.0;
const MEAN_LIFE_TICKS: f32 = (MIN_LIFE_TICKS + MAX_LIFE_TICKS) / 2.0;
/// A spark fades out over this last part of its life.
const FADE_TICKS: f32 = 40.0;
/// Up to this many sparks are drawn at full size and brightness.
const USUAL_ENTITIES: u32 = 10_000;

/// The `particles` game: fireworks of up to millions of sparks.
#[derive(Clone, Serialize)]
pub struct Particles {
    sparks: SwitchablePool<Spark>,
    rng: SimRng,
    /// The fraction of a burst that is carried over to the next tick.
    bursts_owed: f32,
}

/// One particle.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Spark {
    /// Where the spark is.
    pub position: Vec2,
    /// The spark's velocity, in units a tick.
    pub velocity: Vec2,
    /// The ticks that the spark has left to live.
    pub life: f32,
    /// The spark's colour at full brightness.
    pub color: Color,
}

impl Spark {
    /// Moves and ages the spark, and returns whether it lives on. Every layout runs this one rule.
    #[inline(always)]
    pub fn advance(&mut self, ticks: f32) -> bool {
        self.velocity.y += GRAVITY * ticks;
        self.position += self.velocity * ticks;
        self.life -= ticks;
        self.life > 0.0
    }
}

impl Entity for Spark {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(4.0))
    }
}

/// The knobs of [`Particles`].
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    storage: Storage,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
            storage: Storage::default(),
        }
    }
}

impl Particles {
    /// Adds what is left of a burst that began `age_ticks` ago, at `at` or else at a random place.
    fn burst(&mut self, at: Option<Vec2>, age_ticks: f32) {
        let position = match at {
            Some(position) => position,
            None => random_point(&mut self.rng, BURST_AREA),
        };
        let color = Color::hex(COLORS[self.rng.random_range(0..COLORS.len())]);

        // Stepping by the golden angle spreads sparks evenly without a sine each.
        let turn = portable::from_angle(GOLDEN_ANGLE_RADIANS);
        let mut direction = portable::from_angle(self.rng.random_range(FIRST_ANGLE_RADIANS));
        for _ in 0..SPARKS_PER_BURST {
            direction = turn.rotate(direction);

            // One random number gives both shares, each from 0 to 1.
            let random_bytes = self.rng.random::<u32>().to_le_bytes();
            let [speed_share, life_share, ..] = random_bytes.map(|byte| f32::from(byte) / 255.0);
            let mut spark = Spark {
                position,
                velocity: direction * (MIN_SPEED + SPEED_SPREAD * speed_share),
                life: (MIN_LIFE_TICKS + (MAX_LIFE_TICKS - MIN_LIFE_TICKS) * life_share).round(),
                color,
            };

            let is_alive = spark.advance(age_ticks);
            if is_alive {
                self.sparks.spawn(spark);
            }
        }
    }

    /// Adds a burst for a click, and as many others as keep about `entities` sparks alive.
    fn emit(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.input.pressed(Key::MouseLeft) {
            self.burst(tick.input.pointer, 0.0);
        }

        let spark_ticks_needed = tick.settings.entities as f32 * tick.elapsed as f32;
        let spark_ticks_per_burst = SPARKS_PER_BURST as f32 * MEAN_LIFE_TICKS;
        self.bursts_owed += spark_ticks_needed / spark_ticks_per_burst;
        for _ in 0..self.bursts_owed as u32 {
            self.burst(None, 0.0);
        }
        self.bursts_owed = self.bursts_owed.fract();
    }

    /// Adds the bursts of one longest life, as if the game had been running with `count` sparks,
    /// so that the first frames are typical ones.
    fn add_past_bursts(&mut self, count: usize) {
        let max_life_ticks = MAX_LIFE_TICKS as usize;
        let sparks_emitted = count * max_life_ticks / MEAN_LIFE_TICKS as usize;
        let bursts = sparks_emitted / SPARKS_PER_BURST;
        for index in 0..bursts {
            let age_ticks = max_life_ticks * index / bursts;
            self.burst(None, age_ticks as f32);
        }
    }
}

impl Game for Particles {
    const NAME: &'static str = "particles";
    const ABOUT: &'static str = "Fireworks of up to millions of sparks: what memory layout costs";
    const CONTROLS: &'static str = "Click to add a burst";
    const USES_POINTER: bool = true;

    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=5_000_000, |s| &mut s.entities)
            .burst(50.0)
            .help("About how many sparks are alive");
        d.technique("storage", Storage::ALL, |s| &mut s.storage)
            .help("An allocation a spark, one array of sparks, or an array a field");
        d.pool("sparks", |game| &mut game.sparks);
        d.system("emit", Self::emit);
        d.system("physics", |game, tick| {
            let ticks = tick.elapsed as f32;
            game.sparks.update(move |spark| spark.advance(ticks));
        });
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let count = settings.entities as usize;
        // The number alive wavers about `count`; the headroom keeps the pool from growing.
        let headroom = count / 8 + 1000;
        let mut game = Self {
            sparks: SwitchablePool::growing(count + headroom),
            rng: SimRng::seed_from_u64(seed),
            bursts_owed: 0.0,
        };
        game.sparks.set_storage(settings.storage);
        game.add_past_bursts(count);
        game
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        self.sparks.set_storage(new.storage);
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(SKY)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x070A18);
        out.blend(Blend::Add);

        // Many sparks are drawn smaller and dimmer, or they would add up to plain white.
        let crowding = (scene.settings.entities as f32 / USUAL_ENTITIES as f32).max(1.0);
        let half_size = Vec2::splat(2.4 / crowding.powf(0.25));
        let opacity_per_tick = 1.0 / FADE_TICKS / crowding.powf(0.3);

        let lag = scene.lag;
        self.sparks.draw(out, move |spark| {
            let opacity = spark.life.min(FADE_TICKS) * opacity_per_tick;
            let color = spark.color.faded(opacity);
            Quad::rect(spark.position - spark.velocity * lag, half_size, color)
        });
        scene.visible += self.sparks.len();
    }
}
