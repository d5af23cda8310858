//! All that a game needs: `use framelab::prelude::*`.

pub use glam::{IVec2, UVec2, Vec2, vec2};
pub use rand::{RngExt, SeedableRng};

pub use crate::draw::{Blend, Color, DrawList, Layer, Quad};
pub use crate::engine::{
    Declare, Entity, Framing, Game, Handle, Input, Key, Moment, Pool, Scene, SimRng, Storage, SwitchablePool, Tick,
};
pub use crate::engine::{noise, random_point};
pub use crate::spatial::Aabb;
