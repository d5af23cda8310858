//! The game's thread: it runs frames when they are due, and handles messages in between.

mod debugging;
mod frame;
mod requests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::StartMode;
use super::capture_publisher::CapturePublisher;
use super::mailbox::{Inbox, Message};
use super::process::ProcessGauge;
use super::view_builder::ViewBuilder;
use crate::capture::{LogEvent, StateHashes};
use crate::engine::Halt;
use crate::instrument::{self, Cancel};
use crate::knobs::KnobValues;
use crate::profile::Profile;
use crate::session::{Budgets, History, Pacer, Runner, Sampling, Scenario, Snapshot, guarded};
use crate::target::event::Event;
use crate::target::status::{Progress, Trouble};
use crate::target::traits::EventSink;
use crate::target::view::DebuggingView;
use debugging::Debugging;

/// A game's own threads may go on while it is paused, and their scopes are thrown away this often.
const PAUSED_CLEAN_UP_PERIOD: Duration = Duration::from_secs(5);

/// All that the game's thread starts with.
pub(super) struct Launch {
    pub(super) scenario: Scenario,
    pub(super) mode: StartMode,
    /// A recording's frames, which the new ones follow.
    pub(super) earlier_frames: Profile,
    /// A recording's ticks and hashes.
    pub(super) hashes: Vec<(u64, u64)>,
    pub(super) inbox: Inbox,
    pub(super) sink: Arc<dyn EventSink>,
    pub(super) cancel: Cancel,
}

/// Runs the game until its target is dropped.
pub(super) fn run(launch: Launch) {
    let sink = Arc::clone(&launch.sink);
    let settings = launch.scenario.settings.clone();
    let result = guarded(|| {
        let start = Snapshot::at_start(&launch.scenario)?;
        Driver::new(launch, start).run();
        Ok(())
    });
    if let Err(halt) = result {
        let trouble = Some(Trouble::DidNotStart(halt));
        sink.emit(Event::Progress(Progress {
            settings,
            trouble,
            ..Progress::default()
        }));
    }
    sink.emit(Event::Ended);
}

/// When frames are run.
struct Playback {
    is_paused: bool,
    /// Game seconds in a real second.
    speed: f64,
    /// The instant that the pacer's times count from.
    epoch: Instant,
    pacer: Pacer,
    /// What one tick cost in the last frame that had any.
    tick_cost: Duration,
}

struct Driver {
    scenario: Scenario,
    runner: Runner,
    budgets: Budgets,
    playback: Playback,

    history: History,
    /// False for a shipped game.
    keeps_history: bool,
    /// The furthest tick reached. Short of it, the log is replayed.
    furthest_tick: u64,
    trouble: Option<Trouble>,
    /// Whether a replay has been found to differ, which is said only once.
    has_diverged: bool,
    /// Whether the game is short of the tick that the user asked for, so that a change would land
    /// in the wrong place.
    was_seek_cut_short: bool,
    /// Whether the game still goes the way of its recording, so that snapshots of that fit it.
    follows_recording: bool,
    debugging: Debugging,

    inbox: Inbox,
    cancel: Cancel,
    sink: Arc<dyn EventSink>,
    capture: CapturePublisher,
    sampling: Sampling,
    views: ViewBuilder,
    process: ProcessGauge,
    /// The workbench's own work on this thread in the last frame.
    own_cost: Duration,
}

impl Driver {
    fn new(launch: Launch, start: Snapshot) -> Self {
        let Launch {
            scenario,
            mode,
            earlier_frames,
            hashes,
            inbox,
            sink,
            cancel,
        } = launch;
        let keeps_history = mode != StartMode::Shipped;
        let kind = Arc::clone(&scenario.kind);
        let mut runner = Runner::resume(
            kind,
            scenario.log.clone(),
            &start,
            puffin::now_ns,
            cancel.clone(),
        );
        runner.simulation.keeps_log = keeps_history;
        let first_frame = runner.recorder.follow_on(&earlier_frames);

        Self {
            runner,
            budgets: Budgets::new(&scenario.kind.knobs),
            playback: Playback {
                is_paused: mode == StartMode::Paused,
                speed: 1.0,
                epoch: Instant::now(),
                pacer: Pacer::new(Duration::ZERO),
                tick_cost: Duration::ZERO,
            },
            history: History::new(start),
            keeps_history,
            furthest_tick: scenario.recorded_ticks,
            trouble: None,
            has_diverged: false,
            was_seek_cut_short: false,
            follows_recording: true,
            debugging: Debugging::default(),
            inbox,
            cancel,
            capture: CapturePublisher::new(Arc::clone(&sink), hashes),
            sampling: Sampling::default(),
            sink,
            views: ViewBuilder::new(first_frame),
            process: ProcessGauge::default(),
            own_cost: Duration::ZERO,
            scenario,
        }
    }

    fn run(&mut self) {
        self.show_still();
        self.publish_progress();
        self.sink.emit(Event::Handled { requests: 1 });
        loop {
            self.rest_sampler_if_paused();
            let timeout = self.time_to_next_frame();
            let messages = self.inbox.wait(timeout);
            if messages
                .iter()
                .any(|message| matches!(message, Message::Quit))
            {
                return;
            }
            if !messages.is_empty() {
                self.handle_messages(messages);
            } else if self.playback.is_paused {
                instrument::Inbox::discard_strays();
            } else {
                self.run_due_frame();
            }
        }
    }

    fn time_to_next_frame(&mut self) -> Duration {
        let playback = &mut self.playback;
        if playback.is_paused {
            return PAUSED_CLEAN_UP_PERIOD;
        }
        let due = playback.pacer.next_due(self.runner.target_fps());
        due.saturating_sub(playback.epoch.elapsed())
    }

    /// The ticks that the game is to run in a real second.
    fn ticks_per_second(&self) -> f64 {
        self.scenario.kind.tick_rate * self.playback.speed
    }

    fn run_due_frame(&mut self) {
        let now = self.playback.epoch.elapsed();
        let fps = self.runner.target_fps();
        let tick_rate = self.ticks_per_second();
        let tick_cost = self.playback.tick_cost;
        let (ticks, lag) = self
            .playback
            .pacer
            .begin_frame(now, fps, tick_rate, tick_cost);
        self.attempt(|driver| driver.run_frame(ticks, lag));
    }

    fn handle_messages(&mut self, messages: Vec<Message>) {
        let mut requests = 0;
        for message in messages {
            self.inbox.begin_message();
            if matches!(message, Message::Request(_)) {
                requests += 1;
            }
            self.attempt(|driver| driver.handle_message(message));
        }
        self.views.inspect_next_time();
        if self.playback.is_paused {
            self.show_still();
        }
        self.rest_sampler_if_paused();
        self.publish_progress();
        self.sink.emit(Event::Handled { requests });
    }

    fn rest_sampler_if_paused(&mut self) {
        if self.playback.is_paused {
            self.publish_held_frames();
            self.sampling.set_paused(true);
        }
    }

    /// Publishes the frames that wait for their samples, as soon as they have them.
    fn publish_held_frames(&mut self) {
        for frame in self.sampling.flush(&mut self.runner) {
            self.capture.add_frame(&frame, self.runner.recorder.names());
        }
    }

    /// Runs work that may be cancelled or fail in mid-tick. The game then goes back to its last
    /// whole tick, so that a knob can be changed and play go on.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Halt>) {
        self.inbox.shared().busy_since = Some(Instant::now());
        let result = guarded(|| work(self));
        self.end_busy();
        self.cancel.lower();

        let Err(halt) = result else { return };
        let has_panicked = matches!(halt, Halt::Panicked(_));
        if halt != Halt::Cancelled {
            self.playback.is_paused = true;
            self.trouble = Some(Trouble::Halted {
                tick: self.runner.simulation.tick(),
                halt,
            });
        }
        let unfinished_system = self.runner.simulation.world.unfinished_system();
        self.take_log_lines();
        self.debugging.lose_track();
        self.undo_unfinished_tick();
        if let Some(index) = unfinished_system
            && has_panicked
            && self.keeps_history
        {
            self.show_before_panic(index);
            let _ = guarded(|| self.show_picture());
        }
        self.publish_progress();
    }

    fn end_busy(&self) {
        let mut shared = self.inbox.shared();
        shared.busy_since = None;
        shared.seek = None;
        if shared.is_busy_reported {
            shared.is_busy_reported = false;
            self.sink.emit(Event::Busy(None));
        }
    }

    /// Replays from the last snapshot to the last whole tick. A shipped game starts over.
    fn undo_unfinished_tick(&mut self) {
        let tick = self.runner.simulation.tick();
        let applied = self.runner.simulation.applied();
        let snapshot = Arc::clone(self.history.at_or_before(tick));
        self.runner.restore(&snapshot);
        if !self.keeps_history {
            self.furthest_tick = 0;
            return;
        }
        let has_returned = self.runner.skip_to(tick).is_ok()
            && self
                .runner
                .simulation
                .apply_due_entries_before(applied)
                .is_ok();
        if !has_returned {
            self.runner.restore(&snapshot);
        }
    }

    /// Shows the paused game anew, without recording a frame.
    fn show_still(&mut self) {
        self.attempt(Self::show_picture);
    }

    fn show_picture(&mut self) -> Result<(), Halt> {
        let viewport = self.views.watch.viewport;
        let hidden_layers = self.views.watch.hidden_layers.clone();
        let debugging = self.view_debugging()?;

        let runner = self.shown_runner();
        runner.viewport = viewport;
        runner.hidden_layers = hidden_layers;
        let visible = runner.redraw(0.0)?;
        runner.recorder.discard();
        self.publish_view(0.0, visible, debugging);
        Ok(())
    }

    fn publish_view(&mut self, lag: f32, visible: usize, debugging: DebuggingView) {
        if self.playback.is_paused {
            self.views.inspect_next_time();
        }
        let runner = match &mut self.debugging.within_tick {
            Some((_, runner)) => runner,
            None => &mut self.runner,
        };
        let mut view = self
            .views
            .build(runner, &self.budgets.governor, lag, visible);
        view.debugging = debugging;
        self.sink.emit(Event::View(Box::new(view)));
        runner.picture = self.sink.spare_picture();
    }

    /// Adds the hashes of the present state to the capture, if a replay could check them.
    fn publish_hashes(&mut self, hashes: StateHashes) {
        let simulation = &self.runner.simulation;
        // Short of the furthest tick, the hashes of the first time stand.
        if simulation.tick() >= self.furthest_tick && simulation.is_unchanged_since_tick() {
            self.capture.add_hashes(hashes);
        }
    }

    /// Tells the viewer where the game stands, and brings its log and outcome up to date.
    fn publish_progress(&mut self) {
        if self.keeps_history {
            self.capture.update_log(self.runner.simulation.log());
            if self.runner.simulation.tick() == self.furthest_tick {
                self.capture
                    .set_outcome(self.budgets.outcome(&mut self.runner));
            }
        }

        let simulation = &self.runner.simulation;
        let mut before_burst = KnobValues::new();
        if let Some(entry) = simulation.burst_end()
            && let LogEvent::Set(knob, usual) = &entry.event
        {
            before_burst.insert(knob.clone(), usual.clone());
        }
        let breakpoint = self.debugging.breakpoint.as_ref();
        self.sink.emit(Event::Progress(Progress {
            tick: simulation.tick(),
            place: self.debugging.place(),
            break_condition: breakpoint.map(|breakpoint| breakpoint.text.clone()),
            reach: self.history.earliest_tick()..self.furthest_tick,
            history_bytes: self.history.bytes(),
            is_paused: self.playback.is_paused,
            speed: self.playback.speed,
            settings: simulation.settings().clone(),
            before_burst,
            budget_ms: self.budgets.frame_ms(&self.runner),
            slowdown: self.budgets.slowdown,
            trouble: self.trouble.clone(),
        }));
    }
}
