//! Giving memory back near the limit.

use crate::capture::{Author, Capture, LogEntry, LogEvent};
use crate::testing::{capture, scenario};

fn preset_step(tick: u64, knob: &str, value: u32) -> LogEntry {
    LogEntry {
        tick,
        by: Author::Preset,
        event: LogEvent::Set(knob.into(), value.into()),
    }
}

/// Runs a large pool that soon falls nearly empty, and sets the memory limit once it has.
fn run_emptied_pool(limit_mb: u32) -> Capture {
    let assignments = ["entities=100000", "storage=pool", "memory_limit_mb=200"];
    let mut particles = scenario("particles", &assignments);
    particles.log.push(preset_step(5, "entities", 1000));
    particles
        .log
        .push(preset_step(100, "memory_limit_mb", limit_mb));
    capture(&particles, 130)
}

#[test]
fn near_the_memory_limit_pools_shrink_once_and_the_hash_stays() {
    let roomy = run_emptied_pool(200);
    let tight = run_emptied_pool(1);
    let roomy_report = roomy.report();
    let tight_report = tight.report();

    let roomy_bytes = roomy_report.pools[0].stats.bytes;
    let tight_bytes = tight_report.pools[0].stats.bytes;
    assert!(
        tight_bytes * 2 < roomy_bytes,
        "{roomy_bytes} to {tight_bytes}"
    );

    let markers = tight.profile.frames.iter().flat_map(|frame| &frame.markers);
    let clean_ups: Vec<_> = markers
        .filter(|marker| marker.text().contains("freed"))
        .collect();
    assert_eq!(clean_ups.len(), 1, "{clean_ups:?}");

    assert_eq!(roomy_report.state_hash, tight_report.state_hash);
}
