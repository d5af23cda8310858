//! What a linked program and the workbench say to each other. docs/link.md gives the rules.
//!
//! These types are the protocol, so a change to any of them needs a new [`VERSION`].

mod address;
mod framing;
mod greeting;
mod to_game;
mod to_viewer;

pub(crate) use address::{LinkAddress, VARIABLE};
pub(crate) use framing::{LinkError, receive, send};
pub(crate) use greeting::greet;
#[cfg(feature = "workbench")]
pub(crate) use greeting::{Refusal, admit, turn_away, welcome};
pub(crate) use to_game::{Assignment, Block, Edit, PictureWish, RowId, ToGame, Watch};
pub(crate) use to_viewer::{
    Declaration, Inspection, KnobState, Page, Pixels, Role, Scene, Selected, TableSize, ToViewer,
    Values,
};

const VERSION: u32 = 1;

/// The name of the knob that says what moves a linked program's quality knobs.
pub(crate) const OPTIMISER_KNOB: &str = "optimiser";
/// The name of the knob that says how much work a frame may take.
pub(crate) const BUDGET_KNOB: &str = "budget_ms";
