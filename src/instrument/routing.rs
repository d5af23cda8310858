//! Routes each thread's puffin scopes to the inbox that it joined. puffin's `GlobalProfiler` is
//! one per process, which would mix sessions.

use std::cell::RefCell;
use std::sync::Arc;
#[cfg(feature = "player")]
use std::sync::LazyLock;

use parking_lot::Mutex;
#[cfg(feature = "player")]
use puffin::GlobalProfiler;
use puffin::{FrameData, ScopeDetails, StreamInfoRef, ThreadInfo, ThreadProfiler};

use super::ThreadLabels;
#[cfg(feature = "player")]
use super::ThreadReading;
#[cfg(feature = "sampler")]
use super::ThreadRole;
use super::scope_names::learn_names;
#[cfg(feature = "player")]
use super::scope_names::{ask_for_names, end_global_frame};

/// A source of nanoseconds. Tests replace the real one, [`puffin::now_ns`].
pub type Clock = fn() -> i64;

/// A clock that is within a minute of puffin's is taken to be the real one.
const REAL_CLOCK_TOLERANCE_NS: u64 = 60_000_000_000;

/// The scopes that one thread has reported, in puffin's encoding.
struct ThreadStream {
    thread: String,
    bytes: Vec<u8>,
}

/// Where a thread sends its scopes, and under what name.
struct Route {
    inbox: Inbox,
    thread: String,
}

thread_local! {
    /// The calling thread's route. A muted thread has none.
    static ROUTE: RefCell<Option<Route>> = const { RefCell::new(None) };
}

/// Scopes of threads that joined no inbox, such as a game's own workers.
#[cfg(feature = "player")]
static STRAYS: LazyLock<Arc<Mutex<Vec<ThreadStream>>>> = LazyLock::new(|| {
    let strays = Arc::<Mutex<Vec<ThreadStream>>>::default();
    let sink = Arc::clone(&strays);
    GlobalProfiler::lock().add_sink(Box::new(move |frame| {
        append_frame(&mut sink.lock(), &frame, |thread| thread);
    }));
    ask_for_names();
    strays
});

/// Collects the puffin streams of one session's threads.
#[derive(Clone)]
pub(crate) struct Inbox {
    streams: Arc<Mutex<Vec<ThreadStream>>>,
    clock: Clock,
    #[cfg_attr(
        not(feature = "player"),
        expect(dead_code, reason = "a probe has the real one")
    )]
    has_real_clock: bool,
}

impl Inbox {
    /// An empty inbox whose scopes are timed by `clock`. Turns puffin on.
    pub(crate) fn new(clock: Clock) -> Self {
        puffin::set_scopes_on(true);
        let has_real_clock = clock().abs_diff(puffin::now_ns()) < REAL_CLOCK_TOLERANCE_NS;
        Self {
            streams: Arc::default(),
            clock,
            has_real_clock,
        }
    }

    /// The calling thread's totals, unless a fake clock makes them meaningless.
    #[cfg(feature = "player")]
    pub(crate) fn read_thread(&self) -> Option<ThreadReading> {
        if self.has_real_clock {
            ThreadReading::now()
        } else {
            None
        }
    }

    /// The time on this inbox's clock.
    #[cfg(feature = "player")]
    pub(crate) fn now_ns(&self) -> i64 {
        (self.clock)()
    }

    /// Tells this inbox's session from the others.
    #[cfg(feature = "sampler")]
    pub(crate) fn session(&self) -> super::SessionId {
        Arc::as_ptr(&self.streams).addr()
    }

    /// Sends the calling thread's scopes here from now on.
    pub(crate) fn join(&self, thread_name: &str) {
        #[cfg(feature = "sampler")]
        ThreadRole::Game {
            session: Some(self.session()),
            label: thread_name.into(),
        }
        .take_on();
        ThreadProfiler::initialize(self.clock, report);
        ROUTE.set(Some(Route {
            inbox: self.clone(),
            thread: thread_name.to_owned(),
        }));
    }

    /// Calls `receive` with the name and the stream of each thread that has reported since the last call.
    pub(crate) fn drain(&self, mut receive: impl FnMut(&str, &[u8])) {
        let mut streams = self.streams.lock();
        for stream in streams.iter_mut() {
            if !stream.bytes.is_empty() {
                receive(&stream.thread, &stream.bytes);
                stream.bytes.clear();
            }
        }
    }

    /// Takes in one of the `GlobalProfiler`'s frames, with its threads' names changed by `rename`.
    pub(crate) fn adopt(&self, frame: &FrameData, rename: impl Fn(&str) -> &str) {
        append_frame(&mut self.streams.lock(), frame, rename);
    }

    /// Moves here the scopes of threads that joined no inbox.
    #[cfg(feature = "player")]
    pub(crate) fn adopt_strays(&self) {
        for stray in take_strays() {
            append(&mut self.streams.lock(), &stray.thread, &stray.bytes);
        }
    }

    /// Forgets the scopes of threads that joined no inbox, which puffin would keep for ever.
    #[cfg(feature = "player")]
    pub(crate) fn discard_strays() {
        take_strays();
    }
}

/// Discards the calling thread's scopes, so that the workbench is not charged to the game.
pub(crate) fn mute_this_thread() {
    #[cfg(feature = "sampler")]
    ThreadRole::Workbench.take_on();
    ThreadProfiler::initialize(puffin::now_ns, report);
    ROUTE.set(None);
}

/// Ends the `GlobalProfiler`'s frame, and takes what the threads that joined no inbox have reported.
#[cfg(feature = "player")]
fn take_strays() -> Vec<ThreadStream> {
    // The sink must be in place before the frame ends.
    let strays = LazyLock::force(&STRAYS);
    end_global_frame();
    std::mem::take(&mut strays.lock())
}

/// Sends a thread's scopes along its route. puffin calls this when an outermost scope ends.
fn report(_: ThreadInfo, new_scopes: &[ScopeDetails], info: &StreamInfoRef<'_>) {
    if !new_scopes.is_empty() {
        learn_names(new_scopes.iter().cloned().map(Arc::new));
    }
    ROUTE.with_borrow(|route| {
        if let Some(route) = route {
            append(&mut route.inbox.streams.lock(), &route.thread, info.stream);
        }
    });
}

/// Appends the streams of one of the `GlobalProfiler`'s frames, with its threads' names changed by `rename`.
fn append_frame(streams: &mut Vec<ThreadStream>, frame: &FrameData, rename: impl Fn(&str) -> &str) {
    learn_names(frame.scope_delta.iter().cloned());
    // Without puffin's `packing` feature, unpacking cannot fail.
    let Some(unpacked) = frame.unpacked().ok() else {
        return;
    };

    let mut labels = ThreadLabels::default();
    for (thread, info) in &unpacked.thread_streams {
        // puffin_http profiles its own threads, which are no part of any game.
        if thread.name.starts_with("puffin-server") {
            continue;
        }
        let label = labels.next(&thread.name);
        append(streams, rename(&label), info.stream.bytes());
    }
}

/// Appends `bytes` to the stream of `thread`, which is added if it is new.
fn append(streams: &mut Vec<ThreadStream>, thread: &str, bytes: &[u8]) {
    match streams.iter_mut().find(|stream| stream.thread == thread) {
        Some(stream) => stream.bytes.extend_from_slice(bytes),
        None => streams.push(ThreadStream {
            thread: thread.to_owned(),
            bytes: bytes.to_vec(),
        }),
    }
}
