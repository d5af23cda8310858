use std::ops::Range;
use std::sync::Arc;

use super::{Runner, Scenario, Snapshot, Viewport};
use crate::capture::{Author, Entry, Event};
use crate::engine::{Halt, KnobValues};
use crate::instrument::{Cancel, Clock};
use crate::render::Gpu;

/// A stretch of a game, from which copies can be run under other settings.
#[derive(Clone)]
pub struct Fork {
    /// The game, with all that happened and will.
    pub scenario: Scenario,
    /// A moment no later than the first tick; `None` is the scenario's start.
    pub snapshot: Option<Arc<Snapshot>>,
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
    pub const WARM_TICKS: u64 = 12;

    /// Every knob at its snapshot.
    pub fn settings(&self) -> &KnobValues {
        self.snapshot
            .as_ref()
            .map_or(&self.scenario.settings, |snapshot| snapshot.settings())
    }

    /// The same, with `changes` in place of their knobs.
    pub(crate) fn settings_with(&self, changes: &KnobValues) -> KnobValues {
        self.settings()
            .clone()
            .into_iter()
            .chain(changes.clone())
            .collect()
    }

    /// Every knob as the tick after `tick` ticks is about to begin, if nothing is pinned.
    pub(crate) fn settings_at(&self, tick: u64) -> KnobValues {
        let mut settings = self.settings().clone();
        for entry in self.future().iter().take_while(|entry| entry.tick < tick) {
            if let Event::Set(name, value) = &entry.event {
                self.scenario.kind.knobs.assign(&mut settings, name, value);
            }
        }
        settings
    }

    /// The entries of the log that come after its snapshot.
    pub(crate) fn future(&self) -> &[Entry] {
        let applied = self
            .snapshot
            .as_ref()
            .map_or(0, |snapshot| snapshot.applied());
        self.scenario.log.get(applied..).unwrap_or_default()
    }

    /// The same game and settings from its start, where any workload takes effect at once.
    #[must_use]
    pub fn for_any_load(self) -> Self {
        Self {
            viewport: Viewport {
                size_px: self.viewport.size_px,
                ..Viewport::default()
            },
            gpu: self.gpu.clone(),
            ..self.scenario.restarted(self.settings(), None).into()
        }
    }

    /// A copy at the first tick, with the checked settings of `pinned` held from there on.
    pub fn start(
        &self,
        pinned: &KnobValues,
        clock: Clock,
        cancel: &Cancel,
    ) -> Result<Runner, Halt> {
        self.scenario.kind.assets.load(|| ());
        let snapshot = match &self.snapshot {
            // A workload is set before the world is made, as `--set` would.
            None if self.ticks.start == 0 => Arc::new(Snapshot::at_start(&self.pinning(pinned))?),
            snapshot => {
                let snapshot = snapshot
                    .clone()
                    .map_or_else(|| Snapshot::at_start(&self.scenario).map(Arc::new), Ok)?;
                let mut runner = self.resume(&snapshot, &KnobValues::new(), clock, cancel)?;
                runner.skip_to(self.ticks.start)?;
                Arc::new(runner.simulation.snapshot())
            }
        };
        self.resume(&snapshot, pinned, clock, cancel)
    }

    /// A copy at a snapshot of this fork or of one of its copies, with `pinned` held.
    pub fn resume(
        &self,
        snapshot: &Snapshot,
        pinned: &KnobValues,
        clock: Clock,
        cancel: &Cancel,
    ) -> Result<Runner, Halt> {
        let Scenario { kind, log, .. } = self.pinning(pinned);
        let settings: KnobValues = pinned
            .iter()
            .flat_map(|(name, value)| kind.knobs.expand(name, value))
            .collect();
        let mut runner = Runner::resume(kind, log, snapshot, clock, cancel.clone());
        runner.viewport = self.viewport;
        runner.simulation.keeps_log = false;
        settings.into_iter().try_for_each(|(name, value)| {
            runner
                .simulation
                .inject(Author::User, Event::Set(name, value))
        })?;
        Ok(runner)
    }

    fn pinning(&self, pinned: &KnobValues) -> Scenario {
        let mut scenario = self.scenario.clone();
        pinned
            .iter()
            .for_each(|(name, value)| scenario.pin(name, value));
        scenario
    }
}
