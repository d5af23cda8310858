//! The transform stack. What a closure adds is changed once it returns, so that adding an item
//! outside any transform costs nothing extra. The closure must stay on one layer.

use glam::{Affine2, Vec2};

use super::{DrawList, Quad, Vertex};

impl DrawList {
    /// Whatever `draw` adds around the origin is turned by `angle` and moved to `center`.
    pub fn placed(&mut self, center: Vec2, angle: f32, draw: impl FnOnce(&mut Self)) {
        let transform = Affine2::from_angle_translation(angle, center);
        for quad in self.mapped(transform, draw) {
            (quad.center, quad.angle) =
                (transform.transform_point2(quad.center), quad.angle + angle);
        }
    }

    /// Whatever `draw` adds goes through `transform`; calls nest. Paths, text and images follow
    /// any transform, and a quad stays a rectangle.
    pub fn transformed(&mut self, transform: Affine2, draw: impl FnOnce(&mut Self)) {
        let was_stretched = std::mem::replace(&mut self.is_stretched, true);
        for quad in self.mapped(transform, draw) {
            let along = if quad.angle == 0.0 {
                Vec2::X
            } else {
                Vec2::from_angle(quad.angle)
            };
            let [across, down] =
                [along, along.perp()].map(|axis| transform.transform_vector2(axis));
            let scale = Vec2::new(across.length(), down.length());
            *quad = Quad {
                center: transform.transform_point2(quad.center),
                half_size: quad.half_size * scale,
                angle: across.to_angle(),
                ..*quad
            };
            quad.form
                .corner_radius()
                .into_iter()
                .for_each(|radius| *quad = quad.rounded(radius * scale.min_element()));
        }
        self.is_stretched = was_stretched;
    }

    /// Whatever `draw` adds has its opacity multiplied by `opacity`; calls nest.
    pub fn faded(&mut self, opacity: f32, draw: impl FnOnce(&mut Self)) {
        let (quads, vertices) = self.added_by(draw);
        let colors = quads
            .iter_mut()
            .map(|quad| &mut quad.color)
            .chain(vertices.iter_mut().map(|vertex| &mut vertex.color));
        colors.for_each(|color| *color = color.faded(opacity));
    }

    pub(super) fn px_per_local_unit(&self) -> f32 {
        let axes = self.world_from_local.matrix2;
        self.camera.px_per_unit * axes.x_axis.length().max(axes.y_axis.length())
    }

    /// Transforms the triangles that `draw` adds, and returns the quads.
    fn mapped(&mut self, transform: Affine2, draw: impl FnOnce(&mut Self)) -> &mut [Quad] {
        let (quads, vertices) = self.added_by(|list| {
            let outer = list.world_from_local;
            list.world_from_local = outer * transform;
            draw(list);
            list.world_from_local = outer;
        });
        vertices
            .iter_mut()
            .for_each(|vertex| vertex.position = transform.transform_point2(vertex.position));
        quads
    }

    fn added_by(&mut self, draw: impl FnOnce(&mut Self)) -> (&mut [Quad], &mut [Vertex]) {
        let (layer, quads, vertices) = (
            self.current_layer(),
            self.canvas.quads.len(),
            self.canvas.vertices.len(),
        );
        let blend = self.blend;
        draw(self);
        self.blend = blend;
        assert!(
            self.current_layer() == layer,
            "choose the layer outside `placed`, `transformed`, `faded` and `sprite`"
        );
        (
            &mut self.canvas.quads[quads..],
            &mut self.canvas.vertices[vertices..],
        )
    }
}
