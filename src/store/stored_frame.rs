//! A frame as `.framelab` 1 stores it. These fields, in this order, are the format, so the frame
//! in memory is free to change.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::profile::{Frame, Sample, Span};

/// Frames get an outline if they have this many spans on average. With fewer, the outline would be
/// much of the file, and leaving the spans out of memory would save little.
const MIN_SPANS_FOR_OUTLINE: usize = 64;

/// Whether a chunk of frames is worth an outline.
pub(crate) fn is_worth_outline(frames: &[Arc<Frame>]) -> bool {
    let span_count: usize = frames.iter().map(|frame| frame.spans.count()).sum();
    span_count >= frames.len() * MIN_SPANS_FOR_OUTLINE
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFrame<'a> {
    index: u64,
    start_ns: i64,
    work_ns: i64,
    interval_ns: Option<i64>,
    ticks: Option<Range<u64>>,
    spans: Cow<'a, [Span]>,
    counters: Cow<'a, [Sample]>,
    markers: Vec<StoredMarker<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredMarker<'a> {
    time_ns: i64,
    text: Cow<'a, str>,
}

/// What a long capture keeps in memory of a frame, whose spans stay in the next chunk of frames.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outline<'a> {
    /// The frame, without spans.
    pub frame: StoredFrame<'a>,
    pub span_count: u32,
    /// Where the whole frame begins in its chunk's content.
    pub offset_bytes: u32,
}

impl<'a> StoredFrame<'a> {
    pub(crate) fn of(frame: &'a Frame) -> Self {
        Self {
            spans: frame.spans.read(),
            ..Self::without_spans(frame)
        }
    }

    pub(crate) fn without_spans(frame: &'a Frame) -> Self {
        let mut markers = Vec::new();
        for marker in &frame.markers {
            markers.push(StoredMarker {
                time_ns: marker.time_ns,
                text: marker.text(),
            });
        }
        Self {
            index: frame.index,
            start_ns: frame.start_ns,
            work_ns: frame.work_ns,
            interval_ns: frame.interval_ns,
            ticks: frame.ticks.clone(),
            spans: Cow::Borrowed(&[]),
            counters: Cow::Borrowed(&frame.counters),
            markers,
        }
    }
}

#[cfg(feature = "workbench")]
impl From<StoredFrame<'_>> for Frame {
    /// The frame's samples and its calls' data are in a chunk of their own.
    fn from(stored: StoredFrame<'_>) -> Self {
        let mut markers = Vec::new();
        for marker in stored.markers {
            markers.push(crate::profile::Marker::from_stored(
                marker.time_ns,
                marker.text.into_owned(),
            ));
        }
        Self {
            index: stored.index,
            start_ns: stored.start_ns,
            work_ns: stored.work_ns,
            interval_ns: stored.interval_ns,
            ticks: stored.ticks,
            spans: stored.spans.into_owned().into(),
            counters: stored.counters.into_owned(),
            markers,
            span_data: Vec::new(),
            samples: Vec::new(),
        }
    }
}
