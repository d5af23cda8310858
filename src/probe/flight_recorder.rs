//! Keeps the last seconds of frames, and writes them out when something goes wrong.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::{Batch, FinishedFrame, write_frames};
use crate::profile::{Frame, Names};
use crate::store::{CaptureInfo, FileError, Output, Writer, free_path};

/// Starting up is slow in every game.
const FRAMES_TO_IGNORE: u64 = 10;
/// A spike is explained against the frames on both sides of it.
const FRAMES_AFTER_SPIKE: u64 = 15;
/// A frame that comes after this many budgets is a spike, however little work it shows.
const BUDGETS_PER_LATE_FRAME: i64 = 2;
const MAX_KEPT_BYTES: usize = 256 << 20;
/// A game that is always over budget must not fill the disk.
const MAX_FILES: u32 = 20;
/// How many files panics may add beyond `MAX_FILES`.
const MAX_PANIC_FILES: u32 = 3;

/// A file to write the kept frames to.
#[derive(Clone)]
struct Dump {
    path: PathBuf,
    /// The capture's note, which says why it was written.
    note: String,
}

/// The last seconds of frames, and what has been written of them.
pub(super) struct FlightRecorder {
    /// The files are named after this path.
    path: PathBuf,
    window_ns: i64,
    budget_ns: i64,
    kept: VecDeque<FinishedFrame>,
    kept_bytes: usize,
    /// The index of a frame over budget, which is written once enough frames have followed it.
    pending_spike: Option<u64>,
    /// No spike is written before this time, because the kept frames are mostly in the last file.
    quiet_until_ns: i64,
    file_count: u32,
    /// The file of a panic, while no frame has followed it.
    panic_dump: Option<Dump>,
}

impl FlightRecorder {
    pub(super) fn new(path: &Path, seconds: f64, budget_ms: f64) -> Self {
        Self {
            path: path.into(),
            window_ns: (seconds * 1e9) as i64,
            budget_ns: (budget_ms * 1e6) as i64,
            kept: VecDeque::new(),
            kept_bytes: 0,
            pending_spike: None,
            quiet_until_ns: 0,
            file_count: 0,
            panic_dump: None,
        }
    }

    /// Keeps the batch's frames, and writes a file if a spike or a panic calls for one.
    pub(super) fn add(&mut self, names: &Names, batch: Batch) -> Result<(), FileError> {
        if !batch.is_closing && !batch.frames.is_empty() {
            // The program has outlived any earlier panic.
            self.panic_dump = None;
        }

        let mut outcome = Ok(());
        for finished in batch.frames {
            let frame = Arc::clone(&finished.frame);
            self.keep(finished);
            let written = self.watch_for_spike(names, &frame);
            outcome = outcome.and(written);
        }

        if batch.has_panicked && self.file_count < MAX_FILES + MAX_PANIC_FILES {
            self.panic_dump = Some(self.next_dump("the program panicked"));
        }
        // The frame that panicked arrives only when unwinding drops the probe, so closing writes the file again.
        if (batch.has_panicked || batch.is_closing)
            && let Some(dump) = self.panic_dump.clone()
        {
            return outcome.and(self.write(names, &dump));
        }
        if batch.is_closing && self.pending_spike.is_some() {
            return outcome.and(self.write_spike(names));
        }
        outcome
    }

    /// Adds a frame, and drops those that are too old or take too much memory.
    fn keep(&mut self, finished: FinishedFrame) {
        let now_ns = finished.frame.start_ns;
        self.kept_bytes += finished.bytes();
        self.kept.push_back(finished);

        while let Some(oldest) = self.kept.front() {
            let has_expired =
                self.pending_spike.is_none() && now_ns - oldest.frame.start_ns > self.window_ns;
            if !has_expired && self.kept_bytes <= MAX_KEPT_BYTES {
                break;
            }
            self.kept_bytes -= oldest.bytes();
            self.kept.pop_front();
        }
    }

    /// Notes whether the newest frame is a spike, and writes a pending spike whose time has come.
    fn watch_for_spike(&mut self, names: &Names, frame: &Frame) -> Result<(), FileError> {
        if self.pending_spike.is_none()
            && self.is_over_budget(frame)
            && frame.index >= FRAMES_TO_IGNORE
            && self.file_count < MAX_FILES
        {
            self.pending_spike = Some(frame.index);
        }

        if let Some(spike) = self.pending_spike
            && frame.index >= spike + FRAMES_AFTER_SPIKE
            && frame.start_ns >= self.quiet_until_ns
        {
            self.quiet_until_ns = frame.start_ns.saturating_add(self.window_ns);
            self.write_spike(names)?;
        }
        Ok(())
    }

    fn is_over_budget(&self, frame: &Frame) -> bool {
        let is_late = frame
            .interval_ns
            .is_some_and(|ns| ns / BUDGETS_PER_LATE_FRAME > self.budget_ns);
        frame.work_ns > self.budget_ns || is_late
    }

    fn write_spike(&mut self, names: &Names) -> Result<(), FileError> {
        let dump = self.next_dump("a frame went over budget");
        self.write(names, &dump)
    }

    /// Picks a name that no file has, after the pending spike or else the newest frame.
    fn next_dump(&mut self, reason: &str) -> Dump {
        let newest = self.kept.back().map_or(0, |newest| newest.frame.index);
        let frame = self.pending_spike.take().unwrap_or(newest);
        self.file_count += 1;

        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let path = free_path(|number| {
            let name = match number {
                1 => format!("{stem}-{frame}.framelab"),
                _ => format!("{stem}-{frame}-{number}.framelab"),
            };
            self.path.with_file_name(name)
        });
        Dump {
            path,
            note: format!("Written because {reason}, at frame {frame}"),
        }
    }

    /// Writes all the kept frames as a whole capture.
    fn write(&mut self, names: &Names, dump: &Dump) -> Result<(), FileError> {
        Output::new(&dump.path)?.write(|out| {
            let info = CaptureInfo {
                note: dump.note.clone(),
                ..CaptureInfo::here()
            };
            let mut writer = Writer::begin(out, &info)?;
            write_frames(&mut writer, out, names, self.kept.make_contiguous())?;
            Writer::end(out)
        })
    }
}
