//! The last seconds, written out when something goes wrong.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::scribe::{Take, write_takes};
use crate::profile::Names;
use crate::store::{CaptureInfo, FileError, Output, Writer};

/// Starting up is slow in every game.
const FRAMES_TO_IGNORE: u64 = 10;
/// A spike is explained against the frames on both sides of it.
const FRAMES_AFTER: u64 = 15;
const MAX_KEPT_BYTES: usize = 256 << 20;
/// A game that is always over budget must not fill the disk.
const MAX_FILES: u32 = 20;
const MAX_PANIC_FILES: u32 = 3;

pub(super) struct Flight {
    path: PathBuf,
    window_ns: i64,
    budget_ns: i64,
    kept: VecDeque<Take>,
    kept_bytes: usize,
    /// The frame that is to be written once it has enough after it.
    culprit: Option<u64>,
    /// Until then, the frames kept are mostly in the last file.
    quiet_until_ns: i64,
    files: u32,
    /// The file of a panic, while no frame has followed it.
    panic_file: Option<(PathBuf, String)>,
}

impl Flight {
    pub fn new(path: &Path, seconds: f64, budget_ms: f64) -> Self {
        let (kept, kept_bytes, culprit, quiet_until_ns, files, panic_file) = Default::default();
        Self {
            path: path.into(),
            window_ns: (seconds * 1e9) as i64,
            budget_ns: (budget_ms * 1e6) as i64,
            kept,
            kept_bytes,
            culprit,
            quiet_until_ns,
            files,
            panic_file,
        }
    }

    pub fn take(
        &mut self,
        names: &Names,
        takes: Vec<Take>,
        has_panicked: bool,
        is_closing: bool,
    ) -> Result<(), FileError> {
        let (bytes_of, mut outcome) = (|(frame, boxes): &Take| frame.bytes() + boxes.len(), Ok(()));
        self.panic_file
            .take_if(|_| !is_closing && !takes.is_empty());
        for take in takes {
            let (frame, now_ns) = (take.0.clone(), take.0.start_ns);
            self.kept_bytes += bytes_of(&take);
            self.kept.push_back(take);
            while let Some(old) = self.kept.pop_front_if(|(old, _)| {
                self.culprit.is_none() && now_ns - old.start_ns > self.window_ns
                    || self.kept_bytes > MAX_KEPT_BYTES
            }) {
                self.kept_bytes -= bytes_of(&old);
            }
            let is_over = frame.work_ns > self.budget_ns
                || frame.interval_ns.is_some_and(|ns| ns / 2 > self.budget_ns);
            if is_over && frame.index >= FRAMES_TO_IGNORE && self.files < MAX_FILES {
                self.culprit.get_or_insert(frame.index);
            }
            if self
                .culprit
                .is_some_and(|culprit| frame.index >= culprit + FRAMES_AFTER)
                && now_ns >= self.quiet_until_ns
            {
                self.quiet_until_ns = now_ns.saturating_add(self.window_ns);
                outcome = outcome.and(self.write_over_budget(names));
            }
        }
        if has_panicked && self.files < MAX_FILES + MAX_PANIC_FILES {
            self.panic_file = Some(self.next_file("the program panicked"));
        }
        // The frame that panicked arrives only when unwinding drops the probe.
        if let Some(file) = self
            .panic_file
            .clone()
            .filter(|_| has_panicked || is_closing)
        {
            self.write(names, &file)
        } else if is_closing && self.culprit.is_some() {
            self.write_over_budget(names)
        } else {
            outcome
        }
    }

    fn write_over_budget(&mut self, names: &Names) -> Result<(), FileError> {
        let file = self.next_file("a frame went over budget");
        self.write(names, &file)
    }

    /// A name that no file has, and the note to go in it.
    fn next_file(&mut self, why: &str) -> (PathBuf, String) {
        let frame = self
            .culprit
            .take()
            .or(self.kept.back().map(|(frame, _)| frame.index))
            .unwrap_or(0);
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = |number: u32| {
            self.path.with_file_name(format!(
                "{stem}-{frame}{}.framelab",
                if number > 1 {
                    format!("-{number}")
                } else {
                    String::new()
                }
            ))
        };
        self.files += 1;
        (
            (1..)
                .map(name)
                .find(|path| !path.exists())
                .expect("the numbers do not run out"),
            format!("Written because {why}, at frame {frame}"),
        )
    }

    fn write(&mut self, names: &Names, (path, note): &(PathBuf, String)) -> Result<(), FileError> {
        Output::new(path)?.write(|out| {
            let mut writer = Writer::begin(
                out,
                &CaptureInfo {
                    note: note.clone(),
                    ..CaptureInfo::here()
                },
            )?;
            write_takes(&mut writer, out, names, self.kept.make_contiguous())?;
            Writer::end(out)
        })
    }
}
