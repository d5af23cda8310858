//! A capture as the chunks of a `.framelab` file.

use std::error::Error;
use std::io::{self, Read, Seek, Write};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::long::{FramePlace, FramesInFile, LongFile};
use super::{Capture, CaptureInfo, LogEvent, Run};
use crate::profile::stream::{MAX_DEPTH, is_time};
use crate::profile::{
    Call, Frame, Function, Name, Names, Origin, Profile, Span, Spans, Stack, StackSample,
};
use crate::store::Writer;
use crate::store::chunks::{self, Chunk, Reader, Tag};
use crate::store::details::DetailsDecoder;
use crate::store::stored_frame::{Outline, StoredFrame, is_worth_outline};

/// Frame indices stay below this, so that an `f64` holds each one exactly.
const FRAME_INDEX_LIMIT: u64 = 1 << 53;

/// The run so far. Its log and hashes replace those before it from the given positions on.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    pub log_from: usize,
    pub hashes_from: usize,
    pub run: Run,
}

impl Progress {
    /// Writes the run as a chunk, with every knob's value in the form that can be shared.
    pub(super) fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        for value in self.run.settings.values_mut() {
            *value = value.shareable();
        }
        for value in self.run.outcome.settings.values_mut() {
            *value = value.shareable();
        }
        for entry in &mut self.run.log {
            if let LogEvent::Set(_, value) = &mut entry.event {
                *value = value.shareable();
            }
        }
        chunks::write(out, chunks::RUN, &serde_json::to_vec(&self)?)
    }

    /// Joins this progress to the run that earlier chunks have given.
    fn apply_to(mut self, earlier: Run) -> Run {
        let mut log = earlier.log;
        log.truncate(self.log_from);
        log.append(&mut self.run.log);

        let mut hashes = earlier.hashes;
        hashes.truncate(self.hashes_from);
        let mut fields = earlier.fields;
        fields.keep_until(hashes.last().map(|&(tick, _)| tick));
        fields.append(self.run.fields);
        hashes.append(&mut self.run.hashes);

        Run {
            log,
            hashes,
            fields,
            ..self.run
        }
    }
}

/// The capture's info as a file holds it, with the fields that come from the profile filled in.
pub(super) fn stored_info(capture: &Capture) -> CaptureInfo {
    CaptureInfo {
        unframed: capture.profile.is_unframed,
        main_thread: capture.profile.main_thread_name(),
        ..capture.details.clone()
    }
}

/// Writes a whole file.
pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer::begin(out, &stored_info(capture))?;
    if let Some(run) = &capture.run {
        let whole_run = Progress {
            log_from: 0,
            hashes_from: 0,
            run: run.clone(),
        };
        whole_run.write(out)?;
    }
    let frames = Vec::from(capture.profile.frames.clone());
    writer.write_frames(out, &capture.profile.names, &frames)?;
    for (&frame, png) in &capture.thumbnails {
        Writer::write_thumbnail(out, frame, png)?;
    }
    write_end(capture, out)
}

/// Writes what follows the frames, and marks the file as whole.
pub(super) fn write_end(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    // The note may have changed since the file was begun.
    Writer::write_info(out, &stored_info(capture))?;
    for (&frame, sets) in &capture.boxes {
        Writer::write_boxes(out, frame, sets)?;
    }
    for (&frame, png) in &capture.pictures {
        Writer::write_picture(out, frame, png)?;
    }
    Writer::end(out)
}

/// Reads a file, or as much as is complete of one that is cut off. With `long`, which is the same
/// file, the spans are left there.
pub(super) fn read(file: impl Read + Seek, long: Option<Arc<LongFile>>) -> Result<Capture, String> {
    let mut capture = Capture::default();
    let mut reader = Reader::new(file)?;
    // The outlines of the next chunk of frames.
    let mut outlines = None;
    let mut details = DetailsDecoder::default();
    while let Some(chunk) = reader.next_chunk()? {
        // A trace without frames is one frame, which would be read over and over.
        let long = long.as_ref().filter(|_| !capture.details.unframed);
        let profile = &mut capture.profile;
        let added = match (chunk.tag(), long) {
            (chunks::OUTLINES, Some(_)) => {
                outlines = Some(reader.content(&chunk)?);
                Ok(())
            }
            (chunks::FRAMES, Some(file)) => match outlines.take() {
                Some(outlines) => add_outlines(profile, &outlines, file, chunk),
                None => {
                    add_and_leave_in_file(profile, &reader.passing_content(&chunk)?, file, chunk)
                }
            },
            (chunks::DETAILS, _) => add_details(profile, &reader.content(&chunk)?, &mut details),
            (tag, _) => add_chunk(&mut capture, tag, &reader.content(&chunk)?),
        };
        added.map_err(|error| chunk.damaged(error))?;
    }

    capture.profile.is_unframed = capture.details.unframed;
    if let Some(name) = &capture.details.main_thread {
        capture.profile.main_thread = capture.profile.names.find(name);
    }
    capture.unlink_abandoned_frames();
    capture.note_completeness(reader.completeness())?;
    Ok(capture)
}

fn add_chunk(capture: &mut Capture, tag: Tag, content: &[u8]) -> Result<(), Box<dyn Error>> {
    match tag {
        chunks::INFO => capture.details = serde_json::from_slice(content)?,
        chunks::NAMES => {
            for name in postcard::from_bytes::<Vec<&str>>(content)? {
                Names::intern_shared(&mut capture.profile.names, name);
            }
        }
        chunks::FRAMES => {
            add_frames(&mut capture.profile, content)?;
        }
        chunks::FUNCTIONS => add_functions(capture, content)?,
        chunks::RUN => {
            let progress: Progress = serde_json::from_slice(content)?;
            let earlier = capture.run.take().unwrap_or_default();
            capture.run = Some(progress.apply_to(earlier));
        }
        chunks::BOXES => {
            let (frame, sets) = postcard::from_bytes(content)?;
            capture.boxes.insert(frame, sets);
        }
        chunks::PICTURE => {
            let (frame, png) = postcard::from_bytes(content)?;
            capture.pictures.insert(frame, png);
        }
        chunks::THUMBNAIL => {
            let (frame, png) = postcard::from_bytes(content)?;
            capture.thumbnails.insert(frame, png);
        }
        // A later release may add chunks that this one can do without.
        _ => {}
    }
    Ok(())
}

/// Adds the frames of one chunk, and returns where each is in it.
fn add_frames(profile: &mut Profile, content: &[u8]) -> Result<Vec<FramePlace>, Box<dyn Error>> {
    // One at a time, so that a false count asks for no memory.
    let (count, mut rest) = postcard::take_from_bytes::<usize>(content)?;
    let mut places = Vec::new();
    for _ in 0..count {
        let (stored, after_frame) = postcard::take_from_bytes::<StoredFrame<'_>>(rest)?;
        let frame = Frame::from(stored);
        places.push(FramePlace {
            index: frame.index,
            offset_bytes: content.len() - rest.len(),
            span_count: frame.spans.count(),
        });
        add_frame(profile, frame)?;
        rest = after_frame;
    }
    Ok(places)
}

fn add_frame(profile: &mut Profile, frame: Frame) -> Result<(), Box<dyn Error>> {
    if !is_consistent(&frame, profile) {
        return Err(format!("frame {} is not consistent", frame.index).into());
    }
    profile.frames.push_back(Arc::new(frame));
    Ok(())
}

/// Adds the frames of `chunk` from their outlines, without reading it.
fn add_outlines(
    profile: &mut Profile,
    outlines: &[u8],
    file: &Arc<LongFile>,
    chunk: Chunk,
) -> Result<(), Box<dyn Error>> {
    let (count, mut rest) = postcard::take_from_bytes::<usize>(outlines)?;
    let mut places = Vec::new();
    for _ in 0..count {
        let (outline, after_outline) = postcard::take_from_bytes::<Outline<'_>>(rest)?;
        let frame = Frame::from(outline.frame);
        places.push(FramePlace {
            index: frame.index,
            offset_bytes: outline.offset_bytes as usize,
            span_count: outline.span_count as usize,
        });
        add_frame(profile, frame)?;
        rest = after_outline;
    }
    leave_in_file(profile, places, file, chunk);
    Ok(())
}

/// Adds the frames of a chunk that has no outlines, and lets go of their spans if they are many.
fn add_and_leave_in_file(
    profile: &mut Profile,
    content: &[u8],
    file: &Arc<LongFile>,
    chunk: Chunk,
) -> Result<(), Box<dyn Error>> {
    let first = profile.frames.len();
    let places = add_frames(profile, content)?;
    let added: Vec<_> = profile.frames.range(first..).cloned().collect();
    if is_worth_outline(&added) {
        drop(added);
        leave_in_file(profile, places, file, chunk);
    }
    Ok(())
}

/// Makes the last frames of `profile`, one for each of `places`, read their spans from `chunk`.
fn leave_in_file(
    profile: &mut Profile,
    places: Vec<FramePlace>,
    file: &Arc<LongFile>,
    chunk: Chunk,
) {
    let first = profile.frames.len() - places.len();
    let source = Arc::new(FramesInFile {
        file: Arc::clone(file),
        chunk,
        places,
        name_count: profile.names.iter().len(),
        damage: OnceLock::new(),
    });
    for (position, frame) in profile.frames.range_mut(first..).enumerate() {
        let count = source.places[position].span_count;
        Arc::make_mut(frame).spans = Spans::in_file(source.clone(), position, count);
    }
}

const INCONSISTENT_SAMPLES: &str = "a frame's samples are not consistent";

/// A frame that has already been read.
fn frame_mut(profile: &mut Profile, index: u64) -> Result<&mut Frame, &'static str> {
    let position = profile
        .frames
        .binary_search_by_key(&index, |frame| frame.index);
    let position = position.map_err(|_| INCONSISTENT_SAMPLES)?;
    Ok(Arc::make_mut(&mut profile.frames[position]))
}

fn add_details(
    profile: &mut Profile,
    content: &[u8],
    decoder: &mut DetailsDecoder,
) -> Result<(), Box<dyn Error>> {
    let name_count = profile.names.iter().len();
    let if_known = |name: Name| Some(name).filter(|name| (name.0 as usize) < name_count);
    let decoded = decoder.decode(postcard::from_bytes(content)?, &mut profile.names, if_known);
    for details in decoded.ok_or(INCONSISTENT_SAMPLES)? {
        let frame = frame_mut(profile, details.index)?;
        frame.span_data = details.span_data;
        frame.samples = details.samples;
    }
    Ok(())
}

/// Reads a `FUNC` chunk, whose samples are of the main thread and name one function each.
fn add_functions(capture: &mut Capture, content: &[u8]) -> Result<(), Box<dyn Error>> {
    let (index, stored): (u64, Vec<(Name, i64, i64)>) = postcard::from_bytes(content)?;
    let profile = &mut capture.profile;
    let main_thread = capture.details.main_thread.as_deref().unwrap_or("main");
    let thread = Names::intern_shared(&mut profile.names, main_thread);

    let mut samples = Vec::new();
    for (name, time_ns, duration_ns) in stored {
        if !is_known(name, &profile.names) || !is_time(time_ns) || !is_time(duration_ns) {
            return Err(INCONSISTENT_SAMPLES.into());
        }
        let function = Function {
            name: profile.names[name].into(),
            file: None,
            origin: Origin::Own,
            local_path: None,
        };
        let call = Call {
            function: Arc::new(function),
            line: 0,
            is_inlined: false,
        };
        samples.push(StackSample {
            stack: Stack::new(call, None),
            thread,
            scope: None,
            time_ns,
            duration_ns,
            count: 1,
        });
    }
    frame_mut(profile, index)?.samples = samples;
    Ok(())
}

/// Whether the frame can follow those of `profile`, and holds only what the rest of the program assumes.
pub(crate) fn is_consistent(frame: &Frame, profile: &Profile) -> bool {
    let is_in_order = (profile.range().end..FRAME_INDEX_LIMIT).contains(&frame.index);
    let are_times_valid = is_time(frame.start_ns)
        && is_time(frame.work_ns)
        && frame.interval_ns.is_none_or(is_time)
        && frame.markers.iter().all(|marker| is_time(marker.time_ns));
    let are_counters_valid = frame
        .counters
        .iter()
        .all(|sample| is_known(sample.name, &profile.names) && is_time(sample.time_ns));

    is_in_order
        && are_times_valid
        && are_counters_valid
        && are_spans_valid(&frame.spans, profile.names.iter().len())
}

/// Whether each span has known names and possible times, and is at most one deeper than the one before.
pub(super) fn are_spans_valid(spans: &[Span], name_count: usize) -> bool {
    let mut deepest_allowed = 0;
    for span in spans {
        let is_valid = span.depth <= deepest_allowed
            && (span.depth as usize) < MAX_DEPTH
            && (span.name.0 as usize) < name_count
            && (span.thread.0 as usize) < name_count
            && is_time(span.start_ns)
            && is_time(span.duration_ns);
        if !is_valid {
            return false;
        }
        deepest_allowed = span.depth + 1;
    }
    true
}

fn is_known(name: Name, names: &Names) -> bool {
    (name.0 as usize) < names.iter().len()
}
