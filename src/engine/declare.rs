//! How a game lists its knobs, pools and systems.

use std::path::{Path, PathBuf};

use super::settings::IndexSettings;
use super::{EngineSettings, Game, Inspect, KnobOptions, Moment, SystemOptions, Tick};
use crate::assets::{Asset, Assets};
use crate::instrument::Scope;
use crate::knobs::{Domain, Knob, KnobKind, Knobs, Value, Values};
use crate::spatial::BroadPhase;

/// The fields that knobs are bound to.
pub(super) struct Tunables<G: Game> {
    pub settings: G::Settings,
    pub cosmetic: G::Cosmetic,
    pub engine: EngineSettings,
}

impl<G: Game> Default for Tunables<G> {
    fn default() -> Self {
        Self {
            settings: G::Settings::default(),
            cosmetic: G::Cosmetic::default(),
            engine: EngineSettings::default(),
        }
    }
}

impl<G: Game> Clone for Tunables<G> {
    fn clone(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            cosmetic: self.cosmetic.clone(),
            engine: self.engine.clone(),
        }
    }
}

/// Writes a knob's value to the field that the knob is bound to.
type Binding<G> = Box<dyn Fn(&mut Tunables<G>, &Value) + Send + Sync>;

/// Makes an empty index for one choice of the `broad_phase` knob.
pub(super) type IndexFactory = Box<dyn Fn(&IndexSettings) -> Box<dyn BroadPhase> + Send + Sync>;

/// The function behind a system, by what it may change.
pub(super) enum SystemFn<G: Game> {
    State(fn(&mut G, &mut Tick<'_, G>)),
    Cosmetic(fn(&G, &mut G::Cosmetic, &Moment<'_, G>)),
}

/// One step of the tick.
pub(super) struct System<G: Game> {
    pub name: &'static str,
    pub scope: Scope,
    pub priority: i32,
    /// The ticks from one run to the next while `time_slicing` is on.
    pub sliced_period: u32,
    pub function: SystemFn<G>,
}

/// How to reach a pool, by where it is kept.
pub(super) enum PoolAccess<G: Game> {
    State(fn(&mut G) -> &mut dyn Inspect),
    Cosmetic(fn(&mut G::Cosmetic) -> &mut dyn Inspect),
}

/// A pool that the inspectors show.
pub(super) struct DeclaredPool<G: Game> {
    pub name: &'static str,
    pub access: PoolAccess<G>,
}

impl<G: Game> DeclaredPool<G> {
    pub(super) fn is_state(&self) -> bool {
        matches!(self.access, PoolAccess::State(_))
    }
}

/// Something that is to be true of the state after every system.
pub(super) struct Invariant<G: Game> {
    pub name: &'static str,
    pub test: InvariantTest<G>,
}

pub(super) enum InvariantTest<G: Game> {
    Holds(fn(&G) -> bool),
    /// The pool's position, and the function that finds a row that breaks the invariant.
    Offender(usize, fn(&G) -> Option<usize>),
}

/// Where a game lists its knobs, pools and systems, in [`Game::declare`].
///
/// # Example
///
/// Rain, with a knob for how much of it there is, a pool for the inspectors and one system:
///
/// ```
/// use framelab::prelude::*;
///
/// const SKY: Aabb = Aabb::new(Vec2::ZERO, vec2(800.0, 600.0));
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Raindrop {
///     position: Vec2,
/// }
///
/// impl Entity for Raindrop {
///     fn bounds(&self) -> Aabb {
///         Aabb::around(self.position, Vec2::ONE)
///     }
/// }
///
/// #[derive(Clone, Default)]
/// struct Settings {
///     drops: u32,
/// }
///
/// #[derive(Clone, serde::Serialize)]
/// struct Rain {
///     drops: Pool<Raindrop>,
/// }
///
/// impl Rain {
///     fn fall(&mut self, _tick: &mut Tick<'_, Self>) {
///         for raindrop in self.drops.iter_mut() {
///             raindrop.position.y = (raindrop.position.y + 4.0) % SKY.max.y;
///         }
///     }
/// }
///
/// impl Game for Rain {
///     const NAME: &'static str = "rain";
///     type Settings = Settings;
///     type Cosmetic = ();
///     type Scratch = ();
///
///     fn declare(declare: &mut Declare<Self>) {
///         // A knob's default is what `Settings::default()` has in its field.
///         declare
///             .workload("drops", 0..=100_000, |settings| &mut settings.drops)
///             .help("Raindrops in the air");
///         declare.pool("drops", |rain| &mut rain.drops);
///         declare.system("fall", Self::fall);
///     }
///
///     // `new`, `framing` and `draw` follow.
/// #   fn new(seed: u64, settings: &Settings) -> Self {
/// #       let mut rng = SimRng::seed_from_u64(seed);
/// #       let mut drops = Pool::growing(settings.drops as usize);
/// #       for _ in 0..settings.drops {
/// #           drops.spawn(Raindrop { position: random_point(&mut rng, SKY) });
/// #       }
/// #       Self { drops }
/// #   }
/// #   fn framing(&self, _lag: f32) -> Framing {
/// #       Framing::whole(SKY)
/// #   }
/// #   fn draw(&self, _scene: &mut Scene<'_, Self>, _out: &mut DrawList) {}
/// }
///
/// let kind = framelab::engine::GameKind::of::<Rain>();
/// assert_eq!(kind.systems, ["fall"]);
/// assert!(kind.knobs.find("drops").is_ok());
/// ```
pub struct Declare<G: Game> {
    pub(super) knobs: Knobs,
    /// The binding of each knob, in the order of `knobs`.
    pub(super) bindings: Vec<Binding<G>>,
    pub(super) systems: Vec<System<G>>,
    pub(super) pools: Vec<DeclaredPool<G>>,
    pub(super) invariants: Vec<Invariant<G>>,
    pub(super) channels: Vec<&'static str>,
    /// A factory for each choice of the `broad_phase` knob, in the order of its choices.
    pub(super) broad_phases: Vec<IndexFactory>,
    pub(super) assets: Assets,
}

impl<G: Game> Declare<G> {
    /// All that `G` declares, with its systems in running order and the knobs that every game has.
    pub(super) fn of_game() -> Self {
        let mut declare = Self {
            knobs: Knobs::default(),
            bindings: Vec::new(),
            systems: Vec::new(),
            pools: Vec::new(),
            invariants: Vec::new(),
            channels: Vec::new(),
            broad_phases: Vec::new(),
            assets: Assets::default(),
        };
        G::declare(&mut declare);
        declare.systems.sort_by_key(|system| system.priority);
        declare.add_common_knobs();
        declare
    }

    /// Adds a knob for how much there is to do.
    pub fn workload<T: 'static>(
        &mut self,
        name: &str,
        values: impl Values<T>,
        field: fn(&mut G::Settings) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, KnobKind::Workload, values, move |tunables| {
            field(&mut tunables.settings)
        })
    }

    /// Adds a workload knob that names a file, or `none`. `accept` says what is wrong with a file,
    /// before the game is given its path.
    pub fn file(
        &mut self,
        name: &str,
        accept: fn(&Path) -> Result<(), String>,
        field: fn(&mut G::Settings) -> &mut Option<PathBuf>,
    ) -> KnobOptions<'_> {
        let set_path = move |tunables: &mut Tunables<G>, value: &Value| {
            let path = if *value == Value::from(Domain::NO_FILE) {
                None
            } else {
                Some(PathBuf::from(value.to_string()))
            };
            *field(&mut tunables.settings) = path;
        };
        self.knobs.add_file_check(name, accept);
        self.add_knob(
            name,
            KnobKind::Workload,
            Domain::File,
            Domain::NO_FILE.into(),
            set_path,
        )
    }

    /// Adds a knob that changes the cost and not the state. `check` and `compare` test that claim.
    pub fn technique<T: 'static>(
        &mut self,
        name: &str,
        values: impl Values<T>,
        field: fn(&mut G::Settings) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, KnobKind::Exact, values, move |tunables| {
            field(&mut tunables.settings)
        })
    }

    /// Adds a knob of cosmetic quality, which an optimiser may move. List its levels from the
    /// cheapest up.
    pub fn quality<T: 'static>(
        &mut self,
        name: &str,
        levels: impl Values<T>,
        field: fn(&mut G::Cosmetic) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, KnobKind::Quality, levels, move |tunables| {
            field(&mut tunables.cosmetic)
        })
        .draws()
        .even_levels()
    }

    /// Adds a knob of quality that changes how the game plays, which an optimiser moves only when
    /// the user allows it. List its levels from the cheapest up.
    pub fn gameplay_quality<T: 'static>(
        &mut self,
        name: &str,
        levels: impl Values<T>,
        field: fn(&mut G::Settings) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, KnobKind::Approximate, levels, move |tunables| {
            field(&mut tunables.settings)
        })
        .even_levels()
    }

    /// Adds images, sounds and data to load when the game starts.
    pub fn assets(&mut self, assets: &[&'static Asset]) {
        for asset in assets {
            self.assets.add(asset);
        }
    }

    /// Shows a pool of the state in the inspectors. Give it the name that serde gives its field, or
    /// it is listed with the rest of the state too.
    pub fn pool(&mut self, name: &'static str, pool: fn(&mut G) -> &mut dyn Inspect) {
        let access = PoolAccess::State(pool);
        self.pools.push(DeclaredPool { name, access });
    }

    /// Shows a cosmetic pool in the inspectors.
    pub fn cosmetic_pool(
        &mut self,
        name: &'static str,
        pool: fn(&mut G::Cosmetic) -> &mut dyn Inspect,
    ) {
        let access = PoolAccess::Cosmetic(pool);
        self.pools.push(DeclaredPool { name, access });
    }

    /// Adds something that must be true of the state after every system. The first moment at which
    /// it is not is reported as a NaN is.
    pub fn invariant(&mut self, name: &'static str, holds: fn(&G) -> bool) {
        let test = InvariantTest::Holds(holds);
        self.invariants.push(Invariant { name, test });
    }

    /// Adds an [invariant](Self::invariant) of each entity of a pool that has been declared.
    /// `find_offender` returns the row of one that breaks it, as `Iterator::position` does.
    #[track_caller]
    pub fn pool_invariant(
        &mut self,
        pool: &str,
        name: &'static str,
        find_offender: fn(&G) -> Option<usize>,
    ) {
        let Some(position) = self.pools.iter().position(|declared| declared.name == pool) else {
            panic!(
                "{} has declared no pool `{pool}` before the invariant \"{name}\"",
                G::NAME
            );
        };
        let test = InvariantTest::Offender(position, find_offender);
        self.invariants.push(Invariant { name, test });
    }

    /// Adds a channel of debug shapes, which the user can switch on. A system draws in it through
    /// [`Tick::channel`].
    pub fn channel(&mut self, name: &'static str) {
        self.channels.push(name);
    }

    /// Adds a step of the tick that changes the state. Systems run in the order declared.
    #[track_caller]
    pub fn system(
        &mut self,
        name: &'static str,
        run: fn(&mut G, &mut Tick<'_, G>),
    ) -> SystemOptions<'_> {
        self.add_system(name, SystemFn::State(run))
    }

    /// Adds a step of the tick that reads the state and changes only cosmetics.
    #[track_caller]
    pub fn cosmetic_system(
        &mut self,
        name: &'static str,
        run: fn(&G, &mut G::Cosmetic, &Moment<'_, G>),
    ) -> SystemOptions<'_> {
        self.add_system(name, SystemFn::Cosmetic(run))
    }

    #[track_caller]
    fn add_system(&mut self, name: &'static str, function: SystemFn<G>) -> SystemOptions<'_> {
        let system = self.systems.push_mut(System {
            name,
            scope: Scope::named(name),
            priority: 0,
            sliced_period: 1,
            function,
        });
        SystemOptions {
            priority: &mut system.priority,
            sliced_period: &mut system.sliced_period,
        }
    }

    /// Adds a knob that writes to `field`. The knob's default is the field's.
    pub(super) fn bind<T: 'static>(
        &mut self,
        name: &str,
        kind: KnobKind,
        values: impl Values<T>,
        field: impl Fn(&mut Tunables<G>) -> &mut T + Send + Sync + 'static,
    ) -> KnobOptions<'_> {
        let domain = values.domain();
        let default = values.encode(field(&mut Tunables::default()));
        if let Err(why) = domain.check(&default) {
            panic!(
                "{} declares the knob `{name}` with the default `{default}`, \
                 which it cannot take; {why}",
                G::NAME
            );
        }

        self.add_knob(name, kind, domain, default, move |tunables, value| {
            *field(tunables) = values.decode(value);
        })
    }

    /// Adds a knob whose value is stored by `binding`.
    pub(super) fn add_knob(
        &mut self,
        name: &str,
        kind: KnobKind,
        domain: Domain,
        default: Value,
        binding: impl Fn(&mut Tunables<G>, &Value) + Send + Sync + 'static,
    ) -> KnobOptions<'_> {
        assert!(
            self.knobs.find(name).is_err(),
            "{} declares the knob `{name}` twice",
            G::NAME
        );

        self.bindings.push(Box::new(binding));
        let knob = self.knobs.add(Knob {
            name: name.into(),
            help: String::new(),
            kind,
            domain,
            default,
            needs: None,
            draws: false,
            lever: None,
            burst: None,
            before_it_existed: None,
        });
        KnobOptions { knob }
    }
}
