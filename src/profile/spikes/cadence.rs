//! Recognises frames that come late only because the screen's rate is not the game's. Such frames
//! take two refreshes, and come evenly: every fourth, for 60 frames a second at 75 Hz.

use std::ops::Range;

use super::{LOOK_AHEAD_FRAMES, median};
use crate::profile::Profile;

/// An interval in this range, counted in refreshes of the screen, is taken as two refreshes.
const TWO_REFRESHES: Range<f64> = 1.7..2.3;
/// A spacing between doubled frames is even if it is within this many frames of the usual one.
const SPACING_TOLERANCE_FRAMES: u64 = 1;
/// A cadence has at least this many even spacings.
const MIN_EVEN_SPACINGS: usize = 2;
/// At least this share of a cadence's spacings is even.
const MIN_EVEN_PERCENT: usize = 75;

/// The rates that games are held to. At any other, frames that take two refreshes were dropped.
const COMMON_RATES_FPS: [f64; 13] = [
    24.0, 25.0, 30.0, 40.0, 45.0, 48.0, 50.0, 60.0, 72.0, 75.0, 90.0, 120.0, 144.0,
];
/// A rate matches a common one if it differs by less than this share.
const RATE_TOLERANCE: f64 = 0.025;

/// Whether the frame at `position` only waited out one refresh of a screen whose rate is not the game's.
pub(super) fn is_screen_cadence(profile: &Profile, position: usize) -> bool {
    let start = position.saturating_sub(LOOK_AHEAD_FRAMES);
    let end = profile.frames.len().min(position + LOOK_AHEAD_FRAMES);
    let Some(refresh_ns) = estimate_refresh_ns(profile, start..end) else {
        return false;
    };
    if !takes_two_refreshes(profile, position, refresh_ns) {
        return false;
    }

    let doubled: Vec<usize> = (start..end)
        .filter(|&position| takes_two_refreshes(profile, position, refresh_ns))
        .collect();
    if !are_evenly_spaced(&doubled) {
        return false;
    }

    let whole_cycles = doubled[0]..doubled[doubled.len() - 1];
    let rate_fps = paced_rate_fps(profile, whole_cycles, refresh_ns);
    COMMON_RATES_FPS
        .iter()
        .any(|common_fps| (rate_fps / common_fps - 1.0).abs() < RATE_TOLERANCE)
}

/// The known intervals of the frames at `positions`.
fn intervals_ns(profile: &Profile, positions: Range<usize>) -> impl Iterator<Item = i64> {
    profile
        .frames
        .range(positions)
        .filter_map(|frame| frame.interval_ns)
}

/// The time of one refresh of the screen. It is the lower quartile of the intervals and not their
/// median, because half the frames may take two refreshes, as at 90 Hz.
fn estimate_refresh_ns(profile: &Profile, positions: Range<usize>) -> Option<i64> {
    let mut sorted_ns: Vec<i64> = intervals_ns(profile, positions).collect();
    sorted_ns.sort_unstable();
    sorted_ns.get(sorted_ns.len() / 4).copied()
}

fn takes_two_refreshes(profile: &Profile, position: usize, refresh_ns: i64) -> bool {
    let frame = profile.frames.get(position);
    let Some(interval_ns) = frame.and_then(|frame| frame.interval_ns) else {
        return false;
    };
    TWO_REFRESHES.contains(&(interval_ns as f64 / refresh_ns as f64))
}

/// Whether most of the sorted `positions` are about equally far apart, and not next to each other.
fn are_evenly_spaced(positions: &[usize]) -> bool {
    let spacings: Vec<i64> = positions
        .array_windows()
        .map(|[from, to]| (to - from) as i64)
        .collect();
    let usual_spacing = median(spacings.iter().copied());
    let even_count = spacings
        .iter()
        .filter(|spacing| spacing.abs_diff(usual_spacing) <= SPACING_TOLERANCE_FRAMES)
        .count();
    usual_spacing > 1
        && even_count >= MIN_EVEN_SPACINGS
        && even_count * 100 >= spacings.len() * MIN_EVEN_PERCENT
}

/// The rate of the frames at `positions`. A real stall among them counts as one refresh.
fn paced_rate_fps(profile: &Profile, positions: Range<usize>, refresh_ns: i64) -> f64 {
    let mut frame_count = 0.0;
    let mut total_s = 0.0;
    for interval_ns in intervals_ns(profile, positions) {
        let is_stall = interval_ns as f64 > refresh_ns as f64 * TWO_REFRESHES.end;
        let paced_ns = if is_stall { refresh_ns } else { interval_ns };
        frame_count += 1.0;
        total_s += paced_ns as f64 / 1e9;
    }
    frame_count / total_s
}
