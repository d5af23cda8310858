//! Reading captures, ours and other programs'. A file is recognised by its content.

mod chrome;
mod json;
mod main_thread;
mod puffin;
mod speedscope;
mod trace;
mod v8_samples;

use std::io::Read;
use std::path::Path;

pub(super) use self::puffin::{Fault, PuffinDecoder};
use super::{Capture, FileError, native};
use crate::spelling::suggestion;
use crate::store::{Expansion, MAX_CAPTURE_BYTES, chunks, read_bytes};

const GZIP: &[u8] = &[0x1F, 0x8B];
const PUFFIN: &[u8] = b"PUF0";

impl Capture {
    /// Reads a `.framelab` file, a puffin capture, a Chrome trace or an evented speedscope
    /// profile, gzipped or not.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::from_bytes(&read_bytes(path, MAX_CAPTURE_BYTES)?)
            .map_err(|cause| FileError::new(path, cause))
    }

    /// As [`open`](Self::open), from memory. The error is the cause.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(GZIP) {
            return read_plain(bytes);
        }
        let (mut expansion, mut plain) = (Expansion::of(bytes.len()), Vec::new());
        let outcome = flate2::bufread::MultiGzDecoder::new(bytes)
            .take(expansion.left_bytes + 1)
            .read_to_end(&mut plain);
        expansion.spend(plain.len())?;
        match outcome {
            Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof || plain.is_empty() => {
                Err(format!("its gzip stream is damaged or cut off: {error}"))
            }
            _ => read_plain(&plain),
        }
    }

    /// Whether a file begins as a capture does, and not as a preset.
    pub fn is_at(path: &Path) -> bool {
        let mut start = Vec::new();
        let is_read = path.is_file()
            && std::fs::File::open(path)
                .and_then(|file| file.take(4096).read_to_end(&mut start))
                .is_ok();
        is_read
            && ([GZIP, PUFFIN, chunks::MAGIC]
                .iter()
                .any(|magic| start.starts_with(magic))
                || json::is_trace(&encoding_rs::UTF_8.decode(&start).0))
    }

    /// Cuts it into frames at each call of a scope, or at each marker of that text.
    pub fn frame_by(&mut self, name: &str) -> Result<(), String> {
        let unknown = || {
            format!(
                "it has no scope or repeated marker `{name}`; {}",
                suggestion(
                    name,
                    self.profile.scope_stats().iter().map(|scope| &scope.name)
                )
            )
        };
        self.profile = self.profile.framed_by(name).ok_or_else(unknown)?;
        self.pictures.clear();
        self.boxes.clear();
        Ok(())
    }

    /// Why there is nothing to show, with what was left out.
    fn explain_emptiness(&self, cause: &str) -> String {
        let mut parts = vec![cause];
        parts.extend(self.notices.iter().map(String::as_str));
        parts.join("; ")
    }

    pub(super) fn cut_off_unless(mut self, is_whole: bool) -> Result<Self, String> {
        if !is_whole && self.profile.frames.is_empty() {
            return Err("it is cut off before its first complete frame".into());
        }
        self.notices.extend(
            (!is_whole).then(|| "the file is cut off; all that is complete in it was read".into()),
        );
        Ok(self)
    }
}

fn read_plain(bytes: &[u8]) -> Result<Capture, String> {
    let mut capture = read_by_content(bytes)?;
    let gaps = capture.profile.account_for_gaps();
    capture.notices.extend(gaps);
    if !capture.profile.is_unframed
        && capture
            .profile
            .frames
            .iter()
            .all(|frame| frame.spans.is_empty())
    {
        capture
            .notices
            .push(format!("its frames hold {}", crate::probe::NO_SCOPES));
    }
    Ok(capture)
}

fn read_by_content(bytes: &[u8]) -> Result<Capture, String> {
    if bytes.starts_with(chunks::MAGIC) {
        return native::read(bytes);
    } else if let Some(frames) = bytes.strip_prefix(PUFFIN) {
        return puffin::read(frames);
    }
    match encoding_rs::UTF_8.decode(bytes).0 {
        text if text.trim().is_empty() => Err("it is empty".into()),
        text if json::is_trace(&text) => json::read(&text),
        _ => Err("it is not a capture: not .framelab, puffin, Chrome trace or speedscope".into()),
    }
}
