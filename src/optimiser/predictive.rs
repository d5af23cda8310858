//! Replays each frame at every other combination of levels, and moves when one has shown a
//! lasting advantage. Judging frames one by one, not their average, is what catches a system
//! that runs every few ticks.

use super::costs::Costs;
use super::lever::{Lever, quality};

/// A missed frame is as bad as this many frames at no quality at all.
const MISS_PENALTY: f64 = 20.0;
/// Lowering takes more than one miss, so that a single hiccup changes nothing.
const ADVANTAGE_TO_LOWER: f64 = 1.4 * MISS_PENALTY;
const ADVANTAGE_TO_RAISE: f64 = 2.5;
/// A small gain would take too long to add up; this many good frames are enough.
const MAX_FRAMES_TO_RAISE: f64 = 70.0;
const MAX_CANDIDATES: usize = 2048;

/// After this many frames that no lever could help, the budget is reported as out of reach.
const FRAMES_TO_REPORT_OUT_OF_REACH: u32 = 30;
/// When the budget is out of reach, lowering is still worth it if it saves this share.
const WORTHWHILE_SAVING: f64 = 0.25;
/// In that case the target is the cheapest possible cost times this.
const TARGET_OVER_CHEAPEST: f64 = 1.1;

/// With no noise, the risk of a miss begins this share of the budget short of it.
const MIN_RISK_MARGIN: f64 = 0.02;
/// However much noise there is, the risk begins no further short of the budget than this share.
const MAX_RISK_MARGIN: f64 = 0.25;

/// The weight of each frame in the running mean of the noise.
const NOISE_WEIGHT: f64 = 0.02;
/// A frame's jitter counts for at most this many times the noise, so that a jump in load is not
/// noise.
const MAX_JITTER_PER_NOISE: f64 = 3.0;
/// This much more jitter always counts, so that the noise can grow from zero.
const JITTER_ALLOWANCE: f64 = 0.01;

/// Lowering within this many frames of a raise counts as taking the raise back.
const FRAMES_TO_TAKE_BACK: u32 = 120;
/// Taking a raise back doubles the caution and adds this.
const CAUTION_STEP: f64 = 0.5;
const MAX_CAUTION: f64 = 1.5;
/// The share of the caution that is left after a frame.
const CAUTION_DECAY: f64 = 0.9995;

/// What the predictive strategy has to say about a frame.
pub(super) enum Advice {
    /// Go to these levels.
    Move(Vec<usize>),
    /// The budget has been missed for a while, and no lever can help.
    BudgetOutOfReach,
}

/// A combination of levels that the optimiser could move to.
#[derive(Clone, Debug)]
struct Candidate {
    levels: Vec<usize>,
    /// Each scope's factor at these levels.
    factors: Vec<f64>,
    quality: f64,
    /// How much better than the present levels these would have done lately, in frames of full
    /// quality. It never falls below zero.
    advantage: f64,
}

/// The state of the predictive strategy.
#[derive(Clone, Debug, Default)]
pub(super) struct Predictive {
    /// The first is the allowed combination nearest to the present levels.
    candidates: Vec<Candidate>,
    /// Whether the costs were still measuring a change in the frame before.
    was_learning: bool,
    /// How much a frame differs from the like one before it, as a share of its cost.
    noise: f64,
    /// Counts up in frames that no lever could help, and down in others.
    frames_out_of_reach: u32,
    frames_since_raise: u32,
    /// The extra share of advantage that a raise needs. It grows when a raise had to be taken back,
    /// so that a borderline load settles.
    caution: f64,
}

impl Predictive {
    /// Forgets the candidates and their advantages, when the levels or their limits have changed.
    pub(super) fn start_over(&mut self) {
        self.candidates.clear();
    }

    /// Judges the frame that `costs` observed last, which was drawn at the `present` levels.
    pub(super) fn advise(
        &mut self,
        budget_ms: f64,
        levers: &[Lever],
        present: &[usize],
        costs: &Costs,
    ) -> Option<Advice> {
        self.refresh_candidates(levers, present, costs);
        let nearest = &self.candidates[0];
        if nearest.levels != present {
            // A lever is below its floor.
            return Some(Advice::Move(nearest.levels.clone()));
        }

        let cost_ms = costs.replayed_ms(&nearest.factors, 0);
        self.update_noise(cost_ms, costs);
        self.frames_since_raise = self.frames_since_raise.saturating_add(1);
        self.caution *= CAUTION_DECAY;

        let cheapest_ms = self
            .candidates
            .iter()
            .map(|candidate| costs.replayed_ms(&candidate.factors, 0))
            .fold(cost_ms, f64::min);
        let nothing_fits = cheapest_ms > budget_ms;
        if nothing_fits && cheapest_ms > cost_ms * (1.0 - WORTHWHILE_SAVING) {
            return self.count_frame_out_of_reach();
        }
        self.count_frame_within_reach();

        let target_ms = if nothing_fits {
            cheapest_ms * TARGET_OVER_CHEAPEST
        } else {
            budget_ms
        };
        self.update_advantages(cost_ms, target_ms, costs);
        if !self.is_move_due() {
            return None;
        }
        self.choose_move()
    }

    /// Lists the candidates afresh if there are none, or if the costs have just learnt something.
    fn refresh_candidates(&mut self, levers: &[Lever], present: &[usize], costs: &Costs) {
        let has_just_learnt = self.was_learning && !costs.is_learning();
        self.was_learning = costs.is_learning();

        if self.candidates.is_empty() || has_just_learnt {
            self.candidates = combinations(levers, present)
                .into_iter()
                .map(|Combination { levels, .. }| Candidate {
                    factors: costs.optimistic_factors(&levels, present),
                    quality: quality(levers, &levels),
                    levels,
                    advantage: 0.0,
                })
                .collect();
        }
    }

    /// The candidate that stands for staying at the present levels.
    fn present(&self) -> &Candidate {
        &self.candidates[0]
    }

    /// Updates the noise with how far the last frame's cost, `cost_ms`, is from earlier ones.
    fn update_noise(&mut self, cost_ms: f64, costs: &Costs) {
        let factors = &self.present().factors;
        let difference_from = |age| (cost_ms / costs.replayed_ms(factors, age) - 1.0).abs();
        // The nearer of two earlier frames counts, so that a period of two or three is not noise.
        let jitter = difference_from(2).min(difference_from(3)).min(1.0);

        let max_jitter = self.noise * MAX_JITTER_PER_NOISE + JITTER_ALLOWANCE;
        self.noise += NOISE_WEIGHT * (jitter.min(max_jitter) - self.noise);
    }

    /// Counts a frame that no lever could help, and says so once when there have been enough.
    fn count_frame_out_of_reach(&mut self) -> Option<Advice> {
        self.frames_out_of_reach += 1;
        if self.frames_out_of_reach == FRAMES_TO_REPORT_OUT_OF_REACH {
            Some(Advice::BudgetOutOfReach)
        } else {
            None
        }
    }

    /// Counts down towards the point at which an unreachable budget would be reported again.
    fn count_frame_within_reach(&mut self) {
        let max_count = 2 * FRAMES_TO_REPORT_OUT_OF_REACH;
        self.frames_out_of_reach = self.frames_out_of_reach.min(max_count).saturating_sub(1);
        // Otherwise a load that comes and goes would cross the threshold again and again.
        if self.frames_out_of_reach == FRAMES_TO_REPORT_OUT_OF_REACH {
            self.frames_out_of_reach = 0;
        }
    }

    /// Credits each candidate with how much better it would have done in the last frame, which cost
    /// `cost_ms`.
    fn update_advantages(&mut self, cost_ms: f64, target_ms: f64, costs: &Costs) {
        let present_quality = self.present().quality;
        let present_risk = risk_of_miss(cost_ms, target_ms, self.noise);

        for candidate in &mut self.candidates {
            let gain = candidate.quality - present_quality;
            let candidate_ms = costs.replayed_ms(&candidate.factors, 0);
            let candidate_risk = risk_of_miss(candidate_ms, target_ms, self.noise);

            // A near miss is a reason not to raise, and much less of one to lower, so that a
            // borderline load settles.
            let risk_avoided = if gain > 0.0 {
                present_risk - candidate_risk
            } else {
                present_risk.powi(3) - candidate_risk.powi(3)
            };
            let advantage = candidate.advantage + gain + MISS_PENALTY * risk_avoided;
            candidate.advantage = advantage.max(0.0);
        }
    }

    /// Whether any candidate has gathered enough advantage to justify a move.
    fn is_move_due(&self) -> bool {
        let present_quality = self.present().quality;
        self.candidates.iter().any(|candidate| {
            let gain = candidate.quality - present_quality;
            candidate.advantage > self.advantage_needed(gain)
        })
    }

    /// The advantage that justifies a move which changes the quality by `gain`.
    fn advantage_needed(&self, gain: f64) -> f64 {
        if gain > 0.0 {
            ADVANTAGE_TO_RAISE.min(gain * MAX_FRAMES_TO_RAISE) * (1.0 + self.caution)
        } else {
            ADVANTAGE_TO_LOWER
        }
    }

    /// Advises a move to the candidate with the most advantage, and notes whether that is a raise
    /// or takes one back.
    fn choose_move(&mut self) -> Option<Advice> {
        let best = self
            .candidates
            .iter()
            .max_by(|a, b| a.advantage.total_cmp(&b.advantage))?;

        if best.quality > self.present().quality {
            self.frames_since_raise = 0;
        } else if best.advantage <= ADVANTAGE_TO_LOWER {
            // One miss makes anything that avoids it look best; wait for that to fade.
            return None;
        } else if self.frames_since_raise < FRAMES_TO_TAKE_BACK {
            self.caution = (self.caution * 2.0 + CAUTION_STEP).min(MAX_CAUTION);
        }
        Some(Advice::Move(best.levels.clone()))
    }
}

/// The chance that a frame like this one misses, rising smoothly just short of the budget.
fn risk_of_miss(cost_ms: f64, budget_ms: f64, noise: f64) -> f64 {
    let margin = (MIN_RISK_MARGIN + noise).min(MAX_RISK_MARGIN);
    let overrun = cost_ms / budget_ms - 1.0;
    let share_of_margin_used = (overrun / margin + 1.0).clamp(0.0, 1.0);
    share_of_margin_used.powi(2)
}

/// A level for each lever, met in the search for candidates.
#[derive(Clone)]
struct Combination {
    levels: Vec<usize>,
    /// Only the levers from this one on are varied further, so that no combination is met twice.
    first_free_lever: usize,
}

/// Lists every allowed combination; with very many levers, those that move the fewest. The first is
/// the one nearest to the `present` levels.
fn combinations(levers: &[Lever], present: &[usize]) -> Vec<Combination> {
    let nearest = levers
        .iter()
        .zip(present)
        .map(|(lever, &level)| level.max(*lever.allowed(level).start()))
        .collect();
    let mut found = vec![Combination {
        levels: nearest,
        first_free_lever: 0,
    }];

    // The search is breadth first: each combination leads to those that move one more lever.
    let mut next = 0;
    while next < found.len() && found.len() < MAX_CANDIDATES {
        let parent = found[next].clone();
        for (index, lever) in levers.iter().enumerate().skip(parent.first_free_lever) {
            for level in lever.allowed(present[index]) {
                if level == parent.levels[index] {
                    continue;
                }
                let mut levels = parent.levels.clone();
                levels[index] = level;
                found.push(Combination {
                    levels,
                    first_free_lever: index + 1,
                });
            }
        }
        next += 1;
    }
    found
}
