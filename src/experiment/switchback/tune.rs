//! Tuning a playing game: each technique's choices are compared in turn with the best so far.

use super::{PlayingGame, compare_playing};
use crate::engine::Halt;
use crate::experiment::{Allowance, Comparison, Tuning, TuningStep, Verdict, describe};
use crate::knobs::{Knob, KnobKind, KnobValues};

/// Finds the cheapest choice for each technique. It cannot tell whether the game stays the same.
pub(crate) fn tune_playing(
    game: &mut dyn PlayingGame,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Tuning),
) -> Result<Tuning, Halt> {
    let setup = game.setup();
    let is_technique = |knob: &&Knob| knob.kind == KnobKind::Approximate;
    let techniques: Vec<&Knob> = setup.knobs.iter().filter(is_technique).collect();
    let mut start = KnobValues::new();
    let mut alternatives = 0;
    for knob in &techniques {
        let value = setup.settings.get(&knob.name).unwrap_or(&knob.default);
        start.insert(knob.name.clone(), value.clone());
        alternatives += knob.domain.choices().len().saturating_sub(1);
    }
    if alternatives == 0 {
        return Err(Halt::Refused(
            "the program has no technique to tune; it declares one with Probe::technique".into(),
        ));
    }

    let mut search = Search {
        start_s: game.now_s(),
        game,
        allowance,
        comparisons: alternatives + 1,
        comparisons_done: 0,
        tuning: Tuning {
            format: Tuning::FORMAT,
            best: start.clone(),
            ratio: 1.0,
            cpu_only: true,
            was_switched: true,
            ..Tuning::default()
        },
        progress,
    };
    for knob in techniques {
        search.tune(knob)?;
    }
    search.confirm(&start)?;
    search.tuning.activity.clear();
    Ok(search.tuning)
}

struct Search<'a> {
    game: &'a mut dyn PlayingGame,
    allowance: &'a Allowance,
    start_s: f64,
    /// How many comparisons there are to be, with the last, which confirms the result.
    comparisons: usize,
    comparisons_done: usize,
    tuning: Tuning,
    progress: &'a mut dyn FnMut(Tuning),
}

impl Search<'_> {
    /// Compares two settings, in an equal share of the time.
    fn compare(
        &mut self,
        a: &KnobValues,
        b: &KnobValues,
        what: String,
    ) -> Result<Comparison, Halt> {
        self.tuning.activity = what;
        (self.progress)(self.tuning.clone());

        let left_s = self.allowance.longest_s() - (self.game.now_s() - self.start_s);
        let most_seconds = left_s / (self.comparisons - self.comparisons_done) as f64;
        let share = Allowance {
            seconds: most_seconds.min(self.allowance.seconds / self.comparisons as f64),
            most_seconds,
            ..self.allowance.clone()
        };
        self.comparisons_done += 1;
        compare_playing(self.game, a, b, &share, &mut |_| ())
    }

    /// Adopts the cheapest of one knob's choices, and adds its step.
    fn tune(&mut self, knob: &Knob) -> Result<(), Halt> {
        let from = self.tuning.best[&knob.name].clone();
        // Each choice with its cost over the start's. The load drifts, so only ratios carry over.
        let ratio_before = self.tuning.ratio;
        let mut tried = vec![(from.clone(), ratio_before)];
        for choice in knob.domain.choices() {
            if *choice == from {
                continue;
            }
            let best = self.tuning.best.clone();
            let mut candidate = best.clone();
            candidate.insert(knob.name.clone(), choice.clone());
            let activity = format!("trying {}={choice}", knob.name);
            let comparison = match self.compare(&best, &candidate, activity) {
                Ok(comparison) => comparison,
                Err(refusal) => {
                    // This fails if it is the game that has gone, and not just one knob that is amiss.
                    self.game.next_frames()?;
                    let sentence = format!("{} was not tried any further: {refusal}.", knob.name);
                    self.tuning.untried.push(sentence);
                    break;
                }
            };

            let estimate = comparison.estimate;
            if estimate.interval.is_none() {
                continue;
            }
            let Some(ratio) = estimate.ratio else {
                continue;
            };
            if let Some(frame) = comparison.a.frame {
                self.tuning
                    .start_ms
                    .get_or_insert(frame.mean_ms / self.tuning.ratio);
            }
            tried.push((choice.clone(), self.tuning.ratio * ratio));
            if estimate.verdict == Verdict::Faster {
                self.tuning.best = candidate;
                self.tuning.ratio *= ratio;
            }
        }

        let Some(start_ms) = self.tuning.start_ms else {
            return Ok(());
        };
        let to = self.tuning.best[&knob.name].clone();
        tried.retain(|(choice, _)| *choice != to);
        let worst = tried.into_iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
        self.tuning.techniques.push(TuningStep {
            knob: knob.name.clone(),
            from,
            to,
            saved_ms: (ratio_before - self.tuning.ratio) * start_ms,
            frame_ms: self.tuning.ratio * start_ms,
            worst_alternative: worst.map(|(choice, ratio)| (choice, ratio * start_ms)),
        });
        Ok(())
    }

    /// Compares the best with the start afresh, and goes back to the start unless it is surely cheaper.
    fn confirm(&mut self, start: &KnobValues) -> Result<(), Halt> {
        let mut changes = self.tuning.best.clone();
        changes.retain(|name, value| start[name] != *value);
        if changes.is_empty() {
            return Ok(());
        }
        let what = format!("confirming {}", describe(&changes));
        let confirmation = self.compare(&KnobValues::new(), &changes, what)?;

        let tuning = &mut self.tuning;
        if confirmation.estimate.verdict == Verdict::Faster
            && let Some(ratio) = confirmation.estimate.ratio
        {
            tuning.ratio = ratio;
            tuning.changes = changes;
        } else {
            tuning.ratio = 1.0;
            tuning.best = start.clone();
            tuning.techniques.clear();
        }
        tuning.confirmation = Some(confirmation);
        Ok(())
    }
}
