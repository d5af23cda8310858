//! Sampling a hosted game as it plays. A shipped game has no sampler.

use super::runner::Runner;
use crate::profile::Frame;
#[cfg(feature = "workbench")]
use crate::sampler::{LONGEST_WAIT, Sampler, Subject};

/// What a game's frames pass through on their way to its capture. The default takes no samples.
#[derive(Default)]
pub(crate) struct Sampling {
    #[cfg(feature = "workbench")]
    sampler: Option<Sampler>,
}

#[cfg(feature = "workbench")]
impl Sampling {
    pub(crate) fn start(rate_hz: u32) -> Result<Self, String> {
        let sampler = Sampler::start(Subject::HostedGame, rate_hz);
        Ok(Self {
            sampler: Some(sampler.map_err(|error| error.to_string())?),
        })
    }

    /// Takes the frame that `runner` has just run, and returns those whose samples have come.
    pub(crate) fn pass(&mut self, frame: Frame, runner: &mut Runner) -> Vec<Frame> {
        let Some(sampler) = &mut self.sampler else {
            return vec![frame];
        };
        sampler.hold(frame, runner.last_stretch());
        sampler.take_ready(runner.recorder.names_mut())
    }

    /// Waits for the samples of the frames that are still held, and returns those frames.
    pub(crate) fn flush(&mut self, runner: &mut Runner) -> Vec<Frame> {
        match &mut self.sampler {
            Some(sampler) => sampler.take_all(runner.recorder.names_mut(), LONGEST_WAIT),
            None => Vec::new(),
        }
    }

    /// While it is paused, no thread is interrupted.
    pub(crate) fn set_paused(&self, is_paused: bool) {
        if let Some(sampler) = &self.sampler {
            sampler.set_paused(is_paused);
        }
    }
}

#[cfg(not(feature = "workbench"))]
impl Sampling {
    pub(crate) fn start(_rate_hz: u32) -> Result<Self, String> {
        Err("cannot sample: that needs the feature `workbench`".into())
    }

    pub(crate) fn pass(&mut self, frame: Frame, _: &mut Runner) -> Vec<Frame> {
        vec![frame]
    }

    pub(crate) fn flush(&mut self, _: &mut Runner) -> Vec<Frame> {
        Vec::new()
    }

    pub(crate) fn set_paused(&self, _is_paused: bool) {}
}
