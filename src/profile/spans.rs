//! A frame's spans, which a long capture leaves in its file.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Span;

/// A part of a file that holds the spans of some frames.
pub(crate) trait SpanSource: Send + Sync {
    /// Reads the spans of the frame at `position` in this part. A damaged part gives none.
    fn read(&self, position: usize) -> Vec<Span>;

    /// What is wrong with this part, once reading it has failed.
    fn damage(&self) -> Option<&str>;
}

#[derive(Clone)]
struct InFile {
    source: Arc<dyn SpanSource>,
    position: usize,
    count: usize,
}

/// The spans of one frame. They are used like a `Vec`.
///
/// A long capture leaves them in its file. Using them then reads them, and they stay in memory with
/// the frame. To go through many frames, use [`read`](Self::read) or
/// [`Frame::with_spans`](super::Frame::with_spans), which keep nothing.
#[derive(Clone, Default)]
pub struct Spans {
    held: OnceLock<Vec<Span>>,
    in_file: Option<Box<InFile>>,
}

impl Spans {
    /// The `count` spans of the frame at `position` in `source`.
    #[cfg(feature = "workbench")]
    pub(crate) fn in_file(source: Arc<dyn SpanSource>, position: usize, count: usize) -> Self {
        Self {
            held: OnceLock::new(),
            in_file: Some(Box::new(InFile {
                source,
                position,
                count,
            })),
        }
    }

    /// The spans, without keeping them in memory if they are in a file.
    pub fn read(&self) -> Cow<'_, [Span]> {
        match (self.held.get(), &self.in_file) {
            (Some(held), _) => Cow::Borrowed(held),
            (None, Some(in_file)) => Cow::Owned(in_file.source.read(in_file.position)),
            (None, None) => Cow::Borrowed(&[]),
        }
    }

    /// How many spans there are. This reads no file.
    pub fn count(&self) -> usize {
        match &self.in_file {
            Some(in_file) => in_file.count,
            None => self.len(),
        }
    }

    /// Whether there are no spans. This reads no file.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Why the spans could not be read from their file, once that has been tried.
    pub fn damage(&self) -> Option<&str> {
        self.in_file.as_ref()?.source.damage()
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held.get().map_or(0, |held| size_of_val(&held[..]))
    }
}

impl Deref for Spans {
    type Target = Vec<Span>;

    fn deref(&self) -> &Vec<Span> {
        self.held.get_or_init(|| self.read().into_owned())
    }
}

impl DerefMut for Spans {
    fn deref_mut(&mut self) -> &mut Vec<Span> {
        if self.held.get().is_none() {
            self.held = OnceLock::from(self.read().into_owned());
        }
        self.in_file = None;
        self.held.get_mut().expect("they have just been read")
    }
}

impl From<Vec<Span>> for Spans {
    fn from(spans: Vec<Span>) -> Self {
        Self {
            held: OnceLock::from(spans),
            in_file: None,
        }
    }
}

impl<'a> IntoIterator for &'a Spans {
    type Item = &'a Span;
    type IntoIter = std::slice::Iter<'a, Span>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Spans {
    fn eq(&self, other: &Self) -> bool {
        self.read() == other.read()
    }
}

impl fmt::Debug for Spans {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read().fmt(formatter)
    }
}

impl Serialize for Spans {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.read().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Spans {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
