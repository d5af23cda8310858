//! The draw list: what a game wants drawn, as plain data that knows no renderer.

mod cache;
mod camera;
mod canvas;
mod color;
mod font;
mod list;
mod quad;

pub use cache::{Baked, CacheStats};
pub use camera::Camera;
pub use canvas::{Blend, Canvas, Style, Texture};
pub use color::Color;
pub use list::{DrawList, Layer};
pub use quad::{Form, Quad};
