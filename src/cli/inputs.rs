//! Keeps a command from writing its output over a file that it reads.

use std::path::Path;

use crate::capture::LogEvent;
use crate::knobs::Value;
use crate::session::Scenario;
use crate::store::is_same_file;

/// Fails if `out` is the file `input`.
pub(super) fn protect_file(input: impl AsRef<Path>, out: Option<&Path>) -> anyhow::Result<()> {
    if let Some(out) = out
        && is_same_file(input.as_ref(), out)
    {
        anyhow::bail!(
            "{} is an input of this command; choose another file to write",
            out.display()
        );
    }
    Ok(())
}

/// Fails if `out` is the scenario's own file, or one that [its game reads](protect_game_files).
pub(super) fn protect_scenario<'a>(
    scenario: &'a Scenario,
    other_values: impl IntoIterator<Item = &'a Value>,
    out: Option<&Path>,
) -> anyhow::Result<()> {
    protect_file(&scenario.name, out)?;
    protect_game_files(scenario, other_values, out)
}

/// Fails if `out` is one of the game's assets, or is named by a knob in the scenario or in
/// `other_values`.
pub(super) fn protect_game_files<'a>(
    scenario: &'a Scenario,
    other_values: impl IntoIterator<Item = &'a Value>,
    out: Option<&Path>,
) -> anyhow::Result<()> {
    let mut values: Vec<&Value> = scenario.settings.values().chain(other_values).collect();
    for entry in &scenario.log {
        if let LogEvent::Set(_, value) = &entry.event {
            values.push(value);
        }
    }
    for value in values {
        if let Value::Text(path) = value {
            protect_file(path, out)?;
        }
    }
    for (path, _) in scenario.kind.assets.iter() {
        protect_file(path, out)?;
    }
    Ok(())
}
