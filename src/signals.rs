//! Ctrl-C, SIGTERM and SIGHUP, which all ask the program to save what it has and end.

use std::time::{Duration, Instant};

/// A closing terminal sends two signals at once, which is not a user who has run out of patience.
const ONE_REQUEST: Duration = Duration::from_secs(1);

/// Runs `stop` on a thread of its own at the first signal. A later one ends the program at once.
/// A host program with a handler of its own keeps it.
pub(crate) fn on_stop(stop: impl FnOnce() + Send + 'static) {
    let mut stop = Some(stop);
    let mut first = Instant::now();
    let handler = move || match stop.take() {
        Some(stop) => {
            first = Instant::now();
            std::thread::spawn(stop);
        }
        None if first.elapsed() > ONE_REQUEST => std::process::exit(130),
        None => {}
    };
    keeping_nohup(|| {
        let _ = ctrlc::set_handler(handler);
    });
}

/// `nohup` has a program ignore SIGHUP, which `install` must not undo.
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
