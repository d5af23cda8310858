//! The zones that `tracy-csvexport --unwrap` writes, a row for each call.

use csv::StringRecord;
use indexmap::IndexMap;

use super::{time_ns, whole_rows};
use crate::capture::Capture;
use crate::capture::import::trace::{Call, Thread, Trace};
use crate::profile::{Name, Names, SpanData};
use crate::store::csv_text::{Column, CsvText};

pub(super) fn refuse_summary(_: &CsvText<'_>) -> Result<Capture, String> {
    Err(
        "it is Tracy's summary, which has no single calls; export it with `tracy-csvexport -u`"
            .into(),
    )
}

pub(super) fn read(csv: &CsvText<'_>) -> Result<Capture, String> {
    // Tracy quotes nothing. A spreadsheet that has saved the file again quotes from a row's start.
    let mut csv = csv.clone();
    csv.has_quoting = csv.contains("\n\"");
    let csv = &csv;
    let name = csv.column("name")?;
    let start = csv.column("ns_since_start")?;
    let duration = csv.column("exec_time_ns")?;
    let [thread, file, line, value] =
        ["thread", "src_file", "src_line", "value"].map(|name| csv.find(name));

    let mut notices = Vec::new();
    let mut trace = Trace::default();
    let mut threads = IndexMap::<Name, Thread>::new();
    let mut sources = IndexMap::<Name, (String, u32)>::new();
    for row in whole_rows(csv, &mut notices) {
        let row = mend_name(row?, csv, [line, Some(start)]);
        let text_of = |column: Option<Column>| column.and_then(|column| row.get(column.position));
        let Some(duration_ns) = csv.number_if_any(&row, duration) else {
            trace.leave_out("rows that are no zone, such as plots and more lines of a zone's text");
            continue;
        };
        if duration_ns < 0.0 {
            trace.leave_out("zones that never ended");
            continue;
        }
        let call = Call {
            name: trace.names.intern(text_of(Some(name)).unwrap_or_default()),
            start_ns: time_ns(csv, &row, start, 1.0)?,
            duration_ns: time_ns(csv, &row, duration, 1.0)?,
            off_cpu_us: 0,
        };
        sources.entry(call.name).or_insert_with(|| {
            let line = text_of(line).and_then(|line| line.parse().ok());
            (text_of(file).unwrap_or_default().into(), line.unwrap_or(0))
        });

        let label = format!("thread {}", text_of(thread).unwrap_or("1"));
        let thread = trace.names.intern(&label);
        // The text is last, and may have commas too.
        let text_cells = row
            .iter()
            .skip(value.map_or(usize::MAX, |value| value.position));
        let text = text_cells.collect::<Vec<&str>>().join(", ");
        if !text.is_empty() {
            trace.span_data.push(SpanData {
                thread,
                start_ns: call.start_ns,
                duration_ns: call.duration_ns,
                text,
            });
        }
        let new_thread = || Thread {
            label,
            ..Thread::default()
        };
        threads
            .entry(thread)
            .or_insert_with(new_thread)
            .calls
            .push(call);
    }
    if threads.is_empty() {
        return Err("it holds no zones".into());
    }

    trace.threads = threads.into_values().collect();
    let mut capture = trace.finish()?;
    capture.notices.extend(notices);
    for (scope, (file, line)) in sources {
        Names::set_source(&mut capture.profile.names, scope, &file, line);
    }
    Ok(capture)
}

/// Tracy does not quote a name that has commas, such as `map<int, int>`. The name is first, so it
/// takes as many cells as bring the `numbers` to their places.
fn mend_name(row: StringRecord, csv: &CsvText<'_>, numbers: [Option<Column>; 2]) -> StringRecord {
    let fits_after = |extra_cells: usize| {
        numbers.iter().flatten().all(|column| {
            let cell = row.get(column.position + extra_cells);
            cell.is_some_and(|cell| cell.parse::<i64>().is_ok())
        })
    };
    let most_extra_cells = row.len().saturating_sub(csv.header.len());
    let Some(extra_cells @ 1..) = (0..=most_extra_cells).find(|&extra| fits_after(extra)) else {
        return row;
    };
    let cells: Vec<&str> = row.iter().collect();
    let (name, rest) = cells.split_at(extra_cells + 1);
    let mut mended = StringRecord::from(vec![name.join(", ")]);
    mended.extend(rest);
    mended.set_position(row.position().cloned());
    mended
}
