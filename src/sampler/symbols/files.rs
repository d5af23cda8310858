//! Short names for the source files of this program.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::profile::{Origin, library_path, shareable_path};

#[derive(Default)]
pub(super) struct SourceFiles(FxHashMap<String, (String, Origin)>);

impl SourceFiles {
    /// The name that a capture keeps for a file, and whose file it is.
    pub(super) fn describe(&mut self, path: &str) -> (String, Origin) {
        let describe = || {
            library_path(path)
                .or_else(|| Some((in_workspace(Path::new(path))?, Origin::Own)))
                .unwrap_or_else(|| shareable_path(from_source_folder(path)))
        };
        self.0.entry(path.into()).or_insert_with(describe).clone()
    }
}

/// A file's path from the top of its Cargo workspace, if that is on this machine.
fn in_workspace(path: &Path) -> Option<String> {
    let top = path
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").is_file())?;
    let inside = path.strip_prefix(top).ok()?;
    Some(inside.to_string_lossy().replace('\\', "/"))
}

/// A path from its last `src` folder on, or else only the file's name.
fn from_source_folder(path: &str) -> &str {
    let separator = path.rfind("/src/").or_else(|| path.rfind("\\src\\"));
    match separator.or_else(|| path.rfind(['/', '\\'])) {
        Some(position) => &path[position + 1..],
        None => path,
    }
}
