//! The `painter` renderer: the shapes that `egui::Painter` would be given, one an item,
//! through egui's own tessellator.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use egui::epaint::{
    AlphaFromCoverage, Mesh, TessellationOptions, Tessellator, TextureAtlas, Vertex, WHITE_UV,
    tessellator::path,
};
use egui::{Color32, Pos2, Rect, Shape, Stroke};
use glam::Vec2;

use super::batches::{MAX_BUFFER_BYTES, QUAD_INDICES};
use crate::draw::{self, Camera, Quad};

/// egui draws small circles from discs in its font texture, which is its fast path for them.
pub(super) static DISCS: LazyLock<TextureAtlas> =
    LazyLock::new(|| TextureAtlas::new(DISCS_SIZE_PX, AlphaFromCoverage::Linear));
const DISCS_SIZE_PX: [usize; 2] = [1024, 32];

/// Chunks of this many quads keep the list of shapes in cache, and let the buffers be checked in
/// between.
const QUADS_PER_CHUNK: usize = 1024;
const GLOW_SIDES: u32 = 16;
/// egui keeps a rectangle's corner radius in a byte.
const RECT_RADIUS_LIMIT_PX: f32 = 255.0;

/// Tessellates quads, and keeps its list of shapes from call to call.
#[derive(Default)]
pub(super) struct Painter {
    shapes: Vec<Shape>,
}

impl Painter {
    /// Appends as many of `quads` as fit to `mesh`, and returns how many that was.
    pub(super) fn paint(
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
        for chunk in quads.chunks(QUADS_PER_CHUNK) {
            if is_full(mesh) {
                break;
            }
            let shapes = chunk.iter().map(|quad| shape_of(quad, is_textured, camera));
            self.shapes.extend(shapes);
            for shape in self.shapes.drain(..) {
                tessellator.tessellate_shape(shape, mesh);
            }
            painted += chunk.len();
        }
        painted
    }
}

/// Whether the vertices or the indices of `mesh` have outgrown their buffer.
fn is_full(mesh: &Mesh) -> bool {
    size_of_val(&mesh.vertices[..]) > MAX_BUFFER_BYTES
        || size_of_val(&mesh.indices[..]) > MAX_BUFFER_BYTES
}

/// Appends the corners of paths and images to `mesh`, and returns the index of the first. It
/// appends none unless all fit a buffer of which other geometry has `taken_bytes`.
pub(super) fn add_vertices(
    vertices: &[draw::Vertex],
    camera: Camera,
    taken_bytes: usize,
    mesh: &mut Mesh,
) -> Option<u32> {
    let first = mesh.vertices.len();
    let mesh_bytes = (first + vertices.len()) * size_of::<Vertex>();
    if taken_bytes + mesh_bytes > MAX_BUFFER_BYTES {
        return None;
    }

    mesh.vertices.extend(vertices.iter().map(|vertex| Vertex {
        pos: pos(camera.px_from_world(vertex.position)),
        uv: pos(vertex.texel),
        color: bytemuck::cast(vertex.color),
    }));
    Some(first as u32)
}

/// Appends triangles whose `indices` count from `first_vertex` to `mesh`, and returns how many fit.
pub(super) fn add_indices(indices: &[u32], first_vertex: u32, mesh: &mut Mesh) -> usize {
    let room = (MAX_BUFFER_BYTES / size_of::<u32>()).saturating_sub(mesh.indices.len());
    let triangles = indices.len().min(room) / 3;

    let fitting = &indices[..triangles * 3];
    mesh.indices
        .extend(fitting.iter().map(|index| first_vertex + index));
    triangles
}

fn pos(point: Vec2) -> Pos2 {
    Pos2::new(point.x, point.y)
}

/// The egui shape that looks like `quad`.
fn shape_of(quad: &Quad, is_textured: bool, camera: Camera) -> Shape {
    let [red, green, blue, alpha] = quad.color.0;
    let on_screen = ScreenQuad {
        center_px: camera.px_from_world(quad.center),
        half_px: quad.half_size * camera.px_per_unit,
        angle: quad.angle,
        color: Color32::from_rgba_premultiplied(red, green, blue, alpha),
    };

    if is_textured {
        on_screen.textured(quad.form.texel())
    } else if let Some(radius) = quad.form.corner_radius() {
        on_screen.rounded(radius * camera.px_per_unit)
    } else {
        on_screen.glow()
    }
}

/// Where a quad is in the picture, and its colour.
#[derive(Clone, Copy)]
struct ScreenQuad {
    center_px: Vec2,
    half_px: Vec2,
    angle: f32,
    color: Color32,
}

impl ScreenQuad {
    /// The quad as two triangles that show the texture around `center_texel`, a texel to a pixel.
    #[inline]
    fn textured(self, center_texel: Vec2) -> Shape {
        let half_px = self.half_px;
        let offsets_px = [
            -half_px,
            Vec2::new(half_px.x, -half_px.y),
            Vec2::new(-half_px.x, half_px.y),
            half_px,
        ];
        let rotation = Vec2::from_angle(self.angle);
        let vertices = offsets_px.map(|offset_px| Vertex {
            pos: pos(self.center_px + rotation.rotate(offset_px)),
            uv: pos(center_texel + offset_px),
            color: self.color,
        });

        Shape::from(Mesh {
            indices: QUAD_INDICES.into(),
            vertices: vertices.into(),
            ..Mesh::default()
        })
    }

    /// The quad as a fan of triangles that fades from its centre to a transparent rim.
    #[inline]
    fn glow(self) -> Shape {
        let vertex = |point_px, color| Vertex {
            pos: pos(point_px),
            uv: WHITE_UV,
            color,
        };
        let rim = (0..GLOW_SIDES).map(|side| {
            let direction = Vec2::from_angle(side as f32 * TAU / GLOW_SIDES as f32);
            let point_px = self.center_px + direction * self.half_px;
            vertex(point_px, Color32::TRANSPARENT)
        });
        let vertices = rim.chain([vertex(self.center_px, self.color)]).collect();

        let center_index = GLOW_SIDES;
        let indices = (0..GLOW_SIDES)
            .flat_map(|side| [center_index, side, (side + 1) % GLOW_SIDES])
            .collect();

        Shape::from(Mesh {
            indices,
            vertices,
            ..Mesh::default()
        })
    }

    /// The quad with rounded corners, as a circle or a rectangle where egui has one that fits.
    #[inline]
    fn rounded(self, radius_px: f32) -> Shape {
        let Self {
            center_px,
            half_px,
            angle,
            color,
        } = self;
        let radius_px = radius_px.min(half_px.min_element());

        if radius_px >= half_px.max_element() {
            return Shape::circle_filled(pos(center_px), radius_px, color);
        }
        if angle == 0.0 && radius_px < RECT_RADIUS_LIMIT_PX {
            let rect = Rect::from_min_max(pos(center_px - half_px), pos(center_px + half_px));
            return Shape::rect_filled(rect, radius_px, color);
        }

        let mut outline = Vec::new();
        let centered_rect = Rect::from_min_max(pos(-half_px), pos(half_px));
        path::rounded_rectangle(&mut outline, centered_rect, radius_px.into());
        let rotation = Vec2::from_angle(angle);
        for point in &mut outline {
            *point = pos(center_px + rotation.rotate(Vec2::new(point.x, point.y)));
        }
        Shape::convex_polygon(outline, color, Stroke::NONE)
    }
}
