//! From what was measured to a result that claims no more than that.

use std::ops::Range;

use super::plan::Plan;
use super::sampling::Sampler;
use super::{Comparison, MIN_SEGMENTS, Segment, trades};
use crate::experiment::cost::Cost;
use crate::experiment::estimate::{Evidence, Stage};
use crate::experiment::side::{Side, total};
use crate::experiment::survey::Survey;
use crate::experiment::timer::Timer;
use crate::experiment::{Coverage, Estimate, Verdict};

/// How much memory layout may favour one side when the copies are not rebuilt.
const LAYOUT_BIAS: f64 = 0.04;
/// What is left of that after rebuilding, since the allocator hands out the same blocks again.
const RESIDUAL_BIAS: f64 = 0.004;
/// A cache miss or so a frame, which counts in frames of a few microseconds.
const RESIDUAL_BIAS_MS: f64 = 50e-6;
/// A frame is taken to cost at least this when that bias is worked out as a share of it.
const LEAST_FRAME_MS: f64 = 1e-3;
/// The survey's own ticks are grouped into about this many segments.
const SURVEY_SEGMENTS: f64 = 60.0;

/// Fills `blank` in from the survey and from any segments that have been timed.
pub(super) fn conclude(
    blank: &Comparison,
    survey: &Survey,
    sampler: Option<&Sampler>,
    timer: &Timer,
    stage: Stage,
) -> Comparison {
    let mut result = Comparison {
        seconds: timer.elapsed_s(),
        ..blank.clone()
    };
    set_coverage(&mut result, survey);
    result.set_states(survey.ticks_checked, survey.divergence.clone());

    let sampler = sampler.filter(|sampler| sampler.segments.len() >= MIN_SEGMENTS);
    if let Some(sampler) = sampler {
        estimate_from_sampler(&mut result, survey, sampler, stage);
    } else if result.coverage.is_whole() {
        let evidence = Evidence {
            min_pairs: MIN_SEGMENTS,
            stage,
            common_bias: LAYOUT_BIAS,
            are_repeated: true,
        };
        result.estimate_from(&survey_segments(survey), evidence, budgets_ms(survey));
    }

    result.withhold_unsupported_verdict();
    if result.estimate.verdict == Verdict::Inconclusive
        && !result.needs_gpu
        && let Some(estimate) = bound_from_totals(survey)
    {
        result.estimate = estimate;
    }

    let segments: &[Segment] = match sampler {
        Some(sampler) => &sampler.segments,
        None => &[],
    };
    result.stretches = trades::find(survey, segments);
    result
}

fn set_coverage(result: &mut Comparison, survey: &Survey) {
    let covered = survey.covered();
    let [a, b] = &survey.tracks;
    result.a.ticks_run = a.times_in(covered.clone()).len() as u64;
    result.b.ticks_run = b.times_in(covered.clone()).len() as u64;
    result.coverage = Coverage {
        ticks: covered.end - covered.start,
        ..Coverage::new(&survey.extent, result.a.ticks_run.min(result.b.ticks_run))
    };
}

/// Each side's frame budget.
fn budgets_ms(survey: &Survey) -> [f64; 2] {
    survey
        .tracks
        .each_ref()
        .map(|track| track.runner.budget_ms())
}

/// Estimates from the timed segments, with the survey's help where both sides ran the same game to the end.
fn estimate_from_sampler(
    result: &mut Comparison,
    survey: &Survey,
    sampler: &Sampler,
    stage: Stage,
) {
    let Sampler { plan, segments, .. } = sampler;
    let evidence = Evidence {
        min_pairs: MIN_SEGMENTS,
        stage,
        common_bias: common_bias(plan, segments),
        are_repeated: true,
    };
    result.estimate_from(segments, evidence, budgets_ms(survey));

    let was_any_cut = segments.iter().any(|segment| segment.cut_side.is_some());
    if !result.coverage.is_whole() || survey.divergence.is_some() || was_any_cut {
        return;
    }

    let corrected = Estimate::of(&corrected_survey(survey, plan, segments), evidence);
    if corrected.width() < result.estimate.width() / 2.0 {
        result.estimate = corrected;
    }

    let [a, b] = &survey.tracks;
    let whole_ratio = b.cost_ms(survey.covered()) / a.cost_ms(survey.covered());
    result.estimate.allow_for_whole_runs(whole_ratio);
}

/// The bias that all the timed segments may share, as a share of the cost.
fn common_bias(plan: &Plan, segments: &[Segment]) -> f64 {
    if plan.cut_off.is_some() {
        return LAYOUT_BIAS;
    }
    let frames: f64 = segments
        .iter()
        .map(|segment| segment.costs[Side::A].frames * segment.weight)
        .sum();
    let total_ms: f64 = segments
        .iter()
        .map(|segment| segment.weighted_ms()[Side::A])
        .sum();
    let frame_ms = total_ms / frames;
    RESIDUAL_BIAS + RESIDUAL_BIAS_MS / frame_ms.max(LEAST_FRAME_MS)
}

/// Where the ratio changes along the extent, most of the segments' spread is from where they fell,
/// which the survey knows. Each of these pairs is the survey's total, corrected by one segment.
fn corrected_survey(survey: &Survey, plan: &Plan, segments: &[Segment]) -> Vec<[f64; 2]> {
    let mut pairs: Vec<[f64; 2]> = segments.iter().map(Segment::weighted_ms).collect();
    for side in Side::BOTH {
        let track = &survey.tracks[side];
        let total_ms: f64 = plan.slots.iter().map(|slot| slot.expected_ms[side]).sum();
        let surveyed_ms: Vec<f64> = segments
            .iter()
            .map(|segment| track.cost_ms(segment.ticks.clone()) * segment.weight)
            .collect();
        let timed_per_surveyed = total(&pairs, side) / surveyed_ms.iter().sum::<f64>();
        for (pair, surveyed_ms) in pairs.iter_mut().zip(surveyed_ms) {
            pair[side] += (total_ms - surveyed_ms) * timed_per_surveyed;
        }
    }
    pairs
}

/// Both sides' costs over one block of the survey.
struct Block<'a> {
    ticks: Range<u64>,
    costs: [&'a Cost; 2],
}

/// The blocks of which both sides ran as many ticks. The first is left out, since it fills buffers and caches.
fn shared_blocks(survey: &Survey) -> Vec<Block<'_>> {
    let [a, b] = &survey.tracks;
    let first_tick = survey.covered().start;
    let mut blocks = Vec::new();
    for index in 1..a.blocks.len().min(b.blocks.len()) {
        let a_cost = &a.blocks[index];
        let b_cost = &b.blocks[index];
        if a_cost.frames == b_cost.frames {
            let start = first_tick + index as u64 * a.block_ticks;
            blocks.push(Block {
                ticks: start..start + a_cost.frames as u64,
                costs: [a_cost, b_cost],
            });
        }
    }
    blocks
}

/// The survey's own ticks, in segments of about equal cost.
fn survey_segments(survey: &Survey) -> Vec<Segment> {
    let blocks = shared_blocks(survey);
    let totals_ms = Side::BOTH.map(|side| {
        blocks
            .iter()
            .map(|block| block.costs[side].limit_ms)
            .sum::<f64>()
    });
    let is_full = |segment: &Segment| {
        Side::BOTH
            .into_iter()
            .any(|side| segment.costs[side].limit_ms * SURVEY_SEGMENTS >= totals_ms[side])
    };

    let mut segments: Vec<Segment> = Vec::new();
    for block in blocks {
        if segments.last().is_none_or(is_full) {
            segments.push(Segment {
                ticks: block.ticks.clone(),
                weight: 1.0,
                ..Segment::default()
            });
        }

        let last = segments.len() - 1;
        let segment = &mut segments[last];
        segment.ticks.end = block.ticks.end;
        for side in Side::BOTH {
            let times = survey.tracks[side].times_in(block.ticks.clone());
            segment.costs[side].add(block.costs[side], 1.0);
            segment.frames_ms[side].extend(times.iter().map(|time| time.cost_ms));
        }
    }
    segments
}

/// A side that has spent far more on some of the ticks than the other needs for all of them is
/// slower, however few segments there are.
fn bound_from_totals(survey: &Survey) -> Option<Estimate> {
    let covered = survey.covered();
    if covered.end - covered.start < MIN_SEGMENTS as u64 {
        return None;
    }
    for slow_side in Side::BOTH {
        let slow = &survey.tracks[slow_side];
        let fast = &survey.tracks[slow_side.other()];
        if fast.reach() < covered.end {
            continue;
        }

        // The slow side is not charged for its first tick, which fills buffers and caches.
        let factor = slow.cost_ms(covered.start + 1..covered.end) / fast.cost_ms(covered.clone());
        let estimate = if slow.reach() >= covered.end {
            Estimate::far_slower(slow_side, factor)
        } else {
            Estimate::far_slower_unfinished(slow_side, factor)
        };
        if estimate.is_some() {
            return estimate;
        }
    }
    None
}
