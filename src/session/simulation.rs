use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Scenario;
use crate::capture::{Author, Entry, Event, PoolReport};
use crate::engine::{Counters, GameKind, Halt, Input, KnobValues, SavedWorld, Value, World};
use crate::instrument::{Cancel, Inbox};

/// How long a burst lasts.
const BURST_TICKS: u64 = 180;

/// Runs game code, and turns a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Halt>) -> Result<T, Halt> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Halt::Panicked(message.unwrap_or("no message").into()))
    })
}

/// Where a simulation stands, apart from its world.
#[derive(Clone)]
struct Position {
    tick: u64,
    /// How many entries of the log have been applied.
    applied: usize,
    input: Option<Input>,
    settings: KnobValues,
}

/// A moment that a simulation can go back to, or a copy be started from.
pub struct Snapshot {
    position: Position,
    world: Box<dyn SavedWorld>,
}

impl Snapshot {
    /// The moment before a scenario's first tick.
    pub fn at_start(scenario: &Scenario) -> Result<Self, Halt> {
        let world = guarded(|| Ok(scenario.kind.start(scenario.seed, &scenario.settings)))?;
        Ok(Self {
            position: Position {
                tick: 0,
                applied: 0,
                input: None,
                settings: scenario.settings.clone(),
            },
            world,
        })
    }

    /// Ticks before it.
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Every knob at that moment.
    pub fn settings(&self) -> &KnobValues {
        &self.position.settings
    }

    /// Entries of the log applied before it.
    pub(crate) fn applied(&self) -> usize {
        self.position.applied
    }
}

/// A game and its log. Whatever changes the state from outside goes through the log.
pub struct Simulation {
    /// The game.
    pub kind: Arc<GameKind>,
    /// Its running state.
    pub world: Box<dyn World>,
    pub(super) counters: Counters,
    /// What has happened since the last frame, in words.
    pub(super) happenings: Vec<String>,
    /// Off for an experiment's copies, whose snapshots must all fit one log.
    pub(super) keeps_log: bool,
    log: Vec<Entry>,
    position: Position,
    pub(super) inbox: Inbox,
    cancel: Cancel,
}

impl Simulation {
    /// Goes on from `snapshot`, which was taken under the same `log` so far.
    pub fn resume(
        kind: Arc<GameKind>,
        log: Vec<Entry>,
        snapshot: &Snapshot,
        inbox: Inbox,
        cancel: Cancel,
    ) -> Self {
        let (world, position) = (
            snapshot
                .world
                .duplicate()
                .resume(inbox.clone(), cancel.clone()),
            snapshot.position.clone(),
        );
        Self {
            kind,
            world,
            counters: Counters::default(),
            happenings: Vec::new(),
            keeps_log: true,
            log,
            position,
            inbox,
            cancel,
        }
    }

    /// The present moment.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            position: self.position.clone(),
            world: self.world.save(),
        }
    }

    /// Goes back, or forward, to one of its own snapshots.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let log = std::mem::take(&mut self.log);
        let restored = Self::resume(
            Arc::clone(&self.kind),
            log,
            snapshot,
            self.inbox.clone(),
            self.cancel.clone(),
        );
        *self = Self {
            keeps_log: self.keeps_log,
            ..restored
        };
    }

    /// Ticks so far.
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// Every knob now.
    pub fn settings(&self) -> &KnobValues {
        &self.position.settings
    }

    /// The input now; `None` on autopilot.
    pub fn input(&self) -> Option<Input> {
        self.position.input
    }

    /// What has happened and what will.
    pub fn log(&self) -> &[Entry] {
        &self.log
    }

    /// Entries of the log applied so far.
    pub fn applied(&self) -> usize {
        self.position.applied
    }

    /// Whether no knob or entity has changed since the last tick. Only such a state's hash can be
    /// checked by a replay.
    pub(super) fn is_as_ticked(&self) -> bool {
        let mut since = self.log[..self.position.applied]
            .iter()
            .rev()
            .take_while(|entry| entry.tick == self.position.tick);
        since.all(|entry| matches!(entry.event, Event::Input(_)))
    }

    /// The state hash.
    pub fn hash(&self) -> Result<u64, Halt> {
        guarded(|| Ok(self.world.hash().0))
    }

    /// Every pool's figures.
    pub fn pools(&mut self) -> Vec<PoolReport> {
        self.kind
            .pools
            .iter()
            .enumerate()
            .map(|(index, (name, _))| PoolReport {
                name: (*name).into(),
                stats: self.world.pool(index).stats(),
            })
            .collect()
    }

    /// Applies an event now and logs it. One that the game refuses is not logged.
    pub fn inject(&mut self, by: Author, mut event: Event) -> Result<(), Halt> {
        self.apply(by, &mut event)?;
        if self.keeps_log {
            self.log.insert(
                self.position.applied,
                Entry {
                    tick: self.position.tick,
                    by,
                    event,
                },
            );
            self.position.applied += 1;
        }
        Ok(())
    }

    /// Drops what the log holds for the future, except the preset's own steps and the end of a burst.
    pub fn forget_future(&mut self) {
        let burst_end = self.burst_end().cloned();
        let future = self.log.split_off(self.position.applied);
        let is_kept =
            |entry: &Entry| entry.by == Author::Preset || Some(entry) == burst_end.as_ref();
        self.log.extend(future.into_iter().filter(is_kept));
    }

    /// The entry that will end the burst that is going on. A burst is two entries of the log and
    /// nothing else, so that it also ends after a rewind, and in a recording.
    pub(super) fn burst_end(&self) -> Option<&Entry> {
        let knob = self.kind.knobs.iter().find(|knob| knob.burst.is_some())?;
        let (past, future) = self.log.split_at(self.position.applied);
        let mut recent = past
            .iter()
            .rev()
            .take_while(|entry| entry.tick + BURST_TICKS >= self.position.tick);
        let start = recent.find(|entry| entry.value_of(&knob.name).is_some())?;
        let end = future
            .iter()
            .find(|entry| entry.value_of(&knob.name).is_some())?;
        let is_burst = [start.by, end.by] == [Author::User; 2]
            && end.tick == start.tick + BURST_TICKS
            && knob.bursting(end.value_of(&knob.name)?) == *start.value_of(&knob.name)?;
        is_burst.then_some(end)
    }

    /// Logs the end of a burst that has just begun, unless the preset will move that knob sooner.
    pub(super) fn schedule_burst_end(&mut self, knob: &str, usual: Value) {
        let tick = self.position.tick + BURST_TICKS;
        let place = self.log.partition_point(|entry| entry.tick <= tick);
        if self.log[self.position.applied..place]
            .iter()
            .all(|entry| entry.value_of(knob).is_none())
        {
            self.log.insert(
                place,
                Entry {
                    tick,
                    by: Author::User,
                    event: Event::Set(knob.into(), usual),
                },
            );
        }
    }

    /// Applies the entries that are due, up to the first `limit` of the log.
    pub fn catch_up(&mut self, limit: usize) -> Result<(), Halt> {
        while let Some(mut entry) = self
            .log
            .get(self.position.applied)
            .filter(|entry| entry.tick <= self.position.tick && self.position.applied < limit)
            .cloned()
        {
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
    pub fn step(&mut self) -> Result<(), Halt> {
        self.catch_up(usize::MAX)?;
        guarded(|| {
            self.world
                .tick(self.position.tick, self.position.input, &mut self.counters)
        })?;
        self.position.tick += 1;
        // A press belongs to one tick; a held key lasts until the next entry.
        self.position.input.as_mut().map(Input::take_tick);
        Ok(())
    }

    fn apply(&mut self, by: Author, event: &mut Event) -> Result<(), Halt> {
        match event {
            Event::Input(input) => self.position.input = *input,
            Event::Set(name, value) => {
                let knob = self
                    .kind
                    .knobs
                    .iter()
                    .position(|knob| knob.name == *name)
                    .ok_or_else(|| Halt::Refused(format!("there is no knob `{name}`")))?;
                let old = self.position.settings[&*name].clone();
                if old != *value {
                    let has_restarted = guarded(|| Ok(self.world.set(knob, value)))?;
                    self.kind
                        .knobs
                        .assign(&mut self.position.settings, name, value);
                    self.happenings.push(format!(
                        "{name} {} → {}{}",
                        old.shareable(),
                        value.shareable(),
                        if by == Author::Optimiser {
                            " (optimiser)"
                        } else {
                            ""
                        }
                    ));
                    if has_restarted {
                        self.happenings
                            .push(format!("the game restarted to take `{name}`, since it has no `settings_changed`"));
                    }
                }
            }
            Event::Edit(pool_name, handle, fields, hash) => {
                let gone = || Halt::Refused(format!("{pool_name} {handle} is gone"));
                let pool = self.world.pool(
                    self.kind
                        .pools
                        .iter()
                        .position(|(name, _)| name == pool_name)
                        .ok_or_else(gone)?,
                );
                let by_handle = pool.row_of(*handle);
                let by_hash = hash.and_then(|hash| {
                    by_handle
                        .into_iter()
                        .chain(0..pool.stats().live)
                        .find(|&row| pool.row_hash(row) == hash)
                });
                let row = by_hash.or(by_handle).ok_or_else(gone)?;
                *hash = Some(pool.row_hash(row));
                pool.set_fields(row, fields.clone())
                    .map_err(Halt::Refused)?;
                self.world.edited();
                self.happenings.push(format!("edited {pool_name} {handle}"));
            }
        }
        Ok(())
    }
}
