//! Renders one moment under two sets of settings, and measures how the pictures differ.

use image::{Rgba, RgbaImage, imageops};

use super::Allowance;
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::render::{Compositor, DebugView, Gpu};
use crate::session::Fork;

/// Long enough for particles under another cap to show it.
const SETTLING_TICKS: u64 = 45;
/// The picture of the difference is brightened this many times.
const DIFFERENCE_GAIN: u8 = 4;

/// Pictures of one moment under two sets of settings, and how they differ.
pub(crate) struct Pictures {
    /// A's picture, B's, and their difference, brightened four times.
    pub images: [RgbaImage; 3],
    /// The share of pixels that differ by more than [`VISIBLE`](Self::VISIBLE).
    pub differing: f64,
    /// The mean difference of a channel, out of 255.
    pub mean_difference: f64,
}

impl Pictures {
    /// The least difference in a channel, out of 255, that is counted as one.
    pub(crate) const VISIBLE: u8 = 32;

    /// Renders both sides a moment after the fork's first tick.
    pub(crate) fn take(
        fork: &Fork,
        a: &KnobValues,
        b: &KnobValues,
        gpu: Gpu,
        allowance: &Allowance,
    ) -> Result<Self, Halt> {
        let timer = allowance.begin();
        let mut compositor = Compositor::new(gpu);
        let mut render = |settings| {
            let mut runner = fork.start(settings, timer.clock, &timer.stop)?;
            runner.skip_to((fork.ticks.start + SETTLING_TICKS).min(fork.ticks.end))?;
            runner.redraw(0.0)?;
            compositor
                .photograph(&runner.picture, DebugView::default())
                .map_err(|error| Halt::Refused(error.to_string()))
        };
        Ok(Self::between(render(a)?, render(b)?))
    }

    /// Compares two images; the smaller is stretched, as the window stretches it.
    pub(crate) fn between(a: RgbaImage, b: RgbaImage) -> Self {
        let (width, height) = a.dimensions().max(b.dimensions());
        let a = stretched(a, width, height);
        let b = stretched(b, width, height);

        let mut difference = RgbaImage::new(width, height);
        let mut differing_pixels = 0.0;
        let mut total_difference = 0.0;
        for (x, y, pixel) in difference.enumerate_pixels_mut() {
            let gaps = [0, 1, 2].map(|channel| a[(x, y)][channel].abs_diff(b[(x, y)][channel]));
            if gaps.iter().any(|&gap| gap > Self::VISIBLE) {
                differing_pixels += 1.0;
            }
            total_difference += gaps.map(f64::from).iter().sum::<f64>() / 3.0;

            let [red, green, blue] = gaps.map(|gap| gap.saturating_mul(DIFFERENCE_GAIN));
            *pixel = Rgba([red, green, blue, 255]);
        }

        let pixels = f64::from(width * height);
        Self {
            images: [a, b, difference],
            differing: differing_pixels / pixels,
            mean_difference: total_difference / pixels,
        }
    }

    /// How the pictures differ, in a sentence.
    pub(crate) fn sentence(&self) -> String {
        format!(
            "{:.2}% of the pixels differ visibly; the mean difference is {:.2} of 255.",
            self.differing * 100.0,
            self.mean_difference
        )
    }

    /// The three images in a row.
    pub(crate) fn side_by_side(&self) -> RgbaImage {
        let (width, height) = self.images[0].dimensions();
        RgbaImage::from_fn(width * 3, height, |x, y| {
            self.images[(x / width) as usize][(x % width, y)]
        })
    }
}

fn stretched(image: RgbaImage, width: u32, height: u32) -> RgbaImage {
    if image.dimensions() == (width, height) {
        image
    } else {
        imageops::resize(&image, width, height, imageops::FilterType::Triangle)
    }
}
