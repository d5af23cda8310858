//! What a window's measurements do to a hosted game.

use std::time::Duration;

use crate::capture::Report;
use crate::profile::GpuTime;
use crate::session::Presented;
use crate::target::Request;
use crate::target::testing::{ask, host};
use crate::testing::scenario;

/// Runs 40 frames with a budget of 500 ms, in a window that takes 7 ms to upload each. Its GPU takes
/// 700 ms at full size, and its times come three frames late.
fn report_from_a_slow_window() -> Report {
    let game = host(scenario(
        "tanks",
        &["optimiser=predictive", "budget_ms=500"],
    ));
    for frame in 0..40_u64 {
        let settings = game.status().progress.settings;
        let scale = settings["render_scale"].as_number().unwrap();
        let gpu = GpuTime {
            frame: frame.saturating_sub(3),
            ms: 700.0 * scale * scale,
            is_timestamped: false,
        };
        game.send(Request::Presented(Presented {
            interval: None,
            upload: Duration::from_millis(7),
            gpu: Some(gpu),
        }));
        ask(&game, Request::Step { ticks: 1 });
    }
    game.capture().report()
}

fn total_ms(report: &Report, scope_name: &str) -> f64 {
    let scope = report.scopes.iter().find(|scope| scope.name == scope_name);
    scope.unwrap().total_ms
}

#[test]
fn the_windows_upload_is_charged_to_the_game() {
    let report = report_from_a_slow_window();
    assert_eq!(total_ms(&report, "upload"), 280.0);
    assert!(total_ms(&report, "render") > 280.0);
    assert!(report.frame.unwrap().min_ms > 7.0);
}

#[test]
fn a_slow_gpu_misses_the_budget_and_lowers_the_render_scale_but_not_the_effects() {
    let report = report_from_a_slow_window();
    assert!(report.optimiser.unwrap().missed > 0.0);
    let sentences = report.sentences().concat();
    assert!(sentences.contains("the GPU limits"), "{sentences}");

    assert_eq!(report.settings["render_scale"].to_string(), "0.8");
    assert_eq!(report.settings["effects"].to_string(), "all");
}
