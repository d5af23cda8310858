//! Timings and a budget in, quality levels out. It needs no window, session or clock, so a
//! game on any engine can use it.
//!
//! ```
//! use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
//!
//! let shadows = Lever::new("shadows", &[0.5, 1.0], &[0.2, 1.0], &["lighting"]);
//! let mut optimiser = Optimiser::new(Strategy::Predictive, vec![shadows]);
//! for _ in 0..10 {
//!     let lighting_ms = [4.0, 20.0][optimiser.levels()[0]];
//!     let scopes = [("lighting", lighting_ms)];
//!     optimiser.observe(&Timings { budget_ms: 16.7, work_ms: lighting_ms + 3.0, gpu_ms: None, scopes: &scopes });
//! }
//! assert_eq!(optimiser.levels(), [0]);
//! ```

mod costs;
mod decision;
mod ladder;
mod lever;
mod predictive;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use costs::Costs;
pub use decision::{Change, Decision};
use ladder::Ladder;
pub use lever::Lever;
use predictive::{Advice, Predictive};

const DECISIONS_KEPT: usize = 500;

/// What moves the quality levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strategy {
    /// Nothing does.
    Off,
    /// The classic: once a second, everything goes to high, medium or low by the frame rate.
    Ladder,
    /// Lowers what relieves the cost at the least loss, and learns what levels really cost.
    Predictive,
}

impl Strategy {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Off, Self::Ladder, Self::Predictive];
}

/// What one frame cost.
#[derive(Clone, Copy, Debug)]
pub struct Timings<'a> {
    /// What it was allowed.
    pub budget_ms: f64,
    /// Its CPU work, without any waiting.
    pub work_ms: f64,
    /// Its GPU time, where that is known.
    pub gpu_ms: Option<f64>,
    /// The part of the work spent in each scope that a lever names. These must not overlap.
    pub scopes: &'a [(&'a str, f64)],
}

impl Timings<'_> {
    fn cost_ms(&self) -> f64 {
        self.work_ms.max(self.gpu_ms.unwrap_or(0.0))
    }
}

/// How well a budget was held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The share of frames over budget.
    pub missed: f64,
    /// The mean worth of the levels in use, 1 at the highest.
    pub quality: f64,
    /// How many times the levels were changed.
    pub changes: u64,
}

impl std::fmt::Display for Score {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{:.1}% of frames over budget, mean quality {:.2}, {} changes of quality",
            self.missed * 100.0,
            self.quality,
            self.changes
        )
    }
}

/// Holds a frame budget by moving levers.
#[derive(Clone, Debug)]
pub struct Optimiser {
    /// It may be changed at any time.
    pub strategy: Strategy,
    levers: Vec<Lever>,
    levels: Vec<usize>,
    costs: Costs,
    ladder: Ladder,
    predictive: Predictive,
    decisions: VecDeque<Decision>,
    frames: u64,
    /// The frames that were passed over, and how many had been at the last decision.
    skipped: u64,
    skipped_at_decision: u64,
    score: Score,
}

impl Optimiser {
    /// Starts with every lever at its highest level.
    pub fn new(strategy: Strategy, levers: Vec<Lever>) -> Self {
        let (levels, costs) = (levers.iter().map(Lever::top).collect(), Costs::new(&levers));
        let (ladder, predictive, decisions) = Default::default();
        Self {
            strategy,
            levers,
            levels,
            costs,
            ladder,
            predictive,
            decisions,
            frames: 0,
            skipped: 0,
            skipped_at_decision: 0,
            score: Score {
                missed: 0.0,
                quality: 1.0,
                changes: 0,
            },
        }
    }

    /// The levers, in the order given.
    pub fn levers(&self) -> &[Lever] {
        &self.levers
    }

    /// The level of each lever; 0 is the cheapest.
    pub fn levels(&self) -> &[usize] {
        &self.levels
    }

    /// Says that a lever was moved from outside.
    pub fn set_level(&mut self, lever: usize, level: usize) {
        let mut levels = self.levels.clone();
        levels[lever] = level.min(self.levers[lever].top());
        self.move_to(levels);
    }

    /// Keeps a lever where it is, or at or above `floor`.
    pub fn restrict(&mut self, lever: usize, locked: bool, floor: usize) {
        let lever = &mut self.levers[lever];
        if (lever.locked, lever.floor) != (locked, floor) {
            (lever.locked, lever.floor) = (locked, floor.min(lever.top()));
            self.predictive.start_over();
        }
    }

    /// The mean worth of the present levels.
    pub fn quality(&self) -> f64 {
        lever::quality(&self.levers, &self.levels)
    }

    /// What a frame is expected to cost at the present load, with one lever at `level`.
    pub fn expected_ms(&self, lever: usize, level: usize) -> f64 {
        let mut levels = self.levels.clone();
        levels[lever] = level;
        self.costs.expected_ms(&levels)
    }

    /// What the next frame is expected to cost.
    pub fn predicted_ms(&self) -> f64 {
        self.costs.expected_ms(&self.levels)
    }

    /// The last few hundred decisions, oldest first.
    pub fn decisions(&self) -> &VecDeque<Decision> {
        &self.decisions
    }

    /// The score over all the frames observed.
    pub fn score(&self) -> Score {
        self.score
    }

    /// Scores a frame without learning from it or acting on it, for one whose timings are not
    /// those of the present levels.
    pub fn skip(&mut self, timings: &Timings<'_>) {
        self.add_to_score(timings);
        self.skipped += 1;
    }

    fn add_to_score(&mut self, timings: &Timings<'_>) {
        self.frames += 1;
        self.score.missed += (f64::from(timings.cost_ms() > timings.budget_ms) - self.score.missed)
            / self.frames as f64;
        self.score.quality += (self.quality() - self.score.quality) / self.frames as f64;
    }

    /// Takes in one frame, drawn at the present levels, and returns what it decided.
    pub fn observe(&mut self, timings: &Timings<'_>) -> Option<&Decision> {
        self.add_to_score(timings);
        let frames_to_measure = Costs::WINDOW as u64 + 1 + self.skipped - self.skipped_at_decision;
        if let Some(saved_ms) = self.costs.observe(timings, &self.levels)
            && let Some(decision) = self.decisions.back_mut()
            && decision.frame + frames_to_measure == self.frames
        {
            decision.saved_ms = Some(saved_ms);
        }
        let (levels, reason) = match self.strategy {
            Strategy::Off => return None,
            Strategy::Ladder => self.ladder.advise(timings, &self.levers, &self.levels)?,
            Strategy::Predictive => {
                match self.predictive.advise(
                    timings.budget_ms,
                    &self.levers,
                    &self.levels,
                    &self.costs,
                )? {
                    Advice::Move(levels) => {
                        let reason =
                            self.costs
                                .reason_for(&self.levels, &levels, timings.budget_ms);
                        (levels, reason)
                    }
                    Advice::Helpless => (self.levels.clone(), decision::helpless(timings)),
                }
            }
        };
        let moved = self
            .levers
            .iter()
            .zip(self.levels.iter().zip(&levels))
            .enumerate()
            .filter(|(_, (_, (from, to)))| from != to);
        let changes: Vec<_> = moved
            .map(|(index, (lever, (&from, &to)))| Change::new(index, lever, from, to))
            .collect();
        self.score.changes += u64::from(!changes.is_empty());
        let expected_ms = self.predicted_ms() - self.costs.expected_ms(&levels);
        self.move_to(levels);
        if self.decisions.len() == DECISIONS_KEPT {
            self.decisions.pop_front();
        }
        self.skipped_at_decision = self.skipped;
        self.decisions.push_back(Decision {
            frame: self.frames - 1,
            changes,
            reason,
            expected_ms,
            saved_ms: None,
        });
        self.decisions.back()
    }

    fn move_to(&mut self, levels: Vec<usize>) {
        if levels != self.levels {
            self.costs.levels_changed(&self.levels);
            self.predictive.start_over();
            self.levels = levels;
        }
    }
}
