//! Ten exhibits on a grid of cards, each drawn about its own origin.

use std::f32::consts::{PI, TAU};

use super::{CANVAS, COLORS, Shapes, TICKS_PER_SECOND};
use crate::prelude::*;

static HILLS: Asset = Asset::embedded("hills.jpg", include_bytes!("hills.jpg")).priority(1);
static COIN: Asset = Asset::embedded("coin.png", include_bytes!("coin.png"));
static ORBIT: Asset = Asset::embedded("orbit.gif", include_bytes!("orbit.gif"));
static CAPTIONS: Asset =
    Asset::embedded("captions.json", include_bytes!("captions.json")).priority(2);
pub(super) static ASSETS: [&Asset; 4] = [&HILLS, &COIN, &ORBIT, &CAPTIONS];

const INK: Color = Color::hex(0xE6EAF2);
const CARD: Color = Color::hex(0x1A2030);
/// The anchor that centres a text on its position.
const CENTERED: Vec2 = Vec2::splat(0.5);

const CARDS: usize = 10;
const CARDS_PER_ROW: usize = 5;
const ANIMATIONS_CARD: usize = 6;
const BLENDS_CARD: usize = 9;
/// The middle of the GIF, from the origin of its card.
const GIF_CENTER: Vec2 = vec2(36.0, 0.0);
const GIF_HALF_SIZE: Vec2 = Vec2::splat(48.0);
const TICKS_PER_COIN_CELL: u64 = 5;
/// The exhibits' clock starts again this often, so that an `f32` holds it precisely.
const CLOCK_WRAP_TICKS: u64 = 36_000;

/// The origin of the exhibit on card `index`. Cards count along the rows.
fn card_origin(index: usize) -> Vec2 {
    let column = index % CARDS_PER_ROW;
    let row = index / CARDS_PER_ROW;
    vec2(102.0 + 199.0 * column as f32, 98.0 + 214.0 * row as f32)
}

/// Where the GIF is in the world, for clicks on it.
pub(super) fn gif_bounds() -> Aabb {
    Aabb::around(card_origin(ANIMATIONS_CARD) + GIF_CENTER, GIF_HALF_SIZE)
}

/// Draws the whole gallery, and the backdrop of the game.
pub(super) fn draw(game: &Shapes, scene: &Scene<'_, Shapes>, out: &mut DrawList) {
    let seconds = ((scene.tick % CLOCK_WRAP_TICKS) as f32 - scene.lag) / TICKS_PER_SECOND;

    // The blend modes go on an empty picture, because `behind` needs a gap to fill. The cards
    // then go behind them, and show through what `erase` has cut out.
    out.background = Color::default();
    out.layer(Layer::new("blends", 0));
    on_card(BLENDS_CARD, out, draw_blends);

    out.layer(Layer::new("cards", 1));
    draw_cards_behind(scene.camera.view(), out);

    out.layer(Layer::new("gallery", 2));
    on_card(0, out, |out| draw_star(seconds, out));
    on_card(1, out, |out| draw_curves(seconds, out));
    on_card(2, out, |out| draw_arcs(seconds, out));
    on_card(3, out, draw_gradients);
    on_card(4, out, draw_words);
    on_card(5, out, |out| draw_images(scene, out));
    on_card(ANIMATIONS_CARD, out, |out| {
        draw_animations(game, scene, out);
    });
    on_card(7, out, |out| draw_tree(seconds, out));
    on_card(8, out, |out| draw_faded_circles(seconds, out));
    draw_captions(scene, out);
}

/// Moves what `exhibit` draws about the origin onto card `index`.
fn on_card(index: usize, out: &mut DrawList, exhibit: impl FnOnce(&mut DrawList)) {
    out.placed(card_origin(index), 0.0, exhibit);
}

/// Draws the cards behind what is already there, and the backdrop behind them.
fn draw_cards_behind(view: Aabb, out: &mut DrawList) {
    out.blend(Blend::Behind);
    for index in 0..CARDS {
        let center = card_origin(index) + vec2(0.0, 11.0);
        out.add(Quad::rect(center, vec2(95.0, 102.0), CARD).rounded(8.0));
    }
    let backdrop = view.union(CANVAS).grown(9.0);
    out.add(Quad::fill(backdrop, Color::hex(0x0E1116)));
}

/// Writes each card's caption, once the captions have loaded.
fn draw_captions(scene: &Scene<'_, Shapes>, out: &mut DrawList) {
    let Some(json) = scene.json(&CAPTIONS) else {
        return;
    };
    let Some(captions) = json.as_array() else {
        return;
    };
    for (index, caption) in captions.iter().enumerate() {
        let text = caption.as_str().unwrap_or_default();
        let center = card_origin(index) + vec2(0.0, 98.0);
        out.text(text, center, CENTERED, 20.0, INK);
    }
}

/// Shows filling: a turning star, with a hole that winds the other way.
fn draw_star(seconds: f32, out: &mut DrawList) {
    let corners = (0..10).map(|corner| {
        let radius = if corner % 2 == 0 { 78.0 } else { 34.0 };
        Vec2::from_angle(corner as f32 * PI / 5.0 + seconds * 0.4) * radius
    });
    let star = Path::named("star with a hole")
        .polygon(corners)
        .arc(Vec2::ZERO, 17.0, 0.0, -TAU);
    out.fill(&star, COLORS[2]);
}

/// Shows cubic curves in a heart, and quadratic ones in a wave.
fn draw_curves(seconds: f32, out: &mut DrawList) {
    let heart = Path::named("heart")
        .move_to(vec2(0.0, 22.0))
        .cubic_to(vec2(-92.0, -34.0), vec2(-32.0, -102.0), vec2(0.0, -52.0))
        .cubic_to(vec2(32.0, -102.0), vec2(92.0, -34.0), vec2(0.0, 22.0))
        .close();
    out.fill(&heart, COLORS[1]);
    out.stroke(&heart, 3.0, INK);

    let swing = (seconds * 2.0).sin() * 45.0;
    let wave = Path::named("wave")
        .move_to(vec2(-76.0, 54.0))
        .quadratic_to(vec2(-38.0, 54.0 - swing), vec2(0.0, 54.0))
        .quadratic_to(vec2(38.0, 54.0 + swing), vec2(76.0, 54.0));
    out.stroke(&wave, 5.0, COLORS[0]);
}

/// Shows strokes of several widths: turning arcs around a square.
fn draw_arcs(seconds: f32, out: &mut DrawList) {
    for (ring, width) in [1.0, 3.0, 6.0, 11.0].into_iter().enumerate() {
        let radius = 78.0 - ring as f32 * 14.0;
        let start_angle = seconds * (1.0 + ring as f32) * 0.5;
        let arc = Path::named("arc").arc(Vec2::ZERO, radius, start_angle, 4.4);
        out.stroke(&arc, width, COLORS[ring]);
    }

    let square = Path::named("square").rect(Aabb::around(Vec2::ZERO, Vec2::splat(15.0)));
    out.stroke(&square, 2.0, INK);
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(9.0), INK).rounded(3.0));
}

/// Shows a linear gradient on a band, and a radial one on a ball.
fn draw_gradients(out: &mut DrawList) {
    let band = Path::named("band").rect([-82.0, -76.0, 82.0, -34.0].into());
    out.fill(
        &band,
        Paint::Linear(vec2(-82.0, 0.0), vec2(82.0, 0.0), &COLORS),
    );

    let ball = Path::named("ball").arc(vec2(0.0, 28.0), 52.0, 0.0, TAU);
    let shades = &[Color::WHITE, COLORS[0], Color::hex(0x14304F)];
    out.fill(&ball, Paint::Radial(vec2(-18.0, 8.0), 80.0, shades));
}

/// Shows text in several sizes, anchored in three ways to one line.
fn draw_words(out: &mut DrawList) {
    let guide = Quad::line(vec2(0.0, -78.0), vec2(0.0, 4.0), 1.0, INK.faded(0.35));
    out.add(guide);

    for (row, word) in ["left", "centre", "right"].into_iter().enumerate() {
        let at = vec2(0.0, -66.0 + 28.0 * row as f32);
        let anchor = vec2(row as f32 / 2.0, 0.5);
        let size = 18.0 + 6.0 * row as f32;
        out.text(word, at, anchor, size, COLORS[row]);
    }
    out.text("Große", vec2(0.0, 46.0), CENTERED, 66.0, INK);
}

/// Shows a whole image, and under it the three slices of its middle row in reverse.
fn draw_images(scene: &Scene<'_, Shapes>, out: &mut DrawList) {
    let hills = scene.image(&HILLS);
    out.image(&hills, [-84.0, -78.0, 84.0, 34.0].into());

    for (column, cell) in [5, 4, 3].into_iter().enumerate() {
        let slice_px = hills.cell(UVec2::new(3, 3), cell);
        let center = vec2(column as f32 * 58.0 - 58.0, 61.0);
        let bounds = Aabb::around(center, vec2(26.0, 19.0));
        out.image_slice(&hills, slice_px, bounds, Color::WHITE);
    }
}

/// Shows a coin from a sprite sheet, and the GIF that the player can stop.
fn draw_animations(game: &Shapes, scene: &Scene<'_, Shapes>, out: &mut DrawList) {
    let coin = scene.image(&COIN);
    let slice_px = coin.cell(UVec2::new(8, 1), scene.tick / TICKS_PER_COIN_CELL);
    let coin_bounds = Aabb::around(vec2(-52.0, 0.0), Vec2::splat(32.0));
    out.image_slice(&coin, slice_px, coin_bounds, Color::WHITE);

    let frame = scene.animation(&ORBIT, game.gif_ticks as f32 / TICKS_PER_SECOND);
    out.image(&frame, Aabb::around(GIF_CENTER, GIF_HALF_SIZE));

    let status = if game.is_gif_stopped {
        "stopped"
    } else {
        "playing"
    };
    out.text(status, vec2(36.0, 63.0), CENTERED, 17.0, INK);
}

/// Shows nested transforms, in a swaying tree.
fn draw_tree(seconds: f32, out: &mut DrawList) {
    out.placed(vec2(0.0, 68.0), 0.0, |out| draw_branch(4, seconds, out));
}

/// Draws a branch that forks into two smaller ones, `forks` times over.
fn draw_branch(forks: usize, seconds: f32, out: &mut DrawList) {
    let color = COLORS[forks % COLORS.len()];
    out.extend([
        Quad::rect(vec2(0.0, -24.0), vec2(6.0, 26.0), color).rounded(6.0),
        Quad::circle(Vec2::ZERO, 3.0, CARD),
    ]);
    if forks == 0 {
        return;
    }

    let sway = (seconds * 1.5).sin() * 0.2;
    for angle in [-0.55, 0.55] {
        let branch_from_child = Affine2::from_scale_angle_translation(
            Vec2::splat(0.72),
            angle + sway,
            vec2(0.0, -48.0),
        );
        out.transformed(branch_from_child, |out| {
            draw_branch(forks - 1, seconds, out);
        });
    }
}

/// Shows opacity, in three circles that overlap.
fn draw_faded_circles(seconds: f32, out: &mut DrawList) {
    for (index, opacity) in [0.8, 0.55, 0.3].into_iter().enumerate() {
        let center = Vec2::from_angle(index as f32 * TAU / 3.0 + seconds) * 30.0;
        let circle = Quad::circle(center, 48.0, COLORS[index]);
        out.faded(opacity, |out| out.add(circle));
    }
}

/// Shows each blend mode, as a circle blended onto a square.
fn draw_blends(out: &mut DrawList) {
    let modes = [
        ("normal", Blend::Normal),
        ("add", Blend::Add),
        ("multiply", Blend::Multiply),
        ("screen", Blend::Screen),
        ("erase", Blend::Erase),
        ("behind", Blend::Behind),
    ];
    for (index, (name, blend)) in modes.into_iter().enumerate() {
        let column = index % 3;
        let row = index / 3;
        let center = vec2(column as f32 * 60.0 - 60.0, row as f32 * 80.0 - 52.0);

        out.blend(Blend::Normal);
        out.text(name, center + vec2(0.0, 37.0), CENTERED, 16.0, INK);
        out.add(Quad::rect(
            center - 7.0,
            Vec2::splat(17.0),
            Color::hex(0x3C8CE6),
        ));

        out.blend(blend);
        out.add(Quad::circle(center + 7.0, 18.0, Color::hex(0xF0823C)));
    }
}
