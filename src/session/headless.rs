use std::sync::Arc;

use super::governor::Governor;
use super::{Runner, Scenario};
use crate::capture::{Capture, Details, Run};
use crate::engine::Halt;
use crate::instrument::{Cancel, Clock};
use crate::render::{Compositor, DebugView};

/// A run without a window: unthrottled, one frame a tick, with a fixed viewport.
pub struct Headless<'a> {
    /// How many ticks.
    pub ticks: u64,
    /// Whether to hash the state after every tick, and not only the last.
    pub hashes_every_tick: bool,

    /// Also render each picture on this.
    pub compositor: Option<&'a mut Compositor>,
    /// What times it.
    pub clock: Clock,
    /// The note of its capture.
    pub note: String,
    /// Ends it early.
    pub cancel: Cancel,
}

/// What a run gave, however it ended.
pub struct Finished {
    /// Every frame that was completed.
    pub capture: Capture,
    /// Why it ended early, if it did.
    pub halt: Option<Halt>,
}

impl Headless<'_> {
    /// A run of this many ticks on the real clock.
    pub fn of(ticks: u64) -> Self {
        Self {
            ticks,
            hashes_every_tick: false,

            compositor: None,
            clock: puffin::now_ns,
            note: String::new(),
            cancel: Cancel::default(),
        }
    }

    /// Runs `scenario`.
    pub fn run(self, scenario: &Scenario) -> Finished {
        self.run_watched(scenario, |_| ())
    }

    /// As [`run`](Self::run), showing the capture so far to `watch` after every frame.
    pub fn run_watched(mut self, scenario: &Scenario, mut watch: impl FnMut(&Capture)) -> Finished {
        let mut capture = Capture {
            run: Some(scenario.to_run()),
            details: Details { note: self.note.clone(), ..Details::here() },
            ..Capture::default()
        };
        let mut governor = Governor::new(&scenario.kind);

        let result = Runner::start(scenario, self.clock, self.cancel.clone()).and_then(|mut runner| {
            runner.adopts_strays = true;
            let result = (0..self.ticks).try_for_each(|_| {
                // A recording's log holds the optimiser's decisions already.
                governor.only_watches = runner.simulation.tick() < scenario.recorded_ticks;
                self.frame(&mut runner, &mut governor, &mut capture)?;
                watch(&capture);
                Ok(())
            });
            let run: &mut Run = capture.run.get_or_insert_default();
            run.outcome = runner.outcome();
            run.outcome.optimiser = Some(governor.optimiser.score());
            result?;
            if run.hashes.last().is_none_or(|(tick, _)| *tick != self.ticks) {
                run.hashes.push((self.ticks, runner.simulation.hash()?));
            }
            Ok(())
        });
        Finished { capture, halt: result.err() }
    }

    fn frame(&mut self, runner: &mut Runner, governor: &mut Governor, capture: &mut Capture) -> Result<(), Halt> {
        let (mut frame, run) = (runner.frame(1, 0.0)?, capture.run.get_or_insert_default());
        let mut gpu_ms = None;
        if let Some(compositor) = &mut self.compositor {
            let start_ns = (self.clock)();
            compositor.draw(&runner.picture, DebugView::default());
            compositor.gpu().wait().map_err(|error| Halt::Refused(error.to_string()))?;
            runner.recorder.count(&mut frame, "submit_and_wait_ms", ((self.clock)() - start_ns) as f64 / 1e6);
            gpu_ms = compositor.gpu_ms().inspect(|&ms| runner.recorder.count(&mut frame, "gpu_ms", ms));
        }
        run.outcome.ticks = runner.simulation.tick();
        if self.hashes_every_tick {
            run.hashes.push((run.outcome.ticks, runner.simulation.hash()?));
        }
        let applied = runner.simulation.applied();

        governor.observe(runner, &frame, gpu_ms)?;
        run.log.splice(applied..applied, runner.simulation.log()[applied..runner.simulation.applied()].iter().cloned());
        capture.profile.names = Arc::clone(runner.recorder.names());
        capture.profile.frames.push_back(Arc::new(frame));
        Ok(())
    }
}
