//! A game that keeps its state in hecs and has a broad phase of its own. Inspecting, editing,
//! rewinding, overlays and comparing all work on them:
//!
//!     cargo run --release --example hecs_game
//!     cargo run --release --example hecs_game -- compare motes --b broad_phase=sweep

mod columns;
mod world;

use framelab::Workbench;
use framelab::prelude::*;
use world::{Body, Entities, Heat};

const DISH: Aabb = Aabb::new(Vec2::ZERO, vec2(1200.0, 900.0));

#[derive(Clone, serde::Serialize)]
struct Motes(Entities);

impl Motes {
    fn drift(&mut self, _: &mut Tick<'_, Self>) {
        for (body, heat) in self.0.world.query_mut::<(&mut Body, &mut Heat)>() {
            body.position += body.velocity;
            (body.velocity, heat.0) = (
                bounce_within(DISH, body.bounds(), body.velocity),
                heat.0.saturating_sub(1),
            );
        }
    }

    fn touch(&mut self, tick: &mut Tick<'_, Self>) {
        let boxes = (0..self.0.rows.len()).map(|row| self.0.bounds(row));
        for row in tick.space.pairs(boxes).iter().flat_map(|(a, b)| [a, b]) {
            self.0
                .world
                .query_one_mut::<&mut Heat>(self.0.rows[row as usize])
                .into_iter()
                .for_each(|heat| heat.0 = 30);
        }
    }
}

impl Game for Motes {
    const NAME: &'static str = "motes";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.own_broad_phase::<columns::Columns>("columns");
        d.pool("motes", |game| &mut game.0);
        d.system("drift", Self::drift);
        d.system("touch", Self::touch);
    }

    fn new(seed: u64, (): &()) -> Self {
        let (rng, mut entities) = (&mut SimRng::seed_from_u64(seed), Entities::default());
        let bodies = (0..1500).map(|_| Body {
            position: random_point(rng, DISH),
            velocity: random_point(rng, [-1.0, -1.0, 1.0, 1.0].into()),
        });
        entities.rows = entities
            .world
            .spawn_batch(bodies.map(|body| (body, Heat(0))))
            .collect();
        Self(entities)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(DISH)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        for (body, heat) in self
            .0
            .world
            .query::<(&Body, &Heat)>()
            .iter()
            .filter(|(body, _)| scene.sees(body.bounds()))
        {
            out.add(Quad::circle(
                body.position,
                4.0,
                Color::hex(0x4C9AE8).mixed(Color::hex(0xFFB347), f32::from(heat.0) / 30.0),
            ));
        }
    }
}

fn main() -> std::process::ExitCode {
    let preset = "game = 'motes'\ndescription = 'Motes in hecs'\nsettings.broad_phase = 'columns'";
    Workbench::new()
        .game::<Motes>()
        .preset("motes", preset)
        .run()
}
