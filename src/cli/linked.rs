//! What the commands share that take `-- PROGRAM` in place of a preset.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};

use super::terminal;
use crate::engine::Halt;
use crate::instrument::Cancel;
use crate::knobs::{KnobError, KnobValues, Knobs};
use crate::link::Assignment;
use crate::spelling::same_name;
use crate::target::{Condition, Connection, Launch, Listener, Playing, Request, Source, StartMode};

const POLL_PERIOD: Duration = Duration::from_millis(10);
/// After this long without a line of output, the user is told what is being waited for.
const SILENCE_TO_EXPLAIN: Duration = Duration::from_secs(20);
/// A build can be silent for minutes, so it takes this long to give up.
const SILENCE_TO_GIVE_UP: Duration = Duration::from_secs(30 * 60);
/// A program is taken to have declared its knobs after this many frames and this long.
const WARM_UP_FRAMES: u64 = 30;
const WARM_UP: Duration = Duration::from_millis(500);
/// A knob that the user has named is waited for this long, as through a loading screen.
const LONGEST_WAIT_FOR_KNOB: Duration = Duration::from_secs(10);

/// The program that a command is to start.
#[derive(clap::Args)]
pub(super) struct Program {
    /// Start a program that calls Probe::link(), such as `-- cargo run --release`
    #[arg(last = true, value_name = "PROGRAM", conflicts_with = "preset")]
    pub program: Vec<OsString>,
}

impl Program {
    /// Starts the program, with the `KNOB=VALUE` assignments of `set` in force from its first frame.
    pub(super) fn launch(&self, set: &[String]) -> anyhow::Result<Source> {
        let mut settings = Vec::new();
        for assignment in set {
            let Some((knob, value)) = assignment.split_once('=') else {
                bail!(KnobError::NotAnAssignment(assignment.clone()));
            };
            settings.push(Assignment {
                knob: knob.trim().into(),
                value: value.trim().into(),
            });
        }
        Ok(Source::Program(Launch::new(&self.program, settings)?))
    }
}

/// A program that has linked. Dropping this ends it.
pub(super) struct Linked {
    pub connection: Connection,
    pub cancel: Cancel,
}

impl Drop for Linked {
    fn drop(&mut self) {
        self.connection.close_and_wait();
    }
}

impl Linked {
    /// Starts a program, and waits for its first frame.
    pub(super) fn start(
        program: &Program,
        set: &[String],
        listener: Listener,
    ) -> anyhow::Result<Self> {
        let cancel = terminal::cancel_on_interrupt();
        let linked = Self {
            connection: program.launch(set)?.connect(StartMode::Playing, listener),
            cancel,
        };

        let mut output = linked.connection.output();
        let mut last_output = Instant::now();
        let mut has_explained = false;
        while linked.frames() == 0 {
            if let Err(error) = linked.wait() {
                // The frames may have come just before the program ended.
                return if linked.frames() > 0 {
                    Ok(linked)
                } else {
                    Err(error)
                };
            }
            if output != linked.connection.output() {
                output = linked.connection.output();
                last_output = Instant::now();
            }
            let awaited = "the program to call Probe::link() and Probe::frame()";
            if last_output.elapsed() > SILENCE_TO_GIVE_UP {
                bail!(
                    "after 30 minutes without any output, framelab stopped waiting for {awaited}"
                );
            }
            if last_output.elapsed() > SILENCE_TO_EXPLAIN && !has_explained {
                terminal::notice(&format!("note: still waiting for {awaited}"));
                has_explained = true;
            }
        }
        Ok(linked)
    }

    /// Starts a program, and waits until it has warmed up and has declared the knobs that `set` and
    /// `others` name. Each of those is a knob's name, with or without `=` and more after it.
    pub(super) fn start_warm<'a>(
        program: &Program,
        set: &'a [String],
        others: impl IntoIterator<Item = &'a String>,
    ) -> anyhow::Result<Self> {
        let linked = Self::start(program, set, Listener::default())?;
        let start = Instant::now();
        let named: Vec<String> = set.iter().chain(others).cloned().collect();
        loop {
            let is_warm = linked.frames() >= WARM_UP_FRAMES && start.elapsed() > WARM_UP;
            let has_knobs = linked.declares_all(&named);
            if (is_warm && has_knobs) || start.elapsed() > LONGEST_WAIT_FOR_KNOB {
                break;
            }
            // What a program that has already ended declared can still be listed.
            if linked.wait().is_err() {
                break;
            }
        }
        linked.apply(set)?;
        Ok(linked)
    }

    /// Whether the program has declared the knob that each of `assignments` names.
    pub(super) fn declares_all(&self, assignments: &[String]) -> bool {
        let knobs = &self.connection.description().knobs;
        assignments.iter().all(|assignment| {
            let name = assignment.split('=').next().unwrap_or_default();
            knobs.iter().any(|knob| same_name(&knob.name, name))
        })
    }

    /// Checks the assignments of `--set`, and makes those that the program did not understand by
    /// itself, such as `on` for `true`.
    pub(super) fn apply(&self, set: &[String]) -> anyhow::Result<()> {
        let knobs = self.knobs();
        for assignment in set {
            let (name, value) = knobs.parse(assignment)?;
            if self.settings().get(&name) == Some(&value) {
                continue;
            }
            self.connection.send(Request::SetKnob {
                name: name.clone(),
                value: value.clone(),
            });
            let start = Instant::now();
            while self.settings().get(&name) != Some(&value) && start.elapsed() < WARM_UP {
                self.wait()?;
            }
        }
        Ok(())
    }

    /// Waits a moment. It fails if the user has interrupted, or if the program is gone.
    pub(super) fn wait(&self) -> anyhow::Result<()> {
        std::thread::sleep(POLL_PERIOD);
        if self.cancel.is_raised() {
            bail!(Halt::Cancelled);
        }
        match self.connection.status().condition {
            Condition::Unlinked { how, .. } => Err(anyhow!(how)),
            _ => Ok(()),
        }
    }

    pub(super) fn has_ended_well(&self) -> bool {
        let condition = self.connection.status().condition;
        matches!(
            condition,
            Condition::Unlinked {
                is_failure: false,
                ..
            }
        )
    }

    pub(super) fn frames(&self) -> u64 {
        self.connection.capture().profile.range().end
    }

    pub(super) fn knobs(&self) -> Knobs {
        self.connection.description().knobs.clone().into()
    }

    pub(super) fn settings(&self) -> KnobValues {
        self.connection.status().progress.settings
    }

    pub(super) fn playing(&self) -> Playing {
        Playing::new(self.connection.clone())
    }
}
