//! Panels on their own, against a target that has no game behind it.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use strum::VariantArray;

use crate::knobs::{Domain, Knob, KnobKind};
use crate::target::testing::FakeTarget;
use crate::target::{Capability, Description, Request};
use crate::ui::command::Command;
use crate::ui::context::{Queue, ViewerContext};
use crate::ui::panel_id::PanelId;
use crate::ui::panels::Panels;
use crate::ui::state::ViewerState;

/// One panel, and all that it is shown with.
struct Stage {
    state: ViewerState,
    queue: Queue,
    panels: Panels,
}

fn show(panel: PanelId, description: Description) -> Harness<'static, Stage> {
    let mut state = ViewerState::default();
    let connection = FakeTarget::connect(description);
    state.switch_to(&connection);
    let stage = Stage {
        state,
        queue: Queue::default(),
        panels: Panels::default(),
    };
    let show_panel = move |ui: &mut egui::Ui, stage: &mut Stage| {
        stage.state.refresh(&connection);
        stage
            .panels
            .show(panel, ui, ViewerContext::new(&stage.state, &stage.queue));
    };
    Harness::new_ui_state(show_panel, stage)
}

/// A program that has two knobs, and can do nothing but set them.
fn program_with_knobs() -> Description {
    let technique = Knob {
        name: "pathfinding".into(),
        help: "How routes are found".into(),
        kind: KnobKind::Exact,
        domain: Domain::Choice(vec!["dijkstra".into(), "a-star".into()]),
        default: "dijkstra".into(),
        needs: None,
        draws: false,
        lever: None,
        burst: None,
        before_it_existed: None,
    };
    let workload = Knob {
        name: "walkers".into(),
        kind: KnobKind::Workload,
        domain: Domain::Choice(vec![10.into(), 100.into()]),
        default: 10.into(),
        burst: Some(10.0),
        ..technique.clone()
    };
    Description {
        capabilities: vec![Capability::Knobs],
        knobs: vec![technique, workload],
        ..Description::default()
    }
}

#[test]
fn the_techniques_panel_sets_a_knob_and_offers_no_comparison_that_cannot_be_run() {
    let mut panel = show(PanelId::Techniques, program_with_knobs());
    assert!(panel.query_by_label("compare pathfinding").is_none());
    panel.get_by_label("a-star").click();
    panel.run();

    let commands = panel.state().queue.commands.take();
    let [Command::SetKnob { name, value }] = &commands[..] else {
        panic!("the click did not ask for exactly one knob to be set");
    };
    assert_eq!(name, "pathfinding");
    assert_eq!(*value, "a-star".into());
}

#[test]
fn the_quality_panel_asks_for_the_optimiser_and_for_a_burst() {
    let mut panel = show(PanelId::Quality, program_with_knobs());
    panel.get_by_label("Inject a burst").click();
    panel.run();

    let queue = &panel.state().queue;
    assert!(queue.needs.borrow().optimiser);
    assert!(matches!(
        queue.commands.take()[..],
        [Command::Request(Request::Burst)]
    ));
}

#[test]
fn a_panel_says_what_the_target_lacks_and_asks_nothing_of_it() {
    show(PanelId::Compare, program_with_knobs()).get_by_label_contains("cannot be run again");
    show(PanelId::Techniques, Description::default()).get_by_label_contains("has no knobs");
    for &id in PanelId::VARIANTS {
        let panel = show(id, Description::default());
        assert!(panel.state().queue.commands.borrow().is_empty(), "{id}");
    }
}
