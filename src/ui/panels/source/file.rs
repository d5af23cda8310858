//! Finding and reading the source file of a function.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::format::printable;
use crate::profile::Function;
use crate::store::read_text;

const MAX_BYTES: u64 = 16 << 20;
/// A script that is all on one line is cut to this many characters.
const LONGEST_LINE: usize = 300;

pub(super) struct SourceFile {
    pub path: PathBuf,
    pub lines: Vec<String>,
    pub modified: Option<SystemTime>,
}

impl SourceFile {
    /// Looks where the build had it, and then up from the current folder and from `capture`.
    pub(super) fn find(function: &Function, capture: &Path) -> Option<Self> {
        let file = function.file.as_deref()?;
        let mut places = Vec::from_iter(function.local_path.as_ref().map(PathBuf::from));
        if let Some(in_home) = file.strip_prefix("~/") {
            places.extend(std::env::home_dir().map(|home| home.join(in_home)));
        }
        for start in [Path::new("."), capture] {
            let start = std::path::absolute(start).unwrap_or_default();
            places.extend(start.ancestors().map(|folder| folder.join(file)));
        }

        // Asking Windows about `//host/share` would send the user's credentials to that host.
        let is_local =
            |place: &PathBuf| !place.to_string_lossy().replace('\\', "/").starts_with("//");
        let path = places
            .into_iter()
            .filter(is_local)
            .find(|place| place.is_file())?;
        let text = read_text(&path, MAX_BYTES).ok()?;
        let tidy = |line: &str| {
            let shown: String = line.chars().take(LONGEST_LINE).collect();
            printable(&shown.replace('\t', "    "))
        };
        Some(Self {
            lines: text.lines().map(tidy).collect(),
            modified: modified(&path),
            path,
        })
    }
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
