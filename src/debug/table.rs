//! Filtering and sorting a pool's rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::condition::{Condition, ConditionError};
use super::matcher::Matcher;
use crate::engine::{GameKind, Handle, PoolId, PoolRows, World};
use crate::state::{Path, Source};

/// Which rows of a table are shown, and in what order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TableQuery {
    /// A condition, in which the pool's name may be left out; a handle; or nothing.
    pub(crate) filter: String,
    pub(crate) sort_by: Option<Path>,
    pub(crate) is_descending: bool,
}

/// The rows of `pool` that `query` keeps. Only the positions `on_show` are in their sorted order,
/// which saves sorting the rest.
pub(crate) fn select_rows(
    query: &TableQuery,
    pool: PoolId,
    on_show: Range<usize>,
    kind: &GameKind,
    world: &mut dyn World,
) -> Result<Vec<usize>, ConditionError> {
    let filter = query.filter.trim();
    let mut rows: Vec<usize> = if filter.is_empty() {
        (0..world.pool(pool).stats().live).collect()
    } else if let Ok(handle) = filter.parse::<Handle>() {
        world.pool(pool).row_of(handle).into_iter().collect()
    } else {
        let condition = Condition::parse(filter, kind, Some(pool))?;
        Matcher::new(&condition, kind).matching_rows(pool, world)?
    };

    let Some(path) = &query.sort_by else {
        return Ok(rows);
    };
    let mut keys = Vec::new();
    PoolRows::all(world.pool(pool)).scalars(path, &mut keys);
    let order = |a: &usize, b: &usize| {
        let ascending = keys[*a].sort_order(&keys[*b]);
        let by_key = if query.is_descending {
            ascending.reverse()
        } else {
            ascending
        };
        by_key.then(a.cmp(b))
    };

    let end = on_show.end.min(rows.len());
    if on_show.start < end {
        rows.select_nth_unstable_by(end - 1, order);
        rows[..end].select_nth_unstable_by(on_show.start, order);
        rows[on_show.start..end].sort_unstable_by(order);
    }
    Ok(rows)
}
