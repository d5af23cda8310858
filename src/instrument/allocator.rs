//! A global allocator that counts each thread's allocations.

#[cfg(feature = "workbench")]
pub(super) mod observer;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The system allocator, counting what each thread asks of it.
///
/// Install it to get allocation figures; without it they are absent.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
/// ```
pub struct CountingAllocator;

/// Running totals of one thread's use of the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Allocated {
    /// The number of allocations and reallocations.
    pub calls: u64,
    /// Bytes allocated less bytes freed.
    pub net_bytes: i64,
}

/// Whether a [`CountingAllocator`] has ever allocated, which shows that it is the global allocator.
static INSTALLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static TOTALS: Cell<Allocated> = const { Cell::new(Allocated { calls: 0, net_bytes: 0 }) };
}

impl Allocated {
    /// The calling thread's totals, or `None` without a [`CountingAllocator`].
    pub(crate) fn so_far() -> Option<Self> {
        if INSTALLED.load(Relaxed) {
            Some(TOTALS.get())
        } else {
            None
        }
    }

    /// Runs `work` and says what it allocated.
    pub(crate) fn during<R>(work: impl FnOnce() -> R) -> (R, Option<Self>) {
        let before = TOTALS.get();
        let result = work();
        let used = Self::so_far().map(|after| Self {
            calls: after.calls - before.calls,
            net_bytes: after.net_bytes - before.net_bytes,
        });
        (result, used)
    }

    /// Runs some of the workbench's own work inside the game's, without charging what it allocates.
    #[cfg(feature = "player")]
    pub(crate) fn left_out<R>(work: impl FnOnce() -> R) -> R {
        let before = TOTALS.get();
        let result = work();
        TOTALS.set(before);
        result
    }

    /// Adds to the calling thread's totals.
    pub(super) fn charge(calls: u64, bytes: i64) {
        let totals = TOTALS.get();
        TOTALS.set(Self {
            calls: totals.calls + calls,
            net_bytes: totals.net_bytes + bytes,
        });
    }
}

/// Counts one allocation or reallocation of `size_bytes`, by which the heap grew by `bytes`.
fn count(size_bytes: usize, bytes: i64) {
    cfg_select! {
        feature = "workbench" => { observer::notify(size_bytes); }
        _ => { let _ = size_bytes; }
    }
    // Loading first keeps the flag's cache line shared between cores.
    if !INSTALLED.load(Relaxed) {
        INSTALLED.store(true, Relaxed);
    }
    Allocated::charge(1, bytes);
}

// SAFETY: every call goes to `System` unchanged, and the counting never allocates.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), layout.size() as i64);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), layout.size() as i64);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, size as i64 - layout.size() as i64);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        Allocated::charge(0, -(layout.size() as i64));
        unsafe { System.dealloc(block, layout) }
    }
}
