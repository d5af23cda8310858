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
mod text;
mod transform;

pub use self::image::Image;
pub use cache::{Baked, CacheStats};
pub use camera::Camera;
pub use canvas::{Blend, Canvas, Style, Texture, Vertex};
pub use color::Color;
pub use list::{DrawList, Layer};
pub use paint::Paint;
pub use path::{Path, PathCost};
pub use quad::{Form, Quad};

/// For textures, which the compositor keeps by their ids.
fn unique_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
