//! How often a comparison of two real builds is wrong.

use std::collections::BTreeMap;
use std::process::Command;

pub fn print(unrelated_build: &str, slower_build: &str) {
    print_verdicts("unrelated code added", unrelated_build, 100, "2");
    print_verdicts("3% planted", slower_build, 10, "4.5");
}

/// Has `build` compare itself with this program.
fn print_verdicts(label: &str, build: &str, trials: usize, seconds: &str) {
    let mut counts = BTreeMap::<String, usize>::new();
    let mut ratios = Vec::new();
    for _ in 0..trials {
        let mut compare = Command::new(build);
        compare.args(["compare", "planted", "--json", "--seconds", seconds]);
        compare
            .arg("--against")
            .arg(std::env::current_exe().expect("a path"));
        let output = compare.output().expect("the build runs");
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).expect("a result");
        *counts
            .entry(result["verdict"].to_string().replace('"', ""))
            .or_default() += 1;
        ratios.extend(result["ratio"].as_f64());
    }
    ratios.sort_by(f64::total_cmp);
    println!(
        "{label}, {seconds} s each: {counts:?}; ratios from {:.4} to {:.4}",
        ratios[0],
        ratios[ratios.len() - 1]
    );
}
