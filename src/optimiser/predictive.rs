//! Replays each frame at every other combination of levels, and moves when one has shown a
//! lasting advantage. Judging frames one by one, not their average, is what catches a system
//! that runs every few ticks.

use super::costs::Costs;
use super::lever::{Lever, quality};

/// A missed frame is as bad as this many frames at no quality at all.
const MISS_PENALTY: f64 = 20.0;
/// More than one miss, so that a single hiccup changes nothing.
const ADVANTAGE_TO_LOWER: f64 = 1.4 * MISS_PENALTY;
const ADVANTAGE_TO_RAISE: f64 = 2.5;
/// A small gain would take too long to add up; this many good frames are enough.
const MAX_FRAMES_TO_RAISE: f64 = 70.0;
const FRAMES_TO_ADMIT_DEFEAT: u32 = 30;
/// When the budget is out of reach, lowering is still worth it if it saves this share.
const WORTHWHILE_SAVING: f64 = 0.25;
const MAX_CANDIDATES: usize = 2048;

pub(super) enum Advice {
    Move(Vec<usize>),
    Helpless,
}

#[derive(Clone, Debug)]
struct Candidate {
    levels: Vec<usize>,
    factors: Vec<f64>,
    quality: f64,
    advantage: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Predictive {
    candidates: Vec<Candidate>,
    was_learning: bool,
    /// How much a frame differs from the like one before it, as a share of its cost.
    noise: f64,
    hopeless_frames: u32,
    frames_since_raise: u32,
    /// Grows when raising had to be taken back, so that a borderline load settles.
    caution: f64,
}

/// The chance that a frame like this one misses, rising smoothly just short of the budget.
fn risk(cost_ms: f64, budget_ms: f64, noise: f64) -> f64 {
    let margin = (0.02 + noise).min(0.25);
    ((cost_ms / budget_ms - 1.0) / margin + 1.0)
        .clamp(0.0, 1.0)
        .powi(2)
}

/// Every allowed combination; with very many levers, those that move the fewest.
fn combinations(levers: &[Lever], present: &[usize]) -> Vec<Vec<usize>> {
    let nearest = |(lever, &level): (&Lever, &usize)| level.max(*lever.allowed(level).start());
    let mut all = vec![(
        levers.iter().zip(present).map(nearest).collect::<Vec<_>>(),
        0,
    )];
    let mut next = 0;
    while next < all.len() && all.len() < MAX_CANDIDATES {
        let (levels, first_free) = all[next].clone();
        for (index, lever) in levers.iter().enumerate().skip(first_free) {
            for level in lever
                .allowed(present[index])
                .filter(|&level| level != levels[index])
            {
                all.push_mut((levels.clone(), index + 1)).0[index] = level;
            }
        }
        next += 1;
    }
    all.into_iter().map(|(levels, _)| levels).collect()
}

impl Predictive {
    pub fn start_over(&mut self) {
        self.candidates.clear();
    }

    pub fn advise(
        &mut self,
        budget_ms: f64,
        levers: &[Lever],
        present: &[usize],
        costs: &Costs,
    ) -> Option<Advice> {
        if self.candidates.is_empty() || self.was_learning && !costs.is_learning() {
            let candidate = |levels: Vec<usize>| Candidate {
                factors: costs.hopeful_factors(&levels, present),
                quality: quality(levers, &levels),
                levels,
                advantage: 0.0,
            };
            self.candidates = combinations(levers, present)
                .into_iter()
                .map(candidate)
                .collect();
        }
        self.was_learning = costs.is_learning();
        if self.candidates[0].levels != present {
            return Some(Advice::Move(self.candidates[0].levels.clone()));
        }
        let (present_quality, present_factors) =
            (self.candidates[0].quality, &self.candidates[0].factors);
        let cost_ms = costs.replayed_ms(present_factors, 0);
        // The nearer of two earlier frames, so that a period of two or three is not noise.
        let jitter = [2, 3]
            .map(|age| (cost_ms / costs.replayed_ms(present_factors, age) - 1.0).abs())
            .into_iter()
            .fold(1.0, f64::min);
        self.noise += 0.02 * (jitter.min(self.noise * 3.0 + 0.01) - self.noise);
        self.frames_since_raise = self.frames_since_raise.saturating_add(1);
        self.caution *= 0.9995;

        let cheapest_ms = self
            .candidates
            .iter()
            .map(|candidate| costs.replayed_ms(&candidate.factors, 0))
            .fold(cost_ms, f64::min);
        if cheapest_ms > budget_ms && cheapest_ms > cost_ms * (1.0 - WORTHWHILE_SAVING) {
            self.hopeless_frames += 1;
            return (self.hopeless_frames == FRAMES_TO_ADMIT_DEFEAT).then_some(Advice::Helpless);
        }
        self.hopeless_frames = self
            .hopeless_frames
            .min(2 * FRAMES_TO_ADMIT_DEFEAT)
            .saturating_sub(1);
        if self.hopeless_frames == FRAMES_TO_ADMIT_DEFEAT {
            self.hopeless_frames = 0;
        }
        let budget_ms = if cheapest_ms > budget_ms {
            cheapest_ms * 1.1
        } else {
            budget_ms
        };

        let present_risk = risk(cost_ms, budget_ms, self.noise);
        let mut is_due = false;
        for candidate in &mut self.candidates {
            let gain = candidate.quality - present_quality;
            // A near miss is a reason not to raise, and much less of one to lower, so that a borderline
            // load settles.
            let weighed = |risk: f64| if gain > 0.0 { risk } else { risk.powi(3) };
            let relief = weighed(present_risk)
                - weighed(risk(
                    costs.replayed_ms(&candidate.factors, 0),
                    budget_ms,
                    self.noise,
                ));

            candidate.advantage = (candidate.advantage + gain + MISS_PENALTY * relief).max(0.0);
            is_due |= candidate.advantage
                > if gain > 0.0 {
                    ADVANTAGE_TO_RAISE.min(gain * MAX_FRAMES_TO_RAISE) * (1.0 + self.caution)
                } else {
                    ADVANTAGE_TO_LOWER
                };
        }
        let best = self
            .candidates
            .iter()
            .max_by(|a, b| a.advantage.total_cmp(&b.advantage))
            .filter(|_| is_due)?;
        if best.quality > present_quality {
            self.frames_since_raise = 0;
        } else if best.advantage <= ADVANTAGE_TO_LOWER {
            // One miss makes anything that avoids it look best; wait for that to fade.
            return None;
        } else if self.frames_since_raise < 120 {
            self.caution = (self.caution * 2.0 + 0.5).min(1.5);
        }
        Some(Advice::Move(best.levels.clone()))
    }
}
