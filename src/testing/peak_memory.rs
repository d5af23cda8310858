//! The unit tests' allocator: the counting one, which also notes the most that each thread has held.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use crate::instrument::{Allocated, CountingAllocator};

#[global_allocator]
static ALLOCATOR: PeakAllocator = PeakAllocator;

thread_local! {
    static PEAK_BYTES: Cell<i64> = const { Cell::new(0) };
}

struct PeakAllocator;

fn note_peak() {
    let held_bytes = Allocated::so_far().unwrap_or_default().net_bytes;
    PEAK_BYTES.set(PEAK_BYTES.get().max(held_bytes));
}

// SAFETY: every call goes to the counting allocator unchanged.
unsafe impl GlobalAlloc for PeakAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { CountingAllocator.alloc(layout) };
        note_peak();
        block
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { CountingAllocator.alloc_zeroed(layout) };
        note_peak();
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let block = unsafe { CountingAllocator.realloc(block, layout, size) };
        note_peak();
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { CountingAllocator.dealloc(block, layout) }
    }
}

/// Runs `work`, and also returns the most that this thread held meanwhile beyond what it held before.
pub(crate) fn with_peak_bytes<R>(work: impl FnOnce() -> R) -> (R, i64) {
    let before_bytes = Allocated::so_far().unwrap().net_bytes;
    PEAK_BYTES.set(before_bytes);
    let result = work();
    (result, PEAK_BYTES.get() - before_bytes)
}
