//! Looks through a value for numbers that have gone wrong.

use serde::Serialize;

use super::walk::{Leaf, Visitor, walk};

#[derive(Default)]
struct Finder {
    has_nan: bool,
    has_non_finite: bool,
}

impl Visitor for Finder {
    const NEEDS_KEYS: bool = false;

    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf<'_>) {
        let number = match leaf {
            Leaf::Single(number) => f64::from(number),
            Leaf::Double(number) => number,
            _ => return,
        };
        self.has_nan |= number.is_nan();
        self.has_non_finite |= !number.is_finite();
    }
}

#[inline(always)]
fn look_through(value: &impl Serialize) -> Finder {
    let mut finder = Finder::default();
    walk(value, &mut finder);
    finder
}

#[cfg(feature = "player")]
#[inline(always)]
pub(super) fn has_nan(value: &impl Serialize) -> bool {
    look_through(value).has_nan
}

/// Whether any number in `value` is NaN or infinite.
pub(crate) fn has_non_finite(value: &impl Serialize) -> bool {
    look_through(value).has_non_finite
}
