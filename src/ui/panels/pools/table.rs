//! The table of one pool's entities. Only the rows on screen are fetched from the game.

use egui::{Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};
use serde_json::Value;

use crate::engine::PoolId;
use crate::format::printable;
use crate::target::{EntityId, Page, Rows};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;

const ROW_HEIGHT: f32 = 16.0;
/// A column that begins with a longer text than this gets more room.
const LONGEST_SHORT_TEXT: usize = 8;
/// This many more rows are fetched each way, so that scrolling does not show gaps.
const SPARE_ROWS: usize = 8;

/// Shows a table with room for `live` entities, of which `page` holds those last on screen.
pub(super) fn show(
    ui: &mut Ui,
    viewer: ViewerContext<'_>,
    pool: PoolId,
    live: usize,
    page: Option<&Page>,
) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut table = TableBuilder::new(ui)
        .id_salt(pool)
        .striped(true)
        .sense(Sense::click())
        .min_scrolled_height(0.0)
        .column(Column::exact(64.0).clip(true));

    // The first entity stands for all in which fields there are.
    let first_fields = page.and_then(|page| page.rows.first()?.fields.as_object());
    let mut field_names = Vec::new();
    for (name, value) in first_fields.into_iter().flatten() {
        field_names.push(name.as_str());
        table = table.column(Column::exact(column_width(name, value)).clip(true));
    }

    let table = table.header(ROW_HEIGHT, |mut header| {
        for title in std::iter::once(&"handle").chain(&field_names) {
            header.col(|ui| {
                ui.small(*title);
            });
        }
    });
    let mut first_shown = None;
    let mut last_shown = 0;
    table.body(|body| {
        body.rows(ROW_HEIGHT, live, |row| {
            first_shown.get_or_insert(row.index());
            last_shown = row.index();
            if let Some(page) = page {
                entity_row(row, viewer, page, &field_names);
            }
        });
    });

    let first_wanted = first_shown.unwrap_or(0).saturating_sub(SPARE_ROWS);
    viewer.needs().rows = Some(Rows {
        pool,
        range: first_wanted..last_shown + 1 + SPARE_ROWS,
    });
}

fn column_width(name: &str, value: &Value) -> f32 {
    let title_width = name.len() as f32 * 6.0;
    let value_width = if value.is_array() || value.is_object() {
        112.0
    } else if value
        .as_str()
        .is_some_and(|text| text.len() > LONGEST_SHORT_TEXT)
    {
        150.0
    } else {
        56.0
    };
    title_width.max(value_width)
}

/// Leaves the row empty while `page` does not hold its entity yet.
fn entity_row(
    mut row: TableRow<'_, '_>,
    viewer: ViewerContext<'_>,
    page: &Page,
    field_names: &[&str],
) {
    let Some(position) = row.index().checked_sub(page.first_row) else {
        return;
    };
    let Some(entity) = page.rows.get(position) else {
        return;
    };
    let id = EntityId {
        pool: page.pool,
        handle: entity.handle,
    };

    row.set_selected(viewer.selection.entity == Some(id));
    row.col(|ui| {
        ui.monospace(entity.handle.to_string());
    });
    for &name in field_names {
        row.col(|ui| {
            if ui.is_rect_visible(ui.max_rect()) {
                ui.monospace(brief(&entity.fields[name]));
            }
        });
    }
    if row.response().clicked() {
        viewer.send(Command::SelectEntity(Some(id)));
    }
}

/// A field on one short line, with nested values listed without their names.
fn brief(value: &Value) -> String {
    let list = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.1}", number.as_f64().unwrap_or_default())
        }
        Value::String(text) => printable(text),
        Value::Array(parts) => list(parts.iter().map(brief).collect()),
        Value::Object(parts) => list(parts.values().map(brief).collect()),
        other => other.to_string(),
    }
}
