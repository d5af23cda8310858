//! What the workbench and a shipped game both need of a window: the game's picture, its input and
//! its sound.

mod input;
mod native;
mod oversize;
mod placement;
mod player;
mod screen;
mod sound;
mod trouble;

pub(crate) use player::play;
#[cfg(feature = "workbench")]
pub(crate) use {
    input::{GameInput, InputRules},
    native::{configuration_without_failed, install_fonts, run_native},
    placement::Placement,
    screen::{GameScreen, shared_gpu},
    sound::Sound,
    trouble::show_trouble,
};
