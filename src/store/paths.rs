//! Choosing and comparing paths, so that no file is overwritten by accident.

#[cfg(feature = "workbench")]
use std::path::Path;
use std::path::PathBuf;

/// The first of the paths numbered from 1 that no file has, so that nothing earlier is lost.
pub(crate) fn free_path(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    let mut number = 1;
    while numbered(number).exists() {
        number += 1;
    }
    numbered(number)
}

/// Whether two paths lead to one file that exists.
#[cfg(feature = "workbench")]
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    match (a.canonicalize(), b.canonicalize()) {
        (Ok(a), Ok(b)) => a == b,
        _ => false,
    }
}
