//! For a program that owns its loop: links it to the workbench, or records it into a `.framelab`
//! file. It needs no window, and builds with `default-features = false`. [`Probe`] has examples.
//!
//! The game's thread only queues what it has. A writer thread encodes it and writes it, and if that
//! cannot keep up or the disk is full, frames are lost and the game goes on.

mod amount;
mod batch;
mod collector;
mod flight_recorder;
mod frame_builder;
mod inspect;
mod knobs;
mod linked;
mod logger;
mod picture;
mod quality;
mod queue;
mod sampling;
mod settings;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

pub use crate::notes::Channel;
use crate::spatial::Aabb;
use crate::store::{FileError, Output};
pub use amount::Amount;
use collector::Collector;
use flight_recorder::FlightRecorder;
pub use logger::Logger;
pub use picture::Picture;
#[cfg(feature = "workbench")]
pub(crate) use quality::guess_lever;
pub use table::{Row, Table};
use target::{Recording, WriteTarget};

/// Why a probe sees no scopes, as the end of a sentence.
pub(crate) const NO_SCOPES: &str = "no puffin scopes, so there is no work to show. If the game has scopes, they \
    report to another version of puffin: framelab uses 0.20, and `cargo tree -d` lists the others. Or `frame` is \
    called inside a scope that never closes, or `puffin::set_scopes_on(false)` is";

/// Records frames, puffin scopes, counters, markers and collision boxes. Keep it on the thread
/// that runs the game; dropping it finishes the file. The default probe is switched off.
///
/// # Examples
///
/// Started as `framelab -- cargo run --release`, this shows in the workbench. Started in any other
/// way, it runs with each knob at its default, and the calls cost next to nothing.
///
/// ```
/// use framelab::probe::Probe;
///
/// let mut probe = Probe::link();
/// let mut speeds = vec![1.0_f32, 2.5];
/// for _ in 0..600 {
///     probe.frame();
///     let method: &str = probe.technique("pairs", ["brute", "grid"]);
///     let enemies: u32 = probe.workload("enemies", 1..=100_000, 500);
///     probe.edit_all("speeds", &mut speeds);
///
///     puffin::profile_scope!("physics");
///     assert_eq!((method, enemies), ("brute", 500));
/// }
/// ```
///
/// This records to a file:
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

    /// Links to the workbench that started this program, and turns puffin's scopes on. Without such
    /// a workbench the probe is switched off. It only ever connects, on this machine; it never
    /// listens.
    pub fn link() -> Self {
        match std::env::var(crate::link::VARIABLE) {
            Ok(variable) => Self::link_to(&variable),
            Err(_) => Self::off(),
        }
    }

    /// Links to the workbench whose variable holds this text, or says on stderr why not.
    pub(crate) fn link_to(variable: &str) -> Self {
        let socket = match linked::connect(variable) {
            Ok(socket) => socket,
            Err(error) => {
                writer::warn(&format!("not linked: {error}"));
                return Self::off();
            }
        };
        let mut collector = Collector::start(WriteTarget::Link(linked::Sender::new(socket.stream)));
        collector.knobs.start_with(socket.initial_settings);
        collector.link = Some(linked::Link::new(socket.requests));
        Self {
            collector: Some(Box::new(collector)),
        }
    }

    /// Whether a workbench is linked now.
    #[inline]
    pub fn is_linked(&self) -> bool {
        self.collector
            .as_ref()
            .is_some_and(|collector| collector.link.is_some())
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

    /// Ends one frame and begins the next. Call it once a frame, outside any scope. While a linked
    /// workbench has paused the game, this is where it waits.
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

    /// Adds collision boxes to this frame, each an [`Aabb`] or `[min_x, min_y, max_x, max_y]`. A
    /// linked probe goes through them only in the frames that the workbench shows.
    #[inline]
    pub fn boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(collector) = &mut self.collector
            && collector.wants_boxes()
        {
            collector.frame.has_boxes = true;
            let first_set = &mut collector.frame.box_sets.boxes;
            first_set.extend(boxes.into_iter().map(Into::into));
        }
    }

    /// Adds boxes to a second set. Only pairs between the two sets then count.
    #[inline]
    pub fn other_boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(collector) = &mut self.collector
            && collector.wants_boxes()
        {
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
