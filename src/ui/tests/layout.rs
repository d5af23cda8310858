//! Docking, closing and resizing panels, and the layout that is kept for the next start.

use std::collections::HashMap;

use egui::vec2;
use egui_kittest::Harness;

use super::harness::{
    Window, click, drag, new_app, open, open_every_panel, rect_of, run_from_palette, settle,
    shows_label, tab_groups, tick, view,
};
use crate::target::Source;
use crate::testing::{scenario, wait_until};
use crate::ui::panel_id::PanelId;

const LAYOUT_KEY: &str = "Tune layout";

#[derive(Default)]
struct MemoryStorage(HashMap<String, String>);

impl eframe::Storage for MemoryStorage {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.into(), value);
    }

    fn flush(&mut self) {}
}

/// The text that the window stores its layout as.
fn saved_layout(window: &mut Window) -> String {
    let mut storage = MemoryStorage::default();
    eframe::App::save(window.state_mut(), &mut storage);
    storage.0[LAYOUT_KEY].clone()
}

/// The tab groups of a new window that finds `layout` in its storage.
fn tab_groups_after_loading(layout: &str) -> Vec<Vec<PanelId>> {
    let entries = HashMap::from([(LAYOUT_KEY.into(), layout.into())]);
    let storage: &'static MemoryStorage = Box::leak(Box::new(MemoryStorage(entries)));
    let mut window = Harness::builder().build_eframe(|creation| {
        creation.storage = Some(storage);
        new_app(creation, Source::Game(scenario("swarm", &[])))
    });
    window.run_steps(2);
    tab_groups(&window)
}

fn click_in_view_menu(window: &mut Window, label: &str) {
    click(window, "View");
    click(window, label);
}

#[test]
fn a_panel_can_be_docked_closed_reopened_and_the_layout_reset() {
    let mut window = open("swarm", &[], 1);
    let default = tab_groups(&window);

    let from = rect_of(&window, "Spatial tab").center() - vec2(15.0, 0.0);
    let to = rect_of(&window, "Frames tab").center();
    let path = [
        from,
        from + vec2(-40.0, 40.0),
        from.lerp(to, 0.5),
        to + vec2(2.0, 0.0),
        to,
        to,
    ];
    drag(&mut window, &path);
    let groups = tab_groups(&window);
    let group_of_frames = groups.iter().find(|tabs| tabs.contains(&PanelId::Frames));
    assert!(
        group_of_frames.unwrap().contains(&PanelId::Spatial),
        "{groups:?}"
    );

    click_in_view_menu(&mut window, "Pools");
    assert!(!shows_label(&window, "Pools tab"));
    click_in_view_menu(&mut window, "Pools");
    assert!(shows_label(&window, "Pools tab"));

    click_in_view_menu(&mut window, "Reset layout");
    assert_eq!(tab_groups(&window), default);
}

#[test]
fn the_palette_reaches_the_view_menu() {
    let mut window = open("swarm", &[], 1);
    let default = tab_groups(&window);

    run_from_palette(&mut window, "light theme");
    assert_eq!(window.ctx.theme(), egui::Theme::Light);

    run_from_palette(&mut window, "show assets");
    assert_ne!(tab_groups(&window), default);
    run_from_palette(&mut window, "reset layout");
    assert_eq!(tab_groups(&window), default);
}

#[test]
fn a_saved_layout_comes_back_and_a_damaged_one_gives_the_default() {
    let mut window = open("swarm", &[], 1);
    let default = tab_groups(&window);
    run_from_palette(&mut window, "show input");
    let changed = tab_groups(&window);
    assert_ne!(changed, default);

    let saved = saved_layout(&mut window);
    assert_eq!(tab_groups_after_loading(&saved), changed);

    let cut_short = &saved[..saved.len() / 2];
    assert_eq!(tab_groups_after_loading(cut_short), default);
    let unknown_panel = saved.replace("Pools", "Puddles");
    assert_eq!(tab_groups_after_loading(&unknown_panel), default);
    let missing_tab = saved.replacen("active:(0)", "active:(99)", 1);
    assert_eq!(tab_groups_after_loading(&missing_tab), default);
    let impossible_split = saved.replacen("fraction:0", "fraction:70", 1);
    assert_eq!(tab_groups_after_loading(&impossible_split), default);
}

#[test]
fn every_panel_survives_any_size() {
    let sizes = [
        vec2(1.0, 1.0),
        vec2(300.0, 200.0),
        vec2(3840.0, 2160.0),
        vec2(1280.0, 800.0),
    ];
    let mut window = open("tanks", &[], 5);
    open_every_panel(&mut window);
    settle(&mut window);

    for panel in tab_groups(&window).concat() {
        run_from_palette(&mut window, &format!("show {panel}"));
        for size in sizes {
            window.set_size(size);
            window.run_steps(2);
        }
    }

    settle(&mut window);
    assert_eq!(tick(&window), 5);
    assert_eq!(window.state().state.target.status.progress.trouble, None);
}

#[test]
fn no_panel_asks_for_a_repaint_while_paused_and_untouched() {
    let mut window = open("tanks", &[], 30);
    open_every_panel(&mut window);
    for panel in tab_groups(&window).concat() {
        run_from_palette(&mut window, &format!("show {panel}"));
        wait_until(|| {
            window.run_steps(3);
            !window.ctx.has_requested_repaint()
        });
    }
}

#[test]
fn each_workspace_keeps_its_own_layout_and_all_keep_the_game_in_view() {
    let mut window = open("swarm", &[], 30);
    run_from_palette(&mut window, "show input");
    let tuning = tab_groups(&window);

    for workspace in ["Profile workspace", "Debug workspace"] {
        click(&mut window, workspace);
        assert!(!shows_label(&window, "Input tab"));
        assert!(shows_label(&window, "Reset view"));
    }
    click(&mut window, "Tune workspace");
    assert_eq!(tab_groups(&window), tuning);

    click(&mut window, "compare broad_phase");
    assert!(shows_label(&window, "Try with…"));
    assert!(shows_label(&window, "Reset view"));
}

#[test]
fn the_demo_has_the_quadtree_drawn_and_the_next_game_has_not() {
    let mut window = open("demo", &[], 30);
    assert!(view(&window).inspection.index.cells.len() > 4);
    run_from_palette(&mut window, "open swarm");
    assert!(view(&window).inspection.index.cells.is_empty());
}
