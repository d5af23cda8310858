//! A hecs world has neither `Clone` nor `Serialize`, so the three things that the workbench
//! needs are written by hand: a snapshot, a hash and a view for the inspectors.

use framelab::engine::PoolStats;
use framelab::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

pub const MOTE_RADIUS: f32 = 4.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
}

impl Body {
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(MOTE_RADIUS))
    }
}

/// For how many more ticks a mote glows from its last touch.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Heat(pub u8);

/// The motes, each of which has a [`Body`] and a [`Heat`].
#[derive(Default)]
pub struct Entities {
    pub world: hecs::World,
    /// The entities in order of id. The order of a query depends on the world's history, and this
    /// does not.
    pub rows: Vec<hecs::Entity>,
}

impl Entities {
    /// Adds a cold mote.
    pub fn spawn(&mut self, body: Body) {
        let entity = self.world.spawn((body, Heat(0)));
        self.rows.push(entity);
    }

    fn components(&self, row: usize) -> (Body, Heat) {
        let mut query = self.world.query_one::<(&Body, &Heat)>(self.rows[row]);
        let (body, heat) = query.get().expect("every row is a mote");
        (*body, *heat)
    }
}

/// A snapshot is a clone. Each entity keeps its id in it.
impl Clone for Entities {
    fn clone(&self) -> Self {
        let mut world = hecs::World::new();
        for (row, &entity) in self.rows.iter().enumerate() {
            world.spawn_at(entity, self.components(row));
        }
        Self {
            world,
            rows: self.rows.clone(),
        }
    }
}

/// The state hash is taken of what this writes.
impl Serialize for Entities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let motes = (0..self.rows.len()).map(|row| self.components(row));
        serializer.collect_seq(motes)
    }
}

/// The inspectors show and edit the motes through this.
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
        let entity = self.rows[row];
        // hecs keeps an entity's generation in the upper half of its bits.
        let generation = (entity.to_bits().get() >> 32) as u32;
        Handle {
            slot: entity.id(),
            generation,
        }
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        let row = self
            .rows
            .binary_search_by_key(&handle.slot, |entity| entity.id())
            .ok()?;
        // The id may have passed to an entity of a later generation.
        if self.handle(row) == handle {
            Some(row)
        } else {
            None
        }
    }

    fn bounds(&self, row: usize) -> Aabb {
        let (body, _) = self.components(row);
        body.bounds()
    }

    fn fields(&self, row: usize) -> Value {
        let (body, heat) = self.components(row);
        json!({"position": body.position, "velocity": body.velocity, "heat": heat})
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        let body = Body::deserialize(&fields).map_err(|error| error.to_string())?;
        let heat = Heat::deserialize(&fields["heat"]).map_err(|error| error.to_string())?;
        self.world
            .insert(self.rows[row], (body, heat))
            .map_err(|error| error.to_string())
    }
}
