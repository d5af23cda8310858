//! Names one field of a game: of an entity, or of the rest of the state.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::condition::{ConditionError, pool_named};
use super::grammar::parse_path;
use crate::engine::{GameKind, Handle, PoolId, PoolRows, World};
use crate::state::{Path, Source};

/// A field's lists and maps are read up to this many items in all.
const MOST_ITEMS: usize = 10_000;

/// Identifies an entity of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntityId {
    pub(crate) pool: PoolId,
    pub(crate) handle: Handle,
}

impl EntityId {
    pub(super) fn of_row(world: &mut dyn World, pool: PoolId, row: usize) -> Self {
        let handle = world.pool(pool).handle(row);
        Self { pool, handle }
    }
}

/// A field of one entity, or of the state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub(crate) entity: Option<EntityId>,
    /// It is empty for the entity itself.
    pub(crate) path: Path,
}

impl Field {
    /// Whether this is an entity itself, and not one of its fields.
    pub(crate) fn is_whole_entity(&self) -> bool {
        self.entity.is_some() && self.path.is_empty()
    }

    /// The field of the state at a path such as `player.lives`.
    pub fn of_state(path: &str) -> Result<Self, ConditionError> {
        Ok(Self {
            entity: None,
            path: Path::of(parse_path(path).map_err(ConditionError)?),
        })
    }

    /// The field of an entity, at a path that begins with its pool, such as `tanks.health`. The
    /// pool's name alone stands for the entity, whose history is its spawn and its despawn.
    pub fn of_entity(path: &str, handle: Handle, kind: &GameKind) -> Result<Self, ConditionError> {
        let names = parse_path(path).map_err(ConditionError)?;
        let pool = pool_named(kind, &names[0]).map_err(ConditionError)?;
        Ok(Self {
            entity: Some(EntityId { pool, handle }),
            path: Path::of(&names[1..]),
        })
    }

    /// The field's value, unless its entity is gone or the path leads nowhere.
    pub(super) fn read(&self, world: &mut dyn World) -> Option<Value> {
        let Some(entity) = self.entity else {
            return world.json(&self.path, &[], MOST_ITEMS);
        };
        let pool = world.pool(entity.pool);
        let row = pool.row_of(entity.handle)?;
        PoolRows(pool, row..row + 1).json(&self.path, &[], MOST_ITEMS)
    }

    /// The field in words, as in `tanks 3v0 position.x`.
    pub(crate) fn name(&self, kind: &GameKind) -> String {
        match self.entity {
            Some(EntityId { pool, handle }) => {
                let name = format!("{} {handle} {}", kind.pools[pool.index()].name, self.path);
                name.trim_end().into()
            }
            None => self.path.to_string(),
        }
    }

    /// A path as a condition has it.
    pub(super) fn name_in_pool(kind: &GameKind, pool: Option<PoolId>, path: &Path) -> String {
        let path = path.to_string();
        let Some(pool) = pool else {
            return path;
        };
        let needs_dot = !path.is_empty() && !path.starts_with('[');
        let dot = if needs_dot { "." } else { "" };
        format!("{}{dot}{path}", kind.pools[pool.index()].name)
    }
}
