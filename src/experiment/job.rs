use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use parking_lot::Mutex;

use super::Allowance;
use crate::engine::Halt;
use crate::session::guarded;

type Latest<T> = Option<Result<Arc<T>, Halt>>;

/// An experiment on its own thread, with its results so far. Dropping it cancels it.
pub struct Job<T> {
    latest: Arc<Mutex<Latest<T>>>,
    allowance: Allowance,
    started: Instant,
    thread: JoinHandle<()>,
}

impl<T: Send + Sync + 'static> Job<T> {
    /// Starts `work`, which hands what it has so far to its second argument.
    pub fn spawn(
        allowance: Allowance,
        work: impl FnOnce(&Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    ) -> Self {
        let latest = Arc::new(Mutex::new(None));
        let (shared, granted) = (Arc::clone(&latest), allowance.clone());
        let thread = std::thread::spawn(move || {
            let result = guarded(|| {
                work(&granted, &mut |so_far| {
                    *shared.lock() = Some(Ok(Arc::new(so_far)))
                })
            });
            *shared.lock() = Some(result.map(Arc::new));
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
    /// Its result, or the best that it has so far.
    pub fn latest(&self) -> Latest<T> {
        self.latest.lock().clone()
    }

    /// Whether it has ended.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// How far along it is, from 0 to 1. One that may be extended creeps towards the end.
    pub fn progress(&self) -> f64 {
        let share = self.started.elapsed().as_secs_f64() / self.allowance.seconds;
        if self.allowance.most_seconds > self.allowance.seconds && share > 0.8 {
            1.0 - 0.16 / share
        } else {
            share.min(1.0)
        }
    }

    /// How far it is past all the time that it may take, as in a tick that cannot be stopped.
    pub fn overdue_s(&self) -> f64 {
        self.started.elapsed().as_secs_f64() - self.allowance.longest_s()
    }

    /// Asks it to end with what it has.
    pub fn cancel(&self) {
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
