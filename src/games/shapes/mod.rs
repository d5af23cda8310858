//! A gallery of all that the draw list offers, and three ways to draw many rectangles.

mod gallery;

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const TICKS_PER_SECOND: f32 = Shapes::TICK_RATE as f32;
/// The whole picture: the gallery, and the field below it.
const CANVAS: Aabb = Aabb::new(Vec2::ZERO, vec2(1000.0, 750.0));
/// The part of the picture that the rectangles fill.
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

/// A rectangle swells and shrinks once in this time.
const PULSE_PERIOD_TICKS: f32 = 150.0;
/// The pulses spread through the field in rings this far apart.
const PULSE_WAVELENGTH: f32 = 300.0;
/// A rectangle's smallest size, as a share of its reach.
const MIN_SIZE_SHARE: f32 = 0.35;
/// The share of its reach that a rectangle gains for each unit of phase away from the smallest.
const SIZE_SHARE_PER_PHASE: f32 = 1.2;

/// The autopilot stops the GIF for the last second of every ten.
const AUTOPILOT_GIF_CYCLE_TICKS: u64 = 600;
const AUTOPILOT_GIF_PLAYING_TICKS: u64 = 540;

/// The `shapes` game: a gallery of drawing features, over a field of rectangles to paint.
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

/// One of the field's rectangles. They sit on a grid and never overlap, so the order of drawing
/// cannot change the picture.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Rectangle {
    center: Vec2,
    /// The half size that the rectangle never swells beyond.
    reach: f32,
    /// Runs from 0 to 1 as the rectangle shrinks and swells again.
    phase: f32,
    color: u8,
}

impl Rectangle {
    /// The rectangle's index into `COLORS`, which is valid even after an edit in the inspector.
    #[inline]
    fn color_index(&self) -> usize {
        usize::from(self.color) % COLORS.len()
    }
}

impl Entity for Rectangle {
    #[inline]
    fn bounds(&self) -> Aabb {
        let size_share = MIN_SIZE_SHARE + SIZE_SHARE_PER_PHASE * (self.phase - 0.5).abs();
        Aabb::around(self.center, Vec2::splat(self.reach * size_share))
    }
}

/// How the rectangles are given to the draw list.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Batching {
    /// A path is filled for each rectangle.
    OneByOne,
    /// The rectangles are added as plain quads, colour by colour.
    Grouped,
    /// One path is filled for each colour.
    OnePath,
}

impl Batching {
    const ALL: [Self; 3] = [Self::OneByOne, Self::Grouped, Self::OnePath];
}

/// The knobs of [`Shapes`].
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
    /// Stops or starts the GIF, and moves the brush.
    fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let input = tick.input;
        self.ticks = tick.number;

        let gif_bounds = gallery::gif_bounds();
        let is_gif_tapped = input.tap().is_some_and(|at| gif_bounds.contains(at));
        if input.pressed(Key::Space) || is_gif_tapped {
            self.is_gif_stopped = !self.is_gif_stopped;
        }

        self.brush = input.drag().filter(|&at| FIELD.contains(at));
    }

    /// The brush's index into `COLORS`.
    fn brush_color_index(&self) -> usize {
        (self.ticks / TICKS_PER_COLOR) as usize % COLORS.len()
    }

    /// Gives the brush's colour to the rectangles under it.
    fn paint(&mut self, tick: &mut Tick<'_, Self>) {
        // The rectangles are indexed at their largest, so that swelling needs no new index.
        let cells = self
            .rectangles
            .iter()
            .map(|rectangle| Aabb::around(rectangle.center, Vec2::splat(rectangle.reach)));
        tick.space.index_static(cells);

        let Some(center) = self.brush else { return };
        let brush = Circle {
            center,
            radius: BRUSH_RADIUS,
        };
        let color = self.brush_color_index() as u8;
        for (row, _) in tick.space.pairs_with([brush.bounds()]).iter() {
            let rectangle = &mut self.rectangles[row as usize];
            let target = Circle {
                center: rectangle.center,
                radius: rectangle.reach,
            };
            if brush.touches(target) {
                rectangle.color = color;
            }
        }
    }

    /// Runs the GIF, and swells and shrinks the rectangles.
    fn animate(&mut self, tick: &mut Tick<'_, Self>) {
        if !self.is_gif_stopped {
            self.gif_ticks += tick.elapsed;
        }

        let phase_step = tick.elapsed as f32 / PULSE_PERIOD_TICKS;
        for rectangle in self.rectangles.iter_mut() {
            rectangle.phase += phase_step;
            // The casts drop the whole part without the library call that `fract` may need.
            rectangle.phase -= rectangle.phase as i32 as f32;
        }
    }

    /// The bounds of the rectangles that have one of the `COLORS`.
    fn bounds_with_color(&self, color_index: usize) -> impl Iterator<Item = Aabb> {
        self.rectangles
            .iter()
            .filter(move |rectangle| rectangle.color_index() == color_index)
            .map(Rectangle::bounds)
    }

    fn draw_rectangles(&self, batching: Batching, out: &mut DrawList) {
        match batching {
            Batching::OneByOne => {
                for rectangle in self.rectangles.iter() {
                    let path = Path::named("one rectangle").rect(rectangle.bounds());
                    out.fill(&path, COLORS[rectangle.color_index()]);
                }
            }
            Batching::Grouped => {
                for (index, color) in COLORS.into_iter().enumerate() {
                    let all_bounds = self.bounds_with_color(index);
                    out.extend(all_bounds.map(|bounds| Quad::fill(bounds, color)));
                }
            }
            Batching::OnePath => {
                for (index, color) in COLORS.into_iter().enumerate() {
                    let mut path = Path::named("rectangles of one colour");
                    for bounds in self.bounds_with_color(index) {
                        path = path.rect(bounds);
                    }
                    out.fill(&path, color);
                }
            }
        }
    }
}

/// Fills the field with `count` rectangles of random colours, on a grid of nearly square cells.
fn grid_of_rectangles(seed: u64, count: u32) -> Pool<Rectangle> {
    let field_size = FIELD.size();
    let columns = (count as f32 * field_size.x / field_size.y).sqrt().ceil() as u32;
    let rows = count.div_ceil(columns);
    let cell_size = field_size / UVec2::new(columns, rows).as_vec2();

    let mut rng = SimRng::seed_from_u64(seed);
    let mut rectangles = Pool::growing(count as usize);
    for index in 0..count {
        let cell = UVec2::new(index % columns, index / columns);
        let center = FIELD.min + (cell.as_vec2() + 0.5) * cell_size;
        rectangles.spawn(Rectangle {
            center,
            reach: cell_size.min_element() / 2.0,
            phase: (center.distance(FIELD.center()) / PULSE_WAVELENGTH).fract(),
            color: rng.random_range(0..COLORS.len() as u8),
        });
    }
    rectangles
}

impl Game for Shapes {
    const NAME: &'static str = "shapes";
    const ABOUT: &'static str = "Paths, text, images and blend modes, \
        and three ways to draw many rectangles: what drawing costs";
    const CONTROLS: &'static str =
        "Drag over the rectangles to paint them; Space, or a click on the GIF, stops and starts it";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=200_000, |s| &mut s.entities)
            .help("Rectangles in the lower half");
        d.technique("batching", Batching::ALL, |s| &mut s.batching)
            .draws()
            .help(
                "Fill a path for each rectangle, add plain rectangles colour by colour, \
                 or fill one path a colour",
            );
        d.broad_phase();
        d.assets(&gallery::ASSETS);

        d.pool("rectangles", |game| &mut game.rectangles);

        d.system("input", Self::take_input);
        d.system("paint", Self::paint);
        d.system("animate", Self::animate);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        Self {
            seed,
            rectangles: grid_of_rectangles(seed, settings.entities),
            ticks: 0,
            brush: None,
            gif_ticks: 0,
            is_gif_stopped: false,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.entities != new.entities {
            self.rectangles = grid_of_rectangles(self.seed, new.entities);
        }
    }

    fn autopilot(&self) -> Input {
        // The brush sweeps the field in a Lissajous figure.
        let seconds = self.ticks as f64 / Self::TICK_RATE;
        let swing = vec2((seconds * 0.9).sin() as f32, (seconds * 2.3).sin() as f32);
        let mut input = Input::default()
            .pointing_at(FIELD.center() + swing * FIELD.size() * 0.45)
            .with(Key::MouseLeft);

        let should_gif_stop = self.ticks % AUTOPILOT_GIF_CYCLE_TICKS >= AUTOPILOT_GIF_PLAYING_TICKS;
        input.set(Key::Space, self.is_gif_stopped != should_gif_stop);
        input
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(CANVAS)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        gallery::draw(self, scene, out);
        out.layer(Layer::new("rectangles", 3));
        self.draw_rectangles(scene.settings.batching, out);
        if let Some(center) = self.brush {
            let ring = Path::named("brush").arc(center, BRUSH_RADIUS, 0.0, TAU);
            out.stroke(&ring, 3.0, COLORS[self.brush_color_index()]);
        }
        scene.visible += self.rectangles.len();
    }
}
