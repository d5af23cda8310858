use postcard::ser_flavors::Flavor;
use serde::Serialize;

/// Hashes the fields that postcard would write, without writing them.
struct Hasher {
    state: u64,
    bytes: usize,
}

impl Hasher {
    /// Every step is a bijection of the state, so one changed field always changes the hash.
    #[inline(always)]
    fn mix(&mut self, word: u64) {
        self.state = (self.state ^ word)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29);
    }
}

impl Flavor for Hasher {
    type Output = (u64, usize);

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, data: &[u8]) -> postcard::Result<()> {
        self.bytes += data.len();
        let (words, tail) = data.as_chunks::<8>();
        words
            .iter()
            .for_each(|word| self.mix(u64::from_le_bytes(*word)));
        self.mix(match *tail {
            [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])) | 1 << 32,
            _ => tail
                .iter()
                .rev()
                .fold(1, |word, &byte| word << 8 | u64::from(byte)),
        });
        Ok(())
    }

    fn finalize(mut self) -> postcard::Result<Self::Output> {
        self.mix(self.bytes as u64);
        Ok((self.state, self.bytes))
    }
}

/// The hash of a value, and how many bytes went into it.
pub(crate) fn hash_of(value: &impl Serialize) -> (u64, usize) {
    postcard::serialize_with_flavor(value, Hasher { state: 1, bytes: 0 }).expect(
        "a game's state must serialise with known lengths, which rules out #[serde(flatten)]",
    )
}
