//! A value as a tree of fields. An entity's can be edited, and a click on a name shows its history.

use egui::collapsing_header::CollapsingState;
use egui::{Id, Label, RichText, Sense, Ui, vec2};
use serde_json::Value;

use super::basic::text_field;
use crate::debug::Field;
use crate::format::printable;
use crate::state::{Path, as_number, items_left_out, number_to_json, parts_of, show_value};
use crate::target::{Capability, EntityId, Request};
use crate::ui::command::DebugCommand;
use crate::ui::context::ViewerContext;
use crate::ui::theme;

/// A list with more items than this gets a section of its own.
const MOST_ITEMS_A_LINE: usize = 4;
/// Only the first parts of a longer one are shown.
const MOST_PARTS: usize = 500;

#[derive(Clone, Copy)]
pub(in crate::ui) struct FieldTree<'a> {
    pub(in crate::ui) viewer: ViewerContext<'a>,
    /// Whose fields they are, unless they are the state's own.
    pub(in crate::ui) entity: Option<EntityId>,
    pub(in crate::ui) root: &'a Value,
    /// What `root` was before the last tick or system, if that is known.
    pub(in crate::ui) before: Option<&'a Value>,
    /// The JSON pointer to each enum, with its variants.
    pub(in crate::ui) choices: &'a [(String, Vec<String>)],
}

fn has_parts(value: &Value) -> bool {
    parts_of(value).next().is_some()
}

/// Whether a value gets a section, in which its parts have their names.
fn is_large(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.len() > MOST_ITEMS_A_LINE || items.iter().any(has_parts),
        _ => has_parts(value),
    }
}

impl FieldTree<'_> {
    pub(in crate::ui) fn show(self, ui: &mut Ui) {
        let whole = Path::default();
        if is_large(self.root) {
            self.parts(ui, &whole, self.root, 0);
        } else {
            ui.horizontal(|ui| self.line(ui, "value", &whole, self.root));
        }
    }

    /// A line for each small part of `value`, and then a section for each large one.
    fn parts(self, ui: &mut Ui, path: &Path, value: &Value, depth: usize) {
        let (large, small): (Vec<_>, Vec<_>) = parts_of(value)
            .take(MOST_PARTS)
            .partition(|(_, part)| is_large(part));
        if !small.is_empty() {
            let grid = egui::Grid::new(("fields", path)).spacing(vec2(8.0, 2.0));
            grid.num_columns(2).show(ui, |ui| {
                for (name, part) in small {
                    self.line(ui, &name, &path.join(&name), part);
                    ui.end_row();
                }
            });
        }
        for (name, part) in large {
            let path = path.join(&name);
            let is_open = self.entity.is_some() && depth < 2 && part.is_object();
            let id = ui.make_persistent_id(("section", &path));
            CollapsingState::load_with_default_open(ui.ctx(), id, is_open)
                .show_header(ui, |ui| {
                    self.name(ui, &name, &path, part);
                    self.variant_menu(ui, &path, part);
                })
                .body(|ui| self.parts(ui, &path, part, depth + 1));
        }
        if parts_of(value).nth(MOST_PARTS).is_some() {
            ui.weak(format!("Only the first {MOST_PARTS} are shown."));
        }
    }

    fn line(self, ui: &mut Ui, name: &str, path: &Path, value: &Value) {
        if items_left_out(value).is_some() {
            ui.weak(show_value(value));
            return;
        }
        let label = self.name(ui, name, path, value);
        ui.horizontal(|ui| {
            if self.entity.is_none() {
                ui.add(
                    Label::new(RichText::new(printable(&show_value(value))).monospace()).extend(),
                );
            } else if !self.variant_menu(ui, path, value) {
                self.editor(ui, path, value, label);
            }
        });
    }

    /// Shows a field's name, with a mark if it has just changed.
    fn name(self, ui: &mut Ui, name: &str, path: &Path, value: &Value) -> Id {
        let mut text = RichText::new(printable(name));
        let mut hint = String::new();
        if let Some(before) = self.before
            && path.find_in(before) != Some(value)
        {
            text = text.color(theme::FAIR).underline();
            let old = path.find_in(before).map_or("absent".into(), show_value);
            hint = format!("It was {}.\n", printable(&old));
        }
        if !self.viewer.target.can(Capability::Rewind) {
            return ui.label(text).id;
        }

        let label = ui.add(Label::new(text).extend().sense(Sense::click()));
        let label = label
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_text(
                hint + "Click for who changed this. With Shift, it is added to the plot.",
            );
        if label.clicked() {
            self.viewer.send(DebugCommand::Follow {
                field: Field {
                    entity: self.entity,
                    path: path.clone(),
                },
                keeps_others: ui.input(|input| input.modifiers.shift),
            });
        }
        label.id
    }

    /// Shows a menu of variants if `value` is an enum, and says whether it is.
    fn variant_menu(self, ui: &mut Ui, path: &Path, value: &Value) -> bool {
        let pointer = path.pointer_in(self.root);
        let Some((_, variants)) = self.choices.iter().find(|(known, _)| *known == pointer) else {
            return false;
        };
        let present = match value.as_str() {
            Some(unit) => unit.to_owned(),
            None => parts_of(value)
                .next()
                .map(|(name, _)| name)
                .unwrap_or_default(),
        };
        let menu = egui::ComboBox::from_id_salt(path).selected_text(printable(&present));
        menu.width(80.0).show_ui(ui, |ui| {
            for variant in variants {
                let is_present = *variant == present;
                if ui
                    .selectable_label(is_present, printable(variant))
                    .clicked()
                    && !is_present
                {
                    self.edit(path, variant.as_str().into());
                }
            }
        });
        true
    }

    /// A widget for each leaf of `value`. `label` names them for screen readers.
    fn editor(self, ui: &mut Ui, path: &Path, value: &Value, label: Id) {
        let mut edited = None;
        if let Some(number) = as_number(value) {
            edited = ui
                .push_id(path, |ui| edit_number(ui, value, number, label))
                .inner;
        } else if let Some(mut is_on) = value.as_bool() {
            if ui.checkbox(&mut is_on, "").labelled_by(label).changed() {
                edited = Some(is_on.into());
            }
        } else if let Some(text) = value.as_str() {
            edited = text_field(ui, path, text, 90.0).map(Value::String);
        } else if has_parts(value) {
            for (name, part) in parts_of(value) {
                self.editor(ui, &path.join(&name), part, label);
            }
        } else {
            ui.weak(show_value(value));
        }
        if let Some(value) = edited {
            self.edit(path, value);
        }
    }

    fn edit(self, path: &Path, value: Value) {
        if let Some(entity) = self.entity {
            let pointer = path.pointer_in(self.root);
            self.viewer.send(Request::Edit {
                entity,
                pointer,
                value,
            });
        }
    }
}

/// Returns the new number once it has been changed. A whole number stays whole.
fn edit_number(ui: &mut Ui, value: &Value, mut number: f64, label: Id) -> Option<Value> {
    // NaN and the infinities cannot be dragged.
    if !value.is_number() {
        ui.visuals_mut().override_text_color = Some(theme::BAD);
        let typed = text_field(ui, "unusual", &show_value(value), 40.0)?;
        return Some(typed.trim().parse().map_or(typed.into(), number_to_json));
    }
    let is_whole = !value.is_f64();
    let field = egui::DragValue::new(&mut number)
        .speed(0.25)
        .max_decimals(if is_whole { 0 } else { 2 })
        .update_while_editing(false);
    if !ui.add(field).labelled_by(label).changed() {
        return None;
    }
    Some(if is_whole {
        (number.round() as i64).into()
    } else {
        number_to_json(number)
    })
}
