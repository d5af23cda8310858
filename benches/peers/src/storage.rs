//! The table that sets framelab's pools against hecs, with a million sparks under one rule.

use framelab::games::particles::Spark;
use framelab::prelude::*;

use crate::{median, time_ms};

const SPARKS: usize = 1_000_000;
const SEED: u64 = 7;
/// How many times each contender is measured, in turn with the others.
const TURNS: usize = 9;
const TICKS_PER_TURN: usize = 90;
const LIFE_TICKS: f32 = 60.0;

/// What happens to a spark that has burnt out.
#[derive(Clone, Copy)]
enum Renewal {
    /// It is lit again where it is stored, which is the fastest way in hecs.
    Relight,
    /// It is despawned, and a new one is spawned.
    Replace,
}

impl Renewal {
    fn label(self) -> &'static str {
        match self {
            Self::Relight => "relit in place",
            Self::Replace => "despawned and replaced",
        }
    }
}

/// How one contender did in one turn.
struct Outcome {
    ns_per_spark: f64,
    /// The sum of every spark's checksum after the last tick.
    checksum: u64,
}

struct Position(Vec2);
struct Velocity(Vec2);
struct Life(f32);

/// The hecs components that the rule changes.
type Moving<'a> = (&'a mut Position, &'a mut Velocity, &'a mut Life);

fn new_spark(life: f32) -> Spark {
    Spark {
        position: Vec2::ZERO,
        velocity: vec2(1.0, -2.0),
        life,
        color: Color::WHITE,
    }
}

/// Sparks of every age, so that as many burn out in one tick as in another.
fn first_sparks() -> impl Iterator<Item = Spark> {
    let mut rng = SimRng::seed_from_u64(SEED);
    (0..SPARKS).map(move |_| {
        let life_ticks = rng.random_range(1..=LIFE_TICKS as u32);
        new_spark(life_ticks as f32)
    })
}

#[inline(always)]
fn advance_or_relight(spark: &mut Spark) {
    if !spark.advance(1.0) {
        let fresh = new_spark(LIFE_TICKS);
        spark.position = fresh.position;
        spark.velocity = fresh.velocity;
        spark.life = fresh.life;
    }
}

/// Runs a turn's ticks, and returns the median tick's time for each spark.
fn median_ns_per_spark(mut tick: impl FnMut()) -> f64 {
    let mut times_ns = Vec::with_capacity(TICKS_PER_TURN);
    for _ in 0..TICKS_PER_TURN {
        times_ns.push(time_ms(&mut tick) * 1e6 / SPARKS as f64);
    }
    median(times_ns)
}

/// One spark's part of the checksum. It is a whole number, so that the order of the sum cannot matter.
fn checksum_of(position: Vec2, life: f32) -> u64 {
    u64::from(position.y.to_bits()) + life as u64
}

fn components_of(spark: Spark) -> (Position, Velocity, Life, Color) {
    (
        Position(spark.position),
        Velocity(spark.velocity),
        Life(spark.life),
        spark.color,
    )
}

/// Applies `rule` to the spark that the components make up, and writes the result back.
fn with_spark(components: Moving<'_>, rule: impl FnOnce(&mut Spark)) {
    let (Position(position), Velocity(velocity), Life(life)) = components;
    let mut spark = Spark {
        position: *position,
        velocity: *velocity,
        life: *life,
        color: Color::WHITE,
    };
    rule(&mut spark);
    *position = spark.position;
    *velocity = spark.velocity;
    *life = spark.life;
}

#[allow(
    clippy::disallowed_methods,
    reason = "hecs has a faster path for `for_each` than for `for`"
)]
fn relight_in_hecs(world: &mut hecs::World) {
    world
        .query_mut::<Moving>()
        .into_iter()
        .for_each(|components| with_spark(components, advance_or_relight));
}

/// `spent` is an empty buffer that is reused from tick to tick.
fn replace_in_hecs(world: &mut hecs::World, spent: &mut Vec<hecs::Entity>) {
    for (entity, components) in world.query_mut::<(hecs::Entity, Moving)>() {
        with_spark(components, |spark| {
            if !spark.advance(1.0) {
                spent.push(entity);
            }
        });
    }

    let count = spent.len();
    for entity in spent.drain(..) {
        world.despawn(entity).expect("it was alive");
    }
    spawn_in_hecs(world, (0..count).map(|_| new_spark(LIFE_TICKS)));
}

fn spawn_in_hecs(world: &mut hecs::World, sparks: impl Iterator<Item = Spark>) {
    // A batch spawns its entities as it is iterated.
    for _entity in world.spawn_batch(sparks.map(components_of)) {}
}

fn measure_hecs(renewal: Renewal) -> Outcome {
    let mut world = hecs::World::new();
    let mut spent = Vec::new();
    spawn_in_hecs(&mut world, first_sparks());

    let ns_per_spark = median_ns_per_spark(|| match renewal {
        Renewal::Relight => relight_in_hecs(&mut world),
        Renewal::Replace => replace_in_hecs(&mut world, &mut spent),
    });

    let mut checksum = 0;
    for (Position(position), Life(life)) in world.query_mut::<(&Position, &Life)>() {
        checksum += checksum_of(*position, *life);
    }
    Outcome {
        ns_per_spark,
        checksum,
    }
}

fn measure_pool(storage: Storage, renewal: Renewal) -> Outcome {
    let mut pool = SwitchablePool::growing(SPARKS);
    pool.set_storage(storage);
    for spark in first_sparks() {
        pool.spawn(spark);
    }

    let ns_per_spark = median_ns_per_spark(|| match renewal {
        Renewal::Relight => pool.update(|spark| {
            advance_or_relight(spark);
            true
        }),
        Renewal::Replace => {
            pool.update(|spark| spark.advance(1.0));
            for _ in pool.len()..SPARKS {
                pool.spawn(new_spark(LIFE_TICKS));
            }
        }
    });

    let mut checksum = 0;
    pool.for_each(|spark| checksum += checksum_of(spark.position, spark.life));
    Outcome {
        ns_per_spark,
        checksum,
    }
}

/// The least that any layout could cost: adding one to as many floats as relighting changes.
fn floor_ns_per_spark() -> f64 {
    /// Two for the position, two for the velocity and one for the life.
    const FLOATS_PER_SPARK: usize = 5;

    let mut floats = vec![1.0_f32; FLOATS_PER_SPARK * SPARKS];
    median_ns_per_spark(|| {
        for float in std::hint::black_box(&mut floats) {
            *float += 1.0;
        }
    })
}

/// Measures every contender in turns, and prints the medians as one row of the table.
fn print_row(renewal: Renewal) {
    let mut hecs_times_ns = Vec::new();
    let mut pool_times_ns = Storage::ALL.map(|_| Vec::new());
    let mut floor_times_ns = Vec::new();
    for _ in 0..TURNS {
        let peer = measure_hecs(renewal);
        hecs_times_ns.push(peer.ns_per_spark);
        for (storage, times_ns) in Storage::ALL.into_iter().zip(&mut pool_times_ns) {
            let ours = measure_pool(storage, renewal);
            assert_eq!(ours.checksum, peer.checksum, "the contenders disagree");
            times_ns.push(ours.ns_per_spark);
        }
        floor_times_ns.push(floor_ns_per_spark());
    }

    let hecs_ns = median(hecs_times_ns);
    print!("| {} | {hecs_ns:.2} |", renewal.label());
    for times_ns in pool_times_ns.into_iter().chain([floor_times_ns]) {
        let ns = median(times_ns);
        print!(" {ns:.2} ({:.1}x) |", hecs_ns / ns);
    }
    println!();
}

/// Prints each storage layout against hecs, for both ways of renewing sparks.
pub fn print_against_hecs() {
    println!("| ns a spark, 1M | hecs | `heap` | `pool` | `soa` | memory floor |");
    println!("|{}", " --- |".repeat(6));
    print_row(Renewal::Relight);
    print_row(Renewal::Replace);
}
