//! The window beyond its first job: files, spikes, the smaller panels, and rough handling.

use std::collections::HashMap;

use egui::{Event, Key, Modifiers, PointerButton, TouchDeviceId, TouchId, TouchPhase, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use framelab::capture::{Capture, Destination};
use framelab::prelude::{RngExt, SeedableRng, SimRng};
use framelab::session::Catalog;
use framelab::ui::{App, settle};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{capture, scenario, wait_until};
use crate::window::{Window, click, open, run};

pub fn palette(window: &mut Window, typed: &str) {
    window.key_press_modifiers(Modifiers::COMMAND, Key::P);
    window.run_steps(3);
    window.event(Event::Text(typed.into()));
    window.key_press(Key::Enter);
    settle(window);
}

fn drop_file(window: &mut Window, path: &std::path::Path) {
    window.input_mut().dropped_files.push(egui::DroppedFile {
        path: Some(path.into()),
        ..Default::default()
    });
    settle(window);
}

fn wait_for(window: &mut Window, label: &str) {
    wait_until(|| {
        window.step();
        window.query_all_by_label_contains(label).next().is_some()
    });
}

#[test]
fn a_dropped_trace_can_be_framed_explained_and_diffed() {
    let (mut window, folder) = (open("swarm", &[], 1), tempdir().unwrap());
    let call = |name: &str, frame: u32, dur: u32| json!({"ph": "X", "name": name, "ts": frame * 20_000, "dur": dur});
    let events = (0..200).flat_map(|frame| {
        [
            call("loop", frame, if frame % 50 == 25 { 9000 } else { 1000 }),
            call("gc", frame, if frame % 50 == 25 { 8100 } else { 100 }),
        ]
    });
    let path = folder.path().join("trace");
    std::fs::write(&path, json!(events.collect::<Vec<_>>()).to_string()).unwrap();
    drop_file(&mut window, &path);
    window.get_by_label("Milliseconds, over the whole trace");
    window
        .get_all_by_value("A frame is a call of…")
        .next()
        .unwrap()
        .click();
    settle(&mut window);
    for label in [
        "loop (200 calls)",
        "Diff tab",
        "Take as old",
        "every 50 frames, `gc` takes 8.10 ms instead of 0.100",
        "Take as new",
    ] {
        click(&mut window, label);
    }
    assert_eq!(window.state().bench.timeline.selection, Some(175..176));
    window.get_by_label("+3015.4%");
    std::fs::write(&path, "nonsense").unwrap();
    drop_file(&mut window, &path);
    assert!(
        window.query_by_label_contains("line 1").is_some()
            && window.state().bench.timeline.all == (0..200),
        "nothing is lost"
    );
}

#[test]
fn a_recording_is_checked_rewound_and_its_frames_run_again() {
    let (mut window, folder, mut recorded) = (
        open("swarm", &[], 1),
        tempdir().unwrap(),
        capture(&scenario("tanks", &[]), 120),
    );
    let path = folder.path().join("r.framelab");
    Destination::new(&path).unwrap().save(&recorded).unwrap();
    drop_file(&mut window, &path);
    wait_for(&mut window, "agrees with the recording");
    window.state_mut().bench.go_to(70);
    click(&mut window, "Spikes tab");
    assert_eq!(window.state().bench.status.tick, 71);
    click(&mut window, "Run this frame again");
    wait_for(&mut window, "allocations are reproduced");
    recorded.run.as_mut().unwrap().hashes[0].1 ^= 1;
    Destination::new(&path).unwrap().save(&recorded).unwrap();
    drop_file(&mut window, &path);
    wait_for(&mut window, "differs from the recording at tick 120");
}

#[test]
fn a_preset_reloads_when_it_is_saved_and_a_recording_grows_on_disk() {
    let (mut window, folder) = (open("tanks", &[], 1), tempdir().unwrap());
    let (preset, tape) = (
        folder.path().join("mine.toml"),
        folder.path().join("tape.framelab"),
    );
    std::fs::write(&preset, "game = 'swarm'").unwrap();
    std::fs::File::options()
        .write(true)
        .open(&preset)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    drop_file(&mut window, &preset);
    std::fs::write(&preset, "game = 'bouncers'\ndescription = 'saved again'").unwrap();
    wait_for(&mut window, "saved again");
    window.state_mut().bench.record_to(&tape);
    wait_until(|| {
        window.step();
        Capture::open(&tape).is_ok()
    });
    palette(&mut window, "stop rec");
    assert_eq!(Capture::open(&tape).unwrap().notices, Vec::<String>::new());
    palette(&mut window, "open world");
    palette(&mut window, "open mine");
    assert_eq!(
        window
            .state()
            .bench
            .live
            .as_ref()
            .unwrap()
            .scenario
            .kind
            .name,
        "bouncers",
        "it is a recent file"
    );
}

#[test]
fn quitting_asks_only_about_what_cannot_be_had_again() {
    let mut window = open("tanks", &[], 5);
    let asks = |window: &mut Window| {
        window
            .input_mut()
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .events
            .push(egui::ViewportEvent::Close);
        settle(window);
        window.query_by_label("Quit without saving").is_some()
    };
    assert!(!asks(&mut window));
    palette(&mut window, "set renderer mesh");
    assert!(window.state().bench.status.settings["renderer"] == "mesh".into() && asks(&mut window));
    click(&mut window, "Cancel");
    palette(&mut window, "restart");
    window.get_by_label_contains("The last recording was not saved");
    palette(&mut window, "set renderer painter");
    assert!(asks(&mut window));
    click(&mut window, "Quit without saving");
    assert!(!asks(&mut window));
}

#[test]
fn the_picker_starts_a_game_whose_nodes_and_layers_can_be_picked() {
    let mut window = open("swarm", &[], 1);
    palette(&mut window, "show games");
    click(&mut window, "play scene");
    palette(&mut window, "pause");
    for label in [
        "Hierarchy tab",
        "children of player 0v0",
        "flame 1v0",
        "isolate enemies",
    ] {
        click(&mut window, label);
    }
    let bench = &window.state().bench;
    assert_eq!(
        bench
            .view
            .as_ref()
            .unwrap()
            .inspection
            .selected
            .as_ref()
            .unwrap()
            .1
            .as_ref()
            .unwrap()
            .1["name"],
        "flame"
    );
    assert_eq!(
        bench.view.as_ref().unwrap().layers.len(),
        bench.watch.hidden_layers.len() + 1
    );
    run(&mut window, 1);
    assert_eq!(
        window
            .state()
            .bench
            .with_capture(|capture| capture.report().counters["batches"].last),
        1.0
    );
}

#[test]
fn touches_reach_the_game_in_world_units_at_any_zoom_and_dpi_and_no_key_sticks() {
    let mut window = open("scene", &[], 1);
    window.set_pixels_per_point(2.0);
    window.state_mut().bench.watch.viewport.zoom = 2.0;
    settle(&mut window);
    let picture = window.get_by_label("game picture").rect();
    let received = |window: &mut Window| {
        settle(window);
        let view = window.state().bench.view.as_ref().unwrap().camera.view();
        run(window, 1);
        (
            window.state().bench.view.as_ref().unwrap().input.unwrap(),
            view,
        )
    };
    // The accessibility tree is in pixels.
    for (id, share) in [(7, 0.5), (8, 0.25)] {
        let pos = (picture.lerp_inside(vec2(share, share)).to_vec2() / 2.0).to_pos2();
        window.event(Event::Touch {
            device_id: TouchDeviceId(1),
            id: TouchId(id),
            phase: TouchPhase::Start,
            pos,
            force: None,
        });
    }
    let (input, view) = received(&mut window);
    let touches: Vec<_> = input.touches().map(|(_, at)| at).collect();
    assert!(
        touches[0].distance(view.center()) < 1.0
            && touches[1].distance(view.min + view.size() / 4.0) < 1.0,
        "{touches:?} in {view:?}"
    );
    window.key_down(Key::W);
    assert!(received(&mut window).0.held(framelab::prelude::Key::W));
    window.input_mut().focused = false;
    let (input, _) = received(&mut window);
    assert!(
        !input.held(framelab::prelude::Key::W)
            && input.released(framelab::prelude::Key::W)
            && input.touches().next().is_none()
    );
}

#[test]
fn the_quality_panel_bursts_logs_decisions_and_scores_the_optimisers() {
    let mut window = open("tanks", &["budget_ms=0.001", "optimiser=ladder"], 1);
    click(&mut window, "Quality tab");
    click(&mut window, "Inject a burst");
    assert_eq!(window.state().bench.status.settings["debris"], 300.into());
    run(&mut window, 182);
    assert_eq!(window.state().bench.status.settings["debris"], 1.into());
    window
        .get_by_label_contains("frame 59: particles 200 → 50")
        .click();
    settle(&mut window);
    assert_eq!(window.state().bench.timeline.selection, Some(59..60));
    click(&mut window, "Score the optimisers");
    wait_for(&mut window, "missed");
}

#[test]
fn paused_and_untouched_it_asks_for_no_repaint() {
    let mut window = open("tanks", &[], 30);
    window.state_mut().open_every_panel();
    for title in window.state().tab_groups().concat() {
        palette(&mut window, &format!("show {title}"));
        wait_until(|| {
            window.run_steps(3);
            !window.ctx.has_requested_repaint()
        });
    }
}

#[derive(Default)]
struct Memory(HashMap<String, String>);

impl eframe::Storage for Memory {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.into(), value);
    }

    fn flush(&mut self) {}
}

#[test]
fn a_saved_layout_comes_back_and_a_damaged_one_gives_the_default() {
    let (mut window, mut memory) = (open("swarm", &[], 1), Memory::default());
    let default = window.state().tab_groups();
    palette(&mut window, "show input");
    eframe::App::save(window.state_mut(), &mut memory);
    let (saved, changed) = (memory.0["layout"].clone(), window.state().tab_groups());
    let damaged = [
        saved[..saved.len() / 2].into(),
        saved.replace("Pools", "Puddles"),
        saved.replacen("active:(0)", "active:(99)", 1),
        saved.replacen("fraction:0", "fraction:70", 1),
    ];
    for (layout, expected) in damaged
        .into_iter()
        .map(|layout| (layout, &default))
        .chain([(saved.clone(), &changed)])
    {
        let memory: &'static Memory =
            Box::leak(Box::new(Memory([("layout".into(), layout)].into())));
        let mut reopened = Harness::builder().build_eframe(|creation| {
            creation.storage = Some(memory);
            App::new(
                creation,
                Catalog::built_in(),
                scenario("swarm", &[]).into(),
                true,
            )
        });
        reopened.run_steps(2);
        assert_eq!(reopened.state().tab_groups(), *expected);
    }
    assert_ne!(default, changed);
}

/// `FRAMELAB_MONKEY=SEED` runs another seed, for longer.
#[test]
fn a_monkey_cannot_make_the_window_panic() {
    const KEYS: [Key; 14] = [
        Key::F1,
        Key::F5,
        Key::F6,
        Key::F7,
        Key::F8,
        Key::F9,
        Key::F10,
        Key::Escape,
        Key::Tab,
        Key::Space,
        Key::W,
        Key::ArrowLeft,
        Key::ArrowDown,
        Key::Backspace,
    ];
    let seed = std::env::var("FRAMELAB_MONKEY")
        .ok()
        .map(|seed| seed.parse().unwrap());
    let (rng, folder) = (
        &mut SimRng::seed_from_u64(seed.unwrap_or(1)),
        tempdir().unwrap(),
    );
    let (mut window, mut size, mut layouts) = (
        open("tanks", &[], 30),
        vec2(1280.0, 800.0),
        std::collections::HashSet::new(),
    );
    window.state_mut().open_every_panel();
    for _ in 0..if seed.is_some() { 6000 } else { 700 } {
        window.state_mut().bench.folder = folder.path().into();
        // It may open a file dialog, and must not browse the machine with it.
        window
            .query_all_by_label_contains("🚫 Cancel")
            .for_each(|cancel| cancel.click());
        // Nor may it attach to whatever listens on this machine.
        window
            .query_by_label_contains("Watch the program")
            .into_iter()
            .for_each(|_| window.key_press(Key::Escape));
        window.run_steps(1);
        let [from, to] = [0; 2].map(|_| {
            pos2(
                rng.random_range(0.0..=size.x),
                rng.random_range(0.0..=size.y),
            )
        });
        let button = |pos, button, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let dragged = |from: egui::Pos2, which| {
            vec![
                Event::PointerMoved(from),
                button(from, which, true),
                Event::PointerMoved(from.lerp(to, 0.5)),
                Event::PointerMoved(to),
                button(to, which, false),
            ]
        };
        let tabs: Vec<_> = window
            .query_all_by_label_contains(" tab")
            .map(|tab| tab.rect().center())
            .collect();
        let events = match rng.random_range(0..20) {
            0..8 => vec![
                Event::PointerMoved(from),
                button(from, PointerButton::Primary, true),
                button(from, PointerButton::Primary, false),
            ],
            8 => dragged(to, PointerButton::Secondary),
            9..12 => dragged(from, PointerButton::Primary),
            12 if !tabs.is_empty() => dragged(
                tabs[rng.random_range(0..tabs.len())],
                PointerButton::Primary,
            ),
            13 => vec![Event::MouseWheel {
                unit: egui::MouseWheelUnit::Point,
                delta: (to - from) * 3.0,
                modifiers: Modifiers::NONE,
            }],
            14 => vec![Event::Text(
                ["7", "-1", "nan", "é"][rng.random_range(0..4)].into(),
            )],
            15 => {
                size = [
                    vec2(0.0, 0.0),
                    vec2(130.0, 900.0),
                    vec2(700.0, 160.0),
                    vec2(1280.0, 800.0),
                    vec2(1280.0, 800.0),
                    vec2(1920.0, 1080.0),
                ][rng.random_range(0..6)];
                window.set_size(size);
                Vec::new()
            }
            _ => [true, false]
                .map(|pressed| (KEYS[rng.random_range(0..KEYS.len())], pressed))
                .map(|(key, pressed)| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers: Modifiers::NONE,
                })
                .into(),
        };
        events.into_iter().for_each(|event| window.event(event));
        window.step();
        assert!(
            !window
                .state()
                .bench
                .status
                .trouble
                .as_ref()
                .is_some_and(|trouble| trouble.contains("panicked"))
        );
        layouts.insert(window.state().tab_groups());
    }
    assert!(layouts.len() > 2, "the monkey docked nothing");
}

#[test]
fn escape_closes_a_file_dialog_and_never_reaches_the_game() {
    let mut window = open("tanks", &[], 5);
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    wait_for(&mut window, "Save 5 frames");
    window.key_press(Key::Escape);
    settle(&mut window);
    assert!(
        window.query_by_label("Save 5 frames").is_none()
            && window
                .state()
                .bench
                .live
                .as_ref()
                .unwrap()
                .input()
                .is_none()
    );
}

#[test]
fn the_palette_reaches_the_view_menu() {
    let mut window = open("swarm", &[], 1);
    let default = window.state().tab_groups();
    palette(&mut window, "light theme");
    palette(&mut window, "show assets");
    assert!(window.ctx.theme() == egui::Theme::Light && window.state().tab_groups() != default);
    palette(&mut window, "reset layout");
    assert_eq!(window.state().tab_groups(), default);
}
