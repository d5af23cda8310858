//! Recorded collision boxes, from a probe's capture or a CSV file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{FileError, MAX_CAPTURE_BYTES, chunks, read_bytes};
use crate::spatial::{Aabb, BoxSets};

const COLUMNS: [&str; 6] = ["tick", "id", "min_x", "min_y", "max_x", "max_y"];
/// A title and a few notes may stand above the header.
const LINES_BEFORE_HEADER: usize = 50;

/// The boxes of each tick that has any, in order.
pub fn read_boxes(path: &Path) -> Result<Vec<BoxSets>, FileError> {
    let bytes = read_bytes(path, MAX_CAPTURE_BYTES)?;
    let ticks = if bytes.starts_with(chunks::MAGIC) {
        from_capture(&bytes)
    } else {
        from_csv(&encoding_rs::UTF_8.decode(&bytes).0)
    };
    ticks
        .and_then(|ticks| {
            if ticks.is_empty() {
                Err("it holds no boxes".into())
            } else {
                Ok(ticks)
            }
        })
        .map_err(|cause| FileError::new(path, cause))
}

fn from_capture(bytes: &[u8]) -> Result<Vec<BoxSets>, String> {
    let mut by_frame = BTreeMap::<u64, BoxSets>::new();
    chunks::read(
        bytes,
        |tag| tag == chunks::BOXES,
        |_, content| {
            postcard::from_bytes(content)
                .map(|(frame, sets)| drop(by_frame.insert(frame, sets)))
                .map_err(|error| error.to_string())
        },
    )?;
    Ok(by_frame.into_values().collect())
}

fn rows(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
}

fn column(header: &csv::StringRecord, name: &str) -> Option<usize> {
    let letters = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    header
        .iter()
        .position(|cell| letters(cell) == letters(name))
}

fn from_csv(text: &str) -> Result<Vec<BoxSets>, String> {
    // A lone carriage return also ends a line, and the reader does not count those.
    let line_at = |record: &csv::StringRecord| {
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let before = &text[..text.len() - text[start..].trim_start_matches(['\r', '\n']).len()];
        before
            .matches('\n')
            .count()
            .max(before.matches('\r').count())
            + 1
    };
    let starts = [b',', b';', b'\t'].into_iter().flat_map(|delimiter| {
        rows(text, delimiter)
            .into_records()
            .take(LINES_BEFORE_HEADER)
            .flatten()
            .enumerate()
            .map(move |(row, record)| (delimiter, row, record))
    });
    let likeness = |record: &csv::StringRecord| {
        COLUMNS
            .iter()
            .filter(|name| column(record, name).is_some())
            .count()
    };
    let best = starts
        .filter(|(.., record)| likeness(record) > 1)
        .min_by_key(|(.., record)| COLUMNS.len() - likeness(record));
    let (delimiter, header_row, header) = best.ok_or_else(|| {
        format!(
            "it is neither a probe's capture nor a CSV file with the columns {}",
            COLUMNS.join(", ")
        )
    })?;
    let place = |name| {
        column(&header, name).ok_or_else(|| {
            format!(
                "line {}: the header has no column `{name}`",
                line_at(&header)
            )
        })
    };
    let (places, group_place) = (
        COLUMNS
            .into_iter()
            .map(place)
            .collect::<Result<Vec<_>, _>>()?,
        column(&header, "group"),
    );
    if let Some(name) = COLUMNS.into_iter().zip(&places).find_map(|(name, &place)| {
        column(&header.iter().skip(place + 1).collect(), name).map(|_| name)
    }) {
        return Err(format!(
            "line {}: the header has the column `{name}` twice",
            line_at(&header)
        ));
    }

    let (mut by_tick, mut groups) = (
        BTreeMap::<i64, BTreeMap<String, Vec<Aabb>>>::new(),
        BTreeSet::new(),
    );
    for record in rows(text, delimiter).into_records().skip(header_row + 1) {
        let record = record.map_err(|error| error.to_string())?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        let fault = |cause: String| format!("line {}: {cause}", line_at(&record));
        let number = |index: usize| {
            let cell = record.get(places[index]).unwrap_or_default();
            // Where cells are not split by commas, a comma is the decimal sign.
            let number = cell.parse().ok().or_else(|| {
                cell.replace(',', ".")
                    .parse()
                    .ok()
                    .filter(|_| delimiter != b',')
            });
            number
                .filter(|number: &f64| (*number as f32).is_finite())
                .ok_or_else(|| {
                    fault(format!(
                        "`{}` is `{cell}`, which is not a number",
                        COLUMNS[index]
                    ))
                })
        };
        let (tick, bounds) = (
            number(0)?,
            Aabb::from([number(2)?, number(3)?, number(4)?, number(5)?].map(|edge| edge as f32)),
        );
        let group = group_place
            .and_then(|place| record.get(place))
            .unwrap_or_default()
            .to_lowercase();
        groups.insert(group.clone());
        if record
            .iter()
            .skip(header.len())
            .any(|cell| !cell.is_empty())
        {
            return Err(fault(format!(
                "it has more cells than the header's {}",
                header.len()
            )));
        } else if tick.fract() != 0.0 || !bounds.is_valid() {
            return Err(fault(
                if bounds.is_valid() {
                    "the tick is not a whole number"
                } else {
                    "a minimum is above its maximum"
                }
                .into(),
            ));
        } else if groups.len() > 2 {
            return Err(fault(format!(
                "`{group}` is a third group, and pairs are between two"
            )));
        }
        by_tick
            .entry(tick as i64)
            .or_default()
            .entry(group)
            .or_default()
            .push(bounds);
    }
    let sets = |mut by_group: BTreeMap<String, Vec<Aabb>>| {
        let mut sets = groups
            .iter()
            .map(|group| by_group.remove(group).unwrap_or_default());
        BoxSets {
            boxes: sets.next().unwrap_or_default(),
            others: sets.next(),
        }
    };
    Ok(by_tick.into_values().map(sets).collect())
}
