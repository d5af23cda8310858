//! The link, from both ends. The game is this test program in a process of its own, since puffin's
//! profiler is one for each process.

mod damage;
mod steering;

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Launch;
use crate::link::VARIABLE;
use crate::probe::{Picture, Probe};
use crate::target::{Condition, Connection, Listener, Source, StartMode};
use crate::testing::{alone, wait_until};

const GAME: &str = "target::linked::tests::game";

#[derive(Serialize, Deserialize)]
struct Rock {
    x: f32,
    health: u8,
    age: u32,
}

/// A row of rocks in a world whose y points up, under a picture that is red above and blue below.
#[test]
#[ignore = "the other tests run it, linked"]
fn game() {
    let mut probe = Probe::link();
    let rock_at = |index| Rock {
        x: index as f32 * 10.0,
        health: 5,
        age: 0,
    };
    let mut rocks: Vec<Rock> = (0..1000).map(rock_at).collect();
    if let Some(logger) = probe.logger() {
        log::set_boxed_logger(Box::new(logger)).unwrap();
        log::set_max_level(log::LevelFilter::Info);
    }
    while probe.is_linked() {
        probe.frame();
        log::info!(target: "rocks", "age {}", rocks[0].age);
        if let Some(channel) = probe.channel("aim") {
            channel.line([1.0, 2.0], [3.0, 4.0]);
        }
        let size = probe.workload("size", 1..=9_u32, 2);
        probe.count("size", size.into());
        assert_ne!(size, 9, "the game cannot take that size");
        for rock in &mut rocks {
            rock.age += 1;
        }

        let bounds = |rock: &Rock| [rock.x, 20.0, rock.x + 4.0, 24.0];
        probe.edit_all("rocks", &mut rocks);
        probe.locate("rocks", rocks.iter().map(bounds).enumerate());
        probe.show("score", &7);
        probe.boxes(rocks.iter().map(bounds));
        if probe.wants_picture().is_some() {
            let bytes = [[0, 0, 255, 255], [255, 0, 0, 255]].concat();
            let picture = Picture::rgba([1, 2], bytes).bottom_row_first();
            probe.picture(picture.showing([0.0, 100.0, 100.0, 0.0]));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn connect(launch: Launch) -> Connection {
    Source::Program(launch).connect(StartMode::Playing, Listener::default())
}

/// A workbench that has started the game, and has its knob.
fn launched() -> Connection {
    let command = alone(GAME);
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(ToOwned::to_owned).collect();
    let connection = connect(Launch::new(&words, Vec::new()).unwrap());
    wait_until(|| !connection.description().knobs.is_empty());
    connection
}

/// A workbench that waits for a program to be started by hand, and its variable's value.
fn waiting() -> (Connection, String) {
    let launch = Launch::new(&[], Vec::new()).unwrap();
    let variable = launch.door.address.to_string();
    (connect(launch), variable)
}

fn game_with(variable: &str) -> Command {
    let mut command = alone(GAME);
    command.env(VARIABLE, variable).stdout(Stdio::null());
    command
}

fn frames(connection: &Connection) -> u64 {
    connection.capture().profile.range().end
}

fn wait_for_exit(child: &mut Child) {
    wait_until(|| child.try_wait().unwrap().is_some());
}

/// Waits for the link to end, and returns how it did.
fn how_it_ends(connection: &Connection) -> String {
    wait_until(|| matches!(connection.status().condition, Condition::Unlinked { .. }));
    connection.status().condition.sentence("").unwrap()
}
