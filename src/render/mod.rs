//! A draw list to batches, on the session's thread, and batches to a texture, on the GPU.

mod batches;
mod compositor;
mod gpu;
mod gpu_timer;
mod painter;
mod pipelines;
mod renderer;
mod surface;

pub use batches::{Batch, Picture};
pub use compositor::{Compositor, DebugView};
pub use gpu::{Gpu, GpuError};
pub use gpu_timer::GpuTime;
pub use renderer::Renderer;
