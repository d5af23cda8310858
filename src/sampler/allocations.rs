//! Finds the line that makes each allocation of a hosted game.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use serde::Serialize;

use super::stacks::Stacks;
use crate::instrument::{SessionId, ThreadRole, observe_allocations};
use crate::profile::{Call, Frame, Function, Names, OpenScopes, Origin, Stack};

/// Each allocation costs tens of microseconds to trace, so no more than this many are.
const MOST_TRACED: usize = 50_000;
const MAX_CALLS: usize = 48;
/// Outwards from the allocation, the game's own calls begin after the last of these.
const ALLOCATOR_CODE: [&str; 5] = [
    "note_allocation",
    "CountingAllocator",
    "__rust_alloc",
    "__rust_realloc",
    "::observer::notify",
];

struct Allocation {
    thread: Arc<str>,
    time_ns: i64,
    size_bytes: usize,
    addresses: Vec<u64>,
}

/// The standard lock allocates nothing.
static TRACED: Mutex<Vec<Allocation>> = Mutex::new(Vec::new());

/// The allocations that one line makes in one scope.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AllocationSite {
    /// The innermost function that is not the standard library's.
    pub function: String,
    /// That function's source file.
    pub file: Option<String>,
    /// The line that allocates, from 1, if it is known.
    pub line: Option<u32>,
    /// The innermost scope that was open.
    pub scope: String,
    /// How many allocations and reallocations it made.
    pub count: u64,
    /// How many bytes they asked for in all.
    pub bytes: u64,
    #[serde(skip)]
    pub(crate) source: Arc<Function>,
}

#[derive(Default)]
pub(crate) struct AllocationTracer {
    stacks: Stacks,
    sites: IndexMap<(Arc<Function>, u32, String), AllocationSite>,
    traced: Vec<Allocation>,
    traced_count: usize,
}

impl AllocationTracer {
    /// Runs one frame of `session`, and notes its allocations for [`file`](Self::file).
    pub(crate) fn trace<R>(&mut self, session: SessionId, run_frame: impl FnOnce() -> R) -> R {
        observe_allocations(session, note_allocation, || {
            let result = run_frame();
            // Taking them allocates nothing, so the observer does not wait for this lock.
            self.traced =
                std::mem::take(&mut TRACED.lock().unwrap_or_else(PoisonError::into_inner));
            result
        })
    }

    /// Whether as many allocations have been traced as will be.
    pub(crate) fn is_full(&self) -> bool {
        self.traced_count >= MOST_TRACED
    }

    /// Counts the allocations that the last traced frame made inside its scopes. The others are
    /// the workbench's. Returns false if the frame made more than could be traced.
    pub(crate) fn file(&mut self, frame: &Frame, names: &Names) -> bool {
        let traced = std::mem::take(&mut self.traced);
        let is_whole = traced.len() < MOST_TRACED;
        let mut scopes = OpenScopes::among(&frame.spans);
        for allocation in traced {
            if let Some(thread) = names.find(&allocation.thread)
                && let Some(scope) = scopes.at(thread, allocation.time_ns)
                && let Some(stack) = self.stacks.resolve(&allocation.addresses)
                && let Some(call) = call_site(&stack)
            {
                self.count(call, &names[scope], allocation.size_bytes);
            }
        }
        is_whole
    }

    fn count(&mut self, call: &Call, scope: &str, size_bytes: usize) {
        let key = (Arc::clone(&call.function), call.line, scope.to_owned());
        let site = self.sites.entry(key).or_insert_with(|| AllocationSite {
            function: call.function.name.clone(),
            file: call.function.file.clone(),
            line: Some(call.line).filter(|&line| line > 0),
            scope: scope.into(),
            count: 0,
            bytes: 0,
            source: Arc::clone(&call.function),
        });
        site.count += 1;
        site.bytes += size_bytes as u64;
        self.traced_count += 1;
    }

    /// The sites, with the one that allocates most often first.
    pub(crate) fn into_sites(self) -> Vec<AllocationSite> {
        let mut sites: Vec<AllocationSite> = self.sites.into_values().collect();
        sites.sort_by_key(|site| std::cmp::Reverse((site.count, site.bytes)));
        sites
    }
}

fn note_allocation(size_bytes: usize) {
    let time_ns = puffin::now_ns();
    let Some(thread) = ThreadRole::own_label() else {
        return;
    };
    let mut traced = TRACED.lock().unwrap_or_else(PoisonError::into_inner);
    if traced.len() >= MOST_TRACED {
        return;
    }
    let mut addresses = Vec::new();
    // SAFETY: the lock keeps threads from tracing at once. The crate's own lock would allocate.
    unsafe {
        backtrace::trace_unsynchronized(|frame| {
            addresses.push((frame.ip().addr() as u64).saturating_sub(1));
            addresses.len() < MAX_CALLS
        });
    }
    traced.push(Allocation {
        thread,
        time_ns,
        size_bytes,
        addresses,
    });
}

/// The innermost call outside the allocator that is not the runtime's. `None` if the allocation is
/// for measuring, and so the workbench's.
fn call_site(stack: &Stack) -> Option<&Call> {
    let mut calls = stack.calls();
    let is_allocator = |call: &&Call| {
        let name = &call.function.name;
        ALLOCATOR_CODE.iter().any(|code| name.contains(code))
    };
    // A stripped program has no names to go by.
    calls.truncate(calls.iter().position(is_allocator).unwrap_or(calls.len()));

    let site = calls
        .into_iter()
        .rfind(|call| call.function.origin != Origin::Runtime)?;
    let file = site.function.file.as_deref().unwrap_or_default();
    let is_for_scopes = site.function.name.contains("puffin::") || file.starts_with("puffin-");
    if is_for_scopes { None } else { Some(site) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With full debug information, the function that counts a system's allocations is in the stack too.
    #[test]
    fn the_site_is_the_games_last_call_before_the_allocator() {
        let calls = [
            (
                "framelab::instrument::allocator::Allocated::during",
                Origin::Dependency,
            ),
            ("game::grow", Origin::Own),
            ("alloc::vec::Vec::push", Origin::Runtime),
            (
                "<framelab::instrument::allocator::CountingAllocator as GlobalAlloc>::alloc",
                Origin::Dependency,
            ),
            (
                "framelab::instrument::allocator::observer::notify",
                Origin::Dependency,
            ),
        ];
        let mut stack = None;
        for (name, origin) in calls {
            let function = Function {
                name: name.into(),
                origin,
                file: None,
                local_path: None,
            };
            let call = Call {
                function: Arc::new(function),
                line: 1,
                is_inlined: false,
            };
            stack = Some(Stack::new(call, stack.as_ref()));
        }
        assert_eq!(
            call_site(&stack.unwrap()).unwrap().function.name,
            "game::grow"
        );
    }
}
