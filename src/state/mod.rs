//! Reading any `Serialize` value without knowing its type: as JSON, by path, or for a NaN.

#[cfg(feature = "player")]
mod difference;
#[cfg(feature = "player")]
mod focus;
mod from_json;
mod json;
mod nan;
#[cfg(feature = "player")]
mod path;
#[cfg(feature = "player")]
mod reader;
#[cfg(feature = "player")]
mod scalar;
#[cfg(all(test, feature = "player"))]
mod tests;
mod walk;

#[cfg(feature = "player")]
pub(crate) use difference::differences;
pub(crate) use from_json::from_json;
#[cfg(feature = "player")]
pub(crate) use from_json::{Choices, choices_of};
#[cfg(feature = "workbench")]
pub(crate) use json::number_to_json;
pub(crate) use json::to_json;
#[cfg(feature = "player")]
pub(crate) use json::{as_number, items_left_out, show_value};
pub(crate) use nan::has_non_finite;
#[cfg(feature = "player")]
pub(crate) use path::{Path, leaves_of, parts_of};
#[cfg(feature = "player")]
pub(crate) use reader::Source;
#[cfg(feature = "player")]
pub use reader::StateReader;
#[cfg(feature = "player")]
pub(crate) use scalar::Scalar;
