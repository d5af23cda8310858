//! The seam between a game and its viewer.
//!
//! A [`Target`] is whatever the frames on show come from: a hosted game, a linked program, a
//! capture file, or a program that serves puffin_http. The viewer sends it [`Request`]s and gets [`Event`]s back.
//! Both are plain data that serde can write. The viewer's end is a [`Connection`].

mod connection;
mod description;
mod event;
#[cfg(feature = "workbench")]
mod file;
mod hosted;
mod inspection;
#[cfg(feature = "workbench")]
mod linked;
mod log_book;
#[cfg(feature = "workbench")]
mod playing;
#[cfg(feature = "workbench")]
mod puffin_http;
mod request;
#[cfg(feature = "workbench")]
mod scene_painter;
#[cfg(feature = "workbench")]
mod source;
mod status;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod traits;
mod view;
mod watch;

pub(crate) use connection::{Connection, Listener};
#[cfg(feature = "workbench")]
pub(crate) use description::{Capability, Description};
#[cfg(feature = "workbench")]
pub(crate) use event::Reply;
pub(crate) use hosted::{HostedGame, StartMode};
#[cfg(feature = "workbench")]
pub(crate) use linked::Launch;
#[cfg(feature = "workbench")]
pub(crate) use playing::Playing;
#[cfg(feature = "workbench")]
pub(crate) use puffin_http::Address;
pub(crate) use request::{InputChange, Request};
#[cfg(feature = "workbench")]
pub(crate) use source::Source;
#[cfg(feature = "workbench")]
pub(crate) use status::Condition;
pub(crate) use status::Status;
#[cfg(feature = "workbench")]
pub(crate) use traits::LocalGame;
pub(crate) use view::View;
#[cfg(feature = "workbench")]
pub(crate) use view::{Branch, Page};
pub(crate) use watch::Watch;
#[cfg(feature = "workbench")]
pub(crate) use watch::{BoxIndex, EntityId, Needs, Overlays, Rows};
