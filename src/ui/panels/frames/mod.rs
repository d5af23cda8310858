//! The frame graph: a bar for each frame, split into its systems.

mod annotations;
mod bars;
mod pointer;

use egui::{Stroke, Ui};
use egui_plot::{PlotBounds, PlotResponse};

use super::Panel;
use crate::format::{ms, printable};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::TimelineChange;
use crate::ui::theme;
use crate::ui::widgets::{frame_scope_picker, plots, series_key};
use bars::{Bars, Coloring, PartsCache};

/// The key shows this many characters of a scope's name.
const LONGEST_KEY: usize = 24;

#[derive(Default)]
pub(super) struct FramesPanel {
    coloring: Coloring,
    parts: PartsCache,
    pointer: pointer::GraphPointer,
}

impl Panel for FramesPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if viewer.timeline.shown.is_unframed {
            frame_scope_picker(ui, viewer);
            return;
        }
        ui.horizontal_wrapped(|ui| self.controls(ui, viewer));

        let budget_ms = viewer.target.status.progress.budget_ms;
        let bars = Bars::of(&viewer.timeline, budget_ms, self.coloring, &mut self.parts);
        ui.horizontal_wrapped(|ui| key(ui, viewer, &bars));

        let plot = empty_plot(ui, viewer, bars.top_ms);
        let painter = ui.painter_at(*plot.transform.frame());
        painter.add(bars.mesh(&plot.transform));
        let gpu_line = bars
            .gpu_line
            .iter()
            .map(|point| plot.transform.position_from_point(point));
        painter.line(
            gpu_line.collect(),
            Stroke::new(1.0_f32, ui.visuals().strong_text_color()),
        );
        annotations::paint(ui, viewer, &plot.transform, bars.top_ms);
        self.pointer.interact(viewer, &plot, bars.frames_per_bar);
    }
}

impl FramesPanel {
    fn controls(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let timeline = &viewer.timeline;
        let freeze = ui.selectable_label(timeline.is_frozen(), "Freeze");
        if freeze
            .on_hover_text("Hold the graph still; the game goes on")
            .clicked()
        {
            if timeline.is_frozen() {
                viewer.send(Command::FollowGame);
            } else {
                viewer.send(TimelineChange::Freeze);
            }
        }

        let is_by_budget = self.coloring == Coloring::ByBudget;
        let by_budget = ui
            .selectable_label(is_by_budget, "By budget")
            .on_hover_text(
                "Blue under half the budget, green under it, yellow under double, red beyond",
            );
        if by_budget.clicked() {
            self.coloring = if is_by_budget {
                Coloring::BySystem
            } else {
                Coloring::ByBudget
            };
        }

        if ui
            .button("Slowest")
            .on_hover_text("Go to the slowest frame in view")
            .clicked()
            && let Some(slowest) = timeline
                .shown
                .frames
                .iter()
                .max_by_key(|frame| frame.work_ns)
        {
            viewer.send(Command::GoToFrame(slowest.index));
        }

        if let Some(cost) = timeline.figures.cost {
            let summary = format!(
                "mean {:>5}, max {:>5} ms",
                ms(cost.mean_ms),
                ms(cost.max_ms)
            );
            ui.monospace(summary).on_hover_text(format!(
                "In milliseconds, over {}.\np50 {}, p95 {}, p99 {}\n\
                 1% low (mean of the slowest 1% of frames) {}",
                viewer.describe_figures(),
                ms(cost.p50_ms),
                ms(cost.p95_ms),
                ms(cost.p99_ms),
                ms(cost.low_1pct_ms)
            ));
        }
    }
}

fn key(ui: &mut Ui, viewer: ViewerContext<'_>, bars: &Bars) {
    ui.spacing_mut().item_spacing = egui::vec2(6.0, 0.0);
    ui.spacing_mut().interact_size.y = 13.0;
    if !bars.gpu_line.is_empty() {
        let is_above = bars.gpu_line.iter().all(|point| point.y > bars.top_ms);
        let label = if is_above {
            "GPU (above the graph)"
        } else {
            "GPU (line)"
        };
        series_key(ui, ui.visuals().strong_text_color(), label);
    }
    for name in bars.costliest_systems() {
        let label: String = printable(&viewer.timeline.shown.names[name])
            .chars()
            .take(LONGEST_KEY)
            .collect();
        series_key(ui, theme::scope(name), &label);
    }
}

/// The axes alone. The bars are one mesh, which costs a fraction of what egui_plot's own would.
fn empty_plot(ui: &mut Ui, viewer: ViewerContext<'_>, top_ms: f64) -> PlotResponse<()> {
    let window = viewer.timeline.window();
    // A frame's bar is centred on its index.
    let bounds = PlotBounds::from_min_max(
        [window.start as f64 - 0.5, 0.0],
        [window.end as f64 - 0.5, top_ms],
    );
    plots::fixed_plot("frames")
        .show_x(false)
        .show_y(false)
        .show_grid(false)
        .y_grid_spacer(plots::round_marks)
        .y_axis_formatter(|mark, _| format!("{} ms", (mark.value * 1e4).round() / 1e4))
        .show(ui, |plot| plot.set_plot_bounds(bounds))
}
