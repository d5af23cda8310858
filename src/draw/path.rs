//! Paths of lines, curves and arcs.

use glam::Vec2;
use lyon_tessellation::geom;
use lyon_tessellation::math::{Angle, Point, point, vector};
use lyon_tessellation::path::PathEvent;

use crate::spatial::Aabb;

/// A coordinate or a width as large as this is taken for a mistake.
pub(super) const MAX_EXTENT: f32 = 1e9;

/// An outline of any shape: concave, with holes, or crossing itself. Where parts wind the same
/// way they are all filled, and a part that winds the other way cuts a hole.
#[derive(Clone, Debug)]
#[must_use]
pub struct Path {
    pub(super) name: &'static str,
    events: Vec<PathEvent>,
    open_part: Option<OpenPart>,
    /// Whether no point is NaN or absurdly far away. Otherwise the path draws nothing.
    pub(super) is_valid: bool,
}

/// The part of a path that is being drawn, by its first and its latest point.
#[derive(Clone, Copy, Debug)]
struct OpenPart {
    first: Point,
    last: Point,
}

impl OpenPart {
    /// The event that ends the part where it is.
    fn end(self) -> PathEvent {
        let Self { first, last } = self;
        PathEvent::End {
            last,
            first,
            close: false,
        }
    }

    /// The event that ends the part with a line back to its first point.
    fn close(self) -> PathEvent {
        let Self { first, last } = self;
        PathEvent::End {
            last,
            first,
            close: true,
        }
    }
}

pub(super) fn to_vec2(at: Point) -> Vec2 {
    Vec2::new(at.x, at.y)
}

impl Path {
    /// An empty path. The workbench lists the costliest by this name.
    pub fn named(name: &'static str) -> Self {
        Self {
            name,
            events: Vec::new(),
            open_part: None,
            is_valid: true,
        }
    }

    /// Begins a new part at `at`.
    pub fn move_to(mut self, at: Vec2) -> Self {
        self.end_part();
        self.begin_part(at);
        self
    }

    /// Adds a straight line to `to`. With no part begun, it begins one there.
    pub fn line_to(mut self, to: Vec2) -> Self {
        self.add_segment([to], |from, [to]| PathEvent::Line { from, to });
        self
    }

    /// Adds a quadratic Bézier curve.
    pub fn quadratic_to(mut self, control: Vec2, to: Vec2) -> Self {
        let event = |from, [ctrl, to]: [Point; 2]| PathEvent::Quadratic { from, ctrl, to };
        self.add_segment([control, to], event);
        self
    }

    /// Adds a cubic Bézier curve, with the control points `first` and `second`.
    pub fn cubic_to(mut self, first: Vec2, second: Vec2, to: Vec2) -> Self {
        self.add_cubic([first, second, to]);
        self
    }

    /// Adds a line to the start of an arc, and the arc, through `sweep` radians clockwise.
    pub fn arc(self, center: Vec2, radius: f32, from_angle: f32, sweep: f32) -> Self {
        let mut path = self.line_to(center + Vec2::from_angle(from_angle) * radius);
        if !sweep.is_finite() {
            return path;
        }

        let arc = geom::Arc {
            center: point(center.x, center.y),
            radii: vector(radius, radius),
            start_angle: Angle::radians(from_angle),
            sweep_angle: Angle::radians(sweep),
            x_rotation: Angle::zero(),
        };
        arc.for_each_cubic_bezier(&mut |curve| {
            path.add_cubic([curve.ctrl1, curve.ctrl2, curve.to].map(to_vec2));
        });
        path
    }

    /// Adds a closed part through `corners`.
    pub fn polygon(mut self, corners: impl IntoIterator<Item = Vec2>) -> Self {
        self.end_part();
        for corner in corners {
            self = self.line_to(corner);
        }
        self.close()
    }

    /// Adds a closed, clockwise part round a box.
    pub fn rect(self, Aabb { min, max }: Aabb) -> Self {
        self.polygon([min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)])
    }

    /// Joins the end of the part being drawn to its start.
    pub fn close(mut self) -> Self {
        if let Some(part) = self.open_part.take() {
            self.events.push(part.close());
        }
        self
    }

    fn begin_part(&mut self, at: Vec2) {
        let at = self.check_point(at);
        self.events.push(PathEvent::Begin { at });
        self.open_part = Some(OpenPart {
            first: at,
            last: at,
        });
    }

    /// Ends the part being drawn, if there is one, without closing it.
    fn end_part(&mut self) {
        if let Some(part) = self.open_part.take() {
            self.events.push(part.end());
        }
    }

    /// Converts a point for the tessellator, and marks the path as invalid if the point is.
    fn check_point(&mut self, at: Vec2) -> Point {
        self.is_valid &= at.abs().cmplt(Vec2::splat(MAX_EXTENT)).all();
        point(at.x, at.y)
    }

    /// Adds a cubic curve, given by its two control points and its end.
    fn add_cubic(&mut self, points: [Vec2; 3]) {
        self.add_segment(points, |from, [ctrl1, ctrl2, to]| PathEvent::Cubic {
            from,
            ctrl1,
            ctrl2,
            to,
        });
    }

    /// Adds the segment that `event` makes from the latest point and `points`, of which the last
    /// is its end. With no part begun, it only begins one at that end.
    fn add_segment<const N: usize>(
        &mut self,
        points: [Vec2; N],
        event: fn(Point, [Point; N]) -> PathEvent,
    ) {
        let Some(part) = self.open_part else {
            self.begin_part(points[N - 1]);
            return;
        };

        let points = points.map(|at| self.check_point(at));
        self.events.push(event(part.last, points));
        self.open_part = Some(OpenPart {
            first: part.first,
            last: points[N - 1],
        });
    }

    /// The path as the tessellator reads it, with its last part ended.
    pub(super) fn events(&self) -> impl Iterator<Item = PathEvent> {
        let last_end = self.open_part.map(OpenPart::end);
        self.events.iter().copied().chain(last_end)
    }
}
