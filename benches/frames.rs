//! Whole frames: the renderers, growth with size, and where the siege's time goes.

use framelab::capture::Report;
use framelab::render::{Compositor, Gpu};
use framelab::session::{Catalog, Headless};

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

/// The scopes that make the picture, and those of a whole frame.
const PICTURE: &[&str] = &["draw", "render"];
const FRAME: &[&str] = &["tick", "draw", "render"];

fn main() {
    print_renderers();
    print_growth();
    print_games();
    print_siege();
}

/// The figures of the second half of a run, when buffers have stopped growing.
fn steady_report(headless: Headless<'_>, preset: &str, settings: &[&str]) -> Report {
    let scenario = Catalog::built_in().load(preset).expect("a built-in preset");
    let scenario = scenario.with(settings).expect("valid settings");
    let ticks = headless.ticks;
    let mut capture = headless.run(&scenario).capture;
    capture.profile = capture.profile.slice(ticks / 2..ticks);
    capture.report()
}

/// The mean time that a frame spends in these scopes.
fn ms_a_frame(report: &Report, scopes: &[&str]) -> f64 {
    let wanted = report
        .scopes
        .iter()
        .filter(|scope| scopes.contains(&scope.name.as_str()));
    let total_ms: f64 = wanted.map(|scope| scope.total_ms).sum();
    total_ms / report.frames.unwrap_or(1) as f64
}

fn print_renderers() {
    let mut compositor = Compositor::new(Gpu::headless().expect("an adapter"));
    let adapter = &compositor.gpu().name;
    println!("| 100k in view, ms, on {adapter} | `painter` | `mesh` | `instanced` |");
    println!("| --- | --- | --- | --- |");
    for game in ["swarm", "particles"] {
        let reports = ["renderer=painter", "renderer=mesh", "renderer=instanced"].map(|renderer| {
            let headless = Headless {
                compositor: Some(&mut compositor),
                ..Headless::of(60)
            };
            steady_report(headless, game, &["entities=100000", renderer])
        });
        let print_row = |label: &str, cost_ms: fn(&Report) -> f64| {
            let [painter, mesh, instanced] = reports.each_ref().map(cost_ms);
            println!(
                "| `{game}`, {label} | {painter:.2} | {mesh:.2} ({:.1}x) | {instanced:.2} ({:.1}x) |",
                painter / mesh,
                painter / instanced
            );
        };
        print_row("`draw` + `render`", |report| ms_a_frame(report, PICTURE));
        print_row("of which `upload`", |report| {
            ms_a_frame(report, &["upload"])
        });
        print_row("GPU", |report| report.counters["gpu_ms"].mean);
    }
}

fn print_growth() {
    println!("\n| whole frame, ms | 100k | 1M | most allocations in a tick |");
    println!("| --- | --- | --- | --- |");
    for (game, setting) in [
        ("swarm", "layout=uniform"),
        ("swarm", "layout=clustered"),
        ("swarm", "layout=mixed"),
        ("particles", "storage=heap"),
        ("particles", "storage=pool"),
        ("particles", "storage=soa"),
    ] {
        let small = steady_report(Headless::of(80), game, &["entities=100000", setting]);
        let large = steady_report(Headless::of(80), game, &["entities=1000000", setting]);
        let small_ms = ms_a_frame(&small, FRAME);
        let large_ms = ms_a_frame(&large, FRAME);
        let growth = large_ms / small_ms;
        let allocations = large.counters["allocations"].max;
        println!(
            "| `{game}`, `{setting}` | {small_ms:.2} | {large_ms:.1} ({growth:.1}x) | {allocations} |"
        );
    }
}

fn print_games() {
    println!(
        "\n| µs a frame | `tick` | `draw` + `render` | `tick`, 100 times the size | `draw` + `render` |"
    );
    println!("| --- | --- | --- | --- | --- |");
    for game in Catalog::built_in().games() {
        let usual = game.knobs.defaults()["entities"]
            .as_number()
            .expect("a count");
        print!("| `{}` |", game.name);
        for entities in [usual, usual * 100.0] {
            let report = steady_report(
                Headless::of(1000),
                game.name,
                &[&format!("entities={entities}")],
            );
            let tick_us = ms_a_frame(&report, &["tick"]) * 1e3;
            let picture_us = ms_a_frame(&report, PICTURE) * 1e3;
            print!(" {tick_us:.1} | {picture_us:.1} |");
        }
        println!();
    }
}

fn print_siege() {
    let siege = steady_report(Headless::of(1200), "tanks-siege", &[]);
    let mut parts = Vec::new();
    for scope in [
        "effects",
        "physics",
        "ai",
        "collision",
        "draw",
        "logic",
        "render",
    ] {
        parts.push(format!("`{scope}` {:.3}", ms_a_frame(&siege, &[scope])));
    }
    let frame_ms = ms_a_frame(&siege, FRAME);
    println!(
        "\n`tanks-siege`: {frame_ms:.2} ms a frame, of which {}.",
        parts.join(", ")
    );
}
