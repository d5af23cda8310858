//! The samples of a DevTools recording, which are the only place where it names a page's functions.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::profile::{FunctionSample, Name, Names};

/// A step from one sample to the next of more than an hour is a damaged one.
const LONGEST_STEP_US: f64 = 3.6e9;

/// The arguments of a `ProfileChunk` event.
#[derive(Deserialize)]
struct Chunk {
    data: ChunkData,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChunkData {
    cpu_profile: CpuProfile,
    /// Microseconds from each sample to the next. Some are negative.
    time_deltas: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CpuProfile {
    nodes: Vec<Node>,
    /// The innermost node of each sample.
    samples: Vec<u64>,
}

/// A node of the call tree.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u64,
    parent: Option<u64>,
    call_frame: CallFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    /// The script that the function is in; empty for one of the browser's own.
    url: String,
}

/// What the thread was running at one moment.
struct Observation {
    time_ns: i64,
    /// `None` outside any script.
    function: Option<Name>,
}

/// Reads what one thread was running when, from the arguments of its chunks in order.
pub(super) fn read<'a>(
    start_ns: i64,
    chunks: impl Iterator<Item = &'a str>,
    names: &mut Names,
) -> Vec<FunctionSample> {
    let mut functions_by_node = FxHashMap::<u64, Name>::default();
    let mut observations = Vec::new();
    let mut time_ns = start_ns;
    for chunk in chunks {
        let Ok(Chunk { data }) = serde_json::from_str(chunk) else {
            continue;
        };
        for node in data.cpu_profile.nodes {
            if let Some(function) = function_of(&node, &functions_by_node, names) {
                functions_by_node.insert(node.id, function);
            }
        }
        for (node, step_us) in data.cpu_profile.samples.iter().zip(data.time_deltas) {
            if step_us.abs() < LONGEST_STEP_US {
                time_ns = time_ns.saturating_add((step_us * 1e3) as i64);
                let function = functions_by_node.get(node).copied();
                observations.push(Observation { time_ns, function });
            }
        }
    }

    // Each observation holds until the next.
    observations.sort_by_key(|observation| observation.time_ns);
    let mut samples = Vec::new();
    for [observation, next] in observations.array_windows() {
        if let Some(function) = observation.function {
            samples.push(FunctionSample {
                function,
                start_ns: observation.time_ns,
                duration_ns: next.time_ns - observation.time_ns,
            });
        }
    }
    samples
}

/// The function that a node's time goes to. Time in one of the browser's built-in functions goes
/// to the script's function that called it.
fn function_of(
    node: &Node,
    functions_by_node: &FxHashMap<u64, Name>,
    names: &mut Names,
) -> Option<Name> {
    let CallFrame { function_name, url } = &node.call_frame;
    let is_built_in = url.is_empty() && function_name != "(garbage collector)";
    if is_built_in {
        functions_by_node.get(&node.parent?).copied()
    } else if function_name.is_empty() {
        Some(names.intern("(anonymous)"))
    } else {
        Some(names.intern(function_name))
    }
}
