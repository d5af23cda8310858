//! What the pointer does over the picture when it is not playing the game.

use egui::{PointerButton, Pos2, Response};
use glam::Vec2;

use crate::engine::{Framing, Input};
use crate::session::Viewport;
use crate::spatial::Aabb;
use crate::target::{Capability, InputChange, Request};
use crate::ui::context::ViewerContext;
use crate::ui::state::DisplayChange;
use crate::window::Placement;

/// A click picks an entity that is at most this far away.
const PICK_REACH_POINTS: f32 = 6.0;
/// The logarithm of the zoom changes by this for each point that the wheel scrolls.
const ZOOM_PER_SCROLL_POINT: f32 = 0.004;

/// Whether this is a press of a key that moves the player.
pub(super) fn is_movement(change: InputChange) -> bool {
    match change {
        InputChange::Key { key, is_down: true } => {
            Input::default().with(key).direction() != Vec2::ZERO
        }
        _ => false,
    }
}

fn pointer_position(picture: &Response) -> Option<Pos2> {
    picture.interact_pointer_pos().or(picture.hover_pos())
}

pub(super) fn pan_and_zoom(
    picture: &Response,
    placement: Placement,
    viewer: ViewerContext<'_>,
    framing: &Framing,
    viewport: &mut Viewport,
) {
    let Some(pointer) = pointer_position(picture) else {
        return;
    };
    let is_left_button_taken =
        viewer.display.tools.is_query_tool_on || viewer.target.description.uses_pointer;
    let mut drag = picture.drag_delta();
    if is_left_button_taken && picture.dragged_by(PointerButton::Primary) {
        drag = egui::Vec2::ZERO;
    }

    let mut zoom = 1.0;
    if picture.hovered() {
        let scroll = picture.ctx.input(|input| input.smooth_scroll_delta.y);
        let pinch = picture.ctx.input(egui::InputState::zoom_delta);
        zoom = pinch * (scroll * ZOOM_PER_SCROLL_POINT).exp();
    }

    if drag != egui::Vec2::ZERO || zoom != 1.0 {
        let drag_px = Vec2::new(drag.x, drag.y) * placement.px_per_point();
        viewport.pan_and_zoom(framing, drag_px, zoom, placement.px_from_screen(pointer));
    }
}

/// With the query tool on, a drag spans the region to look up.
pub(super) fn drag_query(picture: &Response, placement: Placement, viewer: ViewerContext<'_>) {
    if viewer.display.tools.is_query_tool_on
        && picture.dragged_by(PointerButton::Primary)
        && let Some(origin) = picture.ctx.input(|input| input.pointer.press_origin())
        && let Some(pointer) = pointer_position(picture)
    {
        let from = placement.world_from_screen(origin);
        let to = placement.world_from_screen(pointer);
        viewer.send(DisplayChange::Query(Aabb::new(from.min(to), from.max(to))));
    }
}

/// A right click picks an entity, and so does a left one that the game has no use for.
pub(super) fn pick_entity(picture: &Response, placement: Placement, viewer: ViewerContext<'_>) {
    let target = &viewer.target;
    let is_left_button_free = !target.description.uses_pointer || target.status.progress.is_paused;
    let is_picking = picture.secondary_clicked()
        || (is_left_button_free && picture.clicked_by(PointerButton::Primary));
    if is_picking
        && target.can(Capability::State)
        && let Some(pointer) = pointer_position(picture)
    {
        let reach = PICK_REACH_POINTS * placement.px_per_point().x / placement.camera.px_per_unit;
        viewer.send(Request::Pick {
            point: placement.world_from_screen(pointer),
            reach,
        });
    }
}
