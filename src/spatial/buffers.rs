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

/// Calls `visit` with the position and value of each index. They are read eight at a time,
/// because a processor may hold every load back until the stores before it have addresses.
#[inline(always)]
pub(super) fn for_each_index(indices: &[u32], mut visit: impl FnMut(usize, usize)) {
    let (groups, rest) = indices.as_chunks::<8>();
    for (group, &values) in groups.iter().enumerate() {
        for (offset, value) in values.into_iter().enumerate() {
            visit(group * 8 + offset, value as usize);
        }
    }
    for (offset, &value) in rest.iter().enumerate() {
        visit(groups.len() * 8 + offset, value as usize);
    }
}
