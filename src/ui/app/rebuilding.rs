//! Rebuild and resume. Cargo runs in the background, and the new build first plays the session in a
//! process of its own. Only then does it take this program's place.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::App;
use super::file_watcher::FileWatcher;
use super::handover::{CAPTURE_FILE, Handover};
use crate::capture::{Destination, FieldLog, Run};
use crate::children::OwnedFolder;
use crate::engine::Halt;
use crate::experiment::{Allowance, replay_in};
use crate::instrument::Cancel;
use crate::project::{BuildError, Project};
use crate::target::{Capability, Connection, Request};
use crate::ui::background::Background;
use crate::ui::command::{BuildCommand, Notice};
use crate::ui::panel_id::PanelId;
use crate::ui::state::{BuildEntry, BuildStage, build_name};

const MOST_OUTPUT_LINES: usize = 5000;

/// The program that is to take this one's place once the window has closed, and its folder.
pub(super) type Successor = Arc<Mutex<Option<(PathBuf, PathBuf)>>>;

pub(super) struct Rebuilder {
    project: Project,
    /// This program, which was opened before cargo could replace it.
    own_program: Arc<File>,
    /// Holds copies of the builds. It is made for the first.
    folder: Option<OwnedFolder>,
    sources: FileWatcher,
    build_started: SystemTime,
    new_lines: Arc<Mutex<Vec<String>>>,
    /// Ends in whether the new program differs from this one.
    compiling: Background<Result<bool, BuildError>>,
    /// Ends in the session's run, with the new build's hashes.
    replaying: Background<Result<Run, Halt>>,
    /// Whether the game was playing before it was paused for the new build.
    pub(super) was_playing: bool,
    /// Whether the running build has yet to be compared with the earlier ones.
    pub(super) is_verdict_due: bool,
    successor: Successor,
}

impl Rebuilder {
    /// Where the copy of the build at `position` is.
    pub(super) fn program_at(&self, position: usize) -> PathBuf {
        let folder = self
            .folder
            .as_ref()
            .map_or(Path::new(""), OwnedFolder::path);
        folder.join(format!(
            "build-{}{}",
            position + 1,
            std::env::consts::EXE_SUFFIX
        ))
    }
}

impl App {
    /// Lets the window rebuild its own program, and goes on where the last one's `handover` says.
    pub(super) fn enable_rebuilding(&mut self, successor: Successor, handover: Option<Handover>) {
        let since = handover
            .as_ref()
            .map_or(SystemTime::now(), |handover| handover.build_started);
        if let Ok(project) = Project::of_this_program()
            && let Ok(own_program) = File::open(&project.program)
        {
            self.state.builds.project_folder = Some(project.folder.clone());
            self.rebuilder = Some(Rebuilder {
                sources: FileWatcher::start(project.sources(), since, self.context.clone()),
                project,
                own_program: Arc::new(own_program),
                folder: None,
                build_started: since,
                new_lines: Arc::default(),
                compiling: Background::default(),
                replaying: Background::default(),
                was_playing: false,
                is_verdict_due: handover.is_some(),
                successor,
            });
        }
        if let Some(handover) = handover {
            self.resume(handover);
        }
    }

    fn resume(&mut self, mut handover: Handover) {
        self.state.builds.list = handover.builds.clone();
        if handover.is_unsaved {
            self.sessions.lock().shown.mark_unsaved();
        }
        let name = build_name(handover.builds.present());
        handover.notices.insert(0, format!("This is {name}"));
        self.notice = Some(Notice::Info(handover.notices.join(". ")));

        let folder = OwnedFolder::take_over(handover.folder.clone()).ok();
        let was_playing = self.restore_view(handover);
        if let Some(rebuilder) = &mut self.rebuilder {
            rebuilder.folder = folder;
            rebuilder.was_playing = was_playing;
        }
    }

    pub(super) fn run_build_command(&mut self, command: &BuildCommand) {
        match command {
            BuildCommand::Cancel => self.end_build(BuildStage::Idle),
            BuildCommand::SwitchAnyway => self.start_replay(false),
            BuildCommand::PinBaseline => {
                self.state.builds.list.baseline = self.state.builds.list.present();
            }
            BuildCommand::CompareAgain => self.compare_builds(),
        }
    }

    /// A linked program's own command builds it.
    pub(super) fn rebuild(&mut self) {
        if self.state.target.can(Capability::Program) {
            self.connection.send(Request::Restart);
            return;
        }
        self.dock.reveal(PanelId::Builds);
        if let Err(error) = self.start_compiling() {
            self.end_build(BuildStage::Failed(error.to_string()));
        }
    }

    fn start_compiling(&mut self) -> Result<(), BuildError> {
        let rebuilder = self.rebuilder.as_mut().ok_or(BuildError::NoProject)?;
        if rebuilder.folder.is_none() {
            rebuilder.folder = Some(OwnedFolder::inside(&rebuilder.project.cache_folder())?);
        }
        // A compiler would disturb what is being measured.
        self.state.lab.cancel();
        self.state.builds.stage = BuildStage::Compiling;
        self.state.builds.output.clear();
        rebuilder.build_started = SystemTime::now();
        rebuilder.new_lines = Arc::default();
        rebuilder.replaying = Background::default();

        let present = self.state.builds.list.present();
        let [own_copy, new_copy] =
            [present, present + 1].map(|position| rebuilder.program_at(position));
        let project = rebuilder.project.clone();
        let own_program = Arc::clone(&rebuilder.own_program);
        let new_lines = Arc::clone(&rebuilder.new_lines);
        rebuilder.compiling = Background::start(move |cancel| {
            keep_copy(&own_program, &own_copy)?;
            let built = project.build(&mut |line| new_lines.lock().push(line), cancel)?;
            let _ = fs::remove_file(&new_copy);
            keep_copy(&File::open(built)?, &new_copy)?;
            Ok(fs::read(new_copy)? != fs::read(own_copy)?)
        });
        Ok(())
    }

    fn end_build(&mut self, stage: BuildStage) {
        self.state.builds.stage = stage;
        self.context.request_repaint();
        if let Some(rebuilder) = &mut self.rebuilder {
            rebuilder.compiling = Background::default();
            rebuilder.replaying = Background::default();
            self.state.lab.resumes_game |= std::mem::take(&mut rebuilder.was_playing);
        }
    }

    pub(super) fn is_building(&self) -> bool {
        self.state.builds.stage.is_under_way()
    }

    /// Takes in saved sources, cargo's output, and the work that has ended.
    pub(super) fn update_rebuilding(&mut self) {
        let Some(rebuilder) = &mut self.rebuilder else {
            return;
        };
        let output = &mut self.state.builds.output;
        output.append(&mut rebuilder.new_lines.lock());
        output.truncate(MOST_OUTPUT_LINES);

        let follows_sources =
            self.state.preferences.rebuilds_on_save && self.state.target.can(Capability::RunAgain);
        if rebuilder.sources.take_change() && follows_sources {
            self.rebuild();
        } else if let Some(compiled) = rebuilder.compiling.take() {
            match compiled {
                Ok(true) => self.start_replay(true),
                Ok(false) => {
                    self.notice = Some(Notice::Info("The build is the same as this one".into()));
                    self.end_build(BuildStage::Idle);
                }
                Err(error) => self.end_build(BuildStage::Failed(error.to_string())),
            }
        } else if let Some(replayed) = rebuilder.replaying.take() {
            match replayed.map(|run| self.hand_over(run)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => self.end_build(BuildStage::Failed(format!("{error:#}"))),
                Err(halt) => self.end_build(BuildStage::Stopped(halt.to_string())),
            }
        }
        self.update_verdicts();
    }

    /// Pauses the game and saves the session. With `tries_build`, the new build must first play it.
    fn start_replay(&mut self, tries_build: bool) {
        let Some(rebuilder) = &mut self.rebuilder else {
            return;
        };
        self.state.builds.stage = BuildStage::Replaying;
        let resumes_game = std::mem::take(&mut self.state.lab.resumes_game);
        rebuilder.was_playing |= resumes_game || !self.state.target.status.progress.is_paused;
        self.connection.send(Request::Pause);

        let program = rebuilder.program_at(self.state.builds.list.present() + 1);
        let connection = self.connection.clone();
        rebuilder.replaying = Background::start(move |cancel| {
            save_session(&connection, &program, tries_build, cancel)
        });
    }

    /// Leaves the handover for the new build, and closes the window.
    fn hand_over(&mut self, run: Run) -> anyhow::Result<()> {
        let is_same_run = |now: &Run| now.log == run.log && now.outcome.ticks == run.outcome.ticks;
        let has_moved_on = !self
            .connection
            .capture()
            .run
            .as_ref()
            .is_some_and(is_same_run);
        if has_moved_on {
            self.start_replay(!run.hashes.is_empty());
            return Ok(());
        }
        let Some(rebuilder) = &self.rebuilder else {
            return Ok(());
        };
        let handover = self.handover(run, rebuilder.was_playing, rebuilder.build_started);
        let (Some(mut handover), Some(folder)) = (handover, &rebuilder.folder) else {
            anyhow::bail!("there is no game on show to resume");
        };
        handover.folder = folder.path().into();
        handover.builds.entries.push(BuildEntry::now());
        handover.notices = self.sessions.lock().rescue_set_aside();
        anyhow::ensure!(
            self.sessions.lock().set_aside().is_empty(),
            handover.notices.join(". ")
        );
        if self.state.is_recording {
            handover
                .notices
                .push("The recording to a file has ended".into());
        }
        handover.write()?;

        let still_needed = handover.builds.rivals();
        for position in
            (0..handover.builds.present()).filter(|position| !still_needed.contains(position))
        {
            let _ = fs::remove_file(rebuilder.program_at(position));
        }
        if let Some(rebuilder) = self.rebuilder.take()
            && let Some(folder) = rebuilder.folder
        {
            *rebuilder.successor.lock() = Some((rebuilder.project.program, folder.hand_over()));
        }
        self.sessions.lock().is_quitting = true;
        self.context.send_viewport_cmd(egui::ViewportCommand::Close);
        Ok(())
    }
}

/// Copies a program to `path`, unless there is one already.
fn keep_copy(mut program: &File, path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    program.rewind()?;
    io::copy(&mut program, copy.as_file_mut())?;
    copy.as_file()
        .set_permissions(program.metadata()?.permissions())?;
    copy.persist(path)?;
    Ok(())
}

/// Saves the session's frames beside `program`, and returns its run for that program to go on with.
fn save_session(
    connection: &Connection,
    program: &Path,
    tries_build: bool,
    cancel: &Cancel,
) -> Result<Run, Halt> {
    let capture = connection.checkpoint();
    let Some(mut run) = capture.run.clone() else {
        return Err(Halt::Refused("there is no game on show to resume".into()));
    };
    let path = program.with_file_name(CAPTURE_FILE);
    let _ = fs::remove_file(&path);
    if !capture.profile.frames.is_empty() {
        let saved = Destination::new(&path).and_then(|file| file.save(&capture));
        saved.map_err(|error| Halt::Refused(error.to_string()))?;
    }

    // The old build's hashes say nothing of the new one's game.
    run.fields = FieldLog::default();
    if !tries_build {
        run.hashes.clear();
        return Ok(run);
    }
    let allowance = Allowance {
        cancel: cancel.clone(),
        ..Allowance::seconds(f64::INFINITY)
    };
    replay_in(program, &connection.description().name, run, &allowance)
}
