//! The names of the counters that figures and spikes are worked out from.

/// The time that the frame's thread spent on the processor.
pub(crate) const CPU_MS: &str = "cpu_ms";
/// The time in which the frame's thread was ready and not running.
pub(crate) const MACHINE_MS: &str = "machine_ms";
/// The time in which the frame's thread was not running, in a trace that does not say why.
#[cfg(feature = "workbench")]
pub(crate) const OFF_CPU_MS: &str = "off_cpu_ms";
/// How often the system took the processor away from the frame's thread.
pub(crate) const PREEMPTIONS: &str = "preemptions";
/// How often the frame's thread gave the processor up.
pub(crate) const WAITS: &str = "waits";
/// The counters that describe one frame's thread, and mean nothing once frames are cut anew.
#[cfg(feature = "workbench")]
pub(crate) const OF_THREAD: [&str; 5] = [CPU_MS, MACHINE_MS, OFF_CPU_MS, PREEMPTIONS, WAITS];

/// The time that the GPU took over the frame's picture.
#[cfg(feature = "player")]
pub(crate) const GPU_MS: &str = "gpu_ms";
/// The time that the optimiser tries to keep a frame within.
pub(crate) const BUDGET_MS: &str = "budget_ms";
/// The mean worth of the quality levels in use.
pub(crate) const QUALITY: &str = "quality";
/// What the optimiser expects the next frame to cost.
pub(crate) const PREDICTED_MS: &str = "predicted_ms";

/// What the workbench's own work on the game's thread took, which is not charged to the game.
pub(crate) const WORKBENCH_MS: &str = "workbench_ms";
/// What it took a linked program to hand over its picture.
pub(crate) const PICTURE_MS: &str = "picture_ms";
/// The time that all of a linked program's threads spent on the processor.
pub(crate) const PROCESS_CPU_MS: &str = "process_cpu_ms";
/// The id of the experiment's block that a linked program played the frame in.
pub(crate) const TRIAL_BLOCK: &str = "trial_block";
/// It is there while the program has yet to read a knob that the block has changed.
pub(crate) const TRIAL_UNREAD: &str = "trial_unread";

/// The name of the counter that holds the level of a quality knob.
pub(crate) fn level_of(knob: &str) -> String {
    format!("level.{knob}")
}

/// How many objects the game drew.
#[cfg(feature = "player")]
pub(crate) const VISIBLE: &str = "visible";
