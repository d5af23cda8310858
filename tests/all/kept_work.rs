//! Nothing that the user made is lost, or lands in the wrong place.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use framelab::capture::{Capture, Output};
use framelab::prelude::{Declare, DrawList, Framing, Game, Input, Scene};
use framelab::session::Catalog;
use framelab::session::live::{Command, Live};
use framelab::ui::settle;
use tempfile::tempdir;

use crate::comfort::palette;
use crate::live::settled;
use crate::support::{bare_game, framelab, scenario, wait_until};
use crate::window::{Window, click, open, run};

fn set_note(window: &Window, note: &str) {
    window
        .state()
        .bench
        .live
        .as_ref()
        .unwrap()
        .capture()
        .details
        .note = note.into();
}

/// Asks the window to close, and returns how many sessions it offers to save.
fn offers_on_quitting(window: &mut Window) -> usize {
    window
        .input_mut()
        .viewports
        .entry(egui::ViewportId::ROOT)
        .or_default()
        .events
        .push(egui::ViewportEvent::Close);
    settle(window);
    let offers = window.query_all_by_label("Save…").count();
    window.key_press(Key::Escape);
    settle(window);
    offers
}

fn record_and_stop(window: &mut Window, path: &std::path::Path) {
    window.state_mut().bench.record_to(path);
    window.state_mut().bench.stop_recording();
    settle(window);
}

#[test]
fn quitting_asks_about_an_edited_note_and_about_every_earlier_session() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 3);
    set_note(&window, "grid wins");
    record_and_stop(&mut window, &folder.path().join("a.framelab"));
    assert_eq!(offers_on_quitting(&mut window), 0);
    set_note(&window, "grid lost");
    assert_eq!(offers_on_quitting(&mut window), 1);
    palette(&mut window, "restart");
    run(&mut window, 2);
    set_note(&window, "second");
    palette(&mut window, "open world");
    palette(&mut window, "open bouncers");
    assert_eq!(offers_on_quitting(&mut window), 2);
}

#[test]
fn a_recording_grows_with_its_note_while_the_window_does_not_run() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("hidden.framelab");
    let mut window = open("swarm", &[], 1);
    window.state_mut().bench.record_to(&path);
    wait_until(|| path.exists());
    window.state().bench.send(Command::Step(40));
    set_note(&window, "typed later");
    wait_until(|| {
        Capture::open(&path)
            .is_ok_and(|kept| kept.profile.frames.len() == 41 && kept.details.note == "typed later")
    });
}

#[test]
fn a_save_holds_what_there_was_when_it_was_asked_for() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 30);
    window.state_mut().bench.folder = folder.path().into();
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    settle(&mut window);
    window.get_by_label("Save 30 frames");
    run(&mut window, 25);
    window.event(Event::PointerGone);
    click(&mut window, "📥  Save");
    window.get_by_label_contains("Saved 30 frames");
    let report = Capture::open(&folder.path().join("swarm.framelab"))
        .unwrap()
        .report();
    assert_eq!(
        (report.frames, report.ticks, report.state_hash.is_some()),
        (Some(30), Some(30), true)
    );
}

#[test]
fn data_that_cannot_take_its_files_place_is_kept_under_another_name() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.json");
    let output = Output::new(&path).unwrap();
    fs::create_dir(&path).unwrap();
    let error = output
        .write(|out| out.write_all(b"an hour of frames"))
        .unwrap_err()
        .to_string();
    assert!(error.contains("run-kept-1.json"), "{error}");
    assert_eq!(
        fs::read(folder.path().join("run-kept-1.json")).unwrap(),
        b"an hour of frames"
    );
}

#[test]
fn no_output_replaces_an_input() {
    const BOXES: &str = "tick,id,min_x,min_y,max_x,max_y\n0,1,0,0,1,1\n";
    let folder = tempdir().unwrap();
    for name in ["b.csv", "b.png", "b.toml"] {
        fs::write(folder.path().join(name), BOXES).unwrap();
    }
    fs::write(
        folder.path().join("p.toml"),
        "game = 'swarm'\n[[at]]\ntick = 2\nset = { boxes = 'b.csv' }",
    )
    .unwrap();
    for command in [
        "run p.toml --out b.csv",
        "sweep swarm --over boxes=b.csv --out ./b.csv",
        "sweep swarm --over threads=1 --by boxes=b.csv --out b.csv",
        "compare swarm --b boxes=b.png --pictures b.png",
        "screenshot swarm --set boxes=b.png --out b.png",
        "tune swarm --set boxes=b.toml --out b.toml",
    ] {
        framelab(&folder, command).assert_refused(&["is an input"]);
    }
}

#[test]
fn a_preset_saved_onto_itself_keeps_its_comments() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let original = "# Level 3\r\ngame = 'swarm'\r\n\r\n[Settings]\r\nBroad-Phase = 'brute' # for now\r\n\r\n\
        # The rush\r\n[[at]]\r\ntick = 5\r\nset = { broad_phase = 'quadtree', entities = 9 }\r\n";
    fs::write(&path, original).unwrap();
    let catalog = Catalog::built_in();
    let mut tuned = catalog.load(path.to_str().unwrap()).unwrap();
    tuned.pin("broad_phase", &"grid".into());
    tuned.pin("threads", &2.into());
    tuned
        .save_preset(&catalog, &Output::new(&path).unwrap())
        .unwrap();
    let expected = original
        .replace("'brute' # for now", "\"grid\" # for now\r\nthreads = 2")
        .replace("'quadtree'", "\"grid\"");
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}

/// One flag for each test that uses the game, which is given as its seed.
static IS_HELD: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

/// Its eleventh tick lasts for as long as its flag is raised.
#[derive(Clone, serde::Serialize)]
struct Gated(usize);

impl Game for Gated {
    bare_game!("gated");
    type Settings = bool;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.technique("fast", [false, true], |fast| fast);
        d.system("wait", |game, tick| {
            while tick.number == 10
                && IS_HELD[game.0].load(Relaxed)
                && !tick.space.workers().cancel.is_raised()
            {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        });
    }

    fn new(seed: u64, _: &bool) -> Self {
        Self(seed as usize)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// A session that is stuck on its way to tick 20, with a change waiting.
fn change_during_a_slow_seek(flag: usize) -> Live {
    let mut gated = Catalog::default().game::<Gated>().load("gated").unwrap();
    gated.seed = flag as u64;
    let live = Live::start(gated, true, || ());
    settled(&live, Command::Step(25));
    settled(&live, Command::Seek(0));
    IS_HELD[flag].store(true, Relaxed);
    live.send(Command::Seek(20));
    live.send(Command::Set("fast".into(), true.into()));
    wait_until(|| live.poll().busy.is_some_and(|busy| busy.as_millis() > 400));
    live
}

#[test]
fn a_change_made_during_a_seek_applies_at_the_tick_asked_for() {
    let live = change_during_a_slow_seek(0);
    IS_HELD[0].store(false, Relaxed);
    wait_until(|| live.poll().is_settled);
    assert_eq!(live.capture().run.as_ref().unwrap().log[0].tick, 20);
}

#[test]
fn a_seek_that_is_stopped_takes_its_change_with_it() {
    let live = change_during_a_slow_seek(1);
    let status = settled(&live, Command::Abort);
    assert_eq!(
        (status.tick, status.reach, &status.settings["fast"]),
        (10, 0..25, &false.into())
    );
    assert!(status.trouble.unwrap().contains("was not made"));
}

#[test]
fn a_burst_ends_after_a_rewind_into_it_and_is_gone_after_one_to_before_it() {
    let live = Live::start(scenario("tanks", &[]), true, || ());
    let debris_after = |command| settled(&live, command).settings["debris"].to_string();
    for command in [
        Command::Step(20),
        Command::Burst,
        Command::Step(200),
        Command::Seek(100),
    ] {
        settled(&live, command);
    }
    assert_eq!(
        debris_after(Command::Set("renderer".into(), "mesh".into())),
        "300"
    );
    assert_eq!(live.poll().lasting_settings()["debris"], 1.into());
    assert_eq!(
        [
            debris_after(Command::Step(100)),
            debris_after(Command::Step(1))
        ],
        ["300", "1"]
    );
    for command in [
        Command::Burst,
        Command::Step(5),
        Command::Seek(150),
        Command::Seek(10),
    ] {
        settled(&live, command);
    }
    assert_eq!(debris_after(Command::Set("debris".into(), 7.into())), "7");
    assert_eq!(debris_after(Command::Step(400)), "7");
}

#[test]
fn a_shipped_game_keeps_no_history() {
    let live = Live::play(scenario("tanks", &["target_fps=none"]), || ());
    *live.input() = Some(Input::default().with(framelab::prelude::Key::W));
    live.send(Command::Speed(8.0));
    wait_until(|| live.poll().tick > 200);
    assert_eq!(live.poll().history_bytes, 0);
    let capture = live.capture();
    assert!(
        capture.profile.frames.is_empty()
            && capture
                .run
                .iter()
                .all(|run| run.log.is_empty() && run.hashes.is_empty())
    );
}
