//! What measuring rests on: puffin scopes routed per session, allocation counts, worker
//! threads and cancellation.

mod allocator;
mod cancel;
mod routing;
mod workers;

pub use allocator::{Allocated, CountingAllocator};
pub use cancel::Cancel;
pub(crate) use routing::ThreadLabels;
pub use routing::{Clock, Inbox, Scope, mute_this_thread, scope_name};
pub use workers::Workers;
