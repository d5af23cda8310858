//! The one implementation of [`World`]: it runs a game's systems and has it draw.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::declare::{InvariantTest, PoolAccess, SystemFn};
use super::hash::{Digest, FieldHasher, MapOrder, digest_under};
use super::log_lines::Listening;
use super::saved::{Backlog, Saved};
use super::scene::CULLING_MARGIN;
use super::world::{AfterSystem, BrokenInvariant, Drawn, PoolId};
use super::{
    Counters, Cue, EngineSettings, Framing, Game, Halt, Input, Inspect, Moment, Notes, SavedWorld,
    Scene, Space, Tick, World,
};
use crate::draw::{Camera, DrawList};
use crate::instrument::{Allocated, Cancel, Inbox, Scope};
use crate::knobs::KnobId;
use crate::knobs::Value;
use crate::spatial::{Aabb, SearchError};
use crate::state::{Source, StateReader};

/// A snapshot, together with what it needs in order to run and snapshots leave out.
pub(super) struct Running<G: Game> {
    saved: Saved<G>,
    scratch: G::Scratch,
    space: Space,
    inbox: Inbox,
    cues: RefCell<Vec<Cue>>,
    notes: Notes,
    /// The position of the system that is running.
    unfinished_system: Option<usize>,
    tick_scope: Scope,
    /// The name of the counter of each system's allocations, in running order.
    allocation_counters: Vec<&'static str>,
}

impl<G: Game> Running<G> {
    pub(super) fn new(saved: Saved<G>, inbox: Inbox, cancel: Cancel) -> Self {
        let space = Space::new(saved.make_index(), saved.make_workers(&inbox, cancel));
        let systems = &saved.declared.systems;
        let allocation_counters = systems
            .iter()
            .map(|system| Counters::allocations_of(system.name))
            .collect();
        Self {
            saved,
            scratch: G::Scratch::default(),
            space,
            inbox,
            cues: RefCell::new(Vec::with_capacity(Cue::MAX_PER_FRAME)),
            notes: Notes::default(),
            unfinished_system: None,
            tick_scope: Scope::named("tick"),
            allocation_counters,
        }
    }

    /// Runs and measures the system at `index` if it is due in tick `number`, and says whether it was.
    fn take_turn(
        &mut self,
        index: usize,
        number: u64,
        input: Input,
        counters: &mut Counters,
    ) -> Result<bool, Halt> {
        let Some(backlog) = self.saved.advance_backlog(index, number, input) else {
            return Ok(false);
        };

        self.unfinished_system = Some(index);
        let declared = Arc::clone(&self.saved.declared);
        let system_scope = declared.systems[index].scope.open();
        let ((), allocated) =
            Allocated::during(|| self.run_system(index, number, backlog, counters));
        drop(system_scope);

        if let Some(Allocated { calls, .. }) = allocated {
            counters.add("allocations", calls as f64);
            counters.add(self.allocation_counters[index], calls as f64);
        }
        self.check_for_halt()?;
        self.unfinished_system = None;
        Ok(true)
    }

    /// Calls one system, with what a system of its kind may use.
    fn run_system(&mut self, index: usize, number: u64, backlog: Backlog, counters: &mut Counters) {
        let game = &mut self.saved.game;
        let tunables = &mut self.saved.tunables;
        let notes = &self.notes;
        let system = &self.saved.declared.systems[index];
        let _listening = notes
            .is_logging
            .then(|| Listening::start(&notes.lines, number + 1, index, system.name));
        match system.function {
            SystemFn::State(run) => {
                let mut tick = Tick {
                    number,
                    elapsed: backlog.ticks,
                    input: backlog.input,
                    settings: &tunables.settings,
                    scratch: &mut self.scratch,
                    space: &mut self.space,
                    counters,
                    notes,
                };
                run(game, &mut tick);
            }
            SystemFn::Cosmetic(run) => {
                let moment = Moment {
                    number,
                    elapsed: backlog.ticks,
                    settings: &tunables.settings,
                    cues: &self.cues,
                    notes,
                };
                run(game, &mut tunables.cosmetic, &moment);
            }
        }
    }

    /// Fails if a search for pairs failed, or if the tick was cancelled.
    fn check_for_halt(&mut self) -> Result<(), Halt> {
        match self.space.take_error() {
            Some(error @ SearchError::TooManyPairs(_)) => Err(Halt::Refused(error.to_string())),
            Some(SearchError::Cancelled) => Err(Halt::Cancelled),
            None if self.space.workers.cancel.is_raised() => Err(Halt::Cancelled),
            None => Ok(()),
        }
    }

    /// Counts the pairs that the last tick found, and the tests that it took.
    fn count_pairs(&self, counters: &mut Counters) {
        let mut found = 0;
        let mut tests = 0;
        for (pairs, _) in self.space.searches() {
            found += pairs.len();
            tests += pairs.tests();
        }
        counters.set("pairs", found as f64);
        counters.set("pair_tests", tests as f64);
    }
}

impl<G: Game> Source for Running<G> {
    fn show(&self, reader: &mut StateReader<'_>) {
        reader.read(&self.saved.game);
    }
}

impl<G: Game> World for Running<G> {
    fn save(&self) -> Box<dyn SavedWorld> {
        self.saved.duplicate()
    }

    #[cfg(feature = "workbench")]
    fn ticks_left(&self) -> Option<u64> {
        self.saved.game.ticks_left()
    }

    fn set(&mut self, knob: KnobId, value: &Value) -> bool {
        let old_index = self.engine().index;
        let old_threads = self.engine().threads;
        let has_restarted = self.saved.set_knob(knob, value);

        if self.engine().threads != old_threads {
            let cancel = self.space.workers.cancel.clone();
            self.space.workers = self.saved.make_workers(&self.inbox, cancel);
        }
        if self.engine().index != old_index {
            self.space.replace_index(self.saved.make_index());
        }
        self.space.invalidate();
        has_restarted
    }

    fn engine(&self) -> &EngineSettings {
        &self.saved.tunables.engine
    }

    #[cfg(feature = "workbench")]
    fn periods(&self) -> Vec<Option<u32>> {
        let systems = &self.saved.declared.systems;
        systems
            .iter()
            .map(|system| self.saved.period_of(system))
            .collect()
    }

    fn tick(
        &mut self,
        number: u64,
        input: Option<Input>,
        systems: usize,
        counters: &mut Counters,
        after_system: AfterSystem<'_>,
    ) -> Result<ControlFlow<()>, Halt> {
        self.notes.shapes.get_mut().clear();
        // The autopilot stands in for the player, so its time is not the game's.
        let input = input.unwrap_or_else(|| self.saved.game.autopilot());
        self.space.begin_tick();

        let scope = self.tick_scope.open();
        if !self.engine().reuse_buffers {
            self.scratch = G::Scratch::default();
            self.space = Space::new(self.saved.make_index(), self.space.workers.clone());
        }
        for index in 0..systems.min(self.saved.declared.systems.len()) {
            let has_run = self.take_turn(index, number, input, counters)?;
            if has_run && after_system(index, self).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        drop(scope);

        self.count_pairs(counters);
        Ok(ControlFlow::Continue(()))
    }

    fn unfinished_system(&self) -> Option<usize> {
        self.unfinished_system
    }

    fn broken_invariant(&mut self) -> Option<BrokenInvariant> {
        let declared = Arc::clone(&self.saved.declared);
        for invariant in &declared.invariants {
            match invariant.test {
                InvariantTest::Holds(holds) if holds(&self.saved.game) => {}
                InvariantTest::Holds(_) => return Some((invariant.name, None)),
                InvariantTest::Offender(position, find_offender) => {
                    let Some(row) = find_offender(&self.saved.game) else {
                        continue;
                    };
                    let id = PoolId::new(position);
                    return Some((invariant.name, Some((id, self.pool(id).handle(row)))));
                }
            }
        }
        None
    }

    fn notes(&mut self) -> &mut Notes {
        &mut self.notes
    }

    fn draw(&mut self, tick: u64, lag: f32, camera: Camera, out: &mut DrawList) -> Drawn {
        let game = &self.saved.game;
        let tunables = &self.saved.tunables;
        let engine = &tunables.engine;

        out.begin(camera, engine.layer_cache, engine.sprite_cache);
        let region = if engine.culling {
            camera.view().grown(CULLING_MARGIN)
        } else {
            Aabb::EVERYTHING
        };

        let mut scene = Scene {
            tick,
            lag,
            settings: &tunables.settings,
            cosmetic: &tunables.cosmetic,
            camera,
            region,
            visible: 0,
            culled: 0,
            world: game.framing(lag).world,
            assets: &self.saved.declared.assets,
            space: &mut self.space,
        };
        game.draw(&mut scene, out);
        Drawn {
            visible: scene.visible,
            culled: scene.culled,
            region,
        }
    }

    fn framing(&self, lag: f32) -> Framing {
        self.saved.game.framing(lag)
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        self.saved.game.hud()
    }

    fn hash_under(&self, order: MapOrder) -> Digest {
        digest_under(order, &self.saved.game)
    }

    fn add_fields_to(&self, hasher: &mut FieldHasher) {
        hasher.add_state(&self.saved.game);
    }

    #[cfg(feature = "workbench")]
    fn state(&self) -> serde_json::Value {
        crate::state::to_json(&self.saved.game)
    }

    fn pool(&mut self, id: PoolId) -> &mut dyn Inspect {
        match self.saved.declared.pools[id.index()].access {
            PoolAccess::State(pool) => pool(&mut self.saved.game),
            PoolAccess::Cosmetic(pool) => pool(&mut self.saved.tunables.cosmetic),
        }
    }

    fn space(&mut self) -> &mut Space {
        &mut self.space
    }

    fn cues(&mut self) -> &mut Vec<Cue> {
        self.cues.get_mut()
    }

    fn edited(&mut self) {
        self.space.invalidate();
    }
}
