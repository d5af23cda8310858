//! The weight of every stack, function and line in a set of samples.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::profile::{Function, Origin, Stack, StackSample};

/// A position in [`StackTotals::functions`].
pub(crate) type FunctionId = usize;

/// The weight of the samples in which something was running.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Weight {
    /// That of the samples in which it was innermost.
    pub own: f64,
    /// That of all samples in which it was on the stack. Recursion counts once.
    pub total: f64,
    /// How far chance makes `own` vary. Samples that stand for more time than others add more to it.
    pub own_variance: f64,
}

/// One distinct stack. It comes after its caller's.
pub(super) struct Place {
    pub function: FunctionId,
    line: u32,
    pub caller: Option<usize>,
    pub weight: Weight,
}

#[derive(Default)]
pub(crate) struct StackTotals {
    pub functions: IndexSet<Arc<Function>, FxBuildHasher>,
    pub sample_count: u64,
    /// The weight of all the samples.
    pub weight: f64,
    variance: f64,
    pub(super) places: Vec<Place>,
}

/// What has been seen so far, by identity, so that a stack or a function is looked at once.
#[derive(Default)]
struct Seen {
    places: FxHashMap<usize, usize>,
    functions: FxHashMap<*const Function, FunctionId>,
}

impl StackTotals {
    pub(crate) fn of<'a>(samples: impl IntoIterator<Item = &'a StackSample>) -> Self {
        let mut totals = Self::default();
        let mut seen = Seen::default();
        for sample in samples {
            let place = totals.place_of(&sample.stack, &mut seen);
            totals.places[place].weight.own += sample.weight();
            totals.weight += sample.weight();
            let variance = sample.weight().powi(2) / sample.count as f64;
            totals.places[place].weight.own_variance += variance;
            totals.variance += variance;
            totals.sample_count = totals.sample_count.saturating_add(sample.count);
        }

        for position in (0..totals.places.len()).rev() {
            let Place { weight, caller, .. } = &mut totals.places[position];
            weight.total += weight.own;
            let total = weight.total;
            if let Some(caller) = *caller {
                totals.places[caller].weight.total += total;
            }
        }
        totals
    }

    /// The position of a stack in `places`. It is added, after its callers, if it is new.
    fn place_of(&mut self, stack: &Stack, seen: &mut Seen) -> usize {
        if let Some(&place) = seen.places.get(&stack.identity()) {
            return place;
        }
        let caller = stack.caller().map(|caller| self.place_of(caller, seen));
        let call = stack.call();
        let function = *seen
            .functions
            .entry(Arc::as_ptr(&call.function))
            .or_insert_with(|| self.functions.insert_full(Arc::clone(&call.function)).0);
        self.places.push(Place {
            function,
            line: call.line,
            caller,
            weight: Weight::default(),
        });
        seen.places.insert(stack.identity(), self.places.len() - 1);
        self.places.len() - 1
    }

    /// The part of all samples that `weight` is, from 0 to 1.
    pub(crate) fn share(&self, weight: f64) -> f64 {
        if self.weight == 0.0 {
            return 0.0;
        }
        (weight / self.weight).min(1.0)
    }

    /// How far chance moves a share of one half, which it moves the most, 19 times in 20.
    pub(crate) fn margin(&self) -> f64 {
        0.98 * self.share(self.variance.sqrt())
    }

    /// The weight of each function, at its id.
    pub(crate) fn by_function(&self) -> Vec<Weight> {
        let groups: Vec<usize> = self.places.iter().map(|place| place.function).collect();
        self.by_group(&groups, self.functions.len())
    }

    /// The weight of each line of each function. Line 0 has the samples whose line is not known.
    pub(crate) fn by_line(&self) -> IndexMap<(FunctionId, u32), Weight, FxBuildHasher> {
        let mut lines = IndexSet::<_, FxBuildHasher>::default();
        let mut groups = Vec::with_capacity(self.places.len());
        for place in &self.places {
            groups.push(lines.insert_full((place.function, place.line)).0);
        }
        let weights = self.by_group(&groups, lines.len());
        lines.into_iter().zip(weights).collect()
    }

    /// Adds up the places, each of which is in the group at its position in `groups`. A place
    /// adds nothing to the total of a group that one of its callers is in.
    fn by_group(&self, groups: &[usize], group_count: usize) -> Vec<Weight> {
        let mut weights = vec![Weight::default(); group_count];
        let mut open_in_group = vec![0_u32; group_count];
        let mut open: Vec<usize> = Vec::new();
        for position in self.depth_first() {
            let place = &self.places[position];
            while let Some(ended) = open.pop_if(|last| Some(*last) != place.caller) {
                open_in_group[groups[ended]] -= 1;
            }
            let group = groups[position];
            weights[group].own += place.weight.own;
            weights[group].own_variance += place.weight.own_variance;
            if open_in_group[group] == 0 {
                weights[group].total += place.weight.total;
            }
            open_in_group[group] += 1;
            open.push(position);
        }
        weights
    }

    /// The positions of the places, each followed at once by all that it calls.
    fn depth_first(&self) -> Vec<usize> {
        let mut sizes = vec![1; self.places.len()];
        for (position, place) in self.places.iter().enumerate().rev() {
            if let Some(caller) = place.caller {
                sizes[caller] += sizes[position];
            }
        }

        let mut order = vec![0; self.places.len()];
        let mut next_root_slot = 0;
        let mut next_callee_slots = vec![0; self.places.len()];
        for (position, place) in self.places.iter().enumerate() {
            let next_slot = match place.caller {
                Some(caller) => &mut next_callee_slots[caller],
                None => &mut next_root_slot,
            };
            let slot = *next_slot;
            *next_slot += sizes[position];
            order[slot] = position;
            next_callee_slots[position] = slot + 1;
        }
        order
    }

    /// Says how to get lines, if the program was built without them.
    pub(crate) fn line_tables_hint(&self) -> Option<&'static str> {
        let has = |origin| {
            self.functions
                .iter()
                .any(|function| function.origin == origin)
        };
        if has(Origin::WithoutLines) && !has(Origin::Own) {
            Some(
                "the program has no line tables, so there are no lines and no inlined functions. \
                 In its Cargo.toml, under [profile.release], add: debug = \"limited\"",
            )
        } else {
            None
        }
    }
}
