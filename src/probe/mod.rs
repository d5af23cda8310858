//! Records a program that owns its loop into a `.framelab` file. It needs no window, and builds
//! with `default-features = false`. [`Probe`] has an example.
//!
//! The game's thread only queues what it has. A writer thread encodes it and writes it, and if that
//! cannot keep up or the disk is full, frames are lost and the game goes on.

mod batch;
mod collector;
mod flight_recorder;
mod frame_builder;
mod queue;
mod target;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

use crate::spatial::Aabb;
use crate::store::{FileError, Output};
use collector::Collector;
use flight_recorder::FlightRecorder;
use target::{Recording, WriteTarget};

/// Why a probe sees no scopes, as the end of a sentence.
pub(crate) const NO_SCOPES: &str = "no puffin scopes, so there is no work to show. If the game has scopes, they \
    report to another version of puffin: framelab uses 0.20, and `cargo tree -d` lists the others. Or `frame` is \
    called inside a scope that never closes, or `puffin::set_scopes_on(false)` is";

/// Records frames, puffin scopes, counters, markers and collision boxes. Keep it on the thread
/// that runs the game; dropping it finishes the file. The default probe is switched off.
///
/// # Example
///
/// ```no_run
/// use framelab::probe::Probe;
///
/// let mut probe = Probe::record("game.framelab")?;
/// for frame in 0..600 {
///     probe.frame();
///
///     puffin::profile_scope!("physics");
///     probe.count("enemies", 12.0);
///     probe.boxes([[0.0, 0.0, 4.0, 4.0], [3.0, 3.0, 9.0, 9.0]]);
///     if frame == 300 {
///         probe.mark("the boss appears");
///     }
/// }
/// # Ok::<(), framelab::FileError>(())
/// ```
#[derive(Default)]
pub struct Probe {
    /// `None` while the probe is switched off.
    collector: Option<Box<Collector>>,
}

impl Probe {
    /// Makes a probe that does nothing.
    pub fn off() -> Self {
        Self { collector: None }
    }

    /// Writes every frame to `path` as the game runs. It turns puffin's scopes on.
    pub fn record(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let output = checked_output(path.as_ref())?;
        Ok(Self::start(WriteTarget::Recording(Recording::new(output))))
    }

    /// Keeps the last `seconds` in memory. It writes them beside `path`, with the frame's number
    /// added to the name, when a frame's scopes take more than `budget_ms` or the frame comes
    /// after twice that, and when the program panics.
    pub fn flight_recorder(
        path: impl AsRef<Path>,
        seconds: f64,
        budget_ms: f64,
    ) -> Result<Self, FileError> {
        // A path that cannot be written is refused here, and not at the first spike.
        checked_output(path.as_ref())?;
        let recorder = FlightRecorder::new(path.as_ref(), seconds, budget_ms);
        Ok(Self::start(WriteTarget::FlightRecorder(recorder)))
    }

    fn start(target: WriteTarget) -> Self {
        Self {
            collector: Some(Box::new(Collector::start(target))),
        }
    }

    /// Ends one frame and begins the next. Call it once a frame, outside any scope.
    #[inline]
    pub fn frame(&mut self) {
        if let Some(collector) = &mut self.collector {
            collector.next_frame();
        }
    }

    /// Sets a counter for this frame.
    #[inline]
    pub fn count(&mut self, name: &'static str, value: f64) {
        if let Some(collector) = &mut self.collector {
            collector.frame.counters.push((name, value));
        }
    }

    /// Notes that something happened in this frame.
    #[inline]
    pub fn mark(&mut self, text: impl std::fmt::Display) {
        if let Some(collector) = &mut self.collector {
            collector.frame.markers.push(text.to_string());
        }
    }

    /// Adds collision boxes to this frame, each an [`Aabb`] or `[min_x, min_y, max_x, max_y]`.
    #[inline]
    pub fn boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(collector) = &mut self.collector {
            collector.frame.has_boxes = true;
            let first_set = &mut collector.frame.box_sets.boxes;
            first_set.extend(boxes.into_iter().map(Into::into));
        }
    }

    /// Adds boxes to a second set. Only pairs between the two sets then count.
    #[inline]
    pub fn other_boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(collector) = &mut self.collector {
            collector.frame.has_boxes = true;
            let second_set = collector.frame.box_sets.others.get_or_insert_default();
            second_set.extend(boxes.into_iter().map(Into::into));
        }
    }

    /// Why a file could not be written or no scope is seen, if that is so. That is also said on stderr.
    pub fn trouble(&self) -> Option<String> {
        self.collector.as_ref()?.trouble()
    }
}

/// Checks that `path` names a `.framelab` file, and that it can be written.
fn checked_output(path: &Path) -> Result<Output, FileError> {
    if !path.to_string_lossy().to_lowercase().ends_with(".framelab") {
        return Err(FileError::new(
            path,
            "a probe's file has the extension `.framelab`",
        ));
    }
    Output::new(path)
}
