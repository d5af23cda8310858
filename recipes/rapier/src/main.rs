//! A hosted game on rapier2d. Its bodies can be picked, edited and searched, and rapier's own debug
//! drawing is a channel. `physics.rs` is the part to copy.

mod physics;

use framelab::Workbench;
use framelab::prelude::*;
use physics::Physics;
use rapier2d::prelude::{ColliderBuilder, RigidBodyBuilder, Vector};
use serde::Serialize;

/// In metres, with y pointing down as it does on screen.
const ROOM: Aabb = Aabb::new(Vec2::ZERO, vec2(40.0, 30.0));
const BALL_RADIUS: f32 = 0.5;
const MOST_BODIES: usize = 300;

#[derive(Clone, Serialize)]
struct Heap {
    bodies: Physics,
    rng: SimRng,
}

impl Heap {
    fn drop_ball(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.number.is_multiple_of(5) && self.bodies.len() < MOST_BODIES {
            let place = Vector::new(self.rng.random_range(15.0..25.0), 1.0);
            let body = RigidBodyBuilder::dynamic().translation(place);
            self.bodies
                .insert(body, ColliderBuilder::ball(BALL_RADIUS).restitution(0.5));
        }
    }

    fn step(&mut self, tick: &mut Tick<'_, Self>) {
        self.bodies.world.step();
        if let Some(channel) = tick.channel("rapier") {
            self.bodies.draw_debug(channel);
        }
    }
}

impl Game for Heap {
    const NAME: &'static str = "heap";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.pool("bodies", |game| &mut game.bodies);
        d.channel("rapier");
        d.system("drop", Self::drop_ball);
        d.system("physics", Self::step);
    }

    fn new(seed: u64, (): &()) -> Self {
        let mut bodies = Physics::default();
        bodies.world.gravity = Vector::new(0.0, 9.81);
        let floor = RigidBodyBuilder::fixed().translation(Vector::new(20.0, 29.0));
        bodies.insert(floor, ColliderBuilder::cuboid(15.0, 0.5));
        Self {
            bodies,
            rng: SimRng::seed_from_u64(seed),
        }
    }

    fn framing(&self, _lag: f32) -> Framing {
        Framing::whole(ROOM)
    }

    fn draw(&self, _scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.extend([Quad::fill(self.bodies.bounds(0), Color::hex(0x60_6870))]);
        let centers = (1..self.bodies.len()).map(|row| self.bodies.bounds(row).center());
        out.extend(centers.map(|center| Quad::circle(center, BALL_RADIUS, Color::hex(0xE0_A040))));
    }
}

fn main() -> std::process::ExitCode {
    Workbench::new().game::<Heap>().run()
}
