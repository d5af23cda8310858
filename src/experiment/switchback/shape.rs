//! How long blocks are, as learnt from one long block under each setting.

use super::player::PlayedFrame;
use crate::engine::Halt;
use crate::experiment::describe;
use crate::knobs::KnobValues;

/// A frame is taken to be paying for a switch while it costs this many times the usual.
const SWITCHING_FACTOR: f64 = 1.5;
/// A switch may first be felt this many frames late, as on a render thread. So many are always dropped.
const USUAL_DROPPED_FRAMES: usize = 2;
/// Work that comes every second, third or sixth frame is covered without being found.
const USUAL_MEASURED_FRAMES: usize = 6;
/// Frames one period apart must differ by less than this share of what neighbours do.
const PERIOD_LIKENESS: f64 = 0.25;
/// Among fewer frames, chance alone makes patterns.
const LEAST_FRAMES_FOR_PERIOD: usize = 16;
const LONGEST_COMMON_PERIOD: usize = 120;

/// What one long block has shown of a setting.
pub(in crate::experiment) struct Pilot {
    /// How many frames after the switch were not typical.
    pub unsettled_frames: usize,
    /// Every so many frames the work repeats; 1 if it has no pattern.
    pub period_frames: usize,
    /// The mean cost of the settled frames, and the mean time between them.
    pub frame_ms: f64,
    pub interval_s: f64,
}

impl Pilot {
    pub(in crate::experiment) const FRAMES: usize = 48;

    /// It is `None` without frames, and an error if the game never asked for `settings`.
    pub(in crate::experiment) fn of(
        frames: &[PlayedFrame],
        settings: &KnobValues,
    ) -> Result<Option<Self>, Halt> {
        let Some(last) = frames.last() else {
            return Ok(None);
        };
        if last.is_unread {
            return Err(Halt::Refused(format!(
                "the program did not take up {} in {} frames; it must ask for a knob as it plays, \
                 and not only when it starts",
                describe(settings),
                frames.len()
            )));
        }

        let costs_ms: Vec<f64> = frames.iter().map(|frame| frame.cost.limit_ms).collect();
        let unread = frames.iter().take_while(|frame| frame.is_unread).count();
        let unsettled_frames = unread + unusual_start(&costs_ms[unread..]).max(1);
        let first_settled = unsettled_frames.min(frames.len() - 1);
        let settled = &frames[first_settled..];
        let mean_of = |figure: fn(&PlayedFrame) -> f64| {
            settled.iter().map(figure).sum::<f64>() / settled.len() as f64
        };
        Ok(Some(Self {
            unsettled_frames,
            period_frames: period_of(&costs_ms[first_settled..]),
            frame_ms: mean_of(|frame| frame.cost.limit_ms),
            interval_s: mean_of(|frame| frame.interval_s),
        }))
    }
}

/// How many frames at the start of a block cost far more, or far less, than those at its end.
fn unusual_start(costs_ms: &[f64]) -> usize {
    let mut last_quarter = costs_ms[costs_ms.len() * 3 / 4..].to_vec();
    last_quarter.sort_by(f64::total_cmp);
    let most_ms = last_quarter[last_quarter.len() / 2] * SWITCHING_FACTOR;
    let least_ms = last_quarter[0] / SWITCHING_FACTOR;

    let mut unusual = 0;
    for (position, cost_ms) in costs_ms.iter().enumerate() {
        if !(least_ms..=most_ms).contains(cost_ms) {
            unusual = position + 1;
        } else if position >= USUAL_DROPPED_FRAMES {
            break;
        }
    }
    unusual
}

/// The shortest distance at which frames are far more alike than neighbours are.
fn period_of(costs_ms: &[f64]) -> usize {
    if costs_ms.len() < LEAST_FRAMES_FOR_PERIOD {
        return 1;
    }
    let unlikeness = |distance: usize| {
        let pairs = costs_ms.iter().zip(costs_ms.iter().skip(distance));
        let sum: f64 = pairs.map(|(one, other)| (one - other).powi(2)).sum();
        sum / (costs_ms.len() - distance) as f64
    };
    (2..=costs_ms.len() / 2)
        .find(|&distance| unlikeness(distance) < unlikeness(1) * PERIOD_LIKENESS)
        .unwrap_or(1)
}

/// The frames of one block.
#[derive(Clone, Copy, Debug)]
pub(in crate::experiment) struct Shape {
    /// Those at the start, which pay for the switch.
    pub dropped_frames: usize,
    pub measured_frames: usize,
    /// The measured frames are a multiple of this.
    pub period_frames: usize,
}

impl Shape {
    /// The shape that suits all the pilots. It is made shorter or longer where a block would be far
    /// from `affordable_frames`, the least and the most that make good use of the time.
    pub(in crate::experiment) fn suiting(pilots: &[&Pilot], affordable_frames: [f64; 2]) -> Self {
        let unsettled = pilots.iter().map(|pilot| pilot.unsettled_frames).max();
        let unsettled = unsettled.unwrap_or(0);
        let period_frames = common_period(pilots);

        let [least, most] = affordable_frames;
        let usual_frames = USUAL_DROPPED_FRAMES + USUAL_MEASURED_FRAMES;
        let mut dropped_frames = USUAL_DROPPED_FRAMES;
        let mut measured_frames = USUAL_MEASURED_FRAMES.max(least as usize);
        measured_frames = measured_frames.next_multiple_of(USUAL_MEASURED_FRAMES);
        let is_game_slow = most < usual_frames as f64;
        if is_game_slow {
            dropped_frames = 1;
            measured_frames = (most as usize).saturating_sub(dropped_frames).max(1);
        }
        Self {
            dropped_frames: dropped_frames.max(unsettled),
            measured_frames: measured_frames.next_multiple_of(period_frames),
            period_frames,
        }
    }

    pub(in crate::experiment) fn frames(self) -> usize {
        self.dropped_frames + self.measured_frames
    }

    /// The measured frames of a block that was asked to have `frames`. It is `None` if some were
    /// lost, or if the game had not taken up the block's settings by then.
    pub(in crate::experiment) fn measured(
        self,
        block: &[PlayedFrame],
        frames: usize,
    ) -> Option<&[PlayedFrame]> {
        if block.len() != frames {
            return None;
        }
        let first = frames - self.measured_frames;
        // The frame in which the game takes up a setting is the one that pays for the switch.
        if block[first - 1].is_unread {
            return None;
        }
        Some(&block[first..])
    }
}

/// The least multiple of all the pilots' periods, or the longest of them if that would be too long.
fn common_period(pilots: &[&Pilot]) -> usize {
    for frames in 1..=LONGEST_COMMON_PERIOD {
        if pilots
            .iter()
            .all(|pilot| frames.is_multiple_of(pilot.period_frames))
        {
            return frames;
        }
    }
    let longest = pilots.iter().map(|pilot| pilot.period_frames).max();
    longest.unwrap_or(1)
}
