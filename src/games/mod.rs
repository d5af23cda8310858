//! The built-in games, written on the public API alone.

pub mod particles;
pub mod swarm;
pub mod tanks;
pub mod world;

use crate::engine::GameKind;

pub(crate) const ALL: &[fn() -> GameKind] = &[
    GameKind::of::<tanks::Tanks>,
    GameKind::of::<swarm::Swarm>,
    GameKind::of::<particles::Particles>,
    GameKind::of::<world::Countryside>,
];
