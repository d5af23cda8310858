//! A gallery of all that the draw list offers, and three ways to draw many rectangles.

mod gallery;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const SIZE: Vec2 = vec2(1000.0, 750.0);
const FIELD: Aabb = Aabb::new(vec2(10.0, 440.0), vec2(990.0, 740.0));
const BRUSH_RADIUS: f32 = 36.0;
/// The brush takes the next colour this often.
const TICKS_PER_COLOR: u64 = 180;
const COLORS: [Color; 4] = [
    Color::hex(0x5BD6FF),
    Color::hex(0xFF7AB8),
    Color::hex(0xFFC857),
    Color::hex(0x8CFF98),
];

/// The game.
#[derive(Clone, Serialize)]
pub struct Shapes {
    seed: u64,
    rectangles: Pool<Rectangle>,
    ticks: u64,
    /// Where the rectangles are being painted.
    brush: Option<Vec2>,
    /// Ticks for which the GIF has run.
    gif_ticks: u32,
    is_gif_stopped: bool,
}

/// They sit on a grid and never overlap, so the order of drawing cannot change the picture.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Rectangle {
    center: Vec2,
    reach: f32,
    /// From 0 to 1, as it swells and shrinks.
    phase: f32,
    color: u8,
}

impl Entity for Rectangle {
    #[inline]
    fn bounds(&self) -> Aabb {
        Aabb::around(
            self.center,
            Vec2::splat(self.reach * (0.35 + 1.2 * (self.phase - 0.5).abs())),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Batching {
    OneByOne,
    Grouped,
    OnePath,
}

/// Its knobs.
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    batching: Batching,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 1000,
            batching: Batching::Grouped,
        }
    }
}

impl Shapes {
    fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let input = tick.input;
        self.ticks = tick.number;
        self.is_gif_stopped ^= input.pressed(Key::Space)
            || input
                .tap()
                .is_some_and(|at| gallery::gif_bounds().contains(at));
        self.brush = input.drag().filter(|&at| FIELD.contains(at));
    }

    fn brush_color(&self) -> usize {
        (self.ticks / TICKS_PER_COLOR) as usize % COLORS.len()
    }

    fn paint(&mut self, tick: &mut Tick<'_, Self>) {
        // At their largest, so that swelling needs no new index.
        let cells = self
            .rectangles
            .iter()
            .map(|rectangle| Aabb::around(rectangle.center, Vec2::splat(rectangle.reach)));
        tick.space.index_static(cells);
        let Some(center) = self.brush else { return };
        let (brush, color) = (
            Circle {
                center,
                radius: BRUSH_RADIUS,
            },
            self.brush_color() as u8,
        );
        for (row, _) in tick.space.pairs_with([brush.bounds()]).iter() {
            let rectangle = &mut self.rectangles[row as usize];
            if brush.touches(Circle {
                center: rectangle.center,
                radius: rectangle.reach,
            }) {
                rectangle.color = color;
            }
        }
    }

    fn draw_rectangles(&self, batching: Batching, out: &mut DrawList) {
        let with_color = |color: usize| {
            self.rectangles
                .iter()
                .filter(move |rectangle| usize::from(rectangle.color) % COLORS.len() == color)
                .map(Rectangle::bounds)
        };
        match batching {
            Batching::OneByOne => self.rectangles.iter().for_each(|rectangle| {
                out.fill(
                    &Path::named("one rectangle").rect(rectangle.bounds()),
                    COLORS[usize::from(rectangle.color) % COLORS.len()],
                )
            }),
            Batching::Grouped => COLORS.into_iter().enumerate().for_each(|(index, color)| {
                out.extend(with_color(index).map(|bounds| Quad::fill(bounds, color)))
            }),
            Batching::OnePath => COLORS.into_iter().enumerate().for_each(|(index, color)| {
                out.fill(
                    &with_color(index).fold(Path::named("rectangles of one colour"), Path::rect),
                    color,
                )
            }),
        }
    }
}

impl Game for Shapes {
    const NAME: &'static str = "shapes";
    const ABOUT: &'static str = "Paths, text, images and blend modes, and three ways to draw many rectangles: what drawing costs";
    const CONTROLS: &'static str =
        "Drag over the rectangles to paint them; Space, or a click on the GIF, stops and starts it";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=200_000, |s| &mut s.entities)
            .help("Rectangles in the lower half");
        d.technique("batching", [Batching::OneByOne, Batching::Grouped, Batching::OnePath], |s| &mut s.batching)
            .draws()
            .help("Fill a path for each rectangle, add plain rectangles colour by colour, or fill one path a colour");
        d.broad_phase();
        d.assets(&gallery::ASSETS);
        d.pool("rectangles", |game| &mut game.rectangles);
        d.system("input", Self::take_input);
        d.system("paint", Self::paint);
        d.system("animate", |game, tick| {
            game.gif_ticks += if game.is_gif_stopped { 0 } else { tick.elapsed };
            for rectangle in game.rectangles.iter_mut() {
                rectangle.phase += tick.elapsed as f32 / 150.0;
                rectangle.phase -= rectangle.phase as i32 as f32;
            }
        });
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let (mut rng, mut rectangles) = (
            SimRng::seed_from_u64(seed),
            Pool::growing(settings.entities as usize),
        );
        let columns = (settings.entities as f32 * FIELD.size().x / FIELD.size().y)
            .sqrt()
            .ceil() as u32;
        let cell =
            FIELD.size() / UVec2::new(columns, settings.entities.div_ceil(columns)).as_vec2();
        for index in 0..settings.entities {
            let center =
                FIELD.min + (UVec2::new(index % columns, index / columns).as_vec2() + 0.5) * cell;
            rectangles.spawn(Rectangle {
                center,
                reach: cell.min_element() / 2.0,
                phase: (center.distance(FIELD.center()) / 300.0).fract(),
                color: rng.random_range(0..COLORS.len() as u8),
            });
        }
        Self {
            seed,
            rectangles,
            ticks: 0,
            brush: None,
            gif_ticks: 0,
            is_gif_stopped: false,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.entities != new.entities {
            self.rectangles = Self::new(self.seed, new).rectangles;
        }
    }

    fn autopilot(&self) -> Input {
        let seconds = self.ticks as f64 / 60.0;
        let swing = vec2((seconds * 0.9).sin() as f32, (seconds * 2.3).sin() as f32);
        let mut input = Input::default()
            .pointing_at(FIELD.center() + swing * FIELD.size() * 0.45)
            .with(Key::MouseLeft);
        // The GIF rests for the last second of every ten.
        input.set(Key::Space, self.is_gif_stopped != (self.ticks % 600 >= 540));
        input
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(Aabb::new(Vec2::ZERO, SIZE))
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        gallery::draw(self, scene, out);
        out.layer(Layer::new("rectangles", 3));
        self.draw_rectangles(scene.settings.batching, out);
        if let Some(center) = self.brush {
            let ring = Path::named("brush").arc(center, BRUSH_RADIUS, 0.0, std::f32::consts::TAU);
            out.stroke(&ring, 3.0, COLORS[self.brush_color()]);
        }
        scene.visible += self.rectangles.len();
    }
}
