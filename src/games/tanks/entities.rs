use serde::{Deserialize, Serialize};

use crate::prelude::*;

pub(super) const TANK_HALF_SIZE: f32 = 15.0;
pub(super) const SHELL_RADIUS: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Heading {
    Right,
    Down,
    Left,
    Up,
}

impl Heading {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    pub fn step(self) -> IVec2 {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y][self as usize]
    }

    pub fn vector(self) -> Vec2 {
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][self as usize]
    }

    pub fn angle(self) -> f32 {
        f32::from(self as u8) * std::f32::consts::FRAC_PI_2
    }

    pub fn nearest_to(direction: Vec2) -> Self {
        match (
            direction.x.abs() > direction.y.abs(),
            direction.x > 0.0,
            direction.y > 0.0,
        ) {
            (true, true, _) => Self::Right,
            (true, false, _) => Self::Left,
            (false, _, true) => Self::Down,
            (false, _, false) => Self::Up,
        }
    }
}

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
    pub fn is_enemy(self) -> bool {
        !matches!(self, Self::Player | Self::Ally)
    }

    pub fn full_health(self) -> u8 {
        [3, 3, 1, 1, 3][self as usize]
    }

    pub fn reload_ticks(self) -> u32 {
        [20, 45, 100, 80, 120][self as usize]
    }

    pub fn points(self) -> u32 {
        [0, 0, 100, 200, 400][self as usize]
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
    pub blocked: bool,
    /// How far it went in the last tick.
    pub moved: Vec2,
}

impl Tank {
    pub fn new(model: Model, position: Vec2) -> Self {
        Self {
            model,
            position,
            heading: if model.is_enemy() {
                Heading::Down
            } else {
                Heading::Up
            },
            speed: [2.0, 1.25, 1.0, 1.8, 0.8][model as usize],
            health: model.full_health(),
            reload_ticks: if model == Model::Player { 0 } else { 60 },
            shield_ticks: if model == Model::Player { 180 } else { 30 },
            rapid_fire_ticks: 0,
            resolve_ticks: 0,
            driving: false,
            firing: false,
            blocked: false,
            moved: Vec2::ZERO,
        }
    }

    /// All the ground that it covered in the last tick.
    pub fn swept(&self) -> Aabb {
        self.bounds().union(Aabb::around(
            self.position - self.moved,
            Vec2::splat(TANK_HALF_SIZE),
        ))
    }
}

impl Entity for Tank {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(TANK_HALF_SIZE))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shell {
    pub position: Vec2,
    pub velocity: Vec2,
    /// Where its flight has not yet been checked against tanks.
    pub from: Vec2,
    pub gunner: Handle,
    pub gunner_model: Model,
    pub at_wall: bool,
    pub spent: bool,
}

impl Shell {
    pub fn swept(&self) -> Aabb {
        self.bounds()
            .union(Aabb::around(self.from, Vec2::splat(SHELL_RADIUS)))
    }
}

impl Entity for Shell {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(SHELL_RADIUS))
    }
}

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
        Aabb::around(self.position, Vec2::splat(11.0))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum Happening {
    Shot,
    Ricochet,
    Rubble,
    Explosion,
    Collected,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Event {
    pub what: Happening,
    pub position: Vec2,
    pub tick: u64,
}
