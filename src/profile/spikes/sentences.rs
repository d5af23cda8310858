//! The sentence that describes a group of spikes.

use std::ops::Range;

use super::period::Period;
use super::{Cause, Spike, runs};
use crate::format::ms;

/// A sentence says where regular spikes begin and end if either is more than this many periods
/// from that end of the search.
const MAX_QUIET_PERIODS: u64 = 3;
/// A sentence mentions time off the processor if that is more than this share of the spike's excess.
const MENTIONED_HELD_UP_SHARE: f64 = 0.25;

/// The likely reason for a [`Cause::OffCpu`], which the trace does not give.
#[derive(Clone, Copy)]
pub(super) enum OffCpuReason {
    /// Other programs had the processor.
    BusyMachine,
    /// The scope itself waited.
    OwnWait,
}

/// Describes spikes that keep no period, by the worst of them.
pub(super) fn irregular(spikes: &[&Spike], worst: &Spike, off_cpu_reason: OffCpuReason) -> String {
    let occasions = describe_occasions(spikes, worst.frame);
    let cause = describe_cause(worst, off_cpu_reason);
    format!("{occasions}, {cause}")
}

/// Describes spikes that keep a period, by the median of those that keep it.
pub(super) fn regular(
    spikes: &[&Spike],
    worst: &Spike,
    period: &Period,
    searched: &Range<u64>,
) -> String {
    let mut sentence = describe_period(period, searched);

    let shortest_run = runs(spikes).map(|run| run.len()).min().unwrap_or(0);
    if shortest_run > 1 {
        sentence += &format!(", for {shortest_run} frames or more");
    }

    let typical = median_member(spikes, period);
    sentence += &format!(", {}", describe_cause(typical, OffCpuReason::OwnWait));

    let strays = runs(spikes).count().saturating_sub(period.members.len());
    match strays {
        0 => {}
        1 => sentence += "; also at one other time",
        _ => sentence += &format!("; also at {strays} other times"),
    }

    if ms(worst.ms) != ms(typical.ms) {
        sentence += &format!("; at worst {} ms, in frame {}", ms(worst.ms), worst.frame);
    }
    sentence
}

/// The spike of median size among those that keep to `period`.
fn median_member<'a>(spikes: &[&'a Spike], period: &Period) -> &'a Spike {
    let mut members = spikes.to_vec();
    members.retain(|spike| period.has_member(spike.frame));
    members.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    members[members.len() / 2]
}

/// Says how often regular spikes come, and between which frames unless they come throughout.
fn describe_period(period: &Period, searched: &Range<u64>) -> String {
    let first = period.members[0];
    let last = period.members[period.members.len() - 1];
    let quiet_before = first.saturating_sub(searched.start);
    let quiet_after = searched.end.saturating_sub(last);
    if quiet_before.max(quiet_after) > MAX_QUIET_PERIODS * period.frames {
        format!(
            "every {} frames from frame {first} to {last}",
            period.frames
        )
    } else {
        format!("every {} frames", period.frames)
    }
}

/// Says how often irregular spikes came, and where the worst is.
fn describe_occasions(spikes: &[&Spike], worst_frame: u64) -> String {
    let first = spikes[0].frame;
    let last = spikes[spikes.len() - 1].frame;
    let frame_count = spikes.len();
    let run_count = runs(spikes).count();
    if frame_count == 1 {
        format!("once, in frame {first}")
    } else if run_count == 1 {
        format!("in frames {first} to {last}, worst in frame {worst_frame}")
    } else if run_count == frame_count {
        format!("{run_count} times, worst in frame {worst_frame}")
    } else {
        format!("{run_count} times and in {frame_count} frames, worst in frame {worst_frame}")
    }
}

/// Says what took the time in one spike.
fn describe_cause(spike: &Spike, off_cpu_reason: OffCpuReason) -> String {
    let time = describe_time(spike);
    if let Some(function) = &spike.function
        && spike.is_known_by_function
    {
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
        Cause::OffCpu(scope) => match off_cpu_reason {
            OffCpuReason::BusyMachine => format!(
                "the thread is off the processor, so `{scope}` takes {time}; \
                 the machine is busy, unless that scope waits"
            ),
            OffCpuReason::OwnWait => format!("`{scope}` waits, and takes {time}"),
        },
    }
}

/// Gives a spike's time against the usual, with what else is known of where that time went.
fn describe_time(spike: &Spike) -> String {
    let mut time = format!("{} ms instead of {}", ms(spike.ms), ms(spike.usual_ms));

    let was_held_up = spike.held_up_ms > spike.excess_ms() * MENTIONED_HELD_UP_SHARE;
    let cause_says_so = matches!(spike.cause, Cause::Machine | Cause::OffCpu(_));
    if was_held_up && !cause_says_so {
        let held_up = ms(spike.held_up_ms);
        time += &format!(" (the thread is off the processor for {held_up} ms of that frame)");
    }

    if let Some(waiting) = &spike.waiting_scope {
        time += &format!(" on another thread, and `{waiting}` seems to wait for it");
    }
    time
}
