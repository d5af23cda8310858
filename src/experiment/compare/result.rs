use indexmap::IndexSet;
use serde::Serialize;

use super::{Segment, Stretch};
use crate::engine::KnobValues;
use crate::experiment::cost::Cost;
use crate::experiment::estimate::Evidence;
use crate::experiment::extent::CPU_ONLY;
use crate::experiment::{Coverage, Difference, Estimate, Verdict, describe};
use crate::format::{self, ms};
use crate::profile::Distribution;

/// Reading the clock takes about this long, and some clocks count in steps of it. A scope's cost
/// is uncertain by that much a frame, and by a part of it for each call.
const CLOCK_RESOLUTION_MS: f64 = 100e-6;
const CALL_RESOLUTION_MS: f64 = 20e-6;
const MOST_STRETCHES_TOLD: usize = 4;

/// One side's frames.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SideFigures {
    /// What was set for it.
    pub settings: KnobValues,
    /// How many ticks of the extent it ran.
    pub ticks_run: u64,
    /// Its frames' costs: the time of the CPU or the GPU, whichever is longer.
    pub frame: Option<Distribution>,
    /// The mean time of each of the two, where the GPU's was measured.
    pub cpu_ms: Option<f64>,
    /// See `cpu_ms`.
    pub gpu_ms: Option<f64>,
    /// How many of them were over budget.
    pub over_budget: usize,
    /// Allocations a frame, if they are counted.
    pub allocations: Option<f64>,
    /// The most that its pools and caches held.
    pub memory_bytes: usize,
    /// The costs of frames that stand for the whole extent.
    #[serde(skip)]
    pub frames_ns: Vec<i64>,
}

/// One scope on both sides.
#[derive(Clone, Debug, Serialize)]
pub struct ScopeComparison {
    /// Its name.
    pub name: String,
    /// B's cost over A's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Its time a frame in A.
    pub a_ms: f64,
    /// Its time a frame in B.
    pub b_ms: f64,
}

/// B against A, as `compare --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// The version of these fields.
    pub format: u32,
    /// B's frame cost over A's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The ticks that it speaks for.
    pub coverage: Coverage,
    /// Where each side is the cheaper, if they trade places.
    pub stretches: Vec<Stretch>,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    #[serde(skip)]
    pub(in crate::experiment) touches_drawing: bool,
    /// Whether the sides differ only in the GPU's work, which was not measured.
    #[serde(skip)]
    pub(in crate::experiment) needs_gpu: bool,
    /// `None` if the workloads differ, or if no difference was found but not every tick was checked.
    pub same_state: Option<bool>,
    /// The first tick after which the states differ.
    pub first_divergence: Option<u64>,
    /// What differs there.
    pub divergence: Option<Difference>,
    /// Whether the two sides were given different amounts to do.
    pub different_workload: bool,
    /// The time spent.
    pub seconds: f64,
    /// The independent pairs behind the interval.
    pub segments: usize,
    /// Ticks whose hashes were compared.
    pub ticks_checked: u64,
    /// Every scope, the costliest first.
    pub scopes: Vec<ScopeComparison>,
    /// Side A.
    pub a: SideFigures,
    /// Side B.
    pub b: SideFigures,
}

impl SideFigures {
    fn sum_up(&mut self, segments: &[Segment], side: usize, budget_ms: f64) {
        let mut total = Cost::default();
        let mut frames: Vec<(f64, f64)> = Vec::new();
        for segment in segments {
            total.add(&segment.costs[side], segment.weight);
            frames.extend(
                segment.frames_ms[side]
                    .iter()
                    .map(|&ms| (ms, segment.weight)),
            );
        }
        if frames.is_empty() {
            return;
        }
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total_weight: f64 = frames.iter().map(|(_, weight)| weight).sum();
        let weight_each = total_weight / frames.len() as f64;
        // Costly stretches were measured more often than they occur, so each frame is repeated or dropped by its weight.
        let mut passed = 0.0;
        for &(ms, weight) in &frames {
            passed += weight;
            self.frames_ns.resize(
                (passed / weight_each).round() as usize,
                (ms * 1e6).round() as i64,
            );
        }
        let over: f64 = frames
            .iter()
            .filter(|(ms, _)| *ms > budget_ms)
            .map(|(_, weight)| weight)
            .sum();
        self.over_budget = (over / weight_each - 1e-6).ceil() as usize;
        let mean_ms = total.limit_ms / total.frames;
        let max_ms = frames[frames.len() - 1].0;
        self.frame = Distribution::of(self.frames_ns.clone()).map(|frame| Distribution {
            mean_ms,
            max_ms,
            ..frame
        });
        self.allocations = total.allocations.map(|calls| calls / total.frames);
        self.memory_bytes = total.memory_bytes as usize;
        if total.gpu_ms > 0.0 {
            self.cpu_ms = Some(total.cpu_ms / total.frames);
            self.gpu_ms = Some(total.gpu_ms / total.frames);
        }
    }
}

impl ScopeComparison {
    fn of(name: &str, segments: &[Segment], evidence: Evidence) -> Self {
        let mut pairs = Vec::new();
        let mut frames = 0.0;
        let mut calls = 0.0;
        for segment in segments {
            let [a, b] = segment
                .costs
                .each_ref()
                .map(|cost| cost.scopes.get(name).copied().unwrap_or_default());
            pairs.push([a.ms * segment.weight, b.ms * segment.weight]);
            frames += segment.costs[0].frames * segment.weight;
            calls += a.calls.max(b.calls) * segment.weight;
        }
        let [a_ms, b_ms] =
            [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / frames);
        let mut estimate = Estimate::of(&pairs, evidence);
        estimate.allow_for_resolution(
            a_ms,
            b_ms,
            CLOCK_RESOLUTION_MS + CALL_RESOLUTION_MS * calls / frames,
        );
        Self {
            name: name.into(),
            estimate,
            a_ms,
            b_ms,
        }
    }
}

/// A factor, or a small one as a percentage of A.
fn lead(ratio: f64) -> String {
    let factor = ratio.max(ratio.recip());
    let amount = if factor >= 1.5 {
        format!("{factor:.1}×")
    } else {
        format!("{:.1}%", (ratio - 1.0).abs() * 100.0)
    };
    format!("{amount} {}", if ratio < 1.0 { "faster" } else { "slower" })
}

impl Comparison {
    pub(in crate::experiment) fn estimate_from(
        &mut self,
        segments: &[Segment],
        evidence: Evidence,
        budgets_ms: [f64; 2],
    ) {
        self.segments = segments.len();
        self.estimate = Estimate::of(
            &segments
                .iter()
                .map(Segment::weighted_ms)
                .collect::<Vec<_>>(),
            evidence,
        );
        let was_cut = [0, 1].map(|side| {
            segments
                .iter()
                .any(|segment| segment.cut_side == Some(side))
        });
        for (side, figures) in [&mut self.a, &mut self.b].into_iter().enumerate() {
            if was_cut[side] {
                self.estimate.take_as_lower_bound(side);
            } else if segments
                .iter()
                .all(|segment| segment.frames_ms[side].len() as f64 == segment.costs[side].frames)
            {
                figures.sum_up(segments, side, budgets_ms[side]);
            }
        }
        if was_cut.contains(&true) {
            return;
        }
        let costs = segments.iter().flat_map(|segment| &segment.costs);
        let names: IndexSet<&String> = costs.flat_map(|cost| cost.scopes.keys()).collect();
        self.scopes = names
            .into_iter()
            .map(|name| ScopeComparison::of(name, segments, evidence))
            .collect();
        self.scopes
            .sort_by(|a, b| (b.a_ms + b.b_ms).total_cmp(&(a.a_ms + a.b_ms)));
        Estimate::correct_together(self.scopes.iter_mut().map(|scope| &mut scope.estimate));
    }

    /// Needs the coverage to be set.
    pub(in crate::experiment) fn set_states(
        &mut self,
        ticks_checked: u64,
        divergence: Option<Difference>,
    ) {
        self.ticks_checked = ticks_checked;
        self.first_divergence = divergence.as_ref().map(|difference| difference.tick);
        self.same_state = match divergence {
            Some(_) => Some(false),
            None if ticks_checked > 0 && ticks_checked >= self.coverage.ticks => Some(true),
            None => None,
        };
        self.divergence = divergence;
    }

    fn has_run_through(&self, side: &SideFigures) -> bool {
        side.ticks_run >= self.coverage.ticks
    }

    /// A side may have a costly tick anywhere that it has not been, so only one that ran them all
    /// can be called the cheaper, or as cheap.
    pub(in crate::experiment) fn withhold_unsupported_verdict(&mut self) {
        let is_a_through = self.has_run_through(&self.a);
        let is_b_through = self.has_run_through(&self.b);
        let is_supported = |verdict: Verdict| match verdict {
            Verdict::Faster => is_b_through,
            Verdict::Slower => is_a_through,
            Verdict::Same | Verdict::Inconclusive => is_a_through && is_b_through,
        };
        if self.needs_gpu || !is_supported(self.estimate.verdict) {
            self.estimate.withhold();
        }
        for scope in self
            .scopes
            .iter_mut()
            .filter(|scope| !is_supported(scope.estimate.verdict))
        {
            scope.estimate.withhold();
        }
    }

    /// Whether B is more than `percent` slower; `None` if that can be neither confirmed nor ruled out.
    pub fn is_slower_by(&self, percent: f64) -> Option<bool> {
        let is_slower = self.estimate.is_slower_by(percent)?;
        let cheaper = if is_slower { &self.a } else { &self.b };
        self.has_run_through(cheaper).then_some(is_slower)
    }

    /// Whether B is surely cheaper, played the same as far as that was checked, and misses no more frames.
    pub fn is_clear_win(&self) -> bool {
        self.estimate.verdict == Verdict::Faster
            && self.divergence.is_none()
            && self.ticks_checked > 0
            && (self.a.frame.is_none() || self.b.over_budget <= self.a.over_budget)
    }

    /// The verdict, in a sentence.
    pub fn verdict_sentence(&self) -> String {
        let a = describe(&self.a.settings);
        let b = describe(&self.b.settings);
        let (Some(ratio), Some([low, high])) = (self.estimate.ratio, self.estimate.interval) else {
            let why = if self.needs_gpu {
                "they differ only in the GPU's work, which was not measured".into()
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
            };
            return format!("Inconclusive, for {a} against {b}: {why}.");
        };
        if self.estimate.is_bound {
            let sure = if ratio > 1.0 { low } else { high };
            let slow = if ratio > 1.0 { "B" } else { "A" };
            return format!(
                "B ({b}) is at least {} than A ({a}). {slow} was too slow to finish, so that is a bound.",
                lead(sure)
            );
        }
        let finding = match self.estimate.verdict {
            Verdict::Faster | Verdict::Slower => format!("B ({b}) is {} than A ({a})", lead(ratio)),
            Verdict::Same => format!("B ({b}) costs the same as A ({a})"),
            Verdict::Inconclusive => format!("Inconclusive: B ({b}) cannot be told from A ({a})"),
        };
        let [ratio, low, high] = [ratio, low, high].map(format::ratio);
        format!("{finding}. B costs {ratio} of A; 99% interval {low} to {high}.")
    }

    /// Whether the game stayed the same, in a sentence.
    pub fn state_sentence(&self) -> String {
        let checked = format!("{} of {} ticks", self.ticks_checked, self.coverage.ticks);
        match (&self.divergence, self.same_state) {
            _ if self.different_workload => {
                "The workloads differ, so the states are not compared.".into()
            }
            (Some(difference), _) => {
                format!("The game changes: the states first differ {difference}.")
            }
            (None, Some(_)) => format!("Same game: the state hashes agree over {checked}."),
            (None, None) if self.ticks_checked == 0 => {
                "No tick was finished on both sides, so the states are not compared.".into()
            }
            (None, None) => {
                format!(
                    "The states agree over the first {checked}; there was no time to compare the rest."
                )
            }
        }
    }

    /// What it covers and what it leaves out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        let mut sentences = vec![if self.a.ticks_run == self.b.ticks_run {
            format!("Both sides ran {}.", self.coverage)
        } else {
            let (ahead, behind) = if self.a.ticks_run > self.b.ticks_run {
                ("A", "B")
            } else {
                ("B", "A")
            };
            format!(
                "{behind} ran {}, and {ahead} ran {}.",
                self.coverage,
                self.a.ticks_run.max(self.b.ticks_run)
            )
        }];
        if self.cpu_only && self.touches_drawing {
            sentences.push(CPU_ONLY.into());
        }
        sentences
    }

    /// What one ratio hides: that the sides trade places, or that the cheaper has the worse tail.
    pub fn warning_sentences(&self) -> Vec<String> {
        self.trade_sentence()
            .into_iter()
            .chain(self.tail_sentence())
            .collect()
    }

    fn trade_sentence(&self) -> Option<String> {
        let mut parts = Vec::new();
        for Stretch { from, to, ratio } in self.stretches.iter().take(MOST_STRETCHES_TOLD) {
            parts.push(format!("{} in ticks {from}..{to}", lead(*ratio)));
        }
        let more = if self.stretches.len() > MOST_STRETCHES_TOLD {
            ", and so on"
        } else {
            ""
        };
        if parts.is_empty() {
            None
        } else {
            Some(format!(
                "The sides trade places: B is {}{more}.",
                parts.join(", then ")
            ))
        }
    }

    /// A warning when the side that is cheaper on average has the worse tail.
    pub fn tail_sentence(&self) -> Option<String> {
        let (name, cheaper, other) = match self.estimate.verdict {
            Verdict::Faster => ("B", &self.b, &self.a),
            Verdict::Slower => ("A", &self.a, &self.b),
            Verdict::Same | Verdict::Inconclusive => return None,
        };
        let ours_ms = cheaper.frame?.low_1pct_ms;
        let theirs_ms = other.frame?.low_1pct_ms;
        if ours_ms <= theirs_ms * 1.15 && cheaper.over_budget <= other.over_budget {
            return None;
        }
        Some(format!(
            "{name} is cheaper on average but can stutter more: its slowest 1% of frames take {} ms against {}, \
             and {} frames were over budget against {}.",
            ms(ours_ms),
            ms(theirs_ms),
            cheaper.over_budget,
            other.over_budget
        ))
    }

    /// The two sides' figures as rows of a label, A's and B's.
    pub fn side_rows(&self) -> Vec<[String; 3]> {
        let row = |label: &str, figure: &dyn Fn(&SideFigures) -> Option<String>| {
            Some([label.into(), figure(&self.a)?, figure(&self.b)?])
        };
        let rows = [
            row("mean frame, ms", &|side| Some(ms(side.frame?.mean_ms))),
            row("CPU, ms", &|side| side.cpu_ms.map(ms)),
            row("GPU, ms", &|side| side.gpu_ms.map(ms)),
            row("limited by", &|side| {
                Some(format::limiting_processor(side.cpu_ms?, side.gpu_ms?).into())
            }),
            row("p99, ms", &|side| Some(ms(side.frame?.p99_ms))),
            row("worst frame, ms", &|side| Some(ms(side.frame?.max_ms))),
            row("frames over budget", &|side| {
                side.frame
                    .map(|_| format!("{} of {}", side.over_budget, side.frames_ns.len()))
            }),
            row("allocations a frame", &|side| {
                side.allocations.map(crate::format::count)
            }),
            row("memory", &|side| {
                side.frame.map(|_| crate::format::bytes(side.memory_bytes))
            }),
        ];
        rows.into_iter().flatten().collect()
    }
}

impl ScopeComparison {
    /// The titles of [`cells`](Self::cells).
    pub const TITLES: [&str; 6] = ["scope", "verdict", "A ms", "B ms", "B / A", "99% interval"];

    /// Its row of a table.
    pub fn cells(&self) -> Vec<String> {
        let Estimate {
            verdict,
            ratio,
            interval,
            ..
        } = self.estimate;
        let (ratio, interval) = (
            ratio.map(format::ratio),
            interval.map(|ends| ends.map(format::ratio).join(" to ")),
        );
        vec![
            self.name.clone(),
            verdict.to_string(),
            ms(self.a_ms),
            ms(self.b_ms),
            ratio.unwrap_or_default(),
            interval.unwrap_or_default(),
        ]
    }
}
