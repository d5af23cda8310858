//! Timings and a budget in, quality levels out. It needs no window, session or clock, so a
//! game on any engine can use it. [`Optimiser`] has an example.

mod costs;
mod decision;
mod ladder;
mod lever;
mod predictive;
mod scope_costs;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use costs::Costs;
use decision::Proposal;
pub use decision::{Change, Decision};
use ladder::Ladder;
pub use lever::Lever;
use predictive::{Advice, Predictive};

const DECISIONS_KEPT: usize = 500;

/// What moves the quality levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The levels stay where they are.
    Off,
    /// The classic: once a second, everything goes to high, medium or low by the frame rate.
    Ladder,
    /// Lowers what relieves the cost at the least loss, and learns what levels really cost.
    Predictive,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 3] = [Self::Off, Self::Ladder, Self::Predictive];
}

impl std::fmt::Display for Strategy {
    /// Writes the strategy's name in lower case, as settings have it. A formatter is a serde
    /// serialiser, so the two spellings cannot drift apart.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// What one frame cost.
#[derive(Clone, Copy, Debug)]
pub struct Timings<'a> {
    /// The time that the frame was allowed.
    pub budget_ms: f64,
    /// The frame's CPU work, without any waiting.
    pub work_ms: f64,
    /// The frame's GPU time, where that is known.
    pub gpu_ms: Option<f64>,
    /// The part of the work spent in each scope that a lever names. These must not overlap.
    pub scopes: &'a [(&'a str, f64)],
}

impl Timings<'_> {
    /// The time of the CPU or the GPU, whichever took longer, since they work side by side.
    fn cost_ms(&self) -> f64 {
        self.work_ms.max(self.gpu_ms.unwrap_or(0.0))
    }

    /// The time spent in the scopes called `name`.
    fn scope_ms(&self, name: &str) -> f64 {
        let matching = self.scopes.iter().filter(|(scope, _)| *scope == name);
        matching.map(|(_, ms)| ms).sum()
    }
}

/// How well a budget was held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The share of frames over budget.
    pub missed: f64,
    /// How good the levels in use looked: the mean of their [worths](Lever::worths), 1 at the highest.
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
///
/// Draw each frame at the present [`levels`](Self::levels), and then pass its timings to
/// [`observe`](Self::observe):
///
/// ```
/// use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
///
/// // Low shadows are worth half as much as high ones, and should cost a fifth.
/// let worths = [0.5, 1.0];
/// let costs = [0.2, 1.0];
/// let shadows = Lever::new("shadows", &worths, &costs, &["lighting"]);
/// let mut optimiser = Optimiser::new(Strategy::Predictive, vec![shadows]);
/// assert_eq!(optimiser.levels(), [1]);
///
/// for _ in 0..10 {
///     let has_high_shadows = optimiser.levels()[0] == 1;
///     let lighting_ms = if has_high_shadows { 20.0 } else { 4.0 };
///     optimiser.observe(&Timings {
///         budget_ms: 16.7,
///         work_ms: lighting_ms + 3.0,
///         gpu_ms: None,
///         scopes: &[("lighting", lighting_ms)],
///     });
/// }
///
/// // High shadows did not fit the budget.
/// assert_eq!(optimiser.levels(), [0]);
/// ```
#[derive(Clone, Debug)]
pub struct Optimiser {
    /// What moves the levels. It may be changed at any time.
    pub strategy: Strategy,
    levers: Vec<Lever>,
    levels: Vec<usize>,
    costs: Costs,
    ladder: Ladder,
    predictive: Predictive,
    decisions: VecDeque<Decision>,
    /// How many frames were scored, skipped ones included.
    frames: u64,
    skipped_since_decision: u64,
    score: Score,
}

impl Optimiser {
    /// An optimiser that starts with every lever at its highest level.
    pub fn new(strategy: Strategy, levers: Vec<Lever>) -> Self {
        Self {
            strategy,
            levels: levers.iter().map(Lever::top).collect(),
            costs: Costs::new(&levers),
            levers,
            ladder: Ladder::default(),
            predictive: Predictive::default(),
            decisions: VecDeque::new(),
            frames: 0,
            skipped_since_decision: 0,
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

    /// Sets a lever's level, as when the player has changed it. A level above the top is the top.
    pub fn set_level(&mut self, lever: usize, level: usize) {
        let mut levels = self.levels.clone();
        levels[lever] = level.min(self.levers[lever].top());
        self.move_to(levels);
    }

    /// Limits what later decisions may do to a lever: nothing if it is `locked`, and otherwise
    /// choose no level under `floor`. This call itself moves no level.
    pub fn restrict(&mut self, lever: usize, locked: bool, floor: usize) {
        let lever = &mut self.levers[lever];
        let floor = floor.min(lever.top());
        if lever.locked != locked || lever.floor != floor {
            lever.locked = locked;
            lever.floor = floor;
            self.predictive.start_over();
        }
    }

    /// The mean worth of the present levels.
    pub fn quality(&self) -> f64 {
        lever::quality(&self.levers, &self.levels)
    }

    /// What [`predicted_ms`](Self::predicted_ms) would be if one lever were at `level`.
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
        self.skipped_since_decision += 1;
    }

    /// Takes in one frame, drawn at the present levels, and returns what it decided.
    pub fn observe(&mut self, timings: &Timings<'_>) -> Option<&Decision> {
        self.add_to_score(timings);
        // Some frames after a change of levels, the costs have measured what it saved.
        let measured_saving_ms = self.costs.observe(timings, &self.levels);
        if let Some(saved_ms) = measured_saving_ms {
            self.credit_last_decision(saved_ms);
        }

        let proposal = self.propose(timings)?;
        self.carry_out(proposal);
        self.decisions.back()
    }

    /// Counts a frame, and updates the running means of the score.
    fn add_to_score(&mut self, timings: &Timings<'_>) {
        self.frames += 1;
        let frames = self.frames as f64;
        let missed = f64::from(timings.cost_ms() > timings.budget_ms);
        self.score.missed += (missed - self.score.missed) / frames;
        self.score.quality += (self.quality() - self.score.quality) / frames;
    }

    /// Writes a saving that has just been measured into the last decision, if that decision caused it.
    fn credit_last_decision(&mut self, saved_ms: f64) {
        let Some(decision) = self.decisions.back_mut() else {
            return;
        };
        // A decision's measurement covers one window from the frame after it. One that ends at any
        // other time is of a later change, made from outside.
        let first_frame_measured = decision.frame + 1;
        let frames_measured = Costs::WINDOW_FRAMES as u64 + self.skipped_since_decision;
        if first_frame_measured + frames_measured == self.frames {
            decision.saved_ms = Some(saved_ms);
        }
    }

    /// Asks the strategy what to do after a frame with these timings.
    fn propose(&mut self, timings: &Timings<'_>) -> Option<Proposal> {
        match self.strategy {
            Strategy::Off => None,
            Strategy::Ladder => self.ladder.advise(timings, &self.levers, &self.levels),
            Strategy::Predictive => self.propose_by_prediction(timings),
        }
    }

    /// Asks the predictive strategy, and puts the reason for its advice into words.
    fn propose_by_prediction(&mut self, timings: &Timings<'_>) -> Option<Proposal> {
        let budget_ms = timings.budget_ms;
        let advice = self
            .predictive
            .advise(budget_ms, &self.levers, &self.levels, &self.costs)?;
        Some(match advice {
            Advice::Move(levels) => Proposal {
                reason: self.costs.reason_for(&self.levels, &levels, budget_ms),
                levels,
            },
            Advice::BudgetOutOfReach => Proposal {
                reason: decision::describe_overrun(timings),
                levels: self.levels.clone(),
            },
        })
    }

    /// Moves to the proposed levels, and records the decision.
    fn carry_out(&mut self, proposal: Proposal) {
        let changes = Change::between(&self.levers, &self.levels, &proposal.levels);
        if !changes.is_empty() {
            self.score.changes += 1;
        }
        let expected_saving_ms = self.predicted_ms() - self.costs.expected_ms(&proposal.levels);
        self.move_to(proposal.levels);

        if self.decisions.len() == DECISIONS_KEPT {
            self.decisions.pop_front();
        }
        self.decisions.push_back(Decision {
            frame: self.frames - 1,
            changes,
            reason: proposal.reason,
            expected_ms: expected_saving_ms,
            saved_ms: None,
        });
        self.skipped_since_decision = 0;
    }

    /// Sets the levels. If they differ, it begins to measure what the change saves.
    fn move_to(&mut self, levels: Vec<usize>) {
        if levels != self.levels {
            self.costs.begin_measuring_from(&self.levels);
            self.predictive.start_over();
            self.levels = levels;
        }
    }
}
