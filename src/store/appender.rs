//! Writing a file in parts.

use std::fs::File;
#[cfg(feature = "workbench")]
use std::io::Seek;
use std::io::{self, Write};

use super::{FileError, Output};

/// A file that is added to over time. An older file of its name stays until the first part is
/// whole on disk.
pub(crate) struct Appender {
    output: Output,
    /// `None` until the first part has been written.
    file: Option<File>,
    /// What the next flush writes.
    pending: Vec<u8>,
}

impl Appender {
    pub(crate) fn new(output: Output) -> Self {
        Self {
            output,
            file: None,
            pending: Vec::new(),
        }
    }

    /// Adds to what the next flush writes, without touching the disk.
    pub(crate) fn buffer(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        write(&mut self.pending).map_err(|error| self.output.error(&error))
    }

    /// Writes what has been buffered.
    pub(crate) fn flush(&mut self) -> Result<(), FileError> {
        let pending = std::mem::take(&mut self.pending);
        if pending.is_empty() {
            return Ok(());
        }

        if let Some(file) = &mut self.file {
            file.write_all(&pending)
                .map_err(|error| self.output.error(&error))?;
        } else {
            let file = self
                .output
                .write_and_keep_open(|out| out.write_all(&pending))?;
            self.file = Some(file);
        }
        Ok(())
    }

    /// Writes the rest, and waits until the whole file is on disk.
    #[cfg(feature = "workbench")]
    pub(crate) fn close(mut self) -> Result<(), FileError> {
        self.flush()?;
        let Some(mut file) = self.file else {
            return Ok(());
        };
        file.sync_all().map_err(|error| self.output.error(&error))?;
        if self.output.path().is_file() {
            return Ok(());
        }
        // The file was removed while it grew, and the open handle is all that is left of it.
        self.output.write(|out| {
            file.rewind()?;
            io::copy(&mut file, out)?;
            Ok(())
        })
    }
}
