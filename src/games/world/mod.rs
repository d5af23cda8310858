//! A large countryside: what culling and caching save.

mod art;

use std::f32::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const LAND: Aabb = Aabb::new(Vec2::ZERO, Vec2::splat(10_000.0));
const VIEW: Vec2 = vec2(1000.0, 750.0);
const PROP_RADIUS: f32 = 26.0;
const PROP_ANGLE_RADIANS: Range<f32> = -0.5..0.5;

/// The camera's tour is a Lissajous figure that reaches this far from the middle of the land.
const TOUR_REACH: f32 = 3800.0;
const TOUR_TICKS_PER_RADIAN: f64 = 2400.0;
/// How fast the tour swings up and down, relative to left and right.
const TOUR_VERTICAL_RATE: f64 = 0.7;

const TICKS_PER_SAIL_TURN: f32 = 240.0;
/// The sails' clock starts again after these whole turns, so that an `f32` holds it precisely.
const SAIL_CLOCK_WRAP_TICKS: u64 = 3600;

/// The `world` game: a camera tours a countryside far larger than the screen.
#[derive(Clone, Serialize)]
pub struct Countryside {
    seed: u64,
    #[serde(rename = "objects")]
    props: Pool<Prop>,
    /// How far the camera's tour has come.
    tour_ticks: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Cottage,
    Windmill,
    Pond,
    Rocks,
    Flowers,
    Haystack,
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::Cottage,
        Self::Windmill,
        Self::Pond,
        Self::Rocks,
        Self::Flowers,
        Self::Haystack,
    ];
}

/// An object that stands in the landscape.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Prop {
    kind: Kind,
    position: Vec2,
    angle: f32,
}

impl Entity for Prop {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(PROP_RADIUS))
    }
}

/// The knobs of [`Countryside`].
#[derive(Clone, PartialEq)]
pub struct Settings {
    entities: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { entities: 10_000 }
    }
}

impl Game for Countryside {
    const NAME: &'static str = "world";
    const ABOUT: &'static str =
        "A countryside far larger than the screen: what culling and caching save";
    const CONTROLS: &'static str = "Drag to pan, wheel or pinch to zoom";

    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=2_000_000, |s| &mut s.entities)
            .help("How many objects stand in the landscape");
        d.broad_phase();
        d.culling();
        d.layer_cache();
        d.sprite_cache();
        d.pool("objects", |game| &mut game.props);
        d.system("tour", |game, tick| {
            game.tour_ticks = game.tour_ticks.wrapping_add(tick.elapsed);
        });
        d.system("index", |game, tick| {
            tick.space.index_static(game.props.iter().map(Prop::bounds));
        });
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let mut props = Pool::growing(settings.entities as usize);
        for _ in 0..settings.entities {
            props.spawn(Prop {
                kind: Kind::ALL[rng.random_range(0..Kind::ALL.len())],
                position: random_point(&mut rng, LAND.grown(-PROP_RADIUS)),
                angle: rng.random_range(PROP_ANGLE_RADIANS),
            });
        }
        Self {
            seed,
            props,
            tour_ticks: 0,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old != new {
            *self = Self {
                tour_ticks: self.tour_ticks,
                ..Self::new(self.seed, new)
            };
        }
    }

    fn framing(&self, lag: f32) -> Framing {
        let phase = (f64::from(self.tour_ticks) - f64::from(lag)) / TOUR_TICKS_PER_RADIAN;
        let swing = vec2(
            phase.sin() as f32,
            (phase * TOUR_VERTICAL_RATE).sin() as f32,
        );
        Framing {
            center: LAND.center() + swing * TOUR_REACH,
            size: VIEW,
            world: LAND,
            zoom: 0.1..=5.0,
        }
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x14201A);
        out.static_layer(
            Layer::new("forest", 0),
            scene.region.intersection(LAND),
            |_| self.seed,
            |out, region| art::draw_forest(self.seed as u32, region, out),
        );

        out.layer(Layer::new("objects", 1));
        let sail_ticks = (scene.tick % SAIL_CLOCK_WRAP_TICKS) as f32 - scene.lag;
        let sail_angle = sail_ticks * TAU / TICKS_PER_SAIL_TURN;
        for prop in scene.visible_of(&self.props, Prop::bounds) {
            art::draw_prop(prop, sail_angle, out);
        }
    }
}
