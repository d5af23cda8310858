//! What is painted over the game for debugging: its own shapes, an entity's path, and a filter's matches.

use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, StrokeKind};
use glam::Vec2;

use crate::format::printable;
use crate::notes::{DebugShape, Figure};
use crate::target::View;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::window::Placement;

/// A path is drawn through at most this many points each way from the present.
const MOST_PATH_POINTS: usize = 2000;
const LINE_WIDTH: f32 = 1.5;

pub(super) fn paint(
    painter: &Painter,
    placement: Placement,
    viewer: ViewerContext<'_>,
    view: &View,
) {
    if let Some(page) = &view.inspection.page
        && let Some(Ok(matches)) = &page.matches
    {
        for &bounds in &matches.bounds {
            let rect = placement.screen_rect_of(bounds).expand(1.0);
            painter.rect_stroke(
                rect,
                0.0,
                (LINE_WIDTH, Color32::YELLOW),
                StrokeKind::Outside,
            );
        }
    }
    for followed in &viewer.debugger.followed {
        if followed.field.entity == viewer.selection.entity
            && let Some(Ok(plotted)) = followed.job.latest()
        {
            let tick = viewer.target.status.progress.tick;
            paint_path(painter, placement, &plotted.history.positions, tick);
            break;
        }
    }
    for shape in &view.debugging.shapes {
        paint_shape(painter, placement, shape);
    }
}

/// The way so far is a line, and the way to come a row of dots.
fn paint_path(
    painter: &Painter,
    placement: Placement,
    positions: &[(u64, Vec2)],
    present_tick: u64,
) {
    let (past, future) =
        positions.split_at(positions.partition_point(|(tick, _)| *tick <= present_tick));
    let on_screen = |(_, position): &(u64, Vec2)| placement.screen_from_world(*position);
    let past: Vec<Pos2> = past
        .iter()
        .rev()
        .take(MOST_PATH_POINTS)
        .map(on_screen)
        .collect();
    for ends in past.windows(2) {
        painter.line_segment([ends[0], ends[1]], (LINE_WIDTH, theme::SELECTED));
    }
    for position in future.iter().take(MOST_PATH_POINTS).step_by(3) {
        painter.circle_filled(on_screen(position), 1.0, theme::SELECTED);
    }
}

fn paint_shape(painter: &Painter, placement: Placement, shape: &DebugShape) {
    let color = theme::channel(shape.channel);
    let stroke = Stroke::new(LINE_WIDTH, color);
    let on_screen = |point: Vec2| placement.screen_from_world(point);
    match shape.figure {
        Figure::Line { from, to } => {
            painter.line_segment([on_screen(from), on_screen(to)], stroke);
        }
        Figure::Arrow { from, to } => {
            painter.arrow(on_screen(from), on_screen(to) - on_screen(from), stroke);
        }
        Figure::Box(bounds) => {
            painter.rect_stroke(
                placement.screen_rect_of(bounds),
                0.0,
                stroke,
                StrokeKind::Middle,
            );
        }
        Figure::Circle { center, radius } => {
            let radius = on_screen(center).distance(on_screen(center + Vec2::X * radius));
            painter.add(Shape::circle_stroke(on_screen(center), radius, stroke));
        }
        Figure::Label { at, ref text } if placement.rect.contains(on_screen(at)) => {
            let font = FontId::monospace(theme::SMALL_TEXT);
            painter.text(
                on_screen(at),
                Align2::CENTER_BOTTOM,
                printable(text),
                font,
                color,
            );
        }
        Figure::Label { .. } => {}
    }
}
