//! Turns a game's panic into an error that says where it happened.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use parking_lot::Mutex;

use crate::engine::Halt;

/// So many of the latest panics are remembered, since several copies of a game may fail at once.
const MOST_REMEMBERED: usize = 16;

/// The message and the source line of the latest panics. Only a hook is told the line, and it may
/// run on a worker, not on the thread that catches the panic.
static PANICS: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

/// Runs game code, and turns a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Halt>) -> Result<T, Halt> {
    static HOOK: Once = Once::new();
    HOOK.call_once(remember_source_lines);

    let panic = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return result,
        Err(panic) => panic,
    };
    let message = if let Some(text) = panic.downcast_ref::<String>() {
        text
    } else if let Some(text) = panic.downcast_ref::<&str>() {
        *text
    } else {
        "no message"
    };

    let panics = PANICS.lock();
    Err(Halt::Panicked(
        match panics.iter().rfind(|(known, _)| known == message) {
            Some((_, line)) => format!("{message}, at {line}"),
            None => message.into(),
        },
    ))
}

fn remember_source_lines() {
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if let Some(location) = panic.location() {
            let message = panic.payload_as_str().unwrap_or("no message");
            let line = format!("{}:{}", location.file(), location.line());
            let mut panics = PANICS.lock();
            if panics.len() == MOST_REMEMBERED {
                panics.remove(0);
            }
            panics.push((message.into(), line));
        }
        earlier_hook(panic);
    }));
}
