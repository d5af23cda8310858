//! Opening a line of source in the user's editor.

use std::path::Path;
use std::process::{Command, Stdio};

/// Runs `template` with `{file}` and `{line}` filled in. No shell reads the result, so a file's name
/// stays one argument whatever is in it.
pub(super) fn open(template: &str, file: &Path, line: u32) -> Result<(), String> {
    let mut words = template.split_whitespace();
    let program = words.next().ok_or("The editor's command is empty")?;
    // An absolute path cannot be taken for an option.
    let file = std::path::absolute(file).map_err(|error| error.to_string())?;
    let fill_in = |word: &str| {
        let with_line = word.replace("{line}", &line.to_string());
        with_line.replace("{file}", &file.to_string_lossy())
    };

    let started = Command::new(program)
        .args(words.map(fill_in))
        .stdin(Stdio::null())
        .spawn();
    let mut editor = started.map_err(|error| {
        format!("Cannot start `{program}`: {error}. Set your editor's command in the Source panel.")
    })?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}
