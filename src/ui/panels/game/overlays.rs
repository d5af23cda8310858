//! The outlines and the heat map that are painted over the game.

use egui::{Color32, Painter, Stroke, StrokeKind};

use crate::spatial::{Aabb, HeatMap};
use crate::target::View;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::window::Placement;

pub(super) fn paint(
    painter: &Painter,
    placement: Placement,
    viewer: ViewerContext<'_>,
    view: &View,
) {
    let index = &view.inspection.index;
    let outline = |bounds: Aabb, width: f32, color: Color32| {
        let rect = placement.screen_rect_of(bounds);
        if rect.intersects(placement.rect) {
            painter.rect_stroke(rect, 0.0, Stroke::new(width, color), StrokeKind::Middle);
        }
    };

    if let Some(heat) = &index.heat {
        paint_heat(painter, placement, heat);
    }
    // The deepest come first, so that a shared edge shows the shallower cell's colour.
    for cell in index.cells.iter().rev() {
        outline(cell.bounds, 1.0, theme::series(cell.depth));
    }
    for &bounds in &index.bounds {
        outline(bounds, 1.0, Color32::LIGHT_GREEN);
    }
    for centers in &index.pairs {
        let ends = centers.map(|center| placement.screen_from_world(center));
        painter.line_segment(ends, Stroke::new(2.0_f32, Color32::MAGENTA));
    }

    if let Some(bounds) = viewer.display.highlight {
        outline(bounds, 2.0, theme::SELECTED);
    }
    if viewer.display.tools.shows_culling {
        outline(view.drawn_region, 2.0, theme::FAIR);
    }
    if let Some(region) = viewer.display.query
        && let Some(query) = &index.query
    {
        for cell in &query.cells {
            let rect = placement.screen_rect_of(cell.bounds);
            painter.rect_filled(rect, 0.0, theme::ACCENT.gamma_multiply(0.1));
            outline(cell.bounds, 1.0, theme::ACCENT);
        }
        outline(region, 2.0, theme::ON_GAME);
    }
    if let Some(entity) = &view.inspection.entity
        && let Some(state) = &entity.state
        && state.bounds.is_valid()
    {
        let rect = placement.screen_rect_of(state.bounds).expand(3.0);
        painter.rect_stroke(
            rect,
            3.0,
            Stroke::new(2.0_f32, theme::SELECTED),
            StrokeKind::Outside,
        );
    }
}

/// Tints each cell in view from faint red to strong yellow, by its share of the hottest one's tests.
fn paint_heat(painter: &Painter, placement: Placement, heat: &HeatMap) {
    let in_view = placement.camera.view();
    let warm_cells: Vec<(Aabb, u64)> = heat
        .cells()
        .filter(|(cell, tests)| *tests > 0 && in_view.contains(cell.center()))
        .collect();
    let most_tests = warm_cells
        .iter()
        .map(|(_, tests)| *tests)
        .max()
        .unwrap_or(1);
    for (cell, tests) in warm_cells {
        let share = tests as f32 / most_tests as f32;
        let opacity = 0.15 + 0.55 * share.sqrt();
        let color = theme::BAD
            .lerp_to_gamma(Color32::YELLOW, share)
            .gamma_multiply(opacity);
        painter.rect_filled(placement.screen_rect_of(cell), 0.0, color);
    }
}
