//! Finds the spikes that come regularly, among others that do not.
//!
//! An onset is the first frame of a run of spikes. A chain is a series of onsets that are a period apart.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::median;

/// Two spikes of one period may be up to this many onsets apart.
const MAX_ONSETS_APART: usize = 64;
/// This many of the commonest distances between onsets are tried as periods.
const PERIODS_TRIED: usize = 12;
/// Periods are looked for among this many of the first onsets.
const MAX_ONSETS_SEARCHED: usize = 2000;
/// How often unrelated spikes may seem to have a period.
const FALSE_ALARM_RATE: f64 = 0.002;
/// A shorter chain shows no period, because any two spikes are some distance apart.
const MIN_CHAIN_LENGTH: usize = 3;
/// A timer in seconds does not fall on the same frame each time: it may be off by its period divided by this.
const TIMER_TOLERANCE_DIVISOR: u64 = 25;
/// A chain that is too short to rule out chance may be off only by its period divided by this.
const SHORT_CHAIN_TOLERANCE_DIVISOR: u64 = 100;

/// Spikes that come regularly.
pub(super) struct Period {
    /// The number of frames from one spike to the next.
    pub frames: u64,
    /// The onsets that keep to the period, in order.
    pub members: Vec<u64>,
}

impl Period {
    /// Whether a run of spikes that begins in this frame keeps to the period.
    pub(super) fn has_member(&self, frame: u64) -> bool {
        self.members.binary_search(&frame).is_ok()
    }

    /// Adds the onsets that are in step with the first member, although they are not in its chain.
    fn add_members_in_phase(&mut self, onsets: &[u64]) {
        let phase = self.members[0] % self.frames;
        let in_phase = onsets.iter().filter(|&onset| onset % self.frames == phase);
        self.members.extend(in_phase);
        self.members.sort_unstable();
        self.members.dedup();
    }
}

/// A period that the onsets seem to keep.
struct Candidate {
    period: Period,
    /// The logarithm of the chance that random onsets would give such a chain.
    log_chance: f64,
}

/// The period among spikes that begin at the sorted `onsets`, if they have one.
pub(super) fn find(onsets: &[u64]) -> Option<Period> {
    let candidates = significant_periods(onsets);
    let Some(surest) = candidates.first() else {
        return period_but_for_one_stray(onsets);
    };
    let surest_frames = surest.period.frames;

    // Where some spikes are missing, a multiple of the period can have the longer chain.
    let mut period = candidates
        .into_iter()
        .map(|candidate| candidate.period)
        .filter(|period| surest_frames.is_multiple_of(period.frames))
        .min_by_key(|period| period.frames)?;
    period.add_members_in_phase(onsets);
    Some(period)
}

/// The periods whose chain holds every onset or is too long to be chance, the surest first.
fn significant_periods(onsets: &[u64]) -> Vec<Candidate> {
    let searched = &onsets[..onsets.len().min(MAX_ONSETS_SEARCHED)];
    let mut candidates = Vec::new();
    for frames in periods_to_try(searched) {
        for tolerance in [0, frames / TIMER_TOLERANCE_DIVISOR] {
            let members = longest_chain(onsets, frames, tolerance);
            let log_chance = log_chance(onsets, members.len(), tolerance);
            let holds_all = members.len() == onsets.len() && onsets.len() >= MIN_CHAIN_LENGTH;
            if holds_all || log_chance < FALSE_ALARM_RATE.ln() {
                let period = Period { frames, members };
                candidates.push(Candidate { period, log_chance });
            }
        }
    }
    candidates.sort_by(|a, b| a.log_chance.total_cmp(&b.log_chance));
    candidates
}

/// The period of a few spikes that all keep to it but for one. They are too few to rule out chance by count.
fn period_but_for_one_stray(onsets: &[u64]) -> Option<Period> {
    let searched = &onsets[..onsets.len().min(MAX_ONSETS_APART)];
    for frames in periods_to_try(searched) {
        let members = longest_chain(onsets, frames, frames / SHORT_CHAIN_TOLERANCE_DIVISOR);
        if members.len() >= MIN_CHAIN_LENGTH && members.len() + 1 >= onsets.len() {
            return Some(Period { frames, members });
        }
    }
    None
}

/// The median distance from one onset to the next, and then the distances that most pairs have.
fn periods_to_try(onsets: &[u64]) -> Vec<u64> {
    let mut pairs_by_distance = FxHashMap::<u64, usize>::default();
    for (position, from) in onsets.iter().enumerate() {
        for to in onsets[position + 1..].iter().take(MAX_ONSETS_APART) {
            *pairs_by_distance.entry(to - from).or_default() += 1;
        }
    }
    let mut commonest: Vec<(u64, usize)> = pairs_by_distance.into_iter().collect();
    commonest.sort_unstable_by_key(|&(distance, pairs)| (Reverse(pairs), distance));
    commonest.truncate(PERIODS_TRIED);

    let gaps = onsets.array_windows().map(|[from, to]| (to - from) as i64);
    let mut periods = vec![median(gaps) as u64];
    periods.extend(commonest.into_iter().map(|(distance, _)| distance));
    periods.retain(|&frames| frames > 1);
    periods
}

/// The longest series of onsets that each follow the last by `period`, give or take `tolerance`
/// frames. Once a chain is long enough to show a period, it may miss a spike.
fn longest_chain(onsets: &[u64], period: u64, tolerance: u64) -> Vec<u64> {
    let mut is_taken = vec![false; onsets.len()];
    let mut longest = Vec::new();
    for first in 0..onsets.len() {
        let mut chain = Vec::new();
        let mut next = Some(first);
        while let Some(position) = next
            && !is_taken[position]
        {
            let onset = onsets[position];
            is_taken[position] = true;
            chain.push(onset);

            next = nearest_onset(onsets, onset + period, tolerance);
            if next.is_none() && chain.len() >= MIN_CHAIN_LENGTH {
                next = nearest_onset(onsets, onset + 2 * period, tolerance);
            }
        }

        if chain.len() > longest.len() {
            longest = chain;
        }
    }
    longest
}

/// The position of the onset nearest to `frame`, if one is within `tolerance` frames of it.
fn nearest_onset(onsets: &[u64], frame: u64, tolerance: u64) -> Option<usize> {
    let first = onsets.partition_point(|&onset| onset + tolerance < frame);
    (first..onsets.len())
        .take_while(|&position| onsets[position] <= frame + tolerance)
        .min_by_key(|&position| onsets[position].abs_diff(frame))
}

/// The logarithm of how many chains of this length spikes at random frames would give.
fn log_chance(onsets: &[u64], length: usize, tolerance: u64) -> f64 {
    if length < MIN_CHAIN_LENGTH {
        return f64::INFINITY;
    }
    let count = onsets.len() as f64;
    let frames = (onsets[onsets.len() - 1] - onsets[0] + 1) as f64;
    let target_frames = (2 * tolerance + 1) as f64;

    // Any pair begins a chain. The third link has one place to hit, and each later link has two.
    let pairs = count * count / 2.0;
    let hit_one = (target_frames * count / frames).min(1.0);
    let hit_either = 1.0 - (1.0 - hit_one).powi(2);
    let later_links = (length - MIN_CHAIN_LENGTH) as f64;
    pairs.ln() + hit_one.ln() + later_links * hit_either.ln()
}
