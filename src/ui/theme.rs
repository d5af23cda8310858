//! The window's design tokens: its spacing, its sizes of text and its colours.

use std::hash::BuildHasher;

use egui::ecolor::Hsva;
use egui::{Color32, Context, FontId, TextStyle, Visuals};

use rustc_hash::FxBuildHasher;

use crate::profile::{Function, Name, Origin};

// Spacing, in points.
pub(super) const SMALL_GAP: f32 = 4.0;
pub(super) const GAP: f32 = 8.0;
pub(super) const LARGE_GAP: f32 = 16.0;
pub(super) const CORNER_RADIUS: u8 = 3;
pub(super) const ICON_BUTTON_SIDE: f32 = 26.0;
/// The column of names, after which controls line up.
pub(super) const NAME_WIDTH: f32 = 102.0;

// Sizes of text, in points.
pub(super) const SMALL_TEXT: f32 = 11.0;
const BODY_TEXT: f32 = 12.5;
pub(super) const TITLE_TEXT: f32 = 15.0;

/// The greys of one theme, from the deepest surface to the text.
struct Surfaces {
    /// Behind plots, fields and the rows of tabs.
    sunken: Color32,
    panel: Color32,
    /// Cards, and every second row of a table.
    raised: Color32,
    control: Color32,
    line: Color32,
    text: Color32,
    /// Behind what is chosen.
    chosen: Color32,
}

const DARK: Surfaces = Surfaces {
    sunken: Color32::from_rgb(0x0D, 0x0F, 0x13),
    panel: Color32::from_rgb(0x17, 0x1A, 0x20),
    raised: Color32::from_rgb(0x1F, 0x23, 0x2B),
    control: Color32::from_rgb(0x2F, 0x35, 0x40),
    line: Color32::from_rgb(0x2A, 0x2F, 0x39),
    text: Color32::from_rgb(0xC4, 0xCA, 0xD4),
    chosen: Color32::from_rgb(0x1F, 0x55, 0x91),
};

const LIGHT: Surfaces = Surfaces {
    sunken: Color32::WHITE,
    panel: Color32::from_rgb(0xF5, 0xF6, 0xF8),
    raised: Color32::from_rgb(0xEB, 0xED, 0xF1),
    control: Color32::from_rgb(0xDC, 0xE0, 0xE7),
    line: Color32::from_rgb(0xD0, 0xD5, 0xDD),
    text: Color32::from_rgb(0x2B, 0x31, 0x3B),
    chosen: Color32::from_rgb(0xB5, 0xD5, 0xF8),
};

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
        let text_styles = [
            (TextStyle::Small, FontId::proportional(SMALL_TEXT)),
            (TextStyle::Monospace, FontId::monospace(SMALL_TEXT)),
            (TextStyle::Body, FontId::proportional(BODY_TEXT)),
            (TextStyle::Button, FontId::proportional(BODY_TEXT)),
            (TextStyle::Heading, FontId::proportional(TITLE_TEXT)),
        ];
        style.text_styles.extend(text_styles);
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.spacing.item_spacing = egui::vec2(GAP, SMALL_GAP);
        colour(&mut style.visuals);
    });
}

fn colour(visuals: &mut Visuals) {
    let surfaces = if visuals.dark_mode { DARK } else { LIGHT };
    visuals.extreme_bg_color = surfaces.sunken;
    visuals.panel_fill = surfaces.panel;
    visuals.window_fill = surfaces.panel;
    visuals.faint_bg_color = surfaces.raised;
    visuals.selection.bg_fill = surfaces.chosen;
    visuals.weak_text_alpha = 0.75;
    if !visuals.dark_mode {
        visuals.hyperlink_color = Color32::from_rgb(0x14, 0x5F, 0xB4);
    }

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = surfaces.text;
    widgets.noninteractive.bg_stroke.color = surfaces.line;
    widgets.inactive.fg_stroke.color = surfaces.text;
    widgets.inactive.bg_fill = surfaces.control;
    widgets.inactive.weak_bg_fill = surfaces.control;
    widgets.inactive.corner_radius = CORNER_RADIUS.into();
}

/// The frame of something that stands out from its panel, such as a verdict.
pub(super) fn card(style: &egui::Style) -> egui::Frame {
    egui::Frame::group(style)
        .fill(style.visuals.faint_bg_color)
        .corner_radius(CORNER_RADIUS)
        .inner_margin(GAP)
}

/// The colour of a plot's series. Neighbours stay apart however many there are.
pub(super) fn series(index: u32) -> Color32 {
    const FIRST_HUE: f32 = 0.58;
    /// Steps of this share of a turn never come back to the same hue.
    const GOLDEN_ANGLE: f32 = 0.381_966;
    const SATURATIONS: [f32; 3] = [0.88, 0.8, 0.94];
    const VALUES: [f32; 3] = [0.58, 0.66, 0.4];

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
