use std::path::{Path, PathBuf};

use super::builtin::{BroadPhaseChoice, EngineSettings};
use super::{Game, Inspect, Knob, KnobKind, Knobs, Moment, Tick, Value, Values};
use crate::assets::{Asset, Assets};
use crate::instrument::Scope;
use crate::optimiser::Lever;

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

pub(super) type Binding<G> = Box<dyn Fn(&mut Tunables<G>, &Value) + Send + Sync>;

pub(super) enum Body<G: Game> {
    State(fn(&mut G, &mut Tick<'_, G>)),
    Cosmetic(fn(&G, &mut G::Cosmetic, &Moment<'_, G>)),
}

pub(super) struct System<G: Game> {
    pub name: &'static str,
    pub scope: Scope,
    pub priority: i32,
    pub sliced_period: u32,
    pub body: Body<G>,
}

pub(super) enum PoolAccess<G: Game> {
    State(fn(&mut G) -> &mut dyn Inspect),
    Cosmetic(fn(&mut G::Cosmetic) -> &mut dyn Inspect),
}

/// Where a game lists its knobs, pools and systems.
pub struct Declare<G: Game> {
    pub(super) knobs: Knobs,
    pub(super) bindings: Vec<Binding<G>>,
    pub(super) systems: Vec<System<G>>,
    pub(super) pools: Vec<(&'static str, PoolAccess<G>)>,
    pub(super) broad_phases: Vec<BroadPhaseChoice>,
    pub(super) assets: Assets,
}

impl<G: Game> Declare<G> {
    pub(super) fn of_game() -> Self {
        let mut declare = Self {
            knobs: Knobs::default(),
            bindings: Vec::new(),
            systems: Vec::new(),
            pools: Vec::new(),
            broad_phases: Vec::new(),
            assets: Assets::default(),
        };
        G::declare(&mut declare);
        declare.systems.sort_by_key(|system| system.priority);
        declare.add_common_knobs();
        declare
    }

    /// A knob for how much there is to do.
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

    /// A workload knob that names a file, or `none`. `accept` says what is wrong with a file, before
    /// the game is given its path.
    pub fn file(
        &mut self,
        name: &str,
        accept: fn(&Path) -> Result<(), String>,
        field: fn(&mut G::Settings) -> &mut Option<PathBuf>,
    ) -> KnobOptions<'_> {
        let bind = move |tunables: &mut Tunables<G>, value: &Value| {
            *field(&mut tunables.settings) =
                (*value != "none".into()).then(|| value.to_string().into())
        };
        self.add_knob(
            name,
            KnobKind::Workload,
            super::Domain::File(accept),
            "none".into(),
            Box::new(bind),
        )
    }

    /// A knob that changes the cost and not the state. `check` and `compare` test that claim.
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

    /// Levels of cosmetic quality, from the cheapest up, which an optimiser may move.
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
        .graded()
    }

    /// Levels that change how the game plays, from the cheapest up. An optimiser moves them
    /// only when the user allows it.
    pub fn gameplay_quality<T: 'static>(
        &mut self,
        name: &str,
        levels: impl Values<T>,
        field: fn(&mut G::Settings) -> &mut T,
    ) -> KnobOptions<'_> {
        self.bind(name, KnobKind::Approximate, levels, move |tunables| {
            field(&mut tunables.settings)
        })
        .graded()
    }

    /// Images, sounds and data to load when the game starts.
    pub fn assets(&mut self, assets: &[&'static Asset]) {
        assets.iter().for_each(|asset| self.assets.add(asset));
    }

    /// Shows a pool of the state in the inspectors.
    pub fn pool(&mut self, name: &'static str, pool: fn(&mut G) -> &mut dyn Inspect) {
        self.pools.push((name, PoolAccess::State(pool)));
    }

    /// Shows a cosmetic pool in the inspectors.
    pub fn cosmetic_pool(
        &mut self,
        name: &'static str,
        pool: fn(&mut G::Cosmetic) -> &mut dyn Inspect,
    ) {
        self.pools.push((name, PoolAccess::Cosmetic(pool)));
    }

    /// A step of the tick that changes the state. Systems run in the order declared.
    pub fn system(
        &mut self,
        name: &'static str,
        run: fn(&mut G, &mut Tick<'_, G>),
    ) -> SystemOptions<'_> {
        self.add_system(name, Body::State(run))
    }

    /// A step of the tick that reads the state and changes only cosmetics.
    pub fn cosmetic_system(
        &mut self,
        name: &'static str,
        run: fn(&G, &mut G::Cosmetic, &Moment<'_, G>),
    ) -> SystemOptions<'_> {
        self.add_system(name, Body::Cosmetic(run))
    }

    fn add_system(&mut self, name: &'static str, body: Body<G>) -> SystemOptions<'_> {
        let system = self.systems.push_mut(System {
            name,
            scope: Scope::named(name),
            priority: 0,
            sliced_period: 1,
            body,
        });
        SystemOptions {
            priority: &mut system.priority,
            sliced_period: &mut system.sliced_period,
        }
    }

    pub(super) fn bind<T: 'static>(
        &mut self,
        name: &str,
        kind: KnobKind,
        values: impl Values<T>,
        field: impl Fn(&mut Tunables<G>) -> &mut T + Send + Sync + 'static,
    ) -> KnobOptions<'_> {
        let (domain, default) = (
            values.domain(),
            values.encode(field(&mut Tunables::default())),
        );
        if let Err(why) = domain.check(&default) {
            panic!(
                "{} declares the knob `{name}` with the default `{default}`, which it cannot take; {why}",
                G::NAME
            );
        }
        self.add_knob(
            name,
            kind,
            domain,
            default,
            Box::new(move |tunables, value| *field(tunables) = values.decode(value)),
        )
    }

    pub(super) fn add_knob(
        &mut self,
        name: &str,
        kind: KnobKind,
        domain: super::Domain,
        default: Value,
        binding: Binding<G>,
    ) -> KnobOptions<'_> {
        assert!(
            self.knobs.find(name).is_err(),
            "{} declares the knob `{name}` twice",
            G::NAME
        );
        self.bindings.push(binding);
        let knob = Knob {
            name: name.into(),
            help: String::new(),
            kind,
            domain,
            default,
            needs: None,
            draws: false,
            lever: None,
            burst: None,
        };
        KnobOptions(self.knobs.0.push_mut(knob))
    }
}

/// More to say about a knob.
pub struct KnobOptions<'a>(&'a mut Knob);

impl KnobOptions<'_> {
    /// One line on what it does.
    pub fn help(self, help: &str) -> Self {
        self.0.help = help.into();
        self
    }

    /// This technique may change the state.
    pub fn approximate(self) -> Self {
        self.0.kind = KnobKind::Approximate;
        self
    }

    /// It has an effect only while `knob` is `value`.
    pub fn needs(self, knob: &str, value: impl Into<Value>) -> Self {
        self.0.needs = Some((knob.into(), value.into()));
        self
    }

    /// The Quality panel's burst button multiplies this workload by `factor` for three seconds.
    pub fn burst(self, factor: f64) -> Self {
        self.0.burst = Some(factor);
        self
    }

    /// It changes how the picture is made, so comparisons show both pictures.
    pub fn draws(self) -> Self {
        self.0.draws = true;
        self
    }

    /// For levels of quality: what each is worth, and what the `scopes` that it relieves cost
    /// at each, both relative to the highest.
    pub fn levels(self, worths: &[f64], costs: &[f64], scopes: &[&str]) -> Self {
        let levels = self.0.domain.choices().len();
        assert!(
            worths.len() == levels && costs.len() == levels,
            "`{}` needs a worth and a cost for each level",
            self.0.name
        );
        self.0.lever =
            Some(Lever::new(&self.0.name, worths, costs, scopes).labelled(self.0.domain.choices()));
        self
    }

    fn graded(self) -> Self {
        let levels = self.0.domain.choices().len();
        assert!(
            levels > 0,
            "`{}` needs a list of levels, not a range",
            self.0.name
        );
        let even: Vec<f64> = (1..=levels)
            .map(|level| level as f64 / levels as f64)
            .collect();
        self.levels(&even, &even, &["draw", "render", Lever::GPU])
    }
}

/// More to say about a system.
pub struct SystemOptions<'a> {
    priority: &'a mut i32,
    sliced_period: &'a mut u32,
}

impl SystemOptions<'_> {
    /// Under `time_slicing` it runs once in this many ticks.
    pub fn every(self, ticks: u32) -> Self {
        *self.sliced_period = ticks.max(1);
        self
    }

    /// It runs after the systems of lower priority; the default is 0.
    pub fn priority(self, priority: i32) -> Self {
        *self.priority = priority;
        self
    }
}
