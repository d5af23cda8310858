//! Captures: what one holds, and the files that it is saved as.

mod chrome_export;
mod file;
mod puffin_export;
mod report;
mod run;

use std::path::Path;

use crate::profile::Profile;
pub use file::{FileError, Output, read_text};
pub use puffin_export::PuffinEncoder;
pub use report::Report;
pub use run::{Author, Entry, Event, Outcome, PoolReport, Run};

/// Timings, and where they come from one of our games, all that it takes to run it again.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    /// The timings.
    pub profile: Profile,
    /// The run behind them.
    pub run: Option<Run>,
}

/// A kind of file that a capture can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Format {
    /// puffin's own, for puffin_viewer.
    Puffin,
    /// For Perfetto and Chrome DevTools.
    Chrome,
}

impl Format {
    /// What a capture is saved as when nobody says.
    pub const DEFAULT: Self = <Self as strum::VariantArray>::VARIANTS[0];

    /// How its files' names end.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Puffin => "puffin",
            Self::Chrome => "json",
        }
    }

    /// What it is called in menus.
    pub fn label(self) -> &'static str {
        match self {
            Self::Puffin => "puffin capture",
            Self::Chrome => "Chrome trace",
        }
    }
}

impl Capture {
    /// Says that the run goes another way after `tick`. Later frames keep their timings, but
    /// the game can no longer be taken back to them.
    pub(crate) fn abandon_after(&mut self, tick: u64) {
        for frame in
            self.profile.frames.iter_mut().filter(|frame| frame.ticks.as_ref().is_some_and(|ticks| ticks.end > tick))
        {
            std::sync::Arc::make_mut(frame).ticks = None;
        }
        if let Some(run) = &mut self.run {
            run.hashes.retain(|(hashed, _)| *hashed <= tick);
        }
    }
}

/// A file that a capture can be saved to, checked before the work that makes the capture.
#[derive(Debug)]
pub struct Destination {
    output: Output,
    format: Format,
}

impl Destination {
    /// Checks that the name picks a format and that the file can be written.
    pub fn new(path: &Path) -> Result<Self, FileError> {
        let formats = <Format as strum::VariantArray>::VARIANTS;
        let (output, index) =
            Output::ending_in(path, &formats.iter().map(|format| format.extension()).collect::<Vec<_>>())?;
        Ok(Self { output, format: formats[index] })
    }

    /// Writes the whole capture, or leaves the file as it was.
    pub fn save(&self, capture: &Capture) -> Result<(), FileError> {
        self.output.write(|out| match self.format {
            Format::Puffin => puffin_export::write(&capture.profile, out),
            Format::Chrome => chrome_export::write(&capture.profile, out),
        })
    }
}
