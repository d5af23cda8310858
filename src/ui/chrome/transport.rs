//! The controls for playing: the transport's buttons, the speed, the autopilot and the seed.

use egui::{Button, RichText, Ui};

use crate::target::{InputChange, Request};
use crate::ui::action::Action;
use crate::ui::command::{Command, Notice};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{name_button, text_field};

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub(super) fn show_transport(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let is_paused = viewer.target.status.progress.is_paused;
    let icons = [
        (Action::Restart, "⟲"),
        (Action::StepBack, "⏮"),
        (Action::PlayOrPause, if is_paused { "▶" } else { "⏸" }),
        (Action::Step, "⏭"),
    ];
    for (action, icon) in icons {
        let offer = action.offer(&viewer);
        if !offer.is_possible(&viewer) {
            continue;
        }
        let button = Button::new(RichText::new(icon).size(theme::TITLE_TEXT));
        let response = ui.add_sized([theme::ICON_BUTTON_SIDE; 2], button);
        name_button(&response, || offer.label.clone());

        let keys = offer.shortcut.map(|keys| ui.ctx().format_shortcut(&keys));
        let hint = format!("{} ({})", offer.label, keys.unwrap_or_default());
        if response.on_hover_text(hint).clicked() {
            viewer.send(action);
        }
    }
}

pub(super) fn show_play_options(ui: &mut Ui, viewer: ViewerContext<'_>) {
    ui.label("speed");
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
