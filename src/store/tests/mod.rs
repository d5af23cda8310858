//! Writing files.

mod output;
