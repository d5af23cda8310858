//! The thread that takes the samples.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::Subject;
use super::system::{self, Snapshot, Threads, Tick};
use super::unwinder::Unwinder;
use crate::instrument::{SessionId, ThreadRole};
use crate::profile::GAME_THREAD;

/// Samples are handed on this often, since each time wakes another thread.
const BATCH_PERIOD: Duration = Duration::from_millis(5);
/// After a pause this long, the thread stops waking until the pause is over.
const PAUSE_TO_SLEEP: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Controls {
    pub is_paused: AtomicBool,
    pub is_ended: AtomicBool,
}

/// A sample whose calls are still addresses.
pub(super) struct RawSample {
    pub thread: Arc<str>,
    pub session: Option<SessionId>,
    /// Whether the thread has said that it runs a game.
    pub has_role: bool,
    pub time_ns: i64,
    pub duration_ns: i64,
    /// An address inside the running instruction of each call, the innermost first.
    pub addresses: Vec<u64>,
}

pub(super) struct Batch {
    pub samples: Vec<RawSample>,
    /// No later batch has a sample from before this.
    pub until_ns: i64,
}

pub(super) fn run(
    mut threads: Threads,
    subject: Subject,
    period: Duration,
    controls: &Controls,
    batches: &Sender<Batch>,
) {
    system::wake_on_time();
    let mut unwinder = Unwinder::default();
    let mut clock = UnevenClock::new(period);
    let mut samples = Vec::new();
    let mut last_batch = Instant::now();
    let mut last_active = Instant::now();

    while !controls.is_ended.load(Relaxed) {
        let tick = clock.wait();
        // A thread answers some time after it is asked, so its sample is taken in at the next tick.
        let until_ns = puffin::now_ns();
        let mut receive = |snapshot: Snapshot<'_>| {
            samples.extend(unwind(&snapshot, subject, &mut unwinder));
        };
        let is_paused = controls.is_paused.load(Relaxed);
        if is_paused {
            threads.collect(&mut receive);
        } else {
            threads.sample(tick, &mut receive);
            last_active = Instant::now();
        }

        if last_batch.elapsed() >= BATCH_PERIOD {
            last_batch = Instant::now();
            let samples = std::mem::take(&mut samples);
            if batches.send(Batch { samples, until_ns }).is_err() {
                return;
            }
            if is_paused && last_active.elapsed() > PAUSE_TO_SLEEP {
                std::thread::park();
                clock = UnevenClock::new(period);
            }
        }
    }
}

/// `None` for a thread that turns out to be no part of the subject.
fn unwind(snapshot: &Snapshot<'_>, subject: Subject, unwinder: &mut Unwinder) -> Option<RawSample> {
    let addresses = unwinder.unwind(snapshot.registers, snapshot.stack);
    let mut sample = RawSample {
        thread: Arc::clone(&snapshot.thread.name),
        session: None,
        has_role: false,
        time_ns: snapshot.time_ns,
        duration_ns: snapshot.duration.as_nanos() as i64,
        addresses,
    };
    if let Some(ThreadRole::Game { session, label }) = &snapshot.thread.role {
        sample.thread = Arc::clone(label);
        sample.session = *session;
        sample.has_role = true;
    } else if &*sample.thread == GAME_THREAD {
        // On Linux a thread without a name has that of the one that started it.
        sample.thread = "unnamed thread".into();
    }
    // A graphics driver's threads run none of the program's code, and work for the window.
    let is_foreign = subject != Subject::Program
        && !sample.has_role
        && !unwinder.is_any_in_program(&sample.addresses);
    if is_foreign { None } else { Some(sample) }
}

/// Ticks at a given mean rate, but never evenly, so that it cannot fall into step with a frame.
struct UnevenClock {
    period: Duration,
    last_tick: Instant,
    random: RandomState,
}

impl UnevenClock {
    fn new(period: Duration) -> Self {
        Self {
            period,
            last_tick: Instant::now(),

            random: RandomState::new(),
        }
    }

    fn wait(&mut self) -> Tick {
        let fraction = self.random.hash_one(self.last_tick) as f64 / u64::MAX as f64;
        let step = self.period.mul_f64(0.5 + fraction);
        system::sleep_until(self.last_tick + step, self.period);

        let now = Instant::now();
        let elapsed = now - self.last_tick;
        self.last_tick = now;
        Tick {
            period: self.period,
            elapsed,
            lateness: elapsed.saturating_sub(step),
        }
    }
}
