//! Changing a knob by hand, after a comparison, and through the optimiser.

use egui_kittest::kittest::Queryable;

use super::harness::{
    click, counter, open, run_ticks, selected_frames, setting, settle, shows_text, tick,
    wait_for_text,
};
use crate::testing::wait_until;

#[test]
fn switching_a_technique_changes_the_work_and_is_marked_and_measured() {
    let mut window = open("swarm", &[], 10);
    assert!(counter(&window, "pair_tests") < 50_000.0);

    click(&mut window, "brute");
    run_ticks(&mut window, 10);
    assert_eq!(counter(&window, "pair_tests"), 499_500.0);

    let first_frame_after = &window.state().state.timeline.shown.frames[10];
    assert_eq!(
        first_frame_after.markers[0].text(),
        "broad_phase sweep → brute"
    );
    window.get_by_label_contains("ms since leaving sweep");
    assert!(!shows_text(&window, "→ … ms"));
}

#[test]
fn one_click_compares_a_technique_and_b_can_be_adopted() {
    let mut window = open("tanks", &[], 30);
    click(&mut window, "compare sprite_cache");
    wait_until(|| !window.state().state.lab.is_busy());
    settle(&mut window);
    window.get_by_label_contains("Same game:");
    window.get_by_label_contains("of the pixels differ");

    // The comparison ran on copies of the game.
    assert_eq!(tick(&window), 30);
    assert_eq!(setting(&window, "sprite_cache"), true.into());

    click(&mut window, "Adopt B");
    assert_eq!(setting(&window, "sprite_cache"), false.into());
}

#[test]
fn the_quality_panel_bursts_logs_decisions_and_scores_the_optimisers() {
    let mut window = open("tanks", &["budget_ms=0.001", "optimiser=ladder"], 1);
    click(&mut window, "Quality tab");

    click(&mut window, "Inject a burst");
    assert_eq!(setting(&window, "debris"), 300.into());
    run_ticks(&mut window, 182);
    assert_eq!(setting(&window, "debris"), 1.into());

    let decision = window.get_by_label_contains("frame 59: particles 200 → 50");
    decision.click();
    settle(&mut window);
    assert_eq!(selected_frames(&window), Some(59..60));

    click(&mut window, "Score the optimisers");
    wait_for_text(&mut window, "missed");
}
