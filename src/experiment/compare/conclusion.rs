//! From what was measured to a result that claims no more than that.

use super::plan::Plan;
use super::sampling::Sampler;
use super::{Comparison, MIN_SEGMENTS, Segment, trades};
use crate::experiment::allowance::Timer;
use crate::experiment::estimate::Evidence;
use crate::experiment::survey::Survey;
use crate::experiment::{Coverage, Estimate, Verdict};

/// How much memory layout may favour one side when the copies are not rebuilt.
const LAYOUT_BIAS: f64 = 0.04;
/// What is left of that after rebuilding, since the allocator hands out the same blocks again.
const RESIDUAL_BIAS: f64 = 0.004;
/// A cache miss or so a frame, which counts in frames of a few microseconds.
const RESIDUAL_BIAS_MS: f64 = 50e-6;
/// The survey's own ticks are grouped into about this many segments.
const SURVEY_SEGMENTS: f64 = 60.0;

pub(super) fn conclude(
    blank: &Comparison,
    survey: &Survey,
    sampler: Option<&Sampler>,
    timer: &Timer,
    is_interim: bool,
) -> Comparison {
    let mut result = Comparison {
        seconds: timer.elapsed_s(),
        ..blank.clone()
    };
    let covered = survey.covered();
    let ticks_run = survey
        .tracks
        .each_ref()
        .map(|track| track.steps_in(covered.clone()).len() as u64);
    result.a.ticks_run = ticks_run[0];
    result.b.ticks_run = ticks_run[1];
    result.coverage = Coverage {
        ticks: covered.end - covered.start,
        ..Coverage::new(&survey.extent, ticks_run[0].min(ticks_run[1]))
    };
    result.set_states(survey.ticks_checked, survey.divergence.clone());
    let budgets_ms = survey
        .tracks
        .each_ref()
        .map(|track| track.runner.budget_ms());

    let sampled = sampler.filter(|sampler| sampler.segments.len() >= MIN_SEGMENTS);
    if let Some(Sampler { plan, segments, .. }) = sampled {
        let frames: f64 = segments
            .iter()
            .map(|segment| segment.costs[0].frames * segment.weight)
            .sum();
        let frame_ms = segments
            .iter()
            .map(|segment| segment.weighted_ms()[0])
            .sum::<f64>()
            / frames;
        let common_bias = match plan.cut_off {
            Some(_) => LAYOUT_BIAS,
            None => RESIDUAL_BIAS + RESIDUAL_BIAS_MS / frame_ms.max(1e-3),
        };
        let evidence = Evidence {
            min_pairs: MIN_SEGMENTS,
            is_interim,
            common_bias,
        };
        result.estimate_from(segments, evidence, budgets_ms);
        if result.coverage.is_whole()
            && survey.divergence.is_none()
            && segments.iter().all(|segment| segment.cut_side.is_none())
        {
            let corrected = Estimate::of(&corrected_survey(survey, plan, segments), evidence);
            if corrected.width() < result.estimate.width() / 2.0 {
                result.estimate = corrected;
            }
            let [a_ms, b_ms] = survey
                .tracks
                .each_ref()
                .map(|track| track.cost_ms(covered.clone()));
            result.estimate.allow_for_whole_runs(b_ms / a_ms);
        }
    } else if result.coverage.is_whole() {
        let evidence = Evidence {
            min_pairs: MIN_SEGMENTS,
            is_interim,
            common_bias: LAYOUT_BIAS,
        };
        result.estimate_from(&survey_segments(survey), evidence, budgets_ms);
    }
    result.withhold_unsupported_verdict();
    if result.estimate.verdict == Verdict::Inconclusive
        && !result.needs_gpu
        && let Some(estimate) = bound_from_totals(survey)
    {
        result.estimate = estimate;
    }
    result.stretches = trades::find(survey, sampled.map(|sampler| &sampler.segments[..]));
    result
}

/// Where the ratio changes along the extent, most of the segments' spread is from where they fell,
/// which the survey knows. Each of these pairs is the survey's total, corrected by one segment.
fn corrected_survey(survey: &Survey, plan: &Plan, segments: &[Segment]) -> Vec<[f64; 2]> {
    let mut pairs: Vec<[f64; 2]> = segments.iter().map(Segment::weighted_ms).collect();
    for (side, track) in survey.tracks.iter().enumerate() {
        let total_ms: f64 = plan.slots.iter().map(|slot| slot.expected_ms[side]).sum();
        let surveyed_ms: Vec<f64> = segments
            .iter()
            .map(|segment| track.cost_ms(segment.ticks.clone()) * segment.weight)
            .collect();
        let scale =
            pairs.iter().map(|pair| pair[side]).sum::<f64>() / surveyed_ms.iter().sum::<f64>();
        for (pair, surveyed_ms) in pairs.iter_mut().zip(surveyed_ms) {
            pair[side] += (total_ms - surveyed_ms) * scale;
        }
    }
    pairs
}

/// The survey's own ticks, in segments of about equal cost. The first block is left out, since it
/// fills buffers and caches.
fn survey_segments(survey: &Survey) -> Vec<Segment> {
    let [a, b] = &survey.tracks;
    let covered = survey.covered();
    let mut blocks = Vec::new();
    for (position, (ours, theirs)) in (0..).zip(a.blocks.iter().zip(&b.blocks)).skip(1) {
        if ours.frames == theirs.frames {
            let start = covered.start + position * a.block_ticks;
            blocks.push((start..start + ours.frames as u64, [ours, theirs]));
        }
    }
    let totals_ms = [0, 1].map(|side| {
        blocks
            .iter()
            .map(|(_, costs)| costs[side].limit_ms)
            .sum::<f64>()
    });
    let mut segments: Vec<Segment> = Vec::new();
    for (ticks, costs) in blocks {
        let is_full = |last: &Segment| {
            (0..2).any(|side| last.costs[side].limit_ms * SURVEY_SEGMENTS >= totals_ms[side])
        };
        if segments.last().is_none_or(is_full) {
            segments.push(Segment {
                ticks: ticks.clone(),
                weight: 1.0,
                ..Segment::default()
            });
        }
        let last = segments.len() - 1;
        let segment = &mut segments[last];
        segment.ticks.end = ticks.end;
        for (side, cost) in costs.into_iter().enumerate() {
            segment.costs[side].add(cost, 1.0);
            segment.frames_ms[side].extend(
                survey.tracks[side]
                    .steps_in(ticks.clone())
                    .iter()
                    .map(|step| step.cost_ms),
            );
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
    for slow_side in 0..2 {
        let slow = &survey.tracks[slow_side];
        let fast = &survey.tracks[1 - slow_side];
        let factor = slow.cost_ms(covered.start + 1..covered.end) / fast.cost_ms(covered.clone());
        if fast.reach() >= covered.end
            && let Some(estimate) =
                Estimate::far_slower(slow_side, factor, slow.reach() >= covered.end)
        {
            return Some(estimate);
        }
    }
    None
}
