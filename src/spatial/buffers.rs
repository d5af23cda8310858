//! Buffers that are reused from search to search.

/// Headroom in proportion is too little for a small buffer, so each gets this many items more.
const EXTRA_ITEMS: usize = 64;

/// Makes room for `len` items and half as many again, so that a steady load stops allocating.
pub(crate) fn reserve_with_headroom<T>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        let capacity = len + len / 2 + EXTRA_ITEMS;
        buffer.reserve_exact(capacity - buffer.len());
    }
}

/// The first `len` items of a buffer that only ever grows. Their values are stale.
pub(super) fn scratch<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        reserve_with_headroom(buffer, len);
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
