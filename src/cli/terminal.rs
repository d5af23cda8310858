//! Printing for the commands. Results go to stdout; notices and progress go to stderr.

use std::io::{self, Write};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};

use crate::capture::Report;
use crate::engine::Halt;
use crate::experiment::{Allowance, Job, snippet};
use crate::format::printable;
use crate::instrument::Cancel;
use crate::knobs::KnobValues;
use crate::render::Gpu;

/// The most scopes or counters in a table; `--json` has them all.
const MAX_ROWS: usize = 40;
/// How long an experiment that has a result may run past its time before it is abandoned.
const GRACE_S: f64 = 0.25;
/// How many steps an experiment's progress bar has.
const PROGRESS_STEPS: u64 = 1000;
/// How often an experiment's progress bar is updated.
const PROGRESS_PERIOD: Duration = Duration::from_millis(25);

/// Prints a line of the result on stdout.
pub(super) fn say(line: impl AsRef<str>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line.as_ref()))
}

/// Prints several lines of the result on stdout.
pub(super) fn say_all(lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    for line in lines {
        say(line)?;
    }
    Ok(())
}

/// Prints a line on stderr.
pub(super) fn notice(line: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Warns that GPU times mean little, if `gpu` is a software driver.
pub(super) fn note_software_driver(gpu: &Gpu) {
    if gpu.is_software {
        notice(&format!(
            "note: {} is a software driver, so its GPU time says little about a real GPU",
            gpu.name
        ));
    }
}

/// Prints `value` as indented JSON on stdout.
pub(super) fn json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}

/// Prints a table, unless it has no rows. Its first `text_columns` are text, and the rest are
/// figures, which are aligned to the right.
pub(super) fn table<H: ToString>(
    header: impl IntoIterator<Item = H>,
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic);
    let titles = header.into_iter().map(|title| title.to_string());
    table.set_header(titles.map(|title| printable(&title)));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for column in table.column_iter_mut().skip(text_columns) {
        column.set_cell_alignment(CellAlignment::Right);
    }

    if table.is_empty() {
        return Ok(());
    }
    writeln!(io::stdout(), "\n{}", table.trim_fmt())
}

/// Prints a table in which every column is text.
pub(super) fn text_table(
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    table(header, header.len(), rows)
}

/// A progress bar that shows only on a terminal, and leaves nothing behind.
pub(super) fn progress(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// A token that Ctrl-C, SIGTERM and SIGHUP raise, so that work can end with what it has.
pub(super) fn cancel_on_interrupt() -> Cancel {
    // A process has one handler, so every caller gets the same token.
    static INTERRUPTED: LazyLock<Cancel> = LazyLock::new(|| {
        let cancel = Cancel::default();
        let to_raise = cancel.clone();
        crate::signals::on_stop(move || to_raise.raise());
        cancel
    });
    INTERRUPTED.clone()
}

/// Runs an experiment with a progress bar. If a tick that cannot be stopped outlasts the time
/// allowed, the result is what the experiment had before that tick.
pub(super) fn experiment<T: Send + Sync + 'static>(
    allowance: Allowance,
    work: impl FnOnce(&Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    describe: impl Fn(&T) -> String,
) -> Result<Arc<T>, Halt> {
    let allowance = Allowance {
        cancel: cancel_on_interrupt(),
        ..allowance
    };
    let job = Job::spawn(allowance, work);

    let bar = progress(PROGRESS_STEPS);
    while !job.is_finished() {
        if job.overdue_s() >= GRACE_S && job.latest().is_some() {
            break;
        }
        bar.set_position((job.progress() * PROGRESS_STEPS as f64) as u64);
        if !bar.is_hidden()
            && let Some(Ok(so_far)) = job.latest()
        {
            bar.set_message(printable(&describe(&so_far)));
        }
        std::thread::sleep(PROGRESS_PERIOD);
    }
    job.latest().unwrap_or(Err(Halt::Cancelled))
}

/// Prints a table whose first row is its header, cut to a length that a terminal can show.
pub(super) fn long_table(rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let mut rows = rows.into_iter();
    let header = rows.next().unwrap_or_default();
    cut_table(header, 1, rows)
}

/// As [`table`], cut to a length that a terminal can show.
pub(super) fn cut_table<H: ToString>(
    header: impl IntoIterator<Item = H>,
    text_columns: usize,
    mut rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    table(header, text_columns, rows.by_ref().take(MAX_ROWS))?;
    match rows.count() {
        0 => Ok(()),
        more => say(format!("And {more} more, which --json has.")),
    }
}

/// Prints a report, as JSON or as text.
pub(super) fn report(report: &Report, as_json: bool) -> io::Result<()> {
    if as_json {
        json(report)
    } else {
        report_as_text(report)
    }
}

/// Prints a report's sentences and tables.
pub(super) fn report_as_text(report: &Report) -> io::Result<()> {
    say_all(report.sentences())?;
    for rows in report.tables() {
        long_table(rows)?;
    }
    Ok(())
}

/// Says how to use an experiment's winner, if it ran on another game's boxes.
pub(super) fn winner(start: &KnobValues, winner: &KnobValues) -> io::Result<()> {
    let Some(lines) = snippet(start, winner) else {
        return Ok(());
    };
    writeln!(io::stdout(), "\nTo use the winner in your game:\n\n{lines}")
}
