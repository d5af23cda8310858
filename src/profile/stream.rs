//! Reads puffin's scope streams. puffin's own reader recurses and trusts lengths, and cannot
//! read the layout of its older files.

use super::{Name, Span, SpanData};

/// The deepest nesting that is read. No program nests scopes this deep, and viewers recurse.
pub(crate) const MAX_DEPTH: usize = 1000;
/// The limit on times that are read: about 146 years, which leaves room to add two of them.
pub(crate) const MAX_TIME_NS: i64 = i64::MAX / 2;

const SCOPE_BEGIN: u8 = b'(';
const SCOPE_END: u8 = b')';
const CUT_SHORT: &str = "a scope is cut short";
/// The duration of a span that has not ended, or whose times are impossible.
const UNTIMED_NS: i64 = -1;

/// Whether a time or a duration read from a file can be taken as it is.
pub(crate) fn is_time(ns: i64) -> bool {
    (0..MAX_TIME_NS).contains(&ns)
}

/// How a stream names a scope.
pub(crate) enum Label<'a> {
    /// The scope's id, whose name is stored elsewhere.
    Id(u32),
    /// The name itself, as in puffin's formats before PFD4.
    #[cfg_attr(
        not(feature = "workbench"),
        expect(dead_code, reason = "only old files have names")
    )]
    Text(&'a str),
}

/// Appends one thread's spans and their data, and returns how many it left out for their impossible times.
/// `has_ids` says whether the stream names scopes by [`Label::Id`].
pub(crate) fn read(
    mut bytes: &[u8],
    has_ids: bool,
    thread: Name,
    spans: &mut Vec<Span>,
    span_data: &mut Vec<SpanData>,
    mut name_of: impl FnMut(Label<'_>) -> Name,
) -> Result<usize, &'static str> {
    let first = spans.len();
    let mut open_positions = Vec::new();
    while let Some(&mark) = bytes.split_off_first() {
        match mark {
            SCOPE_BEGIN => {
                if open_positions.len() == MAX_DEPTH {
                    return Err("scopes nest more than 1,000 deep");
                }
                let header = take_header(&mut bytes, has_ids, &mut name_of)?;
                spans.push(Span {
                    name: header.name,
                    thread,
                    depth: open_positions.len() as u32,
                    start_ns: header.start_ns,
                    duration_ns: UNTIMED_NS,
                    off_cpu_us: 0,
                });
                open_positions.push((spans.len() - 1, header.data));
            }
            SCOPE_END => {
                let (position, data) = open_positions
                    .pop()
                    .ok_or("a scope ends that never began")?;
                let span = &mut spans[position];
                let end_ns = take_time(&mut bytes)?;
                if is_time(span.start_ns) && is_time(end_ns) {
                    span.duration_ns = end_ns - span.start_ns;
                }
                if !data.is_empty() && span.duration_ns >= 0 {
                    span_data.push(SpanData {
                        thread,
                        start_ns: span.start_ns,
                        duration_ns: span.duration_ns,
                        text: String::from_utf8_lossy(data).into_owned(),
                    });
                }
            }
            _ => return Err("a scope has no opening mark"),
        }
    }
    Ok(drop_untimed(spans, first))
}

/// Removes the spans from `first` on whose duration is negative, and returns how many there were.
/// The spans inside a removed one move up a level.
pub(crate) fn drop_untimed(spans: &mut Vec<Span>, first: usize) -> usize {
    // The depths of the removed spans that enclose the present one.
    let mut dropped_depths: Vec<u32> = Vec::new();
    for span in &mut spans[first..] {
        while dropped_depths
            .last()
            .is_some_and(|&depth| depth >= span.depth)
        {
            dropped_depths.pop();
        }
        if span.duration_ns < 0 {
            dropped_depths.push(span.depth);
        } else {
            span.depth -= dropped_depths.len() as u32;
        }
    }
    spans
        .extract_if(first.., |span| span.duration_ns < 0)
        .count()
}

/// What a stream says of a scope when it begins.
struct Header<'a> {
    name: Name,
    start_ns: i64,
    data: &'a [u8],
}

/// Takes what follows a scope's opening mark.
fn take_header<'a>(
    bytes: &mut &'a [u8],
    has_ids: bool,
    name_of: &mut impl FnMut(Label<'_>) -> Name,
) -> Result<Header<'a>, &'static str> {
    let header = if has_ids {
        let id = u32::from_le_bytes(take(bytes)?);
        let start_ns = take_time(bytes)?;
        let data = take_text(bytes)?;
        let name = name_of(Label::Id(id));
        Header {
            name,
            start_ns,
            data,
        }
    } else {
        let start_ns = take_time(bytes)?;
        let text = take_text(bytes)?;
        let _location = take_text(bytes)?;
        let data = take_text(bytes)?;
        let name = name_of(Label::Text(&String::from_utf8_lossy(text)));
        Header {
            name,
            start_ns,
            data,
        }
    };
    let _size_of_children = take::<8>(bytes)?;
    Ok(header)
}

/// Takes `N` bytes off the front of `bytes`.
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(CUT_SHORT)?;
    *bytes = rest;
    Ok(*taken)
}

fn take_time(bytes: &mut &[u8]) -> Result<i64, &'static str> {
    Ok(i64::from_le_bytes(take(bytes)?))
}

/// Takes a text that begins with its length in one byte.
fn take_text<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], &'static str> {
    let [length] = take(bytes)?;
    bytes.split_off(..usize::from(length)).ok_or(CUT_SHORT)
}
