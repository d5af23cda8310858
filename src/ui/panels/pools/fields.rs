//! The fields of the selected entity, each of which can be edited.

use egui::{Id, Ui, vec2};
use serde_json::{Number, Value};

use crate::format::printable;
use crate::target::{EntityId, Request, View};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::text_field;

/// A list or an object with more parts than this gets a section of its own.
const MOST_PARTS_A_LINE: usize = 4;
/// Only the first parts of a longer one are shown.
const MOST_PARTS: usize = 500;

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
    let editor = Editor { viewer, entity };
    match &state.fields {
        Value::Object(_) => editor.parts(ui, "", &state.fields),
        whole => {
            ui.horizontal(|ui| {
                let label = ui.label("value");
                editor.value(ui, "", whole, label.id);
            });
        }
    }
}

/// Whether a value has too much in it for one line.
fn is_large(value: &Value) -> bool {
    match value {
        Value::Object(parts) => parts.len() > MOST_PARTS_A_LINE || parts.values().any(is_compound),
        Value::Array(parts) => parts.len() > MOST_PARTS_A_LINE || parts.iter().any(is_compound),
        _ => false,
    }
}

fn is_compound(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

/// The JSON pointer to the part `name` of what `pointer` points to.
fn pointer_to(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The parts of a list or of an object, each with its position or its name.
fn parts_of(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(parts) => {
            let parts = parts.iter().take(MOST_PARTS);
            parts.map(|(name, part)| (name.clone(), part)).collect()
        }
        Value::Array(parts) => {
            let parts = parts.iter().take(MOST_PARTS).enumerate();
            parts
                .map(|(index, part)| (index.to_string(), part))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[derive(Clone, Copy)]
struct Editor<'a> {
    viewer: ViewerContext<'a>,
    entity: EntityId,
}

impl Editor<'_> {
    /// A line for each small part of `value`, and then a section for each large one.
    fn parts(self, ui: &mut Ui, pointer: &str, value: &Value) {
        let (large, small): (Vec<_>, Vec<_>) = parts_of(value)
            .into_iter()
            .partition(|(_, part)| is_large(part));
        if !small.is_empty() {
            let grid = egui::Grid::new(("fields", pointer)).spacing(vec2(8.0, 2.0));
            grid.num_columns(2).show(ui, |ui| {
                for (name, part) in small {
                    let label = ui.label(printable(&name));
                    ui.horizontal(|ui| self.value(ui, &pointer_to(pointer, &name), part, label.id));
                    ui.end_row();
                }
            });
        }
        let is_only_part = large.len() == 1 && pointer.is_empty();
        for (name, part) in large {
            let pointer = pointer_to(pointer, &name);
            egui::CollapsingHeader::new(printable(&name))
                .id_salt(&pointer)
                .default_open(is_only_part)
                .show(ui, |ui| self.parts(ui, &pointer, part));
        }
    }

    /// A widget for each leaf of `value`. `label` names them for screen readers.
    fn value(self, ui: &mut Ui, pointer: &str, value: &Value, label: Id) {
        let edited = match value {
            Value::Null => {
                ui.weak("none");
                None
            }
            Value::Bool(flag) => {
                let mut is_on = *flag;
                let has_changed = ui.checkbox(&mut is_on, "").labelled_by(label).changed();
                if has_changed {
                    Some(Value::Bool(is_on))
                } else {
                    None
                }
            }
            Value::Number(number) => {
                ui.push_id(pointer, |ui| edit_number(ui, number, label))
                    .inner
            }
            Value::String(text) => text_field(ui, pointer, text, 90.0).map(Value::String),
            Value::Array(_) | Value::Object(_) => {
                for (name, part) in parts_of(value) {
                    self.value(ui, &pointer_to(pointer, &name), part, label);
                }
                None
            }
        };
        if let Some(value) = edited {
            self.viewer.send(Request::Edit {
                entity: self.entity,
                pointer: pointer.into(),
                value,
            });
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
