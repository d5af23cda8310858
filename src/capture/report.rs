//! The summary of a capture: as figures, as sentences and as tables.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Author, Capture, PoolReport};
use crate::format::{bytes, count, limiting_processor, ms};
use crate::knobs::KnobValues;
use crate::optimiser::Score;
use crate::profile::{CounterStats, Distribution, Hotspots, ScopeStats, SpikeGroup, counters};

/// The version of the JSON that a report is printed as.
const FORMAT_VERSION: u32 = 1;
/// The most groups of spikes that get a sentence.
const MAX_SPIKE_SENTENCES: usize = 10;

/// Rows of cells. The first row is the header.
type Table = Vec<Vec<String>>;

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
    #[serde(flatten)]
    pub hotspots: Option<Hotspots>,
}

impl Capture {
    /// Works out the statistics of the capture's frames, scopes and counters, and explains its spikes.
    pub fn report(&self) -> Report {
        let profile = &self.profile;
        let run = self.run.as_ref();
        let outcome = run.map(|run| run.outcome.clone()).unwrap_or_default();
        let frames = if profile.is_unframed {
            None
        } else {
            Some(profile.frames.len())
        };
        let mut notices = self.notices.clone();
        if let Some(hint) = self.frame_hint() {
            notices.push(hint);
        }

        let hotspots = profile.hotspots();
        notices.extend(
            hotspots
                .as_ref()
                .and_then(|hotspots| hotspots.hint)
                .map(String::from),
        );
        let scopes = profile.scope_stats();
        if let Some(damage) = profile.damage() {
            notices.push(format!("{damage}; the scopes' figures leave that part out"));
        }

        Report {
            format: FORMAT_VERSION,
            game: run.map(|run| run.game.clone()),
            seed: run.map(|run| run.seed),
            ticks: run.map(|run| run.outcome.ticks),
            frames,
            state_hash: self.final_hash().map(|hash| format!("{hash:016x}")),
            settings: outcome.settings,
            frame: profile.frame_stats(),
            scopes,
            counters: profile.counter_stats(),
            pools: outcome.pools,
            optimiser: self.score().or(outcome.optimiser),
            interval: profile.interval_stats(),
            spikes: profile.spikes(),
            note: unless_empty(&self.details.note),
            build: unless_empty(&self.details.build),
            machine: unless_empty(&self.details.machine),
            notices,
            hotspots,
        }
    }

    /// The state hash after the run's last tick, if one was taken there.
    fn final_hash(&self) -> Option<u64> {
        let run = self.run.as_ref()?;
        let &(tick, hash) = run.hashes.last()?;
        if tick == run.outcome.ticks {
            Some(hash)
        } else {
            None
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

    /// How well the budget was held in the capture's frames, if each says what the budget was.
    fn score(&self) -> Option<Score> {
        let run = self.run.as_ref()?;
        let names = &self.profile.names;
        let frames = &self.profile.frames;
        if frames.is_empty() {
            return None;
        }

        let mut missed_frames = 0.0;
        let mut quality_sum = 0.0;
        for frame in frames {
            let budget_ms = frame.counter_named(names, counters::BUDGET_MS)?;
            if frame.limit_ms(names) > budget_ms {
                missed_frames += 1.0;
            }
            quality_sum += frame.counter_named(names, counters::QUALITY)?;
        }

        // The optimiser decides after a frame, so its move is logged at that frame's last tick.
        let last_ticks: BTreeSet<u64> = frames
            .iter()
            .filter_map(|frame| Some(frame.ticks.as_ref()?.end))
            .collect();
        let ticks_with_moves: BTreeSet<u64> = run
            .log
            .iter()
            .filter(|entry| entry.by == Author::Optimiser && last_ticks.contains(&entry.tick))
            .map(|entry| entry.tick)
            .collect();

        let frame_count = frames.len() as f64;
        Some(Score {
            missed: missed_frames / frame_count,
            quality: quality_sum / frame_count,
            changes: ticks_with_moves.len() as u64,
        })
    }
}

impl Report {
    /// The report's main findings, a sentence for each.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(note) = &self.note {
            sentences.push(format!("Note: {note}"));
        }
        if let Some(sentence) = self.run_sentence() {
            sentences.push(sentence);
        }
        if let (Some(build), Some(machine)) = (&self.build, &self.machine) {
            sentences.push(format!("Recorded with {build}, on {machine}"));
        }
        if let (Some(frames), Some(times)) = (self.frames, &self.frame) {
            sentences.push(format!("{frames} frames, {}", describe_times(times)));
        }
        if let Some(sentence) = self.limit_sentence() {
            sentences.push(sentence);
        }
        if let Some(times) = &self.interval {
            sentences.push(format!("Between frames, {}", describe_times(times)));
        }
        if let Some(score) = &self.optimiser {
            sentences.push(score.to_string());
        }
        if let Some(hotspots) = &self.hotspots {
            sentences.push(hotspots.sentence());
        }
        for group in self.spikes.iter().take(MAX_SPIKE_SENTENCES) {
            sentences.push(format!("Spike: {}", group.sentence));
        }
        sentences
    }

    /// Names the game, seed and length of the run, if the capture has one.
    fn run_sentence(&self) -> Option<String> {
        let game = self.game.as_ref()?;
        let seed = self.seed?;
        let ticks = self.ticks?;
        let run = format!("{game}, seed {seed}, {ticks} ticks");
        match &self.state_hash {
            Some(hash) => Some(format!("{run}, state hash {hash}")),
            None => Some(run),
        }
    }

    /// Says whether the CPU or the GPU limits the frame rate, if the GPU was timed.
    fn limit_sentence(&self) -> Option<String> {
        let gpu_ms = self.counters.get(counters::GPU_MS)?.mean;
        let limit = limiting_processor(self.frame?.mean_ms, gpu_ms);
        Some(format!(
            "The GPU takes {} ms a frame, so the {limit} limits the frame rate",
            ms(gpu_ms)
        ))
    }

    /// The tables of scopes, counters, pools and samples, as rows of cells. The first row of each
    /// is its header.
    pub(crate) fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.scope_table(), self.counter_table(), self.pool_table()];
        if let Some(hotspots) = &self.hotspots {
            tables.extend([hotspots.function_table(), hotspots.line_table()]);
        }
        tables
    }

    fn scope_table(&self) -> Table {
        let mut table = table_with_header(&[
            "scope", "calls", "total ms", "self ms", "mean", "p50", "p95", "p99", "max",
        ]);
        for scope in &self.scopes {
            table.push(vec![
                scope.name.clone(),
                scope.count.to_string(),
                ms(scope.total_ms),
                ms(scope.self_ms),
                ms(scope.call.mean_ms),
                ms(scope.call.p50_ms),
                ms(scope.call.p95_ms),
                ms(scope.call.p99_ms),
                ms(scope.call.max_ms),
            ]);
        }
        table
    }

    fn counter_table(&self) -> Table {
        let mut table = table_with_header(&["counter", "mean", "max", "last"]);
        for (name, stats) in &self.counters {
            table.push(vec![
                name.clone(),
                count(stats.mean),
                count(stats.max),
                count(stats.last),
            ]);
        }
        table
    }

    fn pool_table(&self) -> Table {
        let mut table = table_with_header(&[
            "pool",
            "live",
            "capacity",
            "high water",
            "found full",
            "memory",
        ]);
        for PoolReport { name, stats } in &self.pools {
            table.push(vec![
                name.clone(),
                stats.live.to_string(),
                stats.capacity.to_string(),
                stats.high_water.to_string(),
                stats.exhausted.to_string(),
                bytes(stats.bytes),
            ]);
        }
        table
    }
}

fn table_with_header(titles: &[&str]) -> Table {
    let header = titles.iter().map(|&title| title.into()).collect();
    vec![header]
}

fn unless_empty(text: &str) -> Option<String> {
    if text.is_empty() {
        None
    } else {
        Some(text.into())
    }
}

/// A distribution of times, as the end of a sentence.
fn describe_times(times: &Distribution) -> String {
    format!(
        "in ms: mean {}, p50 {}, p95 {}, p99 {}, max {}; 1% low (mean of the slowest 1%) {}",
        ms(times.mean_ms),
        ms(times.p50_ms),
        ms(times.p95_ms),
        ms(times.p99_ms),
        ms(times.max_ms),
        ms(times.low_1pct_ms),
    )
}
