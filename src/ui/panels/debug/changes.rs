//! Stepping by system, and the list of what the last tick or system changed.

use egui::{Label, RichText, Ui};

use crate::debug::{Cause, Changes};
use crate::format::printable;
use crate::target::Request;
use crate::ui::action::Group;
use crate::ui::command::{Command, DebugCommand};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{action_buttons, heading, note};

pub(super) fn show(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let progress = &viewer.target.status.progress;
    let place = progress.place_on_show();
    let tick = place.tick;
    let title = match place.cause {
        _ if !progress.is_paused => "What changed".into(),
        Cause::Start => format!("What tick {tick} changed"),
        Cause::Change => format!("What changed before tick {tick}"),
        Cause::System(index) => {
            let system = &viewer.target.description.systems[index];
            format!("What {system} changed in tick {tick}")
        }
    };
    heading(ui, &title);
    ui.horizontal_wrapped(|ui| {
        action_buttons(ui, viewer, Group::Systems);
        if progress.place.is_some() && ui.button("Whole tick").clicked() {
            viewer.send(Request::Seek { tick });
        }
    });
    if !progress.is_paused {
        note(ui, "Pause the game to see the list.");
        return;
    }

    viewer.needs().changes = true;
    let view = viewer.target.view.as_ref();
    if let Some(changes) = view.and_then(|view| view.debugging.changes.as_ref()) {
        list(ui, viewer, changes);
    }
}

fn list(ui: &mut Ui, viewer: ViewerContext<'_>, changes: &Changes) {
    if changes.listed.is_empty() {
        note(ui, "Nothing in the state changed.");
    }
    ui.spacing_mut().interact_size.y = 12.0;
    let mut listed: Vec<_> = changes.listed.iter().collect();
    if let Some(selected) = viewer.selection.entity {
        listed.sort_by_key(|change| change.field.entity != Some(selected));
    }
    for change in listed {
        ui.horizontal(|ui| {
            if ui
                .link(RichText::new(printable(&change.name)).small())
                .clicked()
            {
                if change.field.entity.is_some() {
                    viewer.send(Command::SelectEntity(change.field.entity));
                }
                viewer.send(DebugCommand::Follow {
                    field: change.field.clone(),
                    keeps_others: false,
                });
            }
            ui.add(Label::new(RichText::new(printable(&change.what)).small()).truncate());
        });
    }
    if changes.unlisted > 0 {
        note(ui, format!("{} more have changed.", changes.unlisted));
    }
}
