//! The game's pools: their figures, a map of one pool's slots, and a table of its entities.

mod churn;
mod fields;
mod table;

use std::collections::HashMap;

use egui::{Rect, Sense, Ui, vec2};

use super::Panel;
use crate::capture::PoolReport;
use crate::engine::PoolId;
use crate::format::{bytes, printable};
use crate::target::{Capability, EntityId, Page};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::note;
use churn::Churn;
use table::EntityTable;

/// Each column of the summary, with its hint.
const SUMMARY_TITLES: [(&str, &str); 6] = [
    ("pool", ""),
    ("live", "Entities now"),
    ("free", "Slots to spare"),
    ("capacity", "What fits without allocating"),
    ("peak", "The high-water mark"),
    ("churn", "Spawns and despawns a tick"),
];
const SLOT_MAP_HEIGHT: f32 = 32.0;
const MOST_SLOT_MAP_ROWS: usize = 12;

#[derive(Default)]
pub(super) struct PoolsPanel {
    /// The pool whose entities are listed.
    pool: PoolId,
    /// The selection that `pool` was last made to follow.
    followed: Option<EntityId>,
    churn: Churn,
    tables: HashMap<PoolId, EntityTable>,
    /// The target that `tables` are of.
    target_number: u64,
}

impl Panel for PoolsPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.target.view else {
            return;
        };
        if view.pools.is_empty() {
            note(
                ui,
                if has_slots(viewer) {
                    "This game declares no pools."
                } else {
                    "A linked program shows its state by calling Probe::show or Probe::show_all."
                },
            );
            return;
        }
        if self.target_number != viewer.target_number {
            self.target_number = viewer.target_number;
            self.tables.clear();
        }
        self.follow_selection(viewer.selection.entity);
        if self.pool.index() >= view.pools.len() {
            self.pool = PoolId::default();
        }
        let page = view
            .inspection
            .page
            .as_ref()
            .filter(|page| page.pool == self.pool);
        if has_slots(viewer) {
            self.show_slots(ui, viewer, &view.pools, page);
        } else {
            self.table_buttons(ui, &view.pools);
        }

        if let Some(entity) = viewer.selection.entity {
            egui::ScrollArea::both()
                .id_salt("fields")
                .max_height(ui.available_height() * 0.6)
                .show(ui, |ui| fields::show_entity(ui, viewer, view, entity));
            ui.separator();
        }
        let table = self.tables.entry(self.pool).or_default();
        table.show(ui, viewer, self.pool, &view.pools[self.pool.index()], page);
    }
}

/// Whether the pools are our own, of which more is known than their rows.
fn has_slots(viewer: ViewerContext<'_>) -> bool {
    viewer.target.can(Capability::Engine)
}

impl PoolsPanel {
    /// Every pool's figures, and a map of the chosen one's slots.
    fn show_slots(
        &mut self,
        ui: &mut Ui,
        viewer: ViewerContext<'_>,
        pools: &[PoolReport],
        page: Option<&Page>,
    ) {
        self.churn.update(pools, viewer.target.status.progress.tick);
        egui::ScrollArea::horizontal()
            .id_salt("summary")
            .show(ui, |ui| self.summary(ui, pools));

        // The selected entity needs the room.
        if viewer.selection.entity.is_some() {
            return;
        }
        let PoolReport { name, stats } = &pools[self.pool.index()];
        note(
            ui,
            format!(
                "Slots of {name}: {}, found full {} times",
                bytes(stats.bytes),
                stats.exhausted
            ),
        );
        slot_map(ui, page.map_or(&[], |page| &page.slot_map));
    }

    fn table_buttons(&mut self, ui: &mut Ui, pools: &[PoolReport]) {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (index, PoolReport { name, stats }) in pools.iter().enumerate() {
                let label = format!("{} ({})", printable(name), stats.live);
                ui.selectable_value(&mut self.pool, PoolId::new(index), label);
            }
        });
        ui.separator();
    }
    /// Turns to the pool of an entity that has just been selected. The user may turn away again.
    fn follow_selection(&mut self, selected: Option<EntityId>) {
        if self.followed == selected {
            return;
        }
        self.followed = selected;
        if let Some(entity) = selected {
            self.pool = entity.pool;
        }
    }

    fn summary(&mut self, ui: &mut Ui, pools: &[PoolReport]) {
        let grid = egui::Grid::new("pools")
            .striped(true)
            .spacing(vec2(8.0, 1.0))
            .min_col_width(38.0);
        grid.show(ui, |ui| {
            for (title, hint) in SUMMARY_TITLES {
                ui.small(title).on_hover_text(hint);
            }
            ui.end_row();

            for (index, PoolReport { name, stats }) in pools.iter().enumerate() {
                ui.selectable_value(&mut self.pool, PoolId::new(index), name);
                let free = stats.capacity.saturating_sub(stats.live);
                for figure in [stats.live, free, stats.capacity, stats.high_water] {
                    ui.monospace(figure.to_string());
                }
                let churn = self.churn.per_tick[index];
                let decimals = if churn < 100.0 { 2 } else { 0 };
                ui.monospace(format!("{churn:.decimals$}"));
                ui.end_row();
            }
        });
    }
}

/// A square for each stretch of slots, the bluer the more of them are in use.
fn slot_map(ui: &mut Ui, shares: &[f32]) {
    let (area, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), SLOT_MAP_HEIGHT), Sense::hover());
    let width_with = |rows: usize| shares.len().div_ceil(rows) as f32 * area.height() / rows as f32;
    let fewest_rows = (2..MOST_SLOT_MAP_ROWS).find(|&rows| width_with(rows) <= area.width());
    let rows = fewest_rows.unwrap_or(MOST_SLOT_MAP_ROWS);
    let columns = shares.len().div_ceil(rows).max(1);
    let cell_height = area.height() / rows as f32;
    let cell_size = vec2(
        (area.width() / columns as f32).min(cell_height),
        cell_height,
    );

    let empty_color = ui.visuals().widgets.inactive.bg_fill;
    let mut mesh = egui::Mesh::default();
    mesh.reserve_vertices(4 * shares.len());
    mesh.reserve_triangles(2 * shares.len());
    for (index, &share) in shares.iter().enumerate() {
        let place = vec2((index % columns) as f32, (index / columns) as f32);
        let rect = Rect::from_min_size(area.min + place * cell_size, cell_size * 0.85);
        mesh.add_colored_rect(rect, empty_color.lerp_to_gamma(theme::ACCENT, share));
    }
    ui.painter().add(mesh);
}
