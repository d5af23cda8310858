//! The events of a Chrome trace. Every field is kept as raw text until it is needed, because
//! producers write numbers as strings and leave fields out.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::trace::{Edge, Thread, Trace};
use crate::capture::Capture;
use crate::capture::export::FRAME_CATEGORY;
use crate::profile::stream::MAX_TIME_NS;
use crate::profile::{Frame, Marker, Name, Sample};

type Field<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
#[serde(expecting = "a trace event, which is an object")]
pub(super) struct Event<'a> {
    #[serde(borrow)]
    ph: Field<'a>,
    name: Field<'a>,
    cat: Field<'a>,
    ts: Field<'a>,
    dur: Field<'a>,
    pid: Field<'a>,
    tid: Field<'a>,
    id: Field<'a>,
    args: Field<'a>,
}

#[derive(Deserialize)]
struct FrameMark {
    index: u32,
    work_ns: u64,
    interval_ns: Option<u64>,
}

#[derive(Default)]
pub(super) struct Chrome<'a> {
    trace: Trace,
    /// By their raw text, so that each is unescaped once.
    scopes: FxHashMap<(&'a str, Option<&'a str>), Name>,
    /// By process and thread id.
    threads: IndexMap<(&'a str, &'a str), Thread, FxBuildHasher>,
    processes: FxHashMap<&'a str, String>,
    /// Epoch times overflow nanoseconds unless the first is taken off.
    origin_ns: Option<i128>,
    /// The scope that marks a frame, for a producer that we know.
    frame_scope: Option<Name>,
}

/// A number or a simple string, without its quotes.
fn bare(field: Field<'_>) -> &str {
    // Comparing with the dangling pointer of a literal "" is very slow on some processors.
    let raw = field.map_or(&" "[..0], RawValue::get);
    raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(raw)
}

fn text(field: Field<'_>) -> Cow<'_, str> {
    let unescaped = field.filter(|raw| raw.get().contains('\\')).and_then(|raw| serde_json::from_str(raw.get()).ok());
    unescaped.map_or(Cow::Borrowed(bare(field)), Cow::Owned)
}

/// Microseconds as nanoseconds. The whole part stays exact, which an `f64` would not keep it.
fn nanoseconds(field: Field<'_>) -> Option<i128> {
    let digits = bare(field);
    let (whole, fraction) =
        digits.split_at(digits.bytes().position(|byte| !byte.is_ascii_digit()).unwrap_or(digits.len()));
    let in_ns = |micros: &str| {
        micros
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|micros| micros.abs() < 1e20)
            .map(|micros| (micros * 1e3).round() as i128)
    };
    match whole.parse::<u64>() {
        Ok(micros) if fraction.is_empty() => Some(i128::from(micros) * 1000),
        Ok(micros) if !fraction.bytes().any(|byte| byte | 0x20 == b'e') => {
            Some(i128::from(micros) * 1000 + in_ns(fraction)?)
        }
        _ => in_ns(digits),
    }
}

fn arguments(event: &Event<'_>) -> IndexMap<String, Value> {
    event.args.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

fn within_limit(ns: i128) -> Result<i64, &'static str> {
    i64::try_from(ns)
        .ok()
        .filter(|ns| ns.unsigned_abs() < MAX_TIME_NS as u64 / 2)
        .ok_or("its times are more than 70 years apart")
}

impl<'a> Chrome<'a> {
    pub fn take(&mut self, event: &Event<'a>) -> Result<(), &'static str> {
        let phase = match bare(event.ph).as_bytes() {
            &[phase @ (b'X' | b'B' | b'E' | b'C' | b'i' | b'I' | b'R')] => phase,
            other => {
                match other {
                    b"" => {}
                    b"M" => self.take_metadata(event),
                    b"b" | b"e" | b"n" | b"S" | b"T" | b"p" | b"F" => self.trace.leave_out("async events"),
                    b"s" | b"t" | b"f" => self.trace.leave_out("flow events"),
                    _ => self.trace.leave_out("events of other kinds, such as samples and objects"),
                }
                return Ok(());
            }
        };
        let duration_ns = if phase == b'X' { nanoseconds(event.dur).filter(|ns| *ns >= 0) } else { Some(0) };
        let (Some(time_ns), Some(duration_ns)) = (nanoseconds(event.ts), duration_ns) else {
            self.trace.leave_out("events without a time or a duration");
            return Ok(());
        };
        let (time_ns, duration_ns) =
            (within_limit(time_ns - *self.origin_ns.get_or_insert(time_ns))?, within_limit(duration_ns)?);
        match phase {
            b'X' => {
                let name = self.scope(event);
                self.thread(event).calls.push((time_ns, duration_ns, name));
            }
            b'B' | b'E' => {
                let begins = (phase == b'B').then(|| self.scope(event));
                self.thread(event).edges.push(Edge { time_ns, begins });
            }
            b'C' => self.take_counter(event, time_ns),
            _ if bare(event.cat) == FRAME_CATEGORY => {
                let mark: FrameMark =
                    serde_json::from_str(bare(event.args)).map_err(|_| "a frame's mark is damaged")?;
                let (work_ns, interval_ns) = (
                    within_limit(mark.work_ns.into())?,
                    mark.interval_ns.map(|ns| within_limit(ns.into())).transpose()?,
                );
                self.trace.frames.push(Frame {
                    index: mark.index.into(),
                    start_ns: time_ns,
                    work_ns,
                    interval_ns,
                    ..Frame::default()
                });
            }
            _ => self.trace.markers.push(Marker { time_ns, text: text(event.name).into() }),
        }
        Ok(())
    }

    fn thread(&mut self, event: &Event<'a>) -> &mut Thread {
        self.threads.entry((bare(event.pid), bare(event.tid))).or_default()
    }

    fn scope(&mut self, event: &Event<'a>) -> Name {
        let is_bevy = bare(event.cat).starts_with("bevy_");
        let key = (bare(event.name), is_bevy.then(|| bare(event.args)));
        *self.scopes.entry(key).or_insert_with(|| {
            let name = if is_bevy { bevy_name(event).into() } else { text(event.name) };
            let scope = self.trace.names.intern(if name.is_empty() { "(unnamed)" } else { &name });
            if name == "update" && bare(event.cat).starts_with("bevy_app") {
                self.frame_scope = Some(scope);
            }
            scope
        })
    }

    fn take_metadata(&mut self, event: &Event<'a>) {
        let Some(Value::String(name)) = arguments(event).swap_remove("name") else { return };
        match bare(event.name) {
            "thread_name" => self.thread(event).label = name,
            "process_name" => drop(self.processes.insert(bare(event.pid), name)),
            _ => {}
        }
    }

    fn take_counter(&mut self, event: &Event<'_>, time_ns: i64) {
        let (series, id) = (arguments(event), event.id.map_or(String::new(), |id| format!("[{}]", bare(Some(id)))));
        for (key, value) in &series {
            let Some(value) =
                value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|value| value.is_finite())
            else {
                self.trace.leave_out("counter values that are not numbers");
                continue;
            };
            let key = if series.len() == 1 && key == "value" { String::new() } else { format!(".{key}") };
            let name = self.trace.names.intern(&format!("{}{id}{key}", text(event.name)));
            self.trace.counters.push(Sample { name, time_ns, value });
        }
    }

    pub fn finish(mut self, is_whole: bool) -> Result<Capture, String> {
        let used: Vec<_> =
            self.threads.into_iter().filter(|(_, thread)| thread.calls.len() + thread.edges.len() > 0).collect();
        let has_one_process = used.iter().all(|((process, _), _)| *process == used[0].0.0);
        for ((process, id), mut thread) in used {
            if thread.label.is_empty() {
                thread.label = format!("thread {id}").trim().into();
            }
            if !has_one_process {
                thread.label =
                    format!("{}: {}", self.processes.get(process).map_or(process, String::as_str), thread.label);
            }
            self.trace.threads.push(thread);
        }
        // Our own mark goes before its frame, so the last of a cut file has only a part after it.
        let has_partial_frame = !is_whole && !self.trace.frames.is_empty();
        let mut capture = self.trace.finish()?;
        capture.profile.frames.pop_back_if(|_| has_partial_frame);
        if let Some(framed) =
            self.frame_scope.and_then(|scope| capture.profile.framed_by(&capture.profile.names[scope]))
        {
            capture.profile = framed;
        }
        Ok(capture)
    }
}

/// Bevy calls every system's span `system`, and gives the system in a field. That arrives in
/// the span's name, as `system: name="game::spawn"`, or else among its arguments.
fn bevy_name(event: &Event<'_>) -> String {
    let (name, arguments) = (text(event.name), arguments(event));
    let (kind, fields) = name.split_once(": ").unwrap_or((&name, ""));
    match fields
        .strip_prefix("name=")
        .or(arguments.get("name").and_then(Value::as_str))
        .map(|name| name.trim_matches('"'))
    {
        Some(system) if kind == "system" => system.into(),
        Some(name) => format!("{kind} {name}"),
        None => kind.into(),
    }
}
