//! Choosing files, and saving them off the window's thread.

use std::path::Path;
use std::thread::JoinHandle;

use egui_file_dialog::FileDialog;

use super::Bench;
use crate::capture::{Destination, FileError, Format, Output};
use crate::session::Scenario;

type Then = Box<dyn FnOnce(&mut Bench, &Path)>;

#[derive(Default)]
pub(super) struct Files {
    dialog: Option<(FileDialog, Then)>,
    saving: Vec<JoinHandle<Result<String, String>>>,
}

impl Drop for Files {
    /// Quitting waits for what is being saved.
    fn drop(&mut self) {
        self.saving.drain(..).for_each(|saving| drop(saving.join()));
    }
}

impl Bench {
    /// Asks where to save a file, suggesting a name from the session's and `extension`.
    pub(super) fn ask_to_save(&mut self, title: &str, extension: &str, then: impl FnOnce(&mut Self, &Path) + 'static) {
        let stem = self
            .live
            .as_ref()
            .and_then(|live| Path::new(&live.scenario.name).file_stem())
            .map_or("capture".into(), |stem| stem.to_string_lossy());
        let mut dialog = FileDialog::new()
            .initial_directory(self.folder.clone())
            .title(title)
            .default_file_name(&format!("{stem}.{extension}"));
        dialog.save_file();
        self.files.dialog = Some((dialog, Box::new(then)));
    }

    pub(super) fn ask_to_open(&mut self) {
        let mut dialog = FileDialog::new().initial_directory(self.folder.clone()).title("Open");
        dialog.pick_file();
        self.files.dialog = Some((dialog, Box::new(|bench, path| bench.open(&path.to_string_lossy()))));
    }

    /// Opens a preset by its name, or a file.
    pub fn open(&mut self, name: &str) {
        match self.catalog.load(name) {
            Ok(scenario) => self.start(scenario, false),
            Err(error) => self.message = Some(Err(error.to_string())),
        }
    }

    /// Saves the selected range of frames, or else all of them.
    pub(super) fn ask_to_export(&mut self, format: Format) {
        // What is saved is what there was when the user asked.
        let mut capture = self.with_capture(Clone::clone);
        if let Some(range) = self.timeline.selection.clone().filter(|range| range.end - range.start > 1) {
            capture.profile = capture.profile.slice(range);
        }
        let frames = capture.profile.frames.len();
        if frames == 0 {
            return self.message = Some(Err("There are no frames to save yet".into()));
        }
        self.ask_to_save(&format!("Save {frames} frames"), format.extension(), move |bench, path| {
            bench.save(path, format!("{frames} frames"), move |path| Destination::new(path)?.save(&capture));
        });
    }

    pub(super) fn ask_to_save_preset(&mut self, scenario: &Scenario) {
        self.ask_to_save_text("the preset", "toml", scenario.to_toml());
    }

    pub(super) fn ask_to_save_text(&mut self, what: &'static str, extension: &'static str, text: String) {
        self.ask_to_save(&format!("Save {what}"), extension, move |bench, path| {
            bench.save(path, what.into(), move |path| {
                Output::ending_in(path, &[extension])?.0.write(|out| out.write_all(text.as_bytes()))
            });
        });
    }

    fn save(&mut self, path: &Path, what: String, write: impl FnOnce(&Path) -> Result<(), FileError> + Send + 'static) {
        let path = path.to_owned();
        self.message = Some(Ok(format!("Saving {what}…")));
        self.files.saving.push(std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            write(&path).map(|()| format!("Saved {what} to {}", path.display())).map_err(|error| error.to_string())
        }));
    }

    pub(super) fn update_files(&mut self) {
        let context = self.context.clone();
        if let Some((dialog, _)) = &mut self.files.dialog {
            dialog.update(&context);
            if let Some(path) = dialog.take_picked() {
                self.folder = path.parent().unwrap_or(&path).into();
                self.files.dialog.take().into_iter().for_each(|(_, then)| then(self, &path));
            }
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().and_then(|file| file.path.clone())) {
            self.open(&path.to_string_lossy());
        }
        for saving in self.files.saving.extract_if(.., |saving| saving.is_finished()) {
            self.message = Some(saving.join().unwrap_or_else(|_| Err("Saving failed unexpectedly".into())));
        }
        if !self.files.saving.is_empty() {
            context.request_repaint_after_secs(0.05);
        }
    }
}
