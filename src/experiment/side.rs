//! The two sides of a comparison.

use std::ops::{Index, IndexMut};

/// One side of a comparison. It indexes any array of two that holds A's item and then B's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    A,
    B,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::A, Self::B];

    pub(super) fn other(self) -> Self {
        match self {
            Self::A => Self::B,
            Self::B => Self::A,
        }
    }

    /// Calls `make` for `first` and then for the other side, and returns A's result and B's.
    pub(super) fn make_both<T, E>(
        first: Self,
        mut make: impl FnMut(Self) -> Result<T, E>,
    ) -> Result<[T; 2], E> {
        let earlier = make(first)?;
        let later = make(first.other())?;
        Ok(match first {
            Self::A => [earlier, later],
            Self::B => [later, earlier],
        })
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

/// The sum of one side's values in `pairs`.
pub(super) fn total(pairs: &[[f64; 2]], side: Side) -> f64 {
    pairs.iter().map(|pair| pair[side]).sum()
}
