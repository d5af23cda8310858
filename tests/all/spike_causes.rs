//! Which frames are spikes, and what is blamed for them.

use std::sync::Arc;
use std::time::Duration;

use framelab::capture::Report;
use framelab::prelude::*;
use framelab::profile::{Frame, Names, Profile, Sample, Span, SpikeFinder, SpikeGroup};
use serde_json::{Value, json};

use crate::traces::{call, framed, with};

fn physics_frame(start_ms: f64, physics_ms: f64) -> Vec<Value> {
    vec![
        call("frame", 1, start_ms, physics_ms + 0.5),
        call("physics", 1, start_ms + 0.25, physics_ms),
    ]
}

fn with_physics(count: u64, mut physics_ms: impl FnMut(u64) -> f64) -> Report {
    framed(count, |index, start_ms| {
        physics_frame(start_ms, physics_ms(index))
    })
}

#[track_caller]
fn only(spikes: &[SpikeGroup]) -> &SpikeGroup {
    assert_eq!(spikes.len(), 1, "{spikes:?}");
    &spikes[0]
}

#[test]
fn a_hitch_is_found_whole_at_any_length_and_a_step_that_stays_is_none() {
    for length in [1, 2, 7, 25, 90, 1500] {
        let hitch = 40..40 + length;
        let report = with_physics(
            length + 60,
            |index| if hitch.contains(&index) { 30.0 } else { 2.0 },
        );
        let spike = only(&report.spikes);
        assert_eq!(spike.frames, Vec::from_iter(hitch));
        assert_eq!(
            (spike.scope.as_deref(), spike.ms, spike.usual_ms),
            (Some("physics"), 30.0, 2.0)
        );
    }
    assert_eq!(
        with_physics(200, |index| if index < 40 { 2.0 } else { 9.0 }).spikes,
        []
    );
    assert_eq!(
        with_physics(200, |index| if index < 40 { 9.0 } else { 2.0 }).spikes,
        []
    );
}

#[test]
fn a_hitch_that_is_noisy_or_has_sloping_sides_is_still_one_hitch() {
    let mut rng = SimRng::seed_from_u64(3);
    let noisy = with_physics(300, |index| {
        if (60..170).contains(&index) {
            rng.random_range(7.0..60.0)
        } else {
            2.0
        }
    });
    let spike = only(&noisy.spikes);
    assert_eq!(
        (&spike.frames, spike.usual_ms),
        (&Vec::from_iter(60..170), 2.0)
    );
    let sloping = with_physics(400, |index| {
        2.0 + (60.0 - index.abs_diff(200) as f64).max(0.0)
    });
    let spike = only(&sloping.spikes);
    assert_eq!(
        (spike.period, spike.worst_frame, spike.usual_ms),
        (None, 200, 2.0)
    );
    assert!(
        spike.sentence.starts_with("in frames 14"),
        "{}",
        spike.sentence
    );
}

#[test]
fn a_period_that_holds_for_a_while_says_when() {
    let report = with_physics(900, |index| {
        if (300..400).contains(&index) && index % 20 == 0 {
            20.0
        } else {
            2.0
        }
    });
    assert!(
        only(&report.spikes)
            .sentence
            .starts_with("every 20 frames from frame 300 to 380, ")
    );
}

#[test]
fn a_thread_that_is_always_at_work_or_waits_for_the_frame_is_not_blamed() {
    for is_idle in [false, true] {
        let report = framed(40, |index, start_ms| {
            let physics_ms = if index == 20 { 31.5 } else { 3.5 };
            let mut events = physics_frame(start_ms, physics_ms);
            if is_idle {
                events.push(call("WaitForJob", 2, start_ms, physics_ms + 0.2));
            } else {
                let jobs = if index == 20 { 8 } else { 4 };
                events.extend(
                    (0..jobs).map(|job| call("stream", 2, start_ms + f64::from(job) * 4.0, 3.7)),
                );
            }
            events
        });
        assert_eq!(
            only(&report.spikes).scope.as_deref(),
            Some("physics"),
            "{is_idle}"
        );
    }
}

#[test]
fn work_that_misses_a_refresh_is_blamed_and_not_the_wait_for_the_next() {
    let report = framed(60, |index, start_ms| {
        let (work_ms, total_ms) = if index == 30 {
            (17.0, 32.0)
        } else {
            (13.0, 15.9)
        };
        let wait = call("wait_vsync", 1, start_ms + work_ms, total_ms - work_ms);
        vec![
            call("frame", 1, start_ms, total_ms),
            call("physics", 1, start_ms, work_ms),
            wait,
        ]
    });
    assert_eq!(only(&report.spikes).scope.as_deref(), Some("physics"));
}

#[test]
fn frames_dropped_evenly_at_no_usual_rate_are_a_stall() {
    let dropped = with_intervals(|index| if index % 10 == 5 { 33.3 } else { 16.7 });
    assert_eq!(
        (only(&dropped).cause, dropped[0].period),
        ("stall", Some(10))
    );
}

#[test]
fn a_spike_is_found_at_the_start_of_a_new_level_and_on_it() {
    let report = with_physics(300, |index| match index {
        0..50 => 1.0,
        50 => 200.0,
        150 => 40.0,
        _ => 6.0,
    });
    let spike = only(&report.spikes);
    assert_eq!(
        (
            &spike.frames[..],
            spike.worst_frame,
            spike.ms,
            spike.usual_ms
        ),
        (&[50, 150][..], 50, 200.0, 6.0)
    );
    assert!(
        spike
            .sentence
            .contains("worst in frame 50, `physics` takes 200 ms"),
        "{}",
        spike.sentence
    );
}

#[test]
fn a_period_is_found_among_unrelated_spikes_and_not_in_them_alone() {
    for seed in 0..10 {
        for period in [None, Some(97)] {
            let mut rng = SimRng::seed_from_u64(seed);
            let is_due = |index: u64| period.is_some_and(|period| index % period == 30);
            let report = with_physics(2000, |index| {
                if rng.random_bool(0.02) || is_due(index) {
                    9.0
                } else {
                    2.0
                }
            });
            assert_eq!(only(&report.spikes).period, period, "seed {seed}");
        }
    }
}

#[test]
fn only_work_that_the_frame_waited_for_is_blamed() {
    // The other thread's job ends this long after the slow scope of frame 20.
    for (late_ms, culprit) in [(8.0, "physics"), (-9.0, "physics"), (-0.05, "unzip")] {
        let report = framed(40, |index, start_ms| {
            let mut events = physics_frame(start_ms, if index == 20 { 25.0 } else { 1.0 });
            if index == 20 {
                events.push(call("unzip", 2, start_ms + 0.5, 24.75 + late_ms));
            }
            events
        });
        assert_eq!(
            only(&report.spikes).scope.as_deref(),
            Some(culprit),
            "{late_ms}"
        );
    }
}

#[test]
fn slow_work_that_began_in_the_frame_before_is_blamed_and_not_the_wait_for_it() {
    let report = framed(40, |index, start_ms| {
        let wait_ms = if index == 21 { 30.0 } else { 1.0 };
        let job_ms = if index == 20 { 41.9 } else { 12.9 };
        let mut events = vec![
            call("frame", 1, start_ms, 3.0 + wait_ms),
            call("extract", 1, start_ms + 2.0, wait_ms),
        ];
        if index != 21 {
            events.extend([
                call("render", 2, start_ms + 6.0, job_ms),
                call("bake", 2, start_ms + 6.1, job_ms - 0.2),
            ]);
        }
        events
    });
    assert_eq!(
        (
            only(&report.spikes).scope.as_deref(),
            report.spikes[0].worst_frame
        ),
        (Some("bake"), 21)
    );
}

#[test]
fn a_scope_beside_the_frames_own_is_blamed_and_is_no_stall() {
    let report = framed(30, |index, start_ms| {
        vec![
            call("update", 1, start_ms, 3.0),
            call(
                "paint",
                1,
                start_ms + 3.0,
                if index == 9 { 55.0 } else { 1.0 },
            ),
        ]
    });
    let spike = only(&report.spikes);
    assert_eq!(
        json!([spike.scope, spike.frames, spike.ms]),
        json!(["paint", [9], 55.0])
    );
}

#[test]
fn a_trace_with_thread_times_tells_work_from_time_off_the_processor() {
    let report = framed(400, |index, start_ms| {
        let (ms, cpu_ms) = match index {
            33 | 101 | 290 => (14.0, 2.1),
            200 => (12.0, 12.0),
            _ => (2.0, 2.0),
        };
        let mut events = physics_frame(start_ms, ms);
        events[1] = with(events[1].take(), "tdur", cpu_ms * 1e3);
        events
    });
    let found: Vec<_> = report
        .spikes
        .iter()
        .map(|spike| (spike.cause, &spike.frames[..]))
        .collect();
    assert_eq!(
        found,
        [("scope", &[200][..]), ("machine", &[33, 101, 290][..])]
    );
}

fn with_intervals(interval_ms: impl Fn(u64) -> f64) -> Vec<SpikeGroup> {
    let frame = |index| {
        Arc::new(Frame {
            index,
            work_ns: 500_000,
            interval_ns: Some((interval_ms(index) * 1e6) as i64),
            ..Frame::default()
        })
    };
    Profile {
        frames: (0..600).map(frame).collect(),
        ..Profile::default()
    }
    .spikes()
}

#[test]
fn a_screens_refresh_rate_is_no_stall_and_does_not_hide_one() {
    for hz in [65.0, 70.0, 75.0, 85.0, 90.0, 100.0, 144.0] {
        let shown_ms = |index: u64| (index as f64 * hz / 60.0).ceil() * 1000.0 / hz;
        let interval_ms = |index: u64| shown_ms(index + 1) - shown_ms(index);
        assert_eq!(with_intervals(interval_ms), [], "{hz} Hz");
        let stalled = with_intervals(|index| {
            if index == 301 {
                90.0
            } else {
                interval_ms(index)
            }
        });
        assert_eq!(
            (only(&stalled).cause, &stalled[0].frames[..]),
            ("stall", &[301][..]),
            "{hz} Hz"
        );
    }
}

/// Frames of two scopes. `times_ms` gives both scopes' times, the thread's time on the processor, and its time in the queue.
fn hosted(count: u64, times_ms: impl Fn(u64) -> [f64; 4]) -> Profile {
    let mut names = Names::default();
    let [thread, ai, save, cpu, machine] =
        ["game", "ai", "save", "cpu_ms", "machine_ms"].map(|name| names.intern(name));
    let frame = |index| {
        let [ai_ms, save_ms, cpu_ms, machine_ms] = times_ms(index);
        let span = |name, ms: f64| Span {
            name,
            thread,
            depth: 0,
            start_ns: 0,
            duration_ns: (ms * 1e6) as i64,
            off_cpu_us: 0,
        };
        Arc::new(Frame {
            index,
            work_ns: ((ai_ms + save_ms) * 1e6) as i64,
            spans: vec![span(ai, ai_ms), span(save, save_ms)],
            counters: vec![
                Sample {
                    name: cpu,
                    time_ns: 0,
                    value: cpu_ms,
                },
                Sample {
                    name: machine,
                    time_ns: 0,
                    value: machine_ms,
                },
            ],
            ..Frame::default()
        })
    };
    Profile {
        frames: (0..count).map(frame).collect(),
        names: Arc::new(names),
        ..Profile::default()
    }
}

#[test]
fn the_machine_is_blamed_for_its_part_and_the_game_for_its_work_and_its_sleep() {
    let profile = hosted(200, |index| match index {
        20 => [9.0, 0.1, 1.1, 8.0],
        // Work, and a sleep, each while the machine took more in another scope.
        60 => [13.0, 5.1, 6.1, 12.0],
        111 => [9.0, 6.1, 1.1, 8.0],
        // Held up outside the scopes.
        170 => [1.0, 4.1, 5.1, 7.0],
        _ => [1.0, 0.1, 1.1, 0.0],
    });
    let found: Vec<_> = profile
        .spikes()
        .into_iter()
        .map(|spike| json!([spike.cause, spike.scope, spike.frames]))
        .collect();
    assert_eq!(
        found,
        [
            json!(["scope", "save", [60, 111, 170]]),
            json!(["machine", null, [20]])
        ]
    );
}

#[test]
fn many_small_spikes_never_push_out_a_large_one() {
    let profile = hosted(3000, |index| match index {
        11 => [1.0, 400.0, 401.0, 0.0],
        _ if index % 5 == 0 => [4.0, 0.1, 4.1, 0.0],
        _ => [1.0, 0.1, 1.1, 0.0],
    });
    let mut finder = SpikeFinder::default();
    // With no time allowed it goes on a step at a time, as in a window.
    while finder.update(&profile, true, Duration::ZERO).has_more {}
    assert_eq!(
        SpikeGroup::of(finder.spikes(), &profile.range()),
        profile.spikes()
    );
    finder.keep_largest(50);
    assert!(finder.spikes().len() == 50 && finder.spikes().any(|spike| spike.frame == 11));
}

#[cfg(target_os = "linux")]
#[test]
fn a_sleeping_system_is_blamed_on_the_real_clock() {
    #[derive(Clone, serde::Serialize)]
    struct Sleeper;
    impl Game for Sleeper {
        crate::support::bare_game!("sleeper");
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
    let scenario = framelab::session::Catalog::default()
        .game::<Sleeper>()
        .load("sleeper")
        .unwrap();
    let report = crate::support::capture(&scenario, 100).report();
    assert!(report.counters["waits"].max >= 1.0 && report.counters["cpu_ms"].max < 100.0);
    let blamed = report
        .spikes
        .iter()
        .find(|spike| spike.frames.contains(&50))
        .unwrap();
    assert_eq!(
        (blamed.cause, blamed.scope.as_deref()),
        ("scope", Some("nap"))
    );
}
