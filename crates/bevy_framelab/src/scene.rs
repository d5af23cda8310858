//! The picture of the primary window, and the bounds of the sprites and meshes in it.

use bevy_camera::primitives::Aabb;
use bevy_camera::{Camera, RenderTarget};
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3Swizzles};
use bevy_render::render_resource::TextureFormat;
use bevy_render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_transform::components::GlobalTransform;
use framelab::probe::{Picture, Probe};

use crate::tables::{Kind, key_of};

pub(crate) fn show(
    mut commands: Commands,
    mut probe: NonSendMut<Probe>,
    shapes: Query<(Entity, &Aabb, &GlobalTransform)>,
    cameras: Query<(&Camera, &RenderTarget, &GlobalTransform)>,
) {
    let places = || {
        shapes
            .iter()
            .map(|(entity, local, transform)| (key_of(entity), world_bounds(local, transform)))
    };
    probe.boxes(places().map(|(_, bounds)| bounds));
    probe.locate(Kind::Entities.name(), places());

    // The camera that draws first shows the world, and later ones mostly an interface over it.
    let camera = cameras
        .iter()
        .filter(|(camera, target, _)| camera.is_active && matches!(target, RenderTarget::Window(_)))
        .min_by_key(|(camera, ..)| camera.order);
    if let Some((camera, _, transform)) = camera
        && let Some(edges) = window_edges(camera, transform)
        && probe.wants_picture().is_some()
    {
        let on_capture = move |captured: On<ScreenshotCaptured>, probe: NonSendMut<Probe>| {
            hand_over(captured, probe, edges);
        };
        commands
            .spawn(Screenshot::primary_window())
            .observe(on_capture);
    }
}

/// The box around a turned and scaled box, as seen along z.
fn world_bounds(local: &Aabb, transform: &GlobalTransform) -> [f32; 4] {
    let affine = transform.affine();
    let center = affine.transform_point3a(local.center).xy();
    let half_size = (affine.matrix3.abs() * local.half_extents.abs()).xy();
    let min = center - half_size;
    let max = center + half_size;
    [min.x, min.y, max.x, max.y]
}

/// The world's coordinates at the window's left, top, right and bottom.
fn window_edges(camera: &Camera, transform: &GlobalTransform) -> Option<[f32; 4]> {
    let size = camera.logical_target_size()?;
    let top_left = camera.viewport_to_world_2d(transform, Vec2::ZERO).ok()?;
    let bottom_right = camera.viewport_to_world_2d(transform, size).ok()?;
    Some([top_left.x, top_left.y, bottom_right.x, bottom_right.y])
}

fn hand_over(mut captured: On<ScreenshotCaptured>, mut probe: NonSendMut<Probe>, edges: [f32; 4]) {
    let image = &mut captured.image;
    let size_px = image.size().to_array();
    let bytes = image.data.take().unwrap_or_default();
    let picture = match image.texture_descriptor.format.remove_srgb_suffix() {
        TextureFormat::Rgba8Unorm => Picture::rgba(size_px, bytes),
        TextureFormat::Bgra8Unorm => Picture::bgra(size_px, bytes),
        other => {
            probe.warn(format_args!(
                "A window in the format {other:?} cannot be shown."
            ));
            return;
        }
    };
    probe.picture(picture.showing(edges));
}
