//! Reads speedscope's profiles, evented and sampled.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::stacks::StackBuilder;
use super::trace::{Edge, EdgeKind, MAX_FRAME_INDEX, Thread, Trace};
use crate::capture::Capture;
use crate::capture::export::SpeedscopeExtras;
use crate::profile::stream::is_time;
use crate::profile::{Call, Frame, Marker, Name, Origin, Sample, StackSample};

#[derive(Deserialize)]
struct Shared {
    /// speedscope calls a scope a frame, as in a stack frame.
    frames: Vec<Scope>,
}

#[derive(Deserialize)]
struct Scope {
    name: String,
    file: Option<String>,
    line: Option<i64>,
    /// Whose code it is, in our own export.
    #[serde(rename = "framelabOrigin")]
    origin: Option<Origin>,
}

/// One thread.
#[derive(Deserialize)]
struct Profile {
    name: String,
    unit: String,
    /// `None` in a sampled profile.
    events: Option<Vec<Event>>,
    /// For each sample, the position of each call's function, the outermost first.
    #[serde(default)]
    samples: Vec<Vec<usize>>,
    #[serde(default)]
    weights: Vec<f64>,
    /// When each sample was taken, in our own export.
    #[serde(default, rename = "framelabTimes")]
    times_ns: Vec<i64>,
    /// How many samples each stands for, in our own export.
    #[serde(default, rename = "framelabCounts")]
    counts: Vec<u64>,
}

#[derive(Deserialize)]
struct Event {
    /// `O` opens a span and `C` closes one.
    #[serde(rename = "type")]
    kind: char,
    /// The position of the span's scope.
    frame: usize,
    /// The time, in the profile's unit.
    at: f64,
}

/// Reads a file from its keys `shared`, `profiles` and, if it is our own export, `framelab`.
pub(super) fn read(
    shared: &RawValue,
    profiles: &RawValue,
    extras: Option<&RawValue>,
) -> Result<Capture, String> {
    let mut trace = Trace::default();
    let mut scopes = Vec::new();
    let mut calls = Vec::new();
    let mut stacks = StackBuilder::default();
    for scope in parse::<Shared>(shared)?.frames {
        scopes.push(trace.names.intern(&scope.name));
        calls.push(Call {
            function: stacks.function(&scope.name, scope.file.as_deref(), scope.origin),
            line: scope.line.unwrap_or(0).try_into().unwrap_or(0),
            is_inlined: false,
        });
    }

    let profiles = parse::<Vec<Profile>>(profiles)?;
    let is_timed = |profile: &Profile| unit_ns(&profile.unit).is_some();
    let has_timed_samples = profiles
        .iter()
        .any(|profile| is_timed(profile) && !profile.samples.is_empty());
    for profile in profiles {
        // Counts cannot be added to times.
        let only_counts = profile.unit == "none" && !has_timed_samples;
        if profile.events.is_none() && (is_timed(&profile) || only_counts) {
            add_samples(&profile, &calls, &mut stacks, &mut trace);
        } else {
            add_thread(profile, &scopes, &mut trace)?;
        }
    }
    if let Some(extras) = extras {
        add_extras(parse(extras)?, &scopes, &mut trace).ok_or(
            "one of its frames, counters or markers has an impossible time or an unknown name",
        )?;
    }
    trace.finish()
}

fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(raw.get())
        .map_err(|error| format!("it is not a valid speedscope profile: {error}"))
}

/// The length of a unit, if it is one of time.
fn unit_ns(unit: &str) -> Option<f64> {
    match unit {
        "nanoseconds" => Some(1.0),
        "microseconds" => Some(1e3),
        "milliseconds" => Some(1e6),
        "seconds" => Some(1e9),
        _ => None,
    }
}

fn checked_time(time_ns: i64) -> Option<i64> {
    if is_time(time_ns) {
        Some(time_ns)
    } else {
        None
    }
}

fn add_samples(profile: &Profile, calls: &[Call], stacks: &mut StackBuilder, trace: &mut Trace) {
    let thread = trace.names.intern(&profile.name);
    for (position, functions) in profile.samples.iter().enumerate() {
        let weight = profile.weights.get(position).copied().unwrap_or(1.0);
        let (duration_ns, count) = match unit_ns(&profile.unit) {
            Some(unit_ns) => {
                let count = profile.counts.get(position).copied().unwrap_or(1);
                ((weight * unit_ns).ceil() as i64, count)
            }
            None => (0, weight.round() as u64),
        };
        let sample_calls: Option<Vec<&Call>> = functions.iter().map(|&at| calls.get(at)).collect();
        let stack = sample_calls.and_then(|calls| stacks.stack(calls));
        let Some(stack) = stack.filter(|_| weight > 0.0 && count > 0) else {
            trace.leave_out("samples without a function or a weight");
            continue;
        };

        let time_ns = profile
            .times_ns
            .get(position)
            .copied()
            .and_then(checked_time);
        let sample = StackSample {
            stack,
            thread,
            scope: None,
            time_ns: time_ns.unwrap_or(0),
            duration_ns,
            count,
        };
        match time_ns {
            Some(_) => trace.samples.push(sample),
            None => trace.untimed_samples.push(sample),
        }
    }
}

fn add_thread(profile: Profile, scopes: &[Name], trace: &mut Trace) -> Result<(), String> {
    let (Some(events), Some(unit_ns)) = (profile.events, unit_ns(&profile.unit)) else {
        trace.leave_out("profiles that do not measure time");
        return Ok(());
    };

    let mut edges = Vec::with_capacity(events.len());
    for event in events {
        let edge = edge_of(&event, unit_ns, scopes)
            .ok_or("one of its events has an impossible time or an unknown frame")?;
        edges.push(edge);
    }
    trace.threads.push(Thread {
        label: profile.name,
        edges,
        ..Thread::default()
    });
    Ok(())
}

/// Returns `None` if the event's time is impossible or its scope unknown.
fn edge_of(event: &Event, unit_ns: f64, scopes: &[Name]) -> Option<Edge> {
    let time_ns = checked_time((event.at * unit_ns).round() as i64)?;
    let scope = *scopes.get(event.frame)?;
    let kind = match event.kind {
        'O' => EdgeKind::Begin(scope),
        _ => EdgeKind::End(None),
    };
    Some(Edge { time_ns, kind })
}

/// Adds the frames, counters and markers of our own export. Returns `None` if a time is impossible
/// or a name unknown.
fn add_extras(extras: SpeedscopeExtras, names: &[Name], trace: &mut Trace) -> Option<()> {
    for thread in &mut trace.threads {
        thread.is_main = extras.main_thread.as_ref() == Some(&thread.label);
    }
    for (index, start_ns, work_ns, interval_ns) in extras.frames {
        if !(is_time(start_ns) && is_time(work_ns) && interval_ns.is_none_or(is_time)) {
            return None;
        }
        trace.frames.push(Frame {
            index: index.min(MAX_FRAME_INDEX),
            start_ns,
            work_ns,
            interval_ns,
            ..Frame::default()
        });
    }
    for (name, time_ns, value) in extras.counters {
        trace.counters.push(Sample {
            name: *names.get(name as usize)?,
            time_ns: checked_time(time_ns)?,
            value,
        });
    }
    for (time_ns, text) in extras.markers {
        trace
            .markers
            .push(Marker::from_stored(checked_time(time_ns)?, text));
    }
    Some(())
}
