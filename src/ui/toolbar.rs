//! The menus and transport along the top, and the status along the bottom.

use egui::{Layout, RichText, Ui};
use strum::VariantArray;

use super::actions::Action;
use super::layout::Dock;
use super::{Bench, theme};
use crate::capture::Format;
use crate::format::{bytes, ms, printable};
use crate::session::live::Command;

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub(super) fn top(ui: &mut Ui, bench: &mut Bench, dock: &mut Dock) {
    ui.horizontal_wrapped(|ui| {
        ui.menu_button("File", |ui| file_menu(ui, bench));
        ui.menu_button("View", |ui| {
            dock.menu(ui);
            ui.separator();
            Action::ResetLayout.button(ui, bench);
            ui.separator();
            egui::global_theme_preference_buttons(ui);
        });
        ui.menu_button("Presets", |ui| {
            for name in bench.catalog.clone().preset_names() {
                let about = |ui: &mut Ui| {
                    drop(
                        bench
                            .catalog
                            .load(name)
                            .map(|preset| ui.label(preset.description)),
                    )
                };
                if ui.button(name).on_hover_ui(about).clicked() {
                    bench.open(name);
                }
            }
        });
        ui.menu_button("Sound", |ui| super::sound::menu(ui, bench));
        ui.menu_button("Help", |ui| {
            [Action::Palette, Action::Shortcuts, Action::Guide]
                .into_iter()
                .for_each(|action| action.button(ui, bench))
        });
        if bench.is_recording() {
            ui.colored_label(theme::BAD, "⏺ recording");
        }
        if bench.live.is_some() {
            ui.separator();
            transport(ui, bench);
        }
    });
}

fn file_menu(ui: &mut Ui, bench: &mut Bench) {
    Action::Open.button(ui, bench);
    ui.add_enabled_ui(!bench.preferences.recent_files.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            bench
                .preferences
                .recent_files
                .clone()
                .iter()
                .filter(|file| ui.button(printable(file)).clicked())
                .for_each(|file| bench.open(file));
        })
    });
    Action::Attach.button(ui, bench);
    ui.separator();
    [Action::SaveCapture, Action::Record, Action::SavePreset]
        .into_iter()
        .for_each(|action| action.button(ui, bench));
    let set_aside = bench.sessions.lock().set_aside();
    if !set_aside.is_empty() {
        ui.menu_button("Save an earlier session", |ui| {
            for session in set_aside {
                if ui.button(session.describe()).clicked() {
                    bench.ask_to_save_set_aside(session);
                }
            }
        });
    }
    ui.separator();
    for &format in &Format::VARIANTS[1..] {
        if ui
            .button(format!("Export {}…", format.names().1))
            .on_hover_text("The selected range of frames, or else all of them")
            .clicked()
        {
            bench.ask_to_export(format);
        }
    }
    ui.separator();
    Action::Quit.button(ui, bench);
}

fn transport(ui: &mut Ui, bench: &mut Bench) {
    for action in [
        Action::PlayOrPause,
        Action::StepBack,
        Action::Step,
        Action::Restart,
    ] {
        action.button(ui, bench);
    }
    egui::ComboBox::from_id_salt("speed")
        .width(56.0)
        .selected_text(format!("{}×", bench.status.speed))
        .show_ui(ui, |ui| {
            for speed in SPEEDS {
                if ui
                    .selectable_label(speed == bench.status.speed, format!("{speed}×"))
                    .clicked()
                {
                    bench.send(Command::Speed(speed));
                }
            }
        });
    let Some(live) = &bench.live else { return };
    let (mut is_piloted, seed) = (live.input().is_none(), live.scenario.seed);
    if ui
        .checkbox(&mut is_piloted, "Autopilot")
        .on_hover_text("A key press in the game takes over")
        .changed()
    {
        *live.input() = (!is_piloted).then(Default::default);
    }
    ui.label("seed");
    if let Some(typed) = super::widgets::text_field(ui, "seed", &seed.to_string(), 48.0) {
        match typed.trim().parse() {
            Ok(seed) => bench.restart(Some(seed)),
            Err(_) => {
                bench.message = Some(Err(format!(
                    "A seed is a whole number from 0 up, not `{typed}`"
                )))
            }
        }
    }
    ui.separator();
    let (mut tick, reach) = (bench.status.tick, bench.status.reach.clone());
    ui.monospace(format!("tick {tick:<7}"));
    ui.weak(format!("history from {}", reach.start));
    ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 16.0).max(60.0);
    let hint = format!(
        "Rewind. History reaches back to tick {} and takes {}.",
        reach.start,
        bytes(bench.status.history_bytes)
    );
    if ui
        .add(
            egui::Slider::new(&mut tick, reach.start..=reach.end)
                .show_value(false)
                .clamping(egui::SliderClamping::Edits),
        )
        .on_hover_text(hint)
        .changed()
    {
        bench.send(Command::Seek(tick));
    }
}

pub(super) fn bottom(ui: &mut Ui, bench: &mut Bench, panels_ms: f64) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
            let session_ms = bench.timeline.figures.counters.get("workbench_ms").map_or(0.0, |stats| stats.mean);
            ui.label(RichText::new(format!("own cost, ms: panels {:>5}, session {:>6}", ms(panels_ms), ms(session_ms))).monospace().weak())
                .on_hover_text("The workbench's own cost a frame: drawing these panels; and hashes, snapshots and inspection. None of it is charged to the game.");
            if cfg!(debug_assertions) {
                ui.colored_label(theme::FAIR, "Debug build: timings mislead. Use --release.");
            }
            let warnings = bench.alerts.watchdog.warnings.len();
            if warnings > 0 && ui.link(RichText::new(format!("⚠ {warnings}")).color(theme::FAIR)).on_hover_text("Show the warnings").clicked() { bench.panel_wanted = Some("Monitor"); }
            ui.with_layout(Layout::left_to_right(egui::Align::Center), |ui| {
                let text = match bench.message.clone().unwrap_or_else(|| bench.describe_source()) {
                    Ok(message) => RichText::new(printable(&message)),
                    Err(message) => RichText::new(printable(&message)).color(theme::BAD),
                };
                ui.add(egui::Label::new(text).truncate());
            });
        });
    });
}
