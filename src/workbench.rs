//! The entry point of a program that is built on framelab.

use std::process::ExitCode;

use crate::engine::Game;
use crate::format::printable;
use crate::session::{Catalog, LoadError};

/// The exit status for input that cannot be used, as every command has it.
const BAD_INPUT: u8 = 2;

/// The window and every command, for a set of games.
#[derive(Default)]
#[must_use]
pub struct Workbench {
    catalog: Catalog,
}

/// Why a shipped game could not be played.
#[derive(Debug, thiserror::Error)]
enum PlayError {
    #[error("there is no game to play")]
    NoGame,
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("the window could not be opened ({0})")]
    Window(#[from] eframe::Error),
}

impl Workbench {
    /// A workbench with no games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A workbench with the built-in games and presets.
    pub fn built_in() -> Self {
        Self {
            catalog: Catalog::built_in(),
        }
    }

    /// Adds a game. The first is what the window opens with.
    pub fn game<G: Game>(self) -> Self {
        Self {
            catalog: self.catalog.game::<G>(),
        }
    }

    /// Adds a preset, given as TOML.
    pub fn preset(self, name: &str, toml: &'static str) -> Self {
        Self {
            catalog: self.catalog.preset(name, toml),
        }
    }

    /// Does what the program's arguments ask.
    #[cfg(feature = "workbench")]
    pub fn run(self) -> ExitCode {
        crate::cli::run(&self.catalog)
    }

    /// Ships the first game: it plays in a plain window, with its optimiser on and no inspectors.
    /// This needs only the `player` feature.
    pub fn play(self) -> ExitCode {
        match self.play_first_game() {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {}", printable(&error.to_string()));
                ExitCode::from(BAD_INPUT)
            }
        }
    }

    fn play_first_game(&self) -> Result<(), PlayError> {
        let game = self.catalog.games().first().ok_or(PlayError::NoGame)?;
        let mut scenario = self.catalog.load(game.name)?;
        if scenario.settings.get("optimiser") == Some(&"off".into()) {
            scenario.pin("optimiser", &"predictive".into());
        }
        Ok(crate::window::play(scenario)?)
    }
}
