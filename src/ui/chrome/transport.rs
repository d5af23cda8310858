//! The toolbar's controls for time: play, step, speed, the seed and the history slider.

use egui::Ui;

use crate::format::bytes;
use crate::target::{Capability, InputChange, Request};
use crate::ui::action::Group;
use crate::ui::command::{Command, Notice};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{action_buttons, text_field};

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub(super) fn show_transport(ui: &mut Ui, viewer: ViewerContext<'_>) {
    action_buttons(ui, viewer, Group::Transport);
    if !viewer.target.can(Capability::Engine) {
        return;
    }
    speed_menu(ui, viewer);

    let mut is_autopilot = viewer.target.status.is_autopilot;
    let autopilot = ui.checkbox(&mut is_autopilot, "Autopilot");
    if autopilot
        .on_hover_text("A key press in the game takes over")
        .changed()
    {
        viewer.send(Request::Input(InputChange::Autopilot(is_autopilot)));
    }
    if let Some(seed) = viewer.target.description.seed {
        seed_field(ui, viewer, seed);
    }
    if viewer.target.can(Capability::Rewind) {
        ui.separator();
        history_slider(ui, viewer);
    }
}

fn speed_menu(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let present = viewer.target.status.progress.speed;
    let menu = egui::ComboBox::from_id_salt("speed")
        .width(56.0)
        .selected_text(format!("{present}×"));
    menu.show_ui(ui, |ui| {
        for speed in SPEEDS {
            if ui
                .selectable_label(speed == present, format!("{speed}×"))
                .clicked()
            {
                viewer.send(Request::SetSpeed(speed));
            }
        }
    });
}

fn seed_field(ui: &mut Ui, viewer: ViewerContext<'_>, seed: u64) {
    ui.label("seed");
    let Some(typed) = text_field(ui, "seed", &seed.to_string(), 48.0) else {
        return;
    };
    match typed.trim().parse() {
        Ok(seed) => viewer.send(Command::Reseed(seed)),
        Err(_) => {
            let text = format!("A seed is a whole number from 0 up, not `{typed}`");
            viewer.send(Command::Notify(Notice::Error(text)));
        }
    }
}

fn history_slider(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let status = &viewer.target.status;
    let progress = &status.progress;
    let long_seek = status.busy.and_then(|busy| busy.seek);
    let mut tick = long_seek.map_or(progress.tick, |seek| seek.reached_tick);
    ui.monospace(format!("tick {tick:<7}"));
    ui.weak(format!("history from {}", progress.reach.start));

    ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 16.0).max(60.0);
    let slider = egui::Slider::new(&mut tick, progress.reach.start..=progress.reach.end)
        .show_value(false)
        .clamping(egui::SliderClamping::Edits);
    let hint = format!(
        "Rewind. History reaches back to tick {} and takes {}.",
        progress.reach.start,
        bytes(progress.history_bytes)
    );
    if ui.add(slider).on_hover_text(hint).changed() {
        viewer.send(Request::Seek { tick });
    }
}
