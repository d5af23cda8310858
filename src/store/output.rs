//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{FileError, free_path};

/// A file that is about to be written. Making one shows that it can be, before any long
/// work; an existing file stays as it is until the new one is complete.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks that `path` can be written.
    pub(crate) fn new(path: impl Into<PathBuf>) -> Result<Self, FileError> {
        let output = Self { path: path.into() };
        output
            .check_writable()
            .map_err(|error| output.error(&error))?;
        Ok(output)
    }

    /// The path that the file is written to.
    #[cfg(feature = "workbench")]
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a draft beside the file, and then puts it in the file's place. If only that last
    /// step fails, the draft is kept under another name, which the error gives.
    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        self.write_and_keep_open(write)?;
        Ok(())
    }

    /// Writes the file as [`write`](Self::write) does, and returns it open, so that more can be appended.
    pub(crate) fn write_and_keep_open(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<File, FileError> {
        self.replace_with_draft(write)
            .map_err(|error| self.error(&error))
    }

    fn replace_with_draft(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<File> {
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
    }

    /// Makes a draft and discards it, to show that the file can be written.
    fn check_writable(&self) -> io::Result<()> {
        let target = self.target()?;
        check_replaceable(&target)?;
        draft_beside(&target)?;
        Ok(())
    }

    /// The file that is to be replaced: a link is written through.
    fn target(&self) -> io::Result<PathBuf> {
        self.path
            .canonicalize()
            .or_else(|_| std::path::absolute(&self.path))
    }

    /// Says that this file cannot be written, and why.
    pub(crate) fn error(&self, error: &io::Error) -> FileError {
        FileError::new(&self.path, format!("cannot write it: {error}"))
    }
}

/// Fails if something is at `target` that must not be replaced.
fn check_replaceable(target: &Path) -> io::Result<()> {
    match target.metadata() {
        Ok(existing) if !existing.is_file() || existing.permissions().readonly() => {
            Err(io::Error::other("it is a folder, a device or read-only"))
        }
        _ => Ok(()),
    }
}

/// Makes an empty temporary file in the folder of `target`, with the permissions of `target` if that exists.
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
