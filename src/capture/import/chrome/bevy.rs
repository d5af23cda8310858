//! The names of scopes in Bevy's traces.

use serde_json::Value;

use super::event::{Event, unescaped, unquoted};

#[inline]
pub(super) fn is_from_bevy(event: &Event<'_>) -> bool {
    unquoted(event.cat).starts_with("bevy_")
}

/// Whether the event, whose scope is called `name`, spans one of Bevy's frames.
pub(super) fn is_frame_scope(event: &Event<'_>, name: &str) -> bool {
    name == "update" && unquoted(event.cat).starts_with("bevy_app")
}

/// Bevy calls every system's span `system` and every parallel query's `par_for_each`, and tells
/// them apart by fields. Those arrive in the span's name, as `system: name="game::spawn"`, or
/// else among its arguments. This makes a name of both.
pub(super) fn scope_name(event: &Event<'_>) -> String {
    let name = unescaped(event.name);
    let (kind, fields_in_name) = name.split_once(": ").unwrap_or((&name, ""));
    let fields = if fields_in_name.is_empty() {
        fields_in_arguments(event)
    } else {
        fields_in_name.to_owned()
    };

    let name_field = fields
        .strip_prefix("name=")
        .map(|name| name.trim_matches('"'));
    match name_field {
        Some(system) if kind == "system" => system.into(),
        Some(name) => format!("{kind} {name}"),
        None if fields.is_empty() => kind.into(),
        None => format!("{kind} {fields}"),
    }
}

/// The arguments that tell spans apart, written as they would be in a span's name.
fn fields_in_arguments(event: &Event<'_>) -> String {
    let mut fields = Vec::new();
    for (key, value) in event.arguments() {
        if matches!(key.as_str(), "name" | "query" | "filter")
            && let Value::String(value) = value
        {
            fields.push(format!("{key}={value}"));
        }
    }
    fields.join(" ")
}
