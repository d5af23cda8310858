//! Where the workbench waits for a program, and the secret that lets the program in.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

/// The environment variable that holds a [`LinkAddress`].
pub(crate) const VARIABLE: &str = "FRAMELAB_LINK";

/// It is written as `PORT-SECRET-SECRET`. There is no host in it, so a link cannot leave the machine.
#[derive(Clone, Copy)]
pub(crate) struct LinkAddress {
    pub(crate) port: u16,
    /// What the program says to be let in.
    pub(crate) game_secret: u128,
    /// What the workbench answers, so that whoever has the port after it cannot steer the program.
    pub(crate) viewer_secret: u128,
}

impl LinkAddress {
    pub(crate) fn socket(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }
}

impl fmt::Display for LinkAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}-{:032x}-{:032x}",
            self.port, self.game_secret, self.viewer_secret
        )
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{VARIABLE} does not hold what framelab shows in its Program panel")]
pub(crate) struct NotAnAddress;

impl FromStr for LinkAddress {
    type Err = NotAnAddress;

    fn from_str(text: &str) -> Result<Self, NotAnAddress> {
        let parts: Vec<&str> = text.trim().split('-').collect();
        let [port, game_secret, viewer_secret] = parts[..] else {
            return Err(NotAnAddress);
        };
        let secret = |digits| u128::from_str_radix(digits, 16).map_err(|_| NotAnAddress);
        Ok(Self {
            port: port.parse().map_err(|_| NotAnAddress)?,
            game_secret: secret(game_secret)?,
            viewer_secret: secret(viewer_secret)?,
        })
    }
}
