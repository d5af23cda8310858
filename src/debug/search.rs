//! Searches a game's past for the moment at which something became true.

use std::ops::{Bound, ControlFlow, RangeBounds};
use std::sync::atomic::Ordering;

use super::condition::{Condition, ConditionError, Operand};
use super::faults::{first_broken_invariant, first_nan};
use super::field::Field;
use super::found::{Found, Hit};
use super::matcher::{Evidence, Matcher, path_to_blame};
use super::past::{Past, Stretch, Tally, for_each_stretch};
use crate::capture::LogEntry;
use crate::engine::{GameKind, Halt, World};
use crate::instrument::Cancel;
use crate::session::{Cause, Place, Runner};
use crate::spelling::suggestion;
use crate::state::Scalar;

/// What to search for.
#[derive(Clone, Debug)]
pub struct Query(Sought);

#[derive(Clone, Debug)]
enum Sought {
    Condition(Condition),
    Nan,
    BrokenInvariant,
    Fault,
}

impl Query {
    /// A NaN anywhere in the state.
    pub const NAN: Self = Self(Sought::Nan);
    /// An invariant of the game that does not hold.
    pub const BROKEN_INVARIANT: Self = Self(Sought::BrokenInvariant);
    /// Either of those.
    pub const FAULT: Self = Self(Sought::Fault);

    /// A condition, such as `tanks.health < 1 && tanks.model == "heavy"`.
    pub fn parse(text: &str, kind: &GameKind) -> Result<Self, ConditionError> {
        Ok(Self(Sought::Condition(Condition::parse(text, kind, None)?)))
    }

    /// Whether a cosmetic system can change the answer.
    fn reads_cosmetics(&self, kind: &GameKind) -> bool {
        let Sought::Condition(condition) = &self.0 else {
            return false;
        };
        let mut pools = Vec::new();
        for test in &condition.tests {
            pools.extend(test.pool);
            for side in &test.sides {
                if let Operand::Count(pool) = side {
                    pools.push(*pool);
                }
            }
        }
        pools.iter().any(|pool| !kind.pools[pool.index()].is_state)
    }
}

/// Which way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// For the first moment after a place.
    Forwards,
    /// For the last moment before a place.
    Backwards,
}

/// Why a search has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchError {
    /// The condition does not fit the game's state.
    #[error(transparent)]
    Condition(#[from] ConditionError),
    /// The game stopped, or the search was cancelled.
    #[error(transparent)]
    Halt(#[from] Halt),
}

/// What a search has found, and what it covered.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// The moment, if there is one.
    pub found: Option<Found>,
    /// How many ticks were played.
    pub ticks_checked: u64,
    /// The reasons to doubt the answer.
    pub warnings: Vec<String>,
}

impl Search {
    /// The answer, in a sentence.
    pub fn sentence(&self) -> String {
        match &self.found {
            Some(found) => found.sentence(),
            None => format!(
                "Not found, after any system of {} ticks.",
                self.ticks_checked
            ),
        }
    }
}

/// The first moment of `past` at which `query` holds.
pub fn find(past: &Past, query: &Query, cancel: &Cancel) -> Result<Search, SearchError> {
    let everywhere = (Bound::Unbounded, Bound::Unbounded);
    search(past, query, everywhere, Direction::Forwards, cancel)
}

/// The nearest moment beyond `from` at which `query` goes from false to true.
pub fn find_from(
    past: &Past,
    query: &Query,
    from: Place,
    direction: Direction,
    cancel: &Cancel,
) -> Result<Search, SearchError> {
    let places = match direction {
        Direction::Forwards => (Bound::Excluded(from), Bound::Unbounded),
        Direction::Backwards => (Bound::Unbounded, Bound::Excluded(from)),
    };
    search(past, query, places, direction, cancel)
}

/// The moment at which `query`, which holds once `tick` ticks have run, last became true.
pub(crate) fn first_between(
    past: &Past,
    query: &Query,
    tick: u64,
    cancel: &Cancel,
) -> Result<Search, SearchError> {
    let next = Place {
        tick: tick + 1,
        cause: Cause::System(0),
    };
    find_from(past, query, next, Direction::Backwards, cancel)
}

type Places = (Bound<Place>, Bound<Place>);

fn search(
    past: &Past,
    query: &Query,
    places: Places,
    direction: Direction,
    cancel: &Cancel,
) -> Result<Search, SearchError> {
    let mut stretches = past.stretches();
    stretches.retain(|stretch| overlaps(stretch, places));
    if direction == Direction::Backwards {
        stretches.reverse();
    }

    let tally = Tally::default();
    let search_stretch = |stretch: &Stretch<'_>| {
        let mut watcher = Watcher::new(query, &past.kind);
        let mut found = Ok(None);
        stretch.play(cancel, &tally, &mut |place, world| {
            if !(Bound::Unbounded, places.1).contains(&place) {
                return ControlFlow::Break(());
            }
            let is_news =
                places.contains(&place) && (stretch.is_first || place.cause != Cause::Start);
            match watcher.onset(place, world) {
                Ok(Some(onset)) if is_news => found = Ok(Some(onset)),
                Ok(_) => return ControlFlow::Continue(()),
                Err(error) => found = Err(error),
            }
            if direction == Direction::Backwards && found.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        Ok((found, watcher.matcher.map(|matcher| matcher.evidence)))
    };
    let results = for_each_stretch(&stretches, search_stretch, |(found, _)| *found != Ok(None))?;

    let mut search = Search {
        found: None,
        ticks_checked: tally.ticks.load(Ordering::Relaxed),
        warnings: Vec::new(),
    };
    let mut evidence = Vec::new();
    for (found, stretch_evidence) in results {
        search.found = found?;
        evidence.extend(stretch_evidence);
    }
    if let Sought::Condition(condition) = &query.0
        && search.found.is_none()
        && !evidence.is_empty()
    {
        search.warnings = doubts(condition, &evidence, &past.kind);
    }
    let first_divergence = tally.first_divergence.into_inner();
    if first_divergence != u64::MAX {
        search.warnings.push(format!(
            "By tick {first_divergence} this build plays differently from the recording, so the \
             answer is of this build's game."
        ));
    }
    Ok(search)
}

fn overlaps(stretch: &Stretch<'_>, places: Places) -> bool {
    match places {
        (Bound::Excluded(from), _) => *stretch.ticks().end() >= from.tick,
        (_, Bound::Excluded(to)) => *stretch.ticks().start() <= to.tick,
        _ => true,
    }
}

/// What may be misspelt in a condition that was never true. `evidence` is that of each stretch.
fn doubts(condition: &Condition, evidence: &[Vec<Evidence>], kind: &GameKind) -> Vec<String> {
    let mut doubts = Vec::new();
    for (index, test) in condition.tests.iter().enumerate() {
        let mut seen = Evidence::default();
        for of_stretch in evidence {
            seen.merge(of_stretch[index].clone());
        }
        let Some(path) = path_to_blame(&test.sides) else {
            continue;
        };
        let name = Field::name_in_pool(kind, test.pool, path);
        if !seen.has_had_values {
            doubts.push(format!("There never was a `{name}` to compare."));
        } else if let Operand::Value(Scalar::Text(text)) = &test.sides[1]
            && !seen.has_held
            && !seen.texts.contains(text.as_ref())
        {
            let hint = suggestion(text, &seen.texts);
            doubts.push(format!("`{name}` was never seen to be \"{text}\"; {hint}"));
        }
    }
    doubts
}

/// Follows a query from one moment to the next.
struct Watcher<'a> {
    query: &'a Query,
    kind: &'a GameKind,
    matcher: Option<Matcher<'a>>,
    reads_cosmetics: bool,
    is_true: bool,
}

impl<'a> Watcher<'a> {
    fn new(query: &'a Query, kind: &'a GameKind) -> Self {
        let matcher = match &query.0 {
            Sought::Condition(condition) => Some(Matcher::new(condition, kind)),
            _ => None,
        };
        Self {
            query,
            kind,
            matcher,
            reads_cosmetics: query.reads_cosmetics(kind),
            is_true: false,
        }
    }

    /// What the query is true of at `place`, if it was false at the place before.
    fn onset(
        &mut self,
        place: Place,
        world: &mut dyn World,
    ) -> Result<Option<Found>, ConditionError> {
        let hit = match &self.query.0 {
            _ if place.is_cosmetic(self.kind) && !self.reads_cosmetics => return Ok(None),
            Sought::Condition(_) => self.match_condition(world)?,
            Sought::Nan => first_nan(self.kind, world),
            Sought::BrokenInvariant => first_broken_invariant(world),
            Sought::Fault => first_nan(self.kind, world).or_else(|| first_broken_invariant(world)),
        };
        let was_true = std::mem::replace(&mut self.is_true, hit.is_some());
        let onset = hit.filter(|_| !was_true);
        Ok(onset.map(|hit| Found::new(hit, place, self.kind, world)))
    }

    fn match_condition(&mut self, world: &mut dyn World) -> Result<Option<Hit>, ConditionError> {
        let Some(matcher) = &mut self.matcher else {
            return Ok(None);
        };
        let field = matcher.first_match(world)?;
        Ok(field.map(|field| Hit {
            field,
            invariant: None,
        }))
    }
}

/// A copy that follows a playing game, and tries a query after each of its systems. The game
/// itself is not touched, so its timings hold none of that.
pub(crate) struct Shadow {
    runner: Runner,
    /// Whether the query held when the copy was last looked at. `None` before the first look.
    is_true: Option<bool>,
}

impl Shadow {
    pub(crate) fn new(runner: Runner) -> Self {
        Self {
            runner,
            is_true: None,
        }
    }

    /// Plays on to `tick` under `log`, or to the moment at which `query` becomes true. After such
    /// a moment the copy is of no more use.
    pub(crate) fn catch_up(
        &mut self,
        query: &Query,
        log: &[LogEntry],
        tick: u64,
    ) -> Result<Option<Found>, SearchError> {
        let simulation = &mut self.runner.simulation;
        simulation.follow_log(log);
        let kind = simulation.kind.clone();
        let mut watcher = Watcher::new(query, &kind);
        if let Some(is_true) = self.is_true {
            watcher.is_true = is_true;
        } else {
            let start = Place {
                tick: simulation.tick(),
                cause: Cause::Start,
            };
            watcher.onset(start, simulation.world.as_mut())?;
        }

        let mut found = Ok(None);
        while self.runner.simulation.tick() < tick && found == Ok(None) {
            let _ = self.runner.step_observed(&mut |place, world| {
                found = watcher.onset(place, world);
                if found == Ok(None) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })?;
        }
        self.is_true = Some(watcher.is_true);
        Ok(found?)
    }
}
