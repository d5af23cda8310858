//! Boxes that drift and light up where they overlap: the cost of collision detection.

mod layout;
mod recorded;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engine::Space;
use crate::prelude::*;
use crate::spatial::Pairs;
pub use layout::Layout;
use layout::{Population, Springs};
use recorded::{Playback, Recording};

/// The colour of a box that overlaps nothing, then that of one that does.
const BOX_COLORS: [Color; 2] = [Color([44, 108, 168, 200]), Color([235, 160, 56, 235])];
const TARGET_COLOR: Color = Color([150, 40, 70, 170]);

/// The state of the swarm: its boxes, and which of them overlap.
#[derive(Clone, Serialize)]
pub struct Swarm {
    seed: u64,
    world: Aabb,
    boxes: Pool<Drifter>,
    /// If there are any targets, only the pairs of a box and a target count.
    targets: Pool<Drifter>,
    /// A bit for each box, set if it overlaps. Kept apart from the boxes, it stays in cache while
    /// pairs set it at random.
    lit: Vec<u64>,
    /// How many pairs overlap.
    pairs: usize,
    /// Stands for exactly which pairs overlap, in whatever order they were found.
    pair_checksum: u64,
    /// The recording that moves the boxes, if they do not drift.
    #[serde(skip)]
    playback: Option<Playback>,
    /// These follow from the seed and the knobs, and never change.
    #[serde(skip)]
    springs: Option<Springs>,
}

/// A box or a target.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Drifter {
    center: Vec2,
    half_size: Vec2,
    velocity: Vec2,
}

impl Drifter {
    fn at_rest(bounds: Aabb) -> Self {
        Self {
            center: bounds.center(),
            half_size: bounds.size() / 2.0,
            velocity: Vec2::ZERO,
        }
    }

    /// The quad that shows where the box was `lag` ticks before the last tick.
    #[inline]
    fn quad(&self, lag: f32, color: Color) -> Quad {
        Quad::rect(self.center - self.velocity * lag, self.half_size, color)
    }
}

impl Entity for Drifter {
    #[inline]
    fn bounds(&self) -> Aabb {
        Aabb::around(self.center, self.half_size)
    }
}

/// The knobs of the swarm that change its state.
#[derive(Clone, PartialEq)]
pub struct Settings {
    /// How many boxes there are.
    pub entities: u32,
    /// How the boxes are placed and sized.
    pub layout: Layout,
    /// Whether clusters hold together.
    pub cohesion: bool,
    /// A file of recorded boxes, which is played in place of `entities` and `layout`.
    pub boxes: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 1000,
            layout: Layout::default(),
            cohesion: true,
            boxes: None,
        }
    }
}

impl Swarm {
    /// Where the boxes and the targets are, for benchmarks and tests of broad phases.
    pub fn bounds(&self) -> (Vec<Aabb>, Vec<Aabb>) {
        let boxes = self.boxes.iter().map(Drifter::bounds).collect();
        let targets = self.targets.iter().map(Drifter::bounds).collect();
        (boxes, targets)
    }

    /// Moves everything by `ticks` ticks.
    pub fn drift(&mut self, ticks: f32) {
        match &self.springs {
            Some(springs) => springs.swing(&mut self.boxes, ticks),
            None => drift_within(self.world, &mut self.boxes, ticks),
        }
        drift_within(self.world, &mut self.targets, ticks);
    }

    /// Moves the recording on by `ticks` ticks, and puts the boxes where it has them.
    fn play_recording(&mut self, ticks: usize) {
        let Some(playback) = &mut self.playback else {
            return;
        };
        playback.advance(ticks);

        let sets = playback.current();
        let targets = sets.others.as_deref().unwrap_or_default();
        overwrite(&mut self.boxes, &sets.boxes);
        overwrite(&mut self.targets, targets);
        self.lit.resize(sets.boxes.len().div_ceil(64), 0);
    }

    /// The `physics` system: moves the boxes as the recording says, or else lets them drift.
    fn move_boxes(&mut self, tick: &mut Tick<'_, Self>) {
        if self.playback.is_some() {
            self.play_recording(tick.elapsed as usize);
        } else {
            self.drift(tick.elapsed as f32);
        }
    }

    /// The `collision` system: finds the pairs that overlap, and lights their boxes.
    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let has_targets = self.has_targets();
        let pairs = self.find_pairs(tick.space);
        self.pairs = pairs.len();

        self.lit.fill(0);
        // The pairs lie in several buffers, which `fold` walks faster than a `for` loop can.
        self.pair_checksum = pairs.iter().fold(0, |checksum: u64, (a, b)| {
            set_bit(&mut self.lit, a);
            if !has_targets {
                set_bit(&mut self.lit, b);
            }
            checksum.wrapping_add(pair_hash(a, b))
        });
    }

    /// Whether each pair is of a box and a target, and not of two boxes.
    fn has_targets(&self) -> bool {
        match &self.playback {
            Some(playback) => playback.current().others.is_some(),
            None => !self.targets.is_empty(),
        }
    }

    fn find_pairs<'a>(&self, space: &'a mut Space) -> &'a mut Pairs {
        // A recording's own edges are used, since a centre and a size would round them.
        if let Some(playback) = &self.playback {
            let sets = playback.current();
            let boxes = sets.boxes.iter().copied();
            let Some(targets) = &sets.others else {
                return space.pairs(boxes);
            };
            space.index(boxes);
            return space.pairs_with(targets.iter().copied());
        }

        let boxes = self.boxes.iter().map(Drifter::bounds);
        if self.targets.is_empty() {
            return space.pairs(boxes);
        }
        space.index(boxes);
        space.pairs_with(self.targets.iter().map(Drifter::bounds))
    }
}

/// Moves `drifters` by `ticks` ticks, and turns them back at the edges of `world`.
fn drift_within(world: Aabb, drifters: &mut [Drifter], ticks: f32) {
    for drifter in drifters {
        drifter.center += drifter.velocity * ticks;
        if !world.encloses(drifter.bounds()) {
            drifter.velocity = bounce_within(world, drifter.bounds(), drifter.velocity);
        }
    }
}

/// Makes `pool` hold exactly `boxes`, at rest. Entities already there keep their handles.
fn overwrite(pool: &mut Pool<Drifter>, boxes: &[Aabb]) {
    pool.truncate(boxes.len());
    let (existing, added) = boxes.split_at(pool.len());
    for (drifter, &bounds) in pool.iter_mut().zip(existing) {
        *drifter = Drifter::at_rest(bounds);
    }
    for &bounds in added {
        pool.spawn(Drifter::at_rest(bounds));
    }
}

#[inline]
fn set_bit(bits: &mut [u64], row: u32) {
    bits[row as usize / 64] |= 1 << (row % 64);
}

/// What the pair of rows `a` and `b` adds to the checksum.
#[inline]
fn pair_hash(a: u32, b: u32) -> u64 {
    (u64::from(a) + 1) * (u64::from(b) + 0x9E37_79B9)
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
        d.workload("cohesion", [false, true], |s| &mut s.cohesion)
            .needs("layout", "clustered")
            .before_it_existed(false)
            .help("Hold each cluster together, or let it drift apart");
        d.file(
            "boxes",
            |path| Recording::open(path).map(drop),
            |s| &mut s.boxes,
        )
        .help("A probe's capture or a CSV file of boxes, to play in place of a layout");

        d.broad_phase();
        d.reuse_buffers();
        d.culling();

        d.pool("boxes", |game| &mut game.boxes);
        d.pool("targets", |game| &mut game.targets);

        d.system("physics", Self::move_boxes);
        d.system("collision", Self::collide).every(2);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let count = settings.entities as usize;
        let playback = settings.boxes.as_deref().map(|path| {
            let recording =
                Recording::open(path).expect("the file could be read when it was chosen");
            Playback::new(recording)
        });
        let population = match &playback {
            Some(playback) => Population {
                world: playback.world(),
                boxes: Pool::default(),
                targets: Pool::default(),
                springs: None,
            },
            None => settings.layout.populate(count, seed),
        };

        let mut game = Self {
            seed,
            world: population.world,
            boxes: population.boxes,
            targets: population.targets,
            lit: vec![0; count.div_ceil(64)],
            pairs: 0,
            pair_checksum: 0,
            playback,
            springs: if settings.cohesion {
                population.springs
            } else {
                None
            },
        };
        game.play_recording(0);
        game
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old != new {
            *self = Self::new(self.seed, new);
        }
    }

    fn ticks_left(&self) -> Option<u64> {
        self.playback.as_ref().map(Playback::ticks_left)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.world)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x0B0E14);
        out.add(Quad::fill(self.world, Color::hex(0x131A26)));

        let lag = scene.lag;
        scene.draw_visible(&self.boxes, Drifter::bounds, out, |row, drifter| {
            // A table is cheaper than a branch on a bit that is as good as random.
            let lit_bit = (self.lit[row / 64] >> (row % 64)) & 1;
            drifter.quad(lag, BOX_COLORS[lit_bit as usize])
        });

        let targets = self.targets.iter();
        let visible_targets = targets.filter(|target| scene.sees(target.bounds()));
        out.extend(visible_targets.map(|target| target.quad(lag, TARGET_COLOR)));
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("pairs", self.pairs.to_string())]
    }
}
