use indexmap::IndexMap;
use serde::Serialize;

use crate::engine::Settings;
use crate::experiment::estimate::Evidence;
use crate::experiment::{Difference, Estimate, Verdict, describe};
use crate::format::{self, ms};
use crate::profile::Distribution;

/// One side's frames.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SideFigures {
    /// What was set for it.
    pub settings: Settings,
    /// Its frames' costs.
    pub frame: Option<Distribution>,
    /// How many of them were over budget.
    pub over_budget: usize,
    /// Allocations a frame, if they are counted.
    pub allocations: Option<f64>,
    /// The most that its pools and caches held.
    pub memory_bytes: usize,
    /// Each frame's cost.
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
    /// `None` if the workloads differ or no tick was finished on both sides.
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

/// Both sides' total milliseconds over the same frames.
#[derive(Default)]
pub(in crate::experiment) struct Segment {
    pub frames: usize,
    pub work_ms: [f64; 2],
    pub scopes_ms: IndexMap<String, [f64; 2]>,
}

impl Comparison {
    pub(in crate::experiment) fn estimate_from(&mut self, segments: &[Segment], evidence: Evidence) {
        let frames = segments.iter().map(|segment| segment.frames).sum::<usize>() as f64;
        let names: indexmap::IndexSet<&String> = segments.iter().flat_map(|segment| segment.scopes_ms.keys()).collect();
        let scope = |name: &String| {
            let pairs: Vec<_> =
                segments.iter().map(|segment| segment.scopes_ms.get(name).copied().unwrap_or_default()).collect();
            let [a_ms, b_ms] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / frames);
            ScopeComparison { name: name.clone(), estimate: Estimate::of(&pairs, evidence), a_ms, b_ms }
        };
        self.scopes = names.into_iter().map(scope).collect();
        self.scopes.sort_by(|a, b| (b.a_ms + b.b_ms).total_cmp(&(a.a_ms + a.b_ms)));
        Estimate::correct_together(self.scopes.iter_mut().map(|scope| &mut scope.estimate));
        self.estimate = Estimate::of(&segments.iter().map(|segment| segment.work_ms).collect::<Vec<_>>(), evidence);
        (self.format, self.segments, self.first_divergence) =
            (1, segments.len(), self.divergence.as_ref().map(|difference| difference.tick));
        self.same_state = (!self.different_workload && self.ticks_checked > 0).then_some(self.divergence.is_none());
    }

    /// Whether B is surely cheaper, plays the same, and misses no more frames.
    pub fn is_clear_win(&self) -> bool {
        self.estimate.verdict == Verdict::Faster
            && self.same_state == Some(true)
            && self.b.over_budget <= self.a.over_budget
    }

    /// The verdict, in a sentence.
    pub fn verdict_sentence(&self) -> String {
        let (a, b) = (describe(&self.a.settings), describe(&self.b.settings));
        let (Some(ratio), Some([low, high])) = (self.estimate.ratio, self.estimate.interval) else {
            return format!(
                "Inconclusive: {} segments of {a} against {b} are too few to judge. Allow more seconds or lighten the load.",
                self.segments
            );
        };
        let amount =
            |factor: f64, percent: f64| if factor >= 1.5 { format!("{factor:.1}×") } else { format!("{percent:.1}%") };
        let finding = match self.estimate.verdict {
            Verdict::Faster => {
                format!("B ({b}) is {} faster than A ({a})", amount(ratio.recip(), (1.0 - ratio) * 100.0))
            }
            Verdict::Slower => format!("B ({b}) is {} slower than A ({a})", amount(ratio, (ratio - 1.0) * 100.0)),
            Verdict::Same => format!("B ({b}) costs the same as A ({a})"),
            Verdict::Inconclusive => format!("Inconclusive: B ({b}) cannot be told from A ({a})"),
        };
        let [ratio, low, high] = [ratio, low, high].map(format::ratio);
        format!("{finding}. B costs {ratio} of A; 99% interval {low} to {high}.")
    }

    /// Whether the game stayed the same, in a sentence.
    pub fn state_sentence(&self) -> String {
        match (&self.divergence, self.same_state) {
            _ if self.different_workload => "The workloads differ, so the states are not compared.".into(),
            (Some(difference), _) => format!("The game changes: the states first differ {difference}."),
            (None, Some(_)) => {
                format!("Same game: the state hashes agree on all {} ticks checked.", self.ticks_checked)
            }
            (None, None) => "No tick was finished on both sides, so the states are not compared.".into(),
        }
    }

    /// A warning when the side that is cheaper on average has the worse tail.
    pub fn tail_sentence(&self) -> Option<String> {
        let (name, cheaper, other) = match self.estimate.verdict {
            Verdict::Faster => ("B", &self.b, &self.a),
            Verdict::Slower => ("A", &self.a, &self.b),
            Verdict::Same | Verdict::Inconclusive => return None,
        };
        let (ours, theirs) = (cheaper.frame?, other.frame?);
        (ours.low_1pct_ms > theirs.low_1pct_ms * 1.15 || cheaper.over_budget > other.over_budget).then(|| {
            format!(
                "{name} is cheaper on average but can stutter more: its slowest 1% of frames take {} ms against {}, and {} frames were over budget against {}.",
                ms(ours.low_1pct_ms), ms(theirs.low_1pct_ms), cheaper.over_budget, other.over_budget
            )
        })
    }

    /// The two sides' figures as rows of a label, A's and B's.
    pub fn side_rows(&self) -> Vec<[String; 3]> {
        let row = |label: &str, figure: &dyn Fn(&SideFigures) -> Option<String>| {
            Some([label.into(), figure(&self.a)?, figure(&self.b)?])
        };
        let rows = [
            row("mean frame, ms", &|side| Some(ms(side.frame?.mean_ms))),
            row("p99, ms", &|side| Some(ms(side.frame?.p99_ms))),
            row("worst frame, ms", &|side| Some(ms(side.frame?.max_ms))),
            row("frames over budget", &|side| {
                side.frame.map(|_| format!("{} of {}", side.over_budget, side.frames_ns.len()))
            }),
            row("allocations a frame", &|side| side.allocations.map(crate::format::count)),
            row("memory", &|side| side.frame.map(|_| crate::format::bytes(side.memory_bytes))),
        ];
        rows.into_iter().flatten().collect()
    }
}

impl ScopeComparison {
    /// The titles of [`cells`](Self::cells).
    pub const TITLES: [&str; 6] = ["scope", "verdict", "A ms", "B ms", "B / A", "99% interval"];

    /// Its row of a table.
    pub fn cells(&self) -> Vec<String> {
        let Estimate { verdict, ratio, interval, .. } = self.estimate;
        let (ratio, interval) = (ratio.map(format::ratio), interval.map(|ends| ends.map(format::ratio).join(" to ")));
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
