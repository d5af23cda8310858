//! Running the real binary.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

/// How a run of the binary ended, and what it printed.
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    /// What a run that succeeded printed, as JSON.
    pub(crate) fn json(&self) -> serde_json::Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Asserts that the input was refused, with a message that holds all of `parts`.
    #[track_caller]
    pub(crate) fn assert_refused(&self, parts: &[&str]) {
        assert_eq!(self.code, 2, "{}", self.stderr);
        for part in parts {
            assert!(
                self.stderr.contains(part),
                "`{part}` is not in: {}",
                self.stderr
            );
        }
    }
}

/// Runs the binary in `folder`, with no display. `arguments` are split at spaces.
pub(crate) fn framelab(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    framelab_with(folder, arguments.split(' ').filter(|word| !word.is_empty()))
}

pub(crate) fn framelab_with(
    folder: impl AsRef<Path>,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command.current_dir(&folder).args(arguments);
    // Wine has no graphics without its display.
    if cfg!(target_os = "linux") {
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    }
    let output = command.output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
