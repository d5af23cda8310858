//! The game's thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::inspection::{inspect, pick};
use super::process::ProcessGauge;
use super::{Command, Inspection, Shared, Status, View};
use crate::audio::Mixer;
use crate::capture::{Author, Event};
use crate::engine::{Halt, Input};
use crate::instrument::Cancel;
use crate::profile::{Frame, Profile};
use crate::session::governor::Governor;
use crate::session::history::History;
use crate::session::simulation::guarded;
use crate::session::{Fork, Pacer, Runner, Scenario, Snapshot};

const BURST_TICKS: u64 = 180;

pub(super) struct Link {
    /// `None` says that the watch has changed.
    pub inbox: Receiver<Option<Command>>,
    pub shared: Arc<Mutex<Shared>>,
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
    /// The tick at which a burst ends, and the setting that ends it.
    burst_end: Option<(u64, Event)>,
}

pub(super) fn run(scenario: &Scenario, link: Link) {
    let start = match Snapshot::at_start(scenario) {
        Ok(start) => start,
        Err(halt) => {
            link.shared.lock().status.trouble = Some(format!("before the first tick, {halt}"));
            return (link.notify)();
        }
    };
    let mut runner =
        Runner::resume(Arc::clone(&scenario.kind), scenario.log.clone(), &start, puffin::now_ns, link.cancel.clone());
    runner.adopts_strays = true;
    let first_frame = runner.recorder.follow_on(&link.shared.lock().capture.profile);
    let (paused, frontier) = (link.shared.lock().status.paused, scenario.recorded_ticks);
    let (governor, history, pacer) = (Governor::new(&scenario.kind), History::new(start), Pacer::new(Duration::ZERO));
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
        burst_end: None,
    }
    .run();
}

impl Driver {
    fn run(&mut self) {
        self.show_still();
        loop {
            let due = self.pacer.next_due(self.runner.target_fps());
            let wait = if self.paused { Duration::MAX } else { due.saturating_sub(self.epoch.elapsed()) };
            match self.link.inbox.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let rate = self.runner.simulation.kind.tick_rate * self.speed;
                    let (ticks, lag) =
                        self.pacer.begin_frame(self.epoch.elapsed(), self.runner.target_fps(), rate, self.tick_cost);
                    self.attempt(|driver| driver.frame(ticks, lag));
                }
                Ok(first) => {
                    let messages: Vec<_> = [first].into_iter().chain(self.link.inbox.try_iter()).collect();
                    self.is_obeying = true;
                    for message in messages {
                        let mut shared = self.link.shared.lock();
                        *if message.is_some() { &mut shared.commands_waiting } else { &mut shared.watches_waiting } -=
                            1;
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
        self.link.shared.lock().busy_since = None;
        self.link.cancel.lower();
        let Err(halt) = result else { return };
        let (tick, applied) = (self.runner.simulation.tick(), self.runner.simulation.applied());
        if halt != Halt::Cancelled {
            (self.paused, self.trouble) = (true, Some(format!("at tick {tick}, {halt}")));
        }
        let snapshot = Arc::clone(self.history.at_or_before(tick));
        self.runner.restore(&snapshot);
        if self.runner.skip_to(tick).and_then(|()| self.runner.simulation.catch_up(applied)).is_err() {
            self.runner.restore(&snapshot);
        }
        self.publish_status();
    }

    fn obey(&mut self, command: Command) -> Result<(), Halt> {
        match command {
            Command::Pause(paused) => {
                (self.paused, self.pacer) = (paused, Pacer::new(self.epoch.elapsed()));
                self.trouble.take_if(|_| !paused);
            }
            Command::Step(ticks) => {
                (self.paused, self.trouble) = (true, None);
                (0..ticks).try_for_each(|_| self.frame(1, 0.0))?;
            }
            Command::Speed(speed) => self.speed = speed,
            Command::Seek(tick) => {
                self.paused = true;
                self.seek(tick)?;
            }
            Command::Set(name, value) => {
                // Should the new setting be too slow to wait for, this is where to return to.
                let hash = self.history.checkpoint(&mut self.runner.simulation)?;
                self.publish_hash(hash);
                for (name, value) in self.runner.simulation.kind.knobs.expand(&name, &value) {
                    self.intervene(Event::Set(name, value))?;
                }
            }
            Command::Edit(pool, handle, fields) => {
                self.intervene(Event::Edit(self.runner.simulation.kind.pools[pool].0.into(), handle, fields))?
            }
            Command::Pick(point, reach, reply) => _ = reply.send(pick(&mut self.runner.simulation, point, reach)),
            Command::Restrict(lever, restriction) => self.governor.restrictions[lever] = restriction,
            Command::Listen(mixer) => self.mixer = Some(mixer),
            Command::Redraw => self.runner.drop_caches(),
            Command::Burst => self.burst()?,
            Command::Checkpoint => {
                let hash = self.runner.simulation.hash()?;
                self.publish_hash(hash);
            }
            Command::SlowDown(slowdown) => self.governor.slowdown = slowdown,
            Command::Fork(tick, reply) => {
                let simulation = &self.runner.simulation;
                let snapshot = tick.map_or_else(
                    || Arc::new(simulation.snapshot()),
                    |tick| Arc::clone(self.history.at_or_before(tick.saturating_sub(Fork::WARM_TICKS))),
                );
                let (scenario, tick) = (
                    Scenario { log: simulation.log().to_vec(), ..self.scenario.clone() },
                    tick.unwrap_or(simulation.tick()),
                );
                _ = reply.send(Fork {
                    scenario,
                    snapshot: Some(snapshot),
                    ticks: tick..u64::MAX,
                    viewport: self.runner.viewport,
                });
            }
        }
        Ok(())
    }

    fn burst(&mut self) -> Result<(), Halt> {
        let simulation = &self.runner.simulation;
        let Some(knob) =
            simulation.kind.knobs.iter().find(|knob| knob.burst.is_some()).filter(|_| self.burst_end.is_none())
        else {
            return Ok(());
        };
        let usual = simulation.settings()[&knob.name].clone();
        let raised = Event::Set(knob.name.clone(), knob.bursting(&usual));
        self.burst_end = Some((simulation.tick() + BURST_TICKS, Event::Set(knob.name.clone(), usual)));
        self.intervene(raised)
    }

    fn seek(&mut self, tick: u64) -> Result<(), Halt> {
        let tick = tick.clamp(self.history.earliest_tick(), self.frontier);
        // At least one tick is run, so that the overlays have an index to show.
        let (snapshot, now) =
            (Arc::clone(self.history.at_or_before(tick.saturating_sub(1))), self.runner.simulation.tick());
        if !(snapshot.tick()..=tick).contains(&now) {
            self.runner.restore(&snapshot);
        }
        while self.runner.simulation.tick() < tick {
            let start = Instant::now();
            self.runner.skip_to(self.runner.simulation.tick() + 1)?;
            if self.history.is_due(start.elapsed(), self.runner.simulation.tick()) {
                self.history.checkpoint(&mut self.runner.simulation)?;
            }
        }
        Ok(())
    }

    /// Logs what the user did. In the past, that begins a new future.
    fn intervene(&mut self, event: Event) -> Result<(), Halt> {
        let simulation = &mut self.runner.simulation;
        let (tick, applied) = (simulation.tick(), simulation.applied());
        match simulation.inject(Author::User, event) {
            Err(Halt::Refused(why)) => self.trouble = Some(why),
            Err(halt) => return Err(halt),
            Ok(()) => {
                simulation.forget_future();
                self.history.forget_after(tick, applied);
                (self.log_shared, self.trouble) = (self.log_shared.min(applied), None);
                if std::mem::replace(&mut self.frontier, tick) > tick {
                    self.link.shared.lock().capture.abandon_after(tick);
                }
            }
        }
        Ok(())
    }

    fn frame(&mut self, ticks: u32, lag: f32) -> Result<(), Halt> {
        let (start, is_replaying) = (Instant::now(), self.runner.simulation.tick() < self.frontier);
        let (input, presented) = {
            let mut shared = self.link.shared.lock();
            self.runner.viewport = shared.watch.viewport;
            self.runner.hidden_layers.clone_from(&shared.watch.hidden_layers);
            (if ticks > 0 { shared.input.as_mut().map(Input::take_tick) } else { None }, shared.presented.take())
        };
        // While the log is replayed, only a new key press takes over from it.
        let takes_over = !is_replaying || input.is_some_and(|input| input.any_pressed());
        if ticks > 0 && takes_over && input != self.runner.simulation.input() {
            self.intervene(Event::Input(input))?;
        }
        if let Some((_, end)) = self.burst_end.take_if(|(end_tick, _)| *end_tick <= self.runner.simulation.tick()) {
            self.intervene(end)?;
        }
        self.runner.simulation.catch_up(usize::MAX)?;
        self.received = self.runner.simulation.input();
        let mut frame = self.runner.frame(ticks, lag)?;
        if let Some(mixer) = self.mixer.as_ref().filter(|_| !is_replaying) {
            self.runner.simulation.world.cues().drain(..).for_each(|cue| mixer.play(cue));
        }
        let (tick, work) = (self.runner.simulation.tick(), Duration::from_nanos(frame.work_ns as u64));
        let tick_ms = self.runner.recorder.names().find("tick").map_or(0.0, |name| frame.scope_ms(name));
        self.tick_cost = Duration::from_secs_f64(tick_ms / 1e3).checked_div(ticks).unwrap_or(self.tick_cost);
        let gpu_ms = presented.and_then(|(_, gpu_ms)| gpu_ms);
        frame.interval_ns = presented.map(|(interval, _)| interval.as_nanos() as i64);
        let ticking_ms_a_second =
            self.tick_cost.as_secs_f64() * 1e3 * self.runner.simulation.kind.tick_rate * self.speed;
        let (picture_ms, interval_ms) =
            ((frame.work_ms() - tick_ms).max(gpu_ms.unwrap_or(0.0)), frame.interval_ns.map(|ns| ns as f64 / 1e6));
        self.runner.auto_rate.observe(ticking_ms_a_second, picture_ms, interval_ms);
        if self.history.is_due(work, tick) {
            let hash = self.history.checkpoint(&mut self.runner.simulation)?;
            self.publish_hash(hash);
        }
        if is_replaying && self.runner.simulation.is_as_ticked() {
            self.check_replay()?;
        }
        self.governor.only_watches = tick < self.frontier;
        self.frontier = self.frontier.max(tick);
        let (budget_ms, predicted_ms) = (self.governor.budget_ms(&self.runner), self.governor.optimiser.predicted_ms());
        let figures = [
            ("budget_ms", budget_ms),
            ("predicted_ms", predicted_ms),
            ("quality", self.governor.optimiser.quality()),
            ("workbench_ms", self.own_cost.as_secs_f64() * 1e3),
        ];
        for (name, value) in
            figures.into_iter().chain(gpu_ms.map(|ms| ("gpu_ms", ms))).chain(self.process.read().into_iter().flatten())
        {
            self.runner.recorder.count(&mut frame, name, value);
        }
        self.log_shared = self.log_shared.min(self.runner.simulation.applied());
        self.governor.count_levels(&mut self.runner, &mut frame);
        self.governor.observe(&mut self.runner, &frame, gpu_ms)?;
        let visible = self.runner.recorder.names().find("visible").and_then(|name| frame.counter(name));
        self.publish_frame(&frame);
        self.publish_view(lag, visible.unwrap_or_default() as usize);
        self.publish_status();
        self.own_cost = start.elapsed().saturating_sub(work);
        Ok(())
    }

    /// Says, once, if playing on from the past does not lead where it led before.
    fn check_replay(&mut self) -> Result<(), Halt> {
        let tick = self.runner.simulation.tick();
        let recorded = self
            .link
            .shared
            .lock()
            .capture
            .run
            .as_ref()
            .and_then(|run| Some(run.hashes[run.hashes.binary_search_by_key(&tick, |(tick, _)| *tick).ok()?].1));
        if let Some(recorded) = recorded.filter(|_| !self.has_diverged && tick > self.scenario.recorded_ticks)
            && recorded != self.runner.simulation.hash()?
        {
            (self.has_diverged, self.paused) = (true, true);
            self.trouble = Some(format!(
                "at tick {tick}, the game differs from the first time, so it is not deterministic. Timings, inspectors and exports still work; rewind, replay, compare and tune cannot be trusted. The command `check` names the system."
            ));
        }
        Ok(())
    }

    fn publish_hash(&self, hash: u64) {
        let (capture, tick) = (&mut self.link.shared.lock().capture, self.runner.simulation.tick());
        let hashes = &mut capture.run.get_or_insert_default().hashes;
        // Short of the frontier, a recording's own hashes stand.
        if tick >= self.frontier
            && self.runner.simulation.is_as_ticked()
            && hashes.last().is_none_or(|(last, _)| *last < tick)
        {
            hashes.push((tick, hash));
        }
    }

    fn publish_frame(&mut self, frame: &Frame) {
        // A copy is of the exact size, where shrinking would leave the heap full of holes.
        let frame = frame.clone();
        self.frames_bytes += frame.bytes();
        let capture = &mut self.link.shared.lock().capture;

        capture.profile.names = Arc::clone(self.runner.recorder.names());
        capture.profile.frames.push_back(Arc::new(frame));
        capture.profile.forget_oldest(&mut self.frames_bytes, Profile::LIVE_BUDGET_BYTES);
    }

    /// Shows the paused game anew, without recording a frame.
    fn show_still(&mut self) {
        let watch = self.link.shared.lock().watch.clone();
        (self.runner.viewport, self.runner.hidden_layers) = (watch.viewport, watch.hidden_layers);
        self.attempt(|driver| {
            let visible = driver.runner.redraw(0.0)?;
            driver.publish_view(0.0, visible);
            Ok(())
        });
        self.runner.recorder.discard();
        self.publish_status();
    }

    fn publish_view(&mut self, lag: f32, visible: usize) {
        let (watch, simulation) = (self.link.shared.lock().watch.clone(), &mut self.runner.simulation);
        let (framing, start) = (simulation.world.framing(lag), Instant::now());
        let camera = self.runner.viewport.camera(&framing, 1.0);
        // A costly inspection is repeated less often, so that it never slows the game much.
        if self.paused || start >= self.inspection_due {
            self.inspection = Arc::new(inspect(simulation, &watch, camera.view()));
            self.inspection_due = start + start.elapsed() * 5;
        }
        let (inspection, optimiser) =
            (Arc::clone(&self.inspection), watch.optimiser.then(|| Arc::new(self.governor.optimiser.clone())));
        let view = View {
            camera,
            framing,
            drawn_region: self.runner.drawn_region,
            hud: simulation.world.hud(),
            pools: simulation.pools(),
            layers: self.runner.layers.iter().map(|layer| layer.name).collect(),
            costliest_paths: self.runner.list.costliest_paths().to_vec(),
            input: self.received,
            visible,
            inspection,
            optimiser,
        };
        let mut shared = self.link.shared.lock();
        std::mem::swap(&mut shared.picture, &mut self.runner.picture);
        shared.view = Some(view);
    }

    fn publish_status(&mut self) {
        let outcome = (self.runner.simulation.tick() == self.frontier).then(|| self.runner.outcome());
        let simulation = &self.runner.simulation;
        let mut shared = self.link.shared.lock();
        shared.status = Status {
            tick: simulation.tick(),
            reach: self.history.earliest_tick()..self.frontier,
            first_frame: self.first_frame,
            history_bytes: self.history.bytes(),
            paused: self.paused,
            speed: self.speed,
            settings: simulation.settings().clone(),
            periods: simulation.world.periods(),
            budget_ms: self.governor.budget_ms(&self.runner),
            slowdown: self.governor.slowdown,
            restrictions: self.governor.restrictions.clone(),
            trouble: self.trouble.clone(),
            busy: None,
            is_settled: !self.is_obeying,
        };
        let run = shared.capture.run.get_or_insert_default();
        run.log.splice(self.log_shared.., simulation.log()[self.log_shared..].iter().cloned());
        self.log_shared = simulation.log().len();
        if let Some(outcome) = outcome {
            run.outcome = crate::capture::Outcome { optimiser: Some(self.governor.optimiser.score()), ..outcome };
        }
        drop(shared);
        (self.link.notify)();
    }
}
