use std::collections::HashMap;

use framelab::engine::Inspect;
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
fn handles_follow_their_entities_and_never_the_next_tenant() {
    let (mut pool, mut alive, mut gone, mut rng) = (
        Pool::<Spark>::growing(4),
        HashMap::new(),
        Vec::new(),
        SimRng::seed_from_u64(1),
    );
    for step in 0..2000 {
        if rng.random_bool(0.55) || pool.is_empty() {
            alive.insert(pool.spawn(spark(step as f32)).unwrap(), step as f32);
        } else {
            let handle = pool.handle(rng.random_range(0..pool.len()));
            assert!(pool.despawn(handle) && alive.remove(&handle).is_some());
            gone.push(handle);
        }
        if step % 100 == 0 {
            pool.shrink();
        }
    }
    assert_eq!(pool.len(), alive.len());
    assert!(
        alive
            .iter()
            .all(|(&handle, &life)| pool.get(handle) == Some(&spark(life)))
    );
    assert!(
        gone.iter()
            .all(|&handle| pool.get(handle).is_none() && !pool.despawn(handle))
    );
}

#[test]
fn a_full_pool_grows_or_refuses_and_counts_it() {
    let (mut growing, mut bounded) = (Pool::<Spark>::growing(8), Pool::<Spark>::bounded(8));
    for _ in 0..11 {
        growing.spawn(spark(1.0));
        bounded.spawn(spark(1.0));
    }
    growing.truncate(2);
    let figures = |pool: &Pool<Spark>| {
        (
            pool.stats().live,
            pool.stats().capacity,
            pool.stats().high_water,
            pool.stats().exhausted,
            pool.stats().churn,
        )
    };
    assert_eq!(figures(&growing), (2, 16, 11, 1, 20));
    assert_eq!(figures(&bounded), (8, 8, 8, 3, 8));
}

#[test]
fn every_storage_behaves_as_a_plain_pool() {
    let (mut plain, mut switched, mut rng) = (
        Pool::<Spark>::default(),
        SwitchablePool::<Spark>::default(),
        SimRng::seed_from_u64(2),
    );
    for tick in 0..30 {
        switched.set_storage(Storage::ALL[tick / 4 % 3]);
        for life in (0..9000).map(|_| rng.random_range(1.0..9.0)) {
            assert_eq!(plain.spawn(spark(life)), switched.spawn(spark(life)));
        }
        plain.retain(|spark| spark.advance(1.0));
        switched.update(|spark| spark.advance(1.0));
        let mut sparks = Vec::new();
        switched.for_each(|spark| sparks.push(spark));
        assert!(sparks == plain[..], "tick {tick}");
    }
}
