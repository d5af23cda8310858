//! The choice of frame rate when `target_fps` is `"auto"`.

/// The frame rates to choose from, fastest first.
const RATES_FPS: [f64; 3] = [60.0, 45.0, 30.0];
const MS_PER_SECOND: f64 = 1000.0;
/// The rate is chosen again after this many frames.
const FRAMES_PER_DECISION: u32 = 90;
/// A rate is sustained if no more than this share of its frames would be late.
const MAX_LATE_SHARE: f64 = 0.1;
/// A higher rate must fit this share of its budget, so that a borderline load settles.
const HEADROOM: f64 = 0.8;
/// A frame is presented late if it comes more than this many periods after the one before.
const LATE_PRESENT_PERIODS: f64 = 1.3;
/// The window is slow if it presents more frames than this late between two decisions.
const MAX_PRESENTED_LATE: u32 = FRAMES_PER_DECISION / 4;
/// A window that cannot keep up shows that only by trying, so it is not tried again soon.
const DECISIONS_AFTER_SLOW_WINDOW: u32 = 15;

/// Picks 60, 45 or 30 frames a second from what the machine sustains.
#[derive(Clone, Debug, Default)]
pub(crate) struct AutoRate {
    /// The position of the current rate in `RATES_FPS`.
    rate_index: usize,
    /// The frames observed since the last decision.
    frames: u32,
    /// For each rate, how many of those frames would have been late.
    late_frames: [u32; RATES_FPS.len()],
    /// How many of those frames the window presented late.
    presented_late: u32,
    /// How many decisions must pass before the rate may rise.
    decisions_to_wait: u32,
}

impl AutoRate {
    /// The current rate, in frames a second.
    pub(crate) fn fps(&self) -> f64 {
        RATES_FPS[self.rate_index]
    }

    /// Takes in a frame: what a second of the game's ticks would cost at its pace, what its
    /// picture cost, and the time since the last presented one.
    pub(crate) fn observe(
        &mut self,
        ticking_ms_a_second: f64,
        picture_ms: f64,
        interval_ms: Option<f64>,
    ) {
        for (index, fps) in RATES_FPS.into_iter().enumerate() {
            let is_higher_rate = index < self.rate_index;
            let allowed_ms = if is_higher_rate {
                MS_PER_SECOND * HEADROOM
            } else {
                MS_PER_SECOND
            };
            let needed_ms = ticking_ms_a_second + picture_ms * fps;
            if needed_ms > allowed_ms {
                self.late_frames[index] += 1;
            }
        }

        if let Some(interval_ms) = interval_ms
            && interval_ms * self.fps() > MS_PER_SECOND * LATE_PRESENT_PERIODS
        {
            self.presented_late += 1;
        }

        self.frames += 1;
        if self.frames == FRAMES_PER_DECISION {
            self.decide();
        }
    }

    /// Moves to the fastest rate that both the game and the window sustain, and counts afresh.
    fn decide(&mut self) {
        let slowest = RATES_FPS.len() - 1;
        let max_late_frames = f64::from(FRAMES_PER_DECISION) * MAX_LATE_SHARE;
        let fastest_sustained = self
            .late_frames
            .iter()
            .position(|&late| f64::from(late) <= max_late_frames)
            .unwrap_or(slowest);

        let is_window_slow = self.presented_late > MAX_PRESENTED_LATE;
        let fastest_allowed = if is_window_slow {
            self.rate_index + 1
        } else if self.decisions_to_wait > 0 {
            self.rate_index
        } else {
            0
        };
        let decisions_to_wait = if is_window_slow {
            DECISIONS_AFTER_SLOW_WINDOW
        } else {
            self.decisions_to_wait.saturating_sub(1)
        };

        *self = Self {
            rate_index: fastest_sustained.max(fastest_allowed).min(slowest),
            decisions_to_wait,
            ..Self::default()
        };
    }
}
