//! A limit on decompression, so that a small file cannot ask for all the memory.

use bytesize::ByteSize;

/// Real captures unpack to under 50 times their size.
const MAX_RATIO: u64 = 100;
const MIN_LIMIT_BYTES: u64 = 64 << 20;
const MAX_LIMIT_BYTES: u64 = 4 << 30;

/// How much a file's compressed parts may unpack to in all.
pub(crate) struct UnpackLimit {
    pub left_bytes: u64,
    limit_bytes: u64,
}

impl UnpackLimit {
    /// The limit for a file of this size.
    pub(crate) fn for_size(packed_bytes: usize) -> Self {
        let limit_bytes = (packed_bytes as u64 * MAX_RATIO).clamp(MIN_LIMIT_BYTES, MAX_LIMIT_BYTES);
        Self {
            left_bytes: limit_bytes,
            limit_bytes,
        }
    }

    /// Counts unpacked bytes against the limit, and fails if they pass it.
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let Some(left_bytes) = self.left_bytes.checked_sub(bytes as u64) else {
            let limit = ByteSize(self.limit_bytes);
            return Err(format!(
                "it unpacks to more than {limit}, the limit for a file of its size"
            ));
        };
        self.left_bytes = left_bytes;
        Ok(())
    }
}
