//! Flap between the pipes: scenes, assets and sound.

mod draw;
mod entities;
mod rules;
mod scenery;

use serde::Serialize;

use super::sounds::{DIVE, EXPLOSION, FLAP, HIT, POINT};
use crate::prelude::*;
use entities::{Bird, PipePair};

const SIZE: Vec2 = vec2(414.0, 650.0);
const FIELD: Aabb = Aabb::new(Vec2::ZERO, SIZE);
const GROUND_Y: f32 = SIZE.y - 112.0;
/// How fast the pipes and the ground go by, in units a tick.
const SCROLL_SPEED: f32 = 2.0;
/// Where the player's bird starts.
const START: Vec2 = vec2(150.0, 260.0);
/// The birds of the flock start anywhere in this area.
const FLOCK_AREA: Aabb = Aabb::new(vec2(10.0, 60.0), vec2(400.0, 400.0));
/// The loading scene lasts a fixed time, because no load may decide how the game goes.
const LOADING_TICKS: u32 = 25;
/// The autopilot gives up at this score, so that it also shows how a game ends.
const AUTOPILOT_SCORE: u32 = 12;
/// How long the autopilot leaves each scene other than play on show.
const AUTOPILOT_WAIT_TICKS: u32 = 40;
const PLAY: Button = Button {
    label: "play",
    center: vec2(207.0, 400.0),
};
const AGAIN: Button = Button {
    label: "again",
    ..PLAY
};

/// The `flappy` game: a bird flaps between pipes.
#[derive(Clone, Serialize)]
pub struct Flappy {
    rng: SimRng,
    stage: Stage<Act>,
    /// The player's bird, alone in a pool so that it can be inspected.
    bird: Pool<Bird>,
    /// Other birds, which fly the same course and only slide down the pipes.
    flock: Pool<Bird>,
    pipes: Pool<PipePair>,
    /// How far the ground has scrolled, wrapping round at `scenery::REPEAT_DISTANCE`.
    scrolled: f32,
    /// Whether the player has asked for a flap that the bird has not made yet.
    is_flap_due: bool,
    ticks_to_pipes: u32,
    score: u32,
    best: u32,
    /// The tick at which each event last happened, indexed by [`Event`].
    last: [Option<u64>; Event::ALL.len()],
}

/// The scenes of [`Flappy`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Act {
    #[default]
    Loading,
    Title,
    Tutorial,
    Play,
    Dying,
    GameOver,
}

/// Something that happens to the player's bird, which a sound or an effect follows.
#[derive(Clone, Copy)]
enum Event {
    Flap,
    /// The bird has passed a pair of pipes.
    Point,
    /// The bird has hit a pipe or the ground in play.
    Hit,
    /// The bird begins to fall after a hit.
    Dive,
    /// The falling bird has reached the ground.
    Crash,
}

impl Event {
    const ALL: [Self; 5] = [Self::Flap, Self::Point, Self::Hit, Self::Dive, Self::Crash];

    fn sound(self) -> &'static Asset {
        match self {
            Self::Flap => &FLAP,
            Self::Point => &POINT,
            Self::Hit => &HIT,
            Self::Dive => &DIVE,
            Self::Crash => &EXPLOSION,
        }
    }
}

/// The knobs of [`Flappy`].
#[derive(Clone)]
pub struct Settings {
    entities: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { entities: 1 }
    }
}

impl Staged for Flappy {
    type Scene = Act;

    fn stage(&mut self) -> &mut Stage<Act> {
        &mut self.stage
    }

    fn enter(&mut self, act: Act) {
        if act == Act::Tutorial {
            self.bird[0] = Bird::at(START);
            self.score = 0;
            self.pipes.truncate(0);
            self.ticks_to_pipes = 0;
        }
    }

    fn leave(&mut self, act: Act) {
        if act == Act::Play {
            self.best = self.best.max(self.score);
        }
    }
}

impl Game for Flappy {
    const NAME: &'static str = "flappy";
    const ABOUT: &'static str =
        "Flap between the pipes: scenes, sound, and what scenery costs without a sprite cache";
    const CONTROLS: &'static str = "Space, a click or a touch flaps";
    const TICK_RATE: f64 = 50.0;
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = Sparks;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=1_000_000, |s| &mut s.entities)
            .burst(2000.0)
            .help("Birds: yours, and a flock that flies along");
        d.broad_phase();
        d.sprite_cache();
        d.quality("particles", [50, 100, 200], |sparks| &mut sparks.cap)
            .help("The most sparks alive");
        d.assets(&[&draw::BIRD, &FLAP, &POINT, &HIT, &DIVE, &EXPLOSION]);

        d.pool("bird", |game| &mut game.bird);
        d.pool("pipes", |game| &mut game.pipes);
        d.pool("flock", |game| &mut game.flock);
        d.cosmetic_pool("sparks", Sparks::pool);

        d.system("input", Self::take_input);
        d.system("physics", Self::advance);
        d.system("collision", Self::collide);
        d.cosmetic_system("effects", Self::update_effects);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let mut game = Self {
            rng: SimRng::seed_from_u64(seed),
            stage: Stage::default(),
            bird: Pool::bounded(1),
            flock: Pool::default(),
            pipes: Pool::growing(4),
            scrolled: 0.0,
            is_flap_due: false,
            ticks_to_pipes: 0,
            score: 0,
            best: 0,
            last: [None; Event::ALL.len()],
        };
        game.bird.spawn(Bird::at(START));
        game.settings_changed(settings, settings);
        game
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        // One of the entities is the player's bird.
        let flock_size = new.entities as usize - 1;
        self.flock.truncate(flock_size);
        for _ in self.flock.len()..flock_size {
            let position = random_point(&mut self.rng, FLOCK_AREA);
            self.flock.spawn(Bird::at(position));
        }
    }

    fn autopilot(&self) -> Input {
        let presses_space = match self.stage.scene() {
            Act::Play => self.score < AUTOPILOT_SCORE && self.bird[0].should_flap(&self.pipes),
            _ => self.stage.ticks > AUTOPILOT_WAIT_TICKS,
        };
        if presses_space {
            Input::default().with(Key::Space)
        } else {
            Input::default()
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(FIELD)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("best", self.best.to_string())]
    }
}
