//! Captures: what one holds, and the files that it is saved as and read from.

#[cfg(feature = "workbench")]
mod export;
mod field_log;
#[cfg(feature = "workbench")]
mod import;
#[cfg(feature = "workbench")]
mod long;
#[cfg(feature = "workbench")]
mod native;
#[cfg(feature = "workbench")]
mod report;
mod run;
#[cfg(feature = "workbench")]
mod serve;
#[cfg(test)]
mod tests;
#[cfg(feature = "workbench")]
mod writer;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::profile::Profile;
use crate::spatial::BoxSets;
pub(crate) use crate::store::CaptureInfo;
pub(crate) use crate::store::FileError;
#[cfg(feature = "workbench")]
pub(crate) use crate::store::Output;
pub use field_log::FieldLog;
pub(crate) use run::StateHashes;
pub use run::{Author, EntityEdit, LogEntry, LogEvent, Outcome, PoolReport, Run};
#[cfg(feature = "workbench")]
pub(crate) use {
    export::PuffinEncoder,
    import::{Packet, PuffinDecoder, PuffinError},
    native::is_consistent,
    serve::Server,
    writer::CaptureWriter,
};
#[cfg(feature = "workbench")]
pub use {
    export::{Destination, Format},
    report::Report,
};

/// A capture that one thread adds to while others read it. None holds the lock for long.
pub(crate) type SharedCapture = Arc<parking_lot::Mutex<Capture>>;

/// The timings of a program. For one of our games it also holds all that it takes to run it again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capture {
    /// The frames, with their scopes, counters and markers.
    pub profile: Profile,
    /// The run that produced the frames, if they come from one of our games.
    pub run: Option<Run>,
    /// The capture's note, and the build and machine that made it.
    pub details: CaptureInfo,
    /// A PNG of the game at some frames.
    pub pictures: BTreeMap<u64, Arc<[u8]>>,
    /// A small PNG of what the player of a linked program saw, a few times a second.
    pub thumbnails: BTreeMap<u64, Arc<[u8]>>,
    /// The collision boxes of the frames for which a probe recorded them.
    pub boxes: BTreeMap<u64, Arc<BoxSets>>,
    /// What was left out or found amiss when the capture was read.
    pub notices: Vec<String>,
}

impl Capture {
    /// Keeps only the frames whose index is in `range`. The whole log stays, so the capture still replays.
    #[must_use]
    pub fn slice(mut self, range: Range<u64>) -> Self {
        self.pictures.retain(|frame, _| range.contains(frame));
        self.thumbnails.retain(|frame, _| range.contains(frame));
        self.boxes.retain(|frame, _| range.contains(frame));
        Self {
            profile: self.profile.slice(range),
            ..self
        }
    }

    /// Keeps only the frames that the user has picked. Unlike [`slice`](Self::slice), it leaves out
    /// what is known only of the whole run, and the settings are those at the end of these frames.
    #[must_use]
    pub fn narrowed_to(self, range: Range<u64>) -> Self {
        let whole = self.profile.range();
        let mut part = self.slice(range);
        let last_tick = part
            .profile
            .frames
            .back()
            .and_then(|frame| Some(frame.ticks.as_ref()?.end));
        if let Some(run) = &mut part.run
            && part.profile.range() != whole
        {
            run.outcome.pools.clear();
            run.outcome.optimiser = None;
            if let Some(tick) = last_tick {
                run.take_settings_back_to(tick);
            }
        }
        part
    }

    /// Readies the capture for this build to add frames to. Returns the index up to which they were
    /// timed by another.
    #[cfg(feature = "workbench")]
    pub(crate) fn take_over_timings(&mut self) -> u64 {
        let details = &mut self.details;
        let this_build = CaptureInfo::this_build_id();
        if details.build_id != this_build {
            details.build_id = this_build;
            details.first_own_frame = self.profile.range().end;
        }
        details.first_own_frame
    }

    /// Says that the run goes another way after `tick`. Later frames keep their timings, but
    /// the game can no longer be taken back to them.
    pub(crate) fn abandon_after(&mut self, tick: u64) {
        let run = self.run.get_or_insert_default();
        run.hashes.retain(|(hashed, _)| *hashed <= tick);
        run.fields.keep_until(Some(tick));
        run.abandoned.push((self.profile.range().end, tick));
        self.unlink_abandoned_frames();
    }

    /// Removes the ticks from each frame that a later branch of the run has abandoned.
    fn unlink_abandoned_frames(&mut self) {
        let Some(run) = &self.run else {
            return;
        };

        // Going back from the newest frame, each branch that is passed lowers the last tick that still counts.
        let mut branches = run.abandoned.iter().rev().peekable();
        let mut last_valid_tick = u64::MAX;
        for frame in self.profile.frames.iter_mut().rev() {
            while let Some(&&(first_frame_after, tick)) = branches.peek()
                && frame.index < first_frame_after
            {
                last_valid_tick = last_valid_tick.min(tick);
                branches.next();
            }
            if let Some(ticks) = &frame.ticks
                && ticks.end > last_valid_tick
            {
                Arc::make_mut(frame).ticks = None;
            }
        }
    }
}
