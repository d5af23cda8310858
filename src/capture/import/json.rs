//! The top level of a JSON trace. Events are taken one at a time, so that no tree is built
//! and a file that a killed program left unclosed gives up what it has.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::chrome::{ChromeReader, read_leading_events};
use super::json_repair::repair;
use super::v8::CpuProfile;
use super::{firefox, speedscope};
use crate::capture::Capture;
use crate::store::Completeness;

/// Whether the text begins as a JSON trace does.
pub(super) fn is_trace(text: &str) -> bool {
    let text = text.trim_start();
    let Some(after_bracket) = text.strip_prefix('[') else {
        return text.starts_with('{');
    };
    // A TOML preset may begin with `[` too, but then a name follows.
    let next = after_bracket.trim_start().chars().next();
    matches!(next, None | Some('{' | ']' | ','))
}

/// What has been found at the top level: a Chrome trace's events, or the parts of a profile.
#[derive(Default)]
struct Document<'a> {
    chrome: Option<ChromeReader<'a>>,
    shared: Option<&'a RawValue>,
    profiles: Option<&'a RawValue>,
    extras: Option<&'a RawValue>,
    meta: Option<&'a RawValue>,
    threads: Option<&'a RawValue>,
    cpu_profile: CpuProfile<'a>,
    /// Samples that came before any nodes, and so may be those of a Chrome trace.
    early_samples: Option<&'a RawValue>,
}

impl<'a> Document<'a> {
    fn parse(&mut self, text: &'a str) -> Result<Completeness, serde_json::Error> {
        let mut parser = serde_json::Deserializer::from_str(text);
        match self.deserialize(&mut parser).and_then(|()| parser.end()) {
            Ok(()) => Ok(Completeness::Whole),
            Err(error) if error.is_eof() => Ok(Completeness::CutOff),
            Err(error) => Err(error),
        }
    }

    fn into_capture(mut self, completeness: Completeness) -> Result<Capture, String> {
        if let Some(chrome) = self.chrome {
            chrome.finish(completeness)
        } else if let (Some(shared), Some(profiles)) = (self.shared, self.profiles) {
            speedscope::read(shared, profiles, self.extras)
        } else if let (Some(meta), Some(threads)) = (self.meta, self.threads) {
            firefox::read(meta, threads, self.shared)
        } else if !self.cpu_profile.nodes.is_empty() {
            if let Some(samples) = self.early_samples {
                self.cpu_profile.samples = serde_json::from_str(samples.get())
                    .map_err(|error| format!("its samples are not valid: {error}"))?;
            }
            self.cpu_profile.into_capture()
        } else if completeness == Completeness::Whole {
            Err("it is JSON, but not a trace: it has no `traceEvents`".into())
        } else {
            Ok(Capture::default())
        }
    }
}

impl<'a> DeserializeSeed<'a> for &mut Document<'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Document<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of trace events")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut events: A) -> Result<(), A::Error> {
        let chrome = self.chrome.get_or_insert_default();
        while let Some(event) = events.next_element()? {
            chrome.add(&event);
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
                "meta" => self.meta = Some(map.next_value()?),
                "threads" => self.threads = Some(map.next_value()?),
                "nodes" if self.chrome.is_none() => self.cpu_profile.nodes = map.next_value()?,
                "samples" if self.cpu_profile.nodes.is_empty() => {
                    self.early_samples = Some(map.next_value()?);
                }
                "samples" => self.cpu_profile.samples = map.next_value()?,
                "startTime" => self.cpu_profile.start_us = time_us(map.next_value()?),
                "endTime" => self.cpu_profile.end_us = time_us(map.next_value()?),
                _ => {
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(())
    }
}

/// Other formats have a text under the same key.
fn time_us(value: serde_json::Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

/// Reads a Chrome trace or a profile. Text that is not valid JSON is repaired and tried again.
pub(super) fn read(text: &str) -> Result<Capture, String> {
    // serde_json takes a number that is cut off after one of these for a mistake, and not for the end.
    let text = text.trim_end_matches(['.', 'e', 'E', '+', '-']);
    let remainder;
    let mut document = Document::default();
    let mut chrome = ChromeReader::default();
    let unread = match read_leading_events(text, &mut chrome) {
        Some(taken) if !taken.is_empty() => {
            document.chrome = Some(chrome);
            remainder = [&text[..taken.start], &text[taken.end..]].concat();
            &remainder
        }
        _ => text,
    };

    let completeness = match document.parse(unread) {
        Ok(completeness) => completeness,
        Err(error) => {
            // The second attempt needs the memory.
            drop(document);
            if let Some(repaired) = repair(text) {
                return read(&repaired);
            }
            // Only the whole text gives the right line.
            let error = Document::default().parse(text).err().unwrap_or(error);
            return Err(format!("it is not a valid trace: {error}"));
        }
    };

    let mut capture = document.into_capture(completeness)?;
    capture.note_completeness(completeness)?;
    if capture.profile.frames.is_empty() {
        return Err(capture.explain_emptiness("it holds no spans, counters, markers or samples"));
    }
    Ok(capture)
}
