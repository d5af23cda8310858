use indexmap::IndexMap;
use serde::Serialize;

use super::{Capture, PoolReport};
use crate::engine::Settings;
use crate::optimiser::Score;
use crate::profile::{CounterStats, Distribution, ScopeStats};

/// The figures of a capture, as `--json` prints them. What it does not hold is absent.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/commands.md describes the fields")]
pub struct Report {
    pub format: u32,
    pub game: Option<String>,
    pub seed: Option<u64>,
    pub ticks: Option<u64>,
    pub frames: Option<usize>,
    pub state_hash: Option<String>,
    pub settings: Settings,
    pub frame: Option<Distribution>,
    pub scopes: Vec<ScopeStats>,
    pub counters: IndexMap<String, CounterStats>,
    pub pools: Vec<PoolReport>,
    pub optimiser: Option<Score>,
}

impl Capture {
    /// Its figures.
    pub fn report(&self) -> Report {
        let (profile, run) = (&self.profile, self.run.as_ref());
        let outcome = run.map(|run| run.outcome.clone()).unwrap_or_default();
        let last_hash = run.and_then(|run| run.hashes.last()).filter(|(tick, _)| *tick == outcome.ticks);
        Report {
            format: 1,
            game: run.map(|run| run.game.clone()),
            seed: run.map(|run| run.seed),
            ticks: run.map(|_| outcome.ticks),
            frames: (!profile.is_unframed).then_some(profile.frames.len()),
            state_hash: last_hash.map(|(_, hash)| format!("{hash:016x}")),
            settings: outcome.settings,
            frame: profile.frame_stats(),
            scopes: profile.scope_stats(),
            counters: profile.counter_stats(),
            pools: outcome.pools,
            optimiser: outcome.optimiser,
        }
    }
}
