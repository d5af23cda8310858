//! Questions about a game's past, which are answered by playing it again.
//!
//! ```
//! use framelab::Cancel;
//! use framelab::debug::{Past, Query, find};
//! use framelab::session::Catalog;
//!
//! let scenario = Catalog::built_in().load("tanks")?;
//! let query = Query::parse(r#"count(shells) > 0"#, &scenario.kind)?;
//! let search = find(&Past::of(&scenario, 600)?, &query, &Cancel::default())?;
//! println!("{}", search.sentence());
//! assert!(search.found.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod condition;
mod faults;
mod field;
mod found;
mod grammar;
mod matcher;
mod past;
mod paths;
mod search;
mod table;
#[cfg(all(test, feature = "workbench"))]
mod tests;
mod writes;

pub(crate) use changes::{Changes, rest_of_state};
pub use condition::ConditionError;

pub use field::{EntityId, Field};
pub use found::Found;
pub use past::Past;
pub(crate) use paths::paths_of;
pub use search::{Direction, Query, Search, SearchError, find, find_from};
pub(crate) use search::{Shadow, first_between};
pub(crate) use table::{TableQuery, select_rows};
pub use writes::{FieldHistory, Write, history_of};

pub use crate::session::{Cause, Place};
