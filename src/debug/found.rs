//! What a search has found.

use serde::{Deserialize, Serialize};

use super::field::Field;
use crate::engine::{GameKind, World};
use crate::session::{Cause, Place};
use crate::state::show_value;

/// The moment at which something became true, and what it is true of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// When it became true.
    pub place: Place,
    /// The system that made it true, unless that was the start, an edit or a knob.
    pub system: Option<String>,
    /// The pool of the entity that it is true of.
    pub pool: Option<String>,
    /// That entity's handle, as in `17v0`.
    pub handle: Option<String>,
    /// The path of the field, within the entity or else the state.
    pub path: Option<String>,
    /// The field's value.
    pub value: Option<String>,
    /// The name of the invariant that is broken, if it is one.
    pub invariant: Option<String>,
    /// The field, for asking who changed it.
    pub field: Field,
}

/// What is true of a game as it stands.
pub(super) struct Hit {
    pub(super) field: Field,
    pub(super) invariant: Option<&'static str>,
}

impl Found {
    pub(super) fn new(hit: Hit, place: Place, kind: &GameKind, world: &mut dyn World) -> Self {
        let Hit { field, invariant } = hit;
        let mut found = Self {
            place,
            system: place.system(kind).map(str::to_owned),
            pool: None,
            handle: None,
            path: None,
            value: None,
            invariant: invariant.map(str::to_owned),
            field: Field::default(),
        };
        if let Some(entity) = field.entity {
            found.pool = Some(kind.pools[entity.pool.index()].name.into());
            found.handle = Some(entity.handle.to_string());
        }
        if !field.path.is_empty() {
            found.path = Some(field.path.to_string());
            found.value = field.read(world).as_ref().map(show_value);
        }
        found.field = field;
        found
    }

    /// When, through what and of what it became true, in a sentence.
    pub fn sentence(&self) -> String {
        let tick = self.place.tick;
        let when = match (&self.system, self.place.cause) {
            (Some(system), _) => format!("In tick {tick}, after the system `{system}`"),
            (None, Cause::Change) => format!("Before tick {tick}, after an edit or a knob"),
            (None, _) if tick == 0 => "From the start".into(),
            (None, _) => format!("Already at tick {tick}, where history begins"),
        };
        let names = [&self.pool, &self.handle, &self.path].map(Option::as_deref);
        let subject = names.into_iter().flatten().collect::<Vec<_>>().join(" ");
        match (&self.invariant, &self.value) {
            (Some(name), _) if subject.is_empty() => format!("{when}, \"{name}\" is broken."),
            (Some(name), _) => format!("{when}, {subject} breaks \"{name}\"."),
            (None, Some(value)) => format!("{when}, {subject} is {value}."),
            (None, None) => format!("{when}, the condition holds."),
        }
    }
}
