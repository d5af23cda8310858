//! All that is around the dock: the toolbar, the time bar, the status bar, the guide and the dialogs.

mod dialogs;
mod fault_bar;
mod guide;
mod palette;
mod status_bar;
mod time_bar;
mod toolbar;
mod transport;

use super::action::Action;
use super::context::ViewerContext;
pub(super) use dialogs::Dialog;
pub(super) use fault_bar::show_fault_bar;
pub(super) use guide::show_guide;
pub(super) use status_bar::show_status_bar;
pub(super) use time_bar::show_time_bar;
pub(super) use toolbar::show_toolbar;

/// Queues the action of each shortcut that has been pressed, unless a dialog has the keys.
pub(super) fn read_shortcuts(context: &egui::Context, viewer: ViewerContext<'_>) {
    if viewer.has_dialog {
        return;
    }
    for action in Action::all() {
        let offer = action.offer(&viewer);
        if let Some(shortcut) = offer.shortcut
            && offer.is_possible(&viewer)
            && context.input_mut(|input| input.consume_shortcut(&shortcut))
        {
            viewer.send(action);
        }
    }
}
