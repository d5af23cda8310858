//! The game thread's end of a link. It touches no socket, so it waits only when it is told to pause.

mod camera;
mod inspector;
mod notebook;
mod outbox;
mod sender;
mod socket;
mod trial;

use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use glam::UVec2;

use super::knobs::KnobTable;
use super::quality::QualityControl;
use super::queue::{PendingFrame, SharedQueue};
use super::{Channel, Logger, Picture, Table};
use crate::instrument::process_cpu;
use crate::link::{ToGame, ToViewer};
use crate::profile::counters;
use crate::spatial::Aabb;
use camera::Camera;
use inspector::Inspector;
use notebook::Notebook;
pub(super) use outbox::Outbox;
pub(super) use sender::Sender;
pub(super) use socket::connect;
use trial::Trial;

pub(super) struct Link {
    requests: Receiver<ToGame>,
    outbox: Outbox,
    /// How many more frames are run before a pause. It is `None` while the game plays.
    frames_until_pause: Option<u64>,
    inspector: Inspector,
    camera: Camera,
    notebook: Notebook,
    trial: Trial,
    /// What reading tables has taken in this frame.
    own_cost: Duration,
    process_cpu_at_start: Option<Duration>,
}

/// What requests can change, apart from the link itself.
pub(super) struct Controls<'a> {
    pub knobs: &'a mut KnobTable,
    pub quality: &'a mut QualityControl,
    pub shared: &'a SharedQueue,
}

/// What happened between two frames.
#[derive(PartialEq, Eq)]
pub(super) enum Interlude {
    Nothing,
    Pause,
    LinkEnded,
}

// What the game's calls do.
impl Link {
    pub(super) fn new(requests: Receiver<ToGame>) -> Self {
        Self {
            requests,
            outbox: Outbox::default(),
            frames_until_pause: None,
            inspector: Inspector::default(),
            camera: Camera::default(),
            notebook: Notebook::default(),
            trial: Trial::default(),
            own_cost: Duration::ZERO,
            process_cpu_at_start: process_cpu(),
        }
    }

    pub(super) fn is_trial(&self) -> bool {
        self.trial.block_id().is_some()
    }

    pub(super) fn wants_boxes(&self) -> bool {
        self.camera.is_due()
    }

    pub(super) fn wants_tables(&self) -> bool {
        self.inspector.is_reading()
    }

    pub(super) fn show(&mut self, name: &str, table: &mut dyn Table) {
        let start = Instant::now();
        self.inspector.visit(name, table, &mut self.outbox);
        self.own_cost += start.elapsed();
    }

    pub(super) fn locate(&mut self, name: &str, places: impl Iterator<Item = (usize, Aabb)>) {
        let start = Instant::now();
        self.inspector.locate(name, places);
        self.own_cost += start.elapsed();
    }

    pub(super) fn channel(&mut self, name: &str) -> Option<Channel<'_>> {
        if self.camera.is_due() {
            self.notebook.channel(name)
        } else {
            None
        }
    }

    pub(super) fn logger(&self) -> Logger {
        Logger(std::sync::Arc::downgrade(&self.notebook.lines))
    }

    pub(super) fn ask_for_picture(&mut self) -> Option<UVec2> {
        self.camera.ask()
    }

    pub(super) fn take_picture(&mut self, picture: Picture) {
        match picture.check() {
            Ok(()) => self.camera.take_picture(picture),
            Err(why) => self.tell(format!("The program's picture is not shown: {why}")),
        }
    }

    pub(super) fn tell(&mut self, text: String) {
        self.outbox.post(ToViewer::Trouble(text));
    }
}

// What happens between two frames.
impl Link {
    /// Adds the link's counters to the frame that is ending, and takes its boxes.
    pub(super) fn end_frame(&mut self, frame: &mut PendingFrame, knobs: &KnobTable) {
        let start = Instant::now();
        if let Some(frames) = &mut self.frames_until_pause {
            *frames = frames.saturating_sub(1);
        }
        self.inspector.end_frame(&mut self.outbox);
        self.notebook
            .end_frame(self.camera.is_due(), &mut self.outbox);
        if let Some(scene) = self.camera.end_frame(frame.take_boxes()) {
            self.outbox.post_scene(scene);
        }

        if let Some(id) = self.trial.block_id() {
            frame.counters.push((counters::TRIAL_BLOCK, id.into()));
            if knobs.has_unread_trial() {
                frame.counters.push((counters::TRIAL_UNREAD, 1.0));
            }
        }
        let mut count_ms = |name, time: Duration| {
            frame.counters.push((name, time.as_secs_f64() * 1e3));
        };
        let cpu_now = process_cpu();
        if let (Some(now), Some(before)) = (cpu_now, self.process_cpu_at_start) {
            count_ms(counters::PROCESS_CPU_MS, now.saturating_sub(before));
        }
        self.process_cpu_at_start = cpu_now;
        count_ms(counters::PICTURE_MS, std::mem::take(&mut self.camera.cost));
        count_ms(
            counters::WORKBENCH_MS,
            std::mem::take(&mut self.own_cost) + start.elapsed(),
        );
    }

    /// Gives the log lines so far to the frame that has just been queued.
    pub(super) fn pass_on_log(&mut self) {
        self.notebook.pass_on_log(&mut self.outbox);
    }

    /// Hands the writer what is left of the last frame, such as the log lines before a crash.
    pub(super) fn finish(&mut self, writers: &mut Outbox) {
        self.outbox.pass_on(writers);
    }

    /// Carries out the requests that have come, waits out any pause, and prepares the next frame.
    pub(super) fn begin_frame(&mut self, controls: &mut Controls<'_>) -> Interlude {
        let interlude = self.serve(controls);
        if interlude == Interlude::LinkEnded {
            self.trial.end(controls.knobs);
            return interlude;
        }
        self.trial.begin_frame(controls.knobs);
        self.flush(controls);

        // Tables and pictures would add noise to what an experiment measures.
        let is_last = self.frames_until_pause == Some(1);
        if is_last || !self.is_trial() {
            let now = Instant::now();
            self.inspector.begin_frame(now, is_last);
            self.camera.begin_frame(now, is_last);
        }
        interlude
    }

    fn serve(&mut self, controls: &mut Controls<'_>) -> Interlude {
        let mut interlude = Interlude::Nothing;
        loop {
            let request = match self.requests.try_recv() {
                Ok(request) => request,
                Err(TryRecvError::Disconnected) => return Interlude::LinkEnded,
                Err(TryRecvError::Empty) if self.frames_until_pause != Some(0) => break,
                Err(TryRecvError::Empty) => {
                    interlude = Interlude::Pause;
                    self.inspector.answer(&mut self.outbox);
                    self.flush(controls);
                    let Ok(request) = self.requests.recv() else {
                        return Interlude::LinkEnded;
                    };
                    request
                }
            };
            self.carry_out(request, controls);
        }
        if interlude == Interlude::Pause {
            self.process_cpu_at_start = process_cpu();
        }
        interlude
    }

    fn carry_out(&mut self, request: ToGame, controls: &mut Controls<'_>) {
        match request {
            ToGame::Watch(watch) => {
                self.camera.wish = watch.picture;
                self.notebook.open_channels.clone_from(&watch.channels);
                controls.shared.queue.lock().shows_optimiser = watch.shows_optimiser;
                self.inspector.set_watch(watch);
            }
            // One more frame is run, which keeps what the inspectors need meanwhile.
            ToGame::Pause => self.pause_after(self.frames_until_pause.unwrap_or(1).min(1)),
            ToGame::Step { frames } => {
                let still_to_run = self.frames_until_pause.unwrap_or(0);
                self.pause_after(still_to_run.saturating_add(frames));
            }
            ToGame::Play => {
                self.frames_until_pause = None;
                self.outbox.post(ToViewer::Paused(false));
            }
            ToGame::Set(assignment) => controls.knobs.set(&assignment),
            ToGame::Try(blocks) => self.trial.add(blocks),
            ToGame::EndTrial => self.trial.end(controls.knobs),
            ToGame::Restrict { knob, restriction } => {
                if let Some(knob) = controls.knobs.find(&knob) {
                    knob.restriction = restriction;
                }
            }
            ToGame::SetSlowdown(slowdown) => controls.quality.slowdown = slowdown.max(1.0),
            ToGame::Sample { rate_hz } => {
                if let Err(why) = controls.shared.set_sample_rate(rate_hz) {
                    self.tell(why);
                }
            }
            ToGame::Edit(edit) => self.inspector.ask_edit(edit, &mut self.outbox),
            ToGame::Pick { point, reach } => self.inspector.ask_pick(point, reach),
        }
    }

    fn pause_after(&mut self, frames: u64) {
        self.frames_until_pause = Some(frames);
        self.outbox.post(ToViewer::Paused(true));
    }

    /// Hands what there is to tell to the writer thread.
    fn flush(&mut self, controls: &mut Controls<'_>) {
        if let Some(knobs) = controls.knobs.take_change() {
            self.outbox.post(ToViewer::Knobs(knobs));
        }
        if !self.outbox.is_empty() {
            self.outbox
                .pass_on(&mut controls.shared.queue.lock().outbox);
        }
    }
}
