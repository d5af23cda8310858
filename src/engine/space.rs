//! A game's access to the broad phase.

use crate::instrument::{Scope, Workers};
use crate::spatial::{Aabb, BroadPhase, HeatMap, Pairs, SearchError};

/// A game's way to the broad phase that the user chose. What goes through it is timed as
/// `broad_phase`, counted, drawn by the overlays and reused for culling.
pub struct Space {
    index: Box<dyn BroadPhase>,
    pub(super) workers: Workers,
    scope: Scope,
    /// The boxes in the index.
    boxes: Vec<Aabb>,
    /// The boxes that `pairs_with` last tested against the index.
    others: Vec<Aabb>,
    /// The search for pairs among `boxes`.
    within: Search,
    /// The search for pairs of one of `boxes` and one of `others`.
    between: Search,
    freshness: Freshness,
    /// The first failure of a search since this was last taken.
    error: Option<SearchError>,
    /// The result of `rows_in`.
    rows: Vec<u32>,
    /// A bit for each row, for sorting `rows`. All are clear between calls.
    row_bits: Vec<u64>,
    /// Boxes that culling has tested in the index since this was last taken.
    pub(crate) query_tests: Option<usize>,
}

/// The result of one search for pairs.
#[derive(Default)]
struct Search {
    pairs: Pairs,
    /// Whether the search ran in the latest tick.
    ran: bool,
}

/// When the index was last known to match the game's state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshness {
    /// Never built, or the state was changed from outside since.
    Stale,
    EarlierTick,
    ThisTick,
}

impl Space {
    pub(crate) fn new(index: Box<dyn BroadPhase>, workers: Workers) -> Self {
        Self {
            index,
            workers,
            scope: Scope::named("broad_phase"),
            boxes: Vec::new(),
            others: Vec::new(),
            within: Search::default(),
            between: Search::default(),
            freshness: Freshness::Stale,
            error: None,
            rows: Vec::new(),
            row_bits: Vec::new(),
            query_tests: None,
        }
    }

    /// Indexes `boxes` and lists the pairs that overlap. Their order depends on the broad
    /// phase: use [`Pairs::sorted`] if it matters.
    pub fn pairs(&mut self, boxes: impl IntoIterator<Item = Aabb>) -> &mut Pairs {
        refill(&mut self.boxes, boxes);
        let _scope = self.scope.open();
        self.rebuild();

        self.within.ran = true;
        let outcome = self.index.pairs(&mut self.within.pairs, &self.workers);
        self.error = self.error.or(outcome.err());
        &mut self.within.pairs
    }

    /// Indexes `boxes` without listing pairs.
    pub fn index(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        refill(&mut self.boxes, boxes);
        let _scope = self.scope.open();
        self.rebuild();
    }

    /// Indexes boxes that no system moves. Unlike [`index`](Self::index), it keeps the last index
    /// unless a knob or an edit may have changed them.
    pub fn index_static(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        match self.freshness {
            Freshness::Stale => self.index(boxes),
            Freshness::EarlierTick | Freshness::ThisTick => self.freshness = Freshness::ThisTick,
        }
    }

    /// Lists each (indexed box, box of `others`) that overlap. Index first, in the same tick.
    pub fn pairs_with(&mut self, others: impl IntoIterator<Item = Aabb>) -> &mut Pairs {
        assert!(
            self.freshness == Freshness::ThisTick,
            "`pairs_with` needs boxes indexed in the same tick"
        );
        refill(&mut self.others, others);
        let _scope = self.scope.open();

        self.between.ran = true;
        let outcome = self
            .index
            .pairs_with(&self.others, &mut self.between.pairs, &self.workers);
        self.error = self.error.or(outcome.err());
        &mut self.between.pairs
    }

    /// The threads that `threads` allows, and the token that a long loop should poll.
    pub fn workers(&self) -> &Workers {
        &self.workers
    }

    fn rebuild(&mut self) {
        self.index.build(&self.boxes, &self.workers);
        self.freshness = Freshness::ThisTick;
    }

    /// Forgets the last tick's searches, and marks the index as an earlier tick's.
    pub(super) fn begin_tick(&mut self) {
        self.within.ran = false;
        self.between.ran = false;
        if self.freshness == Freshness::ThisTick {
            self.freshness = Freshness::EarlierTick;
        }
    }

    /// Marks the index as stale, after the state may have been changed from outside.
    pub(super) fn invalidate(&mut self) {
        self.freshness = Freshness::Stale;
    }

    pub(super) fn take_error(&mut self) -> Option<SearchError> {
        self.error.take()
    }

    /// Switches to another index over the same boxes, so that overlays follow a paused game.
    pub(super) fn replace_index(&mut self, index: Box<dyn BroadPhase>) {
        self.index = index;
        self.index.build(&self.boxes, &self.workers);
    }

    /// The rows that overlap `region`, ascending. Without a fresh index it tests them all.
    pub(super) fn rows_in(
        &mut self,
        region: Aabb,
        len: usize,
        bounds: impl Fn(usize) -> Aabb,
    ) -> &[u32] {
        self.rows.clear();
        let is_indexed = self.freshness == Freshness::ThisTick && self.boxes.len() == len;
        if is_indexed {
            let tests = self.index.query(region, &mut self.rows);
            *self.query_tests.get_or_insert(0) += tests;
            self.sort_rows(len);
        } else {
            let overlapping = (0..len as u32).filter(|&row| bounds(row as usize).overlaps(region));
            self.rows.extend(overlapping);
        }
        &self.rows
    }

    /// Sorts `rows`, which are all below `len`, in one pass: it sets a bit for each, then reads the
    /// bits in order.
    fn sort_rows(&mut self, len: usize) {
        self.row_bits.resize(len.div_ceil(64), 0);
        for &row in &self.rows {
            self.row_bits[row as usize / 64] |= 1 << (row % 64);
        }

        self.rows.clear();
        for (word, bits) in self.row_bits.iter_mut().enumerate() {
            let first_row = word as u32 * 64;
            while *bits != 0 {
                self.rows.push(first_row + bits.trailing_zeros());
                // This clears the lowest bit that is set.
                *bits &= *bits - 1;
            }
        }
    }

    /// The index itself, for the overlays to draw.
    pub(crate) fn structure(&self) -> &dyn BroadPhase {
        self.index.as_ref()
    }

    /// The indexed boxes, and the others that the last tick tested against them.
    pub(crate) fn boxes(&self) -> (&[Aabb], &[Aabb]) {
        let others: &[Aabb] = if self.between.ran { &self.others } else { &[] };
        (&self.boxes, others)
    }

    /// The pairs of each of the last tick's searches, with the boxes that the second number of each
    /// pair refers to. The first always refers to the indexed boxes.
    pub(crate) fn searches(&self) -> impl Iterator<Item = (&Pairs, &[Aabb])> {
        [(&self.within, &self.boxes), (&self.between, &self.others)]
            .into_iter()
            .filter(|(search, _)| search.ran)
            .map(|(search, second_boxes)| (&search.pairs, second_boxes.as_slice()))
    }

    /// Repeats the last tick's searches, and maps where the tests go. `None` if a search fails.
    pub(crate) fn heat(&mut self, blank: HeatMap) -> Option<HeatMap> {
        let mut pairs = Pairs::default();
        pairs.map_heat(blank.clone());

        let mut heat = blank;
        if self.within.ran {
            self.index.pairs(&mut pairs, &self.workers).ok()?;
            heat = heat.absorb(pairs.take_heat()?);
        }
        if self.between.ran {
            self.index
                .pairs_with(&self.others, &mut pairs, &self.workers)
                .ok()?;
            heat = heat.absorb(pairs.take_heat()?);
        }
        Some(heat)
    }
}

/// Replaces the contents of `buffer`, with room to spare so that a few more boxes do not allocate.
fn refill(buffer: &mut Vec<Aabb>, boxes: impl IntoIterator<Item = Aabb>) {
    let boxes = boxes.into_iter();
    buffer.clear();
    crate::spatial::reserve_with_headroom(buffer, boxes.size_hint().0);
    buffer.extend(boxes);
}
