//! Axis-aligned boxes, alone and with the id under which an index holds them.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// An axis-aligned box, edges included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Aabb {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Aabb {
    /// The box that holds nothing. A union with it changes nothing.
    pub const EMPTY: Self = Self::new(Vec2::INFINITY, Vec2::NEG_INFINITY);
    /// The whole plane.
    pub const EVERYTHING: Self = Self::new(Vec2::NEG_INFINITY, Vec2::INFINITY);

    /// The box between two corners.
    #[inline]
    pub const fn new(min: Vec2, max: Vec2) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_size` each way from `center`.
    #[inline]
    pub fn around(center: Vec2, half_size: Vec2) -> Self {
        Self::new(center - half_size, center + half_size)
    }

    /// The middle of the box.
    #[inline]
    pub fn center(self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    /// The width and height of the box.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Whether the box can overlap anything. One that is inside out or has a NaN cannot.
    #[inline]
    pub fn is_valid(self) -> bool {
        (self.min.x <= self.max.x) & (self.min.y <= self.max.y)
    }

    /// Whether two valid boxes share a point.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// Whether all of `other` is inside this box.
    #[inline]
    pub fn encloses(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    /// Whether `point` is inside this box.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.encloses(Self::new(point, point))
    }

    /// The smallest box that encloses both this box and `other`.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// What both boxes cover; invalid if they do not overlap.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    /// The box with `margin` added on every side.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }
}

impl From<[f32; 4]> for Aabb {
    /// Makes a box from `[min_x, min_y, max_x, max_y]`.
    fn from(edges: [f32; 4]) -> Self {
        bytemuck::cast(edges)
    }
}

/// A box with its position in the caller's slice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub bounds: Aabb,
    pub id: u32,
}

impl Entry {
    /// Whether a query for `region`, which may be invalid, finds this box.
    #[inline]
    pub(super) fn is_in(&self, region: Aabb) -> bool {
        region.is_valid() & self.bounds.overlaps(region)
    }
}

/// The boxes that can overlap anything.
#[inline]
pub(super) fn valid_entries(boxes: &[Aabb]) -> impl Iterator<Item = Entry> + Clone {
    boxes
        .iter()
        .zip(0..)
        .map(|(&bounds, id)| Entry { bounds, id })
        .filter(|entry| entry.bounds.is_valid())
}

/// Appends the ids of those `entries` that a query for `region` finds.
#[inline]
pub(super) fn append_ids_in(entries: &[Entry], region: Aabb, found: &mut Vec<u32>) {
    let overlapping = entries.iter().filter(|entry| entry.is_in(region));
    found.extend(overlapping.map(|entry| entry.id));
}
