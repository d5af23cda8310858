use super::Allowance;
use crate::engine::{Halt, Settings};
use crate::session::Fork;

/// A multiple of the usual periods of systems.
const CHUNK_FRAMES: usize = 12;
const MAX_FRAMES: usize = 20 * CHUNK_FRAMES;

/// A quick look at the frame cost under `settings`, with no interval: the median of the means
/// of a few frames. It aims to take `usual_s`, and gives `None` if not even one frame fits the
/// allowance or the game refuses the load.
pub(super) fn measure_ms(
    fork: &Fork,
    settings: &Settings,
    usual_s: f64,
    allowance: &Allowance,
) -> Result<Option<f64>, Halt> {
    let (timer, mut frames_ms) = (allowance.begin(), Vec::new());
    let outcome = fork.start(settings, timer.clock, &timer.stop).and_then(|mut runner| {
        while frames_ms.len() <= MAX_FRAMES
            && timer.remaining_s() > 0.0
            && runner.simulation.tick() < fork.ticks.end
            && (frames_ms.len() < 2 || timer.elapsed_s() < usual_s)
        {
            frames_ms.push(runner.frame(1, 0.0)?.work_ms());
        }
        Ok(())
    });
    match outcome {
        Err(halt @ Halt::Panicked(_)) => return Err(halt),
        Err(Halt::Refused(_)) => return Ok(None),
        Ok(()) | Err(Halt::Cancelled) => {}
    }
    // The first frame fills buffers and caches.
    let warm = &frames_ms[usize::from(frames_ms.len() > 1)..];
    let chunks = warm.chunks_exact(if warm.len() < CHUNK_FRAMES { 1 } else { CHUNK_FRAMES });
    let mut means_ms: Vec<f64> = chunks.map(|chunk| chunk.iter().sum::<f64>() / chunk.len() as f64).collect();
    means_ms.sort_by(f64::total_cmp);
    Ok(means_ms.get(means_ms.len().saturating_sub(1) / 2).copied())
}
