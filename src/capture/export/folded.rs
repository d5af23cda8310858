//! Writes samples as folded stacks: a line for each stack, with its calls and then its count.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::format::printable;
use crate::profile::{Profile, Stack};

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut by_identity = FxHashMap::<usize, (&Stack, f64)>::default();
    let mut sample_count = 0.0;
    let mut all_weight = 0.0;
    for sample in profile.samples() {
        let entry = by_identity.entry(sample.stack.identity());
        entry.or_insert((&sample.stack, 0.0)).1 += sample.weight();
        sample_count += sample.count as f64;
        all_weight += sample.weight();
    }
    if by_identity.is_empty() {
        return Err(io::Error::other(
            "folded stacks are made of samples, and there are none",
        ));
    }

    let mut by_text = BTreeMap::<String, f64>::new();
    for (stack, weight) in by_identity.into_values() {
        *by_text.entry(folded(stack)).or_default() += weight;
    }
    // The format has only whole counts. Carrying each remainder on keeps their sum, and the sum
    // of the neighbours under one caller, right.
    let mut remainder = 0.0;
    for (text, weight) in by_text {
        let exact = weight / all_weight * sample_count + remainder;
        let count = exact.round();
        remainder = exact - count;
        if count > 0.0 {
            writeln!(out, "{text} {count}")?;
        }
    }
    Ok(())
}

fn folded(stack: &Stack) -> String {
    let mut names = Vec::new();
    for call in stack.calls() {
        // A semicolon, as in `[u8; 4]`, would begin another call.
        let name = printable(&call.function.name).replace(';', ":");
        names.push(if call.is_inlined { name + "_[i]" } else { name });
    }
    names.join(";")
}
