//! puffin does not say which thread runs the frames, so that is worked out from what the threads do.

use indexmap::IndexMap;

use crate::profile::{Frame, GAME_THREAD, Name, Names};

#[derive(Clone, Copy, Default)]
struct Activity {
    /// The frames in which the thread has a scope.
    frames: u64,
    /// Those in which it is the busiest.
    busiest_in: u64,
}

/// What each thread has done in the frames so far.
#[derive(Default)]
pub(super) struct ThreadTally(IndexMap<Name, Activity>);

/// Such a row is filled by hand, on the GPU's clock.
fn is_gpu(name: &str) -> bool {
    name.to_lowercase().contains("gpu")
}

impl ThreadTally {
    pub fn add(&mut self, frame: &Frame, names: &Names) {
        for thread in frame.threads() {
            self.0.entry(thread).or_default().frames += 1;
        }
        let on_cpu = frame.threads().filter(|&thread| !is_gpu(&names[thread]));
        if let Some(busiest) = on_cpu.max_by_key(|&thread| frame.busy_ns(thread)) {
            self.0[&busiest].busiest_in += 1;
        }
    }

    /// Of the threads that work in nearly every frame, the one that is named as the main thread,
    /// or else the one that is most often the busiest.
    pub fn main_thread(&self, names: &Names) -> Option<Name> {
        let on_cpu = self
            .0
            .iter()
            .filter(|(thread, _)| !is_gpu(&names[**thread]));
        let most_frames = on_cpu
            .map(|(_, activity)| activity.frames)
            .max()
            .unwrap_or(0);
        let rank = |thread: Name, activity: Activity| {
            let name = &names[thread];
            let is_named_so = [GAME_THREAD, "main"]
                .iter()
                .any(|usual| name.eq_ignore_ascii_case(usual));
            let is_steady = activity.frames * 10 >= most_frames * 9;
            (!is_gpu(name), is_steady, is_named_so, activity.busiest_in)
        };
        self.0
            .iter()
            .max_by_key(|(thread, activity)| rank(**thread, **activity))
            .map(|(thread, _)| *thread)
    }
}
