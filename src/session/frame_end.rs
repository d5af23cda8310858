//! The step after a frame, for the window, `run` and experiments alike: the picture's cost is
//! charged to the frame, and the game is held to its budgets of time and memory.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::runner::Runner;
use crate::capture::{Author, LogEvent, Outcome};
use crate::engine::Halt;
use crate::format::bytes;
use crate::governor::{Governor, Observation, Policy};
use crate::knobs::Knobs;
use crate::optimiser::Strategy;
use crate::profile::{Frame, GpuTime, counters};
use crate::render::Compositor;

/// The share of the memory limit at which memory is given back.
const MEMORY_PRESSURE: f64 = 0.8;
/// A game that stays above that share is not cleaned up again until it has grown by this factor.
const GROWTH_BETWEEN_CLEAN_UPS: f64 = 1.25;

/// What it cost to show one picture.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Presented {
    /// The time since the picture before, unless the game was paused or hidden in between.
    pub(crate) interval: Option<Duration>,
    /// The processor's time for uploading and encoding the picture.
    pub(crate) upload: Duration,
    /// The GPU's time for the last picture that it has finished.
    pub(crate) gpu: Option<GpuTime>,
}

/// Where a frame's picture goes.
pub(crate) enum Screen<'a> {
    /// The picture is not shown, and costs nothing more.
    None,
    /// The picture is rendered now, and waited for.
    Offscreen(&'a mut Compositor),
    /// A window shows the picture later. This is what the last one cost there.
    Window(Presented),
}

impl<'a> From<Option<&'a mut Compositor>> for Screen<'a> {
    fn from(compositor: Option<&'a mut Compositor>) -> Self {
        compositor.map_or(Self::None, Self::Offscreen)
    }
}

/// Holds one running game to its budgets of time and memory.
#[derive(Clone)]
pub(crate) struct Budgets {
    pub(crate) governor: Governor,
    /// How many times slower than this machine the pretended device is.
    pub(crate) slowdown: f64,
    /// Whether the log already holds the optimiser's decisions, so that it must only watch.
    pub(crate) is_replaying: bool,
    /// The game's memory at the last clean-up, or 0 once it has fallen under the pressure.
    cleaned_at_bytes: f64,
}

impl Budgets {
    pub(crate) fn new(knobs: &Knobs) -> Self {
        Self {
            governor: Governor::new(knobs),
            slowdown: 1.0,
            is_replaying: false,
            cleaned_at_bytes: 0.0,
        }
    }

    /// The work that a frame may take on the pretended device.
    pub(crate) fn frame_ms(&self, runner: &Runner) -> f64 {
        runner.budget_ms() / self.slowdown
    }

    /// How the run stands, with the optimiser's score.
    pub(crate) fn outcome(&self, runner: &mut Runner) -> Outcome {
        Outcome {
            optimiser: Some(self.governor.optimiser().score()),
            ..runner.outcome()
        }
    }

    /// Frees what memory it can once the game nears its limit.
    fn hold_memory(&mut self, runner: &mut Runner, frame: &Frame) {
        let names = runner.recorder.names();
        let held_bytes = frame.counter_named(names, "memory_bytes").unwrap_or(0.0);
        let limit_bytes = f64::from(runner.simulation.world.engine().memory_limit_mb) * 1e6;

        if held_bytes < limit_bytes * MEMORY_PRESSURE {
            self.cleaned_at_bytes = 0.0;
        } else if held_bytes > self.cleaned_at_bytes * GROWTH_BETWEEN_CLEAN_UPS {
            let freed_bytes = runner.free_memory();
            runner.simulation.mark(format!(
                "memory at {} of {}: freed {}",
                bytes(held_bytes as usize),
                bytes(limit_bytes as usize),
                bytes(freed_bytes)
            ));
            self.cleaned_at_bytes = held_bytes;
        }
    }

    /// Lets the optimiser act on a frame, and puts its moves in the log.
    fn hold_frame_time(
        &mut self,
        runner: &mut Runner,
        frame: &mut Frame,
        gpu: Option<GpuTime>,
    ) -> Result<(), Halt> {
        let engine = runner.simulation.world.engine();
        let policy = Policy {
            strategy: if self.is_replaying {
                Strategy::Off
            } else {
                engine.optimiser
            },
            changes_gameplay: engine.optimise_gameplay,
            budget_ms: self.frame_ms(runner),
        };
        let observation = Observation {
            frame,
            names: runner.recorder.names(),
            gpu,
            settings: runner.simulation.settings(),
        };
        let ruling = self.governor.observe(&observation, policy);

        runner
            .recorder
            .count(frame, counters::BUDGET_MS, policy.budget_ms);
        runner
            .recorder
            .count(frame, counters::QUALITY, ruling.quality);
        for (name, value) in ruling.changes {
            runner
                .simulation
                .inject(Author::Optimiser, LogEvent::Set(name, value))?;
        }
        Ok(())
    }
}

/// Ends a frame that `runner` has just run. Without `budgets`, no knob is moved and no memory
/// is freed.
pub(crate) fn end_frame(
    runner: &mut Runner,
    frame: &mut Frame,
    screen: Screen<'_>,
    budgets: Option<&mut Budgets>,
) -> Result<(), Halt> {
    let presented = match screen {
        Screen::None => None,
        Screen::Offscreen(compositor) => Some(render_offscreen(runner, frame, compositor)?),
        Screen::Window(presented) => Some(presented),
    };
    if let Some(presented) = presented {
        charge_picture(runner, frame, presented);
    }
    if let Some(budgets) = budgets {
        budgets.hold_memory(runner, frame);
        budgets.hold_frame_time(runner, frame, presented.and_then(|presented| presented.gpu))?;
    }
    Ok(())
}

fn render_offscreen(
    runner: &mut Runner,
    frame: &mut Frame,
    compositor: &mut Compositor,
) -> Result<Presented, Halt> {
    let began = Instant::now();
    let (upload, gpu) = compositor
        .draw_and_wait(&runner.picture)
        .map_err(|error| Halt::Refused(error.to_string()))?;
    let waited_ms = began.elapsed().as_secs_f64() * 1e3;
    runner
        .recorder
        .count(frame, "submit_and_wait_ms", waited_ms);
    Ok(Presented {
        interval: None,
        upload,
        gpu,
    })
}

fn charge_picture(runner: &mut Runner, frame: &mut Frame, presented: Presented) {
    frame.interval_ns = presented
        .interval
        .map(|interval| interval.as_nanos() as i64);
    runner.recorder.add_upload(frame, presented.upload);
    if let Some(gpu) = presented.gpu {
        runner.recorder.count(frame, counters::GPU_MS, gpu.ms);
    }
}
