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
        if let Some(position) = first_release_after_press(&input.events) {
            self.held_back = input.events.split_off(position);
        }
    }

    fn on_end_pass(&mut self, context: &Context) {
        if !self.held_back.is_empty() {
            context.request_repaint();
        }
    }
}

fn first_release_after_press(events: &[Event]) -> Option<usize> {
    let mut has_pressed = false;
    for (position, event) in events.iter().enumerate() {
        match event {
            Event::PointerButton { pressed: true, .. } => has_pressed = true,
            Event::PointerButton { pressed: false, .. } if has_pressed => return Some(position),
            _ => {}
        }
    }
    None
}
