use std::sync::Arc;

use egui::{RichText, TextureHandle, Ui};
use egui_plot::{Bar, BarChart, Legend, VLine};

use super::{Home, Panel};
use crate::experiment::{Comparison, Pictures, ScopeComparison, Verdict};
use crate::ui::lab::{self, Compared, Lab};
use crate::ui::{Bench, theme, widgets};

const BINS: f64 = 60.0;

#[derive(Default)]
pub(super) struct Compare {
    /// The result whose pictures these are.
    textures: Option<(Arc<Compared>, [TextureHandle; 3])>,
}

impl Panel for Compare {
    fn title(&self) -> &'static str {
        "Compare"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        if bench.live.is_none() {
            return widgets::needs_game(ui);
        }
        let is_busy = bench.lab.is_busy();
        ui.horizontal_wrapped(|ui| {
            lab::options(
                ui,
                bench
                    .lab
                    .compare_seconds
                    .get_or_insert(Lab::COMPARE_SECONDS),
                &mut bench.lab.always_renders,
            );
            ui.checkbox(&mut bench.lab.tunes_sides, "Tune both sides first")
                .on_hover_text("Find each side's best parameters, such as the cell size");
            ui.add_enabled_ui(!is_busy, |ui| try_with(ui, bench));
        });
        let Some(result) = lab::follow(ui, bench.lab.comparison.as_ref()) else {
            return widgets::note(
                ui,
                "Click A/B beside a technique. The same ticks are run both ways, from the game's present state; it pauses meanwhile and is left as it was. Try with… uses the selected frames.",
            );
        };
        let (comparison, pictures) = &*result;
        let sentence = RichText::new(if is_busy && comparison.estimate.interval.is_none() {
            "Measuring…".into()
        } else {
            comparison.verdict_sentence()
        })
        .size(15.0);
        ui.label(match comparison.estimate.verdict {
            Verdict::Faster => sentence.color(theme::GOOD),
            Verdict::Slower => sentence.color(theme::BAD),
            Verdict::Same | Verdict::Inconclusive => sentence.strong(),
        });
        let state = RichText::new(comparison.state_sentence());
        ui.label(if comparison.same_state == Some(false) {
            state.color(theme::FAIR)
        } else {
            state
        });
        for sentence in comparison.coverage_sentences() {
            widgets::note(ui, sentence);
        }
        for sentence in comparison.warning_sentences() {
            ui.colored_label(theme::FAIR, sentence);
        }
        if ui
            .add_enabled(!is_busy, egui::Button::new("Adopt B"))
            .clicked()
        {
            bench.adopt(&comparison.b.settings);
        }
        ui.separator();
        ui.columns_const(|[left, right]| {
            widgets::table(
                left,
                "sides",
                1,
                [["", "A", "B"].map(String::from)]
                    .into_iter()
                    .chain(comparison.side_rows())
                    .map(Vec::from),
            );
            distributions(right, comparison);
        });
        if let Some(pictures) = pictures {
            self.pictures(ui, &result, pictures);
        }
        ui.separator();
        widgets::table(
            ui,
            "scopes",
            2,
            [ScopeComparison::TITLES.map(String::from).into()]
                .into_iter()
                .chain(comparison.scopes.iter().map(ScopeComparison::cells)),
        );
    }
}

/// A menu of everything that the present settings can be compared with.
pub(super) fn try_with(ui: &mut Ui, bench: &mut Bench) {
    let Some(kind) = bench.kind() else { return };
    let label = bench.selected_ticks().map_or("Try with…".into(), |ticks| {
        format!("Try ticks {}..{} with…", ticks.start, ticks.end)
    });
    ui.menu_button(label, |ui| {
        for knob in kind.knobs.iter().filter(|knob| {
            knob.kind != crate::engine::KnobKind::Schedule
                && (knob.kind != crate::engine::KnobKind::Pacing || knob.name == "optimiser")
        }) {
            ui.menu_button(&knob.name, |ui| {
                if let Some(value) = knob
                    .candidates()
                    .into_iter()
                    .filter(|value| ui.button(value.to_string()).clicked())
                    .last()
                {
                    bench.compare_with([(knob.name.clone(), value)].into(), bench.selected_ticks());
                }
            });
        }
    });
}

/// Both sides' frame costs on one log axis, with a line at each p99.
fn distributions(ui: &mut Ui, comparison: &Comparison) {
    let (Some(a), Some(b)) = (comparison.a.frame, comparison.b.frame) else {
        return;
    };
    let (low, high) = (
        a.min_ms.min(b.min_ms).max(1e-6).log10(),
        a.max_ms.max(b.max_ms).max(1e-6).log10(),
    );
    let width = ((high - low) / BINS).max(1e-4);
    let plot = widgets::fixed_plot("distributions")
        .height(120.0)
        .show_axes([true, false])
        .show_grid(false)
        .show_x(false)
        .show_y(false)
        .legend(Legend::default().text_style(egui::TextStyle::Small));
    plot.x_axis_formatter(|mark, _| format!("{} ms", crate::format::ms(10_f64.powf(mark.value))))
        .x_grid_spacer(widgets::even_marks)
        .show(ui, |plot| {
            for (name, side, cost, color) in [
                ("A, and its p99", &comparison.a, a, theme::FAIR),
                ("B, and its p99", &comparison.b, b, theme::ACCENT),
            ] {
                let mut counts = [0.0; BINS as usize + 1];
                side.frames_ns.iter().for_each(|&ns| {
                    counts[((((ns as f64 / 1e6).log10() - low) / width) as usize)
                        .min(BINS as usize)] += 1.0
                });
                let bars =
                    (0..)
                        .zip(counts)
                        .filter(|(_, count)| *count > 0.0)
                        .map(|(bin, count)| {
                            Bar::new(low + (f64::from(bin) + 0.5) * width, count).width(width)
                        });
                plot.bar_chart(
                    BarChart::new(name, bars.collect())
                        .color(color)
                        .allow_hover(false),
                );
                plot.vline(VLine::new(name, cost.p99_ms.max(1e-6).log10()).color(color));
            }
        });
}

impl Compare {
    fn pictures(&mut self, ui: &mut Ui, result: &Arc<Compared>, pictures: &Pictures) {
        self.textures
            .take_if(|(shown, _)| !Arc::ptr_eq(shown, result));
        let (_, textures) = self.textures.get_or_insert_with(|| {
            (
                Arc::clone(result),
                pictures
                    .images
                    .each_ref()
                    .map(|image| widgets::texture(ui, image)),
            )
        });
        ui.label(pictures.sentence());
        ui.columns_const::<3, _>(|columns| {
            for ((ui, texture), caption) in
                columns
                    .iter_mut()
                    .zip(&*textures)
                    .zip(["A", "B", "difference, ×4"])
            {
                ui.small(caption);
                ui.add(egui::Image::new(texture).max_width(ui.available_width()))
                    .on_hover_ui(|ui| {
                        drop(
                            ui.add(
                                egui::Image::new(texture)
                                    .fit_to_original_size(1.0)
                                    .max_width(720.0),
                            ),
                        )
                    });
            }
        });
    }
}
