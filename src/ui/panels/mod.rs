//! The dockable panels. Adding one takes a file and a line of [`all`].

mod assets;
mod capture;
mod compare;
mod counters;
mod diff;
mod flame;
mod frames;
mod game;
mod games;
mod hierarchy;
mod histogram;
mod input;
mod monitor;
mod pools;
mod quality;
mod rendering;
mod spatial;
mod spikes;
mod sweep;
mod systems;
mod techniques;
mod tune;

use super::Bench;
pub(super) use game::GamePanel;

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

    /// False for a panel that waits under View until it is wanted.
    fn starts_open(&self) -> bool {
        true
    }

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
        Box::<diff::DiffPanel>::default(),
        Box::<capture::CapturePanel>::default(),
        Box::<games::Games>::default(),
        Box::new(techniques::Techniques),
        Box::new(quality::Quality),
        Box::new(monitor::Monitor),
        Box::<pools::Pools>::default(),
        Box::new(spatial::Spatial),
        Box::new(rendering::Rendering),
        Box::<hierarchy::Hierarchy>::default(),
        Box::<assets::AssetsPanel>::default(),
        Box::<input::InputPanel>::default(),
        Box::<frames::Frames>::default(),
        Box::<histogram::HistogramPanel>::default(),
        Box::<counters::Counters>::default(),
        Box::new(systems::Systems),
        Box::new(spikes::Spikes),
        Box::<flame::Flame>::default(),
    ]
}
