//! A capture as the chunks of a `.framelab` file.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Capture, CaptureInfo, Event, Run};
use crate::profile::stream::{MAX_DEPTH, is_time};
use crate::profile::{Frame, FunctionSample, Name, Names, Profile};
use crate::store::Writer;
use crate::store::chunks::{self, Tag};

/// The run so far. Its log and hashes replace those before it from the given positions on.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    pub log_from: usize,
    pub hashes_from: usize,
    pub run: Run,
}

impl Progress {
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let Run {
            settings,
            outcome,
            log,
            ..
        } = &mut self.run;
        let logged = log.iter_mut().filter_map(|entry| {
            if let Event::Set(_, value) = &mut entry.event {
                Some(value)
            } else {
                None
            }
        });
        settings
            .values_mut()
            .chain(outcome.settings.values_mut())
            .chain(logged)
            .for_each(|value| *value = value.shareable());
        chunks::write(out, chunks::RUN, &serde_json::to_vec(&self)?)
    }
}

pub(super) fn begin(capture: &Capture, out: &mut dyn Write) -> io::Result<Writer> {
    Writer::begin(out, &details(capture))
}

pub(super) fn details(capture: &Capture) -> CaptureInfo {
    let profile = &capture.profile;
    CaptureInfo {
        unframed: profile.is_unframed,
        main_thread: profile.main_thread_name(),
        ..capture.details.clone()
    }
}

pub(super) fn end(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    // The note may have changed since the file was begun.
    Writer::details(out, &details(capture))?;
    capture
        .boxes
        .iter()
        .try_for_each(|(frame, sets)| Writer::boxes(out, *frame, sets))?;
    capture
        .pictures
        .iter()
        .try_for_each(|picture| Writer::packed(out, chunks::PICTURE, &picture))?;
    Writer::end(out)
}

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = begin(capture, out)?;
    capture.run.clone().map_or(Ok(()), |run| {
        Progress {
            log_from: 0,
            hashes_from: 0,
            run,
        }
        .write(out)
    })?;
    writer.frames(
        out,
        &capture.profile.names,
        &Vec::from(capture.profile.frames.clone()),
    )?;
    end(capture, out)
}

pub(super) fn read(file: &[u8]) -> Result<Capture, String> {
    let mut capture = Capture::default();
    let is_whole = chunks::read(
        file,
        |_| true,
        |tag, content| take_chunk(&mut capture, tag, content).map_err(|error| error.to_string()),
    )?;
    capture.profile.is_unframed = capture.details.unframed;
    capture.profile.main_thread = capture
        .details
        .main_thread
        .as_ref()
        .and_then(|name| capture.profile.names.find(name));
    capture.unlink_abandoned_frames();
    capture.cut_off_unless(is_whole)
}

fn take_chunk(
    capture: &mut Capture,
    tag: Tag,
    content: &[u8],
) -> Result<(), Box<dyn std::error::Error>> {
    match tag {
        chunks::DETAILS => capture.details = serde_json::from_slice(content)?,
        chunks::NAMES => {
            for name in postcard::from_bytes::<Vec<&str>>(content)? {
                Names::intern_shared(&mut capture.profile.names, name);
            }
        }
        chunks::FRAMES => {
            // One at a time, so that a false count asks for no memory.
            let (count, mut rest) = postcard::take_from_bytes::<usize>(content)?;
            for _ in 0..count {
                let frame: Frame;
                (frame, rest) = postcard::take_from_bytes(rest)?;
                check(&frame, &capture.profile)
                    .ok_or_else(|| format!("frame {} is not consistent", frame.index))?;
                capture.profile.frames.push_back(Arc::new(frame));
            }
        }
        chunks::FUNCTIONS => {
            let (index, samples) = postcard::from_bytes(content)?;
            add_functions(&mut capture.profile, index, samples)
                .ok_or("a frame's samples are not consistent")?;
        }
        chunks::RUN => {
            let Progress {
                log_from,
                hashes_from,
                run: mut newer,
            } = serde_json::from_slice(content)?;
            let Run {
                mut log,
                mut hashes,
                ..
            } = capture.run.take().unwrap_or_default();
            log.truncate(log_from);
            log.append(&mut newer.log);
            hashes.truncate(hashes_from);
            hashes.append(&mut newer.hashes);
            capture.run = Some(Run {
                log,
                hashes,
                ..newer
            });
        }
        chunks::BOXES => capture
            .boxes
            .extend([postcard::from_bytes::<(u64, Arc<_>)>(content)?]),
        chunks::PICTURE => capture
            .pictures
            .extend([postcard::from_bytes::<(u64, Arc<[u8]>)>(content)?]),
        // A later release may add chunks that this one can do without.
        _ => {}
    }
    Ok(())
}

fn add_functions(profile: &mut Profile, index: u64, samples: Vec<FunctionSample>) -> Option<()> {
    let names = profile.names.iter().len();
    let holds = |sample: &FunctionSample| {
        (sample.function.0 as usize) < names
            && is_time(sample.start_ns)
            && is_time(sample.duration_ns)
    };
    if !samples.iter().all(holds) {
        return None;
    }
    let position = profile
        .frames
        .binary_search_by_key(&index, |frame| frame.index)
        .ok()?;
    Arc::make_mut(&mut profile.frames[position]).functions = samples;
    Some(())
}

/// Whether the frame can follow those of `profile`, and holds only what the rest assumes.
fn check(frame: &Frame, profile: &Profile) -> Option<()> {
    let is_name = |name: Name| (name.0 as usize) < profile.names.iter().len();
    let mut deepest = 0;
    let spans_hold = frame.spans.iter().all(|span| {
        let nests = span.depth <= std::mem::replace(&mut deepest, span.depth.saturating_add(1))
            && (span.depth as usize) < MAX_DEPTH;
        nests
            && is_name(span.name)
            && is_name(span.thread)
            && is_time(span.start_ns)
            && is_time(span.duration_ns)
    });
    let times_hold = [frame.start_ns, frame.work_ns]
        .into_iter()
        .chain(frame.interval_ns)
        .chain(frame.markers.iter().map(|marker| marker.time_ns))
        .all(is_time);
    let counters_hold = frame
        .counters
        .iter()
        .all(|sample| is_name(sample.name) && is_time(sample.time_ns));
    (spans_hold
        && times_hold
        && counters_hold
        && (profile.range().end..1 << 53).contains(&frame.index))
    .then_some(())
}
