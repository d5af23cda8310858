//! What is drawn from a profile: its spikes, their causes, and its differences from another.

mod diff;
mod planted_faults;
mod profiles;
mod spike_causes;
mod spike_finding;
