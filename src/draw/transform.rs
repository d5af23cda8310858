//! The transform stack. What a closure adds is changed once it returns, so that adding an item
//! outside any transform costs nothing extra. The closure must stay on one layer.

use glam::{Affine2, Vec2};

use super::{DrawList, Quad, Vertex};

impl DrawList {
    /// Whatever `draw` adds around the origin is turned by `angle` and moved to `center`.
    pub fn placed(&mut self, center: Vec2, angle: f32, draw: impl FnOnce(&mut Self)) {
        let transform = Affine2::from_angle_translation(angle, center);
        for quad in self.draw_under(transform, draw) {
            quad.center = transform.transform_point2(quad.center);
            quad.angle += angle;
        }
    }

    /// Whatever `draw` adds goes through `transform`; calls nest. Paths, text and images follow
    /// any transform, and a quad stays a rectangle.
    pub fn transformed(&mut self, transform: Affine2, draw: impl FnOnce(&mut Self)) {
        let was_stretched = self.is_stretched;
        self.is_stretched = true;
        // Most quads are not turned, and share one arc tangent.
        let mut upright = None;
        for quad in self.draw_under(transform, draw) {
            let axes = if quad.angle == 0.0 {
                *upright.get_or_insert_with(|| Axes::under(&transform, Vec2::X))
            } else {
                Axes::under(&transform, Vec2::from_angle(quad.angle))
            };
            transform_quad(quad, &transform, axes);
        }
        self.is_stretched = was_stretched;
    }

    /// Whatever `draw` adds has its opacity multiplied by `opacity`; calls nest.
    pub fn faded(&mut self, opacity: f32, draw: impl FnOnce(&mut Self)) {
        let (quads, vertices) = self.added_by(draw);
        for quad in quads {
            quad.color = quad.color.faded(opacity);
        }
        for vertex in vertices {
            vertex.color = vertex.color.faded(opacity);
        }
    }

    /// The pixels that one unit covers under the present transforms, along its longer axis.
    pub(super) fn px_per_local_unit(&self) -> f32 {
        let axes = self.world_from_local.matrix2;
        self.camera.px_per_unit * axes.x_axis.length().max(axes.y_axis.length())
    }

    /// Runs `draw` under `transform`. It transforms the triangles that were added, and returns the
    /// quads for the caller to transform.
    fn draw_under(&mut self, transform: Affine2, draw: impl FnOnce(&mut Self)) -> &mut [Quad] {
        let (quads, vertices) = self.added_by(|list| {
            let outer = list.world_from_local;
            list.world_from_local = outer * transform;
            draw(list);
            list.world_from_local = outer;
        });
        for vertex in vertices {
            vertex.position = transform.transform_point2(vertex.position);
        }
        quads
    }

    /// Runs `draw`, restores the blend mode, and returns the quads and vertices that it added.
    fn added_by(&mut self, draw: impl FnOnce(&mut Self)) -> (&mut [Quad], &mut [Vertex]) {
        let layer = self.current_layer();
        let first_quad = self.canvas.quads.len();
        let first_vertex = self.canvas.vertices.len();

        let blend = self.blend;
        draw(self);
        self.blend = blend;
        assert!(
            self.current_layer() == layer,
            "choose the layer outside `placed`, `transformed`, `faded` and `sprite`"
        );

        let quads = &mut self.canvas.quads[first_quad..];
        let vertices = &mut self.canvas.vertices[first_vertex..];
        (quads, vertices)
    }
}

/// What a transform makes of a quad's axes. Any shear is lost.
#[derive(Clone, Copy)]
struct Axes {
    angle: f32,
    scale: Vec2,
}

impl Axes {
    #[inline]
    fn under(transform: &Affine2, local_x_axis: Vec2) -> Self {
        let x_axis = transform.transform_vector2(local_x_axis);
        let y_axis = transform.transform_vector2(local_x_axis.perp());
        Self {
            angle: x_axis.to_angle(),
            scale: Vec2::new(x_axis.length(), y_axis.length()),
        }
    }
}

#[inline]
fn transform_quad(quad: &mut Quad, transform: &Affine2, Axes { angle, scale }: Axes) {
    quad.center = transform.transform_point2(quad.center);
    quad.half_size *= scale;
    quad.angle = angle;
    if let Some(radius) = quad.form.corner_radius() {
        *quad = quad.rounded(radius * scale.min_element());
    }
}
