//! Colours and text styles, in one place.

use std::hash::BuildHasher;

use egui::ecolor::Hsva;
use egui::{Color32, Context, TextStyle};

use rustc_hash::FxBuildHasher;

use crate::profile::{Function, Name, Origin};

// These four are middle tones, which can be read on both themes.
pub(super) const GOOD: Color32 = Color32::from_rgb(0x2C, 0x98, 0x52);
pub(super) const FAIR: Color32 = Color32::from_rgb(0xB8, 0x7D, 0x00);
pub(super) const BAD: Color32 = Color32::from_rgb(0xE0, 0x4B, 0x43);
pub(super) const ACCENT: Color32 = Color32::from_rgb(0x35, 0x87, 0xDC);

// These three are drawn over the game, which has its own colours in either theme.
pub(super) const ON_GAME: Color32 = Color32::from_gray(0xEE);
pub(super) const SCRIM: Color32 = Color32::from_black_alpha(190);
pub(super) const SELECTED: Color32 = Color32::from_rgb(0x5C, 0xF2, 0xFF);

pub(super) fn install(context: &Context) {
    context.all_styles_mut(|style| {
        style
            .text_styles
            .insert(TextStyle::Small, egui::FontId::proportional(11.0));
        style
            .text_styles
            .insert(TextStyle::Monospace, egui::FontId::monospace(11.0));
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.visuals.weak_text_alpha = 0.8;
        if style.visuals.dark_mode {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        } else {
            style.visuals.hyperlink_color = Color32::from_rgb(0x14, 0x5F, 0xB4);
        }
    });
}

/// The colour of a plot's series. Neighbours stay apart however many there are.
pub(super) fn series(index: u32) -> Color32 {
    const FIRST_HUE: f32 = 0.58;
    /// Steps of this share of a turn never come back to the same hue.
    const GOLDEN_ANGLE: f32 = 0.381_966;
    const SATURATIONS: [f32; 3] = [0.8, 0.65, 0.9];
    const VALUES: [f32; 3] = [0.7, 0.8, 0.55];

    let hue = (FIRST_HUE + index as f32 * GOLDEN_ANGLE).fract();
    let shade = index as usize % SATURATIONS.len();
    Hsva::new(hue, SATURATIONS[shade], VALUES[shade], 1.0).into()
}

/// The colour of a channel of debug shapes, which is bright enough to be seen over a game.
pub(super) fn channel(index: usize) -> Color32 {
    series(index as u32 + 1).lerp_to_gamma(Color32::WHITE, 0.35)
}

/// One scope has one colour everywhere.
pub(super) fn scope(name: Name) -> Color32 {
    series(name.0)
}

/// A function in a flame graph. Its hue says whose code it is, and its shade tells it from others.
pub(super) fn function(function: &Function) -> Color32 {
    let shade = (FxBuildHasher.hash_one(&function.name) >> 56) as f32 / 255.0;
    let (hue, saturation) = match function.origin {
        Origin::Own | Origin::WithoutLines => (0.03 + 0.08 * shade, 0.75),
        Origin::Dependency => (0.50 + 0.10 * shade, 0.55),
        Origin::Runtime => (0.0, 0.0),
    };
    Hsva::new(hue, saturation, 0.55 + 0.2 * shade, 1.0).into()
}

/// Black or white, whichever can be read on `background`.
pub(super) fn text_on(background: Color32) -> Color32 {
    if background.intensity() > 0.55 {
        Color32::BLACK
    } else {
        Color32::WHITE
    }
}

/// Blue under half the budget, green under it, yellow under double, and red beyond.
pub(super) fn against_budget(cost_ms: f64, budget_ms: f64) -> Color32 {
    if cost_ms > budget_ms * 2.0 {
        BAD
    } else if cost_ms > budget_ms {
        FAIR
    } else if cost_ms > budget_ms * 0.5 {
        GOOD
    } else {
        ACCENT
    }
}

pub(super) fn frame_rate(fps: f64) -> Color32 {
    if fps > 30.0 {
        GOOD
    } else if fps > 15.0 {
        FAIR
    } else {
        BAD
    }
}
