//! Turns the keys, the pointer and the touches over the picture into input for the game.

use egui::{Event, EventFilter, PointerButton, Pos2, Response, TouchId, TouchPhase};
use strum::VariantArray;

use super::placement::Placement;
use crate::engine::Key;
use crate::target::InputChange;

/// Which of the user's input is the game's.
#[derive(Clone, Copy)]
pub(crate) struct InputRules {
    /// Whether a dialog has the keys.
    pub(crate) has_dialog: bool,
    /// Whether the game is told where the pointer is.
    pub(crate) follows_pointer: bool,
    /// Whether left clicks and touches go to the game.
    pub(crate) takes_clicks: bool,
    /// Whether right clicks do too.
    pub(crate) takes_right_clicks: bool,
    pub(crate) is_paused: bool,
}

#[derive(Default)]
pub(crate) struct GameInput {
    /// The touch behind each of [`Key::FINGERS`].
    fingers: [Option<TouchId>; 4],
}

impl GameInput {
    /// What the user has done to the game in this frame. `picture` is the picture's widget.
    pub(crate) fn read(
        &mut self,
        picture: &Response,
        placement: Placement,
        rules: InputRules,
    ) -> Vec<InputChange> {
        hold_focus(picture, rules.has_dialog);
        let has_focus = picture.has_focus();
        // The key that has just ended the typing in a field is not for the game.
        let takes_keys = has_focus && !picture.gained_focus();

        let mut changes = Vec::new();
        for event in picture.ctx.input(|input| input.events.clone()) {
            match event {
                Event::Key {
                    key,
                    physical_key,
                    pressed,
                    repeat: false,
                    modifiers,
                } => {
                    // A release always counts, so that no key sticks.
                    let is_for_game = !pressed || (takes_keys && !modifiers.command);
                    // Keys go by position, so that WASD is where the hand expects it on any layout.
                    if is_for_game && let Some(key) = game_key(physical_key.unwrap_or(key)) {
                        changes.push(InputChange::Key {
                            key,
                            is_down: pressed,
                        });
                    }
                }
                Event::PointerButton {
                    button, pressed, ..
                } if rules.takes_clicks => {
                    let key = match button {
                        PointerButton::Primary => Key::MouseLeft,
                        PointerButton::Secondary if rules.takes_right_clicks => Key::MouseRight,
                        _ => continue,
                    };
                    let is_down = pressed && picture.contains_pointer() && !rules.is_paused;
                    changes.push(InputChange::Key { key, is_down });
                }
                Event::Touch { id, phase, pos, .. } if rules.takes_clicks => {
                    changes.extend(self.read_touch(id, phase, pos, placement));
                }
                _ => {}
            }
        }

        if rules.follows_pointer
            && let Some(pointer) = picture.interact_pointer_pos().or(picture.hover_pos())
        {
            changes.push(InputChange::Pointer(placement.world_from_screen(pointer)));
        }
        if !picture.ctx.input(|input| input.focused) {
            self.fingers = [None; 4];
        }
        if !has_focus && self.fingers.iter().all(Option::is_none) {
            changes.push(InputChange::ReleaseAll);
        }
        changes
    }

    /// A touch that begins on the picture takes a free finger, and keeps it until it ends.
    fn read_touch(
        &mut self,
        id: TouchId,
        phase: TouchPhase,
        position: Pos2,
        placement: Placement,
    ) -> Vec<InputChange> {
        let begins = phase == TouchPhase::Start && placement.rect.contains(position);
        let finger = if begins {
            self.fingers.iter().position(Option::is_none)
        } else {
            self.fingers.iter().position(|known| *known == Some(id))
        };
        let Some(index) = finger else {
            return Vec::new();
        };
        let is_down = matches!(phase, TouchPhase::Start | TouchPhase::Move);
        self.fingers[index] = if is_down { Some(id) } else { None };
        vec![
            InputChange::Key {
                key: Key::FINGERS[index],
                is_down,
            },
            InputChange::Finger {
                index,
                point: placement.world_from_screen(position),
            },
        ]
    }
}

/// Gives the game the keys from the start, and whenever nothing else wants them.
fn hold_focus(picture: &Response, has_dialog: bool) {
    let context = &picture.ctx;
    let is_focus_free =
        context.memory(|memory| memory.focused().is_none()) && !context.is_using_pointer();
    if has_dialog {
        picture.surrender_focus();
    } else if picture.is_pointer_button_down_on() || is_focus_free {
        picture.request_focus();
    }
    let keys_kept = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        escape: true,
        ..Default::default()
    };
    context.memory_mut(|memory| memory.set_focus_lock_filter(picture.id, keys_kept));
}

/// The game's key of the same name. egui calls the digits `0` to `9`, and the game `Num0` to `Num9`.
fn game_key(key: egui::Key) -> Option<Key> {
    let has_same_name = |known: &Key| <&str>::from(known).trim_start_matches("Num") == key.name();
    Key::VARIANTS.iter().copied().find(has_same_name)
}
