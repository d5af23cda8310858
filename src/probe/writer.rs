//! The probe's writer thread: it empties the queue, writes the frames, and reports trouble.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::NO_SCOPES;
use super::batch::{Batch, FinishedFrame};
use super::frame_builder::FrameBuilder;
use super::linked::Outbox;
use super::quality::QualityOptimiser;
use super::queue::{PendingFrame, SharedQueue};
use super::sampling::Sampling;
use super::target::WriteTarget;
use crate::link::{Assignment, ToViewer};

/// The writer polls the queue, because waking it would cost the game a system call.
const POLL_PERIOD: Duration = Duration::from_millis(50);
/// It polls this often while a workbench or the optimiser waits for the frames.
const LIVE_POLL_PERIOD: Duration = Duration::from_millis(10);
const OPTIMISER_VIEW_PERIOD: Duration = Duration::from_millis(100);
/// A program may load for a while before it opens its first scope.
const FRAMES_TO_FIRST_SCOPE: u64 = 300;
const MAX_SPARE_FRAMES: usize = 256;

/// Writes what the game queues, until the probe is dropped.
pub(super) fn run(shared: &SharedQueue, target: WriteTarget, game_thread: &str) {
    crate::instrument::mute_this_thread();
    let mut builder = FrameBuilder::new(game_thread, target.max_boxes_bytes());
    builder.takes_work_from_clock = !target.is_file();
    let mut writer = WriterThread {
        builder,
        optimiser: QualityOptimiser::default(),
        optimiser_shown: Instant::now(),
        sampling: Sampling::default(),
        frames_without_scopes: if target.is_file() { Some(0) } else { None },
        target,
        has_failed: false,
    };

    loop {
        let mut work = wait_for_work(shared, writer.poll_period());
        let warnings = writer.write(&mut work);
        report_back(shared, &mut work, &warnings);

        for warning in &warnings {
            warn(warning);
        }
        shared.changed.notify_all();
        if work.is_closing {
            return;
        }
    }
}

pub(super) fn warn(warning: &str) {
    // `eprintln!` would panic if stderr is closed.
    let _ = writeln!(io::stderr(), "framelab probe: {warning}");
}

/// What the writer took from the queue in one round, and what it has for the game's thread.
struct Work {
    frames: Vec<PendingFrame>,
    outbox: Outbox,
    shows_optimiser: bool,
    new_sampling: Option<Sampling>,
    moves: Vec<Assignment>,
    has_panicked: bool,
    is_flushing: bool,
    is_closing: bool,
}

/// Waits for the next poll or flush, and empties the queue. Lost frames and a panic become markers.
fn wait_for_work(shared: &SharedQueue, poll_period: Duration) -> Work {
    let mut queue = shared.queue.lock();
    shared
        .changed
        .wait_while_for(&mut queue, |queue| !queue.is_flush_wanted, poll_period);
    let panic_message = queue.panic_message.take();
    let lost_frames = std::mem::take(&mut queue.lost_frames);
    let mut work = Work {
        frames: std::mem::take(&mut queue.frames),
        outbox: std::mem::take(&mut queue.outbox),
        shows_optimiser: queue.shows_optimiser,
        new_sampling: queue.new_sampling.take(),
        moves: Vec::new(),
        has_panicked: panic_message.is_some(),
        is_flushing: queue.is_flush_wanted,
        is_closing: queue.is_closing,
    };
    queue.frames_bytes = 0;
    drop(queue);

    if lost_frames > 0
        && let Some(last) = work.frames.last_mut()
    {
        last.markers.push(format!(
            "{lost_frames} frames were lost, because the disk or the workbench was too slow"
        ));
    }
    if let Some(message) = panic_message {
        work.frames.push(PendingFrame {
            start_ns: puffin::now_ns(),
            markers: vec![message],
            ..PendingFrame::default()
        });
    }
    work
}

/// Gives the game's thread the emptied frames and the latest warning, and ends a flush that is done.
fn report_back(shared: &SharedQueue, work: &mut Work, warnings: &[String]) {
    let mut queue = shared.queue.lock();
    let room = MAX_SPARE_FRAMES.saturating_sub(queue.spare_frames.len());
    work.frames.truncate(room);
    queue.spare_frames.append(&mut work.frames);
    queue.moves.append(&mut work.moves);

    if let Some(latest) = warnings.last() {
        queue.trouble = Some(latest.clone());
    }

    // A flush that was asked for during this round has not been done.
    let was_asked_again = queue.panic_message.is_some() || queue.is_closing != work.is_closing;
    if work.is_flushing && !was_asked_again {
        queue.is_flush_wanted = false;
    }
}

/// What the writer keeps from round to round.
struct WriterThread<'a> {
    builder: FrameBuilder<'a>,
    optimiser: QualityOptimiser,
    /// When a linked workbench was last told what the optimiser does.
    optimiser_shown: Instant,
    sampling: Sampling,
    target: WriteTarget,
    /// How many frames there have been; `None` once one has had a scope or the warning has been given.
    frames_without_scopes: Option<u64>,
    /// Whether a write has failed. Only the first failure is reported.
    has_failed: bool,
}

impl WriterThread<'_> {
    fn poll_period(&self) -> Duration {
        if matches!(self.target, WriteTarget::Link(_)) || self.optimiser.is_active() {
            LIVE_POLL_PERIOD
        } else {
            POLL_PERIOD
        }
    }
    /// Makes the frames of `work`, which it leaves emptied, and lets the optimiser see them.
    fn finish_frames(&mut self, work: &mut Work) -> Vec<FinishedFrame> {
        if let Some(sampling) = work.new_sampling.take() {
            self.builder.takes_work_from_clock |= sampling.is_on();
            self.sampling = sampling;
        }

        let mut frames = Vec::with_capacity(work.frames.len());
        let mut boxes_chunks = Vec::with_capacity(work.frames.len());
        for pending in &mut work.frames {
            let (mut frame, boxes_chunk) = self.builder.build(pending);
            if let Some(quality) = pending.quality.take() {
                let moves = self
                    .optimiser
                    .observe(&mut frame, &quality, &mut self.builder);
                work.moves.extend(moves);
            }
            frames.push((frame, pending.start_ns..pending.end_ns));
            boxes_chunks.push(boxes_chunk);
        }

        let frames = self
            .sampling
            .add_samples(frames, &mut self.builder.recorder);
        let finish = |(frame, boxes_chunk)| FinishedFrame {
            frame: Arc::new(frame),
            boxes_chunk,
        };
        frames.into_iter().zip(boxes_chunks).map(finish).collect()
    }

    /// Writes the frames of `work`, which it leaves emptied, and returns any new warnings.
    fn write(&mut self, work: &mut Work) -> Vec<String> {
        let frames = self.finish_frames(work);
        if work.shows_optimiser
            && !frames.is_empty()
            && self.optimiser_shown.elapsed() > OPTIMISER_VIEW_PERIOD
            && let Some(view) = self.optimiser.view()
        {
            self.optimiser_shown = Instant::now();
            work.outbox.post(ToViewer::Optimiser(view));
        }
        let batch = Batch {
            frames,
            outbox: std::mem::take(&mut work.outbox),
            has_panicked: work.has_panicked,
            is_closing: work.is_closing,
        };

        let mut warnings = Vec::new();
        if let Some(warning) = self.check_for_scopes(&batch) {
            warnings.push(warning);
        }
        if let Err(error) = self.target.add(self.builder.names(), batch)
            && !self.has_failed
        {
            self.has_failed = true;
            warnings.push(error.to_string());
        }
        warnings
    }

    /// Returns a warning, once, if the game's scopes do not arrive.
    fn check_for_scopes(&mut self, batch: &Batch) -> Option<String> {
        let frames = self.frames_without_scopes? + batch.frames.len() as u64;
        let has_scopes = batch
            .frames
            .iter()
            .any(|finished| !finished.frame.spans.is_empty());
        let has_waited_enough = frames >= FRAMES_TO_FIRST_SCOPE || (batch.is_closing && frames > 0);

        if has_scopes {
            self.frames_without_scopes = None;
            None
        } else if has_waited_enough {
            self.frames_without_scopes = None;
            Some(format!("{frames} frames have had {NO_SCOPES}"))
        } else {
            self.frames_without_scopes = Some(frames);
            None
        }
    }
}
