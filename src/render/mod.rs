//! A draw list to batches, on the session's thread, and batches to a texture, on the GPU.

mod batches;
mod compositor;
mod gpu;
mod gpu_timer;
mod painter;
mod picture;
mod pipelines;
mod readback;
mod renderer;
mod surface;

pub use batches::Batch;
pub use compositor::{Compositor, DebugView};
pub use gpu::{Gpu, GpuError};
pub use gpu_timer::GpuTime;
pub use picture::Picture;
pub use renderer::Renderer;
