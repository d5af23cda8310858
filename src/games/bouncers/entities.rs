//! The enemies and the balls.

use std::f32::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

pub(super) const ENEMY_HALF_SIZE: Vec2 = vec2(20.0, 25.0);
/// The speed of every enemy, in units a tick.
pub(super) const ENEMY_SPEED: f32 = 2.0;
/// The speeds of the balls, in units a tick.
const BALL_SPEED: Range<f32> = 1.5..4.0;
const BALL_RADIUS: Range<f32> = 4.0..9.0;
/// A ball starts at least this far from the walls.
const BALL_WALL_MARGIN: f32 = 10.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Breed {
    Imp,
    Goblin,
    Ogre,
}

/// What all enemies of one breed have in common.
pub(super) struct BreedStats {
    pub full_health: u32,
    pub damage: u32,
    pub color: Color,
}

impl Breed {
    const ALL: [Self; 3] = [Self::Imp, Self::Goblin, Self::Ogre];

    pub(super) fn stats(self) -> BreedStats {
        match self {
            Self::Imp => BreedStats {
                full_health: 30,
                damage: 2,
                color: Color::hex(0xE8618C),
            },
            Self::Goblin => BreedStats {
                full_health: 50,
                damage: 3,
                color: Color::hex(0x6FBF5B),
            },
            Self::Ogre => BreedStats {
                full_health: 90,
                damage: 6,
                color: Color::hex(0x7C83E8),
            },
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Enemy {
    pub breed: Breed,
    pub position: Vec2,
    pub velocity: Vec2,
    pub health: u32,
    /// The health that another enemy loses by bouncing off this one.
    pub damage: u32,
}

impl Enemy {
    /// An enemy of any breed, anywhere in `room`, at full health.
    pub(super) fn random(rng: &mut SimRng, room: Aabb) -> Self {
        let breed = Breed::ALL[rng.random_range(0..Breed::ALL.len())];
        let position = random_point(rng, room.grown(-ENEMY_HALF_SIZE.y));
        let velocity = random_direction(rng) * ENEMY_SPEED;
        let stats = breed.stats();
        Self {
            breed,
            position,
            velocity,
            health: stats.full_health,
            damage: stats.damage,
        }
    }
}

impl Entity for Enemy {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, ENEMY_HALF_SIZE)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ball {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub color: Color,
}

impl Ball {
    /// A ball of any size and speed, anywhere in `room`.
    pub(super) fn random(rng: &mut SimRng, room: Aabb, color: Color) -> Self {
        let velocity = random_direction(rng) * rng.random_range(BALL_SPEED);
        let position = random_point(rng, room.grown(-BALL_WALL_MARGIN));
        let radius = rng.random_range(BALL_RADIUS);
        Self {
            position,
            velocity,
            radius,
            color,
        }
    }

    pub(super) fn circle(&self) -> Circle {
        Circle {
            center: self.position,
            radius: self.radius,
        }
    }
}

impl Entity for Ball {
    fn bounds(&self) -> Aabb {
        self.circle().bounds()
    }
}

fn random_direction(rng: &mut SimRng) -> Vec2 {
    portable::from_angle(rng.random_range(0.0..TAU))
}
