//! What is painted over the bars: the budget, the markers, the spikes and the selection.

use std::ops::Range;

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, pos2, vec2};
use egui_plot::{PlotPoint, PlotTransform};

use super::bars::MAX_BARS;
use crate::format::{ms, printable};
use crate::profile::{Cause, Frame, Profile, Spike};
use crate::ui::context::ViewerContext;
use crate::ui::theme;

/// The latest this many marked frames get a line.
const MARKER_LINES: usize = 40;
/// The latest this many get their text too.
const MARKER_LABELS: usize = 3;

pub(super) fn paint(ui: &Ui, viewer: ViewerContext<'_>, transform: &PlotTransform, top_ms: f64) {
    let area = *transform.frame();
    let graph = Graph {
        ui,
        painter: ui.painter_at(area),
        area,
        transform,
        top_ms,
    };
    let budget_ms = viewer.target.status.progress.budget_ms;
    let latest_first = viewer.timeline.shown.frames.iter().rev().map(AsRef::as_ref);
    let marked: Vec<&Frame> = latest_first
        .filter(|frame: &&Frame| !frame.markers.is_empty())
        .take(MARKER_LINES)
        .collect();

    // The labels come after the lines, so that no line runs through one.
    graph.budget_line(budget_ms);
    for frame in &marked {
        graph.painter.vline(
            graph.left_edge_of(frame.index),
            area.y_range(),
            (1.0, theme::FAIR),
        );
    }
    graph.spikes(viewer);
    graph.budget_label(budget_ms);
    graph.overflow_label(&viewer.timeline.shown);
    for (row, frame) in marked.iter().take(MARKER_LABELS).enumerate() {
        graph.marker_label(frame, row);
    }
    if let Some(frames) = &viewer.selection.frames {
        graph.selection(frames);
    }
}

struct Graph<'a> {
    ui: &'a Ui,
    painter: Painter,
    area: Rect,
    transform: &'a PlotTransform,
    top_ms: f64,
}

impl Graph<'_> {
    fn left_edge_of(&self, frame_index: u64) -> f32 {
        self.transform
            .position_from_point(&PlotPoint::new(frame_index as f64 - 0.5, 0.0))
            .x
    }

    fn height_of(&self, time_ms: f64) -> f32 {
        self.transform.position_from_point_y(time_ms)
    }

    /// A budget above the graph is drawn just under its top.
    fn budget_line(&self, budget_ms: f64) {
        let y = self.height_of(budget_ms.min(self.top_ms * 0.995));
        let ends = [pos2(self.area.left(), y), pos2(self.area.right(), y)];
        self.painter.extend(Shape::dashed_line(
            &ends,
            Stroke::new(1.0_f32, theme::BAD),
            8.0,
            5.0,
        ));
    }

    fn budget_label(&self, budget_ms: f64) {
        let mut text = format!("budget {} ms", ms(budget_ms));
        if budget_ms > self.top_ms {
            text += ", far above";
        }
        let corner = pos2(
            self.area.left() + 4.0,
            self.height_of(budget_ms.min(self.top_ms)) + 2.0,
        );
        self.label(corner, text, theme::BAD);
    }

    /// Says how tall the tallest bar is, if it runs off the top.
    fn overflow_label(&self, shown: &Profile) {
        let Some(slowest) = shown.frames.iter().max_by_key(|frame| frame.work_ns) else {
            return;
        };
        if slowest.work_ms() > self.top_ms {
            let corner = pos2(
                self.left_edge_of(slowest.index + 1) + 3.0,
                self.area.center().y,
            );
            let text = format!("↑ {} ms", ms(slowest.work_ms()));
            self.label(corner, text, self.ui.visuals().strong_text_color());
        }
    }

    fn marker_label(&self, frame: &Frame, row: usize) {
        let Some((last, others)) = frame.markers.split_last() else {
            return;
        };
        let mut text = printable(&last.text());
        if !others.is_empty() {
            text += &format!(", and {} more", others.len());
        }
        let corner = pos2(
            self.left_edge_of(frame.index) + 3.0,
            self.area.top() + 16.0 + 14.0 * row as f32,
        );
        self.label(corner, text, theme::FAIR);
    }

    /// Text on a backing, moved left if it would run out of the graph.
    fn label(&self, top_left: Pos2, text: String, color: Color32) {
        let font = egui::TextStyle::Small.resolve(self.ui.style());
        let galley = self.painter.layout_no_wrap(text, font, color);
        let rect = Align2::LEFT_TOP.anchor_size(top_left, galley.size());
        let overhang = (rect.right() - self.area.right()).max(0.0);
        let rect = rect.translate(vec2(-overhang, 0.0));

        let backing = self.ui.visuals().extreme_bg_color.gamma_multiply(0.9);
        self.painter.rect_filled(rect.expand(1.5), 2.0, backing);
        self.painter.galley(rect.min, galley, color);
    }

    /// A triangle over each of the largest spikes in view, with the very largest on top.
    fn spikes(&self, viewer: ViewerContext<'_>) {
        let window = viewer.timeline.window();
        let mut spikes: Vec<&Spike> = viewer
            .alerts
            .spikes
            .spikes()
            .filter(|spike| window.contains(&spike.frame))
            .collect();
        spikes.sort_by(|a, b| b.excess_ms().total_cmp(&a.excess_ms()));
        spikes.truncate(MAX_BARS);

        for spike in spikes.into_iter().rev() {
            let middle = self
                .left_edge_of(spike.frame)
                .midpoint(self.left_edge_of(spike.frame + 1));
            let tip = pos2(middle, self.area.top() + 8.0);
            let corners = vec![tip, tip + vec2(-3.5, -6.0), tip + vec2(3.5, -6.0)];
            let is_machine = spike.cause == Cause::Machine;
            let color = if is_machine {
                self.ui.visuals().weak_text_color()
            } else {
                theme::BAD
            };
            self.painter
                .add(Shape::convex_polygon(corners, color, Stroke::NONE));
        }
    }

    fn selection(&self, frames: &Range<u64>) {
        let left = self.left_edge_of(frames.start) - 0.5;
        let right = self.left_edge_of(frames.end) + 0.5;
        let rect = Rect::from_x_y_ranges(left..=right, self.area.y_range());
        let outline = Stroke::new(1.0_f32, self.ui.visuals().strong_text_color());
        let fill = theme::ACCENT.gamma_multiply(0.2);
        self.painter
            .rect(rect, 0.0, fill, outline, egui::StrokeKind::Outside);
    }
}
