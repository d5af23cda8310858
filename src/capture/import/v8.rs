//! V8's samples: a `.cpuprofile`, or the chunks of one inside a DevTools recording.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::stacks::StackBuilder;
use super::trace::{IDLE_SAMPLES, Trace};
use crate::capture::Capture;
use crate::profile::stream::MAX_TIME_NS;
use crate::profile::{Call, Function, Name, Origin, Stack, StackSample};

/// A step from one sample to the next of more than an hour is a damaged one.
const LONGEST_STEP_US: f64 = 3.6e9;

/// A node of the call tree. A `.cpuprofile` lists its children, and a chunk names its parent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node<'a> {
    id: u32,
    #[serde(borrow)]
    call_frame: CallFrame<'a>,
    parent: Option<u32>,
    #[serde(default)]
    children: Vec<u32>,
    #[serde(default)]
    hit_count: u64,
    #[serde(default)]
    position_ticks: Vec<LineHits>,
}

#[derive(Deserialize)]
struct LineHits {
    line: u32,
    ticks: u64,
}

#[derive(Default, Deserialize, PartialEq, Eq, Hash, Clone)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame<'a> {
    #[serde(borrow)]
    function_name: Cow<'a, str>,
    /// The script that the function is in; empty for one of the browser's own.
    #[serde(borrow)]
    url: Cow<'a, str>,
    /// The line on which the function begins, from 0.
    line_number: i64,
}

/// The stack of each node.
#[derive(Default)]
struct Tree<'a> {
    builder: StackBuilder,
    functions: FxHashMap<CallFrame<'a>, Arc<Function>>,
    stacks: FxHashMap<u32, Stack>,
}

impl<'a> Tree<'a> {
    /// Adds a node whose parent has been added. The root is no function, and has no stack.
    fn add(&mut self, node: &Node<'a>, parent: Option<u32>) {
        if parent.is_none() && node.call_frame.function_name == "(root)" {
            return;
        }
        let call = Call {
            function: self.function(&node.call_frame),
            line: 0,
            is_inlined: false,
        };
        let caller = parent.and_then(|parent| self.stacks.get(&parent));
        self.stacks.insert(node.id, Stack::new(call, caller));
    }

    fn function(&mut self, frame: &CallFrame<'a>) -> Arc<Function> {
        if let Some(function) = self.functions.get(frame) {
            return Arc::clone(function);
        }
        let name = match &*frame.function_name {
            "" => format!("(anonymous:{})", frame.line_number.saturating_add(1)),
            name => name.into(),
        };
        // Collecting garbage is the page's own doing.
        let is_built_in = frame.url.is_empty() && name != "(garbage collector)";
        let origin = is_built_in.then_some(Origin::Runtime);
        let function = self.builder.function(&name, Some(&frame.url), origin);
        self.functions.insert(frame.clone(), Arc::clone(&function));
        function
    }
}

/// Where each node is in the file's list. V8 numbers them from 1 up, so a list holds most, which is
/// several times faster to look millions of samples up in than a map.
struct Positions {
    by_small_id: Vec<Option<u32>>,
    by_large_id: FxHashMap<u32, u32>,
}

impl Positions {
    fn of(nodes: &[Node<'_>]) -> Self {
        let mut positions = Self {
            by_small_id: vec![None; nodes.len() + 1],
            by_large_id: FxHashMap::default(),
        };
        for (position, node) in (0..).zip(nodes) {
            match positions.by_small_id.get_mut(node.id as usize) {
                Some(entry) => *entry = Some(position),
                None => _ = positions.by_large_id.insert(node.id, position),
            }
        }
        positions
    }

    fn get(&self, id: u32) -> Option<usize> {
        let position = match self.by_small_id.get(id as usize) {
            Some(&entry) => entry,
            None => self.by_large_id.get(&id).copied(),
        };
        Some(position? as usize)
    }
}

/// The parts of a `.cpuprofile`.
#[derive(Default)]
pub(super) struct CpuProfile<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The innermost node of each sample.
    pub samples: Vec<u32>,
    pub start_us: f64,
    pub end_us: f64,
}

impl CpuProfile<'_> {
    /// The file marks no frames, so the samples of each stack are counted together.
    pub(super) fn into_capture(self) -> Result<Capture, String> {
        let positions = Positions::of(&self.nodes);
        let (tree, counts) = std::thread::scope(|scope| {
            let counting = scope.spawn(|| self.counts(&positions));
            (self.tree(&positions), counting.join())
        });
        let counts = counts.expect("counting does not panic")?;
        let all_count = counts
            .iter()
            .fold(0, |sum, &count| count.saturating_add(sum));
        let length_ns = ((self.end_us - self.start_us) * 1e3).clamp(0.0, MAX_TIME_NS as f64 / 2.0);

        let mut trace = Trace::default();
        let thread = trace.names.intern("main");
        for (node, count) in self.nodes.iter().zip(counts) {
            let Some(stack) = tree.stacks.get(&node.id) else {
                trace.leave_out_many("samples that are in no function", count as usize);
                continue;
            };
            if is_idle(stack) {
                trace.leave_out_many(IDLE_SAMPLES, count as usize);
                continue;
            }
            for (stack, count) in split_by_line(stack, count, &node.position_ticks) {
                trace.untimed_samples.push(StackSample {
                    stack,
                    thread,
                    scope: None,
                    time_ns: 0,
                    duration_ns: (length_ns * count as f64 / all_count as f64).ceil() as i64,
                    count,
                });
            }
        }
        trace.finish()
    }

    /// Adds the nodes from the roots down. One that is listed as a child twice is added once.
    fn tree(&self, positions: &Positions) -> Tree<'_> {
        let mut parents: Vec<Option<u32>> = self.nodes.iter().map(|node| node.parent).collect();
        for node in &self.nodes {
            for child in node.children.iter().filter_map(|&id| positions.get(id)) {
                parents[child] = Some(node.id);
            }
        }

        let mut tree = Tree::default();
        tree.stacks.reserve(self.nodes.len());
        let mut is_visited = vec![false; self.nodes.len()];
        let mut waiting = Vec::new();
        for first in 0..self.nodes.len() {
            let mut next = Some(first);
            while let Some(position) = next
                && !std::mem::replace(&mut is_visited[position], true)
            {
                waiting.push(position);
                next = parents[position].and_then(|id| positions.get(id));
            }
            while let Some(position) = waiting.pop() {
                tree.add(&self.nodes[position], parents[position]);
            }
        }
        tree
    }

    /// How many samples each node is the innermost of.
    fn counts(&self, positions: &Positions) -> Result<Vec<u64>, String> {
        if self.samples.is_empty() {
            return Ok(self.nodes.iter().map(|node| node.hit_count).collect());
        }
        let mut counts = vec![0; self.nodes.len()];
        for &id in &self.samples {
            let Some(position) = positions.get(id) else {
                return Err(format!(
                    "one of its samples is of node {id}, which it does not have"
                ));
            };
            counts[position] += 1;
        }
        Ok(counts)
    }
}

pub(super) fn is_idle(stack: &Stack) -> bool {
    stack.call().function.name == "(idle)"
}

/// Shares a node's samples out among the lines that it says were hit.
fn split_by_line(stack: &Stack, count: u64, lines: &[LineHits]) -> Vec<(Stack, u64)> {
    let mut parts = Vec::new();
    let mut left = count;
    for hits in lines {
        let taken = hits.ticks.min(left);
        if taken > 0 {
            let call = Call {
                line: hits.line,
                ..stack.call().clone()
            };
            parts.push((Stack::new(call, stack.caller()), taken));
            left -= taken;
        }
    }
    if left > 0 {
        parts.push((stack.clone(), left));
    }
    parts
}

/// The arguments of a `ProfileChunk` event.
#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    data: ChunkData<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChunkData<'a> {
    #[serde(borrow)]
    cpu_profile: ChunkProfile<'a>,
    /// Microseconds from each sample to the next. Some are negative.
    time_deltas: Vec<f64>,
    /// The line of each sample, or 0.
    lines: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChunkProfile<'a> {
    #[serde(borrow)]
    nodes: Vec<Node<'a>>,
    samples: Vec<u32>,
}

/// Reads one thread's samples from the arguments of its chunks, which are in order.
pub(super) fn read_chunks<'a>(
    start_ns: i64,
    chunks: impl Iterator<Item = &'a str>,
    thread: Name,
) -> Vec<StackSample> {
    let mut tree = Tree::default();
    let mut stacks_by_line = FxHashMap::<(u32, u32), Stack>::default();
    let mut samples = Vec::new();
    let mut time_ns = start_ns;
    for chunk in chunks {
        let Ok(Chunk { data }) = serde_json::from_str(chunk) else {
            continue;
        };
        for node in &data.cpu_profile.nodes {
            tree.add(node, node.parent);
        }
        let mut lines = data.lines.iter().copied();
        for (&node, step_us) in data.cpu_profile.samples.iter().zip(data.time_deltas) {
            let line = lines.next().unwrap_or(0);
            if step_us.abs() >= LONGEST_STEP_US {
                continue;
            }
            time_ns = (time_ns + (step_us * 1e3) as i64).clamp(-MAX_TIME_NS / 2, MAX_TIME_NS / 2);
            let Some(stack) = tree.stacks.get(&node) else {
                continue;
            };
            let at_line = || {
                Stack::new(
                    Call {
                        line,
                        ..stack.call().clone()
                    },
                    stack.caller(),
                )
            };
            samples.push(StackSample {
                stack: stacks_by_line
                    .entry((node, line))
                    .or_insert_with(at_line)
                    .clone(),
                thread,
                scope: None,
                time_ns,
                duration_ns: 1,
                count: 1,
            });
        }
    }

    // Each sample holds until the next.
    samples.sort_by_key(|sample| sample.time_ns);
    for position in 1..samples.len() {
        let step_ns = samples[position].time_ns - samples[position - 1].time_ns;
        let duration_ns = step_ns.clamp(1, MAX_TIME_NS - 1);
        samples[position - 1].duration_ns = duration_ns;
        // Nothing follows the last, which is taken to be like the one before.
        samples[position].duration_ns = duration_ns;
    }
    samples
}
