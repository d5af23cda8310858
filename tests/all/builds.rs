//! Two builds against each other, and recordings as tests. A script stands for another build.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use framelab::capture::{Capture, Destination};
use framelab::experiment::{Allowance, Finding, check};
use framelab::prelude::*;
use framelab::session::{Catalog, Headless};
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::binary::framelab;
use crate::common::wait_until;

/// Writes a script that runs `before`, and then this build.
pub fn write_build(path: &Path, before: &str) {
    let script = format!(
        "#!/bin/sh\n{before}\nexec '{}' \"$@\"\n",
        env!("CARGO_BIN_EXE_framelab")
    );
    fs::write(path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

const PRINT_NOISE: &str = r#"printf '{\n  "format": 7, \377 and no line break'"#;

#[test]
fn a_late_difference_is_named_by_tick_system_entity_and_field_whatever_the_game_prints() {
    // Each build reads the preset itself. In the other's, the boxes stop after tick 700.
    let folder = tempdir().unwrap();
    let preset = "game = 'swarm'\n[settings]\nentities = 50\n";
    let slowed = format!("{preset}[[at]]\ntick = 700\nset = {{ 'physics.enabled' = false }}");
    fs::create_dir(folder.path().join("aside")).unwrap();
    fs::write(folder.path().join("p.toml"), preset).unwrap();
    fs::write(folder.path().join("aside/p.toml"), slowed).unwrap();
    write_build(
        &folder.path().join("other"),
        &format!("cd aside; {PRINT_NOISE}"),
    );
    write_build(&folder.path().join("same"), PRINT_NOISE);

    let options = "--range 0..900 --seconds 4 --fail-if-different --json";
    let ran = framelab(
        &folder,
        &format!("compare p.toml --against other {options} --summary s.md"),
    );
    assert_eq!(ran.code, 1, "{}", ran.stderr);
    let result: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(result["first_divergence"], 701);
    assert_eq!(result["divergence"]["entity"], "0v0");
    assert_eq!(result["divergence"]["field"], "center[0]");
    assert_eq!(result["divergence"]["system"], "physics");
    assert!(
        fs::read_to_string(folder.path().join("s.md"))
            .unwrap()
            .starts_with("### Failed: p.toml")
    );

    let same = framelab(&folder, &format!("compare p.toml --against same {options}")).json();
    assert_eq!(
        (&same["same_state"], &same["ticks_checked"]),
        (&json!(true), &json!(900))
    );
}

#[test]
fn a_build_on_the_first_release_is_compared_by_whole_runs_whatever_it_prints() {
    let folder = tempdir().unwrap();
    write_build(
        &folder.path().join("old"),
        &format!("[ $1 = run ] || exit 2; {PRINT_NOISE}"),
    );
    let result = framelab(
        &folder,
        "compare swarm --set entities=50 --range 0..20 --against old --seconds 4 --json",
    )
    .json();
    assert_eq!(result["same_state"], true);
    assert!(
        result["fields_note"]
            .as_str()
            .unwrap()
            .contains("whole runs")
    );
}

#[test]
fn no_child_outlives_a_comparison_that_is_killed() {
    let folder = tempdir().unwrap();
    write_build(
        &folder.path().join("stuck"),
        "sleep 600 & echo $! > id.tmp; mv id.tmp id; wait",
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command.args(["compare", "swarm", "--against", "stuck", "--seconds", "600"]);
    let mut comparing = command
        .current_dir(&folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| folder.path().join("id").exists());
    comparing.kill().unwrap();
    comparing.wait().unwrap();

    let id = fs::read_to_string(folder.path().join("id")).unwrap();
    wait_until(|| {
        let status = fs::read_to_string(format!("/proc/{}/stat", id.trim()));
        status.map_or(true, |status| status.contains(") Z "))
    });
}

/// One game as three builds have it. `Extra` is a field that only some have, and from `CHANGE_TICK`
/// on the walkers go twice as fast.
#[derive(Clone, Serialize)]
struct Walk<Extra, const CHANGE_TICK: u64> {
    walkers: Vec<Walker<Extra>>,
    visits: HashMap<u64, u32>,
}

#[derive(Clone, Default, Serialize)]
struct Walker<Extra> {
    x: u64,
    extra: Extra,
}

#[derive(Clone, Default, Serialize)]
struct Hat {
    size: u8,
}

#[derive(Clone, Default, Serialize)]
struct NoHat {}

impl<Extra: Clone + Default + Serialize + Send + Sync + 'static, const CHANGE_TICK: u64> Game
    for Walk<Extra, CHANGE_TICK>
{
    const NAME: &'static str = "walk";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("walk", |game, tick| {
            game.walkers[0].x += if tick.number + 1 >= CHANGE_TICK { 2 } else { 1 };
            *game.visits.entry(tick.number % 20).or_default() += 1;
        });
    }

    fn new(_: u64, (): &()) -> Self {
        Self {
            walkers: vec![Walker::default()],
            visits: HashMap::new(),
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole([0.0, 0.0, 64.0, 64.0].into())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

const NEVER: u64 = u64::MAX;

#[test]
fn a_recording_passes_with_a_field_added_and_names_the_field_of_a_changed_rule() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("walk.framelab");
    let original = Catalog::default().game::<Walk<NoHat, NEVER>>();
    let headless = Headless {
        hashes_every_tick: true,
        ..Headless::of(500)
    };
    let capture = headless.run(&original.load("walk").unwrap()).capture;
    Destination::new(&path).unwrap().save(&capture).unwrap();
    original.assert_replays(&folder);

    let with_hat = Catalog::default().game::<Walk<Hat, NEVER>>();
    with_hat.assert_replays(&folder);
    assert!(
        with_hat
            .replay(&path)
            .unwrap()
            .sentence()
            .contains("added walkers.extra.size")
    );

    let changed = Catalog::default().game::<Walk<Hat, 402>>();
    let agreement = changed.replay(&path).unwrap();
    assert_eq!(agreement.first_divergence, Some(402));
    assert_eq!(agreement.differing, ["walkers"]);
    let asserted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        changed.assert_replays(&folder);
    }));
    assert!(asserted.is_err());
}

#[test]
fn check_passes_a_game_whose_play_does_not_depend_on_the_order_of_its_hash_map() {
    let scenario = Catalog::default()
        .game::<Walk<NoHat, NEVER>>()
        .load("walk")
        .unwrap();
    let findings = check(&scenario, 100, &Allowance::seconds(600.0)).unwrap();
    assert!(!findings.iter().any(Finding::has_failed), "{findings:?}");
}

#[test]
fn replay_checks_many_files_and_blesses_only_those_that_differ() {
    let folder = tempdir().unwrap();
    framelab(
        &folder,
        "run tanks --ticks 50 --out good.framelab --note mine --json",
    )
    .json();
    let read = |name: &str| Capture::open(&folder.path().join(name)).unwrap();
    let mut other = read("good.framelab");
    other.run.as_mut().unwrap().seed += 1;
    Destination::new(&folder.path().join("bad.framelab"))
        .unwrap()
        .save(&other)
        .unwrap();
    let good_bytes = fs::read(folder.path().join("good.framelab")).unwrap();

    let one = framelab(&folder, "replay bad.framelab --json");
    let one: Value = serde_json::from_str(&one.stdout).unwrap();
    assert!(
        one["differing"]
            .as_array()
            .unwrap()
            .contains(&json!("seed")),
        "{one}"
    );
    let both = framelab(&folder, "replay bad.framelab good.framelab");
    assert_eq!(both.code, 1);
    assert!(
        both.stdout.starts_with("FAILED bad.framelab")
            && both.stdout.contains("\nok good.framelab")
    );
    assert_eq!(
        framelab(&folder, "replay missing.framelab good.framelab").code,
        2
    );

    let blessed = framelab(&folder, "replay bad.framelab good.framelab --bless --json").json();
    assert_eq!(
        [
            &blessed["files"][0]["blessed"],
            &blessed["files"][1]["blessed"]
        ],
        [true, false]
    );
    assert_eq!(
        framelab(&folder, "replay bad.framelab good.framelab").code,
        0
    );
    assert_eq!(
        fs::read(folder.path().join("good.framelab")).unwrap(),
        good_bytes
    );
    let after = read("bad.framelab");
    assert_eq!(
        (after.details.note.as_str(), after.profile.frames.len()),
        ("mine", 50)
    );
}
