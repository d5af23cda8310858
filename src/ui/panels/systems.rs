//! A table of every scope's times, with a switch and a period for each of the game's systems.

use egui::{Align, Color32, Label, Layout, RichText, Sense, Ui, vec2};
use egui_extras::{Column, TableBuilder, TableRow};

use super::Panel;
use crate::format::{ms, printable};
use crate::profile::{Name, ScopeStats};
use crate::ui::context::ViewerContext;
use crate::ui::state::Figures;
use crate::ui::theme;
use crate::ui::widgets::knobs::{self, Room};
use crate::ui::widgets::{note, swatch};

const ROW_HEIGHT: f32 = 18.0;

/// Above this time in a frame, which only a trace without frames has, the table is in seconds.
const LONGEST_IN_MS: f64 = 1e5;

/// Each column of figures, with its hint.
const FIGURE_TITLES: [(&str, &str); 9] = [
    ("calls", "Calls in these frames"),
    ("incl.", "Time a frame, with the scopes inside it"),
    ("self", "Time a frame, without them"),
    ("mean", "Time a call"),
    ("min", "The fastest call"),
    ("p95", "95% of calls are at least this fast"),
    ("p99", "99% of calls are at least this fast"),
    ("max", "The slowest call"),
    ("allocs", "Allocations in a frame in which it runs"),
];

#[derive(Clone, Copy, strum::Display)]
enum Unit {
    Seconds,
    Milliseconds,
    Microseconds,
}

impl Unit {
    fn suiting(figures: &Figures) -> Self {
        let frames = figures.frames.frames.len() as f64;
        if figures
            .scopes
            .first()
            .is_some_and(|scope| scope.total_ms / frames >= LONGEST_IN_MS)
        {
            Self::Seconds
        } else if figures.cost.is_some_and(|cost| cost.p50_ms < 1.0) {
            Self::Microseconds
        } else {
            Self::Milliseconds
        }
    }

    /// A time in this unit, to about three significant digits.
    fn format(self, time_ms: f64) -> String {
        let time = match self {
            Self::Seconds => time_ms * 1e-3,
            Self::Milliseconds => time_ms,
            Self::Microseconds => time_ms * 1e3,
        };
        if time < 1.0 {
            format!("{time:.3}")
        } else {
            ms(time)
        }
    }
}

#[derive(Default)]
pub(super) struct SystemsPanel;

impl Panel for SystemsPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let unit = Unit::suiting(&viewer.timeline.figures);
        note(ui, format!("{unit}, over {}", viewer.describe_figures()));
        egui::ScrollArea::horizontal().show(ui, |ui| table(ui, viewer, unit));
    }
}

fn table(ui: &mut Ui, viewer: ViewerContext<'_>, unit: Unit) {
    let scopes = &viewer.timeline.figures.scopes;
    let systems = &viewer.target.description.systems;
    let has_systems = !systems.is_empty();
    // A system that is off has no calls, and must still be there to switch on.
    let has_calls = |system: &String| scopes.iter().any(|scope| scope.name == *system);
    let idle: Vec<&String> = systems.iter().filter(|system| !has_calls(system)).collect();

    ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
    TableBuilder::new(ui)
        .striped(true)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::right_to_left(Align::Center))
        .column(Column::remainder().at_least(92.0).clip(true))
        .column(Column::exact(if has_systems { 58.0 } else { 0.0 }))
        .columns(
            Column::exact(if has_systems { 38.0 } else { 42.0 }),
            FIGURE_TITLES.len(),
        )
        .column(Column::exact(36.0))
        .header(14.0, |row| header(row, has_systems))
        .body(|body| {
            body.rows(
                ROW_HEIGHT,
                scopes.len() + idle.len(),
                |mut row| match scopes.get(row.index()) {
                    Some(scope) => {
                        name_cells(&mut row, viewer, &scope.name);
                        figure_cells(&mut row, &viewer.timeline.figures, scope, unit);
                    }
                    None => {
                        let system = idle[row.index() - scopes.len()];
                        name_cells(&mut row, viewer, system);
                    }
                },
            );
        });
}

fn header(mut row: TableRow<'_, '_>, has_systems: bool) {
    left_cell(&mut row, |ui| {
        ui.small("scope");
    });
    left_cell(&mut row, |ui| {
        if has_systems {
            ui.small("on, period")
                .on_hover_text("Whether a system runs, and once in how many ticks");
        }
    });
    for (title, hint) in FIGURE_TITLES {
        row.col(|ui| {
            ui.small(title).on_hover_text(hint);
        });
    }
    row.col(|ui| {
        ui.small("trend");
    });
}

/// A scope's colour and name, and its switch and period if it is a system.
fn name_cells(row: &mut TableRow<'_, '_>, viewer: ViewerContext<'_>, scope: &str) {
    let name = viewer.timeline.figures.frames.names.find(scope);
    left_cell(row, |ui| {
        swatch(ui, name.map_or(Color32::GRAY, theme::scope));
        ui.add(Label::new(printable(scope)).truncate());
    });
    left_cell(row, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().interact_size.x = 0.0;
        for knob_name in [format!("{scope}.enabled"), format!("{scope}.period")] {
            if let Some(knob) = viewer
                .target
                .knobs
                .iter()
                .find(|knob| knob.name == knob_name)
            {
                ui.push_id(&knob.name, |ui| {
                    knobs::control(ui, viewer, knob, Room::Compact);
                });
            }
        }
    });
}

/// A mean count of allocations, short enough for its column.
fn allocations_text(mean: f64) -> String {
    match mean {
        0.0 => "0".into(),
        ..0.1 => "<0.1".into(),
        ..10.0 => format!("{mean:.1}"),
        ..10_000.0 => format!("{mean:.0}"),
        _ => format!("{:.0}k", mean / 1000.0),
    }
}

fn figure_cells(row: &mut TableRow<'_, '_>, figures: &Figures, scope: &ScopeStats, unit: Unit) {
    let frames = figures.frames.frames.len().max(1) as f64;
    let allocation_counter = if scope.name == "tick" {
        "allocations".into()
    } else {
        format!("allocations.{}", scope.name)
    };
    let cells = [
        scope.count.to_string(),
        unit.format(scope.total_ms / frames),
        unit.format(scope.self_ms / frames),
        unit.format(scope.call.mean_ms),
        unit.format(scope.call.min_ms),
        unit.format(scope.call.p95_ms),
        unit.format(scope.call.p99_ms),
        unit.format(scope.call.max_ms),
        figures
            .mean_value(&allocation_counter)
            .map(allocations_text)
            .unwrap_or_default(),
    ];
    for cell in cells {
        row.col(|ui| {
            ui.add(Label::new(RichText::new(cell).monospace()).extend());
        });
    }
    if let Some(name) = figures.frames.names.find(&scope.name) {
        row.col(|ui| trend(ui, figures, name));
    }
}

/// Most cells are figures, so the table's own layout is theirs: a nested one costs.
fn left_cell(row: &mut TableRow<'_, '_>, add_contents: impl FnOnce(&mut Ui)) {
    row.col(|ui| {
        ui.with_layout(Layout::left_to_right(Align::Center), add_contents);
    });
}

/// A small line of a scope's time over the frames, scaled to its own peak.
fn trend(ui: &mut Ui, figures: &Figures, name: Name) {
    let (cell, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let mut sums_ms = Vec::with_capacity(figures.trend_points.len());
    for frames in &figures.trend_points {
        sums_ms.push(frames.iter().map(|frame| frame.scope_ms(name)).sum::<f64>());
    }

    let peak_ms = sums_ms.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let area = cell.shrink(3.0);
    let mut points = Vec::with_capacity(sums_ms.len());
    for (index, sum_ms) in sums_ms.iter().enumerate() {
        let across = index as f32 / sums_ms.len() as f32;
        let down = 1.0 - (sum_ms / peak_ms) as f32;
        points.push(area.lerp_inside(vec2(across, down)));
    }
    ui.painter().line(points, (1.0, theme::scope(name)));
}
