use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// sRGB with premultiplied alpha.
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
        // Adding 2^23 leaves the nearest whole number in the low bits. A cast would branch, and would not vectorise.
        let scale = ((opacity.max(0.0) * 256.0).min(256.0) + 8_388_608.0).to_bits() & 0x1FF;
        let bits: u32 = bytemuck::cast(self);
        let pair = |bits: u32| ((bits & 0x00FF_00FF) * scale) >> 8 & 0x00FF_00FF;
        bytemuck::cast(pair(bits) | pair(bits >> 8) << 8)
    }

    /// The colour `share` of the way to `other`.
    #[must_use]
    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|channel| {
            let (from, to) = (f32::from(self.0[channel]), f32::from(other.0[channel]));
            (from + (to - from) * share).round() as u8
        }))
    }
}
