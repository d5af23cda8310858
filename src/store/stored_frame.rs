//! A frame as `.framelab` 1 stores it. These fields, in this order, are the format, so the frame
//! in memory is free to change.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::profile::{Frame, Sample, Span};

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

impl<'a> From<&'a Frame> for StoredFrame<'a> {
    fn from(frame: &'a Frame) -> Self {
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
            spans: Cow::Borrowed(&frame.spans),
            counters: Cow::Borrowed(&frame.counters),
            markers,
        }
    }
}

#[cfg(feature = "workbench")]
impl From<StoredFrame<'_>> for Frame {
    /// The frame's function samples are in a chunk of their own.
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
            spans: stored.spans.into_owned(),
            counters: stored.counters.into_owned(),
            markers,
            functions: Vec::new(),
        }
    }
}
