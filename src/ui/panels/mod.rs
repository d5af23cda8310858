//! The dockable panels. Adding one takes a file and a line of [`all`].

mod compare;
mod flame;
mod frames;
mod game;
mod pools;
mod quality;
mod rendering;
mod spatial;
mod sweep;
mod systems;
mod techniques;
mod tune;

use super::Bench;

/// Where a panel is in the default layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Left,
    Middle,
    Right,
    BottomLeft,
    BottomRight,
}

pub(super) trait Panel {
    fn title(&self) -> &'static str;
    fn home(&self) -> Home;
    fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench);

    /// False for a panel that fits itself to its room.
    fn scrolls(&self) -> bool {
        true
    }
}

pub(super) fn all() -> Vec<Box<dyn Panel>> {
    vec![
        Box::<game::GamePanel>::default(),
        Box::<compare::Compare>::default(),
        Box::<sweep::SweepPanel>::default(),
        Box::<tune::Tune>::default(),
        Box::new(techniques::Techniques),
        Box::new(quality::Quality),
        Box::<pools::Pools>::default(),
        Box::new(spatial::Spatial),
        Box::new(rendering::Rendering),
        Box::<frames::Frames>::default(),
        Box::new(systems::Systems),
        Box::<flame::Flame>::default(),
    ]
}
