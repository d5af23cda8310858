//! A stand-in player: it shoots what lines up and otherwise goes for the nearest threat.

use super::entities::{Heading, TANK_HALF_SIZE, Tank};
use super::rules::MIN_ENDING_TICKS;
use super::terrain::{Tile, block_at, block_center};
use super::{Phase, Tanks};
use crate::prelude::*;

impl Tanks {
    pub(super) fn choose_input(&self) -> Input {
        if self.phase != Phase::Fighting && self.phase_ticks >= MIN_ENDING_TICKS {
            return Input::default().with(Key::Enter);
        }
        let Some(player) = self.tanks.get(self.player) else {
            return Input::default();
        };
        let base = block_center(self.terrain.base_block());
        let urgency = |enemy: &&Tank| {
            (enemy.position.distance_squared(player.position)
                + enemy.position.distance_squared(base)) as u64
        };
        let nearby = || {
            self.tanks.iter().filter(|tank| {
                tank.model.is_enemy()
                    && (tank.position - player.position).abs().max_element() < 900.0
            })
        };
        let press = |heading: Heading| {
            Input::default().with([Key::D, Key::S, Key::A, Key::W][heading as usize])
        };

        let in_line = |offset: &Vec2| {
            offset.abs().min_element() < TANK_HALF_SIZE
                && self.terrain.cast(player.position, *offset).is_none()
        };
        if let Some(offset) = nearby()
            .map(|enemy| enemy.position - player.position)
            .filter(in_line)
            .min_by_key(|offset| offset.length() as u32)
        {
            let heading = Heading::nearest_to(offset);
            return if heading == player.heading {
                Input::default()
            } else {
                press(heading)
            }
            .with(Key::Space);
        }

        let offset = nearby()
            .min_by_key(urgency)
            .map_or(Vec2::NEG_Y, |enemy| enemy.position - player.position);
        let block = block_at(player.position);
        let guards_base =
            |block: IVec2| (block - self.terrain.base_block()).abs().max_element() <= 1;
        // A slowly changing whim gets it out of dead ends.
        let appeal = |heading: &Heading| {
            let (next, whim) = (
                block + heading.step(),
                noise(heading.step(), self.phase_ticks / 40) % 100,
            );
            let is_open = self.terrain.block(next).crossing_cost().is_some() && !guards_base(next);
            let progress = (heading.vector().dot(offset.normalize_or_zero()) * 90.0) as i32;
            (
                is_open,
                progress + whim as i32 + if *heading == player.heading { 35 } else { 0 },
            )
        };
        let heading = Heading::ALL
            .into_iter()
            .max_by_key(appeal)
            .unwrap_or(player.heading);
        let ahead = block + heading.step();
        let must_dig =
            player.blocked && !guards_base(ahead) && self.terrain.block(ahead) != Tile::Steel;
        if must_dig {
            press(heading).with(Key::Space)
        } else {
            press(heading)
        }
    }
}
