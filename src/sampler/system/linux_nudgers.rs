//! Keeps the sampler's thread from waiting behind a worker on a machine with no core to spare.
//!
//! Once that thread has had more than its share of a core, Linux lets it back only at the next
//! scheduling decision there, which may be milliseconds away. A worker that lives for less than
//! that is then never sampled. So on each core a thread wakes often and does nothing, which forces
//! such a decision.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::instrument::{allowed_cores, stay_on};
use crate::sampler::ticker::Controls;

const PERIOD: Duration = Duration::from_micros(150);
/// With more cores than this, the sampler's thread is taken to have one of its own.
const MOST_CORES: usize = 4;

/// Starts the threads, which end with the sampler.
pub(in crate::sampler) fn start_nudgers(controls: &Arc<Controls>) {
    let cores = allowed_cores();
    if cores.len() > MOST_CORES {
        return;
    }
    for core in cores {
        let controls = Arc::clone(controls);
        // Without one the samples are only less even.
        let _ = crate::sampler::spawn("framelab nudger", move || {
            stay_on(&[core]);
            super::wake_on_time();
            while !controls.is_ended.load(Relaxed) {
                std::thread::sleep(PERIOD);
            }
        });
    }
}
