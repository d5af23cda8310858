//! Reads puffin's frames, PFD1 to PFD4. Its own reader trusts every length in the file.

mod decoder;
mod main_thread;
mod packet;

pub(crate) use decoder::PuffinDecoder;
pub(crate) use packet::Packet;

use crate::capture::Capture;
use crate::profile::Profile;
use crate::store::{Completeness, UnpackLimit};

/// Why no frame could be read.
pub(crate) enum PuffinError {
    /// The data ended, or the connection did.
    CutOff,
    /// The data is not a frame, for this reason.
    Damaged(String),
}

impl<T: ToString> From<T> for PuffinError {
    fn from(cause: T) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// Reads a `.puffin` file from the bytes after its magic number.
pub(super) fn read(bytes: &[u8]) -> Result<Capture, String> {
    let mut capture = Capture::default();
    let mut decoder = PuffinDecoder::default();
    let outcome = decode_all(bytes, &mut decoder, &mut capture.profile);
    decoder.finish_frames(&mut capture.profile);
    capture.notices = decoder.notices();

    let frames = capture.profile.frames.len();
    let completeness = match outcome {
        Ok(()) if frames == 0 => return Err(capture.explain_emptiness("it holds no frames")),
        Ok(()) => Completeness::Whole,
        Err(PuffinError::CutOff) => Completeness::CutOff,
        Err(PuffinError::Damaged(cause)) => {
            return Err(format!("it cannot be read after {frames} frames: {cause}"));
        }
    };
    capture.note_completeness(completeness)?;
    Ok(capture)
}

/// Decodes frames into `profile` until the bytes end or one cannot be read.
fn decode_all(
    mut bytes: &[u8],
    decoder: &mut PuffinDecoder,
    profile: &mut Profile,
) -> Result<(), PuffinError> {
    let mut limit = UnpackLimit::for_size(bytes.len());
    while !bytes.is_empty() {
        let Some(packet) = Packet::read(&mut bytes, &mut limit)? else {
            break;
        };
        decoder.decode(&packet, profile)?;
    }
    Ok(())
}
