//! A comparison's verdict, as a card with its interval drawn.

use egui::{Align2, Color32, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::basic::note;
use crate::experiment::{Comparison, Estimate, Verdict};

use crate::ui::theme;

const SCALE_HEIGHT: f32 = 40.0;
/// The scale reaches at least this factor to either side of an equal cost.
const LEAST_REACH: f64 = 1.05;
/// It reaches this much further than the interval does, in logarithms.
const ROOM_AROUND_INTERVAL: f64 = 1.35;

/// The verdict, whether the game changed, what was covered, and any warnings.
pub(in crate::ui) fn verdict_card(ui: &mut Ui, comparison: &Comparison, is_measuring: bool) {
    let estimate = &comparison.estimate;
    let color = match estimate.verdict {
        Verdict::Faster => theme::GOOD,
        Verdict::Slower => theme::BAD,
        Verdict::Same | Verdict::Inconclusive => ui.visuals().strong_text_color(),
    };
    theme::card(ui.style()).show(ui, |ui| {
        ui.set_width(ui.available_width());
        if is_measuring && estimate.interval.is_none() {
            ui.heading("Measuring…");
            return;
        }
        ui.heading(RichText::new(format!("B: {}", comparison.headline())).color(color));
        paint_interval(ui, estimate, color);
        ui.label(comparison.verdict_sentence());

        if comparison.same_state == Some(false) {
            ui.colored_label(theme::FAIR, comparison.state_sentence());
        } else {
            ui.label(comparison.state_sentence());
        }
        for sentence in comparison.coverage_sentences() {
            note(ui, sentence);
        }
        for sentence in comparison.warning_sentences() {
            ui.colored_label(theme::FAIR, sentence);
        }
    });
}

/// B's cost over A's on a logarithmic scale, with an equal cost in the middle.
fn paint_interval(ui: &mut Ui, estimate: &Estimate, color: Color32) {
    let (Some(ratio), Some([low, high])) = (estimate.ratio, estimate.interval) else {
        return;
    };
    // An open end runs off the scale.
    let furthest = if estimate.is_bound {
        low.ln().abs().min(high.ln().abs())
    } else {
        low.ln().abs().max(high.ln().abs())
    };
    if !furthest.is_finite() {
        return;
    }
    let reach = (furthest * ROOM_AROUND_INTERVAL).max(LEAST_REACH.ln());

    let (area, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), SCALE_HEIGHT), Sense::hover());
    let x_of = |ratio: f64| {
        let side = (ratio.ln() / reach).clamp(-1.0, 1.0) as f32;
        area.center().x + side * area.width() / 2.0
    };
    let y = area.top() + theme::GAP + theme::SMALL_GAP;
    let weak = ui.visuals().weak_text_color();
    let painter = ui.painter();
    painter.hline(area.x_range(), y, Stroke::new(1.0_f32, weak));
    painter.vline(
        x_of(1.0),
        y - theme::GAP..=y + theme::GAP,
        Stroke::new(1.0_f32, weak),
    );

    let interval = Rect::from_x_y_ranges(x_of(low)..=x_of(high), y..=y).expand2(vec2(0.5, 6.0));
    painter.rect_filled(interval, 2.0, color.gamma_multiply(0.5));
    painter.circle_filled(pos2(x_of(ratio), y), 3.5, color);

    let font = egui::TextStyle::Small.resolve(ui.style());

    painter.text(
        area.left_bottom(),
        Align2::LEFT_BOTTOM,
        "← B is cheaper",
        font.clone(),
        weak,
    );
    painter.text(
        area.center_bottom(),
        Align2::CENTER_BOTTOM,
        "A's cost",
        font.clone(),
        weak,
    );
    painter.text(
        area.right_bottom(),
        Align2::RIGHT_BOTTOM,
        "B is dearer →",
        font,
        weak,
    );
}
