//! The fields of the selected entity, each of which can be edited.

use egui::{Id, Ui, vec2};
use serde_json::{Number, Value};

use crate::target::{EntityId, Request, View};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::text_field;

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
        if ui.small_button("Deselect").clicked() {
            viewer.send(Command::SelectEntity(None));
        }
    });

    let Some(state) = inspected.and_then(|inspected| inspected.state.as_ref()) else {
        return;
    };
    let mut fields = state.fields.clone();
    egui::Grid::new("fields")
        .num_columns(2)
        .spacing(vec2(8.0, 2.0))
        .show(ui, |ui| match &mut fields {
            Value::Object(fields) => {
                for (name, value) in fields {
                    field_row(ui, name, value);
                }
            }
            whole => field_row(ui, "value", whole),
        });
    if fields != state.fields {
        viewer.send(Request::Edit { entity, fields });
    }
}

fn field_row(ui: &mut Ui, name: &str, value: &mut Value) {
    let label = ui.label(name);
    ui.push_id(name, |ui| {
        ui.horizontal(|ui| edit_value(ui, value, label.id))
    });
    ui.end_row();
}

/// A widget for each leaf of `value`. `label` names them for screen readers.
fn edit_value(ui: &mut Ui, value: &mut Value, label: Id) {
    match value {
        Value::Null => {
            ui.weak("none");
        }
        Value::Bool(flag) => {
            ui.checkbox(flag, "").labelled_by(label);
        }
        Value::Number(number) => {
            if let Some(edited) = edit_number(ui, number, label) {
                *value = edited;
            }
        }
        Value::String(text) => {
            if let Some(typed) = text_field(ui, "text", text, 90.0) {
                *text = typed;
            }
        }
        Value::Array(parts) => {
            for (index, part) in parts.iter_mut().enumerate() {
                ui.push_id(index, |ui| edit_value(ui, part, label));
            }
        }
        Value::Object(parts) => {
            for (name, part) in parts {
                ui.push_id(name, |ui| edit_value(ui, part, label));
            }
        }
    }
}

/// Returns the new number once it has been changed. A whole number stays whole.
fn edit_number(ui: &mut Ui, number: &Number, label: Id) -> Option<Value> {
    let is_whole = !number.is_f64();
    let mut shown = number.as_f64().unwrap_or_default();
    let field = egui::DragValue::new(&mut shown)
        .speed(0.25)
        .max_decimals(if is_whole { 0 } else { 2 })
        .update_while_editing(false);
    if !ui.add(field).labelled_by(label).changed() {
        return None;
    }
    Some(if is_whole {
        (shown.round() as i64).into()
    } else {
        shown.into()
    })
}
