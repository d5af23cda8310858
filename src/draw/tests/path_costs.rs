//! What paths cost in triangles.

use glam::Vec2;

use crate::draw::{Color, DrawList, Path};

#[test]
fn paths_are_listed_by_name_with_the_costliest_first() {
    let square = Path::named("square").rect([0.0, 0.0, 9.0, 9.0].into());
    let corners = (0..7).map(|corner| Vec2::from_angle(corner as f32 * 0.9) * 9.0);
    let heptagon = Path::named("heptagon").polygon(corners);

    let mut list = DrawList::default();
    list.fill(&square, Color::WHITE);
    list.fill(&heptagon, Color::WHITE);

    let triangles_by_name: Vec<_> = list
        .costliest_paths()
        .iter()
        .map(|cost| (cost.name, cost.triangles))
        .collect();
    assert_eq!(triangles_by_name, [("heptagon", 5), ("square", 2)]);
}
