//! Pictures of the game at the worst spikes, made afterwards by running to them again.

use std::sync::Arc;

use glam::UVec2;
use image::{RgbaImage, imageops};

use super::{Fork, Runner, Viewport};
use crate::capture::Capture;
use crate::engine::{Halt, KnobValues};
use crate::instrument::Cancel;
use crate::render::{Compositor, DebugView, Gpu, GpuError};

const MOST_PICTURES: usize = 3;
const SIZE_PX: UVec2 = UVec2::new(640, 480);

/// Adds a picture of the worst frame of each of the worst kinds of spike. `fork_at` gives a copy
/// of the game at or before a tick, and `gpu` is called only if there is a picture to take.
pub fn add_stills(
    capture: &mut Capture,
    gpu: impl FnOnce() -> Result<Gpu, GpuError>,
    fork_at: impl Fn(u64) -> Option<Fork>,
    cancel: &Cancel,
) -> Result<(), Halt> {
    let mut groups = capture.profile.spikes();
    groups.retain(|group| !group.is_machine());
    let worst = groups
        .iter()
        .take(MOST_PICTURES)
        .map(|group| group.worst_frame);
    let missing = worst.filter(|frame| !capture.pictures.contains_key(frame));
    let mut wanted: Vec<(u64, u64)> = missing
        .filter_map(|frame| Some((capture.profile.frame(frame)?.ticks.as_ref()?.end, frame)))
        .collect();
    if wanted.is_empty() {
        return Ok(());
    }
    wanted.sort_unstable();

    let (mut compositor, mut last) = (Compositor::new(gpu().map_err(refused)?), None::<Runner>);
    for (tick, frame) in wanted {
        let Some(mut fork) = fork_at(tick).filter(|fork| {
            fork.snapshot
                .as_ref()
                .is_none_or(|snapshot| snapshot.tick() <= tick)
        }) else {
            continue;
        };
        fork.snapshot = fork.snapshot.or(last
            .take()
            .map(|runner| Arc::new(runner.simulation.snapshot())));
        let ((image, runner), mut png) = (
            still(fork, tick, SIZE_PX, &mut compositor, cancel)?,
            Vec::new(),
        );
        last = Some(runner);
        image
            .write_with_encoder(image::codecs::png::PngEncoder::new(&mut png))
            .expect("a picture is written to memory");
        capture.pictures.insert(frame, png.into());
    }
    Ok(())
}

/// A picture of a copy of the game after `tick` ticks, and that copy.
pub fn still(
    fork: Fork,
    tick: u64,
    size_px: UVec2,
    compositor: &mut Compositor,
    cancel: &Cancel,
) -> Result<(RgbaImage, Runner), Halt> {
    let fork = Fork {
        ticks: tick..u64::MAX,
        viewport: Viewport {
            size_px,
            ..Viewport::default()
        },
        ..fork
    };
    let mut runner = fork.start(&KnobValues::new(), puffin::now_ns, cancel)?;
    runner.redraw(0.0)?;
    let image = compositor
        .photograph(&runner.picture, DebugView::default())
        .map_err(refused)?;
    // Under `render_scale` the window stretches the picture too.
    Ok((
        imageops::resize(&image, size_px.x, size_px.y, imageops::FilterType::Triangle),
        runner,
    ))
}

fn refused(error: GpuError) -> Halt {
    Halt::Refused(error.to_string())
}
