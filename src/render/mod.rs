//! A draw list to batches, on the session's thread, and batches to a texture, on the GPU.

pub(crate) mod adapters;
mod batches;
mod compositor;
mod gpu;
mod gpu_timer;
mod painter;
mod picture;
mod pipelines;
#[cfg(feature = "workbench")]
mod readback;
mod renderer;
mod surface;
#[cfg(test)]
mod tests;

#[cfg(feature = "workbench")]
pub(crate) use batches::Batch;
pub use compositor::Compositor;
pub(crate) use compositor::DebugView;
pub use gpu::{Gpu, GpuError};
pub(crate) use picture::Picture;
#[cfg(feature = "workbench")]
pub(crate) use readback::read_pixels;
pub(crate) use renderer::Renderer;
