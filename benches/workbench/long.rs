//! Recording an hour of 500 spans a frame from a linked program, and opening it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use framelab::Offscreen;
use framelab::prelude::*;
use framelab::probe::Probe;
use framelab::session::Catalog;

use crate::import::{FRAMELAB, run_once};
use crate::{median, timed_ms};

const FRAMES_AN_HOUR: u64 = 216_000;
const SPANS: usize = 500;
const CLICKS: usize = 50;

/// Plays the linked program if framelab has started this process, and says whether it did.
pub fn play_if_linked() -> bool {
    let mut probe = Probe::link();
    if !probe.is_linked() {
        return false;
    }
    let register = |system| {
        puffin::ThreadProfiler::call(|profiler| {
            profiler.register_named_scope(format!("system {system}"), "play", file!(), line!())
        })
    };
    let systems: Vec<puffin::ScopeId> = (1..SPANS).map(register).collect();
    while probe.is_linked() {
        probe.frame();
        {
            puffin::profile_scope!("update");
            for &system in &systems {
                drop(puffin::ProfilerScope::new(system, ""));
            }
        }
        // This plays the hour in a few minutes.
        std::thread::sleep(Duration::from_micros(300));
    }
    true
}

pub fn record_and_open() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("hour.framelab");
    for frames in [FRAMES_AN_HOUR / 10, FRAMES_AN_HOUR] {
        record(&path, frames);
    }
    open(&path);
    if let Some(cost) = run_once(&[FRAMELAB, "report"], &path) {
        println!("report: {:.0} ms and {:.0} MB", cost.ms, cost.peak_mb);
    }
}

fn record(path: &Path, frames: u64) {
    let mut framelab = Command::new(FRAMELAB)
        .args(["run", "--ticks", &frames.to_string(), "--out"])
        .arg(path)
        .arg("--")
        .arg(std::env::current_exe().expect("this program"))
        .stdout(std::process::Stdio::null())
        .spawn()
        .expect("framelab runs");

    // The figures that it prints at the end take more memory, so watch only while the file grows.
    let mut size_bytes = 0;
    let mut recording_mb = 0.0;
    while framelab.try_wait().expect("it was started").is_none() {
        let peak_mb = peak_mb(&framelab.id().to_string());
        std::thread::sleep(Duration::from_secs(1));
        let new_size_bytes = path.metadata().map_or(0, |metadata| metadata.len());
        if new_size_bytes != size_bytes {
            recording_mb = peak_mb;
        }
        size_bytes = new_size_bytes;
    }
    let size_mb = size_bytes / 1_000_000;
    println!("recording {frames} frames: {recording_mb:.0} MB of memory, a file of {size_mb} MB");
}

fn open(path: &Path) {
    let mut opened = None;
    let open_ms = timed_ms(|| {
        let workbench = Offscreen::of_file(Catalog::built_in(), &path.to_string_lossy());
        opened.insert(workbench.expect("a capture")).run_frame();
    });
    let mut workbench = opened.expect("it has been opened");
    let all = workbench.capture().profile.range();
    let figures_ms = timed_ms(|| run_until_on_show(&mut workbench, &all));

    let mut rng = SimRng::seed_from_u64(1);
    let mut clicks_ms = Vec::new();
    for _ in 0..CLICKS {
        let index = rng.random_range(all.clone());
        clicks_ms.push(timed_ms(|| {
            workbench.go_to_frame(index);
            run_until_on_show(&mut workbench, &(index..index + 1));
        }));
    }
    println!(
        "the graph in {open_ms:.0} ms, the hour's table {figures_ms:.0} ms later; \
         a frame in {:.0} ms, at worst {:.0}; {:.0} MB at the most",
        median(clicks_ms.iter().copied()),
        clicks_ms.iter().copied().fold(0.0, f64::max),
        peak_mb("self")
    );
}

fn run_until_on_show(workbench: &mut Offscreen, frames: &std::ops::Range<u64>) {
    while workbench.frames_on_show() != *frames {
        workbench.run_frame();
    }
}

/// The most memory that a process has held so far, on Linux.
fn peak_mb(process: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with("VmHWM"));
    let kib = line.and_then(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    kib.unwrap_or(f64::NAN) * 1024.0 / 1e6
}
