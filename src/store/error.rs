//! The error of every operation on a file.

use std::path::{Path, PathBuf};

/// A file could not be read, understood or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl ToString) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}
