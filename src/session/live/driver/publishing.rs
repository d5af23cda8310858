//! Handing frames, pictures and the status up to the window.

use std::sync::Arc;
use std::time::Instant;

use super::Driver;
use crate::capture::Event;
use crate::profile::{Frame, Profile};
use crate::session::live::inspection::inspect;
use crate::session::live::{Status, View};

impl Driver {
    pub(super) fn publish_hash(&self, hash: u64) {
        let (capture, tick) = (&mut self.link.capture.lock(), self.runner.simulation.tick());
        let hashes = &mut capture.run.get_or_insert_default().hashes;
        // Short of the frontier, a recording's own hashes stand.
        if tick >= self.frontier
            && self.runner.simulation.is_as_ticked()
            && hashes.last().is_none_or(|(last, _)| *last < tick)
        {
            hashes.push((tick, hash));
        }
    }

    pub(super) fn publish_frame(&mut self, frame: &Frame) {
        // A copy is of the exact size, where shrinking would leave the heap full of holes.
        let frame = frame.clone();
        self.frames_bytes += frame.bytes();
        let mut capture = self.link.capture.lock();

        capture.profile.names = Arc::clone(self.runner.recorder.names());
        capture.profile.frames.push_back(Arc::new(frame));
        capture
            .profile
            .forget_oldest(&mut self.frames_bytes, Profile::LIVE_BUDGET_BYTES);
    }

    /// Shows the paused game anew, without recording a frame.
    pub(super) fn show_still(&mut self) {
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

    pub(super) fn publish_view(&mut self, lag: f32, visible: usize) {
        let (watch, simulation) = (
            self.link.shared.lock().watch.clone(),
            &mut self.runner.simulation,
        );
        let (framing, start) = (simulation.world.framing(lag), Instant::now());
        let camera = self.runner.viewport.camera(&framing, 1.0);
        // A costly inspection is repeated less often, so that it never slows the game much.
        if self.paused || start >= self.inspection_due {
            self.inspection = Arc::new(inspect(simulation, &watch, camera.view()));
            self.inspection_due = start + start.elapsed() * 5;
        }
        let (inspection, optimiser) = (
            Arc::clone(&self.inspection),
            watch
                .optimiser
                .then(|| Arc::new(self.governor.optimiser.clone())),
        );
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

    pub(super) fn publish_status(&mut self) {
        let outcome =
            (self.runner.simulation.tick() == self.frontier).then(|| self.runner.outcome());
        let simulation = &self.runner.simulation;
        let mut capture = self.link.capture.lock();
        let run = capture.run.get_or_insert_default();
        run.log.splice(
            self.log_shared..,
            simulation.log()[self.log_shared..].iter().cloned(),
        );
        self.log_shared = simulation.log().len();
        if let Some(outcome) = outcome {
            run.outcome = crate::capture::Outcome {
                optimiser: Some(self.governor.optimiser.score()),
                ..outcome
            };
        }
        drop(capture);
        let burst = match simulation.burst_end().map(|entry| entry.event.clone()) {
            Some(Event::Set(knob, usual)) => Some((knob, usual)),
            _ => None,
        };
        self.link.shared.lock().status = Status {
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
            seeking: None,
            burst,
            is_settled: !self.is_obeying,
        };
        (self.link.notify)();
    }
}
