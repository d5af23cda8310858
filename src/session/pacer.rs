//! When to draw the next frame, and how many ticks go in it.

use std::time::Duration;

/// Time that a slow frame or a stall may be made up for. The rest is let go, so that
/// catching up cannot spiral.
const MAX_CATCH_UP_TICKS: f64 = 4.0;
/// A frame this late was stalled from outside, and none of that time is made up for.
const STALL: Duration = Duration::from_millis(200);
/// Just under a whole tick, so that at equal rates every frame has one tick and no lag.
const STARTING_DEBT_TICKS: f64 = 0.999;

/// A frame limiter with a fixed game step. Times count from any fixed moment.
#[derive(Clone, Debug)]
pub struct Pacer {
    /// When the last frame was due, which is not when it began: deadlines do not drift.
    last_due: Duration,
    debt_ticks: f64,
}

impl Pacer {
    /// Starts, or starts again after a pause, at `now`.
    pub fn new(now: Duration) -> Self {
        Self {
            last_due: now,
            debt_ticks: STARTING_DEBT_TICKS,
        }
    }

    /// When the next frame is due; at once without a limit.
    pub fn next_due(&self, fps: Option<f64>) -> Duration {
        self.last_due + fps.map_or(Duration::ZERO, |fps| Duration::from_secs_f64(1.0 / fps))
    }

    /// Begins a frame at `now`, and returns its ticks and its lag. `tick_cost` is what a tick
    /// took lately.
    pub fn begin_frame(
        &mut self,
        now: Duration,
        fps: Option<f64>,
        ticks_per_second: f64,
        tick_cost: Duration,
    ) -> (u32, f32) {
        let (due, period) = (self.next_due(fps), self.next_due(fps) - self.last_due);
        if now > due + STALL {
            self.last_due = now
                - period
                    .max(Duration::from_secs_f64(ticks_per_second.recip()))
                    .min(now);
        }
        let due = if now > due + period.min(STALL) {
            now
        } else {
            due
        };
        let elapsed_ticks =
            (due - std::mem::replace(&mut self.last_due, due)).as_secs_f64() * ticks_per_second;
        // When ticks take longer than the time that they stand for, more of them only add delay.
        let can_catch_up = tick_cost.as_secs_f64() * ticks_per_second < 1.0;
        let usual_ticks = period.as_secs_f64() * ticks_per_second;
        let affordable_ticks = (period.as_secs_f64() / tick_cost.as_secs_f64()).max(1.0);
        self.debt_ticks += elapsed_ticks.min(if can_catch_up {
            usual_ticks + MAX_CATCH_UP_TICKS
        } else {
            affordable_ticks.floor()
        });
        let ticks = self.debt_ticks as u32;
        self.debt_ticks -= f64::from(ticks);
        (ticks, (1.0 - self.debt_ticks) as f32)
    }
}
