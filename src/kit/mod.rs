//! What several games would otherwise each write. It uses only the engine's public API.

mod button;
mod graph;
mod motion;
mod overlay;
pub mod portable;
mod sparks;
mod staged;
mod tween;

pub use button::Button;
pub use graph::{Node, SceneGraph};
pub use motion::{Circle, bounce_within, separation};
pub use overlay::{banner, letterbox};
pub use sparks::Sparks;
pub use staged::{Stage, Staged};
pub use tween::{Ease, Tween};
