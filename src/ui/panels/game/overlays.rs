use egui::{Color32, Painter, Stroke, StrokeKind};

use super::Placement;
use crate::spatial::Aabb;
use crate::ui::{Bench, theme};

pub(super) fn paint(painter: &Painter, placement: Placement, bench: &Bench) {
    let Some(view) = &bench.view else { return };
    let spatial = &view.inspection.spatial;
    let outline = |bounds: Aabb, width: f32, color: Color32| {
        let rect = placement.rect_of(bounds);
        if rect.intersects(placement.rect) {
            painter.rect_stroke(rect, 0.0, Stroke::new(width, color), StrokeKind::Middle);
        }
    };
    if let Some(heat) = &spatial.heat {
        let in_view = || {
            heat.cells()
                .filter(|(cell, tests)| *tests > 0 && view.camera.view().contains(cell.center()))
        };
        let hottest = in_view().map(|(_, tests)| tests).max().unwrap_or(1);
        for (cell, tests) in in_view() {
            let share = (tests as f32 / hottest as f32).sqrt();
            painter.rect_filled(
                placement.rect_of(cell),
                0.0,
                theme::BAD
                    .lerp_to_gamma(Color32::YELLOW, share * share)
                    .gamma_multiply(0.15 + 0.55 * share),
            );
        }
    }
    // Deepest first, so that a shared edge shows the shallower cell's colour.
    spatial
        .cells
        .iter()
        .rev()
        .for_each(|cell| outline(cell.bounds, 1.0, theme::series(cell.depth)));
    spatial
        .bounds
        .iter()
        .for_each(|&bounds| outline(bounds, 1.0, Color32::LIGHT_GREEN));
    for ends in &spatial.pairs {
        painter.line_segment(
            ends.map(|end| placement.screen_from_world(end)),
            Stroke::new(2.0, Color32::MAGENTA),
        );
    }
    bench
        .highlight
        .into_iter()
        .for_each(|bounds| outline(bounds, 2.0, theme::SELECTED));
    if bench.shows_culling {
        outline(view.drawn_region, 2.0, theme::FAIR);
    }
    if let (Some(region), Some(query)) = (bench.watch.query, &spatial.query) {
        for cell in &query.cells {
            painter.rect_filled(
                placement.rect_of(cell.bounds),
                0.0,
                theme::ACCENT.gamma_multiply(0.1),
            );
            outline(cell.bounds, 1.0, theme::ACCENT);
        }
        outline(region, 2.0, theme::ON_GAME);
    }
    if let Some((_, Some((bounds, _)))) = &view.inspection.selected {
        painter.rect_stroke(
            placement.rect_of(*bounds).expand(3.0),
            3.0,
            Stroke::new(2.0, theme::SELECTED),
            StrokeKind::Outside,
        );
    }
}
