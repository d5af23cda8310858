//! What a pool needs of the storage for its entities.

/// How a pool keeps its entities: packed, in rows that count from 0.
pub trait Rows<T>: Default {
    /// Calls `read` with the entity in `row`, which a layout may have to put together first.
    fn read<R>(&self, row: usize, read: impl FnOnce(&T) -> R) -> R;
    /// Replaces the entity in `row`.
    fn write(&mut self, row: usize, entity: T);
    /// Adds a row at the end. The pool has made room for it.
    fn push(&mut self, entity: T);
    /// Removes `row`, and moves the last entity into its place.
    fn swap_remove(&mut self, row: usize);
    /// Grows or shrinks the allocation to this many rows, but keeps every entity.
    fn set_capacity(&mut self, rows: usize);
    /// The memory held, spare capacity included.
    fn bytes(&self) -> usize;
}

impl<T> Rows<T> for Vec<T> {
    #[inline]
    fn read<R>(&self, row: usize, read: impl FnOnce(&T) -> R) -> R {
        read(&self[row])
    }

    fn write(&mut self, row: usize, entity: T) {
        self[row] = entity;
    }

    #[inline]
    fn push(&mut self, entity: T) {
        Vec::push(self, entity);
    }

    #[inline]
    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn set_capacity(&mut self, rows: usize) {
        self.shrink_to(rows);
        self.reserve_exact(rows.saturating_sub(self.len()));
    }

    fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}
