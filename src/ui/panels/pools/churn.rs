//! Turns each pool's running total of spawns and despawns into a rate.

use crate::capture::PoolReport;

/// The rate is taken over at least this many ticks.
const PERIOD_TICKS: u64 = 30;

#[derive(Default)]
pub(super) struct Churn {
    /// For each pool, the spawns and despawns in a tick of the last period.
    pub(super) per_tick: Vec<f64>,
    /// The tick at which the present period began, and each pool's total then.
    start_tick: u64,
    start_totals: Vec<u64>,
}

impl Churn {
    pub(super) fn update(&mut self, pools: &[PoolReport], tick: u64) {
        let is_other_run = tick < self.start_tick || pools.len() != self.start_totals.len();
        if is_other_run {
            self.per_tick = vec![0.0; pools.len()];
        } else if tick >= self.start_tick + PERIOD_TICKS {
            let ticks = (tick - self.start_tick) as f64;
            for (index, pool) in pools.iter().enumerate() {
                let in_period = pool.stats.churn.saturating_sub(self.start_totals[index]);
                self.per_tick[index] = in_period as f64 / ticks;
            }
        } else {
            return;
        }
        self.start_tick = tick;
        self.start_totals = pools.iter().map(|pool| pool.stats.churn).collect();
    }
}
