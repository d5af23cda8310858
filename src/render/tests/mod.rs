//! Pictures, judged by their pixels. These tests need a GPU driver, if only a software one, and
//! fail without it.

mod compositing;
mod drawing;
mod games;
#[cfg(target_os = "linux")]
mod gl;
mod support;
