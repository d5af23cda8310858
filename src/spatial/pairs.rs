//! The pairs that a search finds, and how a search is shared among threads.

use std::ops::Range;

use super::aabb::Entry;
use super::buffers::reserve_with_headroom;
use super::sink::Sink;
use super::{Aabb, HeatMap, Workers};

/// How many boxes a thread searches from before it checks whether to stop.
const CHUNK_LEN: usize = 64;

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

/// Which boxes a search pairs up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairing {
    /// The indexed boxes are paired with each other.
    WithinSet,
    /// The indexed boxes are paired with those of a second set.
    BetweenSets,
}

/// The result of a search. Keep it between searches, and they stop allocating.
pub struct Pairs {
    /// What each thread found.
    sinks: Vec<Sink>,
    pairing: Pairing,
    limit: usize,
    /// The heat map that each thread starts from, if one was asked for.
    blank_heat: Option<HeatMap>,
    sorted: Vec<(u32, u32)>,
}

impl Default for Pairs {
    fn default() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }
}

impl Pairs {
    /// The most pairs that a search may find by default. They take 512 MB.
    pub const DEFAULT_LIMIT: usize = 64_000_000;

    /// An empty result that refuses a search which finds more than `limit` pairs.
    pub fn with_limit(limit: usize) -> Self {
        Self {
            sinks: Vec::new(),
            pairing: Pairing::WithinSet,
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

    /// Whether no pair overlaps.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many pairs of boxes the last search tested.
    pub fn tests(&self) -> u64 {
        self.sinks.iter().map(|sink| sink.tests).sum()
    }

    /// The pairs, in an order that depends on the broad phase. Within one set, the lower
    /// index of a pair comes first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        let between_sets = self.pairing == Pairing::BetweenSets;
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
        // A pair packed into one integer takes one comparison, not two.
        sorted.sort_unstable_by_key(|&(a, b)| (u64::from(a) << 32) | u64::from(b));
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
        let pairing = if between_sets {
            Pairing::BetweenSets
        } else {
            Pairing::WithinSet
        };
        self.search(pairing, workers, |sinks| {
            let sink = &mut sinks[0];
            search(&mut Tester { sink });
        })
    }

    /// Runs a search that gets one emptied sink for each thread. If it fails, no pairs are kept.
    pub(super) fn search(
        &mut self,
        pairing: Pairing,
        workers: &Workers,
        search: impl FnOnce(&mut [Sink]),
    ) -> Result<(), SearchError> {
        self.pairing = pairing;
        self.sinks.resize_with(workers.threads(), Sink::default);
        for sink in &mut self.sinks {
            sink.reset(self.limit, &workers.cancel, &self.blank_heat);
        }

        search(&mut self.sinks);

        let outcome = self.outcome(workers);
        if outcome.is_err() {
            self.sinks.clear();
        }
        outcome
    }

    /// Says whether the search that has just run found too many pairs or was cancelled.
    fn outcome(&self, workers: &Workers) -> Result<(), SearchError> {
        if self.len() > self.limit || self.sinks.iter().any(|sink| sink.overflowed) {
            Err(SearchError::TooManyPairs(self.limit))
        } else if workers.cancel.is_raised() {
            Err(SearchError::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Runs a search over `0..items`, in chunks that are dealt to the threads in turn.
    pub(super) fn search_in_chunks(
        &mut self,
        pairing: Pairing,
        items: usize,
        workers: &Workers,
        search: impl Fn(Range<usize>, &mut Sink) + Sync,
    ) -> Result<(), SearchError> {
        self.search(pairing, workers, |sinks| {
            let stride = sinks.len() * CHUNK_LEN;
            workers.each(sinks.iter_mut().enumerate(), |(thread, sink)| {
                for start in (thread * CHUNK_LEN..items).step_by(stride) {
                    if sink.should_stop() {
                        break;
                    }
                    let end = items.min(start + CHUNK_LEN);
                    search(start..end, sink);
                }
            });
        })
    }

    /// Runs a search between sets that looks up one valid box of `others` at a time.
    pub(super) fn search_others(
        &mut self,
        others: &[Aabb],
        workers: &Workers,
        look_up: impl Fn(Entry, &mut Sink) + Sync,
    ) -> Result<(), SearchError> {
        let boxes = others.len();
        self.search_in_chunks(Pairing::BetweenSets, boxes, workers, |chunk, sink| {
            for index in chunk {
                let other = Entry {
                    bounds: others[index],
                    id: index as u32,
                };
                if other.bounds.is_valid() {
                    look_up(other, sink);
                }
            }
        })
    }
}

/// What a broad phase of your own hands its candidates to. It counts the tests and maps their heat.
pub struct Tester<'a> {
    sink: &'a mut Sink,
}

impl Tester<'_> {
    /// Tests two boxes, each with its position, and keeps the pair if they overlap. Between
    /// sets, the indexed box goes first.
    #[inline]
    pub fn test(&mut self, (first, first_id): (Aabb, u32), (second, second_id): (Aabb, u32)) {
        self.sink.count_tests(first, 1);
        if first.overlaps(second) & first.is_valid() & second.is_valid() {
            self.sink.push(first_id, second_id);
        }
    }
}
