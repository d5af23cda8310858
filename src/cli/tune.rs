use std::path::PathBuf;

use super::arguments::{Subject, allowance, keep_inputs, keep_knob_files, seconds};
use super::{Exit, terminal};
use crate::capture::Output;
use crate::experiment::{Step, Tuning, tune};
use crate::format::ms;
use crate::session::Catalog;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The most time to spend [default: 20; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// Save the best settings as a preset
    #[arg(long, value_name = "F.toml")]
    out: Option<PathBuf>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let mut fork = arguments.subject.fork(catalog)?;
    if fork.scenario.recorded_ticks > 0 {
        keep_inputs(&fork.scenario, [], arguments.out.as_deref())?;
    } else {
        // A preset may be tuned in place.
        keep_knob_files(&fork.scenario, [], arguments.out.as_deref())?;
    }
    fork.gpu = arguments.subject.adapter(true)?;
    let (scenario, output) = (
        fork.scenario.clone(),
        arguments
            .out
            .as_deref()
            .map(|path| Output::ending_in(path, &["toml"]))
            .transpose()?,
    );
    let tuning = terminal::experiment(
        allowance(arguments.seconds, 20.0),
        move |allowance, progress| tune(&fork, allowance, progress),
        |tuning: &Tuning| tuning.activity.clone(),
    )?;
    if let Some((output, _)) = output {
        tuning.applied_to(&scenario).save_preset(catalog, &output)?;
    }
    if arguments.subject.json {
        terminal::json(&*tuning)?;
    } else {
        terminal::say(tuning.sentence())?;
        for sentence in tuning.coverage_sentences() {
            terminal::say(sentence)?;
        }
        let start = tuning
            .start_ms
            .map(|start_ms| vec!["(start)".into(), String::new(), String::new(), ms(start_ms)]);
        terminal::table(
            Step::TITLES,
            2,
            start
                .into_iter()
                .chain(tuning.techniques.iter().map(Step::cells)),
        )?;
        terminal::winner(&scenario.settings, &tuning.best)?;
    }
    Ok(Exit::Done)
}
