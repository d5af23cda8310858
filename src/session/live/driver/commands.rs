//! Carrying out the window's commands.

use std::sync::Arc;
use std::time::Instant;

use super::Driver;
use crate::capture::{Author, Event};
use crate::engine::Halt;
use crate::session::live::Command;
use crate::session::live::inspection::pick;
use crate::session::{Fork, Pacer, Scenario};

impl Driver {
    pub(super) fn obey(&mut self, command: Command) -> Result<(), Halt> {
        if self.was_seek_cut_short
            && matches!(
                command,
                Command::Set(..) | Command::Edit(..) | Command::Burst
            )
        {
            self.trouble =
                Some("the seek was stopped, so the change that waited for it was not made".into());
            return Ok(());
        }
        match command {
            Command::Abort => {
                self.paused = true;
                self.was_seek_cut_short = false;
            }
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
                self.link.shared.lock().seeking = Some(tick);
                let outcome = self.seek(tick);
                self.was_seek_cut_short = outcome == Err(Halt::Cancelled);
                outcome?;
            }
            Command::Set(name, value) => {
                // Should the new setting be too slow to wait for, this is where to return to.
                let hash = self.history.checkpoint(&mut self.runner.simulation)?;
                self.publish_hash(hash);
                for (name, value) in self.runner.simulation.kind.knobs.expand(&name, &value) {
                    self.intervene(Event::Set(name, value))?;
                }
            }
            Command::Edit(pool, handle, fields) => self.intervene(Event::Edit(
                self.runner.simulation.kind.pools[pool].0.into(),
                handle,
                fields,
                None,
            ))?,
            Command::Pick(point, reach, reply) => {
                _ = reply.send(pick(&mut self.runner.simulation, point, reach))
            }
            Command::Restrict(lever, restriction) => {
                self.governor.restrictions[lever] = restriction
            }
            Command::Listen(mixer) => self.mixer = Some(mixer),
            Command::Redraw => self.runner.drop_caches(),
            Command::Burst => self.burst()?,
            Command::Checkpoint => {
                let hash = self.runner.simulation.hash()?;
                self.publish_hash(hash);
            }
            Command::Copy(reply) => {
                self.obey(Command::Checkpoint)?;
                self.publish_status();
                // Whoever asked may have stopped waiting.
                let _ = reply.send(self.link.capture.lock().clone());
            }
            Command::SlowDown(slowdown) => self.governor.slowdown = slowdown,
            Command::Fork(tick, reply) => {
                let simulation = &self.runner.simulation;
                let snapshot = tick.map_or_else(
                    || Arc::new(simulation.snapshot()),
                    |tick| {
                        Arc::clone(
                            self.history
                                .at_or_before(tick.saturating_sub(Fork::WARM_TICKS)),
                        )
                    },
                );
                let (scenario, tick) = (
                    Scenario {
                        log: simulation.log().to_vec(),
                        ..self.scenario.clone()
                    },
                    tick.unwrap_or(simulation.tick()),
                );
                _ = reply.send(Fork {
                    scenario,
                    snapshot: Some(snapshot),
                    ticks: tick..u64::MAX,
                    viewport: self.runner.viewport,
                    gpu: None,
                });
            }
        }
        Ok(())
    }

    fn burst(&mut self) -> Result<(), Halt> {
        let simulation = &self.runner.simulation;
        let Some(knob) = simulation
            .kind
            .knobs
            .iter()
            .find(|knob| knob.burst.is_some())
            .cloned()
        else {
            return Ok(());
        };
        if simulation.burst_end().is_some() {
            return Ok(());
        }
        let usual = simulation.settings()[&knob.name].clone();
        self.intervene(Event::Set(knob.name.clone(), knob.bursting(&usual)))?;
        self.runner.simulation.schedule_burst_end(&knob.name, usual);
        Ok(())
    }

    fn seek(&mut self, tick: u64) -> Result<(), Halt> {
        let tick = tick.clamp(self.history.earliest_tick(), self.frontier);
        // At least one tick is run, so that the overlays have an index to show.
        let (snapshot, now) = (
            Arc::clone(self.history.at_or_before(tick.saturating_sub(1))),
            self.runner.simulation.tick(),
        );
        if !(snapshot.tick()..=tick).contains(&now) {
            self.runner.restore(&snapshot);
        }
        while self.runner.simulation.tick() < tick {
            let start = Instant::now();
            self.runner.skip_to(self.runner.simulation.tick() + 1)?;
            if self
                .history
                .is_due(start.elapsed(), self.runner.simulation.tick())
            {
                self.history.checkpoint(&mut self.runner.simulation)?;
            }
            self.link.shared.lock().status.tick = self.runner.simulation.tick();
        }
        Ok(())
    }

    /// Logs what the user did. In the past, that begins a new future.
    pub(super) fn intervene(&mut self, event: Event) -> Result<(), Halt> {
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
                    self.link.capture.lock().abandon_after(tick);
                }
            }
        }
        Ok(())
    }
}
