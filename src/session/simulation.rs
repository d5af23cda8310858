//! A game together with its log: ticks, snapshots, and changes from outside.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::panics::guarded;
use super::place::{Cause, Place};
use super::scenario::Scenario;
use crate::capture::{Author, EntityEdit, LogEntry, LogEvent, PoolReport, StateHashes};
use crate::engine::{Counters, GameKind, Halt, Input, SavedWorld, World};
use crate::instrument::{Cancel, Inbox};
use crate::knobs::{KnobValues, Value};
use crate::profile::MarkerKind;

/// How long a burst lasts.
const BURST_TICKS: u64 = 180;

/// Is shown a game after each change from outside and each system, until it breaks.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(Place, &mut dyn World) -> ControlFlow<()>;

/// Where a simulation stands, apart from its world.
#[derive(Clone)]
struct Position {
    tick: u64,
    /// How many entries of the log have been applied.
    applied: usize,
    input: Option<Input>,
    settings: KnobValues,
}

/// A moment that a simulation can go back to, or that a copy can be started from.
pub(crate) struct Snapshot {
    position: Position,
    world: Box<dyn SavedWorld>,
}

impl Snapshot {
    /// The moment before a scenario's first tick.
    pub(crate) fn at_start(scenario: &Scenario) -> Result<Self, Halt> {
        let world = guarded(|| Ok(scenario.kind.start(scenario.seed, &scenario.settings)))?;
        let position = Position {
            tick: 0,
            applied: 0,
            input: None,
            settings: scenario.settings.clone(),
        };
        Ok(Self { position, world })
    }

    /// How many ticks had been run when the snapshot was taken.
    pub(crate) fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Every knob at that moment.
    #[cfg(feature = "workbench")]
    pub(crate) fn settings(&self) -> &KnobValues {
        &self.position.settings
    }

    /// How many entries of the log had been applied.
    pub(crate) fn applied(&self) -> usize {
        self.position.applied
    }
}

/// A game and its log. Whatever changes the state from outside goes through the log.
pub(crate) struct Simulation {
    pub(crate) kind: Arc<GameKind>,
    pub(crate) world: Box<dyn World>,
    /// Off for an experiment's copies, whose snapshots must all fit one log.
    pub(crate) keeps_log: bool,
    pub(super) counters: Counters,
    /// The markers for the next frame.
    pub(super) markers: Vec<MarkerKind>,
    pub(super) inbox: Inbox,
    log: Vec<LogEntry>,
    position: Position,
    cancel: Cancel,
}

impl Simulation {
    /// Goes on from `snapshot`, which was taken under the same `log` so far.
    pub(crate) fn resume(
        kind: Arc<GameKind>,
        log: Vec<LogEntry>,
        snapshot: &Snapshot,
        inbox: Inbox,
        cancel: Cancel,
    ) -> Self {
        Self {
            kind,
            world: snapshot
                .world
                .duplicate()
                .resume(inbox.clone(), cancel.clone()),
            keeps_log: true,
            counters: Counters::default(),
            markers: Vec::new(),
            inbox,
            log,
            position: snapshot.position.clone(),
            cancel,
        }
    }

    /// Saves the present moment.
    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot {
            position: self.position.clone(),
            world: self.world.save(),
        }
    }

    /// Goes back, or forward, to one of its own snapshots.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) {
        self.world = snapshot
            .world
            .duplicate()
            .resume(self.inbox.clone(), self.cancel.clone());
        self.position = snapshot.position.clone();
        self.counters = Counters::default();
        self.markers.clear();
    }

    /// How many ticks have been run.
    pub(crate) fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Every knob as it is now.
    pub(crate) fn settings(&self) -> &KnobValues {
        &self.position.settings
    }

    /// The input that the next tick gets, or `None` on autopilot.
    pub(crate) fn input(&self) -> Option<Input> {
        self.position.input
    }

    /// What has happened and what will.
    pub(crate) fn log(&self) -> &[LogEntry] {
        &self.log
    }

    /// How many entries of the log have been applied.
    pub(crate) fn applied(&self) -> usize {
        self.position.applied
    }

    /// Whether no knob or entity has changed since the last tick. Only such a state's hash can be
    /// checked by a replay.
    pub(crate) fn is_unchanged_since_tick(&self) -> bool {
        self.log[..self.position.applied]
            .iter()
            .rev()
            .take_while(|entry| entry.tick == self.position.tick)
            .all(|entry| matches!(entry.event, LogEvent::Input(_)))
    }

    /// The state hash.
    pub(crate) fn hash(&self) -> Result<u64, Halt> {
        guarded(|| Ok(self.world.hash().hash))
    }

    /// What a recording keeps of the present state.
    pub(crate) fn state_hashes(&self) -> Result<StateHashes, Halt> {
        Ok(StateHashes {
            tick: self.position.tick,
            whole: self.hash()?,
            fields: guarded(|| Ok(self.world.field_hashes()))?,
        })
    }

    /// Every pool's name and figures.
    pub(crate) fn pools(&mut self) -> Vec<PoolReport> {
        let mut reports = Vec::with_capacity(self.kind.pools.len());
        for pool in &self.kind.pools {
            let stats = self.world.pool(pool.id).stats();
            reports.push(PoolReport {
                name: pool.name.into(),
                stats,
            });
        }
        reports
    }

    /// Applies an event now and logs it. One that the game refuses is not logged.
    pub(crate) fn inject(&mut self, by: Author, mut event: LogEvent) -> Result<(), Halt> {
        self.apply(by, &mut event)?;
        if self.keeps_log {
            let entry = LogEntry {
                tick: self.position.tick,
                by,
                event,
            };
            self.log.insert(self.position.applied, entry);
            self.position.applied += 1;
        }
        Ok(())
    }

    /// Drops what the log holds for the future, except the preset's steps and the end of a burst.
    pub(crate) fn forget_future(&mut self) {
        let burst_end = self.burst_end().cloned();
        for entry in self.log.split_off(self.position.applied) {
            if entry.by == Author::Preset || Some(&entry) == burst_end.as_ref() {
                self.log.push(entry);
            }
        }
    }

    /// The entry that will end the burst that is going on. A burst is two entries of the log and
    /// nothing else, so that it also ends after a rewind, and in a recording.
    pub(crate) fn burst_end(&self) -> Option<&LogEntry> {
        let knob = self.kind.knobs.iter().find(|knob| knob.burst.is_some())?;
        let sets_knob = |entry: &&LogEntry| entry.value_of(&knob.name).is_some();
        let (past, future) = self.log.split_at(self.position.applied);
        let start = past
            .iter()
            .rev()
            .take_while(|entry| entry.tick + BURST_TICKS >= self.position.tick)
            .find(sets_knob)?;
        let end = future.iter().find(sets_knob)?;

        let is_burst = start.by == Author::User
            && end.by == Author::User
            && end.tick == start.tick + BURST_TICKS
            && knob.bursting(end.value_of(&knob.name)?) == *start.value_of(&knob.name)?;
        if is_burst { Some(end) } else { None }
    }

    /// Logs the end of a burst that has just begun, unless the preset will move that knob sooner.
    pub(crate) fn schedule_burst_end(&mut self, knob: &str, usual: Value) {
        let tick = self.position.tick + BURST_TICKS;
        let place = self.log.partition_point(|entry| entry.tick <= tick);
        let meanwhile = &self.log[self.position.applied..place];
        if meanwhile.iter().all(|entry| entry.value_of(knob).is_none()) {
            let event = LogEvent::Set(knob.into(), usual);
            self.log.insert(
                place,
                LogEntry {
                    tick,
                    by: Author::User,
                    event,
                },
            );
        }
    }

    /// Applies the entries of the log that are due by the present tick.
    pub(crate) fn apply_due_entries(&mut self) -> Result<(), Halt> {
        self.apply_due_entries_before(self.log.len())
    }

    /// Applies the entries of the log that are due, but none past the first `limit`.
    pub(crate) fn apply_due_entries_before(&mut self, limit: usize) -> Result<(), Halt> {
        while self.position.applied < limit
            && let Some(entry) = self.log.get(self.position.applied)
            && entry.tick <= self.position.tick
        {
            let mut entry = entry.clone();
            self.position.applied += 1;
            match self.apply(entry.by, &mut entry.event) {
                // Under other settings an edited entity may not exist. The hashes will show it.
                Ok(()) | Err(Halt::Refused(_)) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    /// Runs one tick.
    pub(crate) fn step(&mut self) -> Result<(), Halt> {
        self.step_observed(&mut |_, _| ControlFlow::Continue(()))
            .map(drop)
    }

    /// Runs one tick. After a break, the game can be looked at and not played on.
    pub(super) fn step_observed(&mut self, observe: Observer<'_>) -> Result<ControlFlow<()>, Halt> {
        if self.apply_observed(self.log.len(), observe)?.is_break()
            || self.run_systems(usize::MAX, observe)?.is_break()
        {
            return Ok(ControlFlow::Break(()));
        }
        self.position.tick += 1;
        // A press belongs to one tick; a held key lasts until the next entry.
        if let Some(input) = &mut self.position.input {
            input.take_for_tick();
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Runs the start of the next tick. The game can then be looked at, and not played on.
    pub(crate) fn run_first_systems(&mut self, systems: usize) -> Result<(), Halt> {
        self.apply_due_entries()?;
        let _ = self.run_systems(systems, &mut |_, _| ControlFlow::Continue(()))?;
        self.position.tick += 1;
        // Entities may have moved since the index was built.
        self.world.edited();
        Ok(())
    }

    /// Applies the entries that are due among the log's first `limit`, and shows the result.
    pub(crate) fn apply_observed(
        &mut self,
        limit: usize,
        observe: Observer<'_>,
    ) -> Result<ControlFlow<()>, Halt> {
        let first = self.position.applied;
        self.apply_due_entries_before(limit)?;
        let applied = &self.log[first..self.position.applied];
        if applied
            .iter()
            .all(|entry| matches!(entry.event, LogEvent::Input(_)))
        {
            return Ok(ControlFlow::Continue(()));
        }
        let place = Place {
            tick: self.position.tick + 1,
            cause: Cause::Change,
        };
        guarded(|| Ok(observe(place, self.world.as_mut())))
    }

    fn run_systems(
        &mut self,
        systems: usize,
        observe: Observer<'_>,
    ) -> Result<ControlFlow<()>, Halt> {
        let Position { tick, input, .. } = self.position;
        let mut after_system = |index, world: &mut dyn World| {
            let place = Place {
                tick: tick + 1,
                cause: Cause::System(index),
            };
            observe(place, world)
        };
        let counters = &mut self.counters;
        let result = guarded(|| {
            self.world
                .tick(tick, input, systems, counters, &mut after_system)
        });
        match (result, self.world.unfinished_system()) {
            (Err(Halt::Panicked(message)), Some(index)) => {
                let system = self.kind.systems[index];
                Err(Halt::Panicked(format!(
                    "{message}, in the system `{system}`"
                )))
            }
            (result, _) => result,
        }
    }

    /// Takes the future of `log`, which has the same past as its own.
    pub(crate) fn follow_log(&mut self, log: &[LogEntry]) {
        let applied = self.position.applied;
        self.log.truncate(applied);
        self.log
            .extend_from_slice(log.get(applied..).unwrap_or_default());
    }

    fn apply(&mut self, by: Author, event: &mut LogEvent) -> Result<(), Halt> {
        match event {
            LogEvent::Input(input) => {
                self.position.input = *input;
                Ok(())
            }
            LogEvent::Set(name, value) => self.set_knob(by, name, value),
            LogEvent::Edit(edit) => self.edit_entity(edit),
        }
    }

    fn set_knob(&mut self, by: Author, name: &str, value: &Value) -> Result<(), Halt> {
        let Some(knob) = self.kind.knobs.id_of(name) else {
            return Err(Halt::Refused(format!("there is no knob `{name}`")));
        };
        let old = self.position.settings[name].clone();
        if old == *value {
            return Ok(());
        }
        let has_restarted = guarded(|| Ok(self.world.set(knob, value)))?;
        self.kind
            .knobs
            .assign(&mut self.position.settings, name, value);

        let author = if by == Author::Optimiser {
            " (optimiser)"
        } else {
            ""
        };
        self.mark(format!(
            "{name} {} → {}{author}",
            old.shareable(),
            value.shareable()
        ));
        if has_restarted {
            self.mark(format!(
                "the game restarted to take `{name}`, since it has no `settings_changed`"
            ));
        }
        Ok(())
    }

    /// Applies an edit, and notes in it the hash that the entity had before.
    fn edit_entity(&mut self, edit: &mut EntityEdit) -> Result<(), Halt> {
        let gone = || Halt::Refused(format!("{} {} is gone", edit.pool, edit.handle));
        let declared = self.kind.pools.iter().find(|pool| pool.name == edit.pool);
        let pool = self.world.pool(declared.ok_or_else(gone)?.id);

        let mut row = pool.row_of(edit.handle);
        if let Some(hash) = edit.hash_before {
            // The handle's own row is tried first, since several entities may be alike.
            let mut rows = row.into_iter().chain(0..pool.stats().live);
            row = rows.find(|&row| pool.row_hash(row) == hash).or(row);
        }
        let row = row.ok_or_else(gone)?;

        edit.hash_before = Some(pool.row_hash(row));
        pool.set_fields(row, edit.fields.clone())
            .map_err(Halt::Refused)?;
        self.world.edited();
        self.mark(format!("edited {} {}", edit.pool, edit.handle));
        Ok(())
    }

    /// Puts a marker with this text on the next frame.
    pub(super) fn mark(&mut self, text: String) {
        self.markers.push(MarkerKind::Text(text));
    }
}
