//! The rows of a switchable pool, in any of its three memory layouts.

use bytemuck::Pod;

use super::Rows;
use super::columns::{Column, columns_needed, read_row, write_row};

/// The entities of a switchable pool, with a variant for each [`Storage`](super::Storage).
#[derive(Clone, Debug)]
pub enum Layout<T> {
    #[allow(
        clippy::vec_box,
        reason = "an allocation an entity is the technique on show"
    )]
    Heap(Vec<Box<T>>),
    Pool(Vec<T>),
    Soa {
        /// Whole blocks of columns, enough for the pool's capacity.
        columns: Vec<Column>,
        /// How many rows are live.
        len: usize,
    },
}

impl<T> Default for Layout<T> {
    fn default() -> Self {
        Self::Soa {
            columns: Vec::new(),
            len: 0,
        }
    }
}

impl<T: Pod> Rows<T> for Layout<T> {
    #[inline]
    fn read<R>(&self, row: usize, read: impl FnOnce(&T) -> R) -> R {
        match self {
            Self::Heap(rows) => read(&rows[row]),
            Self::Pool(rows) => read(&rows[row]),
            Self::Soa { columns, .. } => read(&read_row(columns, row)),
        }
    }

    #[inline]
    fn write(&mut self, row: usize, entity: T) {
        match self {
            Self::Heap(rows) => *rows[row] = entity,
            Self::Pool(rows) => rows[row] = entity,
            Self::Soa { columns, .. } => write_row(columns, row, entity),
        }
    }

    #[inline]
    fn push(&mut self, entity: T) {
        match self {
            Self::Heap(rows) => rows.push(Box::new(entity)),
            Self::Pool(rows) => rows.push(entity),
            Self::Soa { columns, len } => {
                let row = *len;
                *len += 1;
                write_row(columns, row, entity);
            }
        }
    }

    #[inline]
    fn swap_remove(&mut self, row: usize) {
        match self {
            Self::Heap(rows) => {
                rows.swap_remove(row);
            }
            Self::Pool(rows) => {
                rows.swap_remove(row);
            }
            Self::Soa { columns, len } => {
                *len -= 1;
                let last: T = read_row(columns, *len);
                write_row(columns, row, last);
            }
        }
    }

    fn set_capacity(&mut self, capacity: usize) {
        match self {
            Self::Heap(rows) => rows.set_capacity(capacity),
            Self::Pool(rows) => rows.set_capacity(capacity),
            Self::Soa { columns, len } => {
                let count = columns_needed::<T>(capacity.max(*len));
                columns.truncate(count);
                columns.set_capacity(count);
                columns.resize(count, Column::ZEROED);
            }
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Heap(rows) => rows.bytes() + rows.len() * size_of::<T>(),
            Self::Pool(rows) => rows.bytes(),
            Self::Soa { columns, .. } => columns.bytes(),
        }
    }
}
