//! The target for a program that keeps its own loop, and links to us with a probe.

mod door;
mod frames;
mod knobs;
mod process;
mod requests;
mod scenes;
mod session;
mod tables;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use parking_lot::Mutex;

use super::request::Request;
use super::traits::{EventSink, Target};
use crate::link::Assignment;
use door::{Arrival, Door};
use process::Process;
use session::Session;

/// A door that is open, and the program that has been started to come through it.
pub(crate) struct Launch {
    door: Door,
    /// `None` if the user is to start the program by hand.
    process: Option<Process>,
    settings: Vec<Assignment>,
}

/// Why a program cannot be waited for.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LaunchError {
    #[error("no port could be opened on 127.0.0.1: {0}")]
    NoPort(std::io::Error),
    #[error("`{program}` could not be started: {cause}")]
    NotStarted {
        program: String,
        cause: std::io::Error,
    },
}

impl Launch {
    /// Starts `command`, unless it is empty. The program has `settings` from its knobs' first use.
    pub(crate) fn new(
        command: &[OsString],
        settings: Vec<Assignment>,
    ) -> Result<Self, LaunchError> {
        let door = Door::open().map_err(LaunchError::NoPort)?;
        let mut process = None;
        if !command.is_empty() {
            process = Some(Process::start(command.to_vec(), door.address)?);
        }
        Ok(Self {
            door,
            process,
            settings,
        })
    }
}

/// What the session's thread waits for.
enum Input {
    Request(Request),
    Arrival(Arrival),
    Quit,
}

pub(super) struct LinkedProgram {
    inputs: Sender<Input>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl LinkedProgram {
    pub(super) fn start(launch: Launch, sink: Arc<dyn EventSink>) -> Self {
        let (inputs, received) = channel();
        let session = Session::new(launch, inputs.clone(), sink);
        let thread = std::thread::spawn(move || session.run(&received));
        Self {
            inputs,
            thread: Mutex::new(Some(thread)),
        }
    }
}

impl Target for LinkedProgram {
    fn send(&self, request: Request) {
        if request.awaits_answer() {
            // Once the session has ended, it has said that it answers no more.
            let _ = self.inputs.send(Input::Request(request));
        }
    }

    fn close(&self) {
        let _ = self.inputs.send(Input::Quit);
    }

    /// It waits for the program to end, which would else outlive a command that is exiting.
    fn close_and_wait(&self) {
        self.close();
        if let Some(thread) = self.thread.lock().take() {
            let _ = thread.join();
        }
    }
}

impl Drop for LinkedProgram {
    fn drop(&mut self) {
        self.close_and_wait();
    }
}
