//! How long questions to a game's past take.

use std::time::Instant;

use framelab::Cancel;
use framelab::Offscreen;
use framelab::debug::{Past, Query, find};
use framelab::session::{Catalog, Headless, Scenario};

use crate::{median, scenario, timed_ms};

const TEN_MINUTES: u64 = 36_000;

pub fn print_figures() {
    let tanks = scenario("tanks", &[]);
    for condition in [
        "tanks.health > 100",
        "score < 0 || shells.position.x > 9000",
    ] {
        let query = Query::parse(condition, &tanks.kind).expect("a condition");
        println!(
            "tanks, ten minutes, {condition}: {:.0} ms",
            search_ms(&tanks, &query, TEN_MINUTES)
        );
    }
    println!(
        "tanks, ten minutes, NaN: {:.0} ms",
        search_ms(&tanks, &Query::NAN, TEN_MINUTES)
    );

    print_against_bare_ticks("swarm", "boxes.velocity.x > 1e9");
    print_against_bare_ticks("tanks", "tanks.health > 100");
    print_seeks();
}

/// The median time of a search that finds nothing, on one thread.
fn search_ms(scenario: &Scenario, query: &Query, ticks: u64) -> f64 {
    let past = Past::of(scenario, ticks).expect("a game");
    let search = || {
        let search = find(&past, query, &Cancel::default()).expect("a search");
        assert_eq!((search.found, search.warnings), (None, Vec::new()));
    };
    median((0..3).map(|_| timed_ms(search)))
}

/// The game has no invariants, so a search for a broken one runs the bare ticks.
fn print_against_bare_ticks(preset: &str, condition: &str) {
    let large = scenario(preset, &["entities=100000"]);
    let query = Query::parse(condition, &large.kind).expect("a condition");
    let bare_ms = search_ms(&large, &Query::BROKEN_INVARIANT, 100);
    let field_ms = search_ms(&large, &query, 100);
    println!(
        "{preset}, 100,000 entities, 100 ticks: bare {bare_ms:.0} ms, {condition} {field_ms:.0} ms, {:.2}x",
        field_ms / bare_ms
    );
}

/// Seeks in the window, with the picture drawn, once the recording has been indexed.
fn print_seeks() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("siege.framelab");
    let capture = Headless::of(TEN_MINUTES)
        .run(&scenario("tanks-siege", &[]))
        .capture;
    let file = framelab::capture::Destination::new(&path).expect("room for a recording");
    file.save(&capture).expect("room for a recording");

    let start = Instant::now();
    let mut window =
        Offscreen::of_file(Catalog::built_in(), &path.to_string_lossy()).expect("a recording");
    window.wait();
    window.run_frame();
    println!(
        "tanks-siege, ten minutes: indexed after {:.1} s",
        start.elapsed().as_secs_f64()
    );

    let frames = (1..=40).map(|seek| seek * 21_799 % TEN_MINUTES);
    let mut times_ms = Vec::new();
    for frame in frames {
        times_ms.push(timed_ms(|| {
            window.go_to_frame(frame);
            window.wait();
        }));
    }
    let worst_ms = times_ms.iter().copied().fold(0.0, f64::max);
    println!(
        "40 seeks: median {:.0} ms, worst {worst_ms:.0} ms",
        median(times_ms)
    );
}
