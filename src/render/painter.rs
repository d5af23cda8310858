//! The `painter` renderer: the shapes that `egui::Painter` would be given, one an item,
//! through egui's own tessellator.

use std::sync::LazyLock;

use egui::epaint::{
    AlphaFromCoverage, Mesh, TessellationOptions, Tessellator, TextureAtlas, Vertex, WHITE_UV,
    tessellator::path,
};
use egui::{Color32, Pos2, Rect, Shape, Stroke};
use glam::Vec2;

use super::batches::MAX_BUFFER_BYTES;
use crate::draw::{self, Camera, Quad};

/// egui draws small circles from discs in its font texture, which is its fast path for them.
pub(super) static DISCS: LazyLock<TextureAtlas> =
    LazyLock::new(|| TextureAtlas::new([1024, 32], AlphaFromCoverage::Linear));

const GLOW_SIDES: u32 = 16;

#[derive(Default)]
pub(super) struct Painter {
    shapes: Vec<Shape>,
}

impl Painter {
    /// Appends as many of `quads` as fit to `mesh`, and returns how many that was.
    pub fn paint(
        &mut self,
        quads: &[Quad],
        is_textured: bool,
        camera: Camera,
        mesh: &mut Mesh,
    ) -> usize {
        let options = TessellationOptions {
            round_rects_to_pixels: false,
            coarse_tessellation_culling: false,
            ..Default::default()
        };
        let mut tessellator = Tessellator::new(1.0, options, DISCS.size(), DISCS.prepared_discs());
        let mut painted = 0;
        // Chunks keep the list of shapes in cache, and let the buffers be checked in between.
        for chunk in quads.chunks(1024) {
            if size_of_val(&mesh.vertices[..]).max(size_of_val(&mesh.indices[..]))
                > MAX_BUFFER_BYTES
            {
                break;
            }
            self.shapes
                .extend(chunk.iter().map(|quad| shape_of(quad, is_textured, camera)));
            self.shapes
                .drain(..)
                .for_each(|shape| tessellator.tessellate_shape(shape, mesh));
            painted += chunk.len();
        }
        painted
    }
}

/// Appends the corners of paths and images, and returns the index of the first if they fit.
pub(super) fn add_vertices(
    vertices: &[draw::Vertex],
    camera: Camera,
    taken_bytes: usize,
    mesh: &mut Mesh,
) -> Option<u32> {
    let first = mesh.vertices.len();
    (taken_bytes + (first + vertices.len()) * size_of::<Vertex>() <= MAX_BUFFER_BYTES).then(|| {
        let convert = |vertex: &draw::Vertex| Vertex {
            pos: pos(camera.px_from_world(vertex.position)),
            uv: pos(vertex.texel),
            color: bytemuck::cast(vertex.color),
        };
        mesh.vertices.extend(vertices.iter().map(convert));
        first as u32
    })
}

/// Appends their triangles, and returns how many fit.
pub(super) fn add_indices(indices: &[u32], first_vertex: u32, mesh: &mut Mesh) -> usize {
    let triangles = indices
        .len()
        .min((MAX_BUFFER_BYTES / 4).saturating_sub(mesh.indices.len()))
        / 3;
    mesh.indices.extend(
        indices[..triangles * 3]
            .iter()
            .map(|index| first_vertex + index),
    );
    triangles
}

fn pos(point: Vec2) -> Pos2 {
    Pos2::new(point.x, point.y)
}

fn shape_of(quad: &Quad, is_textured: bool, camera: Camera) -> Shape {
    let (center, half) = (
        camera.px_from_world(quad.center),
        quad.half_size * camera.px_per_unit,
    );
    let [red, green, blue, alpha] = quad.color.0;
    let color = Color32::from_rgba_premultiplied(red, green, blue, alpha);
    let placing = || {
        let rotation = Vec2::from_angle(quad.angle);
        move |local: Vec2| pos(center + rotation.rotate(local))
    };
    if is_textured {
        let (place, corners) = (
            placing(),
            [
                -half,
                Vec2::new(half.x, -half.y),
                Vec2::new(-half.x, half.y),
                half,
            ],
        );
        let vertices = corners
            .map(|local| Vertex {
                pos: place(local),
                uv: pos(quad.form.texel() + local),
                color,
            })
            .into();
        return Mesh {
            indices: vec![0, 1, 2, 2, 1, 3],
            vertices,
            ..Mesh::default()
        }
        .into();
    }
    let Some(radius) = quad
        .form
        .corner_radius()
        .map(|radius| (radius * camera.px_per_unit).min(half.min_element()))
    else {
        let rim = (0..GLOW_SIDES).map(|side| {
            center
                + Vec2::from_angle(side as f32 * std::f32::consts::TAU / GLOW_SIDES as f32) * half
        });
        let points = rim
            .map(|point| (point, Color32::TRANSPARENT))
            .chain([(center, color)]);
        let vertices = points
            .map(|(point, color)| Vertex {
                pos: pos(point),
                uv: WHITE_UV,
                color,
            })
            .collect();
        let indices = (0..GLOW_SIDES)
            .flat_map(|side| [GLOW_SIDES, side, (side + 1) % GLOW_SIDES])
            .collect();
        return Mesh {
            indices,
            vertices,
            ..Mesh::default()
        }
        .into();
    };
    if radius >= half.max_element() {
        Shape::circle_filled(pos(center), radius, color)
    } else if quad.angle == 0.0 && radius < 255.0 {
        Shape::rect_filled(
            Rect::from_min_max(pos(center - half), pos(center + half)),
            radius,
            color,
        )
    } else {
        let (place, mut outline) = (placing(), Vec::new());
        path::rounded_rectangle(
            &mut outline,
            Rect::from_min_max(pos(-half), pos(half)),
            radius.into(),
        );
        outline
            .iter_mut()
            .for_each(|point| *point = place(Vec2::new(point.x, point.y)));
        Shape::convex_polygon(outline, color, Stroke::NONE)
    }
}
