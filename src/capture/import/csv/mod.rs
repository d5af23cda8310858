//! Other tools' CSV files, each known by the names of its columns.

mod frame_times;
mod tracy;

use csv::StringRecord;

use crate::capture::Capture;
use crate::profile::stream::is_time;
use crate::store::csv_text::{Column, CsvText};

type Reader = fn(&CsvText<'_>) -> Result<Capture, String>;

/// Two columns that only one tool's files have, and the reader for those.
const KINDS: [([&str; 2], Reader); 4] = [
    (["fps", "frametime"], frame_times::read_mangohud),
    (
        ["Application", "SwapChainAddress"],
        frame_times::read_presentmon,
    ),
    (["ns_since_start", "exec_time_ns"], tracy::read),
    (["src_file", "total_ns"], tracy::refuse_summary),
];

fn recognise(text: &str) -> Option<(CsvText<'_>, Reader)> {
    KINDS.into_iter().find_map(|(columns, reader)| {
        let csv = CsvText::with_columns(text, &columns)?;
        Some((csv, reader))
    })
}

pub(super) fn is_known(text: &str) -> bool {
    recognise(text).is_some()
}

/// `None` if the text is no tool's that we know.
pub(super) fn read(text: &str) -> Option<Result<Capture, String>> {
    let (csv, reader) = recognise(text)?;
    Some(reader(&csv))
}

/// Reads a cell as a time or a duration, in a unit of this many nanoseconds.
fn time_ns(
    csv: &CsvText<'_>,
    row: &StringRecord,
    column: Column,
    unit_ns: f64,
) -> Result<i64, String> {
    let time_ns = (csv.number(row, column)? * unit_ns).round() as i64;
    if !is_time(time_ns) {
        let cause = format!("`{}` is not a possible time", column.name);
        return Err(csv.at_line(row, &cause));
    }
    Ok(time_ns)
}

/// The rows, without a last one that is short because its program was stopped as it wrote.
fn whole_rows<'a>(
    csv: &'a CsvText<'_>,
    notices: &'a mut Vec<String>,
) -> impl Iterator<Item = Result<StringRecord, String>> {
    let mut rows = csv.rows().peekable();
    std::iter::from_fn(move || {
        let row = rows.next()?;
        let is_short = row.as_ref().is_ok_and(|row| row.len() < csv.header.len());
        if is_short && rows.peek().is_none() && !csv.ends_with_line_break() {
            notices.push("its last line is cut off, and was left out".into());
            return None;
        }
        Some(row)
    })
}
