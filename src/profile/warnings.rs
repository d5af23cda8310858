//! Warnings about frame rate and memory, each raised once for each episode.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Frame, Profile};
use crate::format::{bytes, ms};

/// An episode is over after this many frames without its fault.
const CALM_FRAMES: u32 = 120;
/// The frame rate is judged over this many frames.
const RATE_FRAMES: usize = 30;
/// Memory is judged by its lowest point in stretches of this many frames, which hides a saw-tooth.
const STRETCH_FRAMES: u32 = 240;
const STRETCHES: usize = 8;
const WARNINGS_KEPT: usize = 200;

/// When to warn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// Under this frame rate.
    pub fps: f64,
    /// For a frame whose work takes longer.
    pub frame_ms: f64,
    /// When the game holds more.
    pub memory_mb: f64,
    /// When memory has climbed by more, over half a minute and without falling.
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

/// Looks at each frame of a growing profile once.
#[derive(Clone, Debug, Default)]
pub struct Watchdog {
    /// They may be changed at any time.
    pub thresholds: Thresholds,
    /// The latest, each with its frame.
    pub warnings: VecDeque<(u64, String)>,
    next_index: u64,
    /// For rate, frame and memory: the frames until its episode is over.
    episodes: [u32; 3],
    intervals_ns: VecDeque<i64>,
    lows: VecDeque<f64>,
    stretch: (u32, f64),
    is_climbing: bool,
}

impl Watchdog {
    /// Takes in the frames that are new.
    pub fn update(&mut self, profile: &Profile) {
        let memory = profile.names.find("memory_bytes");
        for frame in &profile.slice(self.next_index..u64::MAX).frames {
            self.next_index = frame.index + 1;
            self.observe(frame, memory.and_then(|name| frame.counter(name)));
        }
    }

    fn observe(&mut self, frame: &Frame, memory_bytes: Option<f64>) {
        self.intervals_ns.extend(frame.interval_ns);
        self.intervals_ns
            .drain(..self.intervals_ns.len().saturating_sub(RATE_FRAMES));
        // A little slack, so that a game paced at the threshold is not under it.
        let (limits, slow_ns) = (self.thresholds, (1.05e9 / self.thresholds.fps) as i64);
        let is_slow =
            self.intervals_ns.iter().filter(|&&ns| ns > slow_ns).count() > RATE_FRAMES * 2 / 3;
        let faults = [
            is_slow.then(|| format!("the frame rate is under {} a second", limits.fps)),
            (frame.work_ms() > limits.frame_ms).then(|| {
                format!(
                    "a frame took {} ms, over {}",
                    ms(frame.work_ms()),
                    limits.frame_ms
                )
            }),
            memory_bytes
                .filter(|held| *held > limits.memory_mb * 1e6)
                .map(|held| {
                    format!(
                        "the game holds {}, over {} MB",
                        bytes(held as usize),
                        limits.memory_mb
                    )
                }),
        ];
        for (fault, episode) in faults.into_iter().zip(&mut self.episodes) {
            let is_new = std::mem::replace(
                episode,
                if fault.is_some() {
                    CALM_FRAMES
                } else {
                    episode.saturating_sub(1)
                },
            ) == 0;
            self.warnings
                .extend(fault.filter(|_| is_new).map(|text| (frame.index, text)));
        }
        let climb = memory_bytes.and_then(|held| self.climb(held));
        self.warnings.extend(climb.map(|climb| {
            (
                frame.index,
                format!(
                    "memory is climbing steadily, by {} in {} frames",
                    bytes(climb as usize),
                    STRETCH_FRAMES as usize * (STRETCHES - 1)
                ),
            )
        }));
        self.warnings
            .drain(..self.warnings.len().saturating_sub(WARNINGS_KEPT));
    }

    /// The rise in bytes, at the start of an episode of climbing.
    fn climb(&mut self, held: f64) -> Option<f64> {
        let (frames, low) = &mut self.stretch;
        (*frames, *low) = (*frames + 1, if *frames == 0 { held } else { low.min(held) });
        if *frames < STRETCH_FRAMES {
            return None;
        }
        let low = std::mem::take(&mut self.stretch).1;
        if self.lows.back().is_some_and(|&last| low < last * 0.99) {
            self.lows.clear();
            self.is_climbing = false;
        }
        self.lows.push_back(low);
        self.lows.drain(..self.lows.len().saturating_sub(STRETCHES));
        // A leak into a buffer that doubles climbs in steps; a single step is no climb.
        let (climb, least_step) = (low - self.lows[0], self.thresholds.climb_mb * 1e6 / 20.0);
        let steps = self
            .lows
            .iter()
            .zip(self.lows.range(1..))
            .filter(|(from, to)| *to - *from > least_step)
            .count();
        let is_climbing =
            self.lows.len() == STRETCHES && steps >= 3 && climb > self.thresholds.climb_mb * 1e6;
        (is_climbing && !std::mem::replace(&mut self.is_climbing, true)).then_some(climb)
    }
}
