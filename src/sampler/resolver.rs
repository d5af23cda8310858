//! The thread that gives samples their functions and lines.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::Subject;
use super::stacks::{Stacks, is_probe, is_workbench};
use super::ticker::Batch;
use crate::instrument::SessionId;
use crate::profile::Stack;

/// If no frame takes the samples, as in a game that hangs, only the latest this many are kept.
const MOST_WAITING: usize = 1 << 20;

pub(super) struct ResolvedSample {
    pub thread: Arc<str>,
    pub session: Option<SessionId>,
    pub has_role: bool,
    pub time_ns: i64,
    pub duration_ns: i64,
    pub stack: Stack,
}

#[derive(Default)]
struct State {
    /// These are in order of time.
    samples: VecDeque<ResolvedSample>,
    until_ns: i64,
}

/// The samples that no frame has taken yet.
#[derive(Default)]
pub(super) struct Resolved {
    state: Mutex<State>,
    changed: Condvar,
}

impl Resolved {
    /// Every sample from before this time has come.
    #[cfg(feature = "workbench")]
    pub(super) fn until_ns(&self) -> i64 {
        self.state.lock().until_ns
    }

    pub(super) fn wait_until(&self, time_ns: i64, longest: Duration) {
        let is_behind = |state: &mut State| state.until_ns < time_ns;
        self.changed
            .wait_while_for(&mut self.state.lock(), is_behind, longest);
    }

    pub(super) fn take_before(&self, time_ns: i64) -> Vec<ResolvedSample> {
        let samples = &mut self.state.lock().samples;
        let count = samples.partition_point(|sample| sample.time_ns < time_ns);
        samples.drain(..count).collect()
    }

    fn add(&self, new: Vec<ResolvedSample>, until_ns: i64) {
        let mut state = self.state.lock();
        for sample in new {
            let samples = &mut state.samples;
            let position = samples.partition_point(|other| other.time_ns <= sample.time_ns);
            samples.insert(position, sample);
            if samples.len() > MOST_WAITING {
                samples.pop_front();
            }
        }
        state.until_ns = until_ns;
        self.changed.notify_all();
    }
}

/// Lets every frame go once no more samples will come, even if that is for a panic.
struct End<'a>(&'a Resolved);

impl Drop for End<'_> {
    fn drop(&mut self) {
        self.0.add(Vec::new(), i64::MAX);
    }
}

/// Resolves batches until the sampler has ended.
pub(super) fn run(subject: Subject, batches: &Receiver<Batch>, resolved: &Resolved) {
    let _end = End(resolved);
    let mut stacks = Stacks::default();
    for batch in batches {
        let mut samples = Vec::with_capacity(batch.samples.len());
        for sample in batch.samples {
            let Some(stack) = stacks.resolve(&sample.addresses) else {
                continue;
            };
            let is_own_work = if subject == Subject::Program {
                is_probe(&stack)
            } else {
                !sample.has_role && is_workbench(&stack)
            };
            if is_own_work {
                continue;
            }
            samples.push(ResolvedSample {
                thread: sample.thread,
                session: sample.session,
                has_role: sample.has_role,
                time_ns: sample.time_ns,
                duration_ns: sample.duration_ns,
                stack,
            });
        }
        resolved.add(samples, batch.until_ns);
    }
}
