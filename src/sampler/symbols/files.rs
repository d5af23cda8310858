//! Short names for the source files of this program.

use std::path::{Path, PathBuf};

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
    let path = &in_working_tree(path).unwrap_or_else(|| path.into());
    let top = path
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").is_file())?;
    let inside = path.strip_prefix(top).ok()?;
    Some(inside.to_string_lossy().replace('\\', "/"))
}

/// For a file of a git revision that was built aside, under `target/framelab/…/checkout`, the same
/// file in the working tree. Two builds' functions then pair up.
fn in_working_tree(path: &Path) -> Option<PathBuf> {
    let checkout = path.ancestors().find(|folder| {
        let cache = folder.parent().and_then(Path::parent);
        folder.ends_with("checkout") && cache.is_some_and(|cache| cache.ends_with("framelab"))
    })?;
    // The target folder may lie outside the repository, and the program is run from inside it.
    let current = std::env::current_dir().unwrap_or_default();
    let mut folders = checkout.ancestors().chain(current.ancestors());
    let repository = folders.find(|folder| folder.join(".git").exists())?;
    Some(repository.join(path.strip_prefix(checkout).ok()?))
}

/// A path from its last `src` folder on, or else only the file's name.
fn from_source_folder(path: &str) -> &str {
    let separator = path.rfind("/src/").or_else(|| path.rfind("\\src\\"));
    match separator.or_else(|| path.rfind(['/', '\\'])) {
        Some(position) => &path[position + 1..],
        None => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_name_in_the_working_tree_and_in_a_revision_built_aside() {
        let repository = tempfile::tempdir().unwrap();
        for name in [".git", "Cargo.lock"] {
            std::fs::write(repository.path().join(name), "").unwrap();
        }
        for path in ["src/ai.rs", "target/framelab/4711/checkout/src/ai.rs"] {
            let name = in_workspace(&repository.path().join(path));
            assert_eq!(name.as_deref(), Some("src/ai.rs"));
        }
    }
}
