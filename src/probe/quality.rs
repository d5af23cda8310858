//! The optimiser of a program's quality knobs. It runs on the writer thread, where frames are
//! decoded, so its moves reach the game a frame or two late.

use std::sync::Arc;

use super::frame_builder::FrameBuilder;
use super::knobs::KnobTable;
use crate::governor::{LevelGovernor, OTHER_WORK, OptimiserView, Restriction, TimedFrame};
use crate::link::{Assignment, BUDGET_KNOB, Declaration, OPTIMISER_KNOB, Role, Values};
use crate::optimiser::{Lever, Strategy};
use crate::profile::{Frame, Names, counters};

const DEFAULT_BUDGET_MS: f64 = 16.7;
const LEAST_BUDGET_MS: f64 = 0.01;
const MOST_BUDGET_MS: f64 = 1000.0;
/// What a knob's cheapest choice is taken to be worth, where its best is worth 1.
const LOWEST_WORTH: f64 = 0.5;

/// A quality knob's name, and its choices from the cheapest up.
type Ladder = (String, Vec<String>);

/// The game thread's part: it notes what each frame ran under, and applies the moves.
pub(super) struct QualityControl {
    default_strategy: Strategy,
    default_budget_ms: f64,
    pub slowdown: f64,
    ladders: Arc<[Ladder]>,
    moves_applied: usize,
}

/// What one frame ran under.
pub(super) struct FrameQuality {
    ladders: Arc<[Ladder]>,
    levels: Vec<(usize, Restriction)>,
    strategy: Strategy,
    budget_ms: f64,
    is_trial: bool,
    moves_applied: usize,
}

impl Default for QualityControl {
    fn default() -> Self {
        Self {
            default_strategy: Strategy::Off,
            default_budget_ms: DEFAULT_BUDGET_MS,
            slowdown: 1.0,
            ladders: Arc::default(),
            moves_applied: 0,
        }
    }
}

impl QualityControl {
    /// Has the optimiser hold `budget_ms` from now on.
    pub(super) fn switch_on(&mut self, budget_ms: f64, knobs: &mut KnobTable) {
        self.default_strategy = Strategy::Predictive;
        if !budget_ms.is_nan() {
            self.default_budget_ms = budget_ms.clamp(LEAST_BUDGET_MS, MOST_BUDGET_MS);
        }
        knobs.set(&Assignment {
            knob: OPTIMISER_KNOB.into(),
            value: self.default_strategy.to_string(),
        });
        knobs.set(&Assignment {
            knob: BUDGET_KNOB.into(),
            value: self.default_budget_ms.to_string(),
        });
    }

    pub(super) fn apply(&mut self, moves: &[Assignment], knobs: &mut KnobTable) {
        for assignment in moves {
            knobs.set(assignment);
        }
        self.moves_applied += moves.len();
    }

    /// What the frame that is ending ran under, unless the program has no quality knobs.
    pub(super) fn note(&mut self, knobs: &mut KnobTable, is_trial: bool) -> Option<FrameQuality> {
        let mut levels = Vec::new();
        for knob in knobs.iter() {
            if let Some(labels) = quality_labels(&knob.declaration) {
                let level = labels.len() - 1 - knob.in_force() as usize;
                levels.push((level, knob.restriction));
            }
        }
        if levels.is_empty() {
            return None;
        }
        if levels.len() != self.ladders.len() {
            self.ladders = ladders_of(knobs);
        }

        let strategy = knobs.read(OPTIMISER_KNOB, || self.declare_strategy());
        let budget_ms = knobs.read(BUDGET_KNOB, || self.declare_budget());
        let strategy = Strategy::ALL.get(strategy as usize);
        Some(FrameQuality {
            ladders: Arc::clone(&self.ladders),
            levels,
            strategy: strategy.copied().unwrap_or(Strategy::Off),
            budget_ms: budget_ms / self.slowdown,
            is_trial,
            moves_applied: self.moves_applied,
        })
    }

    fn declare_strategy(&self) -> Declaration {
        let default = Strategy::ALL
            .iter()
            .position(|&strategy| strategy == self.default_strategy);
        Declaration {
            name: OPTIMISER_KNOB.into(),
            role: Role::Pacing,
            values: Values::Choices(Strategy::ALL.map(|strategy| strategy.to_string()).into()),
            default: default.unwrap_or(0) as f64,
        }
    }

    fn declare_budget(&self) -> Declaration {
        Declaration {
            name: BUDGET_KNOB.into(),
            role: Role::Pacing,
            values: Values::Range {
                limits: LEAST_BUDGET_MS..=MOST_BUDGET_MS,
                is_whole: false,
            },
            default: self.default_budget_ms,
        }
    }
}

fn quality_labels(declaration: &Declaration) -> Option<&[String]> {
    match (&declaration.values, declaration.role) {
        (Values::Choices(labels), Role::Quality) => Some(labels),
        _ => None,
    }
}

fn ladders_of(knobs: &KnobTable) -> Arc<[Ladder]> {
    let mut ladders = Vec::new();
    for knob in knobs.iter() {
        if let Some(labels) = quality_labels(&knob.declaration) {
            let cheapest_first = labels.iter().rev().cloned().collect();
            ladders.push((knob.declaration.name.clone(), cheapest_first));
        }
    }
    ladders.into()
}

/// A lever for a quality knob whose `labels` go from the cheapest up. It acts on the scope that has
/// the knob's name, if `has_own_scope`, and else on the rest of the frame. The optimiser corrects
/// these guesses at the costs.
pub(crate) fn guess_lever(name: &str, labels: &[impl ToString], has_own_scope: bool) -> Lever {
    let count = labels.len() as f64;
    let mut worths = Vec::new();
    let mut costs = Vec::new();
    for level in 0..labels.len() {
        let below_top = count - 1.0 - level as f64;
        worths.push(1.0 - (1.0 - LOWEST_WORTH) * below_top / (count - 1.0).max(1.0));
        let share_of_own = 1.0 - below_top / count;
        if has_own_scope {
            costs.push(share_of_own);
        } else {
            costs.push(share_of_own.midpoint(1.0));
        }
    }
    let scope = if has_own_scope { name } else { OTHER_WORK };
    Lever::new(name, &worths, &costs, &[scope]).labelled(labels)
}

/// The writer thread's part.
pub(super) struct QualityOptimiser {
    governor: LevelGovernor,
    /// For each lever, whether a scope had its name when the governor was made.
    own_scopes: Vec<bool>,
    first_frame: u64,
    moves_made: usize,
}

impl Default for QualityOptimiser {
    fn default() -> Self {
        Self {
            governor: LevelGovernor::new(Vec::new()),
            own_scopes: Vec::new(),
            first_frame: 0,
            moves_made: 0,
        }
    }
}

impl QualityOptimiser {
    /// `None` until a frame has had quality knobs.
    pub(super) fn view(&self) -> Option<OptimiserView> {
        if self.own_scopes.is_empty() {
            return None;
        }
        Some(OptimiserView::of(&self.governor, self.first_frame))
    }

    pub(super) fn is_active(&self) -> bool {
        self.governor.optimiser().strategy != Strategy::Off
    }

    /// Takes in a frame, adds the optimiser's counters to it, and returns the knobs to move.
    pub(super) fn observe(
        &mut self,
        frame: &mut Frame,
        quality: &FrameQuality,
        builder: &mut FrameBuilder<'_>,
    ) -> Vec<Assignment> {
        self.follow_ladders(frame, quality, builder.names());
        let is_outdated = quality.is_trial || quality.moves_applied < self.moves_made;
        self.governor.set_strategy(quality.strategy);
        for (lever, (name, _)) in quality.ladders.iter().enumerate() {
            let (level, restriction) = quality.levels[lever];
            builder.count(frame, &counters::level_of(name), level as f64);
            self.governor.restrict(name, restriction);
            if !is_outdated {
                self.governor.follow(lever, level, true);
            }
        }
        let optimiser = self.governor.optimiser();
        builder.count(frame, counters::BUDGET_MS, quality.budget_ms);
        builder.count(frame, counters::QUALITY, optimiser.quality());
        builder.count(frame, counters::PREDICTED_MS, optimiser.predicted_ms());

        let timed = TimedFrame {
            frame,
            names: builder.names(),
            gpu_ms: None,
            budget_ms: quality.budget_ms,
            is_outdated,
        };
        let mut moves = Vec::new();
        for change in self.governor.observe(&timed) {
            let (name, labels) = &quality.ladders[change.lever];
            moves.push(Assignment {
                knob: name.clone(),
                value: labels[change.level].clone(),
            });
        }
        self.moves_made += moves.len();
        moves
    }

    /// Starts over when a knob is declared, or when a scope of a knob's name first runs.
    fn follow_ladders(&mut self, frame: &Frame, quality: &FrameQuality, names: &Names) {
        let mut own_scopes = Vec::new();
        for (lever, (name, _)) in quality.ladders.iter().enumerate() {
            let was_seen = self.own_scopes.get(lever) == Some(&true);
            let runs_now = || {
                names
                    .find(name)
                    .is_some_and(|name| frame.spans.iter().any(|span| span.name == name))
            };
            own_scopes.push(was_seen || runs_now());
        }
        if own_scopes == self.own_scopes {
            return;
        }

        let mut levers = Vec::new();
        for ((name, labels), &has_own_scope) in quality.ladders.iter().zip(&own_scopes) {
            levers.push(guess_lever(name, labels, has_own_scope));
        }
        self.governor = LevelGovernor::new(levers);
        self.own_scopes = own_scopes;
        self.first_frame = frame.index;
    }
}
