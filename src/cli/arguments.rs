//! Arguments that several commands share.

use std::ops::Range;
use std::path::Path;

use anyhow::anyhow;

use crate::capture::{Capture, Event};
use crate::engine::Value;
use crate::experiment::Allowance;
use crate::render::Gpu;
use crate::session::{Catalog, Fork, LoadError, Scenario};
use crate::store::is_same_file;
use crate::ui::Start;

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
    pub fn load(&self, catalog: &Catalog, preset: &str) -> Result<Scenario, LoadError> {
        self.apply(catalog.load(preset)?)
    }

    fn apply(&self, scenario: Scenario) -> Result<Scenario, LoadError> {
        Ok(Scenario {
            seed: self.seed.unwrap_or(scenario.seed),
            ..scenario.with(&self.set)?
        })
    }

    /// What a window opens with.
    pub fn start(&self, catalog: &Catalog, name: &str) -> Result<Start, LoadError> {
        let mut start = Start::open(catalog, name)?;
        match &mut start {
            Start::Game(scenario)
            | Start::Capture {
                scenario: Ok(scenario),
                ..
            } => *scenario = self.apply(scenario.clone())?,
            Start::Capture {
                scenario: Err(why), ..
            } if !self.set.is_empty() => {
                return Err(LoadError::Invalid(why.clone()));
            }
            _ => {}
        }
        Ok(start)
    }
}

/// What an experiment runs on.
#[derive(clap::Args)]
pub(super) struct Subject {
    /// A preset's name, a TOML file or a recording
    pub preset: String,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Use only these ticks
    #[arg(long, value_name = "FROM..TO", value_parser = tick_range)]
    pub range: Option<Range<u64>>,
    /// Also render every frame, on any adapter; without this, only a real GPU is used, for knobs that draw
    #[arg(long)]
    pub gpu: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Subject {
    pub fn fork(&self, catalog: &Catalog) -> anyhow::Result<Fork> {
        let fork = Fork::from(self.overrides.load(catalog, &self.preset)?);
        let ticks = self.range.clone().map_or(fork.ticks.clone(), |range| {
            range.start..range.end.min(fork.ticks.end)
        });
        anyhow::ensure!(
            !ticks.is_empty(),
            "--range starts at tick {}, and the recording has only {} ticks",
            ticks.start,
            fork.ticks.end
        );
        Ok(Fork { ticks, ..fork })
    }

    /// The adapter that an experiment is to render on. `draws` says whether its knobs touch drawing.
    pub fn adapter(&self, draws: bool) -> anyhow::Result<Option<Gpu>> {
        if self.gpu {
            let gpu = Gpu::headless()?;
            super::terminal::note_software_driver(&gpu);
            return Ok(Some(gpu));
        }
        Ok(if draws {
            Gpu::headless().ok().filter(|gpu| !gpu.is_software)
        } else {
            None
        })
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
    pub fn open(&self, path: &Path, frames: Option<&Range<u64>>) -> anyhow::Result<Capture> {
        let mut capture = Capture::open(path)?;
        if let Some(scope) = &self.frame_scope {
            capture
                .frame_by(scope)
                .map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
        }
        for notice in &capture.notices {
            super::terminal::notice(&format!("note: {}: {notice}", path.display()));
        }
        let Some(frames) = frames else {
            return Ok(capture);
        };
        anyhow::ensure!(
            !capture.profile.is_unframed,
            "{} marks no frames to take a range of; name one with --frame-scope",
            path.display()
        );
        let (held, capture) = (capture.profile.range(), capture.narrowed_to(frames.clone()));
        anyhow::ensure!(
            !capture.profile.frames.is_empty(),
            "{} holds frames {held:?}, and none in the range",
            path.display()
        );
        Ok(capture)
    }
}

/// Refuses to write over a file that the command reads.
pub(super) fn keep_input(input: impl AsRef<Path>, out: Option<&Path>) -> anyhow::Result<()> {
    match out {
        Some(out) if is_same_file(input.as_ref(), out) => Err(anyhow!(
            "{} is an input of this command; choose another file to write",
            out.display()
        )),
        _ => Ok(()),
    }
}

/// The same for a scenario's own file, and for any that a knob names in it or in `others`.
pub(super) fn keep_inputs<'a>(
    scenario: &'a Scenario,
    others: impl IntoIterator<Item = &'a Value>,
    out: Option<&Path>,
) -> anyhow::Result<()> {
    keep_input(&scenario.name, out)?;
    keep_knob_files(scenario, others, out)
}

/// The same for those files alone.
pub(super) fn keep_knob_files<'a>(
    scenario: &'a Scenario,
    others: impl IntoIterator<Item = &'a Value>,
    out: Option<&Path>,
) -> anyhow::Result<()> {
    let scheduled = scenario.log.iter().filter_map(|entry| match &entry.event {
        Event::Set(_, value) => Some(value),
        _ => None,
    });
    for value in scenario.settings.values().chain(scheduled).chain(others) {
        if let Value::Text(path) = value {
            keep_input(path, out)?;
        }
    }
    for (path, _) in scenario.kind.assets.iter() {
        keep_input(path, out)?;
    }
    Ok(())
}

/// `--seconds` is a limit. Without it, an experiment takes longer where its extent needs that.
pub(super) fn allowance(seconds: Option<f64>, usual_s: f64) -> Allowance {
    seconds.map_or(Allowance::usually(usual_s), Allowance::seconds)
}

pub(super) fn tick_range(text: &str) -> Result<Range<u64>, String> {
    let end = |text: &str, missing| {
        if text.trim().is_empty() {
            Some(missing)
        } else {
            text.trim().parse().ok()
        }
    };
    let range = text
        .split_once("..")
        .and_then(|(from, to)| Some(end(from, 0)?..end(to, u64::MAX)?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("a range reads like 600..900, with the first number below the second".into())
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds))
        .ok_or("it takes a number of seconds from 0.001 to 86400".into())
}
