//! The workbench's own costs. `cargo bench --bench workbench -- NAME` runs one part.

mod import;
mod optimiser;
mod overhead;
mod probe;

use framelab::session::{Catalog, Scenario};

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

fn scenario(preset: &str, settings: &[&str]) -> Scenario {
    Catalog::built_in()
        .load(preset)
        .expect("a built-in preset")
        .with(settings)
        .expect("valid settings")
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn timed_ms(work: impl FnOnce()) -> f64 {
    let start = std::time::Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn main() {
    let parts: [(&str, fn()); 8] = [
        ("probe", probe::cost),
        ("session", overhead::session),
        ("panels", overhead::panels),
        ("start", overhead::start_up),
        ("optimiser", optimiser::against_the_ladder),
        ("limiter", optimiser::limiter),
        ("import", import::against_node),
        ("hour", overhead::an_hour),
    ];
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, run) in parts
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}");
        run();
    }
}
