//! Captures as they are saved, served and read, where that takes more than the public API.

mod long;
mod mutations;
#[path = "../../../tests/all/other_tools.rs"]
mod other_tools;
mod saving;
mod serving;
#[allow(dead_code, reason = "the tests in its own folder use the rest")]
#[path = "../../../tests/all/traces.rs"]
mod traces;
