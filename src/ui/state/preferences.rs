//! What the window remembers from one start to the next, apart from its layout.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::profile::Thresholds;
use crate::window::Sound;

const STORAGE_KEY: &str = "preferences";
const RECENT_FILES: usize = 8;
const USUAL_EDITOR: &str = if cfg!(windows) {
    "code.cmd --goto {file}:{line}"
} else {
    "code --goto {file}:{line}"
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::ui) struct Preferences {
    /// The files that were last opened or saved, the latest first.
    pub(in crate::ui) recent_files: Vec<String>,
    pub(in crate::ui) shows_guide: bool,
    pub(in crate::ui) thresholds: Thresholds,
    pub(in crate::ui) volume: f32,
    pub(in crate::ui) is_muted: bool,
    /// The command that opens a line of source, with `{file}` and `{line}` in it.
    pub(in crate::ui) editor: String,
    /// Whether saving a source file of the game starts a build.
    pub(in crate::ui) rebuilds_on_save: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            recent_files: Vec::new(),
            shows_guide: true,
            thresholds: Thresholds::default(),
            volume: Sound::USUAL_VOLUME,
            is_muted: false,
            editor: USUAL_EDITOR.into(),
            rebuilds_on_save: true,
        }
    }
}

impl Preferences {
    pub(in crate::ui) fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        match storage {
            Some(storage) => eframe::get_value(storage, STORAGE_KEY).unwrap_or_default(),
            // A window with no storage is one for pictures, which needs no guide or sound.
            None => Self {
                shows_guide: false,
                is_muted: true,
                ..Self::default()
            },
        }
    }

    pub(in crate::ui) fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, STORAGE_KEY, self);
    }

    /// Puts a file at the top of the recent files.
    pub(in crate::ui) fn remember(&mut self, file: &Path) {
        let Ok(file) = std::path::absolute(file) else {
            return;
        };
        let file = file.to_string_lossy().into_owned();
        self.recent_files.retain(|known| *known != file);
        self.recent_files.insert(0, file);
        self.recent_files.truncate(RECENT_FILES);
    }

    pub(in crate::ui) fn audible_volume(&self) -> f32 {
        if self.is_muted { 0.0 } else { self.volume }
    }
}
