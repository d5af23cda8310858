//! The counter events of a Chrome trace.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::event::{Event, unescaped, unquoted};
use crate::capture::import::trace::Trace;
use crate::profile::Sample;

#[derive(PartialEq, Eq, Hash)]
struct CounterKey<'a> {
    name: String,
    process: &'a str,
}

struct Reading {
    time_ns: i64,
    value: f64,
}

/// The readings of each counter. They are named at the end, when all the processes are known.
#[derive(Default)]
pub(super) struct Counters<'a> {
    readings: IndexMap<CounterKey<'a>, Vec<Reading>>,
}

impl<'a> Counters<'a> {
    /// Adds a counter event. Each of its arguments is a series, and becomes a counter of its own.
    pub(super) fn add(&mut self, event: &Event<'a>, time_ns: i64, trace: &mut Trace) {
        let arguments = event.arguments();
        let id = match event.id {
            Some(_) => format!("[{}]", unquoted(event.id)),
            None => String::new(),
        };

        for (series, value) in &arguments {
            let Some(value) = finite_number(value) else {
                trace.leave_out("counter values that are not numbers");
                continue;
            };
            let event_name = unescaped(event.name);
            let name = if arguments.len() == 1 && series == "value" {
                format!("{event_name}{id}")
            } else {
                format!("{event_name}{id}.{series}")
            };
            let key = CounterKey {
                name,
                process: unquoted(event.pid),
            };
            self.readings
                .entry(key)
                .or_default()
                .push(Reading { time_ns, value });
        }
    }

    /// Adds the counters to `trace`. A counter that several processes have is a counter for each.
    pub(super) fn add_to(self, trace: &mut Trace, process_names: &FxHashMap<&str, String>) {
        let mut process_counts = FxHashMap::<&str, usize>::default();
        for key in self.readings.keys() {
            *process_counts.entry(&key.name).or_default() += 1;
        }

        for (CounterKey { name, process }, readings) in &self.readings {
            let label = if process_counts[name.as_str()] == 1 {
                name.clone()
            } else if let Some(process_name) = process_names.get(process) {
                format!("{name} ({process_name} {process})")
            } else {
                format!("{name} (process {process})")
            };
            let name = trace.names.intern(&label);
            let samples = readings.iter().map(|&Reading { time_ns, value }| Sample {
                name,
                time_ns,
                value,
            });
            trace.counters.extend(samples);
        }
    }
}

/// A finite number, which may be written as a string.
fn finite_number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    number.filter(|number| number.is_finite())
}
