//! A game's history, as stretches that can be played again side by side.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use crate::capture::{LogEntry, Run};
use crate::engine::{GameKind, Halt, World};
use crate::instrument::Cancel;
use crate::session::{Cause, Place, Runner, Scenario, Snapshot, guarded};

/// History is cut into at most this many stretches.
const MOST_STRETCHES: usize = 32;
/// At most this many of a recording's hashes are checked on the way.
const MOST_HASHES: usize = 100;

/// Everything that is needed to play a stretch of a game again.
#[derive(Clone)]
pub struct Past {
    pub(crate) kind: Arc<GameKind>,
    pub(crate) log: Vec<LogEntry>,
    /// Oldest first. There is always one.
    pub(crate) snapshots: Vec<Arc<Snapshot>>,
    pub(crate) last_tick: u64,
    /// The recording that it is to agree with, with some of its hashes.
    pub(crate) recorded: Run,
}

impl Past {
    /// The first `ticks` ticks of a preset or a recording.
    pub fn of(scenario: &Scenario, ticks: u64) -> Result<Self, Halt> {
        scenario.kind.assets.load(|| ());
        Ok(Self {
            kind: Arc::clone(&scenario.kind),
            log: scenario.log.clone(),
            snapshots: vec![Arc::new(Snapshot::at_start(scenario)?)],
            last_tick: ticks,
            recorded: Run::default(),
        })
    }

    /// Has searches say so if the game does not go as it did in a recording.
    #[must_use]
    pub fn checked_against(mut self, recorded: Run) -> Self {
        self.recorded = recorded;
        let hashes = &mut self.recorded.hashes;
        let stride = hashes.len().div_ceil(MOST_HASHES).max(1);
        *hashes = hashes.iter().rev().step_by(stride).rev().copied().collect();
        self
    }

    /// The ticks that can be played again.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.snapshots[0].tick()..=self.last_tick
    }

    /// The latest snapshot at or before `tick`, or else the earliest there is.
    fn snapshot_before(&self, tick: u64) -> &Snapshot {
        let first_after = self
            .snapshots
            .partition_point(|snapshot| snapshot.tick() <= tick);
        &self.snapshots[first_after.saturating_sub(1)]
    }

    fn resume(&self, snapshot: &Snapshot, cancel: &Cancel) -> Runner {
        let kind = Arc::clone(&self.kind);
        Runner::resume(
            kind,
            self.log.clone(),
            snapshot,
            puffin::now_ns,
            cancel.clone(),
        )
    }

    /// A copy of the game once `tick` ticks have run, before any change that followed.
    pub(crate) fn game_at(&self, tick: u64, cancel: &Cancel) -> Result<Runner, Halt> {
        let mut runner = self.resume(self.snapshot_before(tick.saturating_sub(1)), cancel);
        runner.skip_to(tick)?;
        Ok(runner)
    }

    /// A copy of the game in the middle of tick `tick`, once its first `systems` have had their
    /// turn, with these `channels` on. It can be looked at, and not played on.
    pub(crate) fn game_within(
        &self,
        tick: u64,
        systems: usize,
        channels: &[(usize, &'static str)],
        cancel: &Cancel,
    ) -> Result<Runner, Halt> {
        let mut runner = self.game_at(tick.saturating_sub(1), cancel)?;
        runner.simulation.world.notes().open_channels = channels.to_vec();
        runner.simulation.run_first_systems(systems)?;
        Ok(runner)
    }

    /// History in stretches, oldest first.
    pub(super) fn stretches(&self) -> Vec<Stretch<'_>> {
        let stride = self.snapshots.len().div_ceil(MOST_STRETCHES);
        let mut stretches: Vec<Stretch<'_>> = Vec::new();
        for start in self.snapshots.iter().step_by(stride) {
            if let Some(previous) = stretches.last_mut() {
                if start.tick() > self.last_tick {
                    break;
                }
                previous.last_tick = start.tick();
                previous.entries_at_end = start.applied();
            }
            stretches.push(Stretch {
                past: self,
                start,
                is_first: stretches.is_empty(),
                last_tick: self.last_tick,
                entries_at_end: self.log.len(),
            });
        }
        stretches
    }
}

/// The ticks from one snapshot to a later one.
pub(super) struct Stretch<'a> {
    past: &'a Past,
    start: &'a Snapshot,
    /// Whether nothing is known of what came before.
    pub(super) is_first: bool,
    last_tick: u64,
    /// How many entries of the log the next stretch begins with.
    entries_at_end: usize,
}

/// How far the copies of a game have come, and what they have noticed.
pub(super) struct Tally {
    pub(super) ticks: AtomicU64,
    /// The first tick whose hash was not the recording's, or `u64::MAX`.
    pub(super) first_divergence: AtomicU64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            ticks: AtomicU64::new(0),
            first_divergence: AtomicU64::new(u64::MAX),
        }
    }
}

impl Stretch<'_> {
    /// The ticks that its places can have.
    pub(super) fn ticks(&self) -> RangeInclusive<u64> {
        self.start.tick()..=self.last_tick + 1
    }

    /// Shows `observe` the game as the stretch begins, and then after each change and each system,
    /// until it breaks.
    pub(super) fn play(
        &self,
        cancel: &Cancel,
        tally: &Tally,
        observe: &mut dyn FnMut(Place, &mut dyn World) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        let mut runner = self.past.resume(self.start, cancel);
        let start = Place {
            tick: self.start.tick(),
            cause: Cause::Start,
        };
        if observe(start, runner.simulation.world.as_mut()).is_break() {
            return Ok(());
        }

        while runner.simulation.tick() < self.last_tick {
            tally.ticks.fetch_add(1, Ordering::Relaxed);
            if runner.step_observed(observe)?.is_break() {
                return Ok(());
            }
            let tick = runner.simulation.tick();
            let check = self
                .past
                .recorded
                .check_state(tick, runner.simulation.world.as_ref());
            if check.is_some_and(|check| !check.agrees) {
                tally.first_divergence.fetch_min(tick, Ordering::Relaxed);
            }
        }
        let _ = runner
            .simulation
            .apply_observed(self.entries_at_end, observe)?;
        Ok(())
    }
}

/// Does `work` on each stretch, on as many threads as there are cores, and returns the results in
/// order. They end with the first that `is_last` accepts, or that failed.
pub(super) fn for_each_stretch<T: Send>(
    stretches: &[Stretch<'_>],
    work: impl Fn(&Stretch<'_>) -> Result<T, Halt> + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Result<Vec<T>, Halt> {
    let next = AtomicUsize::new(0);
    let last_needed = AtomicUsize::new(usize::MAX);
    let results = parking_lot::Mutex::new(Vec::new());
    let take_stretches = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= stretches.len() || index > last_needed.load(Ordering::Relaxed) {
                return;
            }
            let result = guarded(|| work(&stretches[index]));
            if result.as_ref().map_or(true, &is_last) {
                last_needed.fetch_min(index, Ordering::Relaxed);
            }
            results.lock().push((index, result));
        }
    };

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 1..cores.min(stretches.len()) {
            scope.spawn(take_stretches);
        }
        take_stretches();
    });

    let mut results = results.into_inner();
    results.retain(|(index, _)| *index <= last_needed.load(Ordering::Relaxed));
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
