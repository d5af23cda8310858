//! How much of a stretch of time the calling thread spent running, and why it spent the rest not.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// How long this thread has waited for helper threads that the machine kept from running.
    static HELD_UP_BY_HELPERS: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// What one thread did between two [`ThreadReading`]s.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThreadTime {
    /// Time on the processor.
    pub cpu: Duration,
    /// Time in which it was ready and not running. A sleep or a wait is not part of this.
    pub machine: Duration,
    /// How often the system took the processor away.
    pub preemptions: u64,
    /// How often the thread gave the processor up.
    pub waits: u64,
}

/// The system's running totals for one thread.
#[derive(Clone, Copy)]
struct Totals {
    cpu: Duration,
    /// Time in the scheduler's queue, which not every kernel counts.
    queued: Option<Duration>,
    preemptions: u64,
    waits: u64,
}

/// The calling thread's totals at one moment. It costs about 2 µs, so take one a frame and not one a scope.
#[derive(Clone, Copy)]
pub(crate) struct ThreadReading {
    totals: Totals,
    held_up_by_helpers: Duration,
    /// The system calls of a reading are where the thread is likeliest to be pre-empted, so the
    /// reading itself is timed and left out.
    began: Instant,
    ended: Instant,
}

impl ThreadReading {
    /// `None` on a system that cannot tell a wait from pre-emption.
    pub fn now() -> Option<Self> {
        let began = Instant::now();
        let totals = system::totals()?;
        Some(Self {
            totals,
            held_up_by_helpers: HELD_UP_BY_HELPERS.get(),
            began,
            ended: Instant::now(),
        })
    }

    /// What the thread has done since this reading.
    pub fn elapsed(&self) -> Option<ThreadTime> {
        Some(Self::now()?.since(self))
    }

    /// What the thread did between an earlier reading of its own and this one.
    pub fn since(&self, earlier: &Self) -> ThreadTime {
        let cpu = self.totals.cpu.saturating_sub(earlier.totals.cpu);
        let waits = self.totals.waits.saturating_sub(earlier.totals.waits);
        let off_processor = (self.began - earlier.ended).saturating_sub(cpu);
        let machine = if waits == 0 {
            off_processor
        } else {
            off_processor.min(self.queued_since(earlier))
        };
        ThreadTime {
            cpu,
            machine,
            preemptions: self
                .totals
                .preemptions
                .saturating_sub(earlier.totals.preemptions),
            waits,
        }
    }

    fn queued_since(&self, earlier: &Self) -> Duration {
        let queued = match (earlier.totals.queued, self.totals.queued) {
            (Some(before), Some(now)) => now.saturating_sub(before),
            _ => Duration::ZERO,
        };
        let spent_reading = (earlier.ended - earlier.began) + (self.ended - self.began);
        queued.saturating_sub(spent_reading)
            + self
                .held_up_by_helpers
                .saturating_sub(earlier.held_up_by_helpers)
    }

    /// Notes that the calling thread waited this long for a helper that was ready and not running.
    pub(super) fn held_up_by_helper(delay: Duration) {
        HELD_UP_BY_HELPERS.set(HELD_UP_BY_HELPERS.get() + delay);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::cell::Cell;
    use std::fs::File;
    use std::os::unix::fs::FileExt;
    use std::time::Duration;

    use super::Totals;

    thread_local! {
        static SCHEDULER_STATISTICS: Option<File> = File::open("/proc/thread-self/schedstat").ok();
        /// The count of context switches when the time in the queue was last read, and that time.
        static LAST_QUEUED: Cell<Option<(u64, Duration)>> = const { Cell::new(None) };
    }

    pub(super) fn totals() -> Option<Totals> {
        // SAFETY: both structs are plain integers, and each call writes only to the one that it is given.
        let (clock, usage) = unsafe {
            let mut clock: libc::timespec = std::mem::zeroed();
            let mut usage: libc::rusage = std::mem::zeroed();
            if libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut clock) != 0
                || libc::getrusage(libc::RUSAGE_THREAD, &mut usage) != 0
            {
                return None;
            }
            (clock, usage)
        };
        let preemptions = usage.ru_nivcsw as u64;
        let waits = usage.ru_nvcsw as u64;
        let cpu = Duration::new(clock.tv_sec as u64, clock.tv_nsec as u32);
        Some(Totals {
            cpu,
            queued: queued(preemptions + waits),
            preemptions,
            waits,
        })
    }

    /// The time in the queue can only have changed if there was a context switch.
    fn queued(switches: u64) -> Option<Duration> {
        if let Some((last_switches, queued)) = LAST_QUEUED.get()
            && last_switches == switches
        {
            return Some(queued);
        }
        let mut line = [0; 80];
        let length = SCHEDULER_STATISTICS
            .try_with(|file| file.as_ref()?.read_at(&mut line, 0).ok())
            .ok()??;
        let second_field = std::str::from_utf8(&line[..length])
            .ok()?
            .split(' ')
            .nth(1)?;
        let queued = Duration::from_nanos(second_field.parse().ok()?);
        LAST_QUEUED.set(Some((switches, queued)));
        Some(queued)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub(super) fn totals() -> Option<super::Totals> {
        None
    }
}
