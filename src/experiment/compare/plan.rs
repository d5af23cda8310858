//! The shape of a comparison's segments, and where they fall.

use std::ops::Range;

use super::MIN_SEGMENTS;
use crate::experiment::allowance::Timer;
use crate::experiment::survey::Survey;
use crate::experiment::track::Step;

/// Time is planned for this many segments, since some take longer than expected.
const PLANNED_SEGMENTS: f64 = MIN_SEGMENTS as f64 * 1.6;
/// The passes, warm ticks and timed ticks of a segment, from the most thorough down.
const SHAPES: [(usize, u64, u64); 9] = [
    (3, 3, 60),
    (3, 3, 42),
    (3, 3, 30),
    (3, 3, 18),
    (3, 3, 12),
    (2, 2, 12),
    (2, 2, 8),
    (2, 2, 4),
    (1, 2, 2),
];
/// This share of the segments is spread evenly, and the rest by where each side spends its time.
const EVEN_SHARE: f64 = 0.2;
/// A side that is this many times slower is not waited for, if its ticks do not fit the time.
const LOPSIDED: f64 = 8.0;
/// The side that is waited for still warms up, or it would be charged for filling its buffers.
const LOPSIDED_WARM_TICKS: u64 = 2;

/// A stretch of ticks that a segment can be.
pub(super) struct Slot {
    pub ticks: Range<u64>,
    /// The chance that a segment is this one.
    pub chance: f64,
    /// What each side is expected to cost in it.
    pub expected_ms: [f64; 2],
    /// How long one pass over it is expected to take.
    pub wall_s: f64,
}

pub(super) struct Plan {
    pub passes: usize,
    warm_ticks: u64,
    /// The side that is far slower, and how long it is given for a segment.
    pub cut_off: Option<(usize, f64)>,
    /// They cover the extent, in order.
    pub slots: Vec<Slot>,
    /// What making a segment's copies takes.
    pub setting_up_s: f64,
}

impl Plan {
    /// The fullest segments of which enough fit the time. `None` if there are none, or if the
    /// survey must go on first, or would itself be the better measurement.
    pub fn fitting(survey: &Survey, is_different_workload: bool, timer: &Timer) -> Option<Self> {
        let covered = survey.covered();
        let reaches = survey.tracks.each_ref().map(|track| track.reach());
        // A side can be measured from the other's states only if they have the same work.
        let reach = if is_different_workload {
            reaches[0].min(reaches[1])
        } else {
            reaches[0].max(reaches[1])
        };
        if covered.is_empty() || reach < covered.end {
            return None;
        }
        let steps = survey.expected_steps();
        let segment_s = timer.remaining_s() / PLANNED_SEGMENTS;
        for (passes, warm_ticks, ticks) in SHAPES {
            // An open extent that is too short for a shape would be timed on its first, cold ticks.
            if survey.extent.is_open
                && covered.end - covered.start
                    < warm_ticks + ticks.next_multiple_of(survey.cycle_ticks)
            {
                continue;
            }
            let plan = Self::new(survey, &steps, passes, warm_ticks, ticks);
            if plan.expected_segment_s() <= segment_s {
                return Some(plan);
            }
        }
        let behind = 1 - survey.leader();
        let cycle_s = steps
            .iter()
            .filter_map(|steps| steps.last())
            .map(|step| step.wall_s)
            .sum::<f64>();
        let is_survey_enough = if survey.extent.is_open {
            cycle_s * (survey.cycle_ticks as f64) < timer.remaining_s() / (MIN_SEGMENTS + 1) as f64
        } else {
            survey.is_through(behind)
        };
        let plan = Self {
            cut_off: Some((behind, segment_s * 0.6)),
            ..Self::new(survey, &steps, 1, 0, 1)
        };
        let leader_s: f64 = plan
            .slots
            .iter()
            .map(|slot| slot.chance * slot.expected_ms[1 - behind] / 1e3)
            .sum();
        let is_lopsided = survey.recent_slowness()? > LOPSIDED && leader_s * LOPSIDED < segment_s;
        if is_lopsided && !is_survey_enough {
            Some(plan)
        } else {
            None
        }
    }

    fn new(
        survey: &Survey,
        steps: &[Vec<Step>; 2],
        passes: usize,
        warm_ticks: u64,
        ticks: u64,
    ) -> Self {
        let covered = survey.covered();
        let length = covered.end - covered.start;
        let ticks = ticks.next_multiple_of(survey.cycle_ticks).min(length);
        // With no ticks before the first to warm up on, the first few are used for that.
        let untimed = if survey.lead_in.is_some() {
            0
        } else {
            warm_ticks.max(1).min(length - ticks)
        };
        let mut slots = Vec::new();
        for start in (untimed..length).step_by(ticks as usize) {
            let timed = start as usize..(start + ticks).min(length) as usize;
            let run = start.saturating_sub(warm_ticks) as usize..timed.end;
            slots.push(Slot {
                ticks: covered.start + start..covered.start + timed.end as u64,
                chance: 0.0,
                expected_ms: steps
                    .each_ref()
                    .map(|steps| steps[timed.clone()].iter().map(|step| step.cost_ms).sum()),
                wall_s: steps
                    .iter()
                    .flat_map(|steps| &steps[run.clone()])
                    .map(|step| step.wall_s)
                    .sum(),
            });
        }
        assign_chances(&mut slots);
        let mut setting_up_s = 0.0;
        for track in &survey.tracks {
            setting_up_s += track.snapshot_spacing_s.min(track.spent_s) / 2.0
                + track.snapshot_cost_s * (passes + 1) as f64;
        }
        Self {
            passes,
            warm_ticks,
            cut_off: None,
            slots,
            setting_up_s,
        }
    }

    /// How many ticks `side` runs untimed before a segment.
    pub fn warm_ticks_of(&self, side: usize) -> u64 {
        match self.cut_off {
            Some((slow_side, _)) if slow_side != side => LOPSIDED_WARM_TICKS,
            _ => self.warm_ticks,
        }
    }

    pub fn segment_s(&self, slot: &Slot) -> f64 {
        let whole_s = self.setting_up_s + slot.wall_s * self.passes as f64;
        self.cut_off
            .map_or(whole_s, |(_, limit_s)| whole_s.min(limit_s))
    }

    fn expected_segment_s(&self) -> f64 {
        self.slots
            .iter()
            .map(|slot| slot.chance * self.segment_s(slot))
            .sum()
    }

    /// The slot at `share` of the way through the chances.
    pub fn slot_at(&self, share: f64) -> &Slot {
        let mut passed = 0.0;
        for slot in &self.slots {
            passed += slot.chance;
            if passed > share {
                return slot;
            }
        }
        &self.slots[self.slots.len() - 1]
    }
}

/// A stretch that holds much of either side's time is measured often, however short it is.
fn assign_chances(slots: &mut [Slot]) {
    let length = |slot: &Slot| (slot.ticks.end - slot.ticks.start) as f64;
    let total_ticks: f64 = slots.iter().map(length).sum();
    let totals_ms = [0, 1].map(|side| slots.iter().map(|slot| slot.expected_ms[side]).sum::<f64>());
    for slot in slots {
        let even = length(slot) / total_ticks;
        let shares = [0, 1].map(|side| {
            if totals_ms[side] > 0.0 {
                slot.expected_ms[side] / totals_ms[side]
            } else {
                even
            }
        });
        slot.chance = EVEN_SHARE * even + (1.0 - EVEN_SHARE) * shares[0].midpoint(shares[1]);
    }
}
