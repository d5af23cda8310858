//! A whole game with a technique and a quality knob of its own. It gets the window and every
//! command:
//!
//!     cargo run --release --example own_game
//!     cargo run --release --example own_game -- compare herd --b centre=every-time
//!     cargo run --release --example own_game -- check herd

use framelab::Workbench;
use framelab::prelude::*;
use serde::{Deserialize, Serialize};

/// This lets the workbench count allocations.
#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

const MEADOW: Aabb = Aabb::new(Vec2::ZERO, vec2(800.0, 600.0));
const GRASS_COLOR: Color = Color::hex(0x3E7A45);
const DOG_COLOR: Color = Color::hex(0x5A3418);

/// How far the dog runs in a tick.
const DOG_SPEED: f32 = 4.0;
/// The share of its velocity that a sheep keeps from one tick to the next.
const MOMENTUM: f32 = 0.95;
/// How strongly the herd's centre pulls a sheep, for each unit of distance.
const HERD_PULL: f32 = 0.0007;
/// How strongly the dog pushes a sheep away. The push weakens with distance.
const DOG_PUSH: f32 = 20.0;
/// Closer to the dog than this, the push grows no further.
const PANIC_DISTANCE: f32 = 10.0;
/// Each tick, a random point of this box is added to a sheep's velocity.
const WANDERING: Aabb = Aabb::new(Vec2::splat(-0.3), Vec2::splat(0.3));
/// The angle from one tuft of wool to the next, in radians.
const TUFT_ANGLE: f32 = 2.4;

/// The game's state. `Clone` makes its snapshots and `Serialize` its hash.
#[derive(Clone, Serialize)]
struct Herd {
    sheep: Pool<Sheep>,
    dog: Vec2,
    rng: SimRng,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sheep {
    position: Vec2,
    velocity: Vec2,
}

impl Entity for Sheep {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(5.0))
    }
}

impl Sheep {
    /// Turns towards the herd's centre and away from the dog, and wanders a little.
    fn steer(&mut self, centre: Vec2, dog: Vec2, rng: &mut SimRng) {
        let towards_herd = (centre - self.position) * HERD_PULL;

        let from_dog = self.position - dog;
        let distance_squared = from_dog
            .length_squared()
            .max(PANIC_DISTANCE * PANIC_DISTANCE);
        let away_from_dog = from_dog * DOG_PUSH / distance_squared;

        let wandering = random_point(rng, WANDERING);
        let velocity = self.velocity * MOMENTUM + towards_herd + away_from_dog + wandering;
        self.velocity = bounce_within(MEADOW, self.bounds(), velocity);
    }

    /// Draws the sheep where it was `lag` of a tick ago, so that it moves smoothly at any frame rate.
    fn draw(&self, lag: f32, tufts: u32, out: &mut DrawList) {
        let position = self.position - self.velocity * lag;
        let wool = (0..tufts).map(|tuft| {
            let offset = Vec2::from_angle(tuft as f32 * TUFT_ANGLE) * 2.5;
            Quad::circle(position + offset, 3.5, Color::WHITE)
        });
        out.extend(wool);
    }
}

/// What the knobs `entities` and `centre` are set to.
#[derive(Clone)]
struct Settings {
    entities: u32,
    centre: &'static str,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 500,
            centre: "once",
        }
    }
}

/// What only changes the picture. The systems that change the state cannot see it.
#[derive(Clone)]
struct Looks {
    tufts: u32,
}

impl Default for Looks {
    fn default() -> Self {
        Self { tufts: 8 }
    }
}

/// The mean position of the sheep.
fn centre_of(herd: &[Sheep]) -> Vec2 {
    let sum: Vec2 = herd.iter().map(|sheep| sheep.position).sum();
    sum / herd.len() as f32
}

impl Herd {
    /// The game's one system, which runs once a tick.
    fn graze(&mut self, tick: &mut Tick<'_, Self>) {
        self.dog += tick.input.direction() * DOG_SPEED;
        self.dog = self.dog.clamp(MEADOW.min, MEADOW.max);

        self.steer_sheep(tick.settings);
        self.walk_sheep();
    }

    /// Both values of the technique `centre` give the same state, at different costs.
    fn steer_sheep(&mut self, settings: &Settings) {
        if settings.centre == "once" {
            let centre = centre_of(&self.sheep);
            for sheep in self.sheep.iter_mut() {
                sheep.steer(centre, self.dog, &mut self.rng);
            }
        } else {
            for row in 0..self.sheep.len() {
                let centre = centre_of(&self.sheep);
                self.sheep[row].steer(centre, self.dog, &mut self.rng);
            }
        }
    }

    fn walk_sheep(&mut self) {
        // Each system is timed anyway. A scope of your own shows a part of one.
        puffin::profile_scope!("walk");
        for sheep in self.sheep.iter_mut() {
            sheep.position += sheep.velocity;
        }
    }

    /// Adds or removes sheep until there are `count`.
    fn resize(&mut self, count: usize) {
        self.sheep.truncate(count);
        while self.sheep.len() < count {
            self.sheep.spawn(Sheep {
                position: random_point(&mut self.rng, MEADOW),
                velocity: Vec2::ZERO,
            });
        }
    }
}

impl Game for Herd {
    const NAME: &'static str = "herd";
    const CONTROLS: &'static str = "WASD or arrows move the dog";
    type Settings = Settings;
    type Cosmetic = Looks;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=100_000, |s| &mut s.entities)
            .help("Sheep");
        d.technique("centre", ["every-time", "once"], |s| &mut s.centre)
            .help("Find the herd's centre for each sheep, or once a tick");
        d.quality("wool", [1, 4, 8], |looks| &mut looks.tufts)
            .help("Tufts on each sheep");
        d.pool("sheep", |herd| &mut herd.sheep);
        d.system("graze", Self::graze);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let count = settings.entities as usize;
        let mut herd = Self {
            sheep: Pool::growing(count),
            dog: MEADOW.center(),
            rng: SimRng::seed_from_u64(seed),
        };
        herd.resize(count);
        herd
    }

    fn settings_changed(&mut self, _old: &Settings, new: &Settings) {
        self.resize(new.entities as usize);
    }

    fn framing(&self, _lag: f32) -> Framing {
        Framing::whole(MEADOW)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.add(Quad::fill(MEADOW, GRASS_COLOR));
        for sheep in self.sheep.iter() {
            if scene.sees(sheep.bounds()) {
                sheep.draw(scene.lag, scene.cosmetic.tufts, out);
            }
        }
        out.add(Quad::circle(self.dog, 9.0, DOG_COLOR));
    }
}

fn main() -> std::process::ExitCode {
    Workbench::new().game::<Herd>().run()
}
