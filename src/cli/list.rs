//! The `list` command: prints the games and presets, or a preset's knobs.

use std::io;

use serde_json::json;

use super::linked::{Linked, Program};
use super::{Exit, terminal};
use crate::knobs::{Domain, Knob, KnobKind, KnobValues, Value};
use crate::session::{Catalog, Scenario};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name or a TOML file
    preset: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    program: Program,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if !arguments.program.program.is_empty() {
        return list_linked(arguments);
    }
    if let Some(preset) = &arguments.preset {
        let scenario = catalog.load(preset)?;
        if arguments.json {
            terminal::json(&knobs_json(&scenario))?;
        } else {
            print_knobs(&scenario)?;
        }
        return Ok(Exit::Done);
    }

    let mut presets = Vec::new();
    for name in catalog.preset_names() {
        presets.push(catalog.load(name)?);
    }
    if arguments.json {
        terminal::json(&catalog_json(catalog, &presets))?;
    } else {
        print_catalog(catalog, presets)?;
    }
    Ok(Exit::Done)
}

fn list_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
    let linked = Linked::start_warm(&arguments.program, &[], [])?;
    let name = linked.connection.description().name.clone();
    let knobs = linked.knobs();
    let settings = linked.settings();
    let frames = linked.frames();
    drop(linked);

    if arguments.json {
        let knobs = knob_list_json(&knobs, &settings);
        terminal::json(
            &json!({"format": 1, "program": name, "settings": settings, "knobs": knobs}),
        )?;
    } else {
        terminal::say(format!(
            "{name} has used {} knobs in its first {frames} frames.",
            knobs.len()
        ))?;
        print_knob_table(&knobs, &settings)?;
    }
    Ok(Exit::Done)
}

fn catalog_json(catalog: &Catalog, presets: &[Scenario]) -> serde_json::Value {
    let games: Vec<_> = catalog
        .games()
        .iter()
        .map(|game| json!({"name": game.name, "description": game.about}))
        .collect();
    let presets: Vec<_> = presets.iter().map(preset_json).collect();
    json!({"format": 1, "games": games, "presets": presets})
}

fn preset_json(preset: &Scenario) -> serde_json::Value {
    json!({"name": preset.name, "game": preset.kind.name, "description": preset.description})
}

fn print_catalog(catalog: &Catalog, presets: Vec<Scenario>) -> io::Result<()> {
    let game_rows = catalog
        .games()
        .iter()
        .map(|game| vec![game.name.into(), game.about.into()]);
    terminal::text_table(&["game", "about"], game_rows)?;

    let preset_rows = presets
        .into_iter()
        .map(|preset| vec![preset.name, preset.kind.name.into(), preset.description]);
    terminal::text_table(&["preset", "game", "about"], preset_rows)
}

fn knob_list_json(knobs: &[Knob], settings: &KnobValues) -> Vec<serde_json::Value> {
    knobs
        .iter()
        .map(|knob| knob_json(knob, value_of(knob, settings)))
        .collect()
}

fn value_of<'a>(knob: &'a Knob, settings: &'a KnobValues) -> &'a Value {
    settings.get(&knob.name).unwrap_or(&knob.default)
}

fn knobs_json(scenario: &Scenario) -> serde_json::Value {
    let knobs = knob_list_json(&scenario.kind.knobs, &scenario.settings);
    json!({
        "format": 1,
        "preset": scenario.name,
        "game": scenario.kind.name,
        "description": scenario.description,
        "seed": scenario.seed,
        "settings": scenario.settings,
        "knobs": knobs,
    })
}

fn knob_json(knob: &Knob, value: &Value) -> serde_json::Value {
    let values = match &knob.domain {
        Domain::File => json!(["none"]),
        Domain::Choice(choices) => json!(choices),
        Domain::Range { words, .. } => json!(words),
    };
    let range = match &knob.domain {
        Domain::Range { limits, .. } => Some([limits.start(), limits.end()]),
        Domain::File | Domain::Choice(_) => None,
    };
    json!({
        "name": knob.name,
        "kind": knob.kind,
        "value": value,
        "default": knob.default,
        "values": values,
        "range": range,
        "help": knob.help,
    })
}

fn print_knobs(scenario: &Scenario) -> io::Result<()> {
    let game = &scenario.kind;
    terminal::say(format!(
        "{} ({}, seed {}): {}",
        scenario.name, game.name, scenario.seed, scenario.description
    ))?;

    print_knob_table(&game.knobs, &scenario.settings)?;

    terminal::say("")?;
    terminal::say(format!(
        "Each system also has SYSTEM.enabled and SYSTEM.period: {}.",
        game.systems.join(", ")
    ))
}

fn print_knob_table(knobs: &[Knob], settings: &KnobValues) -> io::Result<()> {
    let mut rows = Vec::new();
    for knob in knobs {
        let value = value_of(knob, settings);
        // The line below the table stands for the schedule knobs that are at their defaults.
        if knob.kind == KnobKind::Schedule && *value == knob.default {
            continue;
        }
        rows.push(vec![
            knob.name.clone(),
            value.to_string(),
            knob.kind.to_string(),
            knob.domain.to_string(),
            knob.help.clone(),
        ]);
    }
    terminal::text_table(&["knob", "value", "kind", "takes", "about"], rows)
}
