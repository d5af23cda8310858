//! Writes a profile in speedscope's evented format.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::profile::{Name, Profile, Visit};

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

/// The events of one thread, which speedscope calls a profile.

#[derive(Serialize)]
#[serde(tag = "type", rename = "evented", rename_all = "camelCase")]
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
    pub frames: Vec<(u32, i64, i64, Option<i64>)>,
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
                extras.frames.push((
                    frame.index as u32,
                    start_ns,
                    frame.work_ns,
                    frame.interval_ns,
                ));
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

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let origin_ns = profile.origin_ns();
    let scopes: Vec<_> = profile
        .names
        .iter()
        .map(|name| json!({"name": name}))
        .collect();
    let shared = json!({"frames": scopes});

    out.write_all(br#"{"$schema":"https://www.speedscope.app/file-format-schema.json","#)?;
    write!(
        out,
        r#""exporter":"framelab","shared":{shared},"profiles":"#
    )?;
    serde_json::to_writer(&mut *out, &threads_of(profile, origin_ns))?;
    out.write_all(br#","framelab":"#)?;
    serde_json::to_writer(&mut *out, &SpeedscopeExtras::of(profile, origin_ns))?;
    out.write_all(b"}\n")
}
