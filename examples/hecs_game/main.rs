//! A game that keeps its state in hecs and has a broad phase of its own. Inspecting, editing,
//! rewinding, overlays and comparing all work on them:
//!
//!     cargo run --release --example hecs_game
//!     cargo run --release --example hecs_game -- compare motes --b broad_phase=sweep

mod columns;
mod world;

use framelab::Workbench;
use framelab::prelude::*;
use world::{Body, Entities, Heat, MOTE_RADIUS};

const PRESET: &str = "\
game = 'motes'
description = 'Motes in hecs'
settings.broad_phase = 'columns'";

const DISH: Aabb = Aabb::new(Vec2::ZERO, vec2(1200.0, 900.0));
const MOTE_COUNT: usize = 1500;
/// A mote starts with a random point of this box as its velocity, in units a tick.
const VELOCITIES: Aabb = Aabb::new(Vec2::splat(-1.0), Vec2::splat(1.0));

/// A mote that touches another glows for this many ticks.
const GLOW_TICKS: u8 = 30;
const COLD_COLOR: Color = Color::hex(0x4C9AE8);
const HOT_COLOR: Color = Color::hex(0xFFB347);

/// The game's state, which is its entities and nothing else.
#[derive(Clone, serde::Serialize)]
#[serde(transparent)]
struct Motes {
    entities: Entities,
}

impl Motes {
    /// Moves each mote, and cools it.
    fn drift(&mut self, _: &mut Tick<'_, Self>) {
        for (body, heat) in self.entities.world.query_mut::<(&mut Body, &mut Heat)>() {
            body.position += body.velocity;
            body.velocity = bounce_within(DISH, body.bounds(), body.velocity);
            heat.0 = heat.0.saturating_sub(1);
        }
    }

    /// Heats the motes that touch. `tick.space` finds them with whichever broad phase is chosen.
    fn touch(&mut self, tick: &mut Tick<'_, Self>) {
        let rows = 0..self.entities.rows.len();
        let boxes = rows.map(|row| self.entities.bounds(row));
        let pairs = tick.space.pairs(boxes);

        for (first_row, second_row) in pairs.iter() {
            self.heat_up(first_row as usize);
            self.heat_up(second_row as usize);
        }
    }

    fn heat_up(&mut self, row: usize) {
        let entity = self.entities.rows[row];
        if let Ok(heat) = self.entities.world.query_one_mut::<&mut Heat>(entity) {
            *heat = Heat(GLOW_TICKS);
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
        d.pool("motes", |game| &mut game.entities);
        d.system("drift", Self::drift);
        d.system("touch", Self::touch);
    }

    fn new(seed: u64, _settings: &()) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let mut entities = Entities::default();
        for _ in 0..MOTE_COUNT {
            entities.spawn(Body {
                position: random_point(&mut rng, DISH),
                velocity: random_point(&mut rng, VELOCITIES),
            });
        }
        Self { entities }
    }

    fn framing(&self, _lag: f32) -> Framing {
        Framing::whole(DISH)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let mut motes = self.entities.world.query::<(&Body, &Heat)>();
        for (body, heat) in motes.iter() {
            if scene.sees(body.bounds()) {
                let glow = f32::from(heat.0) / f32::from(GLOW_TICKS);
                let color = COLD_COLOR.mixed(HOT_COLOR, glow);
                out.add(Quad::circle(body.position, MOTE_RADIUS, color));
            }
        }
    }
}

fn main() -> std::process::ExitCode {
    Workbench::new()
        .game::<Motes>()
        .preset("motes", PRESET)
        .run()
}
