//! Colours, as four bytes.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A colour as red, green, blue and alpha, in sRGB with premultiplied alpha.
#[repr(C, align(4))]
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xFFFFFF);
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// The colour with its opacity multiplied by `opacity`, from 0 to 1.
    #[inline]
    #[must_use]
    pub fn faded(self, opacity: f32) -> Self {
        const TWO_TO_THE_23: f32 = 8_388_608.0;
        const EVERY_OTHER_BYTE: u32 = 0x00FF_00FF;

        // Adding 2^23 leaves the nearest whole number in the low bits. A cast would branch, and
        // would not vectorise.
        let in_256ths = (opacity.max(0.0) * 256.0).min(256.0);
        let scale = (in_256ths + TWO_TO_THE_23).to_bits() & 0x1FF;

        // One multiplication scales two channels, with a clear byte above each to overflow into.
        let scale_two = |bits: u32| (((bits & EVERY_OTHER_BYTE) * scale) >> 8) & EVERY_OTHER_BYTE;
        let bits: u32 = bytemuck::cast(self);
        bytemuck::cast(scale_two(bits) | (scale_two(bits >> 8) << 8))
    }

    /// The colour `share` of the way to `other`.
    #[must_use]
    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|channel| {
            let from = f32::from(self.0[channel]);
            let to = f32::from(other.0[channel]);
            (from + (to - from) * share).round() as u8
        }))
    }
}
