//! Arguments that several commands share.

use std::ops::Range;
use std::path::Path;

use anyhow::{anyhow, ensure};

use super::linked::{Linked, Program};
use super::terminal;
use crate::capture::Capture;
use crate::experiment::Allowance;
use crate::render::Gpu;
use crate::session::{Catalog, Fork, LoadError, Scenario};
use crate::target::Source;

/// Frames are held in memory, at about a kilobyte each.
pub(super) const MAX_TICKS: u64 = 2_000_000;

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// Set a knob; may be repeated
    #[arg(long, value_name = "K=V")]
    pub set: Vec<String>,
    /// Use this seed instead of the preset's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl Overrides {
    /// Loads a preset or a recording, with these overrides.
    pub(super) fn load(&self, catalog: &Catalog, preset: &str) -> Result<Scenario, LoadError> {
        self.apply(catalog.load(preset)?)
    }

    /// Reads anything that a window can open, with these overrides.
    pub(super) fn read_source(&self, catalog: &Catalog, name: &str) -> Result<Source, LoadError> {
        match Source::read(catalog, name)? {
            Source::Game(scenario) => Ok(Source::Game(self.apply(scenario)?)),
            Source::Recording { scenario, capture } => Ok(Source::Recording {
                scenario: self.apply(scenario)?,
                capture,
            }),
            Source::File { why_no_game, .. } if !self.set.is_empty() => {
                Err(LoadError::in_file(name, &why_no_game))
            }
            other => Ok(other),
        }
    }

    pub(super) fn refuse_seed(&self) -> anyhow::Result<()> {
        ensure!(
            self.seed.is_none(),
            "--seed is for presets; a linked program has its own"
        );
        Ok(())
    }

    fn apply(&self, scenario: Scenario) -> Result<Scenario, LoadError> {
        let mut scenario = scenario.with(&self.set)?;
        if let Some(seed) = self.seed {
            scenario.seed = seed;
        }
        Ok(scenario)
    }
}

/// What an experiment runs on.
#[derive(clap::Args)]
pub(super) struct Subject {
    /// A preset's name, a TOML file or a recording
    #[arg(required_unless_present = "program")]
    pub preset: Option<String>,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Use only these ticks
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range, conflicts_with = "program")]
    pub range: Option<Range<u64>>,
    /// Also render every frame, on any adapter; without this, only a real GPU is used, for knobs that draw
    #[arg(long, conflicts_with = "program")]
    pub gpu: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub program: Program,
}

impl Subject {
    /// Starts the program, and waits for the knobs that `assignments` name.
    pub(super) fn link<'a>(
        &'a self,
        assignments: impl IntoIterator<Item = &'a String>,
    ) -> anyhow::Result<Linked> {
        self.overrides.refuse_seed()?;
        Linked::start_warm(&self.program, &self.overrides.set, assignments)
    }
    /// The stretch of the game that the arguments ask for.
    pub(super) fn fork(&self, catalog: &Catalog, preset: &str) -> anyhow::Result<Fork> {
        let mut fork = Fork::from(self.overrides.load(catalog, preset)?);
        if let Some(range) = &self.range {
            ensure!(
                range.start < fork.ticks.end,
                "--range starts at tick {}, and the recording has only {} ticks",
                range.start,
                fork.ticks.end
            );
            fork.ticks = range.start..range.end.min(fork.ticks.end);
        }
        Ok(fork)
    }

    /// The adapter that an experiment is to render on. `draws` says whether its knobs touch drawing.
    pub(super) fn adapter(&self, draws: bool) -> anyhow::Result<Option<Gpu>> {
        if self.gpu {
            let gpu = Gpu::headless()?;
            terminal::note_software_driver(&gpu);
            return Ok(Some(gpu));
        }
        // Looking for an adapter takes a moment, which is saved where none would be used.
        if !draws {
            return Ok(None);
        }
        Ok(Gpu::headless()
            .ok()
            .filter(|gpu| gpu.is_worth_measuring(draws)))
    }
}

/// How a capture is read.
#[derive(clap::Args)]
pub(super) struct Reading {
    /// Begin a frame at each call of this scope, in a trace that marks none
    #[arg(long, value_name = "SCOPE")]
    pub frame_scope: Option<String>,
}

impl Reading {
    /// Opens a capture, or some of its frames, and says what was left out.
    pub(super) fn open(&self, path: &Path, frames: Option<&Range<u64>>) -> anyhow::Result<Capture> {
        let name = path.display();
        let mut capture = Capture::open(path)?;
        if let Some(scope) = &self.frame_scope {
            capture
                .frame_by(scope)
                .map_err(|cause| anyhow!("{name}: {cause}"))?;
        }
        for notice in &capture.notices {
            terminal::notice(&format!("note: {name}: {notice}"));
        }

        let Some(frames) = frames else {
            return Ok(capture);
        };
        ensure!(
            !capture.profile.is_unframed,
            "{name} marks no frames to take a range of; name one with --frame-scope"
        );
        let held = capture.profile.range();
        let capture = capture.narrowed_to(frames.clone());
        ensure!(
            !capture.profile.frames.is_empty(),
            "{name} holds frames {held:?}, and none in the range"
        );
        Ok(capture)
    }
}

/// `--seconds` is a limit. Without it, an experiment takes longer where its extent needs that.
pub(super) fn allowance(seconds: Option<f64>, usual_s: f64) -> Allowance {
    match seconds {
        Some(seconds) => Allowance::seconds(seconds),
        None => Allowance::usually(usual_s),
    }
}

/// Reads `FROM..TO`, where either end may be left out.
pub(super) fn parse_range(text: &str) -> Result<Range<u64>, &'static str> {
    let read_end = |end: &str, if_missing: u64| match end.trim() {
        "" => Ok(if_missing),
        number => number.parse(),
    };
    if let Some((from, to)) = text.split_once("..")
        && let Ok(from) = read_end(from, 0)
        && let Ok(to) = read_end(to, u64::MAX)
        && from < to
    {
        return Ok(from..to);
    }
    Err("a range reads like 600..900, with the first number below the second")
}

pub(super) fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.001..=86_400.0) => Ok(seconds),
        _ => Err("it takes a number of seconds from 0.001 to 86400"),
    }
}
