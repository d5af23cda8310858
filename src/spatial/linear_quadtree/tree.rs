//! A quadtree laid out in arrays, over boxes sorted along a Morton curve.

use std::ops::Range;

use crate::spatial::Aabb;
use crate::spatial::aabb::Entry;
use crate::spatial::axis::Axis;
use crate::spatial::buffers::{reserve_with_headroom, scratch};
use crate::spatial::columns::Columns;
use crate::spatial::counting_sort::offsets_from_counts;

const MAX_LEAF_BOXES: usize = 32;
/// Room is reserved for a node to every this many boxes.
const BOXES_PER_RESERVED_NODE: usize = 6;

/// How many bits of a Morton code each axis has.
const BITS_PER_AXIS: u32 = 11;
/// A thin scene lies in few of the cells of a square, so it needs finer ones.
const THIN_SCENE_BITS_PER_AXIS: u32 = 16;
/// A scene is thin when it is more than this many times as long as it is wide.
const THIN_SCENE_ASPECT: f32 = 32.0;

/// A sort key has a box's id in this many low bits, and its Morton code above them.
const ID_BITS: u32 = 32;
/// How many bits of the code one pass of the radix sort takes.
const DIGIT_BITS: u32 = 11;
/// Fewer keys than this are sorted by comparison.
const MIN_KEYS_FOR_RADIX_SORT: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The smallest box around all the boxes below the node.
    pub bounds: Aabb,
    span: Range<u32>,
    pub is_leaf: bool,
    pub depth: u8,
}

impl Node {
    /// A leaf's rows in [`Tree::columns`], or another node's children in [`Tree::nodes`].
    #[inline(always)]
    pub(super) fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// The root comes first, if there is one. The children of a node lie side by side.
    pub nodes: Vec<Node>,
    /// The boxes, in the order of their Morton codes.
    pub columns: Columns,
    /// The sort key of each row of `columns`.
    keys: Vec<u64>,
    /// The buffer that a pass of the radix sort writes to.
    spare_keys: Vec<u64>,
}

impl Tree {
    /// The position of the root in `nodes`.
    pub(super) const ROOT: usize = 0;

    /// The root node, which an empty tree lacks.
    pub(super) fn root(&self) -> Option<&Node> {
        self.nodes.get(Self::ROOT)
    }

    /// The children of `node`, or the node itself if it is a leaf.
    #[inline]
    pub(super) fn children_or_self<'a>(&'a self, node: &'a Node) -> &'a [Node] {
        if node.is_leaf {
            std::slice::from_ref(node)
        } else {
            &self.nodes[node.span()]
        }
    }

    /// Indexes those of `boxes` that are valid and that `belongs` accepts. Most should lie in
    /// `area`.
    #[inline(always)]
    pub(super) fn build(&mut self, boxes: &[Aabb], area: Aabb, belongs: impl Fn(Aabb) -> bool) {
        let side = area.size().max_element();
        let is_thin = area.size().min_element() * THIN_SCENE_ASPECT < side;
        let bits_per_axis = if is_thin {
            THIN_SCENE_BITS_PER_AXIS
        } else {
            BITS_PER_AXIS
        };
        let x = Axis::new(area.min.x, area.min.x + side, 1 << bits_per_axis);
        let y = Axis::new(area.min.y, area.min.y + side, 1 << bits_per_axis);

        let keys = scratch(&mut self.keys, boxes.len());
        let mut len = 0;
        for (&bounds, id) in boxes.iter().zip(0..) {
            if bounds.is_valid() && belongs(bounds) {
                let code = morton_code(x.cell(bounds.min.x), y.cell(bounds.min.y));
                keys[len] = (u64::from(code) << ID_BITS) | id;
                len += 1;
            }
        }
        self.sort_keys(len, bits_per_axis * 2);
        self.fill_columns(boxes, len);

        self.nodes.clear();
        if len > 0 {
            reserve_with_headroom(&mut self.nodes, len / BOXES_PER_RESERVED_NODE);
            self.nodes.push(Node::default());
            self.build_node(Self::ROOT, 0..len, 0);
        }
    }

    /// Sorts the first `len` keys, whose Morton codes have `code_bits` bits.
    fn sort_keys(&mut self, len: usize, code_bits: u32) {
        if len < MIN_KEYS_FOR_RADIX_SORT {
            self.keys[..len].sort_unstable();
            return;
        }

        for shift in (ID_BITS..ID_BITS + code_bits).step_by(DIGIT_BITS as usize) {
            let digit = |key: u64| (key >> shift) as usize % (1 << DIGIT_BITS);
            let keys = &self.keys[..len];
            let sorted = scratch(&mut self.spare_keys, len);

            let mut cursors = [0; 1 << DIGIT_BITS];
            for &key in keys {
                cursors[digit(key)] += 1;
            }
            offsets_from_counts(&mut cursors);

            for &key in keys {
                sorted[cursors[digit(key)] as usize] = key;
                cursors[digit(key)] += 1;
            }
            std::mem::swap(&mut self.keys, &mut self.spare_keys);
        }
    }

    /// Copies the box of each of the first `len` keys to the key's row.
    #[inline(always)]
    fn fill_columns(&mut self, boxes: &[Aabb], len: usize) {
        self.columns.resize(len);
        let mut set_row = self.columns.setter();
        for (row, &key) in self.keys[..len].iter().enumerate() {
            let id = key as u32;
            let bounds = boxes[id as usize];
            set_row(row, Entry { bounds, id });
        }
    }

    /// Makes the node at `index` hold `rows`, as a leaf or through children that it appends.
    fn build_node(&mut self, index: usize, rows: Range<usize>, depth: u8) {
        if rows.len() <= MAX_LEAF_BOXES {
            let boxes = rows.clone().map(|row| self.columns.get(row).bounds);
            self.nodes[index] = Node {
                bounds: boxes.fold(Aabb::EMPTY, Aabb::union),
                span: rows.start as u32..rows.end as u32,
                is_leaf: true,
                depth,
            };
            return;
        }

        let groups = RowGroups::from_cuts(self.quadrant_cuts(rows));
        let children = self.nodes.len()..self.nodes.len() + groups.len;
        self.nodes.resize(children.end, Node::default());
        for (child, rows) in children.clone().zip(groups.rows) {
            self.build_node(child, rows, depth + 1);
        }

        let child_nodes = &self.nodes[children.clone()];
        let child_bounds = child_nodes.iter().map(|child| child.bounds);
        self.nodes[index] = Node {
            bounds: child_bounds.fold(Aabb::EMPTY, Aabb::union),
            span: children.start as u32..children.end as u32,
            is_leaf: false,
            depth,
        };
    }

    /// Divides `rows` at the coarsest level at which their codes differ. Quadrant `q` gets the rows
    /// `cuts[q]..cuts[q + 1]`, which may be none.
    #[inline]
    fn quadrant_cuts(&self, rows: Range<usize>) -> [usize; 5] {
        let keys = &self.keys[rows.clone()];
        let differing_bits = (keys[0] ^ keys[keys.len() - 1]) >> ID_BITS;
        let Some(highest_bit) = differing_bits.checked_ilog2() else {
            // Boxes with one code cannot be told apart, so any cut is as good.
            let middle = rows.start + rows.len() / 2;
            return [rows.start, middle, rows.end, rows.end, rows.end];
        };

        // Each level has two bits of the code, of which the lower is an even one.
        let shift = ID_BITS + (highest_bit & !1);
        let quadrant_of = |key: u64| (key >> shift) as usize & 0b11;
        let start_of =
            |quadrant| rows.start + keys.partition_point(|&key| quadrant_of(key) < quadrant);
        [rows.start, start_of(1), start_of(2), start_of(3), rows.end]
    }

    /// Visits the node at `index` and those below it, as far as they overlap `region`. It stops and
    /// returns false once `visit` does.
    pub(super) fn visit_nodes(
        &self,
        index: usize,
        region: Aabb,
        visit: &mut impl FnMut(&Node) -> bool,
    ) -> bool {
        let Some(node) = self.nodes.get(index) else {
            return true;
        };
        if !node.bounds.overlaps(region) {
            return true;
        }
        if !visit(node) {
            return false;
        }

        if !node.is_leaf {
            for child in node.span() {
                if !self.visit_nodes(child, region, visit) {
                    return false;
                }
            }
        }
        true
    }
}

/// The rows of each child of a node.
struct RowGroups {
    /// Only the first `len` are in use.
    rows: [Range<usize>; 4],
    len: usize,
}

impl RowGroups {
    /// Groups the quadrants between `cuts`, leaving out empty ones. Neighbouring quadrants that fit
    /// one leaf together share it, which fills the SIMD vectors.
    #[inline]
    fn from_cuts(cuts: [usize; 5]) -> Self {
        let mut rows = [const { 0..0 }; 4];
        let mut len = 0;
        for cut in cuts.windows(2) {
            let quadrant = cut[0]..cut[1];
            if quadrant.is_empty() {
                continue;
            }

            if len > 0 && quadrant.end - rows[len - 1].start <= MAX_LEAF_BOXES {
                rows[len - 1].end = quadrant.end;
            } else {
                rows[len] = quadrant;
                len += 1;
            }
        }
        Self { rows, len }
    }
}

/// Interleaves the bits of a cell's column and row, so that cells which are close mostly have
/// close codes.
#[inline(always)]
fn morton_code(column: usize, row: usize) -> u32 {
    spread_bits(column) | (spread_bits(row) << 1)
}

/// Spreads the low 16 bits over the even positions.
#[inline(always)]
fn spread_bits(value: usize) -> u32 {
    let mut bits = value as u32;
    bits = (bits | (bits << 8)) & 0x00FF_00FF;
    bits = (bits | (bits << 4)) & 0x0F0F_0F0F;
    bits = (bits | (bits << 2)) & 0x3333_3333;
    (bits | (bits << 1)) & 0x5555_5555
}
