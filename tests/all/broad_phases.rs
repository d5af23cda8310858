//! Every broad phase gives the answers that the definition of overlapping gives.

use framelab::games::swarm::{Layout, Settings, Swarm};
use framelab::prelude::*;
use framelab::spatial::{
    BroadPhase, Brute, Grid, HeatMap, LinearQuadtree, Pairs, Quadtree, SearchError, Sweep, Workers,
};
use proptest::prelude::{Strategy, prop, prop_oneof, proptest};
use proptest::test_runner::{Config, RngSeed};

/// This many of the second set's boxes also serve as regions to query.
const REGIONS_QUERIED: usize = 5;

fn every_broad_phase() -> Vec<(&'static str, Box<dyn BroadPhase>)> {
    vec![
        ("brute", Box::<Brute>::default()),
        ("quadtree", Box::<Quadtree>::default()),
        ("deep quadtree", Box::new(Quadtree::new(1, 20))),
        ("linear quadtree", Box::<LinearQuadtree>::default()),
        ("grid", Box::<Grid>::default()),
        ("fine grid", Box::new(Grid::with_cell_size(1.0))),
        ("sweep", Box::<Sweep>::default()),
    ]
}

fn swarm(seed: u64, entities: u32, layout: Layout) -> Swarm {
    let settings = Settings {
        entities,
        layout,
        ..Settings::default()
    };
    Swarm::new(seed, &settings)
}

/// The definition, written apart from the library's: the shared part is not empty.
fn overlap(a: Aabb, b: Aabb) -> bool {
    (0..2).all(|axis| {
        let is_below_both_ends = |start: f32| start <= a.max[axis] && start <= b.max[axis];
        is_below_both_ends(a.min[axis]) && is_below_both_ends(b.min[axis])
    })
}

/// Every overlapping pair of `boxes`, in order.
fn expected_within(boxes: &[Aabb]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for (a, &first) in boxes.iter().enumerate() {
        for (b, &second) in boxes.iter().enumerate().skip(a + 1) {
            if overlap(first, second) {
                pairs.push((a as u32, b as u32));
            }
        }
    }
    pairs
}

/// Every overlapping pair of one of `boxes` and one of `others`, in order.
fn expected_between(boxes: &[Aabb], others: &[Aabb]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for (a, &first) in boxes.iter().enumerate() {
        for (b, &second) in others.iter().enumerate() {
            if overlap(first, second) {
                pairs.push((a as u32, b as u32));
            }
        }
    }
    pairs
}

/// Those of `boxes` that overlap `region`, in order.
fn expected_in(boxes: &[Aabb], region: Aabb) -> Vec<u32> {
    (0..boxes.len() as u32)
        .filter(|&id| overlap(boxes[id as usize], region))
        .collect()
}

/// Unlike `assert_eq!`, this does not print the pairs, of which there may be very many.
#[track_caller]
fn assert_same_pairs(found: &mut Pairs, expected: &[(u32, u32)], search: &str) {
    assert!(
        found.sorted() == expected,
        "{search} finds {} pairs of {}",
        found.len(),
        expected.len()
    );
}

/// Checks each broad phase's pairs within `boxes`, its pairs with `others`, and its queries.
fn assert_all_match_the_definition(boxes: &[Aabb], others: &[Aabb], workers: &Workers) {
    let within = expected_within(boxes);
    let between = expected_between(boxes, others);
    let mut pairs = Pairs::default();

    for (name, mut index) in every_broad_phase() {
        // The second round starts from what the first left behind.
        for _ in 0..2 {
            index.build(boxes, workers);
            index.pairs(&mut pairs, workers).unwrap();
            assert_same_pairs(&mut pairs, &within, name);
        }

        index.pairs_with(others, &mut pairs, workers).unwrap();
        assert_same_pairs(&mut pairs, &between, &format!("{name} between sets"));

        for &region in others.iter().take(REGIONS_QUERIED) {
            let mut found = Vec::new();
            index.query(region, &mut found);
            found.sort_unstable();
            assert_eq!(found, expected_in(boxes, region), "{name} query");
        }
    }
}

/// Whole coordinates make boxes coincide, touch and lie on split lines.
fn whole_box() -> impl Strategy<Value = Aabb> {
    (0..128_u8, 0..128_u8, 0..5_u8, 0..5_u8).prop_map(|(x, y, width, height)| {
        let corners = [x, y, x + width, y + height];
        Aabb::from(corners.map(f32::from))
    })
}

fn scattered_square() -> impl Strategy<Value = Aabb> {
    (-50.0..200_f32, -50.0..200_f32, 0.0..12_f32)
        .prop_map(|(x, y, half_side)| Aabb::around(vec2(x, y), Vec2::splat(half_side)))
}

fn square_at_the_centre() -> impl Strategy<Value = Aabb> {
    (0..3_u8).prop_map(|half_side| Aabb::around(Vec2::splat(64.0), Vec2::splat(half_side.into())))
}

fn large_box() -> impl Strategy<Value = Aabb> {
    (0.0..128_f32, 0.0..200_f32, 0.0..200_f32).prop_map(|(x, half_width, half_height)| {
        Aabb::around(vec2(x, 64.0), vec2(half_width, half_height))
    })
}

/// A box whose coordinates may be huge, tiny, infinite, not numbers, or in the wrong order.
fn odd_box() -> impl Strategy<Value = Aabb> {
    let odd = || {
        prop::sample::select(vec![
            f32::NAN,
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::MAX,
            f32::MIN,
            1e9,
            -1e9,
            1e-40,
            0.0,
            64.0,
        ])
    };
    [odd(), odd(), odd(), odd()].prop_map(Aabb::from)
}

fn awkward_box() -> impl Strategy<Value = Aabb> {
    prop_oneof![
        40 => whole_box(),
        10 => scattered_square(),
        3 => square_at_the_centre(),
        1 => large_box(),
        2 => odd_box(),
    ]
}

proptest! {
    #![proptest_config(Config {
        cases: 120,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_broad_phase_matches_the_definition(
        boxes in prop::collection::vec(awkward_box(), 0..700),
        others in prop::collection::vec(awkward_box(), 0..90),
        threads in 1..4_usize,
    ) {
        assert_all_match_the_definition(&boxes, &others, &Workers::new(threads).unwrap());
    }
}

#[test]
fn every_layout_matches_the_definition() {
    for layout in Layout::ALL {
        for (seed, threads) in [(1, 1), (2, 2)] {
            let (boxes, mut targets) = swarm(seed, 2500, layout).bounds();
            targets.extend(&boxes[..20]);
            assert_all_match_the_definition(&boxes, &targets, &Workers::new(threads).unwrap());
        }
    }
}

#[test]
fn scenes_of_nothing_but_odd_boxes_match_the_definition() {
    let odd_boxes = [
        Aabb::EVERYTHING,
        Aabb::EMPTY,
        Aabb::default(),
        [f32::NAN; 4].into(),
        [f32::MIN, 0.0, f32::MAX, 0.0].into(),
        [f32::INFINITY; 4].into(),
    ];
    for odd in odd_boxes {
        assert_all_match_the_definition(&[odd; 300], &[odd, Aabb::EVERYTHING], &Workers::default());
    }
}

#[test]
fn tall_queries_against_thin_strips_are_answered() {
    let (boxes, _) = swarm(1, 30_000, Layout::Mixed).bounds();
    let tall_box_at = |x: f32| Aabb::from([x, -1e6, x, 1e6]);
    let tall_boxes: Vec<Aabb> = (0..300)
        .map(|column| tall_box_at(column as f32 * 30.0))
        .collect();

    let workers = Workers::default();
    let mut sweep = Sweep::default();
    let mut pairs = Pairs::default();
    sweep.build(&boxes, &workers);
    sweep.pairs_with(&tall_boxes, &mut pairs, &workers).unwrap();

    assert_same_pairs(&mut pairs, &expected_between(&boxes, &tall_boxes), "sweep");
}

/// Searches a built index for pairs, and adds up the tests that a heat map was charged with.
fn tests_on_a_heat_map(index: &mut dyn BroadPhase, workers: &Workers) -> u64 {
    let mut pairs = Pairs::default();
    pairs.map_heat(HeatMap::new([0.0, 0.0, 2000.0, 2000.0].into(), 9, 7));
    index.pairs(&mut pairs, workers).unwrap();

    let heat_map = pairs.take_heat().unwrap();
    heat_map.cells().map(|(_, tests)| tests).sum()
}

#[test]
fn the_heat_map_adds_up_to_the_test_counter() {
    let cases = [
        (Layout::Clustered, 1),
        (Layout::Mixed, 2),
        (Layout::Line, 1),
    ];
    for (layout, threads) in cases {
        let (boxes, _) = swarm(1, 3000, layout).bounds();
        let workers = Workers::new(threads).unwrap();

        for (name, mut index) in every_broad_phase() {
            let mut pairs = Pairs::default();
            index.build(&boxes, &workers);
            index.pairs(&mut pairs, &workers).unwrap();

            let mapped_tests = tests_on_a_heat_map(index.as_mut(), &workers);
            assert_eq!(mapped_tests, pairs.tests(), "{name}");
            if name == "brute" {
                assert_eq!(pairs.tests(), 3000 * 2999 / 2);
            } else {
                assert!(pairs.tests() >= pairs.len() as u64, "{name}");
            }
        }
    }
}

#[test]
fn too_many_pairs_are_refused_and_a_search_can_be_cancelled() {
    let pile = [Aabb::from([0.0, 0.0, 1.0, 1.0]); 500];
    let pairs_in_pile = 500 * 499 / 2;
    let workers = Workers::default();

    for (name, mut index) in every_broad_phase() {
        index.build(&pile, &workers);

        let over_limit = index.pairs(&mut Pairs::with_limit(5000), &workers);
        assert_eq!(over_limit, Err(SearchError::TooManyPairs(5000)), "{name}");

        let at_limit = index.pairs(&mut Pairs::with_limit(pairs_in_pile), &workers);
        assert_eq!(at_limit, Ok(()), "{name}");

        workers.cancel.raise();
        let cancelled = index.pairs(&mut Pairs::default(), &workers);
        assert_eq!(cancelled, Err(SearchError::Cancelled), "{name}");
        workers.cancel.lower();
    }
}
