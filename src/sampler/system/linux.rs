//! On Linux a thread that is running is sent a signal, and copies its own stack. One that sleeps is
//! left alone.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::linux_signal::{self, Request};
use super::{SampledThread, Snapshot, Tick};
use crate::instrument::ThreadId;

const THREADS_FOLDER: &str = "/proc/self/task";
/// A thread that has not answered in this time blocks the signal.
const LONGEST_WAIT_FOR_ANSWER: Duration = Duration::from_secs(2);
/// A thread that has run for less than this share of a tick may have slept in it.
const BUSY_SHARE: f64 = 0.8;
/// The scheduler lets a thread with a short turn take the processor as soon as it wakes.
const SHORTEST_TURN_NS: u64 = 100_000;

struct Thread {
    /// The file that says whether it is running. It is opened once the thread has run.
    status: Option<File>,
    /// Its time on the processor at the last tick.
    cpu: Duration,
    name: Arc<str>,
    asked: Option<Asked>,
}

struct Asked {
    request: Request,
    thread: SampledThread,
    duration: Duration,
    at: Instant,
    /// Whether it may only have woken from a sleep, and was waiting for a processor.
    may_be_waking: bool,
}

pub(in crate::sampler) struct Threads {
    folder: File,
    known: BTreeMap<libc::pid_t, Thread>,
    /// Requests to threads that have ended since.
    orphans: Vec<Asked>,
}

impl Threads {
    pub(in crate::sampler) fn new() -> Result<Self, String> {
        linux_signal::install()?;
        let folder = File::open(THREADS_FOLDER);
        Ok(Self {
            folder: folder.map_err(|error| format!("{THREADS_FOLDER}: {error}"))?,
            known: BTreeMap::new(),
            orphans: Vec::new(),
        })
    }

    /// Takes in the answers so far, and asks each thread that is running for a new one.
    pub(in crate::sampler) fn sample(&mut self, tick: Tick, receive: &mut dyn FnMut(Snapshot<'_>)) {
        // The threads are asked first, so that the time that unwinding takes does not shift the moment.
        let mut answered = self.take_answered();
        self.known.retain(|&id, thread| {
            let is_alive = thread.ask_if_running(id, tick);
            if !is_alive {
                self.orphans.extend(thread.asked.take());
            }
            is_alive
        });
        self.add_new_threads(tick);
        for asked in answered.drain(..) {
            asked.deliver(receive);
        }
    }

    /// Takes in the answers so far.
    pub(in crate::sampler) fn collect(&mut self, receive: &mut dyn FnMut(Snapshot<'_>)) {
        for asked in self.take_answered() {
            asked.deliver(receive);
        }
    }

    fn take_answered(&mut self) -> Vec<Asked> {
        let mut answered = std::mem::take(&mut self.orphans);
        for thread in self.known.values_mut() {
            if let Some(asked) = &thread.asked
                && (asked.request.is_answered() || asked.at.elapsed() > LONGEST_WAIT_FOR_ANSWER)
            {
                answered.extend(thread.asked.take());
            }
        }
        answered
    }

    /// A game may start threads for a fraction of a frame, so this is done at every tick. The
    /// folder's count of links says cheaply whether it needs listing.
    fn add_new_threads(&mut self, tick: Tick) {
        let links = self
            .folder
            .metadata()
            .map_or(0, |metadata| metadata.nlink());
        if links == self.known.len() as u64 + 2 {
            return;
        }
        for entry in fs::read_dir(THREADS_FOLDER).into_iter().flatten().flatten() {
            if let Ok(id) = entry.file_name().to_string_lossy().parse()
                && !self.known.contains_key(&id)
            {
                let mut thread = Thread {
                    status: None,
                    cpu: Duration::ZERO,
                    name: Arc::default(),
                    asked: None,
                };
                thread.ask_if_running(id, tick);
                self.known.insert(id, thread);
            }
        }
    }
}

impl Thread {
    /// Returns false if the thread has ended.
    fn ask_if_running(&mut self, id: libc::pid_t, tick: Tick) -> bool {
        let Some(cpu) = cpu_time(id) else {
            return false;
        };
        let ran = cpu.saturating_sub(std::mem::replace(&mut self.cpu, cpu));
        if let Some(asked) = &mut self.asked {
            // A thread answers only once its system call is over, and has been in that all along.
            asked.duration += ran;
            return true;
        }
        if ran.is_zero() {
            return true;
        }
        let Some(mut thread) = SampledThread::of(id as ThreadId, &self.name) else {
            return true;
        };
        if self.is_running(id) != Some(true) {
            return true;
        }
        let may_be_waking = ran < tick.elapsed.mul_f64(BUSY_SHARE) && cpu_time(id) == Some(cpu);
        if let Some(request) = Request::send(id) {
            thread.name = Arc::clone(&self.name);
            self.asked = Some(Asked {
                request,
                thread,
                duration: tick.duration(ran),
                at: Instant::now(),
                may_be_waking,
            });
        }
        true
    }

    /// Reads the thread's status line, `ID (NAME) STATE …`, and notes its name.
    fn is_running(&mut self, id: libc::pid_t) -> Option<bool> {
        if self.status.is_none() {
            self.status = File::open(format!("{THREADS_FOLDER}/{id}/stat")).ok();
        }
        let mut buffer = [0; 48];
        let length = self.status.as_ref()?.read_at(&mut buffer, 0).ok()?;
        let line = String::from_utf8_lossy(&buffer[..length]);
        let (id_and_name, state) = line.rsplit_once(") ")?;
        let (_, name) = id_and_name.split_once('(')?;
        if *self.name != *name {
            self.name = name.into();
        }
        Some(state.starts_with('R'))
    }
}

impl Asked {
    fn deliver(self, receive: &mut dyn FnMut(Snapshot<'_>)) {
        if let Some(answer) = self.request.answer()
            && !(self.may_be_waking && answer.was_in_system_call)
        {
            receive(Snapshot {
                thread: &self.thread,
                time_ns: answer.time_ns,
                duration: self.duration,
                registers: answer.registers,
                stack: answer.stack(),
            });
        }
    }
}

/// A thread's time on the processor, or `None` if it has ended.
fn cpu_time(id: libc::pid_t) -> Option<Duration> {
    // This is how the kernel numbers the clock of one thread's time.
    let clock = (!id << 3) | 6;
    // SAFETY: the struct is plain integers, and the call writes only to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        if libc::clock_gettime(clock, &mut time) != 0 {
            return None;
        }
        time
    };
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Asks for the calling thread to be woken promptly. Neither request needs any privilege, and a
/// kernel that does not know one passes over it.
pub(in crate::sampler) fn wake_on_time() {
    // SAFETY: both calls change only how this thread is scheduled, and the struct is plain integers.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong);
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        attributes.size = size_of::<libc::sched_attr>() as u32;
        attributes.sched_nice = libc::getpriority(libc::PRIO_PROCESS, 0);
        attributes.sched_runtime = SHORTEST_TURN_NS;
        libc::syscall(libc::SYS_sched_setattr, 0, &attributes, 0);
    }
}
