//! A linked program's latest picture and boxes, and the small pictures that are kept of it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use image::{DynamicImage, RgbImage, imageops};

use crate::draw::{Color, Image};
use crate::link::{self, LinkError, Pixels};
use crate::session::encode_png;
use crate::spatial::{Aabb, BoxSets};
use crate::target::event::{CaptureChange, Event};
use crate::target::scene_painter::Scene;
use crate::target::traits::EventSink;

const THUMBNAIL_PERIOD: Duration = Duration::from_millis(500);
const THUMBNAIL_SIDE_PX: u32 = 240;
/// As many as the capture keeps, with which they share their memory.
const THUMBNAILS_KEPT: usize = crate::target::connection::THUMBNAILS_KEPT;
/// What the camera shows before there is anything to see.
const EMPTY_WORLD: Aabb = Aabb::new(Vec2::ZERO, Vec2::new(800.0, 600.0));

pub(super) struct Scenes {
    latest: Scene,
    /// What a point of the program's world is multiplied by to be one of ours, in which x runs
    /// right and y down. It works the other way too.
    pub mirror: Vec2,
    /// What has held all the boxes so far, for a program that gives no camera.
    seen_world: Aabb,
    thumbnails: BTreeMap<u64, Arc<[u8]>>,
    last_thumbnail: Option<Instant>,
    /// The small picture that is on show in place of the latest scene.
    past: Option<Scene>,
}

impl Default for Scenes {
    fn default() -> Self {
        Self {
            latest: Scene {
                frame_index: 0,
                boxes: Arc::default(),
                picture: None,
                world: EMPTY_WORLD,
            },
            mirror: Vec2::ONE,
            seen_world: Aabb::EMPTY,
            thumbnails: BTreeMap::new(),
            last_thumbnail: None,
            past: None,
        }
    }
}

impl Scenes {
    pub(super) fn on_show(&self) -> &Scene {
        self.past.as_ref().unwrap_or(&self.latest)
    }

    pub(super) fn shows_past(&self) -> bool {
        self.past.is_some()
    }

    pub(super) fn show_frame(&mut self, index: u64) {
        self.past = Scene::of_thumbnail(&self.thumbnails, index);
    }

    pub(super) fn show_present(&mut self) {
        self.past = None;
    }

    pub(super) fn mirrored(&self, bounds: Aabb) -> Aabb {
        let one = bounds.min * self.mirror;
        let other = bounds.max * self.mirror;
        if bounds.is_valid() {
            Aabb::new(one.min(other), one.max(other))
        } else {
            bounds
        }
    }

    /// Takes in a scene that has come after the frame `last_frame`.
    pub(super) fn receive(
        &mut self,
        scene: link::Scene,
        last_frame: u64,
        sink: &dyn EventSink,
    ) -> Result<(), LinkError> {
        let frame_index = last_frame.saturating_sub(scene.frames_late.into());
        let mut picture = None;
        let mut camera = None;
        if let Some(pixels) = scene.picture {
            camera = Some(self.follow_camera(&pixels));
            let image = decode(pixels)?;
            self.keep_thumbnail(&image, frame_index, sink);
            picture = Some(Arc::new(to_texture(&image)));
        }

        let mut boxes = scene.boxes;
        let others = boxes.others.iter_mut().flatten();
        for bounds in boxes.boxes.iter_mut().chain(others) {
            *bounds = self.mirrored(*bounds);
        }
        self.latest = Scene {
            frame_index,
            world: camera.unwrap_or_else(|| self.world_around(&boxes)),
            boxes: Arc::new(boxes),
            picture,
        };
        Ok(())
    }

    fn world_around(&mut self, boxes: &BoxSets) -> Aabb {
        if !boxes.boxes.is_empty() {
            self.seen_world = self.seen_world.union(BoxSets::world_of([boxes]));
        }
        if self.seen_world.is_valid() {
            self.seen_world
        } else {
            EMPTY_WORLD
        }
    }

    /// Returns what the picture shows of our world. A camera that is no rectangle is passed over.
    fn follow_camera(&mut self, pixels: &Pixels) -> Aabb {
        let [left, top, right, bottom] = pixels.edges;
        let top_left = Vec2::new(left, top);
        let bottom_right = Vec2::new(right, bottom);
        let size = bottom_right - top_left;
        if !size.x.is_normal() || !size.y.is_normal() {
            self.mirror = Vec2::ONE;
            return Aabb::new(Vec2::ZERO, pixels.size_px.as_vec2());
        }
        self.mirror = size.signum();
        Aabb::new(top_left * self.mirror, bottom_right * self.mirror)
    }

    fn keep_thumbnail(&mut self, image: &RgbImage, frame: u64, sink: &dyn EventSink) {
        if self
            .last_thumbnail
            .is_some_and(|last| last.elapsed() < THUMBNAIL_PERIOD)
        {
            return;
        }
        self.last_thumbnail = Some(Instant::now());

        let size_px = UVec2::from(image.dimensions());
        let longest_px = size_px.max_element().max(THUMBNAIL_SIDE_PX);
        let small_px = (size_px * THUMBNAIL_SIDE_PX / longest_px).max(UVec2::ONE);
        let small = imageops::thumbnail(image, small_px.x, small_px.y);
        let png: Arc<[u8]> = encode_png(&DynamicImage::from(small).into_rgba8()).into();

        if self.thumbnails.len() == THUMBNAILS_KEPT {
            self.thumbnails.pop_first();
        }
        self.thumbnails.insert(frame, Arc::clone(&png));
        sink.emit(Event::Capture(CaptureChange::Thumbnail { frame, png }));
    }
}

fn decode(pixels: Pixels) -> Result<RgbImage, LinkError> {
    let size_px = pixels.size_px;
    let is_possible = size_px.min_element() > 0 && size_px.max_element() <= Image::MAX_SIDE_PX;
    match RgbImage::from_raw(size_px.x, size_px.y, pixels.rgb) {
        Some(image) if is_possible => Ok(image),
        _ => Err(LinkError::Damaged(format!(
            "a picture of {} by {} cannot be shown",
            size_px.x, size_px.y
        ))),
    }
}

fn to_texture(image: &RgbImage) -> Image {
    Image::from_fn(image.dimensions().into(), |place| {
        let [red, green, blue] = image[(place.x, place.y)].0;
        Color([red, green, blue, u8::MAX])
    })
}
