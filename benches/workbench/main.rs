//! The workbench's own costs. `cargo bench --bench workbench -- NAME` runs one part.

mod import;
mod long;
mod optimiser;
mod overhead;
mod probe;
mod sampler;
mod search;
mod stress;
mod timeline;

use std::time::Instant;

use framelab::Offscreen;
use framelab::session::{Catalog, Scenario};

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

const PARTS: [(&str, fn()); 13] = [
    ("probe", probe::print_costs),
    ("session", overhead::session),
    ("panels", overhead::panels),
    ("start", overhead::start_up),
    ("optimiser", optimiser::against_the_ladder),
    ("limiter", optimiser::limiter),
    ("import", import::against_node),
    ("hour", overhead::an_hour),
    ("long", long::record_and_open),
    ("sampler", sampler::print_figures),
    ("search", search::print_figures),
    ("stress", stress::sample_unruly_game),
    ("timeline", timeline::print_costs),
];

fn main() {
    if long::play_if_linked() {
        return;
    }
    // Cargo adds options of its own, such as `--bench`.
    let arguments = std::env::args().skip(1);
    let wanted: Vec<String> = arguments
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}");
            run();
        }
    }
}

fn scenario(preset: &str, settings: &[&str]) -> Scenario {
    let scenario = Catalog::built_in().load(preset).expect("a built-in preset");
    scenario.with(settings).expect("valid settings")
}

/// A workbench with no display, whose game is paused.
fn workbench(preset: &str, settings: &[&str]) -> Offscreen {
    Offscreen::new(Catalog::built_in(), scenario(preset, settings))
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn timed_ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}
