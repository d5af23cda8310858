//! Keeps the sampler's thread from waiting behind a worker on a machine with no core to spare.
//!
//! Once that thread has had more than its share of a core, Linux lets it back only at the next
//! scheduling decision there, which may be milliseconds away. A worker that lives for less than
//! that is then never sampled. So on each core a thread wakes often and does nothing, which forces
//! such a decision.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::sampler::ticker::Controls;

const PERIOD: Duration = Duration::from_micros(150);
/// With more cores than this, the sampler's thread is taken to have one of its own.
const MOST_CORES: usize = 4;

/// Starts the threads, which end with the sampler.
pub(in crate::sampler) fn start_nudgers(controls: &Arc<Controls>) {
    let cores = allowed_cores();
    if cores.len() > MOST_CORES || std::env::var_os("NO_NUDGE").is_some() {
        return;
    }
    for core in cores {
        let controls = Arc::clone(controls);
        // Without one the samples are only less even.
        let _ = crate::sampler::spawn("framelab nudger", move || {
            stay_on(core);
            super::wake_on_time();
            while !controls.is_ended.load(Relaxed) {
                std::thread::sleep(PERIOD);
            }
        });
    }
}

fn allowed_cores() -> Vec<usize> {
    // SAFETY: the set is plain integers, and its size is passed with it.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        let cores = 0..libc::CPU_SETSIZE as usize;
        cores.filter(|&core| libc::CPU_ISSET(core, &set)).collect()
    }
}

fn stay_on(core: usize) {
    // SAFETY: as above, and `core` is from such a set.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(core, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}
