//! The state hash, which tells whether two runs of a game are in the same state.

use postcard::ser_flavors::Flavor;
use serde::Serialize;

/// 2^64 divided by the golden ratio. It is odd, so multiplying by it loses no bits.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The hash of a value, and how many bytes went into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Digest {
    pub hash: u64,
    pub bytes: usize,
}

/// Hashes the fields that postcard would write, without writing them.
struct Hasher {
    state: u64,
    bytes: usize,
}

impl Hasher {
    /// Every step is a bijection of the state, so one changed field always changes the hash.
    #[inline(always)]
    fn mix(&mut self, word: u64) {
        self.state = (self.state ^ word).wrapping_mul(MULTIPLIER).rotate_left(29);
    }
}

impl Flavor for Hasher {
    type Output = Digest;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, data: &[u8]) -> postcard::Result<()> {
        self.bytes += data.len();
        let (words, tail) = data.as_chunks::<8>();
        for word in words {
            self.mix(u64::from_le_bytes(*word));
        }
        self.mix(pack_tail(tail));
        Ok(())
    }

    fn finalize(mut self) -> postcard::Result<Digest> {
        self.mix(self.bytes as u64);
        Ok(Digest {
            hash: self.state,
            bytes: self.bytes,
        })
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
    postcard::serialize_with_flavor(value, Hasher { state: 1, bytes: 0 }).expect(
        "a game's state must serialise with known lengths, which rules out #[serde(flatten)]",
    )
}
