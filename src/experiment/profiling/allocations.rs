//! Who allocates in a stretch of ticks.

use std::time::Instant;

use serde::Serialize;

use super::repeater::Repeater;
use crate::engine::Halt;
use crate::format::bytes;
use crate::instrument::{Allocated, Cancel};
use crate::sampler::{AllocationSite, AllocationTracer};

/// The table has rows for this many sites.
const ROWS: usize = 20;

/// The allocations of the first ticks of a profile, by the line that makes them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Allocations {
    /// How many ticks were traced, from the profile's first on.
    pub ticks: u64,
    /// False if the last of them made more allocations than could be traced.
    pub is_whole: bool,
    /// The sites, with the one that allocates most often first.
    pub sites: Vec<AllocationSite>,
}

impl Allocations {
    /// Traces the ticks once, for about `seconds` at the most. `None` without a counting allocator.
    pub(super) fn find(
        repeater: &Repeater<'_>,
        seconds: f64,
        cancel: &Cancel,
    ) -> Result<Option<Self>, Halt> {
        if Allocated::so_far().is_none() || cancel.is_raised() {
            return Ok(None);
        }
        let mut runner = repeater.fully_warm_copy(&Cancel::default())?;
        let mut tracer = AllocationTracer::default();
        let mut ticks = 0;
        let mut is_whole = true;
        let mut spent_s = 0.0;
        while ticks < repeater.coverage().ticks_run {
            // Reading the symbols takes a while the first time, which is not counted.
            let start = Instant::now();
            let frame = tracer.trace(runner.session(), || runner.frame(1, 0.0))?;
            spent_s += start.elapsed().as_secs_f64();
            is_whole = tracer.file(&frame, runner.recorder.names());
            ticks += 1;
            if !is_whole || tracer.is_full() || spent_s > seconds || cancel.is_raised() {
                break;
            }
        }
        Ok(Some(Self {
            ticks,
            is_whole,
            sites: tracer.into_sites(),
        }))
    }

    /// Says how many allocations there are, and in how many ticks.
    pub fn sentence(&self) -> String {
        let count: u64 = self.sites.iter().map(|site| site.count).sum();
        let total_bytes: u64 = self.sites.iter().map(|site| site.bytes).sum();
        let ticks = match self.ticks {
            1 => "the first tick".into(),
            ticks => format!("the first {ticks} ticks"),
        };
        let at_least = if self.is_whole { "" } else { "more than " };
        format!(
            "Allocations in {ticks}: {at_least}{count}, of {} in all",
            bytes(total_bytes as usize)
        )
    }

    /// The sites that allocate most often, as rows of cells under a header.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![
            ["allocated by", "in scope", "count", "bytes"]
                .map(String::from)
                .into(),
        ];
        for site in self.sites.iter().take(ROWS) {
            let place = match (&site.file, site.line) {
                (Some(file), Some(line)) => format!("{}, {file}:{line}", site.function),
                _ => site.function.clone(),
            };
            let size = bytes(site.bytes as usize);
            rows.push(vec![
                place,
                site.scope.clone(),
                site.count.to_string(),
                size,
            ]);
        }
        rows
    }
}
