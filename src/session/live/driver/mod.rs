//! The game's thread.

mod commands;
mod publishing;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::process::ProcessGauge;
use super::{Command, Inspection, Shared};
use crate::audio::Mixer;
use crate::capture::{Event, SharedCapture};
use crate::engine::{Halt, Input};
use crate::instrument::{Cancel, Inbox};

use crate::session::governor::Governor;
use crate::session::history::History;
use crate::session::simulation::guarded;
use crate::session::{Pacer, Runner, Scenario, Snapshot};

/// A game's own threads may go on while it is paused, and their scopes are thrown away this often.
const PAUSED_CLEAN_UP: Duration = Duration::from_secs(5);

pub(super) struct Link {
    /// `None` says that the watch has changed.
    pub inbox: Receiver<Option<Command>>,
    pub shared: Arc<Mutex<Shared>>,
    pub capture: SharedCapture,
    pub keeps_history: bool,
    pub cancel: Cancel,
    pub notify: Box<dyn Fn() + Send>,
}

struct Driver {
    link: Link,
    scenario: Scenario,
    runner: Runner,
    governor: Governor,
    history: History,
    epoch: Instant,
    pacer: Pacer,
    paused: bool,
    is_obeying: bool,
    speed: f64,
    trouble: Option<String>,
    /// The furthest tick reached. Short of it, the log is replayed.
    frontier: u64,
    tick_cost: Duration,
    /// The workbench's own work on this thread since the last frame.
    own_cost: Duration,
    frames_bytes: usize,
    first_frame: u64,
    /// How much of the log the shared capture has right.
    log_shared: usize,
    inspection: Arc<Inspection>,
    inspection_due: Instant,
    process: ProcessGauge,
    mixer: Option<Mixer>,
    has_diverged: bool,
    /// What the last tick received, with its presses.
    received: Option<Input>,
    /// Whether it is short of the tick that the user asked for, so that a change would land in the wrong place.
    was_seek_cut_short: bool,
}

pub(super) fn run(scenario: &Scenario, link: Link) {
    let start = match Snapshot::at_start(scenario) {
        Ok(start) => start,
        Err(halt) => {
            link.shared.lock().status.trouble = Some(format!("before the first tick, {halt}"));
            return (link.notify)();
        }
    };
    let mut runner = Runner::resume(
        Arc::clone(&scenario.kind),
        scenario.log.clone(),
        &start,
        puffin::now_ns,
        link.cancel.clone(),
    );
    runner.simulation.keeps_log = link.keeps_history;
    let first_frame = runner.recorder.follow_on(&link.capture.lock().profile);
    let (paused, frontier) = (link.shared.lock().status.paused, scenario.recorded_ticks);
    let (governor, history, pacer) = (
        Governor::new(&scenario.kind),
        History::new(start),
        Pacer::new(Duration::ZERO),
    );
    let (trouble, tick_cost, own_cost, frames_bytes, log_shared, inspection) = Default::default();
    let (epoch, inspection_due) = (Instant::now(), Instant::now());
    Driver {
        link,
        scenario: scenario.clone(),
        runner,
        governor,
        history,
        epoch,
        pacer,
        paused,
        is_obeying: false,
        speed: 1.0,
        trouble,
        frontier,
        tick_cost,
        own_cost,
        frames_bytes,
        log_shared,
        inspection,
        inspection_due,
        first_frame,
        process: ProcessGauge::default(),
        mixer: None,
        has_diverged: false,
        received: None,
        was_seek_cut_short: false,
    }
    .run();
}

impl Driver {
    fn run(&mut self) {
        self.show_still();
        loop {
            let due = self.pacer.next_due(self.runner.target_fps());
            let wait = if self.paused {
                PAUSED_CLEAN_UP
            } else {
                due.saturating_sub(self.epoch.elapsed())
            };
            match self.link.inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if self.paused => Inbox::discard_strays(),
                Err(RecvTimeoutError::Timeout) => {
                    let rate = self.runner.simulation.kind.tick_rate * self.speed;
                    let (ticks, lag) = self.pacer.begin_frame(
                        self.epoch.elapsed(),
                        self.runner.target_fps(),
                        rate,
                        self.tick_cost,
                    );
                    self.attempt(|driver| driver.frame(ticks, lag));
                }
                Ok(first) => {
                    let messages: Vec<_> = [first]
                        .into_iter()
                        .chain(self.link.inbox.try_iter())
                        .collect();
                    self.is_obeying = true;
                    for message in messages {
                        let mut shared = self.link.shared.lock();
                        if message.is_some() {
                            shared.commands_waiting.pop_front();
                        } else {
                            shared.watches_waiting -= 1;
                        }
                        shared.status.is_settled = false;
                        drop(shared);
                        let Some(command) = message else { continue };
                        self.attempt(|driver| driver.obey(command));
                    }
                    self.inspection_due = Instant::now();
                    if self.paused {
                        self.show_still();
                    }
                    self.is_obeying = false;
                    self.publish_status();
                }
            }
        }
    }

    /// Runs work that may be cancelled or fail in mid-tick. The session then goes back to the
    /// last whole tick, so that a knob can be changed and play go on.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Halt>) {
        self.link.shared.lock().busy_since = Some(Instant::now());
        (self.link.notify)();
        let result = guarded(|| work(self));
        let mut shared = self.link.shared.lock();
        shared.busy_since = None;
        shared.seeking = None;
        drop(shared);
        self.link.cancel.lower();
        let Err(halt) = result else { return };
        let (tick, applied) = (
            self.runner.simulation.tick(),
            self.runner.simulation.applied(),
        );
        if halt != Halt::Cancelled {
            (self.paused, self.trouble) = (true, Some(format!("at tick {tick}, {halt}")));
        }
        let snapshot = Arc::clone(self.history.at_or_before(tick));
        self.runner.restore(&snapshot);
        if !self.link.keeps_history {
            self.frontier = 0;
        } else if self
            .runner
            .skip_to(tick)
            .and_then(|()| self.runner.simulation.catch_up(applied))
            .is_err()
        {
            self.runner.restore(&snapshot);
        }
        self.publish_status();
    }

    fn frame(&mut self, ticks: u32, lag: f32) -> Result<(), Halt> {
        let (start, is_replaying) = (
            Instant::now(),
            self.runner.simulation.tick() < self.frontier,
        );
        let (input, presented) = {
            let mut shared = self.link.shared.lock();
            self.runner.viewport = shared.watch.viewport;
            self.runner
                .hidden_layers
                .clone_from(&shared.watch.hidden_layers);
            (
                if ticks > 0 {
                    shared.input.as_mut().map(Input::take_tick)
                } else {
                    None
                },
                shared.presentation.take(),
            )
        };
        // While the log is replayed, only a new key press takes over from it.
        let takes_over = !is_replaying || input.is_some_and(|input| input.any_pressed());
        if ticks > 0 && takes_over && input != self.runner.simulation.input() {
            self.intervene(Event::Input(input))?;
        }

        self.runner.simulation.catch_up(usize::MAX)?;
        self.received = self.runner.simulation.input();
        let mut frame = self.runner.frame(ticks, lag)?;
        if let Some(mixer) = self.mixer.as_ref().filter(|_| !is_replaying) {
            self.runner
                .simulation
                .world
                .cues()
                .drain(..)
                .for_each(|cue| mixer.play(cue));
        }
        let (tick, work) = (
            self.runner.simulation.tick(),
            Duration::from_nanos(frame.work_ns as u64),
        );
        let tick_ms = self
            .runner
            .recorder
            .names()
            .find("tick")
            .map_or(0.0, |name| frame.scope_ms(name));
        self.tick_cost = Duration::from_secs_f64(tick_ms / 1e3)
            .checked_div(ticks)
            .unwrap_or(self.tick_cost);
        let gpu = presented.and_then(|presented| presented.gpu);
        if let Some(presented) = presented {
            frame.interval_ns = presented
                .interval
                .map(|interval| interval.as_nanos() as i64);
            self.runner
                .charge_picture(&mut frame, presented.upload, gpu);
        }
        let ticking_ms_a_second =
            self.tick_cost.as_secs_f64() * 1e3 * self.runner.simulation.kind.tick_rate * self.speed;
        let gpu_ms = gpu.map_or(0.0, |gpu| gpu.ms);
        let picture_ms = (frame.work_ms() - tick_ms).max(gpu_ms);
        let interval_ms = frame.interval_ns.map(|ns| ns as f64 / 1e6);
        self.runner
            .auto_rate
            .observe(ticking_ms_a_second, picture_ms, interval_ms);
        if self.link.keeps_history && self.history.is_due(work, tick) {
            let hash = self.history.checkpoint(&mut self.runner.simulation)?;
            self.publish_hash(hash);
        }
        if is_replaying && self.runner.simulation.is_as_ticked() {
            self.check_replay()?;
        }
        self.governor.only_watches = tick < self.frontier;
        self.frontier = self.frontier.max(tick);
        self.runner.recorder.count(
            &mut frame,
            "predicted_ms",
            self.governor.optimiser.predicted_ms(),
        );
        self.runner.recorder.count(
            &mut frame,
            "workbench_ms",
            self.own_cost.as_secs_f64() * 1e3,
        );
        self.log_shared = self.log_shared.min(self.runner.simulation.applied());
        self.governor.count_levels(&mut self.runner, &mut frame);
        self.governor.observe(&mut self.runner, &mut frame, gpu)?;
        let visible = frame.counter_named(self.runner.recorder.names(), "visible");
        if self.link.keeps_history {
            for (name, value) in self.process.read().into_iter().flatten() {
                self.runner.recorder.count(&mut frame, name, value);
            }
            self.publish_frame(&frame);
        }
        self.publish_view(lag, visible.unwrap_or_default() as usize);
        self.publish_status();
        self.own_cost = start.elapsed().saturating_sub(work);
        Ok(())
    }

    /// Says, once, if playing on from the past does not lead where it led before.
    fn check_replay(&mut self) -> Result<(), Halt> {
        let tick = self.runner.simulation.tick();
        let recorded = self.link.capture.lock().run.as_ref().and_then(|run| {
            Some(
                run.hashes[run
                    .hashes
                    .binary_search_by_key(&tick, |(tick, _)| *tick)
                    .ok()?]
                .1,
            )
        });
        if let Some(recorded) =
            recorded.filter(|_| !self.has_diverged && tick > self.scenario.recorded_ticks)
            && recorded != self.runner.simulation.hash()?
        {
            (self.has_diverged, self.paused) = (true, true);
            self.trouble = Some(format!(
                "at tick {tick}, the game differs from the first time, so it is not deterministic. Timings, inspectors and exports still work; rewind, replay, compare and tune cannot be trusted. The command `check` names the system."
            ));
        }
        Ok(())
    }
}
