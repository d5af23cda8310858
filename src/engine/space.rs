use crate::instrument::{Scope, Workers};
use crate::spatial::{Aabb, BroadPhase, HeatMap, Pairs, SearchError};

/// A game's way to the broad phase that the user chose. What goes through it is timed as
/// `broad_phase`, counted, drawn by the overlays and reused for culling.
pub struct Space {
    index: Box<dyn BroadPhase>,
    pub(super) workers: Workers,
    scope: Scope,
    boxes: Vec<Aabb>,
    others: Vec<Aabb>,
    within: Search,
    between: Search,
    freshness: Freshness,
    error: Option<SearchError>,
    rows: Vec<u32>,
    row_bits: Vec<u64>,
    /// Boxes that culling has tested in the index since this was last taken.
    pub(crate) query_tests: Option<usize>,
}

#[derive(Default)]
struct Search {
    pairs: Pairs,
    ran: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshness {
    /// Never built, or the state was changed from outside since.
    Stale,
    EarlierTick,
    ThisTick,
}

impl Space {
    pub(super) fn new(index: Box<dyn BroadPhase>, workers: Workers) -> Self {
        let (scope, freshness) = (Scope::named("broad_phase"), Freshness::Stale);
        let (within, between, boxes, others, rows, row_bits) = Default::default();
        Self {
            index,
            workers,
            scope,
            boxes,
            others,
            within,
            between,
            freshness,
            error: None,
            rows,
            row_bits,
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
        self.error = self.error.or(self
            .index
            .pairs(&mut self.within.pairs, &self.workers)
            .err());
        &mut self.within.pairs
    }

    /// Indexes `boxes` without listing pairs.
    pub fn index(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        refill(&mut self.boxes, boxes);
        let _scope = self.scope.open();
        self.rebuild();
    }

    /// As [`index`](Self::index), for boxes that no system moves: it keeps the last index
    /// unless a knob or an edit may have changed them.
    pub fn index_static(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        match self.freshness {
            Freshness::Stale => self.index(boxes),
            _ => self.freshness = Freshness::ThisTick,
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
        self.error = self.error.or(self
            .index
            .pairs_with(&self.others, &mut self.between.pairs, &self.workers)
            .err());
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

    pub(super) fn begin_tick(&mut self) {
        (self.within.ran, self.between.ran) = (false, false);
        if self.freshness == Freshness::ThisTick {
            self.freshness = Freshness::EarlierTick;
        }
    }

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
        if self.freshness != Freshness::ThisTick || self.boxes.len() != len {
            self.rows
                .extend((0..len as u32).filter(|&row| bounds(row as usize).overlaps(region)));
            return &self.rows;
        }
        *self.query_tests.get_or_insert(0) += self.index.query(region, &mut self.rows);
        // A bit a row sorts them in one pass.
        self.row_bits.resize(len.div_ceil(64), 0);
        self.rows
            .drain(..)
            .for_each(|row| self.row_bits[row as usize / 64] |= 1 << (row % 64));
        for (bits, first) in self.row_bits.iter_mut().zip((0..).step_by(64)) {
            while *bits != 0 {
                self.rows.push(first + bits.trailing_zeros());
                *bits &= *bits - 1;
            }
        }
        &self.rows
    }

    pub(crate) fn structure(&self) -> &dyn BroadPhase {
        self.index.as_ref()
    }

    /// The indexed boxes, and the others that the last tick tested against them.
    pub(crate) fn boxes(&self) -> (&[Aabb], &[Aabb]) {
        (
            &self.boxes,
            if self.between.ran { &self.others } else { &[] },
        )
    }

    /// The last tick's searches, each with the boxes that its pairs' second halves index.
    pub(crate) fn searches(&self) -> impl Iterator<Item = (&Pairs, &[Aabb])> {
        [(&self.within, &self.boxes), (&self.between, &self.others)]
            .into_iter()
            .filter(|(search, _)| search.ran)
            .map(|(search, seconds)| (&search.pairs, &seconds[..]))
    }

    /// Repeats the last tick's searches, noting where the tests go.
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

fn refill(buffer: &mut Vec<Aabb>, boxes: impl IntoIterator<Item = Aabb>) {
    let boxes = boxes.into_iter();
    buffer.clear();
    crate::spatial::reserve_with_headroom(buffer, boxes.size_hint().0);
    buffer.extend(boxes);
}
