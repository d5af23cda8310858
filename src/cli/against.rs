//! The part of `compare` that finds the other build, and keeps the evidence against this one.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::arguments::Subject;
use super::terminal;
use crate::capture::Format;
use crate::experiment::{Build, Builds, Comparison, Played};
use crate::project::Project;
use crate::session::Fork;

/// The least time that each build is given to make its capture after a failed gate.
const MIN_CAPTURE_S: f64 = 5.0;

/// `other` as A, which is a program or `git:REV`, and this program as B.
pub(super) fn builds(
    other: &Path,
    preset: &str,
    subject: &Subject,
    fork: &Fork,
) -> anyhow::Result<Builds> {
    let name = other.to_string_lossy().into_owned();
    let program = match name.strip_prefix("git:") {
        Some(revision) => {
            build_revision(revision).with_context(|| format!("{name} could not be built"))?
        }
        // A bare name means the file here if there is one, as it does for every other argument.
        None if other.is_file() => Path::new(".").join(other),
        None => other.to_owned(),
    };
    let this = Build {
        program: std::env::current_exe()?,
        name: "this one".into(),
    };
    Ok(Builds {
        sides: [Build { program, name }, this],
        played: Played::Named {
            name: preset.into(),
            seed: fork.scenario.seed,
            assignments: subject.overrides.set.clone(),
        },
        fork: fork.clone(),
        renders: subject.gpu,
    })
}

fn build_revision(revision: &str) -> anyhow::Result<PathBuf> {
    let cancel = terminal::cancel_on_interrupt();
    let mut print = |line: String| terminal::notice(&line);
    Ok(Project::of_this_program()?.build_revision(revision, &mut print, &cancel)?)
}

/// Saves a capture of each build in `folder`, and returns A's path and B's.
pub(super) fn save_captures(
    builds: &Builds,
    comparison: &Comparison,
    folder: &Path,
) -> anyhow::Result<[PathBuf; 2]> {
    std::fs::create_dir_all(folder)?;
    let [a, b] = unused_capture_paths(folder);
    let limit_s = comparison.seconds.max(MIN_CAPTURE_S);
    builds.save_captures(&comparison.coverage, limit_s, [&a, &b])?;
    Ok([a, b])
}

/// The first pair of numbered paths in `folder` that is free, so that no earlier capture is lost.
fn unused_capture_paths(folder: &Path) -> [PathBuf; 2] {
    let extension = Format::Framelab.extension();
    let mut number: u32 = 1;
    loop {
        let a = folder.join(format!("compare-{number}-a.{extension}"));
        let b = folder.join(format!("compare-{number}-b.{extension}"));
        if !a.exists() && !b.exists() {
            return [a, b];
        }
        number += 1;
    }
}
