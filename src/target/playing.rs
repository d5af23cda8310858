//! A connection, as the game that an experiment switches knobs on.

use std::time::{Duration, Instant};

use super::{Condition, Connection, Request};
use crate::engine::Halt;
use crate::experiment::{PlayingGame, Setup};
use crate::link::Block;
use crate::profile::Profile;

const POLL_PERIOD: Duration = Duration::from_millis(20);

pub(crate) struct Playing {
    connection: Connection,
    next_frame: u64,
    began: Instant,
}

impl Playing {
    /// Lets the game play, if it is paused.
    pub(crate) fn new(connection: Connection) -> Self {
        connection.send(Request::Play);
        let next_frame = connection.capture().profile.range().end;
        Self {
            connection,
            next_frame,
            began: Instant::now(),
        }
    }
}

impl PlayingGame for Playing {
    fn setup(&self) -> Setup {
        let description = self.connection.description();
        let progress = self.connection.status().progress;
        Setup {
            name: description.name.clone(),
            knobs: description.knobs.clone().into(),
            settings: progress.settings,
            budget_ms: progress.budget_ms,
        }
    }

    fn play(&mut self, blocks: Vec<Block>) {
        self.connection.send(Request::Try(blocks));
    }

    fn next_frames(&mut self) -> Result<Profile, Halt> {
        std::thread::sleep(POLL_PERIOD);
        let condition = self.connection.status().condition;
        if condition != Condition::Linked {
            let name = &self.connection.description().name;
            return Err(Halt::Refused(condition.sentence(name).unwrap_or_default()));
        }
        let frames = self
            .connection
            .capture()
            .profile
            .slice(self.next_frame..u64::MAX);
        self.next_frame = self.next_frame.max(frames.range().end);
        Ok(frames)
    }

    fn restore(&mut self) {
        self.connection.send(Request::EndTrial);
    }

    fn now_s(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }
}
