//! Takes the records of `log`, and through it those of `tracing`, that a system writes.

use std::cell::RefCell;
use std::sync::OnceLock;

use crate::instrument::Allocated;
use crate::notes::LogLine;

/// One system can write this many lines in a tick.
const MOST_LINES_A_TURN: usize = 100;

thread_local! {
    /// The records of the system that is running on this thread, if they are wanted.
    static RECORDS: RefCell<Option<Vec<LogLine>>> = const { RefCell::new(None) };
}

struct SystemLogger;

impl log::Log for SystemLogger {
    fn enabled(&self, _metadata: &log::Metadata<'_>) -> bool {
        let is_wanted = |records: &RefCell<Option<_>>| records.borrow().is_some();
        RECORDS.try_with(is_wanted).unwrap_or(false)
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            // Formatting runs the game's code, which may log too, so it comes before the borrow.
            Allocated::left_out(|| keep(LogLine::of(record)));
        }
    }

    fn flush(&self) {}
}

fn keep(line: LogLine) {
    RECORDS.with_borrow_mut(|records| match records {
        Some(records) if records.len() < MOST_LINES_A_TURN => records.push(line),
        Some(records) if records.len() == MOST_LINES_A_TURN => records.push(LogLine::left_out()),
        _ => {}
    });
}

/// Becomes the program's logger, unless it has one of its own. Returns whether it is.
pub(crate) fn install_logger() -> bool {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    *IS_INSTALLED.get_or_init(|| {
        let is_installed = log::set_logger(&SystemLogger).is_ok();
        if is_installed {
            log::set_max_level(log::LevelFilter::Debug);
        }
        is_installed
    })
}

/// Adds what this thread logs to `lines`, until it is dropped. A panic drops it too, so a system's
/// last words are kept.
pub(super) struct Listening<'a> {
    lines: &'a RefCell<Vec<LogLine>>,
    tick: u64,
    system: usize,
    name: &'static str,
}

impl<'a> Listening<'a> {
    pub(super) fn start(
        lines: &'a RefCell<Vec<LogLine>>,
        tick: u64,
        system: usize,
        name: &'static str,
    ) -> Self {
        RECORDS.set(Some(Vec::new()));
        Self {
            lines,
            tick,
            system,
            name,
        }
    }
}

impl Drop for Listening<'_> {
    fn drop(&mut self) {
        Allocated::left_out(|| {
            for line in RECORDS.take().unwrap_or_default() {
                self.lines.borrow_mut().push(LogLine {
                    tick: self.tick,
                    system: Some(self.system),
                    source: self.name.into(),
                    ..line
                });
            }
        });
    }
}
