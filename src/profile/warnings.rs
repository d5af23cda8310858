//! Warnings about frame rate and memory, each raised once for each episode.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Frame, Profile};
use crate::format::{bytes, ms};

const WARNINGS_KEPT: usize = 200;
/// An episode is over after this many frames without its fault.
const CALM_FRAMES: u32 = 120;

/// The frame rate is judged over this many frames.
const RATE_FRAMES: usize = 30;
/// The frame rate is low if more than this many of those frames came late.
const MAX_LATE_FRAMES: usize = RATE_FRAMES * 2 / 3;
/// A second with a little slack, so that a game paced at the threshold is not under it.
const SECOND_WITH_SLACK_NS: f64 = 1.05e9;

/// Memory is judged by its lowest point in stretches of this many frames, which hides a saw-tooth.
const STRETCH_FRAMES: u32 = 240;
/// A climb is measured over this many stretches.
const CLIMB_STRETCHES: usize = 8;
/// Memory has fallen if a stretch's lowest point is under this share of the last one's.
const FALL_SHARE: f64 = 0.99;
/// A leak into a buffer that doubles climbs in steps, but fewer steps than this are no climb.
const MIN_CLIMB_STEPS: usize = 3;
/// A rise counts as a step if it is larger than [`Thresholds::climb_mb`] divided by this.
const STEPS_PER_THRESHOLD: f64 = 20.0;

/// The limits at which a [`Watchdog`] warns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Thresholds {
    /// Warn when the frame rate is under this.
    pub fps: f64,
    /// Warn when a frame's work takes longer than this.
    pub frame_ms: f64,
    /// Warn when the game holds more memory than this.
    pub memory_mb: f64,
    /// Warn when memory has climbed by more than this, over half a minute and without falling.
    pub climb_mb: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            fps: 30.0,
            frame_ms: 33.0,
            memory_mb: 100.0,
            climb_mb: 1.0,
        }
    }
}

/// Warns about frame rate and memory. It looks at each frame of a growing profile once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watchdog {
    /// The limits at which to warn, which may be changed at any time.
    pub thresholds: Thresholds,
    /// The latest warnings, each with the index of its frame.
    pub warnings: VecDeque<(u64, String)>,
    next_index: u64,
    latest_intervals_ns: VecDeque<i64>,
    low_rate: Episode,
    slow_frame: Episode,
    high_memory: Episode,
    memory_trend: MemoryTrend,
}

impl Watchdog {
    /// Looks at the frames of `profile` that are new since the last call.
    pub(crate) fn update(&mut self, profile: &Profile) {
        let memory_counter = profile.names.find("memory_bytes");
        let new = profile.slice(self.next_index..u64::MAX);
        for frame in &new.frames {
            self.next_index = frame.index + 1;
            let memory_bytes = memory_counter.and_then(|name| frame.counter(name));

            self.check_rate(frame);
            self.check_work(frame);
            self.check_memory(frame, memory_bytes);
            if let Some(memory_bytes) = memory_bytes {
                self.check_climb(frame, memory_bytes);
            }
            keep_last(&mut self.warnings, WARNINGS_KEPT);
        }
    }

    fn check_rate(&mut self, frame: &Frame) {
        if let Some(interval_ns) = frame.interval_ns {
            self.latest_intervals_ns.push_back(interval_ns);
            keep_last(&mut self.latest_intervals_ns, RATE_FRAMES);
        }

        let limit_fps = self.thresholds.fps;
        let late_ns = (SECOND_WITH_SLACK_NS / limit_fps) as i64;
        let late_frames = self
            .latest_intervals_ns
            .iter()
            .filter(|&&ns| ns > late_ns)
            .count();
        if late_frames <= MAX_LATE_FRAMES {
            self.low_rate.note_calm();
        } else if self.low_rate.note_fault() {
            self.warn(
                frame,
                format!("the frame rate is under {limit_fps} a second"),
            );
        }
    }

    fn check_work(&mut self, frame: &Frame) {
        let limit_ms = self.thresholds.frame_ms;
        let is_slow = frame.work_ms() > limit_ms;
        if !is_slow {
            self.slow_frame.note_calm();
        } else if self.slow_frame.note_fault() {
            let took = ms(frame.work_ms());
            self.warn(frame, format!("a frame took {took} ms, over {limit_ms}"));
        }
    }

    fn check_memory(&mut self, frame: &Frame, memory_bytes: Option<f64>) {
        let limit_mb = self.thresholds.memory_mb;
        match memory_bytes {
            Some(held_bytes) if held_bytes > limit_mb * 1e6 => {
                if self.high_memory.note_fault() {
                    let held = bytes(held_bytes as usize);
                    self.warn(frame, format!("the game holds {held}, over {limit_mb} MB"));
                }
            }
            _ => self.high_memory.note_calm(),
        }
    }

    fn check_climb(&mut self, frame: &Frame, memory_bytes: f64) {
        let limit_bytes = self.thresholds.climb_mb * 1e6;
        if let Some(climb_bytes) = self.memory_trend.add(memory_bytes, limit_bytes) {
            let climb = bytes(climb_bytes as usize);
            let frames = STRETCH_FRAMES as usize * (CLIMB_STRETCHES - 1);
            self.warn(
                frame,
                format!("memory is climbing steadily, by {climb} in {frames} frames"),
            );
        }
    }

    fn warn(&mut self, frame: &Frame, text: String) {
        self.warnings.push_back((frame.index, text));
    }
}

/// A run of frames in which one fault keeps coming back.
#[derive(Clone, Debug, Default)]
struct Episode {
    /// How many frames without the fault will end the episode. It is 0 between episodes.
    calm_frames_left: u32,
}

impl Episode {
    /// Notes a frame that has the fault, and returns whether it begins an episode.
    fn note_fault(&mut self) -> bool {
        let is_new = self.calm_frames_left == 0;
        self.calm_frames_left = CALM_FRAMES;
        is_new
    }

    /// Notes a frame that does not have the fault.
    fn note_calm(&mut self) {
        self.calm_frames_left = self.calm_frames_left.saturating_sub(1);
    }
}

/// Follows the lowest point of memory from one stretch of frames to the next.
#[derive(Clone, Debug, Default)]
struct MemoryTrend {
    /// How many frames the unfinished stretch has.
    stretch_frames: u32,
    /// The lowest point of the unfinished stretch.
    stretch_low_bytes: f64,
    /// The lowest points of the latest stretches since memory last fell.
    lows_bytes: VecDeque<f64>,
    is_climb_reported: bool,
}

impl MemoryTrend {
    /// Takes in one frame's memory. Returns the climb in bytes when it first passes `limit_bytes`.
    fn add(&mut self, held_bytes: f64, limit_bytes: f64) -> Option<f64> {
        let low_bytes = self.add_to_stretch(held_bytes)?;

        let last_low = self.lows_bytes.back();
        if last_low.is_some_and(|&last_bytes| low_bytes < last_bytes * FALL_SHARE) {
            self.lows_bytes.clear();
            self.is_climb_reported = false;
        }
        self.lows_bytes.push_back(low_bytes);
        keep_last(&mut self.lows_bytes, CLIMB_STRETCHES);

        let climb_bytes = low_bytes - self.lows_bytes[0];
        let is_climbing = self.lows_bytes.len() == CLIMB_STRETCHES
            && self.count_steps(limit_bytes / STEPS_PER_THRESHOLD) >= MIN_CLIMB_STEPS
            && climb_bytes > limit_bytes;
        if !is_climbing || self.is_climb_reported {
            return None;
        }
        self.is_climb_reported = true;
        Some(climb_bytes)
    }

    /// Adds a frame to the stretch, and returns the stretch's lowest point if that finishes it.
    fn add_to_stretch(&mut self, held_bytes: f64) -> Option<f64> {
        self.stretch_low_bytes = if self.stretch_frames == 0 {
            held_bytes
        } else {
            self.stretch_low_bytes.min(held_bytes)
        };
        self.stretch_frames += 1;
        if self.stretch_frames < STRETCH_FRAMES {
            return None;
        }
        self.stretch_frames = 0;
        Some(self.stretch_low_bytes)
    }

    /// How often the lowest point rose by more than `step_bytes` from one stretch to the next.
    fn count_steps(&self, step_bytes: f64) -> usize {
        let pairs = self.lows_bytes.iter().zip(self.lows_bytes.range(1..));
        pairs.filter(|&(from, to)| to - from > step_bytes).count()
    }
}

/// Drops all but the last `count` items.
fn keep_last<T>(items: &mut VecDeque<T>, count: usize) {
    let surplus = items.len().saturating_sub(count);
    items.drain(..surplus);
}
