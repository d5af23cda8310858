//! A build's own end of a comparison: it plays, times and hashes as it is asked to.

use std::io::{BufRead, Write};
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use serde::Serialize;

use super::protocol::{Moment, Played, Request, Started, Surveyed, SystemHashes, Timed};
use crate::capture::Destination;
use crate::debug::{Cause, Past, rest_of_state};
use crate::engine::{FieldHasher, FieldHashes, Halt, SimRng};
use crate::experiment::compare::random_padding;
use crate::experiment::cost::Cost;
use crate::experiment::track::cycle_ticks;
use crate::experiment::{Allowance, profile};
use crate::instrument::{Cancel, move_to_core};
use crate::knobs::KnobValues;
use crate::render::{Compositor, DebugView, Gpu};
use crate::session::{Catalog, Fork, Indexer, Runner, Scenario, Snapshot, Viewport, guarded};

/// A pass is reached from a snapshot in about half this time.
const SNAPSHOT_SPACING: Duration = Duration::from_millis(2);
/// A copy runs this many ticks before those that are timed, to fill its caches and buffers.
pub(super) const WARM_TICKS: u64 = 3;

/// Answers requests until the input ends, and then ends the program, even in the middle of a tick.
pub(crate) fn serve_comparisons(catalog: &Catalog, tag: &str) -> std::io::Result<()> {
    let (send_line, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for line in std::io::stdin().lock().lines().map_while(Result::ok) {
            let _ = send_line.send(line);
        }
        std::process::exit(0);
    });

    let mut worker = None;
    for line in lines {
        let answer = guarded(|| {
            answer(
                serde_json::from_str(&line).map_err(refused)?,
                catalog,
                &mut worker,
            )
        });
        let answer = match answer {
            Ok(json) => format!("{{\"Ok\":{json}}}"),
            Err(halt) => serde_json::to_string(&Err::<(), _>(halt))?,
        };
        let mut output = std::io::stdout().lock();
        output.write_all(format!("{tag}{answer}\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn refused(error: impl ToString) -> Halt {
    Halt::Refused(error.to_string())
}

fn json(answer: impl Serialize) -> Result<String, Halt> {
    serde_json::to_string(&answer).map_err(refused)
}

fn answer(
    request: Request,
    catalog: &Catalog,
    worker: &mut Option<Worker>,
) -> Result<String, Halt> {
    match (request, worker) {
        (Request::Hello, _) => json(()),
        (Request::HashAnew { name, mut run }, _) => {
            let scenario = catalog.of_run(&name, &run).map_err(refused)?;
            run.hash_anew(&scenario, Cancel::default())?;
            json(run)
        }
        (
            Request::Start {
                played,
                viewport,
                renders,
            },
            worker,
        ) => {
            let started = Worker::start(load(played, catalog)?, viewport, renders)?;
            json(worker.insert(started).describe())
        }
        (_, None) => Err(refused("no game has been started")),
        (Request::Survey { until, extent }, Some(worker)) => json(worker.survey(until, extent)?),
        (Request::Skip { until }, Some(worker)) => json(worker.skip(until)?),
        (
            Request::Pass {
                ticks,
                is_first,
                turn,
            },
            Some(worker),
        ) => json(worker.pass(ticks, is_first, turn)?),
        (Request::HashTicks(ticks), Some(worker)) => json(worker.hash_ticks(ticks)?),
        (Request::HashSystems { tick }, Some(worker)) => json(worker.hash_systems(tick)?),
        (Request::Hold { tick, systems }, Some(worker)) => json(worker.hold(tick, systems)?),
        (Request::Rows { pool, rows }, Some(worker)) => json(worker.rows(&pool, rows)),
        (Request::Picture { tick, path }, Some(worker)) => json(worker.save_picture(tick, &path)?),
        (
            Request::Profile {
                ticks,
                seconds,
                path,
            },
            Some(worker),
        ) => json(worker.save_profile(ticks, seconds, &path)?),
    }
}

fn load(played: Played, catalog: &Catalog) -> Result<Scenario, Halt> {
    match played {
        Played::Run { name, run } => catalog.of_run(&name, &run).map_err(refused),
        Played::Named {
            name,
            seed,
            assignments,
        } => {
            let scenario = catalog.load(&name).map_err(refused)?;
            let scenario = scenario.with(&assignments).map_err(refused)?;
            Ok(Scenario { seed, ..scenario })
        }
    }
}

struct Worker {
    fork: Fork,
    /// The copy that goes ahead, and leaves snapshots behind.
    leader: Runner,
    indexer: Indexer,
    past: Past,
    compositor: Option<Compositor>,
    /// Where the passes over the present ticks start, and the least cost of each frame so far.
    passes: Option<(Snapshot, Vec<Cost>)>,
    held: Option<Runner>,
    rng: SimRng,
    never: Cancel,
}

impl Worker {
    fn start(scenario: Scenario, viewport: Viewport, renders: bool) -> Result<Self, Halt> {
        let past = Past::of(&scenario, 0)?;
        let fork = Fork {
            viewport,
            ..Fork::from(scenario)
        };
        let never = Cancel::default();
        let gpu = renders.then(Gpu::headless).transpose().map_err(refused)?;
        Ok(Self {
            leader: fork.resume(
                &past.snapshots[0],
                &KnobValues::new(),
                puffin::now_ns,
                &never,
            )?,
            fork,
            indexer: Indexer::new(SNAPSHOT_SPACING),
            past,
            compositor: gpu.map(Compositor::new),
            passes: None,
            held: None,
            rng: SimRng::seed_from_u64(puffin::now_ns() as u64),
            never,
        })
    }

    fn describe(&self) -> Started {
        let world = &self.leader.simulation.world;
        Started {
            ticks_in_all: world.ticks_left(),
            cycle_ticks: cycle_ticks(world.as_ref()),
            budget_ms: self.leader.budget_ms(),
            fields: world.field_hashes(),
        }
    }

    fn survey(&mut self, until: u64, extent: Range<u64>) -> Result<Surveyed, Halt> {
        let mut frames_ms = Vec::new();
        let mut hasher = FieldHasher::default();
        for tick in self.leader.simulation.tick()..until {
            if tick < extent.start {
                self.leader.skip_to(tick + 1)?;
            } else {
                let cost = Cost::of_next_frame(&mut self.leader, self.compositor.as_mut(), None)?;
                frames_ms.push(cost.limit_ms as f32);
            }
            self.leader.simulation.world.add_fields_to(&mut hasher);
            self.indexer
                .follow(&mut self.leader.simulation, extent.end)?;
        }
        self.take_snapshots();
        let fields = hasher.finish();
        Ok(Surveyed { frames_ms, fields })
    }

    fn skip(&mut self, until: u64) -> Result<(), Halt> {
        for tick in self.leader.simulation.tick()..until {
            self.leader.skip_to(tick + 1)?;
            self.indexer.follow(&mut self.leader.simulation, until)?;
        }
        self.take_snapshots();
        Ok(())
    }

    fn take_snapshots(&mut self) {
        let taken = self.indexer.checkpoints.iter();
        self.past.snapshots.truncate(1);
        self.past
            .snapshots
            .extend(taken.map(|checkpoint| Arc::clone(&checkpoint.snapshot)));
    }

    fn pass(&mut self, ticks: Range<u64>, is_first: bool, turn: usize) -> Result<Timed, Halt> {
        move_to_core(turn);
        let (start, mut least) = match self.passes.take() {
            Some(earlier) if !is_first => earlier,
            _ => {
                let before = self
                    .past
                    .game_at(ticks.start.saturating_sub(WARM_TICKS), &self.never)?;
                (before.simulation.snapshot(), Vec::new())
            }
        };
        let _padding = random_padding(&mut self.rng);
        let mut copy = self
            .fork
            .resume(&start, &KnobValues::new(), puffin::now_ns, &self.never)?;
        for tick in start.tick()..ticks.end {
            let cost = Cost::of_next_frame(&mut copy, self.compositor.as_mut(), None)?;
            let Some(position) = tick.checked_sub(ticks.start) else {
                continue;
            };
            match least.get_mut(position as usize) {
                Some(least) => least.keep_least(&cost),
                None => least.push(cost),
            }
        }

        let mut sum = Cost::default();
        for frame in &least {
            sum.add(frame, 1.0);
        }
        let frames_ms = least.iter().map(|frame| frame.limit_ms).collect();
        self.passes = Some((start, least));
        Ok(Timed { sum, frames_ms })
    }

    fn hash_ticks(&self, ticks: Range<u64>) -> Result<Vec<FieldHashes>, Halt> {
        let mut copy = self.past.game_at(ticks.start, &self.never)?;
        let mut hashes = Vec::new();
        for tick in ticks {
            copy.skip_to(tick + 1)?;
            hashes.push(copy.simulation.world.field_hashes());
        }
        Ok(hashes)
    }

    fn hash_systems(&self, tick: u64) -> Result<Vec<SystemHashes>, Halt> {
        let mut copy = self.past.game_at(tick.saturating_sub(1), &self.never)?;
        let mut systems = Vec::new();
        let _ = copy.step_observed(&mut |place, world| {
            if let Cause::System(index) = place.cause {
                systems.push(SystemHashes {
                    name: self.past.kind.systems[index].into(),
                    index,
                    fields: world.field_hashes(),
                });
            }
            ControlFlow::Continue(())
        })?;
        Ok(systems)
    }

    fn hold(&mut self, tick: u64, systems: usize) -> Result<Moment, Halt> {
        let game = match tick {
            0 => self.past.game_at(0, &self.never)?,
            _ => self.past.game_within(tick, systems, &[], &self.never)?,
        };
        let world = self.held.insert(game).simulation.world.as_mut();
        let mut pools = Vec::new();
        for pool in self.past.kind.pools.iter().filter(|pool| pool.is_state) {
            pools.push((pool.name.into(), world.pool(pool.id).stats().live));
        }
        let rest = rest_of_state(&self.past.kind, world);
        Ok(Moment { pools, rest })
    }

    fn rows(&mut self, name: &str, rows: Range<usize>) -> Vec<(String, serde_json::Value)> {
        let declared = self.past.kind.pools.iter().find(|pool| pool.name == name);
        let (Some(declared), Some(game)) = (declared, &mut self.held) else {
            return Vec::new();
        };
        let pool = game.simulation.world.pool(declared.id);
        rows.map(|row| (pool.handle(row).to_string(), pool.fields(row)))
            .collect()
    }

    fn save_picture(&mut self, tick: u64, path: &Path) -> Result<(), Halt> {
        self.leader.skip_to(tick)?;
        self.leader.redraw(0.0)?;
        let mut compositor = Compositor::new(Gpu::headless().map_err(refused)?);
        let image = compositor.photograph(&self.leader.picture, DebugView::default());
        image.map_err(refused)?.save(path).map_err(refused)
    }

    fn save_profile(&mut self, ticks: Range<u64>, seconds: f64, path: &Path) -> Result<(), Halt> {
        self.fork.ticks = ticks;
        let profiled = profile(&self.fork, None, &Allowance::usually(seconds), &mut |_| ())?;
        Destination::new(path)
            .and_then(|file| file.save(&profiled.capture))
            .map_err(refused)
    }
}
