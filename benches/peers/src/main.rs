//! Prints the tables of docs/performance.md. Arguments pick tables: `broad`, `layouts`,
//! `threads`, `storage`; `small` leaves the million-entity runs out of the broad phases.

mod broad_phases;
mod contenders;
mod storage;

use std::time::Instant;

/// Prints one table, for these counts of entities.
type PrintTable = fn(&[u32]);

/// Each table, with the argument that picks it.
const TABLES: [(&str, PrintTable); 4] = [
    ("broad", broad_phases::print_against_every_peer),
    ("layouts", broad_phases::print_other_layouts),
    ("threads", broad_phases::print_two_threads),
    // This one has a single size of its own.
    ("storage", |_| storage::print_against_hecs()),
];

/// Runs `work` and returns how many milliseconds it took.
fn time_ms(work: impl FnOnce()) -> f64 {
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
    let has_argument = |word: &str| arguments.iter().any(|argument| argument == word);
    let sizes: &[u32] = if has_argument("small") {
        &[10_000, 100_000]
    } else {
        &[10_000, 100_000, 1_000_000]
    };

    let wants_every_table = !TABLES.iter().any(|(name, _)| has_argument(name));
    for (name, print_table) in TABLES {
        if wants_every_table || has_argument(name) {
            print_table(sizes);
            println!();
        }
    }
}
