//! The boxes or the small pictures that a capture holds for its frames.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::capture::Capture;
use crate::spatial::{Aabb, BoxSets};
use crate::target::scene_painter::Scene;

pub(super) enum StoredScenes {
    Boxes {
        by_frame: BTreeMap<u64, Arc<BoxSets>>,
        /// What holds the boxes of every frame, so that the camera stands still.
        world: Aabb,
    },
    Pictures(BTreeMap<u64, Arc<[u8]>>),
}

impl StoredScenes {
    pub(super) fn exist_in(capture: &Capture) -> bool {
        !capture.boxes.is_empty() || !capture.thumbnails.is_empty()
    }

    pub(super) fn new(
        boxes: BTreeMap<u64, Arc<BoxSets>>,
        thumbnails: BTreeMap<u64, Arc<[u8]>>,
    ) -> Self {
        if boxes.is_empty() {
            return Self::Pictures(thumbnails);
        }
        Self::Boxes {
            world: BoxSets::world_of(boxes.values().map(Arc::as_ref)),
            by_frame: boxes,
        }
    }

    /// A frame without boxes shows an empty world, and one without a picture shows the one before.
    pub(super) fn at(&self, frame_index: u64) -> Option<Scene> {
        match self {
            Self::Boxes { by_frame, world } => {
                let frame_index = frame_index.max(*by_frame.keys().next()?);
                Some(Scene {
                    frame_index,
                    boxes: by_frame.get(&frame_index).cloned().unwrap_or_default(),
                    picture: None,
                    world: *world,
                })
            }
            Self::Pictures(thumbnails) => Scene::of_thumbnail(thumbnails, frame_index),
        }
    }
}
