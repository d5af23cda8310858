//! Runs an experiment in the background.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use parking_lot::Mutex;

use super::Allowance;
use crate::engine::Halt;
use crate::session::guarded;

/// Past this share of its usual time, the progress of a job that may be extended only creeps towards 1.
const CREEP_FROM_SHARE: f64 = 0.8;
/// It is `CREEP_FROM_SHARE * (1 - CREEP_FROM_SHARE)`, so that progress does not jump where it starts to creep.
const CREEP_SCALE: f64 = 0.16;

/// A job's newest result; `None` until it has reported one.
type Latest<T> = Option<Result<Arc<T>, Halt>>;

/// An experiment on its own thread, with its results so far. Dropping it cancels it.
pub(crate) struct Job<T> {
    latest: Arc<Mutex<Latest<T>>>,
    allowance: Allowance,
    started: Instant,
    thread: JoinHandle<()>,
}

impl<T: Send + Sync + 'static> Job<T> {
    /// Starts `work`, which hands what it has so far to its second argument.
    pub(crate) fn spawn(
        allowance: Allowance,
        work: impl FnOnce(&Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    ) -> Self {
        let latest = Arc::new(Mutex::new(None));
        let thread = std::thread::spawn({
            let latest = Arc::clone(&latest);
            let allowance = allowance.clone();
            move || {
                let mut report = |so_far| *latest.lock() = Some(Ok(Arc::new(so_far)));
                let result = guarded(|| work(&allowance, &mut report));
                *latest.lock() = Some(result.map(Arc::new));
            }
        });
        Self {
            latest,
            allowance,
            started: Instant::now(),
            thread,
        }
    }
}

impl<T> Job<T> {
    /// The job's result, or the best that it has so far.
    pub(crate) fn latest(&self) -> Latest<T> {
        self.latest.lock().clone()
    }

    /// Whether the job has ended.
    pub(crate) fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// How far along the job is, from 0 to 1. One that may be extended creeps towards the end.
    pub(crate) fn progress(&self) -> f64 {
        let share = self.started.elapsed().as_secs_f64() / self.allowance.seconds;
        let may_be_extended = self.allowance.most_seconds > self.allowance.seconds;
        if may_be_extended && share > CREEP_FROM_SHARE {
            1.0 - CREEP_SCALE / share
        } else {
            share.min(1.0)
        }
    }

    /// How far the job is past all the time that it may take, as in a tick that cannot be stopped.
    pub(crate) fn overdue_s(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - self.allowance.longest_s()
    }

    /// Asks the job to end with what it has.
    pub(crate) fn cancel(&self) {
        self.allowance.cancel.raise();
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if !self.is_finished() {
            self.cancel();
        }
    }
}
