//! Finds the spikes that come regularly, among others that do not.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

/// Two spikes of one period may have this many others between them.
const MOST_BETWEEN: usize = 64;
const PERIODS_TRIED: usize = 12;
/// The search is among this many of the first spikes.
const MOST_SEARCHED: usize = 2000;
/// How often unrelated spikes may seem to have a period.
const FALSE_ALARMS: f64 = 0.002;

/// Spikes that come regularly.
pub(super) struct Period {
    /// The frames from one to the next.
    pub frames: u64,
    /// The spikes that keep to it.
    pub members: Vec<u64>,
}

/// The period among spikes that begin at the sorted `onsets`, if they have one.
pub(super) fn find(onsets: &[u64]) -> Option<Period> {
    let searched = &onsets[..onsets.len().min(MOST_SEARCHED)];
    let mut likely: Vec<(f64, Period)> = Vec::new();
    for frames in likely_periods(searched) {
        // A timer in seconds does not fall on the same frame each time.
        for tolerance in [0, frames / 25] {
            let members = longest_chain(onsets, frames, tolerance);
            let chance = log_chance(onsets, members.len(), tolerance);
            let is_all = members.len() == onsets.len() && onsets.len() >= 3;
            if is_all || chance < FALSE_ALARMS.ln() {
                likely.push((chance, Period { frames, members }));
            }
        }
    }
    likely.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let Some(surest) = likely.first().map(|(_, period)| period.frames) else {
        return nearly_all(onsets);
    };
    // Where some spikes are missing, a multiple of the period can have the longer chain.
    let dividing = likely
        .into_iter()
        .map(|(_, period)| period)
        .filter(|period| surest.is_multiple_of(period.frames));
    let mut period = dividing.min_by_key(|period| period.frames)?;
    let phase = period.members[0] % period.frames;
    period.members.extend(
        onsets
            .iter()
            .filter(|&onset| onset % period.frames == phase),
    );
    period.members.sort_unstable();
    period.members.dedup();
    Some(period)
}

/// The period of a few spikes that keep to it but for one stray, which is too few to rule out chance by count.
fn nearly_all(onsets: &[u64]) -> Option<Period> {
    for frames in likely_periods(&onsets[..onsets.len().min(MOST_BETWEEN)]) {
        let members = longest_chain(onsets, frames, frames / 100);
        if members.len() >= 3 && members.len() + 1 >= onsets.len() {
            return Some(Period { frames, members });
        }
    }
    None
}

/// The distances that most pairs of spikes have, and the median distance from one to the next.
fn likely_periods(onsets: &[u64]) -> Vec<u64> {
    let mut pairs = FxHashMap::<u64, usize>::default();
    for (position, from) in onsets.iter().enumerate() {
        for to in onsets[position + 1..].iter().take(MOST_BETWEEN) {
            *pairs.entry(to - from).or_default() += 1;
        }
    }
    let mut distances: Vec<(u64, usize)> = pairs.into_iter().collect();
    distances.sort_unstable_by_key(|&(distance, count)| (Reverse(count), distance));
    let usual_gap =
        super::median(onsets.array_windows().map(|[from, to]| (to - from) as i64)) as u64;
    let mut periods = vec![usual_gap];
    periods.extend(
        distances
            .into_iter()
            .take(PERIODS_TRIED)
            .map(|(distance, _)| distance),
    );
    periods.retain(|&frames| frames > 1);
    periods
}

/// The longest run of spikes that each follow the last by `period`. A run of three or more may miss one.
fn longest_chain(onsets: &[u64], period: u64, tolerance: u64) -> Vec<u64> {
    let nearest = |frame: u64| {
        let first = onsets.partition_point(|&onset| onset + tolerance < frame);
        let near =
            (first..onsets.len()).take_while(|&position| onsets[position] <= frame + tolerance);
        near.min_by_key(|&position| onsets[position].abs_diff(frame))
    };
    let mut is_taken = vec![false; onsets.len()];
    let mut longest = Vec::new();
    for first in 0..onsets.len() {
        let mut chain = Vec::new();
        let mut next = Some(first);
        while let Some(position) = next
            && !is_taken[position]
        {
            is_taken[position] = true;
            chain.push(onsets[position]);
            next = nearest(onsets[position] + period);
            if next.is_none() && chain.len() >= 3 {
                next = nearest(onsets[position] + 2 * period);
            }
        }
        if chain.len() > longest.len() {
            longest = chain;
        }
    }
    longest
}

/// The logarithm of how many chains of this length spikes at random frames would give.
fn log_chance(onsets: &[u64], length: usize, tolerance: u64) -> f64 {
    if length < 3 {
        return f64::INFINITY;
    }
    let count = onsets.len() as f64;
    let frames = (onsets[onsets.len() - 1] - onsets[0] + 1) as f64;
    let hit = ((2 * tolerance + 1) as f64 * count / frames).min(1.0);
    // Any pair begins a chain. From the fourth link on there are two places to hit.
    let hit_either = 1.0 - (1.0 - hit).powi(2);
    (count * count / 2.0).ln() + hit.ln() + (length - 3) as f64 * hit_either.ln()
}
