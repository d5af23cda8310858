//! Where the sides trade places, which one ratio over the whole extent would hide.

use std::ops::Range;

use serde::Serialize;

use super::Segment;
use crate::experiment::survey::Survey;

/// A lead counts if it holds in this many measurements in a row, each by this factor.
const LEAST_IN_A_ROW: usize = 5;
const SAMPLED_LEAD: f64 = 1.05;
/// The survey times each tick once, and the two sides at different moments.
const SURVEYED_LEAD: f64 = 1.25;
/// So large a lead counts at once, if it holds this share of all the time.
const DECISIVE_LEAD: f64 = 3.0;
const DECISIVE_SHARE: f64 = 0.25;
const SURVEY_BLOCK_TICKS: u64 = 30;

/// Ticks in which one side is the cheaper.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// About where it begins.
    pub from: u64,
    /// About where it ends, or the last tick that both sides ran.
    pub to: u64,
    /// B's cost over A's in it.
    pub ratio: f64,
}

/// Both sides' costs over some ticks.
struct Pair {
    ticks: Range<u64>,
    ms: [f64; 2],
}

/// The stretches in order, or none if the same side leads throughout.
pub(super) fn find(survey: &Survey, segments: Option<&[Segment]>) -> Vec<Stretch> {
    let surveyed = stretches(&surveyed_pairs(survey), SURVEYED_LEAD);
    if !surveyed.is_empty() {
        return surveyed;
    }
    let mut pairs = Vec::new();
    for segment in segments.unwrap_or_default() {
        pairs.push(Pair {
            ticks: segment.ticks.clone(),
            ms: segment.weighted_ms(),
        });
    }
    pairs.sort_by_key(|pair| pair.ticks.start);
    stretches(&pairs, SAMPLED_LEAD)
}

fn surveyed_pairs(survey: &Survey) -> Vec<Pair> {
    let start = survey.extent.ticks.start;
    let reaches = survey.tracks.iter().map(|track| track.reach_with_stalled());
    let end = reaches.min().unwrap_or(start);
    let block_ticks = SURVEY_BLOCK_TICKS.next_multiple_of(survey.cycle_ticks);
    let mut pairs = Vec::new();
    for from in (start..end).step_by(block_ticks as usize) {
        let ticks = from..end.min(from + block_ticks);
        // The first tick fills buffers and caches.
        let ms = survey
            .tracks
            .each_ref()
            .map(|track| track.cost_ms(from.max(start + 1)..ticks.end));
        pairs.push(Pair { ticks, ms });
    }
    pairs
}

fn stretches(pairs: &[Pair], least_lead: f64) -> Vec<Stretch> {
    let cheaper = |pair: &Pair| (0..2).find(|&side| pair.ms[side] * least_lead < pair.ms[1 - side]);
    let total_ms: f64 = pairs.iter().flat_map(|pair| pair.ms).sum();
    let mut leads: Vec<Pair> = Vec::new();
    for run in pairs.chunk_by(|a, b| cheaper(a) == cheaper(b)) {
        let Some(side) = cheaper(&run[0]) else {
            continue;
        };
        let ms = [0, 1].map(|side| run.iter().map(|pair| pair.ms[side]).sum::<f64>());
        let is_decisive = ms[1 - side] > (ms[side] * DECISIVE_LEAD).max(total_ms * DECISIVE_SHARE);
        if run.len() < LEAST_IN_A_ROW && !is_decisive {
            continue;
        }
        let end = run[run.len() - 1].ticks.end;
        match leads.last_mut() {
            Some(last) if cheaper(last) == Some(side) => {
                last.ticks.end = end;
                last.ms = [last.ms[0] + ms[0], last.ms[1] + ms[1]];
            }
            _ => leads.push(Pair {
                ticks: run[0].ticks.start..end,
                ms,
            }),
        }
    }
    if leads.len() < 2 {
        return Vec::new();
    }
    let stretch = |lead: Pair| Stretch {
        from: lead.ticks.start,
        to: lead.ticks.end,
        ratio: lead.ms[1] / lead.ms[0],
    };
    leads.into_iter().map(stretch).collect()
}
