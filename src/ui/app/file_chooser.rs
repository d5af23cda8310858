//! The dialog in which the user picks a file.

use std::path::{Path, PathBuf};

use egui_file_dialog::{DialogState, FileDialog};

/// At most one file dialog, with the purpose `P` that its file is wanted for.
pub(super) struct FileChooser<P> {
    open: Option<(FileDialog, P)>,
}

impl<P> Default for FileChooser<P> {
    fn default() -> Self {
        Self { open: None }
    }
}

impl<P> FileChooser<P> {
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn ask_to_read(&mut self, title: &str, folder: &Path, purpose: P) {
        let mut dialog = new_dialog(title, folder);
        dialog.pick_file();
        self.open = Some((dialog, purpose));
    }

    pub(super) fn ask_to_write(&mut self, title: &str, folder: &Path, file_name: &str, purpose: P) {
        let mut dialog = new_dialog(title, folder).default_file_name(file_name);
        dialog.save_file();
        self.open = Some((dialog, purpose));
    }

    /// Shows the dialog if there is one. Returns the file and its purpose once one is picked.
    pub(super) fn show(&mut self, context: &egui::Context) -> Option<(PathBuf, P)> {
        let (dialog, _) = self.open.as_mut()?;
        dialog.update(context);
        if let Some(path) = dialog.take_picked() {
            let (_, purpose) = self.open.take()?;
            return Some((path, purpose));
        }
        let is_escaped = context.input(|input| input.key_pressed(egui::Key::Escape));
        if *dialog.state() != DialogState::Open || is_escaped {
            self.open = None;
        }
        None
    }
}

fn new_dialog(title: &str, folder: &Path) -> FileDialog {
    FileDialog::new()
        .initial_directory(folder.to_owned())
        .title(title)
        .anchor(egui::Align2::CENTER_CENTER, [0.0; 2])
}
