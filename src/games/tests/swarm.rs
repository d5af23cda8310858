//! The layouts of the swarm.

use crate::testing::report;

#[test]
fn each_layout_has_its_stated_density() {
    let expected_pairs_per_box = [
        ("layout=uniform", 0.4..0.5),
        ("layout=clustered", 6.0..8.5),
        ("layout=line", 0.9..1.1),
        ("layout=coincident", 7.5..16.0),
    ];
    for (layout, expected) in expected_pairs_per_box {
        let counters = report("swarm", &["entities=20000", layout], 1).counters;
        let per_box = counters["pairs"].last / 20_000.0;
        assert!(expected.contains(&per_box), "{layout}: {per_box}");
    }
}

#[test]
fn clusters_keep_their_density_unless_cohesion_is_off() {
    let pairs_after = |cohesion, ticks| {
        let knobs = ["entities=4000", "layout=clustered", cohesion];
        report("swarm", &knobs, ticks).counters["pairs"].last
    };
    let at_first = pairs_after("cohesion=true", 1);
    for ticks in [45, 600, 1800] {
        let share = pairs_after("cohesion=true", ticks) / at_first;
        assert!((0.85..1.15).contains(&share), "{share} after {ticks}");
    }
    assert!(pairs_after("cohesion=false", 600) < at_first / 4.0);
}
