//! Writes a profile as CSV, with a row for each frame, call, counter and marker.

use std::io::{self, Write};

use serde::Serialize;

use crate::format::spreadsheet_text;
use crate::profile::{Name, Profile};

/// The titles of the fields of `Row`, in their order.
const HEADER: [&str; 9] = [
    "kind",
    "frame",
    "thread",
    "name",
    "depth",
    "start_ms",
    "duration_ms",
    "self_ms",
    "value",
];

/// One row. `None` leaves a cell empty.
#[derive(Default, Serialize)]
struct Row<'a> {
    kind: &'a str,
    frame: Option<u64>,
    thread: Option<&'a str>,
    name: Option<&'a str>,
    depth: Option<u32>,
    start_ms: f64,
    duration_ms: Option<f64>,
    self_ms: Option<f64>,
    /// A counter's value, or a frame's interval in milliseconds.
    value: Option<f64>,
}

fn to_ms(ns: i64) -> f64 {
    ns as f64 / 1e6
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    // Without the byte order mark, Excel would garble names that are not ASCII.
    out.write_all("\u{FEFF}".as_bytes())?;
    // The header is written by hand, so that a file without rows has one too.
    let mut writer = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    writer.write_record(HEADER)?;

    let origin_ns = profile.origin_ns();
    let names: Vec<String> = profile.names.iter().map(spreadsheet_text).collect();
    let text_of = |name: Name| names[name.0 as usize].as_str();

    for frame in &profile.frames {
        let frame = frame.with_spans();
        let index = if profile.is_unframed {
            None
        } else {
            Some(frame.index)
        };
        let row_at = |kind, time_ns: i64| Row {
            kind,
            frame: index,
            start_ms: to_ms(time_ns - origin_ns),
            ..Row::default()
        };

        if !profile.is_unframed {
            writer.serialize(Row {
                duration_ms: Some(to_ms(frame.work_ns)),
                value: frame.interval_ns.map(to_ms),
                ..row_at("frame", frame.start_ns)
            })?;
        }
        for (span, self_ns) in frame.spans.iter().zip(frame.self_times_ns()) {
            writer.serialize(Row {
                thread: Some(text_of(span.thread)),
                name: Some(text_of(span.name)),
                depth: Some(span.depth),
                duration_ms: Some(to_ms(span.duration_ns)),
                self_ms: Some(to_ms(self_ns)),
                ..row_at("scope", span.start_ns)
            })?;
        }
        for sample in &frame.counters {
            writer.serialize(Row {
                name: Some(text_of(sample.name)),
                value: Some(sample.value),
                ..row_at("counter", sample.time_ns)
            })?;
        }
        for marker in &frame.markers {
            writer.serialize(Row {
                name: Some(&spreadsheet_text(&marker.text())),
                ..row_at("marker", marker.time_ns)
            })?;
        }
    }
    writer.flush()
}
