//! Passes what a Bevy app logs on to the workbench's Log panel.

use std::fmt::{Debug, Write};
use std::sync::OnceLock;

use bevy_log::tracing::field::Field;
use bevy_log::tracing::{Event, Level};
use framelab::probe::Logger;
use log::Log;

static LOGGER: OnceLock<Logger> = OnceLock::new();

pub(crate) fn send_to(logger: Logger) {
    // A process has one link, so a second app has nothing new.
    let _ = LOGGER.set(logger);
}

pub(crate) fn pass_on(event: &Event<'_>) {
    let Some(logger) = LOGGER.get() else {
        return;
    };
    let mut text = String::new();
    event.record(&mut |field: &Field, value: &dyn Debug| {
        // Writing to a string cannot fail.
        let _ = match field.name() {
            "message" => write!(text, "{value:?} "),
            name if name.starts_with("log.") => Ok(()),
            name => write!(text, "{name}={value:?} "),
        };
    });
    let level = match *event.metadata().level() {
        Level::ERROR => log::Level::Error,
        Level::WARN => log::Level::Warn,
        Level::INFO => log::Level::Info,
        Level::DEBUG => log::Level::Debug,
        Level::TRACE => log::Level::Trace,
    };
    logger.log(
        &log::Record::builder()
            .level(level)
            .target(event.metadata().target())
            .args(format_args!("{}", text.trim_end()))
            .build(),
    );
}
