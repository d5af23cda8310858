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
    Some(i64::from_le_bytes(take(bytes)?)).filter(|&ns| is_time(ns)).ok_or("a scope has an impossible time")
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], &'static str> {
    let [len] = take(bytes)?;
    bytes.split_off(..usize::from(len)).ok_or("a scope is cut short")
}

/// Appends one thread's spans.
pub(crate) fn read(
    mut bytes: &[u8],
    has_ids: bool,
    thread: Name,
    spans: &mut Vec<Span>,
    mut name_of: impl FnMut(Label<'_>) -> Name,
) -> Result<(), &'static str> {
    let (bytes, mut open) = (&mut bytes, Vec::new());
    while !bytes.is_empty() {
        match take(bytes)? {
            [b'('] if open.len() == MAX_DEPTH => return Err("scopes nest more than 1,000 deep"),
            [b'('] => {
                let id = has_ids.then(|| take(bytes).map(u32::from_le_bytes)).transpose()?;
                let (start_ns, text) = (take_time(bytes)?, take_text(bytes)?);
                let name = match id {
                    Some(id) => name_of(Label::Id(id)),
                    None => {
                        let (_location, _data) = (take_text(bytes)?, take_text(bytes)?);
                        name_of(Label::Text(&String::from_utf8_lossy(text)))
                    }
                };
                let _size_of_children = take::<8>(bytes)?;
                spans.push(Span { name, thread, depth: open.len() as u32, start_ns, duration_ns: 0 });
                open.push(spans.len() - 1);
            }
            [b')'] => {
                let span = &mut spans[open.pop().ok_or("a scope ends that never began")?];
                span.duration_ns = Some(take_time(bytes)? - span.start_ns)
                    .filter(|ns| *ns >= 0)
                    .ok_or("a scope ends before it begins")?;
            }
            _ => return Err("a scope has no opening mark"),
        }
    }
    open.is_empty().then_some(()).ok_or("a scope never ends")
}
