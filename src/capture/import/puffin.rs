//! puffin's frames, PFD1 to PFD4. Its own reader trusts every length in the file.

use std::io::{self, Read};
use std::sync::Arc;

use bincode::Options;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::capture::Capture;
use crate::capture::export::StoredScope;
use crate::instrument::ThreadLabels;
use crate::profile::stream::{self, Label};
use crate::profile::{Frame, GAME_THREAD, Name, Names, Profile, Span};
use crate::store::Expansion;

/// No part of one frame is larger; a million scopes take 30 MB.
const MAX_PART_BYTES: u64 = 256 << 20;

/// Why no frame could be read.
pub(crate) enum Fault {
    /// The data ended, or the connection did.
    CutOff,
    Damaged(String),
}

impl<T: ToString> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self::Damaged(cause.to_string())
    }
}

#[derive(Deserialize)]
struct ThreadStream<'a> {
    _thread_start_ns: Option<i64>,
    thread: &'a str,
    stream: &'a [u8],
    _scopes: usize,
    _depth: usize,
    _range_ns: (i64, i64),
}

/// Reads the frames of one run of one program, whose scope ids it remembers.
#[derive(Default)]
pub(crate) struct PuffinDecoder {
    scopes: FxHashMap<u32, Name>,
    /// The last frame's own index and start.
    last: Option<(u64, i64)>,
}

/// One frame, off the wire and unpacked.
pub(crate) struct Packet {
    version: u8,
    meta: Vec<u8>,
    streams: Vec<u8>,
    scopes: Vec<u8>,
}

fn take<const N: usize>(input: &mut impl Read) -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map_or(Err(Fault::CutOff), |()| Ok(bytes))
}

/// It grows with what arrives, so that a false length asks for no memory.
fn take_part(input: &mut impl Read, length: [u8; 4]) -> Result<Vec<u8>, Fault> {
    let (length, mut part) = (u64::from(u32::from_le_bytes(length)), Vec::new());
    if length > MAX_PART_BYTES {
        return Err("a frame claims an impossible size".into());
    }
    match input.take(length).read_to_end(&mut part) {
        Ok(read) if read as u64 == length => Ok(part),
        _ => Err(Fault::CutOff),
    }
}

fn take_sized(input: &mut impl Read) -> Result<Vec<u8>, Fault> {
    let length = take(input)?;
    take_part(input, length)
}

fn unpack(compression: u8, packed: Vec<u8>, expansion: &mut Expansion) -> Result<Vec<u8>, Fault> {
    let mut plain = Vec::new();
    match compression {
        0 => plain = packed,
        1 => {
            let (length, block) = lz4_flex::block::uncompressed_size(&packed)?;
            expansion.spend(length)?;
            plain = lz4_flex::decompress(block, length)?;
        }
        2 => {
            let decoder = zstd::Decoder::with_buffer(&packed[..])?;
            let length = io::copy(&mut decoder.take(expansion.left_bytes + 1), &mut plain)?;
            expansion.spend(length as usize)?;
        }
        _ => return Err("a frame is compressed in an unknown way".into()),
    }
    Ok(plain)
}

impl PuffinDecoder {
    /// Reads one frame's bytes; `None` at the mark that ends a file.
    pub fn receive(input: &mut impl Read, expansion: &mut Expansion) -> Result<Option<Packet>, Fault> {
        let version = match take(input)? {
            [0, 0, 0, 0] => return Ok(None),
            [b'P', b'F', b'D', version @ b'1'..=b'4'] => version - b'0',
            [b'P', b'F', b'D', newer @ b'5'..=b'9'] => {
                return Err(format!(
                    "a frame is in the newer format PFD{}, and this framelab reads PFD1 to PFD4",
                    char::from(newer)
                )
                .into());
            }
            _ => return Err("a frame does not begin with PFD1 to PFD4".into()),
        };
        let meta = if version >= 2 { take_sized(input)? } else { Vec::new() };
        let (length, [compression]) = (take(input)?, if version >= 3 { take(input)? } else { [2] });
        let streams = unpack(compression, take_part(input, length)?, expansion)?;
        Ok(Some(Packet { version, meta, streams, scopes: if version >= 4 { take_sized(input)? } else { vec![0] } }))
    }

    /// Appends the frame to `profile`.
    pub fn decode(&mut self, packet: &Packet, profile: &mut Profile) -> Result<(), Fault> {
        let (options, names) = (bincode::options().allow_trailing_bytes(), &mut profile.names);
        let (index, threads): (u64, Vec<ThreadStream<'_>>) = match packet.version {
            1 => options.deserialize(&packet.streams)?,
            _ => (options.deserialize(&packet.meta)?, options.deserialize(&packet.streams)?),
        };
        for scope in options.deserialize::<Vec<StoredScope>>(&packet.scopes)? {
            let name = Names::intern_shared(names, scope.scope_name.as_deref().unwrap_or(&scope.function_name));
            self.scopes.extend(scope.id.map(|id| (id, name)));
        }
        let (mut spans, mut busy_ns, mut game_ns) = (Vec::<Span>::new(), 0, None);
        let mut labels = ThreadLabels::default();
        for ThreadStream { thread, stream, .. } in threads {
            let (first, label) = (spans.len(), Names::intern_shared(names, &labels.next(thread)));
            stream::read(stream, packet.version >= 4, label, &mut spans, |label| match label {
                Label::Text(text) => Names::intern_shared(names, text),
                Label::Id(id) => self
                    .scopes
                    .get(&id)
                    .copied()
                    .unwrap_or_else(|| Names::intern_shared(names, &format!("(unnamed scope {id})"))),
            })?;
            let outermost = spans[first..].iter().filter(|span| span.depth == 0);
            let total_ns =
                outermost.fold(0, |total_ns, span| (total_ns + span.duration_ns).min(stream::MAX_TIME_NS - 1));
            (busy_ns, game_ns) = (busy_ns.max(total_ns), game_ns.or((thread == GAME_THREAD).then_some(total_ns)));
        }
        let Some(start_ns) = spans.iter().map(|span| span.start_ns).min() else { return Ok(()) };
        let follows = |&(last_index, last_ns): &(u64, i64)| {
            last_index.wrapping_add(1) == index && last_ns <= start_ns && game_ns.is_none()
        };
        let interval_ns = self.last.replace((index, start_ns)).filter(follows).map(|(_, last_ns)| start_ns - last_ns);
        // A program that restarts counts from zero again.
        let index = index.min(1 << 52).max(profile.range().end);
        profile.frames.push_back(Arc::new(Frame {
            index,
            start_ns,
            work_ns: game_ns.unwrap_or(busy_ns),
            interval_ns,
            spans,
            ..Frame::default()
        }));
        Ok(())
    }
}

pub(super) fn read(mut frames: &[u8]) -> Result<Capture, String> {
    let (mut capture, mut decoder, mut expansion) =
        (Capture::default(), PuffinDecoder::default(), Expansion::of(frames.len()));
    let mut read_all = || {
        while !frames.is_empty()
            && let Some(packet) = PuffinDecoder::receive(&mut frames, &mut expansion)?
        {
            decoder.decode(&packet, &mut capture.profile)?;
        }
        Ok(())
    };
    match read_all() {
        Err(Fault::Damaged(cause)) => {
            Err(format!("it cannot be read after {} frames: {cause}", capture.profile.frames.len()))
        }
        Ok(()) if capture.profile.frames.is_empty() => Err("it holds no frames".into()),
        outcome => capture.cut_off_unless(outcome.is_ok()),
    }
}
