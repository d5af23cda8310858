//! Carrying out the commands that open and save: asking for a file, doing the work in the
//! background, and taking in the result.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::epaint::text::FontInsert;

use super::file_chooser::FileChooser;
use super::file_watcher::FileWatcher;
use super::tasks::{TaskKind, Tasks};
use super::{App, connect, experiments, wide_font};
use crate::capture::{Capture, FileError, Format, Output};
use crate::experiment::Tuning;
use crate::knobs::Value;
use crate::profile::Diff;
use crate::session::Scenario;
use crate::store::free_path;
use crate::target::{Address, Capability, Source, StartMode};
use crate::ui::command::{FileCommand, Notice, TextFile};
use crate::ui::saving::{Recorder, Save, SaveSource, Session, describe_frames};
use crate::ui::state::{DiffSide, Side};

/// What the file that the user is picking is wanted for.
enum Purpose {
    Open,
    Knob(String),
    DiffSide(Side),
    Record,
    SaveCapture(Save),
    SavePreset(Scenario),
    SaveText(TextFile),
}

/// What a task in the background ends in.
enum Done {
    Notice(Notice),
    Read(Source),
    /// The file that this knob is to name is fit for it.
    KnobFile {
        name: String,
        value: Value,
    },
    /// `what` says in words what the file holds.
    Saved {
        path: PathBuf,
        what: String,
    },
    DiffSide(Side, DiffSide),
    /// The difference between the sides as they were at `version`.
    Diff {
        version: u64,
        diff: Diff,
    },
    WideFont(Option<FontInsert>),
}

impl Done {
    fn error(error: impl ToString) -> Self {
        Self::Notice(Notice::error(error))
    }
}

#[derive(Default)]
pub(super) struct Files {
    chooser: FileChooser<Purpose>,
    tasks: Tasks<Done>,
    preset_watcher: Option<FileWatcher>,
}

impl Files {
    pub(super) fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub(super) fn has_dialog(&self) -> bool {
        self.chooser.is_open()
    }
}

// Taking commands, picked files and finished tasks.
impl App {
    pub(super) fn run_file_command(&mut self, command: FileCommand) {
        match command {
            FileCommand::Open(name) => self.open(name),
            FileCommand::Attach(address) => {
                self.read_in_background(format!("Looking up {address}…"), move || {
                    match Address::resolve(&address) {
                        Ok(address) => Done::Read(Source::PuffinHttp(address)),
                        Err(error) => Done::error(error),
                    }
                });
            }
            FileCommand::CutFrames { scope } => self.cut_frames(scope),
            FileCommand::PickForKnob(name) => {
                if let Ok(knob) = self.state.target.knobs.find(&name) {
                    self.files.chooser.ask_to_read(
                        &knob.help,
                        &self.state.folder,
                        Purpose::Knob(name),
                    );
                }
            }
            FileCommand::TakeDiffSide(side) => self.take_diff_side(side),
            FileCommand::OpenDiffSide(side) => {
                let purpose = Purpose::DiffSide(side);
                self.files
                    .chooser
                    .ask_to_read("Open a capture", &self.state.folder, purpose);
            }
            FileCommand::SaveShown => {
                self.state.selection.frames = None;
                self.ask_to_export(Format::Framelab);
            }
            FileCommand::SaveSetAside(session) => {
                let title = format!("Save {}", session.describe());
                let source = SaveSource {
                    session,
                    connection: None,
                    ..self.save_source()
                };
                let purpose = Purpose::SaveCapture(Save::begin(source, None));
                self.ask_to_write(&title, Format::Framelab.extension(), purpose);
            }
            FileCommand::SaveTunedPreset(tuning) => self.ask_to_save_preset(Some(&tuning)),
            FileCommand::SaveText(file) => {
                self.ask_to_write(
                    &format!("Save {}", file.what),
                    file.extension,
                    Purpose::SaveText(file),
                );
            }
            FileCommand::QuitWithoutSaving => {
                self.sessions.lock().is_quitting = true;
                self.context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    /// Shows the file dialog, and takes in dropped files, changed presets and finished tasks.
    pub(super) fn update_files(&mut self) {
        if let Some((path, purpose)) = self.files.chooser.show(&self.context) {
            self.state.folder = path.parent().unwrap_or(&path).into();
            self.use_picked_file(path, purpose);
        }

        let dropped = self
            .context
            .input(|input| input.raw.dropped_files.first()?.path.clone());
        if let Some(path) = dropped {
            self.open(path.to_string_lossy().into_owned());
        } else if self
            .files
            .preset_watcher
            .as_ref()
            .is_some_and(FileWatcher::take_change)
        {
            self.open(self.state.target.description.name.clone());
        }

        let has_recorder_failed = self
            .sessions
            .lock()
            .recorder
            .as_ref()
            .is_some_and(Recorder::has_failed);
        if has_recorder_failed {
            self.stop_recording();
        }
        for result in self.files.tasks.take_finished() {
            let failure = |_| Done::error("Reading or writing a file failed unexpectedly");
            self.finish_task(result.unwrap_or_else(failure));
            self.context.request_repaint();
        }
    }

    fn use_picked_file(&mut self, path: PathBuf, purpose: Purpose) {
        match purpose {
            Purpose::Open => self.open(path.to_string_lossy().into_owned()),
            Purpose::Knob(name) => self.read_knob_file(name, &path),
            Purpose::DiffSide(side) => {
                let label = path.display().to_string();
                self.read_in_background(format!("Reading {label}…"), move || match Capture::open(
                    &path,
                ) {
                    Ok(capture) => Done::DiffSide(
                        side,
                        DiffSide {
                            label,
                            profile: capture.profile,
                        },
                    ),
                    Err(error) => Done::error(error),
                });
            }
            Purpose::Record => self.record_to(&path),
            Purpose::SaveCapture(save) => self.write_in_background(path, |path| save.write(path)),
            Purpose::SavePreset(scenario) => {
                let catalog = self.state.catalog.clone();
                self.write_in_background(path, move |path| {
                    let (output, _) = Output::ending_in(path, &["toml"])?;
                    scenario.save_preset(&catalog, &output)?;
                    Ok("the preset".into())
                });
            }
            Purpose::SaveText(file) => self.write_in_background(path, move |path| {
                let (output, _) = Output::ending_in(path, &[file.extension])?;
                output.write(|out| out.write_all(file.text.as_bytes()))?;
                Ok(file.what.into())
            }),
        }
    }

    fn finish_task(&mut self, done: Done) {
        match done {
            Done::Notice(notice) => self.notice = Some(notice),
            Done::Read(source) => {
                self.switch_to(source, StartMode::Playing);
                self.show_main_panel();
            }
            Done::KnobFile { name, value } => {
                self.notice = None;
                self.set_knob(&name, &value);
            }
            Done::Saved { path, what } => {
                self.notice = Some(Notice::Info(format!("Saved {what} to {}", path.display())));
                if Capture::is_at(&path) {
                    self.state.preferences.remember(&path);
                }
            }
            Done::DiffSide(side, frames) => self.set_diff_side(side, frames),
            Done::Diff { version, diff } => {
                if version == self.state.diff.version {
                    self.state.diff.result = Some(diff);
                }
            }
            Done::WideFont(Some(font)) => self.context.add_font(font),
            Done::WideFont(None) => {
                let text = "This system has no font for Chinese, Japanese or Korean names";
                self.notice = Some(Notice::error(text));
            }
        }
    }

    fn read_in_background(&mut self, doing: String, work: impl FnOnce() -> Done + Send + 'static) {
        self.notice = Some(Notice::Info(doing));
        self.files.tasks.spawn(TaskKind::Reading, work);
    }

    /// Runs `write`, which returns what it saved, in words.
    fn write_in_background(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path) -> Result<String, FileError> + Send + 'static,
    ) {
        self.notice = Some(Notice::Info(format!("Saving to {}…", path.display())));
        self.files
            .tasks
            .spawn(TaskKind::Writing, move || match write(&path) {
                Ok(what) => Done::Saved { path, what },
                Err(error) => Done::error(error),
            });
    }

    pub(super) fn find_wide_font(&mut self) {
        self.files
            .tasks
            .spawn(TaskKind::Reading, || Done::WideFont(wide_font::find()));
    }
}

// Opening.
impl App {
    pub(super) fn ask_to_open(&mut self) {
        self.files.chooser.ask_to_read(
            "Open a preset or a capture",
            &self.state.folder,
            Purpose::Open,
        );
    }

    fn open(&mut self, name: String) {
        let catalog = self.state.catalog.clone();
        self.read_in_background(format!("Opening {name}…"), move || {
            match Source::read(&catalog, &name) {
                Ok(source) => Done::Read(source),
                Err(error) => Done::error(error),
            }
        });
    }

    /// Reads a knob's file here first, since the game would stand still while it did so itself.
    fn read_knob_file(&mut self, name: String, path: &Path) {
        let Some(game) = self.connection.local_game() else {
            return;
        };
        let kind = Arc::clone(&game.scenario().kind);
        let typed: Value = path.to_string_lossy().as_ref().into();
        self.read_in_background(format!("Reading {}…", path.display()), move || match kind
            .knobs
            .check(&name, &typed)
        {
            Ok((name, value)) => Done::KnobFile { name, value },
            Err(error) => Done::error(error),
        });
    }

    fn cut_frames(&mut self, scope: String) {
        let description = self.connection.description();
        let mut capture = Box::new(self.connection.capture().clone());
        self.read_in_background(format!("Cutting it at each {scope}…"), move || {
            if let Err(error) = capture.frame_by(&scope) {
                return Done::error(error);
            }
            Done::Read(Source::File {
                name: description.name.clone(),
                capture,
                why_no_game: description.why_no_game.clone().unwrap_or_default(),
            })
        });
    }

    /// Shows `source` in place of what is on show.
    pub(super) fn switch_to(&mut self, source: Source, mode: StartMode) {
        let was_recording = self.sessions.lock().recorder.is_some();
        self.connection.close();
        self.stop_recording();
        let is_preset = matches!(source, Source::Game(_));
        let connection = connect(source, mode, &self.context, &self.sound);
        let replaced = std::mem::replace(&mut self.connection, connection);
        // Freeing a long capture takes a while.
        std::thread::spawn(move || drop(replaced));

        self.notice = None;
        let was_set_aside = self.begin_session(is_preset);
        if was_set_aside && !was_recording {
            let text =
                "The last recording was not saved. File > Save an earlier session still can.";
            self.notice = Some(Notice::Info(text.into()));
        }
    }

    /// Starts anew with the present connection, and says whether the last session was unsaved.
    pub(super) fn begin_session(&mut self, is_preset: bool) -> bool {
        self.state.switch_to(&self.connection);
        self.sent_watch = None;
        if self.state.is_sampling {
            self.send_sample_rate();
        }
        self.wide_font.begin_target();
        let target = &self.state.target;
        self.dock.suit(target);

        self.files.preset_watcher = None;
        let name = target.description.name.as_str();
        let path = Path::new(name);
        let is_program = target.can(Capability::Program);
        if path.is_file() && !is_program && !self.state.catalog.preset_names().contains(&name) {
            self.state.preferences.remember(path);
            // A recording that is restarted is a new game too, but not a file to read again.
            if is_preset && !crate::capture::Capture::is_at(path) {
                self.files.preset_watcher = Some(FileWatcher::start(
                    vec![path.into()],
                    std::time::SystemTime::now(),
                    self.context.clone(),
                ));
            }
        }

        let capture = self.connection.shared_capture();
        let session = Session::new(target.file_stem(), capture, target.has_unique_frames());
        self.sessions.lock().replace(session)
    }

    fn take_diff_side(&mut self, side: Side) {
        let state = &self.state;
        let range = state
            .selection
            .frames
            .clone()
            .unwrap_or(state.timeline.all.clone());
        let label = format!("{}, frames {range:?}", state.target.file_stem());
        let profile = self.connection.capture().profile.slice(range);
        self.set_diff_side(side, DiffSide { label, profile });
    }

    fn set_diff_side(&mut self, side: Side, frames: DiffSide) {
        self.notice = None;
        let diff = &mut self.state.diff;
        diff.set_side(side, frames);
        if let Some(old) = diff.side(Side::Old).cloned()
            && let Some(new) = diff.side(Side::New).cloned()
        {
            let version = diff.version;
            self.files
                .tasks
                .spawn(TaskKind::Reading, move || Done::Diff {
                    version,
                    diff: Diff::between(&old.profile, &new.profile),
                });
        }
    }
}

// Saving and recording.
impl App {
    fn save_source(&self) -> SaveSource {
        let sessions = self.sessions.lock();
        SaveSource {
            session: sessions.shown.clone(),
            connection: Some(self.connection.clone()),
            gpu: self.state.gpu(),
            hurry: sessions.hurry.clone(),
        }
    }

    /// Asks where to save a file, suggesting a name from the target's and `extension`.
    fn ask_to_write(&mut self, title: &str, extension: &str, purpose: Purpose) {
        let file_name = format!("{}.{extension}", self.state.target.file_stem());
        self.files
            .chooser
            .ask_to_write(title, &self.state.folder, &file_name, purpose);
    }

    /// Saves the selected range of frames, or else all of them.
    pub(super) fn ask_to_export(&mut self, format: Format) {
        let selection = &self.state.selection;
        let frames = if selection.single_frame().is_some() {
            None
        } else {
            selection.frames.clone()
        };
        let profile = self
            .connection
            .capture()
            .profile
            .slice(frames.clone().unwrap_or(0..u64::MAX));
        let count = format.frames_held(&profile);
        if count == 0 {
            self.notice = Some(Notice::error("There are no frames to save yet"));
            return;
        }
        let title = format!("Save {}", describe_frames(count, profile.is_unframed));
        let save = Save::begin(self.save_source(), frames);
        self.ask_to_write(&title, format.extension(), Purpose::SaveCapture(save));
    }

    pub(super) fn ask_to_save_preset(&mut self, tuning: Option<&Tuning>) {
        let Some(mut scenario) = experiments::present_scenario(&self.connection, None) else {
            return;
        };
        if let Some(tuning) = tuning {
            scenario = tuning.applied_to(&scenario);
        }
        self.ask_to_write("Save the preset", "toml", Purpose::SavePreset(scenario));
    }

    /// Saves the frames around a spike, under a name that no earlier capture has.
    pub(super) fn save_spike(&mut self, frame: u64, frames: Range<u64>) {
        let stem = self.state.target.file_stem();
        let folder = &self.state.folder;
        let path =
            free_path(|number| folder.join(format!("{stem}-spike-{frame}-{number}.framelab")));
        let save = Save::begin(self.save_source(), Some(frames));
        self.write_in_background(path, |path| save.write(path));
    }

    pub(super) fn ask_to_record(&mut self) {
        self.ask_to_write(
            "Record to a file",
            Format::Framelab.extension(),
            Purpose::Record,
        );
    }

    /// Writes the frames so far to a `.framelab` file, and those to come as they come.
    pub(in crate::ui) fn record_to(&mut self, path: &Path) {
        let context = self.context.clone();
        // The recorder's thread has not quite ended when it calls this.
        let on_failure = move || context.request_repaint_after_secs(0.1);
        match Recorder::start(path, self.save_source(), on_failure) {
            Ok(recorder) => {
                self.sessions.lock().recorder = Some(recorder);
                self.notice = Some(Notice::Info(format!("Recording to {}", path.display())));
                self.state.preferences.remember(path);
            }
            Err(error) => self.notice = Some(Notice::error(error)),
        }
    }

    /// Finishes the file that is being recorded to, if there is one, in the background.
    pub(in crate::ui) fn stop_recording(&mut self) {
        let Some(recorder) = self.sessions.lock().recorder.take() else {
            return;
        };
        self.notice = Some(Notice::Info("Finishing the recording…".into()));
        self.files
            .tasks
            .spawn(TaskKind::Writing, move || match recorder.finish() {
                Ok(sentence) => Done::Notice(Notice::Info(sentence)),
                Err(error) => Done::error(error),
            });
    }
}
