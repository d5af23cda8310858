//! Why one frame stands out.

use super::episodes::LEAST_EXCESS_NS;
use super::times::{self, Breakdown, Rise, Usual, counter_ns, rises};
use super::waits::{awaited_work, is_named_as_wait};
use super::{Cause, LOOK_AHEAD_FRAMES, Measure, Spike};
use crate::profile::{Frame, Profile, counters};

/// A slow frame delays the presentation of one of the next few.
const PRESENTATION_LAG: usize = 2;

/// The rates that games are held to. At any other, frames that take two refreshes were dropped.
const USUAL_RATES: [f64; 13] = [
    24.0, 25.0, 30.0, 40.0, 45.0, 48.0, 50.0, 60.0, 72.0, 75.0, 90.0, 120.0, 144.0,
];

impl Frame {
    /// The marker that says that a pool grew, which spikes are checked against.
    pub fn pool_growth_marker(pool: &str, from: usize, to: usize) -> String {
        format!("pool {pool} grew from {from} to {to}")
    }

    fn grown_pool(&self) -> Option<&str> {
        self.markers.iter().find_map(|marker| {
            Some(
                marker
                    .text
                    .strip_prefix("pool ")?
                    .rsplit_once(" grew from ")?
                    .0,
            )
        })
    }
}

/// A frame that stands out, and the usual frame to hold it against.
pub(super) struct Case<'a> {
    profile: &'a Profile,
    position: usize,
    frame: &'a Frame,
    usual: &'a Usual,
    /// How many times the usual work its ticks account for.
    scale: f64,
}

impl<'a> Case<'a> {
    pub fn new(profile: &'a Profile, position: usize, usual: &'a Usual) -> Self {
        let frame = &profile.frames[position];
        Self {
            profile,
            position,
            frame,
            usual,
            scale: usual.scale_for(times::tick_count(frame)),
        }
    }

    /// For a frame whose work stands out.
    pub fn explain_work(&self) -> Spike {
        self.explain(self.frame.work_ns, self.scaled(self.usual.work_ns))
    }

    /// For a frame whose thread did much more beside the frame's own scope.
    pub fn explain_thread(&self) -> Option<Spike> {
        // A scope that waits for the screen is as uneven as the screen's rate makes it.
        if self.is_screen_cadence(self.position + 1) {
            return None;
        }
        Some(self.explain(
            times::thread_ns(self.profile, self.frame),
            self.usual.thread_ns,
        ))
    }

    /// For a frame that came late. It is no spike of its own if a slow frame made it late.
    pub fn explain_lateness(&self) -> Option<Spike> {
        let interval_ns = self.frame.interval_ns?;
        let half_delay_ns = (interval_ns - self.usual.measured_ns) / 2;
        let end = self
            .profile
            .frames
            .len()
            .min(self.position + 1 + PRESENTATION_LAG);
        let before = self
            .profile
            .frames
            .range(self.position.saturating_sub(PRESENTATION_LAG)..=self.position);
        let most_work_ns = before
            .clone()
            .map(|frame| times::thread_ns(self.profile, frame))
            .max()?;
        let is_all_work = most_work_ns > interval_ns / 10 * 8;
        if is_all_work
            || most_work_ns - self.usual.thread_ns >= half_delay_ns
            || self.is_screen_cadence(self.position)
        {
            return None;
        }
        // The GPU's time is known a little after its frame.
        let around = before
            .clone()
            .chain(self.profile.frames.range(self.position..end));
        let gpu_ns = around
            .filter_map(|frame| counter_ns(self.profile, frame, counters::GPU_MS))
            .max()
            .unwrap_or(0);
        if gpu_ns - self.usual.gpu_ns >= half_delay_ns {
            return Some(self.spike(Cause::Gpu, gpu_ns, self.usual.gpu_ns));
        }
        let machine_ns = before
            .filter_map(|frame| counter_ns(self.profile, frame, counters::MACHINE_MS))
            .max();
        let cause = if machine_ns.is_some_and(|ns| ns >= half_delay_ns) {
            Cause::Machine
        } else {
            Cause::Stall
        };
        Some(self.spike(cause, interval_ns, self.usual.measured_ns))
    }

    /// Whether the frame at `position` only waited out one refresh of a screen whose rate is not
    /// the game's. Such frames come evenly: every fourth, for 60 a second at 75 Hz.
    fn is_screen_cadence(&self, position: usize) -> bool {
        let frames = &self.profile.frames;
        let around = position.saturating_sub(LOOK_AHEAD_FRAMES)
            ..frames.len().min(position + LOOK_AHEAD_FRAMES);
        let mut intervals_ns: Vec<i64> = frames
            .range(around.clone())
            .filter_map(|frame| frame.interval_ns)
            .collect();
        intervals_ns.sort_unstable();
        // Half the frames may take two refreshes, as at 90 Hz.
        let Some(&refresh_ns) = intervals_ns.get(intervals_ns.len() / 4) else {
            return false;
        };
        let is_two_refreshes = |position: &usize| {
            let interval_ns = frames.get(*position).and_then(|frame| frame.interval_ns);
            interval_ns.is_some_and(|ns| (1.7..2.3).contains(&(ns as f64 / refresh_ns as f64)))
        };
        if !is_two_refreshes(&position) {
            return false;
        }
        let doubled: Vec<usize> = around.filter(is_two_refreshes).collect();
        let spacings: Vec<i64> = doubled
            .array_windows()
            .map(|[from, to]| (to - from) as i64)
            .collect();
        let usual = super::median(spacings.iter().copied());
        let even = spacings
            .iter()
            .filter(|spacing| spacing.abs_diff(usual) <= 1)
            .count();
        if usual <= 1 || even < 2 || even * 4 < spacings.len() * 3 {
            return false;
        }
        let cycles = frames
            .range(doubled[0]..doubled[doubled.len() - 1])
            .filter_map(|frame| frame.interval_ns);
        // A real stall among them counts as one refresh.
        let paced_s = |ns: i64| {
            (if ns as f64 > refresh_ns as f64 * 2.3 {
                refresh_ns
            } else {
                ns
            }) as f64
                / 1e9
        };
        let rate = cycles.clone().count() as f64 / cycles.map(paced_s).sum::<f64>();
        USUAL_RATES
            .iter()
            .any(|usual_rate| (rate / usual_rate - 1.0).abs() < 0.025)
    }

    fn scaled(&self, usual_ns: i64) -> i64 {
        (usual_ns as f64 * self.scale) as i64
    }

    /// How far a counter is above its usual value, if the frame has it.
    fn counter_rise_ns(&self, name: &str, usual_ns: i64) -> Option<i64> {
        Some((counter_ns(self.profile, self.frame, name)? - self.scaled(usual_ns)).max(0))
    }

    fn explain(&self, took_ns: i64, usual_ns: i64) -> Spike {
        let cpu_rise_ns = self.counter_rise_ns(counters::CPU_MS, self.usual.cpu_ns);
        let machine_rise_ns = self.counter_rise_ns(counters::MACHINE_MS, self.usual.machine_ns);
        let off_cpu_rise_ns = self.counter_rise_ns(counters::OFF_CPU_MS, self.usual.off_cpu_ns);
        // The thread may have been held up outside the frame's scopes, which explains none of the excess.
        let not_running_ns = (took_ns - usual_ns - cpu_rise_ns.unwrap_or(0)).max(0);
        let held_up_ns = machine_rise_ns
            .or(off_cpu_rise_ns)
            .unwrap_or(0)
            .min(not_running_ns);
        Spike {
            held_up_ms: held_up_ns as f64 / 1e6,
            ..self.find_cause(took_ns, usual_ns, held_up_ns)
        }
    }

    fn find_cause(&self, took_ns: i64, usual_ns: i64, held_up_ns: i64) -> Spike {
        let excess_ns = (took_ns - usual_ns).max(0);
        let own_excess_ns = excess_ns - held_up_ns;
        let has_counter = |name| counter_ns(self.profile, self.frame, name).is_some();
        let usual_own_ns = usual_ns - self.scaled(self.usual.machine_ns.max(self.usual.off_cpu_ns));
        let least_ns =
            LEAST_EXCESS_NS.max((usual_own_ns as f64 * (Measure::Work.factor() - 1.0)) as i64);
        let is_held_up = held_up_ns > excess_ns / 5 && own_excess_ns <= least_ns;
        if is_held_up && has_counter(counters::MACHINE_MS) {
            return self.spike(Cause::Machine, took_ns, usual_ns);
        }

        let breakdown = Breakdown::of(self.profile, self.frame);
        let to_explain_ns = if is_held_up { excess_ns } else { own_excess_ns };
        let main = rises(&breakdown.main, &self.usual.breakdown.main, self.scale);
        let Some(culprit) = pick(&main, to_explain_ns, excess_ns) else {
            return self.with_function(
                self.spike(Cause::Unscoped, took_ns, usual_ns),
                &breakdown,
                to_explain_ns,
            );
        };
        let was_running = match self.counter_rise_ns(counters::CPU_MS, self.usual.cpu_ns) {
            Some(cpu_rise_ns) => cpu_rise_ns > own_excess_ns / 2,
            None => has_counter(counters::OFF_CPU_MS) && own_excess_ns > excess_ns / 2,
        };
        if !was_running
            && let Some(work) = awaited_work(self.profile, self.position, culprit, self.usual)
        {
            return Spike {
                waiting_scope: Some(self.profile.names[culprit.scope].into()),
                ..self.blame_scope(&work)
            };
        }
        if is_named_as_wait(&self.profile.names[culprit.scope]) {
            // A little more work misses a refresh, and the wait for the next is then what rises most.
            let is_work = |rise: &&Rise| !is_named_as_wait(&self.profile.names[rise.scope]);
            let is_for_screen =
                culprit.usual.self_ns > 0 && culprit.rise_ns < self.usual.interval_ns;
            let work = main.iter().find(is_work).filter(|rise| {
                is_for_screen && rise.rise_ns > culprit.usual.self_ns.max(LEAST_EXCESS_NS)
            });
            return self.blame_scope(work.unwrap_or(culprit));
        }
        if is_held_up {
            let cause = Cause::OffCpu(self.profile.names[culprit.scope].into());
            return self.spike(cause, culprit.took_ns, culprit.usual.inclusive_ns);
        }
        // A page's own name for a stretch of time says more than the browser's for the task around it.
        let measures = rises(
            &breakdown.measures,
            &self.usual.breakdown.measures,
            self.scale,
        );
        let measure = measures.first().filter(|measure| {
            measure.rise_ns > culprit.rise_ns / 4 * 3 && measure.took_ns <= culprit.took_ns
        });
        self.with_function(
            self.blame_scope(measure.unwrap_or(culprit)),
            &breakdown,
            to_explain_ns,
        )
    }

    fn blame_scope(&self, rise: &Rise) -> Spike {
        let scope = self.profile.names[rise.scope].to_owned();
        let cause = match self.frame.grown_pool() {
            Some(pool) => Cause::PoolGrowth(scope, pool.into()),
            None => Cause::Scope(scope),
        };
        self.spike(cause, rise.took_ns, rise.usual.inclusive_ns)
    }

    /// Names the function and gives its time, if the samples show one that explains most of `excess_ns`.
    fn with_function(&self, spike: Spike, breakdown: &Breakdown, excess_ns: i64) -> Spike {
        let functions = rises(
            &breakdown.functions,
            &self.usual.breakdown.functions,
            self.scale,
        );
        match functions.first() {
            Some(rise) if rise.rise_ns > excess_ns / 2 => Spike {
                function: Some(self.profile.names[rise.scope].into()),
                ..self.spike(spike.cause, rise.took_ns, rise.usual.inclusive_ns)
            },
            _ => spike,
        }
    }

    fn spike(&self, cause: Cause, took_ns: i64, usual_ns: i64) -> Spike {
        Spike {
            frame: self.frame.index,
            cause,
            function: None,
            waiting_scope: None,
            held_up_ms: 0.0,
            ms: took_ns as f64 / 1e6,
            usual_ms: usual_ns as f64 / 1e6,
        }
    }
}

/// The scope that accounts for `own_ns`, the game's part of an excess. The machine's part fell in
/// some scope too, which may then have risen most.
fn pick(rises: &[Rise], own_ns: i64, excess_ns: i64) -> Option<&Rise> {
    // Pre-emption lands in a scope in proportion to its usual time, and is seldom just the size of the game's part.
    let chance_of_preemption = |rise: &&Rise| {
        let fits = rise.rise_ns < own_ns / 5 * 6;
        rise.usual
            .self_ns
            .saturating_add(1000)
            .saturating_mul(if fits { 1 } else { 4 })
    };
    let large_enough = rises.iter().filter(|rise| rise.rise_ns >= own_ns / 10 * 9);
    if own_ns < excess_ns / 5 * 4
        && let Some(rise) = large_enough.min_by_key(chance_of_preemption)
    {
        return Some(rise);
    }
    rises.first().filter(|rise| rise.rise_ns > own_ns / 4)
}
