//! Collision boxes from a CSV file, as a program or a spreadsheet saves one.

use std::collections::{BTreeMap, BTreeSet};

use csv::StringRecord;

use crate::spatial::{Aabb, BoxSets};

/// The columns that a file must have. It may also have `group`.
const COLUMNS: [&str; 6] = ["tick", "id", "min_x", "min_y", "max_x", "max_y"];
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// A title and a few notes may stand above the header.
const ROWS_BEFORE_HEADER: usize = 50;
/// A row that names fewer of the columns is not taken for a header.
const MIN_HEADER_COLUMNS: usize = 2;
/// Pairs are found within one group, or between two.
const MAX_GROUPS: usize = 2;

/// The row that names the columns.
struct Header {
    delimiter: u8,
    /// How many rows stand above it.
    rows_above: usize,
    record: StringRecord,
}

/// A required column.
#[derive(Clone, Copy)]
struct Column {
    name: &'static str,
    position: usize,
}

/// How to read the rows below a header.
struct Layout {
    tick: Column,
    min_x: Column,
    min_y: Column,
    max_x: Column,
    max_y: Column,
    group_position: Option<usize>,
    column_count: usize,
    /// Where cells are not split by commas, a comma is the decimal sign.
    has_decimal_comma: bool,
}

/// One box of one tick.
struct Row {
    tick: i64,
    bounds: Aabb,
    /// In lower case; empty if the file has no groups.
    group: String,
}

/// Reads the boxes of each tick that has any, in order. An error names its line.
pub(super) fn parse(text: &str) -> Result<Vec<BoxSets>, String> {
    let Some(header) = find_header(text) else {
        let columns = COLUMNS.join(", ");
        return Err(format!(
            "it is neither a probe's capture nor a CSV file with the columns {columns}"
        ));
    };
    let layout = Layout::of(&header).map_err(|cause| at_line(text, &header.record, &cause))?;

    let mut by_tick = BTreeMap::<i64, BTreeMap<String, Vec<Aabb>>>::new();
    let mut groups = BTreeSet::new();
    for record in records(text, header.delimiter).skip(header.rows_above + 1) {
        let record = record.map_err(|error| error.to_string())?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        let row = layout
            .parse_row(&record)
            .map_err(|cause| at_line(text, &record, &cause))?;

        groups.insert(row.group.clone());
        if groups.len() > MAX_GROUPS {
            let cause = format!(
                "`{}` is a third group, and pairs are between two",
                row.group
            );
            return Err(at_line(text, &record, &cause));
        }
        let by_group = by_tick.entry(row.tick).or_default();
        by_group.entry(row.group).or_default().push(row.bounds);
    }

    let ticks = by_tick
        .into_values()
        .map(|by_group| into_sets(by_group, &groups));
    Ok(ticks.collect())
}

/// One tick's boxes, with a set for each of the file's groups, even one that the tick lacks.
fn into_sets(mut by_group: BTreeMap<String, Vec<Aabb>>, groups: &BTreeSet<String>) -> BoxSets {
    let mut sets = groups
        .iter()
        .map(|group| by_group.remove(group).unwrap_or_default());
    BoxSets {
        boxes: sets.next().unwrap_or_default(),
        others: sets.next(),
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
}

/// Tries each delimiter on the top rows, and returns the first row that names the most columns.
fn find_header(text: &str) -> Option<Header> {
    let mut best = None;
    let mut most_named = 0;
    for delimiter in DELIMITERS {
        let top_rows = records(text, delimiter).take(ROWS_BEFORE_HEADER).flatten();
        for (rows_above, record) in top_rows.enumerate() {
            let named = COLUMNS
                .iter()
                .filter(|name| position_of(&record, name).is_some())
                .count();
            if named >= MIN_HEADER_COLUMNS && named > most_named {
                most_named = named;
                best = Some(Header {
                    delimiter,
                    rows_above,
                    record,
                });
            }
        }
    }
    best
}

fn position_of(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| is_same_name(cell, name))
}

/// Compares two column names, whatever their letter case and their signs between words.
fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    letters(a) == letters(b)
}

/// Puts the number of the record's line before `cause`.
fn at_line(text: &str, record: &StringRecord, cause: &str) -> String {
    let start = record
        .position()
        .map_or(0, |position| position.byte() as usize);
    let from_record = text[start..].trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - from_record.len()];

    // A lone carriage return also ends a line, and the reader does not count those.
    let line_feeds = before.matches('\n').count();
    let carriage_returns = before.matches('\r').count();
    let line = line_feeds.max(carriage_returns) + 1;
    format!("line {line}: {cause}")
}

impl Header {
    fn column(&self, name: &'static str) -> Result<Column, String> {
        match position_of(&self.record, name) {
            Some(position) => Ok(Column { name, position }),
            None => Err(format!("the header has no column `{name}`")),
        }
    }
}

impl Layout {
    /// Finds the columns. Each required one must be there, and only once.
    fn of(header: &Header) -> Result<Self, String> {
        for name in COLUMNS {
            header.column(name)?;
        }
        for name in COLUMNS {
            let count = header
                .record
                .iter()
                .filter(|cell| is_same_name(cell, name))
                .count();
            if count > 1 {
                return Err(format!("the header has the column `{name}` twice"));
            }
        }

        Ok(Self {
            tick: header.column("tick")?,
            min_x: header.column("min_x")?,
            min_y: header.column("min_y")?,
            max_x: header.column("max_x")?,
            max_y: header.column("max_y")?,
            group_position: position_of(&header.record, "group"),
            column_count: header.record.len(),
            has_decimal_comma: header.delimiter != b',',
        })
    }

    fn parse_row(&self, record: &StringRecord) -> Result<Row, String> {
        let tick = self.number(record, self.tick)?;
        let bounds = Aabb::from([
            self.number(record, self.min_x)? as f32,
            self.number(record, self.min_y)? as f32,
            self.number(record, self.max_x)? as f32,
            self.number(record, self.max_y)? as f32,
        ]);

        let mut extra_cells = record.iter().skip(self.column_count);
        if extra_cells.any(|cell| !cell.is_empty()) {
            return Err(format!(
                "it has more cells than the header's {}",
                self.column_count
            ));
        }
        if !bounds.is_valid() {
            return Err("a minimum is above its maximum".into());
        }
        if tick.fract() != 0.0 {
            return Err("the tick is not a whole number".into());
        }

        let group = self
            .group_position
            .and_then(|position| record.get(position));
        Ok(Row {
            tick: tick as i64,
            bounds,
            group: group.unwrap_or_default().to_lowercase(),
        })
    }

    /// Parses a cell as a number that an `f32` can hold.
    fn number(&self, record: &StringRecord, column: Column) -> Result<f64, String> {
        let cell = record.get(column.position).unwrap_or_default();
        let mut parsed = cell.parse::<f64>();
        if parsed.is_err() && self.has_decimal_comma {
            parsed = cell.replace(',', ".").parse();
        }
        match parsed {
            Ok(number) if (number as f32).is_finite() => Ok(number),
            _ => Err(format!(
                "`{}` is `{cell}`, which is not a number",
                column.name
            )),
        }
    }
}
