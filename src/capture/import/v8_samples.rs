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
    url: String,
}

/// What one thread was running when, from the arguments of its chunks in order. Time in one of the
/// browser's built-in functions goes to the script's function that called it.
pub(super) fn read<'a>(
    start_ns: i64,
    chunks: impl Iterator<Item = &'a str>,
    names: &mut Names,
) -> Vec<FunctionSample> {
    let mut functions = FxHashMap::<u64, Name>::default();
    let mut seen: Vec<(i64, Option<Name>)> = Vec::new();
    let mut time_ns = start_ns;
    for Chunk { data } in chunks.filter_map(|chunk| serde_json::from_str(chunk).ok()) {
        for node in data.cpu_profile.nodes {
            let CallFrame { function_name, url } = &node.call_frame;
            let function = if url.is_empty() && function_name != "(garbage collector)" {
                node.parent
                    .and_then(|parent| functions.get(&parent).copied())
            } else {
                Some(names.intern(if function_name.is_empty() {
                    "(anonymous)"
                } else {
                    function_name
                }))
            };
            functions.extend(function.map(|function| (node.id, function)));
        }
        for (node, step_us) in data.cpu_profile.samples.iter().zip(data.time_deltas) {
            if step_us.abs() < LONGEST_STEP_US {
                time_ns = time_ns.saturating_add((step_us * 1e3) as i64);
                seen.push((time_ns, functions.get(node).copied()));
            }
        }
    }
    seen.sort_by_key(|&(time_ns, _)| time_ns);
    let mut samples: Vec<FunctionSample> = Vec::new();
    for &[(start_ns, function), (end_ns, _)] in seen.array_windows() {
        if let Some(function) = function {
            samples.push(FunctionSample {
                function,
                start_ns,
                duration_ns: end_ns - start_ns,
            });
        }
    }
    samples
}
