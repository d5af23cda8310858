//! Keys and the pointer over the game: to the game, the camera, the picker or the query tool.

use std::sync::mpsc::{Receiver, channel};

use egui::{Event, EventFilter, PointerButton, Response, TouchPhase};
use glam::Vec2;
use strum::VariantArray;

use super::Placement;
use crate::engine::{GameKind, Input, Key};
use crate::session::live::{Command, Selection};
use crate::spatial::Aabb;
use crate::ui::Bench;

const PICK_REACH_POINTS: f32 = 6.0;

#[derive(Default)]
pub(super) struct Controls {
    pub has_focus: bool,
    /// Whether everything goes to the game.
    pub is_plain: bool,

    /// The touch behind each of [`Key::FINGERS`].
    fingers: [Option<egui::TouchId>; 4],
    picking: Option<Receiver<Option<Selection>>>,
}

fn game_key(key: egui::Key) -> Option<Key> {
    Key::VARIANTS
        .iter()
        .copied()
        .find(|&known| <&str>::from(known).trim_start_matches("Num") == key.name())
}

impl Controls {
    pub fn plain() -> Self {
        Self {
            is_plain: true,
            ..Self::default()
        }
    }

    pub fn update(
        &mut self,
        response: &Response,
        placement: Placement,
        bench: &mut Bench,
        kind: &GameKind,
    ) {
        let context = &response.ctx;
        // The game has the keys from the start, and whenever nothing else wants them.
        if response.is_pointer_button_down_on()
            || context.memory(|memory| memory.focused().is_none())
                && !bench.has_dialog()
                && !context.is_using_pointer()
        {
            response.request_focus();
        }

        if bench.has_dialog() {
            response.surrender_focus();
        }
        self.has_focus = response.has_focus();
        context.memory_mut(|memory| {
            memory.set_focus_lock_filter(
                response.id,
                EventFilter {
                    horizontal_arrows: true,
                    vertical_arrows: true,
                    escape: true,
                    ..Default::default()
                },
            )
        });
        self.feed_game(response, placement, bench, kind);
        if self.is_plain {
            return;
        }

        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let is_querying = bench.is_query_tool_on && response.dragged_by(PointerButton::Primary);
        if let (true, Some(from), Some(to)) = (
            is_querying,
            context.input(|input| input.pointer.press_origin()),
            pointer,
        ) {
            let (from, to) = (
                placement.world_from_screen(from),
                placement.world_from_screen(to),
            );
            bench.watch.query = Some(Aabb::new(from.min(to), from.max(to)));
        }
        let pans =
            !(is_querying || kind.uses_pointer && response.dragged_by(PointerButton::Primary));
        let drag = if pans {
            response.drag_delta()
        } else {
            egui::Vec2::ZERO
        };
        let zoom = if response.hovered() {
            context.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.004).exp())
        } else {
            1.0
        };
        if let (true, Some(pointer), Some(view)) = (
            drag != egui::Vec2::ZERO || zoom != 1.0,
            pointer,
            &bench.view,
        ) {
            bench.watch.viewport.pan_and_zoom(
                &view.framing,
                Vec2::new(drag.x, drag.y) * placement.px_per_point(),
                zoom,
                placement.px_from_screen(pointer),
            );
        }

        let picks = response.secondary_clicked()
            || response.clicked_by(PointerButton::Primary)
                && (!kind.uses_pointer || bench.status.paused);
        if let Some(pointer) = pointer.filter(|_| picks) {
            let (reply, answer) = channel();
            let reach =
                PICK_REACH_POINTS * placement.px_per_point().x / placement.camera.px_per_unit;
            bench.send(Command::Pick(
                placement.world_from_screen(pointer),
                reach,
                reply,
            ));
            self.picking = Some(answer);
        }
        if let Some(picked) = self
            .picking
            .as_ref()
            .and_then(|answer| answer.try_recv().ok())
        {
            (bench.watch.selection, self.picking) = (picked, None);
            bench.panel_wanted = picked.map(|_| "Pools");
            context.request_repaint();
        }
    }

    fn feed_game(
        &mut self,
        response: &Response,
        placement: Placement,
        bench: &mut Bench,
        kind: &GameKind,
    ) {
        let Some(live) = &bench.live else { return };
        let (mut input, mut touched) = (live.input(), [None; 4]);
        let is_played = input.is_some() && bench.status.tick >= bench.status.reach.end;
        let mut press = |key: Key, down: bool| {
            // Only a press takes over from the autopilot, and only in a game that is played.
            if down && !kind.controls.is_empty() || input.is_some() {
                input.get_or_insert_default().set(key, down);
            }
        };
        let takes_pointer = kind.uses_pointer && !bench.is_query_tool_on;
        for event in response.ctx.input(|input| input.events.clone()) {
            match event {
                Event::Key {
                    key,
                    physical_key,
                    pressed,
                    repeat: false,
                    modifiers,
                } if !pressed || self.has_focus && !modifiers.command => {
                    // By position, so that WASD is where the hand expects it on any layout.
                    if let Some(key) = game_key(physical_key.unwrap_or(key)) {
                        press(key, pressed);
                        bench.watch.viewport.center.take_if(|_| {
                            pressed && Input::default().with(key).direction() != Vec2::ZERO
                        });
                    }
                }
                // A right click selects an entity, so it must not take over from the autopilot.
                Event::PointerButton {
                    button: button @ (PointerButton::Primary | PointerButton::Secondary),
                    pressed,
                    ..
                } if takes_pointer
                    && (button == PointerButton::Primary || self.is_plain || is_played) =>
                {
                    press(
                        if button == PointerButton::Primary {
                            Key::MouseLeft
                        } else {
                            Key::MouseRight
                        },
                        pressed && response.contains_pointer() && !bench.status.paused,
                    );
                }
                Event::Touch { id, phase, pos, .. } if takes_pointer => {
                    let begins = phase == TouchPhase::Start && response.rect.contains(pos);
                    if let Some(finger) = self
                        .fingers
                        .iter()
                        .position(|known| *known == (!begins).then_some(id))
                    {
                        let is_down = matches!(phase, TouchPhase::Start | TouchPhase::Move);
                        (self.fingers[finger], touched[finger]) = (
                            is_down.then_some(id),
                            Some(placement.world_from_screen(pos)),
                        );
                        press(Key::FINGERS[finger], is_down);
                    }
                }
                _ => {}
            }
        }
        if let Some(input) = input.as_mut() {
            input.pointer = response
                .interact_pointer_pos()
                .or(response.hover_pos())
                .filter(|_| kind.uses_pointer)
                .map(|pointer| placement.world_from_screen(pointer))
                .or(input.pointer);
            input
                .fingers
                .iter_mut()
                .zip(touched)
                .for_each(|(finger, touched)| *finger = touched.unwrap_or(*finger));
            if !response.ctx.input(|input| input.focused) {
                self.fingers = [None; 4];
            }
            if !self.has_focus && self.fingers == [None; 4] {
                input.release_all();
            }
        }
    }
}
