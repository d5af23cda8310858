//! The state hash, which tells whether two runs of a game are in the same state.

mod fields;
mod serializer;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub(crate) use fields::{FieldDifferences, FieldHasher, FieldHashes};
use serializer::{Sink, feed};

/// 2^64 divided by the golden ratio. It is odd, so multiplying by it loses no bits.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The hash of a value, and how many bytes went into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest {
    pub hash: u64,
    pub bytes: usize,
}

/// Whether the order in which a `HashMap` or a `HashSet` lists its items counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MapOrder {
    Ignored,
    /// As in the hashes of a recording that has none by field.
    Counts,
}

#[derive(Clone, Copy)]
struct Hasher {
    state: u64,
    bytes: usize,
}

impl Hasher {
    const NEW: Self = Self { state: 1, bytes: 0 };

    /// Every step is a bijection of the state, so one changed field always changes the hash.
    #[inline(always)]
    fn mix(&mut self, word: u64) {
        self.state = (self.state ^ word).wrapping_mul(MULTIPLIER).rotate_left(29);
    }

    fn finish(mut self) -> Digest {
        self.mix(self.bytes as u64);
        Digest {
            hash: self.state,
            bytes: self.bytes,
        }
    }
}

impl Sink for Hasher {
    #[inline(always)]
    fn add(&mut self, data: &[u8]) {
        self.bytes += data.len();
        let (words, tail) = data.as_chunks::<8>();
        for word in words {
            self.mix(u64::from_le_bytes(*word));
        }
        self.mix(pack_tail(tail));
    }

    fn add_digest(&mut self, digest: Digest) {
        self.bytes += digest.bytes;
        self.mix(digest.hash);
    }
}

/// Packs fewer than eight bytes into a little-endian word. A 1 above them marks their length.
#[inline(always)]
fn pack_tail(tail: &[u8]) -> u64 {
    // The same word as the loop gives, in one load for the common case of an `f32`.
    if let [a, b, c, d] = *tail {
        return u64::from(u32::from_le_bytes([a, b, c, d])) | (1 << 32);
    }

    let mut word = 1;
    for &byte in tail.iter().rev() {
        word = (word << 8) | u64::from(byte);
    }
    word
}

/// Hashes everything that `value` serialises.
pub(super) fn digest_of(value: &impl Serialize) -> Digest {
    digest_under(MapOrder::Ignored, value)
}

pub(super) fn digest_under(order: MapOrder, value: &impl Serialize) -> Digest {
    feed(Hasher::NEW, order, value).finish()
}
