//! Writes a profile in speedscope's format: an evented profile for each thread's scopes, and a
//! sampled one for its samples.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{self, Write};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::profile::{Function, Name, Profile, Visit};

/// The events are gathered by thread in memory.
const MOST_SPANS: usize = 50_000_000;

/// A span opens or closes.
#[derive(Serialize)]
struct Event {
    /// `O` opens and `C` closes.
    #[serde(rename = "type")]
    kind: char,
    /// The position of the scope's name. speedscope calls a scope a frame, as in a stack frame.
    frame: u32,
    /// The time in nanoseconds.
    at: i64,
}

/// What speedscope calls a profile.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Part<'a> {
    Evented(Thread<'a>),
    Sampled(SampledThread<'a>),
}

/// The samples of one thread.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SampledThread<'a> {
    name: &'a str,
    unit: &'static str,
    start_value: f64,
    end_value: f64,
    /// For each sample, the position of each call's function, the outermost first.
    samples: Vec<Vec<usize>>,
    weights: Vec<f64>,
    /// When each sample was taken. speedscope passes this over.
    #[serde(rename = "framelabTimes")]
    times_ns: Vec<i64>,
    /// How many samples each stands for. speedscope passes this over too.
    #[serde(rename = "framelabCounts")]
    counts: Vec<u64>,
}

/// The events of one thread.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Thread<'a> {
    name: &'a str,
    unit: &'static str,
    start_value: i64,
    end_value: i64,
    events: Vec<Event>,
}

/// What speedscope has no place for. It goes under the key `framelab`, which speedscope passes over.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SpeedscopeExtras {
    /// Each frame's index, start, work and interval.
    pub frames: Vec<(u64, i64, i64, Option<i64>)>,
    /// The position of a counter's name among the scopes, a time and a value.
    pub counters: Vec<(u32, i64, f64)>,
    /// Each marker's time and text.
    pub markers: Vec<(i64, String)>,
    #[serde(default)]
    pub main_thread: Option<String>,
}

impl SpeedscopeExtras {
    fn of(profile: &Profile, origin_ns: i64) -> Self {
        let mut extras = Self {
            main_thread: profile.main_thread_name(),
            ..Self::default()
        };
        for frame in &profile.frames {
            if !profile.is_unframed {
                let start_ns = frame.start_ns - origin_ns;
                extras
                    .frames
                    .push((frame.index, start_ns, frame.work_ns, frame.interval_ns));
            }
            for sample in &frame.counters {
                // JSON has no NaN and no infinity.
                if sample.value.is_finite() {
                    let time_ns = sample.time_ns - origin_ns;
                    extras.counters.push((sample.name.0, time_ns, sample.value));
                }
            }
            for marker in &frame.markers {
                let time_ns = marker.time_ns - origin_ns;
                extras.markers.push((time_ns, marker.text().into_owned()));
            }
        }
        extras
    }
}

/// The events of each thread, in the order of the threads' names in the profile.
fn threads_of(profile: &Profile, origin_ns: i64) -> Vec<Thread<'_>> {
    let mut threads = BTreeMap::<Name, Thread<'_>>::new();
    let Ok(()) = profile.walk::<Infallible>(|visit| {
        let (span, kind, time_ns) = match visit {
            Visit::Frame(_) => return Ok(()),
            Visit::Open(span, _) => (span, 'O', span.start_ns),
            Visit::Close(span) => (span, 'C', span.end_ns()),
        };
        let thread = threads.entry(span.thread).or_insert(Thread {
            name: &profile.names[span.thread],
            unit: "nanoseconds",
            start_value: 0,
            end_value: 0,
            events: Vec::new(),
        });

        // speedscope refuses a time that goes back.
        thread.end_value = thread.end_value.max(time_ns - origin_ns);
        thread.events.push(Event {
            kind,
            frame: span.name.0,
            at: thread.end_value,
        });
        Ok(())
    });
    threads.into_values().collect()
}

/// The samples of each thread. Their functions are added to `functions`, and are listed after the
/// profile's names.
fn sampled_threads_of<'a>(
    profile: &'a Profile,
    origin_ns: i64,
    functions: &mut IndexSet<&'a Function>,
) -> Vec<SampledThread<'a>> {
    let mut threads = BTreeMap::<Name, SampledThread<'_>>::new();
    for sample in profile.samples() {
        let thread = threads.entry(sample.thread).or_insert(SampledThread {
            name: &profile.names[sample.thread],
            unit: if sample.duration_ns > 0 {
                "nanoseconds"
            } else {
                "none"
            },
            start_value: 0.0,
            end_value: 0.0,
            samples: Vec::new(),
            weights: Vec::new(),
            times_ns: Vec::new(),
            counts: Vec::new(),
        });
        let mut positions = Vec::with_capacity(sample.stack.depth());
        for call in sample.stack.calls() {
            positions.push(profile.names.iter().len() + functions.insert_full(&call.function).0);
        }
        thread.samples.push(positions);
        thread.weights.push(sample.weight());
        thread.counts.push(sample.count);
        thread.end_value += sample.weight();
        thread.times_ns.push((sample.time_ns - origin_ns).max(0));
    }
    threads.into_values().collect()
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if profile.span_count() > MOST_SPANS {
        return Err(io::Error::other(
            "over 50 million calls are too many for speedscope; export a range",
        ));
    }
    let origin_ns = profile.origin_ns();
    let mut functions = IndexSet::new();
    let sampled_threads = sampled_threads_of(profile, origin_ns, &mut functions);
    let mut parts: Vec<Part<'_>> = sampled_threads.into_iter().map(Part::Sampled).collect();
    parts.extend(
        threads_of(profile, origin_ns)
            .into_iter()
            .map(Part::Evented),
    );

    let mut scopes: Vec<_> = profile
        .names
        .iter()
        .map(|name| json!({"name": name}))
        .collect();
    for function in functions {
        let mut scope = json!({"name": function.name, "framelabOrigin": function.origin});
        if let Some(file) = &function.file {
            scope["file"] = json!(file);
        }
        scopes.push(scope);
    }
    let shared = json!({"frames": scopes});

    out.write_all(br#"{"$schema":"https://www.speedscope.app/file-format-schema.json","#)?;
    write!(
        out,
        r#""exporter":"framelab","shared":{shared},"profiles":"#
    )?;
    serde_json::to_writer(&mut *out, &parts)?;
    out.write_all(br#","framelab":"#)?;
    serde_json::to_writer(&mut *out, &SpeedscopeExtras::of(profile, origin_ns))?;
    out.write_all(b"}\n")
}
