//! What measuring rests on: puffin scopes routed per session, allocation counts, worker
//! threads and cancellation.

mod allocator;
mod cancel;
mod routing;
mod thread_time;
mod workers;

pub use allocator::{Allocated, CountingAllocator};
pub use cancel::Cancel;
pub use routing::{Clock, Inbox, Scope, mute_this_thread, scope_name};
pub(crate) use routing::{ThreadLabels, ask_for_names, end_global_frame};
pub(crate) use thread_time::{ThreadReading, ThreadTime};
pub use workers::Workers;
