//! The probe's own thread: parcels to frames, and frames to a file.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use super::flight::Flight;
use super::{Link, Parcel};
use crate::instrument::Inbox;
use crate::profile::{Frame, GAME_THREAD, Marker, Names, Recorder};
use crate::store::{Appender, CaptureInfo, FileError, Output, Writer};

/// It looks for work by itself, because waking it would cost the game a system call.
const PERIOD: Duration = Duration::from_millis(50);
/// A program may load for a while before it opens its first scope.
const FRAMES_TO_FIRST_SCOPE: u64 = 300;
const MAX_SPARES: usize = 256;
/// With more, a long recording would pass the largest file that can be opened.
const MAX_TAPE_BOXES_BYTES: u64 = crate::store::MAX_CAPTURE_BYTES / 2;

/// A frame, and the chunk of its boxes if it has any.
pub(super) type Take = (Arc<Frame>, Vec<u8>);

pub(super) enum Medium {
    Tape(Appender, Option<Writer>),
    Flight(Flight),
    /// After a tape has failed.
    Nothing,
}

pub(super) fn write_takes(
    writer: &mut Writer,
    out: &mut dyn Write,
    names: &Names,
    takes: &[Take],
) -> io::Result<()> {
    takes
        .iter()
        .try_for_each(|(_, boxes)| out.write_all(boxes))?;
    writer.frames(
        out,
        names,
        &takes
            .iter()
            .map(|(frame, _)| Arc::clone(frame))
            .collect::<Vec<_>>(),
    )
}

impl Medium {
    pub fn tape(output: Output) -> Self {
        Self::Tape(Appender::new(output), None)
    }

    fn take(
        &mut self,
        names: &Names,
        takes: Vec<Take>,
        has_panicked: bool,
        is_closing: bool,
    ) -> Result<(), FileError> {
        match self {
            Self::Tape(_, None) if takes.is_empty() => Ok(()),
            Self::Tape(file, writer) => {
                file.note(|out| {
                    let mut begun = writer
                        .take()
                        .map_or_else(|| Writer::begin(out, &CaptureInfo::here()), Ok)?;
                    write_takes(&mut begun, out, names, &takes)?;
                    *writer = Some(begun);
                    if is_closing { Writer::end(out) } else { Ok(()) }
                })?;
                file.flush().inspect_err(|_| *self = Self::Nothing)
            }
            Self::Flight(flight) => flight.take(names, takes, has_panicked, is_closing),
            Self::Nothing => Ok(()),
        }
    }
}

struct Scribe<'a> {
    inbox: Inbox,
    recorder: Recorder,
    game_thread: &'a str,
    /// How many more bytes of boxes may be written.
    boxes_left: u64,
    /// How many frames there have been, until one has had a scope or their lack has been told of.
    frames_without_scopes: Option<u64>,
}

impl Scribe<'_> {
    /// Says once that the game's scopes do not arrive.
    fn lack_of_scopes(&mut self, takes: &[Take], is_closing: bool) -> Option<String> {
        let frames = self.frames_without_scopes.take()? + takes.len() as u64;
        if takes.iter().any(|(frame, _)| !frame.spans.is_empty()) {
            return None;
        }
        if frames >= FRAMES_TO_FIRST_SCOPE || is_closing && frames > 0 {
            return Some(format!("{frames} frames have had {}", super::NO_SCOPES));
        }
        self.frames_without_scopes = Some(frames);
        None
    }

    /// Leaves the parcel empty.
    fn open(&mut self, parcel: &mut Parcel) -> Take {
        parcel.scopes.drain(..).for_each(|scopes| {
            self.inbox.adopt(&scopes, |thread| {
                if thread == self.game_thread {
                    GAME_THREAD
                } else {
                    thread
                }
            })
        });
        let (mut frame, mut chunk) = (
            self.recorder
                .end_frame(parcel.start_ns, parcel.markers.drain(..)),
            Vec::new(),
        );
        // Another thread's scope may have begun frames ago, or be on the GPU's clock.
        let game_thread = self.recorder.names().find(GAME_THREAD);
        let own_spans = frame
            .spans
            .iter()
            .filter(|span| Some(span.thread) == game_thread);
        frame.start_ns = own_spans
            .map(|span| span.start_ns)
            .fold(frame.start_ns, i64::min);
        if let Some(time) = parcel.thread_time.take() {
            self.recorder.count_thread_time(&mut frame, time);
        }
        frame.interval_ns = Some(parcel.end_ns - parcel.start_ns).filter(|ns| *ns > 0);
        parcel
            .counters
            .drain(..)
            .for_each(|(name, value)| self.recorder.count(&mut frame, name, value));
        if std::mem::take(&mut parcel.has_boxes) && self.boxes_left > 0 {
            self.boxes_left = Writer::boxes(&mut chunk, frame.index, &parcel.boxes)
                .map_or(0, |()| self.boxes_left.saturating_sub(chunk.len() as u64));
            frame.markers.extend((self.boxes_left == 0).then(|| Marker {
                time_ns: frame.start_ns,
                text: "the file is full of boxes, and later frames have none".into(),
            }));
        }
        parcel.boxes.boxes.clear();
        parcel.boxes.others = None;
        (Arc::new(frame), chunk)
    }
}

pub(super) fn run(link: &Link, mut medium: Medium, game_thread: &str) {
    crate::instrument::mute_this_thread();
    let inbox = Inbox::new(puffin::now_ns);
    let mut scribe = Scribe {
        recorder: Recorder::new(inbox.clone()),
        inbox,
        game_thread,
        boxes_left: if let Medium::Tape(..) = medium {
            MAX_TAPE_BOXES_BYTES
        } else {
            u64::MAX
        },
        frames_without_scopes: Some(0),
    };
    let mut has_failed = false;
    loop {
        let mut queue = link.queue.lock();
        link.changed
            .wait_while_for(&mut queue, |queue| !queue.is_flush_wanted, PERIOD);
        let (is_flushing, is_closing, panic) =
            (queue.is_flush_wanted, queue.is_closing, queue.panic.take());
        let (mut parcels, lost_frames) = (
            std::mem::take(&mut queue.parcels),
            std::mem::take(&mut queue.lost_frames),
        );
        queue.bytes = 0;
        drop(queue);
        let has_panicked = panic.is_some();
        let lost = (lost_frames > 0)
            .then(|| format!("{lost_frames} frames were lost, because the disk was too slow"));
        parcels
            .last_mut()
            .into_iter()
            .for_each(|parcel| parcel.markers.extend(lost.clone()));
        parcels.extend(panic.map(|message| Parcel {
            start_ns: puffin::now_ns(),
            markers: vec![message],
            ..Parcel::default()
        }));
        let takes: Vec<Take> = parcels
            .iter_mut()
            .map(|parcel| scribe.open(parcel))
            .collect();
        let lack_of_scopes = scribe.lack_of_scopes(&takes, is_closing);
        let trouble = medium
            .take(scribe.recorder.names(), takes, has_panicked, is_closing)
            .err()
            .map(|error| error.to_string());
        let mut queue = link.queue.lock();
        parcels.truncate(MAX_SPARES.saturating_sub(queue.spares.len()));
        queue.spares.append(&mut parcels);
        let mut news = Vec::from_iter(lack_of_scopes);
        if !has_failed {
            has_failed = trouble.is_some();
            news.extend(trouble);
        }
        if let Some(latest) = news.last() {
            queue.trouble = Some(latest.clone());
        }
        // A flush that was asked for meanwhile has not been done.
        queue.is_flush_wanted &=
            !is_flushing || queue.panic.is_some() || queue.is_closing != is_closing;
        drop(queue);
        news.iter()
            .for_each(|trouble| _ = writeln!(io::stderr(), "framelab probe: {trouble}"));
        link.changed.notify_all();
        if is_closing {
            return;
        }
    }
}
