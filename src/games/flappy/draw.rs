//! Draws the pipes, the birds and what each scene shows over them.

use std::sync::Arc;

use super::entities::{Bird, PipePair};
use super::{AGAIN, Act, Event, FIELD, Flappy, LOADING_TICKS, PLAY, SCROLL_SPEED, scenery};
use crate::draw::Image;
use crate::prelude::*;

pub(super) static BIRD: Asset = Asset::embedded("bird.png", include_bytes!("bird.png")).priority(1);

const BORDER: Color = Color::hex(0x0E1116);
const SCENERY: Layer = Layer::new("scenery", 0);
const PIPES: Layer = Layer::new("pipes", 1);
const BIRDS: Layer = Layer::new("birds", 2);
const HUD: Layer = Layer::new("hud", 3);
/// The anchor that centres a text on its position.
const CENTERED: Vec2 = Vec2::splat(0.5);

/// The columns and rows of the bird's sprite sheet.
const SHEET_CELLS: UVec2 = UVec2::new(3, 1);
/// The cells of the sprite sheet in one beat of the wings.
const WING_CELLS: [u64; 4] = [0, 1, 2, 1];
const TICKS_PER_WING_CELL: usize = 3;
/// A bird tilts by this many radians for each unit a tick of its fall, within the next two limits.
const TILT_PER_FALL_SPEED: f32 = 0.07;
const MIN_TILT_RADIANS: f32 = -0.45;
const MAX_TILT_RADIANS: f32 = 1.5;

/// The loading bar runs this much faster than its scene, so that it is seen full.
const LOADING_BAR_SPEEDUP: f32 = 1.2;
const BANNER_SCALE: f32 = 0.95;
/// Where a banner's middle is as it drops in.
const BANNER_DROP: Tween<Vec2> = Tween {
    from: vec2(207.0, 90.0),
    to: vec2(207.0, 160.0),
    ticks: 18.0,
    ease: Ease::Overshoot,
};
/// The vertical offset of the player's bird while it waits for play to begin.
const BOB: Tween<f32> = Tween {
    from: -6.0,
    to: 6.0,
    ticks: 25.0,
    ease: Ease::InOut,
};
/// The opacity of the red flash after a hit.
const FLASH: Tween<f32> = Tween {
    from: 0.8,
    to: 0.0,
    ticks: 14.0,
    ease: Ease::Out,
};

impl Flappy {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        // How far the world scrolls between the moment to draw and the last tick.
        let scroll_lag = if self.is_scrolling() {
            SCROLL_SPEED * scene.lag
        } else {
            0.0
        };
        let scrolled = self.scrolled - scroll_lag;

        out.background = BORDER;
        out.layer(SCENERY);
        scenery::draw_backdrop(scrolled, out);

        out.layer(PIPES);
        for pair in self.pipes.iter() {
            draw_pipes(pair, scroll_lag, out);
        }
        scenery::draw_ground(scrolled, out);

        out.layer(BIRDS);
        self.draw_birds(scene, out);
        scene.cosmetic.draw(scene.lag, out);
        scene.visible += 1 + self.flock.len() + self.pipes.len();

        out.layer(HUD);
        self.draw_overlay(scene, out);
        self.draw_flash(scene.tick, out);
        letterbox(out, scene.camera.view(), FIELD, BORDER);
    }

    fn draw_birds(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        let sheet = scene.image(&BIRD);
        let flock_style = BirdStyle {
            sheet: &sheet,
            scale: 0.6,
            tint: Color::hex(0xFFC0A0).faded(0.7),
        };
        // Each bird beats its wings a tick ahead of the one before.
        for (bird, wing_ticks) in self.flock.iter().zip(scene.tick..) {
            flock_style.draw(bird, wing_ticks, scene.lag, out);
        }

        let act = self.stage.scene();
        if act == Act::GameOver {
            return;
        }
        let mut player = self.bird[0];
        if !self.is_bird_flying() {
            player.position.y += BOB.swinging_at(self.stage.ticks as f32 - scene.lag);
        }
        let wing_ticks = if act == Act::Dying { 0 } else { scene.tick };
        let player_style = BirdStyle {
            sheet: &sheet,
            scale: 1.0,
            tint: Color::WHITE,
        };
        player_style.draw(&player, wing_ticks, scene.lag, out);
    }

    /// Draws the text and the buttons of the scene that is on.
    fn draw_overlay(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        let ticks = self.stage.ticks as f32 - scene.lag;
        let center = BANNER_DROP.at(ticks);
        match self.stage.scene() {
            Act::Loading => {
                let time_share = ticks.max(0.0) / LOADING_TICKS as f32 * LOADING_BAR_SPEEDUP;
                draw_loading_screen(scene.loading_progress().min(time_share), out);
            }
            Act::Title => {
                banner(out, center, BANNER_SCALE, "flappy", "mind the pipes");
                PLAY.draw(out);
            }
            Act::Tutorial => banner(
                out,
                center,
                BANNER_SCALE,
                "get ready",
                "space or tap to flap",
            ),
            Act::Play | Act::Dying => draw_score(self.score, out),
            Act::GameOver => {
                let scores = format!("score {}   best {}", self.score, self.best);
                banner(out, center, BANNER_SCALE, "game over", &scores);
                AGAIN.draw(out);
            }
        }
    }

    /// Tints the whole field red for a moment after a hit.
    fn draw_flash(&self, tick: u64, out: &mut DrawList) {
        let Some(hit_tick) = self.last[Event::Hit as usize] else {
            return;
        };
        let opacity = FLASH.at((tick - hit_tick) as f32);
        if opacity > 0.0 {
            out.add(Quad::fill(FIELD, Color::hex(0xFF2020).faded(opacity)));
        }
    }
}

/// How a bird looks.
struct BirdStyle<'a> {
    sheet: &'a Arc<Image>,
    scale: f32,
    tint: Color,
}

impl BirdStyle<'_> {
    /// Draws `bird` where it was `lag` ticks ago, with wings that have beaten for `wing_ticks`.
    fn draw(&self, bird: &Bird, wing_ticks: u64, lag: f32, out: &mut DrawList) {
        let cell = WING_CELLS[wing_ticks as usize / TICKS_PER_WING_CELL % WING_CELLS.len()];
        let slice_px = self.sheet.cell(SHEET_CELLS, cell);
        let bounds = Aabb::around(Vec2::ZERO, vec2(20.0, 14.0) * self.scale);

        let center = bird.position - vec2(0.0, bird.fall_speed * lag);
        let tilt =
            (bird.fall_speed * TILT_PER_FALL_SPEED).clamp(MIN_TILT_RADIANS, MAX_TILT_RADIANS);
        out.placed(center, tilt, |out| {
            out.image_slice(self.sheet, slice_px, bounds, self.tint);
        });
    }
}

/// Draws a pair of pipes `scroll_lag` to the right of where it is, with a lip on each.
#[inline]
fn draw_pipes(pair: &PipePair, scroll_lag: f32, out: &mut DrawList) {
    let offset = vec2(scroll_lag, 0.0);
    let on_screen = |pipe: Aabb| {
        let top_left = vec2(pipe.min.x, pipe.min.y.max(0.0));
        Aabb::new(top_left + offset, pipe.max + offset)
    };
    let [upper, lower] = pair.boxes().map(on_screen);

    let lip_at = |y: f32| Aabb::around(vec2(upper.center().x, y), vec2(29.0, 11.0));
    let upper_lip = lip_at(upper.max.y - 11.0);
    let lower_lip = lip_at(lower.min.y + 11.0);

    for part in [upper, lower, upper_lip, lower_lip] {
        out.add(Quad::fill(part, Color::hex(0x7A3B22)).rounded(2.0));
        out.add(Quad::fill(part.grown(-2.5), Color::hex(0xD9773F)));

        let shine_center = vec2(part.min.x + 12.0, part.center().y);
        let shine_half_size = vec2(4.0, part.size().y / 2.0 - 2.5);
        out.add(Quad::rect(
            shine_center,
            shine_half_size,
            Color::hex(0xF2A869),
        ));
    }
}

/// Covers the field, and shows a bar that is `progress` full, from 0 to 1.
fn draw_loading_screen(progress: f32, out: &mut DrawList) {
    out.add(Quad::fill(FIELD, Color::hex(0x16324A)));
    out.arcade_text("loading", vec2(207.0, 290.0), CENTERED, 21.0, Color::WHITE);

    let bar = |share: f32| Aabb::from([87.0, 320.0, 87.0 + 240.0 * share, 336.0]);
    out.add(Quad::fill(bar(1.0), Color::hex(0x0B1C2B)).rounded(8.0));
    out.add(Quad::fill(bar(progress), Color::hex(0xF29A2E)).rounded(8.0));
}

/// Writes the score in large figures, over their shadow.
fn draw_score(score: u32, out: &mut DrawList) {
    let text = score.to_string();
    let center = vec2(207.0, 70.0);
    out.arcade_text(&text, center + 3.0, CENTERED, 49.0, Color::hex(0x14405F));
    out.arcade_text(&text, center, CENTERED, 49.0, Color::WHITE);
}
