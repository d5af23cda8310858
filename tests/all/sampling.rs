//! The sampler, on games whose costly functions are known. How near the shares come is for the
//! benchmarks; here they only have to be in the right order on any machine.

use std::hint::black_box;
use std::time::Duration;

use framelab::capture::{Capture, Destination};
use framelab::experiment::{Allowance, compare_functions, profile};
use framelab::probe::Probe;
use framelab::profile::{FunctionShare, Hotspots};
use framelab::session::{Catalog, Fork, Headless, Scenario};

use crate::binary::framelab;
use crate::common::{alone, hash, settings};
use crate::planted_functions::{PLANTED, Planted, line_of};

/// A sampler sees every thread of its process, so each of these tests has a process to itself.
macro_rules! in_processes_of_their_own {
    ($($test:ident),* $(,)?) => {
        mod run_alone {
            $(#[test]
            fn $test() {
                super::assert_passes_alone(stringify!($test));
            })*
        }
    };
}

in_processes_of_their_own!(
    one_tick_gets_its_functions_lines_scopes_and_allocations,
    a_comparison_lists_the_function_that_got_dearer,
    live_sampling_names_a_spikes_function_and_leaves_the_state_alone,
    a_probe_names_the_function_in_a_game_without_scopes,
);

fn assert_passes_alone(test: &str) {
    let ran = alone(&format!("sampling::{test}")).output().unwrap();
    let printed = String::from_utf8_lossy(&ran.stdout);
    assert!(
        printed.contains("1 passed"),
        "{}",
        String::from_utf8_lossy(&ran.stderr)
    );
}

fn planted(assignments: &[&str]) -> Scenario {
    let scenario = Catalog::default()
        .game::<Planted>()
        .load("planted")
        .unwrap();
    scenario.with(assignments).unwrap()
}

fn function<'a>(hotspots: &'a Hotspots, name: &str) -> &'a FunctionShare {
    let mut functions = hotspots.functions.iter();
    let found = functions.find(|function| function.name.rsplit("::").next() == Some(name));
    found.unwrap_or_else(|| panic!("no `{name}` in {:#?}", hotspots.functions))
}

#[test]
#[ignore = "it is run in a process of its own"]
fn one_tick_gets_its_functions_lines_scopes_and_allocations() {
    let mut fork = Fork::from(planted(&["litter=7"]));
    fork.ticks = 5..6;
    let profiled = profile(&fork, None, &Allowance::usually(2.0), &mut drop).unwrap();
    let hotspots = profiled.capture.profile.hotspots().unwrap();

    // On Windows, a thread that lives as briefly as the worker may be missed.
    let planted = if cfg!(windows) {
        &PLANTED[..2]
    } else {
        &PLANTED[..]
    };
    let shares = planted
        .iter()
        .map(|(name, ..)| function(&hotspots, name).self_share);
    assert!(shares.is_sorted_by(|larger, smaller| larger > smaller));
    for &(name, _, text) in planted {
        let line = hotspots
            .lines
            .iter()
            .find(|line| line.function.ends_with(name))
            .unwrap();
        assert_eq!(line.file.as_deref(), Some("tests/all/planted_functions.rs"));
        assert_eq!(line.line, line_of(text), "{name}");
    }
    assert_eq!(hotspots.sampled_scopes[0].name, "work");
    // Copying the game and warming it up are the workbench's work.
    assert!(
        !hotspots
            .functions
            .iter()
            .any(|function| function.name.contains("experiment"))
    );

    let sites = profiled.allocations.unwrap().sites;
    let litter = sites
        .iter()
        .find(|site| site.function.ends_with("litter"))
        .unwrap();
    assert_eq!(
        (litter.count, litter.bytes, litter.scope.as_str()),
        (7, 700, "chores")
    );
    assert_eq!(
        litter.line,
        Some(line_of("black_box(Vec::<u8>::with_capacity(100));"))
    );
}

#[test]
#[ignore = "it is run in a process of its own"]
fn a_comparison_lists_the_function_that_got_dearer() {
    let scenario = planted(&["tenth=100000"]);
    let [a, b] = ["extra=0", "extra=30"].map(|knob| settings(&scenario, &[knob]));
    let found = compare_functions(&Fork::from(scenario), &a, &b, &Allowance::usually(1.0)).unwrap();
    let largest = &found.changes[0];
    assert!(largest.name.ends_with("::extra"), "{:?}", found.changes);
    assert!(largest.b_ms > 10.0 * largest.a_ms);
}

#[test]
#[ignore = "it is run in a process of its own"]
fn live_sampling_names_a_spikes_function_and_leaves_the_state_alone() {
    let scenario = planted(&["tenth=50000", "spike=1000"]);
    let headless = Headless {
        sample_rate_hz: Some(1000),
        ..Headless::of(200)
    };
    let capture = headless.run(&scenario).capture;
    let report = capture.report();
    assert_eq!(report.frames, Some(200));
    assert_eq!(report.state_hash, Some(hash(&scenario, 200)));
    let chores = report
        .spikes
        .iter()
        .find(|group| group.scope.as_deref() == Some("chores"));
    assert!(
        chores.unwrap().sentence.ends_with("::extra`"),
        "{:?}",
        report.spikes
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sampled.framelab");
    Destination::new(&path).unwrap().save(&capture).unwrap();
    let saved = Capture::open(&path).unwrap();
    assert_eq!(saved.report().hotspots, report.hotspots);
    for call in saved
        .profile
        .samples()
        .flat_map(|sample| sample.stack.calls())
    {
        assert_eq!(call.function.local_path, None);
        assert!(
            !call
                .function
                .file
                .as_ref()
                .is_some_and(|file| file.starts_with('/'))
        );
    }
    let names = &saved.profile.names;
    let declared_on = line_of(r#"d.system("chores", Self::chores);"#);
    let source = format!("tests/all/planted_functions.rs:{declared_on}");
    assert_eq!(
        names.source(names.find("chores").unwrap()),
        Some(source.as_str())
    );
}

#[inline(never)]
fn autosave(steps: u64) {
    for step in 0..steps {
        black_box(step);
    }
}

#[test]
#[ignore = "it is run in a process of its own"]
fn a_probe_names_the_function_in_a_game_without_scopes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.framelab");
    let mut probe = Probe::record(&path).unwrap();
    probe.sample().unwrap();
    // Under Wine, reading the symbols takes longer than a frame waits for its samples.
    let frame_count = if cfg!(windows) { 2000 } else { 200 };
    for frame in 0..frame_count {
        probe.frame();
        if frame % 40 == 20 {
            autosave(100_000_000);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    drop(probe);

    let spikes = Capture::open(&path).unwrap().report().spikes;
    let function = spikes[0].function.as_deref().unwrap_or_default();
    assert!(function.ends_with("::autosave"), "{spikes:?}");
    assert_eq!(spikes[0].period, Some(40));
}

/// Works and sleeps in turn, so that the sampler often finds it running just before a sleep. C's
/// own sleep does not start again by itself, as Rust's does.
#[test]
#[ignore = "the test below runs it, linked"]
#[cfg(unix)]
fn sleepy_game() {
    let mut probe = Probe::link();
    while probe.is_linked() {
        probe.frame();
        autosave(1_000_000);
        let start = std::time::Instant::now();
        // SAFETY: it only sleeps.
        let result = unsafe { libc::usleep(200) };
        assert!(
            result == 0 && start.elapsed() >= Duration::from_micros(200),
            "a sleep was cut short"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_linked_program_is_profiled_and_its_sleeps_are_whole() {
    let program = std::env::current_exe().unwrap();
    let game = format!(
        "{} --exact sampling::sleepy_game --ignored --nocapture",
        program.display()
    );
    let ran = framelab(".", &format!("profile --seconds 2 --json -- {game}"));
    assert!(!ran.stderr.contains("cut short"), "{}", ran.stderr);
    let functions = &ran.json()["functions"];
    assert!(
        functions[0]["name"]
            .as_str()
            .unwrap()
            .ends_with("::autosave"),
        "{functions}"
    );
}

#[test]
fn the_command_profiles_a_range_and_its_file_reports_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let printed = framelab(
        &folder,
        "profile swarm --range 20..21 --out p.framelab --json",
    )
    .json();
    assert_eq!(printed["coverage"]["from"], 20);
    assert!(printed["samples"].as_u64().unwrap() >= 1000);
    let reported = framelab(&folder, "report p.framelab --json").json();
    assert_eq!(reported["functions"], printed["functions"]);
    assert_eq!(
        framelab(&folder, "profile p.framelab --json").json()["lines"],
        printed["lines"]
    );
    framelab(&folder, "profile swarm --out p.csv").assert_refused(&["holds no samples"]);
}
