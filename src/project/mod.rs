//! The cargo project that the running program was built from, and building it again.

mod cargo;
mod revision;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

/// More arguments for `cargo build`, such as the features, which a program cannot know of itself.
const ARGUMENTS_VARIABLE: &str = "FRAMELAB_CARGO_ARGS";

/// Why there is no new build.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    #[error(
        "this program is not where cargo built it, so its source is not known; start it with `cargo run`"
    )]
    NoProject,
    #[error("the build failed")]
    Failed,
    #[error("the build was cancelled")]
    Cancelled,
    #[error("{program} could not be run: {cause}")]
    NotRun {
        program: &'static str,
        cause: std::io::Error,
    },
    #[error("{0}")]
    Git(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Project {
    /// The folder in which cargo is run.
    pub(crate) folder: PathBuf,
    /// Where cargo puts the program.
    pub(crate) program: PathBuf,
    target_folder: PathBuf,
    /// What `cargo build` needs in order to make this program, and no other.
    arguments: Vec<String>,
}

impl Project {
    pub(crate) fn of_this_program() -> Result<Self, BuildError> {
        let mut folders = Vec::from_iter(std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
        folders.extend(std::env::current_dir());
        let mut project =
            Self::of(std::env::current_exe()?, folders).ok_or(BuildError::NoProject)?;
        let more = std::env::var(ARGUMENTS_VARIABLE).unwrap_or_default();
        project
            .arguments
            .extend(more.split_whitespace().map(str::to_owned));
        Ok(project)
    }

    /// Reads a path of the form `TARGET/[PLATFORM/]PROFILE/[examples/]NAME`. The project is in one
    /// of `folders`, or else around `TARGET`.
    fn of(program: PathBuf, mut folders: Vec<PathBuf>) -> Option<Self> {
        let is_target_folder = |folder: &&Path| folder.join(".rustc_info.json").is_file();
        let target_folder = program.ancestors().find(is_target_folder)?;
        let between = program.parent()?.strip_prefix(target_folder).ok()?;
        let mut names: Vec<&str> = between
            .iter()
            .map(|name| name.to_str())
            .collect::<Option<_>>()?;

        let kind = match names.pop_if(|name| *name == "examples") {
            Some(_) => "--example",
            None => "--bin",
        };
        let profile = match names.pop()? {
            "debug" => "dev",
            profile => profile,
        };
        let mut arguments = vec![kind, program.file_stem()?.to_str()?, "--profile", profile];
        if let Some(platform) = names.pop() {
            arguments.extend(["--target", platform]);
        }

        let sources = sources_of(&program);
        folders.extend(target_folder.parent().map(Path::to_owned));
        let folder = folders.into_iter().find(|folder| {
            folder.join("Cargo.toml").is_file()
                && sources.iter().any(|source| source.starts_with(folder))
        })?;
        Some(Self {
            folder,
            target_folder: target_folder.into(),
            arguments: arguments.into_iter().map(str::to_owned).collect(),
            program,
        })
    }

    /// The files that the program is built from.
    pub(crate) fn sources(&self) -> Vec<PathBuf> {
        let mut sources = sources_of(&self.program);
        sources.retain(|source| !source.starts_with(&self.target_folder));
        sources.push(self.folder.join("Cargo.toml"));
        sources
    }

    /// Where framelab keeps builds. `cargo clean` empties it.
    pub(crate) fn cache_folder(&self) -> PathBuf {
        self.target_folder.join("framelab")
    }
}

/// Reads the list that cargo writes beside a program: `PROGRAM: FILE FILE…`, with `\ ` for a space.
fn sources_of(program: &Path) -> Vec<PathBuf> {
    let rule = fs::read_to_string(program.with_extension("d")).unwrap_or_default();
    let rule = rule.replace("\\ ", "\0");
    let (_, files) = rule.split_once(": ").unwrap_or_default();
    files
        .split_whitespace()
        .map(|file| file.replace('\0', " ").into())
        .collect()
}
