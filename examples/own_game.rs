//! A whole game with a technique and a quality knob of its own. It gets the window and every
//! command:
//!
//!     cargo run --release --example own_game
//!     cargo run --release --example own_game -- compare herd --b centre=every-time
//!     cargo run --release --example own_game -- check herd

use framelab::Workbench;
use framelab::prelude::*;
use serde::{Deserialize, Serialize};

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

const MEADOW: Aabb = Aabb::new(Vec2::ZERO, vec2(800.0, 600.0));

/// The state. `Clone` makes its snapshots and `Serialize` its hash.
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

impl Herd {
    fn graze(&mut self, tick: &mut Tick<'_, Self>) {
        self.dog = (self.dog + tick.input.direction() * 4.0).clamp(MEADOW.min, MEADOW.max);
        let centre = |herd: &[Sheep]| {
            herd.iter().map(|sheep| sheep.position).sum::<Vec2>() / herd.len() as f32
        };
        let known = (tick.settings.centre == "once").then(|| centre(&self.sheep));
        for row in 0..self.sheep.len() {
            let (home, sheep) = (
                known.unwrap_or_else(|| centre(&self.sheep)),
                &mut self.sheep[row],
            );
            let fright = (sheep.position - self.dog) * 20.0
                / sheep.position.distance_squared(self.dog).max(100.0);
            let whim = random_point(&mut self.rng, [-0.3, -0.3, 0.3, 0.3].into());
            sheep.velocity = bounce_within(
                MEADOW,
                sheep.bounds(),
                sheep.velocity * 0.95 + (home - sheep.position) * 0.0007 + fright + whim,
            );
        }
        puffin::profile_scope!("walk");
        self.sheep
            .iter_mut()
            .for_each(|sheep| sheep.position += sheep.velocity);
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
        let mut herd = Self {
            sheep: Pool::growing(settings.entities as usize),
            dog: MEADOW.center(),
            rng: SimRng::seed_from_u64(seed),
        };
        herd.settings_changed(settings, settings);
        herd
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        self.sheep.truncate(new.entities as usize);
        while self.sheep.len() < new.entities as usize {
            self.sheep.spawn(Sheep {
                position: random_point(&mut self.rng, MEADOW),
                velocity: Vec2::ZERO,
            });
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(MEADOW)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.add(Quad::fill(MEADOW, Color::hex(0x3E7A45)));
        let (lag, tufts) = (scene.lag, scene.cosmetic.tufts);
        for sheep in self.sheep.iter().filter(|sheep| scene.sees(sheep.bounds())) {
            let at = sheep.position - sheep.velocity * lag;
            out.extend((0..tufts).map(|tuft| {
                Quad::circle(
                    at + Vec2::from_angle(tuft as f32 * 2.4) * 2.5,
                    3.5,
                    Color::WHITE,
                )
            }));
        }
        out.add(Quad::circle(self.dog, 9.0, Color::hex(0x5A3418)));
    }
}

fn main() -> std::process::ExitCode {
    Workbench::new().game::<Herd>().run()
}
