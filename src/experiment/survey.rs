//! The first part of an experiment: both sides run through the extent in turns. That shows where
//! the time goes, leaves snapshots to measure from, and compares the states tick by tick.

use std::ops::Range;
use std::sync::Arc;

use super::Difference;
use super::allowance::Timer;
use super::extent::Extent;
use super::track::{Step, Track};
use crate::engine::{Halt, KnobValues};
use crate::session::{Fork, Snapshot};

/// Alternating more often than this would train the branch predictor for the other side.
pub(super) const CHUNK_TICKS: u64 = 15;
/// A turn of slow ticks ends after this long.
const TURN_S: f64 = 0.02;
/// The full costs are kept for about this many blocks of an extent.
const MOST_BLOCKS: u64 = 4096;
/// A side's cost beyond where it has got is guessed from this many of its last ticks.
const RECENT_TICKS: u64 = 12;
/// A copy is warmed up for at most this many ticks.
const MOST_WARM_TICKS: u64 = 3;

pub(super) struct Survey {
    /// With a snapshot at the first tick, unless that is the game's start.
    pub fork: Fork,
    /// A moment a few ticks before the first, if there is one to warm copies up from.
    pub lead_in: Option<Arc<Snapshot>>,
    pub extent: Extent,
    /// A, then B.
    pub tracks: [Track; 2],
    pub cycle_ticks: u64,
    /// Whether the states are compared, as long as they agree.
    pub checks_states: bool,
    pub ticks_checked: u64,
    pub divergence: Option<Difference>,
    /// A tick that takes longer ends its side's track.
    pub patience_s: f64,
}

/// `fork` with a snapshot at its first tick, and one from a little before if there is such a moment.
pub(super) fn go_to_first_tick(
    fork: &Fork,
    timer: &Timer,
) -> Result<(Fork, Option<Arc<Snapshot>>), Halt> {
    let earliest = fork.snapshot.as_ref().map_or(0, |snapshot| snapshot.tick());
    if fork.ticks.start <= earliest {
        return Ok((fork.clone(), None));
    }
    let before = Fork {
        ticks: fork
            .ticks
            .start
            .saturating_sub(MOST_WARM_TICKS)
            .max(earliest)..u64::MAX,
        ..fork.clone()
    };
    let mut runner = before.start(&KnobValues::new(), timer.clock, &timer.stop)?;
    let lead_in = Arc::new(runner.simulation.snapshot());
    runner.skip_to(fork.ticks.start)?;
    Ok((
        Fork {
            snapshot: Some(Arc::new(runner.simulation.snapshot())),
            ..fork.clone()
        },
        Some(lead_in),
    ))
}

impl Survey {
    /// Gets both sides to the first tick. It extends the timer if the extent has an end to be reached.
    pub fn start(
        fork: &Fork,
        sides: [&KnobValues; 2],
        is_governed: bool,
        timer: &Timer,
    ) -> Result<Self, Halt> {
        let usual_s = timer.remaining_s();
        timer.extend();
        let (fork, lead_in) = go_to_first_tick(fork, timer)?;
        let mut tracks = [
            Track::start(&fork, sides[0], is_governed, timer)?,
            Track::start(&fork, sides[1], is_governed, timer)?,
        ];
        let ticks_left = tracks
            .iter()
            .filter_map(|track| track.runner.simulation.world.ticks_left())
            .max();
        let extent = Extent::of(&fork, &sides, ticks_left);
        if extent.is_open {
            timer.end_in(usual_s);
        }
        let [a_cycle, b_cycle] = tracks.each_ref().map(Track::cycle_ticks);
        let cycle_ticks = (1..=b_cycle)
            .map(|times| a_cycle * times)
            .find(|ticks| ticks % b_cycle == 0);
        let cycle_ticks = cycle_ticks.unwrap_or(a_cycle).min(600);
        for track in &mut tracks {
            track.block_ticks = extent
                .len()
                .div_ceil(MOST_BLOCKS)
                .next_multiple_of(cycle_ticks);
        }
        Ok(Self {
            fork,
            lead_in,
            extent,
            tracks,
            cycle_ticks,
            checks_states: false,
            ticks_checked: 0,
            divergence: None,
            patience_s: timer.remaining_s() * 0.2,
        })
    }

    pub fn is_through(&self, side: usize) -> bool {
        self.tracks[side].reach() >= self.extent.ticks.end
    }

    /// The side that has got further, or of two that are level the one that took less time.
    pub fn leader(&self) -> usize {
        let [a, b] = &self.tracks;
        let is_b_ahead = if a.reach() == b.reach() {
            b.spent_s < a.spent_s
        } else {
            b.reach() > a.reach()
        };
        if is_b_ahead { 1 } else { 0 }
    }

    /// Gives the sides turns until `is_enough` says so, both are through, or the time is up.
    pub fn run(
        &mut self,
        timer: &Timer,
        mut is_enough: impl FnMut(&mut Self) -> bool,
    ) -> Result<(), Halt> {
        while !is_enough(self)
            && let Some(side) = self.next_side(timer)
        {
            let hashes = self.checks_states && self.divergence.is_none();
            let track = &mut self.tracks[side];
            let end = self.extent.ticks.end.min(track.reach() + CHUNK_TICKS);
            let end_s = track.spent_s + TURN_S.min(timer.remaining_s() / 50.0);
            loop {
                track.advance(hashes, self.patience_s, timer)?;
                if track.reach() == end || track.stalled_ms.is_some() || track.spent_s >= end_s {
                    break;
                }
            }
            self.compare_states(timer)?;
        }
        Ok(())
    }

    /// Where there is an end to reach, each side gets equal time, so that a slow one does not keep
    /// the other from it. Where there is none, only ticks that both have run are of use.
    fn next_side(&self, timer: &Timer) -> Option<usize> {
        let can_go_on = |side: &usize| {
            let track = &self.tracks[*side];
            let last_s = track.steps.last().map_or(0.0, |step| step.wall_s);
            !self.is_through(*side) && track.stalled_ms.is_none() && timer.remaining_s() > last_s
        };
        if self.extent.is_open {
            let [a, b] = &self.tracks;
            // A stalled tick counts as reached, so that the other side runs it too.
            let behind = if b.reach_with_stalled() < a.reach_with_stalled() {
                1
            } else {
                0
            };
            return if can_go_on(&behind) {
                Some(behind)
            } else {
                None
            };
        }
        (0..2)
            .filter(can_go_on)
            .min_by(|&a, &b| self.tracks[a].spent_s.total_cmp(&self.tracks[b].spent_s))
    }

    fn compare_states(&mut self, timer: &Timer) -> Result<(), Halt> {
        let [a, b] = &self.tracks;
        while self.divergence.is_none()
            && let Some(ours) = a.hashes.get(self.ticks_checked as usize)
            && let Some(theirs) = b.hashes.get(self.ticks_checked as usize)
        {
            self.ticks_checked += 1;
            if ours != theirs {
                let tick = self.extent.ticks.start + self.ticks_checked;
                self.divergence = Some(self.name_difference(tick, timer)?);
            }
        }
        Ok(())
    }

    fn name_difference(&self, tick: u64, timer: &Timer) -> Result<Difference, Halt> {
        let [a, b] = &self.tracks;
        let copies = a
            .copy_at(tick, &self.fork, timer)
            .and_then(|a| Ok((a, b.copy_at(tick, &self.fork, timer)?)));
        match copies {
            Ok((mut a, mut b)) => Ok(Difference::between(&mut a.simulation, &mut b.simulation)),
            // The tick is known even if there is no time left to name the field.
            Err(Halt::Cancelled) => Ok(Difference {
                tick,
                ..Difference::default()
            }),
            Err(halt) => Err(halt),
        }
    }

    /// The ticks that a result speaks for: the extent, or if that is open, as far as both sides got.
    pub fn covered(&self) -> Range<u64> {
        if !self.extent.is_open {
            return self.extent.ticks.clone();
        }
        let behind = &self.tracks[1 - self.leader()];
        let end = behind
            .reach_with_stalled()
            .min(self.tracks[self.leader()].reach());
        self.extent.ticks.start..end
    }

    /// How many times the leader's cost the other side's last ticks took. Its first tick does not
    /// count, since that fills buffers and caches.
    pub fn recent_slowness(&self) -> Option<f64> {
        let leader = &self.tracks[self.leader()];
        let behind = &self.tracks[1 - self.leader()];
        let end = behind.reach_with_stalled();
        let ticks = end.saturating_sub(RECENT_TICKS).max(behind.first_tick + 1)..end;
        Some(behind.cost_ms(ticks.clone()) / leader.cost_ms(ticks))
            .filter(|slowness| slowness.is_finite())
    }

    /// Each side's steps through the covered ticks, all of which the leader has run. Those that
    /// the other has not are guessed from the leader's.
    pub fn expected_steps(&self) -> [Vec<Step>; 2] {
        let covered = self.covered();
        let leading = self.tracks[self.leader()].steps_in(covered.clone());
        let slowness = self.recent_slowness().unwrap_or(1.0);
        self.tracks.each_ref().map(|track| {
            let mut steps = track.steps_in(covered.clone()).to_vec();
            for step in leading.iter().skip(steps.len()) {
                let cost_ms = step.cost_ms * slowness;
                steps.push(Step {
                    cost_ms,
                    wall_s: step.wall_s + (cost_ms - step.cost_ms) / 1e3,
                });
            }
            steps
        })
    }

    /// How long the side that is behind would take to get as far as the leader.
    pub fn catching_up_s(&self) -> f64 {
        let leader = &self.tracks[self.leader()];
        let behind = &self.tracks[1 - self.leader()];
        let ahead = behind.reach()..leader.reach();
        let own_work_s = leader.spent_s - leader.cost_ms(self.extent.ticks.clone()) / 1e3;
        let share = (ahead.end - ahead.start) as f64 / leader.steps.len().max(1) as f64;
        leader.cost_ms(ahead) / 1e3 * self.recent_slowness().unwrap_or(1.0)
            + own_work_s.max(0.0) * share
    }
}
