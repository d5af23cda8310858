//! What the games allocate, and to which system it is charged.

use crate::instrument::Allocated;
use crate::session::{Catalog, Runner};
use crate::testing::{alone, capture, report, runner, scenario};

/// Runs some ticks, and returns how much more memory this thread holds after them.
fn bytes_gained_over(runner: &mut Runner, ticks: u32) -> i64 {
    const TICKS_PER_FRAME: u32 = 50;
    let ((), allocated) = Allocated::during(|| {
        for _ in 0..ticks / TICKS_PER_FRAME {
            runner.frame(TICKS_PER_FRAME, 0.0).unwrap();
        }
    });
    allocated.unwrap().net_bytes
}

/// A runner takes in the stray scopes of the whole process, so other tests would add to its memory.
#[test]
fn ten_thousand_ticks_on_autopilot_leave_memory_bounded() {
    let output = alone("games::tests::allocations::play_every_game")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{output:?}");
}

#[test]
#[ignore = "the test above runs it in a process of its own"]
fn play_every_game() {
    for game in Catalog::built_in().games() {
        let mut runner = runner(&scenario(game.name, &[]));
        let early_bytes = bytes_gained_over(&mut runner, 2500);
        let later_bytes = bytes_gained_over(&mut runner, 7500);
        assert!(
            later_bytes < 64_000 + early_bytes / 8,
            "{}: {early_bytes} bytes, then {later_bytes} more",
            game.name
        );
    }
}

#[test]
fn a_steady_tick_allocates_nothing_with_the_default_techniques() {
    let ticks_until_steady = [
        ("tanks", 600),
        ("tanks-siege", 300),
        ("swarm", 60),
        ("particles", 60),
        ("world", 2),
        ("shapes", 2),
        ("scene", 300),
        ("flappy", 300),
        ("circle-war", 400),
        ("bouncers", 400),
    ];
    for (preset, warm_ticks) in ticks_until_steady {
        let mut steady = capture(&scenario(preset, &[]), warm_ticks + 500);
        steady.profile = steady.profile.slice(warm_ticks..u64::MAX);
        assert_eq!(steady.report().counters["allocations"].max, 0.0, "{preset}");
    }
}

#[test]
fn particles_on_the_heap_are_charged_to_the_system_that_emits_them() {
    let counters = report("particles", &["storage=heap", "entities=3000"], 20).counters;
    assert_eq!(counters["allocations.emit"].last, 50.0);
    assert_eq!(counters["allocations.physics"].last, 0.0);
}

#[test]
fn buffers_that_are_not_reused_are_charged_to_the_collision_system() {
    let counters = report("swarm", &["reuse_buffers=false"], 20).counters;
    assert!(counters["allocations.collision"].last > 3.0);
    assert_eq!(counters["allocations.physics"].last, 0.0);
}
