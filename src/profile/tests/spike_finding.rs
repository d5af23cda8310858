//! Which frames are spikes, and whether they come regularly.

use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::profiles::{FrameTimes, hosted_profile, only, spikes_in_intervals, spikes_in_physics};
use crate::engine::SimRng;
use crate::profile::{SpikeFinder, SpikeGroup};

#[test]
fn a_hitch_is_found_whole_at_any_length() {
    for length in [1, 2, 7, 25, 90, 1500] {
        let hitch = 40..40 + length;
        let physics_ms = |index| if hitch.contains(&index) { 30.0 } else { 2.0 };
        let spikes = spikes_in_physics(length + 60, physics_ms);

        let spike = only(&spikes);
        assert_eq!(spike.frames, Vec::from_iter(hitch));
        assert_eq!(spike.scope.as_deref(), Some("physics"));
        assert_eq!(spike.ms, 30.0);
        assert_eq!(spike.usual_ms, 2.0);
    }
}

#[test]
fn a_step_that_stays_is_no_spike() {
    let after_step_up = spikes_in_physics(200, |index| if index < 40 { 2.0 } else { 9.0 });
    assert_eq!(after_step_up, []);

    let after_step_down = spikes_in_physics(200, |index| if index < 40 { 9.0 } else { 2.0 });
    assert_eq!(after_step_down, []);
}

#[test]
fn a_noisy_hitch_is_still_one_hitch() {
    let mut rng = SimRng::seed_from_u64(3);
    let spikes = spikes_in_physics(300, |index| match index {
        60..170 => rng.random_range(7.0..60.0),
        _ => 2.0,
    });

    let spike = only(&spikes);
    assert_eq!(spike.frames, Vec::from_iter(60..170));
    assert_eq!(spike.usual_ms, 2.0);
}

#[test]
fn a_hitch_with_sloping_sides_is_still_one_hitch() {
    let spikes = spikes_in_physics(400, |index| {
        let frames_from_peak = index.abs_diff(200) as f64;
        2.0 + (60.0 - frames_from_peak).max(0.0)
    });

    let spike = only(&spikes);
    assert_eq!(spike.period, None);
    assert_eq!(spike.worst_frame, 200);
    assert_eq!(spike.usual_ms, 2.0);
    assert!(spike.sentence.starts_with("in frames 14"), "{spike:?}");
}

#[test]
fn a_spike_is_found_at_the_start_of_a_new_level_and_on_it() {
    let spikes = spikes_in_physics(300, |index| match index {
        0..50 => 1.0,
        50 => 200.0,
        150 => 40.0,
        _ => 6.0,
    });

    let spike = only(&spikes);
    assert_eq!(spike.frames, [50, 150]);
    assert_eq!(spike.worst_frame, 50);
    assert_eq!(spike.ms, 200.0);
    assert_eq!(spike.usual_ms, 6.0);
    let worst = "worst in frame 50, `physics` takes 200 ms";
    assert!(spike.sentence.contains(worst), "{spike:?}");
}

#[test]
fn a_period_that_holds_for_a_while_says_when() {
    let spikes = spikes_in_physics(900, |index| match index {
        300..400 if index % 20 == 0 => 20.0,
        _ => 2.0,
    });

    let spike = only(&spikes);
    let when = "every 20 frames from frame 300 to 380, ";
    assert!(spike.sentence.starts_with(when), "{spike:?}");
}

#[test]
fn a_period_is_found_among_unrelated_spikes_and_not_in_them_alone() {
    for seed in 0..10 {
        for period in [None, Some(97)] {
            let mut rng = SimRng::seed_from_u64(seed);
            let spikes = spikes_in_physics(2000, |index| {
                let is_unlucky = rng.random_bool(0.02);
                let is_due = period.is_some_and(|period| index % period == 30);
                if is_unlucky || is_due { 9.0 } else { 2.0 }
            });
            assert_eq!(only(&spikes).period, period, "seed {seed}");
        }
    }
}

#[test]
fn frames_dropped_evenly_at_no_usual_rate_are_a_stall() {
    let spikes = spikes_in_intervals(|index| if index % 10 == 5 { 33.3 } else { 16.7 });

    let spike = only(&spikes);
    assert_eq!(spike.cause, "stall");
    assert_eq!(spike.period, Some(10));
}

#[test]
fn a_screens_refresh_rate_is_no_stall_and_does_not_hide_one() {
    for hz in [65.0, 70.0, 75.0, 85.0, 90.0, 100.0, 144.0] {
        // Frames are made at 60 a second, and each is shown at the screen's next refresh.
        let shown_ms = |index: u64| (index as f64 * hz / 60.0).ceil() * 1000.0 / hz;
        let interval_ms = |index: u64| shown_ms(index + 1) - shown_ms(index);
        assert_eq!(spikes_in_intervals(interval_ms), [], "{hz} Hz");

        let with_a_stall = spikes_in_intervals(|index| match index {
            301 => 90.0,
            _ => interval_ms(index),
        });
        let spike = only(&with_a_stall);
        assert_eq!(spike.cause, "stall", "{hz} Hz");
        assert_eq!(spike.frames, [301], "{hz} Hz");
    }
}

#[test]
fn many_small_spikes_never_push_out_a_large_one() {
    let profile = hosted_profile(3000, |index| match index {
        11 => FrameTimes {
            save_ms: 400.0,
            cpu_ms: 401.0,
            ..FrameTimes::USUAL
        },
        _ if index % 5 == 0 => FrameTimes {
            ai_ms: 4.0,
            cpu_ms: 4.1,
            ..FrameTimes::USUAL
        },
        _ => FrameTimes::USUAL,
    });

    // With no time allowed the finder goes on a step at a time, as in a window.
    let mut finder = SpikeFinder::default();
    let is_final = true;
    while finder.update(&profile, is_final, Duration::ZERO).has_more {}
    let found_in_steps = SpikeGroup::of(finder.spikes(), &profile.range());
    assert_eq!(found_in_steps, profile.spikes());

    finder.keep_largest(50);
    assert_eq!(finder.spikes().len(), 50);
    assert!(finder.spikes().any(|spike| spike.frame == 11));
}
