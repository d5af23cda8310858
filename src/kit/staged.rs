use serde::Serialize;

/// Which of a game's scenes is on, and since when.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stage<S> {
    scene: S,
    /// Ticks since it was entered. The game adds to it.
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
    /// Its scenes.
    type Scene: Copy;

    /// Where it keeps its stage.
    fn stage(&mut self) -> &mut Stage<Self::Scene>;

    /// Called when a scene begins.
    fn enter(&mut self, _scene: Self::Scene) {}

    /// Called when a scene ends, before the next is entered.
    fn leave(&mut self, _scene: Self::Scene) {}

    /// Leaves the scene that is on, and enters `scene`.
    fn go_to(&mut self, scene: Self::Scene) {
        let last = self.stage().scene;
        self.leave(last);
        *self.stage() = Stage { scene, ticks: 0 };
        self.enter(scene);
    }
}
