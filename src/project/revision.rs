//! Building the program as it was at a git revision, without touching the working tree.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{BuildError, Project};
use crate::children::OwnedFolder;
use crate::instrument::Cancel;

impl Project {
    /// The program at `revision`, which is built unless it has been before.
    pub(crate) fn build_revision(
        &self,
        revision: &str,
        print: &mut dyn FnMut(String),
        cancel: &Cancel,
    ) -> Result<PathBuf, BuildError> {
        let inside_repository = run(git_in(&self.folder).args(["rev-parse", "--show-prefix"]))?;
        let wanted = format!("{revision}^{{commit}}");
        let commit =
            run(git_in(&self.folder).args(["rev-parse", "--verify", "--end-of-options", &wanted]))
                .map_err(|_| {
                    BuildError::Git(format!(
                        "git knows no commit `{revision}`; a shallow clone may lack it"
                    ))
                })?;

        let rust_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
        let options = format!(
            "{inside_repository} {} {rust_flags}",
            self.arguments.join(" ")
        );
        let name = format!("{commit}-{:08x}", crc32fast::hash(options.as_bytes()));
        let kept_folder = self.cache_folder().join("revisions").join(name);
        let kept = kept_folder.join(self.program.file_name().unwrap_or_default());
        if kept.is_file() {
            return Ok(kept);
        }

        // Cargo could take an old revision's files for the working tree's, if they shared a folder.
        let target_folder = self.cache_folder().join("target");
        let aside = OwnedFolder::inside(&self.cache_folder())?;
        // Two revisions at once would take each other's program.
        let lock = std::fs::File::create(self.cache_folder().join("lock"))?;
        lock.lock()?;
        let checkout = self.check_out(&commit, aside.path())?;
        let built = self.build_in(
            &checkout.join(inside_repository),
            &target_folder,
            print,
            cancel,
        )?;

        let copy = aside.path().join("program");
        std::fs::copy(built, &copy)?;
        std::fs::create_dir_all(kept_folder)?;
        std::fs::rename(copy, &kept)?;
        Ok(kept)
    }

    /// Writes the commit's files to a folder in `aside`. With an index of its own, git notes nothing
    /// in the repository.
    fn check_out(&self, commit: &str, aside: &Path) -> Result<PathBuf, BuildError> {
        let root = run(git_in(&self.folder).args(["rev-parse", "--show-toplevel"]))?;
        let index = aside.join("index");
        let checkout = aside.join("checkout");
        let mut prefix = OsString::from("--prefix=");
        prefix.push(&checkout);
        prefix.push("/");

        run(git_in(root.as_ref())
            .env("GIT_INDEX_FILE", &index)
            .args(["read-tree", commit]))?;
        run(git_in(root.as_ref())
            .env("GIT_INDEX_FILE", &index)
            .args(["checkout-index", "--all"])
            .arg(prefix))?;
        Ok(checkout)
    }
}

fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder);
    git
}

/// What git prints, or its complaint.
fn run(git: &mut Command) -> Result<String, BuildError> {
    let output = git.output().map_err(|cause| BuildError::NotRun {
        program: "git",
        cause,
    })?;
    let text_of = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() {
        Ok(text_of(&output.stdout))
    } else {
        Err(BuildError::Git(format!(
            "git says: {}",
            text_of(&output.stderr)
        )))
    }
}
