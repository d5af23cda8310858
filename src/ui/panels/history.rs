//! The past of some fields: a plot of their numbers, and who wrote each value.

use std::sync::Arc;

use egui::{Label, RichText, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::Panel;
use crate::debug::{Cause, FieldHistory, Place};
use crate::format::printable;
use crate::ui::command::DebugCommand;
use crate::ui::context::ViewerContext;
use crate::ui::state::PlottedHistory;
use crate::ui::theme;
use crate::ui::widgets::{ROW_HEIGHT, note, plots};

/// The share of the panel's width that the plot gets.
const PLOT_SHARE: f32 = 0.45;

#[derive(Default)]
pub(super) struct HistoryPanel {
    /// The field and the write that the table was last scrolled to.
    scrolled_to: Option<(String, usize)>,
}

impl Panel for HistoryPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if viewer.debugger.followed.is_empty() {
            note(
                ui,
                "Click a field's name in Pools or State to see who changed it, and its plot. \
                 With Shift, the field is added to the plot.",
            );
            return;
        }
        let histories = show_top_bar(ui, viewer);
        let Some(last) = histories.last() else {
            return;
        };

        if last.history.is_of_position {
            let text = "This pool is a plain list, so this is the history of a position in it. When an entity \
                is removed, those after it move up.";
            ui.label(RichText::new(text).small().color(theme::FAIR));
        }

        let size = ui.available_size();
        ui.horizontal_top(|ui| {
            let layout = egui::Layout::top_down(egui::Align::Min);
            if histories.iter().any(|plotted| !plotted.lines.is_empty()) {
                let plot_size = egui::vec2(size.x * PLOT_SHARE, size.y);
                ui.allocate_ui_with_layout(plot_size, layout, |ui| {
                    show_plot(ui, viewer, &histories);
                });
            }
            ui.with_layout(layout, |ui| self.show_writes(ui, viewer, &last.history));
        });
    }
}

/// Says what is on show, and returns the histories that are ready.
fn show_top_bar(ui: &mut Ui, viewer: ViewerContext<'_>) -> Vec<Arc<PlottedHistory>> {
    let mut histories = Vec::new();
    ui.horizontal(|ui| {
        if ui.button("Clear").clicked() {
            viewer.send(DebugCommand::ClearHistories);
        }
        if ui
            .button("Refresh")
            .on_hover_text("Play all of history again")
            .clicked()
        {
            viewer.send(DebugCommand::RefreshHistories);
        }
        for followed in &viewer.debugger.followed {
            match followed.job.latest() {
                Some(Ok(history)) => histories.push(history),
                Some(Err(halt)) => _ = ui.colored_label(theme::BAD, printable(&halt.to_string())),
                None => _ = ui.spinner(),
            }
        }
        if let Some(last) = histories.last() {
            let FieldHistory { name, ticks, .. } = &last.history;
            let title = format!("{name}, in ticks {} to {}", ticks.start(), ticks.end());
            ui.add(Label::new(RichText::new(printable(&title)).strong()).truncate());
        }
    });
    histories
}

fn show_plot(ui: &mut Ui, viewer: ViewerContext<'_>, histories: &[Arc<PlottedHistory>]) {
    let lines = histories.iter().flat_map(|history| &history.lines);
    let lines = lines.map(|(name, points)| (name.as_str(), points.as_slice()));
    let cursor = viewer.target.status.progress.tick as f64;
    if let Some(tick) = plots::over_time(ui, "tick", lines, Some(cursor)) {
        let cause = Cause::Start;
        viewer.send(DebugCommand::GoToPlace(Place { tick, cause }));
    }
}

impl HistoryPanel {
    /// Lists the writes, with the one that gave the value on show in view.
    fn show_writes(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, history: &FieldHistory) {
        if history.writes.is_empty() {
            note(ui, "It does not exist in these ticks.");
            return;
        }
        let present = viewer.target.status.progress.place_on_show();
        let past_count = history
            .writes
            .partition_point(|write| write.place <= present);
        let latest = past_count.checked_sub(1);

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut table = TableBuilder::new(ui)
            .striped(true)
            .sense(Sense::click())
            .min_scrolled_height(0.0)
            .column(Column::exact(40.0))
            .column(Column::exact(72.0).clip(true))
            .column(Column::remainder().clip(true));
        let wanted = Some((history.name.clone(), past_count));
        if self.scrolled_to != wanted {
            self.scrolled_to = wanted;
            table = table.scroll_to_row(latest.unwrap_or(0), Some(egui::Align::Center));
        }
        let table = table
            .animate_scrolling(false)
            .header(ROW_HEIGHT, |mut header| {
                for title in ["tick", "by", "value"] {
                    header.col(|ui| _ = ui.small(title));
                }
            });
        table.body(|body| {
            body.rows(ROW_HEIGHT, history.writes.len(), |mut row| {
                row.set_selected(Some(row.index()) == latest);
                show_write(row, viewer, history);
            });
        });
    }
}

fn show_write(mut row: TableRow<'_, '_>, viewer: ViewerContext<'_>, history: &FieldHistory) {
    let index = row.index();
    let write = &history.writes[index];
    let author = match write.place.cause {
        Cause::Start => "the start",
        Cause::Change => "you",
        Cause::System(_) => write.system.unwrap_or_default(),
    };
    row.col(|ui| _ = ui.monospace(write.place.tick.to_string()));
    for text in [author, &history.describe_write(index)] {
        row.col(|ui| _ = ui.add(Label::new(printable(text)).truncate()));
    }
    if row.response().clicked() {
        viewer.send(DebugCommand::GoToPlace(write.place));
    }
}
