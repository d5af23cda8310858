//! The table of functions, whose rows unfold.

use std::sync::Arc;

use egui::{Align, Label, Layout as CellLayout, RichText, Sense, Ui, vec2};
use egui_extras::{Column, TableBuilder, TableRow};

use super::rows::{Direction, Layout, Order, Row};
use crate::format::{percent, printable, short_function_name};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::{SampleView, SourceLine};
use crate::ui::theme;
use crate::ui::widgets::{name_button, note};

const ROW_HEIGHT: f32 = 17.0;
const INDENT: f32 = 9.0;
/// Rows are indented for no more than this share of their column, so that their names can be read.
const MOST_INDENT_SHARE: f32 = 0.5;

#[derive(Default)]
pub(super) struct FunctionTable {
    layout: Layout,
    rows: Vec<Row>,
    /// What `rows` were made from.
    made_from: Option<(Arc<SampleView>, Layout)>,
}

impl FunctionTable {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        viewer: ViewerContext<'_>,
        view: &Arc<SampleView>,
        direction: Direction,
        search: &str,
    ) {
        self.update_rows(view, direction, search);
        if self.rows.is_empty() {
            note(ui, "No function is left by the search and the filters.");
            return;
        }

        let Self { layout, rows, .. } = self;
        let mut order = layout.order;
        ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
        TableBuilder::new(ui)
            .striped(true)
            .min_scrolled_height(0.0)
            .sense(Sense::click())
            .cell_layout(CellLayout::left_to_right(Align::Center))
            .columns(Column::exact(46.0), 2)
            .column(Column::remainder().clip(true))
            .header(ROW_HEIGHT, |row| header(row, &mut order))
            .body(|body| {
                body.rows(ROW_HEIGHT, rows.len(), |cells| {
                    let row = &rows[cells.index()];
                    if show_row(cells, viewer, view, row) && !layout.toggled.remove(&row.key) {
                        layout.toggled.insert(row.key);
                    }
                });
            });
        layout.order = order;
    }

    fn update_rows(&mut self, view: &Arc<SampleView>, direction: Direction, search: &str) {
        if self.layout.direction != direction {
            self.layout.direction = direction;
            self.layout.order = match direction {
                Direction::BottomUp => Order::SelfShare,
                Direction::TopDown => Order::TotalShare,
            };
        }
        search.clone_into(&mut self.layout.search);
        let is_current = |(old_view, old_layout): &(Arc<SampleView>, Layout)| {
            Arc::ptr_eq(old_view, view) && *old_layout == self.layout
        };
        if !self.made_from.as_ref().is_some_and(is_current) {
            self.rows = self.layout.rows(view);
            self.made_from = Some((Arc::clone(view), self.layout.clone()));
        }
    }
}

fn header(mut row: TableRow<'_, '_>, order: &mut Order) {
    for (title, column_order, hint) in [
        (
            "self",
            Order::SelfShare,
            "The share of the samples that fell in the function itself",
        ),
        (
            "total",
            Order::TotalShare,
            "The share with all that it calls",
        ),
        ("function", Order::Name, "A click on a row shows its source"),
    ] {
        row.col(|ui| {
            ui.selectable_value(order, column_order, RichText::new(title).small())
                .on_hover_text(hint);
        });
    }
}

/// Returns whether the user has asked to fold or unfold the row.
fn show_row(
    mut cells: TableRow<'_, '_>,
    viewer: ViewerContext<'_>,
    view: &SampleView,
    row: &Row,
) -> bool {
    let function = &view.totals.functions[row.function];
    let selected = viewer.selection.source.as_ref();
    cells.set_selected(selected.is_some_and(|source| source.function == *function));
    for weight in [Some(row.self_weight), row.total_weight] {
        cells.col(|ui| {
            if let Some(weight) = weight {
                share_cell(ui, view.totals.share(weight));
            }
        });
    }

    let mut is_toggled = false;
    cells.col(|ui| {
        ui.add_space((row.depth as f32 * INDENT).min(ui.available_width() * MOST_INDENT_SHARE));
        let (_, arrow) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::click());
        if let Some(is_unfolded) = row.is_unfolded {
            egui::collapsing_header::paint_default_icon(ui, f32::from(is_unfolded), &arrow);
            name_button(&arrow, || format!("unfold {}", function.name));
            is_toggled = arrow.clicked();
        }
        ui.add(Label::new(printable(&short_function_name(&function.name))).extend());
        if let Some(file) = &function.file {
            ui.add(Label::new(RichText::new(printable(file)).small().weak()).extend());
        }
    });

    let response = cells.response();
    if response.clicked() && !is_toggled {
        viewer.send(Command::SelectSource(SourceLine {
            function: Arc::clone(function),
            line: None,
        }));
    }
    response.on_hover_ui_at_pointer(|ui| {
        ui.label(printable(&function.name));
    });
    is_toggled
}

/// A share as a figure, over a bar of that length.
pub(in crate::ui::panels) fn share_cell(ui: &mut Ui, share: f64) {
    let mut bar = ui.max_rect().shrink2(vec2(0.0, 1.0));
    bar.set_width(bar.width() * share as f32);
    ui.painter()
        .rect_filled(bar, 1.0, theme::FAIR.gamma_multiply(0.55));
    ui.add(Label::new(RichText::new(format!("{:>6}", percent(share))).monospace()).extend());
}
