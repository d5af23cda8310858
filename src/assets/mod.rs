//! Images, sounds and JSON, loaded off the game's thread.
//!
//! Only drawing and cosmetic systems can reach an asset's content, so neither the order nor the
//! timing of loads can change the state hash.

mod decode;
mod loader;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use glam::UVec2;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use crate::draw::{Color, Image};
pub(crate) use loader::{Assets, Watcher};

/// An image counts as oversize if it is at least this many times larger than it is ever drawn.
#[cfg(feature = "workbench")]
const MIN_OVERSIZE: f32 = 3.0;

/// Magenta checks, for an image that is missing or broken.
static PLACEHOLDER: LazyLock<Arc<Image>> = LazyLock::new(|| {
    let pixel = |at: UVec2| {
        let is_bright = (at / 8).element_sum().is_multiple_of(2);
        Color::hex(if is_bright { 0xFF00FF } else { 0x200020 })
    };
    Arc::new(Image::from_fn(UVec2::splat(64), pixel))
});

/// One clear pixel, for an image that has not loaded yet.
static BLANK: LazyLock<Arc<Image>> =
    LazyLock::new(|| Arc::new(Image::from_fn(UVec2::ONE, |_| Color::default())));

/// A file that a game uses. Make it a `static` and list it with `Declare::assets`. Its name's
/// extension says what it is: png, jpg, gif, wav, mp3, ogg or json.
#[derive(Debug)]
pub struct Asset {
    name: &'static str,
    embedded: Option<&'static [u8]>,
    priority: i32,
    loaded: RwLock<Option<Arc<Loaded>>>,
}

/// The outcome of loading an asset.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Loaded {
    /// What the asset holds, or an error that names it.
    pub content: Result<Content, String>,
    /// The size of the asset's file.
    pub file_bytes: usize,
    /// How long reading and decoding took.
    pub load_time: Duration,
    /// How many batches of this game's assets were begun before this asset's.
    pub batch: usize,
    /// When the file had last changed at the time that it was read.
    modified: Option<SystemTime>,
}

/// What an asset holds.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// One frame or more, each with the second at which it ends.
    Image(Vec<(Arc<Image>, f32)>),
    /// A sound.
    Sound(Arc<Sound>),
    /// A JSON document.
    Json(Arc<serde_json::Value>),
}

/// Decoded audio.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sound {
    /// The left and right sample of each frame, from -1 to 1.
    pub frames: Vec<[f32; 2]>,
    /// The sample rate, in frames a second.
    pub rate: u32,
}

impl Content {
    /// The memory that the content takes once decoded; JSON is not counted.
    #[cfg(feature = "workbench")]
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Image(frames) => frames
                .iter()
                .map(|(image, _)| size_of_val(image.pixels()))
                .sum(),
            Self::Sound(sound) => size_of_val(&sound.frames[..]),
            Self::Json(_) => 0,
        }
    }

    /// For an image that is only ever drawn at under a third of its size, how many times smaller.
    #[cfg(feature = "workbench")]
    pub(crate) fn oversize(&self) -> Option<f32> {
        let Self::Image(frames) = self else {
            return None;
        };
        let largest_scale = frames
            .iter()
            .map(|(image, _)| image.largest_scale())
            .fold(0.0, f32::max);

        // It is infinite for an image that has never been drawn.
        let times_smaller = largest_scale.recip();
        if times_smaller.is_finite() && times_smaller >= MIN_OVERSIZE {
            Some(times_smaller)
        } else {
            None
        }
    }
}

impl Asset {
    /// An asset made from bytes in the program, as `include_bytes!` gives them.
    pub const fn embedded(name: &'static str, bytes: &'static [u8]) -> Self {
        Self {
            name,
            embedded: Some(bytes),
            priority: 0,
            loaded: RwLock::new(None),
        }
    }

    /// An asset that is read from disk. In the window it is loaded again when the file changes.
    pub const fn file(path: &'static str) -> Self {
        Self {
            name: path,
            embedded: None,
            priority: 0,
            loaded: RwLock::new(None),
        }
    }

    /// Sets the asset's priority: it loads before those of a lower one. The default is 0.
    #[must_use]
    pub const fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// The image to show `seconds` into the asset's animation. It is blank while the asset loads,
    /// and a placeholder if it has failed or is no image.
    pub(crate) fn image_at(&self, seconds: f32) -> Arc<Image> {
        let guard = self.loaded.read();
        let Some(loaded) = &*guard else {
            return Arc::clone(&BLANK);
        };
        match &loaded.content {
            Ok(Content::Image(frames)) => Arc::clone(frame_at(frames, seconds)),
            _ => Arc::clone(&PLACEHOLDER),
        }
    }

    /// The asset's sound, if it is one and has loaded.
    pub(crate) fn sound(&self) -> Option<Arc<Sound>> {
        match &self.loaded.read().as_ref()?.content {
            Ok(Content::Sound(sound)) => Some(Arc::clone(sound)),
            _ => None,
        }
    }

    /// The asset's JSON, if it is JSON and has loaded.
    pub(crate) fn json(&self) -> Option<Arc<serde_json::Value>> {
        match &self.loaded.read().as_ref()?.content {
            Ok(Content::Json(value)) => Some(Arc::clone(value)),
            _ => None,
        }
    }
}

/// The frame that shows `seconds` into an animation that repeats.
fn frame_at(frames: &[(Arc<Image>, f32)], seconds: f32) -> &Arc<Image> {
    let (_, duration_s) = frames[frames.len() - 1];
    let into_repeat_s = seconds.rem_euclid(duration_s);
    let frames_ended = frames.partition_point(|(_, end_s)| *end_s <= into_repeat_s);
    let (image, _) = &frames[frames_ended % frames.len()];
    image
}
