//! Choosing the core that a thread runs on.

/// The cores that this thread may run on.
#[cfg(target_os = "linux")]
pub(crate) fn allowed_cores() -> Vec<usize> {
    // SAFETY: the set is plain integers, and its size is passed with it.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        let cores = 0..libc::CPU_SETSIZE as usize;
        cores.filter(|&core| libc::CPU_ISSET(core, &set)).collect()
    }
}

/// Keeps this thread on some of the [`allowed_cores`].
#[cfg(target_os = "linux")]
pub(crate) fn stay_on(cores: &[usize]) {
    // SAFETY: as above, and each core is from such a set.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        for &core in cores {
            libc::CPU_SET(core, &mut set);
        }
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

/// Moves this thread to the core that `turn` picks, and leaves it free to move on. Cores differ in
/// speed, and two processes that take turns would otherwise each keep to one. It works only on Linux.
#[cfg(feature = "workbench")]
pub(crate) fn move_to_core(turn: usize) {
    cfg_select! {
        target_os = "linux" => {
            let cores = allowed_cores();
            if let Some(position) = turn.checked_rem(cores.len()) {
                stay_on(&[cores[position]]);
                stay_on(&cores);
            }
        }
        _ => { let _ = turn; }
    }
}
