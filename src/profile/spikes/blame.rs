//! Why one frame stands out.

use std::ops::Range;

use super::cadence::is_screen_cadence;
use super::episodes::MIN_EXCESS_NS;
use super::fraction::Fraction;
use super::metric::WORK_FACTOR;
use super::times::{self, Breakdown, counter_ns};
use super::usual::{Rise, UsualFrame, function_times, rises};
use super::waits::{awaited_work, is_named_as_wait};
use super::{Cause, Spike};
use crate::profile::{Frame, MarkerKind, NO_SCOPES_SPAN, Name, Profile, counters};

/// A slow frame delays the presentation of one of the next few.
const PRESENTATION_LAG_FRAMES: usize = 2;
/// An interval is all work if the work is more than this share of it.
const ALL_WORK_SHARE: Fraction = Fraction::new(8, 10);
/// A time explains a delay, or an excess, if it rose by this share of it.
const EXPLAINING_SHARE: Fraction = Fraction::new(1, 2);
/// A thread was held up if it was off the processor for more than this share of the excess.
const HELD_UP_SHARE: Fraction = Fraction::new(1, 5);
/// A `performance.measure` span stands for a scope if it rose by more than this share of the scope's rise.
const MEASURE_SHARE: Fraction = Fraction::new(3, 4);

/// The scope that rose most is blamed only if it rose by more than this share of the game's part.
const MIN_CULPRIT_SHARE: Fraction = Fraction::new(1, 4);
/// If the game's part is under this share of the excess, the largest rise may be the machine's part.
const MOSTLY_OWN_SHARE: Fraction = Fraction::new(4, 5);
/// A rise is large enough to hold the game's part from this share of it on.
const MIN_FITTING_SHARE: Fraction = Fraction::new(9, 10);
/// A rise is just the size of the game's part if it is also under this share of it.
const MAX_FITTING_SHARE: Fraction = Fraction::new(6, 5);
/// A rise of more than the game's part is this many times as likely to be pre-emption.
const OVERSIZE_PREEMPTION_FACTOR: i64 = 4;
/// This is added to a scope's usual time, so that one that usually takes none can be pre-empted too.
const MIN_EXPOSURE_NS: i64 = 1000;

impl Frame {
    /// The first pool that grew in the frame.
    fn grown_pool(&self) -> Option<&str> {
        self.markers.iter().find_map(|marker| match &marker.kind {
            MarkerKind::PoolGrew { pool, .. } => Some(pool.as_str()),
            MarkerKind::Text(_) => None,
        })
    }
}

/// How much longer than usual a frame took.
#[derive(Clone, Copy)]
struct Excess {
    took_ns: i64,
    usual_ns: i64,
    /// The part of the excess in which the thread was kept off the processor.
    held_up_ns: i64,
}

impl Excess {
    fn total_ns(self) -> i64 {
        (self.took_ns - self.usual_ns).max(0)
    }

    /// The game's part of the excess.
    fn own_ns(self) -> i64 {
        self.total_ns() - self.held_up_ns
    }
}

/// The comparison of a frame that stands out with the usual frame.
pub(super) struct Diagnosis<'a> {
    profile: &'a Profile,
    position: usize,
    frame: &'a Frame,
    usual: &'a UsualFrame,
    /// How many times the usual work the frame's ticks account for.
    scale: f64,
}

impl<'a> Diagnosis<'a> {
    pub(super) fn new(profile: &'a Profile, position: usize, usual: &'a UsualFrame) -> Self {
        let frame = &profile.frames[position];
        Self {
            profile,
            position,
            frame,
            usual,
            scale: usual.scale_for(times::tick_count(frame)),
        }
    }

    /// Explains a frame whose work stands out.
    pub(super) fn explain_work(&self) -> Spike {
        self.explain_excess(self.frame.work_ns, self.scaled(self.usual.work_ns))
    }

    /// Explains a frame whose thread did much more beside the frame's own scope.
    pub(super) fn explain_thread(&self) -> Option<Spike> {
        // A scope that waits for the screen is as uneven as the screen's rate makes it.
        if is_screen_cadence(self.profile, self.position + 1) {
            return None;
        }
        let thread_ns = times::thread_ns(self.profile, self.frame);
        Some(self.explain_excess(thread_ns, self.usual.thread_ns))
    }

    /// Explains a frame that came late. It is no spike of its own if a slow frame made it late.
    pub(super) fn explain_lateness(&self) -> Option<Spike> {
        let interval_ns = self.frame.interval_ns?;
        let usual_interval_ns = self.usual.measured_ns;
        let explaining_ns = EXPLAINING_SHARE.of(interval_ns - usual_interval_ns);
        let recent = self.position.saturating_sub(PRESENTATION_LAG_FRAMES)..self.position + 1;

        let recent_frames = self.profile.frames.range(recent.clone());
        let most_work_ns = recent_frames
            .map(|frame| times::thread_ns(self.profile, frame))
            .max()?;
        let is_all_work = most_work_ns > ALL_WORK_SHARE.of(interval_ns);
        let follows_slow_frame = most_work_ns - self.usual.thread_ns >= explaining_ns;
        if is_all_work || follows_slow_frame || is_screen_cadence(self.profile, self.position) {
            return None;
        }

        // The GPU's time is known a little after its frame.
        let gpu_end = self
            .profile
            .frames
            .len()
            .min(recent.end + PRESENTATION_LAG_FRAMES);
        let gpu_ns = self
            .max_counter_ns(counters::GPU_MS, recent.start..gpu_end)
            .unwrap_or(0);
        if gpu_ns - self.usual.gpu_ns >= explaining_ns {
            return Some(self.spike(Cause::Gpu, gpu_ns, self.usual.gpu_ns));
        }

        let cause = match self.max_counter_ns(counters::MACHINE_MS, recent) {
            Some(machine_ns) if machine_ns >= explaining_ns => Cause::Machine,
            _ => Cause::Stall,
        };
        Some(self.spike(cause, interval_ns, usual_interval_ns))
    }

    /// Explains why the frame took `took_ns` instead of `usual_ns`.
    fn explain_excess(&self, took_ns: i64, usual_ns: i64) -> Spike {
        let machine_rise_ns = self.counter_rise_ns(counters::MACHINE_MS, self.usual.machine_ns);
        let off_cpu_rise_ns = self.counter_rise_ns(counters::OFF_CPU_MS, self.usual.off_cpu_ns);
        let counted_ns = machine_rise_ns.or(off_cpu_rise_ns).unwrap_or(0);
        // The thread may have been held up outside the frame's scopes, which explains none of the excess.
        let not_running_ns = (took_ns - usual_ns - self.cpu_rise_ns().unwrap_or(0)).max(0);
        let held_up_ns = counted_ns.min(not_running_ns);

        let mut spike = self.find_cause(Excess {
            took_ns,
            usual_ns,
            held_up_ns,
        });
        spike.held_up_ms = held_up_ns as f64 / 1e6;
        spike
    }

    /// Tries the possible causes in turn: the machine, no one scope, another thread, a wait, time
    /// off the processor, and last the work of a scope.
    fn find_cause(&self, excess: Excess) -> Spike {
        let is_held_up = self.is_only_held_up(excess);
        if is_held_up && self.has_counter(counters::MACHINE_MS) {
            return self.spike(Cause::Machine, excess.took_ns, excess.usual_ns);
        }

        let breakdown = Breakdown::of(self.profile, self.frame);
        let to_explain_ns = if is_held_up {
            excess.total_ns()
        } else {
            excess.own_ns()
        };
        let main_rises = rises(&breakdown.main, &self.usual.breakdown.main, self.scale);
        let Some(culprit) = find_culprit(&main_rises, to_explain_ns, excess.total_ns()) else {
            let spike = self.spike(Cause::Unscoped, excess.took_ns, excess.usual_ns);
            return self.with_function(spike, to_explain_ns);
        };

        if !self.was_running(excess)
            && let Some(work) = awaited_work(self.profile, self.position, culprit, self.usual)
        {
            let mut spike = self.blame_scope(&work);
            spike.waiting_scope = Some(self.name(culprit.scope).into());
            return spike;
        }

        if is_named_as_wait(self.name(culprit.scope)) {
            let work = self.work_that_missed_refresh(culprit, &main_rises);
            return self.blame_scope(work.unwrap_or(culprit));
        }

        if is_held_up {
            let cause = Cause::OffCpu(self.name(culprit.scope).into());
            return self.spike(cause, culprit.took_ns, culprit.usual.inclusive_ns);
        }

        let blamed = self.measure_within(culprit, &breakdown).unwrap_or(*culprit);
        self.with_function(self.blame_scope(&blamed), to_explain_ns)
    }

    /// Whether the thread was held up, and the frame would not stand out otherwise.
    fn is_only_held_up(&self, excess: Excess) -> bool {
        let usual_held_up_ns = self.scaled(self.usual.machine_ns.max(self.usual.off_cpu_ns));
        let usual_own_ns = excess.usual_ns - usual_held_up_ns;
        let standing_out_ns = MIN_EXCESS_NS.max((usual_own_ns as f64 * (WORK_FACTOR - 1.0)) as i64);
        excess.held_up_ns > HELD_UP_SHARE.of(excess.total_ns())
            && excess.own_ns() <= standing_out_ns
    }

    /// Whether the counters show that the thread was on the processor for most of the excess.
    fn was_running(&self, excess: Excess) -> bool {
        match self.cpu_rise_ns() {
            Some(cpu_rise_ns) => cpu_rise_ns > EXPLAINING_SHARE.of(excess.own_ns()),
            None => {
                self.has_counter(counters::OFF_CPU_MS)
                    && excess.own_ns() > EXPLAINING_SHARE.of(excess.total_ns())
            }
        }
    }

    /// The work to blame in place of `wait`, if that is a wait for the screen. A little more work
    /// misses a refresh, and the wait for the next is then what rises most.
    fn work_that_missed_refresh<'r>(&self, wait: &Rise, rises: &'r [Rise]) -> Option<&'r Rise> {
        let usual_wait_ns = wait.usual.self_ns;
        let is_for_screen = usual_wait_ns > 0 && wait.rise_ns < self.usual.interval_ns;
        if !is_for_screen {
            return None;
        }

        let work = rises
            .iter()
            .find(|rise| !is_named_as_wait(self.name(rise.scope)))?;
        let used_up_the_wait = work.rise_ns > usual_wait_ns.max(MIN_EXCESS_NS);
        if used_up_the_wait { Some(work) } else { None }
    }

    /// The `performance.measure` span that holds most of the culprit's rise, if there is one. A page's
    /// own name for a stretch of time says more than the browser's for the task around it.
    fn measure_within(&self, culprit: &Rise, breakdown: &Breakdown) -> Option<Rise> {
        let measures = rises(
            &breakdown.measures,
            &self.usual.breakdown.measures,
            self.scale,
        );
        let measure = *measures.first()?;
        let fits = measure.rise_ns > MEASURE_SHARE.of(culprit.rise_ns)
            && measure.took_ns <= culprit.took_ns;
        if fits { Some(measure) } else { None }
    }

    /// A spike whose cause is the scope that rose, with the pool that grew in the frame if one did.
    fn blame_scope(&self, rise: &Rise) -> Spike {
        let scope = self.name(rise.scope).to_owned();
        let cause = match self.frame.grown_pool() {
            Some(pool) => Cause::PoolGrowth(scope, pool.into()),
            None => Cause::Scope(scope),
        };
        self.spike(cause, rise.took_ns, rise.usual.inclusive_ns)
    }

    /// Names the function, if the samples show one that explains most of `excess_ns`.
    fn with_function(&self, spike: Spike, excess_ns: i64) -> Spike {
        let Some(calm) = &self.usual.functions else {
            return spike;
        };
        let times = function_times(self.profile, self.frame);
        let least_rise_ns = EXPLAINING_SHARE.of(excess_ns);
        let Some(culprit) = times.culprit(calm, self.scale, least_rise_ns) else {
            return spike;
        };

        // A browser's scopes are its own, and say nothing of the page.
        let is_scope_of_use = match &spike.cause {
            Cause::Scope(scope) => scope != NO_SCOPES_SPAN && self.profile.main_thread.is_none(),
            Cause::Unscoped => false,
            _ => true,
        };
        let function = Some(culprit.name);
        if is_scope_of_use {
            return Spike { function, ..spike };
        }
        Spike {
            function,
            is_known_by_function: true,
            ..self.spike(spike.cause, culprit.took_ns, culprit.usual_ns)
        }
    }

    /// A spike in this frame with only a cause and its times.
    fn spike(&self, cause: Cause, took_ns: i64, usual_ns: i64) -> Spike {
        Spike {
            frame: self.frame.index,
            cause,
            function: None,
            is_known_by_function: false,
            waiting_scope: None,
            held_up_ms: 0.0,
            ms: took_ns as f64 / 1e6,
            usual_ms: usual_ns as f64 / 1e6,
        }
    }

    fn name(&self, name: Name) -> &str {
        &self.profile.names[name]
    }

    /// A usual time, adjusted for the number of ticks that this frame ran.
    fn scaled(&self, usual_ns: i64) -> i64 {
        (usual_ns as f64 * self.scale) as i64
    }

    fn has_counter(&self, name: &str) -> bool {
        counter_ns(self.profile, self.frame, name).is_some()
    }

    /// How far a counter is above its usual value, if the frame has it.
    fn counter_rise_ns(&self, name: &str, usual_ns: i64) -> Option<i64> {
        let value_ns = counter_ns(self.profile, self.frame, name)?;
        Some((value_ns - self.scaled(usual_ns)).max(0))
    }

    /// How much longer than usual the thread was on the processor, if the frame says.
    fn cpu_rise_ns(&self) -> Option<i64> {
        self.counter_rise_ns(counters::CPU_MS, self.usual.cpu_ns)
    }

    /// The largest value of a counter in the frames at `positions`.
    fn max_counter_ns(&self, name: &str, positions: Range<usize>) -> Option<i64> {
        let frames = self.profile.frames.range(positions);
        frames
            .filter_map(|frame| counter_ns(self.profile, frame, name))
            .max()
    }
}

/// The scope that accounts for `own_ns`, the game's part of an excess. The machine's part fell in
/// some scope too, which may then have risen most. `rises` has the largest first.
fn find_culprit(rises: &[Rise], own_ns: i64, excess_ns: i64) -> Option<&Rise> {
    if own_ns < MOSTLY_OWN_SHARE.of(excess_ns) {
        let least_likely_preempted = rises
            .iter()
            .filter(|rise| rise.rise_ns >= MIN_FITTING_SHARE.of(own_ns))
            .min_by_key(|rise| preemption_score(rise, own_ns));
        if least_likely_preempted.is_some() {
            return least_likely_preempted;
        }
    }
    rises
        .first()
        .filter(|rise| rise.rise_ns > MIN_CULPRIT_SHARE.of(own_ns))
}

/// A score that is higher the likelier a rise is to be pre-emption. Pre-emption lands in a scope in
/// proportion to its usual time, and is seldom just the size of `own_ns`, the game's part.
fn preemption_score(rise: &Rise, own_ns: i64) -> i64 {
    let exposure_ns = rise.usual.self_ns.saturating_add(MIN_EXPOSURE_NS);
    if rise.rise_ns < MAX_FITTING_SHARE.of(own_ns) {
        exposure_ns
    } else {
        exposure_ns.saturating_mul(OVERSIZE_PREEMPTION_FACTOR)
    }
}
