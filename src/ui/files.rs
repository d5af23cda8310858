//! Choosing files, and reading and writing them off the window's thread.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use egui_file_dialog::{DialogState, FileDialog};

use super::{Bench, Start};
use crate::capture::{FileError, Output};
use crate::session::Scenario;

const PRESET_POLL: Duration = Duration::from_millis(300);

type Picked = Box<dyn FnOnce(&mut Bench, &Path)>;
/// What a task leaves for the window's thread to do.
pub(super) type Then = Box<dyn FnOnce(&mut Bench) + Send>;

#[derive(Default)]
pub(super) struct Files {
    dialog: Option<(FileDialog, Picked)>,
    /// Each with whether it writes, and so must be waited for.
    tasks: Vec<(JoinHandle<Then>, bool)>,
    /// Raised when the preset's file changes. Its watcher ends when this is dropped.
    is_preset_changed: Arc<AtomicBool>,
}

impl Drop for Files {
    fn drop(&mut self) {
        self.tasks
            .drain(..)
            .filter(|(_, writes)| *writes)
            .for_each(|(task, _)| drop(task.join()));
    }
}

impl Bench {
    /// Whether a file is being read or written.
    pub fn is_busy_with_files(&self) -> bool {
        !self.files.tasks.is_empty()
    }

    /// Whether a dialog has the keys.
    pub(super) fn has_dialog(&self) -> bool {
        self.dialog.is_some() || self.files.dialog.is_some()
    }

    pub(super) fn file_stem(&self) -> String {
        let name = Path::new(&self.source.name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        name.split('.')
            .next()
            .filter(|stem| !stem.is_empty() && self.source.attachment.is_none())
            .unwrap_or("capture")
            .into()
    }

    /// Asks where to save a file, suggesting a name from the session's and `extension`.
    pub(super) fn ask_to_save(
        &mut self,
        title: &str,
        extension: &str,
        then: impl FnOnce(&mut Self, &Path) + 'static,
    ) {
        let mut dialog = self
            .dialog(title)
            .default_file_name(&format!("{}.{extension}", self.file_stem()));
        dialog.save_file();
        self.files.dialog = Some((dialog, Box::new(then)));
    }

    pub(super) fn ask_for_file(
        &mut self,
        title: &str,
        then: impl FnOnce(&mut Self, &Path) + 'static,
    ) {
        let mut dialog = self.dialog(title);
        dialog.pick_file();
        self.files.dialog = Some((dialog, Box::new(then)));
    }

    fn dialog(&self, title: &str) -> FileDialog {
        FileDialog::new()
            .initial_directory(self.folder.clone())
            .title(title)
            .anchor(egui::Align2::CENTER_CENTER, [0.0; 2])
    }

    pub(super) fn in_background(
        &mut self,
        doing: String,
        writes: bool,
        work: impl FnOnce() -> Then + Send + 'static,
    ) {
        self.message = Some(Ok(doing));
        let task = std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            work()
        });
        self.files.tasks.push((task, writes));
    }

    /// Opens a preset by its name, or a file. What is on show stays if that fails.
    pub fn open(&mut self, name: &str) {
        let (catalog, name) = (self.catalog.clone(), name.to_owned());
        self.in_background(format!("Opening {name}…"), false, move || {
            let start = Start::open(&catalog, &name);
            Box::new(move |bench| match start {
                Ok(start) => {
                    bench.panel_wanted = Some("Game");
                    bench.start(start, false)
                }
                Err(error) => bench.message = Some(Err(error.to_string())),
            })
        });
    }

    /// Remembers the file on show, and if it is a preset, reloads it whenever it is saved.
    pub(super) fn watch_preset(&mut self) {
        self.files.is_preset_changed = Arc::default();
        let path = Path::new(&self.source.name).to_owned();
        if !path.is_file()
            || self
                .catalog
                .preset_names()
                .contains(&self.source.name.as_str())
        {
            return;
        }
        self.preferences.remember(&path);
        if self.source.why_no_game.is_some() || self.source.verification.is_some() {
            return;
        }
        let (flag, context) = (
            Arc::downgrade(&self.files.is_preset_changed),
            self.context.clone(),
        );
        let modified = move || path.metadata().and_then(|file| file.modified()).ok();
        let mut last = modified();
        std::thread::spawn(move || {
            while let Some(flag) = flag.upgrade() {
                if modified().is_some_and(|now| last.replace(now) != Some(now)) {
                    flag.store(true, Relaxed);
                    context.request_repaint();
                }
                std::thread::sleep(PRESET_POLL);
            }
        });
    }

    pub(super) fn ask_to_save_preset(&mut self, scenario: &Scenario) {
        let scenario = scenario.clone();
        let catalog = self.catalog.clone();
        self.ask_to_save("Save the preset", "toml", move |bench, path| {
            let write = move |path: &Path| {
                scenario.save_preset(&catalog, &Output::ending_in(path, &["toml"])?.0)?;
                Ok("the preset".into())
            };
            bench.save(path, write, |_| ());
        });
    }

    pub(super) fn ask_to_save_text(
        &mut self,
        what: &'static str,
        extension: &'static str,
        text: String,
    ) {
        self.ask_to_save(&format!("Save {what}"), extension, move |bench, path| {
            let write = move |path: &Path| {
                Output::ending_in(path, &[extension])?
                    .0
                    .write(|out| out.write_all(text.as_bytes()))?;
                Ok(what.into())
            };
            bench.save(path, write, |_| ());
        });
    }

    /// Runs `write` in the background. It returns what it saved, in words.
    pub(super) fn save(
        &mut self,
        path: &Path,
        write: impl FnOnce(&Path) -> Result<String, FileError> + Send + 'static,
        on_success: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        let path = path.to_owned();
        self.in_background(
            format!("Saving to {}…", path.display()),
            true,
            move || {
                let outcome = write(&path)
                    .map(|what| format!("Saved {what} to {}", path.display()))
                    .map_err(|error| error.to_string());
                Box::new(move |bench| {
                    if bench.message.insert(outcome).is_ok() {
                        on_success(bench);
                    }
                })
            },
        );
    }

    pub(super) fn update_files(&mut self) {
        let context = self.context.clone();
        if let Some((dialog, _)) = &mut self.files.dialog {
            dialog.update(&context);
            if let Some(path) = dialog.take_picked() {
                self.folder = path.parent().unwrap_or(&path).into();
                self.files
                    .dialog
                    .take()
                    .into_iter()
                    .for_each(|(_, then)| then(self, &path));
            } else if *dialog.state() != DialogState::Open
                || context.input(|input| input.key_pressed(egui::Key::Escape))
            {
                self.files.dialog = None;
            }
        }
        if let Some(path) = context.input(|input| {
            input
                .raw
                .dropped_files
                .first()
                .and_then(|file| file.path.clone())
        }) {
            self.open(&path.to_string_lossy());
        } else if self.files.is_preset_changed.swap(false, Relaxed) {
            self.open(&self.source.name.clone());
        }
        self.finish_tasks();
    }

    pub(super) fn finish_tasks(&mut self) {
        let context = self.context.clone();
        for (task, _) in self
            .files
            .tasks
            .extract_if(.., |(task, _)| task.is_finished())
            .collect::<Vec<_>>()
        {
            match task.join() {
                Ok(then) => then(self),
                Err(_) => {
                    self.message = Some(Err("Reading or writing a file failed unexpectedly".into()))
                }
            }
            context.request_repaint();
        }
        if self.is_busy_with_files() {
            context.request_repaint_after_secs(0.05);
        }
    }
}
