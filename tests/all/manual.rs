//! The manual's commands work as they are printed. Its Rust code is compiled as doctests.

use std::fs;
use std::path::{Path, PathBuf};

use crate::binary::framelab_with;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages = vec![root.join("README.md")];
    for folder in ["docs", "docs/guides"] {
        for entry in fs::read_dir(root.join(folder)).unwrap() {
            pages.push(entry.unwrap().path());
        }
    }
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
}

/// The arguments of each line that begins with `prefix`, in a page's code blocks of this `language`.
fn commands(page: &Path, language: &str, prefix: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut is_in_block = false;
    for line in fs::read_to_string(page).unwrap().lines() {
        if let Some(label) = line.strip_prefix("```") {
            is_in_block = label == language;
        } else if is_in_block && let Some(arguments) = line.strip_prefix(prefix) {
            commands.push(shlex::split(arguments).unwrap());
        }
    }
    commands
}

#[test]
fn every_transcript_runs_in_an_empty_folder() {
    let mut count = 0;
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        for arguments in commands(&page, "console", "$ framelab ") {
            let ran = framelab_with(&folder, &arguments);
            // Status 1 from a transcript's gate or replay is announced by FAILED, and 3 is a gate
            // that a busy machine has left undecided.
            let is_shown_failing =
                ran.code == 1 && fs::read_to_string(&page).unwrap().contains("\nFAILED");
            assert!(
                ran.code == 0 || ran.code == 3 || is_shown_failing,
                "{page:?} {arguments:?}: {}",
                ran.stderr
            );
            count += 1;
        }
    }
    assert!(count >= 10);
}

/// These need a display or the reader's own game, so they are only parsed.
#[test]
fn every_other_command_has_options_that_exist() {
    let mut count = 0;
    for page in pages() {
        for mut arguments in commands(&page, "sh", "framelab ") {
            if let Some(program) = arguments.iter().position(|argument| argument == "--") {
                arguments.truncate(program);
            }
            arguments.push("--help".into());
            let ran = framelab_with(".", &arguments);
            assert_eq!(ran.code, 0, "{page:?} {arguments:?}: {}", ran.stderr);
            count += 1;
        }
    }
    assert!(count >= 10);
}
