//! A capture in which another program stored its collision boxes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::vec2;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tempfile::tempdir;

use super::harness::{
    Window, click, click_at, drop_file, open, open_source, rect_of, selected_frames, shows_label,
    view,
};
use crate::capture::{Capture, Destination};
use crate::instrument::Workers;
use crate::prelude::SimRng;
use crate::session::Catalog;
use crate::spatial::{Aabb, BoxSets, BroadPhase, Cell, Quadtree};
use crate::target::Source;
use crate::testing::scenario;

const FRAMES: u64 = 100;
const AUTOSAVE_FRAME: u64 = 50;

fn boxes_of(frame: u64) -> Vec<Aabb> {
    let mut rng = SimRng::seed_from_u64(frame);
    let mut boxes = Vec::new();
    for _ in 0..100 + frame % 7 {
        let x = rng.random_range(0..60) as f32;
        let y = rng.random_range(0..60) as f32;
        // Thirds are not exact, and many of these boxes only touch.
        let edges = [x, y, x + 3.0, y + 2.0].map(|edge| edge / 3.0);
        boxes.push(edges.into());
    }
    boxes
}

/// A call of a scope at the start of a frame, as an event of a Chrome trace.
fn call(name: &str, frame: u64, duration_us: u64) -> serde_json::Value {
    json!({"ph": "X", "name": name, "ts": frame * 20_000, "dur": duration_us})
}

/// Writes the capture of a program that runs `update` in each frame, and `autosave` in one.
fn write_capture(folder: &Path) -> PathBuf {
    let mut events = Vec::new();
    for frame in 0..FRAMES {
        if frame == AUTOSAVE_FRAME {
            events.push(call("update", frame, 9000));
            events.push(call("autosave", frame, 8000));
        } else {
            events.push(call("update", frame, 1000));
        }
    }
    let mut capture = Capture::from_bytes(json!(events).to_string().as_bytes()).unwrap();
    capture.frame_by("update").unwrap();

    for frame in 0..FRAMES {
        let sets = BoxSets {
            boxes: boxes_of(frame),
            others: None,
        };
        capture.boxes.insert(frame, Arc::new(sets));
    }
    let path = folder.join("game.framelab");
    Destination::new(&path).unwrap().save(&capture).unwrap();
    path
}

fn open_capture(path: &Path) -> Window {
    open_source(Source::read(&Catalog::built_in(), path.to_str().unwrap()).unwrap())
}

fn click_frame(window: &mut Window, frame: u64) {
    let graph = rect_of(window, "frame graph");
    let share = (frame as f32 + 0.5) / window.state().state.timeline.span as f32;
    click_at(window, graph.lerp_inside(vec2(share, 0.5)));
}

fn quadtree_cells(boxes: &[Aabb]) -> Vec<Cell> {
    let mut quadtree = Quadtree::default();
    quadtree.build(boxes, &Workers::default());
    let mut cells = Vec::new();
    quadtree.cells(Aabb::EVERYTHING, &mut |cell| {
        cells.push(cell);
        true
    });
    cells
}

/// The names of the knobs and systems of `swarm` that the window shows.
fn names_of_swarm_on_show(window: &Window) -> Vec<String> {
    let kind = scenario("swarm", &[]).kind;
    let mut names: Vec<String> = kind.knobs.iter().map(|knob| knob.name.clone()).collect();
    names.extend(kind.systems.iter().map(|&system| system.to_owned()));
    names.retain(|name| shows_label(window, name));
    names
}

#[test]
fn a_clicked_frame_shows_exactly_its_boxes_and_their_quadtree() {
    let folder = tempdir().unwrap();
    let mut window = open_capture(&write_capture(folder.path()));
    click(&mut window, "Spatial tab");
    click(&mut window, "Bounds");

    click_frame(&mut window, AUTOSAVE_FRAME);
    assert_eq!(selected_frames(&window), Some(50..51));

    let boxes = boxes_of(AUTOSAVE_FRAME);
    let index = &view(&window).inspection.index;
    assert_eq!(index.bounds, boxes);
    assert_eq!(index.cells, quadtree_cells(&boxes));
    assert!(index.cells.len() > 4);
}

#[test]
fn the_capture_lists_its_own_scopes_and_no_knob_or_system_of_swarm() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 1);
    assert_ne!(names_of_swarm_on_show(&window), Vec::<String>::new());

    drop_file(&mut window, &write_capture(folder.path()));
    let state = &window.state().state;
    let scopes = &state.timeline.figures.scopes;
    let scope_names: Vec<&str> = scopes.iter().map(|scope| scope.name.as_str()).collect();
    assert_eq!(scope_names, ["update", "autosave"]);
    click(&mut window, "Systems tab");
    assert!(shows_label(&window, "update"));
    assert!(shows_label(&window, "autosave"));

    let state = &window.state().state;
    assert!(state.target.description.knobs.is_empty());
    assert!(state.target.description.systems.is_empty());
    assert_eq!(names_of_swarm_on_show(&window), Vec::<String>::new());
    click(&mut window, "Spatial tab");
    assert_eq!(names_of_swarm_on_show(&window), Vec::<String>::new());
}
