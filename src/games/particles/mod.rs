//! Fireworks: the cost of memory layout.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::prelude::*;

const SKY: Aabb = Aabb::new(Vec2::ZERO, vec2(1600.0, 1000.0));
const SPARKS_PER_BURST: usize = 50;
const MEAN_LIFE_TICKS: f32 = 60.0;
const GRAVITY: f32 = 0.05;
const COLORS: [u32; 6] = [0xFF6B4A, 0xFFC857, 0x5BD6FF, 0x8CFF98, 0xD98CFF, 0xFF7AB8];

/// The game.
#[derive(Clone, Serialize)]
pub struct Particles {
    sparks: SwitchablePool<Spark>,
    rng: SimRng,
    bursts_owed: f32,
}

/// One particle.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Spark {
    /// Where it is.
    pub position: Vec2,
    /// Units a tick.
    pub velocity: Vec2,
    /// Ticks left.
    pub life: f32,
    /// At full brightness.
    pub color: Color,
}

impl Spark {
    /// The one rule, for every layout. Returns whether the spark lives on.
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

/// Its knobs.
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    storage: Storage,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 10_000,
            storage: Storage::default(),
        }
    }
}

impl Particles {
    /// A burst that began `age` ticks ago.
    fn burst(&mut self, at: Option<Vec2>, age: f32) {
        let position = at.unwrap_or_else(|| {
            random_point(
                &mut self.rng,
                Aabb::new(SKY.min + 120.0, SKY.max - vec2(120.0, 320.0)),
            )
        });
        let color = Color::hex(COLORS[self.rng.random_range(0..COLORS.len())]);
        // Stepping by the golden angle spreads sparks evenly without a sine each.
        let (turn, mut heading) = (
            Vec2::from_angle(2.399_963),
            Vec2::from_angle(self.rng.random_range(0.0..6.0)),
        );
        for _ in 0..SPARKS_PER_BURST {
            heading = turn.rotate(heading);
            let [speed, life, ..] = self
                .rng
                .random::<u32>()
                .to_le_bytes()
                .map(|byte| f32::from(byte) / 255.0);
            let mut spark = Spark {
                position,
                velocity: heading * (0.6 + 2.4 * speed),
                life: (30.0 + 60.0 * life).round(),
                color,
            };
            if spark.advance(age) {
                self.sparks.spawn(spark);
            }
        }
    }

    fn emit(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.input.pressed(Key::MouseLeft) {
            self.burst(tick.input.pointer, 0.0);
        }
        self.bursts_owed += tick.settings.entities as f32 * tick.elapsed as f32
            / (SPARKS_PER_BURST as f32 * MEAN_LIFE_TICKS);
        for _ in 0..self.bursts_owed as u32 {
            self.burst(None, 0.0);
        }
        self.bursts_owed = self.bursts_owed.fract();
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
        let mut game = Self {
            sparks: SwitchablePool::growing(count + count / 8 + 1000),
            rng: SimRng::seed_from_u64(seed),
            bursts_owed: 0.0,
        };
        game.sparks.set_storage(settings.storage);
        // Start as if it had been running, so that the first frames are typical ones.
        let bursts = count * 3 / 2 / SPARKS_PER_BURST;
        for burst in 0..bursts {
            game.burst(None, (90 * burst / bursts) as f32);
        }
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
        let crowding = (scene.settings.entities as f32 / 10_000.0).max(1.0);
        let (half_size, brightness) = (
            Vec2::splat(2.4 / crowding.powf(0.25)),
            1.0 / 40.0 / crowding.powf(0.3),
        );
        let lag = scene.lag;
        self.sparks.draw(out, move |spark| {
            let color = spark.color.faded(spark.life.min(40.0) * brightness);
            Quad::rect(spark.position - spark.velocity * lag, half_size, color)
        });
        scene.visible += self.sparks.len();
    }
}
