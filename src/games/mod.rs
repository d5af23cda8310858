//! The built-in games, written on the public API. Only `swarm`'s reading of recorded boxes is not.

mod sounds;
#[cfg(test)]
mod tests;

use crate::engine::GameKind;

/// Declares each game's module, and lists the games in `ALL`.
macro_rules! games {
    ($($module:ident::$game:ident,)*) => {
        $(pub mod $module;)*

        pub(crate) const ALL: &[fn() -> GameKind] = &[$(GameKind::of::<$module::$game>),*];
    };
}

// rustfmt does not follow modules declared in a macro, so .ci/run names them.
games! {
    tanks::Tanks,
    swarm::Swarm,
    particles::Particles,
    world::Countryside,
    shapes::Shapes,
    scene::Orbits,
    flappy::Flappy,
    circle_war::CircleWar,
    bouncers::Bouncers,
}
