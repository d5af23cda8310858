//! Declares the knobs that the engine itself serves.

use std::ops::RangeInclusive;

use super::declare::IndexFactory;
use super::settings::IndexSettings;
use super::{Declare, EngineSettings, FrameRate, Game, KnobOptions, RendererKind};
use crate::knobs::{Domain, KnobKind, Knobs, Value, Values};
use crate::optimiser::{Lever, Strategy};
use crate::spatial::{BroadPhase, Brute, Grid, LinearQuadtree, Quadtree, Sweep};

/// The values of a knob that is off or on.
const SWITCH: [bool; 2] = [false, true];
const BROAD_PHASE: &str = "broad_phase";

impl<G: Game> Declare<G> {
    /// Adds `broad_phase` with its parameters and `threads`, for a game that uses its
    /// [`Space`](super::Space).
    pub fn broad_phase(&mut self) {
        // `add_broad_phase_choice` fills in the domain and the binding.
        let no_choices = Domain::Choice(Vec::new());
        self.add_knob(
            BROAD_PHASE,
            KnobKind::Exact,
            no_choices,
            "sweep".into(),
            |_, _| {},
        )
        .help("How overlapping pairs are found, and what culling looks things up in");

        self.add_broad_phase_choice("brute", Box::new(make_default::<Brute>));
        self.add_broad_phase_choice("quadtree", Box::new(make_quadtree));
        self.add_broad_phase_choice("linear-quadtree", Box::new(make_default::<LinearQuadtree>));
        self.add_broad_phase_choice("grid", Box::new(make_grid));
        self.add_broad_phase_choice("sweep", Box::new(make_default::<Sweep>));

        self.add_broad_phase_parameters();
        self.bind_engine("threads", KnobKind::Exact, 1..=64, |engine| {
            &mut engine.threads
        })
        .help("Threads that share the broad phase");
    }

    /// Adds a broad phase of your own to the choices of `broad_phase`.
    pub fn own_broad_phase<B: BroadPhase + Default + 'static>(&mut self, name: &str) {
        if self.broad_phases.is_empty() {
            self.broad_phase();
        }
        self.add_broad_phase_choice(name, Box::new(make_default::<B>));
    }

    /// Adds `reuse_buffers`; when it is off, the scratch and the index are made anew each tick.
    pub fn reuse_buffers(&mut self) {
        self.bind_engine("reuse_buffers", KnobKind::Exact, SWITCH, |engine| {
            &mut engine.reuse_buffers
        })
        .help("Keep working buffers between ticks, instead of allocating them each time");
    }

    /// Adds `culling`, for a game that asks its [`Scene`](super::Scene) what is visible.
    pub fn culling(&mut self) {
        self.bind_engine("culling", KnobKind::Exact, SWITCH, |engine| {
            &mut engine.culling
        })
        .draws()
        .help("Leave out what is off screen");
    }

    /// Adds `layer_cache`, for a game that draws a static layer.
    pub fn layer_cache(&mut self) {
        self.bind_engine("layer_cache", KnobKind::Exact, SWITCH, |engine| {
            &mut engine.layer_cache
        })
        .draws()
        .help("Keep static layers in textures, and redraw only the tiles that change");
    }

    /// Adds `sprite_cache`, for a game that draws sprites.
    pub fn sprite_cache(&mut self) {
        self.bind_engine("sprite_cache", KnobKind::Exact, SWITCH, |engine| {
            &mut engine.sprite_cache
        })
        .draws()
        .help("Draw each costly shape once, then stamp it");
    }

    /// Adds the quality knob `render_scale`.
    pub fn render_scale(&mut self) {
        const SCALES: [f32; 3] = [0.8, 0.9, 1.0];
        const WORTHS: [f64; 3] = [0.7, 0.88, 1.0];
        /// The GPU's work goes with the count of pixels, which is the square of the scale.
        const COSTS: [f64; 3] = [0.64, 0.81, 1.0];

        self.bind_engine("render_scale", KnobKind::Quality, SCALES, |engine| {
            &mut engine.render_scale
        })
        .draws()
        .levels(&WORTHS, &COSTS, &[Lever::GPU])
        .help("Render to a smaller texture and stretch it; saves GPU time only");
    }

    /// Adds the knobs that every game has, and those that its declaration calls for.
    pub(super) fn add_common_knobs(&mut self) {
        let renderers = [
            RendererKind::Painter,
            RendererKind::Mesh,
            RendererKind::Instanced,
        ];
        self.bind_engine("renderer", KnobKind::Exact, renderers, |engine| {
            &mut engine.renderer
        })
        .draws()
        .help("An egui shape, four vertices or one instance for each item drawn");

        if self.systems.iter().any(|system| system.sliced_period > 1) {
            self.bind_engine("time_slicing", KnobKind::Approximate, SWITCH, |engine| {
                &mut engine.time_slicing
            })
            .help("Run the less urgent systems only every few ticks");
        }
        if self.knobs.iter().any(|knob| knob.lever.is_some()) {
            self.add_optimiser_knobs();
        }
        self.add_pacing_knobs();

        let system_names: Vec<_> = self.systems.iter().map(|system| system.name).collect();
        for name in system_names {
            self.add_schedule_knobs(name);
        }
    }

    /// Adds one choice to the `broad_phase` knob, and binds the knob again to the longer list.
    fn add_broad_phase_choice(&mut self, name: &str, factory: IndexFactory) {
        self.broad_phases.push(factory);

        let id = self
            .knobs
            .id_of(BROAD_PHASE)
            .expect("declared before its choices");
        let knob = self.knobs.get_mut(id);
        let mut names = knob.domain.choices().to_vec();
        names.push(name.into());
        knob.domain = Domain::Choice(names.clone());

        self.bindings[id.0] = Box::new(move |tunables, chosen| {
            tunables.engine.index.choice = names.iter().position(|name| name == chosen);
        });
    }

    /// Adds the knobs that only one broad phase reads.
    fn add_broad_phase_parameters(&mut self) {
        self.bind_engine("quadtree_capacity", KnobKind::Exact, 1..=256, |engine| {
            &mut engine.index.quadtree_capacity
        })
        .needs(BROAD_PHASE, "quadtree")
        .help("Boxes that a node holds before it splits");

        self.bind_engine("quadtree_depth", KnobKind::Exact, 1..=20, |engine| {
            &mut engine.index.quadtree_depth
        })
        .needs(BROAD_PHASE, "quadtree")
        .help("Levels at which splitting stops");

        let sizes = number_or_words(1.0..=4096.0, &["auto"]);
        self.add_knob(
            "cell_size",
            KnobKind::Exact,
            sizes,
            "auto".into(),
            |tunables, size| {
                tunables.engine.index.cell_size = size.as_number().map(|size| size as f32);
            },
        )
        .needs(BROAD_PHASE, "grid")
        .help("The side of a grid cell, in world units");
    }

    /// Adds the knobs that move a game's quality knobs.
    fn add_optimiser_knobs(&mut self) {
        // No field is behind this knob: it stands for the other quality knobs.
        let levels = Domain::Choice(Knobs::QUALITY_LEVELS.map(Value::from).into());
        self.add_knob(
            Knobs::QUALITY,
            KnobKind::Quality,
            levels,
            "high".into(),
            |_, _| {},
        )
        .draws()
        .help("Sets every cosmetic quality knob at once");

        self.bind_engine("optimiser", KnobKind::Pacing, Strategy::ALL, |engine| {
            &mut engine.optimiser
        })
        .help("What moves the quality knobs to hold the budget");

        let has_gameplay_levels = self
            .knobs
            .iter()
            .any(|knob| knob.lever.is_some() && knob.kind != KnobKind::Quality);
        if has_gameplay_levels {
            self.bind_engine("optimise_gameplay", KnobKind::Pacing, SWITCH, |engine| {
                &mut engine.optimise_gameplay
            })
            .help("Let the optimiser also move knobs that change how the game plays");
        }
    }

    /// Adds the knobs for the frame rate, and for the budgets of time and memory.
    fn add_pacing_knobs(&mut self) {
        let rates = number_or_words(1.0..=1000.0, &["auto", "none"]);
        self.add_knob(
            "target_fps",
            KnobKind::Pacing,
            rates,
            60.into(),
            |tunables, rate| {
                tunables.engine.target_fps = frame_rate_of(rate);
            },
        )
        .help("Frames a second in the window; auto picks 60, 45 or 30");

        let budgets = number_or_words(0.001..=1000.0, &["auto"]);
        self.add_knob(
            "budget_ms",
            KnobKind::Pacing,
            budgets,
            "auto".into(),
            |tunables, budget| {
                tunables.engine.budget_ms = budget.as_number();
            },
        )
        .help("The work that a frame may take; auto is one frame at the target rate");

        self.bind_engine("memory_limit_mb", KnobKind::Pacing, 1..=65_536, |engine| {
            &mut engine.memory_limit_mb
        })
        .help("At 80% of this, pools shrink and caches are dropped");
    }

    /// Adds `SYSTEM.enabled` and `SYSTEM.period` for one system.
    fn add_schedule_knobs(&mut self, system: &'static str) {
        let name = format!("{system}.enabled");
        let switch = Domain::Choice(SWITCH.map(Value::from).into());
        self.add_knob(
            &name,
            KnobKind::Schedule,
            switch,
            true.into(),
            move |tunables, enabled| {
                let schedule = tunables.engine.schedules.entry(system).or_default();
                schedule.disabled = *enabled == Value::from(false);
            },
        )
        .help("Whether the system runs");

        let name = format!("{system}.period");
        let periods = Domain::Range {
            limits: 1.0..=600.0,
            whole: true,
            words: vec!["auto".into()],
        };
        self.add_knob(
            &name,
            KnobKind::Schedule,
            periods,
            "auto".into(),
            move |tunables, period| {
                let schedule = tunables.engine.schedules.entry(system).or_default();
                schedule.period = period.as_number().map(|ticks| ticks as u32);
            },
        )
        .help("The system runs once in this many ticks; auto follows time_slicing");
    }

    /// Adds a knob that writes to one field of the engine's settings.
    fn bind_engine<T: 'static>(
        &mut self,
        name: &str,
        kind: KnobKind,
        values: impl Values<T>,
        field: fn(&mut EngineSettings) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, kind, values, move |tunables| {
            field(&mut tunables.engine)
        })
    }
}

/// The domain of a knob that takes any number within `limits`, or one of `words`.
fn number_or_words(limits: RangeInclusive<f64>, words: &[&str]) -> Domain {
    let words = words.iter().map(|&word| word.into()).collect();
    Domain::Range {
        limits,
        whole: false,
        words,
    }
}

/// The frame rate that a value of `target_fps` stands for.
fn frame_rate_of(value: &Value) -> FrameRate {
    match value.as_number() {
        Some(fps) => FrameRate::Fixed(fps),
        None if *value == Value::from("auto") => FrameRate::Auto,
        None => FrameRate::Unlimited,
    }
}

fn make_default<B: BroadPhase + Default + 'static>(_: &IndexSettings) -> Box<dyn BroadPhase> {
    Box::new(B::default())
}

fn make_quadtree(settings: &IndexSettings) -> Box<dyn BroadPhase> {
    let capacity = settings.quadtree_capacity as usize;
    Box::new(Quadtree::new(capacity, settings.quadtree_depth))
}

fn make_grid(settings: &IndexSettings) -> Box<dyn BroadPhase> {
    match settings.cell_size {
        Some(cell_size) => Box::new(Grid::with_cell_size(cell_size)),
        None => Box::new(Grid::default()),
    }
}
