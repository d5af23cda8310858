//! Carrying out the viewer's requests.

use std::sync::Arc;
use std::time::Instant;

use super::Driver;
use crate::capture::{Author, EntityEdit, LogEvent};
use crate::engine::Halt;
use crate::knobs::Value;
#[cfg(feature = "workbench")]
use crate::session::{Fork, Scenario};
use crate::session::{Pacer, Sampling};
use crate::target::event::{Event, Reply};
use crate::target::hosted::mailbox::Message;
use crate::target::inspection::pick;
use crate::target::request::Request;
use crate::target::status::{Seek, Trouble};
use crate::target::watch::{EntityId, Watch};

impl Driver {
    pub(super) fn handle_message(&mut self, message: Message) -> Result<(), Halt> {
        match message {
            Message::Request(request) => self.handle_request(request)?,
            #[cfg(feature = "workbench")]
            Message::Fork { tick, reply } => {
                // Whoever asked may have stopped waiting.
                let _ = reply.send(self.fork(tick));
            }
            #[cfg(feature = "workbench")]
            Message::Past(reply) => _ = reply.send(self.past()),
            #[cfg(feature = "workbench")]
            Message::Indexed { checkpoints, lines } => {
                if self.follows_recording {
                    self.history.set_index(checkpoints);
                    self.debugging.log.add(&lines);
                }
            }
            Message::AssetsChanged => self.runner.drop_caches(),
            Message::Quit => {}
        }
        Ok(())
    }

    fn handle_request(&mut self, request: Request) -> Result<(), Halt> {
        let is_change = matches!(
            request,
            Request::SetKnob { .. } | Request::Edit { .. } | Request::Burst
        );
        if is_change && self.was_seek_cut_short {
            self.trouble = Some(Trouble::SeekStopped);
            return Ok(());
        }
        if matches!(request, Request::Edit { .. }) && self.debugging.place().is_some() {
            let why =
                "A field cannot be edited in the middle of a tick. Go to the tick's end first.";
            self.reply(Reply::Trouble(why.into()));
            return Ok(());
        }
        match request {
            Request::Watch(watch) => self.set_watch(*watch),
            Request::Pause => self.playback.is_paused = true,
            Request::Play => self.play(),
            Request::Step { ticks } => self.step(ticks)?,
            Request::SetSpeed(speed) => self.playback.speed = speed,
            Request::Seek { tick } => self.seek(tick)?,
            Request::SeekPlace(place) => {
                self.seek(place.tick)?;
                self.show_place(place)?;
            }
            Request::BreakWhen(condition) => self.set_breakpoint(condition),
            Request::Abort => {
                self.playback.is_paused = true;
                self.was_seek_cut_short = false;
            }
            Request::SetKnob { name, value } => self.set_knob(name, &value)?,
            Request::Burst => self.start_burst()?,
            Request::Restrict { knob, restriction } => {
                self.budgets.governor.restrict(&knob, restriction);
            }
            Request::SetSlowdown(slowdown) => self.budgets.slowdown = slowdown,
            Request::Edit {
                entity,
                pointer,
                value,
            } => self.edit(entity, &pointer, value)?,
            Request::Pick { point, reach } => {
                let entity = pick(&mut self.shown_runner().simulation, point, reach);
                self.sink.emit(Event::Reply(Reply::Picked(entity)));
            }
            Request::Sample { rate_hz } => self.set_sample_rate(rate_hz),
            Request::Checkpoint => {
                self.publish_held_frames();
                self.bring_capture_up_to_date()?;
            }
            // The target takes the last two itself, so that they never wait for a frame.
            Request::ShowFrame { .. }
            | Request::ShowPresent
            | Request::Restart
            | Request::Try(_)
            | Request::EndTrial
            | Request::Input(_)
            | Request::Presented(_) => {}
        }
        Ok(())
    }

    fn set_sample_rate(&mut self, rate_hz: Option<u32>) {
        self.publish_held_frames();
        self.sampling = Sampling::default();
        match rate_hz.map(Sampling::start) {
            Some(Ok(sampling)) => self.sampling = sampling,
            Some(Err(why)) => self.sink.emit(Event::Reply(Reply::Trouble(why))),
            None => {}
        }
    }

    fn set_watch(&mut self, watch: Watch) {
        self.runner.viewport = watch.viewport;
        self.runner.hidden_layers.clone_from(&watch.hidden_layers);
        self.views.watch = watch;
    }

    fn play(&mut self) {
        self.playback.is_paused = false;
        self.playback.pacer = Pacer::new(self.playback.epoch.elapsed());
        self.trouble = None;
    }

    fn step(&mut self, ticks: u64) -> Result<(), Halt> {
        self.playback.is_paused = true;
        self.trouble = None;
        for _ in 0..ticks {
            // Only a slow frame is given up for a request that waits, not a long run of quick ones.
            self.inbox.shared().busy_since = Some(Instant::now());
            self.run_frame(1, 0.0)?;
            let has_reached_breakpoint = self.debugging.place().is_some();
            if has_reached_breakpoint {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn seek(&mut self, tick: u64) -> Result<(), Halt> {
        self.playback.is_paused = true;
        self.debugging.lose_track();
        let result = self.run_to(tick);
        self.was_seek_cut_short = result == Err(Halt::Cancelled);
        result
    }

    fn run_to(&mut self, tick: u64) -> Result<(), Halt> {
        let wanted_tick = tick.clamp(self.history.earliest_tick(), self.furthest_tick);

        // At least one tick is run, so that the overlays have an index to show.
        let snapshot = Arc::clone(self.history.at_or_before(wanted_tick.saturating_sub(1)));
        let is_on_the_way =
            (snapshot.tick()..=wanted_tick).contains(&self.runner.simulation.tick());
        if !is_on_the_way {
            self.runner.restore(&snapshot);
        }

        for reached_tick in self.runner.simulation.tick()..wanted_tick {
            self.inbox.shared().seek = Some(Seek {
                wanted_tick,
                reached_tick,
            });
            let start = Instant::now();
            self.runner.skip_to(reached_tick + 1)?;
            if self.history.is_due(start.elapsed(), reached_tick + 1) {
                self.history.checkpoint(&mut self.runner.simulation)?;
            }
        }
        Ok(())
    }

    fn set_knob(&mut self, name: String, typed: &Value) -> Result<(), Halt> {
        let kind = Arc::clone(&self.scenario.kind);
        let (declared_name, value) = match kind.knobs.check(&name, typed) {
            Ok(checked) => checked,
            Err(error) => {
                self.sink.emit(Event::Reply(Reply::KnobRefused {
                    name,
                    reason: error.to_string(),
                }));
                return Ok(());
            }
        };
        // Should the new setting be too slow to wait for, this is where to return to.
        let hashes = self.history.checkpoint(&mut self.runner.simulation)?;
        self.publish_hashes(hashes);
        for (name, value) in kind.knobs.expand(&declared_name, &value) {
            self.apply_change(LogEvent::Set(name, value))?;
        }
        Ok(())
    }

    fn start_burst(&mut self) -> Result<(), Halt> {
        let kind = Arc::clone(&self.scenario.kind);
        let Some(knob) = kind.knobs.iter().find(|knob| knob.burst.is_some()) else {
            return Ok(());
        };
        let is_bursting = self.runner.simulation.burst_end().is_some();
        if is_bursting {
            return Ok(());
        }
        let usual = self.runner.simulation.settings()[&knob.name].clone();
        self.apply_change(LogEvent::Set(knob.name.clone(), knob.bursting(&usual)))?;
        self.runner.simulation.schedule_burst_end(&knob.name, usual);
        Ok(())
    }

    fn edit(
        &mut self,
        entity: EntityId,
        pointer: &str,
        value: serde_json::Value,
    ) -> Result<(), Halt> {
        let Some(pool) = self.scenario.kind.pool(entity.pool) else {
            return Ok(());
        };
        let entities = self.runner.simulation.world.pool(entity.pool);
        let Some(row) = entities.row_of(entity.handle) else {
            return Ok(());
        };
        let mut fields = entities.fields(row);
        let Some(field) = fields.pointer_mut(pointer) else {
            return Ok(());
        };
        *field = value;
        self.apply_change(LogEvent::Edit(EntityEdit {
            pool: pool.name.into(),
            handle: entity.handle,
            fields,
            hash_before: None,
        }))
    }

    /// Applies and logs what the user did. In the past, that begins a new future.
    pub(super) fn apply_change(&mut self, event: LogEvent) -> Result<(), Halt> {
        let simulation = &mut self.runner.simulation;
        let tick = simulation.tick();
        let applied_before = simulation.applied();
        match simulation.inject(Author::User, event) {
            Ok(()) => self.trouble = None,
            Err(Halt::Refused(why)) => {
                self.reply(Reply::Trouble(format!("The change was refused: {why}")));
                return Ok(());
            }
            Err(halt) => return Err(halt),
        }

        self.debugging.leave_moment();
        simulation.forget_future();
        // A later snapshot of the recording knows nothing of this change.
        self.follows_recording = false;
        self.history.forget_after(tick, applied_before);
        self.capture.log_changed(applied_before);
        if self.furthest_tick > tick {
            self.publish_held_frames();
            self.capture.abandon_after(tick);
            self.debugging.forget_after(tick);
        }
        self.furthest_tick = tick;
        Ok(())
    }

    fn bring_capture_up_to_date(&mut self) -> Result<(), Halt> {
        let result = self
            .runner
            .simulation
            .state_hashes()
            .map(|hashes| self.publish_hashes(hashes));
        self.publish_progress();
        self.sink.emit(Event::Checkpointed);
        result
    }

    /// A copy of the game from `tick` on, or from now on.
    #[cfg(feature = "workbench")]
    fn fork(&self, tick: Option<u64>) -> Fork {
        let simulation = &self.runner.simulation;
        let snapshot = match tick {
            Some(tick) => Arc::clone(
                self.history
                    .at_or_before(tick.saturating_sub(Fork::WARM_TICKS)),
            ),
            None => Arc::new(simulation.snapshot()),
        };
        Fork {
            scenario: Scenario {
                log: simulation.log().to_vec(),
                ..self.scenario.clone()
            },
            snapshot: Some(snapshot),
            ticks: tick.unwrap_or(simulation.tick())..u64::MAX,
            viewport: self.runner.viewport,
            gpu: None,
        }
    }
}
