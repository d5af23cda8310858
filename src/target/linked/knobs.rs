//! A linked program's knobs, as those that panels and experiments know.

use crate::knobs::{Domain, Knob, KnobKind, KnobValues, Value};
use crate::link::{Declaration, KnobState, LinkError, OPTIMISER_KNOB, Role, Values};
use crate::probe::guess_lever;

/// The knobs, and the value that each has.
pub(super) fn read(states: &[KnobState]) -> Result<(Vec<Knob>, KnobValues), LinkError> {
    let mut knobs = Vec::new();
    let mut settings = KnobValues::new();
    for KnobState { declaration, value } in states {
        let damaged = || LinkError::Damaged(format!("the knob `{}` is amiss", declaration.name));
        let knob = knob_of(declaration).ok_or_else(damaged)?;
        let value = value_at(&declaration.values, *value).ok_or_else(damaged)?;
        settings.insert(knob.name.clone(), value);
        knobs.push(knob);
    }
    Ok((knobs, settings))
}

fn knob_of(declaration: &Declaration) -> Option<Knob> {
    let mut lever = None;
    let domain = match &declaration.values {
        Values::Choices(labels) => {
            let mut choices = choices_of(labels);
            if declaration.role == Role::Quality && !choices.is_empty() {
                choices.reverse();
                lever = Some(guess_lever(&declaration.name, &choices, true));
            }
            Domain::Choice(choices)
        }
        Values::Range { limits, is_whole } => {
            if limits.is_empty() || !(limits.end() - limits.start()).is_finite() {
                return None;
            }
            Domain::Range {
                limits: limits.clone(),
                whole: *is_whole,
                words: Vec::new(),
            }
        }
    };

    let (kind, help) = match declaration.role {
        // Nothing checks that a linked program's technique leaves its game the same.
        Role::Technique => (KnobKind::Approximate, ""),
        Role::Workload => (KnobKind::Workload, ""),
        Role::Quality => (KnobKind::Quality, ""),
        Role::Pacing if declaration.name == OPTIMISER_KNOB => {
            (KnobKind::Pacing, "What moves the quality knobs")
        }
        Role::Pacing => (KnobKind::Pacing, "The work that a frame may take"),
    };
    Some(Knob {
        name: declaration.name.clone(),
        help: help.into(),
        kind,
        domain,
        default: value_at(&declaration.values, declaration.default)?,
        needs: None,
        draws: false,
        lever,
        burst: None,
        before_it_existed: None,
    })
}

fn value_at(values: &Values, number: f64) -> Option<Value> {
    match values {
        Values::Choices(labels) => choices_of(labels).get(number as usize).cloned(),
        Values::Range { .. } if number.is_finite() => Some(number_value(number)),
        Values::Range { .. } => None,
    }
}

fn number_value(number: f64) -> Value {
    if number.fract() == 0.0 {
        Value::Count(number as i64)
    } else {
        Value::Number(number)
    }
}

/// Each label as a switch, a number or a word. Written out, each gives its label again.
fn choices_of(labels: &[String]) -> Vec<Value> {
    let is_switch = labels == ["false", "true"] || labels == ["true", "false"];
    let mut choices = Vec::new();
    for label in labels {
        let number = label.parse().ok().filter(|number: &f64| number.is_finite());
        choices.push(match number.map(number_value) {
            Some(value) if value.to_string() == *label => value,
            _ if is_switch => Value::Flag(label == "true"),
            _ => Value::Text(label.clone()),
        });
    }
    choices
}
