//! Catching the process's running threads, which each system does in its own way.
//!
//! While a thread is held, it may have any lock, the allocator's too. So nothing is done in that
//! time but copying its registers and its stack.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::instrument::{ThreadId, ThreadRole};

cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        mod linux_nudgers;
        mod linux_signal;
        pub(super) use linux_nudgers::start_nudgers;
        pub(super) use linux::{Threads, wake_on_time};
    }
    all(windows, target_arch = "x86_64") => {
        mod windows;
        pub(super) use windows::{Threads, wake_on_time};
    }
    target_os = "macos" => {
        mod macos;
        pub(super) use macos::{Threads, wake_on_time};
    }
    _ => {
        compile_error!(
            "framelab's sampler is for Linux and macOS on x86-64 and ARM64, and Windows on x86-64"
        );
    }
}

/// After a long stall, whatever is running then is not made to stand for all of it.
const MOST_PERIODS_LATE: u32 = 10;

/// No more of a stack is copied. One that is deeper loses its outermost calls.
const MAX_STACK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Registers {
    pub instruction: u64,
    pub stack_pointer: u64,
    pub frame_pointer: u64,
    #[cfg(target_arch = "aarch64")]
    pub link: u64,
}

/// One moment at which threads are sampled.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    /// The mean time between ticks.
    pub period: Duration,
    /// The time since the last one.
    pub elapsed: Duration,
    /// How much longer that is than was planned.
    pub lateness: Duration,
}

impl Tick {
    /// The time that a sample stands for, of a thread that has run for `ran` since the last tick.
    /// A busy machine makes ticks late, and the few samples that it allows count for more.
    fn duration(self, ran: Duration) -> Duration {
        self.period + self.lateness.min(ran).min(MOST_PERIODS_LATE * self.period)
    }
}

#[derive(Clone)]
pub(super) struct SampledThread {
    /// The system's name for it.
    pub name: Arc<str>,
    pub role: Option<ThreadRole>,
}

impl SampledThread {
    /// `None` for a thread of the workbench's own, as the sampler's is.
    fn of(id: ThreadId, name: &Arc<str>) -> Option<Self> {
        match ThreadRole::of(id) {
            Some(ThreadRole::Workbench) => None,
            role => Some(Self {
                name: Arc::clone(name),
                role,
            }),
        }
    }
}

/// A thread as it was caught.
pub(super) struct Snapshot<'a> {
    pub thread: &'a SampledThread,
    pub time_ns: i64,
    pub duration: Duration,
    pub registers: Registers,
    /// A copy of the memory from the stack pointer up.
    pub stack: &'a [u8],
}

/// Sleeps between two ticks that come every `period` on average.
pub(super) fn sleep_until(due: Instant, period: Duration) {
    // Windows cannot sleep for less than half a millisecond.
    if cfg!(windows) && period < Duration::from_millis(1) {
        while Instant::now() < due {
            std::thread::yield_now();
        }
    } else {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}
