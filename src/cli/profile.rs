//! The `profile` command: where the time goes, by function and by line.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use serde::Serialize;

use super::arguments::{Subject, allowance, parse_seconds};
use super::inputs::{protect_file, protect_scenario};
use super::{Exit, terminal};
use crate::capture::{Capture, Destination, Report};
use crate::experiment::{Allocations, Coverage, Profiled, profile};
use crate::session::Catalog;
use crate::target::{Reply, Request};

const USUAL_SECONDS: f64 = 3.0;
const USUAL_PROGRAM_SECONDS: f64 = 5.0;
/// A program that plays is disturbed less than ticks that are repeated may be.
const PROGRAM_RATE_HZ: u32 = 4000;
/// A program's first samples wait for its symbols to be read.
const LONGEST_WAIT_FOR_SAMPLES: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(mut_arg("gpu", |gpu| gpu.hide(true)))]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The most time to spend [default: 3, or 5 with a program; more if a recording or a range needs it]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Save the samples: .framelab, .speedscope.json, .folded or .html
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    report: &'a Report,
    coverage: Option<&'a Coverage>,
    allocations: Option<&'a Allocations>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if arguments.subject.gpu {
        bail!("`profile` samples the processor, and takes no --gpu");
    }
    let out = arguments.out.as_deref();
    let destination = out.map(Destination::new).transpose()?;
    if let Some(destination) = &destination
        && !destination.format.has_samples()
    {
        bail!("that format holds no samples; use .framelab, .speedscope.json, .folded or .html");
    }
    let Some(preset) = &arguments.subject.preset else {
        return finish(&sample_program(arguments)?, None, destination, arguments);
    };

    let recorded = catalog.capture_at(preset)?;
    if let Some(capture) = &recorded
        && let Err(why_no_game) = catalog.recorded(preset, capture)
    {
        if capture.profile.samples().next().is_none() {
            bail!("{preset}: it holds no samples, and {why_no_game}");
        }
        protect_file(preset, out)?;
        let frames = arguments.subject.range.clone().unwrap_or(0..u64::MAX);
        return finish(&capture.clone().slice(frames), None, destination, arguments);
    }

    let fork = arguments.subject.fork(catalog, preset)?;
    protect_scenario(&fork.scenario, [], out)?;
    let scenario = fork.scenario.clone();
    // Under other settings the ticks are not expected to take what they took.
    let overrides = &arguments.subject.overrides;
    let is_same_game = overrides.set.is_empty() && overrides.seed.is_none();
    let recorded = if is_same_game { recorded } else { None };
    let profiled = terminal::experiment(
        allowance(arguments.seconds, USUAL_SECONDS),
        move |allowance, progress| {
            let frames = recorded.as_ref().map(|capture| &capture.profile);
            profile(&fork, frames, allowance, progress)
        },
        Profiled::sentence,
    )?;
    let mut capture = profiled.capture.clone();
    capture.details.note = format!("{}. {}", scenario.kind.name, profiled.sentence());
    capture.notices.extend(profiled.warning());
    finish(&capture, Some(&profiled), destination, arguments)
}

/// Lets a program play under the sampler, and returns the frames from its first sample on.
fn sample_program(arguments: &Arguments) -> anyhow::Result<Capture> {
    let linked = arguments.subject.link([])?;
    let connection = &linked.connection;
    let rate_hz = Some(PROGRAM_RATE_HZ);
    connection.send(Request::Sample { rate_hz });

    let seconds = arguments.seconds.unwrap_or(USUAL_PROGRAM_SECONDS);
    let asked = Instant::now();
    let mut sampled = Capture::default();
    let mut has_ended = false;
    while !has_ended && sampled_seconds(&sampled) < seconds {
        has_ended = linked.wait().is_err();
        take_sampled_frames(&connection.capture(), &mut sampled);
        // The program's reason has been printed.
        let is_refusal =
            |reply: &Reply| matches!(reply, Reply::Trouble(why) if why.contains("sample"));
        let is_hopeless = connection.take_replies().iter().any(is_refusal)
            || asked.elapsed() > LONGEST_WAIT_FOR_SAMPLES;
        has_ended |= is_hopeless && sampled.profile.frames.is_empty();
    }
    if sampled.profile.frames.is_empty() {
        bail!("the program sent no samples");
    }
    Ok(sampled)
}

/// Adds the frames of `live` that are new to `sampled`, which begins with the first that has a sample.
fn take_sampled_frames(live: &Capture, sampled: &mut Capture) {
    let mut new = live.profile.slice(sampled.profile.range().end..u64::MAX);
    if sampled.profile.frames.is_empty() {
        while new
            .frames
            .pop_front_if(|frame| frame.samples.is_empty())
            .is_some()
        {}
    }
    sampled.details.clone_from(&live.details);
    sampled.profile.names = new.names;
    sampled.profile.frames.append(&mut new.frames);
}

fn sampled_seconds(capture: &Capture) -> f64 {
    let frames = &capture.profile.frames;
    match (frames.front(), frames.back()) {
        (Some(first), Some(last)) => (last.start_ns - first.start_ns) as f64 / 1e9,
        _ => 0.0,
    }
}

fn finish(
    capture: &Capture,
    profiled: Option<&Profiled>,
    destination: Option<Destination>,
    arguments: &Arguments,
) -> anyhow::Result<Exit> {
    let report = capture.report();
    report
        .hotspots
        .as_ref()
        .context("those frames hold no samples")?;
    if let Some(destination) = destination {
        destination.save(capture)?;
    }
    for notice in &report.notices {
        terminal::notice(&format!("note: {notice}"));
    }

    if arguments.subject.json {
        terminal::json(&Printed {
            report: &report,
            coverage: profiled.map(|profiled| &profiled.coverage),
            allocations: profiled.and_then(|profiled| profiled.allocations.as_ref()),
        })?;
    } else {
        print(&report, profiled)?;
    }
    Ok(Exit::Done)
}

fn print(report: &Report, profiled: Option<&Profiled>) -> io::Result<()> {
    if let Some(profiled) = profiled {
        terminal::say(profiled.sentence())?;
    }
    if let Some(hotspots) = &report.hotspots {
        terminal::say(hotspots.sentence())?;
        terminal::long_table(hotspots.function_table())?;
        terminal::long_table(hotspots.line_table())?;
    }
    if let Some(allocations) = profiled.and_then(|profiled| profiled.allocations.as_ref()) {
        terminal::say("")?;
        terminal::say(allocations.sentence())?;
        terminal::long_table(allocations.table())?;
    }
    Ok(())
}
