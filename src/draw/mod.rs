//! The draw list: what a game wants drawn, as plain data that knows no renderer.

mod cache;
mod camera;
mod canvas;
mod color;
mod font;
mod image;
mod list;
mod paint;
mod path;
mod quad;
mod sprites;
mod tessellate;
#[cfg(test)]
mod tests;
mod text;
mod tiles;
mod transform;

use std::sync::atomic::{AtomicU64, Ordering};

pub use self::image::Image;
pub(crate) use cache::{Baked, CacheStats};
pub use camera::Camera;
pub use canvas::Blend;
pub(crate) use canvas::{Canvas, Style, Texture, Vertex};
pub use color::Color;
pub use list::{DrawList, Layer};
pub use paint::Paint;
pub use path::Path;
pub use quad::{Form, Quad};
pub(crate) use tessellate::PathCost;

/// A new id for a texture. The compositor keeps textures by their ids.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
