//! The frame limiter and the automatic frame rate, on simulated time.

use std::time::Duration;

use crate::session::Pacer;
use crate::session::auto_rate::AutoRate;

const TICKS_PER_SECOND: f64 = 60.0;
const QUICK_TICK: Duration = Duration::from_millis(1);
const NO_STALL: Duration = Duration::ZERO;

/// What a pacer made of ten seconds.
#[derive(Debug, Default)]
struct Paced {
    frames: u32,
    ticks: u32,
    most_ticks_in_a_frame: u32,
}

/// Paces ten seconds in which each wake-up is a little late, and one is later by `stall`.
fn pace(fps: u32, tick_cost: Duration, stall: Duration) -> Paced {
    const WAKE_UP_DELAY: Duration = Duration::from_micros(700);
    const STALLED_FRAME: u32 = 100;

    let fps = Some(f64::from(fps));
    let mut now = Duration::ZERO;
    let mut pacer = Pacer::new(now);
    let mut paced = Paced::default();
    while now < Duration::from_secs(10) {
        now = now.max(pacer.next_due(fps)) + WAKE_UP_DELAY;
        if paced.frames == STALLED_FRAME {
            now += stall;
        }
        let (ticks, _) = pacer.begin_frame(now, fps, TICKS_PER_SECOND, tick_cost);
        now += tick_cost * ticks;

        paced.frames += 1;
        paced.ticks += ticks;
        paced.most_ticks_in_a_frame = paced.most_ticks_in_a_frame.max(ticks);
    }
    paced
}

#[test]
fn the_game_keeps_its_speed_at_any_frame_rate() {
    for fps in [30, 45, 60, 144] {
        let paced = pace(fps, QUICK_TICK, NO_STALL);
        assert!(paced.frames.abs_diff(fps * 10) <= 1, "{fps}: {paced:?}");
        assert!(paced.ticks.abs_diff(600) <= 1, "{fps}: {paced:?}");
    }
}

#[test]
fn a_long_stall_is_not_made_up_for() {
    let paced = pace(60, QUICK_TICK, Duration::from_secs(5));
    assert_eq!(paced.most_ticks_in_a_frame, 1);
}

#[test]
fn catching_up_after_a_short_stall_is_capped() {
    let paced = pace(60, QUICK_TICK, Duration::from_millis(150));
    assert!(paced.most_ticks_in_a_frame <= 6, "{paced:?}");
}

#[test]
fn ticks_that_are_too_slow_to_catch_up_run_one_to_a_frame() {
    let paced = pace(60, Duration::from_millis(40), NO_STALL);
    assert_eq!(paced.most_ticks_in_a_frame, 1);
}

/// The rate after many frames whose pictures cost `picture_ms`, in a window that needs `window_ms`
/// to show each.
fn settled_fps(rate: &mut AutoRate, picture_ms: f64, window_ms: f64) -> f64 {
    const TICKING_MS_A_SECOND: f64 = 60.0;
    for _ in 0..400 {
        let interval_ms = window_ms.max(1000.0 / rate.fps());
        rate.observe(TICKING_MS_A_SECOND, picture_ms, Some(interval_ms));
    }
    rate.fps()
}

#[test]
fn the_automatic_rate_is_the_highest_that_is_sustained() {
    let mut rate = AutoRate::default();
    assert_eq!(settled_fps(&mut rate, 5.0, 0.0), 60.0);
    assert_eq!(settled_fps(&mut rate, 18.0, 0.0), 45.0);
    assert_eq!(
        settled_fps(&mut rate, 15.0, 0.0),
        45.0,
        "a rise needs headroom"
    );
    assert_eq!(settled_fps(&mut rate, 25.0, 0.0), 30.0);
    assert_eq!(settled_fps(&mut rate, 90.0, 0.0), 30.0);
    assert_eq!(settled_fps(&mut rate, 5.0, 0.0), 60.0);
    assert_eq!(
        settled_fps(&mut rate, 1.0, 24.0),
        45.0,
        "the window itself is slow"
    );
}
