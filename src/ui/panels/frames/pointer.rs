//! Clicks, drags, the wheel and the arrow keys in the frame graph, and its tooltip.

use egui::{Key, PointerButton, Pos2, Response, Ui};
use egui_plot::PlotResponse;

use super::bars::bar_around;
use crate::format::{limiting_processor, ms, printable};
use crate::profile::{Frame, Profile, counters};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::TimelineChange;
use crate::ui::theme;

/// The logarithm of the graph's span changes by this for each point that the wheel scrolls.
const ZOOM_PER_SCROLL_POINT: f32 = 0.005;
const TOOLTIP_SYSTEMS: usize = 5;
const TOOLTIP_MARKERS: usize = 8;
/// The tooltip mentions the machine once it took more than this share of a frame.
const NOTABLE_MACHINE_SHARE: f64 = 0.1;

#[derive(Default)]
pub(super) struct GraphPointer {
    /// The index of the frame at which the present drag began.
    drag_start: Option<u64>,
}

impl GraphPointer {
    pub(super) fn interact(
        &mut self,
        viewer: ViewerContext<'_>,
        plot: &PlotResponse<()>,
        frames_per_bar: u64,
    ) {
        let graph = &plot.response;
        graph.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "frame graph")
        });
        if viewer.timeline.all.is_empty() {
            return;
        }
        if graph.is_pointer_button_down_on() {
            graph.request_focus();
            viewer.send(TimelineChange::Freeze);
        }
        if let Some(position) = graph.interact_pointer_pos().or(graph.hover_pos()) {
            self.point_at(position, viewer, plot, frames_per_bar);
        }
        if graph.hovered() {
            scroll(graph, viewer);
        }
        if graph.has_focus() {
            step_with_arrows(graph, viewer);
        }
    }

    /// A drag selects frames, a click goes to one, and resting shows its tooltip.
    fn point_at(
        &mut self,
        position: Pos2,
        viewer: ViewerContext<'_>,
        plot: &PlotResponse<()>,
        frames_per_bar: u64,
    ) {
        let graph = &plot.response;
        let all = &viewer.timeline.all;
        let index_at = |position| {
            let nearest = plot.transform.value_from_position(position).x.round() as u64;
            nearest.clamp(all.start, all.end - 1)
        };
        let index = index_at(position);

        if graph.drag_started() {
            self.drag_start = graph
                .ctx
                .input(|input| input.pointer.press_origin())
                .map(index_at);
        }
        if graph.dragged()
            && let Some(start) = self.drag_start
        {
            viewer.send(Command::SelectFrames(
                start.min(index)..start.max(index) + 1,
            ));
            return;
        }

        let bar = viewer
            .timeline
            .shown
            .slice(bar_around(index, frames_per_bar));
        let Some(frame) = bar.frames.iter().max_by_key(|frame| frame.work_ns) else {
            return;
        };
        if graph.clicked_by(PointerButton::Primary) {
            viewer.send(Command::GoToFrame(frame.index));
        } else {
            graph
                .clone()
                .on_hover_ui_at_pointer(|ui| tooltip(ui, frame, &bar));
        }
    }
}

fn scroll(graph: &Response, viewer: ViewerContext<'_>) {
    let scroll = graph.ctx.input(|input| input.smooth_scroll_delta);
    if scroll.y != 0.0 {
        viewer.send(TimelineChange::Zoom(
            (-scroll.y * ZOOM_PER_SCROLL_POINT).exp(),
        ));
    }
    if scroll.x != 0.0 {
        let frames_per_point = viewer.timeline.span as f32 / graph.rect.width();
        viewer.send(TimelineChange::Pan((-scroll.x * frames_per_point) as i64));
    }
}

fn step_with_arrows(graph: &Response, viewer: ViewerContext<'_>) {
    let Some(selected) = &viewer.selection.frames else {
        return;
    };
    // Otherwise egui would move the focus with them.
    let keys_kept = egui::EventFilter {
        horizontal_arrows: true,
        ..Default::default()
    };
    graph
        .ctx
        .memory_mut(|memory| memory.set_focus_lock_filter(graph.id, keys_kept));

    let presses = |key| graph.ctx.input(|input| input.num_presses(key)) as i64;
    let step = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
    if step != 0 {
        viewer.send(Command::GoToFrame(
            selected.start.saturating_add_signed(step),
        ));
    }
}

fn tooltip(ui: &mut Ui, frame: &Frame, profile: &Profile) {
    let names = &profile.names;
    ui.strong(format!("frame {}: {} ms", frame.index, ms(frame.work_ms())));
    let mut parts = profile.parts_ms(frame);
    parts.sort_by(|(_, a_ms), (_, b_ms)| b_ms.total_cmp(a_ms));
    for (name, part_ms) in parts.into_iter().take(TOOLTIP_SYSTEMS) {
        ui.monospace(format!("{:>7} {}", ms(part_ms), printable(&names[name])));
    }

    if let Some(gpu_ms) = frame.counter_named(names, counters::GPU_MS) {
        let limit = limiting_processor(frame.work_ms(), gpu_ms);
        ui.label(format!(
            "{} ms on the GPU, so the {limit} limits it",
            ms(gpu_ms)
        ));
    }
    let lost_ms = frame.lost_to_machine_ms(names);
    if lost_ms > frame.work_ms() * NOTABLE_MACHINE_SHARE {
        ui.label(format!(
            "for {} ms of it the machine ran something else",
            ms(lost_ms)
        ));
    }
    if let Some(interval_ns) = frame.interval_ns {
        ui.label(format!(
            "{} ms since the last presented frame",
            ms(interval_ns as f64 / 1e6)
        ));
    }
    for marker in frame.markers.iter().take(TOOLTIP_MARKERS) {
        ui.colored_label(theme::FAIR, printable(&marker.text()));
    }
}
