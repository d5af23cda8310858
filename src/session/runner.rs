//! The one loop: ticks, a picture, and the frame that measures them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::auto_rate::AutoRate;
use super::panics::guarded;
#[cfg(feature = "workbench")]
use super::scenario::Scenario;
use super::simulation::{Observer, Simulation, Snapshot};
use super::viewport::Viewport;
use crate::capture::{LogEntry, Outcome};
use crate::draw::{DrawList, Layer, PathCost};
use crate::engine::{FrameRate, GameKind, Halt, PoolStats};
use crate::instrument::{Allocated, Cancel, Clock, Inbox, Scope};
use crate::knobs::Value;
use crate::profile::{Frame, GAME_THREAD, MarkerKind, Recorder, counters};
use crate::render::{Picture, Renderer};
use crate::spatial::Aabb;

/// The frame rate that the budget is taken from when the rate has no limit.
const USUAL_FPS: f64 = 60.0;
/// Room for the counters of a usual frame, so that adding them allocates once.
const USUAL_COUNTERS: usize = 32;

/// Runs frames and measures them. The window, `run` and every experiment use this one loop.
pub(crate) struct Runner {
    pub(crate) simulation: Simulation,
    /// What is in view.
    pub(crate) viewport: Viewport,
    /// The picture that was last drawn.
    pub(crate) picture: Picture,
    pub(crate) recorder: Recorder,
    /// The rate that `target_fps = "auto"` stands for.
    pub(crate) auto_rate: AutoRate,
    /// The names of the layers to leave out of the picture.
    pub(crate) hidden_layers: Vec<String>,
    /// What ticks have allocated and kept, outside the pools.
    retained_bytes: i64,
    /// Each pool as the frame began.
    pools_before: Vec<PoolStats>,
    /// When the last frame's work began and ended.
    last_frame_ns: std::ops::Range<i64>,
    drawn_region: Aabb,
    culled: usize,
    layers: BTreeSet<Layer>,
    list: DrawList,
    renderer: Renderer,
    draw_scope: Scope,
    render_scope: Scope,
}

impl Runner {
    /// A runner at the start of a scenario, with its assets loaded.
    #[cfg(feature = "workbench")]
    pub(crate) fn start(scenario: &Scenario, clock: Clock, cancel: Cancel) -> Result<Self, Halt> {
        scenario.kind.assets.load(|| ());
        let start = Snapshot::at_start(scenario)?;
        let kind = Arc::clone(&scenario.kind);
        Ok(Self::resume(
            kind,
            scenario.log.clone(),
            &start,
            clock,
            cancel,
        ))
    }

    /// A runner at a snapshot that was taken under the same `log` so far.
    pub(crate) fn resume(
        kind: Arc<GameKind>,
        log: Vec<LogEntry>,
        snapshot: &Snapshot,
        clock: Clock,
        cancel: Cancel,
    ) -> Self {
        let inbox = Inbox::new(clock);
        Self {
            recorder: Recorder::new(inbox.clone()),
            simulation: Simulation::resume(kind, log, snapshot, inbox, cancel),
            viewport: Viewport::default(),
            picture: Picture::default(),
            auto_rate: AutoRate::default(),
            hidden_layers: Vec::new(),
            retained_bytes: 0,
            pools_before: Vec::new(),
            last_frame_ns: 0..0,
            culled: 0,
            drawn_region: Aabb::EVERYTHING,
            layers: BTreeSet::new(),
            list: DrawList::default(),
            renderer: Renderer::default(),
            draw_scope: Scope::named("draw"),
            render_scope: Scope::named("render"),
        }
    }

    /// Runs `ticks` ticks, then draws the moment `lag` ticks before the last.
    pub(crate) fn frame(&mut self, ticks: u32, lag: f32) -> Result<Frame, Halt> {
        let inbox = self.simulation.inbox.clone();
        inbox.join(GAME_THREAD);
        self.forget_unmeasured_work();

        let thread_reading = inbox.read_thread();
        let start_ns = inbox.now_ns();
        let first_tick = self.simulation.tick();
        let (ticked, allocated) = Allocated::during(|| self.run_ticks(ticks));
        ticked?;
        let visible = self.redraw(lag)?;
        self.last_frame_ns = start_ns..inbox.now_ns();
        let thread_time = thread_reading.and_then(|reading| reading.elapsed());

        let pool_bytes = self.account_for_pools(allocated);
        inbox.adopt_strays();
        let mut frame = self
            .recorder
            .end_frame(start_ns, self.simulation.markers.drain(..));
        frame.ticks = Some(first_tick..self.simulation.tick());
        self.picture.frame = frame.index;

        frame.counters.reserve(USUAL_COUNTERS);
        if let Some(time) = thread_time {
            self.recorder.count_thread_time(&mut frame, time);
        }
        for (name, value) in self.simulation.counters.drain() {
            self.recorder.count(&mut frame, name, value);
        }
        self.count_memory(&mut frame, pool_bytes);
        self.count_picture(&mut frame, visible);
        Ok(frame)
    }

    /// Tells this copy's threads from those of the others.
    #[cfg(feature = "workbench")]
    pub(crate) fn session(&self) -> crate::instrument::SessionId {
        self.simulation.inbox.session()
    }

    /// Says which samples belong to the last frame.
    #[cfg(feature = "workbench")]
    pub(crate) fn last_stretch(&self) -> crate::sampler::Stretch {
        crate::sampler::Stretch {
            times_ns: self.last_frame_ns.clone(),
            session: Some(self.session()),
        }
    }

    /// Drops what was reported since the last frame, and notes how the pools stand.
    fn forget_unmeasured_work(&mut self) {
        self.recorder.discard();
        self.simulation.counters.clear();
        self.simulation.world.cues().clear();
        self.pools_before.clear();
        for pool in &self.simulation.kind.pools {
            self.pools_before
                .push(self.simulation.world.pool(pool.id).stats());
        }
    }

    fn run_ticks(&mut self, ticks: u32) -> Result<(), Halt> {
        for _ in 0..ticks {
            self.simulation.step()?;
        }
        Ok(())
    }

    /// Marks the pools that grew in this frame, and returns what they all hold.
    fn account_for_pools(&mut self, allocated: Option<Allocated>) -> usize {
        let simulation = &mut self.simulation;
        let mut bytes_before = 0;
        let mut bytes_now = 0;
        for (pool, before) in simulation.kind.pools.iter().zip(&self.pools_before) {
            let now = simulation.world.pool(pool.id).stats();
            if now.capacity > before.capacity && now.exhausted > before.exhausted {
                simulation.markers.push(MarkerKind::PoolGrew {
                    pool: pool.name.into(),
                    from: before.capacity,
                    to: now.capacity,
                });
            }
            bytes_before += before.bytes;
            bytes_now += now.bytes;
        }
        if let Some(allocated) = allocated {
            let pool_growth_bytes = bytes_now as i64 - bytes_before as i64;
            self.retained_bytes += allocated.net_bytes - pool_growth_bytes;
        }
        bytes_now
    }

    /// Adds the counters of the pools, of culling and of the caches, and the game's memory in all.
    fn count_memory(&mut self, frame: &mut Frame, pool_bytes: usize) {
        let mut count = |name: &str, value: usize| self.recorder.count(frame, name, value as f64);
        count("pool_bytes", pool_bytes);
        if let Some(tests) = self.simulation.world.space().query_tests.take() {
            count("culling_tests", tests);
        }

        let mut memory_bytes = pool_bytes + self.retained_bytes.max(0) as usize;
        if let Some(cache) = self.list.layer_cache_stats()
            && cache.bytes > 0
        {
            count("layer_cache_hits", cache.hits);
            count("layer_cache_misses", cache.misses);
            count("layer_cache_bytes", cache.bytes);
            memory_bytes += cache.bytes;
        }
        if let Some(cache) = self.list.sprite_cache_stats()
            && cache.bytes > 0
        {
            count("sprite_cache_hits", cache.hits);
            count("sprite_cache_misses", cache.misses);
            count("sprite_cache_bytes", cache.bytes);
            memory_bytes += cache.bytes;
        }
        count("memory_bytes", memory_bytes);
    }

    fn count_picture(&mut self, frame: &mut Frame, visible: usize) {
        let mut count = |name: &str, value: usize| self.recorder.count(frame, name, value as f64);
        count(counters::VISIBLE, visible);
        count("batches", self.picture.batches().len());
        count("vertices", self.picture.vertices());
        count("upload_bytes", self.picture.upload_bytes());
        if self.picture.dropped() > 0 {
            count("not_drawn", self.picture.dropped());
        }
    }

    /// Shrinks the pools and drops the caches, which no game can observe. Returns the bytes freed.
    pub(crate) fn free_memory(&mut self) -> usize {
        let caches = [
            self.list.layer_cache_stats(),
            self.list.sprite_cache_stats(),
        ];
        let mut freed_bytes: usize = caches.iter().flatten().map(|cache| cache.bytes).sum();
        self.drop_caches();

        for declared in &self.simulation.kind.pools {
            let pool = self.simulation.world.pool(declared.id);
            let bytes_before = pool.stats().bytes;
            pool.shrink();
            freed_bytes += bytes_before.saturating_sub(pool.stats().bytes);
        }
        freed_bytes
    }

    /// Makes a new picture without a tick, and returns how many entities are in it.
    pub(crate) fn redraw(&mut self, lag: f32) -> Result<usize, Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        guarded(|| Ok(self.draw_and_render(lag)))
    }

    fn draw_and_render(&mut self, lag: f32) -> usize {
        let tick = self.simulation.tick();
        let world = &mut self.simulation.world;
        let camera = self
            .viewport
            .camera(&world.framing(lag), world.engine().render_scale);

        let draw_scope = self.draw_scope.open();
        let drawn = world.draw(tick, lag, camera, &mut self.list);
        drop(draw_scope);

        for (layer, canvas) in self.list.finish() {
            let is_empty = canvas.runs().next().is_none();
            if is_empty {
                continue;
            }
            self.layers.insert(*layer);
            if self.hidden_layers.iter().any(|hidden| hidden == layer.name) {
                canvas.clear();
            }
        }

        let _render_scope = self.render_scope.open();
        self.renderer
            .render(world.engine().renderer, &mut self.list, &mut self.picture);
        self.drawn_region = drawn.region;
        self.culled = drawn.culled;
        drawn.visible
    }

    /// The region that culling kept in the last picture.
    pub(crate) fn drawn_region(&self) -> Aabb {
        self.drawn_region
    }

    /// How many entities culling left out of the last picture.
    pub(crate) fn culled(&self) -> usize {
        self.culled
    }

    /// The layers that any of its pictures has had, from the bottom up.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter()
    }

    /// The paths of the last picture that took the most triangles.
    pub(crate) fn costliest_paths(&self) -> &[PathCost] {
        self.list.costliest_paths()
    }

    /// Ticks up to `tick` without drawing or measuring.
    pub(crate) fn skip_to(&mut self, tick: u64) -> Result<(), Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        while self.simulation.tick() < tick {
            let _ = self.step_observed(&mut |_, _| ControlFlow::Continue(()))?;
        }
        self.simulation.markers.clear();
        Ok(())
    }

    /// Runs one tick without drawing or measuring. After a break, the game can be looked at and
    /// not played on.
    pub(crate) fn step_observed(&mut self, observe: Observer<'_>) -> Result<ControlFlow<()>, Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        let flow = self.simulation.step_observed(observe)?;
        self.recorder.discard();
        Inbox::discard_strays();
        self.simulation.markers.clear();
        Ok(flow)
    }

    /// Goes to one of its own snapshots. The caches go, since they may hold another timeline.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot);
        self.retained_bytes = 0;
        self.drop_caches();
    }

    pub(crate) fn drop_caches(&mut self) {
        self.list = DrawList::default();
        self.renderer = Renderer::default();
    }

    /// The frames a second that the window aims for, or `None` for no limit.
    pub(crate) fn target_fps(&self) -> Option<f64> {
        match self.simulation.world.engine().target_fps {
            FrameRate::Fixed(rate) => Some(rate),
            FrameRate::Auto => Some(self.auto_rate.fps()),
            FrameRate::Unlimited => None,
        }
    }

    /// The work that a frame may take.
    pub(crate) fn budget_ms(&self) -> f64 {
        let frame_ms = 1000.0 / self.target_fps().unwrap_or(USUAL_FPS);
        self.simulation.world.engine().budget_ms.unwrap_or(frame_ms)
    }

    /// How the run stands, without the optimiser's score.
    pub(super) fn outcome(&mut self) -> Outcome {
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
