//! One frame of a profile, and the spans, counters and markers in it.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Marker, Name, Spans, StackSample};

/// An estimate of the memory that a marker or a call's data holds, with its text.
const TEXT_BYTES: usize = 64;

/// One call of a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The scope that was called.
    pub name: Name,
    /// The thread that ran the call.
    pub thread: Name,
    /// How many spans enclose this one.
    pub depth: u32,
    /// When the call began.
    pub start_ns: i64,
    /// How long the call took, including the spans inside it.
    pub duration_ns: i64,
    /// How much of the call its thread was not running, where a trace says so. It is not stored.
    #[serde(skip)]
    pub off_cpu_us: u32,
}

impl Span {
    /// When the call ended.
    pub fn end_ns(&self) -> i64 {
        self.start_ns + self.duration_ns
    }
}

/// The text that one call of a scope was given, as in `profile_scope!("load", path)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpanData {
    /// The thread that ran the call.
    pub thread: Name,
    /// When the call began.
    pub start_ns: i64,
    /// How long the call took. With its thread and its start, this tells it from the others.
    pub duration_ns: i64,
    /// The text.
    pub text: String,
}

/// A counter's value at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The counter that was read.
    pub name: Name,
    /// When the counter was read.
    pub time_ns: i64,
    /// The counter's value at that time.
    pub value: f64,
}

/// One picture's worth of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The frame's number in the run.
    pub index: u64,
    /// When the frame began.
    pub start_ns: i64,
    /// The frame's cost: ticks, `draw` and `render`, without any waiting.
    pub work_ns: i64,
    /// The time between presented frames, where that is known.
    pub interval_ns: Option<i64>,
    /// The ticks that the frame ran, if the game can be taken back to them.
    pub ticks: Option<Range<u64>>,
    /// The calls of scopes, thread by thread, each span before those inside it.
    pub spans: Spans,
    /// The values of counters that were read in the frame.
    pub counters: Vec<Sample>,
    /// The events that happened in the frame.
    pub markers: Vec<Marker>,
    /// The text of those calls that were given one.
    pub span_data: Vec<SpanData>,
    /// What a sampler saw running in the frame.
    pub samples: Vec<StackSample>,
}

impl Frame {
    /// The frame's cost in milliseconds.
    pub fn work_ms(&self) -> f64 {
        self.work_ns as f64 / 1e6
    }

    /// The frame with its spans in memory. If they are in a file, this is a copy, so that they
    /// are let go with it.
    pub fn with_spans(&self) -> Cow<'_, Self> {
        match self.spans.read() {
            Cow::Borrowed(_) => Cow::Borrowed(self),
            Cow::Owned(spans) => Cow::Owned(Self {
                spans: spans.into(),
                ..self.clone()
            }),
        }
    }

    /// About how much memory the frame holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.spans.held_bytes()
            + size_of_val(&self.counters[..])
            + size_of_val(&self.samples[..])
            + (self.markers.len() + self.span_data.len()) * TEXT_BYTES
    }
}
