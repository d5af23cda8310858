//! A fork: a stretch of a game that experiments run again under other settings.

use std::ops::Range;
use std::sync::Arc;

use super::{Runner, Scenario, Snapshot, Viewport};
use crate::capture::{Author, LogEntry, LogEvent};
use crate::engine::Halt;
use crate::instrument::{Cancel, Clock};
use crate::knobs::KnobValues;
use crate::render::Gpu;

/// A stretch of a game, from which copies can be run under other settings.
#[derive(Clone)]
pub struct Fork {
    /// The game, with the log of its past and future events.
    pub scenario: Scenario,
    /// A moment no later than the first tick; `None` is the scenario's start.
    pub(crate) snapshot: Option<Arc<Snapshot>>,
    /// The ticks to run.
    pub ticks: Range<u64>,
    /// What is in view.
    pub viewport: Viewport,
    /// Experiments also render each picture on this, and judge a frame by the slower of CPU and GPU.
    pub gpu: Option<Gpu>,
}

impl From<Scenario> for Fork {
    /// All of a recording, or a preset for as long as wanted.
    fn from(scenario: Scenario) -> Self {
        let end = if scenario.recorded_ticks > 0 {
            scenario.recorded_ticks
        } else {
            u64::MAX
        };
        Self {
            scenario,
            snapshot: None,
            ticks: 0..end,
            viewport: Viewport::default(),
            gpu: None,
        }
    }
}

impl Fork {
    /// A copy has empty scratch and caches. After this many ticks it allocates as the original did.
    pub(crate) const WARM_TICKS: u64 = 12;

    /// The value of every knob at the fork's snapshot.
    pub fn settings(&self) -> &KnobValues {
        match &self.snapshot {
            Some(snapshot) => snapshot.settings(),
            None => &self.scenario.settings,
        }
    }

    /// The value of every knob at the fork's snapshot, with `changes` in place of their knobs.
    pub(crate) fn settings_with(&self, changes: &KnobValues) -> KnobValues {
        let mut settings = self.settings().clone();
        settings.extend(changes.clone());
        settings
    }

    /// The value of every knob once `tick` ticks have run, if nothing is pinned.
    pub(crate) fn settings_at(&self, tick: u64) -> KnobValues {
        let mut settings = self.settings().clone();
        for entry in self.future().iter().take_while(|entry| entry.tick < tick) {
            if let LogEvent::Set(name, value) = &entry.event {
                self.scenario.kind.knobs.assign(&mut settings, name, value);
            }
        }
        settings
    }

    /// The entries of the log that come after the fork's snapshot.
    pub(crate) fn future(&self) -> &[LogEntry] {
        let applied = match &self.snapshot {
            Some(snapshot) => snapshot.applied(),
            None => 0,
        };
        self.scenario.log.get(applied..).unwrap_or_default()
    }

    /// A fork with this game and these settings from the game's start, where any workload takes
    /// effect at once.
    #[must_use]
    pub fn for_any_load(self) -> Self {
        let restarted = self.scenario.restarted(self.settings(), None);
        Self {
            viewport: Viewport {
                size_px: self.viewport.size_px,
                ..Viewport::default()
            },
            gpu: self.gpu,
            ..Self::from(restarted)
        }
    }

    /// Starts a copy at the first tick, with the checked settings of `pinned` held from there on.
    pub(crate) fn start(
        &self,
        pinned: &KnobValues,
        clock: Clock,
        cancel: &Cancel,
    ) -> Result<Runner, Halt> {
        self.scenario.kind.assets.load(|| ());
        let snapshot = if self.snapshot.is_none() && self.ticks.start == 0 {
            // A workload is set before the world is made, as `--set` would.
            Snapshot::at_start(&self.pinned_scenario(pinned))?
        } else {
            self.run_to_first_tick(clock, cancel)?
        };
        self.resume(&snapshot, pinned, clock, cancel)
    }

    /// Runs a copy with nothing pinned up to the fork's first tick, and returns that moment.
    fn run_to_first_tick(&self, clock: Clock, cancel: &Cancel) -> Result<Snapshot, Halt> {
        let earlier = match &self.snapshot {
            Some(snapshot) => snapshot.as_ref(),
            None => &Snapshot::at_start(&self.scenario)?,
        };
        let mut runner = self.resume(earlier, &KnobValues::new(), clock, cancel)?;
        runner.skip_to(self.ticks.start)?;
        Ok(runner.simulation.snapshot())
    }

    /// Starts a copy at a snapshot of this fork or of one of its copies, with `pinned` held.
    pub(crate) fn resume(
        &self,
        snapshot: &Snapshot,
        pinned: &KnobValues,
        clock: Clock,
        cancel: &Cancel,
    ) -> Result<Runner, Halt> {
        let Scenario { kind, log, .. } = self.pinned_scenario(pinned);
        let settings: KnobValues = pinned
            .iter()
            .flat_map(|(name, value)| kind.knobs.expand(name, value))
            .collect();

        let mut runner = Runner::resume(kind, log, snapshot, clock, cancel.clone());
        runner.viewport = self.viewport;
        runner.simulation.keeps_log = false;
        for (name, value) in settings {
            let event = LogEvent::Set(name, value);
            runner.simulation.inject(Author::User, event)?;
        }
        Ok(runner)
    }

    /// The fork's scenario with every knob of `pinned` held throughout.
    fn pinned_scenario(&self, pinned: &KnobValues) -> Scenario {
        let mut scenario = self.scenario.clone();
        for (name, value) in pinned {
            scenario.pin(name, value);
        }
        scenario
    }
}
