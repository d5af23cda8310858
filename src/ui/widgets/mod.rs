//! The pieces that several panels use.

mod actions;
mod basic;
mod condition;
mod experiments;
mod field_tree;
mod flame;
mod frame_scope;
pub(super) mod knobs;
pub(super) mod plots;
mod readout;
mod table;
mod verdict;

pub(super) use actions::{action_button, action_buttons};
pub(super) use basic::{
    bar_label, heading, name_button, note, pick, series_key, show_figures, swatch, text_field,
    texture,
};
pub(super) use condition::condition_field;
pub(super) use experiments::{experiment_options, follow_job, start_button, try_with_menu};
pub(super) use field_tree::FieldTree;
pub(super) use flame::{Flame, FlameZoom};
pub(super) use frame_scope::frame_scope_picker;
pub(super) use readout::Readout;
pub(super) use table::{ROW_HEIGHT, Table};
pub(super) use verdict::verdict_card;
