//! The selected entity, with its fields.

use egui::Ui;

use crate::debug::Field;
use crate::state::Path;
use crate::target::{Capability, EntityId, View};
use crate::ui::command::{Command, DebugCommand};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::FieldTree;

pub(super) fn show_entity(ui: &mut Ui, viewer: ViewerContext<'_>, view: &View, entity: EntityId) {
    let Some(pool) = view.pools.get(entity.pool.index()) else {
        return;
    };
    let name = format!("{} {}", pool.name, entity.handle);
    // The view may still be of the entity that was selected before.
    let inspected = view
        .inspection
        .entity
        .as_ref()
        .filter(|inspected| inspected.id == entity);

    ui.horizontal(|ui| {
        if inspected.is_some_and(|inspected| inspected.state.is_none()) {
            ui.colored_label(theme::FAIR, format!("{name} is gone"));
        } else {
            ui.strong(name);
        }
        if viewer.target.can(Capability::Rewind) {
            life_button(ui, viewer, entity);
        }
        if ui.small_button("Deselect").clicked() {
            viewer.send(Command::SelectEntity(None));
        }
    });

    if let Some(state) = inspected.and_then(|inspected| inspected.state.as_ref()) {
        let tree = FieldTree {
            viewer,
            entity: Some(entity),
            root: &state.fields,
            before: view.debugging.entity_before.as_ref(),
            choices: &state.choices,
        };
        tree.show(ui);
    }
}

fn life_button(ui: &mut Ui, viewer: ViewerContext<'_>, entity: EntityId) {
    let button = ui.small_button("Life and path");
    if button
        .on_hover_text("Who spawned and despawned it, and the way that it goes")
        .clicked()
    {
        let field = Field {
            entity: Some(entity),
            path: Path::default(),
        };
        viewer.send(DebugCommand::Follow {
            field,
            keeps_others: false,
        });
    }
}
