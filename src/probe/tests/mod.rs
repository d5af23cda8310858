//! The boxes that a program gives us without a probe. A probe itself needs a process of its own,
//! and is tested in tests/all/probe.rs.

mod boxes_csv;
