//! The one implementation of [`SavedWorld`]: a game's state with its declaration and schedule.

use std::sync::Arc;

use super::declare::{System, Tunables};
use super::game::IGNORED_SETTINGS;
use super::hash::digest_of;
use super::running::Running;
use super::{Declare, Game, Input, SavedWorld, World};
use crate::instrument::{Cancel, Inbox, Workers};
use crate::knobs::{KnobKind, KnobValues, Value};
use crate::spatial::{BroadPhase, Sweep};

/// What has gone by since a system last ran.
#[derive(Clone, Copy, Default)]
pub(super) struct Backlog {
    pub ticks: u32,
    pub input: Input,
}

/// Everything of a game that a snapshot keeps.
pub(super) struct Saved<G: Game> {
    pub game: G,
    seed: u64,
    pub tunables: Tunables<G>,
    /// The backlog of each system, in running order.
    backlogs: Vec<Backlog>,
    pub declared: Arc<Declare<G>>,
}

impl<G: Game> Saved<G> {
    /// The game before its first tick. `settings` holds every knob.
    pub(super) fn new(declared: &Arc<Declare<G>>, seed: u64, settings: &KnobValues) -> Self {
        let mut tunables = Tunables::default();
        for (knob, bind) in declared.knobs.iter().zip(&declared.bindings) {
            bind(&mut tunables, &settings[&knob.name]);
        }

        let game = G::new(seed, &tunables.settings);
        Self {
            game,
            seed,
            tunables,
            backlogs: vec![Backlog::default(); declared.systems.len()],
            declared: Arc::clone(declared),
        }
    }

    /// Sets the knob at this position, tells the game, and says whether it had to restart.
    pub(super) fn set_knob(&mut self, knob: crate::knobs::KnobId, value: &Value) -> bool {
        let old_settings = self.tunables.settings.clone();
        let bind = &self.declared.bindings[knob.0];
        bind(&mut self.tunables, value);

        IGNORED_SETTINGS.set(false);
        self.game
            .settings_changed(&old_settings, &self.tunables.settings);
        let is_ignored = IGNORED_SETTINGS.get();

        let is_workload = self.declared.knobs[knob.0].kind == KnobKind::Workload;
        if is_workload && is_ignored {
            self.restart_if_changed(&old_settings)
        } else {
            false
        }
    }

    /// Starts the game over if it would have begun differently under the present settings than
    /// under `old`, and says whether it did. A setting that only systems read needs no restart.
    fn restart_if_changed(&mut self, old: &G::Settings) -> bool {
        let restarted = G::new(self.seed, &self.tunables.settings);
        if digest_of(&restarted) == digest_of(&G::new(self.seed, old)) {
            return false;
        }

        self.game = restarted;
        self.backlogs.fill(Backlog::default());
        true
    }

    /// The ticks from one run of `system` to its next, or `None` if it is off.
    pub(super) fn period_of(&self, system: &System<G>) -> Option<u32> {
        let engine = &self.tunables.engine;
        let schedule = engine
            .schedules
            .get(system.name)
            .copied()
            .unwrap_or_default();
        if schedule.disabled {
            return None;
        }

        match schedule.period {
            Some(period) => Some(period),
            None if engine.time_slicing => Some(system.sliced_period),
            None => Some(1),
        }
    }

    /// Adds tick `number` to the backlog of the system at `index`. If the system is due to run in
    /// this tick, takes the backlog and returns it.
    pub(super) fn advance_backlog(
        &mut self,
        index: usize,
        number: u64,
        input: Input,
    ) -> Option<Backlog> {
        let period = self.period_of(&self.declared.systems[index]);
        let backlog = &mut self.backlogs[index];
        let Some(period) = period else {
            // A system that is off has nothing to catch up on when it is switched on.
            *backlog = Backlog::default();
            return None;
        };

        backlog.ticks += 1;
        backlog.input = input.after(backlog.input);
        if number.is_multiple_of(period.into()) {
            Some(std::mem::take(backlog))
        } else {
            None
        }
    }

    /// An empty index of the kind that `broad_phase` names.
    pub(super) fn make_index(&self) -> Box<dyn BroadPhase> {
        let settings = &self.tunables.engine.index;
        match settings.choice {
            Some(choice) => self.declared.broad_phases[choice](settings),
            None => Box::new(Sweep::default()),
        }
    }

    /// Starts as many workers as `threads` asks for.
    pub(super) fn make_workers(&self, inbox: &Inbox, cancel: Cancel) -> Workers {
        let threads = self.tunables.engine.threads as usize;
        Workers::reporting_to(Some(inbox.clone()), threads, cancel)
            .expect("the system refused to start a worker thread")
    }
}

impl<G: Game> SavedWorld for Saved<G> {
    fn duplicate(&self) -> Box<dyn SavedWorld> {
        Box::new(Self {
            game: self.game.clone(),
            seed: self.seed,
            tunables: self.tunables.clone(),
            backlogs: self.backlogs.clone(),
            declared: Arc::clone(&self.declared),
        })
    }

    fn resume(self: Box<Self>, inbox: Inbox, cancel: Cancel) -> Box<dyn World> {
        Box::new(Running::new(*self, inbox, cancel))
    }
}
