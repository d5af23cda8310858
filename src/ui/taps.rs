//! egui's sliders miss a click whose press and release arrive in one frame, as a touchpad's tap
//! or any click during a slow frame does. This holds such a release back for a frame.

use egui::{Context, Event, Plugin, RawInput};

#[derive(Default)]
pub(super) struct SlowTaps {
    held_back: Vec<Event>,
}

impl Plugin for SlowTaps {
    fn debug_name(&self) -> &'static str {
        "slow taps"
    }

    fn input_hook(&mut self, input: &mut RawInput) {
        input.events.splice(..0, self.held_back.drain(..));
        let mut has_pressed = false;
        let is_early_release = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => {
                std::mem::replace(&mut has_pressed, *pressed) && !pressed
            }
            _ => false,
        };
        if let Some(release) = input.events.iter().position(is_early_release) {
            self.held_back = input.events.split_off(release);
        }
    }

    fn on_end_pass(&mut self, context: &Context) {
        if !self.held_back.is_empty() {
            context.request_repaint();
        }
    }
}
