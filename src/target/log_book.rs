//! The lines that a game has logged, each once however often its tick is played.

use std::collections::BTreeMap;

use crate::notes::LogLine;

/// Beyond this many lines, those of the oldest ticks are dropped.
const MOST_LINES: usize = 200_000;
/// So many lines are shown up to the present tick, and as many after it.
const LINES_EACH_WAY: usize = 200;

#[derive(Default)]
pub(super) struct LogBook {
    by_tick: BTreeMap<u64, Vec<LogLine>>,
    line_count: usize,
}

impl LogBook {
    /// Takes lines that are in order of time, in place of any that their ticks had.
    pub(super) fn add(&mut self, lines: &[LogLine]) {
        for of_tick in lines.chunk_by(|a, b| a.tick == b.tick) {
            let replaced = self.by_tick.insert(of_tick[0].tick, of_tick.to_vec());
            self.line_count += of_tick.len();
            self.line_count -= replaced.map_or(0, |lines| lines.len());
        }
        while self.line_count > MOST_LINES
            && let Some((_, oldest)) = self.by_tick.pop_first()
        {
            self.line_count -= oldest.len();
        }
    }

    /// Drops the lines of a future that will not happen.
    pub(super) fn forget_after(&mut self, tick: u64) {
        for lines in self.by_tick.split_off(&(tick + 1)).values() {
            self.line_count -= lines.len();
        }
    }

    /// The lines nearest to `tick` that hold `wanted` in their text, or whose level or source it is.
    pub(super) fn around(&self, tick: u64, wanted: &str) -> Vec<LogLine> {
        let wanted = wanted.trim();
        let is_wanted = |line: &&LogLine| {
            line.text.contains(wanted) || line.level == wanted || line.source == wanted
        };
        let earlier = self.by_tick.range(..=tick).flat_map(|(_, lines)| lines);
        let later = self.by_tick.range(tick + 1..).flat_map(|(_, lines)| lines);

        let earlier = earlier.rev().filter(is_wanted).take(LINES_EACH_WAY);
        let mut lines: Vec<LogLine> = earlier.cloned().collect();
        lines.reverse();
        lines.extend(later.filter(is_wanted).take(LINES_EACH_WAY).cloned());
        lines
    }
}
