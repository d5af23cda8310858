//! A million sparks under one rule. A spent spark is either relit in place, which is the
//! fastest way in hecs, or despawned and replaced.

use framelab::games::particles::Spark;
use framelab::prelude::*;

use crate::{median, timed};

const SPARKS: usize = 1_000_000;
const TURNS: usize = 9;
const LIFE_TICKS: f32 = 60.0;

struct Position(Vec2);
struct Velocity(Vec2);
struct Life(f32);

fn lit(life: f32) -> Spark {
    Spark {
        position: Vec2::ZERO,
        velocity: vec2(1.0, -2.0),
        life,
        color: Color::WHITE,
    }
}

fn first_sparks() -> impl Iterator<Item = Spark> {
    let mut rng = SimRng::seed_from_u64(7);
    (0..SPARKS).map(move |_| lit(rng.random_range(1..=LIFE_TICKS as u32) as f32))
}

#[inline(always)]
fn advance_or_relight(spark: &mut Spark) {
    if !spark.advance(1.0) {
        let fresh = lit(LIFE_TICKS);
        (spark.position, spark.velocity, spark.life) = (fresh.position, fresh.velocity, fresh.life);
    }
}

/// The median time of a tick, in nanoseconds a spark.
fn time_ticks(mut tick: impl FnMut()) -> f64 {
    median(
        (0..90)
            .map(|_| timed(&mut tick) * 1e6 / SPARKS as f64)
            .collect(),
    )
}

/// Whole numbers, so that the order of the sum cannot matter.
fn digest(position: Vec2, life: f32) -> u64 {
    u64::from(position.y.to_bits()) + life as u64
}

fn hecs(relights: bool) -> (f64, u64) {
    let components = |spark: Spark| {
        (
            Position(spark.position),
            Velocity(spark.velocity),
            Life(spark.life),
            spark.color,
        )
    };
    let (mut world, mut spent) = (hecs::World::new(), Vec::new());
    world
        .spawn_batch(first_sparks().map(components))
        .for_each(drop);
    fn with_spark(parts: (&mut Position, &mut Velocity, &mut Life), rule: impl FnOnce(&mut Spark)) {
        let mut spark = Spark {
            position: parts.0.0,
            velocity: parts.1.0,
            life: parts.2.0,
            color: Color::WHITE,
        };
        rule(&mut spark);
        (parts.0.0, parts.1.0, parts.2.0) = (spark.position, spark.velocity, spark.life);
    }
    let ns = time_ticks(|| {
        if relights {
            return world
                .query_mut::<(&mut Position, &mut Velocity, &mut Life)>()
                .into_iter()
                .for_each(|parts| with_spark(parts, advance_or_relight));
        }
        for (entity, parts) in
            world.query_mut::<(hecs::Entity, (&mut Position, &mut Velocity, &mut Life))>()
        {
            with_spark(parts, |spark| {
                spent.extend((!spark.advance(1.0)).then_some(entity))
            });
        }
        let count = spent.len();
        spent
            .drain(..)
            .for_each(|entity| world.despawn(entity).expect("it was alive"));
        world
            .spawn_batch((0..count).map(|_| components(lit(LIFE_TICKS))))
            .for_each(drop);
    });
    (
        ns,
        world
            .query_mut::<(&Position, &Life)>()
            .into_iter()
            .map(|(position, life)| digest(position.0, life.0))
            .sum(),
    )
}

fn ours(storage: Storage, relights: bool) -> (f64, u64) {
    let mut pool = SwitchablePool::growing(SPARKS);
    pool.set_storage(storage);
    first_sparks().for_each(|spark| _ = pool.spawn(spark));
    let ns = time_ticks(|| {
        if relights {
            return pool.update(|spark| {
                advance_or_relight(spark);
                true
            });
        }
        pool.update(|spark| spark.advance(1.0));
        (pool.len()..SPARKS).for_each(|_| _ = pool.spawn(lit(LIFE_TICKS)));
    });
    let mut sum = 0;
    pool.for_each(|spark| sum += digest(spark.position, spark.life));
    (ns, sum)
}

/// The least that any layout could cost: adding one to as many floats as relighting changes.
fn floor_ns() -> f64 {
    let mut floats = vec![1.0_f32; 5 * SPARKS];
    time_ticks(|| {
        std::hint::black_box(&mut floats)
            .iter_mut()
            .for_each(|float| *float += 1.0)
    })
}

pub fn against_hecs() {
    println!(
        "| ns a spark, 1M | hecs | `heap` | `pool` | `soa` | memory floor |\n|{}",
        " --- |".repeat(6)
    );
    for (label, relights) in [("relit in place", true), ("despawned and replaced", false)] {
        let turn = |_| {
            let (peer_ns, expected) = hecs(relights);
            let [heap, pool, soa] =
                Storage::ALL
                    .map(|storage| ours(storage, relights))
                    .map(|(ns, digest)| {
                        assert_eq!(digest, expected, "the contenders disagree");
                        ns
                    });
            [peer_ns, heap, pool, soa, floor_ns()]
        };
        let turns: Vec<_> = (0..TURNS).map(turn).collect();
        let [peer_ns, others @ ..] =
            [0, 1, 2, 3, 4].map(|column| median(turns.iter().map(|ns| ns[column]).collect()));
        println!(
            "| {label} | {peer_ns:.2} | {} |",
            others
                .map(|ns| format!("{ns:.2} ({:.1}x)", peer_ns / ns))
                .join(" | ")
        );
    }
}
