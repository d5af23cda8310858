//! Writes a profile as a Chrome trace.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use serde_json::json;

use crate::profile::{Frame, Name, Profile, Span, Visit};

/// The category of the instant events that mark where our frames begin.
pub(crate) const FRAME_CATEGORY: &str = "framelab.frame";

/// The name of the metadata event that says which thread runs the frames.
pub(crate) const MAIN_THREAD_METADATA: &str = "framelab.main_thread";

/// The category of spans, counters and markers.
const CATEGORY: &str = "framelab";

/// Prints nanoseconds as exact decimal microseconds.
struct Microseconds {
    ns: i64,
}

impl fmt::Display for Microseconds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{:03}", self.ns / 1000, self.ns % 1000)
    }
}

/// One event of the trace.
struct Event<'a> {
    phase: char,
    /// The name as a JSON string.
    quoted_name: &'a str,
    category: &'a str,
    time_ns: i64,
    thread_id: u32,
    /// The remaining fields, as JSON.
    other_fields: fmt::Arguments<'a>,
}

/// Writes the events of one profile.
struct TraceWriter<'a> {
    out: &'a mut dyn Write,
    /// Each of the profile's names as a JSON string.
    quoted_names: &'a [String],
    origin_ns: i64,
    /// The thread that frames, counters and markers are put on.
    first_thread_id: u32,
    /// For each thread, by its name's index, the time of the last begin or end written.
    latest_ns: Vec<i64>,
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let quoted_names: Vec<String> = profile.names.iter().map(quote).collect();
    let mut threads = BTreeSet::<Name>::new();
    for frame in &profile.frames {
        threads.extend(frame.with_spans().threads());
    }
    let mut writer = TraceWriter {
        out,
        quoted_names: &quoted_names,
        origin_ns: profile.origin_ns(),
        first_thread_id: threads.first().map_or(1, |&thread| thread_id(thread)),
        latest_ns: vec![i64::MIN; quoted_names.len()],
    };

    writer.begin()?;
    for thread in threads {
        writer.write_metadata("thread_name", thread)?;
    }
    if let Some(thread) = profile.main_thread {
        writer.write_metadata(MAIN_THREAD_METADATA, thread)?;
    }
    profile.walk(|visit| match visit {
        Visit::Open(span, _) => writer.write_edge('B', span, span.start_ns),
        Visit::Close(span) => writer.write_edge('E', span, span.end_ns()),
        Visit::Frame(frame) => {
            if !profile.is_unframed {
                writer.write_frame_mark(frame)?;
            }
            writer.write_markers(frame)?;
            writer.write_counters(frame)
        }
    })?;
    writer.end()
}

fn quote(text: &str) -> String {
    json!(text).to_string()
}

/// A thread's id in the trace. Ids count from 1.
fn thread_id(thread: Name) -> u32 {
    thread.0 + 1
}

impl<'a> TraceWriter<'a> {
    /// Opens the list of events with one that names the process, so that every other can begin with a comma.
    fn begin(&mut self) -> io::Result<()> {
        let thread_id = self.first_thread_id;
        self.out
            .write_all(br#"{"displayTimeUnit":"ms","traceEvents":["#)?;
        self.out
            .write_all(br#"{"ph":"M","name":"process_name","cat":"__metadata","ts":0,"#)?;
        write!(
            self.out,
            r#""pid":1,"tid":{thread_id},"args":{{"name":"framelab"}}}}"#
        )
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")
    }

    fn quoted(&self, name: Name) -> &'a str {
        &self.quoted_names[name.0 as usize]
    }

    fn write_event(&mut self, event: Event<'_>) -> io::Result<()> {
        let Event {
            phase,
            quoted_name,
            category,
            time_ns,
            thread_id,
            other_fields,
        } = event;
        let time = Microseconds {
            ns: time_ns - self.origin_ns,
        };
        write!(
            self.out,
            ",\n{{\"ph\":\"{phase}\",\"name\":{quoted_name},\"cat\":\"{category}\",\"ts\":{time},\
             \"pid\":1,\"tid\":{thread_id},{other_fields}}}"
        )
    }

    /// Writes a metadata event about a thread, with the thread's name as its argument.
    fn write_metadata(&mut self, kind: &str, thread: Name) -> io::Result<()> {
        let thread_name = self.quoted(thread);
        self.write_event(Event {
            phase: 'M',
            quoted_name: &quote(kind),
            category: "__metadata",
            time_ns: self.origin_ns,
            thread_id: thread_id(thread),
            other_fields: format_args!(r#""args":{{"name":{thread_name}}}"#),
        })
    }

    /// Writes the begin or the end of a span.
    fn write_edge(&mut self, phase: char, span: &Span, time_ns: i64) -> io::Result<()> {
        // Spans may overlap by a rounding error, and readers pair the ends in order of time.
        let latest_ns = &mut self.latest_ns[span.thread.0 as usize];
        let time_ns = time_ns.max(*latest_ns);
        *latest_ns = time_ns;

        self.write_event(Event {
            phase,
            quoted_name: self.quoted(span.name),
            category: CATEGORY,
            time_ns,
            thread_id: thread_id(span.thread),
            other_fields: format_args!(r#""args":{{}}"#),
        })
    }

    fn write_frame_mark(&mut self, frame: &Frame) -> io::Result<()> {
        let arguments = json!({"index": frame.index, "work_ns": frame.work_ns, "interval_ns": frame.interval_ns});
        self.write_event(Event {
            phase: 'i',
            quoted_name: "\"frame\"",
            category: FRAME_CATEGORY,
            time_ns: frame.start_ns,
            thread_id: self.first_thread_id,
            other_fields: format_args!(r#""s":"t","args":{arguments}"#),
        })
    }

    fn write_markers(&mut self, frame: &Frame) -> io::Result<()> {
        for marker in &frame.markers {
            self.write_event(Event {
                phase: 'i',
                quoted_name: &quote(&marker.text()),
                category: CATEGORY,
                time_ns: marker.time_ns,
                thread_id: self.first_thread_id,
                other_fields: format_args!(r#""s":"p","args":{{}}"#),
            })?;
        }
        Ok(())
    }

    fn write_counters(&mut self, frame: &Frame) -> io::Result<()> {
        for sample in &frame.counters {
            // JSON has no NaN and no infinity.
            if !sample.value.is_finite() {
                continue;
            }
            self.write_event(Event {
                phase: 'C',
                quoted_name: self.quoted(sample.name),
                category: CATEGORY,
                time_ns: sample.time_ns,
                thread_id: self.first_thread_id,
                other_fields: format_args!(r#""args":{{"value":{}}}"#, sample.value),
            })?;
        }
        Ok(())
    }
}
