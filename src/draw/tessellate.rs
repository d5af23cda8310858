//! Fills and strokes paths as triangles, and keeps track of the paths that take the most.

use lyon_tessellation::math::Point;
use lyon_tessellation::{
    BuffersBuilder, FillOptions, FillTessellator, FillVertex, LineCap, LineJoin, StrokeOptions,
    StrokeTessellator, StrokeVertex, VertexBuffers,
};

use super::path::{MAX_EXTENT, to_vec2};
use super::{DrawList, Paint, Path, Vertex};
use crate::spatial::Aabb;

/// How far a flattened curve may stray from the true one.
const TOLERANCE_PX: f32 = 0.15;
/// At any zoom the tolerance stays within these, in the path's own units.
const MIN_TOLERANCE: f32 = 1e-3;
const MAX_TOLERANCE: f32 = 1e3;
const COSTLIEST_KEPT: usize = 8;

/// What one path added to a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PathCost {
    /// The path's name.
    pub name: &'static str,
    /// How many triangles the path took.
    pub triangles: usize,
    /// Where the path is in the world.
    pub bounds: Aabb,
}

/// The tessellators and their buffers, which are reused from path to path.
#[derive(Default)]
pub(super) struct Tessellators {
    fill: FillTessellator,
    stroke: StrokeTessellator,
    /// The triangles of the path being added. It is empty between paths.
    triangles: VertexBuffers<Point, u32>,
    /// The paths of this picture that took the most triangles, the costliest first.
    pub costliest: Vec<PathCost>,
}

impl Tessellators {
    fn fill(&mut self, path: &Path, options: &FillOptions) {
        if !path.is_valid {
            return;
        }
        let position = |vertex: FillVertex<'_>| vertex.position();
        let mut output = BuffersBuilder::new(&mut self.triangles, position);
        // A path that cannot be tessellated leaves no triangles.
        let _ = self.fill.tessellate(path.events(), options, &mut output);
    }

    fn stroke(&mut self, path: &Path, options: &StrokeOptions) {
        if !path.is_valid {
            return;
        }
        let position = |vertex: StrokeVertex<'_, '_>| vertex.position();
        let mut output = BuffersBuilder::new(&mut self.triangles, position);
        // A path that cannot be tessellated leaves no triangles.
        let _ = self.stroke.tessellate(path.events(), options, &mut output);
    }

    /// Keeps `cost` if it is among the costliest.
    fn record(&mut self, cost: PathCost) {
        let rank = self
            .costliest
            .partition_point(|other| other.triangles >= cost.triangles);
        self.costliest.insert(rank, cost);
        self.costliest.truncate(COSTLIEST_KEPT);
    }
}

impl DrawList {
    /// Fills the inside of a path.
    pub fn fill<'a>(&mut self, path: &Path, paint: impl Into<Paint<'a>>) {
        let options = FillOptions::non_zero().with_tolerance(self.tolerance());
        self.tessellators.fill(path, &options);
        self.add_tessellated(path.name, &paint.into());
    }

    /// Draws a line of `width` along a path, with round ends and corners.
    pub fn stroke<'a>(&mut self, path: &Path, width: f32, paint: impl Into<Paint<'a>>) {
        // A width that is negative, NaN or absurdly large counts as none.
        let width = if width < MAX_EXTENT {
            width.max(0.0)
        } else {
            0.0
        };
        let options = StrokeOptions::tolerance(self.tolerance())
            .with_line_width(width)
            .with_line_cap(LineCap::Round)
            .with_line_join(LineJoin::Round);
        self.tessellators.stroke(path, &options);
        self.add_tessellated(path.name, &paint.into());
    }

    /// The paths of this picture that took the most triangles.
    pub(crate) fn costliest_paths(&self) -> &[PathCost] {
        &self.tessellators.costliest
    }

    /// How far a flattened curve may stray from the true one, in the path's own units.
    fn tolerance(&self) -> f32 {
        (TOLERANCE_PX / self.px_per_local_unit()).clamp(MIN_TOLERANCE, MAX_TOLERANCE)
    }

    /// Moves the triangles that a tessellator has just made onto the layer, filled with `paint`.
    fn add_tessellated(&mut self, name: &'static str, paint: &Paint<'_>) {
        let paint = self.resolve_paint(paint);
        // The buffers are taken out while the list is added to, and then put back for reuse.
        let mut triangles = std::mem::take(&mut self.tessellators.triangles);
        let triangle_count = triangles.indices.len() / 3;

        // The bounds are gathered in the same pass that makes the vertices.
        let world_from_local = self.world_from_local;
        let mut bounds = Aabb::EMPTY;
        let vertices = triangles.vertices.drain(..).map(|at| {
            let position = to_vec2(at);
            let in_world = world_from_local.transform_point2(position);
            bounds = bounds.union(Aabb::new(in_world, in_world));
            Vertex {
                position,
                texel: paint.texel_from_local.transform_point2(position),
                color: paint.color,
            }
        });
        self.add_triangles(paint.image, vertices, triangles.indices.drain(..));
        self.canvas.has_hard_edges = true;

        self.tessellators.triangles = triangles;
        self.tessellators.record(PathCost {
            name,
            triangles: triangle_count,
            bounds,
        });
    }
}
