//! A probe's sampling, which needs the feature `sampler`.

use std::ops::Range;

use crate::profile::{Frame, Recorder};

/// The default takes no samples.
#[derive(Default)]
pub(super) struct Sampling {
    #[cfg(feature = "sampler")]
    sampler: Option<crate::sampler::Sampler>,
}

#[cfg(feature = "sampler")]
impl Sampling {
    pub(super) fn start(rate_hz: u32) -> Result<Self, String> {
        let sampler = crate::sampler::Sampler::start(crate::sampler::Subject::Program, rate_hz);
        Ok(Self {
            sampler: Some(sampler.map_err(|error| error.to_string())?),
        })
    }

    pub(super) fn is_on(&self) -> bool {
        self.sampler.is_some()
    }

    /// Gives each frame the samples that were taken in its time, and waits for the last of them.
    pub(super) fn add_samples(
        &mut self,
        frames: Vec<(Frame, Range<i64>)>,
        recorder: &mut Recorder,
    ) -> Vec<Frame> {
        let Some(sampler) = &mut self.sampler else {
            return frames.into_iter().map(|(frame, _)| frame).collect();
        };
        for (frame, times_ns) in frames {
            let session = None;
            sampler.hold(frame, crate::sampler::Stretch { times_ns, session });
        }
        // A linked program that ends gives its last frames a second to be sent.
        let longest_wait = std::time::Duration::from_millis(400);
        sampler.take_all(recorder.names_mut(), longest_wait)
    }
}

#[cfg(not(feature = "sampler"))]
impl Sampling {
    pub(super) fn start(_rate_hz: u32) -> Result<Self, String> {
        Err(
            "cannot sample: in the program's Cargo.toml, give framelab `features = [\"sampler\"]`"
                .into(),
        )
    }

    pub(super) fn is_on(&self) -> bool {
        false
    }

    pub(super) fn add_samples(
        &mut self,
        frames: Vec<(Frame, Range<i64>)>,
        _: &mut Recorder,
    ) -> Vec<Frame> {
        frames.into_iter().map(|(frame, _)| frame).collect()
    }
}

#[cfg(feature = "sampler")]
impl super::Probe {
    /// Samples all the program's threads a thousand times a second from now on, so that its capture
    /// names functions and lines. A game that has no scopes then gets its frames' work from the
    /// clock. It needs the feature `sampler`, and does nothing on a probe that is switched off.
    ///
    /// ```no_run
    /// let mut probe = framelab::probe::Probe::record("game.framelab")?;
    /// probe.sample()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(&mut self) -> Result<(), String> {
        match &self.collector {
            Some(collector) => collector
                .shared
                .set_sample_rate(Some(crate::sampler::LIVE_RATE_HZ)),
            None => Ok(()),
        }
    }

    /// Makes the calling thread's samples go by its whole name, as its scopes do. Linux keeps only
    /// 15 bytes of a thread's name, so without this the samples of a thread with a longer one are
    /// filed under no scope.
    pub fn name_this_thread() {
        if let Some(name) = std::thread::current().name() {
            crate::instrument::ThreadRole::take_on_if_none(name);
        }
    }
}
