//! Memory and pacing over time, and the warnings about them.

use egui::{RichText, Ui};

use super::Panel;
use crate::profile::Profile;
use crate::ui::command::{Command, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{heading, note, plots};

const WARNINGS_SHOWN: usize = 20;

#[derive(Default)]
pub(super) struct MonitorPanel;

impl Panel for MonitorPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let shown = &viewer.timeline.shown;
        plot_memory(ui, shown);
        heading(ui, "Frames, ms");
        let work = plots::by_frame(shown, |frame| Some(frame.work_ms()));
        let intervals = plots::by_frame(shown, |frame| Some(frame.interval_ns? as f64 / 1e6));
        plots::lines(
            ui,
            "pacing",
            60.0,
            [("work", work), ("between presented frames", intervals)],
        );

        heading(ui, "Warn");
        threshold_fields(ui, viewer);
        heading(ui, "Warnings");
        list_warnings(ui, viewer);
    }
}

fn plot_memory(ui: &mut Ui, shown: &Profile) {
    let megabytes = |counter| plots::counter(shown, counter, 1e-6);
    let has_game_memory = shown.names.find("memory_bytes").is_some();
    if has_game_memory {
        heading(ui, "The game's memory, MB");
    }
    let parts = [
        ("all", megabytes("memory_bytes")),
        ("pools", megabytes("pool_bytes")),
        ("layer cache", megabytes("layer_cache_bytes")),
        ("sprite cache", megabytes("sprite_cache_bytes")),
    ];
    plots::lines(ui, "memory", 70.0, parts);

    if has_game_memory {
        heading(ui, "The whole process");
    }
    plots::lines(
        ui,
        "process",
        50.0,
        [("memory, MB", megabytes("process_bytes"))],
    );
    let processor = plots::counter(shown, "process_cpu_percent", 1.0);
    plots::lines(
        ui,
        "processor",
        50.0,
        [("processor, % of a core", processor)],
    );
}

fn threshold_fields(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let mut thresholds = viewer.preferences.thresholds;
    egui::Grid::new("thresholds").show(ui, |ui| {
        threshold_row(ui, "under", &mut thresholds.fps, " fps");
        threshold_row(ui, "a frame over", &mut thresholds.frame_ms, " ms");
        threshold_row(ui, "memory over", &mut thresholds.memory_mb, " MB");
        threshold_row(ui, "a steady climb of", &mut thresholds.climb_mb, " MB");
    });
    if thresholds != viewer.preferences.thresholds {
        viewer.send(Preference::Thresholds(thresholds));
    }
}

fn threshold_row(ui: &mut Ui, label: &str, threshold: &mut f64, unit: &str) {
    let label = ui.label(label);
    ui.add(
        egui::DragValue::new(threshold)
            .range(0.01..=100_000.0)
            .suffix(unit),
    )
    .labelled_by(label.id);
    ui.end_row();
}

fn list_warnings(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let warnings = &viewer.alerts.watchdog.warnings;
    if warnings.is_empty() {
        note(ui, "None.");
    }
    for (frame, text) in warnings.iter().rev().take(WARNINGS_SHOWN) {
        if ui
            .link(RichText::new(format!("frame {frame}: {text}")).color(theme::FAIR))
            .clicked()
        {
            viewer.send(Command::GoToFrame(*frame));
        }
    }
}
