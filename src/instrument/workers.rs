use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Allocated, Cancel, Inbox, ThreadReading};

/// The parts end at about the same time, and waking a thread that slept can take longer than this.
const WAIT_AWAKE: Duration = Duration::from_micros(300);

/// The threads that a piece of work may use, and the token that stops it.
///
/// The default is the calling thread alone.
#[derive(Clone, Default)]
pub struct Workers {
    helpers: Option<Arc<rayon::ThreadPool>>,
    /// Long loops poll this.
    pub cancel: Cancel,
}

impl Workers {
    /// The calling thread and `threads - 1` others.
    pub fn new(threads: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        Self::reporting_to(None, threads, Cancel::default())
    }

    /// As [`new`](Self::new), with the other threads' scopes sent to `inbox`.
    pub fn reporting_to(
        inbox: Option<Inbox>,
        threads: usize,
        cancel: Cancel,
    ) -> Result<Self, rayon::ThreadPoolBuildError> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.saturating_sub(1))
            .start_handler(move |index| {
                if let Some(inbox) = &inbox {
                    inbox.join(&format!("worker {}", index + 1));
                }
            });
        let helpers = (threads > 1)
            .then(|| pool.build().map(Arc::new))
            .transpose()?;
        Ok(Self { helpers, cancel })
    }

    /// How many threads there are, the caller's included.
    pub fn threads(&self) -> usize {
        self.helpers
            .as_ref()
            .map_or(1, |pool| pool.current_num_threads() + 1)
    }

    /// Runs `work` on every part, side by side. What the other threads allocate is charged to
    /// the caller.
    pub fn each<T: Send>(&self, parts: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
        let mut parts = parts.into_iter();
        let Some(pool) = &self.helpers else {
            return parts.for_each(work);
        };
        let own = parts.next();
        let charges = Mutex::new(Allocated::default());
        let unfinished = AtomicUsize::new(0);
        let longest_delay = Mutex::new(Duration::ZERO);
        let handed_out = Instant::now();
        let waiting = pool.in_place_scope(|scope| {
            for part in parts {
                unfinished.fetch_add(1, Relaxed);
                scope.spawn(|_| {
                    let reading = ThreadReading::now();
                    let mut delay = handed_out.elapsed();
                    puffin::profile_scope!("worker");
                    if let ((), Some(used)) = Allocated::during(|| work(part)) {
                        let mut charges = charges.lock();
                        charges.calls += used.calls;
                        charges.net_bytes += used.net_bytes;
                    }
                    // A short part cannot have held the caller up enough to show.
                    if handed_out.elapsed() > WAIT_AWAKE {
                        delay += reading
                            .and_then(|reading| reading.elapsed())
                            .unwrap_or_default()
                            .machine;
                        let mut longest = longest_delay.lock();
                        *longest = delay.max(*longest);
                    }
                    unfinished.fetch_sub(1, Relaxed);
                });
            }
            own.map(&work);
            let waiting = Instant::now();
            while unfinished.load(Relaxed) > 0 && waiting.elapsed() < WAIT_AWAKE {
                std::thread::yield_now();
            }
            waiting
        });
        ThreadReading::held_up_by_helper(longest_delay.into_inner().min(waiting.elapsed()));
        let charges = charges.into_inner();
        Allocated::charge(charges.calls, charges.net_bytes);
    }
}
