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
pub(crate) struct Pacer {
    /// When the last frame was due, which is not when it began: deadlines do not drift.
    last_due: Duration,
    /// The game time that has passed and has not been run yet.
    debt_ticks: f64,
}

impl Pacer {
    /// Starts, or starts again after a pause, at `now`.
    pub(crate) fn new(now: Duration) -> Self {
        Self {
            last_due: now,
            debt_ticks: STARTING_DEBT_TICKS,
        }
    }

    /// When the next frame is due; at once without a limit.
    pub(crate) fn next_due(&self, fps: Option<f64>) -> Duration {
        match fps {
            Some(fps) => self.last_due + Duration::from_secs_f64(1.0 / fps),
            None => self.last_due,
        }
    }

    /// Begins a frame at `now`. Returns how many ticks to run, and the lag: how many ticks before
    /// the last of them the drawn moment is. `tick_cost` is what a tick took lately.
    pub(crate) fn begin_frame(
        &mut self,
        now: Duration,
        fps: Option<f64>,
        ticks_per_second: f64,
        tick_cost: Duration,
    ) -> (u32, f32) {
        let due = self.next_due(fps);
        let period = due - self.last_due;

        if now > due + STALL {
            // A stall counts as one frame or one tick, whichever is longer.
            let tick_period = Duration::from_secs_f64(ticks_per_second.recip());
            let counted = period.max(tick_period);
            self.last_due = now.saturating_sub(counted);
        }
        let is_behind_schedule = now > due + period.min(STALL);
        let due = if is_behind_schedule { now } else { due };
        let elapsed_ticks = (due - self.last_due).as_secs_f64() * ticks_per_second;
        self.last_due = due;

        self.debt_ticks += elapsed_ticks.min(max_ticks(period, ticks_per_second, tick_cost));
        let ticks = self.debt_ticks as u32;
        self.debt_ticks -= f64::from(ticks);
        let lag = (1.0 - self.debt_ticks) as f32;
        (ticks, lag)
    }
}

/// The most ticks that one frame of length `period` may take on.
fn max_ticks(period: Duration, ticks_per_second: f64, tick_cost: Duration) -> f64 {
    // When ticks take longer than the time that they stand for, more of them only add delay.
    let can_catch_up = tick_cost.as_secs_f64() * ticks_per_second < 1.0;
    if can_catch_up {
        let usual_ticks = period.as_secs_f64() * ticks_per_second;
        usual_ticks + MAX_CATCH_UP_TICKS
    } else {
        let affordable_ticks = period.as_secs_f64() / tick_cost.as_secs_f64();
        affordable_ticks.max(1.0).floor()
    }
}
