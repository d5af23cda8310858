//! Reads the samples of the Firefox Profiler's processed format, which samply writes.
//!
//! Its tables are columns. Each thread has its own, except for those that later versions of the
//! format have moved under `shared`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::stacks::StackBuilder;
use super::trace::{IDLE_SAMPLES, Trace};
use crate::capture::Capture;
use crate::profile::{Call, Stack, StackSample};

const INCONSISTENT: &str = "its tables of stacks, frames and functions do not fit together";

#[derive(Deserialize)]
struct Meta {
    /// Milliseconds between samples.
    interval: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tables {
    #[serde(alias = "stringTable")]
    string_array: Option<Vec<String>>,
    stack_table: Option<StackTable>,
    frame_table: Option<FrameTable>,
    func_table: Option<FunctionTable>,
    sources: Option<SourceTable>,
}

#[derive(Deserialize)]
struct StackTable {
    frame: Vec<usize>,
    prefix: Option<Vec<Option<usize>>>,
    /// From version 66 on: how many rows back the caller is, or 0 for none.
    #[serde(rename = "prefixOffset")]
    prefix_offset: Option<Vec<usize>>,
}

impl StackTable {
    /// The row of a row's caller, if it has one. `None` if the table does not say.
    fn caller_of(&self, row: usize) -> Option<Option<usize>> {
        if let Some(prefix) = &self.prefix {
            return prefix.get(row).copied();
        }
        match *self.prefix_offset.as_ref()?.get(row)? {
            0 => Some(None),
            offset => Some(Some(row.checked_sub(offset)?)),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTable {
    func: Vec<usize>,
    #[serde(default)]
    line: Vec<Option<u32>>,
    #[serde(default)]
    inline_depth: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FunctionTable {
    name: Vec<usize>,
    #[serde(default)]
    file_name: Vec<Option<usize>>,
    /// It takes the place of `file_name` from version 58 on.
    #[serde(default)]
    source: Vec<Option<usize>>,
}

#[derive(Deserialize)]
struct SourceTable {
    filename: Vec<usize>,
}

#[derive(Deserialize)]
struct Thread {
    #[serde(default)]
    name: String,
    samples: Samples,
    #[serde(flatten)]
    tables: Tables,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Samples {
    stack: Vec<Option<usize>>,
    weight: Option<Vec<f64>>,
    weight_type: Option<String>,
    /// How much the thread ran since the sample before.
    #[serde(rename = "threadCPUDelta")]
    cpu_delta: Option<Vec<Option<f64>>>,
}

pub(super) fn read(
    meta: &RawValue,
    threads: &RawValue,
    shared: Option<&RawValue>,
) -> Result<Capture, String> {
    let meta: Meta = parse(meta)?;
    let shared: Tables = shared.map(parse).transpose()?.unwrap_or_default();
    let mut builder = StackBuilder::default();
    let shared_stacks = stacks_of(&shared, &shared, &mut builder);

    let mut trace = Trace::default();
    let mut threads = parse::<Vec<Thread>>(threads)?;
    // A file that does not measure how much threads ran has only zeros there.
    let cpu_deltas = threads.iter().flat_map(|thread| &thread.samples.cpu_delta);
    if !cpu_deltas.flatten().flatten().any(|&delta| delta > 0.0) {
        for thread in &mut threads {
            thread.samples.cpu_delta = None;
        }
    }
    for thread in threads {
        let own_stacks = stacks_of(&thread.tables, &shared, &mut builder);
        let stacks = own_stacks.as_ref().or(shared_stacks.as_ref());
        add_samples(
            &thread,
            stacks.ok_or(INCONSISTENT)?,
            meta.interval,
            &mut trace,
        )
        .ok_or(INCONSISTENT)?;
    }

    let is_address = |sample: &&StackSample| sample.stack.call().function.name.starts_with("0x");
    let has_no_names =
        trace.untimed_samples.iter().filter(is_address).count() * 2 > trace.untimed_samples.len();
    let mut capture = trace.finish()?;
    if has_no_names {
        capture.notices.push(
            "its functions are bare addresses, as samply saves them. To get their names, open it \
             with `samply load`, and download it from the Firefox Profiler's upload button"
                .into(),
        );
    }
    Ok(capture)
}

fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(raw.get())
        .map_err(|error| format!("it is not in the Firefox Profiler's processed format: {error}"))
}

/// The stack of each row of the stack table. `None` if there is none, or the tables do not fit.
fn stacks_of(tables: &Tables, shared: &Tables, builder: &mut StackBuilder) -> Option<Vec<Stack>> {
    let strings = tables
        .string_array
        .as_ref()
        .or(shared.string_array.as_ref())?;
    let function_table = tables.func_table.as_ref()?;
    let mut functions = Vec::new();
    for (row, &name) in function_table.name.iter().enumerate() {
        let file = match cell(&function_table.source, row) {
            Some(source) => shared.sources.as_ref()?.filename.get(source).copied(),
            None => cell(&function_table.file_name, row),
        };
        let file = file.and_then(|file| strings.get(file)).map(String::as_str);
        functions.push(builder.function(strings.get(name)?, file, None));
    }

    let frames = tables.frame_table.as_ref()?;
    let stack_table = tables.stack_table.as_ref()?;
    let mut stacks: Vec<Stack> = Vec::new();
    for (row, &frame) in stack_table.frame.iter().enumerate() {
        let call = Call {
            function: functions.get(*frames.func.get(frame)?)?.clone(),
            line: cell(&frames.line, frame).unwrap_or(0),
            is_inlined: frames
                .inline_depth
                .get(frame)
                .is_some_and(|&depth| depth > 0),
        };
        let caller = match stack_table.caller_of(row)? {
            Some(caller) => Some(stacks.get(caller)?),
            None => None,
        };
        stacks.push(Stack::new(call, caller));
    }
    Some(stacks)
}

fn cell<T: Copy>(column: &[Option<T>], row: usize) -> Option<T> {
    *column.get(row)?
}

fn add_samples(
    thread: &Thread,
    stacks: &[Stack],
    interval_ms: f64,
    trace: &mut Trace,
) -> Option<()> {
    let samples = &thread.samples;
    let thread = trace.names.intern(&thread.name);
    let cpu_deltas = samples.cpu_delta.as_deref().unwrap_or_default();

    for (row, stack) in samples.stack.iter().enumerate() {
        let weight = match &samples.weight {
            Some(weights) => *weights.get(row)?,
            None => 1.0,
        };
        let (count, duration_ms) = match samples.weight_type.as_deref() {
            None | Some("samples") => (weight.round() as u64, weight * interval_ms),
            Some("tracing-ms") => (1, weight),
            Some(_) => (0, 0.0),
        };
        let is_idle = cell(cpu_deltas, row) == Some(0.0);
        match stack {
            _ if count == 0 => trace.leave_out("samples that do not measure time"),
            _ if is_idle => trace.leave_out_many(IDLE_SAMPLES, count as usize),
            None => trace.leave_out("samples that are in no function"),
            Some(stack) => trace.untimed_samples.push(StackSample {
                stack: stacks.get(*stack)?.clone(),
                thread,
                scope: None,
                time_ns: 0,
                duration_ns: (duration_ms * 1e6).ceil() as i64,
                count,
            }),
        }
    }
    Some(())
}
