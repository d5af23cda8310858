use std::path::PathBuf;

use anyhow::Context;

use super::arguments::{Subject, allowance, keep_inputs, seconds};
use super::{Exit, terminal};
use crate::capture::Output;
use crate::experiment::{SweepPlan, SweepResult};
use crate::session::Catalog;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The knob that grows, and its values
    #[arg(long, value_name = "K=V1,V2,…")]
    over: String,
    /// A curve for each value of this knob; K=V1,V2,… picks some
    #[arg(long, value_name = "K")]
    by: Option<String>,
    /// The most time to spend, over all the points [default: 10; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// Save the points or the plot
    #[arg(long, value_name = "F.csv or F.svg")]
    out: Option<PathBuf>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let mut fork = arguments.subject.fork(catalog)?;
    let plan = SweepPlan::parse(
        &fork.scenario.kind.knobs,
        &arguments.over,
        arguments.by.as_deref(),
    )?;
    keep_inputs(&fork.scenario, plan.values(), arguments.out.as_deref())?;
    fork.gpu = arguments
        .subject
        .adapter(fork.scenario.kind.knobs.any_draws(plan.knobs()))?;
    let start = fork.settings().clone();
    let output = arguments
        .out
        .as_deref()
        .map(|path| Output::ending_in(path, &["csv", "svg"]))
        .transpose()?;
    let describe = |sweep: &SweepResult| {
        format!(
            "{} of {} points",
            sweep
                .points
                .iter()
                .filter(|point| point.frame_ms.is_some())
                .count(),
            sweep.points.len()
        )
    };
    let sweep = terminal::experiment(
        allowance(arguments.seconds, 10.0),
        move |allowance, progress| plan.run(&fork, allowance, progress),
        describe,
    )?;
    let printed = if arguments.subject.json {
        terminal::json(&*sweep)
    } else {
        let mut rows = sweep.table();
        terminal::table(rows.remove(0), 1, rows)
            .and_then(|()| {
                sweep
                    .crossover_sentences()
                    .chain(sweep.coverage_sentences())
                    .try_for_each(terminal::say)
            })
            .and_then(|()| {
                sweep
                    .cheapest()
                    .map_or(Ok(()), |cheapest| terminal::winner(&start, &cheapest))
            })
    };
    if let Some((output, extension)) = output {
        let text = if extension == 0 {
            sweep.to_csv()
        } else {
            sweep.to_svg().context(
                "there is nothing to plot: that takes a measured point of a numeric knob",
            )?
        };
        output.write(|out| out.write_all(text.as_bytes()))?;
    }
    Ok(printed.map(|()| Exit::Done)?)
}
