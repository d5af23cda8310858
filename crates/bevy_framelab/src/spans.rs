//! Turns Bevy's `tracing` spans into the puffin scopes that the probe collects.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError};

use bevy_app::App;
use bevy_log::BoxedLayer;
use bevy_log::tracing::field::{Field, Visit};
use bevy_log::tracing::span::{Attributes, Id};
use bevy_log::tracing_subscriber::layer::Context;
use bevy_log::tracing_subscriber::{Layer, Registry};
use bevy_utils::prelude::{DebugName, ShortName};
use puffin::{ScopeId, ThreadProfiler};

/// Many spans live for one frame, so a thread forgets all that it knows when it has this many.
const MAX_KNOWN_SPANS: usize = 4096;

static HAS_LAYER: AtomicBool = AtomicBool::new(false);
static HAS_SEEN_SCHEDULE: AtomicBool = AtomicBool::new(false);
static SCOPES_BY_LABEL: LazyLock<Mutex<HashMap<String, ScopeId>>> = LazyLock::new(Mutex::default);
/// Without Bevy's feature `debug`, every type and every system has the same name.
static HAS_NAMES: LazyLock<bool> =
    LazyLock::new(|| DebugName::type_name::<u8>().to_string() == "u8");

#[derive(Default)]
struct ThreadSpans {
    /// Each span's scope, if it has one. Asking the registry at every call would take two locks.
    /// The ids of short-lived spans differ only in their top bits, so a multiplying hasher such as
    /// FxHash would put them all in one bucket.
    known: HashMap<u64, Option<ScopeId>>,
    /// The spans that are open as scopes, each with puffin's note of where it began.
    open: Vec<(u64, usize)>,
}

impl ThreadSpans {
    fn remember(&mut self, id: &Id, scope: Option<ScopeId>) {
        if self.known.len() >= MAX_KNOWN_SPANS {
            self.known.clear();
        }
        self.known.insert(id.into_u64(), scope);
    }
}

thread_local! {
    static THREAD_SPANS: RefCell<ThreadSpans> = {
        framelab::probe::Probe::name_this_thread();
        RefCell::default()
    };
}

/// The layer that times systems, for a `LogPlugin`'s `custom_layer`. It does nothing until a probe
/// turns puffin's scopes on.
pub fn layer(_: &mut App) -> Option<BoxedLayer> {
    HAS_LAYER.store(true, Relaxed);
    Some(Box::new(PuffinLayer))
}

/// Says what the user must change, if the times of systems are not arriving.
pub(crate) fn why_incomplete() -> Option<&'static str> {
    if !HAS_LAYER.load(Relaxed) {
        return Some(
            "Systems are not timed, because logging was set up first. Add FramelabPlugin before \
             DefaultPlugins, or give LogPlugin `custom_layer: bevy_framelab::layer`.",
        );
    }
    match (HAS_SEEN_SCHEDULE.load(Relaxed), *HAS_NAMES) {
        (true, true) => None,
        (true, false) => {
            Some("Systems and components have no names. Turn on Bevy's feature `debug`.")
        }
        (false, true) => Some(
            "Systems are not timed. Turn on Bevy's feature `trace`, and let RUST_LOG pass the level \
             `info`.",
        ),
        (false, false) => {
            Some("Systems are not timed. Turn on Bevy's features `trace` and `debug`.")
        }
    }
}

struct PuffinLayer;

impl Layer<Registry> for PuffinLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let scope = label_of(attributes).map(scope_for);
        if let Some(scope) = scope
            && let Some(span) = context.span(id)
        {
            span.extensions_mut().insert(scope);
        }
        // An id is used again some time after its span has closed.
        let _ = THREAD_SPANS.try_with(|spans| spans.borrow_mut().remember(id, scope));
    }

    fn on_event(&self, event: &bevy_log::tracing::Event<'_>, _: Context<'_, Registry>) {
        crate::events::pass_on(event);
    }

    fn on_enter(&self, id: &Id, context: Context<'_, Registry>) {
        if !puffin::are_scopes_on() {
            return;
        }
        let _ = THREAD_SPANS.try_with(|spans| {
            let mut spans = spans.borrow_mut();
            let scope = match spans.known.get(&id.into_u64()) {
                Some(&scope) => scope,
                None => {
                    let span = context.span(id);
                    let scope = span.and_then(|span| span.extensions().get::<ScopeId>().copied());
                    spans.remember(id, scope);
                    scope
                }
            };
            if let Some(scope) = scope {
                let start = ThreadProfiler::call(|profiler| profiler.begin_scope(scope, ""));
                spans.open.push((id.into_u64(), start));
            }
        });
    }

    fn on_exit(&self, id: &Id, _: Context<'_, Registry>) {
        let _ = THREAD_SPANS.try_with(|spans| {
            let open = &mut spans.borrow_mut().open;
            let Some(position) = open.iter().rposition(|(span, _)| *span == id.into_u64()) else {
                return;
            };
            // Spans may be left in any order, and scopes only from the inside out.
            for (_, start) in open.drain(position..).rev() {
                ThreadProfiler::call(|profiler| profiler.end_scope(start));
            }
        });
    }
}

fn scope_for(label: String) -> ScopeId {
    let mut scopes = SCOPES_BY_LABEL
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    *scopes.entry(label).or_insert_with_key(|label| {
        ThreadProfiler::call(|profiler| profiler.register_named_scope(label.clone(), "", "", 0))
    })
}

/// The name of a span's scope. Bevy's spans around a whole frame get none, since a frame has to end
/// outside every scope; nor do those of its executors, which only add noise.
fn label_of(attributes: &Attributes<'_>) -> Option<String> {
    let metadata = attributes.metadata();
    if !metadata.target().starts_with("bevy_") {
        return Some(metadata.name().into());
    }
    let name = || {
        let mut name = NameField::default();
        attributes.record(&mut name);
        name.0
    };
    match metadata.name() {
        "schedule" => {
            HAS_SEEN_SCHEDULE.store(true, Relaxed);
            let name = name();
            if name == "Main" { None } else { Some(name) }
        }
        "system" => system_label(&name()),
        "system_commands" => Some(format!("commands of {}", system_label(&name())?)),
        "par_for_each" => Some("par_for_each".into()),
        _ => None,
    }
}

/// A system's name with its last module, which tells it from others of that name.
fn system_label(path: &str) -> Option<String> {
    let is_around_frame = path.starts_with("bevy_framelab::") || path.ends_with("::Main::run_main");
    if is_around_frame || !*HAS_NAMES {
        return None;
    }
    let before_generics = path.split(['<', '(']).next().unwrap_or(path);
    let module = before_generics.rsplit("::").nth(1);
    let short = ShortName(path).to_string();
    match module {
        Some(module) if !short.starts_with(&format!("{module}::")) => {
            Some(format!("{short} ({module})"))
        }
        _ => Some(short),
    }
}

#[derive(Default)]
struct NameField(String);

impl Visit for NameField {
    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "name" {
            self.0 = value.into();
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        if field.name() == "name" {
            self.0 = format!("{value:?}");
        }
    }
}
