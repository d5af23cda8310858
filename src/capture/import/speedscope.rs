use serde::Deserialize;
use serde_json::value::RawValue;

use super::trace::{Edge, Thread, Trace};
use crate::capture::Capture;
use crate::capture::export::SpeedscopeExtras;
use crate::profile::stream::is_time;
use crate::profile::{Frame, Marker, Name, Sample};

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Scope>,
}

#[derive(Deserialize)]
struct Scope {
    name: String,
}

#[derive(Deserialize)]
struct Profile {
    name: String,
    unit: String,
    events: Option<Vec<Event>>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: char,
    frame: usize,
    at: f64,
}

fn possible(time_ns: i64) -> Option<i64> {
    is_time(time_ns).then_some(time_ns)
}

fn take_extras(extras: SpeedscopeExtras, names: &[Name], trace: &mut Trace) -> Option<()> {
    for thread in &mut trace.threads {
        thread.is_main = extras.main_thread.as_ref() == Some(&thread.label);
    }
    for (index, start_ns, work_ns, interval_ns) in extras.frames {
        [start_ns, work_ns]
            .into_iter()
            .chain(interval_ns)
            .try_for_each(|ns| possible(ns).map(drop))?;
        trace.frames.push(Frame {
            index: index.into(),
            start_ns,
            work_ns,
            interval_ns,
            ..Frame::default()
        });
    }
    for (name, time_ns, value) in extras.counters {
        trace.counters.push(Sample {
            name: *names.get(name as usize)?,
            time_ns: possible(time_ns)?,
            value,
        });
    }
    for (time_ns, text) in extras.markers {
        trace.markers.push(Marker {
            time_ns: possible(time_ns)?,
            text,
        });
    }
    Some(())
}

pub(super) fn read(
    shared: &RawValue,
    profiles: &RawValue,
    extras: Option<&RawValue>,
) -> Result<Capture, String> {
    let invalid = |error| format!("it is not a valid speedscope profile: {error}");
    let (mut trace, shared) = (
        Trace::default(),
        serde_json::from_str::<Shared>(shared.get()).map_err(invalid)?,
    );
    let scopes: Vec<_> = shared
        .frames
        .iter()
        .map(|scope| trace.names.intern(&scope.name))
        .collect();
    for Profile { name, unit, events } in
        serde_json::from_str::<Vec<Profile>>(profiles.get()).map_err(invalid)?
    {
        let power = ["nanoseconds", "microseconds", "milliseconds", "seconds"]
            .iter()
            .position(|known| *known == unit);
        let (Some(events), Some(power)) = (events, power) else {
            trace.leave_out("profiles that are sampled or do not measure time");
            continue;
        };
        let edge = |event: Event| {
            let time_ns = possible((event.at * 1000_f64.powi(power as i32)).round() as i64)?;
            Some(Edge {
                time_ns,
                ends: None,
                begins: (event.kind == 'O').then_some(*scopes.get(event.frame)?),
            })
        };
        let edges = events
            .into_iter()
            .map(edge)
            .collect::<Option<_>>()
            .ok_or("one of its events has an impossible time or an unknown frame")?;
        trace.threads.push(Thread {
            label: name,
            edges,
            ..Thread::default()
        });
    }
    if let Some(extras) = extras {
        take_extras(
            serde_json::from_str(extras.get()).map_err(invalid)?,
            &scopes,
            &mut trace,
        )
        .ok_or(
            "one of its frames, counters or markers has an impossible time or an unknown name",
        )?;
    }
    trace.finish()
}
