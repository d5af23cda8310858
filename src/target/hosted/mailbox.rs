//! What the game's thread shares with the rest of its target.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::presentation::Presentation;
use crate::engine::Input;

use crate::target::request::Request;
use crate::target::status::Seek;

/// How late a wait on a channel may end. On Windows it ends on a tick of 15.6 ms.
const CHANNEL_LATENESS: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 1 });
/// While the thread sleeps, a message waits for at most this long.
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

/// Something for the game's thread to do between two frames.
pub(super) enum Message {
    Request(Request),
    /// Reply with a copy of the game at or before this tick, or as it is now.
    #[cfg(feature = "workbench")]
    Fork {
        tick: Option<u64>,
        reply: Sender<crate::session::Fork>,
    },
    /// Reply with all of the game that can be played again.
    #[cfg(feature = "workbench")]
    Past(Sender<crate::debug::Past>),
    /// All the snapshots along the recording so far, and the log lines since the last such message.
    #[cfg(feature = "workbench")]
    Indexed {
        checkpoints: Vec<crate::session::Checkpoint>,
        lines: Vec<crate::notes::LogLine>,
    },
    /// An asset has been loaded, so the caches may hold an outdated image.
    AssetsChanged,
    Quit,
}

/// What a message that waits may cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Urgency {
    /// Nothing.
    None,
    /// A slow frame, which can be run again.
    Usual,
    /// Also a seek, if this is the next thing to do.
    Seek,
    /// Anything.
    Abort,
}

impl Message {
    fn urgency(&self) -> Urgency {
        match self {
            Self::Request(Request::Watch(_)) | Self::AssetsChanged => Urgency::None,
            #[cfg(feature = "workbench")]
            Self::Indexed { .. } => Urgency::None,
            Self::Request(Request::Seek { .. } | Request::SeekPlace(_)) => Urgency::Seek,
            Self::Request(Request::Abort) | Self::Quit => Urgency::Abort,
            _ => Urgency::Usual,
        }
    }
}

/// The state that several threads use. None of them holds its lock for long.
#[derive(Default)]
pub(super) struct Shared {
    /// The input for the next tick. `None` leaves the game to its autopilot.
    pub(super) input: Option<Input>,
    pub(super) presentation: Presentation,
    /// When the game's thread began the frame or request that it is working on.
    pub(super) busy_since: Option<Instant>,
    /// Whether the viewer has been told that this work is taking long.
    pub(super) is_busy_reported: bool,
    pub(super) seek: Option<Seek>,
    /// The urgency of each message that has not been begun, in order.
    waiting: VecDeque<Urgency>,
}

impl Shared {
    /// Whether the work under way should give way to the messages that wait.
    pub(super) fn should_interrupt(&self) -> bool {
        let next = self
            .waiting
            .iter()
            .find(|&&urgency| urgency != Urgency::None);
        if self.seek.is_none() {
            return next.is_some();
        }
        // A change that is made during a seek is meant for the tick sought, so it must wait.
        next == Some(&Urgency::Seek) || self.waiting.contains(&Urgency::Abort)
    }
}

/// The end that messages are posted to.
#[derive(Clone)]
pub(super) struct Mailbox {
    messages: Sender<Message>,
    shared: Arc<Mutex<Shared>>,
}

/// The end that the game's thread reads.
pub(super) struct Inbox {
    messages: Receiver<Message>,
    shared: Arc<Mutex<Shared>>,
}

pub(super) fn new() -> (Mailbox, Inbox) {
    let (sender, receiver) = channel();
    let shared = Arc::<Mutex<Shared>>::default();
    let mailbox = Mailbox {
        messages: sender,
        shared: Arc::clone(&shared),
    };
    (
        mailbox,
        Inbox {
            messages: receiver,
            shared,
        },
    )
}

impl Mailbox {
    pub(super) fn post(&self, message: Message) {
        // The lock is held over both steps, so that the two queues keep the same order.
        let mut shared = self.shared.lock();
        shared.waiting.push_back(message.urgency());
        // The thread is gone only if the game could not start, which it has reported.
        let _ = self.messages.send(message);
    }

    pub(super) fn shared(&self) -> Arc<Mutex<Shared>> {
        Arc::clone(&self.shared)
    }
}

impl Inbox {
    /// Waits up to `timeout` for a message, and returns all that there then are.
    pub(super) fn wait(&self, timeout: Duration) -> Vec<Message> {
        let start = Instant::now();
        let first = self
            .messages
            .recv_timeout(timeout.saturating_sub(CHANNEL_LATENESS));
        let mut messages: Vec<Message> = first.into_iter().collect();
        // A sleep ends on time on every system, so the last stretch is slept.
        loop {
            messages.extend(self.messages.try_iter());
            let left = timeout.saturating_sub(start.elapsed());
            if !messages.is_empty() || left.is_zero() {
                return messages;
            }
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
    }

    /// Notes that the oldest message no longer waits.
    pub(super) fn begin_message(&self) {
        self.shared.lock().waiting.pop_front();
    }

    pub(super) fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock()
    }
}
