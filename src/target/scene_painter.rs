//! Drawing another program's collision boxes or picture, with the overlays of an index over them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2};

use crate::draw::{Camera, Color, DrawList, Image, Quad};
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

/// What is known of how one frame looked.
#[derive(Clone)]
pub(super) struct Scene {
    pub frame_index: u64,
    pub boxes: Arc<BoxSets>,
    /// The program's own picture. Without one, the boxes are drawn in its place.
    pub picture: Option<Arc<Image>>,
    /// What the camera shows, which the picture fills.
    pub world: Aabb,
}

impl Scene {
    /// The scene of the last small picture up to a frame, or else of the first. It has no camera,
    /// and is `None` if there is no picture or the PNG is damaged.
    pub(super) fn of_thumbnail(thumbnails: &BTreeMap<u64, Arc<[u8]>>, frame: u64) -> Option<Self> {
        let up_to_frame = thumbnails.range(..=frame).next_back();
        let (&frame_index, png) = up_to_frame.or(thumbnails.first_key_value())?;
        let decoded = image::load_from_memory(png).ok()?.into_rgba8();
        let size_px = UVec2::from(decoded.dimensions());
        if size_px.min_element() == 0 {
            return None;
        }
        let image = Image::from_fn(size_px, |place| Color(decoded[(place.x, place.y)].0));
        Some(Self {
            frame_index,
            boxes: Arc::default(),
            picture: Some(Arc::new(image)),
            world: Aabb::new(Vec2::ZERO, size_px.as_vec2()),
        })
    }
}

#[derive(Default)]
pub(super) struct ScenePainter {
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

impl ScenePainter {
    /// A view of `scene`, which is drawn into `picture`.
    pub(super) fn view(&mut self, scene: &Scene, watch: &Watch, mut picture: Picture) -> View {
        let sets = &scene.boxes;
        let mut space = Space::new(new_index(watch.box_index), Workers::default());
        // A heap of sprites has millions of pairs, so over a picture they are found only on request.
        let overlays = watch.overlays;
        let mut contacts = None;
        if scene.picture.is_none() || overlays.pairs || overlays.heat {
            contacts = Some(find_contacts(&mut space, sets));
        } else if overlays.cells
            || overlays.bounds
            || watch.query.is_some()
            || watch.needs.index_size
        {
            space.index(sets.boxes.iter().copied());
        }

        let framing = Framing::whole(scene.world);
        let camera = watch.viewport.camera(&framing, 1.0);
        self.list.begin(camera, false, false);
        self.list.background = BACKGROUND;
        if let Some(image) = &scene.picture {
            self.list.image(image, scene.world);
        } else if let Some(contacts) = &contacts {
            self.draw_boxes(scene, contacts, camera);
        }
        self.list.finish();
        self.renderer
            .render(RendererKind::Instanced, &mut self.list, &mut picture);

        let line = |label: &str, text: String| HudLine {
            label: label.into(),
            text,
        };
        let box_count = sets.boxes.len() + sets.others.as_ref().map_or(0, Vec::len);
        let index = inspect_index(&mut space, watch, camera.view());
        let mut hud = vec![line("frame", scene.frame_index.to_string())];
        if box_count > 0 || scene.picture.is_none() {
            hud.push(line("boxes", box_count.to_string()));
        }
        if let Some(contacts) = contacts {
            hud.push(line("pairs", contacts.pairs.to_string()));
            hud.push(line("tests", contacts.tests.to_string()));
        }
        View {
            hud,
            inspection: Arc::new(Inspection {
                index,
                ..Inspection::default()
            }),
            ..View::of_picture(picture, camera, framing)
        }
    }

    fn draw_boxes(&mut self, scene: &Scene, contacts: &Contacts, camera: Camera) {
        let sets = &scene.boxes;
        self.list.add(Quad::fill(scene.world, WORLD));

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
