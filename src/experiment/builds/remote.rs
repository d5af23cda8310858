//! Another build's process, as the comparing side sees it.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Builds;
use super::process::not_a_build;
use super::protocol::{COMMAND, Request, Started};
use crate::children::OwnedChild;
use crate::engine::Halt;
use crate::experiment::side::Side;
use crate::experiment::timer::Timer;

const POLL_PERIOD: Duration = Duration::from_millis(10);
/// So much of what a build that has died last wrote to stderr is passed on.
const LAST_WORDS_BYTES: i64 = 2000;

pub(super) struct Remote {
    name: String,
    process: OwnedChild,
    answers: Receiver<String>,
    errors: std::fs::File,
}

/// Whether a program takes requests, as one on the first release of framelab does not.
pub(super) fn can_serve(program: &Path, timer: &Timer) -> Result<bool, Halt> {
    let hello = || Remote::spawn(program, "")?.ask::<()>(&Request::Hello, timer);
    match hello() {
        Err(Halt::Cancelled) => Err(Halt::Cancelled),
        answer => Ok(answer.is_ok()),
    }
}

impl Remote {
    pub(super) fn spawn(program: &Path, name: &str) -> Result<Self, Halt> {
        let failed = |error: std::io::Error| not_a_build(program, &error.to_string());
        let tag = format!("{:016x}", RandomState::new().hash_one(name));
        let errors = tempfile::tempfile().map_err(failed)?;
        let mut command = Command::new(program);
        command
            .args([COMMAND, "--tag", &tag])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        command.stderr(errors.try_clone().map_err(failed)?);
        let mut process = OwnedChild::spawn(&mut command).map_err(failed)?;

        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (send_answer, answers) = channel();
        std::thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                if let Some((_, answer)) = String::from_utf8_lossy(&line).split_once(&tag) {
                    let _ = send_answer.send(answer.to_owned());
                }
            }
        });
        Ok(Self {
            name: name.into(),
            process,
            answers,
            errors,
        })
    }

    /// One of `builds`, before its game's first tick.
    pub(super) fn start(
        builds: &Builds,
        side: Side,
        timer: &Timer,
    ) -> Result<(Self, Started), Halt> {
        let build = &builds.sides[side];
        let mut remote = Self::spawn(&build.program, &build.name)?;
        let request = Request::Start {
            played: builds.played.clone(),
            viewport: builds.fork.viewport,
            renders: builds.renders,
        };
        let started = remote.ask(&request, timer)?;
        Ok((remote, started))
    }

    /// Waits for the answer until the timer stops. After any error the process is of no more use.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        timer: &Timer,
    ) -> Result<T, Halt> {
        let line = serde_json::to_string(request)
            .map_err(|error| Halt::Refused(error.to_string()))?
            + "\n";
        if let Some(input) = &mut self.process.stdin {
            // A process that has died is noticed below.
            let _ = input.write_all(line.as_bytes());
        }
        let answer = loop {
            match self.answers.recv_timeout(POLL_PERIOD) {
                Ok(answer) => break answer,
                Err(RecvTimeoutError::Disconnected) => return Err(self.explain_end()),
                Err(RecvTimeoutError::Timeout) if timer.stop.is_raised() => {
                    return Err(Halt::Cancelled);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };

        let name = &self.name;
        match serde_json::from_str(&answer) {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(Halt::Panicked(why))) => Err(Halt::Panicked(format!("in {name}: {why}"))),
            Ok(Err(halt)) => Err(Halt::Refused(format!("in {name}: {halt}"))),
            Err(error) => Err(Halt::Refused(format!(
                "the answer of {name} cannot be read: {error}"
            ))),
        }
    }

    fn explain_end(&mut self) -> Halt {
        let status = self.process.wait().map(|status| status.to_string());
        if self
            .errors
            .seek(std::io::SeekFrom::End(-LAST_WORDS_BYTES))
            .is_err()
        {
            let _ = self.errors.rewind();
        }
        let mut last_words = Vec::new();
        let _ = self.errors.read_to_end(&mut last_words);
        Halt::Panicked(format!(
            "{} ended ({}): {}",
            self.name,
            status.unwrap_or_default(),
            String::from_utf8_lossy(&last_words).trim()
        ))
    }
}
