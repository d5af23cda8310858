//! Reading whole files, up to a limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytesize::ByteSize;

use super::FileError;

/// Reads all of a file of at most `limit_bytes`.
pub(crate) fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    read_within(path, limit_bytes)
        .map_err(|error| FileError::new(path, format!("cannot read it: {error}")))
}

/// Reads a text file of at most `limit_bytes`: UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn read_text(path: &Path, limit_bytes: u64) -> Result<String, FileError> {
    let bytes = read_bytes(path, limit_bytes)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}

fn read_within(path: &Path, limit_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::other(format!(
            "it is larger than the limit of {}",
            ByteSize(limit_bytes)
        ))
    };

    let file = File::open(path)?;
    let size_bytes = file.metadata()?.len();
    if size_bytes > limit_bytes {
        return Err(too_large());
    }

    // A pipe, a device or a growing file holds more than its size says.
    let mut bytes = Vec::with_capacity(size_bytes as usize + 1);
    file.take(limit_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit_bytes {
        return Err(too_large());
    }
    Ok(bytes)
}
