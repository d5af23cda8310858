//! A paired comparison. docs/experiments.md gives the method and the reasons for it.

mod result;

use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::allowance::Timer;
use super::estimate::Evidence;
use super::{Allowance, Difference};
use crate::engine::{Halt, KnobKind, Settings, SimRng};
use crate::profile::{Distribution, Frame, Name};
use crate::session::{Fork, Governor, Runner, Snapshot};
pub(super) use result::Segment;
pub use result::{Comparison, ScopeComparison, SideFigures};

const MIN_SEGMENTS: usize = 10;
const MAX_SEGMENTS: usize = 400;
/// Alternating more often than this would train the branch predictor for the other side.
const CHUNK_TICKS: u64 = 15;
const SEGMENT_TICKS: u64 = 60;
/// How much memory layout may favour one side when there is no time to rebuild the copies.
const LAYOUT_BIAS: f64 = 0.04;
/// What is left of that after rebuilding, since the allocator hands out the same blocks again.
const RESIDUAL_BIAS: f64 = 0.004;
/// A cache miss or so a frame, which counts in frames of a few microseconds.
const RESIDUAL_BIAS_NS: f64 = 50.0;

/// The shape of a segment.
#[derive(Clone, Copy)]
struct Plan {
    warm_ticks: u64,
    ticks: u64,
    passes: usize,
    rebuilds: bool,
}

/// One frame's least cost over the passes.
#[derive(Clone, Default)]
struct Least {
    work_ns: i64,
    scopes_ns: Vec<(String, i64)>,
    allocations: Option<f64>,
    memory_bytes: f64,
}

/// One side as it runs.
struct Side {
    runner: Runner,
    /// Only when the optimiser is what is compared.
    governor: Option<Governor>,
    _padding: Vec<Vec<u8>>,
}

struct Contest<'a> {
    fork: &'a Fork,
    settings: [&'a Settings; 2],
    timer: &'a Timer,
    rng: SimRng,
    copies: Vec<Side>,
    /// Where both sides began, for a range that is run more than once.
    first: [Arc<Snapshot>; 2],
    segments: Vec<Segment>,
    result: Comparison,
    is_compared_alone: bool,
}

/// Runs the fork's ticks under the checked settings `a` and `b`, and says what B costs against
/// A and whether the state stays the same. `progress` gets the result so far.
pub fn compare(
    fork: &Fork,
    a: &Settings,
    b: &Settings,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let (timer, knobs) = (allowance.begin(), &fork.scenario.kind.knobs);
    let [all_a, all_b] = [a, b].map(|side| fork.settings_with(side));
    let differing: Vec<_> = knobs.iter().filter(|knob| all_a[&knob.name] != all_b[&knob.name]).collect();
    if let [only] = differing[..]
        && let Some(why) = only.why_idle().filter(|_| !only.applies(&all_a) && !only.applies(&all_b))
    {
        return Err(Halt::Refused(why));
    }
    let different_workload = differing.iter().any(|knob| knob.kind == KnobKind::Workload);
    let side = |settings: &Settings| SideFigures { settings: settings.clone(), ..SideFigures::default() };
    let result = Comparison { format: 1, different_workload, a: side(a), b: side(b), ..Comparison::default() };
    progress(result.clone());

    let is_governed = a.contains_key("optimiser") || b.contains_key("optimiser");
    let start = |settings| {
        let governor = is_governed.then(|| Governor::new(&fork.scenario.kind));
        fork.start(settings, timer.clock, &timer.stop).map(|runner| Side { runner, governor, _padding: Vec::new() })
    };
    let copies: Vec<Side> = match [a, b].into_iter().map(start).collect() {
        Err(Halt::Cancelled) => return Ok(Comparison { seconds: timer.elapsed_s(), ..result }),
        copies => copies?,
    };
    let first = [0, 1].map(|side| Arc::new(copies[side].runner.simulation.snapshot()));
    let (rng, is_compared_alone) = (SimRng::seed_from_u64(puffin::now_ns() as u64), different_workload || is_governed);
    let mut contest = Contest {
        fork,
        settings: [a, b],
        timer: &timer,
        rng,
        copies,
        first,
        segments: Vec::new(),
        result,
        is_compared_alone,
    };
    let mut plan = Plan { warm_ticks: 1, ticks: 1, passes: 1, rebuilds: false };
    match contest.run(&mut plan, progress) {
        Ok(()) | Err(Halt::Cancelled) => Ok(contest.conclude(plan, timer.was_cancelled())),
        Err(halt) => Err(halt),
    }
}

impl Contest<'_> {
    fn run(&mut self, plan: &mut Plan, progress: &mut dyn FnMut(Comparison)) -> Result<(), Halt> {
        *plan = self.make_plan()?;
        let (mut last_s, mut reported_s) = (0.0, 0.0);
        while self.segments.len() < MAX_SEGMENTS && self.timer.remaining_s() > last_s {
            let start_s = self.timer.elapsed_s();
            let frames = self.segment(*plan)?;
            self.record(&frames);
            last_s = self.timer.elapsed_s() - start_s;
            if self.timer.elapsed_s() - reported_s > 0.1 {
                reported_s = self.timer.elapsed_s();
                progress(self.conclude(*plan, true));
            }
        }
        Ok(())
    }

    /// Tries a cold tick and a warm one, and picks the fullest segments that fit the time.
    fn make_plan(&mut self) -> Result<Plan, Halt> {
        let mut time_a_tick = || {
            let start_s = self.timer.elapsed_s();
            self.segment(Plan { warm_ticks: 0, ticks: 1, passes: 1, rebuilds: false })
                .map(|_| self.timer.elapsed_s() - start_s)
        };
        let (cold_s, tick_s) = (time_a_tick()?, time_a_tick()?.max(1e-9));
        // A whole number of every system's periods, or a system could be missed or overweighed.
        let periods: Vec<u64> = self
            .copies
            .iter()
            .flat_map(|copy| copy.runner.simulation.world.periods())
            .flatten()
            .map(u64::from)
            .collect();
        let cycle =
            (1..600).find(|ticks: &u64| periods.iter().all(|&period| ticks.is_multiple_of(period))).unwrap_or(600);
        let (segment_s, available) =
            (self.timer.remaining_s() / (MIN_SEGMENTS as f64 * 1.7), self.fork.ticks.end - self.fork.ticks.start);
        let fitting =
            |seconds: f64| ((seconds / tick_s) as u64).min(SEGMENT_TICKS.next_multiple_of(cycle)) / cycle * cycle;
        let is_governed = self.copies[0].governor.is_some();
        let thorough = [(3, 3, 12), (2, 2, 4), (1, 2, 2)].into_iter().find_map(|(passes, warm_ticks, least_ticks)| {
            let ticks = fitting(segment_s / passes as f64 - cold_s - tick_s * warm_ticks as f64);
            (ticks >= least_ticks && !is_governed).then_some(Plan { warm_ticks, ticks, passes, rebuilds: true })
        });
        let plan = thorough.unwrap_or(Plan {
            warm_ticks: 0,
            ticks: fitting(segment_s).max(cycle),
            passes: 1,
            rebuilds: false,
        });
        let ticks = plan.ticks.min(available);
        Ok(Plan { ticks, warm_ticks: plan.warm_ticks.min(available - ticks), ..plan })
    }

    /// New copies in a random order between random gaps, so that memory layout averages out.
    fn rebuild(&mut self, from: &[Arc<Snapshot>; 2]) -> Result<(), Halt> {
        let governors: Vec<_> = self.copies.drain(..).map(|copy| copy.governor).collect();
        let is_reversed = self.rng.random();
        for side in if is_reversed { [1, 0] } else { [0, 1] } {
            let _padding = (0..12).map(|scale| Vec::with_capacity(self.rng.random_range(1..64 << scale))).collect();
            let runner = self.fork.resume(&from[side], self.settings[side], self.timer.clock, &self.timer.stop)?;
            self.copies.push(Side { runner, governor: governors[side].clone(), _padding });
        }
        self.copies.rotate_left(usize::from(is_reversed));
        Ok(())
    }

    fn segment(&mut self, plan: Plan) -> Result<[Vec<Least>; 2], Halt> {
        let starts_over = self.copies[0].runner.simulation.tick() + plan.warm_ticks + plan.ticks > self.fork.ticks.end;
        let mut from = if starts_over {
            self.first.clone()
        } else {
            [0, 1].map(|side| Arc::new(self.copies[side].runner.simulation.snapshot()))
        };
        if self.result.divergence.is_some() && !self.is_compared_alone && plan.rebuilds {
            // Both sides go on from A's state, so that they still face the same work.
            let mut present = from[1].settings().clone();
            present.retain(|name, value| {
                self.fork.scenario.kind.knobs.check(name, value).is_ok() && from[0].settings()[name] != *value
            });
            from[1] = Arc::new(
                self.fork.resume(&from[0], &present, self.timer.clock, &self.timer.stop)?.simulation.snapshot(),
            );
        }
        let (mut least, mut hashes): ([Vec<Least>; 2], [Vec<u64>; 2]) = Default::default();
        let checks = self.result.divergence.is_none() && !self.result.different_workload;
        for pass in 0..plan.passes {
            if plan.rebuilds || starts_over {
                self.rebuild(&from)?;
            }
            let (mut lead, total) = (usize::from(self.rng.random::<bool>()), plan.warm_ticks + plan.ticks);
            for chunk in (0..plan.ticks.div_ceil(CHUNK_TICKS)).map(|chunk| if chunk == 0 { 0 } else { plan.warm_ticks + chunk * CHUNK_TICKS }..total.min(plan.warm_ticks + (chunk + 1) * CHUNK_TICKS)) {
                for (side, tick) in [lead, 1 - lead].into_iter().flat_map(|side| chunk.clone().map(move |tick| (side, tick))) {
                    let copy = &mut self.copies[side];
                    let frame = copy.frame()?;
                    if checks && pass == 0 {
                        hashes[side].push(copy.runner.simulation.hash()?);
                    }
                    if let Some(timed) = tick.checked_sub(plan.warm_ticks) {
                        keep_least(&mut least[side], timed as usize, &frame, &copy.runner);
                    }
                    if self.timer.remaining_s() == 0.0 {
                        return Err(Halt::Cancelled);
                    }
                }
                lead = 1 - lead;
            }
            if pass == 0 {
                self.check(&hashes, &from)?;
            }
        }
        Ok(least)
    }

    fn check(&mut self, [ours, theirs]: &[Vec<u64>; 2], from: &[Arc<Snapshot>; 2]) -> Result<(), Halt> {
        let agreed = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let (tick, is_different) = (from[0].tick() + agreed as u64, agreed < ours.len());
        if !ours.is_empty() {
            self.result.ticks_checked =
                self.result.ticks_checked.max(tick + u64::from(is_different) - self.first[0].tick());
        }
        if is_different {
            // The tick is known even if there is no time left to name the field.
            self.result.divergence = Some(Difference { tick: tick + 1, ..Difference::default() });
            let rerun = |side: usize| {
                let mut runner =
                    self.fork.resume(&from[side], self.settings[side], self.timer.clock, &self.timer.stop)?;
                runner.skip_to(tick + 1).map(|()| runner.simulation)
            };
            self.result.divergence = Some(Difference::between(&mut rerun(0)?, &mut rerun(1)?));
        }
        Ok(())
    }

    fn record(&mut self, frames: &[Vec<Least>; 2]) {
        let mut segment = Segment { frames: frames[0].len(), ..Segment::default() };
        for (side, figures) in [&mut self.result.a, &mut self.result.b].into_iter().enumerate() {
            let budget_ms = self.copies[side].runner.budget_ms();
            for frame in &frames[side] {
                segment.work_ms[side] += frame.work_ns as f64 / 1e6;
                frame.scopes_ns.iter().for_each(|(name, ns)| {
                    segment.scopes_ms.entry(name.clone()).or_default()[side] += *ns as f64 / 1e6
                });
                figures.frames_ns.push(frame.work_ns);
                figures.over_budget += usize::from(frame.work_ns as f64 / 1e6 > budget_ms);
                figures.memory_bytes = figures.memory_bytes.max(frame.memory_bytes as usize);
                let mean = figures.allocations.unwrap_or(0.0);
                figures.allocations =
                    frame.allocations.map(|calls| mean + (calls - mean) / figures.frames_ns.len() as f64);
            }
        }
        self.segments.push(segment);
    }

    fn conclude(&self, plan: Plan, is_interim: bool) -> Comparison {
        let mut result = Comparison { seconds: self.timer.elapsed_s(), ..self.result.clone() };
        for side in [&mut result.a, &mut result.b] {
            side.frame = Distribution::of(side.frames_ns.clone());
        }
        let frame_ns = result.a.frame.map_or(f64::INFINITY, |cost| cost.mean_ms * 1e6).max(1e3);
        result.estimate_from(
            &self.segments,
            Evidence {
                min_pairs: MIN_SEGMENTS,
                is_interim,
                common_bias: if plan.rebuilds { RESIDUAL_BIAS + RESIDUAL_BIAS_NS / frame_ns } else { LAYOUT_BIAS },
            },
        );
        result
    }
}

impl Side {
    fn frame(&mut self) -> Result<Frame, Halt> {
        let frame = self.runner.frame(1, 0.0)?;
        self.governor.as_mut().map_or(Ok(()), |governor| governor.observe(&mut self.runner, &frame, None))?;
        Ok(frame)
    }
}

/// Noise only ever adds time, so the least of several passes is the best estimate.
fn keep_least(frames: &mut Vec<Least>, index: usize, frame: &Frame, runner: &Runner) {
    let names = runner.recorder.names();
    let total_ns =
        |name: Name| frame.spans.iter().filter(|span| span.name == name).map(|span| span.duration_ns).sum::<i64>();
    if let Some(least) = frames.get_mut(index) {
        least.work_ns = least.work_ns.min(frame.work_ns);
        return least.scopes_ns.iter_mut().for_each(|(name, ns)| *ns = names.find(name).map_or(0, total_ns).min(*ns));
    }
    let scopes: indexmap::IndexSet<Name> = frame.spans.iter().map(|span| span.name).collect();
    let counter = |name| frame.counter(names.find(name)?);
    let scopes_ns = scopes.into_iter().map(|name| (names[name].to_owned(), total_ns(name))).collect();
    frames.push(Least {
        work_ns: frame.work_ns,
        scopes_ns,
        allocations: counter("allocations"),
        memory_bytes: counter("memory_bytes").unwrap_or(0.0),
    });
}
