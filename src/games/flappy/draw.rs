use super::{
    AGAIN, Act, Bird, Flappy, GROUND_Y, Happening, LOADING_TICKS, PLAY, Pipes, SCROLL_SPEED, SIZE,
};
use crate::prelude::*;

pub(super) static BIRD: Asset = Asset::embedded("bird.png", include_bytes!("bird.png")).priority(1);

/// After this far, every strip of scenery is where it began.
pub(super) const SCENERY_REPEAT: f32 = 8.0 * 6.0 * 120.0;
const BORDER: Color = Color::hex(0x0E1116);
const SCENERY: Layer = Layer::new("scenery", 0);
const PIPES: Layer = Layer::new("pipes", 1);
const BIRDS: Layer = Layer::new("birds", 2);
const HUD: Layer = Layer::new("hud", 3);

/// A row of pieces 120 apart that has scrolled by `scrolled`. There are six kinds, in turn.
fn strip(out: &mut DrawList, key: u64, y: f32, scrolled: f32, piece: fn(u32, &mut DrawList)) {
    for index in (0..5).map(|index| index + (scrolled / 120.0).floor() as i32) {
        let kind = index.rem_euclid(6) as u32;
        out.sprite(
            key + u64::from(kind),
            vec2(index as f32 * 120.0 - scrolled, y),
            0.0,
            64.0,
            |out| piece(kind, out),
        );
    }
}

fn cloud(kind: u32, out: &mut DrawList) {
    let y = (noise(IVec2::X, kind) % 70) as f32 - 35.0;
    let puffs = [
        (-24.0, 4.0, 13.0),
        (-6.0, -5.0, 19.0),
        (14.0, -1.0, 15.0),
        (29.0, 6.0, 10.0),
        (2.0, 7.0, 11.0),
    ];
    out.extend(
        puffs
            .map(|(x, rise, radius)| Quad::circle(vec2(x, y + rise), radius, Color::hex(0xF4FBFF))),
    );
}

fn houses(kind: u32, out: &mut DrawList) {
    for house in 0..3 {
        let (left, floors) = (
            house as f32 * 40.0 - 58.0,
            5 + noise(IVec2::splat(house), kind) % 6,
        );
        out.add(Quad::fill(
            [left, 56.0 - floors as f32 * 11.0, left + 36.0, 62.0].into(),
            Color::hex(0x8FB8C9),
        ));
        for cell in (0..floors as i32 * 4).map(|window| IVec2::new(window % 4, window / 4)) {
            let color = Color::hex(if noise(cell, kind * 3 + house as u32).is_multiple_of(4) {
                0xFFF0B8
            } else {
                0xB4D6E2
            });
            out.add(Quad::rect(
                vec2(left + 6.0, 53.0) + cell.as_vec2() * vec2(8.0, -11.0),
                vec2(2.2, 3.0),
                color,
            ));
        }
    }
}

fn turf(kind: u32, out: &mut DrawList) {
    for index in 0..40 {
        let bits = noise(IVec2::splat(index), kind);
        out.add(Quad::circle(
            vec2((bits % 116) as f32 - 58.0, (bits / 256 % 76) as f32 - 26.0),
            1.5 + (bits % 3) as f32,
            Color::hex(0xC4A566),
        ));
    }
    out.extend((0..10).map(|tuft| {
        Quad::circle(
            vec2(tuft as f32 * 12.0 - 54.0, -42.0),
            6.5,
            Color::hex(0x5DB544),
        )
    }));
}

fn pipes(pipes: &Pipes, shift: f32, out: &mut DrawList) {
    let [upper, lower] = pipes.boxes().map(|pipe| {
        Aabb::new(
            pipe.min.max(vec2(f32::MIN, 0.0)) + vec2(shift, 0.0),
            pipe.max + vec2(shift, 0.0),
        )
    });
    let lips = [upper.max.y - 11.0, lower.min.y + 11.0]
        .map(|y| Aabb::around(vec2(upper.center().x, y), vec2(29.0, 11.0)));
    for part in [upper, lower].into_iter().chain(lips) {
        out.add(Quad::fill(part, Color::hex(0x7A3B22)).rounded(2.0));
        out.add(Quad::fill(part.grown(-2.5), Color::hex(0xD9773F)));
        out.add(Quad::rect(
            vec2(part.min.x + 12.0, part.center().y),
            vec2(4.0, part.size().y / 2.0 - 2.5),
            Color::hex(0xF2A869),
        ));
    }
}

impl Flappy {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = BORDER;
        let (shift, sky) = (
            if self.is_scrolling() {
                SCROLL_SPEED * scene.lag
            } else {
                0.0
            },
            Aabb::new(Vec2::ZERO, SIZE),
        );
        out.layer(SCENERY);
        out.extend((0..26).map(|band| {
            Quad::fill(
                [0.0, band as f32 * 25.0, SIZE.x, band as f32 * 25.0 + 26.0].into(),
                Color::hex(0x4FB4E8).mixed(Color::hex(0xD8F3F5), band as f32 / 25.0),
            )
        }));
        strip(out, 0, 120.0, (self.scrolled - shift) / 8.0, cloud);
        strip(
            out,
            10,
            GROUND_Y - 60.0,
            (self.scrolled - shift) / 4.0,
            houses,
        );
        out.layer(PIPES);
        self.pipes.iter().for_each(|pair| pipes(pair, shift, out));
        out.add(Quad::fill(
            [0.0, GROUND_Y, SIZE.x, SIZE.y + 1.0].into(),
            Color::hex(0xDEC48A),
        ));
        out.add(Quad::fill(
            [0.0, GROUND_Y, SIZE.x, GROUND_Y + 14.0].into(),
            Color::hex(0x5DB544),
        ));
        strip(out, 20, GROUND_Y + 56.0, self.scrolled - shift, turf);
        self.draw_birds(scene, out);
        out.layer(HUD);
        self.draw_act(scene, out);
        letterbox(out, scene.camera.view(), sky, BORDER);
    }

    fn draw_birds(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.layer(BIRDS);
        let (sheet, act) = (scene.image(&BIRD), self.stage.scene());
        let mut draw = |bird: &Bird, beat: u64, size: f32, tint: Color| {
            let (wings, tilt) = (
                sheet.cell(UVec2::new(3, 1), [0, 1, 2, 1][beat as usize / 3 % 4]),
                (bird.fall_speed * 0.07).clamp(-0.45, 1.5),
            );
            let at = bird.position - vec2(0.0, bird.fall_speed * scene.lag);
            out.placed(at, tilt, |out| {
                out.image_slice(
                    &sheet,
                    wings,
                    Aabb::around(Vec2::ZERO, vec2(20.0, 14.0) * size),
                    tint,
                )
            });
        };
        self.flock
            .iter()
            .zip(scene.tick..)
            .for_each(|(bird, beat)| draw(bird, beat, 0.6, Color::hex(0xFFC0A0).faded(0.7)));
        if act != Act::GameOver {
            let bob = Tween {
                from: -6.0,
                to: 6.0,
                ticks: 25.0,
                ease: Ease::InOut,
            }
            .swinging_at(self.stage.ticks as f32 - scene.lag);
            let position = self.bird[0].position
                + vec2(
                    0.0,
                    if matches!(act, Act::Play | Act::Dying) {
                        0.0
                    } else {
                        bob
                    },
                );
            draw(
                &Bird {
                    position,
                    ..self.bird[0]
                },
                if act == Act::Dying { 0 } else { scene.tick },
                1.0,
                Color::WHITE,
            );
        }
        scene.cosmetic.draw(scene.lag, out);
        scene.visible += 1 + self.flock.len() + self.pipes.len();
    }

    fn draw_act(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        let (sky, ticks) = (
            Aabb::new(Vec2::ZERO, SIZE),
            self.stage.ticks as f32 - scene.lag,
        );
        let card = Tween {
            from: vec2(207.0, 90.0),
            to: vec2(207.0, 160.0),
            ticks: 18.0,
            ease: Ease::Overshoot,
        }
        .at(ticks);
        match self.stage.scene() {
            Act::Loading => {
                let share = scene
                    .loading_progress()
                    .min(ticks.max(0.0) / LOADING_TICKS as f32 * 1.2);
                out.add(Quad::fill(sky, Color::hex(0x16324A)));
                out.arcade_text(
                    "loading",
                    vec2(207.0, 290.0),
                    Vec2::splat(0.5),
                    21.0,
                    Color::WHITE,
                );
                out.extend([(1.0, 0x0B1C2B), (share, 0xF29A2E)].map(|(share, rgb)| {
                    Quad::fill(
                        [87.0, 320.0, 87.0 + 240.0 * share, 336.0].into(),
                        Color::hex(rgb),
                    )
                    .rounded(8.0)
                }));
            }
            Act::Title => {
                banner(out, card, 0.95, "flappy", "mind the pipes");
                PLAY.draw(out);
            }
            Act::Tutorial => banner(out, card, 0.95, "get ready", "space or tap to flap"),
            Act::Play | Act::Dying => {
                for (offset, color) in [(3.0, Color::hex(0x14405F)), (0.0, Color::WHITE)] {
                    out.arcade_text(
                        &self.score.to_string(),
                        vec2(207.0, 70.0) + offset,
                        Vec2::splat(0.5),
                        49.0,
                        color,
                    );
                }
            }
            Act::GameOver => {
                banner(
                    out,
                    card,
                    0.95,
                    "game over",
                    &format!("score {}   best {}", self.score, self.best),
                );
                AGAIN.draw(out);
            }
        }
        let flash = self.last[Happening::Hit as usize].map(|hit| {
            Tween {
                from: 0.8,
                to: 0.0,
                ticks: 14.0,
                ease: Ease::Out,
            }
            .at((scene.tick - hit) as f32)
        });
        out.extend(
            flash
                .filter(|opacity| *opacity > 0.0)
                .map(|opacity| Quad::fill(sky, Color::hex(0xFF2020).faded(opacity))),
        );
    }
}
