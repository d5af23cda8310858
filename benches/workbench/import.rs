//! Reading a large Chrome trace and a large `.cpuprofile`, against Node's bare `JSON.parse`.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use framelab::prelude::*;

use crate::median;

pub const FRAMELAB: &str = env!("CARGO_BIN_EXE_framelab");
const CALLS_PER_MB: u64 = 6900;
const THREADS: u64 = 8;
/// Each task is this many calls, one inside the other.
const CALLS_PER_TASK: u64 = 4;
const RUNS: usize = 5;
const NODE_PARSE: &str = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))";

pub struct Cost {
    pub ms: f64,
    pub peak_mb: f64,
}

pub fn against_node() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("trace.json");
    type WriteFile = fn(&Path, u64) -> io::Result<()>;
    let files: [(&str, WriteFile, u64); 4] = [
        ("Chrome trace", write_trace, 20),
        ("Chrome trace", write_trace, 200),
        ("cpuprofile", write_cpu_profile, 20),
        ("cpuprofile", write_cpu_profile, 200),
    ];
    for (kind, write, megabytes) in files {
        write(&path, megabytes).expect("room on the disk");
        let ours = measure(&[FRAMELAB, "report"], &path);
        let node = measure(&["node", "-e", NODE_PARSE], &path);
        let (Some(ours), Some(node)) = (ours, node) else {
            println!("This needs node and GNU time.");
            return;
        };
        let size_mb = path.metadata().expect("it was written").len() as f64 / 1e6;
        println!(
            "{kind} of {size_mb:.0} MB: report {:.0} ms and {:.0} MB; JSON.parse {:.0} ms and {:.0} MB; {:.1}x",
            ours.ms,
            ours.peak_mb,
            node.ms,
            node.peak_mb,
            node.ms / ours.ms
        );
    }
}

/// Nested calls on eight threads, with the fields and arguments that Chrome writes.
fn write_trace(path: &Path, megabytes: u64) -> io::Result<()> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let mut rng = SimRng::seed_from_u64(1);
    out.write_all(b"{\"traceEvents\":[{}")?;
    for call in 0..megabytes * CALLS_PER_MB {
        let task = call / CALLS_PER_TASK;
        let thread = task % THREADS;
        // Chrome writes a call when it ends, so the innermost comes first.
        let depth = CALLS_PER_TASK - 1 - call % CALLS_PER_TASK;
        let name = rng.random_range(0..300);
        let start_us = 1_700_000_000_000 + task / THREADS * 1000 + depth * 10;
        let duration_us = 900 - depth * 200 + rng.random_range(0..90);
        write!(
            out,
            ",\n{{\"pid\":4242,\"tid\":{thread},\"ts\":{start_us}.{name:03},\"ph\":\"X\",\
             \"cat\":\"toplevel,game\",\"name\":\"Game::System{name}\",\"dur\":{duration_us},\
             \"args\":{{\"entity\":{call},\"kind\":\"tank\"}}}}"
        )?;
    }
    out.write_all(b"]}")
}

/// A tree of calls of 5,000 functions that is two thirds of the file, and then its samples.
fn write_cpu_profile(path: &Path, megabytes: u64) -> io::Result<()> {
    let node_count = megabytes * 3100;
    let sample_count = megabytes * 31_000;
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let mut rng = SimRng::seed_from_u64(1);

    // V8 lists the nodes depth first, and stacks are some tens of calls deep.
    let mut children = vec![Vec::new(); node_count as usize + 1];
    let mut open = vec![1];
    for id in 2..=node_count {
        let returns = rng.random_range(0..=open.len() / 10 + 1);
        open.truncate(open.len().saturating_sub(returns).max(1));
        children[open[open.len() - 1] as usize].push(id);
        open.push(id);
    }
    out.write_all(b"{\"nodes\":[")?;
    for id in 1..=node_count {
        let function = rng.random_range(0..5000);
        write!(
            out,
            "{}{{\"id\":{id},\"callFrame\":{{\"functionName\":\"update{function}\",\"scriptId\":\"77\",\
             \"url\":\"https://example.com/game/module{}.js\",\"lineNumber\":{function},\"columnNumber\":12}},\
             \"hitCount\":10,\"children\":{:?},\"positionTicks\":[{{\"line\":{},\"ticks\":4}}]}}",
            if id == 1 { "" } else { "," },
            function / 50,
            children[id as usize],
            function + 3
        )?;
    }
    write!(
        out,
        "],\"startTime\":0,\"endTime\":{},\"samples\":[1",
        sample_count * 125
    )?;
    for _ in 1..sample_count {
        write!(out, ",{}", rng.random_range(1..=node_count))?;
    }
    out.write_all(b"],\"timeDeltas\":[0")?;
    for _ in 1..sample_count {
        write!(out, ",{}", rng.random_range(100..150))?;
    }
    out.write_all(b"]}")
}

/// The median cost of running `program` on the file, or `None` if it cannot be run.
fn measure(program: &[&str], path: &Path) -> Option<Cost> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        runs.push(run_once(program, path)?);
    }
    Some(Cost {
        ms: median(runs.iter().map(|run| run.ms)),
        peak_mb: median(runs.iter().map(|run| run.peak_mb)),
    })
}

/// GNU time gives the peak memory, in KiB, as the last line of stderr.
pub fn run_once(program: &[&str], path: &Path) -> Option<Cost> {
    let mut command = Command::new("time");
    command
        .args(["-f", "%M"])
        .args(program)
        .arg(path)
        .stdout(Stdio::null());
    let start = Instant::now();
    let output = command.output().ok()?;
    let ms = start.elapsed().as_secs_f64() * 1e3;
    if !output.status.success() {
        return None;
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let peak_kib: f64 = stderr.lines().last()?.parse().ok()?;
    Some(Cost {
        ms,
        peak_mb: peak_kib * 1024.0 / 1e6,
    })
}
