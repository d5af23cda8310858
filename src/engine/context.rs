//! What systems and drawing are handed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Game, Input, Space};
use crate::assets::{Asset, Assets, Sound};
use crate::draw::{Camera, DrawList, Image, Quad};
use crate::spatial::Aabb;

/// Named figures of one frame.
#[derive(Clone, Debug, Default)]
pub struct Counters(Vec<(&'static str, f64)>);

impl Counters {
    /// Sets a figure for this frame.
    pub fn set(&mut self, name: &'static str, value: f64) {
        *self.slot(name) = value;
    }

    /// Adds to a figure, for what accumulates over a frame's ticks.
    pub fn add(&mut self, name: &'static str, value: f64) {
        *self.slot(name) += value;
    }

    /// The name of the counter of one system's allocations.
    pub(crate) fn allocations_of(system: &str) -> &'static str {
        static NAMES: Mutex<BTreeMap<String, &str>> = Mutex::new(BTreeMap::new());
        NAMES
            .lock()
            .entry(system.to_owned())
            .or_insert_with(|| format!("allocations.{system}").leak())
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (&'static str, f64)> {
        // Counting must not allocate within a tick.
        self.0.reserve(64_usize.saturating_sub(self.0.len()));
        self.0.drain(..)
    }

    fn slot(&mut self, name: &'static str) -> &mut f64 {
        match self.0.iter().position(|(known, _)| *known == name) {
            Some(index) => &mut self.0[index].1,
            None => &mut self.0.push_mut((name, 0.0)).1,
        }
    }
}

/// What a system that changes state can use.
pub struct Tick<'a, G: Game> {
    /// Ticks before this one.
    pub number: u64,
    /// Ticks since this system last ran: 1 unless it is time-sliced.
    pub elapsed: u32,
    /// The player's input, or the autopilot's.
    pub input: Input,
    /// The game's knobs.
    pub settings: &'a G::Settings,
    /// The game's reusable buffers.
    pub scratch: &'a mut G::Scratch,
    /// The chosen broad phase.
    pub space: &'a mut Space,
    /// Figures to plot and export.
    pub counters: &'a mut Counters,
}

/// What a cosmetic system can use.
pub struct Moment<'a, G: Game> {
    /// Ticks before this one.
    pub number: u64,
    /// Ticks since this system last ran: 1 unless it is time-sliced.
    pub elapsed: u32,
    /// The game's knobs.
    pub settings: &'a G::Settings,
    pub(super) cues: &'a RefCell<Vec<Cue>>,
}

/// A sound to start now.
#[derive(Clone, Debug)]
pub struct Cue {
    /// The sound.
    pub sound: Arc<Sound>,
    /// From 0 to 1.
    pub loudness: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
}

impl Cue {
    /// No frame starts more; the rest could not be told apart.
    pub(super) const MOST: usize = 16;
}

impl<G: Game> Moment<'_, G> {
    /// Plays a sound, if it has loaded and someone is playing live. See [`Cue`] for the ranges.
    pub fn play(&self, sound: &Asset, loudness: f32, pan: f32) {
        let mut cues = self.cues.borrow_mut();
        if cues.len() < Cue::MOST {
            cues.extend(sound.sound().map(|sound| Cue {
                sound,
                loudness,
                pan,
            }));
        }
    }

    /// Whether tick `number` is one that this system has not yet seen, this one included.
    pub fn is_new(&self, number: u64) -> bool {
        number <= self.number && number + u64::from(self.elapsed) > self.number
    }
}

/// What drawing can use.
pub struct Scene<'a, G: Game> {
    /// Ticks so far.
    pub tick: u64,
    /// How far the moment to draw lies before the last tick, from 0 to 1 tick. Drawing at
    /// `position - velocity * lag` keeps motion smooth at any frame rate.
    pub lag: f32,
    /// The game's knobs.
    pub settings: &'a G::Settings,
    /// The game's cosmetics.
    pub cosmetic: &'a G::Cosmetic,
    /// The picture's camera.
    pub camera: Camera,
    /// What has to be drawn: the view and a margin under `culling`, otherwise everything.
    pub region: Aabb,
    /// Entities drawn so far, for the `visible` counter.
    pub visible: usize,
    pub(super) world: Aabb,
    pub(super) assets: &'a Assets,
    pub(super) space: &'a mut Space,
}

impl<G: Game> Scene<'_, G> {
    /// Culling keeps this much around the view, in world units.
    pub(super) const MARGIN: f32 = 50.0;

    /// An image: clear until it has loaded, and magenta checks if it cannot be.
    pub fn image(&self, asset: &Asset) -> Arc<Image> {
        asset.image_at(0.0)
    }

    /// The frame that an animated GIF shows this many seconds in; it loops.
    pub fn animation(&self, asset: &Asset, seconds: f32) -> Arc<Image> {
        asset.image_at(seconds)
    }

    /// A JSON asset, once it has loaded.
    pub fn json(&self, asset: &Asset) -> Option<Arc<serde_json::Value>> {
        asset.json()
    }

    /// The share of the game's assets that have loaded.
    pub fn loading_progress(&self) -> f32 {
        self.assets.progress()
    }

    /// Whether an entity at `bounds` has to be drawn; if so it is counted as visible.
    #[inline]
    pub fn sees(&mut self, bounds: Aabb) -> bool {
        let is_seen = self.region.overlaps(bounds);
        self.visible += usize::from(is_seen);
        is_seen
    }

    /// Those of `items` that have to be drawn, in order, looked up in the spatial index.
    /// `items` must be what the last tick indexed.
    pub fn visible_of<'i, T>(
        &'i mut self,
        items: &'i [T],
        bounds: impl Fn(&T) -> Aabb,
    ) -> impl Iterator<Item = &'i T> + Clone {
        let (all, rows) = self.look_up(items, bounds);
        all.iter()
            .chain(rows.iter().map(|&row| &items[row as usize]))
    }

    /// As [`visible_of`](Self::visible_of), and faster where each item is one quad, made from
    /// its row and itself.
    #[inline]
    pub fn draw_visible<'i, T>(
        &mut self,
        items: &'i [T],
        bounds: impl Fn(&T) -> Aabb,
        out: &mut DrawList,
        quad: impl Fn(usize, &'i T) -> Quad,
    ) {
        let (all, rows) = self.look_up(items, bounds);
        out.extend(all.iter().enumerate().map(|(row, item)| quad(row, item)));
        out.extend(
            rows.iter()
                .map(|&row| quad(row as usize, &items[row as usize])),
        );
    }

    /// Either every item, or the rows of some.
    fn look_up<'i, T>(&mut self, items: &'i [T], bounds: impl Fn(&T) -> Aabb) -> (&'i [T], &[u32]) {
        let (all, rows) = match self.region.encloses(self.world) {
            true => (items, &[][..]),
            false => (
                &[][..],
                self.space
                    .rows_in(self.region, items.len(), |row| bounds(&items[row])),
            ),
        };
        self.visible += all.len() + rows.len();
        (all, rows)
    }
}
