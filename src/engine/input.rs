use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A key or mouse button. Recordings store these by position: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr)]
#[allow(missing_docs, reason = "each is the key of its name")]
#[rustfmt::skip]
pub enum Key {
    MouseLeft, MouseRight, Up, Down, Left, Right, Space, Enter, Escape, Backspace,
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9,
}

/// What the player did during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    held: u64,
    pressed: u64,
    released: u64,
    /// Where the pointer is in the world, if it is over a game that uses it.
    pub pointer: Option<Vec2>,
}

impl Input {
    /// Whether `key` is down, or was at any time since the last tick.
    pub fn held(&self, key: Key) -> bool {
        (self.held | self.pressed) >> key as u32 & 1 != 0
    }

    /// Whether `key` went down since the last tick.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed >> key as u32 & 1 != 0
    }

    /// Whether `key` came up since the last tick.
    pub fn released(&self, key: Key) -> bool {
        self.released >> key as u32 & 1 != 0
    }

    /// Whether any key went down since the last tick.
    pub fn any_pressed(&self) -> bool {
        self.pressed != 0
    }

    /// WASD and the arrows, each axis -1, 0 or 1.
    pub fn direction(&self) -> Vec2 {
        let either = |a, b| f32::from(self.held(a) || self.held(b));
        Vec2::new(
            either(Key::D, Key::Right) - either(Key::A, Key::Left),
            either(Key::S, Key::Down) - either(Key::W, Key::Up),
        )
    }

    /// Records that `key` is now down or up.
    pub fn set(&mut self, key: Key, down: bool) {
        let bit = 1 << key as u32;
        if down {
            self.pressed |= bit & !self.held;
            self.held |= bit;
        } else {
            self.released |= bit & self.held;
            self.held &= !bit;
        }
    }

    /// The same input with `key` down.
    #[must_use]
    pub fn with(mut self, key: Key) -> Self {
        self.set(key, true);
        self
    }

    /// Lets go of everything, as when focus leaves.
    pub fn release_all(&mut self) {
        self.released |= std::mem::take(&mut self.held);
    }

    /// Returns this tick's input, and keeps only what lasts into the next.
    pub fn take_tick(&mut self) -> Self {
        std::mem::replace(self, Self { pressed: 0, released: 0, ..*self })
    }
}
