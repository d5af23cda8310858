//! Reads folded stacks: a line for each stack, with its calls split by semicolons and then a count.

use rustc_hash::FxHashMap;

use super::stacks::StackBuilder;
use super::trace::Trace;
use crate::capture::Capture;
use crate::profile::{Call, Origin, StackSample};

/// Whether the text begins as folded stacks do.
pub(super) fn is_folded(text: &str) -> bool {
    let first = lines(text).find(|(_, line)| !line.starts_with('#'));
    // A preset may begin with `seed = 7`, or with `game = "tanks" # take 2`.
    first
        .and_then(|(_, line)| split_count(line))
        .is_some_and(|(calls, _)| calls.contains(';') || !calls.contains(['=', '#']))
}

pub(super) fn read(text: &str) -> Result<Capture, String> {
    let mut trace = Trace::default();
    let thread = trace.names.intern("all threads");
    let mut builder = StackBuilder::default();
    let mut calls_by_text = FxHashMap::<&str, Call>::default();
    for (number, line) in lines(text) {
        let Some((texts, count)) = split_count(line) else {
            return Err(format!(
                "line {number}: a folded stack ends in a space and a whole count"
            ));
        };
        let texts = texts.split(';').filter(|text| !text.is_empty());
        for text in texts.clone() {
            calls_by_text
                .entry(text)
                .or_insert_with(|| call_of(text, &mut builder));
        }
        if let Some(stack) = builder.stack(texts.map(|text| &calls_by_text[text]))
            && count > 0
        {
            trace.untimed_samples.push(StackSample {
                stack,
                thread,
                scope: None,
                time_ns: 0,
                duration_ns: 0,
                count,
            });
        }
    }
    if trace.untimed_samples.is_empty() {
        return Err("it holds no samples".into());
    }
    trace.finish()
}

/// The lines that are neither blank nor comments, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A line may also end in a carriage return alone.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let numbered = (1..).zip(lines.map(str::trim));
    numbered.filter(|(_, line)| !line.is_empty() && !is_comment(line))
}

/// A stack may begin with `#` too, as a private method of JavaScript's does.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || (line.starts_with('#') && split_count(line).is_none())
}

fn split_count(line: &str) -> Option<(&str, u64)> {
    let (calls, count) = line.rsplit_once([' ', '\t'])?;
    Some((calls.trim_end(), count.parse().ok()?))
}

/// A name may end in a mark: `_[i]` for an inlined call, `_[k]` for the kernel's, or `_[j]` for
/// code that was compiled at run time.
fn call_of(text: &str, builder: &mut StackBuilder) -> Call {
    let marks = ["_[i]", "_[k]", "_[j]"];
    let name = marks.iter().find_map(|mark| text.strip_suffix(mark));
    let origin = text.ends_with("_[k]").then_some(Origin::Runtime);
    Call {
        function: builder.function(name.unwrap_or(text), None, origin),
        line: 0,
        is_inlined: text.ends_with("_[i]"),
    }
}
