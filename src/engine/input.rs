//! The player's input to one tick.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A key, a mouse button or a finger. Recordings store these by position: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is the key of its name")]
#[rustfmt::skip]
pub enum Key {
    MouseLeft, MouseRight, Up, Down, Left, Right, Space, Enter, Escape, Backspace,
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9,
    Finger1, Finger2, Finger3, Finger4,
}

impl Key {
    /// The fingers on a touch screen, in the order in which they are given out.
    pub const FINGERS: [Self; 4] = [Self::Finger1, Self::Finger2, Self::Finger3, Self::Finger4];

    /// The key's bit in the masks of an [`Input`].
    #[inline]
    fn bit(self) -> u64 {
        1 << self as u32
    }
}

/// What the player did during one tick. A system with a period also gets the presses and releases
/// of the ticks that it skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    // Each of these three has a bit for every key.
    held: u64,
    pressed: u64,
    released: u64,
    /// Where the pointer is in the world, if it is over a game that uses it.
    pub pointer: Option<Vec2>,
    /// Where in the world each of [`Key::FINGERS`] is or last was.
    pub fingers: [Vec2; 4],
}

impl Input {
    /// Whether `key` is down, or was at any time since the last tick.
    pub fn held(&self, key: Key) -> bool {
        (self.held | self.pressed) & key.bit() != 0
    }

    /// Whether `key` went down since the last tick.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed & key.bit() != 0
    }

    /// Whether `key` came up since the last tick.
    pub fn released(&self, key: Key) -> bool {
        self.released & key.bit() != 0
    }

    /// Whether any key went down since the last tick.
    pub fn any_pressed(&self) -> bool {
        self.pressed != 0
    }

    /// Each finger that is down, and where.
    pub fn touches(&self) -> impl Iterator<Item = (Key, Vec2)> {
        Key::FINGERS
            .into_iter()
            .zip(self.fingers)
            .filter(|(finger, _)| self.held(*finger))
    }

    /// Where a click or a touch began in this tick.
    pub fn tap(&self) -> Option<Vec2> {
        let new_touch = self.touches().find(|(finger, _)| self.pressed(*finger));
        if let Some((_, position)) = new_touch {
            Some(position)
        } else if self.pressed(Key::MouseLeft) {
            self.pointer
        } else {
            None
        }
    }

    /// Where a finger is down, or else the pointer while its button is.
    pub fn drag(&self) -> Option<Vec2> {
        if let Some((_, position)) = self.touches().next() {
            Some(position)
        } else if self.held(Key::MouseLeft) {
            self.pointer
        } else {
            None
        }
    }

    /// This input with the pointer at `point`.
    #[must_use]
    pub fn pointing_at(self, point: Vec2) -> Self {
        Self {
            pointer: Some(point),
            ..self
        }
    }

    /// The direction that WASD and the arrows give. Each axis is -1, 0 or 1.
    pub fn direction(&self) -> Vec2 {
        let either = |a, b| f32::from(self.held(a) || self.held(b));
        Vec2::new(
            either(Key::D, Key::Right) - either(Key::A, Key::Left),
            either(Key::S, Key::Down) - either(Key::W, Key::Up),
        )
    }

    /// Records that `key` is now down or up.
    pub fn set(&mut self, key: Key, down: bool) {
        let bit = key.bit();
        if down {
            self.pressed |= bit & !self.held;
            self.held |= bit;
        } else {
            self.released |= bit & self.held;
            self.held &= !bit;
        }
    }

    /// This input with `key` down.
    #[must_use]
    pub fn with(mut self, key: Key) -> Self {
        self.set(key, true);
        self
    }

    /// Lets go of everything, as when focus leaves.
    pub(crate) fn release_all(&mut self) {
        self.released |= self.held;
        self.held = 0;
    }

    /// This input, with the presses and releases of an `earlier` one that was not seen.
    pub(super) fn after(self, earlier: Self) -> Self {
        let pointer = self.pointer.or(earlier.tap());
        Self {
            pressed: self.pressed | earlier.pressed,
            released: self.released | earlier.released,
            pointer,
            ..self
        }
    }

    /// Returns this tick's input, and keeps only what lasts into the next.
    pub(crate) fn take_for_tick(&mut self) -> Self {
        let this_tick = *self;
        self.pressed = 0;
        self.released = 0;
        this_tick
    }
}
