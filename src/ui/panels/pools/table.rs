//! The table of one pool's entities. Only the rows on screen are fetched from the game.

use egui::{Label, RichText, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};
use indexmap::IndexMap;
use serde_json::Value;

use crate::capture::PoolReport;
use crate::debug::TableQuery;
use crate::engine::PoolId;
use crate::format::printable;
use crate::state::{Path, as_number, leaves_of, show_value};
use crate::target::{Capability, EntityId, Page, Rows};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{ROW_HEIGHT, condition_field};

/// A column that begins with a longer text than this gets more room.
const LONGEST_SHORT_TEXT: usize = 8;
/// This many more rows are fetched each way, so that scrolling does not show gaps.
const SPARE_ROWS: usize = 8;
const MOST_COLUMNS: usize = 48;

#[derive(Default)]
pub(super) struct EntityTable {
    query: TableQuery,
    /// Each nested field that has been seen in a row, with its column's width.
    columns: IndexMap<Path, f32>,
    /// The rows that columns were last looked for in.
    view_number: u64,
}

impl EntityTable {
    /// `page` holds the rows that were last on screen.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        viewer: ViewerContext<'_>,
        pool: PoolId,
        report: &PoolReport,
        page: Option<&Page>,
    ) {
        let mut row_count = report.stats.live;
        if viewer.target.can(Capability::Engine) {
            let prefix = format!("{}.", report.name);
            let hint = "filter by a condition, or a handle";
            condition_field(ui, viewer, &mut self.query.filter, hint, &prefix);
            if page.is_some_and(|page| page.query != self.query) {
                paint_working_sign(ui);
            }
        }
        match page.and_then(|page| page.matches.as_ref()) {
            Some(Ok(matches)) => {
                let outlined = matches.bounds.len();
                ui.small(format!(
                    "{} of {row_count} match, and {outlined} are outlined",
                    matches.count
                ));
                row_count = matches.count;
            }
            Some(Err(why)) => _ = ui.label(RichText::new(printable(why)).small().color(theme::BAD)),
            None => {}
        }
        if let Some(page) = page
            && self.view_number != viewer.view_number
        {
            self.view_number = viewer.view_number;
            self.add_columns(page);
        }

        let area = egui::ScrollArea::horizontal().id_salt("rows");
        let shown = area.show(ui, |ui| self.show_rows(ui, viewer, pool, row_count, page));
        viewer.needs().rows = Some(Rows {
            pool,
            range: shown.inner.start.saturating_sub(SPARE_ROWS)..shown.inner.end + SPARE_ROWS,
            query: self.query.clone(),
        });
    }

    /// Rows differ in their fields where they hold an enum or an option. One row in each view is
    /// looked at besides the first, so that all of them are soon known.
    fn add_columns(&mut self, page: &Page) {
        let turn = self.view_number as usize % page.rows.len().max(1);
        for row in [0, turn]
            .into_iter()
            .filter_map(|index| page.rows.get(index))
        {
            for path in leaves_of(&row.fields, MOST_COLUMNS, |leaf| !leaf.is_null()) {
                if self.columns.len() < MOST_COLUMNS && !self.columns.contains_key(&path) {
                    let width = column_width(&path, path.find_in(&row.fields));
                    self.columns.insert(path, width);
                }
            }
        }
    }

    /// Returns the positions that are on screen.
    fn show_rows(
        &mut self,
        ui: &mut Ui,
        viewer: ViewerContext<'_>,
        pool: PoolId,
        row_count: usize,
        page: Option<&Page>,
    ) -> std::ops::Range<usize> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut table = TableBuilder::new(ui)
            .id_salt(pool)
            .striped(true)
            .sense(Sense::click())
            .min_scrolled_height(0.0)
            .column(Column::exact(64.0).clip(true));
        for &width in self.columns.values() {
            table = table.column(Column::exact(width).clip(true));
        }

        let can_sort = viewer.target.can(Capability::Engine);
        let table = table.header(ROW_HEIGHT, |mut header| {
            header.col(|ui| sort_button(ui, &mut self.query, None, can_sort));
            for path in self.columns.keys() {
                header.col(|ui| sort_button(ui, &mut self.query, Some(path), can_sort));
            }
        });
        let mut first_shown = None;
        let mut last_shown = 0;
        table.body(|body| {
            body.rows(ROW_HEIGHT, row_count, |row| {
                first_shown.get_or_insert(row.index());
                last_shown = row.index();
                if let Some(page) = page {
                    self.entity_row(row, viewer, page);
                }
            });
        });
        first_shown.unwrap_or(0)..last_shown + 1
    }

    /// Leaves the row empty while `page` does not hold its entity yet.
    fn entity_row(&self, mut row: TableRow<'_, '_>, viewer: ViewerContext<'_>, page: &Page) {
        let position = row.index().checked_sub(page.first_row);
        let Some(entity) = position.and_then(|position| page.rows.get(position)) else {
            return;
        };
        let id = EntityId {
            pool: page.pool,
            handle: entity.handle,
        };

        row.set_selected(viewer.selection.entity == Some(id));
        row.col(|ui| _ = ui.monospace(entity.handle.to_string()));
        for path in self.columns.keys() {
            row.col(|ui| {
                if ui.is_rect_visible(ui.max_rect())
                    && let Some(value) = path.find_in(&entity.fields)
                {
                    ui.label(brief(value));
                }
            });
        }
        if row.response().clicked() {
            viewer.send(Command::SelectEntity(Some(id)));
        }
    }
}

/// A column's title. Without a path it is that of the handles, which brings the pool's own order back.
fn sort_button(ui: &mut Ui, query: &mut TableQuery, path: Option<&Path>, can_sort: bool) {
    let mut title = path.map_or("handle".into(), |path| printable(&path.to_string()));
    let is_sorted = path.is_some() && query.sort_by.as_ref() == path;
    if is_sorted {
        title += if query.is_descending { " ⏷" } else { " ⏶" };
    }
    let label = Label::new(RichText::new(title).small()).sense(Sense::click());
    if ui.add(label).clicked() && can_sort {
        query.is_descending = is_sorted && !query.is_descending;
        query.sort_by = path.cloned();
    }
}

fn column_width(path: &Path, value: Option<&Value>) -> f32 {
    let title_width = path.to_string().len() as f32 * 5.6 + 14.0;
    let text = value.and_then(Value::as_str).unwrap_or_default();
    let value_width = if text.len() > LONGEST_SHORT_TEXT {
        150.0
    } else {
        56.0
    };
    title_width.max(value_width)
}

fn brief(value: &Value) -> RichText {
    let text = match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.1}", number.as_f64().unwrap_or_default())
        }
        Value::String(text) => printable(text),
        other => printable(&show_value(other)),
    };
    let text = RichText::new(text).monospace();
    if as_number(value).is_some_and(f64::is_nan) {
        text.color(theme::BAD)
    } else {
        text
    }
}

/// It lies over the end of the filter's field, so that the rows do not jump.
fn paint_working_sign(ui: &Ui) {
    let corner = ui.available_rect_before_wrap().right_top();
    let font = egui::TextStyle::Small.resolve(ui.style());
    let layer = egui::LayerId::new(egui::Order::Foreground, ui.id());
    let painter = ui.ctx().layer_painter(layer);
    painter.text(
        corner,
        egui::Align2::RIGHT_BOTTOM,
        "working… ",
        font,
        theme::FAIR,
    );
}
