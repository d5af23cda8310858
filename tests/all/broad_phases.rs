use framelab::games::swarm::{Layout, Settings, Swarm};
use framelab::prelude::*;
use framelab::spatial::*;
use proptest::prelude::{Strategy, prop, prop_oneof, proptest};
use proptest::test_runner::{Config, RngSeed};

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

/// The definition, written apart from the library's: the shared part is not empty.
fn touch(a: Aabb, b: Aabb) -> bool {
    (0..2).all(|axis| {
        [a.min[axis], b.min[axis]]
            .iter()
            .all(|&low| low <= a.max[axis] && low <= b.max[axis])
    })
}

fn expected(boxes: &[Aabb], others: Option<&[Aabb]>) -> Vec<(u32, u32)> {
    let seconds = others.unwrap_or(boxes);
    let all = (0..boxes.len()).flat_map(|a| {
        (if others.is_some() { 0 } else { a + 1 }..seconds.len()).map(move |b| (a, b))
    });
    all.filter(|&(a, b)| touch(boxes[a], seconds[b]))
        .map(|(a, b)| (a as u32, b as u32))
        .collect()
}

fn check(boxes: &[Aabb], others: &[Aabb], workers: &Workers) {
    let (within, between, mut pairs) = (
        expected(boxes, None),
        expected(boxes, Some(others)),
        Pairs::default(),
    );
    for (name, mut index) in every_broad_phase() {
        // The second round starts from what the first left behind.
        for _ in 0..2 {
            index.build(boxes, workers);
            index.pairs(&mut pairs, workers).unwrap();
            assert!(
                pairs.sorted() == within,
                "{name} finds {} pairs of {}",
                pairs.len(),
                within.len()
            );
        }
        index.pairs_with(others, &mut pairs, workers).unwrap();
        assert!(pairs.sorted() == between, "{name} between sets");
        for &region in others.iter().take(5) {
            let mut found = Vec::new();
            index.query(region, &mut found);
            found.sort_unstable();
            assert_eq!(
                found,
                expected(boxes, Some(&[region]))
                    .iter()
                    .map(|pair| pair.0)
                    .collect::<Vec<_>>(),
                "{name} query"
            );
        }
    }
}

/// Whole coordinates make boxes coincide, touch and lie on split lines.
fn awkward_box() -> impl Strategy<Value = Aabb> {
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
    prop_oneof![
        40 => (0..128_u8, 0..128_u8, 0..5_u8, 0..5_u8).prop_map(|(x, y, width, height)| Aabb::from([x, y, x + width, y + height].map(f32::from))),
        10 => (-50.0..200_f32, -50.0..200_f32, 0.0..12_f32).prop_map(|(x, y, half)| Aabb::around(vec2(x, y), Vec2::splat(half))),
        3 => (0..3_u8).prop_map(|half| Aabb::around(Vec2::splat(64.0), Vec2::splat(half.into()))),
        1 => (0.0..128_f32, 0.0..200_f32, 0.0..200_f32).prop_map(|(x, width, height)| Aabb::around(vec2(x, 64.0), vec2(width, height))),
        2 => [odd(), odd(), odd(), odd()].prop_map(Aabb::from),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_broad_phase_matches_the_definition(boxes in prop::collection::vec(awkward_box(), 0..700), others in prop::collection::vec(awkward_box(), 0..90), threads in 1..4_usize) {
        check(&boxes, &others, &Workers::new(threads).unwrap());
    }
}

#[test]
fn every_layout_matches_the_definition() {
    for (layout, seed) in Layout::ALL
        .into_iter()
        .flat_map(|layout| [(layout, 1), (layout, 2)])
    {
        let (boxes, mut targets) = Swarm::new(
            seed,
            &Settings {
                entities: 2500,
                layout,
                boxes: None,
            },
        )
        .bounds();
        targets.extend(&boxes[..20]);
        check(&boxes, &targets, &Workers::new(seed as usize).unwrap());
    }
}

#[test]
fn scenes_of_nothing_but_oddities_end() {
    for odd in [
        Aabb::EVERYTHING,
        Aabb::EMPTY,
        Aabb::default(),
        [f32::NAN; 4].into(),
        [f32::MIN, 0.0, f32::MAX, 0.0].into(),
        [f32::INFINITY; 4].into(),
    ] {
        check(&[odd; 300], &[odd, Aabb::EVERYTHING], &Workers::default());
    }
}

#[test]
fn tall_queries_against_thin_strips_are_answered() {
    let (boxes, _) = Swarm::new(
        1,
        &Settings {
            entities: 30_000,
            layout: Layout::Mixed,
            boxes: None,
        },
    )
    .bounds();
    let tall: Vec<Aabb> = (0..300)
        .map(|x| [x as f32 * 30.0, -1e6, x as f32 * 30.0, 1e6].into())
        .collect();
    let (mut sweep, mut pairs, workers) = (Sweep::default(), Pairs::default(), Workers::default());
    sweep.build(&boxes, &workers);
    sweep.pairs_with(&tall, &mut pairs, &workers).unwrap();
    assert!(pairs.sorted() == expected(&boxes, Some(&tall)));
}

#[test]
fn the_heat_map_adds_up_to_the_test_counter() {
    for (layout, threads) in [
        (Layout::Clustered, 1),
        (Layout::Mixed, 2),
        (Layout::Line, 1),
    ] {
        let (boxes, workers) = (
            Swarm::new(
                1,
                &Settings {
                    entities: 3000,
                    layout,
                    boxes: None,
                },
            )
            .bounds()
            .0,
            Workers::new(threads).unwrap(),
        );
        for (name, mut index) in every_broad_phase() {
            let (mut plain, mut mapped) = (Pairs::default(), Pairs::default());
            mapped.map_heat(HeatMap::new([0.0, 0.0, 2000.0, 2000.0].into(), 9, 7));
            index.build(&boxes, &workers);
            index.pairs(&mut plain, &workers).unwrap();
            index.pairs(&mut mapped, &workers).unwrap();
            assert_eq!(
                mapped
                    .take_heat()
                    .unwrap()
                    .cells()
                    .map(|(_, tests)| tests)
                    .sum::<u64>(),
                plain.tests(),
                "{name}"
            );
            assert!(
                if name == "brute" {
                    plain.tests() == 3000 * 2999 / 2
                } else {
                    plain.tests() >= plain.len() as u64
                },
                "{name}"
            );
        }
    }
}

#[test]
fn too_many_pairs_are_refused_and_a_search_can_be_cancelled() {
    let (boxes, workers) = ([Aabb::from([0.0, 0.0, 1.0, 1.0]); 500], Workers::default());
    for (name, mut index) in every_broad_phase() {
        index.build(&boxes, &workers);
        assert_eq!(
            index.pairs(&mut Pairs::with_limit(5000), &workers),
            Err(SearchError::TooManyPairs(5000)),
            "{name}"
        );
        assert_eq!(
            index.pairs(&mut Pairs::with_limit(500 * 499 / 2), &workers),
            Ok(()),
            "{name}"
        );
        workers.cancel.raise();
        assert_eq!(
            index.pairs(&mut Pairs::default(), &workers),
            Err(SearchError::Cancelled),
            "{name}"
        );
        workers.cancel.lower();
    }
}
