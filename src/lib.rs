pub mod draw;
pub mod engine;
pub mod games;
pub mod instrument;
pub mod optimiser;
pub mod prelude;
pub mod spatial;
mod spelling;
pub use instrument::CountingAllocator;
