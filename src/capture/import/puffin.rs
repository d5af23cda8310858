//! puffin's frames, PFD1 to PFD4. Its own reader trusts every length in the file.

use std::io::{self, Read};
use std::sync::Arc;

use bincode::Options;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::main_thread::ThreadTally;
use crate::capture::Capture;
use crate::capture::export::StoredScope;
use crate::instrument::ThreadLabels;
use crate::profile::stream::{self, Label};
use crate::profile::{Frame, GAME_THREAD, Name, Names, Profile, Span};
use crate::store::Expansion;

/// No part of one frame is larger; a million scopes take 30 MB.
const MAX_PART_BYTES: u64 = 256 << 20;

/// Our own export gives a thread a small number for its start, where a program gives a time.
const OUR_THREAD_STARTS: std::ops::Range<i64> = 0..1 << 16;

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
    thread_start_ns: Option<i64>,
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
    /// The stand-in names of the scopes that were used before they were named.
    unnamed: FxHashMap<u32, Name>,
    /// The stand-ins whose names have come since, and which frames still use.
    named_late: FxHashMap<Name, Name>,
    threads: ThreadTally,
    /// Whether the frames are our own export, whose pace says nothing about a screen.
    is_ours: bool,
    /// The index of its first frame in the profile, and of the first that has no work or interval yet.
    first_index: Option<u64>,
    untimed_index: u64,
    /// What is added to the program's own indices, since one that restarts counts from zero again.
    index_offset: u64,
    bad_scopes: usize,
    bad_streams: usize,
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
    input
        .read_exact(&mut bytes)
        .map_or(Err(Fault::CutOff), |()| Ok(bytes))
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
    pub fn receive(
        input: &mut impl Read,
        expansion: &mut Expansion,
    ) -> Result<Option<Packet>, Fault> {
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
        let meta = if version >= 2 {
            take_sized(input)?
        } else {
            Vec::new()
        };
        let (length, [compression]) = (take(input)?, if version >= 3 { take(input)? } else { [2] });
        let streams = unpack(compression, take_part(input, length)?, expansion)?;
        Ok(Some(Packet {
            version,
            meta,
            streams,
            scopes: if version >= 4 {
                take_sized(input)?
            } else {
                vec![0]
            },
        }))
    }

    /// Appends the frame to `profile`. It has no work or interval until [`settle`](Self::settle) is called.
    pub fn decode(&mut self, packet: &Packet, profile: &mut Profile) -> Result<(), Fault> {
        let options = bincode::options().allow_trailing_bytes();
        let (own_index, threads): (u64, Vec<ThreadStream<'_>>) = match packet.version {
            1 => options.deserialize(&packet.streams)?,
            _ => (
                options.deserialize(&packet.meta)?,
                options.deserialize(&packet.streams)?,
            ),
        };
        for scope in options.deserialize::<Vec<StoredScope>>(&packet.scopes)? {
            let text = scope.scope_name.as_deref().unwrap_or(&scope.function_name);
            let name = Names::intern_shared(&mut profile.names, text);
            let Some(id) = scope.id else { continue };
            self.scopes.insert(id, name);
            if let Some(stand_in) = self.unnamed.remove(&id) {
                self.named_late.insert(stand_in, name);
            }
        }
        let spans = self.read_threads(&threads, packet.version >= 4, &mut profile.names);
        let Some(start_ns) = spans.iter().map(|span| span.start_ns).min() else {
            return Ok(());
        };
        let own_index = own_index.min(1 << 52);
        self.index_offset = self
            .index_offset
            .max(profile.range().end.saturating_sub(own_index));
        let index = (own_index + self.index_offset).min(profile.range().end.max(1 << 52));
        let frame = Frame {
            index,
            start_ns,
            spans,
            ..Frame::default()
        };
        self.first_index.get_or_insert(index);
        self.threads.add(&frame, &profile.names);
        profile.frames.push_back(Arc::new(frame));
        Ok(())
    }

    fn read_threads(
        &mut self,
        threads: &[ThreadStream<'_>],
        has_ids: bool,
        names: &mut Arc<Names>,
    ) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut labels = ThreadLabels::default();
        for thread in threads {
            self.is_ours |= thread.thread == GAME_THREAD
                && thread
                    .thread_start_ns
                    .is_some_and(|ns| OUR_THREAD_STARTS.contains(&ns));
            let first = spans.len();
            let label = Names::intern_shared(names, &labels.next(thread.thread));
            match stream::read(thread.stream, has_ids, label, &mut spans, |label| {
                self.name_of(label, names)
            }) {
                Ok(left_out) => self.bad_scopes += left_out,
                Err(_) => {
                    spans.truncate(first);
                    self.bad_streams += 1;
                }
            }
        }
        spans
    }

    fn name_of(&mut self, label: Label<'_>, names: &mut Arc<Names>) -> Name {
        match label {
            Label::Text(text) => Names::intern_shared(names, text),
            Label::Id(id) => match self.scopes.get(&id) {
                Some(&name) => name,
                None => *self.unnamed.entry(id).or_insert_with(|| {
                    Names::intern_shared(names, &format!("(unnamed scope {id})"))
                }),
            },
        }
    }

    /// Gives the new frames their work and interval, and mends the earlier ones if a name or the
    /// main thread has only now become known.
    pub fn settle(&mut self, profile: &mut Profile) {
        let Some(first_index) = self.first_index else {
            return;
        };
        let first = profile
            .frames
            .partition_point(|frame| frame.index < first_index);
        if !self.named_late.is_empty() {
            for frame in profile.frames.range_mut(first..) {
                for span in &mut Arc::make_mut(frame).spans {
                    span.name = self
                        .named_late
                        .get(&span.name)
                        .copied()
                        .unwrap_or(span.name);
                }
            }
            self.named_late.clear();
        }
        let Some(main) = self.threads.main_thread(&profile.names) else {
            return;
        };
        if profile.main_thread.replace(main) != Some(main) {
            self.untimed_index = first_index;
        }
        let untimed = profile
            .frames
            .partition_point(|frame| frame.index < self.untimed_index)
            .max(first);
        for position in untimed..profile.frames.len() {
            let previous = if position > first {
                Some(Arc::clone(&profile.frames[position - 1]))
            } else {
                None
            };
            self.time_frame(
                Arc::make_mut(&mut profile.frames[position]),
                previous.as_deref(),
                main,
            );
        }
        self.untimed_index = profile.range().end;
    }

    /// Other threads' scopes may have begun frames ago, or be on another clock, so only `main` counts.
    fn time_frame(&self, frame: &mut Frame, previous: Option<&Frame>, main: Name) {
        let start_of = |frame: &Frame| {
            frame
                .spans
                .iter()
                .find(|span| span.thread == main)
                .map(|span| span.start_ns)
        };
        let start_ns = start_of(frame);
        frame.start_ns = start_ns
            .or(previous.map(|previous| previous.start_ns))
            .unwrap_or(frame.start_ns);
        frame.work_ns = frame.busy_ns(main).min(stream::MAX_TIME_NS - 1);
        frame.interval_ns = None;
        if let Some(previous) = previous
            && previous.index + 1 == frame.index
            && let Some((previous_ns, start_ns)) = start_of(previous).zip(start_ns)
            && previous_ns <= start_ns
            && !self.is_ours
        {
            frame.interval_ns = Some(start_ns - previous_ns);
        }
    }

    /// What it has had to leave out.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.bad_scopes > 0 {
            notices.push(format!(
                "not shown: {} scopes with an impossible time or a negative length",
                self.bad_scopes
            ));
        }
        if self.bad_streams > 0 {
            notices.push(format!(
                "not shown: a thread's scopes in {} frames, which are damaged",
                self.bad_streams
            ));
        }
        if !self.unnamed.is_empty() {
            notices.push(format!(
                "{} scopes have no name, because the frame that named them is missing",
                self.unnamed.len()
            ));
        }
        notices
    }
}

pub(super) fn read(mut frames: &[u8]) -> Result<Capture, String> {
    let mut capture = Capture::default();
    let mut decoder = PuffinDecoder::default();
    let mut expansion = Expansion::of(frames.len());
    let mut read_all = || {
        while !frames.is_empty()
            && let Some(packet) = PuffinDecoder::receive(&mut frames, &mut expansion)?
        {
            decoder.decode(&packet, &mut capture.profile)?;
        }
        Ok(())
    };
    let outcome = read_all();
    decoder.settle(&mut capture.profile);
    capture.notices = decoder.notices();
    match outcome {
        Err(Fault::Damaged(cause)) => Err(format!(
            "it cannot be read after {} frames: {cause}",
            capture.profile.frames.len()
        )),
        Ok(()) if capture.profile.frames.is_empty() => {
            Err(capture.explain_emptiness("it holds no frames"))
        }
        outcome => capture.cut_off_unless(outcome.is_ok()),
    }
}
