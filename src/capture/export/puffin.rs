//! Encodes frames as puffin's, for a `.puffin` file or for puffin_http.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::sync::Arc;

use bincode::Options;
use puffin::{FrameData, ScopeDetails, ScopeId, StreamInfo, ThreadInfo};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::profile::{Frame, Name, Names, Profile, Span};

/// The stored form of puffin's `ScopeDetails`, whose id is private.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredScope {
    pub id: Option<u32>,
    pub scope_name: Option<String>,
    pub function_name: String,
    pub file: String,
    pub line: u32,
}

/// Turns frames into puffin's. Each name travels with the first frame that uses it.
#[derive(Default)]
pub(crate) struct PuffinEncoder {
    /// A reader keeps the first name that it is given for an id, so ids come from a table of the
    /// encoder's own, which stays when the game changes.
    ids: Names,
    /// The names in `ids` that have been sent.
    announced: FxHashSet<Name>,
}

/// puffin's id for one of the encoder's names. Its ids count from 1.
fn id_of(name: Name) -> ScopeId {
    ScopeId(NonZeroU32::MIN.saturating_add(name.0))
}

/// Describes a scope to puffin. Deserialising is the only way to give the description an id.
fn details_of(name: Name, text: &str) -> Arc<ScopeDetails> {
    let stored = StoredScope {
        id: Some(id_of(name).0.get()),
        scope_name: Some(text.into()),
        ..Default::default()
    };
    let details = bincode::options()
        .serialize(&stored)
        .and_then(|bytes| bincode::options().deserialize(&bytes));
    Arc::new(details.expect("the two structs have one layout"))
}

/// Begins a span in its thread's stream, and returns the offset with which to end it.
fn begin_span(info: &mut StreamInfo, span: &Span, id: ScopeId) -> usize {
    let (offset, _) = info.stream.begin_scope(|| span.start_ns, id, "");
    info.num_scopes += 1;
    let (start_ns, end_ns) = info.range_ns;
    info.range_ns = (start_ns.min(span.start_ns), end_ns.max(span.end_ns()));
    offset
}

fn thread_info(thread: Name, names: &Names) -> ThreadInfo {
    ThreadInfo {
        // puffin orders threads by their start, which must not change from frame to frame.
        start_time_ns: Some(thread.0.into()),
        name: names[thread].into(),
    }
}

impl PuffinEncoder {
    /// Makes each name travel once more, for a reader that may have missed it.
    pub(crate) fn announce_again(&mut self) {
        self.announced.clear();
    }

    /// Encodes one frame. Returns `None` for a frame without scopes, which puffin cannot hold.
    pub(crate) fn encode(&mut self, frame: &Frame, names: &Names) -> Option<FrameData> {
        let mut streams = BTreeMap::<Name, StreamInfo>::new();
        let mut new_scopes = Vec::new();
        let mut open_offsets = Vec::new();
        let Ok(()) = frame.with_spans().walk::<Infallible>(|span, opens| {
            let info = streams.entry(span.thread).or_default();
            if opens {
                let id = self.scope_id(&names[span.name], &mut new_scopes);
                open_offsets.push(begin_span(info, span, id));
                info.depth = info.depth.max(open_offsets.len());
            } else if let Some(offset) = open_offsets.pop() {
                info.stream.end_scope(offset, span.end_ns());
            }
            Ok(())
        });

        let threads = streams
            .into_iter()
            .map(|(thread, info)| (thread_info(thread, names), info))
            .collect();
        FrameData::new(frame.index, threads, new_scopes, false).ok()
    }

    /// The id of a scope. One that has not been announced is added to `new_scopes`.
    fn scope_id(&mut self, text: &str, new_scopes: &mut Vec<Arc<ScopeDetails>>) -> ScopeId {
        let name = self.ids.intern(text);
        if self.announced.insert(name) {
            new_scopes.push(details_of(name, text));
        }
        id_of(name)
    }
}

/// Writes a `.puffin` file. puffin's `FrameView::write` would keep only the last thousand frames and the slowest.
pub(super) fn write(profile: &Profile, mut out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"PUF0")?;
    let mut encoder = PuffinEncoder::default();
    for frame in &profile.frames {
        if let Some(encoded) = encoder.encode(frame, &profile.names) {
            encoded
                .write_into(None, &mut out)
                .map_err(io::Error::other)?;
        }
    }
    Ok(())
}
