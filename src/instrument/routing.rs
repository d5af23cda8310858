//! puffin's `GlobalProfiler` is one per process, which would mix sessions. Here each thread
//! reports to the inbox that it joined, and only scope names are shared.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

use parking_lot::Mutex;
use puffin::{FrameData, GlobalProfiler, ProfilerScope, ScopeCollection, ScopeDetails, ScopeId};
use puffin::{StreamInfoRef, ThreadInfo, ThreadProfiler};

/// A source of nanoseconds. Tests replace the real one, [`puffin::now_ns`].
pub type Clock = fn() -> i64;

type Streams = Vec<(String, Vec<u8>)>;

static ARE_NAMES_WANTED: AtomicBool = AtomicBool::new(false);
static REPORTED_NAMES: LazyLock<Mutex<ScopeCollection>> = LazyLock::new(Mutex::default);
static OWN_SCOPES: LazyLock<Mutex<HashMap<&'static str, ScopeId>>> = LazyLock::new(Mutex::default);

/// Scopes of threads that joined no inbox, such as a game's own workers.
static STRAYS: LazyLock<Arc<Mutex<Streams>>> = LazyLock::new(|| {
    let strays = Arc::<Mutex<Streams>>::default();
    let sink = Arc::clone(&strays);
    GlobalProfiler::lock().add_sink(Box::new(move |frame| {
        unpack(&frame, &mut sink.lock(), |thread| thread);
    }));
    ask_for_names();
    strays
});

thread_local! {
    static ROUTE: RefCell<Option<(Inbox, String)>> = const { RefCell::new(None) };
}

/// Collects the puffin streams of one session's threads.
#[derive(Clone)]
pub struct Inbox {
    streams: Arc<Mutex<Streams>>,
    clock: Clock,
    has_real_clock: bool,
}

impl Inbox {
    /// An empty inbox whose scopes are timed by `clock`. Turns puffin on.
    pub fn new(clock: Clock) -> Self {
        puffin::set_scopes_on(true);
        const MINUTE_NS: u64 = 60_000_000_000;
        let has_real_clock = clock().abs_diff(puffin::now_ns()) < MINUTE_NS;
        Self {
            streams: Arc::default(),
            clock,
            has_real_clock,
        }
    }

    /// The calling thread's totals, unless a pretended clock makes them meaningless.
    pub(crate) fn read_thread(&self) -> Option<super::ThreadReading> {
        if self.has_real_clock {
            super::ThreadReading::now()
        } else {
            None
        }
    }

    /// The time on this inbox's clock.
    pub fn now_ns(&self) -> i64 {
        (self.clock)()
    }

    /// Sends the calling thread's scopes here from now on.
    pub fn join(&self, thread_name: &str) {
        ThreadProfiler::initialize(self.clock, report);
        ROUTE.set(Some((self.clone(), thread_name.to_owned())));
    }

    /// Hands over what each thread has reported since the last call.
    pub fn drain(&self, mut receive: impl FnMut(&str, &[u8])) {
        for (thread, stream) in self
            .streams
            .lock()
            .iter_mut()
            .filter(|(_, s)| !s.is_empty())
        {
            receive(thread, stream);
            stream.clear();
        }
    }

    /// Takes in one of the `GlobalProfiler`'s frames, with its threads' names changed by `rename`.
    pub(crate) fn adopt(&self, frame: &FrameData, rename: impl Fn(&str) -> &str) {
        unpack(frame, &mut self.streams.lock(), rename);
    }

    /// Moves here the scopes of threads that joined no inbox.
    pub fn adopt_strays(&self) {
        for (thread, stream) in take_strays() {
            append(&mut self.streams.lock(), &thread, &stream);
        }
    }

    /// Forgets the scopes of threads that joined no inbox, which puffin would keep for ever.
    pub(crate) fn discard_strays() {
        take_strays();
    }
}

fn take_strays() -> Streams {
    let strays = LazyLock::force(&STRAYS);
    end_global_frame();
    std::mem::take(&mut strays.lock())
}

/// Ends the `GlobalProfiler`'s frame. puffin forgets a request for every scope's name in a frame
/// that has no scopes, so the request is repeated until it has been answered.
pub(crate) fn end_global_frame() {
    let mut profiler = GlobalProfiler::lock();
    if ARE_NAMES_WANTED.load(Relaxed) {
        profiler.emit_scope_snapshot();
    }
    profiler.new_frame();
}

/// Asks for the names of the scopes that were first used before now, or in a frame that was lost.
pub(crate) fn ask_for_names() {
    static LISTENER: Once = Once::new();
    LISTENER.call_once(|| {
        GlobalProfiler::lock().add_sink(Box::new(|frame| {
            if frame.full_delta {
                learn_names(frame.scope_delta.iter().cloned());
                ARE_NAMES_WANTED.store(false, Relaxed);
            }
        }));
    });
    ARE_NAMES_WANTED.store(true, Relaxed);
}

/// Discards the calling thread's scopes, so that the workbench is not charged to the game.
pub fn mute_this_thread() {
    ThreadProfiler::initialize(puffin::now_ns, report);
    ROUTE.set(None);
}

fn unpack(frame: &FrameData, streams: &mut Streams, rename: impl Fn(&str) -> &str) {
    learn_names(frame.scope_delta.iter().cloned());
    let mut labels = ThreadLabels::default();
    for (thread, info) in frame
        .unpacked()
        .iter()
        .flat_map(|frame| &frame.thread_streams)
    {
        // puffin_http profiles its own threads, which are no part of any game.
        if !thread.name.starts_with("puffin-server") {
            append(
                streams,
                rename(&labels.next(&thread.name)),
                info.stream.bytes(),
            );
        }
    }
}

/// Tells apart threads of one name, or of none, whose scopes overlap in time.
#[derive(Default)]
pub(crate) struct ThreadLabels(HashMap<String, usize>);

impl ThreadLabels {
    pub fn next(&mut self, name: &str) -> String {
        let name = if name.is_empty() { "thread" } else { name };
        match *self
            .0
            .entry(name.into())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name.into(),
            count => format!("{name} #{count}"),
        }
    }
}

fn report(_: ThreadInfo, new_scopes: &[ScopeDetails], info: &StreamInfoRef<'_>) {
    if !new_scopes.is_empty() {
        learn_names(new_scopes.iter().cloned().map(Arc::new));
    }
    ROUTE.with_borrow(|route| {
        if let Some((inbox, thread)) = route {
            append(&mut inbox.streams.lock(), thread, info.stream);
        }
    });
}

fn append(streams: &mut Streams, thread: &str, bytes: &[u8]) {
    match streams.iter_mut().find(|(name, _)| name == thread) {
        Some((_, stream)) => stream.extend_from_slice(bytes),
        None => streams.push((thread.to_owned(), bytes.to_vec())),
    }
}

fn learn_names(scopes: impl Iterator<Item = Arc<ScopeDetails>>) {
    let mut names = REPORTED_NAMES.lock();
    for scope in scopes {
        names.insert(scope);
    }
}

/// The name of a scope of this process. It is `None` while the first thread to use the scope
/// is still inside its outermost one.
pub fn scope_name(id: ScopeId) -> Option<String> {
    let own = OWN_SCOPES
        .lock()
        .iter()
        .find(|(_, own)| **own == id)
        .map(|(name, _)| (*name).to_owned());
    own.or_else(|| Some(REPORTED_NAMES.lock().fetch_by_id(&id)?.name().to_string()))
}

/// A puffin scope named at run time; `puffin::profile_scope!` keeps the first name it sees.
#[derive(Clone, Copy, Debug)]
pub struct Scope(ScopeId);

impl Scope {
    /// The process's one scope of this name.
    pub fn named(name: &'static str) -> Self {
        let register =
            || ThreadProfiler::call(|thread| thread.register_named_scope(name, "", "", 0));
        Self(*OWN_SCOPES.lock().entry(name).or_insert_with(register))
    }

    /// Opens the scope until the result is dropped.
    #[must_use]
    pub fn open(self) -> Option<ProfilerScope> {
        puffin::are_scopes_on().then(|| ProfilerScope::new(self.0, ""))
    }
}
