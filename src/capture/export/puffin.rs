use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::sync::Arc;

use bincode::Options;
use puffin::{FrameData, ScopeDetails, ScopeId, StreamInfo, ThreadInfo};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::profile::{Frame, Name, Names, Profile};

/// The stored form of puffin's `ScopeDetails`, whose id is private.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredScope {
    pub id: Option<u32>,
    pub scope_name: Option<String>,
    pub function_name: String,
    file: String,
    line: u32,
}

/// Turns frames into puffin's. Each name travels with the first frame that uses it.
#[derive(Default)]
pub struct PuffinEncoder {
    /// A reader keeps the first name that it is given for an id, so ids come from a table of the
    /// encoder's own, which stays when the game changes.
    ids: Names,
    announced: FxHashSet<Name>,
}

fn id_of(name: Name) -> ScopeId {
    ScopeId(NonZeroU32::MIN.saturating_add(name.0))
}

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

impl PuffinEncoder {
    /// Makes each name travel once more, for a reader that may have missed it.
    pub fn announce_again(&mut self) {
        self.announced.clear();
    }

    /// `None` for a frame without scopes, which puffin cannot hold.
    pub fn encode(&mut self, frame: &Frame, names: &Names) -> Option<FrameData> {
        let (mut streams, mut new_scopes, mut open) =
            (BTreeMap::<Name, StreamInfo>::new(), Vec::new(), Vec::new());
        let Ok(()) = frame.walk::<Infallible>(|span, opens| {
            let info = streams.entry(span.thread).or_default();
            if opens {
                let name = self.ids.intern(&names[span.name]);
                if self.announced.insert(name) {
                    new_scopes.push(details_of(name, &names[span.name]));
                }
                open.push(info.stream.begin_scope(|| span.start_ns, id_of(name), "").0);
                info.num_scopes += 1;
                info.depth = info.depth.max(open.len());
                info.range_ns = (
                    info.range_ns.0.min(span.start_ns),
                    info.range_ns.1.max(span.end_ns()),
                );
            } else if let Some(offset) = open.pop() {
                info.stream.end_scope(offset, span.end_ns());
            }
            Ok(())
        });
        // puffin orders threads by their start, which must not change from frame to frame.
        let thread = |name: Name| ThreadInfo {
            start_time_ns: Some(name.0.into()),
            name: names[name].into(),
        };
        FrameData::new(
            frame.index,
            streams
                .into_iter()
                .map(|(name, info)| (thread(name), info))
                .collect(),
            new_scopes,
            false,
        )
        .ok()
    }
}

/// puffin's `FrameView::write` would keep only the last thousand frames and the slowest.
pub(super) fn write(profile: &Profile, mut out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"PUF0")?;
    let mut encoder = PuffinEncoder::default();
    let mut frames = profile
        .frames
        .iter()
        .filter_map(|frame| encoder.encode(frame, &profile.names));
    frames.try_for_each(|frame| frame.write_into(None, &mut out).map_err(io::Error::other))
}
