//! What is wrong in any game, without being asked for: a NaN, or an invariant that is broken.

use super::changes::pool_names;
use super::field::{EntityId, Field};
use super::found::Hit;
use crate::engine::{GameKind, PoolRows, World};
use crate::state::{Path, Source, as_number, leaves_of};

/// The first NaN of the state. Cosmetics are not looked at.
pub(super) fn first_nan(kind: &GameKind, world: &mut dyn World) -> Option<Hit> {
    // One pass over the whole state settles the usual case.
    world.first_nan()?;

    let mut field = Field::default();
    for declared in kind.pools.iter().filter(|pool| pool.is_state) {
        let pool = world.pool(declared.id);
        if let Some(row) = PoolRows::all(pool).first_nan() {
            field.entity = Some(EntityId::of_row(world, declared.id, row));
            break;
        }
    }
    let whole = Path::default();
    let paths_to_nan = |value: Option<serde_json::Value>| {
        let is_nan = |leaf: &_| as_number(leaf).is_some_and(f64::is_nan);
        leaves_of(&value.unwrap_or_default(), 1, is_nan).pop()
    };
    let path = match field.entity {
        Some(_) => paths_to_nan(field.read(world)),
        None => paths_to_nan(world.json(&whole, &pool_names(kind), usize::MAX))
            .or_else(|| paths_to_nan(world.json(&whole, &[], usize::MAX))),
    };
    field.path = path.unwrap_or_default();
    Some(Hit {
        field,
        invariant: None,
    })
}

pub(super) fn first_broken_invariant(world: &mut dyn World) -> Option<Hit> {
    let (name, culprit) = world.broken_invariant()?;
    let field = Field {
        entity: culprit.map(|(pool, handle)| EntityId { pool, handle }),
        path: Path::default(),
    };
    Some(Hit {
        field,
        invariant: Some(name),
    })
}
