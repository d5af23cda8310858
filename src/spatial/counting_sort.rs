//! The steps that the broad phases' counting sorts have in common.

/// Turns counts into the offset at which each group starts, and returns the total.
#[inline(always)]
pub(super) fn offsets_from_counts(counts: &mut [u32]) -> usize {
    let mut total = 0;
    for slot in counts {
        let count = *slot;
        *slot = total;
        total += count;
    }
    total as usize
}

/// Calls `visit` with the position and value of each index. They are read eight at a time,
/// because a processor may hold every load back until the stores before it have addresses.
#[inline(always)]
pub(super) fn for_each_index(indices: &[u32], mut visit: impl FnMut(usize, usize)) {
    const GROUP_LEN: usize = 8;

    let (groups, rest) = indices.as_chunks::<GROUP_LEN>();
    for (group, &values) in groups.iter().enumerate() {
        for (offset, value) in values.into_iter().enumerate() {
            visit(group * GROUP_LEN + offset, value as usize);
        }
    }
    for (offset, &value) in rest.iter().enumerate() {
        visit(groups.len() * GROUP_LEN + offset, value as usize);
    }
}
