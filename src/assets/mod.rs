//! Images, sounds and JSON, loaded off the game's thread.
//!
//! Only drawing and cosmetic systems can reach an asset's content, so neither the order nor the
//! timing of loads can change the state hash.

mod decode;
mod loader;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use glam::UVec2;
use parking_lot::RwLock;

use crate::draw::{Color, Image};
pub use loader::{Assets, Watcher};

/// Magenta checks, for an image that is missing or broken.
static PLACEHOLDER: LazyLock<Arc<Image>> = LazyLock::new(|| {
    Arc::new(Image::from_fn(UVec2::splat(64), |at| {
        Color::hex(if (at / 8).element_sum() % 2 == 0 {
            0xFF00FF
        } else {
            0x200020
        })
    }))
});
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
#[derive(Debug)]
pub struct Loaded {
    /// What it holds, or an error that names it.
    pub content: Result<Content, String>,
    /// The size of its file.
    pub file_bytes: usize,
    /// How long reading and decoding took.
    pub load_time: Duration,
    /// How many batches of this game's assets were begun before its own.
    pub batch: usize,
    modified: Option<SystemTime>,
}

/// What an asset holds.
#[derive(Debug)]
pub enum Content {
    /// One frame or more, each with the second at which it ends.
    Image(Vec<(Arc<Image>, f32)>),
    /// A sound.
    Sound(Arc<Sound>),
    /// Data.
    Json(Arc<serde_json::Value>),
}

/// Decoded audio.
#[derive(Debug, PartialEq)]
pub struct Sound {
    /// Left and right, from -1 to 1.
    pub frames: Vec<[f32; 2]>,
    /// Frames a second.
    pub rate: u32,
}

impl Content {
    /// The memory that it takes once decoded; JSON is not counted.
    pub fn bytes(&self) -> usize {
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
    pub fn oversize(&self) -> Option<f32> {
        let Self::Image(frames) = self else {
            return None;
        };
        Some(
            frames
                .iter()
                .map(|(image, _)| image.largest_scale())
                .fold(0.0, f32::max)
                .recip(),
        )
        .filter(|times| (3.0..f32::INFINITY).contains(times))
    }
}

impl Asset {
    /// From bytes in the program, as `include_bytes!` gives them.
    pub const fn embedded(name: &'static str, bytes: &'static [u8]) -> Self {
        Self {
            name,
            embedded: Some(bytes),
            priority: 0,
            loaded: RwLock::new(None),
        }
    }

    /// From disk. In the window it is loaded again when the file changes.
    pub const fn file(path: &'static str) -> Self {
        Self {
            name: path,
            embedded: None,
            priority: 0,
            loaded: RwLock::new(None),
        }
    }

    /// It loads before those of lower priority; the default is 0.
    #[must_use]
    pub const fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    pub(crate) fn image_at(&self, seconds: f32) -> Arc<Image> {
        Arc::clone(
            match self.loaded.read().as_deref().map(|loaded| &loaded.content) {
                None => &BLANK,
                Some(Ok(Content::Image(frames))) => {
                    let seconds = seconds.rem_euclid(frames[frames.len() - 1].1);
                    &frames[frames.partition_point(|(_, end)| *end <= seconds) % frames.len()].0
                }
                Some(_) => &PLACEHOLDER,
            },
        )
    }

    pub(crate) fn sound(&self) -> Option<Arc<Sound>> {
        if let Ok(Content::Sound(sound)) = &self.loaded.read().as_ref()?.content {
            Some(Arc::clone(sound))
        } else {
            None
        }
    }

    pub(crate) fn json(&self) -> Option<Arc<serde_json::Value>> {
        if let Ok(Content::Json(value)) = &self.loaded.read().as_ref()?.content {
            Some(Arc::clone(value))
        } else {
            None
        }
    }
}
