//! The trait that a game implements.

use std::cell::Cell;
use std::ops::RangeInclusive;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Declare, Input, Scene};
use crate::draw::DrawList;
use crate::spatial::Aabb;

thread_local! {
    /// The default [`Game::settings_changed`] sets this, which tells the engine that the game has
    /// no such method of its own.
    pub(super) static IGNORED_SETTINGS: Cell<bool> = const { Cell::new(false) };
}

/// A game is a value: a tick turns it, the input and the settings into the next value.
///
/// `Clone` makes its snapshots and `Serialize` its state hash. Write either by hand where
/// deriving will not do.
///
/// # Example
///
/// A dot that the player moves:
///
/// ```
/// use framelab::prelude::*;
///
/// #[derive(Clone, serde::Serialize)]
/// struct Dot {
///     position: Vec2,
/// }
///
/// impl Dot {
///     fn walk(&mut self, tick: &mut Tick<'_, Self>) {
///         self.position += tick.input.direction() * 3.0;
///     }
/// }
///
/// impl Game for Dot {
///     const NAME: &'static str = "dot";
///     const CONTROLS: &'static str = "WASD or arrows move it";
///     type Settings = ();
///     type Cosmetic = ();
///     type Scratch = ();
///
///     fn declare(declare: &mut Declare<Self>) {
///         declare.system("walk", Self::walk);
///     }
///
///     fn new(_seed: u64, _settings: &()) -> Self {
///         Self { position: vec2(400.0, 300.0) }
///     }
///
///     fn framing(&self, _lag: f32) -> Framing {
///         Framing::whole(Aabb::new(Vec2::ZERO, vec2(800.0, 600.0)))
///     }
///
///     fn draw(&self, _scene: &mut Scene<'_, Self>, out: &mut DrawList) {
///         out.add(Quad::circle(self.position, 12.0, Color::WHITE));
///     }
/// }
/// ```
///
/// `framelab::Workbench::new().game::<Dot>().run()` then gives it the window and every command.
pub trait Game: Clone + Serialize + Send + Sync + 'static {
    /// The game's name in presets and on the command line.
    const NAME: &'static str;
    /// One line on what the game is.
    const ABOUT: &'static str = "";
    /// How to play, in a line; empty for a game that is only watched.
    const CONTROLS: &'static str = "";
    /// Ticks in a second of game time.
    const TICK_RATE: f64 = 60.0;
    /// Whether clicks go to the game.
    const USES_POINTER: bool = false;

    /// The fields behind the game's workload and technique knobs.
    type Settings: Default + Clone + Send + Sync;
    /// What only changes the picture, with its quality knobs: in snapshots, not in the hash,
    /// and out of reach of the systems that change state.
    type Cosmetic: Default + Clone + Send + Sync;
    /// Buffers that systems reuse. They may be reset between any two ticks.
    type Scratch: Default + Send;

    /// Lists the game's knobs, pools and systems.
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

    /// Adds the shapes of one frame's picture to `out`.
    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList);

    /// Extra lines for the workbench's HUD, as label and value.
    fn hud(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// What a game wants in view. The user can pan and zoom away from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// A view of all of `world`.
    pub fn whole(world: Aabb) -> Self {
        Self::following(world.center(), world.size(), world)
    }

    /// A view of `size` on `world`, with `center` in the middle.
    pub fn following(center: Vec2, size: Vec2, world: Aabb) -> Self {
        /// Zoomed all the way out, the whole world spans at most this share of the view.
        const FARTHEST_WORLD_SHARE: f32 = 0.5;
        /// The user can zoom in until the view is this many world units across.
        const CLOSEST_VIEW_SIZE: f32 = 100.0;
        /// However small the view, the user can zoom in this far.
        const MIN_CLOSEST_ZOOM: f32 = 2.0;

        let whole_world_zoom = (size / world.size()).min_element().min(1.0);
        let farthest_zoom = whole_world_zoom * FARTHEST_WORLD_SHARE;
        let closest_zoom = (size.max_element() / CLOSEST_VIEW_SIZE).max(MIN_CLOSEST_ZOOM);
        Self {
            center,
            size,
            world,
            zoom: farthest_zoom..=closest_zoom,
        }
    }
}
