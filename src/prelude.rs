//! All that a game needs: `use framelab::prelude::*`.

pub use glam::{Affine2, IVec2, UVec2, Vec2, vec2};
pub use rand::{RngExt, SeedableRng};

pub use crate::assets::Asset;
pub use crate::draw::{Blend, Color, DrawList, Layer, Paint, Path, Quad};
pub use crate::engine::{
    Declare, Entity, Framing, Game, Handle, Input, Inspect, Key, Moment, Pool, Scene, SimRng,
    Storage, SwitchablePool, Tick,
};
pub use crate::engine::{noise, random_point};
pub use crate::kit::*;
pub use crate::spatial::Aabb;
