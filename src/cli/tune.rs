use std::path::PathBuf;

use super::arguments::{Subject, seconds};
use super::{Exit, terminal};
use crate::capture::Output;
use crate::experiment::{Step, Tuning, tune};
use crate::format::ms;
use crate::session::Catalog;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The most time to spend
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = seconds)]
    seconds: f64,
    /// Save the best settings as a preset
    #[arg(long, value_name = "F.toml")]
    out: Option<PathBuf>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let fork = arguments.subject.fork(catalog)?;
    let (scenario, output) =
        (fork.scenario.clone(), arguments.out.as_deref().map(|path| Output::ending_in(path, &["toml"])).transpose()?);
    let tuning = terminal::experiment(
        arguments.seconds,
        move |allowance, progress| tune(&fork, allowance, progress),
        |tuning: &Tuning| tuning.activity.clone(),
    )?;
    if let Some((output, _)) = output {
        output.write(|out| out.write_all(tuning.applied_to(&scenario).to_toml().as_bytes()))?;
    }
    if arguments.subject.json {
        terminal::json(&*tuning)?;
    } else {
        terminal::say(tuning.sentence())?;
        let start = tuning.start_ms.map(|start_ms| vec!["(start)".into(), String::new(), String::new(), ms(start_ms)]);
        terminal::table(Step::TITLES, 2, start.into_iter().chain(tuning.techniques.iter().map(Step::cells)))?;
        terminal::winner(&scenario.settings, &tuning.best)?;
    }
    Ok(Exit::Done)
}
