//! Walks two trees together to find the pairs of boxes between them.

use fearless_simd::{Simd, prelude::*};

use super::tree::{Node, Tree};
use crate::spatial::columns::with_simd;
use crate::spatial::sink::Sink;

/// A pair of nodes this deep is a task. The tasks are dealt to the threads in turn.
const TASK_DEPTH: u8 = 3;

/// Two trees, or one twice, walked together by one thread.
pub(super) struct Walk<'a> {
    first_tree: &'a Tree,
    second_tree: &'a Tree,
    thread: usize,
    threads: usize,
    /// Counts the tasks, which every thread meets in the same order.
    tasks_met: usize,
}

/// Who works on a pair of nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// The pair is above the tasks, so every thread passes through it.
    EveryThread,
    /// The pair is within a task that was dealt to this thread.
    ThisThread,
}

impl Walk<'_> {
    /// Appends one thread's share of the pairs between two trees to `sink`.
    pub(super) fn run(
        first_tree: &Tree,
        second_tree: &Tree,
        thread: usize,
        threads: usize,
        sink: &mut Sink,
    ) {
        let (Some(first), Some(second)) = (first_tree.root(), second_tree.root()) else {
            return;
        };
        let mut walk = Walk {
            first_tree,
            second_tree,
            thread,
            threads,
            tasks_met: 0,
        };
        walk.descend(first, second, Owner::EveryThread, sink);
    }

    /// Finds the pairs between the boxes below a node of each tree.
    fn descend(&mut self, first: &Node, second: &Node, mut owner: Owner, sink: &mut Sink) {
        let both_leaves = first.is_leaf && second.is_leaf;
        let is_task = owner == Owner::EveryThread
            && (both_leaves || first.depth.max(second.depth) >= TASK_DEPTH);
        if is_task {
            self.tasks_met += 1;
            if self.tasks_met % self.threads != self.thread {
                return;
            }
            owner = Owner::ThisThread;
        }

        if both_leaves {
            with_simd!(simd => self.test_leaves(simd, first, second, sink));
            return;
        }
        if sink.should_stop() {
            return;
        }

        let first_children = self.first_tree.children_or_self(first);
        let second_children = self.second_tree.children_or_self(second);
        for (index, child) in first_children.iter().enumerate() {
            // A node that is walked against itself must meet each pair of its children only once.
            let partners = if std::ptr::eq(first, second) {
                &second_children[index..]
            } else {
                second_children
            };

            // Gathering the overlaps first, a bit each, spares a branch that cannot be predicted.
            let mut hits = 0_u32;
            for (bit, partner) in partners.iter().enumerate() {
                hits |= u32::from(child.bounds.overlaps(partner.bounds)) << bit;
            }
            while hits != 0 {
                let partner = &partners[hits.trailing_zeros() as usize];
                self.descend(child, partner, owner, sink);
                hits &= hits - 1;
            }
        }
    }

    /// Finds the pairs between the boxes of a leaf of each tree.
    #[inline(always)]
    fn test_leaves<S: Simd>(&self, simd: S, first: &Node, second: &Node, sink: &mut Sink) {
        let boxes = &self.first_tree.columns;
        let probes = &self.second_tree.columns;
        let rows = first.span();
        let probe_rows = second.span();
        let mut out = sink.writer();

        if std::ptr::eq(first, second) {
            for row in probe_rows {
                boxes.scan(simd, boxes.get(row), row + 1..rows.end, &mut out);
            }
            return;
        }

        // Only the probes that overlap the first leaf are worth a scan. Each has a bit here.
        let mut near_probes = 0;
        for start in probe_rows.clone().step_by(S::f32s::LEN) {
            let overlaps = probes.overlapping(simd, first.bounds, start, probe_rows.end);
            near_probes |= overlaps.to_bitmask() << (start - probe_rows.start);
        }
        while near_probes != 0 {
            let probe = probes.get(probe_rows.start + near_probes.trailing_zeros() as usize);
            boxes.scan(simd, probe, rows.clone(), &mut out);
            near_probes &= near_probes - 1;
        }
    }
}
