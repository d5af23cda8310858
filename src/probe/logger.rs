//! Passes a linked program's log lines on to the workbench.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::notes::LogLine;

const MOST_LINES_A_FRAME: usize = 200;

/// The lines of the frame in progress.
pub(super) type FrameLines = Arc<Mutex<Vec<LogLine>>>;

/// A `log::Log` whose records land in the Log panel, by frame. It does nothing while its
/// [`Probe`](super::Probe) is not linked.
///
/// ```
/// let probe = framelab::probe::Probe::link();
/// if let Some(logger) = probe.logger() {
///     log::set_boxed_logger(Box::new(logger))?;
///     log::set_max_level(log::LevelFilter::Info);
/// }
/// # Ok::<(), log::SetLoggerError>(())
/// ```
#[derive(Clone)]
pub struct Logger(pub(super) Weak<Mutex<Vec<LogLine>>>);

impl log::Log for Logger {
    fn enabled(&self, _metadata: &log::Metadata<'_>) -> bool {
        self.0.strong_count() > 0
    }

    fn log(&self, record: &log::Record<'_>) {
        let Some(lines) = self.0.upgrade() else {
            return;
        };
        // Formatting runs the game's code, which may log too.
        let line = LogLine::of(record);
        let mut lines = lines.lock();
        if lines.len() < MOST_LINES_A_FRAME {
            lines.push(line);
        } else if lines.len() == MOST_LINES_A_FRAME {
            lines.push(LogLine::left_out());
        }
    }

    fn flush(&self) {}
}
