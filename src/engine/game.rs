use std::cell::Cell;
use std::ops::RangeInclusive;

use glam::Vec2;
use serde::Serialize;

use super::{Declare, Input, Scene};
use crate::draw::DrawList;
use crate::spatial::Aabb;

thread_local! {
    /// Raised by the default [`Game::settings_changed`], which is how its absence is known.
    pub(super) static IGNORED_SETTINGS: Cell<bool> = const { Cell::new(false) };
}

/// A game is a value: a tick turns it, the input and the settings into the next value.
///
/// `Clone` makes its snapshots and `Serialize` its state hash. Write either by hand where
/// deriving will not do.
pub trait Game: Clone + Serialize + Send + Sync + 'static {
    /// Its name in presets and on the command line.
    const NAME: &'static str;
    /// One line on what it is.
    const ABOUT: &'static str = "";
    /// How to play, in a line; empty for a game that is only watched.
    const CONTROLS: &'static str = "";
    /// Ticks in a second of game time.
    const TICK_RATE: f64 = 60.0;
    /// Whether clicks go to the game.
    const USES_POINTER: bool = false;

    /// The fields behind its workload and technique knobs.
    type Settings: Default + Clone + Send + Sync;
    /// What only changes the picture, with its quality knobs: in snapshots, not in the hash,
    /// and out of reach of the systems that change state.
    type Cosmetic: Default + Clone + Send + Sync;
    /// Buffers that systems reuse. They may be reset between any two ticks.
    type Scratch: Default + Send;

    /// Lists its knobs, pools and systems.
    fn declare(declare: &mut Declare<Self>);

    /// The state before the first tick.
    fn new(seed: u64, settings: &Self::Settings) -> Self;

    /// Takes a setting that changed while the game runs. Without it, the game restarts when a
    /// workload changes that [`new`](Self::new) depends on.
    fn settings_changed(&mut self, _old: &Self::Settings, _new: &Self::Settings) {
        IGNORED_SETTINGS.set(true);
    }

    /// For a game that plays something of a fixed length, such as a file, the ticks that are left
    /// of it. An experiment then covers them all.
    fn ticks_left(&self) -> Option<u64> {
        None
    }

    /// What a stand-in player would press now.
    fn autopilot(&self) -> Input {
        Input::default()
    }

    /// Where the camera should look, `lag` ticks before now (see [`Scene::lag`]).
    fn framing(&self, lag: f32) -> Framing;

    /// Lists the picture.
    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList);

    /// Extra lines for the workbench's HUD, as label and value.
    fn hud(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// What a game wants in view. The user can pan and zoom away from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    /// The point to keep in the middle.
    pub center: Vec2,
    /// How much must fit in the picture at a zoom of 1.
    pub size: Vec2,
    /// The camera stays within this.
    pub world: Aabb,
    /// How far the user can zoom out and in.
    pub zoom: RangeInclusive<f32>,
}

impl Framing {
    /// All of `world` in view.
    pub fn whole(world: Aabb) -> Self {
        Self::following(world.center(), world.size(), world)
    }

    /// A window of `size` on `world`, about `center`.
    pub fn following(center: Vec2, size: Vec2, world: Aabb) -> Self {
        let whole_world = (size / world.size()).min_element().min(1.0);
        Self {
            center,
            size,
            world,
            zoom: whole_world * 0.5..=(size.max_element() / 100.0).max(2.0),
        }
    }
}
