//! Frames that a capture lacks. puffin_http drops some when its reader is slow, and puffin_viewer
//! saves only the latest and the slowest.

use super::Profile;

/// What puffin's viewer keeps unless it is told otherwise.
const VIEWER_LATEST: usize = 1000;
const VIEWER_SLOWEST: usize = 256;
/// Fewer frames than this could all be slow by chance.
const LEAST_SLOW_FRAMES: usize = 4;

impl Profile {
    /// Sets apart the frames that were kept only for being slow, and says what is missing, if anything is.
    pub(crate) fn account_for_gaps(&mut self) -> Option<String> {
        let Some(slow) = self.count_kept_for_slowness() else {
            return self.describe_gaps();
        };
        self.first_typical = self.frames[slow].index;
        Some(format!(
            "it holds only the last {} frames and the {slow} slowest of {}, as puffin_viewer saves them; \
             means and percentiles are of the last ones, and counts, totals, maxima and spikes of all that it holds",
            self.frames.len() - slow,
            self.range().end,
        ))
    }

    /// Says how many frames are missing between its first and its last, if any are.
    pub(crate) fn describe_gaps(&self) -> Option<String> {
        let range = self.range();
        let expected = range.end - range.start;
        let missing = expected - self.frames.len() as u64;
        if missing == 0 {
            return None;
        }
        Some(format!(
            "{missing} of {expected} frames are missing, because they were dropped or had no scopes; \
             the figures are of the rest, and no interval spans a gap"
        ))
    }

    fn follows_gap(&self, position: usize) -> bool {
        position > 0 && self.frames[position].index > self.frames[position - 1].index + 1
    }

    /// How many frames at the start are there only because they were the slowest.
    fn count_kept_for_slowness(&self) -> Option<usize> {
        let count = self.frames.len();
        let before_latest = count.saturating_sub(VIEWER_LATEST);
        if before_latest <= VIEWER_SLOWEST
            && self.follows_gap(before_latest)
            && self.are_slow(before_latest)
        {
            return Some(before_latest);
        }
        let mut possible = (LEAST_SLOW_FRAMES..count.min(VIEWER_SLOWEST + 1)).rev();
        possible
            .find(|&slow| self.follows_gap(slow) && self.is_scattered(slow) && self.are_slow(slow))
    }

    /// Whether the first `count` frames are a small part of those that ran until then, and the rest are not.
    fn is_scattered(&self, count: usize) -> bool {
        let split = self.frames[count].index;
        let later_frames = (self.frames.len() - count) as u64;
        split - self.range().start > 2 * count as u64 && self.range().end - split < 2 * later_frames
    }

    /// Whether the first `count` frames are, on the whole, slower than most of the rest.
    fn are_slow(&self, count: usize) -> bool {
        let mut later_ns: Vec<i64> = self
            .frames
            .range(count..)
            .map(|frame| frame.work_ns)
            .collect();
        later_ns.sort_unstable();
        let usual_ns = later_ns[later_ns.len() / 2];
        let slower = self
            .frames
            .range(..count)
            .filter(|frame| frame.work_ns > usual_ns)
            .count();
        let faster = self
            .frames
            .range(..count)
            .filter(|frame| frame.work_ns < usual_ns)
            .count();
        slower > 4 * faster
    }
}
