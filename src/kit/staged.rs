//! A state machine for a game's scenes, such as a title, play and game over.

use serde::Serialize;

/// Which of a game's scenes is on, and since when.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stage<S> {
    scene: S,
    /// Ticks since the scene was entered. The game counts them up itself.
    pub ticks: u32,
}

impl<S: Copy> Stage<S> {
    /// The scene that is on.
    pub fn scene(&self) -> S {
        self.scene
    }
}

/// A game with scenes, such as a title, play and game over.
pub trait Staged {
    /// The type that names the game's scenes, usually an enum.
    type Scene: Copy;

    /// The field in which the game keeps its [`Stage`].
    fn stage(&mut self) -> &mut Stage<Self::Scene>;

    /// Called when a scene begins.
    fn enter(&mut self, _scene: Self::Scene) {}

    /// Called when a scene ends, before the next is entered.
    fn leave(&mut self, _scene: Self::Scene) {}

    /// Leaves the scene that is on, and enters `scene`.
    fn go_to(&mut self, scene: Self::Scene) {
        let previous = self.stage().scene;
        self.leave(previous);
        *self.stage() = Stage { scene, ticks: 0 };
        self.enter(scene);
    }
}
