//! The questions that have been put to the game's past, and their answers.

use serde_json::Value;

use crate::debug::{Field, FieldHistory, Found, Search};
use crate::experiment::Job;
use crate::state::{Path, as_number, leaves_of};

/// A field is plotted as at most this many lines, one for each number in it.
const MOST_LINES_A_FIELD: usize = 4;

#[derive(Default)]
pub(in crate::ui) struct Debugger {
    /// The search that is running.
    pub(in crate::ui) search: Option<Job<Search>>,
    /// How the last search ended, or why the game has paused.
    pub(in crate::ui) answer: Option<Result<Search, String>>,
    /// The first NaN or broken invariant, which nobody asked for.
    pub(in crate::ui) fault: Option<Found>,
    /// The fields whose history is on show. The writes of the last are listed.
    pub(in crate::ui) followed: Vec<FollowedField>,
}

impl Debugger {
    pub(in crate::ui) fn is_busy(&self) -> bool {
        self.search.is_some() || self.followed.iter().any(|field| !field.job.is_finished())
    }
}

pub(in crate::ui) struct FollowedField {
    pub(in crate::ui) field: Field,
    pub(in crate::ui) job: Job<PlottedHistory>,
}

pub(in crate::ui) struct PlottedHistory {
    pub(in crate::ui) history: FieldHistory,
    /// A name for each number in the field, with its value by tick.
    pub(in crate::ui) lines: Vec<(String, Vec<[f64; 2]>)>,
}

impl PlottedHistory {
    /// An entity's life has only its spawn and despawn as writes, so where it went is plotted.
    pub(in crate::ui) fn of_path(history: FieldHistory) -> Self {
        let mut lines = Vec::new();
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let mut points = Vec::new();
            for &(tick, position) in &history.positions {
                points.push([tick as f64, position[axis].into()]);
            }
            lines.push((name.to_owned(), points));
        }
        Self { history, lines }
    }
}

impl From<FieldHistory> for PlottedHistory {
    fn from(history: FieldHistory) -> Self {
        let mut lines = Vec::new();
        let last_value = history
            .writes
            .iter()
            .rev()
            .find_map(|write| write.value.as_ref());
        let is_plottable = |leaf: &Value| height_of(leaf).is_some();
        if let Some(value) = last_value {
            for leaf in leaves_of(value, MOST_LINES_A_FIELD, is_plottable) {
                let name = format!("{}.{leaf}", history.name)
                    .trim_end_matches('.')
                    .into();
                lines.push((name, steps_of(&history, &leaf)));
            }
        }
        Self { history, lines }
    }
}

fn height_of(value: &Value) -> Option<f64> {
    as_number(value).or(value.as_bool().map(f64::from))
}

/// A line that holds each value until the next write. It leaves out what is not a finite number.
fn steps_of(history: &FieldHistory, leaf: &Path) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for (index, write) in history.writes.iter().enumerate() {
        let height = write
            .value
            .as_ref()
            .and_then(|value| height_of(leaf.find_in(value)?));
        let Some(height) = height.filter(|height| height.is_finite()) else {
            continue;
        };
        let next = history.writes.get(index + 1);
        let until_tick = next.map_or(*history.ticks.end(), |next| next.place.tick);
        points.push([write.place.tick as f64, height]);
        points.push([until_tick as f64, height]);
    }
    points
}
