//! The number types that a workload can have.

/// A number that [`Probe::workload`](super::Probe::workload) can return.
pub trait Amount: Copy {
    /// Whether it takes no fractions.
    const IS_WHOLE: bool;

    /// Whether it is neither infinite nor NaN.
    fn is_finite(self) -> bool;

    /// The nearest `f64`.
    fn to_f64(self) -> f64;

    /// The nearest value of this type.
    fn from_f64(number: f64) -> Self;
}

macro_rules! amounts {
    (is_whole: $is_whole:literal, $($number:ty),+) => {$(
        impl Amount for $number {
            const IS_WHOLE: bool = $is_whole;

            fn is_finite(self) -> bool {
                (self as f64).is_finite()
            }

            fn to_f64(self) -> f64 {
                // By way of text, `0.1_f32` stays 0.1.
                self.to_string().parse().unwrap_or_default()
            }

            fn from_f64(number: f64) -> Self {
                number as Self
            }
        }
    )+};
}

amounts!(is_whole: true, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
amounts!(is_whole: false, f32, f64);
