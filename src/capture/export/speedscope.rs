use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::profile::{Name, Profile, Visit};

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

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let (origin_ns, mut threads) = (profile.origin_ns(), BTreeMap::<Name, Thread<'_>>::new());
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
        thread.events.push(Event { kind, frame: span.name.0, at: thread.end_value });
        io::Result::Ok(())
    })?;
    let shared = json!({"frames": profile.names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()});
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"framelab","shared":{shared},"profiles":"#
    )?;
    serde_json::to_writer(&mut *out, &threads.values().collect::<Vec<_>>())?;
    out.write_all(b"}\n")
}
