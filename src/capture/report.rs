use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Author, Capture, PoolReport};
use crate::engine::KnobValues;
use crate::format::{bytes, count, limiting_processor, ms};
use crate::optimiser::Score;
use crate::profile::{CounterStats, Distribution, ScopeStats, SpikeGroup, counters};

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
    pub settings: KnobValues,
    pub frame: Option<Distribution>,
    pub scopes: Vec<ScopeStats>,
    pub counters: IndexMap<String, CounterStats>,
    pub pools: Vec<PoolReport>,
    pub optimiser: Option<Score>,
    pub interval: Option<Distribution>,
    pub spikes: Vec<SpikeGroup>,
    pub note: Option<String>,
    pub build: Option<String>,
    pub machine: Option<String>,
    pub notices: Vec<String>,
}

impl Capture {
    /// Its figures.
    pub fn report(&self) -> Report {
        let (profile, run) = (&self.profile, self.run.as_ref());
        let outcome = run.map(|run| run.outcome.clone()).unwrap_or_default();
        let last_hash = run
            .and_then(|run| run.hashes.last())
            .filter(|(tick, _)| *tick == outcome.ticks);
        let [note, build, machine] = [
            &self.details.note,
            &self.details.build,
            &self.details.machine,
        ]
        .map(|text| (!text.is_empty()).then(|| text.clone()));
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
            optimiser: self.score().or(outcome.optimiser),
            interval: profile.interval_stats(),
            spikes: profile.spikes(),
            note,
            build,
            machine,
            notices: self
                .notices
                .iter()
                .cloned()
                .chain(self.frame_hint())
                .collect(),
        }
    }

    /// For a trace without frames, the scope to cut it at, if one looks right.
    pub(crate) fn frame_hint(&self) -> Option<String> {
        if !self.profile.is_unframed {
            return None;
        }
        let scope = self.profile.likeliest_frame_scope()?;
        Some(format!(
            "it marks no frames; `{scope}` looks like one, so try that as --frame-scope"
        ))
    }

    /// How well the budget was held in its frames, if they say what it was.
    fn score(&self) -> Option<Score> {
        let names = &self.profile.names;
        let run = self.run.as_ref()?;
        let mut missed = 0.0;
        let mut quality = 0.0;
        for frame in &self.profile.frames {
            missed +=
                f64::from(frame.limit_ms(names) > frame.counter_named(names, counters::BUDGET_MS)?);
            quality += frame.counter_named(names, counters::QUALITY)?;
        }
        // The optimiser decides after a frame, so its move is logged at that frame's last tick.
        let frames = self.profile.frames.iter();
        let last_ticks: BTreeSet<u64> = frames
            .filter_map(|frame| Some(frame.ticks.as_ref()?.end))
            .collect();
        let moves = run
            .log
            .iter()
            .filter(|entry| entry.by == Author::Optimiser && last_ticks.contains(&entry.tick));
        let changes = moves
            .map(|entry| entry.tick)
            .collect::<BTreeSet<u64>>()
            .len() as u64;
        let count = self.profile.frames.len() as f64;
        if count == 0.0 {
            None
        } else {
            Some(Score {
                missed: missed / count,
                quality: quality / count,
                changes,
            })
        }
    }
}

impl Report {
    /// The most groups of spikes that are told of in words.
    const MAX_SPIKES: usize = 10;

    /// Its headlines.
    pub fn sentences(&self) -> Vec<String> {
        let spread = |times: Distribution| {
            let [mean, p50, p95, p99, max, low] = [
                times.mean_ms,
                times.p50_ms,
                times.p95_ms,
                times.p99_ms,
                times.max_ms,
                times.low_1pct_ms,
            ]
            .map(ms);
            format!(
                "in ms: mean {mean}, p50 {p50}, p95 {p95}, p99 {p99}, max {max}; 1% low (mean of the slowest 1%) {low}"
            )
        };
        let hash: String = self
            .state_hash
            .iter()
            .map(|hash| format!(", state hash {hash}"))
            .collect();
        let headlines = [
            self.note.as_ref().map(|note| format!("Note: {note}")),
            self.game
                .as_ref()
                .zip(self.seed.zip(self.ticks))
                .map(|(game, (seed, ticks))| format!("{game}, seed {seed}, {ticks} ticks{hash}")),
            self.build
                .as_ref()
                .zip(self.machine.as_ref())
                .map(|(build, machine)| format!("Recorded with {build}, on {machine}")),
            self.frames
                .zip(self.frame)
                .map(|(frames, frame)| format!("{frames} frames, {}", spread(frame))),
            self.limit_sentence(),
            self.interval
                .map(|interval| format!("Between frames, {}", spread(interval))),
            self.optimiser.map(|score| score.to_string()),
        ];
        let spikes = self
            .spikes
            .iter()
            .take(Self::MAX_SPIKES)
            .map(|group| format!("Spike: {}", group.sentence));
        headlines.into_iter().flatten().chain(spikes).collect()
    }

    fn limit_sentence(&self) -> Option<String> {
        let gpu_ms = self.counters.get(counters::GPU_MS)?.mean;
        let limit = limiting_processor(self.frame?.mean_ms, gpu_ms);
        Some(format!(
            "The GPU takes {} ms a frame, so the {limit} limits the frame rate",
            ms(gpu_ms)
        ))
    }

    /// Its scopes, counters and pools, each under a header.
    pub fn tables(&self) -> [Vec<Vec<String>>; 3] {
        fn under(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Vec<Vec<String>> {
            [header.iter().map(|&title| title.into()).collect()]
                .into_iter()
                .chain(rows)
                .collect()
        }
        let scopes = self.scopes.iter().map(
            |ScopeStats {
                 name,
                 count,
                 total_ms,
                 self_ms,
                 call,
             }| {
                let times = [
                    *total_ms,
                    *self_ms,
                    call.mean_ms,
                    call.p50_ms,
                    call.p95_ms,
                    call.p99_ms,
                    call.max_ms,
                ];
                [name.clone(), count.to_string()]
                    .into_iter()
                    .chain(times.map(ms))
                    .collect()
            },
        );
        let counters = self.counters.iter().map(|(name, stats)| {
            vec![
                name.clone(),
                count(stats.mean),
                count(stats.max),
                count(stats.last),
            ]
        });
        let pools = self.pools.iter().map(|PoolReport { name, stats }| {
            let figures = [
                stats.live,
                stats.capacity,
                stats.high_water,
                stats.exhausted as usize,
            ];
            [name.clone()]
                .into_iter()
                .chain(figures.map(|figure| figure.to_string()))
                .chain([bytes(stats.bytes)])
                .collect()
        });
        [
            under(
                &[
                    "scope", "calls", "total ms", "self ms", "mean", "p50", "p95", "p99", "max",
                ],
                scopes,
            ),
            under(&["counter", "mean", "max", "last"], counters),
            under(
                &[
                    "pool",
                    "live",
                    "capacity",
                    "high water",
                    "found full",
                    "memory",
                ],
                pools,
            ),
        ]
    }
}
