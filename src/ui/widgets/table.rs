//! A small table of text, with words in its first columns and figures in the rest.

use egui::{RichText, Ui, vec2};

use crate::format::printable;
use crate::ui::theme;

/// The height of a row in a long table.
pub(in crate::ui) const ROW_HEIGHT: f32 = 16.0;

pub(in crate::ui) struct Table<'a> {
    id: &'a str,
    text_columns: usize,
    /// The first row holds the titles.
    rows: Vec<Vec<String>>,
}

impl<'a> Table<'a> {
    /// A table with no rows yet, and one column of words.
    pub(in crate::ui) fn new(id: &'a str, titles: impl IntoIterator<Item: Into<String>>) -> Self {
        let mut table = Self::of_rows(id, []);
        table.add_row(titles);
        table
    }

    /// A table of `rows`, the first of which holds the titles.
    pub(in crate::ui) fn of_rows(id: &'a str, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            id,
            text_columns: 1,
            rows: rows.into_iter().collect(),
        }
    }

    /// Says how many columns hold words.
    pub(in crate::ui) fn text_columns(self, text_columns: usize) -> Self {
        Self {
            text_columns,
            ..self
        }
    }

    pub(in crate::ui) fn add_row(&mut self, cells: impl IntoIterator<Item: Into<String>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    pub(in crate::ui) fn show(&self, ui: &mut Ui) {
        let grid = egui::Grid::new(self.id)
            .striped(true)
            .min_row_height(15.0)
            .spacing(vec2(theme::LARGE_GAP, 2.0));
        egui::ScrollArea::horizontal()
            .id_salt(self.id)
            .show(ui, |ui| {
                grid.show(ui, |ui| self.show_cells(ui));
            });
    }

    fn show_cells(&self, ui: &mut Ui) {
        for (row, cells) in self.rows.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let mut text = RichText::new(printable(cell));
                if row == 0 {
                    text = text.strong();
                } else if column >= self.text_columns {
                    text = text.monospace();
                }
                ui.add(egui::Label::new(text).extend());
            }
            ui.end_row();
        }
    }
}
