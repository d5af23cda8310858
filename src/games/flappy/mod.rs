//! Flap between the pipes: scenes, assets and sound.

mod draw;
mod rules;

use serde::{Deserialize, Serialize};

use super::sounds::{DIVE, EXPLOSION, FLAP, HIT, POINT};
use crate::prelude::*;

const SIZE: Vec2 = vec2(414.0, 650.0);
const GROUND_Y: f32 = SIZE.y - 112.0;
const GRAVITY: f32 = 0.88;
const FLAP_SPEED: f32 = -10.0;
const SCROLL_SPEED: f32 = 2.0;
const PIPE_WIDTH: f32 = 52.0;
const GAP: f32 = 120.0;
const START: Vec2 = vec2(150.0, 260.0);
/// The loading scene lasts a fixed time, because no load may decide how the game goes.
const LOADING_TICKS: u32 = 25;
/// The autopilot gives up here, so that it also shows how a game ends.
const AUTOPILOT_SCORE: u32 = 12;
const PLAY: Button = Button {
    label: "play",
    center: vec2(207.0, 400.0),
};
const AGAIN: Button = Button {
    label: "again",
    ..PLAY
};

/// The game.
#[derive(Clone, Serialize)]
pub struct Flappy {
    rng: SimRng,
    stage: Stage<Act>,
    bird: Pool<Bird>,
    /// Other birds, which fly the same course and only slide down the pipes.
    flock: Pool<Bird>,
    pipes: Pool<Pipes>,
    scrolled: f32,
    is_flap_due: bool,
    ticks_to_pipes: u32,
    score: u32,
    best: u32,
    /// The tick at which each last happened.
    last: [Option<u64>; 5],
}

/// Its scenes.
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

#[derive(Clone, Copy)]
enum Happening {
    Flap,
    Point,
    Hit,
    Dive,
    Crash,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bird {
    position: Vec2,
    fall_speed: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pipes {
    left: f32,
    upper_height: f32,
    is_passed: bool,
}

impl Entity for Bird {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, vec2(15.0, 11.0))
    }
}

impl Entity for Pipes {
    fn bounds(&self) -> Aabb {
        [self.left, 0.0, self.left + PIPE_WIDTH, GROUND_Y].into()
    }
}

impl Pipes {
    /// The upper one reaches far above the screen, so that there is no flying over it.
    fn boxes(&self) -> [Aabb; 2] {
        [
            [-1000.0, self.upper_height],
            [self.upper_height + GAP, GROUND_Y],
        ]
        .map(|[top, bottom]| [self.left, top, self.left + PIPE_WIDTH, bottom].into())
    }
}

impl Bird {
    fn fly(&mut self, flaps: bool) {
        self.fall_speed = if flaps {
            FLAP_SPEED
        } else {
            self.fall_speed + GRAVITY
        };
        self.position.y = (self.position.y + self.fall_speed).max(-40.0);
    }

    /// Whether it would otherwise sink below the gap that is next.
    fn should_flap(&self, pipes: &[Pipes]) -> bool {
        let ahead = pipes
            .iter()
            .filter(|pipes| pipes.left + PIPE_WIDTH >= self.bounds().min.x)
            .min_by(|a, b| a.left.total_cmp(&b.left));
        self.bounds().max.y + self.fall_speed + GRAVITY
            > ahead.map_or(START.y + 40.0, |pipes| pipes.upper_height + GAP - 12.0)
    }
}

/// Its knobs.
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
            (self.bird[0], self.score) = (
                Bird {
                    position: START,
                    fall_speed: 0.0,
                },
                0,
            );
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
        d.system("physics", |game, tick| {
            (0..tick.elapsed).for_each(|_| game.advance())
        });
        d.system("collision", Self::collide);
        d.cosmetic_system("effects", Self::react);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let (stage, flock, is_flap_due, ticks_to_pipes, scrolled, score, best, last) =
            Default::default();
        let mut game = Self {
            rng: SimRng::seed_from_u64(seed),
            stage,
            bird: Pool::bounded(1),
            flock,
            pipes: Pool::growing(4),
            is_flap_due,
            ticks_to_pipes,
            scrolled,
            score,
            best,
            last,
        };
        game.bird.spawn(Bird {
            position: START,
            fall_speed: 0.0,
        });
        game.settings_changed(settings, settings);
        game
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        self.flock.truncate(new.entities as usize - 1);
        for _ in self.flock.len() + 1..new.entities as usize {
            self.flock.spawn(Bird {
                position: random_point(&mut self.rng, [10.0, 60.0, 400.0, 400.0].into()),
                fall_speed: 0.0,
            });
        }
    }

    fn autopilot(&self) -> Input {
        let presses = match self.stage.scene() {
            Act::Play => self.score < AUTOPILOT_SCORE && self.bird[0].should_flap(&self.pipes),
            _ => self.stage.ticks > 40,
        };
        if presses {
            Input::default().with(Key::Space)
        } else {
            Input::default()
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(Aabb::new(Vec2::ZERO, SIZE))
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("best", self.best.to_string())]
    }
}
