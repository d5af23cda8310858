//! Reads the rows that are on show from the tables that the game passes by.
//!
//! A paused game passes none by, so its last frame keeps many more rows to answer from.

use std::ops::Range;
use std::time::{Duration, Instant};

use glam::Vec2;

use super::Outbox;
use crate::link::{Edit, Inspection, Page, RowId, Selected, TableSize, ToViewer, Watch};
use crate::probe::table::{Row, Table, set_field};
use crate::spatial::Aabb;

const PERIOD: Duration = Duration::from_millis(100);
const MAX_TABLES: usize = 256;
const MAX_PAGE_ROWS: usize = 500;
/// How many rows of each table are kept for a pause, around those on show.
const ROWS_KEPT_FOR_PAUSE: usize = 5000;
const MAX_WAITING_EDITS: usize = 1000;

/// How much is read in the frame in progress.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reading {
    #[default]
    Nothing,
    OnShow,
    ForPause,
}

/// What was last read of one table.
#[derive(Default)]
struct Known {
    name: String,
    row_count: usize,
    is_editable: bool,
    first_row: usize,
    rows: Vec<Row>,
    /// The key that was selected, and its row unless that was gone.
    selected: Option<(usize, Option<Row>)>,
    /// Keys with their bounds: all of them for a pick or a pause, and else only the selected one's.
    places: Vec<(usize, Aabb)>,
}

struct Pick {
    point: Vec2,
    reach: f32,
}

#[derive(Default)]
pub(super) struct Inspector {
    watch: Watch,
    tables: Vec<Known>,
    reading: Reading,
    /// `None` when the next frame is to be read whatever the time.
    last_read: Option<Instant>,
    edits: Vec<Edit>,
    pick: Option<Pick>,
}

impl Inspector {
    /// Whether the calls of this frame have anything to do.
    pub(super) fn is_reading(&self) -> bool {
        self.reading != Reading::Nothing
    }

    pub(super) fn set_watch(&mut self, watch: Watch) {
        if watch.rows != self.watch.rows || watch.selected != self.watch.selected {
            self.last_read = None;
        }
        self.watch = watch;
    }

    pub(super) fn ask_pick(&mut self, point: Vec2, reach: f32) {
        self.pick = Some(Pick { point, reach });
        self.last_read = None;
    }

    /// Keeps an edit for the table's next turn, and shows it in what has been read meanwhile.
    pub(super) fn ask_edit(&mut self, edit: Edit, outbox: &mut Outbox) {
        let Some(known) = self.tables.get_mut(edit.row.table) else {
            return;
        };
        if !known.is_editable {
            outbox.post(ToViewer::Trouble(format!(
                "{} is only shown. To edit it, the program calls `edit` or `edit_all`.",
                known.name
            )));
            return;
        }
        let selected_row = known.selected.as_mut().and_then(|(_, row)| row.as_mut());
        for row in known.rows.iter_mut().chain(selected_row) {
            if row.key == edit.row.key
                && let Ok(mut fields) = serde_json::from_str(&row.json)
                && set_field(&mut fields, &edit.pointer, &edit.json).is_ok()
            {
                row.json = fields.to_string();
            }
        }
        if self.edits.len() < MAX_WAITING_EDITS {
            self.edits.push(edit);
        }
        self.last_read = None;
    }

    /// With `is_last`, the frame is the last before a pause.
    pub(super) fn begin_frame(&mut self, now: Instant, is_last: bool) {
        let is_time = self.last_read.is_none_or(|last| now - last >= PERIOD);
        if is_last {
            self.reading = Reading::ForPause;
        } else if is_time {
            self.reading = Reading::OnShow;
        } else {
            return;
        }
        self.last_read = Some(now);
    }

    pub(super) fn end_frame(&mut self, outbox: &mut Outbox) {
        if self.is_reading() {
            self.reading = Reading::Nothing;
            self.answer(outbox);
        }
    }

    fn position_of(&mut self, name: &str) -> Option<usize> {
        if let Some(position) = self.tables.iter().position(|known| known.name == name) {
            return Some(position);
        }
        if self.tables.len() == MAX_TABLES {
            return None;
        }
        self.tables.push(Known {
            name: name.into(),
            ..Known::default()
        });
        Some(self.tables.len() - 1)
    }

    fn selected_key(&self, table: usize) -> Option<usize> {
        let selected = self.watch.selected.filter(|id| id.table == table)?;
        Some(selected.key)
    }

    fn watched_rows(&self, table: usize) -> Range<usize> {
        match &self.watch.rows {
            Some((watched, rows)) if *watched == table => {
                rows.start..rows.end.min(rows.start.saturating_add(MAX_PAGE_ROWS))
            }
            _ => 0..0,
        }
    }

    /// Makes the edits that wait for a table, and reads it.
    pub(super) fn visit(&mut self, name: &str, table: &mut dyn Table, outbox: &mut Outbox) {
        let Some(position) = self.position_of(name) else {
            return;
        };
        if table.is_editable() {
            self.tables[position].is_editable = true;
            for edit in self.edits.extract_if(.., |edit| edit.row.table == position) {
                if let Err(why) = table.edit(edit.row.key, &edit.pointer, &edit.json) {
                    outbox.post(ToViewer::Trouble(format!("{name} was not changed: {why}")));
                }
            }
        }

        let row_count = table.row_count();
        let mut wanted = self.watched_rows(position);
        if self.reading == Reading::ForPause {
            let start = wanted.start.saturating_sub(ROWS_KEPT_FOR_PAUSE / 2);
            wanted = start..start.saturating_add(ROWS_KEPT_FOR_PAUSE);
        }
        let end = wanted.end.min(row_count);
        let start = wanted.start.min(end);
        let selected = self.selected_key(position);

        let known = &mut self.tables[position];
        known.row_count = row_count;
        known.first_row = start;
        known.rows = table.rows(start..end);
        known.selected = selected.map(|key| (key, table.find(key)));
    }

    /// Notes where a table's rows are in the world.
    pub(super) fn locate(&mut self, name: &str, mut places: impl Iterator<Item = (usize, Aabb)>) {
        let Some(position) = self.position_of(name) else {
            return;
        };
        let wants_all = self.pick.is_some() || self.reading == Reading::ForPause;
        let selected = self.selected_key(position);

        let kept = &mut self.tables[position].places;
        kept.clear();
        if wants_all {
            kept.extend(places);
        } else if let Some(selected) = selected {
            kept.extend(places.find(|(key, _)| *key == selected));
        }
    }

    /// Answers the watch, and any pick, from what has been read.
    pub(super) fn answer(&mut self, outbox: &mut Outbox) {
        if let Some(pick) = self.pick.take() {
            outbox.post(ToViewer::Picked(self.nearest(&pick)));
        }
        if self.tables.is_empty() {
            return;
        }
        let size_of = |known: &Known| TableSize {
            name: known.name.clone(),
            rows: known.row_count,
        };
        outbox.post(ToViewer::Inspection(Inspection {
            tables: self.tables.iter().map(size_of).collect(),
            page: self.page(),
            selected: self.selected(),
        }));
    }

    fn page(&self) -> Option<Page> {
        let (table, _) = self.watch.rows.as_ref()?;
        let known = self.tables.get(*table)?;
        let wanted = self.watched_rows(*table);
        let first_row = wanted.start.max(known.first_row);
        let rows = known
            .rows
            .iter()
            .skip(first_row - known.first_row)
            .take(wanted.end.saturating_sub(first_row));
        Some(Page {
            table: *table,
            first_row,
            rows: rows.map(|row| (row.key, row.json.clone())).collect(),
        })
    }

    fn selected(&self) -> Option<Selected> {
        let id = self.watch.selected?;
        let known = self.tables.get(id.table)?;
        let row = match &known.selected {
            Some((key, row)) if *key == id.key => row.as_ref(),
            _ => Some(known.rows.iter().find(|row| row.key == id.key)?),
        };
        let place = known.places.iter().find(|(key, _)| *key == id.key);
        Some(Selected {
            id,
            json: row.map(|row| row.json.clone()),
            bounds: place.map(|(_, bounds)| *bounds),
        })
    }

    /// The nearest row within reach. Of those that are as near, it is the smallest.
    fn nearest(&self, pick: &Pick) -> Option<RowId> {
        let mut nearest = None;
        let mut best_rank = (pick.reach, f32::INFINITY);
        for (table, known) in self.tables.iter().enumerate() {
            for &(key, bounds) in &known.places {
                let closest = pick.point.max(bounds.min).min(bounds.max);
                let rank = (
                    closest.distance(pick.point),
                    bounds.size().element_product(),
                );
                if bounds.is_valid() && rank < best_rank {
                    best_rank = rank;
                    nearest = Some(RowId { table, key });
                }
            }
        }
        nearest
    }
}
