//! The birds and the pipes.

use serde::{Deserialize, Serialize};

use super::{GROUND_Y, START};
use crate::prelude::*;

const BIRD_HALF_SIZE: Vec2 = vec2(15.0, 11.0);
/// The downward speed that a bird gains in a tick.
const GRAVITY: f32 = 0.88;
/// A bird's downward speed just after a flap, in units a tick.
const FLAP_SPEED: f32 = -10.0;
/// No bird rises above this, which is a little over the top of the screen.
const CEILING_Y: f32 = -40.0;
/// A bird that flies by itself stays above this while there are no pipes ahead.
const CRUISING_FLOOR_Y: f32 = START.y + 40.0;
/// A bird that flies by itself stays this far above the lower pipe.
const PIPE_CLEARANCE: f32 = 12.0;

pub(super) const PIPE_WIDTH: f32 = 52.0;
/// The height of the opening between the two pipes of a pair.
const GAP: f32 = 120.0;
/// The upper pipe reaches far above the screen, so that there is no flying over it.
const PIPE_TOP_Y: f32 = -1000.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Bird {
    pub position: Vec2,
    /// The bird's downward speed, in units a tick.
    pub fall_speed: f32,
}

impl Bird {
    /// A bird at rest at `position`.
    pub(super) fn at(position: Vec2) -> Self {
        Self {
            position,
            fall_speed: 0.0,
        }
    }

    /// Moves the bird by one tick, in which it either flaps or falls.
    pub(super) fn fly(&mut self, flaps: bool) {
        self.fall_speed = if flaps {
            FLAP_SPEED
        } else {
            self.fall_speed + GRAVITY
        };
        self.position.y = (self.position.y + self.fall_speed).max(CEILING_Y);
    }

    /// Whether the bird would otherwise sink too low for the next gap.
    pub(super) fn should_flap(&self, pipes: &[PipePair]) -> bool {
        let bounds = self.bounds();
        let next_pair = pipes
            .iter()
            .filter(|pair| pair.right() >= bounds.min.x)
            .min_by(|a, b| a.left.total_cmp(&b.left));
        let floor_y = match next_pair {
            Some(pair) => pair.gap_bottom() - PIPE_CLEARANCE,
            None => CRUISING_FLOOR_Y,
        };

        let bottom_after_fall = bounds.max.y + self.fall_speed + GRAVITY;
        bottom_after_fall > floor_y
    }
}

impl Entity for Bird {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, BIRD_HALF_SIZE)
    }
}

/// An upper and a lower pipe, with a gap between them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct PipePair {
    pub left: f32,
    pub upper_height: f32,
    /// Whether the player has had the point for this pair.
    pub is_passed: bool,
}

impl PipePair {
    pub(super) fn right(&self) -> f32 {
        self.left + PIPE_WIDTH
    }

    fn gap_bottom(&self) -> f32 {
        self.upper_height + GAP
    }

    /// The boxes of the upper and the lower pipe.
    pub(super) fn boxes(&self) -> [Aabb; 2] {
        let upper = [self.left, PIPE_TOP_Y, self.right(), self.upper_height];
        let lower = [self.left, self.gap_bottom(), self.right(), GROUND_Y];
        [upper.into(), lower.into()]
    }
}

impl Entity for PipePair {
    fn bounds(&self) -> Aabb {
        [self.left, 0.0, self.right(), GROUND_Y].into()
    }
}
