//! Buffers that are reused from search to search.

/// Room for `len` items and half as many again, so that a steady load stops allocating.
pub(crate) fn reserve_with_headroom<T>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        buffer.reserve_exact(len + len / 2 + 64 - buffer.len());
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
