//! CSV text as programs and spreadsheets save it.

use csv::StringRecord;

const DELIMITERS: [u8; 3] = *b",;\t";
/// A title and a few notes may stand above the header.
const ROWS_BEFORE_HEADER: usize = 50;
/// The header is looked for in this much of the text.
const HEADER_WITHIN_BYTES: usize = 64 << 10;
/// A row that names fewer of the columns is not taken for a header.
const MIN_HEADER_COLUMNS: usize = 2;

/// A column that a header has.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub name: &'static str,
    pub position: usize,
}

/// A text, and the row in it that names the columns.
#[derive(Clone)]
pub(crate) struct CsvText<'a> {
    text: &'a str,
    delimiter: u8,
    /// Whether a quotation mark at the start of a cell quotes it.
    pub has_quoting: bool,
    rows_above_header: usize,
    pub header: StringRecord,
}

impl<'a> CsvText<'a> {
    /// Tries each delimiter on the top rows, and takes the first row that names the most of `columns`.
    pub(crate) fn with_columns(text: &'a str, columns: &[&str]) -> Option<Self> {
        let top = &text[..text.floor_char_boundary(HEADER_WITHIN_BYTES)];
        let mut best = None;
        let mut most_named = 0;
        for delimiter in DELIMITERS {
            let top_rows = records(top, delimiter, true)
                .take(ROWS_BEFORE_HEADER)
                .flatten();
            for (rows_above_header, header) in top_rows.enumerate() {
                let is_named = |name: &&&str| header.iter().any(|cell| is_same_name(cell, name));
                let named = columns.iter().filter(is_named).count();
                if named >= MIN_HEADER_COLUMNS && named > most_named {
                    most_named = named;
                    best = Some(Self {
                        text,
                        delimiter,
                        has_quoting: true,
                        rows_above_header,
                        header,
                    });
                }
            }
        }
        best
    }

    pub(crate) fn find(&self, name: &'static str) -> Option<Column> {
        let position = self
            .header
            .iter()
            .position(|cell| is_same_name(cell, name))?;
        Some(Column { name, position })
    }

    /// A column that must be there, and only once.
    pub(crate) fn column(&self, name: &'static str) -> Result<Column, String> {
        let count = self
            .header
            .iter()
            .filter(|cell| is_same_name(cell, name))
            .count();
        let cause = match self.find(name) {
            Some(column) if count == 1 => return Ok(column),
            Some(_) => format!("the header has the column `{name}` twice"),
            None => format!("the header has no column `{name}`"),
        };
        Err(self.at_line(&self.header, &cause))
    }

    /// The rows below the header that are not blank.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<StringRecord, String>> {
        let rows =
            records(self.text, self.delimiter, self.has_quoting).skip(self.rows_above_header + 1);
        rows.map(|row| row.map_err(|error| error.to_string()))
            .filter(|row| !row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty)))
    }

    #[cfg(feature = "workbench")]
    pub(crate) fn contains(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    #[cfg(feature = "workbench")]
    pub(crate) fn ends_with_line_break(&self) -> bool {
        self.text.ends_with(['\r', '\n'])
    }

    /// Parses a cell as a number that an `f32` can hold.
    pub(crate) fn number(&self, row: &StringRecord, column: Column) -> Result<f64, String> {
        self.number_if_any(row, column).ok_or_else(|| {
            let cell = row.get(column.position).unwrap_or_default();
            self.at_line(
                row,
                &format!("`{}` is `{cell}`, which is not a number", column.name),
            )
        })
    }

    /// As [`number`](Self::number), for a cell that need not be one.
    pub(crate) fn number_if_any(&self, row: &StringRecord, column: Column) -> Option<f64> {
        let cell = row.get(column.position)?;
        let mut parsed = cell.parse::<f64>();
        // Where cells are not split by commas, a comma is the decimal sign.
        if parsed.is_err() && self.delimiter != b',' {
            parsed = cell.replace(',', ".").parse();
        }
        parsed.ok().filter(|&number| (number as f32).is_finite())
    }

    /// Puts the number of the row's line before `cause`.
    pub(crate) fn at_line(&self, row: &StringRecord, cause: &str) -> String {
        let start = row
            .position()
            .map_or(0, |position| position.byte() as usize);
        let from_row = self.text[start..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - from_row.len()];

        // A lone carriage return also ends a line, and the reader does not count those.
        let line_feeds = before.matches('\n').count();
        let carriage_returns = before.matches('\r').count();
        let line = line_feeds.max(carriage_returns) + 1;
        format!("line {line}: {cause}")
    }
}

fn records(
    text: &str,
    delimiter: u8,
    has_quoting: bool,
) -> impl Iterator<Item = csv::Result<StringRecord>> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .quoting(has_quoting)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
}

/// Compares two column names, whatever their letter case and their signs between words.
fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    letters(a) == letters(b)
}
