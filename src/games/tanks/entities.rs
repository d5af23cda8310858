//! The things in the arena: tanks, shells and pickups, and the events that they cause.

use serde::{Deserialize, Serialize};

use crate::prelude::*;

pub(super) const TANK_HALF_SIZE: f32 = 15.0;
pub(super) const SHELL_RADIUS: f32 = 3.0;
const PICKUP_HALF_SIZE: f32 = 11.0;

/// The way that a tank faces, in clockwise order.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Heading {
    Right,
    Down,
    Left,
    Up,
}

impl Heading {
    pub(super) const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    /// The offset to the next cell this way.
    pub(super) fn step(self) -> IVec2 {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y][self as usize]
    }

    /// The unit vector that points this way.
    pub(super) fn vector(self) -> Vec2 {
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][self as usize]
    }

    /// The angle in radians, clockwise from the right.
    pub(super) fn angle(self) -> f32 {
        f32::from(self as u8) * std::f32::consts::FRAC_PI_2
    }

    /// The heading that is closest to `direction`. A diagonal counts as up or down.
    pub(super) fn nearest_to(direction: Vec2) -> Self {
        let is_horizontal = direction.x.abs() > direction.y.abs();
        if is_horizontal && direction.x > 0.0 {
            Self::Right
        } else if is_horizontal {
            Self::Left
        } else if direction.y > 0.0 {
            Self::Down
        } else {
            Self::Up
        }
    }
}

/// The kind of a tank, which settles its side and its strength.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Model {
    Player,
    Ally,
    Raider,
    Scout,
    Heavy,
}

impl Model {
    pub(super) fn is_enemy(self) -> bool {
        !matches!(self, Self::Player | Self::Ally)
    }

    pub(super) fn full_health(self) -> u8 {
        match self {
            Self::Player | Self::Ally | Self::Heavy => 3,
            Self::Raider | Self::Scout => 1,
        }
    }

    /// The distance that it drives in a tick.
    fn speed(self) -> f32 {
        match self {
            Self::Player => 2.0,
            Self::Ally => 1.25,
            Self::Raider => 1.0,
            Self::Scout => 1.8,
            Self::Heavy => 0.8,
        }
    }

    pub(super) fn reload_ticks(self) -> u32 {
        match self {
            Self::Player => 20,
            Self::Ally => 45,
            Self::Raider => 100,
            Self::Scout => 80,
            Self::Heavy => 120,
        }
    }

    /// How long a new tank waits before it can fire.
    fn first_reload_ticks(self) -> u32 {
        if self == Self::Player { 0 } else { 60 }
    }

    /// How long a new tank is shielded.
    fn first_shield_ticks(self) -> u32 {
        if self == Self::Player { 180 } else { 30 }
    }

    /// What the player scores for destroying one.
    pub(super) fn points(self) -> u32 {
        match self {
            Self::Player | Self::Ally => 0,
            Self::Raider => 100,
            Self::Scout => 200,
            Self::Heavy => 400,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tank {
    pub model: Model,
    pub position: Vec2,
    pub heading: Heading,
    pub speed: f32,
    pub health: u8,
    pub reload_ticks: u32,
    pub shield_ticks: u32,
    pub rapid_fire_ticks: u32,
    /// How long the computer keeps to its present heading.
    pub resolve_ticks: u32,
    pub driving: bool,
    pub firing: bool,
    /// Whether a wall or another tank stopped it in the last tick.
    pub blocked: bool,
    /// How far it went in the last tick.
    pub moved: Vec2,
}

impl Tank {
    pub(super) fn new(model: Model, position: Vec2) -> Self {
        Self {
            model,
            position,
            heading: if model.is_enemy() {
                Heading::Down
            } else {
                Heading::Up
            },
            speed: model.speed(),
            health: model.full_health(),
            reload_ticks: model.first_reload_ticks(),
            shield_ticks: model.first_shield_ticks(),
            rapid_fire_ticks: 0,
            resolve_ticks: 0,
            driving: false,
            firing: false,
            blocked: false,
            moved: Vec2::ZERO,
        }
    }

    /// The box that a tank fills when it stands at `position`.
    #[inline]
    pub(super) fn bounds_at(position: Vec2) -> Aabb {
        Aabb::around(position, Vec2::splat(TANK_HALF_SIZE))
    }

    /// All the ground that it covered in the last tick.
    pub(super) fn swept(&self) -> Aabb {
        let earlier_bounds = Self::bounds_at(self.position - self.moved);
        self.bounds().union(earlier_bounds)
    }

    /// Where it is drawn when the picture lies `lag` ticks before the last tick.
    #[inline]
    pub(super) fn drawn_position(&self, lag: f32) -> Vec2 {
        self.position - self.moved * lag
    }
}

impl Entity for Tank {
    fn bounds(&self) -> Aabb {
        Self::bounds_at(self.position)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shell {
    pub position: Vec2,
    pub velocity: Vec2,
    /// The start of the part of its flight that has not yet been checked against tanks.
    pub from: Vec2,
    /// The tank that fired it.
    pub gunner: Handle,
    pub gunner_model: Model,
    /// Whether it has stopped at a wall. It strikes the wall unless a tank was in its way.
    pub at_wall: bool,
    /// Whether it has struck something, and only waits to be removed.
    pub spent: bool,
}

impl Shell {
    /// All the ground that it has covered since it was last checked against tanks.
    pub(super) fn swept(&self) -> Aabb {
        let earlier_bounds = Aabb::around(self.from, Vec2::splat(SHELL_RADIUS));
        self.bounds().union(earlier_bounds)
    }
}

impl Entity for Shell {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(SHELL_RADIUS))
    }
}

/// What a pickup gives the player.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Bonus {
    Repair,
    RapidFire,
    Shield,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Pickup {
    pub bonus: Bonus,
    pub position: Vec2,
    pub ticks_left: u32,
}

impl Entity for Pickup {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(PICKUP_HALF_SIZE))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum EventKind {
    Shot,
    Ricochet,
    Rubble,
    Explosion,
    Collected,
}

/// Something that happened in the battle, for the particles and the sound to follow.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Event {
    pub what: EventKind,
    pub position: Vec2,
    pub tick: u64,
}
