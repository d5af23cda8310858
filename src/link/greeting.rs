//! How a link begins. The greeting and its answer are the same in every version, so that two
//! versions can tell that they differ.

use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use super::framing::Message;
use super::{Assignment, LinkAddress, LinkError, VERSION, receive, send};

#[derive(Serialize, Deserialize)]
struct Greeting {
    game_secret: u128,
    version: u32,
}

impl Message for Greeting {
    const MAX_BYTES: usize = 64;
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Refused(Refusal),
    Welcome {
        viewer_secret: u128,
        /// What the knobs are to be from their first use.
        settings: Vec<Assignment>,
    },
}

impl Message for Answer {
    const MAX_BYTES: usize = 1 << 20;
}

/// Why the workbench does not take a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the secret is wrong, as it is in a variable from an earlier framelab")]
    WrongSecret,
    #[error(
        "the program speaks version {game} of the link and framelab version {viewer}; \
         build both from the same release"
    )]
    OtherVersion { game: u32, viewer: u32 },
    #[error("another program is already linked")]
    Taken,
}

/// Why a program is not linked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum GreetingError {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("what answers at that port is not the framelab that made the variable")]
    Stranger,
}

/// The program's part. It returns the settings to start with.
pub(crate) fn greet(
    stream: &mut (impl Read + Write),
    address: &LinkAddress,
) -> Result<Vec<Assignment>, GreetingError> {
    let greeting = Greeting {
        game_secret: address.game_secret,
        version: VERSION,
    };
    send(stream, &greeting)?;
    match receive(stream)? {
        Answer::Refused(refusal) => Err(refusal.into()),
        Answer::Welcome { viewer_secret, .. } if viewer_secret != address.viewer_secret => {
            Err(GreetingError::Stranger)
        }
        Answer::Welcome { settings, .. } => Ok(settings),
    }
}

/// Reads a program's greeting, and says whether it may link.
#[cfg(feature = "workbench")]
pub(crate) fn admit(stream: &mut impl Read, address: &LinkAddress) -> Result<(), Refusal> {
    let greeting: Greeting = receive(stream).map_err(|_| Refusal::WrongSecret)?;
    if greeting.game_secret != address.game_secret {
        return Err(Refusal::WrongSecret);
    }
    if greeting.version != VERSION {
        return Err(Refusal::OtherVersion {
            game: greeting.version,
            viewer: VERSION,
        });
    }
    Ok(())
}

#[cfg(feature = "workbench")]
pub(crate) fn welcome(
    stream: &mut impl Write,
    address: &LinkAddress,
    settings: Vec<Assignment>,
) -> Result<(), LinkError> {
    let answer = Answer::Welcome {
        viewer_secret: address.viewer_secret,
        settings,
    };
    send(stream, &answer)
}

#[cfg(feature = "workbench")]
pub(crate) fn turn_away(stream: &mut impl Write, refusal: Refusal) {
    // A program that has already gone needs no reason.
    let _ = send(stream, &Answer::Refused(refusal));
}
