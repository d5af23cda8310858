//! Reading captures, ours and other programs'. A file is recognised by its content.

mod chrome;
mod csv;
mod firefox;
mod folded;
mod json;
mod json_repair;
mod nesting;
mod puffin;
mod speedscope;
mod stacks;
mod trace;
mod unreadable;
mod v8;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub(crate) use self::puffin::{Packet, PuffinDecoder, PuffinError};
use super::long::LongFile;
use super::{Capture, FileError, native};
use crate::probe::NO_SCOPES;
use crate::spelling::suggestion;
use crate::store::{Completeness, MAX_CAPTURE_BYTES, UnpackLimit, chunks, read_bytes};

const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B];
const PUFFIN_MAGIC: &[u8] = b"PUF0";
/// How much of a file is read to tell whether it is a capture.
const PEEK_BYTES: u64 = 64 << 10;
/// A `.framelab` file of more than this is long, and its spans are left in it.
const LONG_FROM_BYTES: u64 = 32 << 20;
const MAX_LONG_BYTES: u64 = 64 << 30;
/// Cutting a capture into other frames holds its spans in memory twice.
const MAX_SPANS_TO_CUT: usize = 100_000_000;

impl Capture {
    /// Reads a `.framelab` file, or any of the other tools' files that docs/captures.md lists,
    /// gzipped or not. A long `.framelab` file stays open, and its
    /// [spans](crate::profile::Spans) are read when they are used.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let size_bytes = path.metadata().map_or(0, |metadata| metadata.len());
        if size_bytes > LONG_FROM_BYTES
            && peek(path).is_ok_and(|start| start.starts_with(chunks::MAGIC))
        {
            if size_bytes > MAX_LONG_BYTES {
                return Err(FileError::new(
                    path,
                    "it is larger than the limit of 64 GiB",
                ));
            }
            return Self::open_long(path);
        }
        let bytes = read_bytes(path, MAX_CAPTURE_BYTES)?;
        Self::from_bytes(&bytes).map_err(|cause| FileError::new(path, cause))
    }

    /// Opens a `.framelab` file, and leaves its spans in it.
    pub(super) fn open_long(path: &Path) -> Result<Self, FileError> {
        let unreadable = |error| FileError::new(path, format!("cannot read it: {error}"));
        let file = File::open(path).map_err(unreadable)?;
        let long = LongFile::new(path, file.try_clone().map_err(unreadable)?);
        let capture = native::read(file, Some(Arc::new(long)));
        capture
            .map(with_notices)
            .map_err(|cause| FileError::new(path, cause))
    }

    /// Reads a capture from memory, in any format that [`open`](Self::open) reads. The error says why it cannot.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if bytes.starts_with(GZIP_MAGIC) {
            read_by_content(&gunzip(bytes)?).map(with_notices)
        } else {
            read_by_content(bytes).map(with_notices)
        }
    }

    /// Whether a file begins as a capture does, and not as a preset.
    pub(crate) fn is_at(path: &Path) -> bool {
        if !path.is_file() {
            return false;
        }
        let Ok(start) = peek(path) else {
            return false;
        };

        let magics = [GZIP_MAGIC, PUFFIN_MAGIC, chunks::MAGIC];
        let is_binary = magics.iter().any(|magic| start.starts_with(magic));
        if is_binary || unreadable::how_to_convert(&start).is_some() {
            return true;
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&start);
        json::is_trace(&text) || csv::is_known(&text) || folded::is_folded(&text)
    }

    /// Cuts the capture into frames at each call of a scope, or at each marker of that text.
    pub fn frame_by(&mut self, name: &str) -> Result<(), String> {
        if self.profile.span_count() > MAX_SPANS_TO_CUT {
            return Err(
                "it has over 100 million calls, which are too many to cut anew; \
                        export a range of it first"
                    .into(),
            );
        }
        let framed = self.profile.framed_by(name);
        if let Some(damage) = self.profile.damage() {
            return Err(damage.into());
        }
        let Some(framed) = framed else {
            let scopes = self.profile.scope_stats();
            let hint = suggestion(name, scopes.iter().map(|scope| &scope.name));
            return Err(format!(
                "it has no scope or repeated marker `{name}`; {hint}"
            ));
        };
        self.profile = framed;
        self.pictures.clear();
        self.thumbnails.clear();
        self.boxes.clear();
        Ok(())
    }

    /// Why there is nothing to show, with what was left out.
    fn explain_emptiness(&self, cause: &str) -> String {
        let mut parts = vec![cause];
        parts.extend(self.notices.iter().map(String::as_str));
        parts.join("; ")
    }

    /// Adds a notice if the file was cut off, or fails if that left no frame.
    pub(super) fn note_completeness(&mut self, completeness: Completeness) -> Result<(), String> {
        if completeness == Completeness::Whole {
            return Ok(());
        }
        if self.profile.frames.is_empty() {
            return Err("it is cut off before its first complete frame".into());
        }
        self.notices
            .push("the file is cut off; all that is complete in it was read".into());
        Ok(())
    }
}

/// Reads the start of a file.
fn peek(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(PEEK_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// Unpacks a gzip stream, or as much as there is of one that is cut off.
fn gunzip(packed: &[u8]) -> Result<Vec<u8>, String> {
    let mut limit = UnpackLimit::for_size(packed.len());
    let mut unpacked = Vec::new();
    let outcome = flate2::bufread::MultiGzDecoder::new(packed)
        .take(limit.left_bytes + 1)
        .read_to_end(&mut unpacked);
    limit.spend(unpacked.len())?;

    if let Err(error) = outcome {
        let is_partly_readable =
            error.kind() == io::ErrorKind::UnexpectedEof && !unpacked.is_empty();
        if !is_partly_readable {
            return Err(format!("its gzip stream is damaged or cut off: {error}"));
        }
    }
    Ok(unpacked)
}

/// Adds notices of missing frames and scopes to a capture that has just been read.
fn with_notices(mut capture: Capture) -> Capture {
    if let Some(gaps) = capture.profile.account_for_gaps() {
        capture.notices.push(gaps);
    }
    noting_lack_of_scopes(capture)
}

/// Adds a notice to a capture of ours in which the probe saw no scope.
fn noting_lack_of_scopes(mut capture: Capture) -> Capture {
    let profile = &capture.profile;
    // Only our own recordings say which build made them, so a converted log of frame times does not.
    let is_from_probe = !capture.details.build.is_empty() && !profile.is_unframed;
    if is_from_probe && profile.frames.iter().all(|frame| frame.spans.is_empty()) {
        capture.notices.push(format!("its frames hold {NO_SCOPES}"));
    }
    capture
}

/// Picks the reader by how the bytes begin.
fn read_by_content(bytes: &[u8]) -> Result<Capture, String> {
    if bytes.starts_with(chunks::MAGIC) {
        return native::read(io::Cursor::new(bytes), None);
    }
    if let Some(frames) = bytes.strip_prefix(PUFFIN_MAGIC) {
        return puffin::read(frames);
    }

    if let Some(advice) = unreadable::how_to_convert(bytes) {
        return Err(advice.into());
    }

    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.trim().is_empty() {
        Err("it is empty".into())
    } else if json::is_trace(&text) {
        json::read(&text)
    } else if let Some(read) = csv::read(&text) {
        read
    } else if folded::is_folded(&text) {
        folded::read(&text)
    } else {
        Err(
            "it is not a capture: not .framelab, puffin, a Chrome trace, a sampled profile, or \
             the CSV of MangoHud, PresentMon or Tracy"
                .into(),
        )
    }
}
