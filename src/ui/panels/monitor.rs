use egui::Ui;

use super::{Home, Panel};
use crate::ui::{Bench, plots, theme, widgets};

const WARNINGS_SHOWN: usize = 20;

pub(super) struct Monitor;

impl Panel for Monitor {
    fn title(&self) -> &'static str {
        "Monitor"
    }

    fn home(&self) -> Home {
        Home::Left
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let shown = &bench.timeline.shown;
        let megabytes = |name| plots::counter(shown, name, 1e-6);
        let has_memory = shown.names.find("memory_bytes").is_some();
        if has_memory {
            widgets::heading(ui, "The game's memory, MB");
        }
        let parts = [
            ("all", "memory_bytes"),
            ("pools", "pool_bytes"),
            ("layer cache", "layer_cache_bytes"),
            ("sprite cache", "sprite_cache_bytes"),
        ];
        plots::lines(
            ui,
            "memory",
            70.0,
            parts.map(|(label, name)| (label, megabytes(name))),
        );
        if has_memory {
            widgets::heading(ui, "The whole process");
        }
        plots::lines(
            ui,
            "process",
            50.0,
            [("memory, MB", megabytes("process_bytes"))],
        );
        plots::lines(
            ui,
            "processor",
            50.0,
            [(
                "processor, % of a core",
                plots::counter(shown, "process_cpu_percent", 1.0),
            )],
        );
        widgets::heading(ui, "Frames, ms");
        let intervals = plots::by_frame(shown, |frame| Some(frame.interval_ns? as f64 / 1e6));
        plots::lines(
            ui,
            "pacing",
            60.0,
            [
                (
                    "work",
                    plots::by_frame(shown, |frame| Some(frame.work_ms())),
                ),
                ("between presented frames", intervals),
            ],
        );
        widgets::heading(ui, "Warn");
        let limits = &mut bench.preferences.thresholds;
        let fields = [
            ("under", &mut limits.fps, " fps"),
            ("a frame over", &mut limits.frame_ms, " ms"),
            ("memory over", &mut limits.memory_mb, " MB"),
            ("a steady climb of", &mut limits.climb_mb, " MB"),
        ];
        egui::Grid::new("thresholds").show(ui, |ui| {
            for (label, limit, unit) in fields {
                let label = ui.label(label);
                ui.add(
                    egui::DragValue::new(limit)
                        .range(0.01..=100_000.0)
                        .suffix(unit),
                )
                .labelled_by(label.id);
                ui.end_row();
            }
        });
        widgets::heading(ui, "Warnings");
        let warnings = &bench.alerts.watchdog.warnings;
        if warnings.is_empty() {
            widgets::note(ui, "None.");
        }
        let is_clicked = |(frame, text): &&(u64, String)| {
            ui.link(egui::RichText::new(format!("frame {frame}: {text}")).color(theme::FAIR))
                .clicked()
        };
        if let Some(&(frame, _)) = warnings
            .iter()
            .rev()
            .take(WARNINGS_SHOWN)
            .filter(is_clicked)
            .last()
        {
            bench.go_to(frame);
        }
    }
}
