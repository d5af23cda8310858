//! Keys and the pointer over the game: to the game, the camera, the picker or the query tool.

use std::sync::mpsc::{Receiver, channel};

use egui::{Event, EventFilter, PointerButton, Response};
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

    was_shown: bool,
    picking: Option<Receiver<Option<Selection>>>,
}

fn game_key(key: egui::Key) -> Option<Key> {
    Key::VARIANTS.iter().copied().find(|&known| <&str>::from(known).trim_start_matches("Num") == key.name())
}

impl Controls {
    pub fn update(&mut self, response: &Response, placement: Placement, bench: &mut Bench, kind: &GameKind) {
        let context = &response.ctx;
        // The game has the keys from the start, and whenever nothing else wants them.
        if response.is_pointer_button_down_on()
            || context.memory(|memory| memory.focused().is_none()) && (!self.was_shown || response.hovered())
        {
            response.request_focus();
        }
        self.was_shown = true;
        self.has_focus = response.has_focus();
        context.memory_mut(|memory| {
            memory.set_focus_lock_filter(
                response.id,
                EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() },
            )
        });
        self.feed_game(response, placement, bench, kind);

        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let is_querying = bench.is_query_tool_on && response.dragged_by(PointerButton::Primary);
        if let (true, Some(from), Some(to)) =
            (is_querying, context.input(|input| input.pointer.press_origin()), pointer)
        {
            let (from, to) = (placement.world_from_screen(from), placement.world_from_screen(to));
            bench.watch.query = Some(Aabb::new(from.min(to), from.max(to)));
        }
        let pans = !(is_querying || kind.uses_pointer && response.dragged_by(PointerButton::Primary));
        let drag = if pans { response.drag_delta() } else { egui::Vec2::ZERO };
        let zoom = if response.hovered() {
            context.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.004).exp())
        } else {
            1.0
        };
        if let (true, Some(pointer), Some(view)) = (drag != egui::Vec2::ZERO || zoom != 1.0, pointer, &bench.view) {
            bench.watch.viewport.pan_and_zoom(
                &view.framing,
                Vec2::new(drag.x, drag.y) * placement.px_per_point(),
                zoom,
                placement.px_from_screen(pointer),
            );
        }

        let picks = response.secondary_clicked()
            || response.clicked_by(PointerButton::Primary) && (!kind.uses_pointer || bench.status.paused);
        if let Some(pointer) = pointer.filter(|_| picks) {
            let (reply, answer) = channel();
            let reach = PICK_REACH_POINTS * placement.px_per_point().x / placement.camera.px_per_unit;
            bench.send(Command::Pick(placement.world_from_screen(pointer), reach, reply));
            self.picking = Some(answer);
        }
        if let Some(picked) = self.picking.as_ref().and_then(|answer| answer.try_recv().ok()) {
            (bench.watch.selection, self.picking) = (picked, None);
            bench.panel_wanted = picked.map(|_| "Pools");
            context.request_repaint();
        }
    }

    fn feed_game(&self, response: &Response, placement: Placement, bench: &mut Bench, kind: &GameKind) {
        let Some(live) = &bench.live else { return };
        let mut input = live.input();
        let mut press = |key: Key, down: bool| {
            // Only a press takes over from the autopilot, and only in a game that is played.
            if down && !kind.controls.is_empty() || input.is_some() {
                input.get_or_insert_default().set(key, down);
            }
        };
        for event in response.ctx.input(|input| input.events.clone()) {
            match event {
                Event::Key { key, physical_key, pressed, repeat: false, modifiers }
                    if !pressed || self.has_focus && !modifiers.command =>
                {
                    // By position, so that WASD is where the hand expects it on any layout.
                    if let Some(key) = game_key(physical_key.unwrap_or(key)) {
                        press(key, pressed);
                        bench
                            .watch
                            .viewport
                            .center
                            .take_if(|_| pressed && Input::default().with(key).direction() != Vec2::ZERO);
                    }
                }
                Event::PointerButton { button: PointerButton::Primary, pressed, .. }
                    if kind.uses_pointer && !bench.is_query_tool_on =>
                {
                    press(Key::MouseLeft, pressed && response.contains_pointer() && !bench.status.paused);
                }
                _ => {}
            }
        }
        if let Some(input) = input.as_mut() {
            input.pointer = response
                .hover_pos()
                .filter(|_| kind.uses_pointer)
                .map(|pointer| placement.world_from_screen(pointer))
                .or(input.pointer);
            if !self.has_focus {
                input.release_all();
            }
        }
    }
}
