//! Presets as TOML. Keys match in any letter case, and every error names its line.

use std::ops::Range;

use serde::Serialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Catalog, LoadError, Scenario};
use crate::capture::{Author, LogEntry, LogEvent};
use crate::knobs::{KnobValues, Knobs, Value};
use crate::spelling::{same_name, suggestion};

/// The size of the largest preset file that is read.
pub(super) const MAX_BYTES: u64 = 4 << 20;

/// A TOML value and its place in the text.
type Item<'a> = Spanned<DeValue<'a>>;

/// A mistake in a preset's text.
struct ParseError {
    /// The bytes of the text that are at fault.
    span: Range<usize>,
    cause: String,
}

impl ParseError {
    fn new(span: Range<usize>, cause: impl Into<String>) -> Self {
        Self {
            span,
            cause: cause.into(),
        }
    }

    /// The line of `text` on which the mistake begins, counted from 1.
    fn line_in(&self, text: &str) -> usize {
        let before = text.bytes().take(self.span.start);
        1 + before.filter(|&byte| byte == b'\n').count()
    }
}

/// Reads the TOML `text` of the preset called `name`.
pub(super) fn parse(catalog: &Catalog, name: &str, text: &str) -> Result<Scenario, LoadError> {
    match read_scenario(catalog, text) {
        Ok(scenario) => Ok(Scenario {
            name: name.into(),
            ..scenario
        }),
        Err(error) => {
            let message = format!("{name}, line {}: {}", error.line_in(text), error.cause);
            Err(LoadError::Invalid(message))
        }
    }
}

fn read_scenario(catalog: &Catalog, text: &str) -> Result<Scenario, ParseError> {
    let document = DeTable::parse(text).map_err(|error| {
        let cause = format!("this is not valid TOML: {}", error.message());
        ParseError::new(error.span().unwrap_or_default(), cause)
    })?;
    let keys = ["game", "description", "seed", "settings", "at"];
    let [game, description, seed, settings, steps] = read_fields(document.get_ref(), keys)?;

    let Some(game) = game else {
        let cause = "a preset needs a game, such as game = \"tanks\"";
        return Err(ParseError::new(0..0, cause));
    };
    let kind = catalog
        .find_game(&read_scalar(game)?.to_string())
        .map_err(|cause| ParseError::new(game.span(), cause))?;

    let mut scenario = Scenario::of(kind);
    let knobs = &scenario.kind.knobs;
    if let Some(description) = description {
        scenario.description = read_scalar(description)?.to_string();
    }
    if let Some(seed) = seed {
        scenario.seed = read_whole_number(seed)?;
    }
    if let Some(settings) = settings {
        for (name, value) in read_settings(knobs, settings)? {
            knobs.assign(&mut scenario.settings, &name, &value);
        }
    }
    if let Some(steps) = steps {
        scenario.log = read_steps(knobs, steps)?;
    }
    Ok(scenario)
}

/// Reads the `[[at]]` steps as a log, in order of tick.
fn read_steps(knobs: &Knobs, item: &Item<'_>) -> Result<Vec<LogEntry>, ParseError> {
    let Some(steps) = item.get_ref().as_array() else {
        let cause = "write each step under [[at]], with double brackets";
        return Err(ParseError::new(item.span(), cause));
    };

    let mut log = Vec::new();
    for step in steps {
        let [tick, set] = read_fields(read_table(step)?, ["tick", "set"])?;
        let Some(tick) = tick else {
            return Err(ParseError::new(step.span(), "an [[at]] needs a tick"));
        };
        let tick = read_whole_number(tick)?;
        let Some(set) = set else {
            continue;
        };
        for (name, value) in read_settings(knobs, set)? {
            log.push(LogEntry {
                tick,
                by: Author::Preset,
                event: LogEvent::Set(name, value),
            });
        }
    }
    log.sort_by_key(|entry| entry.tick);
    Ok(log)
}

/// The checked settings of a table. `quality` goes first, so that single knobs refine it.
fn read_settings(knobs: &Knobs, table: &Item<'_>) -> Result<KnobValues, ParseError> {
    let mut checked = KnobValues::new();
    for (name, item) in flatten_keys(read_table(table)?) {
        let (name, value) = knobs
            .check(&name, &read_scalar(item)?)
            .map_err(|error| ParseError::new(item.span(), error.to_string()))?;
        if checked.contains_key(&name) {
            let cause = format!("`{name}` is given twice");
            return Err(ParseError::new(item.span(), cause));
        }
        checked.insert(name, value);
    }
    checked.sort_by_key(|name, _| name != Knobs::QUALITY);

    let expanded = checked
        .iter()
        .flat_map(|(name, value)| knobs.expand(name, value));
    Ok(expanded.collect())
}

/// A table's items with their dotted names, since `ai.period = 2` is a nested table to TOML.
fn flatten_keys<'a, 'i>(table: &'a DeTable<'i>) -> Vec<(String, &'a Item<'i>)> {
    let mut items = Vec::new();
    for (key, item) in table {
        if let Some(inner) = item.get_ref().as_table() {
            for (inner_key, inner_item) in inner {
                items.push((format!("{key}.{inner_key}"), inner_item));
            }
        } else {
            items.push((key.to_string(), item));
        }
    }
    items
}

/// The item under each of `names`, in their order. An unknown or repeated key is an error.
fn read_fields<'a, 'i, const N: usize>(
    table: &'a DeTable<'i>,
    names: [&str; N],
) -> Result<[Option<&'a Item<'i>>; N], ParseError> {
    let mut found = [None; N];
    for (key, item) in table {
        let Some(index) = names.iter().position(|name| same_name(name, key.get_ref())) else {
            let cause = format!("unknown key `{key}`; {}", suggestion(key.get_ref(), names));
            return Err(ParseError::new(key.span(), cause));
        };
        if found[index].is_some() {
            let cause = format!("`{}` is given twice", names[index]);
            return Err(ParseError::new(key.span(), cause));
        }
        found[index] = Some(item);
    }
    Ok(found)
}

fn read_table<'a, 'i>(item: &'a Item<'i>) -> Result<&'a DeTable<'i>, ParseError> {
    item.get_ref()
        .as_table()
        .ok_or_else(|| ParseError::new(item.span(), "expected a table of keys and values"))
}

/// Reads a single value. A float, or an integer too large for an `i64`, is kept as its text.
fn read_scalar(item: &Item<'_>) -> Result<Value, ParseError> {
    match item.get_ref() {
        DeValue::Boolean(flag) => Ok((*flag).into()),
        DeValue::String(text) => Ok(text.as_ref().into()),
        DeValue::Float(number) => Ok(number.as_str().into()),
        DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
            Ok(count) => Ok(Value::Count(count)),
            Err(_) => Ok(number.as_str().into()),
        },
        _ => {
            let cause = "expected a number, a word, true or false";
            Err(ParseError::new(item.span(), cause))
        }
    }
}

fn read_whole_number(item: &Item<'_>) -> Result<u64, ParseError> {
    let text = read_scalar(item)?.to_string();
    text.trim().parse().map_err(|_| {
        let cause = format!("expected a whole number from 0 up, not `{text}`");
        ParseError::new(item.span(), cause)
    })
}

/// A seed as a preset holds it. TOML's integers are signed, so a larger seed goes as text.
pub(super) fn seed_value(seed: u64) -> Value {
    match i64::try_from(seed) {
        Ok(count) => Value::Count(count),
        Err(_) => Value::Text(seed.to_string()),
    }
}

/// A preset as it is written.
#[derive(Serialize)]
struct Preset<'a> {
    game: &'a str,
    description: &'a str,
    seed: Value,
    settings: KnobValues,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    at: Vec<Step>,
}

/// An `[[at]]` step as it is written.
#[derive(Serialize)]
struct Step {
    tick: u64,
    set: KnobValues,
}

impl Scenario {
    /// The scenario as a preset: the settings that differ from the defaults, and the preset's own
    /// steps.
    pub fn to_toml(&self) -> String {
        let mut steps = Vec::new();
        for entry in self.preset_steps() {
            if let LogEvent::Set(name, value) = entry.event {
                steps.push(Step {
                    tick: entry.tick,
                    set: [(name, value)].into(),
                });
            }
        }

        let preset = Preset {
            game: self.kind.name,
            description: &self.description,
            seed: seed_value(self.seed),
            settings: self.kind.knobs.changed(&self.settings),
            at: steps,
        };
        toml::to_string(&preset).expect("every value is one that TOML has")
    }
}
