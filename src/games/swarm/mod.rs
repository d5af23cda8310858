//! Boxes that drift and light up where they overlap: the cost of collision detection.

mod layout;
mod recorded;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Space;
use crate::prelude::*;
use crate::spatial::Pairs;
pub use layout::Layout;
use recorded::Recorded;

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
    /// A recording, and how many of its ticks have been played.
    #[serde(skip)]
    recorded: Option<(Arc<Recorded>, usize)>,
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
    /// A file of recorded boxes, in place of those two.
    pub boxes: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 1000,
            layout: Layout::default(),
            boxes: None,
        }
    }
}

impl Swarm {
    /// Where the boxes and the targets are, for benchmarks and tests of broad phases.
    pub fn bounds(&self) -> (Vec<Aabb>, Vec<Aabb>) {
        (
            self.boxes.iter().map(Drifter::bounds).collect(),
            self.targets.iter().map(Drifter::bounds).collect(),
        )
    }

    /// Moves everything by `ticks` ticks.
    pub fn drift(&mut self, ticks: f32) {
        let world = self.world;
        for drifter in [&mut self.boxes[..], &mut self.targets[..]]
            .into_iter()
            .flatten()
        {
            drifter.center += drifter.velocity * ticks;
            if !world.encloses(drifter.bounds()) {
                drifter.velocity = bounce_within(world, drifter.bounds(), drifter.velocity);
            }
        }
    }

    /// Shows the recording's next tick, and after its last the first again.
    fn play_on(&mut self, ticks: usize) {
        let Some((recorded, played)) = &mut self.recorded else {
            return;
        };
        *played += ticks;
        let sets = recorded.after(*played);
        for (pool, boxes) in [
            (&mut self.boxes, &sets.boxes[..]),
            (
                &mut self.targets,
                sets.others.as_deref().unwrap_or_default(),
            ),
        ] {
            let mut drifters = boxes.iter().map(|bounds| Drifter {
                center: bounds.center(),
                half_size: bounds.size() / 2.0,
                velocity: Vec2::ZERO,
            });
            pool.truncate(boxes.len());
            pool.iter_mut()
                .zip(&mut drifters)
                .for_each(|(old, new)| *old = new);
            drifters.for_each(|drifter| _ = pool.spawn(drifter));
        }
        self.lit.resize(sets.boxes.len().div_ceil(64), 0);
    }

    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        fn search(
            space: &mut Space,
            boxes: impl Iterator<Item = Aabb>,
            others: Option<impl Iterator<Item = Aabb>>,
        ) -> (bool, &mut Pairs) {
            let Some(others) = others else {
                return (false, space.pairs(boxes));
            };
            space.index(boxes);
            (true, space.pairs_with(others))
        }
        // A recording's own edges are used, since a centre and a size would round them.
        let (has_targets, pairs) = match self
            .recorded
            .as_ref()
            .map(|(recorded, played)| recorded.after(*played))
        {
            Some(sets) => search(
                tick.space,
                sets.boxes.iter().copied(),
                sets.others.as_ref().map(|others| others.iter().copied()),
            ),
            None => search(
                tick.space,
                self.boxes.iter().map(Drifter::bounds),
                (!self.targets.is_empty()).then(|| self.targets.iter().map(Drifter::bounds)),
            ),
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
    const ABOUT: &'static str =
        "Drifting boxes that light up on contact: what collision detection costs";

    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=5_000_000, |s| &mut s.entities)
            .needs("boxes", "none")
            .help("How many boxes; the world grows with them");
        d.workload("layout", Layout::ALL, |s| &mut s.layout)
            .needs("boxes", "none")
            .help("How the boxes are placed and sized");
        d.file(
            "boxes",
            |path| Recorded::open(path).map(drop),
            |s| &mut s.boxes,
        )
        .help("A probe's capture or a CSV file of boxes, to play in place of a layout");
        d.broad_phase();
        d.reuse_buffers();
        d.culling();
        d.pool("boxes", |game| &mut game.boxes);
        d.pool("targets", |game| &mut game.targets);
        d.system("physics", |game, tick| {
            if game.recorded.is_some() {
                game.play_on(tick.elapsed as usize)
            } else {
                game.drift(tick.elapsed as f32)
            }
        });
        d.system("collision", Self::collide).every(2);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let recorded = settings.boxes.as_deref().map(|path| {
            (
                Recorded::open(path).expect("the file could be read when it was chosen"),
                0,
            )
        });
        let (layout, count) = (settings.layout, settings.entities as usize);
        let (world, (boxes, targets)) = recorded.as_ref().map_or_else(
            || (layout.world(count, seed), layout.populate(count, seed)),
            |(recorded, _)| (recorded.world, Default::default()),
        );
        let mut game = Self {
            seed,
            world,
            boxes,
            targets,
            lit: vec![0; count.div_ceil(64)],
            pairs: 0,
            pair_checksum: 0,
            recorded,
        };
        game.play_on(0);
        game
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old != new {
            *self = Self::new(self.seed, new);
        }
    }

    fn ticks_left(&self) -> Option<u64> {
        let (recorded, played) = self.recorded.as_ref()?;
        Some((recorded.len() - played % recorded.len()) as u64)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.world)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        const COLORS: [Color; 2] = [Color([44, 108, 168, 200]), Color([235, 160, 56, 235])];
        out.background = Color::hex(0x0B0E14);
        out.add(Quad::fill(self.world, Color::hex(0x131A26)));
        let lag = scene.lag;
        let quad = |drifter: &Drifter, color| {
            Quad::rect(
                drifter.center - drifter.velocity * lag,
                drifter.half_size,
                color,
            )
        };
        let lit_quad = |row: usize, drifter| {
            quad(
                drifter,
                COLORS[(self.lit[row / 64] >> (row % 64) & 1) as usize],
            )
        };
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
