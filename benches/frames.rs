//! Whole frames: the renderers, growth with size, and where the siege's time goes.

use framelab::capture::Report;
use framelab::render::{Compositor, Gpu};
use framelab::session::{Catalog, Headless};

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;

/// The figures of the second half of a run, when buffers have stopped growing.
fn steady(preset: &str, settings: &[&str], ticks: u64) -> Report {
    steady_on(None, preset, settings, ticks)
}

fn steady_on(
    compositor: Option<&mut Compositor>,
    preset: &str,
    settings: &[&str],
    ticks: u64,
) -> Report {
    let scenario = Catalog::built_in()
        .load(preset)
        .expect("a built-in preset")
        .with(settings)
        .expect("valid settings");
    let mut capture = Headless {
        compositor,
        ..Headless::of(ticks)
    }
    .run(&scenario)
    .capture;
    capture.profile = capture.profile.slice(ticks / 2..ticks);
    capture.report()
}

fn ms_a_frame(report: &Report, scopes: &[&str]) -> f64 {
    let total_ms: f64 = report
        .scopes
        .iter()
        .filter(|scope| scopes.contains(&scope.name.as_str()))
        .map(|scope| scope.total_ms)
        .sum();
    total_ms / report.frames.unwrap_or(1) as f64
}

fn print_renderers() {
    let mut compositor = Compositor::new(Gpu::headless().expect("an adapter"));
    println!(
        "| 100k in view, ms, on {} | `painter` | `mesh` | `instanced` |\n| --- | --- | --- | --- |",
        compositor.gpu().name
    );
    for game in ["swarm", "particles"] {
        let reports = ["painter", "mesh", "instanced"].map(|renderer| {
            steady_on(
                Some(&mut compositor),
                game,
                &["entities=100000", &format!("renderer={renderer}")],
                60,
            )
        });
        let row = |label: &str, cost_ms: &dyn Fn(&Report) -> f64| {
            let [painter, mesh, instanced] = reports.each_ref().map(cost_ms);
            println!(
                "| `{game}`, {label} | {painter:.2} | {mesh:.2} ({:.1}x) | {instanced:.2} ({:.1}x) |",
                painter / mesh,
                painter / instanced
            );
        };
        row("`draw` + `render`", &|report| {
            ms_a_frame(report, &["draw", "render"])
        });
        row("of which `upload`", &|report| {
            ms_a_frame(report, &["upload"])
        });
        row("GPU", &|report| report.counters["gpu_ms"].mean);
    }
}

fn main() {
    const FRAME: &[&str] = &["tick", "draw", "render"];
    print_renderers();
    println!(
        "\n| whole frame, ms | 100k | 1M | most allocations in a tick |\n| --- | --- | --- | --- |"
    );
    for (game, setting) in [
        ("swarm", "layout=uniform"),
        ("swarm", "layout=clustered"),
        ("swarm", "layout=mixed"),
        ("particles", "storage=heap"),
        ("particles", "storage=pool"),
        ("particles", "storage=soa"),
    ] {
        let [small, large] = ["entities=100000", "entities=1000000"]
            .map(|entities| steady(game, &[entities, setting], 80));
        let ([small_ms, large_ms], allocations) = (
            [&small, &large].map(|report| ms_a_frame(report, FRAME)),
            large.counters["allocations"].max,
        );
        println!(
            "| `{game}`, `{setting}` | {small_ms:.2} | {large_ms:.1} ({:.1}x) | {allocations} |",
            large_ms / small_ms
        );
    }
    println!(
        "\n| µs a frame | `tick` | `draw` + `render` | `tick`, 100 times the size | `draw` + `render` |\n|{}",
        " --- |".repeat(5)
    );
    for game in Catalog::built_in().games() {
        let usual = game.knobs.defaults()["entities"]
            .as_number()
            .expect("a count");
        let cells = [usual, usual * 100.0]
            .map(|entities| steady(game.name, &[&format!("entities={entities}")], 1000))
            .map(|report| {
                format!(
                    "{:.1} | {:.1}",
                    ms_a_frame(&report, &FRAME[..1]) * 1e3,
                    ms_a_frame(&report, &FRAME[1..]) * 1e3
                )
            });
        println!("| `{}` | {} |", game.name, cells.join(" | "));
    }
    let siege = steady("tanks-siege", &[], 1200);
    let scopes = [
        "effects",
        "physics",
        "ai",
        "collision",
        "draw",
        "logic",
        "render",
    ]
    .map(|scope| format!("`{scope}` {:.3}", ms_a_frame(&siege, &[scope])));
    println!(
        "\n`tanks-siege`: {:.2} ms a frame, of which {}.",
        ms_a_frame(&siege, FRAME),
        scopes.join(", ")
    );
}
