//! Collision boxes from a CSV file, as a program or a spreadsheet saves one.

use std::collections::{BTreeMap, BTreeSet};

use csv::StringRecord;

use super::csv_text::{Column, CsvText};
use crate::spatial::{Aabb, BoxSets};

/// The columns that a file must have. It may also have `group`.
const COLUMNS: [&str; 6] = ["tick", "id", "min_x", "min_y", "max_x", "max_y"];
/// Pairs are found within one group, or between two.
const MAX_GROUPS: usize = 2;

/// Where the columns are.
struct Layout {
    tick: Column,
    min_x: Column,
    min_y: Column,
    max_x: Column,
    max_y: Column,
    group: Option<Column>,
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
    let Some(csv) = CsvText::with_columns(text, &COLUMNS) else {
        let columns = COLUMNS.join(", ");
        return Err(format!(
            "it is neither a probe's capture nor a CSV file with the columns {columns}"
        ));
    };
    let layout = Layout::of(&csv)?;

    let mut by_tick = BTreeMap::<i64, BTreeMap<String, Vec<Aabb>>>::new();
    let mut groups = BTreeSet::new();
    for record in csv.rows() {
        let record = record?;
        let row = layout.parse_row(&csv, &record)?;
        groups.insert(row.group.clone());
        if groups.len() > MAX_GROUPS {
            let cause = format!(
                "`{}` is a third group, and pairs are between two",
                row.group
            );
            return Err(csv.at_line(&record, &cause));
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

impl Layout {
    fn of(csv: &CsvText<'_>) -> Result<Self, String> {
        // A column that is missing is named before one that is there twice, which may be its misspelling.
        for name in COLUMNS.into_iter().filter(|name| csv.find(name).is_none()) {
            csv.column(name)?;
        }
        csv.column("id")?;
        Ok(Self {
            tick: csv.column("tick")?,
            min_x: csv.column("min_x")?,
            min_y: csv.column("min_y")?,
            max_x: csv.column("max_x")?,
            max_y: csv.column("max_y")?,
            group: csv.find("group"),
        })
    }

    fn parse_row(&self, csv: &CsvText<'_>, record: &StringRecord) -> Result<Row, String> {
        let tick = csv.number(record, self.tick)?;
        let bounds = Aabb::from([
            csv.number(record, self.min_x)? as f32,
            csv.number(record, self.min_y)? as f32,
            csv.number(record, self.max_x)? as f32,
            csv.number(record, self.max_y)? as f32,
        ]);

        let column_count = csv.header.len();
        if record
            .iter()
            .skip(column_count)
            .any(|cell| !cell.is_empty())
        {
            let cause = format!("it has more cells than the header's {column_count}");
            return Err(csv.at_line(record, &cause));
        }
        if !bounds.is_valid() {
            return Err(csv.at_line(record, "a minimum is above its maximum"));
        }
        if tick.fract() != 0.0 {
            return Err(csv.at_line(record, "the tick is not a whole number"));
        }

        let group = self.group.and_then(|column| record.get(column.position));
        Ok(Row {
            tick: tick as i64,
            bounds,
            group: group.unwrap_or_default().to_lowercase(),
        })
    }
}
