//! The ticks that an experiment must speak for.

use std::ops::Range;

use serde::Serialize;

use crate::capture::LogEvent;
use crate::knobs::KnobValues;
use crate::session::Fork;

/// A schedule's last change is followed for this long.
const TICKS_AFTER_LAST_CHANGE: u64 = 600;
/// A game with nothing scheduled is followed for a minute at most.
const MOST_OPEN_TICKS: u64 = 3600;

/// Of the places in an extent that are timed, this share is spread evenly, and the rest by where the time goes.
pub(super) const EVEN_SHARE: f64 = 0.2;

/// The ticks that an experiment must speak for.
#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub ticks: Range<u64>,
    /// Whether nothing says where it ends, so that it is as long as there is time for.
    pub is_open: bool,
}

impl Extent {
    /// The fork's range, or the rest of its recording, or its schedule and a while after that, or
    /// the `ticks_left` of what its game plays. A step that every one of `sides` overrides does not count.
    pub(super) fn of(fork: &Fork, sides: &[&KnobValues], ticks_left: Option<u64>) -> Self {
        let start = fork.ticks.start;
        if fork.ticks.end < u64::MAX {
            return Self {
                ticks: fork.ticks.clone(),
                is_open: false,
            };
        }
        if fork.scenario.recorded_ticks > start {
            return Self {
                ticks: start..fork.scenario.recorded_ticks,
                is_open: false,
            };
        }
        let mut end = ticks_left.map(|ticks| start.saturating_add(ticks.max(1)));
        // A step at tick 0 is part of the starting settings.
        let first_step_tick = start.max(1);
        for entry in fork.future() {
            if entry.tick >= first_step_tick
                && let LogEvent::Set(name, _) = &entry.event
                && !sides.iter().all(|side| side.contains_key(name))
            {
                end = end.max(Some(entry.tick.saturating_add(TICKS_AFTER_LAST_CHANGE)));
            }
        }
        Self {
            ticks: start..end.unwrap_or(start.saturating_add(MOST_OPEN_TICKS)),
            is_open: end.is_none(),
        }
    }

    pub(super) fn len(&self) -> u64 {
        self.ticks.end - self.ticks.start
    }
}

/// What a result speaks for, and how much of that was run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// The first tick that the result speaks for.
    pub from: u64,
    /// How many ticks the result speaks for.
    pub ticks: u64,
    /// How many of those ticks were run, on the side that got least far.
    pub ticks_run: u64,
    /// Whether nothing is scheduled, so that the result speaks for as many ticks as there was time for.
    pub is_open: bool,
}

impl Coverage {
    pub(super) fn new(extent: &Extent, ticks_run: u64) -> Self {
        let ticks = if extent.is_open {
            ticks_run
        } else {
            extent.len()
        };
        Self {
            from: extent.ticks.start,
            ticks,
            ticks_run,
            is_open: extent.is_open,
        }
    }

    /// The coverage of a game that was measured as it played, which is just the frames that were.
    pub(super) fn of_played(frames: u64) -> Self {
        Self {
            from: 0,
            ticks: frames,
            ticks_run: frames,
            is_open: true,
        }
    }

    /// Whether every tick was run.
    pub fn is_whole(&self) -> bool {
        self.ticks_run >= self.ticks
    }
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} of {} ticks", self.ticks_run, self.ticks)?;
        if self.is_open {
            write!(
                formatter,
                " (from tick {}, as far as there was time; nothing is scheduled)",
                self.from
            )
        } else {
            write!(formatter, " ({}..{})", self.from, self.from + self.ticks)
        }
    }
}

/// Says that a result on knobs that draw leaves the GPU out.
pub(super) const CPU_ONLY: &str = "CPU only: uploading and GPU time are not measured, since there is no real GPU. \
    --gpu, or \"Render too\" in the window, measures them on any adapter.";
