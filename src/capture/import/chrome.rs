//! The events of a Chrome trace. Every field is kept as raw text until it is needed, because
//! producers write numbers as strings and leave fields out.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::trace::{Call, Edge, Thread, Trace};
use super::v8_samples;
use crate::capture::Capture;
use crate::capture::export::{FRAME_CATEGORY, MAIN_THREAD_METADATA};
use crate::profile::stream::MAX_TIME_NS;
use crate::profile::{Frame, Marker, Name, Sample, measures_row};

/// The instant event with which a browser begins a page's frame.
const BROWSER_FRAME: &str = "BeginMainThreadFrame";

type Field<'a> = Option<&'a RawValue>;
/// A process id and a thread id.
type ThreadId<'a> = (&'a str, &'a str);

#[derive(Deserialize)]
#[serde(expecting = "a trace event, which is an object")]
pub(super) struct Event<'a> {
    #[serde(borrow)]
    ph: Field<'a>,
    name: Field<'a>,
    cat: Field<'a>,
    ts: Field<'a>,
    dur: Field<'a>,
    /// The part of `dur` that the thread spent on the processor.
    tdur: Field<'a>,
    pid: Field<'a>,
    tid: Field<'a>,
    id: Field<'a>,
    id2: Field<'a>,
    args: Field<'a>,
}

/// One end of a `performance.measure`.
struct MeasureEdge<'a> {
    time_ns: i64,
    begins: bool,
    thread: ThreadId<'a>,
}

/// One thread's samples, still as text.
#[derive(Default)]
struct SampledThread<'a> {
    /// The thread, and when sampling began.
    start: Option<(ThreadId<'a>, i64)>,
    /// Each chunk's time and arguments.
    chunks: Vec<(i64, &'a str)>,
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
    threads: IndexMap<ThreadId<'a>, Thread, FxBuildHasher>,
    /// The samples of each counter, by its name and its process.
    counters: IndexMap<(String, &'a str), Vec<(i64, f64)>>,
    /// By process, id and name.
    measures: IndexMap<(&'a str, &'a str, Name), Vec<MeasureEdge<'a>>>,
    /// By process and the id of the profile.
    samples: FxHashMap<(&'a str, &'a str), SampledThread<'a>>,
    /// When each of a browser's threads began a frame.
    browser_frames: IndexMap<ThreadId<'a>, Vec<i64>>,
    /// The process of the page that DevTools was recording.
    page_process: Option<String>,
    timed_events: usize,
    far_off_events: usize,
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
    raw.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(raw)
}

fn text(field: Field<'_>) -> Cow<'_, str> {
    let unescaped = field
        .filter(|raw| raw.get().contains('\\'))
        .and_then(|raw| serde_json::from_str(raw.get()).ok());
    unescaped.map_or(Cow::Borrowed(bare(field)), Cow::Owned)
}

/// Microseconds as nanoseconds. The whole part stays exact, which an `f64` would not keep it.
fn nanoseconds(field: Field<'_>) -> Option<i128> {
    let digits = bare(field);
    let (whole, fraction) = digits.split_at(
        digits
            .bytes()
            .position(|byte| !byte.is_ascii_digit())
            .unwrap_or(digits.len()),
    );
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
    event
        .args
        .and_then(|raw| serde_json::from_str(raw.get()).ok())
        .unwrap_or_default()
}

/// `None` for a time of more than 70 years.
fn within_limit(ns: i128) -> Option<i64> {
    i64::try_from(ns)
        .ok()
        .filter(|ns| ns.unsigned_abs() < MAX_TIME_NS as u64 / 2)
}

fn thread_id<'a>(event: &Event<'a>) -> ThreadId<'a> {
    (bare(event.pid), bare(event.tid))
}

fn is_bevy(event: &Event<'_>) -> bool {
    bare(event.cat).starts_with("bevy_")
}

/// The raw text that an event's scope is named from.
fn scope_key<'a>(event: &Event<'a>) -> (&'a str, Option<&'a str>) {
    (bare(event.name), is_bevy(event).then(|| bare(event.args)))
}

/// Whether it is an end of a `performance.measure` or a `console.time`.
fn is_measure(event: &Event<'_>) -> bool {
    bare(event.cat)
        .split(',')
        .any(|category| ["blink.user_timing", "blink.console"].contains(&category))
}

impl<'a> Chrome<'a> {
    pub fn take(&mut self, event: &Event<'a>) {
        match bare(event.ph).as_bytes() {
            b"" => {}
            b"M" => self.take_metadata(event),
            &[phase @ (b'X' | b'B' | b'E' | b'C' | b'i' | b'I' | b'R')] => {
                self.take_timed(phase, event)
            }
            &[phase @ (b'b' | b'e')] if is_measure(event) => self.take_timed(phase, event),
            b"P" if matches!(bare(event.name), "Profile" | "ProfileChunk") => {
                self.take_timed(b'P', event)
            }
            b"b" | b"e" | b"n" | b"S" | b"T" | b"p" | b"F" => self.trace.leave_out("async events"),
            b"s" | b"t" | b"f" => self.trace.leave_out("flow events"),
            _ => self
                .trace
                .leave_out("events of other kinds, such as samples and objects"),
        }
    }

    fn take_timed(&mut self, phase: u8, event: &Event<'a>) {
        let Some(time_ns) = nanoseconds(event.ts) else {
            return self.trace.leave_out("events without a time or a duration");
        };
        let Some(time_ns) = within_limit(time_ns - *self.origin_ns.get_or_insert(time_ns)) else {
            self.far_off_events += 1;
            return self
                .trace
                .leave_out("events more than 70 years from the first");
        };
        self.timed_events += 1;
        match phase {
            b'X' => self.take_call(event, time_ns),
            b'B' => {
                let begins = Some(self.scope(event));
                self.thread(event).edges.push(Edge {
                    time_ns,
                    begins,
                    ends: None,
                });
            }
            b'E' => {
                let ends = self.scopes.get(&scope_key(event)).copied();
                self.thread(event).edges.push(Edge {
                    time_ns,
                    begins: None,
                    ends,
                });
            }
            b'b' | b'e' => {
                let key = (
                    bare(event.pid),
                    bare(event.id2.or(event.id)),
                    self.scope(event),
                );
                let edge = MeasureEdge {
                    time_ns,
                    begins: phase == b'b',
                    thread: thread_id(event),
                };
                self.measures.entry(key).or_default().push(edge);
            }
            b'C' => self.take_counter(event, time_ns),
            b'P' => self.take_samples(event, time_ns),
            _ if bare(event.cat) == FRAME_CATEGORY => match frame_of_mark(event, time_ns) {
                Some(frame) => self.trace.frames.push(frame),
                None => self.trace.leave_out("damaged marks of frames"),
            },
            _ => self.take_instant(event, time_ns),
        }
    }

    fn take_call(&mut self, event: &Event<'a>, start_ns: i64) {
        let Some(duration_ns) = nanoseconds(event.dur)
            .and_then(within_limit)
            .filter(|ns| *ns >= 0)
        else {
            return self.trace.leave_out("events without a time or a duration");
        };
        let cpu_ns = event
            .tdur
            .and_then(|tdur| nanoseconds(Some(tdur)))
            .unwrap_or(duration_ns.into());
        let off_cpu_us =
            ((i128::from(duration_ns) - cpu_ns.max(0)) / 1000).clamp(0, u32::MAX.into()) as u32;
        let name = self.scope(event);
        self.thread(event).calls.push(Call {
            start_ns,
            duration_ns,
            name,
            off_cpu_us,
        });
    }

    fn take_instant(&mut self, event: &Event<'a>, time_ns: i64) {
        match bare(event.name) {
            BROWSER_FRAME => self
                .browser_frames
                .entry(thread_id(event))
                .or_default()
                .push(time_ns),
            "TracingStartedInBrowser" => {
                let data = arguments(event).swap_remove("data").unwrap_or_default();
                let page = data["frames"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .find(|frame| frame["parent"].is_null());
                self.page_process = page.map(|frame| frame["processId"].to_string());
            }
            _ => {}
        }
        self.trace.markers.push(Marker {
            time_ns,
            text: text(event.name).into(),
        });
    }

    fn take_samples(&mut self, event: &Event<'a>, time_ns: i64) {
        let sampled = self
            .samples
            .entry((bare(event.pid), bare(event.id)))
            .or_default();
        if bare(event.name) == "Profile" {
            sampled.start = Some((thread_id(event), time_ns));
        } else {
            sampled.chunks.push((time_ns, bare(event.args)));
        }
    }

    fn thread(&mut self, event: &Event<'a>) -> &mut Thread {
        self.threads.entry(thread_id(event)).or_default()
    }

    fn scope(&mut self, event: &Event<'a>) -> Name {
        *self.scopes.entry(scope_key(event)).or_insert_with(|| {
            let name = if is_bevy(event) {
                bevy_name(event).into()
            } else {
                text(event.name)
            };
            // A `tracing` span is named `name: fields`, even when it has none.
            let name = name.strip_suffix(": ").unwrap_or(&name);
            let scope = self
                .trace
                .names
                .intern(if name.is_empty() { "(unnamed)" } else { name });
            if name == "update" && bare(event.cat).starts_with("bevy_app") {
                self.frame_scope = Some(scope);
            }
            scope
        })
    }

    fn take_metadata(&mut self, event: &Event<'a>) {
        let Some(Value::String(name)) = arguments(event).swap_remove("name") else {
            return;
        };
        match bare(event.name) {
            "thread_name" => self.thread(event).label = name,
            MAIN_THREAD_METADATA => self.thread(event).is_main = true,
            "process_name" => drop(self.processes.insert(bare(event.pid), name)),
            _ => {}
        }
    }

    fn take_counter(&mut self, event: &Event<'a>, time_ns: i64) {
        let (series, id) = (
            arguments(event),
            event
                .id
                .map_or(String::new(), |id| format!("[{}]", bare(Some(id)))),
        );
        for (key, value) in &series {
            let Some(value) = value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .filter(|value| value.is_finite())
            else {
                self.trace.leave_out("counter values that are not numbers");
                continue;
            };
            let key = if series.len() == 1 && key == "value" {
                String::new()
            } else {
                format!(".{key}")
            };
            let name = format!("{}{id}{key}", text(event.name));
            self.counters
                .entry((name, bare(event.pid)))
                .or_default()
                .push((time_ns, value));
        }
    }

    fn process_name(&self, process: &'a str) -> &str {
        self.processes.get(process).map_or(process, String::as_str)
    }

    /// A counter that several processes have is a counter for each.
    fn name_counters(&mut self) {
        let counters = std::mem::take(&mut self.counters);
        let mut processes_with = FxHashMap::<&str, usize>::default();
        for (name, _) in counters.keys() {
            *processes_with.entry(name).or_default() += 1;
        }
        for ((name, process), values) in &counters {
            let label = match (processes_with[name.as_str()], self.processes.get(process)) {
                (1, _) => name.clone(),
                (_, Some(process_name)) => format!("{name} ({process_name} {process})"),
                (_, None) => format!("{name} (process {process})"),
            };
            let name = self.trace.names.intern(&label);
            self.trace
                .counters
                .extend(values.iter().map(|&(time_ns, value)| Sample {
                    name,
                    time_ns,
                    value,
                }));
        }
    }

    fn pair_measures(&mut self) -> IndexMap<ThreadId<'a>, Vec<Call>> {
        let mut calls = IndexMap::<ThreadId<'a>, Vec<Call>>::new();
        for ((_, _, name), mut edges) in std::mem::take(&mut self.measures) {
            edges.sort_by_key(|edge| edge.time_ns);
            let mut open = Vec::new();
            for edge in edges {
                if edge.begins {
                    open.push(edge);
                } else if let Some(MeasureEdge {
                    time_ns: start_ns,
                    thread,
                    ..
                }) = open.pop()
                {
                    let call = Call {
                        start_ns,
                        duration_ns: edge.time_ns - start_ns,
                        name,
                        off_cpu_us: 0,
                    };
                    calls.entry(thread).or_default().push(call);
                } else {
                    self.trace.leave_out("ends of spans that never began");
                }
            }
            for _ in open {
                self.trace.leave_out("spans that never ended");
            }
        }
        calls
    }

    /// The thread of the page that was recorded, or else the one that began the most frames.
    fn page_thread(&self) -> Option<ThreadId<'a>> {
        let is_page = |process: &str| self.page_process.as_deref() == Some(process);
        let busiest = self
            .browser_frames
            .iter()
            .max_by_key(|((process, _), marks)| (is_page(process), marks.len()));
        busiest.map(|(thread, _)| *thread)
    }

    fn read_samples(&mut self, page_thread: Option<ThreadId<'a>>) {
        for (_, mut sampled) in std::mem::take(&mut self.samples) {
            match sampled.start {
                Some((thread, start_ns)) if Some(thread) == page_thread => {
                    sampled.chunks.sort_by_key(|&(time_ns, _)| time_ns);
                    let chunks = sampled.chunks.iter().map(|&(_, arguments)| arguments);
                    self.trace.functions.extend(v8_samples::read(
                        start_ns,
                        chunks,
                        &mut self.trace.names,
                    ));
                }
                _ => self
                    .trace
                    .leave_out("sampled profiles of threads that run no frames"),
            }
        }
    }

    fn label_threads(&mut self) {
        let mut measures = self.pair_measures();
        for thread in measures.keys() {
            self.threads.entry(*thread).or_default();
        }
        let mut threads = std::mem::take(&mut self.threads);
        threads.retain(|id, thread| !thread.is_empty() || measures.contains_key(id));
        let has_one_process = threads
            .keys()
            .map(|(process, _)| process)
            .collect::<indexmap::IndexSet<_>>()
            .len()
            <= 1;
        // Of several threads of one name, the first keeps it.
        threads.sort_by_key(|_, thread| !thread.is_main);
        for ((process, id), mut thread) in threads {
            if thread.label.is_empty() {
                thread.label = format!("thread {id}").trim().into();
            }
            if !has_one_process {
                thread.label = format!("{}: {}", self.process_name(process), thread.label);
            }
            let calls = measures.swap_remove(&(process, id)).unwrap_or_default();
            let row = Thread {
                label: measures_row(&thread.label),
                calls,
                ..Thread::default()
            };
            self.trace.threads.extend([thread, row]);
        }
    }

    pub fn finish(mut self, is_whole: bool) -> Result<Capture, String> {
        if self.far_off_events > 0 && self.far_off_events >= self.timed_events {
            return Err("its times are more than 70 years apart".into());
        }
        let page_thread = self.page_thread();
        if let Some(thread) = page_thread {
            self.threads.entry(thread).or_default().is_main = true;
            self.trace.frame_marks_ns =
                self.browser_frames.swap_remove(&thread).unwrap_or_default();
        }
        self.read_samples(page_thread);
        self.name_counters();
        self.label_threads();
        // Our own mark goes before its frame, so the last of a cut file has only a part after it.
        let has_partial_frame = !is_whole && !self.trace.frames.is_empty();
        let mut capture = self.trace.finish()?;
        if has_partial_frame {
            capture.profile.frames.pop_back();
        }
        if let Some(scope) = self.frame_scope
            && let Some(framed) = capture.profile.framed_by(&capture.profile.names[scope])
        {
            capture.profile = framed;
        }
        Ok(capture)
    }
}

fn frame_of_mark(event: &Event<'_>, start_ns: i64) -> Option<Frame> {
    let mark: FrameMark = serde_json::from_str(bare(event.args)).ok()?;
    let interval_ns = match mark.interval_ns {
        Some(ns) => Some(within_limit(ns.into())?),
        None => None,
    };
    let work_ns = within_limit(mark.work_ns.into())?;
    Some(Frame {
        index: mark.index.into(),
        start_ns,
        work_ns,
        interval_ns,
        ..Frame::default()
    })
}

/// Bevy calls every system's span `system` and every parallel query's `par_for_each`, and tells
/// them apart by fields. Those arrive in the span's name, as `system: name="game::spawn"`, or
/// else among its arguments.
fn bevy_name(event: &Event<'_>) -> String {
    let name = text(event.name);
    let (kind, fields) = name.split_once(": ").unwrap_or((&name, ""));
    let mut fields = fields.to_owned();
    if fields.is_empty() {
        let mut written = Vec::new();
        for (key, value) in arguments(event) {
            if let ("name" | "query" | "filter", Value::String(value)) = (key.as_str(), value) {
                written.push(format!("{key}={value}"));
            }
        }
        fields = written.join(" ");
    }
    match fields
        .strip_prefix("name=")
        .map(|name| name.trim_matches('"'))
    {
        Some(system) if kind == "system" => system.into(),
        Some(name) => format!("{kind} {name}"),
        None if fields.is_empty() => kind.into(),
        None => format!("{kind} {fields}"),
    }
}
