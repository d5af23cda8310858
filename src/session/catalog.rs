use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use strum::VariantArray;

use super::{LoadError, Scenario, preset};
use crate::capture::{Capture, Format, read_text};
use crate::engine::{Game, GameKind};
use crate::spelling::{same_name, suggestion};

static PRESETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// The games and presets that a workbench knows.
#[derive(Clone, Default)]
pub struct Catalog {
    games: Vec<Arc<GameKind>>,
    /// Each name with its TOML.
    presets: Vec<(String, &'static str)>,
}

impl Catalog {
    /// The built-in games and their presets.
    pub fn built_in() -> Self {
        let preset = |file: &'static include_dir::File<'_>| {
            Some((
                file.path().file_stem()?.to_str()?.to_owned(),
                file.contents_utf8()?,
            ))
        };
        Self {
            games: crate::games::ALL
                .iter()
                .map(|kind| Arc::new(kind()))
                .collect(),
            presets: PRESETS.files().filter_map(preset).collect(),
        }
    }

    /// With one more game, which is also a preset of its own name.
    #[must_use]
    pub fn game<G: Game>(mut self) -> Self {
        self.games.push(Arc::new(GameKind::of::<G>()));
        self
    }

    /// With one more preset, given as TOML.
    #[must_use]
    pub fn preset(mut self, name: &str, toml: &'static str) -> Self {
        self.presets.push((name.into(), toml));
        self
    }

    /// Its games; the first is the default.
    pub fn games(&self) -> &[Arc<GameKind>] {
        &self.games
    }

    /// The names of its presets, those of its games first.
    pub fn preset_names(&self) -> Vec<&str> {
        let names = self
            .games
            .iter()
            .map(|game| game.name)
            .chain(self.presets.iter().map(|(name, _)| name.as_str()));
        names
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// The capture in the file `name`, unless that names a preset.
    pub fn capture_at(&self, name: &str) -> Result<Option<Capture>, LoadError> {
        let (path, is_preset) = (
            Path::new(name),
            self.preset_names()
                .iter()
                .any(|preset| same_name(preset, name)),
        );
        let is_named_so = Format::VARIANTS.iter().any(|format| {
            path.extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case(format.names().0))
        });
        Ok((!is_preset && (is_named_so || Capture::is_at(path)))
            .then(|| Capture::open(path))
            .transpose()?)
    }

    /// The scenario that runs a capture again.
    pub fn recorded(&self, name: &str, capture: &Capture) -> Result<Scenario, LoadError> {
        let run = capture
            .run
            .as_ref()
            .ok_or("it holds timings, and no game to run again".to_owned());
        let scenario = run.and_then(|run| {
            Scenario::recorded(
                self.find_game(&run.game)?,
                run,
                Path::new(name).parent().unwrap_or(Path::new(".")),
            )
        });
        let scenario = scenario.map_err(|cause| LoadError::Invalid(format!("{name}: {cause}")))?;
        Ok(Scenario {
            name: name.into(),
            ..scenario
        })
    }

    /// A preset, by its name or the path of its TOML file, or a recording.
    pub fn load(&self, preset: &str) -> Result<Scenario, LoadError> {
        let path = Path::new(preset);
        if let Some((name, text)) = self
            .presets
            .iter()
            .find(|(name, _)| same_name(name, preset))
        {
            preset::parse(self, name, text)
        } else if let Ok(kind) = self.find_game(preset) {
            Ok(Scenario::of(kind))
        } else if let Some(capture) = self.capture_at(preset)? {
            self.recorded(preset, &capture)
        } else if path.is_file() || path.extension().is_some() || path.components().count() > 1 {
            preset::parse(self, preset, &read_text(path, preset::MAX_BYTES)?)
        } else {
            Err(LoadError::Invalid(format!(
                "unknown preset `{preset}`; {}",
                suggestion(preset, self.preset_names())
            )))
        }
    }

    pub(super) fn find_game(&self, name: &str) -> Result<Arc<GameKind>, String> {
        let found = self
            .games
            .iter()
            .find(|game| same_name(game.name, name))
            .cloned();
        found.ok_or_else(|| {
            format!(
                "unknown game `{name}`; {}",
                suggestion(name, self.games.iter().map(|game| game.name))
            )
        })
    }
}
