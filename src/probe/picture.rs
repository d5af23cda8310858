//! A picture that a program hands over.

use glam::UVec2;

use crate::link::Pixels;

const BYTES_PER_PIXEL: usize = 4;
/// A picture is shrunk until no side is longer than this, whatever size is asked for.
const MAX_SENT_SIDE_PX: u32 = 2048;

/// What the player saw, for [`Probe::picture`](super::Probe::picture).
///
/// ```
/// use framelab::probe::Picture;
///
/// // As OpenGL reads it back, from a camera that shows 80 by 60 units with y pointing up.
/// let pixels = vec![0; 800 * 600 * 4];
/// let picture = Picture::rgba([800, 600], pixels)
///     .bottom_row_first()
///     .showing([-40.0, 30.0, 40.0, -30.0]);
/// ```
pub struct Picture {
    size_px: UVec2,
    bytes: Vec<u8>,
    /// Where red, green and blue are among a pixel's bytes.
    channels: [usize; 3],
    is_bottom_row_first: bool,
    edges: [f32; 4],
}

impl Picture {
    /// A picture of `[width, height]` pixels of four bytes each, row by row from the top. A pixel
    /// is one unit of the world, unless [`showing`](Self::showing) says otherwise.
    pub fn rgba(size_px: [u32; 2], bytes: Vec<u8>) -> Self {
        let [width, height] = size_px;
        Self {
            size_px: size_px.into(),
            bytes,
            channels: [0, 1, 2],
            is_bottom_row_first: false,
            edges: [0.0, 0.0, width as f32, height as f32],
        }
    }

    /// As [`rgba`](Self::rgba), with blue first.
    pub fn bgra(size_px: [u32; 2], bytes: Vec<u8>) -> Self {
        Self {
            channels: [2, 1, 0],
            ..Self::rgba(size_px, bytes)
        }
    }

    /// Says that the rows go from the bottom up.
    #[must_use]
    pub fn bottom_row_first(mut self) -> Self {
        self.is_bottom_row_first = true;
        self
    }

    /// Gives the camera, as the world's coordinates at the picture's `[left, top, right, bottom]`.
    #[must_use]
    pub fn showing(mut self, edges: [f32; 4]) -> Self {
        self.edges = edges;
        self
    }

    /// Says what is wrong with the picture, if anything.
    pub(super) fn check(&self) -> Result<(), String> {
        let UVec2 {
            x: width,
            y: height,
        } = self.size_px;
        let expected_bytes = u128::from(width) * u128::from(height) * BYTES_PER_PIXEL as u128;
        if expected_bytes == 0 || expected_bytes != self.bytes.len() as u128 {
            return Err(format!(
                "a picture of {width} by {height} has {} bytes, and not four for each pixel",
                self.bytes.len()
            ));
        }
        Ok(())
    }

    /// The picture, shrunk by a whole factor as long as it still fills `wanted_px` one way.
    pub(super) fn shrunk(&self, wanted_px: UVec2) -> Pixels {
        let to_fit = (self.size_px / wanted_px.max(UVec2::ONE)).max_element();
        let to_limit = self.size_px.max_element().div_ceil(MAX_SENT_SIDE_PX);
        let factor = to_fit.max(to_limit).min(self.size_px.min_element()).max(1);
        let size_px = self.size_px / factor;

        let factor = factor as usize;
        let mut rgb = Vec::with_capacity(size_px.x as usize * size_px.y as usize * 3);
        let mut sums = vec![[0_usize; 3]; size_px.x as usize];
        for row in 0..size_px.y as usize {
            sums.fill([0; 3]);
            for source_row in row * factor..(row + 1) * factor {
                self.add_row(source_row, factor, &mut sums);
            }
            let means = sums
                .as_flattened()
                .iter()
                .map(|sum| sum / (factor * factor));
            rgb.extend(means.map(|mean| mean as u8));
        }
        Pixels {
            size_px,
            rgb,
            edges: self.edges,
        }
    }

    /// Adds each run of `factor` pixels in one row, counted from the top, to one of `sums`.
    fn add_row(&self, row: usize, factor: usize, sums: &mut [[usize; 3]]) {
        let stored_row = if self.is_bottom_row_first {
            self.size_px.y as usize - 1 - row
        } else {
            row
        };
        let row_bytes = self.size_px.x as usize * BYTES_PER_PIXEL;
        let bytes = &self.bytes[stored_row * row_bytes..][..row_bytes];
        let (pixels, _) = bytes.as_chunks::<BYTES_PER_PIXEL>();
        for (sum, run) in sums.iter_mut().zip(pixels.chunks_exact(factor)) {
            for pixel in run {
                for (total, &channel) in sum.iter_mut().zip(&self.channels) {
                    *total += usize::from(pixel[channel]);
                }
            }
        }
    }
}
