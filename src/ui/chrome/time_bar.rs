//! The bar along the bottom: the transport, and the whole session with its cursor, spikes, markers
//! and selection.

use std::ops::Range;

use egui::{Mesh, Painter, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::transport::show_transport;
use crate::format::{ms, printable};
use crate::target::Capability;
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::{Column, all_moments, moments_of};
use crate::ui::theme;

const HEIGHT: f32 = 32.0;
/// The spikes' triangles stand in a row of this height along the top.
const SPIKE_ROW_HEIGHT: f32 = 8.0;
/// A click this near to a triangle is meant for it.
const SPIKE_REACH: f32 = 5.0;

pub(in crate::ui) fn show_time_bar(context: &egui::Context, viewer: ViewerContext<'_>) {
    if viewer.timeline.shown.is_unframed {
        return;
    }
    egui::TopBottomPanel::bottom("time").show(context, |ui| {
        ui.horizontal(|ui| {
            ui.set_height(HEIGHT);
            show_transport(ui, viewer);
            let all = all_moments(&viewer.timeline.all, &viewer.target);
            let cursor = cursor(viewer, &all);
            ui.monospace(format!("{} {:<7}", unit(viewer), number_of(cursor, viewer)));
            show_session(ui, viewer, all, cursor);
        });
    });
}

fn unit(viewer: ViewerContext<'_>) -> &'static str {
    if viewer.target.can(Capability::Rewind) {
        "tick"
    } else {
        "frame"
    }
}

/// What the user calls the moment that ends at `end`: ticks count from 1, and frames from 0.
fn number_of(end: u64, viewer: ViewerContext<'_>) -> u64 {
    if viewer.target.can(Capability::Rewind) {
        end
    } else {
        end.saturating_sub(1)
    }
}

/// The end of the moment on show.
fn cursor(viewer: ViewerContext<'_>, all: &Range<u64>) -> u64 {
    let status = &viewer.target.status;
    if !viewer.target.can(Capability::Rewind) {
        return viewer.selection.frames.as_ref().unwrap_or(all).end;
    }
    match status.busy.and_then(|busy| busy.seek) {
        Some(long_seek) => long_seek.reached_tick,
        None => status.progress.tick,
    }
}

/// Lays the session's moments along the bar.
struct Scale {
    area: Rect,
    all: Range<u64>,
}

impl Scale {
    fn length(&self) -> f64 {
        (self.all.end - self.all.start).max(1) as f64
    }

    fn x_of(&self, moment: u64) -> f32 {
        let share = moment.saturating_sub(self.all.start) as f64 / self.length();
        self.area.left() + self.area.width() * share.min(1.0) as f32
    }

    fn middle_of(&self, column: &Column) -> f32 {
        self.x_of(column.moments.start)
            .midpoint(self.x_of(column.moments.end))
    }

    /// The nearest edge between two moments.
    fn moment_at(&self, x: f32) -> u64 {
        let share = f64::from((x - self.area.left()) / self.area.width());
        (self.all.start + (share * self.length()).round() as u64).min(self.all.end)
    }
}

fn show_session(ui: &mut Ui, viewer: ViewerContext<'_>, all: Range<u64>, cursor: u64) {
    let size = vec2(ui.available_width().max(1.0), HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "time bar"));
    let scale = Scale { area, all };

    let painter = ui.painter_at(area.expand(1.0));
    painter.rect_filled(area, theme::CORNER_RADIUS, ui.visuals().extreme_bg_color);
    paint_columns(&painter, viewer, &scale);
    if let Some(moments) = selected_moments(viewer) {
        let across = scale.x_of(moments.start)..=scale.x_of(moments.end);
        let selected = Rect::from_x_y_ranges(across, area.y_range());
        painter.rect_filled(selected, 0.0, theme::ACCENT.gamma_multiply(0.3));
    }
    let stroke = Stroke::new(2.0_f32, ui.visuals().strong_text_color());
    painter.vline(scale.x_of(cursor), area.y_range(), stroke);

    if !scale.all.is_empty() {
        follow_pointer(response, viewer, &scale);
    }
}

fn paint_columns(painter: &Painter, viewer: ViewerContext<'_>, scale: &Scale) {
    let area = scale.area;
    let overview = &viewer.overview;
    let budget_ms = viewer.target.status.progress.budget_ms;
    let mut bars = Mesh::default();
    for column in &overview.columns {
        let share = (column.slowest_ms / overview.top_ms).min(1.0) as f32;
        let top = area.bottom() - share * (area.height() - SPIKE_ROW_HEIGHT);
        let across = scale.x_of(column.moments.start)..=scale.x_of(column.moments.end);
        let color = theme::against_budget(column.slowest_ms, budget_ms).gamma_multiply(0.6);
        bars.add_colored_rect(Rect::from_x_y_ranges(across, top..=area.bottom()), color);
    }
    painter.add(bars);

    for column in &overview.columns {
        let middle = scale.middle_of(column);
        if column.marker.is_some() {
            painter.vline(middle, area.y_range(), (1.0, theme::FAIR));
        }
        if column.spike.is_some() {
            let tip = pos2(middle, area.top() + SPIKE_ROW_HEIGHT);
            let corners = vec![tip, tip + vec2(-3.5, -6.0), tip + vec2(3.5, -6.0)];
            painter.add(Shape::convex_polygon(corners, theme::BAD, Stroke::NONE));
        }
    }
}

fn selected_moments(viewer: ViewerContext<'_>) -> Option<Range<u64>> {
    let frames = viewer.selection.frames.as_ref()?;
    viewer.target.with_capture(|capture| {
        let first = moments_of(capture.profile.frame(frames.start)?, &viewer.target)?;
        let last = moments_of(capture.profile.frame(frames.end - 1)?, &viewer.target)?;
        Some(first.start..last.end)
    })
}

/// A click or a drag moves the cursor, a drag with Shift selects, and resting shows a tooltip.
fn follow_pointer(bar: Response, viewer: ViewerContext<'_>, scale: &Scale) {
    let Some(position) = bar.interact_pointer_pos().or(bar.hover_pos()) else {
        return;
    };
    let moment = scale.moment_at(position.x);
    let origin = bar.ctx.input(|input| input.pointer.press_origin());
    let has_shift = bar.ctx.input(|input| input.modifiers.shift);
    let has_moved = bar.drag_started() || bar.drag_delta().x != 0.0;

    if bar.clicked() {
        match spike_under(position, viewer, scale) {
            Some(frame) => viewer.send(Command::GoToFrame(frame)),
            None => go_to(moment, viewer, scale),
        }
    } else if has_moved
        && has_shift
        && let Some(origin) = origin
    {
        select_between(scale.moment_at(origin.x), moment, viewer, scale);
    } else if has_moved {
        go_to(moment, viewer, scale);
    } else if !bar.dragged() {
        bar.on_hover_ui_at_pointer(|ui| tooltip(ui, viewer, moment));
    }
}

/// The frame of the largest spike whose triangle is at `position`.
fn spike_under(position: egui::Pos2, viewer: ViewerContext<'_>, scale: &Scale) -> Option<u64> {
    if position.y > scale.area.top() + SPIKE_ROW_HEIGHT {
        return None;
    }
    let is_near = |column: &&Column| (scale.middle_of(column) - position.x).abs() <= SPIKE_REACH;
    let near = viewer.overview.columns.iter().filter(is_near);
    let spikes = near.filter_map(|column| column.spike);
    let (frame, _) = spikes.max_by(|(_, a_ms), (_, b_ms)| a_ms.total_cmp(b_ms))?;
    Some(frame)
}

/// The index of the frame that ends at `moment`, or of the first frame.
fn frame_at(moment: u64, viewer: ViewerContext<'_>, scale: &Scale) -> Option<u64> {
    let end = moment.max(scale.all.start + 1);
    if viewer.target.can(Capability::Rewind) {
        viewer.target.frame_of_tick(end)
    } else {
        Some(end - 1)
    }
}

fn go_to(moment: u64, viewer: ViewerContext<'_>, scale: &Scale) {
    if viewer.target.can(Capability::Rewind) {
        viewer.send(Command::GoToTick(moment));
    } else if let Some(frame) = frame_at(moment, viewer, scale) {
        viewer.send(Command::GoToFrame(frame));
    }
}

fn select_between(a: u64, b: u64, viewer: ViewerContext<'_>, scale: &Scale) {
    if let Some(a) = frame_at(a, viewer, scale)
        && let Some(b) = frame_at(b, viewer, scale)
    {
        viewer.send(Command::SelectFrames(a.min(b)..a.max(b) + 1));
    }
}

fn tooltip(ui: &mut Ui, viewer: ViewerContext<'_>, moment: u64) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.strong(format!("{} {}", unit(viewer), number_of(moment, viewer)));
    let columns = &viewer.overview.columns;
    if let Some(column) = columns.iter().find(|column| column.moments.end >= moment) {
        if column.slowest_ms > 0.0 {
            ui.label(format!(
                "The slowest frame here took {} ms.",
                ms(column.slowest_ms)
            ));
        }
        if let Some(marker) = &column.marker {
            ui.colored_label(theme::FAIR, printable(marker));
        }
    }
    ui.weak("Click or drag to go there. Drag with Shift to select frames.");
    if viewer.target.can(Capability::Rewind) {
        let held = crate::format::bytes(viewer.target.status.progress.history_bytes);
        ui.weak(format!("History takes {held}."));
    }
}
