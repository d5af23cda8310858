//! What the user can open, and the target that shows each.

use super::connection::{Connection, Listener};
use super::file::CaptureFile;
use super::hosted::{HostedGame, StartMode};
use super::linked::{Launch, LinkedProgram};
use super::puffin_http::{Address, PuffinHttp};
use crate::capture::Capture;
use crate::session::{Catalog, LoadError, Scenario};

/// Something that has been read and checked, and is ready to be shown.
pub(crate) enum Source {
    /// A game, from its start.
    Game(Scenario),
    /// A capture of a game that this program has, and the scenario that runs it again.
    Recording {
        scenario: Scenario,
        capture: Box<Capture>,
    },
    /// Any other capture.
    File {
        name: String,
        capture: Box<Capture>,
        why_no_game: String,
    },
    /// The program that serves puffin_http at an address.
    PuffinHttp(Address),
    /// A program that is to link.
    Program(Launch),
}

impl Source {
    /// Reads a preset by its name, or any file that the window can open.
    pub(crate) fn read(catalog: &Catalog, name: &str) -> Result<Self, LoadError> {
        let Some(capture) = catalog.capture_at(name)? else {
            return catalog.load(name).map(Self::Game);
        };
        let capture = Box::new(capture);
        Ok(match catalog.recorded(name, &capture) {
            Ok(scenario) => Self::Recording { scenario, capture },
            Err(why_no_game) => Self::File {
                name: name.into(),
                capture,
                why_no_game,
            },
        })
    }

    /// The game that it would run, if any.
    pub(crate) fn scenario(&self) -> Option<&Scenario> {
        match self {
            Self::Game(scenario) | Self::Recording { scenario, .. } => Some(scenario),
            Self::File { .. } | Self::PuffinHttp(_) | Self::Program(_) => None,
        }
    }

    /// Starts the target. Only a game heeds `mode`: a recording always opens paused.
    pub(crate) fn connect(self, mode: StartMode, listener: Listener) -> Connection {
        match self {
            Self::Game(scenario) => {
                Connection::open(listener, |sink| HostedGame::start(scenario, mode, sink))
            }
            Self::Recording { scenario, capture } => Connection::open(listener, |sink| {
                HostedGame::replay(scenario, *capture, sink)
            }),
            Self::File {
                name,
                capture,
                why_no_game,
            } => Connection::open(listener, |sink| {
                CaptureFile::open(name, *capture, why_no_game, sink)
            }),
            Self::Program(launch) => {
                Connection::open(listener, |sink| LinkedProgram::start(launch, sink))
            }
            Self::PuffinHttp(address) => {
                let budget_bytes = listener.frame_budget_bytes;
                Connection::open(listener, |sink| {
                    PuffinHttp::attach(address, budget_bytes, sink)
                })
            }
        }
    }
}
