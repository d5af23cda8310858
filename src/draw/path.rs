//! Paths of lines, curves and arcs, filled or stroked as triangles.

use glam::Vec2;
use lyon_tessellation::math::{Angle, Point, point, vector};
use lyon_tessellation::path::PathEvent;
use lyon_tessellation::{
    BuffersBuilder, FillOptions, FillTessellator, FillVertex, LineCap, LineJoin, StrokeOptions,
    StrokeTessellator, StrokeVertex, VertexBuffers, geom,
};

use super::{DrawList, Paint, Vertex};
use crate::spatial::Aabb;

/// How far a flattened curve may stray from the true one.
const TOLERANCE_PX: f32 = 0.15;
const COSTLIEST_KEPT: usize = 8;

/// An outline of any shape: concave, with holes, or crossing itself. Where parts wind the same
/// way they are all filled, and a part that winds the other way cuts a hole.
#[derive(Clone, Debug)]
#[must_use]
pub struct Path {
    name: &'static str,
    events: Vec<PathEvent>,
    /// The first and the latest point of the part being drawn.
    open: Option<(Point, Point)>,
    is_finite: bool,
}

/// What one path added to a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathCost {
    /// The path's name.
    pub name: &'static str,
    /// Its triangles.
    pub triangles: usize,
    /// Where it is in the world.
    pub bounds: Aabb,
}

#[derive(Default)]
pub(super) struct Tessellators {
    fill: FillTessellator,
    stroke: StrokeTessellator,
    triangles: VertexBuffers<Point, u32>,
    /// The most triangles first.
    pub costliest: Vec<PathCost>,
}

impl Path {
    /// An empty path. The workbench lists the costliest by this name.
    pub fn named(name: &'static str) -> Self {
        Self {
            name,
            events: Vec::new(),
            open: None,
            is_finite: true,
        }
    }

    /// Begins a new part at `at`.
    pub fn move_to(mut self, at: Vec2) -> Self {
        self.events.extend(self.end(false));
        let at = self.checked(at);
        self.events.push(PathEvent::Begin { at });
        Self {
            open: Some((at, at)),
            ..self
        }
    }

    /// A straight line, or with no part begun, a beginning.
    pub fn line_to(self, to: Vec2) -> Self {
        self.segment([to], |from, [to]| PathEvent::Line { from, to })
    }

    /// A quadratic Bézier curve.
    pub fn quadratic_to(self, control: Vec2, to: Vec2) -> Self {
        self.segment([control, to], |from, [ctrl, to]| PathEvent::Quadratic {
            from,
            ctrl,
            to,
        })
    }

    /// A cubic Bézier curve.
    pub fn cubic_to(self, first: Vec2, second: Vec2, to: Vec2) -> Self {
        self.segment([first, second, to], |from, [ctrl1, ctrl2, to]| {
            PathEvent::Cubic {
                from,
                ctrl1,
                ctrl2,
                to,
            }
        })
    }

    /// A line to the start of an arc, and the arc, through `sweep` radians clockwise.
    pub fn arc(self, center: Vec2, radius: f32, from_angle: f32, sweep: f32) -> Self {
        let mut path = Some(self.line_to(center + Vec2::from_angle(from_angle) * radius));
        let [start_angle, sweep_angle, x_rotation] = [from_angle, sweep, 0.0].map(Angle::radians);
        let arc = geom::Arc {
            center: point(center.x, center.y),
            radii: vector(radius, radius),
            start_angle,
            sweep_angle,
            x_rotation,
        };
        if sweep.is_finite() {
            arc.for_each_cubic_bezier(&mut |curve| {
                let [first, second, to] =
                    [curve.ctrl1, curve.ctrl2, curve.to].map(|at| Vec2::new(at.x, at.y));
                path = path.take().map(|path| path.cubic_to(first, second, to));
            });
        }
        path.expect("it is put back after each curve")
    }

    /// A closed part through `corners`.
    pub fn polygon(mut self, corners: impl IntoIterator<Item = Vec2>) -> Self {
        self.events.extend(self.end(false));
        corners
            .into_iter()
            .fold(Self { open: None, ..self }, Self::line_to)
            .close()
    }

    /// A closed, clockwise part round a box.
    pub fn rect(self, Aabb { min, max }: Aabb) -> Self {
        self.polygon([min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)])
    }

    /// Joins the part's end to its start.
    pub fn close(mut self) -> Self {
        self.events.extend(self.end(true));
        Self { open: None, ..self }
    }

    fn end(&self, close: bool) -> Option<PathEvent> {
        self.open
            .map(|(first, last)| PathEvent::End { last, first, close })
    }

    fn checked(&mut self, at: Vec2) -> Point {
        self.is_finite &= at.abs().cmplt(Vec2::splat(1e9)).all();
        point(at.x, at.y)
    }

    fn segment<const N: usize>(
        mut self,
        points: [Vec2; N],
        event: fn(Point, [Point; N]) -> PathEvent,
    ) -> Self {
        let Some((first, from)) = self.open else {
            return self.move_to(points[N - 1]);
        };
        let points = points.map(|at| self.checked(at));
        self.events.push(event(from, points));
        Self {
            open: Some((first, points[N - 1])),
            ..self
        }
    }

    /// Nothing, if a point is NaN or absurdly far away.
    fn events(&self) -> impl Iterator<Item = PathEvent> {
        self.events
            .iter()
            .copied()
            .chain(self.end(false))
            .filter(|_| self.is_finite)
    }
}

impl DrawList {
    /// Fills the inside of a path.
    pub fn fill<'a>(&mut self, path: &Path, paint: impl Into<Paint<'a>>) {
        let (options, tools) = (
            FillOptions::non_zero().with_tolerance(self.tolerance()),
            &mut self.paths,
        );
        let mut output = BuffersBuilder::new(&mut tools.triangles, |vertex: FillVertex<'_>| {
            vertex.position()
        });
        // A path that cannot be tessellated leaves no triangles.
        let _ = tools.fill.tessellate(path.events(), &options, &mut output);
        self.add_tessellated(path.name, &paint.into());
    }

    /// Draws a line of `width` along a path, with round ends and corners.
    pub fn stroke<'a>(&mut self, path: &Path, width: f32, paint: impl Into<Paint<'a>>) {
        let options = StrokeOptions::tolerance(self.tolerance()).with_line_width(if width < 1e9 {
            width.max(0.0)
        } else {
            0.0
        });
        let (options, tools) = (
            options
                .with_line_cap(LineCap::Round)
                .with_line_join(LineJoin::Round),
            &mut self.paths,
        );
        let mut output =
            BuffersBuilder::new(&mut tools.triangles, |vertex: StrokeVertex<'_, '_>| {
                vertex.position()
            });
        let _ = tools
            .stroke
            .tessellate(path.events(), &options, &mut output);
        self.add_tessellated(path.name, &paint.into());
    }

    /// The paths of this picture that took the most triangles.
    pub fn costliest_paths(&self) -> &[PathCost] {
        &self.paths.costliest
    }

    fn tolerance(&self) -> f32 {
        (TOLERANCE_PX / self.px_per_local_unit()).clamp(1e-3, 1e3)
    }

    fn add_tessellated(&mut self, name: &'static str, paint: &Paint<'_>) {
        let (image, texel_from_local, color) = self.resolve(paint);
        let (mut triangles, mut bounds, world_from_local) = (
            std::mem::take(&mut self.paths.triangles),
            Aabb::EMPTY,
            self.world_from_local,
        );
        let vertices = triangles.vertices.drain(..).map(|at| {
            let position = Vec2::new(at.x, at.y);
            let world = world_from_local.transform_point2(position);
            bounds = bounds.union(Aabb::new(world, world));
            Vertex {
                position,
                texel: texel_from_local.transform_point2(position),
                color,
            }
        });
        let count = triangles.indices.len() / 3;
        self.add_triangles(image, vertices, triangles.indices.drain(..));
        self.canvas.has_hard_edges = true;
        let costliest = &mut self.paths.costliest;
        costliest.insert(
            costliest.partition_point(|cost| cost.triangles >= count),
            PathCost {
                name,
                triangles: count,
                bounds,
            },
        );
        costliest.truncate(COSTLIEST_KEPT);
        self.paths.triangles = triangles;
    }
}
