//! What one tick or one system has changed.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::field::{EntityId, Field};
use crate::engine::{GameKind, Inspect, PoolId, World};
use crate::state::{Path, differences, show_value};

/// So many changes are listed for each pool, and for the rest of the state.
const MOST_LISTED: usize = 60;
/// Outside the pools, lists and maps are read up to this many items in all.
const MOST_STATE_ITEMS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) field: Field,
    pub(crate) name: String,
    /// What happened to it, as in "3 → 2" or "spawned".
    pub(crate) what: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Changes {
    pub(crate) listed: Vec<Change>,
    /// How many more entities and fields have changed.
    pub(crate) unlisted: usize,
}

pub(super) fn pool_names(kind: &GameKind) -> Vec<&'static str> {
    kind.pools.iter().map(|pool| pool.name).collect()
}

/// The state without the fields that are named as a pool, and with its longest lists cut short.
pub(crate) fn rest_of_state(kind: &GameKind, world: &dyn World) -> Value {
    let state = world.json(&Path::default(), &pool_names(kind), MOST_STATE_ITEMS);
    state.unwrap_or_default()
}

impl Changes {
    /// How the state of `new` differs from that of `old`. Cosmetics are left out.
    pub(crate) fn between(kind: &GameKind, old: &mut dyn World, new: &mut dyn World) -> Self {
        let mut changes = Self::default();
        let mut lister = Lister {
            kind,
            changes: &mut changes,
            room: MOST_LISTED,
        };
        lister.add_fields(None, &rest_of_state(kind, old), &rest_of_state(kind, new));
        for pool in kind.pools.iter().filter(|pool| pool.is_state) {
            lister.room = MOST_LISTED;
            lister.add_pool(pool.id, old.pool(pool.id), new.pool(pool.id));
        }
        changes
    }
}

struct Lister<'a> {
    kind: &'a GameKind,
    changes: &'a mut Changes,
    /// How many more changes may be listed.
    room: usize,
}

impl Lister<'_> {
    /// Spawns and despawns come first, since they are rarer than moves.
    fn add_pool(&mut self, pool: PoolId, old: &dyn Inspect, new: &dyn Inspect) {
        for (from, to, what) in [(old, new, "despawned"), (new, old, "spawned")] {
            for row in 0..from.stats().live {
                let handle = from.handle(row);
                if to.row_of(handle).is_none() {
                    self.add(Some(EntityId { pool, handle }), &Path::default(), || {
                        what.into()
                    });
                }
            }
        }
        for row in 0..new.stats().live {
            let handle = new.handle(row);
            let Some(old_row) = old.row_of(handle) else {
                continue;
            };
            if old.row_hash(old_row) == new.row_hash(row) {
                continue;
            }
            if self.room == 0 {
                self.changes.unlisted += 1;
            } else {
                let entity = Some(EntityId { pool, handle });
                self.add_fields(entity, &old.fields(old_row), &new.fields(row));
            }
        }
    }

    fn add_fields(&mut self, entity: Option<EntityId>, old: &Value, new: &Value) {
        differences(&Path::default(), old, new, &mut |path, old, new| {
            self.add(entity, path, || {
                format!("{} → {}", show_value(old), show_value(new))
            });
        });
    }

    fn add(&mut self, entity: Option<EntityId>, path: &Path, what: impl FnOnce() -> String) {
        if self.room == 0 {
            self.changes.unlisted += 1;
            return;
        }
        self.room -= 1;
        let field = Field {
            entity,
            path: path.clone(),
        };
        self.changes.listed.push(Change {
            name: field.name(self.kind),
            field,
            what: what(),
        });
    }
}
