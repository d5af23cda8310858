//! Reads puffin's scope streams. puffin's own reader recurses and trusts lengths, and cannot
//! read the layout of its older files.

use super::{Name, Span};

/// No program nests scopes this deep, and viewers recurse.
pub(crate) const MAX_DEPTH: usize = 1000;
/// About 146 years, which leaves room to add two times.
pub(crate) const MAX_TIME_NS: i64 = i64::MAX / 2;

/// Whether a time or a duration read from a file can be taken as it is.
pub(crate) fn is_time(ns: i64) -> bool {
    (0..MAX_TIME_NS).contains(&ns)
}

/// How a stream names a scope.
pub(crate) enum Label<'a> {
    Id(u32),
    /// Before PFD4.
    Text(&'a str),
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    let (taken, rest) = bytes.split_first_chunk().ok_or("a scope is cut short")?;
    *bytes = rest;
    Ok(*taken)
}

fn take_time(bytes: &mut &[u8]) -> Result<i64, &'static str> {
    Ok(i64::from_le_bytes(take(bytes)?))
}

/// Removes the spans from `first` on whose duration is negative, and returns how many there were.
/// Those inside one move up a level.
pub(crate) fn drop_untimed(spans: &mut Vec<Span>, first: usize) -> usize {
    let mut dropped_depths: Vec<u32> = Vec::new();
    let is_untimed = |span: &mut Span| {
        while dropped_depths
            .pop_if(|depth| *depth >= span.depth)
            .is_some()
        {}
        if span.duration_ns < 0 {
            dropped_depths.push(span.depth);
            return true;
        }
        span.depth -= dropped_depths.len() as u32;
        false
    };
    spans.extract_if(first.., is_untimed).count()
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], &'static str> {
    let [len] = take(bytes)?;
    bytes
        .split_off(..usize::from(len))
        .ok_or("a scope is cut short")
}

/// Appends one thread's spans, and returns how many it left out for their impossible times.
pub(crate) fn read(
    mut bytes: &[u8],
    has_ids: bool,
    thread: Name,
    spans: &mut Vec<Span>,
    mut name_of: impl FnMut(Label<'_>) -> Name,
) -> Result<usize, &'static str> {
    let bytes = &mut bytes;
    let first = spans.len();
    let mut open = Vec::new();
    while !bytes.is_empty() {
        match take(bytes)? {
            [b'('] if open.len() == MAX_DEPTH => return Err("scopes nest more than 1,000 deep"),
            [b'('] => {
                let id = has_ids
                    .then(|| take(bytes).map(u32::from_le_bytes))
                    .transpose()?;
                let (start_ns, text) = (take_time(bytes)?, take_text(bytes)?);
                let name = match id {
                    Some(id) => name_of(Label::Id(id)),
                    None => {
                        let (_location, _data) = (take_text(bytes)?, take_text(bytes)?);
                        name_of(Label::Text(&String::from_utf8_lossy(text)))
                    }
                };
                let _size_of_children = take::<8>(bytes)?;
                spans.push(Span {
                    name,
                    thread,
                    depth: open.len() as u32,
                    start_ns,
                    duration_ns: -1,
                    off_cpu_us: 0,
                });
                open.push(spans.len() - 1);
            }
            [b')'] => {
                let span = &mut spans[open.pop().ok_or("a scope ends that never began")?];
                let end_ns = take_time(bytes)?;
                if is_time(span.start_ns) && is_time(end_ns) {
                    span.duration_ns = end_ns - span.start_ns;
                }
            }
            _ => return Err("a scope has no opening mark"),
        }
    }
    Ok(drop_untimed(spans, first))
}
