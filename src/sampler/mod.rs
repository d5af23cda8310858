//! Samples the threads of this process, and gives each frame the call stacks that ran in it.
//!
//! `ticker` wakes at an uneven rate, has `system` copy the registers and the stack of each thread
//! that is running, and unwinds the copy. `resolver` turns the addresses into functions and lines, on
//! a thread of its own. So samples come a little after their frame, which is held until they have.

#[cfg(feature = "workbench")]
mod allocations;
mod modules;
mod resolver;
mod stacks;
mod symbols;
mod system;
mod ticker;
mod unwinder;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::channel;
use std::thread::Thread;
use std::time::Duration;

use crate::instrument::SessionId;
use crate::profile::{Frame, GAME_THREAD, NO_SCOPES_SPAN, Name, Names, OpenScopes, StackSample};
#[cfg(feature = "workbench")]
pub use allocations::AllocationSite;
#[cfg(feature = "workbench")]
pub(crate) use allocations::AllocationTracer;
use resolver::{Resolved, ResolvedSample};
use ticker::Controls;

/// The rate of sampling while a game plays.
pub(crate) const LIVE_RATE_HZ: u32 = 1000;
pub(crate) const HIGHEST_RATE_HZ: u32 = 10_000;

/// A hosted game waits this long for the samples of its last frames.
#[cfg(feature = "workbench")]
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Whose work is sampled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A game inside the workbench, whose own threads and work are left out.
    #[cfg(feature = "workbench")]
    HostedGame,
    /// Every thread of the program, apart from the probe's.
    Program,
}

/// Why there can be no samples.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot sample: {0}")]
pub(crate) struct SamplerError(String);

/// Which samples belong to a frame.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub times_ns: Range<i64>,
    /// For a hosted game, the copy that ran the frame.
    pub session: Option<SessionId>,
}

/// Samples until it is dropped.
pub(crate) struct Sampler {
    controls: Arc<Controls>,
    ticker: Thread,
    resolved: Arc<Resolved>,
    held: VecDeque<(Frame, Stretch)>,
}

impl Sampler {
    pub(crate) fn start(subject: Subject, rate_hz: u32) -> Result<Self, SamplerError> {
        let threads = system::Threads::new().map_err(SamplerError)?;
        let period = Duration::from_secs(1) / rate_hz.clamp(1, HIGHEST_RATE_HZ);
        let controls = Arc::new(Controls::default());
        let resolved = Arc::new(Resolved::default());
        let (batches, received) = channel();

        let for_resolver = Arc::clone(&resolved);
        spawn("framelab symbols", move || {
            resolver::run(subject, &received, &for_resolver);
        })?;
        #[cfg(target_os = "linux")]
        if rate_hz > LIVE_RATE_HZ {
            system::start_nudgers(&controls);
        }
        let for_ticker = Arc::clone(&controls);
        let ticker = spawn("framelab sampler", move || {
            ticker::run(threads, subject, period, &for_ticker, &batches);
        })?;
        Ok(Self {
            controls,
            ticker,
            resolved,
            held: VecDeque::new(),
        })
    }

    /// While it is paused, no thread is interrupted.
    #[cfg(feature = "workbench")]
    pub(crate) fn set_paused(&self, is_paused: bool) {
        let was_paused = self.controls.is_paused.swap(is_paused, Relaxed);
        if was_paused && !is_paused {
            self.ticker.unpark();
        }
    }

    /// Keeps a frame until its samples have come. Frames must be given in order of time.
    pub(crate) fn hold(&mut self, frame: Frame, stretch: Stretch) {
        self.held.push_back((frame, stretch));
    }

    /// The held frames whose samples have come, with those samples. This does not wait.
    #[cfg(feature = "workbench")]
    pub(crate) fn take_ready(&mut self, names: &mut Arc<Names>) -> Vec<Frame> {
        let until_ns = self.resolved.until_ns();
        self.take_until(until_ns, names)
    }

    /// Waits for the samples of all the held frames, and returns the frames with them. The first
    /// samples wait for the program's symbols to be read, and frames go without after `longest`.
    pub(crate) fn take_all(&mut self, names: &mut Arc<Names>, longest: Duration) -> Vec<Frame> {
        let ends_ns = self.held.iter().map(|(_, stretch)| stretch.times_ns.end);
        if let Some(end_ns) = ends_ns.max() {
            self.resolved.wait_until(end_ns, longest);
        }
        self.take_until(i64::MAX, names)
    }

    fn take_until(&mut self, until_ns: i64, names: &mut Arc<Names>) -> Vec<Frame> {
        let mut frames = Vec::new();
        while let Some((mut frame, stretch)) = self
            .held
            .pop_front_if(|(_, stretch)| stretch.times_ns.end <= until_ns)
        {
            let samples = self.resolved.take_before(stretch.times_ns.end);
            add_samples(&mut frame, &stretch, samples, names);
            frames.push(frame);
        }
        frames
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.controls.is_ended.store(true, Relaxed);
        self.ticker.unpark();
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<Thread, SamplerError> {
    let builder = std::thread::Builder::new().name(name.into());
    let spawned = builder.spawn(|| {
        crate::instrument::mute_this_thread();
        work();
    });
    match spawned {
        Ok(handle) => Ok(handle.thread().clone()),
        Err(error) => Err(SamplerError(error.to_string())),
    }
}

/// Files those of `samples`, which are in order of time, that belong to the frame.
fn add_samples(
    frame: &mut Frame,
    stretch: &Stretch,
    samples: Vec<ResolvedSample>,
    names: &mut Arc<Names>,
) {
    let mut scopes = OpenScopes::among(&frame.spans);
    let stand_in = names.find(NO_SCOPES_SPAN);
    for sample in samples {
        let is_of_other_copy = sample.session.is_some() && sample.session != stretch.session;
        if is_of_other_copy || !stretch.times_ns.contains(&sample.time_ns) {
            continue;
        }
        let thread: Name = Names::intern_shared(names, &sample.thread);
        let mut scope = scopes.at(thread, sample.time_ns);
        // All of a hosted game's work on its own thread is in scopes, and the rest is the workbench's.
        if scope.is_none() && sample.session.is_some() && &*sample.thread == GAME_THREAD {
            continue;
        }
        // Of several threads of one name, it is not known which has which scopes.
        let has_namesake =
            !sample.has_role && names.find(&format!("{} #2", sample.thread)).is_some();
        if scope == stand_in || has_namesake {
            scope = None;
        }
        frame.samples.push(StackSample {
            stack: sample.stack,
            thread,
            scope,
            time_ns: sample.time_ns,
            duration_ns: sample.duration_ns,
            count: 1,
        });
    }
}
