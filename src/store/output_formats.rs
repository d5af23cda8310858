//! Outputs whose format the user picks by the file's name.

use std::io;
use std::path::Path;

use super::{FileError, Output};
use crate::spelling::suggestion;

impl Output {
    /// Checks that the name of `path` ends in one of `extensions` and that it can be written. Also
    /// returns the position of that extension.
    pub(crate) fn ending_in(path: &Path, extensions: &[&str]) -> Result<(Self, usize), FileError> {
        let extension = pick_extension(path, extensions)?;
        Ok((Self::new(path)?, extension))
    }

    /// Writes an image as PNG.
    pub(crate) fn write_png(&self, image: &image::RgbaImage) -> Result<(), FileError> {
        self.write(|out| {
            let encoder = image::codecs::png::PngEncoder::new(out);
            image.write_with_encoder(encoder).map_err(io::Error::other)
        })
    }
}

/// The position of the longest of `extensions` that `path` ends in.
fn pick_extension(path: &Path, extensions: &[&str]) -> Result<usize, FileError> {
    let name = path.to_string_lossy().to_lowercase();
    let endings: Vec<String> = extensions
        .iter()
        .map(|extension| format!(".{extension}"))
        .collect();
    let longest = (0..endings.len())
        .filter(|&index| name.ends_with(&endings[index]))
        .max_by_key(|&index| endings[index].len());
    if let Some(index) = longest {
        return Ok(index);
    }

    let typed = path.extension().unwrap_or_default().to_string_lossy();
    let hint = suggestion(&typed, endings);
    Err(FileError::new(
        path,
        format!("its extension picks the format; {hint}"),
    ))
}
