//! A run without a window that ends in a file: what `run` and `replay` share.

use std::path::PathBuf;

use super::terminal;
use crate::capture::{Destination, Format, Server};
use crate::render::Gpu;
use crate::session::{Finished, Headless, Scenario, add_stills};

#[derive(clap::Args)]
pub(super) struct Saving {
    /// Save a capture: .framelab, .puffin, .json, .speedscope.json, .csv or .html
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A note to keep in a .framelab or .html file
    #[arg(long, value_name = "TEXT", requires = "out")]
    note: Option<String>,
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
    pub fn start(&self) -> anyhow::Result<Option<Server>> {
        self.serve
            .map(|port| Server::start(port.unwrap_or(Server::DEFAULT_PORT)))
            .transpose()
            .map_err(anyhow::Error::msg)
    }
}

impl Saving {
    /// Runs with a progress bar, and saves whatever frames there are however the run ends.
    pub fn run(&self, mut headless: Headless<'_>, scenario: &Scenario) -> anyhow::Result<Finished> {
        super::arguments::keep_inputs(scenario, [], self.out.as_deref())?;
        let (destination, mut server) = (
            self.out.as_deref().map(Destination::new).transpose()?,
            self.serving.start()?,
        );
        let (mut recording, mut failure) =
            (destination.as_ref().and_then(Destination::recording), None);
        let (progress, cancel) = (
            terminal::progress(headless.ticks),
            terminal::cancel_on_interrupt(),
        );
        headless.hashes_every_tick |= destination
            .as_ref()
            .is_some_and(|destination| destination.format == Format::Framelab);
        let headless = Headless {
            cancel: cancel.clone(),
            note: self.note.clone().unwrap_or_default(),
            ..headless
        };
        let mut finished = headless.run_watched(scenario, |capture| {
            progress.inc(1);
            server
                .iter_mut()
                .for_each(|server| server.send(&capture.profile));
            if let Some(Err(error)) = recording
                .as_mut()
                .map(|recording| recording.keep_up(capture))
            {
                failure = Some(error);
                cancel.raise();
            }
        });
        drop(progress);
        scenario
            .kind
            .assets
            .errors()
            .iter()
            .for_each(|error| terminal::notice(&format!("note: {error}")));
        failure.map_or(Ok(()), Err)?;
        // With no frame to save, an older file of that name is worth more.
        let Some(destination) = destination.filter(|_| !finished.capture.profile.frames.is_empty())
        else {
            return Ok(finished);
        };
        let capture = &mut finished.capture;
        if destination.format.has_pictures() && !cancel.is_raised() {
            let played = Scenario {
                log: capture.run.iter().flat_map(|run| run.log.clone()).collect(),
                ..scenario.clone()
            };
            if let Err(halt) = add_stills(
                capture,
                Gpu::headless,
                |_| Some(played.clone().into()),
                &cancel,
            ) {
                terminal::notice(&format!(
                    "note: the capture has no pictures of its spikes: {halt}"
                ));
            }
        }
        match recording {
            Some(recording) => drop(recording.finish(capture)?),
            None => destination.save(capture)?,
        }
        Ok(finished)
    }
}
