//! Results go to stdout; notices and progress go to stderr.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};

use crate::capture::Report;
use crate::engine::{Halt, KnobValues};
use crate::experiment::{Allowance, Job, snippet};
use crate::format::printable;
use crate::instrument::Cancel;

/// The most scopes or counters in a table; `--json` has them all.
const MAX_ROWS: usize = 40;

pub(super) fn say(line: impl AsRef<str>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line.as_ref()))
}

pub(super) fn notice(line: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

pub(super) fn note_software_driver(gpu: &crate::render::Gpu) {
    if gpu.is_software {
        notice(&format!(
            "note: {} is a software driver, so its GPU time says little about a real GPU",
            gpu.name
        ));
    }
}

pub(super) fn json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}

/// A table whose first `text_columns` are text and the rest figures.
pub(super) fn table<H: ToString>(
    header: impl IntoIterator<Item = H>,
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(
        header
            .into_iter()
            .map(|title| printable(&title.to_string())),
    );
    table.add_rows(
        rows.into_iter()
            .map(|row| row.into_iter().map(|cell| printable(&cell))),
    );
    table
        .column_iter_mut()
        .skip(text_columns)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    if table.is_empty() {
        Ok(())
    } else {
        writeln!(io::stdout(), "\n{}", table.trim_fmt())
    }
}

/// A bar that shows only on a terminal, and leaves nothing behind.
pub(super) fn progress(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// A token that Ctrl-C, SIGTERM and SIGHUP raise, so that work can end with what it has.
pub(super) fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    let to_raise = cancel.clone();
    crate::signals::on_stop(move || to_raise.raise());
    cancel
}

/// Runs an experiment with a progress bar. If a tick that cannot be stopped outlasts the time
/// allowed, the result is what the experiment had before that tick.
pub(super) fn experiment<T: Send + Sync + 'static>(
    allowance: Allowance,
    work: impl FnOnce(&Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    describe: impl Fn(&T) -> String,
) -> Result<Arc<T>, Halt> {
    const GRACE_S: f64 = 0.25;
    let job = Job::spawn(
        Allowance {
            cancel: cancel_on_interrupt(),
            ..allowance
        },
        work,
    );
    let bar = progress(1000);
    while !job.is_finished() && (job.overdue_s() < GRACE_S || job.latest().is_none()) {
        bar.set_position((job.progress() * 1000.0) as u64);
        job.latest()
            .iter()
            .flatten()
            .filter(|_| !bar.is_hidden())
            .for_each(|so_far| bar.set_message(printable(&describe(so_far))));
        std::thread::sleep(Duration::from_millis(25));
    }
    job.latest().unwrap_or(Err(Halt::Cancelled))
}

/// A table whose first row is its header, cut to a length that a terminal can show.
pub(super) fn long_table(rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let mut rows = rows.into_iter();
    table(
        rows.next().unwrap_or_default(),
        1,
        rows.by_ref().take(MAX_ROWS),
    )?;
    match rows.count() {
        0 => Ok(()),
        more => say(format!("And {more} more, which --json has.")),
    }
}

pub(super) fn report(report: &Report, as_json: bool) -> io::Result<()> {
    if as_json {
        return json(report);
    }
    report.sentences().into_iter().try_for_each(say)?;
    report.tables().into_iter().try_for_each(long_table)
}

/// Says how to use an experiment's winner, if it ran on another game's boxes.
pub(super) fn winner(start: &KnobValues, winner: &KnobValues) -> io::Result<()> {
    snippet(start, winner).map_or(Ok(()), |lines| {
        writeln!(io::stdout(), "\nTo use the winner in your game:\n\n{lines}")
    })
}
