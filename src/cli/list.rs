use serde_json::json;

use super::{Exit, terminal};
use crate::engine::{Domain, KnobKind};
use crate::session::{Catalog, Scenario};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name or a TOML file
    preset: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if let Some(preset) = &arguments.preset {
        knobs(&catalog.load(preset)?, arguments.json)?;
        return Ok(Exit::Done);
    }
    let presets = catalog
        .preset_names()
        .into_iter()
        .map(|name| catalog.load(name))
        .collect::<Result<Vec<_>, _>>()?;
    if arguments.json {
        let games: Vec<_> = catalog
            .games()
            .iter()
            .map(|game| json!({"name": game.name, "description": game.about}))
            .collect();
        let presets: Vec<_> = presets
            .iter()
            .map(|preset| json!({"name": preset.name, "game": preset.kind.name, "description": preset.description}))
            .collect();
        terminal::json(&json!({"format": 1, "games": games, "presets": presets}))?;
    } else {
        terminal::table(
            ["game", "about"],
            2,
            catalog
                .games()
                .iter()
                .map(|game| vec![game.name.into(), game.about.into()]),
        )?;
        terminal::table(
            ["preset", "game", "about"],
            3,
            presets
                .into_iter()
                .map(|preset| vec![preset.name, preset.kind.name.into(), preset.description]),
        )?;
    }
    Ok(Exit::Done)
}

fn knobs(scenario: &Scenario, as_json: bool) -> std::io::Result<()> {
    let Scenario {
        kind,
        name,
        description,
        seed,
        settings,
        ..
    } = scenario;
    if as_json {
        let knobs = kind.knobs.iter().map(|knob| {
            let (values, range) = match &knob.domain {
                Domain::File(_) => (json!(["none"]), None), Domain::Choice(choices) => (json!(choices), None),
                Domain::Range { limits, words, .. } => (json!(words), Some([limits.start(), limits.end()])),
            };
            json!({"name": knob.name, "kind": knob.kind, "value": settings[&knob.name], "default": knob.default, "values": values, "range": range, "help": knob.help})
        });
        let knobs: Vec<_> = knobs.collect();
        return terminal::json(
            &json!({"format": 1, "preset": name, "game": kind.name, "description": description, "seed": seed, "settings": settings, "knobs": knobs}),
        );
    }
    terminal::say(format!(
        "{name} ({}, seed {seed}): {description}",
        kind.name
    ))?;
    let shown = kind
        .knobs
        .iter()
        .filter(|knob| knob.kind != KnobKind::Schedule || settings[&knob.name] != knob.default);
    let rows = shown.map(|knob| {
        vec![
            knob.name.clone(),
            settings[&knob.name].to_string(),
            knob.kind.to_string(),
            knob.domain.to_string(),
            knob.help.clone(),
        ]
    });
    terminal::table(["knob", "value", "kind", "takes", "about"], 5, rows)?;
    terminal::say("")?;
    terminal::say(format!(
        "Each system also has SYSTEM.enabled and SYSTEM.period: {}.",
        kind.systems.join(", ")
    ))
}
