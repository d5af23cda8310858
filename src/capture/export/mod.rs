//! The formats that a capture can be saved as.

mod chrome;
mod csv;
mod folded;
mod html;
mod puffin;
mod speedscope;

use std::path::Path;

use strum::VariantArray;

pub(super) use self::chrome::{FRAME_CATEGORY, MAIN_THREAD_METADATA};
pub(crate) use self::puffin::PuffinEncoder;
pub(super) use self::puffin::StoredScope;
pub(super) use self::speedscope::SpeedscopeExtras;
use super::{Capture, CaptureWriter, FileError, Output, native};
use crate::profile::Profile;

/// A kind of file that a capture can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Format {
    /// framelab's own format, which holds everything and replays.
    Framelab,
    /// puffin's own format, for puffin_viewer.
    Puffin,
    /// A Chrome trace, for Perfetto and Chrome DevTools.
    Chrome,
    /// Scopes and samples, for speedscope.
    Speedscope,
    /// Samples as a line for each stack, for flame graph tools.
    Folded,
    /// A table with a row for each frame, call, counter and marker.
    Csv,
    /// A report to attach to a bug.
    Html,
}

impl Format {
    /// How the names of this format's files end.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Framelab => "framelab",
            Self::Puffin => "puffin",
            Self::Chrome => "json",
            Self::Speedscope => "speedscope.json",
            Self::Folded => "folded",
            Self::Csv => "csv",
            Self::Html => "html",
        }
    }

    /// What the format is called in menus.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Framelab => "framelab capture",
            Self::Puffin => "puffin capture",
            Self::Chrome => "Chrome trace",
            Self::Speedscope => "speedscope profile",
            Self::Folded => "folded stacks",
            Self::Csv => "CSV",
            Self::Html => "HTML report",
        }
    }

    /// How many of a profile's frames a file of this format holds. puffin has none without scopes.
    pub(crate) fn frames_held(self, profile: &Profile) -> usize {
        let frames = &profile.frames;
        if self == Self::Puffin {
            frames
                .iter()
                .filter(|frame| !frame.spans.is_empty())
                .count()
        } else {
            frames.len()
        }
    }

    /// Whether a file of this format holds samples, or what they add up to.
    pub(crate) fn has_samples(self) -> bool {
        matches!(
            self,
            Self::Framelab | Self::Speedscope | Self::Folded | Self::Html
        )
    }

    /// Whether a file of this format holds the pictures of spikes.
    pub(crate) fn has_pictures(self) -> bool {
        matches!(self, Self::Framelab | Self::Html)
    }
}

/// A file that a capture can be saved to, checked before the work that makes the capture.
#[derive(Debug)]
pub struct Destination {
    output: Output,
    /// The format that the file's extension picked.
    pub format: Format,
}

impl Destination {
    /// Checks that the name picks a format and that the file can be written.
    pub fn new(path: &Path) -> Result<Self, FileError> {
        let mut extensions = Vec::new();
        for format in Format::VARIANTS {
            let extension = format.extension();
            extensions.push(extension);
        }
        let (output, index) = Output::ending_in(path, &extensions)?;
        Ok(Self {
            output,
            format: Format::VARIANTS[index],
        })
    }

    /// Writes the whole capture, or leaves the file as it was.
    pub fn save(&self, capture: &Capture) -> Result<(), FileError> {
        self.output.write(|out| {
            match self.format {
                Format::Framelab => native::write(capture, out)?,
                Format::Puffin => puffin::write(&capture.profile, out)?,
                Format::Chrome => chrome::write(&capture.profile, out)?,
                Format::Speedscope => speedscope::write(&capture.profile, out)?,
                Format::Folded => folded::write(&capture.profile, out)?,
                Format::Csv => csv::write(&capture.profile, out)?,
                Format::Html => html::write(capture, out)?,
            }
            match capture.profile.damage() {
                Some(damage) => Err(std::io::Error::other(damage)),
                None => Ok(()),
            }
        })
    }

    /// A way to write a capture while it grows, which only our own format has.
    pub(crate) fn writer(&self) -> Option<CaptureWriter> {
        match self.format {
            Format::Framelab => Some(CaptureWriter::new(self.output.clone())),
            _ => None,
        }
    }
}
