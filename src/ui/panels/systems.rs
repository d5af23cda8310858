use egui::{Align, Label, Layout, RichText, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::{Home, Panel};
use crate::format::{count, ms, printable};
use crate::profile::{Name, Profile};
use crate::ui::{Bench, knobs, theme, widgets};

const ROW_HEIGHT: f32 = 18.0;
const TREND_POINTS: usize = 40;
const FIGURES: [(&str, &str); 9] = [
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

pub(super) struct Systems;

impl Panel for Systems {
    fn title(&self) -> &'static str {
        "Systems"
    }

    fn home(&self) -> Home {
        Home::BottomRight
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let is_brief = bench
            .timeline
            .figures
            .cost
            .is_some_and(|cost| cost.p50_ms < 1.0);
        let is_long = bench.timeline.figures.scopes.first().is_some_and(|scope| {
            scope.total_ms / bench.timeline.figures.frames.frames.len() as f64 >= 1e5
        });
        let (unit, per_ms) = if is_long {
            ("Seconds", 1e-3)
        } else if is_brief {
            ("Microseconds", 1e3)
        } else {
            ("Milliseconds", 1.0)
        };
        widgets::note(ui, format!("{unit}, over {}", bench.timeline.describe()));
        egui::ScrollArea::horizontal().show(ui, |ui| table(ui, bench, per_ms));
    }
}

fn table(ui: &mut Ui, bench: &mut Bench, per_ms: f64) {
    let (kind, figures) = (bench.kind(), std::mem::take(&mut bench.timeline.figures));
    let systems = kind.as_ref().map_or(&[][..], |kind| &kind.systems);
    // A system that is off has no calls, and must still be there to switch on.
    let idle: Vec<&str> = systems
        .iter()
        .copied()
        .filter(|system| !figures.scopes.iter().any(|scope| scope.name == *system))
        .collect();
    let frames = figures.frames.frames.len().max(1) as f64;
    ui.spacing_mut().item_spacing = egui::vec2(3.0, 0.0);
    let table = TableBuilder::new(ui)
        .striped(true)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::right_to_left(Align::Center));
    let table = table
        .column(Column::remainder().at_least(92.0).clip(true))
        .column(Column::exact(if kind.is_some() { 58.0 } else { 0.0 }))
        .columns(
            Column::exact(if kind.is_some() { 38.0 } else { 42.0 }),
            FIGURES.len(),
        )
        .column(Column::exact(36.0));
    let header = |mut row: TableRow<'_, '_>| {
        left_cell(&mut row, |ui| drop(ui.small("scope")));
        left_cell(&mut row, |ui| {
            if kind.is_some() {
                ui.small("on, period")
                    .on_hover_text("Whether a system runs, and once in how many ticks");
            }
        });
        for (title, hint) in FIGURES {
            row.col(|ui| drop(ui.small(title).on_hover_text(hint)));
        }
        row.col(|ui| drop(ui.small("trend")));
    };
    table.header(14.0, header).body(|body| {
        body.rows(ROW_HEIGHT, figures.scopes.len() + idle.len(), |mut row| {
            let scope = figures.scopes.get(row.index());
            let text = scope.map_or_else(
                || idle[row.index() - figures.scopes.len()],
                |scope| &scope.name,
            );
            let name = figures.frames.names.find(text);
            left_cell(&mut row, |ui| {
                widgets::swatch(ui, name.map_or(egui::Color32::GRAY, theme::scope));
                ui.add(Label::new(printable(text)).truncate());
            });
            left_cell(&mut row, |ui| {
                let knobs = kind.iter().flat_map(|kind| {
                    ["enabled", "period"].map(|setting| {
                        kind.knobs
                            .iter()
                            .find(|knob| knob.name == format!("{text}.{setting}"))
                    })
                });
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.spacing_mut().interact_size.x = 0.0;
                knobs.flatten().for_each(|knob| {
                    drop(ui.push_id(&knob.name, |ui| knobs::control(ui, bench, knob, "")))
                });
            });
            let (Some(scope), Some(name)) = (scope, name) else {
                return;
            };
            let allocations = figures.counters.get(&if text == "tick" {
                "allocations".into()
            } else {
                format!("allocations.{text}")
            });
            let times = [
                scope.total_ms / frames,
                scope.self_ms / frames,
                scope.call.mean_ms,
                scope.call.min_ms,
                scope.call.p95_ms,
                scope.call.p99_ms,
                scope.call.max_ms,
            ];
            let cells =
                [scope.count.to_string()]
                    .into_iter()
                    .chain(times.map(|time| time * per_ms).map(|time| {
                        if time < 1.0 {
                            format!("{time:.3}")
                        } else {
                            ms(time)
                        }
                    }));
            for cell in cells
                .chain([allocations.map_or(String::new(), |allocations| count(allocations.mean))])
            {
                row.col(|ui| drop(ui.add(Label::new(RichText::new(cell).monospace()).extend())));
            }
            row.col(|ui| trend(ui, &figures.frames, name));
        });
    });
    bench.timeline.figures = figures;
}

/// Most cells are figures, so the table's own layout is theirs: a nested one costs.
fn left_cell(row: &mut TableRow<'_, '_>, add: impl FnOnce(&mut Ui)) {
    row.col(|ui| drop(ui.with_layout(Layout::left_to_right(Align::Center), add)));
}

fn trend(ui: &mut Ui, profile: &Profile, name: Name) {
    let (rect, _) =
        ui.allocate_exact_size(egui::vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let rect = rect.shrink(3.0);
    if profile.frames.len() < 2 {
        return;
    }
    // Each point is the mean of a few frames, so that a sliced system is not all zeros.
    let stride = profile.frames.len().div_ceil(TREND_POINTS);
    let mean_from = |first| {
        profile
            .frames
            .range(first..)
            .take(stride.min(12))
            .map(|frame| frame.scope_ms(name))
            .sum::<f64>()
    };
    let values: Vec<f64> = (0..=profile.frames.len() - stride)
        .step_by(stride)
        .map(mean_from)
        .collect();
    let top = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let point = |(index, value): (usize, &f64)| {
        rect.lerp_inside(egui::vec2(
            index as f32 / values.len() as f32,
            1.0 - (value / top) as f32,
        ))
    };
    ui.painter().line(
        values.iter().enumerate().map(point).collect(),
        (1.0, theme::scope(name)),
    );
}
