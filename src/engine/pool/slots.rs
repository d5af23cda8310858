use serde::{Deserialize, Serialize};

use super::Rows;

/// Names one entity for as long as it lives, and never its slot's next tenant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    /// Its place in the pool's table.
    pub slot: u32,
    /// How many tenants the slot had before.
    pub generation: u32,
}

impl std::fmt::Display for Handle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}v{}", self.slot, self.generation)
    }
}

/// A pool's figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoolStats {
    /// Entities now.
    pub live: usize,
    /// Entities that fit without allocating.
    pub capacity: usize,
    /// The most there have been.
    pub high_water: usize,
    /// Spawns and despawns so far.
    pub churn: u64,
    /// Spawns that found it full, and so made it grow or were refused.
    pub exhausted: u64,
    /// Memory held.
    pub bytes: usize,
}

const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Slot {
    generation: u32,
    row: u32,
}

/// The handle allocator.
#[derive(Clone, Debug, Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    /// The slot of each live row, then the free slots in the order they will be reused.
    order: Vec<u32>,
    live: usize,
    churn: u64,
    pub capacity: usize,
    pub limit: Option<usize>,
    pub exhausted: u64,
}

impl Slots {
    #[inline]
    pub fn live(&self) -> usize {
        self.live
    }

    #[inline(always)]
    pub fn claim(&mut self) -> Handle {
        let row = self.live as u32;
        if self.live == self.order.len() {
            self.order.push(row);
            self.slots.push(Slot { generation: 0, row });
        }
        self.slots[self.order[self.live] as usize].row = row;
        (self.live, self.churn) = (self.live + 1, self.churn + 1);
        self.handle_of(row as usize)
    }

    #[inline]
    pub fn release(&mut self, row: usize) {
        (self.live, self.churn) = (self.live - 1, self.churn + 1);
        self.order.swap(row, self.live);
        self.slots[self.order[row] as usize].row = row as u32;
        let freed = &mut self.slots[self.order[self.live] as usize];
        *freed = Slot {
            generation: freed.generation.wrapping_add(1),
            row: VACANT,
        };
    }

    #[inline]
    pub fn handle_of(&self, row: usize) -> Handle {
        let slot = self.order[..self.live][row];
        Handle {
            slot,
            generation: self.slots[slot as usize].generation,
        }
    }

    #[inline]
    pub fn row_of(&self, handle: Handle) -> Option<usize> {
        let slot = self.slots.get(handle.slot as usize)?;
        (slot.generation == handle.generation && slot.row != VACANT).then_some(slot.row as usize)
    }

    pub fn is_taken(&self, slot: usize) -> bool {
        self.slots.get(slot).is_some_and(|slot| slot.row != VACANT)
    }

    /// Slots once used are kept, with their generations and the order of the free ones.
    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.slots.set_capacity(capacity);
        self.order.set_capacity(capacity);
    }

    pub fn stats(&self, row_bytes: usize) -> PoolStats {
        let Self {
            live,
            capacity,
            churn,
            exhausted,
            ..
        } = *self;
        PoolStats {
            live,
            capacity,
            high_water: self.slots.len(),
            churn,
            exhausted,
            bytes: row_bytes + self.slots.bytes() + self.order.bytes(),
        }
    }
}
