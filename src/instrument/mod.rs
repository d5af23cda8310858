//! What measuring rests on: puffin scopes routed per session, allocation counts, worker
//! threads and cancellation.

mod allocator;
mod cancel;
#[cfg(feature = "sampler")]
mod cores;
mod routing;
mod scope_names;
mod simd;
mod thread_labels;
#[cfg(feature = "sampler")]
mod thread_roles;
mod thread_time;
mod workers;

pub(crate) use allocator::Allocated;
pub use allocator::CountingAllocator;
#[cfg(feature = "workbench")]
pub(crate) use allocator::observer::observe_allocations;
pub use cancel::Cancel;
#[cfg(feature = "workbench")]
pub(crate) use cores::move_to_core;
#[cfg(all(feature = "sampler", target_os = "linux"))]
pub(crate) use cores::{allowed_cores, stay_on};
pub use routing::Clock;
pub(crate) use routing::{Inbox, mute_this_thread};
#[cfg(feature = "player")]
pub(crate) use scope_names::Scope;
pub(crate) use scope_names::{ask_for_names, describe_scope, end_global_frame};
pub(crate) use simd::simd_level;
pub(crate) use thread_labels::ThreadLabels;
#[cfg(feature = "sampler")]
pub(crate) use thread_roles::{SessionId, ThreadId, ThreadRole};
pub(crate) use thread_time::{ThreadReading, ThreadTime, process_cpu};
pub use workers::Workers;
