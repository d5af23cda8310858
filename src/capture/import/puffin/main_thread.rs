//! puffin does not say which thread runs the frames, so that is worked out from what the threads do.

use indexmap::IndexMap;

use crate::profile::{Frame, GAME_THREAD, Name, Names};

/// A thread is steady if it works in at least this share of the frames that the most regular one does.
const STEADY_PERCENT: u64 = 90;

#[derive(Default)]
struct Activity {
    /// In how many frames the thread has a scope.
    frames: u64,
    /// In how many frames it is the busiest.
    busiest_in: u64,
}

/// How much a thread looks like the main one. Each field counts for more than all those after it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_on_cpu: bool,
    is_steady: bool,
    is_named_main: bool,
    busiest_in: u64,
}

/// What each thread has done in the frames so far.
#[derive(Default)]
pub(super) struct ThreadTally {
    threads: IndexMap<Name, Activity>,
}

/// Whether a thread is really a row of GPU work, which is filled by hand and on the GPU's clock.
fn is_gpu(name: &str) -> bool {
    name.to_lowercase().contains("gpu")
}

impl ThreadTally {
    pub(super) fn add(&mut self, frame: &Frame, names: &Names) {
        for thread in frame.threads() {
            self.threads.entry(thread).or_default().frames += 1;
        }
        let on_cpu = frame.threads().filter(|&thread| !is_gpu(&names[thread]));
        if let Some(busiest) = on_cpu.max_by_key(|&thread| frame.busy_ns(thread)) {
            self.threads[&busiest].busiest_in += 1;
        }
    }

    /// Of the threads that work in nearly every frame, the one that is named as the main thread,
    /// or else the one that is most often the busiest.
    pub(super) fn main_thread(&self, names: &Names) -> Option<Name> {
        let mut most_frames = 0;
        for (&thread, activity) in &self.threads {
            if !is_gpu(&names[thread]) {
                most_frames = most_frames.max(activity.frames);
            }
        }

        let (&thread, _) = self.threads.iter().max_by_key(|&(&thread, activity)| {
            let name = &names[thread];
            Rank {
                is_on_cpu: !is_gpu(name),
                is_steady: activity.frames * 100 >= most_frames * STEADY_PERCENT,
                is_named_main: name.eq_ignore_ascii_case(GAME_THREAD)
                    || name.eq_ignore_ascii_case("main"),
                busiest_in: activity.busiest_in,
            }
        })?;
        Some(thread)
    }
}
