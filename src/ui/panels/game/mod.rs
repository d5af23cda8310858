//! The game's picture, with overlays and the HUD painted over it.

mod debug_shapes;
mod hud;
mod navigation;
mod overlays;

use std::time::{Duration, Instant};

use egui::{Response, RichText, Ui};

use super::Panel;
use crate::knobs::{Knobs, Value};
use crate::render::DebugView;
use crate::session::Viewport;
use crate::target::{Capability, Request, View};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::DisplayChange;
use crate::ui::widgets::Readout;
use crate::window::{GameInput, GameScreen, InputRules, Placement, show_trouble};

#[derive(Default)]
pub(super) struct GamePanel {
    screen: GameScreen,
    input: GameInput,
    /// The number of the view that the screen holds, and the debug view that it was rendered with.
    rendered: Option<(u64, DebugView)>,
    /// The time between presented pictures.
    interval_s: Readout,
    has_focus: bool,
    hides_hud: bool,
}

impl Panel for GamePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let mut viewport = viewer.display.viewport;
        self.top_bar(ui, viewer, &mut viewport);

        let status = &viewer.target.status;
        let Some(area) = self
            .screen
            .allocate(ui, viewer.render_state.as_ref(), status)
        else {
            return;
        };
        let rect = area.response.rect;
        viewport.size_px = area.size_px;

        let mut picture_time = Duration::ZERO;
        if let Some(view) = &viewer.target.view {
            let start = Instant::now();
            self.render_if_changed(viewer, view);
            picture_time = start.elapsed();

            let placement = Placement {
                rect,
                camera: view.camera,
            };
            self.steer(&area.response, placement, viewer, view, &mut viewport);

            let painter = ui.painter_at(rect);
            self.screen.paint(&painter, rect);
            overlays::paint(&painter, placement, viewer, view);
            debug_shapes::paint(&painter, placement, viewer, view);
            if !self.hides_hud {
                hud::paint(&painter, viewer, view, self.interval_s.shown());
            }
        }
        viewer.report_picture(picture_time);

        if viewport != viewer.display.viewport {
            viewer.send(DisplayChange::Viewport(viewport));
        }
        if let Some(request) = show_trouble(ui, rect, status, |ui| take_back_button(ui, viewer)) {
            viewer.send(request);
        }
    }
}

impl GamePanel {
    fn top_bar(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, viewport: &mut Viewport) {
        ui.horizontal(|ui| {
            if ui.selectable_label(!self.hides_hud, "HUD").clicked() {
                self.hides_hud = !self.hides_hud;
            }
            let is_moved = viewport.center.is_some() || viewport.zoom != 1.0;
            if ui
                .add_enabled(is_moved, egui::Button::new("Reset view"))
                .clicked()
            {
                viewport.center = None;
                viewport.zoom = 1.0;
            }
            ui.add(egui::Label::new(RichText::new(self.hint(viewer)).small().weak()).truncate());
        });
    }

    /// Says how the game is played, and what the pointer does now.
    fn hint(&self, viewer: ViewerContext<'_>) -> String {
        let description = &viewer.target.description;
        let pointer_hint = if description.can(Capability::Program) {
            "Play in the game's own window. Here, drag pans, the wheel zooms, a click selects"
        } else if description.can(Capability::StoredScenes) {
            "Click a frame in the graph to see it. Drag pans, the wheel zooms"
        } else if self.has_focus && description.uses_pointer {
            "A right click selects"
        } else if self.has_focus || description.controls.is_empty() {
            "Drag pans, the wheel zooms, a click selects"
        } else {
            "Click the picture to play"
        };
        if description.controls.is_empty() {
            return pointer_hint.into();
        }
        format!("{}. {pointer_hint}", description.controls)
    }

    fn render_if_changed(&mut self, viewer: ViewerContext<'_>, view: &View) {
        let Some(render_state) = &viewer.render_state else {
            return;
        };
        let debug_view = viewer.display.debug_view;
        let wanted = Some((viewer.view_number, debug_view));
        if self.rendered == wanted {
            return;
        }
        self.rendered = wanted;

        let status = &viewer.target.status;
        if let Some(presented) = self
            .screen
            .render(render_state, &view.picture, debug_view, status)
        {
            if let Some(interval) = presented.interval {
                self.interval_s.add(interval.as_secs_f64());
            }
            viewer.send(Request::Presented(presented));
        }
    }

    /// Gives the keys and the pointer to the game, the camera, the picker or the query tool.
    fn steer(
        &mut self,
        picture: &Response,
        placement: Placement,
        viewer: ViewerContext<'_>,
        view: &View,
        viewport: &mut Viewport,
    ) {
        let status = &viewer.target.status;
        let uses_pointer = viewer.target.description.uses_pointer;
        let is_replaying = status.progress.tick < status.progress.reach.end;
        let rules = InputRules {
            has_dialog: viewer.has_dialog,
            follows_pointer: uses_pointer,
            takes_clicks: uses_pointer && !viewer.display.tools.is_query_tool_on,
            // A right click selects an entity, so it must not take over from the autopilot.
            takes_right_clicks: !status.is_autopilot && !is_replaying,
            is_paused: status.progress.is_paused,
        };
        for change in self.input.read(picture, placement, rules) {
            // The camera goes back to following a player who moves.
            if navigation::is_movement(change) {
                viewport.center = None;
            }
            viewer.send(Request::Input(change));
        }
        self.has_focus = picture.has_focus();

        navigation::pan_and_zoom(picture, placement, viewer, &view.framing, viewport);
        navigation::drag_query(picture, placement, viewer);
        navigation::pick_entity(picture, placement, viewer);
    }
}

/// Offers to undo the last change to a knob, which is the likeliest cause of trouble.
fn take_back_button(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let Some((knob, change)) = viewer.knob_changes.last() else {
        return;
    };
    let can_be_set = change.from != Value::from(Knobs::MIXED_QUALITY);
    if can_be_set
        && ui
            .button(format!("Take back: {knob} = {}", change.from))
            .clicked()
    {
        viewer.send(Command::SetKnob {
            name: knob.into(),
            value: change.from.clone(),
        });
        viewer.send(Request::Play);
    }
}
