//! Modules depend one way, in the order that docs/architecture.md gives.

use std::fs;
use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../../docs/architecture.md");

/// The modules in the first column of the table under `heading`, from the top down.
fn listed_under(heading: &str) -> Vec<&'static str> {
    let (_, section) = ARCHITECTURE.split_once(heading).unwrap();
    let rows = section
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let mut modules = Vec::new();
    for row in rows {
        let first_cell = row.split('|').nth(1).unwrap();
        modules.extend(first_cell.split('`').skip(1).step_by(2));
    }
    modules
}

/// The source files at or under `path`, without those of tests.
fn source_files(path: &Path) -> Vec<PathBuf> {
    if path
        .file_stem()
        .is_some_and(|name| name == "tests" || name == "testing")
    {
        return Vec::new();
    }
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .flat_map(|entry| source_files(&entry.unwrap().path()))
            .collect();
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.into()]
    } else {
        Vec::new()
    }
}

/// Asserts that every module in `folder` is in `order`, and names none that comes after it.
/// `prefix` is the path by which the folder's modules know each other.
fn assert_one_way(folder: &str, prefix: &str, order: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    for file in source_files(&root) {
        let inside = file.strip_prefix(&root).unwrap();
        let module = Path::new(inside.iter().next().unwrap())
            .file_stem()
            .unwrap();
        if module == "lib" || module == "main" || module == "mod" {
            continue;
        }
        let place = order.iter().position(|listed| module == *listed);
        let place = place.unwrap_or_else(|| panic!("{} is not in the table", module.display()));

        let text = fs::read_to_string(&file).unwrap();
        let (code, _unit_tests) = text.split_once("\nmod tests {").unwrap_or((&text, ""));
        let is_at_top =
            inside.iter().count() == 1 || inside.ends_with(Path::new(module).join("mod.rs"));
        for later in &order[place + 1..] {
            let names_it = code.contains(&format!("{prefix}::{later}::"))
                || (is_at_top && code.contains(&format!("super::{later}::")));
            assert!(!names_it, "{} uses `{later}`", file.display());
        }
    }
}

#[test]
fn the_crates_modules_depend_one_way() {
    assert_one_way("src", "crate", &listed_under("## Modules"));
}

#[test]
fn the_windows_modules_depend_one_way() {
    assert_one_way("src/ui", "crate::ui", &listed_under("## The window"));
}
