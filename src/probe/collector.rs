//! The game thread's half of a probe: it collects each frame and queues it for the writer.

use std::panic::PanicHookInfo;
use std::sync::{Arc, Weak};

use puffin::{FrameSinkId, GlobalProfiler};

use super::knobs::KnobTable;
use super::linked::{Controls, Interlude, Link};
use super::quality::QualityControl;
use super::queue::{PendingFrame, SharedQueue};
use super::target::WriteTarget;
use super::writer;
use crate::instrument::{ThreadLabels, ThreadReading, ask_for_names, end_global_frame};

/// The state of a probe that is switched on. Dropping it finishes the file.
pub(super) struct Collector {
    /// The frame in progress.
    pub frame: PendingFrame,
    pub knobs: KnobTable,
    pub quality: QualityControl,
    /// `None` unless a workbench is linked.
    pub link: Option<Link>,
    writes_file: bool,
    max_queued_bytes: usize,
    pub shared: Arc<SharedQueue>,
    sink: FrameSinkId,
    /// Whether the frame in progress is the first or the last. The game may call `Probe::frame` at
    /// the top of its loop or at the bottom, which leaves one of those two empty.
    is_first_or_last: bool,
    /// The clocks of the game's thread as the frame in progress began.
    reading_at_start: Option<ThreadReading>,
}

impl Collector {
    /// Subscribes to puffin's scopes and to panics, and starts the writer thread.
    pub(super) fn start(target: WriteTarget) -> Self {
        puffin::set_scopes_on(true);
        let shared = Arc::new(SharedQueue {
            flush_timeout: target.flush_timeout(),
            ..SharedQueue::default()
        });
        let writes_file = target.is_file();
        let max_queued_bytes = target.max_queued_bytes();

        let for_sink = Arc::clone(&shared);
        let sink = GlobalProfiler::lock().add_sink(Box::new(move |scopes| {
            for_sink.queue.lock().scopes.push(scopes);
        }));
        ask_for_names();

        #[cfg(feature = "sampler")]
        crate::instrument::ThreadRole::Game {
            session: None,
            label: crate::profile::GAME_THREAD.into(),
        }
        .take_on();
        let this_thread = std::thread::current();
        let game_thread = ThreadLabels::default().next(this_thread.name().unwrap_or_default());
        let for_writer = Arc::clone(&shared);
        std::thread::spawn(move || writer::run(&for_writer, target, &game_thread));

        flush_on_panic(Arc::downgrade(&shared));

        Self {
            frame: PendingFrame {
                start_ns: puffin::now_ns(),
                ..PendingFrame::default()
            },
            knobs: KnobTable::default(),
            quality: QualityControl::default(),
            link: None,
            writes_file,
            max_queued_bytes,
            shared,
            sink,
            is_first_or_last: true,
            reading_at_start: None,
        }
    }

    /// Whether the frame in progress is to keep the boxes that the game gives.
    pub(super) fn wants_boxes(&self) -> bool {
        self.writes_file || self.link.as_ref().is_some_and(Link::wants_boxes)
    }

    /// Queues the frame in progress, serves a linked workbench, and begins the next frame.
    pub(super) fn next_frame(&mut self) {
        self.queue_frame();
        let Some(link) = &mut self.link else {
            return;
        };
        let interlude = link.begin_frame(&mut Controls {
            knobs: &mut self.knobs,
            quality: &mut self.quality,
            shared: &self.shared,
        });
        if interlude == Interlude::LinkEnded {
            self.link = None;
        }
        if interlude != Interlude::Nothing {
            // The wait is no part of the next frame.
            self.frame.start_ns = puffin::now_ns();
            self.reading_at_start = ThreadReading::now();
        }
    }

    fn queue_frame(&mut self) {
        end_global_frame();
        let may_be_empty = self.is_first_or_last && self.frame.is_empty();
        self.is_first_or_last = false;

        let is_trial = self.link.as_ref().is_some_and(Link::is_trial);
        self.frame.quality = self.quality.note(&mut self.knobs, is_trial);
        if let Some(link) = &mut self.link {
            link.end_frame(&mut self.frame, &self.knobs);
        }
        self.measure_thread_time();
        let now_ns = puffin::now_ns();

        let mut queue = self.shared.queue.lock();
        self.quality.apply(&queue.moves, &mut self.knobs);
        queue.moves.clear();
        let mut next = queue.spare_frames.pop().unwrap_or_default();
        next.start_ns = now_ns;
        let mut ended = std::mem::replace(&mut self.frame, next);
        ended.end_ns = now_ns;
        ended.scopes.append(&mut queue.scopes);

        if may_be_empty && ended.scopes.is_empty() {
            return;
        }
        if queue.frames_bytes > self.max_queued_bytes {
            queue.lost_frames += 1;
            drop(queue);
            // puffin sends each scope's name once, which may have been in this frame.
            ask_for_names();
            return;
        }
        queue.frames_bytes += ended.bytes();
        queue.frames.push(ended);
        if let Some(link) = &mut self.link {
            link.pass_on_log();
        }
    }

    /// Notes how the game's thread has spent the frame in progress, where the system tells.
    fn measure_thread_time(&mut self) {
        let reading = ThreadReading::now();
        self.frame.thread_time = match (&reading, &self.reading_at_start) {
            (Some(now), Some(earlier)) => Some(now.since(earlier)),
            _ => None,
        };
        self.reading_at_start = reading;
    }

    /// The writer's latest warning.
    pub(super) fn trouble(&self) -> Option<String> {
        self.shared.queue.lock().trouble.clone()
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        self.is_first_or_last = true;
        self.queue_frame();
        if let Some(link) = &mut self.link {
            link.finish(&mut self.shared.queue.lock().outbox);
        }
        GlobalProfiler::lock().remove_sink(self.sink);
        self.shared.flush_after(|queue| queue.is_closing = true);
    }
}

/// Adds a panic hook that has the writer save what is queued, for as long as the probe lives.
fn flush_on_panic(shared: Weak<SharedQueue>) {
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        earlier_hook(panic);
        if let Some(shared) = shared.upgrade() {
            let message = panic_message(panic);
            shared.flush_after(|queue| queue.panic_message = Some(message));
        }
    }));
}

/// The text of a panic's marker. Captures get shared, so the home folder is written as `~`.
fn panic_message(panic: &PanicHookInfo<'_>) -> String {
    let message = format!("panic: {}", panic.payload_as_str().unwrap_or("no message"));
    match std::env::home_dir() {
        Some(home) if home.parent().is_some() => message.replace(&*home.to_string_lossy(), "~"),
        _ => message,
    }
}
