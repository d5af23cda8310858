//! Spikes grouped by cause and period, in sentences.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::period::{self, Period};
use super::{Cause, Spike};
use crate::format::ms;

/// The group that holds the largest spike is never listed below this place, counted from 0.
const LAST_PLACE_OF_LARGEST: usize = 2;
/// A machine does not keep time, so this many regular waits in one scope are the game's own.
const REGULAR_WAITS: usize = 4;

/// The spikes of one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpikeGroup {
    /// `scope`, `pool_growth`, `unscoped`, `stall`, `gpu` or `machine`.
    pub cause: &'static str,
    /// The scope that took the time.
    pub scope: Option<String>,
    /// The function that the samples blame.
    pub function: Option<String>,
    /// The pool that grew.
    pub pool: Option<String>,
    /// The frames from one to the next, if they come regularly.
    pub period: Option<u64>,
    /// What the cause took in the worst frame.
    pub ms: f64,
    /// What it takes otherwise.
    pub usual_ms: f64,
    /// The frame of the largest.
    pub worst_frame: u64,
    /// The frame of each.
    pub frames: Vec<u64>,
    /// All that, in words.
    pub sentence: String,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Function(&'a str),
    Cause(&'a Cause),
    /// Off the processor in any scope.
    OffCpu,
}

/// The first frame of each run of spikes.
fn onsets(spikes: &[&Spike]) -> Vec<u64> {
    spikes
        .chunk_by(|a, b| a.frame + 1 == b.frame)
        .map(|run| run[0].frame)
        .collect()
}

/// The period of all the spikes, or else of the large ones, which many small ones could hide.
fn period_of(spikes: &[&Spike]) -> Option<Period> {
    if let Some(period) = period::find(&onsets(spikes)) {
        return Some(period);
    }
    let mut excesses_ms: Vec<f64> = spikes.iter().map(|spike| spike.excess_ms()).collect();
    excesses_ms.sort_by(|a, b| b.total_cmp(a));
    let least_ms = excesses_ms.get(3)? / 2.0;
    let large: Vec<&Spike> = spikes
        .iter()
        .copied()
        .filter(|spike| spike.excess_ms() > least_ms)
        .collect();
    period::find(&onsets(&large)).filter(|period| period.members.len() > 3)
}

fn largest<'a>(spikes: impl IntoIterator<Item = &'a Spike>) -> Option<&'a Spike> {
    spikes.into_iter().max_by(|a, b| a.ms.total_cmp(&b.ms))
}

impl SpikeGroup {
    /// Groups `spikes`, which are in order, and among the frames `searched`. Those that lose the most time come first,
    /// and the game's own before the machine's.
    pub fn of<'a>(spikes: impl IntoIterator<Item = &'a Spike>, searched: &Range<u64>) -> Vec<Self> {
        let mut by_cause = IndexMap::<Key<'_>, Vec<&Spike>>::new();
        for spike in spikes {
            let key = spike
                .function
                .as_deref()
                .map_or(Key::Cause(&spike.cause), Key::Function);
            by_cause.entry(key).or_default().push(spike);
        }
        merge_irregular_waits(&mut by_cause);
        let mut groups: Vec<(f64, Self)> = Vec::new();
        for (key, spikes) in by_cause {
            let lost_ms = spikes.iter().map(|spike| spike.excess_ms()).sum();
            groups.extend(
                Self::new(&spikes, key == Key::OffCpu, searched).map(|group| (lost_ms, group)),
            );
        }
        groups.sort_by(|(a_ms, a), (b_ms, b)| {
            a.is_machine()
                .cmp(&b.is_machine())
                .then(b_ms.total_cmp(a_ms))
        });
        let mut groups: Vec<Self> = groups.into_iter().map(|(_, group)| group).collect();
        let excess_ms = |place: usize| groups[place].ms - groups[place].usual_ms;
        if let Some(place) =
            (0..groups.len()).max_by(|&a, &b| excess_ms(a).total_cmp(&excess_ms(b)))
            && place > LAST_PLACE_OF_LARGEST
        {
            groups[LAST_PLACE_OF_LARGEST..=place].rotate_right(1);
        }
        groups
    }

    /// Whether the game had no part in these.
    pub fn is_machine(&self) -> bool {
        self.cause == "machine"
    }

    fn new(spikes: &[&Spike], is_off_cpu: bool, searched: &Range<u64>) -> Option<Self> {
        let worst = largest(spikes.iter().copied())?;
        let (cause, scope, pool) = match &worst.cause {
            _ if is_off_cpu => ("machine", None, None),
            Cause::Scope(scope) | Cause::OffCpu(scope) => ("scope", Some(scope.clone()), None),
            Cause::PoolGrowth(scope, pool) => {
                ("pool_growth", Some(scope.clone()), Some(pool.clone()))
            }
            Cause::Unscoped => ("unscoped", None, None),
            Cause::Stall => ("stall", None, None),
            Cause::Gpu => ("gpu", None, None),
            Cause::Machine => ("machine", None, None),
        };
        let period = if cause == "machine" {
            None
        } else {
            period_of(spikes)
        };
        let sentence = match &period {
            Some(period) => regular_sentence(spikes, worst, period, searched),
            None => format!("{}, {}", when(spikes, worst), what(worst, is_off_cpu)),
        };
        Some(Self {
            cause,
            scope,
            function: worst.function.clone(),
            pool,
            period: period.map(|period| period.frames),
            ms: worst.ms,
            usual_ms: worst.usual_ms,
            worst_frame: worst.frame,
            frames: spikes.iter().map(|spike| spike.frame).collect(),
            sentence,
        })
    }
}

/// Puts together the times off the processor that keep no period, whatever scope they fell in.
fn merge_irregular_waits(by_cause: &mut IndexMap<Key<'_>, Vec<&Spike>>) {
    let mut irregular = Vec::new();
    by_cause.retain(|key, spikes| {
        if matches!(key, Key::Cause(Cause::OffCpu(_))) {
            let regular = period_of(spikes)
                .map(|period| period.members)
                .unwrap_or_default();
            let is_own = |spike: &Spike| {
                regular.len() >= REGULAR_WAITS && regular.binary_search(&spike.frame).is_ok()
            };
            irregular.extend(spikes.extract_if(.., |spike| !is_own(spike)));
        }
        !spikes.is_empty()
    });
    irregular.sort_by_key(|spike| spike.frame);
    by_cause.insert(Key::OffCpu, irregular);
}

fn when(spikes: &[&Spike], worst: &Spike) -> String {
    let first = spikes[0].frame;
    let last = spikes[spikes.len() - 1].frame;
    match (spikes.len(), onsets(spikes).len()) {
        (1, _) => format!("once, in frame {first}"),
        (_, 1) => format!(
            "in frames {first} to {last}, worst in frame {}",
            worst.frame
        ),
        (frames, runs) if frames == runs => format!("{runs} times, worst in frame {}", worst.frame),
        (frames, runs) => format!(
            "{runs} times and in {frames} frames, worst in frame {}",
            worst.frame
        ),
    }
}

fn regular_sentence(
    spikes: &[&Spike],
    worst: &Spike,
    period: &Period,
    searched: &Range<u64>,
) -> String {
    let mut regular = spikes.to_vec();
    regular.retain(|spike| period.members.binary_search(&spike.frame).is_ok());
    regular.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    let typical = regular[regular.len() / 2];
    let first = period.members[0];
    let last = period.members[period.members.len() - 1];
    let mut sentence = format!("every {} frames", period.frames);
    if first
        .saturating_sub(searched.start)
        .max(searched.end.saturating_sub(last))
        > 3 * period.frames
    {
        sentence += &format!(" from frame {first} to {last}");
    }
    if let Some(length @ 2..) = spikes
        .chunk_by(|a, b| a.frame + 1 == b.frame)
        .map(<[_]>::len)
        .min()
    {
        sentence += &format!(", for {length} frames or more");
    }
    sentence += &format!(", {}", what(typical, false));
    match onsets(spikes).len().saturating_sub(period.members.len()) {
        0 => {}
        1 => sentence += "; also at one other time",
        others => sentence += &format!("; also at {others} other times"),
    }
    if ms(worst.ms) != ms(typical.ms) {
        sentence += &format!("; at worst {} ms, in frame {}", ms(worst.ms), worst.frame);
    }
    sentence
}

fn what(spike: &Spike, is_off_cpu: bool) -> String {
    let mut time = format!("{} ms instead of {}", ms(spike.ms), ms(spike.usual_ms));
    if spike.held_up_ms > spike.excess_ms() / 4.0
        && !matches!(spike.cause, Cause::Machine | Cause::OffCpu(_))
    {
        time += &format!(
            " (the thread is off the processor for {} ms of that frame)",
            ms(spike.held_up_ms)
        );
    }
    if let Some(waiting) = &spike.waiting_scope {
        time += &format!(" on another thread, and `{waiting}` seems to wait for it");
    }
    if let Some(function) = &spike.function {
        return format!("the function `{function}` takes {time}");
    }
    match &spike.cause {
        Cause::Scope(scope) => format!("`{scope}` takes {time}"),
        Cause::PoolGrowth(scope, pool) => {
            format!("the pool `{pool}` grows, and `{scope}` takes {time}")
        }
        Cause::Unscoped => format!("the frame takes {time}, and no one scope explains it"),
        Cause::Stall => format!(
            "a stall outside the game: the work is as usual, but the frame comes after {time}"
        ),
        Cause::Gpu => format!("the GPU takes {time}"),
        Cause::Machine => format!(
            "the machine is busy: the game is ready and not running, so the frame takes {time}"
        ),
        Cause::OffCpu(scope) if is_off_cpu => format!(
            "the thread is off the processor, so `{scope}` takes {time}; the machine is busy, unless that scope waits"
        ),
        Cause::OffCpu(scope) => format!("`{scope}` waits, and takes {time}"),
    }
}
