//! The systems, in the order in which they run.

use std::f32::consts::TAU;

use super::parts::Look;
use super::{Orbits, VIEW};
use crate::prelude::*;

/// The player's speed in units a tick, which makes 200 units a second.
const PLAYER_SPEED: f32 = 200.0 / 60.0;
const PLAYER_HIT_RADIUS: f32 = 12.0;
/// How long the player is safe after a hit.
const SHIELD_TICKS: u32 = 90;

/// An enemy swells and shrinks once in this time.
const PULSE_PERIOD_TICKS: u64 = 180;
/// Each row pulses this far ahead of the one before, so that the enemies are out of step.
const PULSE_LEAD_TICKS: u64 = 7;
/// The scale of an enemy while it swells.
const PULSE: Tween<f32> = Tween {
    from: 0.8,
    to: 1.15,
    ticks: PULSE_PERIOD_TICKS as f32 / 2.0,
    ease: Ease::InOut,
};

/// The farthest that a new gem is from the player, as a share of the view.
const GEM_REACH_SHARE: f32 = 0.42;
/// A gem lies at least this far from the edge of the world.
const GEM_EDGE_MARGIN: f32 = 30.0;

/// What the player touches in one tick.
#[derive(Default)]
struct Contacts {
    enemy: bool,
    gem: bool,
}

impl Orbits {
    /// Moves the ship, and points it the way that it goes.
    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let Some(player) = self.graph.get_mut(self.player) else {
            return;
        };

        let ticks = tick.elapsed as f32;
        let max_step = PLAYER_SPEED * ticks;
        let step = if let Some(direction) = tick.input.direction().try_normalize() {
            direction * max_step
        } else if let Some(target) = tick.input.drag() {
            (target - player.position).clamp_length_max(max_step)
        } else {
            Vec2::ZERO
        };

        player.position = (player.position + step).clamp(self.world.min, self.world.max);
        player.data.velocity = step / ticks;
        if step != Vec2::ZERO {
            player.rotation = portable::to_angle(step);
        }
    }

    /// Spins every node, and pulses and moves the enemies' hubs.
    pub(super) fn animate(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for (row, node) in self.graph.nodes_mut().iter_mut().enumerate() {
            node.rotation = (node.rotation + node.data.spin * ticks) % TAU;
            if node.data.look != Look::Hub {
                continue;
            }

            let pulse_ticks = (tick.number + row as u64 * PULSE_LEAD_TICKS) % PULSE_PERIOD_TICKS;
            node.scale = Vec2::splat(PULSE.swinging_at(pulse_ticks as f32));

            node.position += node.data.velocity * ticks;
            let bounds = Aabb::around(node.position, Vec2::splat(node.radius));
            node.data.velocity = bounce_within(self.world, bounds, node.data.velocity);
        }
    }

    /// Works out every world transform for this tick, if the `cache_transforms` knob is on.
    pub(super) fn cache_transforms(&mut self, tick: &mut Tick<'_, Self>) {
        let mut cached = 0;
        if tick.settings.cache_transforms {
            self.graph.place();
            cached = self.graph.nodes().len();
        }
        tick.counters.set("transforms_cached", cached as f64);
    }

    /// Counts a hit if the player touches an enemy, and a point if it touches the gem.
    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let contacts = self.find_contacts(tick);

        self.shield_ticks = self.shield_ticks.saturating_sub(tick.elapsed);
        if contacts.enemy && self.shield_ticks == 0 {
            self.hits += 1;
            self.shield_ticks = SHIELD_TICKS;
        }
        if contacts.gem {
            self.score += 1;
            self.move_gem();
        }
    }

    /// Indexes all the nodes, and tests the player against those that are near it.
    fn find_contacts(&self, tick: &mut Tick<'_, Self>) -> Contacts {
        let graph = &self.graph;
        let player = Circle {
            center: self.position_of(self.player),
            radius: PLAYER_HIT_RADIUS,
        };
        let all_bounds = (0..graph.nodes().len()).map(|row| graph.bounds(row));
        tick.space.index(all_bounds);

        let mut contacts = Contacts::default();
        for (row, _) in tick.space.pairs_with([player.bounds()]).iter() {
            let bounds = graph.bounds(row as usize);
            let node = Circle {
                center: bounds.center(),
                radius: bounds.size().x / 2.0,
            };
            match graph.nodes()[row as usize].data.look {
                Look::Ship | Look::Flame => {}
                Look::Gem => contacts.gem |= player.touches(node),
                Look::Hub | Look::Moon => contacts.enemy |= player.touches(node),
            }
        }
        contacts
    }

    /// Puts the gem at a random place near the player.
    pub(super) fn move_gem(&mut self) {
        let near_player = Aabb::around(self.position_of(self.player), VIEW * GEM_REACH_SHARE);
        let area = near_player.intersection(self.world.grown(-GEM_EDGE_MARGIN));
        if let Some(gem) = self.graph.get_mut(self.gem) {
            gem.position = random_point(&mut self.rng, area);
        }
    }
}
