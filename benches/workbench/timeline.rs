//! What a frame of the window takes with ten million spans in the timeline.

use std::sync::Arc;
use std::time::Duration;

use framelab::Offscreen;
use framelab::capture::{Capture, Destination};
use framelab::prelude::*;
use framelab::profile::{Frame, Names, Span};
use framelab::session::Catalog;

use crate::{median, timed_ms};

const FRAMES: u64 = 20_000;
const THREADS: usize = 5;
/// Each thread's 100 spans a frame are this many tasks, each of four calls inside one another.
const TASKS: i64 = 25;

pub fn print_costs() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("spans.framelab");
    Destination::new(&path)
        .and_then(|file| file.save(&many_spans()))
        .expect("room on the disk");
    let mut workbench =
        Offscreen::of_file(Catalog::built_in(), &path.to_string_lossy()).expect("a capture");

    for frame_count in [FRAMES, 3000, 300, 30, 3, 1] {
        workbench.select_frames(0..frame_count);
        let mut frame_ms = |panel| {
            workbench.show_panel(panel);
            // The index and the figures are made on other threads.
            for _ in 0..100 {
                workbench.run_frame();
                std::thread::sleep(Duration::from_millis(if frame_count == FRAMES {
                    50
                } else {
                    5
                }));
            }
            median((0..101).map(|_| timed_ms(|| workbench.run_frame())))
        };
        let with_ms = frame_ms("Timeline");
        let without_ms = frame_ms("Diff");
        println!(
            "{frame_count} frames in view: the window takes {with_ms:.2} ms, and {without_ms:.2} without the timeline"
        );
    }
}

fn many_spans() -> Capture {
    let mut rng = SimRng::seed_from_u64(1);
    let mut names = Names::default();
    let threads: Vec<_> = (0..THREADS)
        .map(|thread| names.intern(&format!("thread {thread}")))
        .collect();
    let scopes: Vec<_> = (0..200)
        .map(|scope| names.intern(&format!("system {scope}")))
        .collect();

    let mut capture = Capture::default();
    for index in 0..FRAMES {
        let start_ns = index as i64 * 16_000_000;
        let mut spans = Vec::new();
        for &thread in &threads {
            for call in 0..TASKS * 4 {
                let depth = call % 4;
                spans.push(Span {
                    name: scopes[rng.random_range(0..scopes.len())],
                    thread,
                    depth: depth as u32,
                    start_ns: start_ns + call / 4 * 600_000 + depth * 10_000,
                    duration_ns: 500_000 - depth * 120_000 + rng.random_range(0..90_000),
                    off_cpu_us: 0,
                });
            }
        }
        capture.profile.frames.push_back(Arc::new(Frame {
            index,
            start_ns,
            work_ns: 15_000_000,
            spans: spans.into(),
            ..Frame::default()
        }));
    }
    capture.profile.names = Arc::new(names);
    capture
}
