//! The rows of the tree of functions that are unfolded.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::profile::{Callers, Function, FunctionId};
use crate::ui::state::SampleView;

/// A top-down tree starts unfolded along the calls that hold this share of the samples.
const UNFOLDED_SHARE: f64 = 0.15;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// Each function, and under it those that call it.
    #[default]
    BottomUp,
    /// The outermost functions, and under each those that it calls.
    TopDown,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    SelfShare,
    TotalShare,
    Name,
}

/// Identifies a row by its chain of functions, so that it stays unfolded when new samples come.
pub(super) type RowKey = u64;

pub(super) struct Row {
    pub key: RowKey,
    pub function: FunctionId,
    pub depth: usize,
    pub self_weight: f64,
    /// A caller in a bottom-up tree has none: its weight is the part of the top row's that it leads to.
    pub total_weight: Option<f64>,
    /// `None` for a row with nothing under it.
    pub is_unfolded: Option<bool>,
}

/// All that decides which rows there are.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Layout {
    pub direction: Direction,
    pub order: Order,
    /// In lower case.
    pub search: String,
    /// The rows that the user has folded or unfolded.
    pub toggled: FxHashSet<RowKey>,
}

pub(super) fn is_found(function: &Function, search: &str) -> bool {
    let has_it = |text: &str| text.to_lowercase().contains(search);
    search.is_empty() || has_it(&function.name) || function.file.as_deref().is_some_and(has_it)
}

impl Layout {
    pub(super) fn rows(&self, view: &SampleView) -> Vec<Row> {
        let mut rows = Vec::new();
        match self.direction {
            Direction::BottomUp => self.add_functions(view, &mut rows),
            Direction::TopDown => {
                for node in self.top_down_roots(view) {
                    self.add_call(view, node, node_key(view, node), 0, &mut rows);
                }
            }
        }
        rows
    }

    fn add_functions(&self, view: &SampleView, rows: &mut Vec<Row>) {
        let functions = &view.totals.functions;
        let mut ids: Vec<FunctionId> = (0..functions.len()).collect();
        ids.retain(|&id| is_found(&functions[id], &self.search));
        ids.sort_by(|&a, &b| {
            let by_total = view.functions[b].total.total_cmp(&view.functions[a].total);
            match self.order {
                Order::SelfShare => view.functions[b]
                    .own
                    .total_cmp(&view.functions[a].own)
                    .then(by_total),
                Order::TotalShare => by_total,
                Order::Name => functions[a].name.cmp(&functions[b].name),
            }
        });

        for function in ids {
            let weight = view.functions[function];
            let key = FxBuildHasher.hash_one(&functions[function]);
            let is_unfolded = self.toggled.contains(&key);
            rows.push(Row {
                key,
                function,
                depth: 0,
                self_weight: weight.own,
                total_weight: Some(weight.total),
                is_unfolded: (weight.own > 0.0).then_some(is_unfolded),
            });
            if is_unfolded {
                let callers = view.tree.callers_of(&view.tree.innermost(function));
                self.add_callers(view, &callers, key, 1, rows);
            }
        }
    }

    fn add_callers(
        &self,
        view: &SampleView,
        callers: &[Callers],
        key_above: RowKey,
        depth: usize,
        rows: &mut Vec<Row>,
    ) {
        for caller in callers {
            let key = FxBuildHasher.hash_one((key_above, &view.totals.functions[caller.function]));
            let next = view.tree.callers_of(caller);
            // A chain without a choice in it is shown whole.
            let is_unfolded = self.toggled.contains(&key) != (callers.len() == 1);
            rows.push(Row {
                key,
                function: caller.function,
                depth,
                self_weight: caller.weight,
                total_weight: None,
                is_unfolded: (!next.is_empty()).then_some(is_unfolded),
            });
            if is_unfolded {
                self.add_callers(view, &next, key, depth + 1, rows);
            }
        }
    }

    /// The outermost calls that the search finds.
    fn top_down_roots(&self, view: &SampleView) -> Vec<usize> {
        let mut roots = Vec::new();
        let mut waiting = view.tree.roots.clone();
        while let Some(position) = waiting.pop() {
            let node = &view.tree.nodes[position];
            if is_found(&view.totals.functions[node.function], &self.search) {
                roots.push(position);
            } else {
                waiting.extend(&node.callees);
            }
        }
        self.sort_calls(view, &mut roots);
        roots
    }

    fn sort_calls(&self, view: &SampleView, nodes: &mut [usize]) {
        nodes.sort_by(|&a, &b| {
            let a = &view.tree.nodes[a];
            let b = &view.tree.nodes[b];
            let functions = &view.totals.functions;
            match self.order {
                Order::SelfShare => b.weight.own.total_cmp(&a.weight.own),
                Order::TotalShare => b.weight.total.total_cmp(&a.weight.total),
                Order::Name => functions[a.function].name.cmp(&functions[b.function].name),
            }
        });
    }

    fn add_call(
        &self,
        view: &SampleView,
        position: usize,
        key: RowKey,
        depth: usize,
        rows: &mut Vec<Row>,
    ) {
        let node = &view.tree.nodes[position];
        let starts_unfolded = view.totals.share(node.weight.total) >= UNFOLDED_SHARE;
        let is_unfolded = self.toggled.contains(&key) != starts_unfolded;
        rows.push(Row {
            key,
            function: node.function,
            depth,
            self_weight: node.weight.own,
            total_weight: Some(node.weight.total),
            is_unfolded: (!node.callees.is_empty()).then_some(is_unfolded),
        });
        if is_unfolded {
            let mut callees = node.callees.clone();
            self.sort_calls(view, &mut callees);
            for callee in callees {
                self.add_call(view, callee, node_key(view, callee), depth + 1, rows);
            }
        }
    }
}

fn node_key(view: &SampleView, position: usize) -> RowKey {
    let mut key = FxBuildHasher.hash_one(Direction::TopDown);
    for position in std::iter::successors(Some(position), |&node| view.tree.nodes[node].caller) {
        let function = &view.totals.functions[view.tree.nodes[position].function];
        key = FxBuildHasher.hash_one((key, function));
    }
    key
}
