//! Carrying out the commands that change what is on show.

use super::{App, editor, experiments};
use crate::capture::Format;
use crate::knobs::{KnobValues, Value};
use crate::sampler::LIVE_RATE_HZ;
use crate::target::{Address, Capability, Reply, Request, Source, StartMode};
use crate::ui::action::Action;
use crate::ui::chrome::Dialog;
use crate::ui::command::{Command, Experiment, Notice, Preference};
use crate::ui::panel_id::PanelId;
use crate::ui::workspace::Workspace;

/// A capture that is saved on a spike holds this many frames before it, and none is saved sooner
/// than this after another.
const FRAMES_AROUND_SPIKE: u64 = 600;

impl App {
    /// Carries out what has been queued since the last call.
    pub(super) fn run_commands(&mut self) {
        for command in self.queue.commands.take() {
            self.run(command);
        }
    }

    pub(in crate::ui) fn run(&mut self, command: Command) {
        // The panels have been drawn from the old state. A target wakes the window itself.
        if !matches!(command, Command::Request(_)) {
            self.context.request_repaint();
        }
        match command {
            Command::Request(request) => self.connection.send(request),
            Command::Action(action) => self.run_action(action),
            Command::Notify(notice) => self.notice = Some(notice),
            Command::SetKnob { name, value } => self.set_knob(&name, &value),
            Command::Adopt(settings) => self.adopt(&settings),
            Command::Reseed(seed) => self.restart(Some(seed)),
            Command::Experiment(experiment) => self.start_experiment(experiment),
            Command::CancelExperiment => self.state.lab.cancel(),
            Command::Debug(command) => self.run_debug_command(command),
            Command::Build(command) => self.run_build_command(&command),
            Command::GoToFrame(index) => self.go_to_frame(index),
            Command::GoToTick(tick) => self.go_to_tick(tick),
            Command::SelectFrames(frames) => self.select_frames(frames),
            Command::FollowGame => self.follow_game(),
            Command::SelectEntity(entity) => self.state.selection.entity = entity,
            Command::SelectSource(source) => {
                self.state.selection.source = Some(source);
                self.dock.reveal(PanelId::Source);
            }
            Command::FilterSamples(filter) => self.state.samples.filter = filter,
            Command::OpenInEditor { file, line } => {
                let opened = editor::open(&self.state.preferences.editor, &file, line);
                self.notice = opened.err().map(Notice::Error);
            }
            Command::Timeline(change) => self.state.timeline.change(change),
            Command::Display(change) => self.state.display.change(change),
            Command::ShowPanel(panel) => self.dock.reveal(panel),
            Command::ClosePanel(panel) => self.dock.close(panel),
            Command::UseWorkspace(workspace) => self.dock.workspace = workspace,
            Command::Set(preference) => self.set_preference(preference),
            Command::SetNote(note) => self.connection.capture().details.note = note,
            Command::PlaySound(cue) => self.sound.mixer.play(cue),
            Command::File(command) => self.run_file_command(command),
        }
    }

    fn run_action(&mut self, action: Action) {
        let progress = &self.state.target.status.progress;
        match action {
            Action::PlayOrPause if progress.is_paused => {
                self.follow_game();
                self.connection.send(Request::Play);
            }
            Action::PlayOrPause => self.connection.send(Request::Pause),
            Action::StepBack => self.go_to_tick(progress.tick.saturating_sub(1)),
            Action::Step => {
                self.follow_game();
                self.connection.send(Request::Step { ticks: 1 });
            }
            Action::Rebuild => self.rebuild(),
            Action::PreviousSystem => self.go_to_previous_system(),
            Action::NextSystem => self.go_to_next_system(),
            Action::Restart => self.restart(None),
            Action::PreviousSpike => self.go_to_previous_spike(),
            Action::NextSpike => self.go_to_next_spike(),
            Action::Profile if self.state.lab.is_busy() => {}
            Action::Profile => self.start_experiment(Experiment::Profile),
            Action::SampleLive => {
                self.state.is_sampling = !self.state.is_sampling;
                self.state.lab.profile = None;
                self.send_sample_rate();
            }
            Action::Open => self.ask_to_open(),
            Action::Attach => {
                self.dialog = Some(Dialog::Attach {
                    address: Address::DEFAULT.into(),
                });
            }
            Action::SaveCapture => self.ask_to_export(Format::Framelab),
            Action::Export(format) => self.ask_to_export(format),
            Action::Record if self.state.is_recording => self.stop_recording(),
            Action::Record => self.ask_to_record(),
            Action::SavePreset => self.ask_to_save_preset(None),
            Action::ResetLayout => self.dock.reset(),
            Action::Mute => self.state.preferences.is_muted = !self.state.preferences.is_muted,
            Action::Palette => self.dialog = Some(Dialog::palette()),
            Action::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            Action::Guide => self.state.preferences.shows_guide = true,
            Action::Quit => self.context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    pub(super) fn send_sample_rate(&self) {
        let rate_hz = self.state.is_sampling.then_some(LIVE_RATE_HZ);
        self.connection.send(Request::Sample { rate_hz });
    }

    fn set_preference(&mut self, preference: Preference) {
        let state = &mut self.state;
        match preference {
            Preference::Theme(theme) => self.context.set_theme(theme),
            Preference::Volume(volume) => state.preferences.volume = volume,
            Preference::Editor(command) => state.preferences.editor = command,
            Preference::ShowsGuide(is_shown) => state.preferences.shows_guide = is_shown,
            Preference::RebuildsOnSave(is_on) => state.preferences.rebuilds_on_save = is_on,
            Preference::Thresholds(thresholds) => state.preferences.thresholds = thresholds,
            Preference::SpikeReaction(reaction) => state.alerts.reaction = reaction,
            Preference::LabOptions(options) => state.lab.options = options,
        }
    }

    pub(super) fn handle_reply(&mut self, reply: Reply) {
        match reply {
            Reply::Picked(entity) => {
                self.state.selection.entity = entity;
                if entity.is_some() {
                    self.dock.reveal(PanelId::Pools);
                }
            }
            Reply::Broke(found) => self.show_found(*found),
            Reply::Fault(found) => self.state.debugger.fault = Some(*found),
            Reply::Trouble(text) => self.notice = Some(Notice::Error(text)),
            Reply::KnobRefused { name, reason } => {
                self.state.knob_changes.remove(&name);
                self.notice = Some(Notice::Error(reason));
            }
        }
    }

    pub(super) fn set_knob(&mut self, name: &str, typed: &Value) {
        let target = &self.state.target;
        let (name, value) = match target.knobs.check(name, typed) {
            Ok(checked) => checked,
            Err(error) => {
                self.notice = Some(Notice::error(error));
                return;
            }
        };
        let Some(present) = target.setting(&name) else {
            return;
        };
        // While requests are under way, the setting on show may be out of date.
        if *present == value && self.connection.status().is_settled {
            return;
        }
        let capture = self.connection.capture();
        self.state
            .knob_changes
            .add(&name, present.clone(), &value, &capture.profile);
        drop(capture);
        self.connection.send(Request::SetKnob { name, value });
    }

    fn adopt(&mut self, settings: &KnobValues) {
        for (name, value) in settings {
            self.set_knob(name, value);
        }
        if self.state.selection.frames.is_some() {
            self.follow_game();
            self.connection.send(Request::Play);
        }
        self.dock.reveal(PanelId::Game);
    }

    /// Starts over with the knobs as they are, except those that the preset itself moves.
    fn restart(&mut self, seed: Option<u64>) {
        let Some(scenario) = experiments::present_scenario(&self.connection, seed) else {
            self.notice = None;
            self.connection.send(Request::Restart);
            return;
        };
        let progress = &self.state.target.status.progress;
        let was_paused_by_user = progress.is_paused && progress.trouble.is_none();
        let mode = if was_paused_by_user {
            StartMode::Paused
        } else {
            StartMode::Playing
        };
        self.switch_to(Source::Game(scenario), mode);
    }

    fn start_experiment(&mut self, experiment: Experiment) {
        let has_lost_ticks =
            self.state.selection.frames.is_some() && self.state.selected_ticks().is_none();
        match experiment {
            Experiment::Compare { .. } => self.dock.reveal(PanelId::Compare),
            Experiment::Profile if has_lost_ticks => {
                let text =
                    "Those frames ran no tick, or history no longer holds the game before them";
                self.notice = Some(Notice::error(text));
                return;
            }
            Experiment::Profile => {
                self.state.selection.source = None;
                self.dock.turn_to(Workspace::Profile, PanelId::Functions);
                self.dock.reveal(PanelId::Functions);
                self.dock.reveal(PanelId::Source);
            }
            _ => {}
        }
        if let Err(error) = experiments::start(experiment, &self.connection, &mut self.state) {
            self.notice = Some(Notice::error(error));
        }
    }

    pub(super) fn select_frames(&mut self, frames: std::ops::Range<u64>) {
        self.state.timeline.freeze_around(frames.start);
        self.state.selection.frames = Some(frames);
    }

    fn follow_game(&mut self) {
        if self.state.target.can(Capability::StoredScenes) {
            self.connection.send(Request::ShowPresent);
        }
        self.state.timeline.unfreeze();
        self.state.selection.frames = None;
    }

    fn go_to_tick(&mut self, tick: u64) {
        self.select_frame_of(tick);
        self.connection.send(Request::Seek { tick });
    }

    /// Selects the frame in which the game came to `tick`, so that every panel shows that moment.
    pub(super) fn select_frame_of(&mut self, tick: u64) {
        match self.state.target.frame_of_tick(tick) {
            Some(index) => self.select_frames(index..index + 1),
            None => self.state.selection.frames = None,
        }
    }

    fn go_to_frame(&mut self, index: u64) {
        if self.connection.capture().profile.frame(index).is_none() {
            return;
        }
        self.select_frames(index..index + 1);

        let target = &self.state.target;
        if target.can(Capability::StoredScenes) {
            self.connection.send(Request::ShowFrame { index });
        }
        if !target.can(Capability::Rewind) {
            return;
        }
        match target.ticks_of_frame(index) {
            Some(ticks) if ticks.end >= target.status.progress.reach.start => {
                self.connection.send(Request::Seek { tick: ticks.end });
            }
            _ => {
                self.notice = Some(Notice::Info(format!(
                    "Frame {index} has its timings, but history no longer holds the game at that \
                     moment"
                )));
            }
        }
    }

    fn go_to_previous_spike(&mut self) {
        let before = self
            .state
            .selection
            .frames
            .as_ref()
            .map_or(u64::MAX, |frames| frames.start);
        let previous = self
            .state
            .alerts
            .spike_frames()
            .rfind(|&frame| frame < before);
        if let Some(frame) = previous {
            self.go_to_frame(frame);
        }
    }

    fn go_to_next_spike(&mut self) {
        let from = self
            .state
            .selection
            .frames
            .as_ref()
            .map_or(0, |frames| frames.start + 1);
        let next = self
            .state
            .alerts
            .spike_frames()
            .find(|&frame| frame >= from);
        if let Some(frame) = next {
            self.go_to_frame(frame);
        }
    }

    /// Saves or pauses on a serious spike, as the user has asked.
    pub(super) fn react_to_spike(&mut self, frame: u64) {
        let alerts = &mut self.state.alerts;
        let reaction = alerts.reaction;
        let is_new_episode = alerts
            .last_saved
            .is_none_or(|last| frame > last + FRAMES_AROUND_SPIKE);
        if reaction.saves && is_new_episode {
            alerts.last_saved = Some(frame);
            self.save_spike(frame, frame.saturating_sub(FRAMES_AROUND_SPIKE)..u64::MAX);
        }
        if reaction.pauses {
            self.connection.send(Request::Pause);
            self.go_to_frame(frame);
        }
    }
}
