//! Reading a large Chrome trace, against Node's bare `JSON.parse`.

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
    for megabytes in [20, 200] {
        write_trace(&path, megabytes).expect("room on the disk");
        let ours = measure(&[FRAMELAB, "report"], &path);
        let node = measure(&["node", "-e", NODE_PARSE], &path);
        let (Some(ours), Some(node)) = (ours, node) else {
            println!("This needs node and GNU time.");
            return;
        };
        let size_mb = path.metadata().expect("it was written").len() as f64 / 1e6;
        println!(
            "{size_mb:.0} MB: report {:.0} ms and {:.0} MB; JSON.parse {:.0} ms and {:.0} MB; {:.1}x",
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
