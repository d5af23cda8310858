//! The paths that a condition can name, for completing one that is being typed.

use indexmap::IndexSet;

use super::changes::rest_of_state;
use super::field::Field;
use crate::engine::{GameKind, World};
use crate::state::{items_left_out, leaves_of};

/// So many entities of each pool are looked at, since the variants of an enum differ in their fields.
const ROWS_TRIED: usize = 16;
const MOST_OF_A_VALUE: usize = 200;

pub(crate) fn paths_of(kind: &GameKind, world: &mut dyn World) -> Vec<String> {
    let is_field = |leaf: &_| items_left_out(leaf).is_none();
    let mut paths = IndexSet::new();
    for declared in &kind.pools {
        let pool = world.pool(declared.id);
        let live = pool.stats().live;
        for row in (0..live).step_by(live.div_ceil(ROWS_TRIED).max(1)) {
            for leaf in leaves_of(&pool.fields(row), MOST_OF_A_VALUE, is_field) {
                paths.insert(Field::name_in_pool(kind, Some(declared.id), &leaf));
            }
        }
        paths.insert(format!("count({})", declared.name));
    }

    // Each field gets its own share, so that a long list does not crowd out those after it.
    if let Some(fields) = rest_of_state(kind, world).as_object() {
        for (name, value) in fields {
            let alone = serde_json::json!({ name: value });
            let leaves = leaves_of(&alone, MOST_OF_A_VALUE, is_field);
            paths.extend(leaves.iter().map(ToString::to_string));
        }
    }
    paths.into_iter().collect()
}
