//! Tracing planted bugs through the library and the command line. The ticks follow from the game's rules.

use framelab::Cancel;
use framelab::debug::{Field, Found, Past, Query, find, history_of};
use framelab::experiment::{Allowance, Claim, check};
use framelab::session::Headless;

use crate::binary::framelab;
use crate::planted_bugs::belt;

fn first(query: &Query) -> Found {
    let past = Past::of(&belt(), 1000).unwrap();
    find(&past, query, &Cancel::default())
        .unwrap()
        .found
        .unwrap()
}

#[test]
fn a_nan_is_traced_to_its_tick_entity_field_and_system() {
    // The iron rock covers its 200 units at half a unit a tick, and then has no direction.
    assert_eq!(
        first(&Query::NAN).sentence(),
        "In tick 401, after the system `magnets`, rocks 17v0 body.velocity.x is NaN."
    );
}

#[test]
fn a_tunnelling_bullet_is_found_by_a_condition_on_a_plain_vec() {
    let query = Query::parse("bullets.body.position.x > 712", &belt().kind).unwrap();
    let found = first(&query);
    // The 31st shot leaves in tick 601 from x = 20, and takes 16 steps of 45.
    assert_eq!(found.place.tick, 616);
    assert_eq!(found.system.as_deref(), Some("physics"));
    assert_eq!(found.value.as_deref(), Some("740.0"));
}

#[test]
fn a_wrong_despawn_is_traced_to_the_system_and_to_the_write_that_caused_it() {
    let scenario = belt();
    let past = Past::of(&scenario, 1000).unwrap();
    let field = Field::of_entity("rocks.health", "23v0".parse().unwrap(), &scenario.kind).unwrap();
    let history = history_of(&past, &field, &Cancel::default()).unwrap();

    // Its health goes from 100 to 256 by one in every fifth tick.
    let count = history.writes.len();
    assert_eq!(count, 1 + 156 + 1);
    let last_two = [count - 2, count - 1].map(|index| {
        let write = &history.writes[index];
        (
            write.place.tick,
            write.system.unwrap(),
            history.describe_write(index),
        )
    });
    assert_eq!(
        last_two,
        [
            (780, "repair", "0, was 255".into()),
            (780, "cleanup", "despawned".into())
        ]
    );
}

#[test]
fn a_run_notices_a_nan_and_check_fails_an_invariant_that_is_broken_between_two_systems() {
    assert!(!Headless::of(400).run(&belt()).has_fault);
    assert!(Headless::of(401).run(&belt()).has_fault);

    let findings = check(&belt(), 800, &Allowance::seconds(600.0)).unwrap();
    let finding = |claim| {
        findings
            .iter()
            .find(|finding| finding.claim == claim)
            .unwrap()
    };
    assert!(!finding(Claim::NoNan).has_failed());
    assert!(finding(Claim::NoNan).to_string().contains("In tick 401"));
    assert!(finding(Claim::Invariants).has_failed());
    let text = finding(Claim::Invariants).to_string();
    assert!(
        text.contains("In tick 780, after the system `repair`, rocks 23v0 breaks"),
        "{text}"
    );
}

#[test]
fn a_panic_names_its_system_and_its_line() {
    let scenario = belt().with(&["panic_tick=7"]).unwrap();
    let text = Headless::of(10).run(&scenario).halt.unwrap().to_string();
    for part in ["the broom broke", "planted_bugs.rs:", "`cleanup`"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn find_answers_for_a_preset_and_its_recording_alike_and_names_the_nearest_field() {
    let folder = tempfile::tempdir().unwrap();
    framelab(&folder, "run tanks --ticks 200 --out a.framelab --json").json();
    let live = |ticks: u64| {
        let report = framelab(&folder, &format!("run tanks --ticks {ticks} --json")).json();
        report["pools"][1]["high_water"].as_u64().unwrap()
    };

    let found = framelab(&folder, "find a.framelab --where count(shells)>0 --json").json();
    let tick = found["tick"].as_u64().unwrap();
    assert!(live(tick) > 0 && (tick == 1 || live(tick - 1) == 0));
    assert_eq!(found["ticks_checked"], tick);
    assert_eq!(
        framelab(&folder, "find tanks --where count(shells)>0 --json").json(),
        found
    );

    let none = framelab(&folder, "find a.framelab --nan --json").json();
    assert_eq!(
        (&none["found"], &none["ticks_checked"]),
        (&false.into(), &200.into())
    );
    framelab(&folder, "find tanks --where tanks.helth<1").assert_refused(&["helth", "`health`"]);
    framelab(&folder, "find tanks --where scor>1").assert_refused(&["`score`"]);
    framelab(&folder, "find tanks").assert_refused(&["--where"]);
}

#[test]
fn a_path_that_leaves_out_a_step_is_answered_with_the_whole_one() {
    let query = Query::parse("rocks.position.x > 800", &belt().kind).unwrap();
    let past = Past::of(&belt(), 10).unwrap();
    let answer = format!("{:?}", find(&past, &query, &Cancel::default()));
    assert!(
        answer.contains("did you mean `rocks.body.position.x`?"),
        "{answer}"
    );
}
