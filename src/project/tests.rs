//! Builds a small real project, in a folder with a space in its name.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{BuildError, Project};
use crate::instrument::Cancel;

fn output_of(program: impl AsRef<std::ffi::OsStr>, arguments: &str, folder: &Path) -> String {
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .current_dir(folder);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_program_is_built_again_as_it_is_and_at_a_revision_without_touching_the_tree() {
    let temporary = tempfile::tempdir().unwrap();
    let root = temporary.path().canonicalize().unwrap().join("my game");
    let main = root.join("src/main.rs");
    let write_main = |code: &str| fs::write(&main, format!("fn main() {{ {code} }}")).unwrap();
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(
        root.join("Cargo.toml"),
        "[package]\nname = 'game'\nedition = '2024'\n[workspace]",
    )
    .unwrap();
    fs::write(root.join(".gitignore"), "target").unwrap();
    write_main(r#"print!("old")"#);
    output_of(env!("CARGO"), "build --offline --target-dir target", &root);
    for arguments in [
        "init",
        "add .",
        "-c user.name=test -c user.email=test -c commit.gpgsign=false commit -m old",
    ] {
        output_of("git", arguments, &root);
    }

    let program = root
        .join("target/debug/game")
        .with_extension(std::env::consts::EXE_EXTENSION);
    let project = Project::of(program.clone(), vec![env!("CARGO_MANIFEST_DIR").into()]).unwrap();
    assert_eq!(project.folder, root);
    assert!(project.sources().contains(&main));

    let cancel = Cancel::default();
    let mut lines = Vec::new();
    write_main("let broken");
    let failed = project.build(&mut |line| lines.push(line), &cancel);
    assert!(matches!(failed, Err(BuildError::Failed)));
    assert!(
        lines.iter().any(|line| line.contains("main.rs:1:")),
        "{lines:?}"
    );

    write_main(r#"print!("new")"#);
    assert_eq!(project.build(&mut drop, &cancel).unwrap(), program);
    let old = project.build_revision("HEAD", &mut drop, &cancel).unwrap();
    assert_eq!(output_of(&old, "", &root), "old");
    assert_eq!(output_of(&program, "", &root), "new");
    assert_eq!(
        output_of("git", "status --short", &root),
        " M src/main.rs\n"
    );

    let mut refuse_output = |line| panic!("it was built again: {line}");
    assert_eq!(
        project
            .build_revision("HEAD", &mut refuse_output, &cancel)
            .unwrap(),
        old
    );
    let unknown = project
        .build_revision("--help", &mut refuse_output, &cancel)
        .unwrap_err();
    assert!(unknown.to_string().contains("no commit `--help`"));
    let mut kept = fs::read_dir(project.cache_folder()).unwrap().flatten();
    assert!(!kept.any(|entry| entry.path().join("checkout").exists()));
}
