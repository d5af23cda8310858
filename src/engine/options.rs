//! What a game can add to a knob or a system that it has just declared.

use crate::knobs::{Knob, KnobKind, Value};
use crate::optimiser::Lever;

/// Further options for a knob that has just been declared. The calls chain.
pub struct KnobOptions<'a> {
    pub(super) knob: &'a mut Knob,
}

impl KnobOptions<'_> {
    /// Gives the knob one line on what it does.
    pub fn help(self, help: &str) -> Self {
        self.knob.help = help.into();
        self
    }

    /// Says that this technique may change the state.
    pub fn approximate(self) -> Self {
        self.knob.kind = KnobKind::Approximate;
        self
    }

    /// Says that this knob has an effect only while `knob` is `value`.
    pub fn needs(self, knob: &str, value: impl Into<Value>) -> Self {
        self.knob.needs = Some((knob.into(), value.into()));
        self
    }

    /// Has the Quality panel's burst button multiply this workload by `factor` for three seconds.
    pub fn burst(self, factor: f64) -> Self {
        self.knob.burst = Some(factor);
        self
    }

    /// Says that the game played as it does under `value` before this knob was added. Recordings
    /// from that time are then replayed with `value`, and not with the default.
    pub fn before_it_existed(self, value: impl Into<Value>) -> Self {
        self.knob.before_it_existed = Some(value.into());
        self
    }

    /// Says that the knob changes how the picture is made, so comparisons show both pictures.
    pub fn draws(self) -> Self {
        self.knob.draws = true;
        self
    }

    /// Tells the optimiser what each level of quality is worth, and what the `scopes` that the knob
    /// relieves cost at each, both relative to the highest level.
    pub fn levels(self, worths: &[f64], costs: &[f64], scopes: &[&str]) -> Self {
        let name = &self.knob.name;
        let levels = self.knob.domain.choices();
        assert!(
            worths.len() == levels.len() && costs.len() == levels.len(),
            "`{name}` needs a worth and a cost for each level"
        );

        self.knob.lever = Some(Lever::new(name, worths, costs, scopes).labelled(levels));
        self
    }

    /// Assumes that worth and the cost of drawing rise evenly from level to level, unless
    /// [`levels`](Self::levels) is called afterwards.
    pub(super) fn even_levels(self) -> Self {
        let count = self.knob.domain.choices().len();
        assert!(
            count > 0,
            "`{}` needs a list of levels, not a range",
            self.knob.name
        );

        let shares: Vec<f64> = (1..=count)
            .map(|level| level as f64 / count as f64)
            .collect();
        self.levels(&shares, &shares, &["draw", "render", Lever::GPU])
    }
}

/// Further options for a system that has just been declared. The calls chain.
pub struct SystemOptions<'a> {
    pub(super) priority: &'a mut i32,
    pub(super) sliced_period: &'a mut u32,
}

impl SystemOptions<'_> {
    /// Runs the system only once in this many ticks while `time_slicing` is on.
    pub fn every(self, ticks: u32) -> Self {
        *self.sliced_period = ticks.max(1);
        self
    }

    /// Runs the system after those of lower priority; the default is 0.
    pub fn priority(self, priority: i32) -> Self {
        *self.priority = priority;
        self
    }
}
