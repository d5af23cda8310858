//! Culling in the large world.

use crate::testing::{pool_id, report, runner, scenario};

const OBJECTS: usize = 10_000;
/// Objects this near to the view are drawn too.
const CULLING_MARGIN: f32 = 50.0;

/// Counts the objects near the view after some ticks, without an index.
fn count_objects_near_view(ticks: u32) -> usize {
    let mut runner = runner(&scenario("world", &[]));
    runner.frame(ticks, 0.0).unwrap();

    let region = runner.picture.camera().view().grown(CULLING_MARGIN);
    let pool = pool_id(&runner.simulation, "objects");
    let objects = runner.simulation.world.pool(pool);
    (0..OBJECTS)
        .filter(|&row| objects.bounds(row).overlaps(region))
        .count()
}

#[test]
fn culling_through_any_index_keeps_exactly_what_is_near_the_view() {
    let expected = count_objects_near_view(5) as f64;
    for index in ["brute", "quadtree", "linear-quadtree", "grid", "sweep"] {
        let counters = report("world", &[&format!("broad_phase={index}")], 5).counters;
        assert_eq!(counters["visible"].last, expected, "{index}");
    }
}

#[test]
fn without_culling_every_object_is_drawn() {
    let counters = report("world", &["culling=false"], 1).counters;
    assert_eq!(counters["visible"].last, OBJECTS as f64);
}
