//! The names of this process's puffin scopes, which all sessions share.

use std::collections::HashMap;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

use parking_lot::Mutex;
use puffin::{GlobalProfiler, ScopeCollection, ScopeDetails, ScopeId};
#[cfg(feature = "player")]
use puffin::{ProfilerScope, ThreadProfiler};

/// Whether puffin has been asked for every scope's name, and has not answered yet.
static ARE_NAMES_WANTED: AtomicBool = AtomicBool::new(false);
/// The scopes that puffin has reported.
static REPORTED_SCOPES: LazyLock<Mutex<ScopeCollection>> = LazyLock::new(Mutex::default);
/// The scopes that [`Scope::named`] has registered.
static OWN_SCOPES: LazyLock<Mutex<HashMap<OwnScope, ScopeId>>> = LazyLock::new(Mutex::default);

/// A scope's name, and where it was declared.
type OwnScope = (&'static str, &'static Location<'static>);

/// What is known of a scope.
pub(crate) struct ScopeDescription {
    pub name: String,
    /// The source file, which may be empty.
    pub file: String,
    pub line: u32,
}

/// A puffin scope named at run time; `puffin::profile_scope!` keeps the first name it sees.
#[derive(Clone, Copy, Debug)]
#[cfg(feature = "player")]
pub(crate) struct Scope(ScopeId);

#[cfg(feature = "player")]
impl Scope {
    /// The process's one scope of this name that is declared where the caller is.
    #[track_caller]
    pub(crate) fn named(name: &'static str) -> Self {
        let register =
            || ThreadProfiler::call(|thread| thread.register_named_scope(name, "", "", 0));
        let key = (name, Location::caller());
        let id = *OWN_SCOPES.lock().entry(key).or_insert_with(register);
        Self(id)
    }

    /// Opens the scope until the result is dropped.
    #[must_use]
    pub(crate) fn open(self) -> Option<ProfilerScope> {
        if puffin::are_scopes_on() {
            Some(ProfilerScope::new(self.0, ""))
        } else {
            None
        }
    }
}

/// Describes a scope of this process. It is `None` while the first thread to use the scope
/// is still inside its outermost one.
pub(crate) fn describe_scope(id: ScopeId) -> Option<ScopeDescription> {
    if let Some((name, location)) = own_scope(id) {
        return Some(ScopeDescription {
            name: name.into(),
            file: location.file().into(),
            line: location.line(),
        });
    }
    let reported = REPORTED_SCOPES.lock();
    let details = reported.fetch_by_id(&id)?;
    Some(ScopeDescription {
        name: details.name().to_string(),
        file: details.file_path.to_string(),
        line: details.line_nr,
    })
}

fn own_scope(id: ScopeId) -> Option<OwnScope> {
    let own_scopes = OWN_SCOPES.lock();
    let (scope, _) = own_scopes.iter().find(|&(_, &own_id)| own_id == id)?;
    Some(*scope)
}

/// Remembers the names of scopes that puffin has reported.
pub(super) fn learn_names(scopes: impl Iterator<Item = Arc<ScopeDetails>>) {
    let mut reported = REPORTED_SCOPES.lock();
    for scope in scopes {
        reported.insert(scope);
    }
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

/// Ends the `GlobalProfiler`'s frame. puffin forgets a request for every scope's name in a frame
/// that has no scopes, so the request is repeated until it has been answered.
pub(crate) fn end_global_frame() {
    let mut profiler = GlobalProfiler::lock();
    if ARE_NAMES_WANTED.load(Relaxed) {
        profiler.emit_scope_snapshot();
    }
    profiler.new_frame();
}
