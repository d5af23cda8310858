//! The outer shell of a JSON trace. Events are taken one at a time, so that no tree is built
//! and a file that a killed program left unclosed gives up what it has.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::chrome::Chrome;
use super::speedscope;
use crate::capture::Capture;

/// A TOML preset may begin with `[` too, but then a name follows.
pub(super) fn is_trace(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with('{')
        || text.strip_prefix('[').is_some_and(|rest| {
            rest.trim_start()
                .chars()
                .next()
                .is_none_or(|next| "{],".contains(next))
        })
}

#[derive(Default)]
struct Shell<'a> {
    chrome: Option<Chrome<'a>>,
    shared: Option<&'a RawValue>,
    profiles: Option<&'a RawValue>,
    extras: Option<&'a RawValue>,
}

impl<'a> DeserializeSeed<'a> for &mut Shell<'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Shell<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of trace events")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut events: A) -> Result<(), A::Error> {
        let chrome = self.chrome.get_or_insert_default();
        while let Some(event) = events.next_element()? {
            chrome.take(&event);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "traceEvents" => map.next_value_seed(&mut *self)?,
                "shared" => self.shared = Some(map.next_value()?),
                "profiles" => self.profiles = Some(map.next_value()?),
                "framelab" => self.extras = Some(map.next_value()?),
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

/// The text without what hand-written tracers and Python put in that JSON does not allow: a comma
/// that separates nothing, NaN and infinities. Nothing moves, so an error still names the right
/// place. `None` if it has none of those.
fn mended(text: &str) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    let mut is_in_string = false;
    let mut is_escaped = false;
    // The position of the last byte that is neither a space nor inside a string.
    let mut last = 0;
    for (position, byte) in text.bytes().enumerate() {
        if is_in_string {
            is_in_string = is_escaped || byte != b'"';
            is_escaped = !is_escaped && byte == b'\\';
            continue;
        }
        match (bytes[last], byte) {
            _ if byte.is_ascii_whitespace() => continue,
            (b'[' | b'{' | b',', b',') => {
                bytes[position] = b' ';
                continue;
            }
            (b',', b']' | b'}') => bytes[last] = b' ',
            (_, b'N' | b'I' | b'-') => {
                let is_here = |word: &&str| bytes[position..].starts_with(word.as_bytes());
                if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(is_here) {
                    // An empty string takes its place, padded to its length.
                    bytes[position..position + word.len()].fill(b' ');
                    bytes[position..position + 2].fill(b'"');
                }
            }
            _ => is_in_string = byte == b'"',
        }
        last = position;
    }
    if bytes.get(last) == Some(&b',') {
        bytes[last] = b' ';
    }
    String::from_utf8(bytes)
        .ok()
        .filter(|mended| mended != text)
}

pub(super) fn read(text: &str) -> Result<Capture, String> {
    let mut shell = Shell::default();
    let mut parser = serde_json::Deserializer::from_str(text);
    let is_whole = match shell.deserialize(&mut parser).and_then(|()| parser.end()) {
        Ok(()) => true,
        Err(error) if error.is_eof() => false,
        Err(error) => {
            drop(shell);
            return match mended(text) {
                Some(mended) => read(&mended),
                None => Err(format!("it is not a valid trace: {error}")),
            };
        }
    };
    let capture = match shell {
        Shell {
            chrome: Some(chrome),
            ..
        } => chrome.finish(is_whole)?,
        Shell {
            shared: Some(shared),
            profiles: Some(profiles),
            extras,
            ..
        } => speedscope::read(shared, profiles, extras)?,
        _ if is_whole => return Err("it is JSON, but not a trace: it has no `traceEvents`".into()),
        _ => Capture::default(),
    };
    match capture.cut_off_unless(is_whole)? {
        capture if capture.profile.frames.is_empty() => {
            Err(capture.explain_emptiness("it holds no spans, counters or markers"))
        }
        capture => Ok(capture),
    }
}
