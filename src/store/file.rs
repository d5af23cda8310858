//! Files are written whole or not at all, and text is read as people save it.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use tempfile::NamedTempFile;

use crate::spelling::suggestion;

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

/// A file that is about to be written. Making one shows that it can be, before any long
/// work; an existing file stays as it is until the new one is complete.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks that `path` can be written.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, FileError> {
        let output = Self { path: path.into() };
        let target = output.target().map_err(|error| output.error(&error))?;
        check_replaceable(&target)
            .and_then(|()| draft_beside(&target))
            .map_err(|error| output.error(&error))?;
        Ok(output)
    }

    /// As [`new`](Self::new), for a file whose name must end in one of `extensions`; also
    /// returns which.
    pub fn ending_in(path: &Path, extensions: &[&str]) -> Result<(Self, usize), FileError> {
        let extension = pick_extension(path, extensions)?;
        Ok((Self::new(path)?, extension))
    }

    /// Where it goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a draft beside the file, and then puts it in the file's place. If only that last
    /// step fails, the draft is kept under another name, which the error gives.
    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        self.write_and_keep_open(write).map(drop)
    }

    /// Writes an image as PNG.
    #[cfg(feature = "workbench")]
    pub fn write_png(&self, image: &image::RgbaImage) -> Result<(), FileError> {
        self.write(|out| {
            image
                .write_with_encoder(image::codecs::png::PngEncoder::new(out))
                .map_err(io::Error::other)
        })
    }

    pub(crate) fn write_and_keep_open(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<File, FileError> {
        let attempt = || {
            let target = self.target()?;
            let mut draft = draft_beside(&target)?;
            let mut buffered = BufWriter::new(draft.as_file_mut());
            write(&mut buffered)?;
            buffered.into_inner()?.sync_all()?;
            if let Err(error) = check_replaceable(&target) {
                return Err(keep_aside(draft, &target, &error));
            }
            draft
                .persist(&target)
                .map_err(|failed| keep_aside(failed.file, &target, &failed.error))
        };
        attempt().map_err(|error| self.error(&error))
    }

    /// The file that is to be replaced: a link is written through.
    fn target(&self) -> io::Result<PathBuf> {
        self.path
            .canonicalize()
            .or_else(|_| std::path::absolute(&self.path))
    }

    pub(crate) fn error(&self, error: &io::Error) -> FileError {
        FileError::new(&self.path, format!("cannot write it: {error}"))
    }
}

fn check_replaceable(target: &Path) -> io::Result<()> {
    match target.metadata() {
        Ok(existing) if !existing.is_file() || existing.permissions().readonly() => {
            Err(io::Error::other("it is a folder, a device or read-only"))
        }
        _ => Ok(()),
    }
}

fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    // A plain new file gets the user's usual permissions, which a temporary one would not.
    let draft = tempfile::Builder::new()
        .prefix(".framelab-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = target.metadata()
        && existing.is_file()
    {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(draft)
}

/// Keeps a draft that could not take the place of `target`, and returns an error that says where it is.
fn keep_aside(draft: NamedTempFile, target: &Path, cause: &io::Error) -> io::Error {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_once('.').unwrap_or((&name, "out"));
    let spare =
        free_path(|number| target.with_file_name(format!("{stem}-kept-{number}.{extension}")));
    let kept = match draft.persist_noclobber(&spare) {
        Ok(_) => Ok(spare),
        Err(failed) => failed.file.keep().map(|(_, path)| path),
    };
    match kept {
        Ok(path) => io::Error::other(format!("{cause}; the data is kept in {}", path.display())),
        Err(_) => io::Error::other(cause.to_string()),
    }
}

/// The first of the paths numbered from 1 that no file has, so that nothing earlier is lost.
pub(crate) fn free_path(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    let mut number = 1;
    while numbered(number).exists() {
        number += 1;
    }
    numbered(number)
}

/// Whether two paths lead to one file that exists.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    match (a.canonicalize(), b.canonicalize()) {
        (Ok(a), Ok(b)) => a == b,
        _ => false,
    }
}

/// The position of the longest of `extensions` that `path` ends in.
fn pick_extension(path: &Path, extensions: &[&str]) -> Result<usize, FileError> {
    let name = path.to_string_lossy().to_lowercase();
    let matching =
        (0..extensions.len()).filter(|&index| name.ends_with(&format!(".{}", extensions[index])));
    matching
        .max_by_key(|&index| extensions[index].len())
        .ok_or_else(|| {
            let typed = path.extension().unwrap_or_default().to_string_lossy();
            FileError::new(
                path,
                format!(
                    "its extension picks the format; {}",
                    suggestion(
                        &typed,
                        extensions.iter().map(|extension| format!(".{extension}"))
                    )
                ),
            )
        })
}

/// All of a file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let attempt = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        if size <= limit {
            bytes.reserve_exact(size as usize + 1);
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        match size.max(bytes.len() as u64) > limit {
            true => Err(io::Error::other(format!(
                "it is larger than the limit of {}",
                ByteSize(limit)
            ))),
            false => Ok(bytes),
        }
    };
    attempt().map_err(|error| FileError::new(path, format!("cannot read it: {error}")))
}

/// A text file of at most `limit` bytes: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8
        .decode(&read_bytes(path, limit)?)
        .0
        .into_owned())
}
