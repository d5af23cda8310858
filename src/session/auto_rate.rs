//! What `target_fps = "auto"` stands for.

const RATES: [f64; 3] = [60.0, 45.0, 30.0];
const FRAMES_PER_LOOK: u32 = 90;
/// A rate is sustained if no more than this share of its frames would be late.
const TOLERATED: f64 = 0.1;
/// A higher rate must fit this share of its budget, so that a borderline load settles.
const HEADROOM: f64 = 0.8;
/// A window that cannot keep up shows that only by trying, so it is not tried again soon.
const LOOKS_AFTER_SLOW_WINDOW: u32 = 15;

/// Picks 60, 45 or 30 frames a second from what the machine sustains.
#[derive(Clone, Debug, Default)]
pub struct AutoRate {
    rung: usize,
    frames: u32,
    /// For each rate, the frames that would have been late.
    late: [u32; 3],
    presented_late: u32,
    looks_to_wait: u32,
}

impl AutoRate {
    /// The rate now.
    pub fn fps(&self) -> f64 {
        RATES[self.rung]
    }

    /// Takes in a frame: what a second of the game's ticks would cost at its pace, what its
    /// picture cost, and the time since the last presented one.
    pub fn observe(&mut self, ticking_ms_a_second: f64, picture_ms: f64, interval_ms: Option<f64>) {
        for (rung, rate) in RATES.into_iter().enumerate() {
            let allowed_ms = if rung < self.rung {
                1000.0 * HEADROOM
            } else {
                1000.0
            };
            self.late[rung] += u32::from(ticking_ms_a_second + picture_ms * rate > allowed_ms);
        }
        self.presented_late += u32::from(interval_ms.is_some_and(|ms| ms * self.fps() > 1300.0));
        self.frames += 1;
        if self.frames == FRAMES_PER_LOOK {
            let is_sustained =
                |late: &u32| f64::from(*late) <= f64::from(FRAMES_PER_LOOK) * TOLERATED;
            let is_window_slow = self.presented_late > FRAMES_PER_LOOK / 4;
            let highest = self.rung * usize::from(is_window_slow || self.looks_to_wait > 0)
                + usize::from(is_window_slow);
            let rung = self
                .late
                .iter()
                .position(is_sustained)
                .unwrap_or(usize::MAX)
                .max(highest)
                .min(RATES.len() - 1);
            let looks_to_wait = if is_window_slow {
                LOOKS_AFTER_SLOW_WINDOW
            } else {
                self.looks_to_wait.saturating_sub(1)
            };
            *self = Self {
                rung,
                looks_to_wait,
                ..Self::default()
            };
        }
    }
}
