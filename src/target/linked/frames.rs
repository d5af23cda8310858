//! Joins the frames of a program's runs into one capture.

use std::sync::Arc;

use crate::capture::is_consistent;
use crate::link::LinkError;
use crate::profile::{Frame, Marker, MarkerKind, Name, Names, Profile};
use crate::store::details::{Details, DetailsDecoder};
use crate::store::stored_frame::StoredFrame;

/// A program that makes up a name in every frame would take ever more memory and time.
const MAX_NAMES: usize = 100_000;

#[derive(Default)]
pub(super) struct FrameJoiner {
    /// The names so far, and no frames.
    capture: Profile,
    /// The capture's name for each of this run's, by its number.
    run_names: Vec<Name>,
    details: DetailsDecoder,
    next_index: u64,
    /// The index in the capture of this run's first frame.
    pub run_start: u64,
    /// What has happened since the last frame, which the next one is marked with.
    pending_markers: Vec<String>,
}

impl FrameJoiner {
    pub(super) fn names(&self) -> &Arc<Names> {
        &self.capture.names
    }

    pub(super) fn next_index(&self) -> u64 {
        self.next_index
    }

    pub(super) fn mark(&mut self, text: String) {
        self.pending_markers.push(text);
    }

    pub(super) fn begin_run(&mut self) {
        self.run_names.clear();
        self.run_start = self.next_index;
        if self.next_index > 0 {
            self.mark("the program started again".into());
        }
    }

    /// Gives frames the capture's names and indices, and checks them.
    pub(super) fn join(
        &mut self,
        new_names: &[String],
        stored_frames: Vec<StoredFrame<'_>>,
        details: Details,
    ) -> Result<Vec<Arc<Frame>>, LinkError> {
        if self.run_names.len() + new_names.len() > MAX_NAMES {
            return Err(LinkError::Damaged(format!(
                "there are more than {MAX_NAMES} names of scopes, threads and counters"
            )));
        }
        for name in new_names {
            self.run_names
                .push(Names::intern_shared(&mut self.capture.names, name));
        }

        let inconsistent = || LinkError::Damaged("a frame is not consistent".into());
        let rename = |name: Name| self.run_names.get(name.0 as usize).copied();
        let details = self
            .details
            .decode(details, &mut self.capture.names, rename);
        let mut details = details.ok_or_else(inconsistent)?.into_iter().peekable();

        let mut frames = Vec::new();
        for stored in stored_frames {
            let mut frame = Frame::from(stored);
            if let Some(details) = details.next_if(|details| details.index == frame.index) {
                frame.span_data = details.span_data;
                frame.samples = details.samples;
            }
            frame.index = self.next_index + frames.len() as u64;
            frame.ticks = None;
            if self.rename(&mut frame).is_none() || !is_consistent(&frame, &self.capture) {
                return Err(inconsistent());
            }
            for text in self.pending_markers.drain(..) {
                frame.markers.push(Marker {
                    time_ns: frame.start_ns,
                    kind: MarkerKind::Text(text),
                });
            }
            frames.push(Arc::new(frame));
        }
        self.next_index += frames.len() as u64;
        Ok(frames)
    }

    /// Returns `None` if the frame uses a name that has not been sent.
    fn rename(&self, frame: &mut Frame) -> Option<()> {
        let renamed = |name: Name| self.run_names.get(name.0 as usize).copied();
        for span in frame.spans.iter_mut() {
            span.name = renamed(span.name)?;
            span.thread = renamed(span.thread)?;
        }
        for sample in &mut frame.counters {
            sample.name = renamed(sample.name)?;
        }
        Some(())
    }
}
