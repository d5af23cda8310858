//! How right the sampler is, and what it costs.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/all/planted_functions.rs"]
mod planted_functions;

use std::collections::HashMap;
use std::process::Command;
use std::time::Instant;

use framelab::capture::Capture;
use framelab::experiment::{Allowance, Profiled, profile};
use framelab::session::{Catalog, Fork, Headless, Scenario};

use crate::import::FRAMELAB;
use crate::{median, scenario};
use planted_functions::{PLANTED, Planted, line_of};

pub fn print_figures() {
    print_one_frame();
    print_planted_shares();
    print_live_cost();
    print_against_perf();
}

/// Profiles one tick, and also returns the seconds until the first profile was shown.
fn profile_tick(scenario: Scenario, tick: u64) -> (Profiled, f64) {
    let mut fork = Fork::from(scenario);
    fork.ticks = tick..tick + 1;
    let start = Instant::now();
    let mut first_s = None;
    let mut note_time = |_| _ = first_s.get_or_insert(start.elapsed().as_secs_f64());
    let profiled = profile(&fork, None, &Allowance::seconds(2.0), &mut note_time);
    (profiled.expect("a profile"), first_s.unwrap_or(f64::NAN))
}

fn print_one_frame() {
    for (preset, settings) in [("tanks-siege", &[][..]), ("swarm", &["entities=50000"])] {
        let (profiled, first_s) = profile_tick(scenario(preset, settings), 300);
        println!(
            "{preset}, one frame of {:.2} ms for 2 s: {} samples, the first shown after {first_s:.2} s",
            profiled.frame_ms,
            profiled.capture.profile.samples().count()
        );
    }
}

fn print_planted_shares() {
    let planted = Catalog::default()
        .game::<Planted>()
        .load("planted")
        .expect("a game");
    for _ in 0..5 {
        let (profiled, _) = profile_tick(planted.clone(), 5);
        let hotspots = profiled.capture.profile.hotspots().expect("samples");
        let shares = PLANTED.map(|(name, planted_share, text)| {
            let lines = hotspots
                .lines
                .iter()
                .filter(|line| line.line == line_of(text));
            let lines = lines.filter(|line| line.function.ends_with(name));
            let share: f64 = lines.map(|line| line.self_share).sum();
            format!(
                "{name} {:.1}% of {:.0}",
                share * 100.0,
                planted_share * 100.0
            )
        });
        println!("planted, on their lines: {}", shares.join(", "));
    }
}

/// Whole runs vary by far more than sampling costs. So this takes steady frames that are shorter
/// than a millisecond, and holds each that has a sample against its neighbours that have none.
fn print_live_cost() {
    let headless = Headless {
        sample_rate_hz: Some(1000),
        ..Headless::of(40_000)
    };
    let profile = headless
        .run(&scenario("swarm", &["entities=5000"]))
        .capture
        .profile;
    let frames = Vec::from(profile.frames);
    let mut added_us = Vec::new();
    for [before, frame, after] in frames.array_windows() {
        if frame.samples.len() == 1 && before.samples.is_empty() && after.samples.is_empty() {
            added_us.push((frame.work_ms() - before.work_ms().midpoint(after.work_ms())) * 1e3);
        }
    }
    let count = added_us.len();
    let added_us = median(added_us);
    println!(
        "a sample adds {added_us:.1} µs to its frame, or {:.2}% at 1 kHz, over {count} frames",
        added_us / 10.0
    );
}

/// A function's own name. perf lists its generic arguments too, and we do not.
fn last_name(symbol: &str) -> &str {
    let path = symbol.split("::<").next().unwrap_or(symbol);
    path.rsplit("::").next().unwrap_or(path)
}

/// perf knows no inlined functions, so each of our samples counts for the function that was compiled.
fn print_against_perf() {
    let folder = tempfile::tempdir().expect("a folder");
    let run = |command: &str| {
        let mut words = command.split(' ');
        let mut command = Command::new(words.next()?);
        let output = command.args(words).current_dir(&folder).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    run(&format!(
        "{FRAMELAB} profile tanks-siege --range 0..3000 --seconds 8 --out ours.framelab"
    ));
    run(&format!(
        "perf record -o perf.data -F 4000 {FRAMELAB} run tanks-siege --ticks 3000"
    ));
    let Some(report) = run("perf report -i perf.data --stdio --sort symbol --quiet")
        .filter(|text| !text.is_empty())
    else {
        println!("The comparison needs perf.");
        return;
    };

    let profile = Capture::open(&folder.path().join("ours.framelab"))
        .expect("a capture")
        .profile;
    let all_weight: f64 = profile.samples().map(|sample| sample.weight()).sum();
    let mut ours = HashMap::<&str, f64>::new();
    for sample in profile.samples() {
        let compiled = sample
            .stack
            .outwards()
            .find(|level| !level.call().is_inlined);
        let name = &compiled.unwrap_or(&sample.stack).call().function.name;
        *ours.entry(last_name(name)).or_default() += sample.weight() / all_weight * 100.0;
    }
    let mut theirs = HashMap::<&str, f64>::new();
    for line in report.lines() {
        if let Some((percent, name)) = line.split_once("%  [.] ") {
            let name = name.trim_end_matches([' ', '-']);
            *theirs.entry(last_name(name)).or_default() +=
                percent.trim().parse::<f64>().unwrap_or(0.0);
        }
    }
    let mut theirs = Vec::from_iter(theirs);
    theirs.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    for (name, perf_percent) in theirs.into_iter().take(10) {
        let our_percent = ours.get(name).copied().unwrap_or(0.0);
        println!("perf {perf_percent:4.1}%, ours {our_percent:4.1}%: {name}");
    }
}
