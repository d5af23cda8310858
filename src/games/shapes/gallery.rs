//! Ten exhibits, each drawn about its own origin.

use std::f32::consts::{PI, TAU};

use super::{COLORS, SIZE, Shapes};
use crate::prelude::*;

static HILLS: Asset = Asset::embedded("hills.jpg", include_bytes!("hills.jpg")).priority(1);
static COIN: Asset = Asset::embedded("coin.png", include_bytes!("coin.png"));
static ORBIT: Asset = Asset::embedded("orbit.gif", include_bytes!("orbit.gif"));
static CAPTIONS: Asset =
    Asset::embedded("captions.json", include_bytes!("captions.json")).priority(2);
pub(super) static ASSETS: [&Asset; 4] = [&HILLS, &COIN, &ORBIT, &CAPTIONS];

const INK: Color = Color::hex(0xE6EAF2);
const CARD: Color = Color::hex(0x1A2030);
const MIDDLE: Vec2 = Vec2::splat(0.5);

fn place(index: usize) -> Vec2 {
    vec2(
        102.0 + 199.0 * (index % 5) as f32,
        98.0 + 214.0 * (index / 5) as f32,
    )
}

pub(super) fn gif_bounds() -> Aabb {
    Aabb::around(place(6) + vec2(36.0, 0.0), Vec2::splat(48.0))
}

fn fills(seconds: f32, out: &mut DrawList) {
    let points = (0..10).map(|point| {
        Vec2::from_angle(point as f32 * PI / 5.0 + seconds * 0.4) * [78.0, 34.0][point % 2]
    });
    out.fill(
        &Path::named("star with a hole")
            .polygon(points)
            .arc(Vec2::ZERO, 17.0, 0.0, -TAU),
        COLORS[2],
    );
}

fn curves(seconds: f32, out: &mut DrawList) {
    let heart = Path::named("heart").move_to(vec2(0.0, 22.0)).cubic_to(
        vec2(-92.0, -34.0),
        vec2(-32.0, -102.0),
        vec2(0.0, -52.0),
    );
    let heart = heart
        .cubic_to(vec2(32.0, -102.0), vec2(92.0, -34.0), vec2(0.0, 22.0))
        .close();
    out.fill(&heart, COLORS[1]);
    out.stroke(&heart, 3.0, INK);
    let swing = (seconds * 2.0).sin() * 45.0;
    let wave = Path::named("wave")
        .move_to(vec2(-76.0, 54.0))
        .quadratic_to(vec2(-38.0, 54.0 - swing), vec2(0.0, 54.0));
    out.stroke(
        &wave.quadratic_to(vec2(38.0, 54.0 + swing), vec2(76.0, 54.0)),
        5.0,
        COLORS[0],
    );
}

fn arcs(seconds: f32, out: &mut DrawList) {
    for (ring, width) in [1.0, 3.0, 6.0, 11.0].into_iter().enumerate() {
        out.stroke(
            &Path::named("arc").arc(
                Vec2::ZERO,
                78.0 - ring as f32 * 14.0,
                seconds * (1.0 + ring as f32) * 0.5,
                4.4,
            ),
            width,
            COLORS[ring],
        );
    }
    out.stroke(
        &Path::named("square").rect(Aabb::around(Vec2::ZERO, Vec2::splat(15.0))),
        2.0,
        INK,
    );
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(9.0), INK).rounded(3.0));
}

fn gradients(out: &mut DrawList) {
    out.fill(
        &Path::named("band").rect([-82.0, -76.0, 82.0, -34.0].into()),
        Paint::Linear(vec2(-82.0, 0.0), vec2(82.0, 0.0), &COLORS),
    );
    out.fill(
        &Path::named("ball").arc(vec2(0.0, 28.0), 52.0, 0.0, TAU),
        Paint::Radial(
            vec2(-18.0, 8.0),
            80.0,
            &[Color::WHITE, COLORS[0], Color::hex(0x14304F)],
        ),
    );
}

fn words(out: &mut DrawList) {
    out.add(Quad::line(
        vec2(0.0, -78.0),
        vec2(0.0, 4.0),
        1.0,
        INK.faded(0.35),
    ));
    for (row, word) in ["left", "centre", "right"].into_iter().enumerate() {
        out.text(
            word,
            vec2(0.0, -66.0 + 28.0 * row as f32),
            vec2(row as f32 / 2.0, 0.5),
            18.0 + 6.0 * row as f32,
            COLORS[row],
        );
    }
    out.text("Große", vec2(0.0, 46.0), MIDDLE, 66.0, INK);
}

fn arm(joints: usize, seconds: f32, out: &mut DrawList) {
    out.extend([
        Quad::rect(vec2(0.0, -24.0), vec2(6.0, 26.0), COLORS[joints % 4]).rounded(6.0),
        Quad::circle(Vec2::ZERO, 3.0, CARD),
    ]);
    for side in [-0.55, 0.55].into_iter().filter(|_| joints > 0) {
        let joint = Affine2::from_scale_angle_translation(
            Vec2::splat(0.72),
            side + (seconds * 1.5).sin() * 0.2,
            vec2(0.0, -48.0),
        );
        out.transformed(joint, |out| arm(joints - 1, seconds, out));
    }
}

/// Before anything else is under them: `erase` needs something to cut, and `behind` a gap.
fn blends(out: &mut DrawList) {
    let modes = [
        ("normal", Blend::Normal),
        ("add", Blend::Add),
        ("multiply", Blend::Multiply),
        ("screen", Blend::Screen),
        ("erase", Blend::Erase),
        ("behind", Blend::Behind),
    ];
    for (index, (name, blend)) in modes.into_iter().enumerate() {
        let at = vec2(
            (index % 3) as f32 * 60.0 - 60.0,
            (index / 3) as f32 * 80.0 - 52.0,
        );
        out.blend(Blend::Normal);
        out.text(name, at + vec2(0.0, 37.0), MIDDLE, 16.0, INK);
        out.add(Quad::rect(
            at - 7.0,
            Vec2::splat(17.0),
            Color::hex(0x3C8CE6),
        ));
        out.blend(blend);
        out.add(Quad::circle(at + 7.0, 18.0, Color::hex(0xF0823C)));
    }
}

pub(super) fn draw(game: &Shapes, scene: &Scene<'_, Shapes>, out: &mut DrawList) {
    let (seconds, hills, coin) = (
        ((scene.tick % 36_000) as f32 - scene.lag) / 60.0,
        scene.image(&HILLS),
        scene.image(&COIN),
    );
    out.background = Color::default();
    out.layer(Layer::new("blends", 0));
    out.placed(place(9), 0.0, blends);
    out.layer(Layer::new("cards", 1));
    out.blend(Blend::Behind);
    out.extend((0..10).map(|index| {
        Quad::rect(place(index) + vec2(0.0, 11.0), vec2(95.0, 102.0), CARD).rounded(8.0)
    }));
    out.add(Quad::fill(
        scene
            .camera
            .view()
            .union(Aabb::new(Vec2::ZERO, SIZE))
            .grown(9.0),
        Color::hex(0x0E1116),
    ));
    out.layer(Layer::new("gallery", 2));
    let exhibits: [&dyn Fn(&mut DrawList); 9] = [
        &|out| fills(seconds, out),
        &|out| curves(seconds, out),
        &|out| arcs(seconds, out),
        &gradients,
        &words,
        &|out| {
            out.image(&hills, [-84.0, -78.0, 84.0, 34.0].into());
            for slice in 0..3 {
                out.image_slice(
                    &hills,
                    hills.cell(UVec2::new(3, 3), 5 - slice),
                    Aabb::around(vec2(slice as f32 * 58.0 - 58.0, 61.0), vec2(26.0, 19.0)),
                    Color::WHITE,
                );
            }
        },
        &|out| {
            out.image_slice(
                &coin,
                coin.cell(UVec2::new(8, 1), scene.tick / 5),
                Aabb::around(vec2(-52.0, 0.0), Vec2::splat(32.0)),
                Color::WHITE,
            );
            out.image(
                &scene.animation(&ORBIT, game.gif_ticks as f32 / 60.0),
                Aabb::around(gif_bounds().center() - place(6), gif_bounds().size() / 2.0),
            );
            out.text(
                if game.is_gif_stopped {
                    "stopped"
                } else {
                    "playing"
                },
                vec2(36.0, 63.0),
                MIDDLE,
                17.0,
                INK,
            );
        },
        &|out| out.placed(vec2(0.0, 68.0), 0.0, |out| arm(4, seconds, out)),
        &|out| {
            for (index, opacity) in [0.8, 0.55, 0.3].into_iter().enumerate() {
                out.faded(opacity, |out| {
                    out.add(Quad::circle(
                        Vec2::from_angle(index as f32 * TAU / 3.0 + seconds) * 30.0,
                        48.0,
                        COLORS[index],
                    ))
                });
            }
        },
    ];
    exhibits
        .into_iter()
        .enumerate()
        .for_each(|(index, exhibit)| out.placed(place(index), 0.0, exhibit));
    for (index, caption) in scene
        .json(&CAPTIONS)
        .iter()
        .flat_map(|captions| captions.as_array())
        .flatten()
        .enumerate()
    {
        out.text(
            caption.as_str().unwrap_or_default(),
            place(index) + vec2(0.0, 98.0),
            MIDDLE,
            20.0,
            INK,
        );
    }
}
