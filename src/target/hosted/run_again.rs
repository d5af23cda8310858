//! Running a hosted game's ticks again: those of a recording, and copies for experiments.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use super::mailbox::Message;
use super::{HostedGame, StartMode};
use crate::capture::Capture;
use crate::session::{Agreement, Fork, Scenario, guarded};
use crate::target::event::Event;
use crate::target::status::Condition;
use crate::target::traits::{EventSink, LocalGame};

impl HostedGame {
    /// Opens a recording, paused, and checks its hashes meanwhile. New frames are added to its own.
    pub(crate) fn replay(
        scenario: Scenario,
        mut capture: Capture,
        sink: Arc<dyn EventSink>,
    ) -> Self {
        let run = capture.run.get_or_insert_default();
        let recorded = run.clone();
        // The user may have set other knobs or another seed than the recording has.
        run.seed = scenario.seed;
        run.settings.clone_from(&scenario.settings);
        run.log.clone_from(&scenario.log);
        let game = Self::launch(
            scenario.clone(),
            capture,
            StartMode::Paused,
            Arc::clone(&sink),
        );

        sink.emit(Event::Condition(Condition::Verifying));
        let cancel = game.cancel_verification.clone();
        std::thread::spawn(move || {
            let condition = match guarded(|| Agreement::check(&scenario, &recorded, cancel)) {
                Ok(agreement) => Condition::Verified(agreement),
                Err(halt) => Condition::NotVerified(halt),
            };
            sink.emit(Event::Condition(condition));
        });
        game
    }
}

impl LocalGame for HostedGame {
    fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    fn fork(&self, tick: Option<u64>) -> Receiver<Fork> {
        let (reply, answer) = channel();
        self.mailbox.post(Message::Fork { tick, reply });
        answer
    }
}
