//! Prints the tables of docs/performance.md. Arguments pick tables: `broad`, `layouts`,
//! `threads`, `storage`; `small` leaves out the million.

mod broad_phases;
mod storage;

use std::time::Instant;

/// Runs `work` and returns its milliseconds.
fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let sizes: &[u32] = if has("small") {
        &[10_000, 100_000]
    } else {
        &[10_000, 100_000, 1_000_000]
    };
    let tables: [(&str, fn(&[u32])); 4] = [
        ("broad", broad_phases::against_every_peer),
        ("layouts", broad_phases::other_layouts),
        ("threads", broad_phases::two_threads),
        ("storage", |_| storage::against_hecs()),
    ];
    let everything = !tables.iter().any(|(name, _)| has(name));
    for (_, print) in tables.iter().filter(|(name, _)| everything || has(name)) {
        print(sizes);
        println!();
    }
}
