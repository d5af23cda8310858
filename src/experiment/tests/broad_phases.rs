//! Comparisons of broad phases, on a clock that counts pair tests in place of their time.

use crate::experiment::{Comparison, Verdict, compare};
use crate::games::swarm::{self, Swarm};
use crate::prelude::*;
use crate::session::{Catalog, Fork, Scenario};
use crate::spatial::{BroadPhase, Brute, Cell, IndexSize, Pairs, SearchError, Workers};
use crate::testing::{pretend, runner, settings, spent};

const PAIR_TESTS_PER_MS: f64 = 100_000.0;

/// A swarm that takes time only for its pair tests, and whose state depends on the pairs found.
#[derive(Clone, serde::Serialize)]
struct Counted(Swarm);

impl Counted {
    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let Self(swarm) = self;
        swarm.drift(1.0);

        let (boxes, _) = swarm.bounds();
        let pairs = tick.space.pairs(boxes);
        spent(pairs.tests() as f64 / PAIR_TESTS_PER_MS);
        swarm.drift(pairs.len() as f32 / 1000.0);
    }
}

impl Game for Counted {
    const NAME: &'static str = "counted";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.own_broad_phase::<Forgetful>("forgetful");
        d.system("collide", Self::collide);
    }

    fn new(seed: u64, (): &()) -> Self {
        let settings = swarm::Settings {
            entities: 300,
            ..swarm::Settings::default()
        };
        Self(Swarm::new(seed, &settings))
    }

    fn framing(&self, lag: f32) -> Framing {
        self.0.framing(lag)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// A broad phase that now and then drops one pair.
#[derive(Default)]
struct Forgetful(Brute);

impl Forgetful {
    fn drops_one_of(pair_count: usize) -> bool {
        pair_count.is_multiple_of(29)
    }
}

impl BroadPhase for Forgetful {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        self.0.build(boxes, workers);
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let mut all = Pairs::default();
        self.0.pairs(&mut all, workers)?;

        let dropped = if Self::drops_one_of(all.len()) { 1 } else { 0 };
        // A box overlaps itself, so every pair that is tested with this one is kept.
        let same_box = Aabb::default();
        out.fill(false, workers, |tester| {
            for (a, b) in all.iter().skip(dropped) {
                tester.test((same_box, a), (same_box, b));
            }
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        self.0.pairs_with(others, out, workers)
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        self.0.query(region, found)
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        self.0.cells(region, visit);
    }

    fn size(&self) -> IndexSize {
        self.0.size()
    }
}

fn counted() -> Scenario {
    let catalog = Catalog::default().game::<Counted>();
    catalog.load("counted").unwrap()
}

fn compare_sides(a: &[&str], b: &[&str], seconds: f64) -> Comparison {
    let scenario = counted();
    let a = settings(&scenario, a);
    let b = settings(&scenario, b);
    compare(&Fork::from(scenario), &a, &b, &pretend(seconds), &mut drop).unwrap()
}

/// Runs the game with a sound broad phase up to the first tick in which [`Forgetful`] would drop a
/// pair.
fn first_forgetful_tick() -> u64 {
    let mut runner = runner(&counted());
    let mut tick = 0;
    loop {
        let frame = runner.frame(1, 0.0).unwrap();
        tick += 1;

        let pair_count = frame.counter_named(runner.recorder.names(), "pairs");
        if Forgetful::drops_one_of(pair_count.unwrap() as usize) {
            return tick;
        }
    }
}

#[test]
fn sweep_beats_brute_force_with_the_same_state() {
    let result = compare_sides(&["broad_phase=brute"], &["broad_phase=sweep"], 0.5);
    assert_eq!(result.estimate.verdict, Verdict::Faster);
    assert_eq!(result.same_state, Some(true));
    assert_eq!(result.first_divergence, None);
}

#[test]
fn a_broad_phase_that_drops_a_pair_is_caught_in_that_tick() {
    let faulty_tick = first_forgetful_tick();
    assert!(faulty_tick > 2, "the fault must not come at once");

    let result = compare_sides(&[], &["broad_phase=forgetful"], 0.1);
    assert_eq!(result.same_state, Some(false));
    assert_eq!(result.first_divergence, Some(faulty_tick));
}
