use anyhow::Context;

use super::arguments::{MAX_TICKS, Overrides};
use super::rule::Rule;
use super::saving::Saving;
use super::{Exit, terminal};

use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, Headless};

const USUAL_TICKS: u64 = 600;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name, a TOML file or a recording
    preset: String,
    #[command(flatten)]
    overrides: Overrides,
    /// How many ticks to run, a frame each [default: 600, or all of a recording]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Leave the first N frames, in which buffers grow, out of the figures and the rules
    #[arg(long, value_name = "N", default_value_t = 0)]
    warmup: u64,
    #[command(flatten)]
    saving: Saving,
    /// Also render every frame offscreen
    #[arg(long)]
    gpu: bool,
    /// Exit 1 if a rule holds, such as 'frame.p99_ms>8'; may be repeated
    #[arg(long, value_name = "RULE")]
    fail_if: Vec<Rule>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let scenario = arguments.overrides.load(catalog, &arguments.preset)?;
    let ticks = arguments.ticks.unwrap_or(if scenario.recorded_ticks > 0 {
        scenario.recorded_ticks
    } else {
        USUAL_TICKS
    });
    anyhow::ensure!(
        ticks <= MAX_TICKS,
        "the recording has {ticks} ticks, and a run at most {MAX_TICKS}; give --ticks"
    );
    anyhow::ensure!(
        arguments.warmup < ticks,
        "--warmup {} leaves none of the {ticks} ticks to measure",
        arguments.warmup
    );

    let mut compositor = arguments
        .gpu
        .then(Gpu::headless)
        .transpose()?
        .map(Compositor::new);
    if let Some(gpu) = compositor.as_ref().map(Compositor::gpu) {
        terminal::note_software_driver(gpu);
    }
    let headless = Headless {
        compositor: compositor.as_mut(),
        warmup_ticks: arguments.warmup,
        ..Headless::of(ticks)
    };
    let finished = arguments.saving.run(headless, &scenario)?;
    let frames = finished.capture.profile.frames.len();
    let halt = finished.halt.clone();
    let report = finished.measured().report();
    if let Some(dropped) = report.counters.get("not_drawn") {
        terminal::notice(&format!(
            "note: up to {} items a frame did not fit the renderer's buffers and were not drawn",
            dropped.max
        ));
    }
    if let Some(halt) = halt {
        if frames > 0 {
            // A closed pipe must not turn a stopped run into a finished one.
            let _ = terminal::report(&report, arguments.json);
        }
        return Err(halt).with_context(|| format!("the run stopped at tick {frames}"));
    }
    let printed = terminal::report(&report, arguments.json);
    let breaches: Vec<String> = arguments
        .fail_if
        .iter()
        .filter_map(|rule| rule.breach(&report).transpose())
        .collect::<Result<_, _>>()?;
    breaches.iter().for_each(|breach| terminal::notice(breach));
    // A closed pipe must not turn a failed gate into a pass.
    if breaches.is_empty() {
        Ok(printed.map(|()| Exit::Done)?)
    } else {
        Ok(Exit::Failed)
    }
}
