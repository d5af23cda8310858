//! Recording another program in flat memory, whatever is to become of its frames.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;

use crate::capture::{Capture, CaptureWriter, Destination};

/// A `.framelab` file that takes frames as they come. It is the user's own if they asked for that
/// format, and otherwise a temporary one.
pub(super) struct Spool {
    pub writer: CaptureWriter,
    path: PathBuf,
    /// The file that the user asked for, if it is in another format.
    converted: Option<Destination>,
    temporary_folder: Option<TempDir>,
}

impl Spool {
    pub(super) fn new(out: Option<&Path>) -> anyhow::Result<Self> {
        let destination = out.map(Destination::new).transpose()?;
        if let Some(path) = out
            && let Some(writer) = destination.as_ref().and_then(Destination::writer)
        {
            return Ok(Self {
                writer,
                path: path.into(),
                converted: None,
                temporary_folder: None,
            });
        }

        let folder =
            tempfile::tempdir().context("cannot make a temporary folder for the frames")?;
        let in_folder = Self::new(Some(&folder.path().join("frames.framelab")))?;
        Ok(Self {
            converted: destination,
            temporary_folder: Some(folder),
            ..in_folder
        })
    }

    /// Writes the last frames, saves what the user asked for, and returns the whole capture.
    pub(super) fn finish(self, last: &Capture) -> anyhow::Result<Capture> {
        if self.writer.finish(last)? == 0 {
            return Ok(last.clone());
        }
        let converted = Capture::open(&self.path).and_then(|capture| {
            if let Some(destination) = &self.converted {
                destination.save(&capture)?;
            }
            Ok(capture)
        });
        match (converted, self.temporary_folder) {
            (Ok(capture), _) => Ok(capture),
            (Err(error), None) => Err(error.into()),
            (Err(error), Some(folder)) => {
                _ = folder.keep();
                anyhow::bail!("{error}; the frames are kept in {}", self.path.display())
            }
        }
    }
}
