//! A message on the socket: its length in four bytes, and then its postcard encoding.

use std::io::{self, ErrorKind, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Something that travels over a link.
pub(crate) trait Message: Serialize + DeserializeOwned {
    /// The largest encoding that is sent or read.
    const MAX_BYTES: usize;
}

/// Why a message could not be sent or read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LinkError {
    #[error("the other end closed the link")]
    Closed,
    #[error("a message of {bytes} bytes is over the limit of {limit_bytes}")]
    TooLarge { bytes: usize, limit_bytes: usize },
    #[error("a message is damaged: {0}")]
    Damaged(String),
    #[error("{0}")]
    Io(io::Error),
}

impl From<io::Error> for LinkError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof
            | ErrorKind::BrokenPipe
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted => Self::Closed,
            _ => Self::Io(error),
        }
    }
}

impl From<postcard::Error> for LinkError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

fn check_size<M: Message>(bytes: usize) -> Result<(), LinkError> {
    if bytes > M::MAX_BYTES {
        return Err(LinkError::TooLarge {
            bytes,
            limit_bytes: M::MAX_BYTES,
        });
    }
    Ok(())
}

/// Sends one message. One that is too large is not begun, so the link can go on.
pub(crate) fn send<M: Message>(out: &mut impl Write, message: &M) -> Result<(), LinkError> {
    const LENGTH_BYTES: usize = size_of::<u32>();

    let mut bytes = postcard::to_extend(message, vec![0; LENGTH_BYTES])?;
    let length = bytes.len() - LENGTH_BYTES;
    check_size::<M>(length)?;
    bytes[..LENGTH_BYTES].copy_from_slice(&(length as u32).to_le_bytes());
    Ok(out.write_all(&bytes)?)
}

/// Waits for one message.
pub(crate) fn receive<M: Message>(input: &mut impl Read) -> Result<M, LinkError> {
    let mut length_bytes = [0; size_of::<u32>()];
    input.read_exact(&mut length_bytes)?;
    let length = u32::from_le_bytes(length_bytes) as usize;
    check_size::<M>(length)?;

    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes)?;
    Ok(postcard::from_bytes(&bytes)?)
}
