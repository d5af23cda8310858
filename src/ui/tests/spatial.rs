//! The overlays of the broad phase, and the query tool.

use egui::vec2;

use super::harness::{click, counter, drag, open, rect_of, view};

#[test]
fn overlays_and_the_query_tool_show_the_index() {
    let mut window = open("swarm", &["broad_phase=quadtree"], 2);
    click(&mut window, "Spatial tab");
    for switch in ["Cells", "Bounds", "Pairs", "Heat map", "Query tool"] {
        click(&mut window, switch);
    }
    let middle = rect_of(&window, "game picture").center();
    let path = [middle, middle + vec2(20.0, 20.0), middle + vec2(70.0, 70.0)];
    drag(&mut window, &path);

    let index = &view(&window).inspection.index;
    assert_eq!(index.bounds.len(), 1000);
    assert_eq!(index.pairs.len() as f64, counter(&window, "pairs"));
    assert_eq!(index.cells.len(), index.size.nodes);

    let heat = index.heat.as_ref().unwrap();
    let tests_in_heat_map: u64 = heat.cells().map(|(_, tests)| tests).sum();
    assert_eq!(tests_in_heat_map as f64, counter(&window, "pair_tests"));

    let query = index.query.as_ref().unwrap();
    let region = window.state().state.display.query.unwrap();
    let in_region = index.bounds.iter().filter(|bounds| bounds.overlaps(region));
    assert_eq!(query.boxes_found, in_region.count());
    assert!(query.boxes_found > 5, "{query:?}");
    assert!(query.cells_visited < index.size.nodes / 4, "{query:?}");
}
