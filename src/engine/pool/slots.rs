//! Handles, and the table that leads from a handle to its entity's row.

use serde::{Deserialize, Serialize};

use super::Rows;

/// Names one entity for as long as it lives, and never a later entity in the same slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    /// The entity's place in the pool's table.
    pub slot: u32,
    /// How many entities had the slot before this one.
    pub generation: u32,
}

impl std::fmt::Display for Handle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}v{}", self.slot, self.generation)
    }
}

impl std::str::FromStr for Handle {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((slot, generation)) = text.split_once('v')
            && let Ok(slot) = slot.parse()
            && let Ok(generation) = generation.parse()
        {
            return Ok(Self { slot, generation });
        }
        Err("a handle reads like 17v0")
    }
}

/// How full a pool is, how busy it has been and how much memory it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoolStats {
    /// Entities that are live now.
    pub live: usize,
    /// Entities that fit without allocating.
    pub capacity: usize,
    /// The most entities that have been live at once.
    pub high_water: usize,
    /// Spawns and despawns so far.
    pub churn: u64,
    /// Spawns that found the pool full, and so made it grow or were refused.
    pub exhausted: u64,
    /// The memory that the pool holds, spare capacity included.
    pub bytes: usize,
}

/// The row of a slot that no entity has.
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
    /// The most entities that may be live; `None` for a pool that grows without limit.
    pub limit: Option<usize>,
    /// Spawns that found the pool full.
    pub exhausted: u64,
}

impl Slots {
    #[inline]
    pub(super) fn live(&self) -> usize {
        self.live
    }

    /// Gives a slot to a new last row: a free one, or else a new one.
    #[inline(always)]
    pub(super) fn claim(&mut self) -> Handle {
        let row = self.live as u32;
        if self.live == self.order.len() {
            // Every slot is taken, so the new slot's number is the same as the row's.
            self.order.push(row);
            self.slots.push(Slot { generation: 0, row });
        }

        let slot = self.order[self.live] as usize;
        self.slots[slot].row = row;
        self.live += 1;
        self.churn += 1;
        self.handle_of(row as usize)
    }

    /// Frees the slot of `row`, and notes that the last row's entity takes that row.
    #[inline]
    pub(super) fn release(&mut self, row: usize) {
        self.live -= 1;
        self.churn += 1;
        self.order.swap(row, self.live);

        let moved_slot = self.order[row] as usize;
        self.slots[moved_slot].row = row as u32;

        let freed_slot = self.order[self.live] as usize;
        let freed = &mut self.slots[freed_slot];
        freed.generation = freed.generation.wrapping_add(1);
        freed.row = VACANT;
    }

    #[inline]
    pub(super) fn handle_of(&self, row: usize) -> Handle {
        let slot = self.order[..self.live][row];
        Handle {
            slot,
            generation: self.slots[slot as usize].generation,
        }
    }

    #[inline]
    pub(super) fn row_of(&self, handle: Handle) -> Option<usize> {
        let slot = self.slots.get(handle.slot as usize)?;
        if slot.generation == handle.generation && slot.row != VACANT {
            Some(slot.row as usize)
        } else {
            None
        }
    }

    pub(super) fn is_taken(&self, slot: usize) -> bool {
        self.slots.get(slot).is_some_and(|slot| slot.row != VACANT)
    }

    /// Grows or shrinks the table. Slots once used are kept, with their generations and the order of
    /// the free ones.
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.slots.set_capacity(capacity);
        self.order.set_capacity(capacity);
    }

    /// The figures of a pool with these slots, whose rows hold `row_bytes` of memory.
    pub(super) fn stats(&self, row_bytes: usize) -> PoolStats {
        PoolStats {
            live: self.live,
            capacity: self.capacity,
            high_water: self.slots.len(),
            churn: self.churn,
            exhausted: self.exhausted,
            bytes: row_bytes + self.slots.bytes() + self.order.bytes(),
        }
    }
}
