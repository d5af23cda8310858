//! The writer thread's end of a link.

use std::net::{Shutdown, TcpStream};

use super::Outbox;
use crate::link::{self, LinkError, ToViewer};
use crate::probe::batch::FinishedFrame;
use crate::profile::Names;
use crate::store::details::DetailsEncoder;
use crate::store::stored_frame::StoredFrame;

/// Frames are sent in messages of about this much memory.
const BATCH_BYTES: usize = 4 << 20;

pub(in crate::probe) struct Sender {
    stream: TcpStream,
    names_sent: usize,
    details: DetailsEncoder,
}

impl Sender {
    pub(in crate::probe) fn new(stream: TcpStream) -> Self {
        Self {
            stream,
            names_sent: 0,
            details: DetailsEncoder::for_link(),
        }
    }

    pub(in crate::probe) fn send(
        &mut self,
        names: &Names,
        frames: &[FinishedFrame],
        outbox: Outbox,
    ) -> Result<(), LinkError> {
        let mut first = 0;
        let mut bytes = 0;
        for (position, frame) in frames.iter().enumerate() {
            bytes += frame.bytes();
            if bytes > BATCH_BYTES || position + 1 == frames.len() {
                self.send_frames(names, &frames[first..=position])?;
                first = position + 1;
                bytes = 0;
            }
        }
        for message in outbox.into_messages() {
            self.send_or_explain(&message)?;
        }
        Ok(())
    }

    fn send_frames(&mut self, names: &Names, frames: &[FinishedFrame]) -> Result<(), LinkError> {
        let new_names = names.iter().skip(self.names_sent).map(str::to_owned);
        let message = ToViewer::Frames {
            new_names: new_names.collect(),
            details: self
                .details
                .encode(names, frames.iter().map(|finished| &*finished.frame)),
            frames: frames
                .iter()
                .map(|finished| StoredFrame::of(&finished.frame))
                .collect(),
        };
        if self.send_or_explain(&message)? {
            self.names_sent = names.iter().len();
        } else {
            // The workbench lacks the stacks that this message brought.
            self.details = DetailsEncoder::for_link();
        }
        Ok(())
    }

    /// Sends a message, or in place of one that is too large a word of that. Says which it did.
    fn send_or_explain(&mut self, message: &ToViewer<'_>) -> Result<bool, LinkError> {
        match link::send(&mut self.stream, message) {
            Ok(()) => Ok(true),
            Err(error @ LinkError::TooLarge { .. }) => {
                let trouble = ToViewer::Trouble(format!("The program left something out: {error}"));
                link::send(&mut self.stream, &trouble)?;
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }
}

impl Drop for Sender {
    /// The thread that reads requests has a handle too, so dropping this one closes nothing.
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
    }
}
