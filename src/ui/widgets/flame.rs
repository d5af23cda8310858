//! A flame graph of samples, with the outermost calls at the top.

use std::sync::Arc;

use egui::{Color32, Pos2, Rect, Sense, Ui, pos2, vec2};

use super::basic::bar_label;
use crate::format::{printable, short_function_name};
use crate::profile::{CallTree, Function, StackTotals};

const ROW_HEIGHT: f32 = 17.0;
/// A call that would be narrower than this is left out, with all that it calls.
const NARROWEST: f32 = 1.5;

/// The chain of calls that fills the graph's width. It outlasts a new set of samples.
#[derive(Default)]
pub(in crate::ui) struct FlameZoom(Vec<Arc<Function>>);

pub(in crate::ui) struct Flame<'a> {
    pub(in crate::ui) totals: &'a StackTotals,
    pub(in crate::ui) tree: &'a CallTree,
    /// The colour of the node at a position.
    pub(in crate::ui) color_of: &'a dyn Fn(usize) -> Color32,
    /// What is said under the name of the node at a position, while it is pointed at.
    pub(in crate::ui) describe: &'a dyn Fn(usize) -> String,
}

/// A node's place. Across is from 0 to 1, and `None` is the bar of all samples.
struct Bar {
    node: Option<usize>,
    row: usize,
    left: f32,
    width: f32,
}

impl Flame<'_> {
    /// Shows the graph. A click zooms to a call, and returns its function.
    pub(in crate::ui) fn show(&self, ui: &mut Ui, zoom: &mut FlameZoom) -> Option<Arc<Function>> {
        let bars = self.lay_out(zoom, NARROWEST / ui.available_width());
        let rows = bars.iter().map(|bar| bar.row + 1).max().unwrap_or(0);
        let size = vec2(ui.available_width(), rows as f32 * ROW_HEIGHT);
        let (response, painter) = ui.allocate_painter(size, Sense::click());
        let area = response.rect;
        let rect_of = |bar: &Bar| {
            let corner = pos2(bar.left * area.width(), bar.row as f32 * ROW_HEIGHT);
            let size = vec2(bar.width * area.width() - 0.5, ROW_HEIGHT - 1.0);
            Rect::from_min_size(area.min + corner.to_vec2(), size)
        };

        for bar in &bars {
            let rect = rect_of(bar);
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let (fill, name) = match bar.node {
                Some(node) => (
                    (self.color_of)(node),
                    short_function_name(&self.function(node).name),
                ),
                None => (Color32::DARK_GRAY, "all samples".into()),
            };
            painter.rect_filled(rect, 1.0, fill);
            bar_label(&painter, rect, fill, &name);
        }

        let is_at = |bar: &&Bar, pointer: Pos2| rect_of(bar).expand(0.5).contains(pointer);
        let pointer = response.hover_pos()?;
        let node = bars.iter().find(|bar| is_at(bar, pointer))?.node;
        if response.clicked() {
            zoom.0 = self.chain_to(node);
            return zoom.0.last().cloned();
        }
        let node = node?;
        response.on_hover_ui_at_pointer(|ui| {
            ui.strong(printable(&self.function(node).name));
            ui.label((self.describe)(node));
        });
        None
    }

    fn function(&self, node: usize) -> &Arc<Function> {
        &self.totals.functions[self.tree.nodes[node].function]
    }

    fn chain_to(&self, node: Option<usize>) -> Vec<Arc<Function>> {
        let outwards = std::iter::successors(node, |&node| self.tree.nodes[node].caller);
        let mut chain: Vec<_> = outwards
            .map(|node| Arc::clone(self.function(node)))
            .collect();
        chain.reverse();
        chain
    }

    fn callees(&self, node: Option<usize>) -> &[usize] {
        node.map_or(&self.tree.roots, |node| &self.tree.nodes[node].callees)
    }

    fn lay_out(&self, zoom: &FlameZoom, least_width: f32) -> Vec<Bar> {
        let full_bar = |node, row| Bar {
            node,
            row,
            left: 0.0,
            width: 1.0,
        };
        let mut bars = vec![full_bar(None, 0)];
        let mut zoomed_weight = self.totals.weight;
        for function in &zoom.0 {
            let callees = self.callees(bars[bars.len() - 1].node);
            let Some(&node) = callees
                .iter()
                .find(|&&node| self.function(node) == function)
            else {
                break;
            };
            zoomed_weight = self.tree.nodes[node].weight.total;
            bars.push(full_bar(Some(node), bars.len()));
        }

        let mut next = bars.len() - 1;
        while let Some(&Bar {
            node,
            row,
            mut left,
            ..
        }) = bars.get(next)
        {
            for &callee in self.callees(node) {
                let width = (self.tree.nodes[callee].weight.total / zoomed_weight) as f32;
                if width < least_width {
                    break;
                }
                bars.push(Bar {
                    node: Some(callee),
                    row: row + 1,
                    left,
                    width,
                });
                left += width;
            }
            next += 1;
        }
        bars
    }
}
