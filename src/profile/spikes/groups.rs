//! Spikes grouped by cause, each group with its period if it has one.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::period::{self, Period};
use super::sentences::{self, OffCpuReason};
use super::{Cause, Spike, runs};

/// The group that holds the largest spike is never listed below this place, counted from 0.
const LAST_PLACE_OF_LARGEST: usize = 2;
/// A machine does not keep time, so this many regular waits in one scope are the game's own.
const MIN_REGULAR_WAITS: usize = 4;
/// A period among the large spikes alone needs this many of them.
const MIN_LARGE_SPIKES: usize = 4;
/// A spike is large if it loses more than this share of what the [`MIN_LARGE_SPIKES`] largest all lose.
const LARGE_SHARE: f64 = 0.5;

/// The spikes of one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpikeGroup {
    /// The kind of cause: `scope`, `pool_growth`, `unscoped`, `stall`, `gpu` or `machine`.
    pub cause: &'static str,
    /// The scope that took the time.
    pub scope: Option<String>,
    /// The function that the samples blame.
    pub function: Option<String>,
    /// The pool that grew.
    pub pool: Option<String>,
    /// The number of frames from one spike to the next, if they come regularly.
    pub period: Option<u64>,
    /// The time that the cause took in the worst frame.
    pub ms: f64,
    /// The time that the cause takes in the frames around the worst.
    pub usual_ms: f64,
    /// The frame of the largest spike.
    pub worst_frame: u64,
    /// The frame of each spike.
    pub frames: Vec<u64>,
    /// A sentence that says when the spikes come and what causes them.
    pub sentence: String,
}

/// What the spikes of one group have in common.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Function(&'a str),
    Cause(&'a Cause),
    /// The thread was off the processor at irregular times, in any scope.
    IrregularOffCpu,
}

impl SpikeGroup {
    /// Groups `spikes`, which are in order, and among the frames `searched`. The groups that lose
    /// the most time come first, and the game's own before the machine's.
    pub(crate) fn of<'a>(
        spikes: impl IntoIterator<Item = &'a Spike>,
        searched: &Range<u64>,
    ) -> Vec<Self> {
        let mut by_key = IndexMap::<Key<'_>, Vec<&Spike>>::new();
        for spike in spikes {
            let key = match &spike.function {
                Some(function) if spike.is_known_by_function => Key::Function(function),
                _ => Key::Cause(&spike.cause),
            };
            by_key.entry(key).or_default().push(spike);
        }
        merge_irregular_off_cpu(&mut by_key);

        let mut ranked: Vec<(Self, f64)> = Vec::new();
        for (key, spikes) in by_key {
            if let Some(group) = Self::new(&key, &spikes, searched) {
                let lost_ms = spikes.iter().map(|spike| spike.excess_ms()).sum();
                ranked.push((group, lost_ms));
            }
        }
        ranked.sort_by(|(a, a_lost_ms), (b, b_lost_ms)| {
            let machine_last = a.is_machine().cmp(&b.is_machine());
            machine_last.then(b_lost_ms.total_cmp(a_lost_ms))
        });

        let mut groups: Vec<Self> = ranked.into_iter().map(|(group, _)| group).collect();
        move_largest_up(&mut groups);
        groups
    }

    /// Whether the machine caused these spikes, and the game had no part in them.
    pub fn is_machine(&self) -> bool {
        self.cause == Cause::Machine.kind()
    }

    /// The group of the spikes that share `key`, or `None` if there are none.
    fn new(key: &Key<'_>, spikes: &[&Spike], searched: &Range<u64>) -> Option<Self> {
        let worst = *spikes.iter().max_by(|a, b| a.ms.total_cmp(&b.ms))?;
        let (cause, off_cpu_reason) = match key {
            Key::IrregularOffCpu => (&Cause::Machine, OffCpuReason::BusyMachine),
            Key::Function(_) | Key::Cause(_) => (&worst.cause, OffCpuReason::OwnWait),
        };

        let period = if *cause == Cause::Machine {
            None
        } else {
            period_of(spikes)
        };
        let mut sentence = match &period {
            Some(period) => sentences::regular(spikes, worst, period, searched),
            None => sentences::irregular(spikes, worst, off_cpu_reason),
        };
        let function = commonest_function(spikes);
        if let Some(function) = function
            && !worst.is_known_by_function
        {
            sentence += &format!("; the samples blame the function `{function}`");
        }
        Some(Self {
            cause: cause.kind(),
            scope: cause.scope().map(String::from),
            function: function.map(String::from),
            pool: cause.pool().map(String::from),
            period: period.map(|period| period.frames),
            ms: worst.ms,
            usual_ms: worst.usual_ms,
            worst_frame: worst.frame,
            frames: spikes.iter().map(|spike| spike.frame).collect(),
            sentence,
        })
    }
}

impl Cause {
    /// The word for this cause in [`SpikeGroup::cause`].
    fn kind(&self) -> &'static str {
        match self {
            Self::Scope(_) | Self::OffCpu(_) => "scope",
            Self::PoolGrowth(..) => "pool_growth",
            Self::Unscoped => "unscoped",
            Self::Stall => "stall",
            Self::Gpu => "gpu",
            Self::Machine => "machine",
        }
    }

    fn scope(&self) -> Option<&str> {
        match self {
            Self::Scope(scope) | Self::OffCpu(scope) | Self::PoolGrowth(scope, _) => Some(scope),
            Self::Unscoped | Self::Stall | Self::Gpu | Self::Machine => None,
        }
    }

    fn pool(&self) -> Option<&str> {
        match self {
            Self::PoolGrowth(_, pool) => Some(pool),
            _ => None,
        }
    }
}

/// The function that the samples blame for the most time in these spikes.
fn commonest_function<'a>(spikes: &[&'a Spike]) -> Option<&'a str> {
    let mut blamed_ms = IndexMap::<&str, f64>::new();
    for spike in spikes {
        if let Some(function) = &spike.function {
            *blamed_ms.entry(function).or_default() += spike.excess_ms();
        }
    }
    let (function, _) = blamed_ms
        .into_iter()
        .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(function)
}

/// Moves the group with the largest single spike up to [`LAST_PLACE_OF_LARGEST`], if it is below that.
fn move_largest_up(groups: &mut [SpikeGroup]) {
    let excess_ms = |place: usize| groups[place].ms - groups[place].usual_ms;
    let largest = (0..groups.len()).max_by(|&a, &b| excess_ms(a).total_cmp(&excess_ms(b)));
    if let Some(place) = largest
        && place > LAST_PLACE_OF_LARGEST
    {
        groups[LAST_PLACE_OF_LARGEST..=place].rotate_right(1);
    }
}

/// Puts together the times off the processor that keep no period, whatever scope they fell in.
fn merge_irregular_off_cpu(by_key: &mut IndexMap<Key<'_>, Vec<&Spike>>) {
    let mut irregular = Vec::new();
    for (key, spikes) in by_key.iter_mut() {
        if !matches!(key, Key::Cause(Cause::OffCpu(_))) {
            continue;
        }
        match period_of(spikes) {
            Some(period) if period.members.len() >= MIN_REGULAR_WAITS => {
                // A wait that lasts several frames is a member by its first.
                let mut regular = Vec::new();
                for run in runs(spikes) {
                    if period.has_member(run[0].frame) {
                        regular.extend_from_slice(run);
                    } else {
                        irregular.extend_from_slice(run);
                    }
                }
                *spikes = regular;
            }
            _ => irregular.append(spikes),
        }
    }
    by_key.retain(|_, spikes| !spikes.is_empty());

    irregular.sort_by_key(|spike| spike.frame);
    by_key.insert(Key::IrregularOffCpu, irregular);
}

/// The period of all the spikes, or else of the large ones, which many small ones could hide.
fn period_of(spikes: &[&Spike]) -> Option<Period> {
    if let Some(period) = period::find(&onsets(spikes)) {
        return Some(period);
    }

    let mut excesses_ms: Vec<f64> = spikes.iter().map(|spike| spike.excess_ms()).collect();
    excesses_ms.sort_by(|a, b| b.total_cmp(a));
    let large_above_ms = excesses_ms.get(MIN_LARGE_SPIKES - 1)? * LARGE_SHARE;
    let mut large = spikes.to_vec();
    large.retain(|spike| spike.excess_ms() > large_above_ms);
    period::find(&onsets(&large)).filter(|period| period.members.len() >= MIN_LARGE_SPIKES)
}

/// The first frame of each run of spikes.
fn onsets(spikes: &[&Spike]) -> Vec<u64> {
    runs(spikes).map(|run| run[0].frame).collect()
}
