//! The first part of a comparison of builds: each plays through the extent once, side by side, and
//! hashes every tick.

use std::ops::Range;

use super::Builds;
use super::protocol::{Request, Started, Surveyed};
use super::remote::Remote;
use crate::engine::{FieldHashes, Halt};
use crate::experiment::extent::Extent;
use crate::experiment::side::Side;
use crate::experiment::timer::Timer;

/// Chunks start as one tick, and grow to this many.
const LONGEST_CHUNK_TICKS: u64 = 128;
/// The share of the time that the survey of an open extent gets.
const OPEN_SHARE: f64 = 0.15;
/// An open extent is surveyed for this many ticks in any case.
const LEAST_OPEN_TICKS: u64 = 16;

/// What one build has played.
pub(super) struct Survey {
    /// `None` if it was stopped in the middle of a request.
    pub remote: Option<Remote>,
    pub started: Started,
    /// The ticks of each chunk from the game's start on, with the hashes of their states.
    pub chunks: Vec<(Range<u64>, FieldHashes)>,
    /// The cost of each tick of the extent.
    pub frames_ms: Vec<f32>,
    pub wall_s: f64,
}

impl Survey {
    pub(super) fn reach(&self) -> u64 {
        self.chunks.last().map_or(0, |(ticks, _)| ticks.end)
    }

    /// Both sides cut their ticks into the same chunks, so that their hashes can be compared.
    fn run(&mut self, extent: &Extent, timer: &Timer) -> Result<(), Halt> {
        let start_s = timer.elapsed_s();
        let open_end_s = start_s + timer.allowance.seconds * OPEN_SHARE;
        while self.reach() < extent.ticks.end {
            let from = self.reach();
            let has_enough =
                from >= extent.ticks.start + LEAST_OPEN_TICKS && timer.elapsed_s() > open_end_s;
            if timer.stop.is_raised() || (extent.is_open && has_enough) {
                break;
            }
            let timed_ticks = from.checked_sub(extent.ticks.start);
            let until = match timed_ticks {
                Some(ticks) => extent
                    .ticks
                    .end
                    .min(from + (ticks / 4).clamp(1, LONGEST_CHUNK_TICKS)),
                None => extent.ticks.start.min(from + LONGEST_CHUNK_TICKS),
            };
            let request = Request::Survey {
                until,
                extent: extent.ticks.clone(),
            };
            let mut remote = self.remote.take().ok_or(Halt::Cancelled)?;
            let answer = remote.ask(&request, timer);
            self.wall_s = timer.elapsed_s() - start_s;
            let Surveyed { frames_ms, fields } = answer?;

            self.remote = Some(remote);
            self.frames_ms.extend(frames_ms);
            self.chunks.push((from..until, fields));
        }
        Ok(())
    }
}

/// Does `work` for both sides at the same time.
pub(super) fn side_by_side<T: Send, R: Send>(
    inputs: [T; 2],
    work: impl Fn(T) -> Result<R, Halt> + Sync,
) -> Result<[R; 2], Halt> {
    let [a, b] = inputs;
    std::thread::scope(|scope| {
        let first = scope.spawn(|| work(a));
        let second = work(b);
        match (first.join().expect("asking does not panic"), second) {
            (Ok(a), Ok(b)) => Ok([a, b]),
            (Err(Halt::Cancelled), Err(halt)) | (Err(halt), _) | (_, Err(halt)) => Err(halt),
        }
    })
}

impl Builds {
    /// Starts both builds and surveys them. An open extent ends where the slower has got to.
    pub(super) fn survey(&self, timer: &Timer) -> Result<([Survey; 2], Extent), Halt> {
        let mut surveys = side_by_side(Side::BOTH, |side| {
            let (remote, started) = Remote::start(self, side, timer)?;
            Ok(Survey {
                remote: Some(remote),
                started,
                chunks: Vec::new(),
                frames_ms: Vec::new(),
                wall_s: 0.0,
            })
        })?;
        let mut extent = self.extent(surveys[Side::B].started.ticks_in_all);
        if !extent.is_open {
            timer.extend();
        }

        side_by_side(surveys.each_mut(), |survey| {
            match survey.run(&extent, timer) {
                Ok(()) | Err(Halt::Cancelled) => Ok(()),
                Err(halt) => {
                    // There is no point in waiting for the other.
                    timer.stop.raise();
                    Err(halt)
                }
            }
        })?;
        if extent.is_open {
            let shared_reach = surveys[Side::A].reach().min(surveys[Side::B].reach());
            extent.ticks.end = shared_reach.max(extent.ticks.start);
        }
        Ok((surveys, extent))
    }
}
