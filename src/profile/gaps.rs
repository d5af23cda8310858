//! Frames that a capture lacks. puffin_http drops some when its reader is slow, and puffin_viewer
//! saves only the latest and the slowest.

use super::Profile;

/// How many of the latest frames puffin's viewer keeps, unless it is told otherwise.
const VIEWER_LATEST_FRAMES: usize = 1000;
/// How many of the slowest frames puffin's viewer keeps, unless it is told otherwise.
const VIEWER_SLOWEST_FRAMES: usize = 256;
/// Fewer frames than this could all be slow by chance.
const MIN_SLOW_FRAMES: usize = 4;
/// Frames are scattered if they are fewer than one in this many of those that ran.
const SCATTERED_ONE_IN: u64 = 2;
/// Frames are slow on the whole if more than this many are above the usual time for each that is below.
const SLOWER_PER_FASTER: usize = 4;

impl Profile {
    /// Sets apart the frames that were kept only for being slow, and says what is missing, if anything is.
    pub(crate) fn account_for_gaps(&mut self) -> Option<String> {
        let Some(slow_count) = self.count_kept_for_slowness() else {
            return self.describe_gaps();
        };
        self.first_typical = self.frames[slow_count].index;
        Some(format!(
            "it holds only the last {} frames and the {slow_count} slowest of {}, as puffin_viewer saves them; \
             means and percentiles are of the last ones, and counts, totals, maxima and spikes of all that it holds",
            self.frames.len() - slow_count,
            self.range().end,
        ))
    }

    /// Says how many frames are missing between the profile's first and its last, if any are.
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

    /// How many frames at the start are there only because they were the slowest.
    fn count_kept_for_slowness(&self) -> Option<usize> {
        let frame_count = self.frames.len();

        let before_latest = frame_count.saturating_sub(VIEWER_LATEST_FRAMES);
        let fits_viewer_defaults = before_latest <= VIEWER_SLOWEST_FRAMES
            && self.follows_gap(before_latest)
            && self.are_first_slow(before_latest);
        if fits_viewer_defaults {
            return Some(before_latest);
        }

        let mut possible_counts = MIN_SLOW_FRAMES..frame_count.min(VIEWER_SLOWEST_FRAMES + 1);
        possible_counts.rfind(|&count| {
            self.follows_gap(count) && self.are_first_scattered(count) && self.are_first_slow(count)
        })
    }

    /// Whether frames are missing just before the one at `position`.
    fn follows_gap(&self, position: usize) -> bool {
        position > 0 && self.frames[position].index > self.frames[position - 1].index + 1
    }

    /// Whether the first `count` frames are a small part of those that ran until then, and the rest are not.
    fn are_first_scattered(&self, count: usize) -> bool {
        let split_index = self.frames[count].index;
        let ran_before = split_index - self.range().start;
        let ran_after = self.range().end - split_index;
        let kept_before = count as u64;
        let kept_after = (self.frames.len() - count) as u64;
        ran_before > SCATTERED_ONE_IN * kept_before && ran_after < SCATTERED_ONE_IN * kept_after
    }

    /// Whether the first `count` frames are, on the whole, slower than most of the rest.
    fn are_first_slow(&self, count: usize) -> bool {
        let mut later_ns: Vec<i64> = self
            .frames
            .range(count..)
            .map(|frame| frame.work_ns)
            .collect();
        later_ns.sort_unstable();
        let usual_ns = later_ns[later_ns.len() / 2];

        let first_ns = self.frames.range(..count).map(|frame| frame.work_ns);
        let slower = first_ns.clone().filter(|&ns| ns > usual_ns).count();
        let faster = first_ns.filter(|&ns| ns < usual_ns).count();
        slower > SLOWER_PER_FASTER * faster
    }
}
