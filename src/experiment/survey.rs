//! The first part of an experiment: both sides run through the extent in turns. That shows where
//! the time goes, leaves snapshots to measure from, and compares the states tick by tick.

use std::ops::Range;
use std::sync::Arc;

use super::Difference;
use super::extent::Extent;
use super::lead_in::go_to_first_tick;
use super::side::Side;
use super::timer::Timer;
use super::track::{LONGEST_CYCLE_TICKS, TickTime, Track};
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::session::{Budgets, Fork, Snapshot};

/// Alternating more often than this would train the branch predictor for the other side.
pub(super) const CHUNK_TICKS: u64 = 15;
/// A turn of slow ticks ends after this long.
const TURN_S: f64 = 0.02;
/// Turns are shorter still if fewer than this many would fit the time that is left.
const LEAST_TURNS_LEFT: f64 = 50.0;
/// One tick may take this share of the time that there is at the start.
const TICK_LIMIT_SHARE: f64 = 0.2;
/// The full costs are kept for about this many blocks of an extent.
const MOST_BLOCKS: u64 = 4096;
/// A side's cost beyond where it has got is guessed from this many of its last ticks.
const RECENT_TICKS: u64 = 12;

/// Both sides' runs through an extent, as far as they have got.
pub(super) struct Survey {
    /// The fork, with a snapshot at the first tick unless that is the game's start.
    pub fork: Fork,
    /// A moment a few ticks before the first, if there is one to warm copies up from.
    pub lead_in: Option<Arc<Snapshot>>,
    pub extent: Extent,
    /// A's track, then B's.
    pub tracks: [Track; 2],
    /// A whole number of the periods of every system on both sides.
    pub cycle_ticks: u64,
    /// Whether the two sides are given different amounts to do.
    pub is_different_workload: bool,
    /// Whether the states are compared, as long as they agree.
    pub checks_states: bool,
    pub ticks_checked: u64,
    pub divergence: Option<Difference>,
    /// A tick that takes longer ends its side's track.
    tick_limit_s: f64,
}

impl Survey {
    /// Gets both sides to the first tick. It extends the timer if the extent has an end to be reached.
    pub(super) fn start(fork: &Fork, sides: [&KnobValues; 2], timer: &Timer) -> Result<Self, Halt> {
        let usual_s = timer.remaining_s();
        timer.extend();
        let (fork, lead_in) = go_to_first_tick(fork, timer)?;
        let mut tracks = [
            Track::start(&fork, sides[Side::A], timer)?,
            Track::start(&fork, sides[Side::B], timer)?,
        ];

        let ticks_left = tracks
            .iter()
            .filter_map(|track| track.runner.simulation.world.ticks_left())
            .max();
        let extent = Extent::of(&fork, &sides, ticks_left);
        if extent.is_open {
            timer.end_in(usual_s);
        }

        let cycle_ticks = common_cycle_ticks(&tracks);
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
            is_different_workload: false,
            checks_states: false,
            ticks_checked: 0,
            divergence: None,
            tick_limit_s: timer.remaining_s() * TICK_LIMIT_SHARE,
        })
    }

    /// Lets the optimiser act on both sides. It is otherwise held off.
    pub(super) fn enable_optimiser(&mut self) {
        for track in &mut self.tracks {
            track.budgets = Some(Budgets::new(&self.fork.scenario.kind.knobs));
        }
    }

    /// Whether `side` has run the whole extent.
    pub(super) fn is_through(&self, side: Side) -> bool {
        self.tracks[side].reach() >= self.extent.ticks.end
    }

    /// The side that has got further, or of two that are level the one that took less time.
    pub(super) fn leader(&self) -> Side {
        let [a, b] = &self.tracks;
        let is_b_ahead = if a.reach() == b.reach() {
            b.spent_s < a.spent_s
        } else {
            b.reach() > a.reach()
        };
        if is_b_ahead { Side::B } else { Side::A }
    }

    pub(super) fn leading_track(&self) -> &Track {
        &self.tracks[self.leader()]
    }

    pub(super) fn trailing_track(&self) -> &Track {
        &self.tracks[self.leader().other()]
    }

    pub(super) fn into_leading_track(self) -> Track {
        let leader = self.leader();
        let [a, b] = self.tracks;
        match leader {
            Side::A => a,
            Side::B => b,
        }
    }

    /// Gives the sides turns until `is_enough` says so, both are through, or the time is up.
    pub(super) fn run(
        &mut self,
        timer: &Timer,
        mut is_enough: impl FnMut(&mut Self) -> bool,
    ) -> Result<(), Halt> {
        while !is_enough(self)
            && let Some(side) = self.next_side(timer)
        {
            self.take_turn(side, timer)?;
            self.compare_states(timer)?;
        }
        Ok(())
    }

    /// Runs a chunk of ticks on one side, or fewer if they are slow.
    fn take_turn(&mut self, side: Side, timer: &Timer) -> Result<(), Halt> {
        let track = &mut self.tracks[side];
        track.is_hashing = self.checks_states && self.divergence.is_none();
        let end_tick = self.extent.ticks.end.min(track.reach() + CHUNK_TICKS);
        let end_s = track.spent_s + TURN_S.min(timer.remaining_s() / LEAST_TURNS_LEFT);
        loop {
            track.advance(self.tick_limit_s, timer)?;
            if track.reach() == end_tick || track.stalled_ms.is_some() || track.spent_s >= end_s {
                return Ok(());
            }
        }
    }

    /// Where there is an end to reach, each side gets equal time, so that a slow one does not keep
    /// the other from it. Where there is none, only ticks that both have run are of use.
    fn next_side(&self, timer: &Timer) -> Option<Side> {
        if !self.extent.is_open {
            return Side::BOTH
                .into_iter()
                .filter(|&side| self.can_continue(side, timer))
                .min_by(|&one, &other| {
                    self.tracks[one]
                        .spent_s
                        .total_cmp(&self.tracks[other].spent_s)
                });
        }

        let [a, b] = &self.tracks;
        // A stalled tick counts as reached, so that the other side runs it too.
        let behind = if b.reach_with_stalled() < a.reach_with_stalled() {
            Side::B
        } else {
            Side::A
        };
        if self.can_continue(behind, timer) {
            Some(behind)
        } else {
            None
        }
    }

    /// Whether `side` has another tick to run, and the time to run it.
    fn can_continue(&self, side: Side, timer: &Timer) -> bool {
        let track = &self.tracks[side];
        !self.is_through(side)
            && track.stalled_ms.is_none()
            && timer.remaining_s() > track.last_wall_s()
    }

    /// Compares the hashes that both sides have and that have not been compared, up to the first difference.
    fn compare_states(&mut self, timer: &Timer) -> Result<(), Halt> {
        let [a, b] = &self.tracks;
        while self.divergence.is_none()
            && let Some(a_hash) = a.hashes.get(self.ticks_checked as usize)
            && let Some(b_hash) = b.hashes.get(self.ticks_checked as usize)
        {
            self.ticks_checked += 1;
            if a_hash != b_hash {
                let tick = self.extent.ticks.start + self.ticks_checked;
                self.divergence = Some(self.name_difference(tick, timer)?);
            }
        }
        Ok(())
    }

    /// Makes a copy of each side at `tick`, to find what differs there.
    fn name_difference(&self, tick: u64, timer: &Timer) -> Result<Difference, Halt> {
        let copies = Side::make_both(Side::A, |side| {
            self.tracks[side].copy_at(tick, &self.fork, timer)
        });
        match copies {
            Ok([mut a, mut b]) => Ok(Difference::between(&mut a.simulation, &mut b.simulation)),
            // The tick is known even if there is no time left to name the field.
            Err(Halt::Cancelled) => Ok(Difference::at_tick(tick)),
            Err(halt) => Err(halt),
        }
    }

    /// The ticks that a result speaks for: the extent, or if that is open, as far as both sides got.
    pub(super) fn covered(&self) -> Range<u64> {
        if !self.extent.is_open {
            return self.extent.ticks.clone();
        }
        let end = self
            .trailing_track()
            .reach_with_stalled()
            .min(self.leading_track().reach());
        self.extent.ticks.start..end
    }

    /// How many times the leader's cost the other side's last ticks took. Its first tick does not
    /// count, since that fills buffers and caches.
    pub(super) fn recent_slowness(&self) -> Option<f64> {
        let trailing = self.trailing_track();
        let end = trailing.reach_with_stalled();
        let start = end
            .saturating_sub(RECENT_TICKS)
            .max(trailing.first_tick + 1);
        let slowness = trailing.cost_ms(start..end) / self.leading_track().cost_ms(start..end);
        if slowness.is_finite() {
            Some(slowness)
        } else {
            None
        }
    }

    /// Each side's times for the covered ticks, all of which the leader has run. Those that the
    /// other has not are guessed from the leader's.
    pub(super) fn expected_times(&self) -> [Vec<TickTime>; 2] {
        let covered = self.covered();
        let leading_times = self.leading_track().times_in(covered.clone());
        let slowness = self.recent_slowness().unwrap_or(1.0);
        self.tracks.each_ref().map(|track| {
            let mut times = track.times_in(covered.clone()).to_vec();
            for leading in leading_times.iter().skip(times.len()) {
                let cost_ms = leading.cost_ms * slowness;
                let wall_s = leading.wall_s + (cost_ms - leading.cost_ms) / 1e3;
                times.push(TickTime { cost_ms, wall_s });
            }
            times
        })
    }

    /// How long the side that is behind would take to get as far as the leader.
    pub(super) fn catching_up_s(&self) -> f64 {
        let leading = self.leading_track();
        let gap = self.trailing_track().reach()..leading.reach();
        let gap_share = (gap.end - gap.start) as f64 / leading.times.len().max(1) as f64;

        let ticks_s = leading.cost_ms(gap) / 1e3 * self.recent_slowness().unwrap_or(1.0);
        // Our own work, such as hashing and taking snapshots, costs the same on both sides.
        let overhead_s = leading.spent_s - leading.cost_ms(self.extent.ticks.clone()) / 1e3;
        ticks_s + overhead_s.max(0.0) * gap_share
    }
}

/// The least common multiple of the two tracks' cycles, up to the longest that is allowed.
fn common_cycle_ticks([a, b]: &[Track; 2]) -> u64 {
    let a_cycle = a.cycle_ticks();
    let b_cycle = b.cycle_ticks();
    let mut multiples = (1..=b_cycle).map(|times| a_cycle * times);
    let common = multiples.find(|ticks| ticks % b_cycle == 0);
    common.unwrap_or(a_cycle).min(LONGEST_CYCLE_TICKS)
}
