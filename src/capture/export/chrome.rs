use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use serde_json::json;

use crate::profile::{Profile, Span, Visit};

/// The category of the instant events that mark where our frames begin.
pub(crate) const FRAME_CATEGORY: &str = "framelab.frame";

/// The name of the metadata event that says which thread runs the frames.
pub(crate) const MAIN_THREAD_METADATA: &str = "framelab.main_thread";

/// Nanoseconds as exact decimal microseconds.
struct Micros(i64);

impl fmt::Display for Micros {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let quoted: Vec<String> = profile
        .names
        .iter()
        .map(|name| json!(name).to_string())
        .collect();
    let threads: BTreeSet<_> = profile
        .frames
        .iter()
        .flat_map(|frame| &frame.spans)
        .map(|span| span.thread)
        .collect();
    let (origin_ns, main) = (
        profile.origin_ns(),
        threads.first().map_or(1, |thread| thread.0 + 1),
    );
    write!(
        out,
        r#"{{"displayTimeUnit":"ms","traceEvents":[{{"ph":"M","name":"process_name","cat":"__metadata","ts":0,"pid":1,"tid":{main},"args":{{"name":"framelab"}}}}"#
    )?;
    let mut event = |phase: char,
                     name: &str,
                     category: &str,
                     time_ns: i64,
                     thread: u32,
                     rest: fmt::Arguments<'_>| {
        write!(
            out,
            ",\n{{\"ph\":\"{phase}\",\"name\":{name},\"cat\":\"{category}\",\"ts\":{},\"pid\":1,\"tid\":{thread}{rest}}}",
            Micros(time_ns - origin_ns)
        )
    };
    for thread in threads {
        event(
            'M',
            "\"thread_name\"",
            "__metadata",
            origin_ns,
            thread.0 + 1,
            format_args!(r#","args":{{"name":{}}}"#, quoted[thread.0 as usize]),
        )?;
    }
    if let Some(thread) = profile.main_thread {
        let name = json!(MAIN_THREAD_METADATA).to_string();
        let arguments = format_args!(r#","args":{{"name":{}}}"#, quoted[thread.0 as usize]);
        event('M', &name, "__metadata", origin_ns, thread.0 + 1, arguments)?;
    }
    let mut latest_ns = vec![i64::MIN; quoted.len()];
    profile.walk(|visit| {
        let mut edge = |phase, span: &Span, time_ns: i64| {
            // Spans may overlap by a rounding error, and readers pair the ends in order of time.
            let latest_ns = &mut latest_ns[span.thread.0 as usize];
            let time_ns = time_ns.max(*latest_ns);
            *latest_ns = time_ns;
            event(
                phase,
                &quoted[span.name.0 as usize],
                "framelab",
                time_ns,
                span.thread.0 + 1,
                format_args!(r#","args":{{}}"#),
            )
        };
        let frame = match visit {
            Visit::Open(span, _) => return edge('B', span, span.start_ns),
            Visit::Close(span) => return edge('E', span, span.end_ns()),
            Visit::Frame(frame) => frame,
        };
        if !profile.is_unframed {
            let details = json!({"index": frame.index, "work_ns": frame.work_ns, "interval_ns": frame.interval_ns});
            event(
                'i',
                "\"frame\"",
                FRAME_CATEGORY,
                frame.start_ns,
                main,
                format_args!(r#","s":"t","args":{details}"#),
            )?;
        }
        for marker in &frame.markers {
            event(
                'i',
                &json!(marker.text).to_string(),
                "framelab",
                marker.time_ns,
                main,
                format_args!(r#","s":"p","args":{{}}"#),
            )?;
        }
        for sample in frame.counters.iter().filter(|sample| sample.value.is_finite()) {
            event(
                'C',
                &quoted[sample.name.0 as usize],
                "framelab",
                sample.time_ns,
                main,
                format_args!(r#","args":{{"value":{}}}"#, sample.value),
            )?;
        }
        Ok(())
    })?;
    out.write_all(b"\n]}\n")
}
