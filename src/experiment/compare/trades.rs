//! Where the sides trade places, which one ratio over the whole extent would hide.

use std::ops::Range;

use serde::Serialize;

use super::Segment;
use crate::experiment::side::Side;
use crate::experiment::survey::Survey;

/// A lead counts if it holds in this many measurements in a row.
const LEAST_IN_A_ROW: usize = 5;
/// A side leads in a timed segment if it is cheaper by this factor.
const SAMPLED_LEAD: f64 = 1.05;
/// The survey needs a larger factor, since it times each tick once, and the two sides at different moments.
const SURVEYED_LEAD: f64 = 1.25;
/// A lead by this factor counts at once, if it holds `DECISIVE_SHARE` of all the time.
const DECISIVE_LEAD: f64 = 3.0;
const DECISIVE_SHARE: f64 = 0.25;
/// About this many of the survey's ticks make one measurement.
const SURVEY_BLOCK_TICKS: u64 = 30;

/// Ticks in which one side is the cheaper.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// The tick at about which the stretch begins.
    pub from: u64,
    /// The tick at about which the stretch ends, or the last tick that both sides ran.
    pub to: u64,
    /// B's cost over A's in the stretch.
    pub ratio: f64,
}

/// Both sides' costs over some ticks.
struct Pair {
    ticks: Range<u64>,
    ms: [f64; 2],
}

impl Pair {
    /// The sum of consecutive pairs, of which there is at least one.
    fn sum_of(pairs: &[Self]) -> Self {
        Self {
            ticks: pairs[0].ticks.start..pairs[pairs.len() - 1].ticks.end,
            ms: Side::BOTH.map(|side| pairs.iter().map(|pair| pair.ms[side]).sum()),
        }
    }

    /// The side that is cheaper by more than the factor `least_lead`, if either is.
    fn cheaper_side(&self, least_lead: f64) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.ms[side] * least_lead < self.ms[side.other()])
    }

    fn append(&mut self, later: &Self) {
        self.ticks.end = later.ticks.end;
        for side in Side::BOTH {
            self.ms[side] += later.ms[side];
        }
    }

    fn to_stretch(&self) -> Stretch {
        Stretch {
            from: self.ticks.start,
            to: self.ticks.end,
            ratio: self.ms[Side::B] / self.ms[Side::A],
        }
    }
}

/// The stretches in order, or none if the same side leads throughout. The timed `segments` are
/// used only if the survey shows none.
pub(super) fn find(survey: &Survey, segments: &[Segment]) -> Vec<Stretch> {
    let surveyed = stretches(&surveyed_pairs(survey), SURVEYED_LEAD);
    if !surveyed.is_empty() {
        return surveyed;
    }

    let mut pairs = Vec::new();
    for segment in segments {
        pairs.push(Pair {
            ticks: segment.ticks.clone(),
            ms: segment.weighted_ms(),
        });
    }
    pairs.sort_by_key(|pair| pair.ticks.start);
    stretches(&pairs, SAMPLED_LEAD)
}

/// The ticks that both sides have run in the survey, in blocks.
fn surveyed_pairs(survey: &Survey) -> Vec<Pair> {
    let [a, b] = &survey.tracks;
    let start = survey.extent.ticks.start;
    let end = a.reach_with_stalled().min(b.reach_with_stalled());
    let block_ticks = SURVEY_BLOCK_TICKS.next_multiple_of(survey.cycle_ticks);

    let mut pairs = Vec::new();
    for from in (start..end).step_by(block_ticks as usize) {
        let to = end.min(from + block_ticks);
        // The first tick fills buffers and caches.
        let timed_from = from.max(start + 1);
        pairs.push(Pair {
            ticks: from..to,
            ms: [a.cost_ms(timed_from..to), b.cost_ms(timed_from..to)],
        });
    }
    pairs
}

/// Joins the pairs in which the same side leads into stretches, if there are at least two of those.
fn stretches(pairs: &[Pair], least_lead: f64) -> Vec<Stretch> {
    let cheaper = |pair: &Pair| pair.cheaper_side(least_lead);
    let total_ms: f64 = pairs.iter().flat_map(|pair| pair.ms).sum();

    let mut leads: Vec<Pair> = Vec::new();
    for in_a_row in pairs.chunk_by(|pair, next| cheaper(pair) == cheaper(next)) {
        let Some(side) = cheaper(&in_a_row[0]) else {
            continue;
        };
        let lead = Pair::sum_of(in_a_row);
        let decisive_ms = (lead.ms[side] * DECISIVE_LEAD).max(total_ms * DECISIVE_SHARE);
        let is_decisive = lead.ms[side.other()] > decisive_ms;
        if in_a_row.len() < LEAST_IN_A_ROW && !is_decisive {
            continue;
        }
        match leads.last_mut() {
            Some(last) if cheaper(last) == Some(side) => last.append(&lead),
            _ => leads.push(lead),
        }
    }

    if leads.len() < 2 {
        return Vec::new();
    }
    leads.iter().map(Pair::to_stretch).collect()
}
