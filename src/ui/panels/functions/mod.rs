//! Where the samples fell: by function, as a tree or a flame graph, and who allocates.

mod allocations;
mod rows;
mod table;

use egui::{ComboBox, ScrollArea, TextEdit, Ui};
use strum::VariantArray;

use super::Panel;
use crate::format::{percent, printable};
use crate::target::Capability;
use crate::ui::action::Group;
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::{SampleView, SourceLine};
use crate::ui::theme;
use crate::ui::widgets::{Flame, FlameZoom, action_buttons, follow_job, note};
use rows::Direction;
use table::FunctionTable;
pub(super) use table::share_cell;

/// A menu lists this many scopes or threads.
const MOST_CHOICES: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, VariantArray)]
enum Page {
    #[default]
    #[strum(to_string = "Bottom-up")]
    BottomUp,
    #[strum(to_string = "Top-down")]
    TopDown,
    Flame,
    Allocations,
}

#[derive(Default)]
pub(super) struct FunctionsPanel {
    page: Page,
    search: String,
    table: FunctionTable,
    zoom: FlameZoom,
}

impl Panel for FunctionsPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if viewer.target.can(Capability::Sampling) {
            ui.horizontal(|ui| action_buttons(ui, viewer, Group::Sampling));
        }
        follow_job(ui, viewer, viewer.lab.profile.as_ref());
        let Some(view) = &viewer.samples.view else {
            note(ui, explain_emptiness(viewer));
            return;
        };
        caption(ui, viewer, view);
        ui.horizontal_wrapped(|ui| self.controls(ui, viewer, view));

        let search = self.search.trim().to_lowercase();
        match self.page {
            Page::BottomUp => self
                .table
                .show(ui, viewer, view, Direction::BottomUp, &search),
            Page::TopDown => self
                .table
                .show(ui, viewer, view, Direction::TopDown, &search),
            Page::Flame => {
                let scroll = ScrollArea::vertical().auto_shrink(false);
                scroll.show(ui, |ui| self.flame(ui, viewer, view, &search));
            }
            Page::Allocations => allocations::show(ui, viewer, &search),
        }
    }
}

impl FunctionsPanel {
    fn controls(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, view: &SampleView) {
        for &page in Page::VARIANTS {
            if page != Page::Allocations || viewer.target.can(Capability::RunAgain) {
                ui.selectable_value(&mut self.page, page, page.to_string());
            }
        }
        ui.add(
            TextEdit::singleline(&mut self.search)
                .hint_text("Search")
                .desired_width(90.0),
        );

        let mut filter = viewer.samples.filter.clone();
        let scopes = view.scopes.iter().map(|scope| {
            (
                &scope.name,
                format!("{}  {}", percent(scope.share), printable(&scope.name)),
            )
        });
        filter_menu(ui, "All scopes", &mut filter.scope, scopes);
        let threads = view
            .threads
            .iter()
            .map(|thread| (thread, printable(thread)));
        filter_menu(ui, "All threads", &mut filter.thread, threads);
        if filter != viewer.samples.filter {
            viewer.send(Command::FilterSamples(filter));
        }
    }

    /// A search dims the functions that it does not find.
    fn flame(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, view: &SampleView, search: &str) {
        let color_of = |node: usize| {
            let function = &view.totals.functions[view.tree.nodes[node].function];
            if rows::is_found(function, search) {
                theme::function(function)
            } else {
                egui::Color32::from_gray(70)
            }
        };
        let describe = |node: usize| {
            let weight = view.tree.nodes[node].weight;
            let total = percent(view.totals.share(weight.total));
            format!(
                "{total} here, {} in itself",
                percent(view.totals.share(weight.own))
            )
        };
        let flame = Flame {
            totals: &view.totals,
            tree: &view.tree,
            color_of: &color_of,
            describe: &describe,
        };
        if let Some(function) = flame.show(ui, &mut self.zoom) {
            viewer.send(Command::SelectSource(SourceLine {
                function,
                line: None,
            }));
        }
    }
}

/// Lets the user pick one of `choices`, each a name with its label, or else all.
fn filter_menu<'a>(
    ui: &mut Ui,
    all_label: &str,
    chosen: &mut Option<String>,
    choices: impl ExactSizeIterator<Item = (&'a String, String)>,
) {
    if choices.len() < 2 && chosen.is_none() {
        return;
    }
    let shown = chosen.as_deref().map_or(all_label.into(), printable);
    let menu = ComboBox::from_id_salt(all_label)
        .selected_text(shown)
        .width(84.0);
    menu.truncate().show_ui(ui, |ui| {
        ui.selectable_value(chosen, None, all_label);
        for (name, label) in choices.take(MOST_CHOICES) {
            ui.selectable_value(chosen, Some(name.clone()), label);
        }
    });
}

fn caption(ui: &mut Ui, viewer: ViewerContext<'_>, view: &SampleView) {
    let count = view.totals.sample_count;
    let profiled = viewer
        .samples
        .profile
        .as_ref()
        .map(|result| &result.profiled);
    match profiled {
        Some(profiled) => note(ui, format!("{count} samples. {}.", profiled.sentence())),
        None => note(
            ui,
            format!("{count} samples, in {}.", viewer.describe_figures()),
        ),
    }
    if let Some(warning) = profiled.and_then(|profiled| profiled.warning()) {
        ui.colored_label(theme::FAIR, warning);
    }
    if let Some(hint) = view.totals.line_tables_hint() {
        ui.colored_label(theme::FAIR, format!("Note: {hint}"));
    }
}

fn explain_emptiness(viewer: ViewerContext<'_>) -> &'static str {
    if viewer.lab.is_busy() || viewer.samples.is_pending() {
        "Waiting for the first samples…"
    } else if viewer.target.can(Capability::RunAgain) {
        "Select a slow frame in the graph, and profile it. It is run over and over, so even one \
         frame gets thousands of samples. Sampling live gives each frame a few as the game plays."
    } else if viewer.target.can(Capability::Sampling) {
        "Sampling live shows the functions and lines that take the time, as the game plays."
    } else {
        "These frames hold no samples. A probe records them after `probe.sample()`."
    }
}
