//! A hecs world has neither `Clone` nor `Serialize`, so the three things that the workbench
//! needs are written by hand: a snapshot, a hash and a view for the inspectors.

use framelab::engine::PoolStats;
use framelab::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
}

impl Body {
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(4.0))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Heat(pub u8);

#[derive(Default)]
pub struct Entities {
    pub world: hecs::World,
    /// In order of id. The order of a query depends on the world's history, and this does not.
    pub rows: Vec<hecs::Entity>,
}

impl Entities {
    fn components(&self, row: usize) -> (Body, Heat) {
        let mut query = self.world.query_one::<(&Body, &Heat)>(self.rows[row]);
        query
            .get()
            .map(|(body, heat)| (*body, *heat))
            .expect("every row is a mote")
    }
}

impl Clone for Entities {
    fn clone(&self) -> Self {
        let mut world = hecs::World::new();
        self.rows
            .iter()
            .enumerate()
            .for_each(|(row, &entity)| world.spawn_at(entity, self.components(row)));
        Self {
            world,
            rows: self.rows.clone(),
        }
    }
}

impl Serialize for Entities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.rows.len()).map(|row| self.components(row)))
    }
}

impl Inspect for Entities {
    fn stats(&self) -> PoolStats {
        let live = self.rows.len();
        PoolStats {
            live,
            capacity: live,
            high_water: live,
            bytes: live * size_of::<(Body, Heat, hecs::Entity)>(),
            ..PoolStats::default()
        }
    }

    fn handle(&self, row: usize) -> Handle {
        Handle {
            slot: self.rows[row].id(),
            generation: (self.rows[row].to_bits().get() >> 32) as u32,
        }
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        self.rows
            .binary_search_by_key(&handle.slot, |entity| entity.id())
            .ok()
            .filter(|&row| self.handle(row) == handle)
    }

    fn bounds(&self, row: usize) -> Aabb {
        self.components(row).0.bounds()
    }

    fn fields(&self, row: usize) -> Value {
        let (body, heat) = self.components(row);
        json!({"position": body.position, "velocity": body.velocity, "heat": heat})
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        let components = Body::deserialize(&fields)
            .and_then(|body| Ok((body, Heat::deserialize(&fields["heat"])?)));
        self.world
            .insert(
                self.rows[row],
                components.map_err(|error| error.to_string())?,
            )
            .map_err(|error| error.to_string())
    }
}
