use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use framelab::prelude::*;

use crate::{median, timed_ms};

/// Nested calls on eight threads, with the fields and arguments that Chrome writes.
fn write_trace(path: &Path, megabytes: u64) -> std::io::Result<()> {
    let (mut out, mut rng) = (
        BufWriter::new(std::fs::File::create(path)?),
        SimRng::seed_from_u64(1),
    );
    out.write_all(b"{\"traceEvents\":[{}")?;
    for call in 0..megabytes * 6900 {
        let (task, depth, name) = (call / 4, 3 - call % 4, rng.random_range(0..300));
        let (ts, dur) = (
            1_700_000_000_000 + task / 8 * 1000 + depth * 10,
            900 - depth * 200 + rng.random_range(0..90),
        );
        let thread = task % 8;
        write!(
            out,
            ",\n{{\"pid\":4242,\"tid\":{thread},\"ts\":{ts}.{name:03},\"ph\":\"X\",\"cat\":\"toplevel,game\",\"name\":\"Game::System{name}\",\"dur\":{dur},\"args\":{{\"entity\":{call},\"kind\":\"tank\"}}}}"
        )?;
    }
    out.write_all(b"]}")
}

/// Milliseconds, and the peak memory in MB as GNU time gives it.
fn measure(program: &[&str], path: &Path) -> Option<(f64, f64)> {
    let mut peak_kb = None;
    let mut run = |_| {
        timed_ms(|| {
            let output = Command::new("time")
                .args(["-f", "%M"])
                .args(program)
                .arg(path)
                .stdout(Stdio::null())
                .output()
                .ok();
            peak_kb = output
                .filter(|output| output.status.success())
                .and_then(|output| {
                    String::from_utf8_lossy(&output.stderr)
                        .lines()
                        .last()?
                        .parse::<f64>()
                        .ok()
                });
        })
    };
    let ms = median((0..5).map(&mut run).collect());
    Some((ms, peak_kb? * 1.024e-3))
}

pub fn against_node() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("trace.json");
    for megabytes in [20, 200] {
        write_trace(&path, megabytes).expect("room on the disk");
        let ours = measure(&[env!("CARGO_BIN_EXE_framelab"), "report"], &path);
        let node = measure(
            &[
                "node",
                "-e",
                "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))",
            ],
            &path,
        );
        let Some(((ms, peak_mb), (node_ms, node_mb))) = ours.zip(node) else {
            return println!("This needs node and GNU time.");
        };
        let size_mb = path.metadata().expect("it was written").len() as f64 / 1e6;
        println!(
            "{size_mb:.0} MB: report {ms:.0} ms and {peak_mb:.0} MB; JSON.parse {node_ms:.0} ms and {node_mb:.0} MB; {:.1}x",
            node_ms / ms
        );
    }
}
