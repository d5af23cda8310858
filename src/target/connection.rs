//! The viewer's end of the seam.
//!
//! Events are taken in on the target's own threads, so the capture grows, a recording is written
//! and sound is heard whether or not the window is being drawn.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
#[cfg(feature = "workbench")]
use std::sync::mpsc::channel;
#[cfg(feature = "workbench")]
use std::time::Duration;

use parking_lot::Mutex;
#[cfg(feature = "workbench")]
use parking_lot::MutexGuard;

use super::description::Description;
use super::event::{CaptureChange, Event, Reply};
use super::request::Request;
use super::status::Status;
use super::traits::{EventSink, Target};
use super::view::View;
use crate::audio::Mixer;
use crate::capture::{Capture, SharedCapture};
use crate::profile::Frame;
use crate::render::Picture;

/// A game that is stuck, or in a long seek, is not waited for longer than this by one who saves it.
#[cfg(feature = "workbench")]
const LONGEST_WAIT_FOR_CHECKPOINT: Duration = Duration::from_secs(2);

const OUTPUT_LINES_KEPT: usize = 2000;
/// Small pictures are kept for as long as their frames are, up to this many.
pub(super) const THUMBNAILS_KEPT: usize = 2400;

/// What a viewer does with events, apart from keeping them.
pub(crate) struct Listener {
    /// Is called whenever there is something new to show.
    pub(crate) wake: Box<dyn Fn() + Send + Sync>,
    /// Plays the target's sounds.
    pub(crate) mixer: Mixer,
    /// The oldest frames are let go once those that have arrived take more than this.
    pub(crate) frame_budget_bytes: usize,
}

impl Default for Listener {
    fn default() -> Self {
        Self {
            wake: Box::new(|| ()),
            mixer: Mixer::default(),
            frame_budget_bytes: crate::profile::Profile::LIVE_BUDGET_BYTES,
        }
    }
}

/// A target, and all that it has told so far. The target ends when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Connection {
    target: Arc<dyn Target>,
    mirror: Arc<Mirror>,
}

/// The viewer's copy of the target's state, which events keep up to date.
struct Mirror {
    listener: Listener,
    capture: SharedCapture,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    description: Arc<Description>,
    status: Status,
    /// The latest view, until the viewer takes it.
    view: Option<Box<View>>,
    spare_picture: Picture,
    replies: Vec<Reply>,
    /// The last lines that the program has printed.
    output: Arc<VecDeque<Arc<str>>>,
    /// How many requests the target has yet to handle. Its start counts as one.
    unanswered: usize,
    has_ended: bool,
    /// The memory that the frames take which arrived as events.
    frame_bytes: usize,
    /// Those who wait for a checkpoint, in the order in which they asked.
    checkpoint_waiters: Vec<Sender<Capture>>,
}

impl Connection {
    /// Starts a target with `start`, which is given the sink for its events.
    pub(crate) fn open<T: Target + 'static>(
        listener: Listener,
        start: impl FnOnce(Arc<dyn EventSink>) -> T,
    ) -> Self {
        let mirror = Arc::new(Mirror {
            listener,
            capture: SharedCapture::default(),
            state: Mutex::new(State {
                unanswered: 1,
                ..State::default()
            }),
        });
        let target = Arc::new(start(mirror.clone()));
        Self { target, mirror }
    }

    pub(crate) fn send(&self, request: Request) {
        if request.awaits_answer() {
            self.mirror.state.lock().unanswered += 1;
        }
        self.target.send(request);
    }

    pub(crate) fn description(&self) -> Arc<Description> {
        Arc::clone(&self.mirror.state.lock().description)
    }

    pub(crate) fn status(&self) -> Status {
        let state = self.mirror.state.lock();
        Status {
            is_settled: state.unanswered == 0 || state.has_ended,
            ..state.status.clone()
        }
    }

    /// Puts the latest view in place of `shown`, and says whether there was a new one.
    pub(crate) fn update_view(&self, shown: &mut Option<Box<View>>) -> bool {
        let mut state = self.mirror.state.lock();
        let Some(view) = state.view.take() else {
            return false;
        };
        if let Some(old) = shown.replace(view) {
            state.spare_picture = old.picture;
        }
        true
    }

    /// The replies that have arrived since the last call.
    #[cfg(feature = "workbench")]
    pub(crate) fn take_replies(&self) -> Vec<Reply> {
        std::mem::take(&mut self.mirror.state.lock().replies)
    }

    #[cfg(feature = "workbench")]
    pub(crate) fn output(&self) -> Arc<VecDeque<Arc<str>>> {
        Arc::clone(&self.mirror.state.lock().output)
    }

    /// The capture so far. The target waits while this is held, so copy what is needed.
    #[cfg(feature = "workbench")]
    pub(crate) fn capture(&self) -> MutexGuard<'_, Capture> {
        self.mirror.capture.lock()
    }

    /// The capture, in a form that outlives the target.
    #[cfg(feature = "workbench")]
    pub(crate) fn shared_capture(&self) -> SharedCapture {
        Arc::clone(&self.mirror.capture)
    }

    /// The memory that the frames take which have arrived since the start.
    #[cfg(feature = "workbench")]
    pub(crate) fn frame_bytes(&self) -> usize {
        self.mirror.state.lock().frame_bytes
    }

    /// Lets go of the frames before `index`, except for the latest one.
    #[cfg(feature = "workbench")]
    pub(crate) fn forget_frames_before(&self, index: u64) {
        let frames = &mut self.capture().profile.frames;
        let held_bytes = &mut self.mirror.state.lock().frame_bytes;
        while frames.len() > 1
            && let Some(oldest) = frames.pop_front_if(|frame| frame.index < index)
        {
            *held_bytes = held_bytes.saturating_sub(oldest.bytes());
        }
    }

    /// Waits for a copy of the capture that ends with a hash of the present state. From a target
    /// that does not answer soon, it is the capture as it stands.
    #[cfg(feature = "workbench")]
    pub(crate) fn checkpoint(&self) -> Capture {
        let (waiter, answer) = channel();
        let mut state = self.mirror.state.lock();
        if state.has_ended {
            drop(state);
            return self.capture().clone();
        }
        state.checkpoint_waiters.push(waiter);
        drop(state);
        self.send(Request::Checkpoint);
        answer
            .recv_timeout(LONGEST_WAIT_FOR_CHECKPOINT)
            .unwrap_or_else(|_| self.capture().clone())
    }

    /// Stops the flow of frames, even if a save still holds a clone of the connection.
    #[cfg(feature = "workbench")]
    pub(crate) fn close(&self) {
        self.send(Request::Pause);
        self.target.close();
    }

    /// Ends any program that the target has started, and waits for that. Call it before exiting,
    /// since another thread may still hold a clone of the connection.
    #[cfg(feature = "workbench")]
    pub(crate) fn close_and_wait(&self) {
        self.target.close_and_wait();
    }

    /// The game itself, if the target can run it again.
    #[cfg(feature = "workbench")]
    pub(crate) fn local_game(&self) -> Option<&dyn super::LocalGame> {
        self.target.local_game()
    }
}

impl EventSink for Mirror {
    fn emit(&self, event: Event) {
        match event {
            Event::Described(description) => self.state.lock().description = Arc::new(description),
            Event::Progress(progress) => self.state.lock().status.progress = progress,
            Event::Busy(busy) => self.state.lock().status.busy = busy,
            Event::Condition(condition) => self.state.lock().status.condition = condition,
            Event::Autopilot(is_on) => self.state.lock().status.is_autopilot = is_on,
            Event::View(view) => self.keep_view(view),
            Event::Capture(change) => self.change_capture(change),
            Event::Sound(cue) => self.listener.mixer.play(cue),
            Event::Output(line) => self.keep_output(line),
            Event::Reply(reply) => self.state.lock().replies.push(reply),
            Event::Checkpointed => self.hand_out_checkpoint(),
            Event::Handled { requests } => self.state.lock().unanswered -= requests,
            Event::Ended => {
                let mut state = self.state.lock();
                state.has_ended = true;
                state.checkpoint_waiters.clear();
            }
        }
        (self.listener.wake)();
    }

    fn spare_picture(&self) -> Picture {
        std::mem::take(&mut self.state.lock().spare_picture)
    }
}

impl Mirror {
    /// Keeps only the latest view, so that a slow viewer skips pictures and never falls behind.
    fn keep_view(&self, view: Box<View>) {
        let mut state = self.state.lock();
        if let Some(skipped) = state.view.replace(view) {
            state.spare_picture = skipped.picture;
        }
    }

    fn keep_output(&self, line: String) {
        let mut state = self.state.lock();
        let output = Arc::make_mut(&mut state.output);
        if output.len() == OUTPUT_LINES_KEPT {
            output.pop_front();
        }
        output.push_back(line.into());
    }

    fn hand_out_checkpoint(&self) {
        let mut state = self.state.lock();
        if state.checkpoint_waiters.is_empty() {
            return;
        }
        let waiter = state.checkpoint_waiters.remove(0);
        drop(state);
        // Whoever asked may have stopped waiting.
        let _ = waiter.send(self.capture.lock().clone());
    }

    fn change_capture(&self, change: CaptureChange) {
        let mut capture = self.capture.lock();
        match change {
            CaptureChange::Opened(opened) => *capture = *opened,
            CaptureChange::Names(names) => capture.profile.names = names,
            CaptureChange::MainThread(thread) => capture.profile.main_thread = thread,
            CaptureChange::Frames(frames) => self.add_frames(&mut capture, frames),
            CaptureChange::Thumbnail { frame, png } => {
                let first_frame = capture.profile.range().start;
                let thumbnails = &mut capture.thumbnails;
                *thumbnails = thumbnails.split_off(&first_frame);
                if thumbnails.len() == THUMBNAILS_KEPT {
                    thumbnails.pop_first();
                }
                thumbnails.insert(frame, png);
            }
            CaptureChange::Log { from, entries } => {
                let log = &mut capture.run.get_or_insert_default().log;
                log.truncate(from);
                log.extend(entries);
            }
            CaptureChange::Hashes(hashes) => capture.run.get_or_insert_default().add_hashes(hashes),
            CaptureChange::Outcome(outcome) => {
                capture.run.get_or_insert_default().outcome = outcome;
            }
            CaptureChange::Abandoned { tick } => capture.abandon_after(tick),
            CaptureChange::Notices(notices) => capture.notices = notices,
        }
    }

    fn add_frames(&self, capture: &mut Capture, frames: Vec<Arc<Frame>>) {
        let Some(first_index) = frames.first().map(|frame| frame.index) else {
            return;
        };
        let profile = &mut capture.profile;
        let held_bytes = &mut self.state.lock().frame_bytes;
        while let Some(replaced) = profile
            .frames
            .pop_back_if(|frame| frame.index >= first_index)
        {
            *held_bytes = held_bytes.saturating_sub(replaced.bytes());
        }
        for frame in frames {
            *held_bytes += frame.bytes();
            profile.frames.push_back(frame);
        }
        profile.forget_oldest(held_bytes, self.listener.frame_budget_bytes);
    }
}
