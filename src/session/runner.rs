use std::sync::Arc;

use super::simulation::guarded;
use super::{Scenario, Simulation, Snapshot, Viewport};
use crate::capture::{Entry, Outcome};
use crate::draw::DrawList;
use crate::engine::{FrameRate, GameKind, Halt, Value};
use crate::instrument::{Cancel, Clock, Inbox, Scope};
use crate::profile::{Frame, GAME_THREAD, Recorder};
use crate::render::{Picture, Renderer};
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
    /// Whether scopes from threads that belong to no session are charged to this one.
    pub adopts_strays: bool,
    /// The rate that `target_fps = "auto"` stands for.
    pub(super) automatic_fps: f64,
    pub(super) drawn_region: Aabb,
    list: DrawList,
    renderer: Renderer,
    scopes: [Scope; 2],
}

impl Runner {
    /// At the start of a scenario.
    pub fn start(scenario: &Scenario, clock: Clock, cancel: Cancel) -> Result<Self, Halt> {
        Ok(Self::resume(
            Arc::clone(&scenario.kind),
            scenario.log.clone(),
            &Snapshot::at_start(scenario)?,
            clock,
            cancel,
        ))
    }

    /// At a snapshot that was taken under the same `log` so far.
    pub fn resume(kind: Arc<GameKind>, log: Vec<Entry>, snapshot: &Snapshot, clock: Clock, cancel: Cancel) -> Self {
        let inbox = Inbox::new(clock);
        let (viewport, picture, list, renderer) = Default::default();
        Self {
            recorder: Recorder::new(inbox.clone()),
            simulation: Simulation::resume(kind, log, snapshot, inbox, cancel),
            viewport,
            picture,
            adopts_strays: false,
            automatic_fps: 60.0,
            drawn_region: Aabb::EVERYTHING,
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
        let (start_ns, first_tick) = (inbox.now_ns(), self.simulation.tick());
        (0..ticks).try_for_each(|_| self.simulation.step())?;
        let visible = self.redraw(lag)?;
        if self.adopts_strays {
            inbox.adopt_strays();
        }

        let mut frame = self.recorder.end_frame(start_ns, self.simulation.happenings.drain(..));
        frame.ticks = Some(first_tick..self.simulation.tick());
        frame.counters.reserve(24);
        let mut count = |name: &str, value: f64| self.recorder.count(&mut frame, name, value);
        self.simulation.counters.drain().for_each(|(name, value)| count(name, value));
        let mut memory_bytes =
            (0..self.simulation.kind.pools.len()).map(|pool| self.simulation.world.pool(pool).stats().bytes).sum();
        count("pool_bytes", memory_bytes as f64);
        let caches = [
            (["layer_cache_hits", "layer_cache_misses", "layer_cache_bytes"], self.list.layer_cache_stats()),
            (["sprite_cache_hits", "sprite_cache_misses", "sprite_cache_bytes"], self.list.sprite_cache_stats()),
        ];
        for (names, stats) in
            caches.into_iter().filter_map(|(names, stats)| Some((names, stats.filter(|stats| stats.bytes > 0)?)))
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

    /// Makes a new picture without a tick, and returns how many entities are in it.
    pub fn redraw(&mut self, lag: f32) -> Result<usize, Halt> {
        self.simulation.inbox.join(GAME_THREAD);
        let (tick, world) = (self.simulation.tick(), &mut self.simulation.world);
        guarded(|| {
            let (camera, scope) =
                (self.viewport.camera(&world.framing(lag), world.engine().render_scale), self.scopes[0].open());
            let (visible, region) = world.draw(tick, lag, camera, &mut self.list);
            drop(scope);
            let _scope = self.scopes[1].open();
            self.renderer.render(world.engine().renderer, &mut self.list, &mut self.picture);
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
        }
        self.simulation.happenings.clear();
        Ok(())
    }

    /// Goes to one of its own snapshots. The caches go, since they may hold another timeline.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot);
        self.drop_caches();
    }

    pub(super) fn drop_caches(&mut self) {
        (self.list, self.renderer) = Default::default();
    }

    /// Frames a second that the window aims for; `None` for no limit.
    pub fn target_fps(&self) -> Option<f64> {
        match self.simulation.world.engine().target_fps {
            FrameRate::Fixed(rate) => Some(rate),
            FrameRate::Auto => Some(self.automatic_fps),
            FrameRate::Unlimited => None,
        }
    }

    /// The work that a frame may take.
    pub fn budget_ms(&self) -> f64 {
        self.simulation.world.engine().budget_ms.unwrap_or(1000.0 / self.target_fps().unwrap_or(60.0))
    }

    /// How the run stands, without the optimiser's score.
    pub fn outcome(&mut self) -> Outcome {
        let mut settings = self.simulation.settings().clone();
        settings["budget_ms"] = Value::Number(self.budget_ms());
        Outcome { ticks: self.simulation.tick(), settings, pools: self.simulation.pools(), optimiser: None }
    }
}
