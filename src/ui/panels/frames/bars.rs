//! Works out the bars of the frame graph.

use std::ops::Range;

use egui::{Color32, Mesh};
use egui_plot::{PlotPoint, PlotTransform};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::profile::{Frame, Name, Profile, counters};
use crate::ui::state::Timeline;
use crate::ui::theme;

/// With more frames than this in view, each bar is the slowest of several.
pub(super) const MAX_BARS: usize = 300;
/// One bar in this many may run off the top of the graph.
const BARS_PER_OUTLIER: usize = 30;
/// The graph has room for this many times the height of the others.
const ROOM_FOR_OUTLIERS: f64 = 1.8;
/// The key names at most this many systems.
const MAX_SYSTEMS_IN_KEY: usize = 12;
/// A part that is less than this share of the graph's height would not be seen.
const THINNEST_SHARE: f64 = 1.0 / 400.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Coloring {
    #[default]
    BySystem,
    ByBudget,
}

/// Each system's time in the frames that were last shown, since splitting a frame is costly. The
/// key is a frame's index and its start.
#[derive(Default)]
pub(super) struct PartsCache(FxHashMap<(u64, i64), Vec<(Name, f64)>>);

/// One rectangle of a bar.
struct Block {
    low_corner: PlotPoint,
    high_corner: PlotPoint,
    color: Color32,
}

/// One system's colour, and its time in all the bars.
struct SystemTotal {
    color: Color32,
    total_ms: f64,
}

pub(super) struct Bars {
    pub(super) frames_per_bar: u64,
    /// The time at the top of the graph.
    pub(super) top_ms: f64,
    pub(super) gpu_line: Vec<PlotPoint>,
    blocks: Vec<Block>,
    systems: IndexMap<Name, SystemTotal, FxBuildHasher>,
}

impl Bars {
    pub(super) fn of(
        timeline: &Timeline,
        budget_ms: f64,
        coloring: Coloring,
        cache: &mut PartsCache,
    ) -> Self {
        let shown = &timeline.shown;
        let frames_per_bar = timeline.span.div_ceil(MAX_BARS as u64);
        let frames = slowest_of_each_bar(shown, frames_per_bar);
        let heights_ms = frames
            .iter()
            .map(|frame| height_ms(frame, shown, budget_ms));
        let tallest_ms = tallest_to_fit_ms(heights_ms.collect());
        let mut bars = Self {
            frames_per_bar,
            top_ms: top_of_graph_ms(tallest_ms, budget_ms),
            gpu_line: Vec::new(),
            blocks: Vec::new(),
            systems: IndexMap::default(),
        };

        let mut last_parts = std::mem::take(&mut cache.0);
        cache.0.reserve(frames.len());
        for frame in frames {
            if let Some(gpu_ms) = frame.counter_named(&shown.names, counters::GPU_MS) {
                bars.gpu_line
                    .push(PlotPoint::new(frame.index as f64, gpu_ms));
            }
            if coloring == Coloring::ByBudget {
                let color = theme::against_budget(frame.limit_ms(&shown.names), budget_ms);
                bars.add_block(frame, 0.0..frame.work_ms(), color);
                continue;
            }
            let key = (frame.index, frame.start_ns);
            let parts = last_parts
                .remove(&key)
                .unwrap_or_else(|| shown.parts_ms(frame));
            bars.add_stack(frame, &parts);
            cache.0.insert(key, parts);
        }
        bars
    }

    /// Stacks a block for each of a frame's systems.
    fn add_stack(&mut self, frame: &Frame, parts: &[(Name, f64)]) {
        let mut base_ms = 0.0;
        for &(name, part_ms) in parts {
            let new_system = || SystemTotal {
                color: theme::scope(name),
                total_ms: 0.0,
            };
            let system = self.systems.entry(name).or_insert_with(new_system);
            system.total_ms += part_ms;
            let color = system.color;
            if part_ms > self.top_ms * THINNEST_SHARE {
                self.add_block(frame, base_ms..base_ms + part_ms, color);
            }
            base_ms += part_ms;
        }
    }

    fn add_block(&mut self, frame: &Frame, height_ms: Range<f64>, color: Color32) {
        let indices = bar_around(frame.index, self.frames_per_bar);
        self.blocks.push(Block {
            low_corner: PlotPoint::new(indices.start as f64 - 0.5, height_ms.start),
            high_corner: PlotPoint::new(indices.end as f64 - 0.5, height_ms.end),
            color,
        });
    }

    /// The systems to name in the key, in an order that does not change with their times.
    pub(super) fn costliest_systems(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.systems.keys().copied().collect();
        names.sort_by(|a, b| {
            self.systems[b]
                .total_ms
                .total_cmp(&self.systems[a].total_ms)
        });
        names.truncate(MAX_SYSTEMS_IN_KEY);
        names.sort();
        names
    }

    pub(super) fn mesh(&self, transform: &PlotTransform) -> Mesh {
        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * self.blocks.len());
        mesh.reserve_triangles(2 * self.blocks.len());
        for block in &self.blocks {
            mesh.add_colored_rect(
                transform.rect_from_values(&block.low_corner, &block.high_corner),
                block.color,
            );
        }
        mesh
    }
}

/// The indices of the frames that share a bar with the frame `index`.
pub(super) fn bar_around(index: u64, frames_per_bar: u64) -> Range<u64> {
    let start = index - index % frames_per_bar;
    start..start + frames_per_bar
}

fn slowest_of_each_bar(shown: &Profile, frames_per_bar: u64) -> Vec<&Frame> {
    let mut slowest: Vec<&Frame> = Vec::new();
    for frame in &shown.frames {
        match slowest.last_mut() {
            Some(last) if last.index / frames_per_bar == frame.index / frames_per_bar => {
                if frame.work_ns >= last.work_ns {
                    *last = frame;
                }
            }
            _ => slowest.push(frame),
        }
    }
    slowest
}

/// The room that a frame needs. The GPU's line gets some only where it misses the budget, or it could
/// flatten the bars.
fn height_ms(frame: &Frame, shown: &Profile, budget_ms: f64) -> f64 {
    let limit_ms = frame.limit_ms(&shown.names);
    if limit_ms > budget_ms {
        limit_ms
    } else {
        frame.work_ms()
    }
}

/// The height of the tallest bar, unless a few stand so far out that they would flatten the rest.
fn tallest_to_fit_ms(mut heights_ms: Vec<f64>) -> f64 {
    heights_ms.sort_by(|a, b| b.total_cmp(a));
    let outliers = heights_ms.len().div_ceil(BARS_PER_OUTLIER);
    let tallest_ms = match heights_ms.get(outliers) {
        Some(usual_ms) => heights_ms[0].min(usual_ms * ROOM_FOR_OUTLIERS),
        None => heights_ms.first().copied().unwrap_or_default(),
    };
    tallest_ms.max(0.001)
}

/// Leaves some room above the bars and the budget's line. Far under the budget, the bars get all
/// the room and the line waits at the top.
fn top_of_graph_ms(tallest_ms: f64, budget_ms: f64) -> f64 {
    let is_far_under_budget = tallest_ms * 3.0 < budget_ms;
    if is_far_under_budget {
        tallest_ms * 1.25
    } else {
        tallest_ms.max(budget_ms) * 1.12
    }
}

#[cfg(test)]
mod tests {
    use super::tallest_to_fit_ms;

    #[test]
    fn an_outlier_runs_off_the_graph_and_a_lasting_rise_does_not() {
        let mut heights_ms = vec![1.0; 240];
        heights_ms[7] = 80.0;
        assert!(tallest_to_fit_ms(heights_ms.clone()) < 2.0);
        heights_ms[100..130].fill(80.0);
        assert_eq!(tallest_to_fit_ms(heights_ms), 80.0);
    }
}
