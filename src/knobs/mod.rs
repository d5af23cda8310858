//! Knobs: the settings of a game, each declared once.
//!
//! A knob's widget, its `--set` option, its preset key and every experiment come from that
//! declaration. Nothing here knows what kind of game the knobs belong to.

mod domain;
mod knob;
mod registry;
mod value;
mod values;

pub use domain::Domain;
pub use knob::{Knob, KnobKind};
pub(crate) use registry::KnobId;
pub use registry::{KnobError, KnobValues, Knobs};
pub use value::Value;
pub use values::Values;
