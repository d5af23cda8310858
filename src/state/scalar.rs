//! The value of one field, in a form that is quick to compare.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::walk::{Leaf, Shape, Step, Visitor};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// An empty option.
    Nothing,
    Flag(bool),
    Whole(i128),
    Single(f32),
    Double(f64),
    /// A text, or the name of an enum's variant.
    Text(Cow<'static, str>),
    /// A struct, a list or a map.
    Compound,
    /// The path leads nowhere in this value, though it may in another of its type.
    Absent,
    /// The path can lead nowhere in a value of this type.
    NoSuchField,
}

impl Scalar {
    #[inline]
    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Single(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    /// How two values are ordered, if they are. A NaN equals another, so that it can be asked for.
    #[inline(always)]
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(b)),
            // The 0.1 that was typed is to equal the 0.1 that the game holds.
            (Self::Single(a), b) => compare_numbers((*a).into(), (b.number()? as f32).into()),
            (a, Self::Single(b)) => compare_numbers((a.number()? as f32).into(), (*b).into()),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::Flag(a), Self::Flag(b)) => Some(a.cmp(b)),
            (Self::Nothing, Self::Nothing) => Some(Ordering::Equal),
            (a, b) => compare_numbers(a.number()?, b.number()?),
        }
    }

    /// An order for sorting, in which NaN comes after the numbers, and what is absent comes last.
    pub(crate) fn sort_order(&self, other: &Self) -> Ordering {
        let rank = |scalar: &Self| match scalar {
            Self::Single(_) | Self::Double(_) if scalar.number().is_some_and(f64::is_nan) => 1,
            Self::Whole(_) | Self::Single(_) | Self::Double(_) => 0,
            Self::Flag(_) => 2,
            Self::Text(_) => 3,
            Self::Nothing | Self::Compound | Self::Absent | Self::NoSuchField => 4,
        };
        let by_value = || self.compare(other).unwrap_or(Ordering::Equal);
        rank(self).cmp(&rank(other)).then_with(by_value)
    }
}

#[inline]
fn compare_numbers(a: f64, b: f64) -> Option<Ordering> {
    if a.is_nan() && b.is_nan() {
        Some(Ordering::Equal)
    } else {
        a.partial_cmp(&b)
    }
}

/// A scalar that is `Absent` becomes the first value that it is shown.
impl Visitor for Scalar {
    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf<'_>) {
        // With nothing to drop first, the value is written in place, which is twice as fast.
        if !matches!(self, Self::Absent) {
            return;
        }
        *self = match leaf {
            Leaf::Nothing => Self::Nothing,
            Leaf::Flag(flag) => Self::Flag(flag),
            Leaf::Signed(whole) => Self::Whole(whole),
            Leaf::Unsigned(whole) => match i128::try_from(whole) {
                Ok(whole) => Self::Whole(whole),
                Err(_) => Self::Double(whole as f64),
            },
            Leaf::Single(number) => Self::Single(number),
            Leaf::Double(number) => Self::Double(number),
            Leaf::Text(text) => Self::Text(text.to_owned().into()),
            Leaf::Variant(name) => Self::Text(name.into()),
        };
    }

    #[inline(always)]
    fn open(&mut self, shape: Shape) {
        *self = match shape {
            Shape::Variant(name) => Self::Text(name.into()),
            _ => Self::Compound,
        };
    }

    #[inline(always)]
    fn enter(&mut self, _step: Step<'_>) -> bool {
        false
    }
}
