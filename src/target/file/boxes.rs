//! Drawing the collision boxes that a probe recorded, with the overlays of an index over them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::draw::{Camera, Color, DrawList, Quad};
use crate::engine::{Framing, RendererKind, Space};
use crate::instrument::Workers;
use crate::render::{Picture, Renderer};
use crate::spatial::{Aabb, BoxSets, BroadPhase, Brute, Grid, LinearQuadtree, Quadtree, Sweep};
use crate::target::inspection::inspect_index;
use crate::target::view::{HudLine, Inspection, View};
use crate::target::watch::{BoxIndex, Watch};

const BACKGROUND: Color = Color::hex(0x0B0E14);
const WORLD: Color = Color::hex(0x131A26);
const FREE_BOX: Color = Color([44, 108, 168, 200]);
const TOUCHING_BOX: Color = Color([235, 160, 56, 235]);
const OTHER_BOX: Color = Color([150, 40, 70, 170]);

pub(super) struct BoxPainter {
    /// The boxes by the index of their frame.
    frames: BTreeMap<u64, Arc<BoxSets>>,
    /// What holds the boxes of every frame, so that the camera stands still.
    world: Aabb,
    list: DrawList,
    renderer: Renderer,
}

/// What the search for pairs found.
struct Contacts {
    pairs: usize,
    tests: u64,
    /// For each box of the first set, whether it is in a pair.
    is_touching: Vec<bool>,
}

impl BoxPainter {
    /// Returns `None` if no frame has boxes.
    pub(super) fn new(frames: BTreeMap<u64, Arc<BoxSets>>) -> Option<Self> {
        if frames.is_empty() {
            return None;
        }
        Some(Self {
            world: BoxSets::world_of(frames.values().map(Arc::as_ref)),
            frames,
            list: DrawList::default(),
            renderer: Renderer::default(),
        })
    }

    /// A view of the boxes of one frame. A frame without any shows an empty world.
    pub(super) fn view(&mut self, frame_index: u64, watch: &Watch, mut picture: Picture) -> View {
        let frame_index = frame_index.max(self.first_frame());
        let sets = self.frames.get(&frame_index).cloned().unwrap_or_default();
        let mut space = Space::new(new_index(watch.box_index), Workers::default());
        let contacts = find_contacts(&mut space, &sets);

        let framing = Framing::whole(self.world);
        let camera = watch.viewport.camera(&framing, 1.0);
        self.draw(&sets, &contacts, camera);
        self.renderer
            .render(RendererKind::Instanced, &mut self.list, &mut picture);

        let line = |label: &str, text: String| HudLine {
            label: label.into(),
            text,
        };
        let box_count = sets.boxes.len() + sets.others.as_ref().map_or(0, Vec::len);
        let index = inspect_index(&mut space, watch, camera.view());
        View {
            hud: vec![
                line("frame", frame_index.to_string()),
                line("boxes", box_count.to_string()),
                line("pairs", contacts.pairs.to_string()),
                line("tests", contacts.tests.to_string()),
            ],
            inspection: Arc::new(Inspection {
                index,
                ..Inspection::default()
            }),
            ..View::of_picture(picture, camera, framing)
        }
    }

    fn first_frame(&self) -> u64 {
        self.frames.keys().next().copied().unwrap_or_default()
    }

    fn draw(&mut self, sets: &BoxSets, contacts: &Contacts, camera: Camera) {
        self.list.begin(camera, false, false);
        self.list.background = BACKGROUND;
        self.list.add(Quad::fill(self.world, WORLD));

        let in_view = camera.view();
        for (&bounds, &is_touching) in sets.boxes.iter().zip(&contacts.is_touching) {
            if bounds.overlaps(in_view) {
                let color = if is_touching { TOUCHING_BOX } else { FREE_BOX };
                self.list.add(Quad::fill(bounds, color));
            }
        }
        for &bounds in sets.others.iter().flatten() {
            if bounds.overlaps(in_view) {
                self.list.add(Quad::fill(bounds, OTHER_BOX));
            }
        }
        self.list.finish();
    }
}

fn new_index(kind: BoxIndex) -> Box<dyn BroadPhase> {
    match kind {
        BoxIndex::Brute => Box::new(Brute::default()),
        BoxIndex::Quadtree => Box::new(Quadtree::default()),
        BoxIndex::LinearQuadtree => Box::new(LinearQuadtree::default()),
        BoxIndex::Grid => Box::new(Grid::default()),
        BoxIndex::Sweep => Box::new(Sweep::default()),
    }
}

/// Indexes the boxes in `space`, and finds the pairs. With a second set, only pairs between the
/// two sets count.
fn find_contacts(space: &mut Space, sets: &BoxSets) -> Contacts {
    let boxes = sets.boxes.iter().copied();
    let pairs = match &sets.others {
        Some(others) => {
            space.index(boxes);
            space.pairs_with(others.iter().copied())
        }
        None => space.pairs(boxes),
    };
    let mut is_touching = vec![false; sets.boxes.len()];
    for (first, second) in pairs.iter() {
        is_touching[first as usize] = true;
        if sets.others.is_none() {
            is_touching[second as usize] = true;
        }
    }
    Contacts {
        pairs: pairs.len(),
        tests: pairs.tests(),
        is_touching,
    }
}
