use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::profile::{Frame, Name, Profile, Visit};

#[derive(Serialize)]
struct Event {
    #[serde(rename = "type")]
    kind: char,
    frame: u32,
    at: i64,
}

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
    pub markers: Vec<(i64, String)>,
    #[serde(default)]
    pub main_thread: Option<String>,
}

impl SpeedscopeExtras {
    fn add(&mut self, frame: &Frame, origin_ns: i64, is_unframed: bool) {
        let bounds = (
            frame.index as u32,
            frame.start_ns - origin_ns,
            frame.work_ns,
            frame.interval_ns,
        );
        self.frames.extend((!is_unframed).then_some(bounds));
        let samples = frame
            .counters
            .iter()
            .filter(|sample| sample.value.is_finite());
        self.counters.extend(
            samples.map(|sample| (sample.name.0, sample.time_ns - origin_ns, sample.value)),
        );
        self.markers.extend(
            frame
                .markers
                .iter()
                .map(|marker| (marker.time_ns - origin_ns, marker.text.clone())),
        );
    }
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let (origin_ns, mut threads) = (profile.origin_ns(), BTreeMap::<Name, Thread<'_>>::new());
    let mut extras = SpeedscopeExtras {
        main_thread: profile.main_thread_name(),
        ..SpeedscopeExtras::default()
    };
    profile
        .frames
        .iter()
        .for_each(|frame| extras.add(frame, origin_ns, profile.is_unframed));
    profile.walk(|visit| {
        let (span, kind, time_ns) = match visit {
            Visit::Frame(_) => return Ok(()),
            Visit::Open(span, _) => (span, 'O', span.start_ns),
            Visit::Close(span) => (span, 'C', span.end_ns()),
        };
        let name = &profile.names[span.thread];
        let thread = threads.entry(span.thread).or_insert(Thread {
            name,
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
        io::Result::Ok(())
    })?;
    let shared = json!({"frames": profile.names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()});
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"framelab","shared":{shared},"profiles":"#
    )?;
    serde_json::to_writer(&mut *out, &threads.values().collect::<Vec<_>>())?;
    out.write_all(br#","framelab":"#)?;
    serde_json::to_writer(&mut *out, &extras)?;
    out.write_all(b"}\n")
}
