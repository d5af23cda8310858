//! One frame of a hosted game, from its input to the events that tell of it.

use std::time::{Duration, Instant};

use super::Driver;
use crate::capture::LogEvent;
use crate::engine::{Halt, Input};
use crate::profile::{Frame, counters};
use crate::session::{Screen, end_frame};
use crate::target::event::Event;
use crate::target::status::Trouble;
use crate::target::view::DebuggingView;

impl Driver {
    /// Runs `ticks` ticks, draws the moment `lag` ticks before the last, and publishes it all.
    pub(super) fn run_frame(&mut self, ticks: u32, lag: f32) -> Result<(), Halt> {
        let start = Instant::now();
        self.prepare_debugging();
        let is_replaying = self.runner.simulation.tick() < self.furthest_tick;
        // Taken now, so that this frame is charged with the picture before it and not with its own.
        let presentation_cost = self.inbox.shared().presentation.take();
        if ticks > 0 {
            self.take_input(is_replaying)?;
        }
        self.runner.simulation.apply_due_entries()?;
        self.views.last_input = self.runner.simulation.input();

        self.sampling.set_paused(false);
        let mut frame = self.runner.frame(ticks, lag)?;
        let work = Duration::from_nanos(frame.work_ns as u64);
        if !is_replaying {
            for cue in self.runner.simulation.world.cues().drain(..) {
                self.sink.emit(Event::Sound(cue));
            }
        }

        // Hashes are of the state that the ticks left, before the optimiser moves a knob.
        self.checkpoint_if_due(work)?;
        if is_replaying {
            self.check_replay()?;
        }
        self.count_for_panels(&mut frame);

        let screen = presentation_cost.map_or(Screen::None, Screen::Window);
        self.end_frame_and_log_knob_changes(&mut frame, screen)?;

        self.report_frame_cost(&frame, ticks);
        self.publish_frame(frame, lag)?;
        self.watch_last_ticks()?;
        self.own_cost = start.elapsed().saturating_sub(work);
        Ok(())
    }

    /// Gives the frame to the optimiser, which may move knobs unless the log is being replayed.
    fn end_frame_and_log_knob_changes(
        &mut self,
        frame: &mut Frame,
        screen: Screen,
    ) -> Result<(), Halt> {
        let tick = self.runner.simulation.tick();
        self.budgets.is_replaying = tick < self.furthest_tick;
        self.furthest_tick = self.furthest_tick.max(tick);

        let first_new_entry = self.runner.simulation.applied();
        let result = end_frame(&mut self.runner, frame, screen, Some(&mut self.budgets));
        // A knob that moved before another's change failed is in the game's log all the same.
        if self.runner.simulation.applied() > first_new_entry {
            self.capture.log_changed(first_new_entry);
        }
        result
    }

    /// Logs the player's input for the coming ticks, if it differs from that of the last.
    fn take_input(&mut self, is_replaying: bool) -> Result<(), Halt> {
        let input = self.inbox.shared().input.as_mut().map(Input::take_for_tick);
        // While the log is replayed, only a new key press takes over from it.
        if is_replaying && !input.is_some_and(|input| input.any_pressed()) {
            return Ok(());
        }
        if input != self.runner.simulation.input() {
            self.apply_change(LogEvent::Input(input))?;
        }
        Ok(())
    }

    fn checkpoint_if_due(&mut self, work: Duration) -> Result<(), Halt> {
        if self.keeps_history && self.history.is_due(work, self.runner.simulation.tick()) {
            let hashes = self.history.checkpoint(&mut self.runner.simulation)?;
            self.publish_hashes(hashes);
        }
        Ok(())
    }

    /// Pauses and says so, once, if playing on from the past does not lead where it led before.
    fn check_replay(&mut self) -> Result<(), Halt> {
        let simulation = &self.runner.simulation;
        let tick = simulation.tick();
        let is_left_to_verification =
            self.follows_recording && tick <= self.scenario.recorded_ticks;
        let has_comparable_hash = simulation.is_unchanged_since_tick();
        if self.has_diverged || is_left_to_verification || !has_comparable_hash {
            return Ok(());
        }
        if let Some(first_hash) = self.capture.hash_at(tick)
            && first_hash != simulation.hash()?
        {
            self.has_diverged = true;
            self.playback.is_paused = true;
            self.trouble = Some(Trouble::NotDeterministic { tick });
        }
        Ok(())
    }

    /// Adds the counters that only the window's panels plot.
    fn count_for_panels(&mut self, frame: &mut Frame) {
        let governor = &self.budgets.governor;
        let recorder = &mut self.runner.recorder;
        recorder.count(
            frame,
            counters::PREDICTED_MS,
            governor.optimiser().predicted_ms(),
        );
        recorder.count(
            frame,
            counters::WORKBENCH_MS,
            self.own_cost.as_secs_f64() * 1e3,
        );
        for (knob, &level) in governor.knobs().iter().zip(governor.optimiser().levels()) {
            recorder.count(frame, &counters::level_of(&knob.name), level as f64);
        }
        if self.keeps_history
            && let Some(process) = self.process.take_reading()
        {
            recorder.count(frame, "process_bytes", process.memory_bytes);
            recorder.count(frame, "process_cpu_percent", process.cpu_percent);
        }
    }

    /// Tells the pacer and the automatic frame rate what the frame cost.
    fn report_frame_cost(&mut self, frame: &Frame, ticks: u32) {
        let names = self.runner.recorder.names();
        let all_ticks_ms = names.find("tick").map_or(0.0, |name| frame.scope_ms(name));
        if ticks > 0 {
            self.playback.tick_cost = Duration::from_secs_f64(all_ticks_ms / 1e3) / ticks;
        }

        let ms_per_tick = self.playback.tick_cost.as_secs_f64() * 1e3;
        let ticking_ms_a_second = ms_per_tick * self.ticks_per_second();
        let gpu_ms = frame.counter_named(names, counters::GPU_MS).unwrap_or(0.0);
        // The processor and the GPU work side by side, so the slower of them sets the pace.
        let picture_ms = (frame.work_ms() - all_ticks_ms).max(gpu_ms);
        let interval_ms = frame.interval_ns.map(|ns| ns as f64 / 1e6);
        self.runner
            .auto_rate
            .observe(ticking_ms_a_second, picture_ms, interval_ms);
    }

    fn publish_frame(&mut self, frame: Frame, lag: f32) -> Result<(), Halt> {
        let names = self.runner.recorder.names();
        let visible = frame
            .counter_named(names, counters::VISIBLE)
            .unwrap_or_default();
        if self.keeps_history {
            for frame in self.sampling.pass(frame, &mut self.runner) {
                self.capture.add_frame(&frame, self.runner.recorder.names());
            }
        }
        // A paused game's last step is looked into once it has stopped stepping.
        let debugging = if self.playback.is_paused {
            DebuggingView::default()
        } else {
            self.view_debugging()?
        };
        self.publish_view(lag, visible as usize, debugging);
        self.publish_progress();
        Ok(())
    }
}
