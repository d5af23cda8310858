//! Colours and text styles, in one place.

use egui::ecolor::Hsva;
use egui::{Color32, Context, TextStyle};

use crate::profile::Name;

// Middle tones, which can be read on both themes.
pub const GOOD: Color32 = Color32::from_rgb(0x2C, 0x98, 0x52);
pub const FAIR: Color32 = Color32::from_rgb(0xB8, 0x7D, 0x00);
pub const BAD: Color32 = Color32::from_rgb(0xE0, 0x4B, 0x43);
pub const ACCENT: Color32 = Color32::from_rgb(0x35, 0x87, 0xDC);
/// For what is drawn over the game, which has its own colours in either theme.
pub const ON_GAME: Color32 = Color32::from_gray(0xEE);
pub const SCRIM: Color32 = Color32::from_black_alpha(190);
pub const SELECTED: Color32 = Color32::from_rgb(0x5C, 0xF2, 0xFF);

pub fn install(context: &Context) {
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

/// Colours that stay apart however many there are.
pub fn series(index: u32) -> Color32 {
    Hsva::new(
        (0.58 + index as f32 * 0.381_966).fract(),
        [0.8, 0.65, 0.9][index as usize % 3],
        [0.7, 0.8, 0.55][index as usize % 3],
        1.0,
    )
    .into()
}

/// One scope has one colour everywhere.
pub fn scope(name: Name) -> Color32 {
    series(name.0)
}

/// Blue under half the budget, green under it, yellow under double, red beyond.
pub fn against_budget(cost_ms: f64, budget_ms: f64) -> Color32 {
    [ACCENT, GOOD, FAIR, BAD][[0.5, 1.0, 2.0]
        .into_iter()
        .filter(|share| cost_ms > budget_ms * share)
        .count()]
}

pub fn frame_rate(fps: f64) -> Color32 {
    [BAD, FAIR, GOOD][usize::from(fps > 15.0) + usize::from(fps > 30.0)]
}
