//! Boxes that drift and light up where they overlap: the cost of collision detection.

mod layout;

use serde::{Deserialize, Serialize};

use crate::prelude::*;
pub use layout::Layout;

/// The game.
#[derive(Clone, Serialize)]
pub struct Swarm {
    seed: u64,
    world: Aabb,
    boxes: Pool<Drifter>,
    targets: Pool<Drifter>,
    /// A bit a box. Kept apart from the boxes, it stays in cache while pairs set it at random.
    lit: Vec<u64>,
    pairs: usize,
    /// Stands for exactly which pairs overlap, in whatever order they were found.
    pair_checksum: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Drifter {
    center: Vec2,
    half_size: Vec2,
    velocity: Vec2,
}

impl Entity for Drifter {
    #[inline]
    fn bounds(&self) -> Aabb {
        Aabb::around(self.center, self.half_size)
    }
}

/// Its knobs.
#[derive(Clone, PartialEq)]
pub struct Settings {
    /// How many boxes.
    pub entities: u32,
    /// How they are placed.
    pub layout: Layout,
}

impl Default for Settings {
    fn default() -> Self {
        Self { entities: 1000, layout: Layout::default() }
    }
}

impl Swarm {
    /// Where the boxes and the targets are, for benchmarks and tests of broad phases.
    pub fn bounds(&self) -> (Vec<Aabb>, Vec<Aabb>) {
        (self.boxes.iter().map(Drifter::bounds).collect(), self.targets.iter().map(Drifter::bounds).collect())
    }

    /// Moves everything by `ticks` ticks.
    pub fn drift(&mut self, ticks: f32) {
        let world = self.world;
        for drifter in [&mut self.boxes[..], &mut self.targets[..]].into_iter().flatten() {
            drifter.center += drifter.velocity * ticks;
            let (bounds, speed) = (drifter.bounds(), drifter.velocity.abs());
            if !world.encloses(bounds) {
                drifter.velocity = Vec2::select(bounds.min.cmplt(world.min), speed, drifter.velocity);
                drifter.velocity = Vec2::select(bounds.max.cmpgt(world.max), -speed, drifter.velocity);
            }
        }
    }

    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let (boxes, has_targets) = (self.boxes.iter().map(Drifter::bounds), !self.targets.is_empty());
        let pairs = if has_targets {
            tick.space.index(boxes);
            tick.space.pairs_with(self.targets.iter().map(Drifter::bounds))
        } else {
            tick.space.pairs(boxes)
        };
        self.lit.fill(0);
        self.pairs = pairs.len();
        self.pair_checksum = pairs.iter().fold(0, |checksum: u64, (a, b)| {
            for row in [a, if has_targets { a } else { b }] {
                self.lit[row as usize / 64] |= 1 << (row % 64);
            }
            checksum.wrapping_add((u64::from(a) + 1) * (u64::from(b) + 0x9E37_79B9))
        });
    }
}

impl Game for Swarm {
    const NAME: &'static str = "swarm";
    const ABOUT: &'static str = "Drifting boxes that light up on contact: what collision detection costs";

    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=5_000_000, |s| &mut s.entities).help("How many boxes; the world grows with them");
        d.workload("layout", Layout::ALL, |s| &mut s.layout).help("How the boxes are placed and sized");
        d.broad_phase();
        d.reuse_buffers();
        d.culling();
        d.pool("boxes", |game| &mut game.boxes);
        d.pool("targets", |game| &mut game.targets);
        d.system("physics", |game, tick| game.drift(tick.elapsed as f32));
        d.system("collision", Self::collide).every(2);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let (layout, count) = (settings.layout, settings.entities as usize);
        let (boxes, targets) = layout.populate(count, seed);
        Self {
            seed,
            world: layout.world(count, seed),
            boxes,
            targets,
            lit: vec![0; count.div_ceil(64)],
            pairs: 0,
            pair_checksum: 0,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old != new {
            *self = Self::new(self.seed, new);
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.world)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        const COLORS: [Color; 2] = [Color([44, 108, 168, 200]), Color([235, 160, 56, 235])];
        out.background = Color::hex(0x0B0E14);
        out.add(Quad::fill(self.world, Color::hex(0x131A26)));
        let lag = scene.lag;
        let quad =
            |drifter: &Drifter, color| Quad::rect(drifter.center - drifter.velocity * lag, drifter.half_size, color);
        let lit_quad = |row: usize, drifter| quad(drifter, COLORS[(self.lit[row / 64] >> (row % 64) & 1) as usize]);
        scene.draw_visible(&self.boxes, Drifter::bounds, out, lit_quad);
        out.extend(
            self.targets
                .iter()
                .filter(|target| scene.sees(target.bounds()))
                .map(|target| quad(target, Color([150, 40, 70, 170]))),
        );
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("pairs", self.pairs.to_string())]
    }
}
