//! Parses a long list of events on every core.
//!
//! The text is cut at places that look like the start of an event. Such a place may lie inside an
//! event, so a piece counts only if the one before it ends exactly there. Otherwise it is parsed anew.

use std::ops::Range;

use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::ChromeReader;
use super::event::Event;

/// The events of a piece of this size stay in the cache until they are added.
const PIECE_BYTES: usize = 128 << 10;
const PIECES_PER_BATCH: usize = 16;
const LIST_KEY: &str = "\"traceEvents\"";

/// The events that start in a stretch of the text.
struct Piece<'a> {
    stretch: Range<usize>,
    events: Vec<Event<'a>>,
    /// Where the first event that is not among them starts.
    parsed_to: usize,
}

/// Gives `reader` the events of a long trace, up to the last or the first that is not sound. Returns
/// the stretch of the text that they took, without which it is the same trace with fewer events.
pub(in crate::capture::import) fn read_leading_events<'a>(
    text: &'a str,
    reader: &mut ChromeReader<'a>,
) -> Option<Range<usize>> {
    if text.len() < 2 * PIECE_BYTES {
        return None;
    }
    let start = start_of_events(text)?;
    let mut read_to = start;
    let mut batch = parse_batch(text, start);
    while let Some(last) = batch.last() {
        let next_start = last.stretch.end;
        let (has_stopped, next_batch) = rayon::join(
            || add_batch(text, batch, reader, &mut read_to),
            || parse_batch(text, next_start),
        );
        if has_stopped {
            break;
        }
        batch = next_batch;
    }
    Some(start..read_to)
}

/// Where the first event is, if the list of them begins near the start of the text.
fn start_of_events(text: &str) -> Option<usize> {
    if let Some(events) = text.trim_start().strip_prefix('[') {
        return Some(text.len() - events.trim_start().len());
    }
    let key = text[..text.floor_char_boundary(PIECE_BYTES)].find(LIST_KEY)?;
    let value = text[key + LIST_KEY.len()..]
        .trim_start()
        .strip_prefix(':')?;
    let events = value.trim_start().strip_prefix('[')?;
    let start = text.len() - events.trim_start().len();

    // If the list can be closed in this way, it is at the top level.
    serde_json::from_str::<IgnoredAny>(&format!("{}]}}", &text[..start])).ok()?;
    Some(start)
}

fn parse_batch(text: &str, mut start: usize) -> Vec<Piece<'_>> {
    let mut stretches = Vec::new();
    while stretches.len() < PIECES_PER_BATCH && start < text.len() {
        let end = likely_event_after(text, start + PIECE_BYTES);
        stretches.push(start..end);
        start = end;
    }
    stretches
        .into_par_iter()
        .map(|stretch| parse_piece(text, stretch))
        .collect()
}

/// The next object that follows another in a list, or else the end of the text.
fn likely_event_after(text: &str, position: usize) -> usize {
    let from = text.ceil_char_boundary(position);
    for (offset, _) in text[from..].match_indices('}') {
        if let Some(next) = start_of_next_event(text, from + offset + 1) {
            return next;
        }
    }
    text.len()
}

/// Where the object starts that follows a comma at `position`, if one does.
#[inline]
fn start_of_next_event(text: &str, position: usize) -> Option<usize> {
    let rest = text[position..]
        .trim_ascii_start()
        .strip_prefix(',')?
        .trim_ascii_start();
    if rest.starts_with('{') {
        Some(text.len() - rest.len())
    } else {
        None
    }
}

fn parse_piece(text: &str, stretch: Range<usize>) -> Piece<'_> {
    const USUAL_EVENT_BYTES: usize = 128;
    let mut events = Vec::with_capacity(PIECE_BYTES / USUAL_EVENT_BYTES);
    let mut position = stretch.start;
    while position < stretch.end {
        let mut stream = serde_json::Deserializer::from_str(&text[position..]).into_iter();
        let Some(Ok(event)) = stream.next() else {
            break;
        };
        let Some(next) = start_of_next_event(text, position + stream.byte_offset()) else {
            break;
        };
        events.push(event);
        position = next;
    }
    Piece {
        stretch,
        events,
        parsed_to: position,
    }
}

/// Adds the events in order, and says whether it met one that it must leave.
fn add_batch<'a>(
    text: &'a str,
    batch: Vec<Piece<'a>>,
    reader: &mut ChromeReader<'a>,
    read_to: &mut usize,
) -> bool {
    for mut piece in batch {
        if piece.stretch.start != *read_to {
            piece = parse_piece(text, *read_to..piece.stretch.end);
        }
        for event in &piece.events {
            reader.add(event);
        }
        *read_to = piece.parsed_to;
        if piece.parsed_to < piece.stretch.end {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use crate::capture::Capture;

    /// Calls of 1 µs, whose arguments hold what looks like the start of another event.
    fn events(count: usize) -> String {
        let decoy = r#"{"ph":"X","name":"decoy","ts":0,"dur":1}"#;
        let text = serde_json::to_string(&format!("é}},{decoy},")).unwrap();
        let arguments = format!(r#"{{"list":[{decoy},{decoy},{decoy}],"text":{text}}}"#);
        let event =
            |time| format!(r#"{{"ph":"X","name":"call","ts":{time},"dur":1,"args":{arguments}}}"#);
        let events: Vec<String> = (0..count).map(|number| event(2 * number)).collect();
        events.join(" ,\r\n")
    }

    fn calls_in(text: &str) -> Vec<(String, u64)> {
        let scopes = Capture::from_bytes(text.as_bytes())
            .unwrap()
            .profile
            .scope_stats();
        scopes
            .into_iter()
            .map(|scope| (scope.name, scope.count as u64))
            .collect()
    }

    #[test]
    fn each_event_of_a_long_trace_is_read_once_however_the_list_stands() {
        let events = events(12_000);
        let traces = [
            format!("[{events}]"),
            format!("[{events},"),
            format!("[{events},,{{}}]"),
            format!(r#"[{events},{{"ph":"X","na"#),
            format!(r#"{{"about":{{}}, "traceEvents" : [ {events}], "more":[{events}]}}"#),
            format!(r#"{{"old":{{"traceEvents":[{events},{events}]}},"traceEvents":[{events}]}}"#),
        ];
        for (number, trace) in traces.iter().enumerate() {
            assert_eq!(calls_in(trace), [("call".into(), 12_000)], "trace {number}");
        }
    }

    #[test]
    fn an_error_in_a_long_trace_names_its_line() {
        let trace = format!("[{},\n{{oops}}]", events(3000));
        let error = Capture::from_bytes(trace.as_bytes()).map(drop).unwrap_err();
        assert!(error.contains("line 3001"), "{error}");
    }
}
