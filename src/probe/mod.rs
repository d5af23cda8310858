//! Records a program that owns its loop into a `.framelab` file. It needs no window, and builds
//! with `default-features = false`.
//!
//! ```no_run
//! let mut probe = framelab::probe::Probe::record("game.framelab")?;
//! for _ in 0..600 {
//!     probe.frame();
//!     puffin::profile_scope!("physics");
//!     probe.count("enemies", 12.0);
//!     probe.boxes([[0.0, 0.0, 4.0, 4.0], [3.0, 3.0, 9.0, 9.0]]);
//! }
//! # Ok::<(), framelab::store::FileError>(())
//! ```
//!
//! The game's thread only queues what it has. Another encodes it and writes it, and if that
//! cannot keep up or the disk is full, frames are lost and the game goes on.

mod flight;
mod scribe;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use puffin::{FrameData, FrameSinkId, GlobalProfiler};

use crate::instrument::{ThreadLabels, ThreadReading, ThreadTime, ask_for_names, end_global_frame};
use crate::spatial::{Aabb, BoxSets};
use crate::store::{FileError, Output};
use flight::Flight;
use scribe::Medium;

/// The most that waits for a slow disk.
const MAX_QUEUED_BYTES: usize = 256 << 20;
/// A disk that hangs must not keep the program from ending.
const FLUSH_PATIENCE: Duration = Duration::from_secs(10);

/// Why a probe sees no scopes, as the end of a sentence.
pub(crate) const NO_SCOPES: &str = "no puffin scopes, so there is no work to show. If the game has scopes, they report to \
    another version of puffin: framelab uses 0.20, and `cargo tree -d` lists the others. Or `frame` is called inside \
    a scope that never closes, or `puffin::set_scopes_on(false)` is";

/// One frame as the game's thread leaves it.
#[derive(Default)]
struct Parcel {
    start_ns: i64,
    end_ns: i64,
    thread_time: Option<ThreadTime>,
    scopes: Vec<Arc<FrameData>>,
    counters: Vec<(&'static str, f64)>,
    markers: Vec<String>,
    has_boxes: bool,
    boxes: BoxSets,
}

#[derive(Default)]
struct Queue {
    /// puffin's frames since our last; a program that also calls `new_frame` makes several.
    scopes: Vec<Arc<FrameData>>,
    parcels: Vec<Parcel>,
    bytes: usize,
    /// Emptied parcels, whose buffers the game's thread fills again without allocating.
    spares: Vec<Parcel>,
    lost_frames: u64,
    panic: Option<String>,
    is_closing: bool,
    /// Raised by one who waits for all that is queued to be written, and lowered when it is.
    is_flush_wanted: bool,
    trouble: Option<String>,
}

#[derive(Default)]
struct Link {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Link {
    fn flush(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        queue.is_flush_wanted = true;
        self.changed.notify_all();
        self.changed
            .wait_while_for(&mut queue, |queue| queue.is_flush_wanted, FLUSH_PATIENCE);
    }
}

struct Active {
    link: Arc<Link>,
    sink: FrameSinkId,
    parcel: Parcel,
    has_begun: bool,
    /// The game's thread as the present frame began.
    reading: Option<ThreadReading>,
}

/// Records frames, puffin scopes, counters, markers and collision boxes. Keep it on the thread
/// that runs the game; dropping it finishes the file. The default is switched off.
#[derive(Default)]
pub struct Probe(Option<Box<Active>>);

impl Probe {
    /// One that does nothing.
    pub fn off() -> Self {
        Self(None)
    }

    /// Writes every frame to `path` as the game runs. It turns puffin's scopes on.
    pub fn record(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(Self::start(Medium::tape(
            Output::ending_in(path.as_ref(), &["framelab"])?.0,
        )))
    }

    /// Keeps the last `seconds` in memory. It writes them beside `path`, with the frame's number
    /// added to the name, when a frame's scopes take more than `budget_ms` or the frame comes
    /// after twice that, and when the program panics.
    pub fn flight_recorder(
        path: impl AsRef<Path>,
        seconds: f64,
        budget_ms: f64,
    ) -> Result<Self, FileError> {
        Output::ending_in(path.as_ref(), &["framelab"])?;
        Ok(Self::start(Medium::Flight(Flight::new(
            path.as_ref(),
            seconds,
            budget_ms,
        ))))
    }

    fn start(medium: Medium) -> Self {
        puffin::set_scopes_on(true);
        let link = Arc::<Link>::default();
        let (for_sink, for_scribe, for_hook) =
            (Arc::clone(&link), Arc::clone(&link), Arc::downgrade(&link));
        let sink = GlobalProfiler::lock().add_sink(Box::new(move |frame| {
            for_sink.queue.lock().scopes.push(frame)
        }));
        ask_for_names();
        let game_thread =
            ThreadLabels::default().next(std::thread::current().name().unwrap_or_default());
        std::thread::spawn(move || scribe::run(&for_scribe, medium, &game_thread));
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            earlier_hook(panic);
            let message = format!("panic: {}", panic.payload_as_str().unwrap_or("no message"));
            let home = std::env::home_dir().filter(|home| home.parent().is_some());
            let message = home.map_or(message.clone(), |home| {
                message.replace(&*home.to_string_lossy(), "~")
            });
            for_hook
                .upgrade()
                .into_iter()
                .for_each(|link| link.flush(|queue| queue.panic = Some(message.clone())));
        }));
        Self(Some(Box::new(Active {
            link,
            sink,
            parcel: Parcel {
                start_ns: puffin::now_ns(),
                ..Parcel::default()
            },
            has_begun: false,
            reading: None,
        })))
    }

    /// Ends one frame and begins the next. Call it once a frame, outside any scope.
    #[inline]
    pub fn frame(&mut self) {
        self.0.iter_mut().for_each(|active| active.end_frame(false));
    }

    /// Sets a counter for this frame.
    #[inline]
    pub fn count(&mut self, name: &'static str, value: f64) {
        self.0
            .iter_mut()
            .for_each(|active| active.parcel.counters.push((name, value)));
    }

    /// Notes that something happened in this frame.
    #[inline]
    pub fn mark(&mut self, text: impl std::fmt::Display) {
        self.0
            .iter_mut()
            .for_each(|active| active.parcel.markers.push(text.to_string()));
    }

    /// Adds collision boxes to this frame, each an [`Aabb`] or `[min_x, min_y, max_x, max_y]`.
    #[inline]
    pub fn boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(active) = &mut self.0 {
            active.parcel.has_boxes = true;
            active
                .parcel
                .boxes
                .boxes
                .extend(boxes.into_iter().map(Into::into));
        }
    }

    /// Adds boxes to a second set. Only pairs between the two sets then count.
    #[inline]
    pub fn other_boxes(&mut self, boxes: impl IntoIterator<Item = impl Into<Aabb>>) {
        if let Some(active) = &mut self.0 {
            active.parcel.has_boxes = true;
            active
                .parcel
                .boxes
                .others
                .get_or_insert_default()
                .extend(boxes.into_iter().map(Into::into));
        }
    }

    /// Why a file could not be written or no scope is seen, if that is so. That is also said on stderr.
    pub fn trouble(&self) -> Option<String> {
        self.0.as_ref()?.link.queue.lock().trouble.clone()
    }
}

impl Active {
    fn end_frame(&mut self, is_last: bool) {
        end_global_frame();
        let reading = ThreadReading::now();
        self.parcel.thread_time = reading
            .zip(self.reading)
            .map(|(now, earlier)| now.since(&earlier));
        self.reading = reading;
        let (now_ns, mut queue) = (puffin::now_ns(), self.link.queue.lock());
        let mut parcel = std::mem::replace(
            &mut self.parcel,
            Parcel {
                start_ns: now_ns,
                ..queue.spares.pop().unwrap_or_default()
            },
        );
        parcel.scopes.append(&mut queue.scopes);
        // The call may stand at the top of the loop or at the bottom, which leaves one end empty.
        let is_an_end = !std::mem::replace(&mut self.has_begun, true) || is_last;
        if is_an_end
            && parcel.scopes.is_empty()
            && parcel.counters.is_empty()
            && parcel.markers.is_empty()
            && !parcel.has_boxes
        {
            return;
        } else if queue.bytes > MAX_QUEUED_BYTES {
            queue.lost_frames += 1;
            // puffin tells of each scope's name once, which may have been in this frame.
            drop(queue);
            return ask_for_names();
        }
        let boxes = parcel.boxes.boxes.len() + parcel.boxes.others.as_ref().map_or(0, Vec::len);
        queue.bytes += 1024
            + boxes * size_of::<Aabb>()
            + parcel
                .scopes
                .iter()
                .map(|frame| frame.meta().num_bytes)
                .sum::<usize>();
        queue.parcels.push(Parcel {
            end_ns: now_ns,
            ..parcel
        });
    }
}

impl Drop for Active {
    fn drop(&mut self) {
        self.end_frame(true);
        GlobalProfiler::lock().remove_sink(self.sink);
        self.link.flush(|queue| queue.is_closing = true);
    }
}
