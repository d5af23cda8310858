//! Running `cargo build`.

use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde::Deserialize;

use super::{BuildError, Project};
use crate::children::OwnedChild;
use crate::instrument::Cancel;

const POLL_PERIOD: Duration = Duration::from_millis(10);

/// The part of cargo's messages that says where a program has been put.
#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
}

impl Project {
    /// Builds the program from its source as that is now, and hands each line of cargo's to `print`.
    pub(crate) fn build(
        &self,
        print: &mut dyn FnMut(String),
        cancel: &Cancel,
    ) -> Result<PathBuf, BuildError> {
        self.build_in(&self.folder, &self.target_folder, print, cancel)
    }

    pub(super) fn build_in(
        &self,
        folder: &Path,
        target_folder: &Path,
        print: &mut dyn FnMut(String),
        cancel: &Cancel,
    ) -> Result<PathBuf, BuildError> {
        let mut messages = tempfile::tempfile()?;
        let (output, to_output) = std::io::pipe()?;
        let mut command = self.command(folder, target_folder);
        command
            .stdin(Stdio::null())
            .stdout(messages.try_clone()?)
            .stderr(to_output);
        let not_run = |cause| BuildError::NotRun {
            program: "cargo",
            cause,
        };
        let mut cargo = OwnedChild::spawn(&mut command).map_err(not_run)?;
        // The pipe ends only once every copy of its end is closed.
        drop(command);

        let (send_line, lines) = channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                let _ = send_line.send(String::from_utf8_lossy(&line).trim_end().to_owned());
            }
        });
        while !cancel.is_raised() {
            match lines.recv_timeout(POLL_PERIOD) {
                Ok(line) => print(line),
                // A compiler's cache may have started a server, which holds the pipe open.
                Err(RecvTimeoutError::Timeout) if cargo.try_wait()?.is_none() => {}
                Err(_) => break,
            }
        }
        if cancel.is_raised() {
            return Err(BuildError::Cancelled);
        }
        if !cargo.wait()?.success() {
            return Err(BuildError::Failed);
        }

        messages.rewind()?;
        let lines = BufReader::new(messages).lines().map_while(Result::ok);
        let artifacts = lines.filter_map(|line| serde_json::from_str::<Artifact>(&line).ok());
        let mut programs = artifacts.map(|artifact| artifact.executable);
        let program = programs.find(|program| program.file_name() == self.program.file_name());
        program.ok_or(BuildError::Failed)
    }

    fn command(&self, folder: &Path, target_folder: &Path) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command
            .current_dir(folder)
            .arg("build")
            .args(&self.arguments);
        command.args([
            "--message-format",
            "json-render-diagnostics",
            "--color",
            "never",
        ]);
        command.arg("--target-dir").arg(target_folder);
        // `cargo run` has set these for us, and some build scripts run again when they see them.
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
                command.env_remove(&name);
            }
        }
        command
    }
}
