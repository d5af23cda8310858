//! Running a hosted game's ticks again: those of a recording, and copies for experiments.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::mailbox::{Mailbox, Message};
use super::{HostedGame, StartMode, describe};
use crate::capture::{Capture, Run};
use crate::debug::{Past, Query, find};
use crate::engine::{Halt, install_logger};
use crate::instrument::Cancel;
use crate::session::{Agreement, FaultWatch, Fork, Indexer, Scenario, guarded};
use crate::target::description::Description;
use crate::target::event::{Event, Reply};
use crate::target::status::Condition;
use crate::target::traits::{EventSink, LocalGame};

/// The game is handed new snapshots, and the viewer told of the progress, this often.
const REPORT_PERIOD: Duration = Duration::from_millis(500);

/// A seek replays about this much of the game's work at most.
const SNAPSHOT_SPACING: Duration = Duration::from_millis(40);

impl HostedGame {
    /// Opens a recording, paused, and checks its hashes meanwhile. New frames are added to its own.
    pub(crate) fn replay(
        scenario: Scenario,
        mut capture: Capture,
        sink: Arc<dyn EventSink>,
    ) -> Self {
        let run = capture.run.get_or_insert_default();
        let recorded = run.clone();
        let timed_by_other_build = capture.take_over_timings();
        let run = capture.run.get_or_insert_default();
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

        sink.emit(Event::Described(Description {
            timed_by_other_build,
            ..describe(&scenario, StartMode::Paused)
        }));
        sink.emit(Event::Condition(Condition::Verifying { percent: 0 }));
        let mailbox = game.mailbox.clone();
        let cancel = game.cancel_verification.clone();
        std::thread::spawn(move || {
            let check = || check_and_index(&scenario, &recorded, cancel, &mailbox, sink.as_ref());
            let condition = match guarded(check) {
                Ok(agreement) => Condition::Verified(agreement),
                Err(halt) => Condition::NotVerified(halt),
            };
            sink.emit(Event::Condition(condition));
        });
        game
    }
}

/// Plays a recording against its hashes, and hands the game the snapshots and log lines on the way.
/// It also tells of the first NaN or broken invariant.
fn check_and_index(
    scenario: &Scenario,
    recorded: &Run,
    cancel: Cancel,
    mailbox: &Mailbox,
    sink: &dyn EventSink,
) -> Result<Agreement, Halt> {
    let mut indexer = Indexer::new(SNAPSHOT_SPACING);
    let mut lines = Vec::new();
    let mut last_report = Instant::now();
    let mut faults = FaultWatch::default();
    let mut faulty_tick = None;
    let result = Agreement::check(scenario, recorded, cancel.clone(), |simulation| {
        let is_last = simulation.tick() == scenario.recorded_ticks;
        let world = simulation.world.as_mut();
        if faults.sees_first_fault(world) || (is_last && world.has_fault()) {
            faulty_tick.get_or_insert(simulation.tick());
        }
        let notes = simulation.world.notes();
        notes.is_logging = install_logger();
        lines.append(notes.lines.get_mut());

        if indexer.follow(simulation, scenario.recorded_ticks)?
            && last_report.elapsed() > REPORT_PERIOD
        {
            last_report = Instant::now();
            mailbox.post(Message::Indexed {
                checkpoints: indexer.checkpoints.clone(),
                lines: std::mem::take(&mut lines),
            });
            let percent = simulation.tick() * 100 / scenario.recorded_ticks.max(1);
            sink.emit(Event::Condition(Condition::Verifying { percent }));
        }
        Ok(())
    });
    let checkpoints = indexer.checkpoints;
    mailbox.post(Message::Indexed { checkpoints, lines });
    if let Some(tick) = faulty_tick
        && let Ok(search) = find(&Past::of(scenario, tick)?, &Query::FAULT, &cancel)
        && let Some(found) = search.found
    {
        sink.emit(Event::Reply(Reply::Fault(Box::new(found))));
    }
    result
}

impl LocalGame for HostedGame {
    fn past(&self) -> Receiver<Past> {
        let (reply, answer) = channel();
        self.mailbox.post(Message::Past(reply));
        answer
    }
    fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    fn fork(&self, tick: Option<u64>) -> Receiver<Fork> {
        let (reply, answer) = channel();
        self.mailbox.post(Message::Fork { tick, reply });
        answer
    }
}
