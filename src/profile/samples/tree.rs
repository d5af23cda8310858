//! Samples as a tree of calls, to be read from the outermost function in, or the other way round.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{FunctionId, StackTotals, Weight};

/// A function, as called through one chain of callers.
pub(crate) struct CallNode {
    pub function: FunctionId,
    pub caller: Option<usize>,
    /// The positions of the nodes that it calls, the heaviest first.
    pub callees: Vec<usize>,
    pub weight: Weight,
}

/// Stacks that differ only in their lines are one node. Each node comes after its caller.
#[derive(Default)]
pub(crate) struct CallTree {
    pub nodes: Vec<CallNode>,
    /// The positions of the outermost nodes, the heaviest first.
    pub roots: Vec<usize>,
}

/// A function as the caller of what is below it in a bottom-up tree.
pub(crate) struct Callers {
    pub function: FunctionId,
    pub weight: f64,
    /// Each node of the function, with the weight of the innermost function's samples under it.
    nodes: Vec<(usize, f64)>,
}

impl CallTree {
    pub(crate) fn of(totals: &StackTotals) -> Self {
        let mut tree = Self::default();
        let mut by_caller_and_function = FxHashMap::default();
        let mut node_of_place: Vec<usize> = Vec::with_capacity(totals.places.len());
        for place in &totals.places {
            let caller = place.caller.map(|caller| node_of_place[caller]);
            let position = *by_caller_and_function
                .entry((caller, place.function))
                .or_insert_with(|| tree.add(place.function, caller));
            let weight = &mut tree.nodes[position].weight;
            weight.own += place.weight.own;
            weight.total += place.weight.total;
            node_of_place.push(position);
        }

        let weights: Vec<f64> = tree.nodes.iter().map(|node| node.weight.total).collect();
        let heaviest_first = |&a: &usize, &b: &usize| weights[b].total_cmp(&weights[a]);
        tree.roots.sort_by(heaviest_first);
        for node in &mut tree.nodes {
            node.callees.sort_by(heaviest_first);
        }
        tree
    }

    fn add(&mut self, function: FunctionId, caller: Option<usize>) -> usize {
        let position = self.nodes.len();
        match caller {
            Some(caller) => self.nodes[caller].callees.push(position),
            None => self.roots.push(position),
        }
        self.nodes.push(CallNode {
            function,
            caller,
            callees: Vec::new(),
            weight: Weight::default(),
        });
        position
    }

    /// The start of a bottom-up tree: the samples in which `function` was innermost.
    pub(crate) fn innermost(&self, function: FunctionId) -> Callers {
        let mut nodes = Vec::new();
        for (position, node) in self.nodes.iter().enumerate() {
            if node.function == function && node.weight.own > 0.0 {
                nodes.push((position, node.weight.own));
            }
        }
        Callers {
            function,
            weight: nodes.iter().map(|(_, weight)| weight).sum(),
            nodes,
        }
    }

    /// The next level of a bottom-up tree, the heaviest first.
    pub(crate) fn callers_of(&self, callee: &Callers) -> Vec<Callers> {
        let mut by_function = IndexMap::<FunctionId, Callers>::new();
        for &(position, weight) in &callee.nodes {
            let Some(caller) = self.nodes[position].caller else {
                continue;
            };
            let function = self.nodes[caller].function;
            let callers = by_function.entry(function).or_insert(Callers {
                function,
                weight: 0.0,
                nodes: Vec::new(),
            });
            callers.weight += weight;
            callers.nodes.push((caller, weight));
        }
        by_function.sort_by(|_, a, _, b| b.weight.total_cmp(&a.weight));
        by_function.into_values().collect()
    }
}
