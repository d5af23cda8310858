//! The knobs that the engine itself serves.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Declare, Domain, Game, KnobKind, KnobOptions, Knobs, Value};
use crate::optimiser::{Lever, Strategy};
use crate::spatial::{BroadPhase, Brute, Grid, LinearQuadtree, Quadtree, Sweep};

/// How a draw list becomes batches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RendererKind {
    /// One egui shape an item, through egui's tessellator.
    Painter,
    /// Four vertices an item, in shared buffers.
    Mesh,
    /// One packed instance an item.
    #[default]
    Instanced,
}

/// How often a live session draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameRate {
    /// This many frames a second.
    Fixed(f64),
    /// 60, 45 or 30, whichever the machine sustains.
    Auto,
    /// As fast as it can.
    Unlimited,
}

/// What the engine's own knobs are set to.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the knob of its name")]
pub struct EngineSettings {
    pub(super) index: IndexSettings,
    pub threads: u32,
    pub reuse_buffers: bool,
    pub renderer: RendererKind,
    pub culling: bool,
    pub layer_cache: bool,
    pub sprite_cache: bool,
    pub render_scale: f32,
    pub time_slicing: bool,
    pub optimiser: Strategy,
    pub optimise_gameplay: bool,
    pub target_fps: FrameRate,
    pub budget_ms: Option<f64>,
    pub memory_limit_mb: u32,
    pub(super) schedule: FxHashMap<&'static str, Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct IndexSettings {
    /// `None` is the default, `sweep`.
    pub choice: Option<usize>,
    quadtree_capacity: u32,
    quadtree_depth: u32,
    cell_size: Option<f32>,
}

/// The user's say over one system.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Slot {
    pub disabled: bool,
    pub period: Option<u32>,
}

pub(super) type BroadPhaseChoice = Box<dyn Fn(&IndexSettings) -> Box<dyn BroadPhase> + Send + Sync>;

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            index: IndexSettings {
                choice: None,
                quadtree_capacity: 4,
                quadtree_depth: 12,
                cell_size: None,
            },
            threads: 1,
            reuse_buffers: true,
            renderer: RendererKind::default(),
            culling: true,
            layer_cache: true,
            sprite_cache: true,
            render_scale: 1.0,
            time_slicing: false,
            optimiser: Strategy::Off,
            optimise_gameplay: false,
            target_fps: FrameRate::Fixed(60.0),
            budget_ms: None,
            memory_limit_mb: 200,
            schedule: FxHashMap::default(),
        }
    }
}

const SWITCH: [bool; 2] = [false, true];
const BROAD_PHASE: &str = "broad_phase";

impl<G: Game> Declare<G> {
    /// Adds `broad_phase` with its parameters and `threads`, for a game that uses its
    /// [`Space`](super::Space).
    pub fn broad_phase(&mut self) {
        let choose = Box::new(|_: &mut _, _: &_| ());
        self.add_knob(
            BROAD_PHASE,
            KnobKind::Exact,
            Domain::Choice(Vec::new()),
            "sweep".into(),
            choose,
        )
        .help("How overlapping pairs are found, and what culling looks things up in");
        self.add_index("brute", Box::new(|_| Box::new(Brute::default())));
        self.add_index(
            "quadtree",
            Box::new(|index| {
                Box::new(Quadtree::new(
                    index.quadtree_capacity as usize,
                    index.quadtree_depth,
                ))
            }),
        );
        self.add_index(
            "linear-quadtree",
            Box::new(|_| Box::new(LinearQuadtree::default())),
        );
        self.add_index(
            "grid",
            Box::new(|index| {
                Box::new(
                    index
                        .cell_size
                        .map_or_else(Grid::default, Grid::with_cell_size),
                )
            }),
        );
        self.add_index("sweep", Box::new(|_| Box::new(Sweep::default())));
        self.bind("quadtree_capacity", KnobKind::Exact, 1..=256, |t| {
            &mut t.engine.index.quadtree_capacity
        })
        .needs(BROAD_PHASE, "quadtree")
        .help("Boxes that a node holds before it splits");
        self.bind("quadtree_depth", KnobKind::Exact, 1..=20, |t| {
            &mut t.engine.index.quadtree_depth
        })
        .needs(BROAD_PHASE, "quadtree")
        .help("Levels at which splitting stops");
        let sizes = Domain::Range {
            limits: 1.0..=4096.0,
            whole: false,
            words: &["auto"],
        };
        self.add_knob(
            "cell_size",
            KnobKind::Exact,
            sizes,
            "auto".into(),
            Box::new(|t, size| t.engine.index.cell_size = size.as_number().map(|size| size as f32)),
        )
        .needs(BROAD_PHASE, "grid")
        .help("The side of a grid cell, in world units");
        self.bind("threads", KnobKind::Exact, 1..=64, |t| {
            &mut t.engine.threads
        })
        .help("Threads that share the broad phase");
    }

    /// Adds a broad phase of your own to the choices of `broad_phase`.
    pub fn own_broad_phase<B: BroadPhase + Default + 'static>(&mut self, name: &str) {
        if self.broad_phases.is_empty() {
            self.broad_phase();
        }
        self.add_index(name, Box::new(|_| Box::new(B::default())));
    }

    fn add_index(&mut self, name: &str, make: BroadPhaseChoice) {
        self.broad_phases.push(make);
        let knob = self
            .knobs
            .iter()
            .position(|knob| knob.name == BROAD_PHASE)
            .expect("declared before its choices");
        let names = [self.knobs[knob].domain.choices(), &[name.into()]].concat();
        self.knobs.0[knob].domain = Domain::Choice(names.clone());
        self.bindings[knob] = Box::new(move |t, chosen| {
            t.engine.index.choice = names.iter().position(|name| name == chosen)
        });
    }

    /// Adds `reuse_buffers`; when it is off, the scratch and the index are made anew each tick.
    pub fn reuse_buffers(&mut self) {
        self.bind("reuse_buffers", KnobKind::Exact, SWITCH, |t| {
            &mut t.engine.reuse_buffers
        })
        .help("Keep working buffers between ticks, instead of allocating them each time");
    }

    /// Adds `culling`, for a game that asks its [`Scene`](super::Scene) what is visible.
    pub fn culling(&mut self) {
        self.bind("culling", KnobKind::Exact, SWITCH, |t| {
            &mut t.engine.culling
        })
        .draws()
        .help("Leave out what is off screen");
    }

    /// Adds `layer_cache`, for a game that draws a static layer.
    pub fn layer_cache(&mut self) {
        self.bind("layer_cache", KnobKind::Exact, SWITCH, |t| {
            &mut t.engine.layer_cache
        })
        .draws()
        .help("Keep static layers in textures, and redraw only the tiles that change");
    }

    /// Adds `sprite_cache`, for a game that draws sprites.
    pub fn sprite_cache(&mut self) {
        self.bind("sprite_cache", KnobKind::Exact, SWITCH, |t| {
            &mut t.engine.sprite_cache
        })
        .draws()
        .help("Draw each costly shape once, then stamp it");
    }

    /// Adds the quality knob `render_scale`.
    pub fn render_scale(&mut self) {
        self.bind(
            "render_scale",
            KnobKind::Quality,
            [0.8_f32, 0.9, 1.0],
            |t| &mut t.engine.render_scale,
        )
        .draws()
        .levels(&[0.7, 0.88, 1.0], &[0.64, 0.81, 1.0], &[Lever::GPU])
        .help("Render to a smaller texture and stretch it; saves GPU time only");
    }

    pub(super) fn add_common_knobs(&mut self) {
        let renderers = [
            RendererKind::Painter,
            RendererKind::Mesh,
            RendererKind::Instanced,
        ];
        self.bind("renderer", KnobKind::Exact, renderers, |t| {
            &mut t.engine.renderer
        })
        .draws()
        .help("An egui shape, four vertices or one instance for each item drawn");
        if self.systems.iter().any(|system| system.sliced_period > 1) {
            self.bind("time_slicing", KnobKind::Approximate, SWITCH, |t| {
                &mut t.engine.time_slicing
            })
            .help("Run the less urgent systems only every few ticks");
        }
        if self.knobs.iter().any(|knob| knob.lever.is_some()) {
            self.add_optimiser_knobs();
        }
        let rates = Domain::Range {
            limits: 1.0..=1000.0,
            whole: false,
            words: &["auto", "none"],
        };
        self.add_pacing("target_fps", rates, 60.into(), |engine, rate| {
            let word = if *rate == "auto".into() {
                FrameRate::Auto
            } else {
                FrameRate::Unlimited
            };
            engine.target_fps = rate.as_number().map_or(word, FrameRate::Fixed);
        })
        .help("Frames a second in the window; auto picks 60, 45 or 30");
        let budgets = Domain::Range {
            limits: 0.001..=1000.0,
            whole: false,
            words: &["auto"],
        };
        self.add_pacing("budget_ms", budgets, "auto".into(), |engine, budget| {
            engine.budget_ms = budget.as_number()
        })
        .help("The work that a frame may take; auto is one frame at the target rate");
        self.bind("memory_limit_mb", KnobKind::Pacing, 1..=65_536, |t| {
            &mut t.engine.memory_limit_mb
        })
        .help("At 80% of this, pools shrink and caches are dropped");
        for name in self
            .systems
            .iter()
            .map(|system| system.name)
            .collect::<Vec<_>>()
        {
            self.add_schedule_knobs(name);
        }
    }

    fn add_optimiser_knobs(&mut self) {
        let levels = Domain::Choice(Knobs::QUALITY_LEVELS.map(Value::from).into());
        self.add_knob(
            Knobs::QUALITY,
            KnobKind::Quality,
            levels,
            "high".into(),
            Box::new(|_, _| ()),
        )
        .draws()
        .help("Sets every cosmetic quality knob at once");
        self.bind("optimiser", KnobKind::Pacing, Strategy::ALL, |t| {
            &mut t.engine.optimiser
        })
        .help("What moves the quality knobs to hold the budget");
        if self
            .knobs
            .iter()
            .any(|knob| knob.lever.is_some() && knob.kind != KnobKind::Quality)
        {
            self.bind("optimise_gameplay", KnobKind::Pacing, SWITCH, |t| {
                &mut t.engine.optimise_gameplay
            })
            .help("Let the optimiser also move knobs that change how the game plays");
        }
    }

    fn add_schedule_knobs(&mut self, system: &'static str) {
        let switch = Domain::Choice(SWITCH.map(Value::from).into());
        self.add_knob(
            &format!("{system}.enabled"),
            KnobKind::Schedule,
            switch,
            true.into(),
            Box::new(move |t, enabled| {
                t.engine.schedule.entry(system).or_default().disabled = *enabled == false.into();
            }),
        )
        .help("Whether the system runs");
        let periods = Domain::Range {
            limits: 1.0..=600.0,
            whole: true,
            words: &["auto"],
        };
        self.add_knob(
            &format!("{system}.period"),
            KnobKind::Schedule,
            periods,
            "auto".into(),
            Box::new(move |t, period| {
                t.engine.schedule.entry(system).or_default().period =
                    period.as_number().map(|ticks| ticks as u32);
            }),
        )
        .help("The system runs once in this many ticks; auto follows time_slicing");
    }

    fn add_pacing(
        &mut self,
        name: &str,
        domain: Domain,
        default: Value,
        set: fn(&mut EngineSettings, &Value),
    ) -> KnobOptions<'_> {
        self.add_knob(
            name,
            KnobKind::Pacing,
            domain,
            default,
            Box::new(move |t, value| set(&mut t.engine, value)),
        )
    }
}
