//! The result of the latest comparison.

mod functions;

use std::sync::Arc;

use egui::{Color32, TextureHandle, Ui};
use egui_plot::{Bar, BarChart, PlotUi, VLine};

use super::Panel;
use crate::experiment::{Comparison, Pictures, ScopeComparison, SideFigures};
use crate::format::ms;
use crate::target::Capability;
use crate::ui::command::{Command, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::state::ComparisonResult;
use crate::ui::theme;
use crate::ui::widgets::{
    Table, experiment_options, follow_job, note, plots, series_key, start_button, texture,
    try_with_menu, verdict_card,
};

const BINS: usize = 60;
/// An engine has hundreds of scopes, and the costliest come first.
const MOST_SCOPES: usize = 60;
/// A longer name would push the figures out of sight.
const LONGEST_NAME: usize = 32;
/// A cost of zero has no logarithm, and is plotted as this.
const LEAST_MS: f64 = 1e-6;

#[derive(Default)]
pub(super) struct ComparePanel {
    details: Details,
}

/// All of a result that comes after its sentences.
#[derive(Default)]
pub(super) struct Details {
    pictures: Option<ShownPictures>,
    functions: functions::FunctionsSection,
}

struct ShownPictures {
    /// The result that the textures were made from.
    result: Arc<ComparisonResult>,
    textures: [TextureHandle; 3],
}

impl Panel for ComparePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        ui.horizontal(|ui| {
            ui.add_enabled_ui(!viewer.lab.is_busy(), |ui| try_with_menu(ui, viewer));
            ui.menu_button("Options", |ui| options(ui, viewer));
        });
        let Some(result) = follow_job(ui, viewer, viewer.lab.comparison.as_ref()) else {
            let method = if viewer.target.can(Capability::RunAgain) {
                "The same ticks are run both ways, from the game's present state; it pauses \
                 meanwhile and is left as it was. Try with… uses the selected frames."
            } else {
                "The knob is switched back and forth as the game plays, and is then put back. The \
                 picture and the tables stand still meanwhile, so that they do not disturb it."
            };
            note(ui, format!("Click A/B beside a technique. {method}"));
            return;
        };
        let comparison = &result.comparison;
        verdict_card(ui, comparison, viewer.lab.is_busy());
        if start_button(ui, viewer, "Adopt B").clicked() {
            viewer.send(Command::Adopt(comparison.b.settings.clone()));
        }

        self.details.show(ui, &result);
    }
}

impl Details {
    pub(super) fn show(&mut self, ui: &mut Ui, result: &Arc<ComparisonResult>) {
        let comparison = &result.comparison;
        ui.separator();
        let mut sides = Table::new("sides", ["", "A", "B"]);
        for row in comparison.side_rows() {
            sides.add_row(row);
        }
        sides.show(ui);
        distributions(ui, comparison);
        if let Some(pictures) = &result.pictures {
            self.show_pictures(ui, result, pictures);
        }

        if let Some(functions) = &result.functions {
            ui.separator();
            match functions {
                Ok(changes) => self.functions.show(ui, changes),
                Err(halt) => note(ui, format!("The functions were not compared: {halt}")),
            }
        }

        ui.separator();
        let mut scopes = Table::new("scopes", ScopeComparison::TITLES).text_columns(2);
        for scope in comparison.scopes.iter().take(MOST_SCOPES) {
            let mut cells = scope.cells();
            if let Some((cut, _)) = scope.name.char_indices().nth(LONGEST_NAME) {
                cells[0] = format!("{}…", &scope.name[..cut]);
            }
            scopes.add_row(cells);
        }
        scopes.show(ui);
    }
}

fn options(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let mut options = viewer.lab.options;
    experiment_options(ui, viewer, &mut options.compare_seconds);
    if viewer.target.can(Capability::RunAgain) {
        ui.checkbox(&mut options.tunes_sides, "Tune both sides first")
            .on_hover_text("Find each side's best parameters, such as the cell size");
        ui.checkbox(&mut options.compares_functions, "By function too")
            .on_hover_text(
                "Then sample both sides, and list the functions that got cheaper or dearer",
            );
    }
    if options != viewer.lab.options {
        viewer.send(Preference::LabOptions(options));
    }
}

/// Bins of equal width on an axis of the logarithm of milliseconds.
#[derive(Clone, Copy)]
struct LogBins {
    start: f64,
    width: f64,
}

fn log_of_ms(cost_ms: f64) -> f64 {
    cost_ms.max(LEAST_MS).log10()
}

/// Both sides' frame costs on one log axis, with a line at each p99.
fn distributions(ui: &mut Ui, comparison: &Comparison) {
    let Some(a) = comparison.a.frame else { return };
    let Some(b) = comparison.b.frame else { return };
    let start = log_of_ms(a.min_ms.min(b.min_ms));
    let end = log_of_ms(a.max_ms.max(b.max_ms));
    let bins = LogBins {
        start,
        width: ((end - start) / BINS as f64).max(1e-4),
    };

    ui.horizontal_wrapped(|ui| {
        series_key(ui, theme::FAIR, "A's frames, and their p99");
        series_key(ui, theme::ACCENT, "B's");
    });
    plots::fixed_plot("distributions")
        .height(100.0)
        .show_axes([true, false])
        .show_grid(false)
        .show_x(false)
        .show_y(false)
        .x_axis_formatter(|mark, _| format!("{} ms", ms(10_f64.powf(mark.value))))
        .x_grid_spacer(plots::even_marks)
        .show(ui, |plot| {
            plot_side(plot, "A, and its p99", &comparison.a, bins, theme::FAIR);
            plot_side(plot, "B, and its p99", &comparison.b, bins, theme::ACCENT);
        });
}

fn plot_side(plot: &mut PlotUi<'_>, name: &str, side: &SideFigures, bins: LogBins, color: Color32) {
    let mut counts = [0_u32; BINS + 1];
    for &frame_ns in &side.frames_ns {
        let bin = (log_of_ms(frame_ns as f64 / 1e6) - bins.start) / bins.width;
        counts[(bin as usize).min(BINS)] += 1;
    }
    let mut bars = Vec::new();
    for (bin, count) in counts.into_iter().enumerate() {
        if count > 0 {
            let middle = bins.start + (bin as f64 + 0.5) * bins.width;
            bars.push(Bar::new(middle, count.into()).width(bins.width));
        }
    }
    plot.bar_chart(BarChart::new(name, bars).color(color).allow_hover(false));
    if let Some(cost) = side.frame {
        plot.vline(VLine::new(name, log_of_ms(cost.p99_ms)).color(color));
    }
}

impl Details {
    fn show_pictures(&mut self, ui: &mut Ui, result: &Arc<ComparisonResult>, pictures: &Pictures) {
        let shown = match &mut self.pictures {
            Some(shown) if Arc::ptr_eq(&shown.result, result) => shown,
            outdated => outdated.insert(ShownPictures {
                result: Arc::clone(result),
                textures: pictures.images.each_ref().map(|image| texture(ui, image)),
            }),
        };
        ui.label(pictures.sentence());
        ui.columns_const(|[left, middle, right]| {
            let [a, b, difference] = &shown.textures;
            captioned_picture(left, "A", a);
            captioned_picture(middle, "B", b);
            captioned_picture(right, "difference, ×4", difference);
        });
    }
}

/// A picture that fits its column, and is shown larger while it is pointed at.
fn captioned_picture(ui: &mut Ui, caption: &str, texture: &TextureHandle) {
    ui.small(caption);
    ui.add(egui::Image::new(texture).max_width(ui.available_width()))
        .on_hover_ui(|ui| {
            ui.add(
                egui::Image::new(texture)
                    .fit_to_original_size(1.0)
                    .max_width(720.0),
            );
        });
}
