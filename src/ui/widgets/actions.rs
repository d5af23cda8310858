//! Buttons for actions.

use egui::{Button, Ui};

use crate::ui::action::{Action, Group};
use crate::ui::context::ViewerContext;

/// A button for each action of a group.
pub(in crate::ui) fn action_buttons(ui: &mut Ui, viewer: ViewerContext<'_>, group: Group) {
    for action in Action::all() {
        if action.offer(&viewer).group == group {
            action_button(ui, viewer, action);
        }
    }
}

/// A button with the action's shortcut beside it in a menu, and as a hint elsewhere.
pub(in crate::ui) fn action_button(ui: &mut Ui, viewer: ViewerContext<'_>, action: Action) {
    let offer = action.offer(&viewer);
    let mut button = Button::new(&offer.label);
    let mut hint = None;
    if let Some(shortcut) = offer.shortcut {
        let keys = ui.ctx().format_shortcut(&shortcut);
        if egui::containers::menu::is_in_menu(ui) {
            button = button.shortcut_text(keys);
        } else {
            hint = Some(keys);
        }
    }
    if offer.group == Group::Export {
        hint = Some("The selected range of frames, or else all of them".into());
    }

    let mut response = ui.add_enabled(offer.is_possible(&viewer), button);
    if let Some(hint) = hint {
        response = response.on_hover_text(hint);
    }
    if response.clicked() {
        viewer.send(action);
    }
}
