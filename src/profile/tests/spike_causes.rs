//! What is blamed for a spike.

use serde_json::json;

use super::profiles::{
    FrameTimes, MAIN, WORKER, call, hosted_profile, only, physics_frame, spikes_in_trace,
};

#[test]
fn a_thread_that_is_always_at_work_is_not_blamed() {
    let spikes = spikes_in_trace(40, |index, start_ms| {
        let is_slow = index == 20;
        let mut calls = physics_frame(start_ms, if is_slow { 31.5 } else { 3.5 });
        let job_count = if is_slow { 8 } else { 4 };
        for job in 0..job_count {
            calls.push(call("stream", WORKER, start_ms + f64::from(job) * 4.0, 3.7));
        }
        calls
    });

    assert_eq!(only(&spikes).scope.as_deref(), Some("physics"));
}

#[test]
fn a_thread_that_waits_for_the_frame_is_not_blamed() {
    let spikes = spikes_in_trace(40, |index, start_ms| {
        let physics_ms = if index == 20 { 31.5 } else { 3.5 };
        let mut calls = physics_frame(start_ms, physics_ms);
        calls.push(call("WaitForJob", WORKER, start_ms, physics_ms + 0.2));
        calls
    });

    assert_eq!(only(&spikes).scope.as_deref(), Some("physics"));
}

#[test]
fn work_that_misses_a_refresh_is_blamed_and_not_the_wait_for_the_next() {
    let spikes = spikes_in_trace(60, |index, start_ms| {
        let is_slow = index == 30;
        let work_ms = if is_slow { 17.0 } else { 13.0 };
        let frame_ms = if is_slow { 32.0 } else { 15.9 };
        vec![
            call("frame", MAIN, start_ms, frame_ms),
            call("physics", MAIN, start_ms, work_ms),
            call("wait_vsync", MAIN, start_ms + work_ms, frame_ms - work_ms),
        ]
    });

    assert_eq!(only(&spikes).scope.as_deref(), Some("physics"));
}

#[test]
fn only_work_that_the_frame_waited_for_is_blamed() {
    // The worker's job ends `late_ms` after the slow scope of frame 20.
    for (late_ms, culprit) in [(8.0, "physics"), (-9.0, "physics"), (-0.05, "unzip")] {
        let spikes = spikes_in_trace(40, |index, start_ms| {
            if index != 20 {
                return physics_frame(start_ms, 1.0);
            }
            let mut calls = physics_frame(start_ms, 25.0);
            calls.push(call("unzip", WORKER, start_ms + 0.5, 24.75 + late_ms));
            calls
        });

        assert_eq!(only(&spikes).scope.as_deref(), Some(culprit), "{late_ms}");
    }
}

#[test]
fn slow_work_that_began_in_the_frame_before_is_blamed_and_not_the_wait_for_it() {
    let spikes = spikes_in_trace(40, |index, start_ms| {
        let wait_ms = if index == 21 { 30.0 } else { 1.0 };
        let mut calls = vec![
            call("frame", MAIN, start_ms, 3.0 + wait_ms),
            call("extract", MAIN, start_ms + 2.0, wait_ms),
        ];
        // In frame 21 the worker is still at the job of frame 20.
        if index != 21 {
            let job_ms = if index == 20 { 41.9 } else { 12.9 };
            calls.push(call("render", WORKER, start_ms + 6.0, job_ms));
            calls.push(call("bake", WORKER, start_ms + 6.1, job_ms - 0.2));
        }
        calls
    });

    let spike = only(&spikes);
    assert_eq!(spike.scope.as_deref(), Some("bake"));
    assert_eq!(spike.worst_frame, 21);
}

#[test]
fn a_scope_beside_the_frames_own_is_blamed_and_is_no_stall() {
    let spikes = spikes_in_trace(30, |index, start_ms| {
        let paint_ms = if index == 9 { 55.0 } else { 1.0 };
        vec![
            call("update", MAIN, start_ms, 3.0),
            call("paint", MAIN, start_ms + 3.0, paint_ms),
        ]
    });

    let spike = only(&spikes);
    assert_eq!(spike.scope.as_deref(), Some("paint"));
    assert_eq!(spike.frames, [9]);
    assert_eq!(spike.ms, 55.0);
}

#[test]
fn a_trace_with_thread_times_tells_work_from_time_off_the_processor() {
    let spikes = spikes_in_trace(400, |index, start_ms| {
        let (physics_ms, cpu_ms) = match index {
            33 | 101 | 290 => (14.0, 2.1),
            200 => (12.0, 12.0),
            _ => (2.0, 2.0),
        };
        let mut calls = physics_frame(start_ms, physics_ms);
        let physics = &mut calls[1];
        physics["tdur"] = json!(cpu_ms * 1e3);
        calls
    });

    let [work, off_processor] = &spikes[..] else {
        panic!("{spikes:?}")
    };
    assert_eq!(work.cause, "scope");
    assert_eq!(work.frames, [200]);
    assert_eq!(off_processor.cause, "machine");
    assert_eq!(off_processor.frames, [33, 101, 290]);
}

#[test]
fn the_machine_is_blamed_for_its_part_and_the_game_for_its_work_and_its_sleep() {
    let profile = hosted_profile(200, |index| match index {
        // The machine holds up `ai`.
        20 => FrameTimes {
            ai_ms: 9.0,
            machine_ms: 8.0,
            ..FrameTimes::USUAL
        },
        // `save` works, while the machine holds up `ai` for longer.
        60 => FrameTimes {
            ai_ms: 13.0,
            save_ms: 5.1,
            cpu_ms: 6.1,
            machine_ms: 12.0,
        },
        // `save` sleeps, while the machine holds up `ai` for longer.
        111 => FrameTimes {
            ai_ms: 9.0,
            save_ms: 6.1,
            machine_ms: 8.0,
            ..FrameTimes::USUAL
        },
        // `save` works, and the machine holds up the thread outside the scopes.
        170 => FrameTimes {
            save_ms: 4.1,
            cpu_ms: 5.1,
            machine_ms: 7.0,
            ..FrameTimes::USUAL
        },
        _ => FrameTimes::USUAL,
    });

    let spikes = profile.spikes();
    let [game, machine] = &spikes[..] else {
        panic!("{spikes:?}")
    };
    assert_eq!(game.cause, "scope");
    assert_eq!(game.scope.as_deref(), Some("save"));
    assert_eq!(game.frames, [60, 111, 170]);
    assert_eq!(machine.cause, "machine");
    assert_eq!(machine.scope, None);
    assert_eq!(machine.frames, [20]);
}

#[cfg(target_os = "linux")]
mod on_the_real_clock {
    use std::time::Duration;

    use crate::draw::DrawList;
    use crate::engine::{Declare, Framing, Game, Scene};
    use crate::session::Catalog;
    use crate::testing::{bare_game, capture};

    /// A game that sleeps in tick 50.
    #[derive(Clone, serde::Serialize)]
    struct Sleeper;

    impl Game for Sleeper {
        bare_game!("sleeper");
        type Settings = ();
        type Scratch = ();

        fn declare(d: &mut Declare<Self>) {
            d.system("nap", |_, tick| {
                if tick.number == 50 {
                    std::thread::sleep(Duration::from_millis(150));
                }
            });
        }

        fn new(_: u64, (): &()) -> Self {
            Self
        }

        fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
    }

    #[test]
    fn a_sleeping_system_is_blamed() {
        let catalog = Catalog::default().game::<Sleeper>();
        let report = capture(&catalog.load("sleeper").unwrap(), 100).report();
        assert!(report.counters["waits"].max >= 1.0);
        assert!(report.counters["cpu_ms"].max < 100.0);

        let mut spikes = report.spikes.iter();
        let spike = spikes.find(|spike| spike.frames.contains(&50)).unwrap();
        assert_eq!(spike.cause, "scope");
        assert_eq!(spike.scope.as_deref(), Some("nap"));
    }
}
