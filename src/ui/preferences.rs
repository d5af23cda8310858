use serde::{Deserialize, Serialize};

use crate::profile::Thresholds;

const STORAGE_KEY: &str = "preferences";
const RECENT_FILES: usize = 8;

/// What the window remembers from one start to the next, apart from its layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    /// The latest first.
    pub recent_files: Vec<String>,
    pub shows_guide: bool,
    pub thresholds: Thresholds,
    pub volume: f32,
    pub is_muted: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            recent_files: Vec::new(),
            shows_guide: true,
            thresholds: Thresholds::default(),
            volume: 0.5,
            is_muted: false,
        }
    }
}

impl Preferences {
    /// A window with no storage is one for tests and pictures, which needs no guide or sound.
    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        let offscreen = Self {
            shows_guide: false,
            is_muted: true,
            ..Self::default()
        };
        storage.map_or(offscreen, |storage| {
            eframe::get_value(storage, STORAGE_KEY).unwrap_or_default()
        })
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, STORAGE_KEY, self);
    }

    pub fn remember(&mut self, file: &std::path::Path) {
        let Ok(file) = std::path::absolute(file).map(|path| path.to_string_lossy().into_owned())
        else {
            return;
        };
        self.recent_files.retain(|known| *known != file);
        self.recent_files.insert(0, file);
        self.recent_files.truncate(RECENT_FILES);
    }
}
