//! Pictures of the game at the worst spikes, made afterwards by running to them again.

use std::sync::Arc;

use glam::UVec2;
use image::codecs::png::PngEncoder;
use image::{RgbaImage, imageops};

use super::{Fork, Runner, Viewport};
use crate::capture::Capture;
use crate::engine::Halt;
use crate::instrument::Cancel;
use crate::knobs::KnobValues;
use crate::render::{Compositor, DebugView, Gpu, GpuError};

const MAX_PICTURES: usize = 3;
const SIZE_PX: UVec2 = UVec2::new(640, 480);

/// A frame to take a picture of. These sort by tick.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpikeFrame {
    /// How many ticks had run when the frame was drawn.
    tick: u64,
    frame: u64,
}

/// Adds a picture of the worst frame of each of the worst kinds of spike. `fork_at` gives a copy
/// of the game at or before a tick, and `gpu` is called only if there is a picture to take.
pub(crate) fn add_stills(
    capture: &mut Capture,
    gpu: impl FnOnce() -> Result<Gpu, GpuError>,
    fork_at: impl Fn(u64) -> Option<Fork>,
    cancel: &Cancel,
) -> Result<(), Halt> {
    let spikes = spikes_without_pictures(capture);
    if spikes.is_empty() {
        return Ok(());
    }

    let mut compositor = Compositor::new(gpu().map_err(refused)?);
    let mut previous_runner: Option<Runner> = None;
    for SpikeFrame { tick, frame } in spikes {
        let Some(mut fork) = fork_at(tick) else {
            continue;
        };
        // History may have let go of everything before this tick.
        if let Some(snapshot) = &fork.snapshot
            && snapshot.tick() > tick
        {
            continue;
        }
        // Going on from the previous picture saves running from the start again.
        if let Some(runner) = previous_runner.take()
            && fork.snapshot.is_none()
        {
            fork.snapshot = Some(Arc::new(runner.simulation.snapshot()));
        }

        let (image, runner) = picture_at(fork, tick, SIZE_PX, &mut compositor, cancel)?;
        previous_runner = Some(runner);
        capture.pictures.insert(frame, encode_png(&image).into());
    }
    Ok(())
}

/// The worst frames of the game's worst kinds of spike that have no picture yet, in order of tick.
fn spikes_without_pictures(capture: &Capture) -> Vec<SpikeFrame> {
    let mut groups = capture.profile.spikes();
    groups.retain(|group| !group.is_machine());

    let mut spikes = Vec::new();
    for group in groups.iter().take(MAX_PICTURES) {
        if !capture.pictures.contains_key(&group.worst_frame)
            && let Some(frame) = capture.profile.frame(group.worst_frame)
            && let Some(ticks) = &frame.ticks
        {
            spikes.push(SpikeFrame {
                tick: ticks.end,
                frame: group.worst_frame,
            });
        }
    }
    spikes.sort_unstable();
    spikes
}

pub(crate) fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut png = Vec::new();
    image
        .write_with_encoder(PngEncoder::new(&mut png))
        .expect("a picture is written to memory");
    png
}

/// A picture of a copy of the game after `tick` ticks, and that copy.
pub(crate) fn picture_at(
    fork: Fork,
    tick: u64,
    size_px: UVec2,
    compositor: &mut Compositor,
    cancel: &Cancel,
) -> Result<(RgbaImage, Runner), Halt> {
    // Starting a fork runs it to the first of its ticks.
    let fork = Fork {
        ticks: tick..u64::MAX,
        viewport: Viewport {
            size_px,
            ..Viewport::default()
        },
        ..fork
    };
    let no_changes = KnobValues::new();
    let mut runner = fork.start(&no_changes, puffin::now_ns, cancel)?;
    let no_lag = 0.0;
    runner.redraw(no_lag)?;

    let image = compositor
        .photograph(&runner.picture, DebugView::default())
        .map_err(refused)?;
    // `render_scale` may have shrunk the image. It is stretched back, as in the window.
    let image = imageops::resize(&image, size_px.x, size_px.y, imageops::FilterType::Triangle);
    Ok((image, runner))
}

fn refused(error: GpuError) -> Halt {
    Halt::Refused(error.to_string())
}
