//! The line along the bottom of the window.

use egui::{Align, Layout, RichText, Ui};

use crate::format::{ms, printable};
use crate::profile::counters;
use crate::ui::command::{Command, Notice};
use crate::ui::context::ViewerContext;
use crate::ui::panel_id::PanelId;
use crate::ui::theme;

/// Shows `notice`, or else what is on show. `panels_ms` is what drawing the panels costs.
pub(in crate::ui) fn show_status_bar(
    context: &egui::Context,
    viewer: ViewerContext<'_>,
    notice: Option<&Notice>,
    panels_ms: f64,
) {
    egui::TopBottomPanel::bottom("status").show(context, |ui| {
        ui.horizontal(|ui| {
            // The right end is laid out first, so that the text gets the room that is left.
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                own_cost(ui, viewer, panels_ms);
                if cfg!(debug_assertions) {
                    ui.colored_label(theme::FAIR, "Debug build: timings mislead. Use --release.");
                }
                warnings_link(ui, viewer);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(status_text(viewer, notice)).truncate());
                });
            });
        });
    });
}

fn own_cost(ui: &mut Ui, viewer: ViewerContext<'_>, panels_ms: f64) {
    let session_ms = viewer
        .timeline
        .figures
        .mean_value(counters::WORKBENCH_MS)
        .unwrap_or(0.0);
    let text = format!(
        "own cost, ms: panels {:>5}, session {:>6}",
        ms(panels_ms),
        ms(session_ms)
    );
    ui.label(RichText::new(text).monospace().weak())
        .on_hover_text(
            "The workbench's own cost a frame: drawing these panels; and hashes, snapshots and \
         inspection. None of it is charged to the game.",
        );
}

fn warnings_link(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let count = viewer.alerts.watchdog.warnings.len();
    if count == 0 {
        return;
    }
    let link = ui.link(RichText::new(format!("⚠ {count}")).color(theme::FAIR));
    if link.on_hover_text("Show the warnings").clicked() {
        viewer.send(Command::ShowPanel(PanelId::Monitor));
    }
}

fn status_text(viewer: ViewerContext<'_>, notice: Option<&Notice>) -> RichText {
    let (text, is_error) = match notice {
        Some(Notice::Info(text)) => (text.clone(), false),
        Some(Notice::Error(text)) => (text.clone(), true),
        None => (
            viewer.target.describe(),
            viewer.target.status.condition.is_failure(),
        ),
    };
    let text = RichText::new(printable(&text));
    if is_error {
        text.color(theme::BAD)
    } else {
        text
    }
}
