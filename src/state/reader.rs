//! Asks a value something from behind a `dyn`, without a copy of the value being made.

use serde::Serialize;
use serde_json::Value;

use super::focus::Focus;
use super::json::JsonBuilder;
use super::nan::has_nan;
use super::path::Path;
use super::scalar::Scalar;
use super::walk::walk;

/// What a search or an inspector wants to know of each entity that it is shown. See
/// `Inspect::read_rows`.
pub struct StateReader<'a>(Question<'a>);

enum Question<'a> {
    Scalars {
        path: &'a Path,
        answers: &'a mut Vec<Scalar>,
    },
    Json {
        path: &'a Path,
        skipped_fields: &'a [&'a str],
        most_items: usize,
        answer: &'a mut Option<Value>,
    },
    FirstNan {
        values_read: usize,
        answer: &'a mut Option<usize>,
    },
}

impl StateReader<'_> {
    /// Shows the reader the next entity.
    #[inline(always)]
    pub fn read(&mut self, value: &impl Serialize) {
        match &mut self.0 {
            Question::Scalars { path, answers } => answers.push(scalar_at(path, value)),
            Question::Json {
                path,
                skipped_fields,
                most_items,
                answer,
            } => **answer = json_at(path, value, skipped_fields, *most_items),
            Question::FirstNan {
                values_read,
                answer,
            } => {
                if has_nan(value) {
                    answer.get_or_insert(*values_read);
                }
                *values_read += 1;
            }
        }
    }
}

#[inline(always)]
fn scalar_at(path: &Path, value: &impl Serialize) -> Scalar {
    let mut focus = Focus::new(path, Scalar::Absent);
    walk(value, &mut focus);
    if focus.is_path_wrong() {
        Scalar::NoSuchField
    } else {
        focus.inner
    }
}

#[inline(never)]
fn json_at(
    path: &Path,
    value: &impl Serialize,
    skipped_fields: &[&str],
    most_items: usize,
) -> Option<Value> {
    let mut builder = JsonBuilder::new(most_items);
    builder.skipped_fields = skipped_fields;
    let mut focus = Focus::new(path, builder);
    let is_whole = walk(value, &mut focus);
    if is_whole && focus.has_found() {
        Some(focus.inner.take())
    } else {
        None
    }
}

/// Something that shows values to a reader: a game's state, or some rows of a pool.
pub(crate) trait Source {
    fn show(&self, reader: &mut StateReader<'_>);

    /// Replaces `answers` with the field at `path` of each value.
    fn scalars(&self, path: &Path, answers: &mut Vec<Scalar>) {
        answers.clear();
        self.show(&mut StateReader(Question::Scalars { path, answers }));
    }

    /// The part at `path` of the last value, without its `skipped_fields`, and with lists and maps
    /// cut short after `most_items` in all.
    fn json(&self, path: &Path, skipped_fields: &[&str], most_items: usize) -> Option<Value> {
        let mut answer = None;
        self.show(&mut StateReader(Question::Json {
            path,
            skipped_fields,
            most_items,
            answer: &mut answer,
        }));
        answer
    }

    /// The position of the first value that has a NaN in it.
    fn first_nan(&self) -> Option<usize> {
        let mut answer = None;
        self.show(&mut StateReader(Question::FirstNan {
            values_read: 0,
            answer: &mut answer,
        }));
        answer
    }
}
