//! The user's last change to each knob, and the mean frame cost on either side of it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::knobs::Value;
use crate::profile::Profile;

/// This many frames are averaged on each side of a change.
const FRAMES_AROUND_CHANGE: u64 = 60;
/// The first frames after a change pay for the change itself, and are left out.
const SETTLING_FRAMES: u64 = 2;
/// Changes this close together are one drag of a slider.
const ONE_GESTURE: Duration = Duration::from_millis(600);

pub(in crate::ui) struct KnobChange {
    /// The value that the knob had before.
    pub(in crate::ui) from: Value,
    pub(in crate::ui) before_ms: Option<f64>,
    pub(in crate::ui) after_ms: Option<f64>,
    /// The index of the first frame after the change.
    frame: u64,
    made: Instant,
}

#[derive(Default)]
pub(in crate::ui) struct KnobChanges {
    by_knob: HashMap<String, KnobChange>,
    last_knob: Option<String>,
}

impl KnobChanges {
    pub(in crate::ui) fn of(&self, knob: &str) -> Option<&KnobChange> {
        self.by_knob.get(knob)
    }

    /// How many other knobs were changed at the same moment, and so share the figures of `change`.
    pub(in crate::ui) fn count_beside(&self, change: &KnobChange) -> usize {
        let together = self
            .by_knob
            .values()
            .filter(|other| other.frame == change.frame);
        together.count() - 1
    }

    /// The knob that was changed last, and that change.
    pub(in crate::ui) fn last(&self) -> Option<(&str, &KnobChange)> {
        let knob = self.last_knob.as_deref()?;
        Some((knob, self.of(knob)?))
    }

    /// Notes that a knob goes from `from` to `to` after the last frame of `profile`.
    pub(in crate::ui) fn add(&mut self, knob: &str, from: Value, to: &Value, profile: &Profile) {
        let frame = profile.range().end;
        let mut change = KnobChange {
            from,
            before_ms: None,
            after_ms: None,
            frame,
            made: Instant::now(),
        };
        let mut first_frame = frame.saturating_sub(FRAMES_AROUND_CHANGE);

        match self.last() {
            Some((last_knob, last))
                if last_knob == knob && last.made.elapsed() < ONE_GESTURE && last.from != *to =>
            {
                change.from = last.from.clone();
                change.before_ms = last.before_ms;
            }
            // Knobs that are set together are measured together.
            Some((_, last)) if last.frame == frame => change.before_ms = last.before_ms,
            last => {
                if let Some((_, last)) = last {
                    first_frame = first_frame.max(last.frame + 1);
                }
                change.before_ms = mean_ms(profile, first_frame..frame);
            }
        }
        self.by_knob.insert(knob.into(), change);
        self.last_knob = Some(knob.into());
    }

    /// Forgets a change that the target has refused.
    pub(in crate::ui) fn remove(&mut self, knob: &str) {
        self.by_knob.remove(knob);
    }

    /// Brings the cost after the last change up to date.
    pub(super) fn measure_last(&mut self, profile: &Profile) {
        let Some((_, last)) = self.last() else { return };
        let frame = last.frame;
        let first_frame = frame + SETTLING_FRAMES;
        let after_ms = mean_ms(profile, first_frame..first_frame + FRAMES_AROUND_CHANGE);
        for change in self.by_knob.values_mut() {
            if change.frame == frame {
                change.after_ms = after_ms;
            }
        }
    }
}

/// The mean cost of the frames in `range`, if there are any.
fn mean_ms(profile: &Profile, range: Range<u64>) -> Option<f64> {
    let frames = profile.slice(range).frames;
    if frames.is_empty() {
        return None;
    }
    let total_ms: f64 = frames
        .iter()
        .map(|frame| frame.limit_ms(&profile.names))
        .sum();
    Some(total_ms / frames.len() as f64)
}
