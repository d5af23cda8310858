//! Passing the viewer's requests on to a linked program.

use super::session::Session;
use super::tables::row_of;
use crate::knobs::Value;
use crate::link::{self, Assignment, LinkError, PictureWish, ToGame};
use crate::target::event::{Event, Reply};
use crate::target::request::Request;
use crate::target::status::Condition;

/// Reading a picture back costs a game far more than all else that it does for us.
const PICTURE_PERIOD_MS: u16 = 66;

impl Session {
    pub(super) fn handle(&mut self, request: Request) {
        match request {
            Request::Watch(watch) => {
                self.watch = Some(*watch);
                self.is_view_due = true;
                self.send_watch();
            }
            Request::Pause => self.send(&ToGame::Pause),
            Request::Play => self.send(&ToGame::Play),
            Request::Step { ticks } => self.send(&ToGame::Step { frames: ticks }),
            Request::ShowFrame { index } => {
                self.scenes.show_frame(index);
                self.is_view_due = true;
            }
            Request::ShowPresent => {
                self.scenes.show_present();
                self.is_view_due = true;
            }
            Request::Restart => self.restart(),
            Request::Sample { rate_hz } => {
                self.sample_rate_hz = rate_hz;
                self.send(&ToGame::Sample { rate_hz });
            }
            Request::Try(blocks) => self.send(&ToGame::Try(blocks)),
            Request::EndTrial => self.send(&ToGame::EndTrial),
            Request::SetKnob { name, value } => self.set_knob(name, &value),
            Request::Restrict { knob, restriction } => {
                self.send(&ToGame::Restrict { knob, restriction });
            }
            Request::SetSlowdown(slowdown) => {
                self.progress.budget_ms *= self.progress.slowdown / slowdown;
                self.progress.slowdown = slowdown;
                self.sink.emit(Event::Progress(self.progress.clone()));
                self.send(&ToGame::SetSlowdown(slowdown));
            }
            Request::Edit {
                entity,
                pointer,
                value,
            } => {
                if let Some(edit) = self.tables.edit(entity, &pointer, &value) {
                    self.send(&ToGame::Edit(edit));
                }
            }
            Request::Pick { point, reach } if !self.scenes.shows_past() => {
                let point = point * self.scenes.mirror;
                self.send(&ToGame::Pick { point, reach });
            }
            Request::Checkpoint => self.sink.emit(Event::Checkpointed),
            _ => {}
        }
    }

    fn send(&mut self, request: &ToGame) {
        let Some(peer) = &mut self.peer else { return };
        match link::send(&mut peer.stream, request) {
            // The thread that reads will find the link closed, after the last frames.
            Ok(()) | Err(LinkError::Closed) => {}
            Err(error @ LinkError::TooLarge { .. }) => {
                let trouble = Reply::Trouble(format!("That was not sent: {error}"));
                self.sink.emit(Event::Reply(trouble));
            }
            Err(error) => self.break_off(&error),
        }
    }

    /// Asks a program that has just linked for samples, if they are wanted.
    pub(super) fn send_sample_rate(&mut self) {
        let rate_hz = self.sample_rate_hz;
        if rate_hz.is_some() {
            self.send(&ToGame::Sample { rate_hz });
        }
    }

    pub(super) fn send_watch(&mut self) {
        let Some(watch) = &self.watch else { return };
        let rows = watch.needs.rows.as_ref();
        let size_px = watch.viewport.size_px.as_vec2() * watch.viewport.zoom.max(1.0);
        self.send(&ToGame::Watch(link::Watch {
            rows: rows.map(|rows| (rows.pool.index(), rows.range.clone())),
            selected: watch.entity.map(row_of),
            picture: Some(PictureWish {
                size_px: size_px.as_uvec2(),
                period_ms: PICTURE_PERIOD_MS,
            }),
            shows_optimiser: watch.needs.optimiser,
            channels: watch.channels.clone(),
        }));
    }

    fn set_knob(&mut self, name: String, typed: &Value) {
        let (knob, value) = match self.knobs.check(&name, typed) {
            Ok(checked) => checked,
            Err(error) => {
                let reason = error.to_string();
                self.sink
                    .emit(Event::Reply(Reply::KnobRefused { name, reason }));
                return;
            }
        };
        let assignment = Assignment {
            knob,
            value: value.to_string(),
        };
        self.settings.retain(|older| older.knob != assignment.knob);
        self.settings.push(assignment.clone());
        self.send(&ToGame::Set(assignment));
    }

    fn restart(&mut self) {
        let Some(process) = &mut self.process else {
            return;
        };
        self.peer = None;
        self.has_linked = false;
        self.closed_at = None;
        self.link_fault = None;
        match process.restart() {
            Ok(()) => {
                self.say("starting the program again");
                self.sink.emit(Event::Condition(Condition::AwaitingLink));
            }
            Err(error) => self.fail(error.to_string()),
        }
    }
}
