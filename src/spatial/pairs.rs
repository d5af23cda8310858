use std::ops::Range;

use super::aabb::Entry;
use super::buffers::reserve_with_headroom;
use super::sink::Sink;
use super::{Aabb, HeatMap, Workers};

/// Why a search gave no pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchError {
    /// The workers' cancel token was raised.
    #[error("the search was cancelled")]
    Cancelled,
    /// More boxes overlap than the limit allows.
    #[error("more than {0} pairs overlap, too many to hold in memory; use fewer or smaller boxes")]
    TooManyPairs(usize),
}

/// The result of a search. Keep it between searches, and they stop allocating.
pub struct Pairs {
    sinks: Vec<Sink>,
    between_sets: bool,
    limit: usize,
    blank_heat: Option<HeatMap>,
    sorted: Vec<(u32, u32)>,
}

impl Default for Pairs {
    fn default() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }
}

impl Pairs {
    /// 512 MB of pairs.
    pub const DEFAULT_LIMIT: usize = 64_000_000;

    /// Refuses a search that finds more than `limit` pairs.
    pub fn with_limit(limit: usize) -> Self {
        Self {
            sinks: Vec::new(),
            between_sets: false,
            limit,
            blank_heat: None,
            sorted: Vec::new(),
        }
    }

    /// Makes the following searches record where they spend their tests.
    pub fn map_heat(&mut self, blank: HeatMap) {
        self.blank_heat = Some(blank);
    }

    /// The last search's heat map, if one was asked for.
    pub fn take_heat(&mut self) -> Option<HeatMap> {
        self.sinks
            .iter_mut()
            .filter_map(|sink| sink.heat.take())
            .reduce(HeatMap::absorb)
    }

    /// How many pairs overlap.
    pub fn len(&self) -> usize {
        self.sinks.iter().map(|sink| sink.len).sum()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many pairs of boxes were tested to find them.
    pub fn tests(&self) -> u64 {
        self.sinks.iter().map(|sink| sink.tests).sum()
    }

    /// The pairs, in an order that depends on the broad phase. Within one set, the lower
    /// index of a pair comes first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        let between_sets = self.between_sets;
        self.sinks
            .iter()
            .flat_map(|sink| sink.firsts[..sink.len].iter().zip(&sink.seconds))
            .map(move |(&a, &b)| {
                if between_sets {
                    (a, b)
                } else {
                    (a.min(b), a.max(b))
                }
            })
    }

    /// The pairs in ascending order, which is the same for every broad phase.
    pub fn sorted(&mut self) -> &[(u32, u32)] {
        let mut sorted = std::mem::take(&mut self.sorted);
        sorted.clear();
        reserve_with_headroom(&mut sorted, self.len());
        sorted.extend(self.iter());
        sorted.sort_unstable_by_key(|&(a, b)| u64::from(a) << 32 | u64::from(b));
        self.sorted = sorted;
        &self.sorted
    }

    /// Replaces the pairs with those that `search` finds; for broad phases of your own.
    pub fn fill(
        &mut self,
        between_sets: bool,
        workers: &Workers,
        search: impl FnOnce(&mut Tester<'_>),
    ) -> Result<(), SearchError> {
        self.search(between_sets, workers, |sinks| {
            search(&mut Tester(&mut sinks[0]))
        })
    }

    /// Runs a search that gets one emptied sink a thread.
    pub(super) fn search(
        &mut self,
        between_sets: bool,
        workers: &Workers,
        search: impl FnOnce(&mut [Sink]),
    ) -> Result<(), SearchError> {
        self.between_sets = between_sets;
        self.sinks.resize_with(workers.threads(), Sink::default);
        for sink in &mut self.sinks {
            (sink.len, sink.tests, sink.overflowed, sink.limit) = (0, 0, false, self.limit);
            sink.transposed = false;
            sink.cancel.clone_from(&workers.cancel);
            sink.heat.clone_from(&self.blank_heat);
        }
        search(&mut self.sinks);
        let error = if self.len() > self.limit || self.sinks.iter().any(|sink| sink.overflowed) {
            SearchError::TooManyPairs(self.limit)
        } else if workers.cancel.is_raised() {
            SearchError::Cancelled
        } else {
            return Ok(());
        };
        self.sinks.clear();
        Err(error)
    }

    /// Runs a search over `0..items`, which the threads take in turns of a few dozen.
    pub(super) fn search_each(
        &mut self,
        between_sets: bool,
        items: usize,
        workers: &Workers,
        search: impl Fn(Range<usize>, &mut Sink) + Sync,
    ) -> Result<(), SearchError> {
        const TURN: usize = 64;
        self.search(between_sets, workers, |sinks| {
            let stride = sinks.len() * TURN;
            workers.each(sinks.iter_mut().enumerate(), |(thread, sink)| {
                for start in (thread * TURN..items).step_by(stride) {
                    if sink.should_stop() {
                        break;
                    }
                    search(start..items.min(start + TURN), sink);
                }
            });
        })
    }

    /// Runs a search between sets that looks up one box of `others` at a time.
    pub(super) fn search_others(
        &mut self,
        others: &[Aabb],
        workers: &Workers,
        look_up: impl Fn(Entry, &mut Sink) + Sync,
    ) -> Result<(), SearchError> {
        self.search_each(true, others.len(), workers, |turn, sink| {
            for index in turn.filter(|&index| others[index].is_valid()) {
                look_up(
                    Entry {
                        bounds: others[index],
                        id: index as u32,
                    },
                    sink,
                );
            }
        })
    }
}

/// What a broad phase of your own hands its candidates to. It counts the tests and maps their heat.
pub struct Tester<'a>(&'a mut Sink);

impl Tester<'_> {
    /// Tests two boxes, each with its position, and keeps the pair if they overlap. Between
    /// sets, the indexed box goes first.
    #[inline]
    pub fn test(&mut self, (first, first_id): (Aabb, u32), (second, second_id): (Aabb, u32)) {
        self.0.count_tests(first, 1);
        if first.overlaps(second) & first.is_valid() & second.is_valid() {
            self.0.push(first_id, second_id);
        }
    }
}
