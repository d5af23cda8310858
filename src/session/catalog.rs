//! The games and presets that a workbench knows, and loading a scenario by its name.

use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use indexmap::IndexSet;
#[cfg(feature = "workbench")]
use strum::VariantArray;

use super::{LoadError, Scenario, preset};
#[cfg(feature = "workbench")]
use crate::capture::{Capture, Format};
use crate::engine::{Game, GameKind};
use crate::spelling::{same_name, suggestion};
use crate::store::read_text;

static PRESETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// The games and presets that a workbench knows.
#[derive(Clone, Default)]
pub struct Catalog {
    games: Vec<Arc<GameKind>>,
    presets: Vec<NamedPreset>,
}

/// A preset that is part of the program, and not a file.
#[derive(Clone)]
struct NamedPreset {
    name: String,
    toml: &'static str,
}

impl NamedPreset {
    /// The preset in an embedded file, which is named after that file.
    fn from_file(file: &'static include_dir::File<'_>) -> Option<Self> {
        Some(Self {
            name: file.path().file_stem()?.to_str()?.to_owned(),
            toml: file.contents_utf8()?,
        })
    }
}

impl Catalog {
    /// The preset that shows what the workbench is for.
    #[cfg(feature = "workbench")]
    pub(crate) const DEMO: &str = "demo";
    /// The built-in games and their presets.
    pub fn built_in() -> Self {
        let games = crate::games::ALL.iter().map(|kind| Arc::new(kind()));
        Self {
            games: games.collect(),
            presets: PRESETS.files().filter_map(NamedPreset::from_file).collect(),
        }
    }

    /// Adds a game, which is also a preset of its own name.
    #[must_use]
    pub fn game<G: Game>(mut self) -> Self {
        self.games.push(Arc::new(GameKind::of::<G>()));
        self
    }

    /// Adds a preset, given as TOML.
    #[must_use]
    pub fn preset(mut self, name: &str, toml: &'static str) -> Self {
        self.presets.push(NamedPreset {
            name: name.into(),
            toml,
        });
        self
    }

    /// The catalog's games; the first is the default.
    pub fn games(&self) -> &[Arc<GameKind>] {
        &self.games
    }

    /// The preset that the window opens when it is given none: the demo, if that is of the first
    /// game, and otherwise that game.
    #[cfg(feature = "workbench")]
    pub(crate) fn opening_preset(&self) -> Option<&str> {
        let first_game = self.games.first()?.name;
        // Without such a preset, `load` would look for a file of that name.
        let has_demo = self.find_preset(Self::DEMO).is_some();
        if has_demo
            && self
                .load(Self::DEMO)
                .is_ok_and(|demo| demo.kind.name == first_game)
        {
            return Some(Self::DEMO);
        }
        Some(first_game)
    }

    /// The name of every preset, beginning with those of the games.
    pub fn preset_names(&self) -> Vec<&str> {
        let games = self.games.iter().map(|game| game.name);
        let presets = self.presets.iter().map(|preset| preset.name.as_str());
        let unique: IndexSet<&str> = games.chain(presets).collect();
        unique.into_iter().collect()
    }

    /// The capture in the file `name`, or `None` if `name` is a preset or is not a capture.
    #[cfg(feature = "workbench")]
    pub(crate) fn capture_at(&self, name: &str) -> Result<Option<Capture>, LoadError> {
        let presets = self.preset_names();
        if presets.iter().any(|preset| same_name(preset, name)) {
            return Ok(None);
        }

        let path = Path::new(name);
        if has_capture_extension(path) || Capture::is_at(path) {
            Ok(Some(Capture::open(path)?))
        } else {
            Ok(None)
        }
    }

    /// The scenario that runs a capture again, or why there is none. `name` is the path of the
    /// capture's file.
    #[cfg(feature = "workbench")]
    pub(crate) fn recorded(&self, name: &str, capture: &Capture) -> Result<Scenario, String> {
        let Some(run) = &capture.run else {
            return Err("it holds timings, and no game to run again".into());
        };
        self.of_run(name, run)
    }

    /// The scenario that repeats `run`. `name` is that of its file or its preset.
    #[cfg(feature = "workbench")]
    pub(crate) fn of_run(&self, name: &str, run: &crate::capture::Run) -> Result<Scenario, String> {
        let kind = self.find_game(&run.game)?;
        let folder = Path::new(name).parent().unwrap_or(Path::new("."));
        let scenario = Scenario::recorded(kind, run, folder)?;
        Ok(Scenario {
            name: name.into(),
            ..scenario
        })
    }

    /// Loads a preset, by its name or the path of its TOML file, or a recording.
    pub fn load(&self, preset: &str) -> Result<Scenario, LoadError> {
        if let Some(named) = self.find_preset(preset) {
            return preset::parse(self, &named.name, named.toml);
        }
        if let Ok(kind) = self.find_game(preset) {
            return Ok(Scenario::of(kind));
        }
        #[cfg(feature = "workbench")]
        if let Some(capture) = self.capture_at(preset)? {
            return self
                .recorded(preset, &capture)
                .map_err(|cause| LoadError::in_file(preset, &cause));
        }

        let path = Path::new(preset);
        let is_meant_as_file =
            path.is_file() || path.extension().is_some() || path.components().count() > 1;
        if is_meant_as_file {
            let text = read_text(path, preset::MAX_BYTES)?;
            return preset::parse(self, preset, &text);
        }

        let hint = suggestion(preset, self.preset_names());
        let message = format!("unknown preset `{preset}`; {hint}");
        Err(LoadError::Invalid(message))
    }

    fn find_preset(&self, name: &str) -> Option<&NamedPreset> {
        self.presets
            .iter()
            .find(|preset| same_name(&preset.name, name))
    }

    /// The game called `name`, in any letter case.
    pub(super) fn find_game(&self, name: &str) -> Result<Arc<GameKind>, String> {
        if let Some(game) = self.games.iter().find(|game| same_name(game.name, name)) {
            return Ok(Arc::clone(game));
        }
        let hint = suggestion(name, self.games.iter().map(|game| game.name));
        Err(format!("unknown game `{name}`; {hint}"))
    }
}

/// Whether `path` ends as the files of some capture format do.
#[cfg(feature = "workbench")]
fn has_capture_extension(path: &Path) -> bool {
    let Some(extension) = path.extension() else {
        return false;
    };
    Format::VARIANTS.iter().any(|format| {
        let format_extension = format.extension();
        extension.eq_ignore_ascii_case(format_extension)
    })
}
