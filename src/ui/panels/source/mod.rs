//! The source of the selected function, with each line's share of the samples.

mod file;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use egui::{Align, Label, Layout, RichText, Sense, Ui, vec2};
use egui_extras::{Column, TableBuilder, TableRow};

use super::Panel;
use super::functions::share_cell;
use crate::format::{printable, short_function_name};
use crate::profile::Weight;
use crate::target::Capability;
use crate::ui::command::{Command, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::state::{SampleView, SourceLine};
use crate::ui::theme;
use crate::ui::widgets::{note, text_field};
use file::SourceFile;

const ROW_HEIGHT: f32 = 15.0;

#[derive(Default)]
pub(super) struct SourcePanel {
    /// What is on show, and the number of its target.
    shown: Option<(SourceLine, u64)>,
    /// `None` if the file is not on this machine.
    file: Option<SourceFile>,
    /// Whether the file was changed after the samples' program was built.
    is_outdated: bool,
    /// The line that the panel has last scrolled to.
    marked_line: u32,
}

impl Panel for SourcePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.samples.view else {
            note(
                ui,
                "Once the Functions panel has samples, this shows the lines that they fell on.",
            );
            return;
        };
        let Some(source) = viewer.selection.source.clone().or_else(|| costliest(view)) else {
            note(ui, "These samples do not say which lines they fell on.");
            return;
        };
        let Some(file_name) = source.function.file.clone() else {
            note(
                ui,
                format!("`{}` has no line tables.", printable(&source.function.name)),
            );
            return;
        };
        let weights = weights_in_file(view, &file_name);
        let is_new = self.shown != Some((source.clone(), viewer.target_number));
        let is_edited = |file: &SourceFile| file::modified(&file.path) != file.modified;
        if is_new || self.file.as_ref().is_some_and(is_edited) {
            self.open(viewer, view, source.clone());
        }

        ui.horizontal(|ui| heading(ui, viewer, &source, &file_name));
        if self.file.is_none() {
            note(
                ui,
                "The file is not on this machine. Open the capture from the program's folder to see it.",
            );
        } else if self.is_outdated {
            ui.colored_label(
                theme::FAIR,
                "The file has changed since, so its lines may have moved.",
            );
        }
        self.lines(ui, viewer, view, &weights, is_new);
    }
}

impl SourcePanel {
    fn open(&mut self, viewer: ViewerContext<'_>, view: &SampleView, source: SourceLine) {
        let capture = Path::new(&viewer.target.description.name);
        self.file = SourceFile::find(&source.function, capture);
        let sampled = if viewer.target.can(Capability::RunAgain) {
            std::env::current_exe()
                .ok()
                .and_then(|program| file::modified(&program))
        } else {
            file::modified(capture)
        };
        let changed = self.file.as_ref().and_then(|file| file.modified);
        self.is_outdated = sampled.is_some() && changed > sampled;

        let function = view.totals.functions.get_index_of(&source.function);
        let own_lines = view
            .lines
            .iter()
            .filter(|((id, line), _)| Some(*id) == function && *line > 0);
        let costliest = own_lines.max_by(|(_, a), (_, b)| a.total.total_cmp(&b.total));
        self.marked_line = source
            .line
            .or(costliest.map(|((_, line), _)| *line))
            .unwrap_or(0);
        self.shown = Some((source, viewer.target_number));
    }

    fn lines(
        &self,
        ui: &mut Ui,
        viewer: ViewerContext<'_>,
        view: &SampleView,
        weights: &BTreeMap<u32, Weight>,
        scrolls_to_mark: bool,
    ) {
        let numbers: Vec<u32> = match &self.file {
            Some(file) => (1..=file.lines.len() as u32).collect(),
            None => weights.keys().copied().collect(),
        };
        ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
        let mut table = TableBuilder::new(ui)
            .min_scrolled_height(0.0)
            .animate_scrolling(false)
            .sense(Sense::click())
            .cell_layout(Layout::left_to_right(Align::Center))
            .columns(Column::exact(44.0), 2)
            .column(Column::exact(34.0))
            .column(Column::remainder().clip(true));
        if scrolls_to_mark {
            let row = numbers.partition_point(|&number| number < self.marked_line);
            table = table.scroll_to_row(row, Some(Align::Center));
        }
        let header = |mut row: TableRow<'_, '_>| {
            for title in [
                "self",
                "total",
                "line",
                "A click opens a line in your editor.",
            ] {
                row.col(|ui| _ = ui.small(title));
            }
        };
        table.header(ROW_HEIGHT, header).body(|body| {
            body.rows(ROW_HEIGHT, numbers.len(), |row| {
                let number = numbers[row.index()];
                let weight = weights.get(&number).copied().unwrap_or_default();
                let shares = [weight.own, weight.total].map(|weight| view.totals.share(weight));
                self.line(row, viewer, number, shares);
            });
        });
    }

    fn line(
        &self,
        mut row: TableRow<'_, '_>,
        viewer: ViewerContext<'_>,
        number: u32,
        shares: [f64; 2],
    ) {
        row.set_selected(number == self.marked_line);
        for share in shares {
            row.col(|ui| {
                if share > 0.0 {
                    share_cell(ui, share);
                }
            });
        }
        row.col(|ui| _ = ui.label(RichText::new(format!("{number:>4}")).monospace().weak()));
        let Some(file) = &self.file else { return };
        row.col(|ui| {
            ui.add(
                Label::new(RichText::new(&file.lines[number as usize - 1]).monospace()).extend(),
            );
        });
        if row.response().clicked() {
            viewer.send(Command::OpenInEditor {
                file: file.path.clone(),
                line: number,
            });
        }
    }
}

fn heading(ui: &mut Ui, viewer: ViewerContext<'_>, source: &SourceLine, file_name: &str) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let menu = egui::containers::menu::MenuButton::new("Editor…").config(
            egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside),
        );
        menu.ui(ui, |ui| {
            ui.label("The command that opens a line");
            if let Some(command) = text_field(ui, "editor", &viewer.preferences.editor, 240.0) {
                viewer.send(Preference::Editor(command));
            }
            note(ui, "For example: zed {file}:{line}");
        });
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let name = short_function_name(&source.function.name);
            ui.add(Label::new(printable(&format!("{name}, in {file_name}"))).truncate());
        });
    });
}

/// The function of the line that takes the most time itself.
fn costliest(view: &SampleView) -> Option<SourceLine> {
    let has_source = |&(&(function, line), _): &(&(usize, u32), &Weight)| {
        let function = &view.totals.functions[function];
        line > 0 && function.file.is_some() && function.origin != crate::profile::Origin::Runtime
    };
    let lines = view.lines.iter().filter(has_source);
    let (&(function, _), _) = lines.max_by(|(_, a), (_, b)| a.own.total_cmp(&b.own))?;
    Some(SourceLine {
        function: Arc::clone(&view.totals.functions[function]),
        line: None,
    })
}

/// The weight of each line of a file that has samples.
fn weights_in_file(view: &SampleView, file_name: &str) -> BTreeMap<u32, Weight> {
    let mut weights = BTreeMap::<u32, Weight>::new();
    for (&(function, line), weight) in &view.lines {
        if line > 0 && view.totals.functions[function].file.as_deref() == Some(file_name) {
            let sum = weights.entry(line).or_default();
            sum.own += weight.own;
            // A closure on a line is called from that same line, so their totals overlap.
            sum.total = sum.total.max(weight.total).max(sum.own);
        }
    }
    weights
}
