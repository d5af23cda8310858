//! Picking, editing and hiding what is in the game.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::harness::{
    Window, click, click_at, counter, open, press, rect_of, run_from_palette, run_ticks, settle,
    view,
};

/// Replaces the text of the number field with this label.
fn type_number(window: &mut Window, label: &str, text: &str) {
    window
        .get_by_role_and_label(Role::SpinButton, label)
        .focus();
    settle(window);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(Event::Text(text.into()));
    press(window, Key::Enter);
}

#[test]
fn a_clicked_entity_is_selected_can_be_edited_and_is_shown_as_gone() {
    let mut window = open("tanks", &["entities=1"], 1);
    let picture = rect_of(&window, "game picture");
    let player_px = view(&window).camera.px_from_world(glam::vec2(300.0, 540.0));
    click_at(&mut window, picture.min + vec2(player_px.x, player_px.y));
    settle(&mut window);
    window.get_by_label("tanks 0v0");

    type_number(&mut window, "health", "0");
    // By then another tank has the player's slot.
    run_ticks(&mut window, 120);
    window.get_by_label("tanks 0v0 is gone");
    window.get_by_label("0v1");
}

#[test]
fn the_picker_starts_a_game_whose_nodes_and_layers_can_be_picked() {
    let mut window = open("swarm", &[], 1);
    run_from_palette(&mut window, "show games");
    // It is further down the list than the panel shows.
    window.get_by_label("play scene").click_accesskit();
    super::harness::settle(&mut window);
    run_from_palette(&mut window, "pause");

    click(&mut window, "Debug workspace");
    click(&mut window, "Hierarchy tab");
    click(&mut window, "children of player 0v0");
    click(&mut window, "flame 1v0");
    click(&mut window, "isolate enemies");

    let entity = view(&window).inspection.entity.as_ref().unwrap();
    assert_eq!(entity.state.as_ref().unwrap().fields["name"], "flame");

    let hidden_layers = &window.state().state.display.hidden_layers;
    assert_eq!(view(&window).layers.len(), hidden_layers.len() + 1);
    run_ticks(&mut window, 1);
    assert_eq!(counter(&window, "batches"), 1.0);
}
