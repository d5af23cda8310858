//! Ctrl-C, SIGTERM and SIGHUP, which all ask the program to save what it has and end.

use std::time::{Duration, Instant};

/// Signals within this time of the first are one request, because a closing terminal sends two at once.
const SAME_REQUEST_WITHIN: Duration = Duration::from_secs(1);
/// The exit code by which shells know a program that Ctrl-C ended: 128 plus SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// Runs `stop` on a thread of its own at the first signal. A later one ends the program at once.
/// A host program with a handler of its own keeps it.
pub(crate) fn on_stop(stop: impl FnOnce() + Send + 'static) {
    let mut stop = Some(stop);
    let mut first_signal_at = Instant::now();
    let handler = move || {
        if let Some(stop) = stop.take() {
            first_signal_at = Instant::now();
            std::thread::spawn(stop);
        } else if first_signal_at.elapsed() > SAME_REQUEST_WITHIN {
            std::process::exit(INTERRUPTED_EXIT_CODE);
        }
    };
    keeping_nohup(|| {
        // This fails if there is a handler already, which then stays.
        let _ = ctrlc::set_handler(handler);
    });
}

/// Runs `install`, and then ignores SIGHUP again if it was ignored before, as it is under `nohup`.
#[cfg(unix)]
fn keeping_nohup(install: impl FnOnce()) {
    // SAFETY: the struct is plain data, and with no new action the call only fills it in.
    let is_ignored = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    };
    install();
    if is_ignored {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
fn keeping_nohup(install: impl FnOnce()) {
    install();
}
