//! The functions that a comparison has found cheaper or dearer, and a flame graph of the change.

use egui::{Color32, Ui};

use crate::format::{ms, short_function_name};
use crate::profile::FunctionChanges;
use crate::ui::theme;
use crate::ui::widgets::{Flame, FlameZoom, Table, note};

const MOST_ROWS: usize = 15;
/// A call's colour is at its strongest once it has changed by this share of its time.
const FULL_COLOUR_SHARE: f64 = 0.5;
const UNCHANGED: Color32 = Color32::from_gray(150);

#[derive(Default)]
pub(super) struct FunctionsSection {
    /// Whether the graph's widths are A's, where what B has got rid of can be seen.
    shows_a: bool,
    zoom: FlameZoom,
}

impl FunctionsSection {
    pub(super) fn show(&mut self, ui: &mut Ui, changes: &FunctionChanges) {
        ui.label(changes.sentence());
        let mut rows = changes.table();
        rows.truncate(MOST_ROWS + 1);
        if rows.len() > 1 {
            for row in &mut rows {
                row[0] = short_function_name(&row[0]);
            }
            Table::of_rows("functions", rows).show(ui);
        }

        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.shows_a, true, "A's calls");
            ui.selectable_value(&mut self.shows_a, false, "B's calls");
            note(ui, "Blue is cheaper in B, and red is dearer.");
        });
        let side = &changes.sides[usize::from(!self.shows_a)];
        let shows_a = self.shows_a;
        let times_ms = |node: usize| {
            let own_ms = side.ms(side.tree.nodes[node].weight.total);
            let other_ms = side.other_side_ms[node];
            if shows_a {
                [own_ms, other_ms]
            } else {
                [other_ms, own_ms]
            }
        };
        let describe = |node| {
            let [a_ms, b_ms] = times_ms(node);
            format!("{} ms a frame in A, and {} in B", ms(a_ms), ms(b_ms))
        };
        let flame = Flame {
            totals: &side.totals,
            tree: &side.tree,
            color_of: &|node| color_of_change(times_ms(node)),
            describe: &describe,
        };
        flame.show(ui, &mut self.zoom);
    }
}

fn color_of_change([a_ms, b_ms]: [f64; 2]) -> Color32 {
    let strength = (b_ms - a_ms).abs() / a_ms.max(b_ms) / FULL_COLOUR_SHARE;
    let full = if b_ms < a_ms {
        theme::ACCENT
    } else {
        theme::BAD
    };
    UNCHANGED.lerp_to_gamma(full, strength.min(1.0) as f32)
}
