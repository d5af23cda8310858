//! The shape of a comparison's segments, and where they fall.

use std::ops::Range;

use super::MIN_SEGMENTS;
use crate::experiment::extent::EVEN_SHARE;
use crate::experiment::side::Side;
use crate::experiment::survey::{CHUNK_TICKS, Survey};
use crate::experiment::timer::Timer;
use crate::experiment::track::TickTime;

/// Time is planned for this many segments, since some take longer than expected.
const PLANNED_SEGMENTS: f64 = MIN_SEGMENTS as f64 * 1.6;
/// The shapes that a segment can have, from the most thorough down.
#[rustfmt::skip]
const SHAPES: [Shape; 9] = [
    Shape { passes: 3, warm_ticks: 3, timed_ticks: 60 },
    Shape { passes: 3, warm_ticks: 3, timed_ticks: 42 },
    Shape { passes: 3, warm_ticks: 3, timed_ticks: 30 },
    Shape { passes: 3, warm_ticks: 3, timed_ticks: 18 },
    Shape { passes: 3, warm_ticks: 3, timed_ticks: 12 },
    Shape { passes: 2, warm_ticks: 2, timed_ticks: 12 },
    Shape { passes: 2, warm_ticks: 2, timed_ticks: 8 },
    Shape { passes: 2, warm_ticks: 2, timed_ticks: 4 },
    Shape { passes: 1, warm_ticks: 2, timed_ticks: 2 },
];
/// A side that is this many times slower is not waited for, if its ticks do not fit the time.
const LOPSIDED: f64 = 8.0;
/// The shape of a segment in which such a side is cut off.
const LOPSIDED_SHAPE: Shape = Shape {
    passes: 1,
    warm_ticks: 0,
    timed_ticks: 1,
};
/// That side is cut off after this share of a segment's time.
const CUT_OFF_SHARE: f64 = 0.6;
/// The side that is waited for still warms up, or it would be charged for filling its buffers.
const LOPSIDED_WARM_TICKS: u64 = 2;

/// How a segment is timed.
#[derive(Clone, Copy)]
struct Shape {
    /// How often the segment is run, each time on new copies.
    passes: usize,
    /// The ticks that are run untimed before the segment.
    warm_ticks: u64,
    /// The length of the segment, before that is rounded up to whole cycles of the systems.
    timed_ticks: u64,
}

/// A stretch of ticks that a segment can be.
pub(in crate::experiment) struct Slot {
    pub ticks: Range<u64>,
    /// The chance that a segment is this one.
    pub chance: f64,
    /// What each side is expected to cost in it.
    pub expected_ms: [f64; 2],
    /// How long one pass over it is expected to take.
    pub wall_s: f64,
}

/// A limit on a side that is far slower than the other.
#[derive(Clone, Copy)]
pub(super) struct CutOff {
    pub slow_side: Side,
    /// How long that side is given for a segment.
    pub limit_s: f64,
}

/// How a comparison's segments are timed, and where they can fall.
pub(super) struct Plan {
    pub passes: usize,
    warm_ticks: u64,
    pub cut_off: Option<CutOff>,
    /// The slots, which cover the extent in order.
    pub slots: Vec<Slot>,
    /// What making a segment's copies takes.
    setting_up_s: f64,
}

impl Plan {
    /// The fullest segments of which enough fit the time. `None` if there are none, or if the
    /// survey must go on first, or would itself be the better measurement.
    pub(super) fn fitting(survey: &Survey, timer: &Timer) -> Option<Self> {
        let covered = survey.covered();
        // A side can be measured from the other's states only if they have the same work.
        let reach = if survey.is_different_workload {
            survey.trailing_track().reach()
        } else {
            survey.leading_track().reach()
        };
        if covered.is_empty() || reach < covered.end {
            return None;
        }

        let times = survey.expected_times();
        let segment_s = timer.remaining_s() / PLANNED_SEGMENTS;
        for shape in SHAPES {
            // An open extent that is too short for a shape would be timed on its first, cold ticks.
            let needed_ticks =
                shape.warm_ticks + shape.timed_ticks.next_multiple_of(survey.cycle_ticks);
            if survey.extent.is_open && covered.end - covered.start < needed_ticks {
                continue;
            }
            let plan = Self::new(survey, &times, shape);
            if plan.expected_segment_s() <= segment_s {
                return Some(plan);
            }
        }
        Self::lopsided(survey, &times, segment_s, timer)
    }

    /// A plan that cuts the trailing side off, if that is far slower and the survey cannot settle the verdict.
    fn lopsided(
        survey: &Survey,
        times: &[Vec<TickTime>; 2],
        segment_s: f64,
        timer: &Timer,
    ) -> Option<Self> {
        let leader = survey.leader();
        let is_survey_enough = if survey.extent.is_open {
            let last_times = times.iter().filter_map(|times| times.last());
            let tick_s: f64 = last_times.map(|time| time.wall_s).sum();
            let cycle_s = tick_s * survey.cycle_ticks as f64;
            cycle_s < timer.remaining_s() / (MIN_SEGMENTS + 1) as f64
        } else {
            survey.is_through(leader.other())
        };

        let mut plan = Self::new(survey, times, LOPSIDED_SHAPE);
        plan.cut_off = Some(CutOff {
            slow_side: leader.other(),
            limit_s: segment_s * CUT_OFF_SHARE,
        });
        let leader_s: f64 = plan
            .slots
            .iter()
            .map(|slot| slot.chance * slot.expected_ms[leader] / 1e3)
            .sum();
        let is_lopsided = survey.recent_slowness()? > LOPSIDED && leader_s * LOPSIDED < segment_s;
        if is_lopsided && !is_survey_enough {
            Some(plan)
        } else {
            None
        }
    }

    fn new(survey: &Survey, times: &[Vec<TickTime>; 2], shape: Shape) -> Self {
        let mut slots = cut_into_slots(survey, times, shape);
        assign_chances(&mut slots);

        let mut setting_up_s = 0.0;
        for track in &survey.tracks {
            // On average, a segment starts halfway between two snapshots.
            let seeking_s = track.snapshot_spacing_s.min(track.spent_s) / 2.0;
            let copying_s = track.snapshot_cost_s * (shape.passes + 1) as f64;
            setting_up_s += seeking_s + copying_s;
        }

        Self {
            passes: shape.passes,
            warm_ticks: shape.warm_ticks,
            cut_off: None,
            slots,
            setting_up_s,
        }
    }

    /// How many ticks `side` runs untimed before a segment.
    pub(super) fn warm_ticks_of(&self, side: Side) -> u64 {
        match self.cut_off {
            Some(cut_off) if cut_off.slow_side != side => LOPSIDED_WARM_TICKS,
            _ => self.warm_ticks,
        }
    }

    /// How long `side` is given for a segment, if it is the one that is cut off.
    pub(super) fn limit_s_of(&self, side: Side) -> Option<f64> {
        match self.cut_off {
            Some(cut_off) if cut_off.slow_side == side => Some(cut_off.limit_s),
            _ => None,
        }
    }

    /// The chunks of a segment's `ticks`, which the sides run in turns. With a cut-off there is only one.
    pub(super) fn chunks(&self, ticks: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let end = ticks.end;
        let chunk_ticks = if self.cut_off.is_some() {
            end - ticks.start
        } else {
            CHUNK_TICKS
        };
        let starts = ticks.step_by(chunk_ticks as usize);
        starts.map(move |start| start..end.min(start + chunk_ticks))
    }

    /// How long a segment in `slot` is expected to take.
    pub(super) fn segment_s(&self, slot: &Slot) -> f64 {
        let whole_s = self.setting_up_s + slot.wall_s * self.passes as f64;
        match self.cut_off {
            Some(cut_off) => whole_s.min(cut_off.limit_s),
            None => whole_s,
        }
    }

    /// How long a segment is expected to take, on average over the slots.
    fn expected_segment_s(&self) -> f64 {
        self.slots
            .iter()
            .map(|slot| slot.chance * self.segment_s(slot))
            .sum()
    }
}

/// The slot at `share` of the way through the chances.
pub(in crate::experiment) fn slot_at(slots: &[Slot], share: f64) -> &Slot {
    let mut passed = 0.0;
    for slot in slots {
        passed += slot.chance;
        if passed > share {
            return slot;
        }
    }
    &slots[slots.len() - 1]
}

/// Cuts the covered ticks into slots of one shape, whose chances are not yet set.
fn cut_into_slots(survey: &Survey, times: &[Vec<TickTime>; 2], shape: Shape) -> Vec<Slot> {
    let covered = survey.covered();
    let length = covered.end - covered.start;
    let slot_ticks = shape
        .timed_ticks
        .next_multiple_of(survey.cycle_ticks)
        .min(length);
    // With no ticks before the first to warm up on, the first few are used for that.
    let untimed_ticks = if survey.lead_in.is_some() {
        0
    } else {
        shape.warm_ticks.max(1).min(length - slot_ticks)
    };

    let mut slots = Vec::new();
    for start in (untimed_ticks..length).step_by(slot_ticks as usize) {
        let end = (start + slot_ticks).min(length);
        let timed = start as usize..end as usize;
        let with_warm_up = start.saturating_sub(shape.warm_ticks) as usize..end as usize;

        let expected_ms = Side::BOTH.map(|side| {
            times[side][timed.clone()]
                .iter()
                .map(|time| time.cost_ms)
                .sum()
        });
        let both_sides = times.iter().flat_map(|times| &times[with_warm_up.clone()]);
        slots.push(Slot {
            ticks: covered.start + start..covered.start + end,
            chance: 0.0,
            expected_ms,
            wall_s: both_sides.map(|time| time.wall_s).sum(),
        });
    }
    slots
}

/// A stretch that holds much of either side's time is measured often, however short it is.
pub(in crate::experiment) fn assign_chances(slots: &mut [Slot]) {
    let length = |slot: &Slot| (slot.ticks.end - slot.ticks.start) as f64;
    let total_ticks: f64 = slots.iter().map(length).sum();
    let totals_ms =
        Side::BOTH.map(|side| slots.iter().map(|slot| slot.expected_ms[side]).sum::<f64>());

    for slot in slots {
        let share_of_ticks = length(slot) / total_ticks;
        let share_of_time_on = |side: Side| {
            if totals_ms[side] > 0.0 {
                slot.expected_ms[side] / totals_ms[side]
            } else {
                share_of_ticks
            }
        };
        let share_of_time = share_of_time_on(Side::A).midpoint(share_of_time_on(Side::B));
        slot.chance = EVEN_SHARE * share_of_ticks + (1.0 - EVEN_SHARE) * share_of_time;
    }
}
