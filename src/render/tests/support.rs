//! Small pictures, and a compositor to photograph them with.

use glam::UVec2;
use image::RgbaImage;

use crate::draw::{Camera, DrawList};
use crate::engine::RendererKind;
use crate::render::{Compositor, DebugView, Gpu, Picture, Renderer};

pub(super) const RENDERERS: [RendererKind; 3] = [
    RendererKind::Painter,
    RendererKind::Mesh,
    RendererKind::Instanced,
];

pub(super) fn compositor() -> Compositor {
    Compositor::new(Gpu::headless().unwrap())
}

/// A camera of 64 by 64 pixels, in which a unit of the world is a pixel.
pub(super) fn small_camera() -> Camera {
    Camera {
        size_px: UVec2::splat(64),
        ..Camera::default()
    }
}

/// What the small camera sees of a drawing, with the caches off.
pub(super) fn small_picture(kind: RendererKind, draw: impl FnOnce(&mut DrawList)) -> Picture {
    let mut list = DrawList::default();
    list.begin(small_camera(), false, false);
    draw(&mut list);

    let mut picture = Picture::default();
    Renderer::default().render(kind, &mut list, &mut picture);
    picture
}

/// The pixels of a picture as a player sees it.
pub(super) fn photograph(compositor: &mut Compositor, picture: &Picture) -> RgbaImage {
    compositor
        .photograph(picture, DebugView::default())
        .unwrap()
}
