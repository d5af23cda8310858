//! How much of a stretch of time the calling thread spent running, and why it did not run for the rest.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// How long this thread has waited for helper threads that the machine kept from running.
    static HELD_UP_BY_HELPERS: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// What one thread did between two [`ThreadReading`]s.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThreadTime {
    /// The time that the thread spent on the processor.
    pub cpu: Duration,
    /// The time in which the thread was ready and not running. A sleep or a wait is not part of this.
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
    /// Reads the calling thread's totals. `None` on a system that cannot tell a wait from pre-emption.
    pub(crate) fn now() -> Option<Self> {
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
    pub(crate) fn elapsed(&self) -> Option<ThreadTime> {
        Some(Self::now()?.since(self))
    }

    /// What the thread did between an earlier reading of its own and this one.
    pub(crate) fn since(&self, earlier: &Self) -> ThreadTime {
        let cpu = self.totals.cpu.saturating_sub(earlier.totals.cpu);
        let waits = self.totals.waits.saturating_sub(earlier.totals.waits);
        let preemptions = self
            .totals
            .preemptions
            .saturating_sub(earlier.totals.preemptions);

        let off_processor = (self.began - earlier.ended).saturating_sub(cpu);
        // A thread that never gave the processor up was ready all the time.
        let machine = if waits == 0 {
            off_processor
        } else {
            off_processor.min(self.queued_since(earlier))
        };
        ThreadTime {
            cpu,
            machine,
            preemptions,
            waits,
        }
    }

    /// How long the thread, or a helper that it waited for, was in the scheduler's queue.
    fn queued_since(&self, earlier: &Self) -> Duration {
        let queued = match (earlier.totals.queued, self.totals.queued) {
            (Some(before), Some(now)) => now.saturating_sub(before),
            _ => Duration::ZERO,
        };
        let spent_reading = (earlier.ended - earlier.began) + (self.ended - self.began);
        let held_up_by_helpers = self
            .held_up_by_helpers
            .saturating_sub(earlier.held_up_by_helpers);
        queued.saturating_sub(spent_reading) + held_up_by_helpers
    }

    /// Notes that the calling thread waited this long for a helper that was ready and not running.
    pub(super) fn held_up_by_helper(delay: Duration) {
        HELD_UP_BY_HELPERS.set(HELD_UP_BY_HELPERS.get() + delay);
    }
}

/// The time that all the process's threads have spent on the processor, where the system tells.
pub(crate) fn process_cpu() -> Option<Duration> {
    system::process_cpu()
}

#[cfg(target_os = "linux")]
mod system {
    use std::cell::Cell;
    use std::fs::File;
    use std::os::unix::fs::FileExt;
    use std::time::Duration;

    use super::Totals;

    /// Room for the scheduler's line, which is three 64-bit numbers in decimal.
    const STATISTICS_LINE_BYTES: usize = 80;

    /// The time in the scheduler's queue, and the count of context switches when it was read.
    #[derive(Clone, Copy)]
    struct QueueReading {
        switches: u64,
        queued: Duration,
    }

    thread_local! {
        static SCHEDULER_STATISTICS: Option<File> = File::open("/proc/thread-self/schedstat").ok();
        static LAST_QUEUE_READING: Cell<Option<QueueReading>> = const { Cell::new(None) };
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

    pub(super) fn process_cpu() -> Option<Duration> {
        // SAFETY: the struct is plain integers, and the call writes only to it.
        let clock = unsafe {
            let mut clock: libc::timespec = std::mem::zeroed();
            if libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut clock) != 0 {
                return None;
            }
            clock
        };
        Some(Duration::new(clock.tv_sec as u64, clock.tv_nsec as u32))
    }

    /// The thread's total time in the scheduler's queue. It is read again only after a context
    /// switch, since it cannot change without one.
    fn queued(switches: u64) -> Option<Duration> {
        if let Some(last) = LAST_QUEUE_READING.get()
            && last.switches == switches
        {
            return Some(last.queued);
        }
        let queued = read_queued()?;
        LAST_QUEUE_READING.set(Some(QueueReading { switches, queued }));
        Some(queued)
    }

    /// Reads the time in the queue, which is the second field of the scheduler's statistics.
    fn read_queued() -> Option<Duration> {
        let mut buffer = [0; STATISTICS_LINE_BYTES];
        let read_line = |file: &Option<File>| file.as_ref()?.read_at(&mut buffer, 0).ok();
        let Ok(Some(length)) = SCHEDULER_STATISTICS.try_with(read_line) else {
            return None;
        };

        let line = std::str::from_utf8(&buffer[..length]).ok()?;
        let queued_ns = line.split(' ').nth(1)?.parse().ok()?;
        Some(Duration::from_nanos(queued_ns))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub(super) fn totals() -> Option<super::Totals> {
        None
    }

    pub(super) fn process_cpu() -> Option<std::time::Duration> {
        None
    }
}
