//! A stand-in player: it shoots what lines up and otherwise goes for the nearest threat.

use super::Tanks;
use super::entities::{Heading, TANK_HALF_SIZE, Tank};
use super::terrain::{Tile, block_at};
use crate::prelude::*;

/// Enemies further away than this along either axis are ignored.
const NOTICE_DISTANCE: f32 = 900.0;

/// A heading scores this much for pointing straight at the threat.
const PROGRESS_SCORE: f32 = 90.0;
/// The present heading scores this much more, so that the tank does not dither.
const SAME_HEADING_SCORE: i32 = 35;
/// Each heading gets a random score below this, which leads the tank out of dead ends.
const JITTER_SCORE: u32 = 100;
/// How long those random scores stay the same.
const JITTER_TICKS: u32 = 40;

/// How good a heading is. Any open one ranks above any closed one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rating {
    is_open: bool,
    score: i32,
}

/// The input that drives along `heading`.
fn drive(heading: Heading) -> Input {
    let key = match heading {
        Heading::Right => Key::D,
        Heading::Down => Key::S,
        Heading::Left => Key::A,
        Heading::Up => Key::W,
    };
    Input::default().with(key)
}

impl Tanks {
    /// The keys that the autopilot holds in the next tick.
    pub(super) fn choose_input(&self) -> Input {
        if self.can_restart() {
            return Input::default().with(Key::Enter);
        }
        let Some(player) = self.tanks.get(self.player) else {
            return Input::default();
        };

        match self.heading_of_clear_shot(player) {
            Some(heading) if heading == player.heading => Input::default().with(Key::Space),
            Some(heading) => drive(heading).with(Key::Space),
            None => self.approach_threat(player),
        }
    }

    fn enemies_near(&self, position: Vec2) -> impl Iterator<Item = &Tank> {
        self.tanks.iter().filter(move |tank| {
            tank.model.is_enemy()
                && (tank.position - position).abs().max_element() < NOTICE_DISTANCE
        })
    }

    /// The way to the nearest enemy that is in line with the player, with no wall between them.
    fn heading_of_clear_shot(&self, player: &Tank) -> Option<Heading> {
        let is_clear_shot = |offset: &Vec2| {
            let is_in_line = offset.abs().min_element() < TANK_HALF_SIZE;
            is_in_line && self.terrain.cast(player.position, *offset).is_none()
        };
        self.enemies_near(player.position)
            .map(|enemy| enemy.position - player.position)
            .filter(is_clear_shot)
            .min_by_key(|offset| offset.length() as u32)
            .map(Heading::nearest_to)
    }

    /// Drives towards the greatest threat, and shoots through a wall that stops the tank.
    fn approach_threat(&self, player: &Tank) -> Input {
        let to_threat = match self.greatest_threat(player) {
            Some(enemy) => enemy.position - player.position,
            None => Vec2::NEG_Y,
        };
        let heading = Heading::ALL
            .into_iter()
            .max_by_key(|&heading| self.rate_heading(player, heading, to_threat))
            .unwrap_or(player.heading);

        let ahead = block_at(player.position) + heading.step();
        let must_dig =
            player.blocked && !self.guards_base(ahead) && self.terrain.block(ahead) != Tile::Steel;
        if must_dig {
            drive(heading).with(Key::Space)
        } else {
            drive(heading)
        }
    }

    /// The enemy that is nearest to the player and the base together.
    fn greatest_threat(&self, player: &Tank) -> Option<&Tank> {
        let base = self.terrain.base_center();
        self.enemies_near(player.position).min_by_key(|enemy| {
            let from_player = enemy.position.distance_squared(player.position);
            let from_base = enemy.position.distance_squared(base);
            (from_player + from_base) as u64
        })
    }

    fn rate_heading(&self, player: &Tank, heading: Heading, to_threat: Vec2) -> Rating {
        let next = block_at(player.position) + heading.step();
        let is_open = self.terrain.block(next).crossing_cost().is_some() && !self.guards_base(next);

        let progress = heading.vector().dot(to_threat.normalize_or_zero());
        let jitter = noise(heading.step(), self.phase_ticks / JITTER_TICKS) % JITTER_SCORE;
        let mut score = (progress * PROGRESS_SCORE) as i32 + jitter as i32;
        if heading == player.heading {
            score += SAME_HEADING_SCORE;
        }
        Rating { is_open, score }
    }

    /// Whether `block` is the base or part of the wall around it.
    fn guards_base(&self, block: IVec2) -> bool {
        (block - self.terrain.base_block()).abs().max_element() <= 1
    }
}
