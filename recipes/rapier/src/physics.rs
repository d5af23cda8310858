//! rapier's world as a part of a game's state, and as a pool.

use framelab::engine::{Channel, PoolStats, StateReader};
use framelab::prelude::{Aabb, Handle, Inspect};
use rapier2d::prelude::{
    Collider, DebugColor, DebugRenderBackend, DebugRenderObject, DebugRenderPipeline, PhysicsWorld,
    RigidBody, RigidBodyHandle, Rotation, Vector,
};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

#[derive(Default)]
pub struct Physics {
    pub world: PhysicsWorld,
    /// The body of each row. rapier's own set has gaps.
    rows: Vec<RigidBodyHandle>,
}

/// What the inspectors show of a body, and what the state hash covers.
#[derive(Serialize, Deserialize)]
struct Body {
    position: [f32; 2],
    angle: f32,
    velocity: [f32; 2],
    spin: f32,
    is_sleeping: bool,
}

impl Physics {
    pub fn insert(&mut self, body: impl Into<RigidBody>, collider: impl Into<Collider>) {
        let (handle, _) = self.world.insert(body, collider);
        self.rows.push(handle);
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Draws the colliders, the bodies' axes and the joints.
    pub fn draw_debug(&self, channel: Channel<'_>) {
        self.world
            .debug_render(&mut DebugRenderPipeline::default(), &mut Lines(channel));
    }

    fn body(&self, row: usize) -> Body {
        let body = &self.world.bodies[self.rows[row]];
        Body {
            position: body.translation().to_array(),
            angle: body.rotation().angle(),
            velocity: body.linvel().to_array(),
            spin: body.angvel(),
            is_sleeping: body.is_sleeping(),
        }
    }
}

/// `PhysicsWorld` is not `Clone`. Its pipelines are only buffers, and all else is copied.
impl Clone for Physics {
    fn clone(&self) -> Self {
        let old = &self.world;
        let world = PhysicsWorld {
            gravity: old.gravity,
            integration_parameters: old.integration_parameters,
            islands: old.islands.clone(),
            broad_phase: old.broad_phase.clone(),
            narrow_phase: old.narrow_phase.clone(),
            bodies: old.bodies.clone(),
            colliders: old.colliders.clone(),
            impulse_joints: old.impulse_joints.clone(),
            multibody_joints: old.multibody_joints.clone(),
            soft_bodies: old.soft_bodies.clone(),
            ..PhysicsWorld::default()
        };
        Self {
            world,
            rows: self.rows.clone(),
        }
    }
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.len()).map(|row| self.body(row)))
    }
}

impl Inspect for Physics {
    fn stats(&self) -> PoolStats {
        PoolStats {
            live: self.len(),
            capacity: self.rows.capacity(),
            high_water: self.len(),
            ..PoolStats::default()
        }
    }

    fn handle(&self, row: usize) -> Handle {
        let (slot, generation) = self.rows[row].into_raw_parts();
        Handle { slot, generation }
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        let wanted = RigidBodyHandle::from_raw_parts(handle.slot, handle.generation);
        self.rows.iter().position(|&body| body == wanted)
    }

    fn bounds(&self, row: usize) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        for &collider in self.world.bodies[self.rows[row]].colliders() {
            let of_collider = self.world.colliders[collider].compute_aabb();
            let [min, max] = [of_collider.mins, of_collider.maxs];
            bounds = bounds.union([min.x, min.y, max.x, max.y].into());
        }
        bounds
    }

    fn fields(&self, row: usize) -> Value {
        serde_json::to_value(self.body(row)).unwrap_or_default()
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        let new: Body = serde_json::from_value(fields).map_err(|error| error.to_string())?;
        let body = &mut self.world.bodies[self.rows[row]];
        body.set_translation(new.position.into(), true);
        body.set_rotation(Rotation::new(new.angle), true);
        body.set_linvel(new.velocity.into(), true);
        body.set_angvel(new.spin, true);
        Ok(())
    }

    fn read_rows(&self, rows: std::ops::Range<usize>, reader: &mut StateReader<'_>) {
        for row in rows {
            reader.read(&self.body(row));
        }
    }
}

struct Lines<'a>(Channel<'a>);

impl DebugRenderBackend for Lines<'_> {
    fn draw_line(&mut self, _: DebugRenderObject<'_>, from: Vector, to: Vector, _: DebugColor) {
        self.0.line(from.to_array(), to.to_array());
    }
}
