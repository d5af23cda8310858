//! Presets as TOML. Keys match in any letter case, and every error names its line.

use std::ops::Range;

use serde::Serialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Catalog, LoadError, Scenario};
use crate::capture::{Author, Entry, Event};
use crate::engine::{KnobValues, Knobs, Value};
use crate::spelling::{same_name, suggestion};

pub(super) const MAX_BYTES: u64 = 4 << 20;

type Item<'a> = Spanned<DeValue<'a>>;
/// Where in the text, and what is wrong.
type Fault = (Range<usize>, String);

pub(super) fn parse(catalog: &Catalog, name: &str, text: &str) -> Result<Scenario, LoadError> {
    let document = DeTable::parse(text).map_err(|error| {
        (
            error.span().unwrap_or_default(),
            format!("this is not valid TOML: {}", error.message()),
        )
    });
    let scenario = document
        .and_then(|document| read(catalog, document.get_ref()))
        .map_err(|(span, cause)| {
            let line = 1 + text
                .bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count();
            LoadError::Invalid(format!("{name}, line {line}: {cause}"))
        })?;
    Ok(Scenario {
        name: name.into(),
        ..scenario
    })
}

fn read(catalog: &Catalog, document: &DeTable<'_>) -> Result<Scenario, Fault> {
    let [game, description, seed, settings, script] =
        fields(document, ["game", "description", "seed", "settings", "at"])?;
    let game = game.ok_or((
        0..0,
        "a preset needs a game, such as game = \"tanks\"".into(),
    ))?;
    let mut scenario = Scenario::of(
        catalog
            .find_game(&scalar(game)?.to_string())
            .map_err(|cause| (game.span(), cause))?,
    );
    let knobs = &scenario.kind.knobs;
    if let Some(description) = description {
        scenario.description = scalar(description)?.to_string();
    }
    scenario.seed = seed.map_or(Ok(scenario.seed), whole_number)?;
    for (name, value) in assignments(knobs, settings)? {
        knobs.assign(&mut scenario.settings, &name, &value);
    }
    let steps = script.map(|script| {
        script.get_ref().as_array().ok_or((
            script.span(),
            "write each step under [[at]], with double brackets".into(),
        ))
    });
    for step in steps.transpose()?.into_iter().flatten() {
        let [tick, set] = fields(table(step)?, ["tick", "set"])?;
        let tick = whole_number(tick.ok_or((step.span(), "an [[at]] needs a tick".into()))?)?;
        scenario.log.extend(
            assignments(knobs, set)?
                .into_iter()
                .map(|(name, value)| Entry {
                    tick,
                    by: Author::Preset,
                    event: Event::Set(name, value),
                }),
        );
    }
    scenario.log.sort_by_key(|entry| entry.tick);
    Ok(scenario)
}

fn fields<'a, 'i, const N: usize>(
    table: &'a DeTable<'i>,
    names: [&str; N],
) -> Result<[Option<&'a Item<'i>>; N], Fault> {
    let mut found = [None; N];
    for (key, item) in table {
        let known = names.iter().position(|name| same_name(name, key.get_ref()));
        let index = known.ok_or_else(|| {
            (
                key.span(),
                format!("unknown key `{key}`; {}", suggestion(key.get_ref(), names)),
            )
        })?;
        if found[index].replace(item).is_some() {
            return Err((key.span(), format!("`{}` is given twice", names[index])));
        }
    }
    Ok(found)
}

fn table<'a, 'i>(item: &'a Item<'i>) -> Result<&'a DeTable<'i>, Fault> {
    item.get_ref()
        .as_table()
        .ok_or((item.span(), "expected a table of keys and values".into()))
}

fn scalar(item: &Item<'_>) -> Result<Value, Fault> {
    match item.get_ref() {
        DeValue::Boolean(flag) => Ok((*flag).into()),
        DeValue::String(text) => Ok(text.as_ref().into()),
        DeValue::Float(number) => Ok(number.as_str().into()),
        DeValue::Integer(number) => Ok(i64::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.as_str().into(), Value::Count)),
        _ => Err((
            item.span(),
            "expected a number, a word, true or false".into(),
        )),
    }
}

fn whole_number(item: &Item<'_>) -> Result<u64, Fault> {
    let text = scalar(item)?.to_string();
    text.trim().parse().map_err(|_| {
        (
            item.span(),
            format!("expected a whole number from 0 up, not `{text}`"),
        )
    })
}

/// The checked settings of a table. `quality` goes first, so that single knobs refine it.
fn assignments(knobs: &Knobs, item: Option<&Item<'_>>) -> Result<KnobValues, Fault> {
    let mut typed = Vec::new();
    for (key, item) in item.map(table).transpose()?.into_iter().flatten() {
        match item.get_ref().as_table() {
            // `ai.period = 2` is a nested table to TOML.
            Some(inner) => typed.extend(
                inner
                    .iter()
                    .map(|(inner_key, item)| (format!("{key}.{inner_key}"), item)),
            ),
            None => typed.push((key.to_string(), item)),
        }
    }
    let mut checked = KnobValues::new();
    for (name, item) in typed {
        let (name, value) = knobs
            .check(&name, &scalar(item)?)
            .map_err(|error| (item.span(), error.to_string()))?;
        if checked.insert(name.clone(), value).is_some() {
            return Err((item.span(), format!("`{name}` is given twice")));
        }
    }
    checked.sort_by_key(|name, _| name != Knobs::QUALITY);
    Ok(checked
        .iter()
        .flat_map(|(name, value)| knobs.expand(name, value))
        .collect())
}

/// TOML's integers are signed, so a larger seed goes as text.
pub(super) fn seed_value(seed: u64) -> Value {
    i64::try_from(seed).map_or_else(|_| Value::Text(seed.to_string()), Value::Count)
}

impl Scenario {
    /// As a preset: the settings that differ from the defaults, and the preset's own steps.
    pub fn to_toml(&self) -> String {
        #[derive(Serialize)]
        struct Step {
            tick: u64,
            set: KnobValues,
        }
        #[derive(Serialize)]
        struct Preset<'a> {
            game: &'a str,
            description: &'a str,
            seed: Value,
            settings: KnobValues,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            at: Vec<Step>,
        }
        let step = |entry: &Entry| match &entry.event {
            Event::Set(name, value) if entry.by == Author::Preset => Some(Step {
                tick: entry.tick,
                set: [(name.clone(), value.clone())].into(),
            }),
            _ => None,
        };
        let seed = seed_value(self.seed);
        let (settings, at) = (
            self.kind.knobs.changed(&self.settings),
            self.log.iter().filter_map(step).collect(),
        );
        toml::to_string(&Preset {
            game: self.kind.name,
            description: &self.description,
            seed,
            settings,
            at,
        })
        .expect("every value is one that TOML has")
    }
}
