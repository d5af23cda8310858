//! The whole session at a glance, for the time bar: its costs, spikes and markers.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::alerts::Alerts;
use super::target::TargetState;
use crate::profile::{Cause, Frame, Profile};
use crate::target::Capability;

/// While frames arrive, the overview is worked out anew this often.
const REFRESH_PERIOD: Duration = Duration::from_millis(250);
const MOST_COLUMNS: u64 = 400;
/// The tallest column is as high as this share of the columns, times the next.
const USUAL_SHARE: f64 = 0.9;
const ROOM_ABOVE_USUAL: f64 = 2.0;

/// A stretch of the session. Its moments are ticks in a game that can be rewound, and otherwise
/// the indices of frames.
#[derive(Clone, Default)]
pub(in crate::ui) struct Column {
    pub(in crate::ui) moments: Range<u64>,
    pub(in crate::ui) slowest_ms: f64,
    /// The frame of the largest spike that is the game's own, and the time that it lost.
    pub(in crate::ui) spike: Option<(u64, f64)>,
    /// The text of its last marker.
    pub(in crate::ui) marker: Option<String>,
}

#[derive(Default)]
pub(in crate::ui) struct Overview {
    pub(in crate::ui) columns: Vec<Column>,
    /// The time at the top of the bar.
    pub(in crate::ui) top_ms: f64,
    /// The frames and the number of spikes that the columns were made from, and when.
    made_from: (Range<u64>, usize),
    made: Option<Instant>,
}

/// The moments that `frame` covers, or `None` if the game has gone another way since.
pub(in crate::ui) fn moments_of(frame: &Frame, target: &TargetState) -> Option<Range<u64>> {
    if target.can(Capability::Rewind) {
        frame.ticks.clone()
    } else {
        Some(frame.index..frame.index + 1)
    }
}

/// All the moments that the user can go to.
pub(in crate::ui) fn all_moments(frames: &Range<u64>, target: &TargetState) -> Range<u64> {
    if target.can(Capability::Rewind) {
        target.status.progress.reach.clone()
    } else {
        frames.clone()
    }
}

impl Overview {
    pub(super) fn follow(&mut self, profile: &Profile, alerts: &Alerts, target: &TargetState) {
        let source = (profile.range(), alerts.spike_frames().count());
        let is_recent = self
            .made
            .is_some_and(|made| made.elapsed() < REFRESH_PERIOD);
        let is_changing = target.is_moving() || alerts.is_searching;
        if source == self.made_from || (is_recent && is_changing) {
            return;
        }
        self.made_from = source;
        self.made = Some(Instant::now());
        self.columns = columns_of(profile, alerts, target);

        let mut heights_ms: Vec<f64> = self
            .columns
            .iter()
            .map(|column| column.slowest_ms)
            .collect();
        heights_ms.retain(|&height_ms| height_ms > 0.0);
        heights_ms.sort_by(f64::total_cmp);
        let usual_ms = heights_ms.get((heights_ms.len() as f64 * USUAL_SHARE) as usize);
        self.top_ms = usual_ms.unwrap_or(&1.0) * ROOM_ABOVE_USUAL;
    }
}

fn columns_of(profile: &Profile, alerts: &Alerts, target: &TargetState) -> Vec<Column> {
    let all = all_moments(&profile.range(), target);
    // With a power of two, the columns keep their edges while the session grows.
    let width = (all.end - all.start)
        .div_ceil(MOST_COLUMNS)
        .next_power_of_two();
    let first = all.start / width;
    let mut columns = Vec::new();
    for number in first..all.end.div_ceil(width) {
        columns.push(Column {
            moments: number * width..(number + 1) * width,
            ..Column::default()
        });
    }
    let position_of = |frame: &Frame| {
        let position = (moments_of(frame, target)?.start / width).checked_sub(first)?;
        Some(position as usize)
    };

    for frame in &profile.frames {
        if let Some(position) = position_of(frame)
            && let Some(column) = columns.get_mut(position)
        {
            column.slowest_ms = column.slowest_ms.max(frame.work_ms());
            if let Some(marker) = frame.markers.last() {
                column.marker = Some(marker.text().into());
            }
        }
    }
    for spike in alerts.spikes.spikes() {
        if spike.cause != Cause::Machine
            && let Some(frame) = profile.frame(spike.frame)
            && let Some(position) = position_of(frame)
            && let Some(column) = columns.get_mut(position)
            && column
                .spike
                .is_none_or(|(_, lost_ms)| lost_ms < spike.excess_ms())
        {
            column.spike = Some((spike.frame, spike.excess_ms()));
        }
    }
    columns
}
