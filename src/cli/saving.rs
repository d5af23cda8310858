//! A run without a window that ends in a file: what `run` and `replay` share.

use std::path::PathBuf;

use super::inputs::protect_scenario;
use super::linked::{Linked, Program};
use super::spool::Spool;
use super::terminal;
use crate::capture::{Capture, CaptureWriter, Destination, FileError, Format, Server};
use crate::instrument::Cancel;
use crate::render::Gpu;
use crate::sampler::LIVE_RATE_HZ;
use crate::session::{Finished, Fork, Headless, Scenario, add_stills};
use crate::target::{Listener, Request};

#[derive(clap::Args)]
pub(super) struct Saving {
    /// Save a capture: .framelab, .puffin, .json, .speedscope.json, .csv or .html
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A note to keep in a .framelab or .html file
    #[arg(long, value_name = "TEXT", requires = "out")]
    note: Option<String>,
    /// Sample the game's threads a thousand times a second, to name functions and lines
    #[arg(long)]
    sample: bool,
    #[command(flatten)]
    serving: Serving,
}

#[derive(clap::Args)]
pub(super) struct Serving {
    /// Serve the frames to puffin_viewer on 127.0.0.1 [default port: 8585]
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true)]
    serve: Option<Option<u16>>,
}

impl Serving {
    /// Starts the server, if `--serve` asks for one.
    pub(super) fn start(&self) -> anyhow::Result<Option<Server>> {
        let Some(port) = self.serve else {
            return Ok(None);
        };
        let port = port.unwrap_or(Server::DEFAULT_PORT);
        let server = Server::start(port).map_err(anyhow::Error::msg)?;
        Ok(Some(server))
    }
}

impl Saving {
    pub(super) fn is_asked_for(&self) -> bool {
        self.out.is_some() || self.sample || self.serving.serve.is_some()
    }

    /// Refuses a file that could not be written from the run, before the run is made.
    fn check_format(&self) -> anyhow::Result<()> {
        if let Some(out) = &self.out
            && Destination::new(out)?.format == Format::Folded
            && !self.sample
        {
            anyhow::bail!("folded stacks are made of samples; add --sample");
        }
        Ok(())
    }
    /// Runs with a progress bar, and saves whatever frames there are however the run ends.
    pub(super) fn run(
        &self,
        mut headless: Headless<'_>,
        scenario: &Scenario,
    ) -> anyhow::Result<Finished> {
        protect_scenario(scenario, [], self.out.as_deref())?;
        self.check_format()?;
        let destination = self.out.as_deref().map(Destination::new).transpose()?;
        let mut server = self.serving.start()?;
        let mut writer = destination.as_ref().and_then(Destination::writer);

        let cancel = terminal::cancel_on_interrupt();
        headless.cancel = cancel.clone();
        headless.sample_rate_hz = self.sample.then_some(LIVE_RATE_HZ);
        headless.note = self.note.clone().unwrap_or_default();
        if let Some(destination) = &destination
            && destination.format == Format::Framelab
        {
            headless.hashes_every_tick = true;
        }

        let result = run_streaming(headless, scenario, server.as_mut(), writer.as_mut());
        for error in scenario.kind.assets.errors() {
            terminal::notice(&format!("note: {error}"));
        }
        let mut finished = result?;

        let Some(destination) = destination else {
            return Ok(finished);
        };
        let capture = &mut finished.capture;
        // With no frame to save, an older file of that name is worth more.
        if capture.profile.frames.is_empty() {
            return Ok(finished);
        }
        if destination.format.has_pictures() && !cancel.is_raised() {
            add_spike_pictures(capture, scenario, &cancel);
        }
        finish_file(&destination, writer, capture)?;
        Ok(finished)
    }

    /// Runs a program for so many frames, and saves those that there are however it ends. Also
    /// returns why it failed, if it did.
    pub(super) fn run_linked(
        &self,
        program: &Program,
        set: &[String],
        frames: u64,
    ) -> anyhow::Result<(Capture, Option<String>)> {
        self.check_format()?;
        let mut spool = Spool::new(self.out.as_deref())?;
        let mut server = self.serving.start()?;
        // Frames are let go only once they are written, however slow the disk is.
        let keep_every_frame = Listener {
            frame_budget_bytes: usize::MAX,
            ..Listener::default()
        };
        let linked = Linked::start(program, set, keep_every_frame)?;
        linked.connection.capture().details.note = self.note.clone().unwrap_or_default();
        if self.sample {
            let rate_hz = Some(LIVE_RATE_HZ);
            linked.connection.send(Request::Sample { rate_hz });
        }
        let wanted_frames = || {
            let capture = linked.connection.capture();
            Capture {
                profile: capture.profile.slice(0..frames),
                details: capture.details.clone(),
                ..Capture::default()
            }
        };

        let progress = terminal::progress(frames);
        let mut are_knobs_set = false;
        let mut next_frame = 0;
        let mut failure = None;
        while next_frame < frames && failure.is_none() {
            if !are_knobs_set && linked.declares_all(set) {
                linked.apply(set)?;
                are_knobs_set = true;
            }
            if let Err(error) = linked.wait() {
                failure = Some(error.to_string());
            }
            let new = wanted_frames();
            next_frame = next_frame.max(new.profile.range().end);
            progress.set_position(next_frame);
            if let Some(server) = &mut server {
                server.send(&new.profile);
            }
            spool.writer.keep_up(&new)?;
            let unwritten = spool.writer.next_frame_index();
            linked.connection.forget_frames_before(unwritten);
        }
        if next_frame == frames || linked.has_ended_well() {
            failure = None;
        }

        let last = wanted_frames();
        // A program that has failed may not have got as far as declaring its knobs.
        let applied = if are_knobs_set || failure.is_some() {
            Ok(())
        } else {
            linked.apply(set)
        };
        // The program would otherwise go on sending frames while the file is converted.
        drop(linked);
        let capture = spool.finish(&last)?;
        applied?;
        Ok((capture, failure))
    }
}

/// Ends the file that `writer` has been writing as the capture grew, or else writes all of it now.
pub(super) fn finish_file(
    destination: &Destination,
    writer: Option<CaptureWriter>,
    capture: &Capture,
) -> Result<(), FileError> {
    if let Some(writer) = writer {
        writer.finish(capture)?;
    } else {
        destination.save(capture)?;
    }
    Ok(())
}

/// Runs with a progress bar, and hands each frame to `server` and `writer`. A failed write ends
/// the run.
fn run_streaming(
    headless: Headless<'_>,
    scenario: &Scenario,
    mut server: Option<&mut Server>,
    mut writer: Option<&mut CaptureWriter>,
) -> Result<Finished, FileError> {
    let progress = terminal::progress(headless.ticks);
    let cancel = headless.cancel.clone();
    let mut write_error = None;

    let finished = headless.run_watched(scenario, |capture| {
        progress.inc(1);
        if let Some(server) = &mut server {
            server.send(&capture.profile);
        }
        if let Some(writer) = &mut writer
            && let Err(error) = writer.keep_up(capture)
        {
            write_error = Some(error);
            cancel.raise();
        }
    });

    match write_error {
        Some(error) => Err(error),
        None => Ok(finished),
    }
}

/// Plays the run again to take pictures of its worst spikes. A failure is only worth a notice.
fn add_spike_pictures(capture: &mut Capture, scenario: &Scenario, cancel: &Cancel) {
    let log = match &capture.run {
        Some(run) => run.log.clone(),
        None => Vec::new(),
    };
    let played = Scenario {
        log,
        ..scenario.clone()
    };
    let fork_at = |_tick| Some(Fork::from(played.clone()));
    if let Err(halt) = add_stills(capture, Gpu::headless, fork_at, cancel) {
        terminal::notice(&format!(
            "note: the capture has no pictures of its spikes: {halt}"
        ));
    }
}
