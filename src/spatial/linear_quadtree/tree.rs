//! A quadtree laid out in arrays, over boxes sorted along a Morton curve.

use std::ops::Range;

use crate::spatial::Aabb;
use crate::spatial::aabb::Entry;
use crate::spatial::buffers::{reserve_with_headroom, scratch};
use crate::spatial::columns::Columns;
use crate::spatial::extent::{Axis, offsets_from_counts};

pub(super) const LEAF_BOXES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Node {
    /// Tight around the boxes below.
    pub bounds: Aabb,
    /// A leaf's rows, or another node's children.
    span: Range<u32>,
    pub is_leaf: bool,
    pub depth: u8,
}

impl Node {
    #[inline(always)]
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// The root comes first, if there is one.
    pub nodes: Vec<Node>,
    pub columns: Columns,
    /// The Morton code above the box's index.
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
}

/// Spreads the low 16 bits over the even positions.
#[inline(always)]
fn spread(value: usize) -> u32 {
    let steps = [
        (8, 0x00FF_00FF),
        (4, 0x0F0F_0F0F),
        (2, 0x3333_3333),
        (1, 0x5555_5555),
    ];
    steps.into_iter().fold(value as u32, |bits, (shift, mask)| {
        (bits | bits << shift) & mask
    })
}

impl Tree {
    /// Indexes those of `boxes` that are valid and that `belongs` accepts.
    #[inline(always)]
    pub fn build(&mut self, boxes: &[Aabb], area: Aabb, belongs: impl Fn(Aabb) -> bool) {
        const BITS_PER_AXIS: u32 = 11;
        let side = area.size().max_element();
        // A thin scene spends its bits along its length.
        let cells = if area.size().min_element() * 32.0 < side {
            1 << 16
        } else {
            1 << BITS_PER_AXIS
        };
        let (x, y) = (
            Axis::new(area.min.x, area.min.x + side, cells),
            Axis::new(area.min.y, area.min.y + side, cells),
        );
        let keys = scratch(&mut self.keys, boxes.len());
        let mut len = 0;
        for (&bounds, index) in boxes.iter().zip(0..) {
            if bounds.is_valid() && belongs(bounds) {
                keys[len] =
                    u64::from(spread(x.cell(bounds.min.x)) | spread(y.cell(bounds.min.y)) << 1)
                        << 32
                        | index;
                len += 1;
            }
        }
        self.sort_keys(len, cells.ilog2() * 2);
        self.columns.resize(len);
        let mut set = self.columns.setter();
        self.keys[..len]
            .iter()
            .enumerate()
            .for_each(move |(row, &key)| {
                set(
                    row,
                    Entry {
                        bounds: boxes[key as u32 as usize],
                        id: key as u32,
                    },
                )
            });
        self.nodes.clear();
        if len > 0 {
            reserve_with_headroom(&mut self.nodes, len / 6);
            self.nodes.push(Node::default());
            self.split(0, 0..len, 0);
        }
    }

    fn sort_keys(&mut self, len: usize, code_bits: u32) {
        const DIGIT_BITS: u32 = 11;
        if len < 256 {
            return self.keys[..len].sort_unstable();
        }
        for shift in (32..32 + code_bits).step_by(DIGIT_BITS as usize) {
            let digit = |key: u64| (key >> shift) as usize % (1 << DIGIT_BITS);
            let (keys, sorted) = (&self.keys[..len], scratch(&mut self.spare_keys, len));
            let mut cursors = [0; 1 << DIGIT_BITS];
            keys.iter().for_each(|&key| cursors[digit(key)] += 1);
            offsets_from_counts(&mut cursors);
            for &key in keys {
                sorted[cursors[digit(key)] as usize] = key;
                cursors[digit(key)] += 1;
            }
            std::mem::swap(&mut self.keys, &mut self.spare_keys);
        }
    }

    fn split(&mut self, node: usize, rows: Range<usize>, depth: u8) {
        if rows.len() <= LEAF_BOXES {
            let bounds = rows
                .clone()
                .map(|row| self.columns.get(row).bounds)
                .fold(Aabb::EMPTY, Aabb::union);
            self.nodes[node] = Node {
                bounds,
                span: rows.start as u32..rows.end as u32,
                is_leaf: true,
                depth,
            };
            return;
        }
        let keys = &self.keys[rows.clone()];
        let mut cuts = [rows.start, rows.end, rows.end, rows.end, rows.end];
        match ((keys[0] ^ keys[keys.len() - 1]) >> 32).checked_ilog2() {
            Some(bit) => {
                let quadrant = |key: u64| (key >> (32 + (bit & !1))) as usize & 3;
                for (next, cut) in cuts.iter_mut().enumerate().take(4).skip(1) {
                    *cut = rows.start + keys.partition_point(|&key| quadrant(key) < next);
                }
            }
            // Boxes with one code cannot be told apart, so any cut is as good.
            None => cuts[1] = rows.start + rows.len() / 2,
        }
        // Neighbouring quadrants that fit one leaf together share it, which fills the vectors.
        let mut groups = [const { 0..0 }; 4];
        let mut count = 0_usize;
        for quadrant in cuts.windows(2).filter(|cut| cut[0] < cut[1]) {
            match count.checked_sub(1).map(|last| &mut groups[last]) {
                Some(last) if quadrant[1] - last.start <= LEAF_BOXES => last.end = quadrant[1],
                _ => (groups[count], count) = (quadrant[0]..quadrant[1], count + 1),
            }
        }
        let first = self.nodes.len();
        self.nodes.resize(first + count, Node::default());
        for (child, rows) in (first..first + count).zip(groups) {
            self.split(child, rows, depth + 1);
        }
        let bounds = self.nodes[first..first + count]
            .iter()
            .map(|child| child.bounds)
            .fold(Aabb::EMPTY, Aabb::union);
        self.nodes[node] = Node {
            bounds,
            span: first as u32..(first + count) as u32,
            is_leaf: false,
            depth,
        };
    }

    /// Visits the nodes that overlap `region`, until `visit` returns false.
    pub fn walk(&self, node: usize, region: Aabb, visit: &mut impl FnMut(&Node) -> bool) -> bool {
        let Some(node) = self
            .nodes
            .get(node)
            .filter(|node| node.bounds.overlaps(region))
        else {
            return true;
        };
        visit(node) && (node.is_leaf || node.span().all(|child| self.walk(child, region, visit)))
    }
}
