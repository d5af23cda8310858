//! A linked program's tables, as the pools and entities that panels know.

use serde_json::{Value, json};

use super::scenes::Scenes;
use crate::capture::PoolReport;
use crate::engine::{Handle, PoolId, PoolStats};
use crate::link::{self, Edit, RowId};
use crate::spatial::Aabb;
use crate::target::view::{EntityState, InspectedEntity, Page, Row};
use crate::target::watch::EntityId;

/// A table cannot lay out more rows than this.
const MAX_ROWS: usize = u32::MAX as usize;
/// The one field of a row that has none of its own, such as a number.
const ONLY_FIELD: &str = "value";

/// A key's low half is shown as the slot and its high half as the generation, as in Bevy and hecs.
fn handle_of(key: usize) -> Handle {
    Handle {
        slot: key as u32,
        generation: (key as u64 >> u32::BITS) as u32,
    }
}

pub(super) fn entity_of(id: RowId) -> EntityId {
    EntityId {
        pool: PoolId::new(id.table),
        handle: handle_of(id.key),
    }
}

pub(super) fn row_of(entity: EntityId) -> RowId {
    let Handle { slot, generation } = entity.handle;
    RowId {
        table: entity.pool.index(),
        key: (u64::from(generation) << u32::BITS | u64::from(slot)) as usize,
    }
}

fn fields_of(json: &str) -> Value {
    match serde_json::from_str(json) {
        Ok(Value::Object(fields)) => Value::Object(fields),
        Ok(other) => json!({ ONLY_FIELD: other }),
        Err(error) => json!({ ONLY_FIELD: format!("cannot be shown: {error}") }),
    }
}

/// The program's latest answer to the watch.
#[derive(Default)]
pub(super) struct Tables(pub link::Inspection);

impl Tables {
    pub(super) fn pools(&self) -> Vec<PoolReport> {
        let report_of = |table: &link::TableSize| PoolReport {
            name: table.name.clone(),
            stats: PoolStats {
                live: table.rows.min(MAX_ROWS),
                ..PoolStats::default()
            },
        };
        self.0.tables.iter().map(report_of).collect()
    }

    pub(super) fn page(&self) -> Option<Page> {
        let page = self.0.page.as_ref()?;
        let row_of = |(key, json): &(usize, String)| Row {
            handle: handle_of(*key),
            fields: fields_of(json),
        };
        Some(Page {
            query: Default::default(),
            pool: PoolId::new(page.table),
            first_row: page.first_row,
            rows: page.rows.iter().map(row_of).collect(),
            slot_map: Vec::new(),
            matches: None,
        })
    }

    pub(super) fn entity(&self, scenes: &Scenes) -> Option<InspectedEntity> {
        let selected = self.0.selected.as_ref()?;
        // A small picture of the past has no camera to place an outline by.
        let bounds = match selected.bounds {
            Some(bounds) if !scenes.shows_past() => scenes.mirrored(bounds),
            _ => Aabb::EMPTY,
        };
        let state = selected.json.as_ref().map(|json| EntityState {
            bounds,
            fields: fields_of(json),
            choices: Vec::new(),
        });
        Some(InspectedEntity {
            id: entity_of(selected.id),
            state,
        })
    }

    /// The edit that gives `value` to the field at `pointer` of the selected row.
    pub(super) fn edit(&self, entity: EntityId, pointer: &str, value: &Value) -> Option<Edit> {
        let selected = self.0.selected.as_ref()?;
        let has_own_fields = selected.json.as_ref()?.starts_with('{');
        let pointer = if has_own_fields {
            pointer
        } else {
            pointer.strip_prefix('/')?.strip_prefix(ONLY_FIELD)?
        };
        Some(Edit {
            row: row_of(entity),
            pointer: pointer.into(),
            json: value.to_string(),
        })
    }
}
