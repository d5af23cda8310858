//! A comparison in sentences and in rows of a table.

use std::cmp::Ordering;

use super::{Comparison, SideFigures, Stretch};
use crate::experiment::extent::CPU_ONLY;
use crate::experiment::switchback::ALL_THREADS;
use crate::experiment::{Estimate, Verdict, describe};
use crate::format::{self, ms};

const MOST_STRETCHES_TOLD: usize = 4;
/// A smaller factor is written as a percentage.
const LEAST_FACTOR_TOLD: f64 = 1.5;
/// The cheaper side is warned of if its slowest frames take more than this many times the other's.
const WORSE_TAIL: f64 = 1.15;

/// Writes B's cost over A's as "2.0× faster", or a small difference as a percentage of A: "3.0% slower".
fn describe_ratio(ratio: f64) -> String {
    let factor = ratio.max(ratio.recip());
    let direction = if ratio < 1.0 { "faster" } else { "slower" };
    if factor >= LEAST_FACTOR_TOLD {
        format!("{factor:.1}× {direction}")
    } else {
        let percent = (ratio - 1.0).abs() * 100.0;
        format!("{percent:.1}% {direction}")
    }
}

impl Comparison {
    /// The verdict, in a sentence.
    pub fn verdict_sentence(&self) -> String {
        let a = describe(&self.a.settings);
        let b = describe(&self.b.settings);
        let (Some(ratio), Some([low, high])) = (self.estimate.ratio, self.estimate.interval) else {
            return format!(
                "Inconclusive, for {a} against {b}: {}.",
                self.why_no_interval()
            );
        };

        if self.estimate.is_bound {
            let bound = if ratio > 1.0 { low } else { high };
            let slow = if ratio > 1.0 { "B" } else { "A" };
            return format!(
                "B ({b}) is at least {} than A ({a}). {slow} was too slow to finish, so that is a bound.",
                describe_ratio(bound)
            );
        }

        let finding = match self.estimate.verdict {
            Verdict::Faster | Verdict::Slower => {
                format!("B ({b}) is {} than A ({a})", describe_ratio(ratio))
            }
            Verdict::Same => format!("B ({b}) costs the same as A ({a})"),
            Verdict::Inconclusive => format!("Inconclusive: B ({b}) cannot be told from A ({a})"),
        };
        format!(
            "{finding}. B costs {} of A; 99% interval {} to {}.",
            format::ratio(ratio),
            format::ratio(low),
            format::ratio(high)
        )
    }

    fn why_no_interval(&self) -> String {
        if self.needs_gpu {
            "they differ only in the GPU's work, which was not measured".into()
        } else if let Some(switching) = &self.switching {
            if switching.has_settled
                && self.estimate.ratio.is_none_or(|ratio| ratio == 0.0)
                && self.segments > 0
            {
                "one side does no work inside a scope".into()
            } else if switching.has_settled && switching.are_clocks_at_odds {
                "the time on the processor does not bear the scopes out. \
                 Put a scope around the work that the knob changes"
                    .into()
            } else if switching.has_settled {
                format!(
                    "{} rounds are too few to judge. Allow more seconds",
                    self.segments
                )
            } else {
                format!(
                    "a switch is still felt after {} frames. Allow more seconds",
                    switching.dropped_frames
                )
            }
        } else if self.coverage.is_whole() {
            format!(
                "{} segments are too few to judge. Allow more seconds or lighten the load",
                self.segments
            )
        } else {
            format!(
                "only {} were run. Allow more seconds or choose a range",
                self.coverage
            )
        }
    }

    /// The verdict and what became of the game, in a few words.
    pub(crate) fn headline(&self) -> String {
        let Estimate {
            verdict,
            ratio,
            interval,
            ..
        } = self.estimate;
        let cost = match (verdict, ratio, interval) {
            (Verdict::Faster | Verdict::Slower, Some(ratio), _) => describe_ratio(ratio),
            (Verdict::Same, ..) => "the same cost".into(),
            (_, _, Some([low, high])) => {
                format!(
                    "unclear, {:+.1}% to {:+.1}%",
                    (low - 1.0) * 100.0,
                    (high - 1.0) * 100.0
                )
            }
            _ => "inconclusive".into(),
        };
        match (self.first_divergence, self.same_state) {
            (Some(tick), _) => format!("{cost}; the game changes at tick {tick}"),
            (None, Some(_)) => format!("{cost}; same game"),
            (None, None) => cost,
        }
    }

    /// Whether the game stayed the same, in a sentence.
    pub fn state_sentence(&self) -> String {
        let checked = format!("{} of {} ticks", self.ticks_checked, self.coverage.ticks);
        if self.switching.is_some() {
            "The game was not run twice, so whether it plays the same is not known.".into()
        } else if self.different_workload {
            "The workloads differ, so the states are not compared.".into()
        } else if let Some(difference) = &self.divergence {
            format!("The game changes: the states first differ {difference}.")
        } else if self.same_state.is_some() {
            format!("Same game: the state hashes agree over {checked}.")
        } else if self.ticks_checked == 0 {
            "No tick was finished on both sides, so the states are not compared.".into()
        } else {
            format!(
                "The states agree over the first {checked}; there was no time to compare the rest."
            )
        }
    }

    /// What the comparison covers and what it leaves out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        if let Some(switching) = &self.switching {
            return switching.sentences();
        }
        let coverage = &self.coverage;
        let ticks_sentence = match self.a.ticks_run.cmp(&self.b.ticks_run) {
            Ordering::Equal => format!("Both sides ran {coverage}."),
            Ordering::Greater => format!("B ran {coverage}, and A ran {}.", self.a.ticks_run),
            Ordering::Less => format!("A ran {coverage}, and B ran {}.", self.b.ticks_run),
        };

        let mut sentences = vec![ticks_sentence];
        if self.cpu_only && self.touches_drawing {
            sentences.push(CPU_ONLY.into());
        }
        sentences.extend(self.fields_note.clone());
        if let Some(share) = self.layout_allowance {
            sentences.push(format!(
                "The interval allows {:.1}% for how each build's code and memory are laid out.",
                share * 100.0
            ));
        }
        sentences
    }

    /// What one ratio hides: that the sides trade places, or that the cheaper has the worse tail.
    pub fn warning_sentences(&self) -> Vec<String> {
        let warnings = [
            self.trade_sentence(),
            self.tail_sentence(),
            self.threads_sentence(),
            self.idle_workload_sentence(),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn idle_workload_sentence(&self) -> Option<String> {
        let is_same = self.estimate.verdict == Verdict::Same;
        if self.switching.is_none() || !self.different_workload || !is_same {
            return None;
        }
        Some(
            "A workload that changes nothing may be one that the game uses only as it starts."
                .into(),
        )
    }

    /// A warning when all the threads together tell another story than the frame's cost.
    fn threads_sentence(&self) -> Option<String> {
        let all_threads = self.scopes.iter().find(|scope| scope.name == ALL_THREADS)?;
        let estimate = all_threads.estimate;
        if !estimate.verdict.is_difference() || estimate.verdict == self.estimate.verdict {
            return None;
        }
        Some(format!(
            "Counting every thread, and the work outside scopes, B is {}: {} ms of processor time a \
             frame against {}.",
            describe_ratio(estimate.ratio?),
            ms(all_threads.b_ms),
            ms(all_threads.a_ms)
        ))
    }

    /// A warning when the sides trade places.
    fn trade_sentence(&self) -> Option<String> {
        if self.stretches.is_empty() {
            return None;
        }
        let mut parts = Vec::new();
        for Stretch { from, to, ratio } in self.stretches.iter().take(MOST_STRETCHES_TOLD) {
            parts.push(format!("{} in ticks {from}..{to}", describe_ratio(*ratio)));
        }
        let more = if self.stretches.len() > MOST_STRETCHES_TOLD {
            ", and so on"
        } else {
            ""
        };
        Some(format!(
            "The sides trade places: B is {}{more}.",
            parts.join(", then ")
        ))
    }

    /// A warning when the side that is cheaper on average has the worse tail.
    pub fn tail_sentence(&self) -> Option<String> {
        let (name, cheaper, other) = match self.estimate.verdict {
            Verdict::Faster => ("B", &self.b, &self.a),
            Verdict::Slower => ("A", &self.a, &self.b),
            Verdict::Same | Verdict::Inconclusive => return None,
        };
        let cheaper_tail_ms = cheaper.frame?.low_1pct_ms;
        let other_tail_ms = other.frame?.low_1pct_ms;
        if cheaper_tail_ms <= other_tail_ms * WORSE_TAIL && cheaper.over_budget <= other.over_budget
        {
            return None;
        }
        Some(format!(
            "{name} is cheaper on average but can stutter more: its slowest 1% of frames take {} ms against {}, \
             and {} frames were over budget against {}.",
            ms(cheaper_tail_ms),
            ms(other_tail_ms),
            cheaper.over_budget,
            other.over_budget
        ))
    }

    /// The two sides' figures as rows of a label, A's and B's. A figure that either side lacks is left out.
    pub(crate) fn side_rows(&self) -> Vec<[String; 3]> {
        let rows = [
            self.side_row("mean frame, ms", |side| Some(ms(side.frame?.mean_ms))),
            self.side_row("CPU, ms", |side| side.cpu_ms.map(ms)),
            self.side_row("GPU, ms", |side| side.gpu_ms.map(ms)),
            self.side_row("limited by", |side| {
                Some(format::limiting_processor(side.cpu_ms?, side.gpu_ms?).into())
            }),
            self.side_row("p99, ms", |side| Some(ms(side.frame?.p99_ms))),
            self.side_row("worst frame, ms", |side| Some(ms(side.frame?.max_ms))),
            self.side_row("frames over budget", |side| {
                side.frame
                    .map(|_| format!("{} of {}", side.over_budget, side.frames_ns.len()))
            }),
            self.side_row("allocations a frame", |side| {
                side.allocations.map(format::count)
            }),
            self.side_row("memory", |side| {
                if side.frame.is_none() || self.switching.is_some() {
                    return None;
                }
                Some(format::bytes(side.memory_bytes))
            }),
        ];
        rows.into_iter().flatten().collect()
    }

    fn side_row(
        &self,
        label: &str,
        figure: impl Fn(&SideFigures) -> Option<String>,
    ) -> Option<[String; 3]> {
        Some([label.into(), figure(&self.a)?, figure(&self.b)?])
    }
}
