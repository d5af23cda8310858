//! What each thread is to a sampler, which knows threads only by the system's numbers.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// The system's number for a thread.
pub(crate) type ThreadId = u64;

/// Tells one running copy of a hosted game from the others. It is never 0.
pub(crate) type SessionId = usize;

#[derive(Clone)]
pub(crate) enum ThreadRole {
    /// It runs a game, and its scopes go by this label.
    Game {
        session: Option<SessionId>,
        label: Arc<str>,
    },
    /// Its work is framelab's own.
    Workbench,
}

static ROLES: LazyLock<Mutex<FxHashMap<ThreadId, ThreadRole>>> = LazyLock::new(Mutex::default);

/// Takes a thread's role away as it ends, since the system uses its number again.
struct Registration(ThreadId);

impl Drop for Registration {
    fn drop(&mut self) {
        ROLES.lock().remove(&self.0);
    }
}

thread_local! {
    static REGISTRATION: Registration = Registration(current_thread());
    // The allocator reads these two, and may take no lock.
    static LABEL: RefCell<Option<Arc<str>>> = const { RefCell::new(None) };
    pub(super) static SESSION: Cell<Option<SessionId>> = const { Cell::new(None) };
}

impl ThreadRole {
    /// Makes this the calling thread's role.
    pub(crate) fn take_on(self) {
        SESSION.set(match self {
            Self::Game { session, .. } => session,
            Self::Workbench => None,
        });
        // A thread that is ending needs no role.
        if let Self::Game { label, .. } = &self {
            let _ = LABEL.try_with(|own| own.replace(Some(Arc::clone(label))));
        }
        let _ = REGISTRATION.try_with(|registration| ROLES.lock().insert(registration.0, self));
    }

    /// Has the calling thread run a game that keeps its own loop, unless it has a role already.
    pub(crate) fn take_on_if_none(label: &str) {
        if Self::of(current_thread()).is_none() {
            let session = None;
            let label = label.into();
            Self::Game { session, label }.take_on();
        }
    }

    /// Every thread that has a role.
    #[cfg(windows)]
    pub(crate) fn threads() -> Vec<ThreadId> {
        ROLES.lock().keys().copied().collect()
    }

    /// The label with which the calling thread last ran a game.
    #[cfg(feature = "workbench")]
    pub(crate) fn own_label() -> Option<Arc<str>> {
        LABEL
            .try_with(|label| label.try_borrow().ok()?.clone())
            .ok()?
    }

    /// The role of a thread, if it has taken one on.
    pub(crate) fn of(thread: ThreadId) -> Option<Self> {
        ROLES.lock().get(&thread).cloned()
    }
}

fn current_thread() -> ThreadId {
    // SAFETY: each of these only returns a number.
    unsafe {
        cfg_select! {
            target_os = "linux" => { libc::gettid() as ThreadId }
            target_os = "macos" => { libc::pthread_mach_thread_np(libc::pthread_self()).into() }
            windows => { windows_sys::Win32::System::Threading::GetCurrentThreadId().into() }
            _ => { 0 }
        }
    }
}
