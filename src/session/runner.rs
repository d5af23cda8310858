use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::simulation::guarded;
use super::{AutoRate, Scenario, Simulation, Snapshot, Viewport};
use crate::capture::{Entry, Outcome};
use crate::draw::{DrawList, Layer};
use crate::engine::{FrameRate, GameKind, Halt, PoolStats, Value};
use crate::instrument::{Allocated, Cancel, Clock, Inbox, Scope};
use crate::profile::{Frame, GAME_THREAD, Recorder, counters};
use crate::render::{Compositor, GpuTime, Picture, Renderer};
use crate::spatial::Aabb;

/// Runs frames and measures them. The window, `run` and every experiment use this one loop.
pub struct Runner {
    /// The game.
    pub simulation: Simulation,
    /// What is in view.
    pub viewport: Viewport,
    /// The last picture.
    pub picture: Picture,
    /// What makes its frames.
    pub recorder: Recorder,
    /// The rate that `target_fps = "auto"` stands for.
    pub(super) auto_rate: AutoRate,
    /// What ticks have allocated and kept, outside the pools.
    retained_bytes: i64,
    /// Each pool as the frame began.
    pools: Vec<PoolStats>,
    pub(super) drawn_region: Aabb,
    /// The layers that its pictures have had, from the bottom up, and those to leave out of it.
    pub(super) layers: BTreeSet<Layer>,
    pub(super) hidden_layers: Vec<&'static str>,
    pub(super) list: DrawList,
    renderer: Renderer,
    scopes: [Scope; 2],
}

impl Runner {
    /// At the start of a scenario, with its assets loaded.
    pub fn start(scenario: &Scenario, clock: Clock, cancel: Cancel) -> Result<Self, Halt> {
        scenario.kind.assets.load(|| ());
        Ok(Self::resume(
            Arc::clone(&scenario.kind),
            scenario.log.clone(),
            &Snapshot::at_start(scenario)?,
            clock,
            cancel,
        ))
    }

    /// At a snapshot that was taken under the same `log` so far.
    pub fn resume(
        kind: Arc<GameKind>,
        log: Vec<Entry>,
        snapshot: &Snapshot,
        clock: Clock,
        cancel: Cancel,
    ) -> Self {
        let inbox = Inbox::new(clock);
        let (viewport, picture, list, renderer) = Default::default();
        Self {
            recorder: Recorder::new(inbox.clone()),
            simulation: Simulation::resume(kind, log, snapshot, inbox, cancel),
            viewport,
            picture,
            auto_rate: AutoRate::default(),
            retained_bytes: 0,
            pools: Vec::new(),
            drawn_region: Aabb::EVERYTHING,
            layers: BTreeSet::new(),
            hidden_layers: Vec::new(),
            list,
            renderer,
            scopes: ["draw", "render"].map(Scope::named),
        }
    }

    /// Runs `ticks` ticks, then draws the moment `lag` ticks before the last.
    pub fn frame(&mut self, ticks: u32, lag: f32) -> Result<Frame, Halt> {
        let inbox = self.simulation.inbox.clone();
        inbox.join(GAME_THREAD);
        self.recorder.discard();
        self.simulation.counters.drain().for_each(drop);
        self.simulation.world.cues().clear();
        self.pools.clear();
        self.pools.extend(
            (0..self.simulation.kind.pools.len())
                .map(|pool| self.simulation.world.pool(pool).stats()),
        );
        let reading = inbox.read_thread();
        let (start_ns, first_tick) = (inbox.now_ns(), self.simulation.tick());
        let (stepped, allocated) =
            Allocated::during(|| (0..ticks).try_for_each(|_| self.simulation.step()));
        let visible = stepped.and_then(|()| self.redraw(lag))?;
        let thread_time = reading.and_then(|reading| reading.elapsed());
        let pool_bytes = self.account_for_pools(allocated);
        inbox.adopt_strays();

        let mut frame = self
            .recorder
            .end_frame(start_ns, self.simulation.happenings.drain(..));
        frame.ticks = Some(first_tick..self.simulation.tick());
        self.picture.frame = frame.index;
        frame.counters.reserve(32);
        if let Some(time) = thread_time {
            self.recorder.count_thread_time(&mut frame, time);
        }
        let mut count = |name: &str, value: f64| self.recorder.count(&mut frame, name, value);
        self.simulation
            .counters
            .drain()
            .for_each(|(name, value)| count(name, value));
        let mut memory_bytes = pool_bytes + self.retained_bytes.max(0) as usize;
        count("pool_bytes", pool_bytes as f64);
        self.simulation
            .world
            .space()
            .query_tests
            .take()
            .into_iter()
            .for_each(|tests| count("culling_tests", tests as f64));
        let caches = [
            (
                [
                    "layer_cache_hits",
                    "layer_cache_misses",
                    "layer_cache_bytes",
                ],
                self.list.layer_cache_stats(),
            ),
            (
                [
                    "sprite_cache_hits",
                    "sprite_cache_misses",
                    "sprite_cache_bytes",
                ],
                self.list.sprite_cache_stats(),
            ),
        ];
        for (names, stats) in caches
            .into_iter()
            .filter_map(|(names, stats)| Some((names, stats.filter(|stats| stats.bytes > 0)?)))
        {
            names
                .into_iter()
                .zip([stats.hits, stats.misses, stats.bytes])
                .for_each(|(name, value)| count(name, value as f64));
            memory_bytes += stats.bytes;
        }
        let picture = &self.picture;
        let figures: [(_, usize); 5] = [
            ("memory_bytes", memory_bytes),
            ("visible", visible),
            ("batches", picture.batches().len()),
            ("vertices", picture.vertices()),
            ("upload_bytes", picture.upload_bytes()),
        ];
        figures
            .into_iter()
            .chain((picture.dropped() > 0).then_some(("not_drawn", picture.dropped())))
            .for_each(|(name, value)| count(name, value as f64));
        Ok(frame)
    }

    /// Adds to a frame what it cost to get its picture on screen.
    pub(crate) fn charge_picture(
        &mut self,
        frame: &mut Frame,
        upload: Duration,
        gpu: Option<GpuTime>,
    ) {
        self.recorder.add_upload(frame, upload);
        if let Some(gpu) = gpu {
            self.recorder.count(frame, counters::GPU_MS, gpu.ms);
        }
    }

    /// Renders the last picture, waits for it, and charges that to its frame.
    pub(crate) fn present(
        &mut self,
        frame: &mut Frame,
        compositor: &mut Compositor,
    ) -> Result<Option<GpuTime>, Halt> {
        let began = Instant::now();
        let (upload, gpu) = compositor
            .draw_and_wait(&self.picture)
            .map_err(|error| Halt::Refused(error.to_string()))?;
        self.recorder.count(
            frame,
            "submit_and_wait_ms",
            began.elapsed().as_secs_f64() * 1e3,
        );
        self.charge_picture(frame, upload, gpu);
        Ok(gpu)
    }

    /// Marks the pools that grew in this frame, and returns what they all hold.
    fn account_for_pools(&mut self, allocated: Option<Allocated>) -> usize {
        let (simulation, mut bytes) = (&mut self.simulation, 0);
        for (index, before) in self.pools.iter().enumerate() {
            let now = simulation.world.pool(index).stats();
            if now.capacity > before.capacity && now.exhausted > before.exhausted {
                simulation.happenings.push(Frame::pool_growth_marker(
                    simulation.kind.pools[index].0,
                    before.capacity,
                    now.capacity,
                ));
            }
            bytes += now.bytes;
        }
        let growth = bytes as i64 - self.pools.iter().map(|pool| pool.bytes as i64).sum::<i64>();
        self.retained_bytes += allocated.map_or(0, |allocated| allocated.net_bytes - growth);
        bytes
    }

    /// Shrinks the pools and drops the caches, which no game can observe. Returns the bytes freed.
    pub fn free_memory(&mut self) -> usize {
        let caches = [
            self.list.layer_cache_stats(),
            self.list.sprite_cache_stats(),
        ];
        self.drop_caches();
        let shrink = |index| {
            let pool = self.simulation.world.pool(index);
            let before = pool.stats().bytes;
            pool.shrink();
            before.saturating_sub(pool.stats().bytes)
        };
        (0..self.simulation.kind.pools.len())
            .map(shrink)
            .chain(caches.into_iter().flatten().map(|cache| cache.bytes))
            .sum()
    }

    /// Makes a new picture without a tick, and returns how many entities are in it.
    pub fn redraw(&mut self, lag: f32) -> Result<usize, Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        let (tick, world) = (self.simulation.tick(), &mut self.simulation.world);
        guarded(|| {
            let (camera, scope) = (
                self.viewport
                    .camera(&world.framing(lag), world.engine().render_scale),
                self.scopes[0].open(),
            );
            let (visible, region) = world.draw(tick, lag, camera, &mut self.list);
            drop(scope);

            for (layer, canvas) in self
                .list
                .finish()
                .iter_mut()
                .filter(|(_, canvas)| canvas.runs().next().is_some())
            {
                self.layers.insert(*layer);
                if self.hidden_layers.contains(&layer.name) {
                    canvas.clear();
                }
            }
            let _scope = self.scopes[1].open();
            self.renderer
                .render(world.engine().renderer, &mut self.list, &mut self.picture);
            self.drawn_region = region;
            Ok(visible)
        })
    }

    /// Ticks up to `tick` without drawing or measuring.
    pub fn skip_to(&mut self, tick: u64) -> Result<(), Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        while self.simulation.tick() < tick {
            self.simulation.step()?;
            self.recorder.discard();
            Inbox::discard_strays();
        }
        self.simulation.happenings.clear();
        Ok(())
    }

    /// Goes to one of its own snapshots. The caches go, since they may hold another timeline.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot);
        self.retained_bytes = 0;
        self.drop_caches();
    }

    pub(super) fn drop_caches(&mut self) {
        (self.list, self.renderer) = Default::default();
    }

    /// Frames a second that the window aims for; `None` for no limit.
    pub fn target_fps(&self) -> Option<f64> {
        match self.simulation.world.engine().target_fps {
            FrameRate::Fixed(rate) => Some(rate),
            FrameRate::Auto => Some(self.auto_rate.fps()),
            FrameRate::Unlimited => None,
        }
    }

    /// The work that a frame may take.
    pub fn budget_ms(&self) -> f64 {
        self.simulation
            .world
            .engine()
            .budget_ms
            .unwrap_or(1000.0 / self.target_fps().unwrap_or(60.0))
    }

    /// How the run stands, without the optimiser's score.
    pub fn outcome(&mut self) -> Outcome {
        let mut settings = self.simulation.settings().clone();
        settings["budget_ms"] = Value::Number(self.budget_ms());
        Outcome {
            ticks: self.simulation.tick(),
            settings,
            pools: self.simulation.pools(),
            optimiser: None,
        }
    }
}
