//! The nodes that make up the player, the enemies and the gem.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::prelude::*;

/// The layers that the nodes are drawn on. The next four constants are indices into it.
pub(super) const LAYERS: [Layer; 4] = [
    Layer::new("pickups", 1),
    Layer::new("enemies", 2),
    Layer::new("satellites", 3),
    Layer::new("player", 4),
];
const PICKUP_LAYER: usize = 0;
const ENEMY_LAYER: usize = 1;
const SATELLITE_LAYER: usize = 2;
const PLAYER_LAYER: usize = 3;

// Spins are in radians a tick, and velocities in units a tick.
const HUB_SPIN: Range<f32> = 0.01..0.03;
const MOON_SPIN: Range<f32> = 0.02..0.06;
const GEM_SPIN: f32 = 0.05;
const HUB_VELOCITIES: Aabb = Aabb::new(Vec2::splat(-0.5), Vec2::splat(0.5));

const CHAINS_PER_ENEMY: u32 = 3;
/// The angle between one chain of moons and the next: a third of a turn.
const CHAIN_SPACING_RADIANS: f32 = 2.094;
/// How far a moon is from its parent, in the parent's space.
const MOON_DISTANCE: f32 = 52.0;
/// The size of a moon's space relative to its parent's.
const MOON_SCALE: f32 = 0.6;

/// What a node is drawn as.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Look {
    Ship,
    Flame,
    Gem,
    /// The middle of an enemy, which carries the moons.
    Hub,
    Moon,
}

/// The game's own data in each node.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Part {
    pub look: Look,
    /// How fast the node turns, in radians a tick.
    pub spin: f32,
    pub velocity: Vec2,
}

fn new_node(name: &'static str, radius: f32, look: Look, spin: f32) -> Node<Part> {
    let part = Part {
        look,
        spin,
        velocity: Vec2::ZERO,
    };
    Node::new(name, radius, part)
}

/// How many nodes the graph has under these settings.
pub(super) fn node_count(settings: &Settings) -> usize {
    let hub_and_moons = 1 + CHAINS_PER_ENEMY * settings.depth;
    let ship_flame_and_gem = 3;
    (settings.entities * hub_and_moons + ship_flame_and_gem) as usize
}

/// Adds the ship with its flame, and returns the ship.
pub(super) fn add_player(graph: &mut SceneGraph<Part>, position: Vec2) -> Handle {
    let ship = new_node("player", 18.0, Look::Ship, 0.0).at(position, PLAYER_LAYER);
    let flame = new_node("flame", 14.0, Look::Flame, 0.0).at(vec2(-14.0, 0.0), SATELLITE_LAYER);
    let player = graph.add(None, ship);
    graph.add(Some(player), flame);
    player
}

/// Adds a hub anywhere in `world`, with chains of `depth` moons that each orbit the one before.
pub(super) fn add_enemy(graph: &mut SceneGraph<Part>, rng: &mut SimRng, world: Aabb, depth: u32) {
    let spin = rng.random_range(HUB_SPIN);
    let spin = if rng.random() { spin } else { -spin };
    let position = random_point(rng, world);
    let mut hub = new_node("enemy", 24.0, Look::Hub, spin).at(position, ENEMY_LAYER);
    hub.data.velocity = random_point(rng, HUB_VELOCITIES);
    let hub = graph.add(None, hub);

    for chain in 0..CHAINS_PER_ENEMY {
        let offset = portable::from_angle(chain as f32 * CHAIN_SPACING_RADIANS) * MOON_DISTANCE;
        let mut parent = hub;
        for _ in 0..depth {
            let moon = new_node("moon", 15.0, Look::Moon, rng.random_range(MOON_SPIN))
                .at(offset, SATELLITE_LAYER)
                .scaled(MOON_SCALE);
            parent = graph.add(Some(parent), moon);
        }
    }
}

/// Adds the gem, at the origin.
pub(super) fn add_gem(graph: &mut SceneGraph<Part>) -> Handle {
    let gem = new_node("gem", 13.0, Look::Gem, GEM_SPIN).at(Vec2::ZERO, PICKUP_LAYER);
    graph.add(None, gem)
}
