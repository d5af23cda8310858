//! Recordings as regression tests.

use std::path::Path;

use super::{Agreement, Catalog, LoadError, Runner, Scenario};
use crate::capture::{Capture, Destination, FieldLog, Format, Run};
use crate::engine::Halt;
use crate::instrument::Cancel;

/// Why a recording could not be checked or blessed.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The file cannot be read or written, or is no recording of a game that the program has.
    #[error(transparent)]
    File(#[from] LoadError),
    /// The game stopped.
    #[error(transparent)]
    Halt(#[from] Halt),
}

/// A recording that has been read, with the scenario that plays it again.
pub(crate) struct Recording {
    pub(crate) capture: Capture,
    pub(crate) run: Run,
    pub(crate) scenario: Scenario,
}

impl Recording {
    pub(crate) fn open(catalog: &Catalog, path: &Path) -> Result<Self, LoadError> {
        let name = path.to_string_lossy();
        let mut capture = Capture::open(path)?;
        let scenario = catalog
            .recorded(&name, &capture)
            .map_err(|cause| LoadError::in_file(&name, &cause))?;
        Ok(Self {
            run: capture.run.take().unwrap_or_default(),
            capture,
            scenario,
        })
    }

    /// Writes the recording anew, with this build's states as the right ones. All else in it stays.
    pub(crate) fn bless(mut self, path: &Path, cancel: Cancel) -> Result<(), ReplayError> {
        let destination = Destination::new(path).map_err(LoadError::from)?;
        if destination.format != Format::Framelab {
            let cause = "only a file whose name ends in .framelab can be blessed";
            return Err(LoadError::in_file(&path.to_string_lossy(), cause).into());
        }
        self.run.hash_anew(&self.scenario, cancel)?;
        self.capture.run = Some(self.run);
        Ok(destination.save(&self.capture).map_err(LoadError::from)?)
    }
}

impl Run {
    /// Plays `scenario`, and replaces each hash by the one that it gives at the same tick.
    pub(crate) fn hash_anew(&mut self, scenario: &Scenario, cancel: Cancel) -> Result<(), Halt> {
        let mut runner = Runner::start(scenario, puffin::now_ns, cancel)?;
        self.fields = FieldLog::default();
        for (tick, _) in std::mem::take(&mut self.hashes) {
            if (runner.simulation.tick()..=scenario.recorded_ticks).contains(&tick) {
                runner.skip_to(tick)?;
                self.add_hashes(runner.simulation.state_hashes()?);
            }
        }
        runner.skip_to(scenario.recorded_ticks)
    }
}

impl Catalog {
    /// Plays a recording again, and says how far this build agrees with it.
    pub fn replay(&self, path: impl AsRef<Path>) -> Result<Agreement, ReplayError> {
        let Recording { run, scenario, .. } = Recording::open(self, path.as_ref())?;
        Ok(Agreement::check(
            &scenario,
            &run,
            Cancel::default(),
            |_| Ok(()),
        )?)
    }

    /// For `cargo test`: plays every `.framelab` file in `folder` again.
    ///
    /// ```no_run
    /// framelab::session::Catalog::built_in().assert_replays("tests/recordings");
    /// ```
    ///
    /// # Panics
    /// If there is none, or if any differs or cannot be checked. The message names each that does.
    #[track_caller]
    pub fn assert_replays(&self, folder: impl AsRef<Path>) {
        let folder = folder.as_ref();
        let entries = std::fs::read_dir(folder);
        let entries = entries.unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("framelab"))
        });
        paths.sort();
        assert!(!paths.is_empty(), "{} holds no recording", folder.display());

        let mut failures = Vec::new();
        for path in &paths {
            let failure = match self.replay(path) {
                Ok(agreement)
                    if agreement.first_divergence.is_none() && agreement.ticks_checked > 0 =>
                {
                    continue;
                }
                Ok(agreement) => agreement.sentence(),
                Err(error) => error.to_string(),
            };
            failures.push(format!("{}: {failure}", path.display()));
        }
        assert!(
            failures.is_empty(),
            "{}\nIf the change is meant, accept it with the command `replay --bless`.",
            failures.join("\n")
        );
    }
}
