//! The one implementation of [`World`]: a game's state with its declaration and schedule.

use std::cell::RefCell;
use std::sync::Arc;

use super::declare::{Body, PoolAccess, System, Tunables};
use super::game::IGNORED_SETTINGS;
use super::{
    Counters, Cue, Declare, EngineSettings, Framing, Game, Halt, Input, Inspect, KnobKind,
    KnobValues, Moment, SavedWorld, Scene, Space, Tick, Value, World, hash_of,
};
use crate::draw::{Camera, DrawList};
use crate::instrument::{Allocated, Cancel, Inbox, Scope, Workers};
use crate::spatial::{Aabb, BroadPhase, SearchError, Sweep};

/// What has gone by since a system last ran.
#[derive(Clone, Copy, Default)]
struct Backlog {
    ticks: u32,
    input: Input,
}

pub(super) struct Saved<G: Game> {
    game: G,
    seed: u64,
    tunables: Tunables<G>,
    /// One for each system.
    backlogs: Vec<Backlog>,
    declared: Arc<Declare<G>>,
}

impl<G: Game> Saved<G> {
    pub fn new(declared: &Arc<Declare<G>>, seed: u64, settings: &KnobValues) -> Self {
        let mut tunables = Tunables::default();
        for (knob, bind) in declared.knobs.iter().zip(&declared.bindings) {
            bind(&mut tunables, &settings[&knob.name]);
        }
        let game = G::new(seed, &tunables.settings);
        Self {
            game,
            seed,
            tunables,
            backlogs: vec![Backlog::default(); declared.systems.len()],
            declared: Arc::clone(declared),
        }
    }

    /// Starts the game over if it would have begun differently under the present settings than
    /// under `old`, and says whether it did. A setting that only systems read needs no restart.
    fn restart_if_changed(&mut self, old: &G::Settings) -> bool {
        let restarted = G::new(self.seed, &self.tunables.settings);
        if hash_of(&restarted) == hash_of(&G::new(self.seed, old)) {
            return false;
        }
        self.game = restarted;
        self.backlogs.fill(Backlog::default());
        true
    }

    fn make_index(&self) -> Box<dyn BroadPhase> {
        let settings = &self.tunables.engine.index;
        settings.choice.map_or_else(
            || Box::new(Sweep::default()) as _,
            |choice| self.declared.broad_phases[choice](settings),
        )
    }

    fn period_of(&self, system: &System<G>) -> Option<u32> {
        let engine = &self.tunables.engine;
        let slot = engine
            .schedule
            .get(system.name)
            .copied()
            .unwrap_or_default();
        (!slot.disabled).then(|| {
            slot.period.unwrap_or(if engine.time_slicing {
                system.sliced_period
            } else {
                1
            })
        })
    }

    fn make_workers(&self, inbox: &Inbox, cancel: Cancel) -> Workers {
        Workers::reporting_to(
            Some(inbox.clone()),
            self.tunables.engine.threads as usize,
            cancel,
        )
        .expect("the system refused to start a worker thread")
    }
}

impl<G: Game> SavedWorld for Saved<G> {
    fn duplicate(&self) -> Box<dyn SavedWorld> {
        Box::new(Self {
            game: self.game.clone(),
            seed: self.seed,
            tunables: self.tunables.clone(),
            backlogs: self.backlogs.clone(),
            declared: Arc::clone(&self.declared),
        })
    }

    fn resume(self: Box<Self>, inbox: Inbox, cancel: Cancel) -> Box<dyn World> {
        let space = Space::new(self.make_index(), self.make_workers(&inbox, cancel));
        let allocation_counters = self
            .declared
            .systems
            .iter()
            .map(|system| Counters::allocations_of(system.name))
            .collect();
        Box::new(Running {
            saved: *self,
            scratch: G::Scratch::default(),
            space,
            inbox,
            cues: Vec::with_capacity(Cue::MOST).into(),
            trace: None,
            tick_scope: Scope::named("tick"),
            allocation_counters,
        })
    }
}

struct Running<G: Game> {
    saved: Saved<G>,
    scratch: G::Scratch,
    space: Space,
    inbox: Inbox,
    cues: RefCell<Vec<Cue>>,
    trace: Option<Vec<(&'static str, u64)>>,
    tick_scope: Scope,
    allocation_counters: Vec<&'static str>,
}

impl<G: Game> World for Running<G> {
    fn save(&self) -> Box<dyn SavedWorld> {
        self.saved.duplicate()
    }

    fn ticks_left(&self) -> Option<u64> {
        self.saved.game.ticks_left()
    }

    fn set(&mut self, knob: usize, value: &Value) -> bool {
        let saved = &mut self.saved;
        let (settings, index, threads) = (
            saved.tunables.settings.clone(),
            saved.tunables.engine.index,
            saved.tunables.engine.threads,
        );
        saved.declared.bindings[knob](&mut saved.tunables, value);
        IGNORED_SETTINGS.set(false);
        saved
            .game
            .settings_changed(&settings, &saved.tunables.settings);
        let is_workload = saved.declared.knobs[knob].kind == KnobKind::Workload;
        let has_restarted =
            is_workload && IGNORED_SETTINGS.get() && saved.restart_if_changed(&settings);
        if threads != saved.tunables.engine.threads {
            self.space.workers = saved.make_workers(&self.inbox, self.space.workers.cancel.clone());
        }
        if index != saved.tunables.engine.index {
            self.space.replace_index(saved.make_index());
        }
        self.space.invalidate();
        has_restarted
    }

    fn engine(&self) -> &EngineSettings {
        &self.saved.tunables.engine
    }

    fn periods(&self) -> Vec<Option<u32>> {
        self.saved
            .declared
            .systems
            .iter()
            .map(|system| self.saved.period_of(system))
            .collect()
    }

    fn tick(
        &mut self,
        number: u64,
        input: Option<Input>,
        counters: &mut Counters,
    ) -> Result<(), Halt> {
        // The autopilot stands in for the player, so its time is not the game's.
        let input = input.unwrap_or_else(|| self.saved.game.autopilot());
        let (declared, space) = (Arc::clone(&self.saved.declared), &mut self.space);
        space.begin_tick();
        let scope = self.tick_scope.open();
        if !self.saved.tunables.engine.reuse_buffers {
            self.scratch = G::Scratch::default();
            *space = Space::new(self.saved.make_index(), space.workers.clone());
        }
        for (index, system) in declared.systems.iter().enumerate() {
            let period = self.saved.period_of(system);
            let Saved {
                game,
                tunables: Tunables {
                    settings, cosmetic, ..
                },
                backlogs,
                ..
            } = &mut self.saved;
            let backlog = &mut backlogs[index];
            *backlog = Backlog {
                ticks: backlog.ticks + 1,
                input: input.after(backlog.input),
            };
            if period.is_some_and(|period| !number.is_multiple_of(period.into())) {
                continue;
            }
            let Backlog {
                ticks: elapsed,
                input,
            } = std::mem::take(backlog);
            if period.is_none() {
                continue;
            }
            let system_scope = system.scope.open();
            let ((), allocated) = Allocated::during(|| match system.body {
                Body::State(run) => run(
                    game,
                    &mut Tick {
                        number,
                        elapsed,
                        input,
                        settings,
                        scratch: &mut self.scratch,
                        space,
                        counters,
                    },
                ),
                Body::Cosmetic(run) => run(
                    game,
                    cosmetic,
                    &Moment {
                        number,
                        elapsed,
                        settings,
                        cues: &self.cues,
                    },
                ),
            });
            drop(system_scope);
            self.trace
                .iter_mut()
                .for_each(|trace| trace.push((system.name, hash_of(game).0)));
            if let Some(Allocated { calls, .. }) = allocated {
                counters.add("allocations", calls as f64);
                counters.add(self.allocation_counters[index], calls as f64);
            }
            match space.take_error() {
                Some(error @ SearchError::TooManyPairs(_)) => {
                    return Err(Halt::Refused(error.to_string()));
                }
                Some(SearchError::Cancelled) => return Err(Halt::Cancelled),
                None if space.workers.cancel.is_raised() => return Err(Halt::Cancelled),
                None => {}
            }
        }
        drop(scope);
        counters.set(
            "pairs",
            space
                .searches()
                .map(|(pairs, _)| pairs.len())
                .sum::<usize>() as f64,
        );
        counters.set(
            "pair_tests",
            space
                .searches()
                .map(|(pairs, _)| pairs.tests())
                .sum::<u64>() as f64,
        );
        Ok(())
    }

    fn draw(&mut self, tick: u64, lag: f32, camera: Camera, out: &mut DrawList) -> (usize, Aabb) {
        let Saved {
            game,
            tunables:
                Tunables {
                    settings,
                    cosmetic,
                    engine,
                },
            ..
        } = &self.saved;
        out.begin(camera, engine.layer_cache, engine.sprite_cache);
        let region = if engine.culling {
            camera.view().grown(Scene::<G>::MARGIN)
        } else {
            Aabb::EVERYTHING
        };
        let mut scene = Scene {
            tick,
            lag,
            settings,
            cosmetic,
            camera,
            region,
            visible: 0,
            world: game.framing(lag).world,
            assets: &self.saved.declared.assets,
            space: &mut self.space,
        };
        game.draw(&mut scene, out);
        (scene.visible, region)
    }

    fn framing(&self, lag: f32) -> Framing {
        self.saved.game.framing(lag)
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        self.saved.game.hud()
    }

    fn hash(&self) -> (u64, usize) {
        hash_of(&self.saved.game)
    }

    fn state(&self) -> serde_json::Value {
        // Text holds the 128-bit state of a random stream, which `to_value` refuses.
        serde_json::to_string(&self.saved.game)
            .and_then(|text| serde_json::from_str(&text))
            .unwrap_or_default()
    }

    fn pool(&mut self, index: usize) -> &mut dyn Inspect {
        match self.saved.declared.pools[index].1 {
            PoolAccess::State(pool) => pool(&mut self.saved.game),
            PoolAccess::Cosmetic(pool) => pool(&mut self.saved.tunables.cosmetic),
        }
    }

    fn space(&mut self) -> &mut Space {
        &mut self.space
    }

    fn trace(&mut self) -> &mut Option<Vec<(&'static str, u64)>> {
        &mut self.trace
    }

    fn cues(&mut self) -> &mut Vec<Cue> {
        self.cues.get_mut()
    }

    fn edited(&mut self) {
        self.space.invalidate();
    }
}
