//! One event of a Chrome trace. Every field is kept as raw text until it is needed, because
//! producers write numbers as strings and leave fields out.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::profile::stream::MAX_TIME_NS;

/// A larger number of microseconds is not taken for a time.
const MAX_MICROSECONDS: f64 = 1e20;

type Field<'a> = Option<&'a RawValue>;

/// An event, with the field names of the Trace Event Format.
#[derive(Deserialize)]
#[serde(expecting = "a trace event, which is an object")]
pub(crate) struct Event<'a> {
    /// The phase: a letter that says what kind of event it is.
    #[serde(borrow)]
    pub ph: Field<'a>,
    pub name: Field<'a>,
    /// The categories, split by commas.
    pub cat: Field<'a>,
    /// The time in microseconds.
    pub ts: Field<'a>,
    /// The duration in microseconds.
    pub dur: Field<'a>,
    /// The part of `dur` that the thread spent on the processor.
    pub tdur: Field<'a>,
    pub pid: Field<'a>,
    pub tid: Field<'a>,
    /// What ties together the events of one counter, async span or sampled profile.
    pub id: Field<'a>,
    /// A newer form of `id`.
    pub id2: Field<'a>,
    pub args: Field<'a>,
}

/// A thread, by its ids as the trace writes them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ThreadId<'a> {
    pub process: &'a str,
    pub thread: &'a str,
}

impl<'a> Event<'a> {
    #[inline]
    pub(super) fn thread_id(&self) -> ThreadId<'a> {
        ThreadId {
            process: unquoted(self.pid),
            thread: unquoted(self.tid),
        }
    }

    /// Parses the arguments. Any that are not an object count as none.
    pub(super) fn arguments(&self) -> IndexMap<String, Value> {
        match self.args {
            Some(raw) => serde_json::from_str(raw.get()).unwrap_or_default(),
            None => IndexMap::new(),
        }
    }

    /// The duration, unless it is missing, negative or impossibly long.
    #[inline]
    pub(super) fn duration_ns(&self) -> Option<i64> {
        let duration_ns = within_limit(nanoseconds(self.dur)?)?;
        if duration_ns >= 0 {
            Some(duration_ns)
        } else {
            None
        }
    }

    /// How much of its duration the thread was off the processor; zero if the event does not say.
    #[inline]
    pub(super) fn off_cpu_us(&self, duration_ns: i64) -> u32 {
        // Most traces lack the field, and are spared the attempt to parse it.
        if self.tdur.is_none() {
            return 0;
        }
        let Some(cpu_ns) = nanoseconds(self.tdur) else {
            return 0;
        };
        let off_cpu_ns = i128::from(duration_ns) - cpu_ns.max(0);
        (off_cpu_ns / 1000).clamp(0, u32::MAX.into()) as u32
    }
}

/// A field's raw text, without the quotes if it is a string. It is empty for a missing field.
#[inline]
pub(super) fn unquoted(field: Field<'_>) -> &str {
    // Comparing with the dangling pointer of a literal "" is very slow on some processors.
    let raw = field.map_or(&" "[..0], RawValue::get);
    raw.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(raw)
}

/// A field's text, with any escapes in it resolved.
pub(super) fn unescaped(field: Field<'_>) -> Cow<'_, str> {
    if let Some(raw) = field
        && raw.get().contains('\\')
        && let Ok(text) = serde_json::from_str(raw.get())
    {
        return Cow::Owned(text);
    }
    Cow::Borrowed(unquoted(field))
}

/// Reads a field of microseconds as nanoseconds. The whole part is parsed as an integer, because
/// an `f64` would round a time since the epoch.
#[inline]
pub(super) fn nanoseconds(field: Field<'_>) -> Option<i128> {
    let number = unquoted(field);
    let first_non_digit = number.bytes().position(|byte| !byte.is_ascii_digit());
    let (whole, fraction) = number.split_at(first_non_digit.unwrap_or(number.len()));

    let Ok(whole_us) = whole.parse::<u64>() else {
        return float_to_nanoseconds(number);
    };
    let whole_ns = i128::from(whole_us) * 1000;
    if fraction.is_empty() {
        return Some(whole_ns);
    }

    let has_exponent = fraction.bytes().any(|byte| matches!(byte, b'e' | b'E'));
    if has_exponent {
        float_to_nanoseconds(number)
    } else {
        Some(whole_ns + float_to_nanoseconds(fraction)?)
    }
}

/// Parses microseconds as an `f64`, and rounds them to nanoseconds.
#[inline]
fn float_to_nanoseconds(microseconds: &str) -> Option<i128> {
    match microseconds.trim().parse::<f64>() {
        Ok(us) if us.abs() < MAX_MICROSECONDS => Some((us * 1e3).round() as i128),
        _ => None,
    }
}

/// Narrows a time to 64 bits, unless it is more than 70 years either way.
#[inline]
pub(super) fn within_limit(ns: i128) -> Option<i64> {
    i64::try_from(ns)
        .ok()
        .filter(|ns| ns.unsigned_abs() < MAX_TIME_NS as u64 / 2)
}
