//! The calls of many frames, in rows that can be drawn at any zoom in a time that does not grow
//! with their number.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::instrument::Cancel;
use crate::profile::{Name, Profile, Visit, counters};

/// The finest level merges calls that lie within this time.
const FINEST_NS: i64 = 64;
/// A coarser level is kept only if it has no more than this share of the blocks of the last.
const WORTH_KEEPING_SHARE: f64 = 0.6;
/// A row with no more blocks than this needs no coarser level.
const FEW_BLOCKS: usize = 128;

/// One call, or several short ones that lie close together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub start_ns: i64,
    pub end_ns: i64,
    /// The scope of the longest of the calls.
    pub name: Name,
    pub calls: u32,
}

impl Block {
    fn of(start_ns: i64, duration_ns: i64, name: Name) -> Self {
        Self {
            start_ns,
            end_ns: start_ns.saturating_add(duration_ns),
            name,
            calls: 1,
        }
    }

    pub(super) fn duration_ns(&self) -> i64 {
        self.end_ns - self.start_ns
    }
}

/// The calls at one depth of one thread.
#[derive(Default)]
pub(super) struct Row {
    /// The time within which each level merges calls, and its blocks in order. The first has every call.
    levels: Vec<(i64, Vec<Block>)>,
}

impl Row {
    pub(super) fn of(mut calls: Vec<Block>) -> Self {
        calls.sort_by_key(|call| call.start_ns);
        calls.shrink_to_fit();
        let mut levels = vec![(0, calls)];
        let mut within_ns = FINEST_NS;
        while let Some((_, finer)) = levels.last()
            && finer.len() > FEW_BLOCKS
            && within_ns < i64::MAX / 2
        {
            let coarser = merged(finer, within_ns);
            if coarser.len() as f64 <= finer.len() as f64 * WORTH_KEEPING_SHARE {
                levels.push((within_ns, coarser));
            }
            within_ns *= 2;
        }
        Self { levels }
    }

    /// The blocks that lie in `times_ns`, with none merged over more than `within_ns`.
    pub(super) fn blocks(&self, times_ns: &Range<i64>, within_ns: i64) -> &[Block] {
        let Some((_, blocks)) = self
            .levels
            .iter()
            .rfind(|(level_ns, _)| *level_ns <= within_ns)
        else {
            return &[];
        };
        let first = blocks.partition_point(|block| block.start_ns <= times_ns.start);
        let end = blocks.partition_point(|block| block.start_ns < times_ns.end);
        &blocks[first.saturating_sub(1)..end.max(first)]
    }
}

/// Merges each run of blocks that together last no longer than `within_ns`.
fn merged(blocks: &[Block], within_ns: i64) -> Vec<Block> {
    let mut merged: Vec<Block> = Vec::new();
    let mut longest_ns = 0;
    for block in blocks {
        match merged.last_mut() {
            Some(last) if block.end_ns.max(last.end_ns) - last.start_ns <= within_ns => {
                if block.duration_ns() > longest_ns {
                    longest_ns = block.duration_ns();
                    last.name = block.name;
                }
                last.end_ns = last.end_ns.max(block.end_ns);
                last.calls = last.calls.saturating_add(block.calls);
            }
            _ => {
                longest_ns = block.duration_ns();
                merged.push(*block);
            }
        }
    }
    merged.shrink_to_fit();
    merged
}

/// What an index is made of.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Order {
    pub all_frames: Range<u64>,
    /// The frames whose calls are wanted.
    pub detailed_frames: Range<u64>,
    pub counters: Vec<String>,
}

pub(super) struct CounterTrack {
    pub name: String,
    /// Each time and value, in order.
    pub points: Vec<(i64, f64)>,
    /// The values at the track's bottom and top.
    pub values: Range<f64>,
}

#[derive(Default)]
pub(super) struct Index {
    pub order: Order,
    pub profile: Profile,
    pub times_ns: Range<i64>,
    pub frames: Row,
    pub gpu: Option<Row>,
    /// Each thread's rows, the outermost first.
    pub threads: Vec<(Name, Vec<Row>)>,
    pub counters: Vec<CounterTrack>,
    /// Each marker's time and text, in order.
    pub markers: Vec<(i64, String)>,
}

impl Index {
    pub(super) fn of(profile: Profile, order: Order, cancel: &Cancel) -> Self {
        let mut frames = Vec::new();
        let mut gpu = Vec::new();
        let mut markers = Vec::new();
        let gpu_counter = profile.names.find(counters::GPU_MS);
        for frame in &profile.frames {
            let work = Block::of(frame.start_ns, frame.work_ns, Name::default());
            frames.push(work);
            // Only its length is measured. It is drawn from where the frame's work ends.
            if let Some(gpu_ms) = gpu_counter.and_then(|name| frame.counter(name)) {
                gpu.push(Block::of(
                    work.end_ns,
                    (gpu_ms.max(0.0) * 1e6) as i64,
                    Name::default(),
                ));
            }
            markers.extend(
                frame
                    .markers
                    .iter()
                    .map(|marker| (marker.time_ns, marker.text().into())),
            );
        }
        markers.sort_by_key(|(time_ns, _)| *time_ns);
        let start_ns = frames.iter().map(|frame| frame.start_ns).min().unwrap_or(0);
        let end_ns = frames.iter().map(|frame| frame.end_ns).max().unwrap_or(0);

        Self {
            times_ns: start_ns..end_ns,
            frames: Row::of(frames),
            gpu: (!gpu.is_empty()).then(|| Row::of(gpu)),
            threads: thread_rows(&profile.slice(order.detailed_frames.clone()), cancel),
            counters: order
                .counters
                .iter()
                .filter_map(|name| counter_track(&profile, name))
                .collect(),
            markers,
            order,
            profile,
        }
    }
}

fn thread_rows(profile: &Profile, cancel: &Cancel) -> Vec<(Name, Vec<Row>)> {
    #[derive(Default)]
    struct Calls {
        open: usize,
        by_depth: Vec<Vec<Block>>,
    }

    let mut threads = IndexMap::<Name, Calls, FxBuildHasher>::default();
    let walked = profile.walk(|visit| {
        match visit {
            Visit::Frame(_) if cancel.is_raised() => return Err(()),
            Visit::Frame(_) => {}
            Visit::Open(span, _) => {
                let calls = threads.entry(span.thread).or_default();
                if calls.by_depth.len() == calls.open {
                    calls.by_depth.push(Vec::new());
                }
                calls.by_depth[calls.open].push(Block::of(
                    span.start_ns,
                    span.duration_ns,
                    span.name,
                ));
                calls.open += 1;
            }
            Visit::Close(span) => threads[&span.thread].open -= 1,
        }
        Ok(())
    });
    if walked.is_err() {
        return Vec::new();
    }

    let main = profile
        .frames
        .front()
        .and_then(|frame| profile.thread_of(&frame.with_spans()));
    threads.sort_by_key(|&thread, _| (Some(thread) != main, thread));
    let rows_of = |calls: Calls| calls.by_depth.into_iter().map(Row::of).collect();
    threads
        .into_iter()
        .map(|(thread, calls)| (thread, rows_of(calls)))
        .collect()
}

fn counter_track(profile: &Profile, text: &str) -> Option<CounterTrack> {
    let name = profile.names.find(text)?;
    let mut points = Vec::new();
    let mut values = 0.0..0.0;
    for sample in profile.frames.iter().flat_map(|frame| &frame.counters) {
        if sample.name == name && sample.value.is_finite() {
            points.push((sample.time_ns, sample.value));
            values = sample.value.min(values.start)..sample.value.max(values.end);
        }
    }
    points.sort_by_key(|(time_ns, _)| *time_ns);
    Some(CounterTrack {
        name: text.into(),
        points,
        values,
    })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_zoom_has_all_the_calls_in_few_blocks_and_keeps_a_long_call_whole() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
        let mut calls = Vec::new();
        let mut time_ns = 0;
        for position in 0..200_000 {
            let duration_ns = if position == 77_777 {
                50_000_000
            } else {
                rng.random_range(0..3000)
            };
            calls.push(Block::of(time_ns, duration_ns, Name(position % 7)));
            time_ns += duration_ns + rng.random_range(0..2000);
        }
        let long_call = calls[77_777];
        let row = Row::of(calls.clone());

        let all = row.blocks(&(0..time_ns), time_ns / 250);
        assert_eq!(all.iter().map(|block| block.calls).sum::<u32>(), 200_000);
        assert!(all.contains(&long_call));
        for length_ns in [10_000, 1_000_000, 100_000_000, time_ns] {
            let start_ns = rng.random_range(0..=time_ns - length_ns);
            let blocks = row.blocks(&(start_ns..start_ns + length_ns), length_ns / 250);
            assert!(blocks.len() < 1500, "{}", blocks.len());
            let is_in_view =
                |call: &&Block| call.end_ns > start_ns && call.start_ns < start_ns + length_ns;
            let shown: u32 = blocks.iter().map(|block| block.calls).sum();
            assert!(shown as usize >= calls.iter().filter(is_in_view).count());
        }
    }
}
