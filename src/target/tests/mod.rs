//! The targets, driven through their connections.

mod over_bytes;
