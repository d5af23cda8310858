use egui::{Rect, Sense, Ui, vec2};
use egui_extras::{Column, TableBuilder};
use serde_json::Value;

use super::{Home, Panel};
use crate::format::{bytes, printable};
use crate::session::live::{Command, Page, Selection, View};
use crate::ui::{Bench, theme, widgets};

const ROW_HEIGHT: f32 = 16.0;

#[derive(Default)]
pub(super) struct Pools {
    pool: usize,
    followed: Option<Selection>,
    /// A tick with each pool's churn so far, and the churn a tick since the one before.
    churn: (u64, Vec<u64>, Vec<f64>),
}

impl Panel for Pools {
    fn title(&self) -> &'static str {
        "Pools"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(view) = bench.view.clone() else {
            return widgets::needs_game(ui);
        };
        if view.pools.is_empty() {
            return widgets::note(ui, "This game declares no pools.");
        }
        if std::mem::replace(&mut self.followed, bench.watch.selection) != bench.watch.selection {
            self.pool = bench.watch.selection.map_or(self.pool, |(pool, _)| pool);
        }
        self.pool = self.pool.min(view.pools.len() - 1);
        self.summary(ui, &view, bench.status.tick);
        let (pool, page) = (
            &view.pools[self.pool],
            view.inspection
                .page
                .as_ref()
                .filter(|page| page.pool == self.pool),
        );
        widgets::note(
            ui,
            format!(
                "Slots of {}: {}, found full {} times",
                pool.name,
                bytes(pool.stats.bytes),
                pool.stats.exhausted
            ),
        );
        slot_map(ui, page.map_or(&[], |page| &page.slot_map));
        if let Some(selection) = bench.watch.selection {
            egui::ScrollArea::vertical()
                .id_salt("fields")
                .max_height(ui.available_height() * 0.6)
                .show(ui, |ui| selected(ui, bench, &view, selection));
            ui.separator();
        }
        egui::ScrollArea::horizontal().show(ui, |ui| self.table(ui, bench, page, pool.stats.live));
    }
}

impl Pools {
    fn summary(&mut self, ui: &mut Ui, view: &View, tick: u64) {
        let (since, totals, rates) = &mut self.churn;
        if tick.abs_diff(*since) >= 30 || totals.len() != view.pools.len() || tick < *since {
            let is_comparable = tick > *since && totals.len() == view.pools.len();
            let rate = |(index, total): (usize, &u64)| {
                if is_comparable {
                    total.saturating_sub(totals[index]) as f64 / (tick - *since) as f64
                } else {
                    0.0
                }
            };
            let now: Vec<u64> = view.pools.iter().map(|pool| pool.stats.churn).collect();
            (*rates, *totals, *since) = (now.iter().enumerate().map(rate).collect(), now, tick);
        }
        egui::ScrollArea::horizontal()
            .id_salt("summary")
            .show(ui, |ui| {
                egui::Grid::new("pools")
                    .striped(true)
                    .spacing(vec2(8.0, 1.0))
                    .min_col_width(38.0)
                    .show(ui, |ui| {
                        let titles = [
                            ("pool", ""),
                            ("live", "Entities now"),
                            ("free", "Slots to spare"),
                            ("capacity", "What fits without allocating"),
                            ("peak", "The high-water mark"),
                            ("churn", "Spawns and despawns a tick"),
                        ];
                        titles
                            .into_iter()
                            .for_each(|(title, hint)| drop(ui.small(title).on_hover_text(hint)));
                        ui.end_row();
                        for (index, (pool, churn)) in view.pools.iter().zip(&*rates).enumerate() {
                            ui.selectable_value(&mut self.pool, index, &pool.name);
                            let stats = pool.stats;
                            [
                                stats.live,
                                stats.capacity.saturating_sub(stats.live),
                                stats.capacity,
                                stats.high_water,
                            ]
                            .into_iter()
                            .for_each(|figure| drop(ui.monospace(figure.to_string())));
                            ui.monospace(format!("{churn:.*}", if *churn < 100.0 { 2 } else { 0 }));
                            ui.end_row();
                        }
                    });
            });
    }

    fn table(&self, ui: &mut Ui, bench: &mut Bench, page: Option<&Page>, live: usize) {
        let fields = page
            .and_then(|page| page.rows.first())
            .and_then(|(_, fields)| fields.as_object());
        let columns: Vec<(&String, f32)> = fields
            .into_iter()
            .flatten()
            .map(|(name, value)| {
                (
                    name,
                    (name.len() as f32 * 6.0).max(if value.is_array() || value.is_object() {
                        112.0
                    } else {
                        56.0
                    }),
                )
            })
            .collect();
        let (mut first, mut last) = (usize::MAX, 0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let table = TableBuilder::new(ui)
            .id_salt(self.pool)
            .striped(true)
            .sense(Sense::click())
            .min_scrolled_height(0.0)
            .column(Column::exact(64.0).clip(true));
        let table = columns.iter().fold(table, |table, (_, width)| {
            table.column(Column::exact(*width).clip(true))
        });
        let titles = ["handle"]
            .into_iter()
            .chain(columns.iter().map(|(name, _)| name.as_str()));
        table
            .header(ROW_HEIGHT, |mut header| {
                titles.for_each(|title| drop(header.col(|ui| drop(ui.small(title)))))
            })
            .body(|body| {
                body.rows(ROW_HEIGHT, live, |mut row| {
                    (first, last) = (first.min(row.index()), row.index());
                    let Some((handle, fields)) = page
                        .and_then(|page| page.rows.get(row.index().checked_sub(page.first_row)?))
                    else {
                        return;
                    };
                    row.set_selected(bench.watch.selection == Some((self.pool, *handle)));
                    row.col(|ui| drop(ui.monospace(handle.to_string())));
                    for (name, _) in &columns {
                        row.col(|ui| {
                            drop(
                                ui.is_rect_visible(ui.max_rect())
                                    .then(|| ui.monospace(brief(&fields[name]))),
                            )
                        });
                    }
                    if row.response().clicked() {
                        bench.watch.selection = Some((self.pool, *handle));
                    }
                });
            });
        // A few rows more each way, so that scrolling does not show gaps.
        bench.watch.page = Some((self.pool, first.min(last).saturating_sub(8)..last + 9));
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.1}", number.as_f64().unwrap_or_default())
        }
        Value::String(text) => printable(text),
        Value::Array(parts) => parts.iter().map(brief).collect::<Vec<_>>().join(", "),
        Value::Object(parts) => parts.values().map(brief).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn slot_map(ui: &mut Ui, shares: &[f32]) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 32.0), Sense::hover());
    let fitting = |rows: &usize| {
        shares.len().div_ceil(*rows) as f32 * area.height() / *rows as f32 <= area.width()
    };
    let rows = (2..=12).find(fitting).unwrap_or(12);
    let columns = shares.len().div_ceil(rows).max(1);
    let cell = vec2(
        (area.width() / columns as f32).min(area.height() / rows as f32),
        area.height() / rows as f32,
    );
    let mut mesh = egui::Mesh::default();
    mesh.reserve_vertices(4 * shares.len());
    mesh.reserve_triangles(2 * shares.len());
    for (index, share) in shares.iter().enumerate() {
        let corner = area.min + vec2((index % columns) as f32, (index / columns) as f32) * cell;
        mesh.add_colored_rect(
            Rect::from_min_size(corner, cell * 0.85),
            ui.visuals()
                .widgets
                .inactive
                .bg_fill
                .lerp_to_gamma(theme::ACCENT, *share),
        );
    }
    ui.painter().add(mesh);
}

fn selected(ui: &mut Ui, bench: &mut Bench, view: &View, selection @ (pool, handle): Selection) {
    let name = format!("{} {handle}", view.pools[pool].name);
    let answer = view
        .inspection
        .selected
        .as_ref()
        .filter(|(answered, _)| *answered == selection);
    ui.horizontal(|ui| {
        match answer {
            Some((_, None)) => ui.colored_label(theme::FAIR, format!("{name} is gone")),
            _ => ui.strong(name),
        };
        bench
            .watch
            .selection
            .take_if(|_| ui.small_button("Deselect").clicked());
    });
    let Some((_, Some((_, fields)))) = answer else {
        return;
    };
    let mut edited = fields.clone();
    egui::Grid::new("fields")
        .num_columns(2)
        .spacing(vec2(8.0, 2.0))
        .show(ui, |ui| {
            let rows: Vec<(&str, &mut Value)> = match &mut edited {
                Value::Object(fields) => fields
                    .iter_mut()
                    .map(|(name, value)| (name.as_str(), value))
                    .collect(),
                other => vec![("value", other)],
            };
            for (name, value) in rows {
                let label = ui.label(name);
                ui.push_id(name, |ui| ui.horizontal(|ui| edit(ui, value, label.id)));
                ui.end_row();
            }
        });
    if edited != *fields {
        bench.send(Command::Edit(pool, handle, edited));
    }
}

fn edit(ui: &mut Ui, value: &mut Value, label: egui::Id) {
    match value {
        Value::Bool(flag) => drop(ui.checkbox(flag, "").labelled_by(label)),
        Value::Number(number) => {
            let (mut shown, is_whole) = (number.as_f64().unwrap_or_default(), !number.is_f64());
            let field = egui::DragValue::new(&mut shown)
                .speed(0.25)
                .max_decimals(if is_whole { 0 } else { 2 })
                .update_while_editing(false);
            if ui.add(field).labelled_by(label).changed() {
                *value = if is_whole {
                    (shown.round() as i64).into()
                } else {
                    shown.into()
                };
            }
        }
        Value::String(text) => widgets::text_field(ui, "text", &text.clone(), 90.0)
            .into_iter()
            .for_each(|typed| *text = typed),
        Value::Array(parts) => parts
            .iter_mut()
            .enumerate()
            .for_each(|(index, part)| drop(ui.push_id(index, |ui| edit(ui, part, label)))),
        Value::Object(parts) => parts
            .iter_mut()
            .for_each(|(name, part)| drop(ui.push_id(name, |ui| edit(ui, part, label)))),
        Value::Null => drop(ui.weak("none")),
    }
}
