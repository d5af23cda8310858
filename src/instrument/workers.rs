//! Running the parts of a piece of work on several threads, with their cost charged to the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Allocated, Cancel, Inbox, ThreadReading};

/// How long the caller waits for its helpers before it sleeps. The parts end at about the same
/// time, and waking a thread that slept can take longer than this.
const SPIN_TIME: Duration = Duration::from_micros(300);

/// The threads that a piece of work may use, and the token that stops it.
///
/// The default is the calling thread alone.
#[derive(Clone, Default)]
pub struct Workers {
    helpers: Option<Arc<rayon::ThreadPool>>,
    /// The flag that long loops poll, to know when to stop.
    pub cancel: Cancel,
}

impl Workers {
    /// The calling thread and `threads - 1` others.
    pub fn new(threads: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        Self::reporting_to(None, threads, Cancel::default())
    }

    /// The calling thread and `threads - 1` others, which send their scopes to `inbox`.
    pub(crate) fn reporting_to(
        inbox: Option<Inbox>,
        threads: usize,
        cancel: Cancel,
    ) -> Result<Self, rayon::ThreadPoolBuildError> {
        if threads <= 1 {
            return Ok(Self {
                helpers: None,
                cancel,
            });
        }

        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads - 1)
            .start_handler(move |index| {
                if let Some(inbox) = &inbox {
                    inbox.join(&format!("worker {}", index + 1));
                }
            })
            .build()?;
        Ok(Self {
            helpers: Some(Arc::new(pool)),
            cancel,
        })
    }

    /// How many threads there are, the caller's included.
    pub fn threads(&self) -> usize {
        match &self.helpers {
            Some(pool) => pool.current_num_threads() + 1,
            None => 1,
        }
    }

    /// Runs `work` on every part, side by side. What the other threads allocate is charged to
    /// the caller.
    pub fn each<T: Send>(&self, parts: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
        let mut parts = parts.into_iter();
        let Some(pool) = &self.helpers else {
            for part in parts {
                work(part);
            }
            return;
        };

        let own_part = parts.next();
        let batch = Batch::new();
        let waiting_since = pool.in_place_scope(|scope| {
            for part in parts {
                batch.unfinished.fetch_add(1, Relaxed);
                let spawn = || scope.spawn(|_| batch.run_on_helper(|| work(part)));
                // What rayon allocates here is freed on a helper, so it must not count as kept.
                if let ((), Some(handed_over)) = Allocated::during(spawn) {
                    Allocated::charge(0, -handed_over.net_bytes);
                }
            }
            if let Some(part) = own_part {
                work(part);
            }

            let waiting_since = Instant::now();
            while batch.unfinished.load(Relaxed) > 0 && waiting_since.elapsed() < SPIN_TIME {
                std::thread::yield_now();
            }
            waiting_since
        });
        batch.charge_to_caller(waiting_since.elapsed());
    }
}

/// What the helper threads share during one call of [`Workers::each`].
struct Batch {
    handed_out: Instant,
    /// How many of the helpers' parts have not ended.
    unfinished: AtomicUsize,
    allocated: Mutex<Allocated>,
    /// The longest time for which any one helper was ready and not running.
    longest_delay: Mutex<Duration>,
}

impl Batch {
    fn new() -> Self {
        Self {
            handed_out: Instant::now(),
            unfinished: AtomicUsize::new(0),
            allocated: Mutex::default(),
            longest_delay: Mutex::default(),
        }
    }

    /// Runs one part, and notes what it allocated and how long the machine delayed it.
    fn run_on_helper(&self, part: impl FnOnce()) {
        let reading = ThreadReading::now();
        let mut delay = self.handed_out.elapsed();
        puffin::profile_scope!("worker");

        let ((), used) = Allocated::during(part);
        if let Some(used) = used {
            let mut allocated = self.allocated.lock();
            allocated.calls += used.calls;
            allocated.net_bytes += used.net_bytes;
        }

        // A short part cannot have held the caller up enough to show.
        if self.handed_out.elapsed() > SPIN_TIME {
            if let Some(reading) = reading
                && let Some(time) = reading.elapsed()
            {
                delay += time.machine;
            }
            let mut longest_delay = self.longest_delay.lock();
            *longest_delay = delay.max(*longest_delay);
        }
        self.unfinished.fetch_sub(1, Relaxed);
    }

    /// Charges the calling thread with the helpers' allocations, and with as much of their delay
    /// as it `waited` for them.
    fn charge_to_caller(self, waited: Duration) {
        ThreadReading::held_up_by_helper(self.longest_delay.into_inner().min(waited));
        let allocated = self.allocated.into_inner();
        Allocated::charge(allocated.calls, allocated.net_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handing_work_to_helpers_does_not_count_as_memory_that_is_kept() {
        let workers = Workers::new(3).unwrap();
        let ((), allocated) = Allocated::during(|| {
            for _ in 0..500 {
                workers.each(0..3, |_| ());
            }
        });
        let allocated = allocated.unwrap();
        assert!(allocated.calls >= 1000, "{allocated:?}");
        assert!(allocated.net_bytes.abs() < 2000, "{allocated:?}");
    }
}
