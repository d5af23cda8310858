//! The process that is started to link, and what it prints.
//!
//! Its output goes to a file and not to a pipe, which would hold the game up when it is full, and
//! make its next `println!` panic once we are gone.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::LaunchError;
use crate::children::OwnedChild;
use crate::link::{LinkAddress, VARIABLE};

/// The file is emptied once this much of it has been read.
const MAX_OUTPUT_FILE_BYTES: u64 = 64 << 20;
/// A longer line is cut into several.
const MAX_LINE_BYTES: u64 = 4096;
const MAX_LINES_A_READ: usize = 10_000;

pub(super) struct Process {
    command: Vec<OsString>,
    address: LinkAddress,
    /// `None` once it has ended.
    child: Option<OwnedChild>,
    output_file: NamedTempFile,
    output: BufReader<File>,
    /// The start of a line whose end has not been printed yet.
    unfinished_line: Vec<u8>,
}

impl Process {
    pub(super) fn start(command: Vec<OsString>, address: LinkAddress) -> Result<Self, LaunchError> {
        let output_file = tempfile::Builder::new()
            .prefix("framelab-output-")
            .append(true)
            .tempfile()
            .map_err(|cause| not_started(&command, cause))?;
        let output = output_file
            .reopen()
            .map_err(|cause| not_started(&command, cause))?;
        let mut process = Self {
            command,
            address,
            child: None,
            output_file,
            output: BufReader::new(output),
            unfinished_line: Vec::new(),
        };
        process.restart()?;
        Ok(process)
    }

    /// The command, without the folders of any path in it. Captures and pictures get shared.
    pub(super) fn name(&self) -> String {
        let mut words = Vec::new();
        for word in &self.command {
            let file_name = Path::new(word).file_name().unwrap_or(word);
            words.push(file_name.to_string_lossy());
        }
        words.join(" ")
    }

    pub(super) fn restart(&mut self) -> Result<(), LaunchError> {
        self.end();
        let child = self.spawn();
        let child = child.map_err(|cause| not_started(&self.command, cause))?;

        self.child = Some(child);
        Ok(())
    }

    fn spawn(&self) -> io::Result<OwnedChild> {
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .env(VARIABLE, self.address.to_string())
            .stdin(Stdio::null())
            .stdout(self.output_file.as_file().try_clone()?)
            .stderr(self.output_file.as_file().try_clone()?);
        OwnedChild::spawn(&mut command)
    }

    pub(super) fn is_running(&self) -> bool {
        self.child.is_some()
    }

    /// How the process has ended, at the first call after it has.
    pub(super) fn take_exit(&mut self) -> Option<ExitStatus> {
        let status = self.child.as_mut()?.try_wait().ok()??;
        self.child = None;
        Some(status)
    }

    /// The lines that are new. They also go to our own stderr, as the program printed them.
    pub(super) fn read_lines(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        while lines.len() < MAX_LINES_A_READ {
            let line = &mut self.unfinished_line;
            let room = MAX_LINE_BYTES - line.len() as u64;
            let read = self.output.by_ref().take(room).read_until(b'\n', line);
            let is_whole = line.ends_with(b"\n") || line.len() as u64 == MAX_LINE_BYTES;
            let is_last = self.child.is_none() && !line.is_empty();
            if read.is_err() || !(is_whole || is_last) {
                self.empty_large_file();
                break;
            }
            // With stderr closed, the window still shows the line.
            let _ = io::stderr().write_all(line);
            let plain = anstream::adapter::strip_bytes(line).into_vec();
            lines.push(String::from_utf8_lossy(&plain).trim_end().to_owned());
            line.clear();
        }
        lines
    }

    fn empty_large_file(&mut self) {
        let read_bytes = self.output.stream_position().unwrap_or(0);
        if read_bytes > MAX_OUTPUT_FILE_BYTES && self.output.get_ref().set_len(0).is_ok() {
            let _ = self.output.rewind();
        }
    }

    fn end(&mut self) {
        if let Some(child) = self.child.take() {
            child.end_gently();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn not_started(command: &[OsString], cause: io::Error) -> LaunchError {
    LaunchError::NotStarted {
        program: command[0].to_string_lossy().into_owned(),
        cause,
    }
}
