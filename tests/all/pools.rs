//! Pools: their handles, their limits, and their ways of storing entities.

use std::collections::HashMap;

use framelab::games::particles::Spark;
use framelab::prelude::*;

fn spark(life: f32) -> Spark {
    Spark {
        position: Vec2::ZERO,
        velocity: Vec2::X,
        life,
        color: Color::WHITE,
    }
}

#[test]
fn a_handle_follows_its_entity_and_never_finds_the_next_in_its_slot() {
    let mut rng = SimRng::seed_from_u64(1);
    let mut pool = Pool::<Spark>::growing(4);
    let mut alive = HashMap::new();
    let mut despawned = Vec::new();

    for step in 0..2000 {
        if rng.random_bool(0.55) || pool.is_empty() {
            let unique = spark(step as f32);
            let handle = pool.spawn(unique).unwrap();
            alive.insert(handle, unique);
        } else {
            let handle = pool.handle(rng.random_range(0..pool.len()));
            assert!(pool.despawn(handle));
            assert!(alive.remove(&handle).is_some());
            despawned.push(handle);
        }
        if step % 100 == 0 {
            pool.shrink();
        }
    }

    assert_eq!(pool.len(), alive.len());
    for (handle, spark) in alive {
        assert_eq!(pool.get(handle), Some(&spark));
    }
    for handle in despawned {
        assert_eq!(pool.get(handle), None);
        assert!(!pool.despawn(handle));
    }
}

#[test]
fn a_full_growing_pool_grows_and_counts_it() {
    let mut pool = Pool::<Spark>::growing(8);
    for _ in 0..11 {
        pool.spawn(spark(1.0));
    }
    pool.truncate(2);

    let stats = pool.stats();
    assert_eq!(stats.live, 2);
    assert_eq!(stats.capacity, 16);
    assert_eq!(stats.high_water, 11);
    assert_eq!(stats.exhausted, 1);
    assert_eq!(stats.churn, 20);
}

#[test]
fn a_full_bounded_pool_refuses_and_counts_it() {
    let mut pool = Pool::<Spark>::bounded(8);
    for _ in 0..11 {
        pool.spawn(spark(1.0));
    }

    let stats = pool.stats();
    assert_eq!(stats.live, 8);
    assert_eq!(stats.capacity, 8);
    assert_eq!(stats.high_water, 8);
    assert_eq!(stats.exhausted, 3);
    assert_eq!(stats.churn, 8);
}

#[test]
fn every_storage_behaves_as_a_plain_pool() {
    const TICKS_PER_STORAGE: usize = 4;

    let mut rng = SimRng::seed_from_u64(2);
    let mut plain = Pool::<Spark>::default();
    let mut switchable = SwitchablePool::<Spark>::default();

    for tick in 0..30 {
        let turn = tick / TICKS_PER_STORAGE;
        switchable.set_storage(Storage::ALL[turn % Storage::ALL.len()]);

        for _ in 0..9000 {
            let newborn = spark(rng.random_range(1.0..9.0));
            assert_eq!(plain.spawn(newborn), switchable.spawn(newborn));
        }
        plain.retain(|spark| spark.advance(1.0));
        switchable.update(|spark| spark.advance(1.0));

        let mut sparks = Vec::new();
        switchable.for_each(|spark| sparks.push(spark));
        // `assert_eq!` would print thousands of sparks.
        assert!(sparks == plain[..], "tick {tick}");
    }
}
