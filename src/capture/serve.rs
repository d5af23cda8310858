//! Serving our frames over puffin_http.

use std::cell::RefCell;
use std::sync::Arc;

use puffin::{FrameSink, GlobalProfiler};

use super::PuffinEncoder;
use crate::profile::Profile;

/// puffin_http drops frames for a slow reader, and the names in them, so names are sent again this often.
const FRAMES_BETWEEN_NAMES: u64 = 60;
/// About a second's frames. One call of `send` skips any older ones.
const MAX_FRAMES_PER_SEND: u64 = 60;

thread_local! {
    /// puffin_http hands its sink to a plain function, which can only leave it here.
    static SINK: RefCell<Option<FrameSink>> = const { RefCell::new(None) };
}

/// Serves frames to puffin_viewer. The protocol has no authentication, so it listens on
/// 127.0.0.1 alone.
pub(crate) struct Server {
    sink: FrameSink,
    /// `None` only while it is being dropped.
    server: Option<puffin_http::Server>,
    encoder: PuffinEncoder,
    /// The index of the first frame that has not been sent.
    next_index: u64,
}

impl Server {
    /// The port that puffin_viewer connects to unless told otherwise.
    pub(crate) const DEFAULT_PORT: u16 = puffin_http::DEFAULT_PORT;

    /// Starts listening on `port`.
    pub(crate) fn start(port: u16) -> Result<Self, String> {
        let install = |sink| {
            SINK.set(Some(sink));
            // puffin_http wants a sink's id back, and only a profiler can make one.
            GlobalProfiler::default().add_sink(Box::new(drop))
        };
        let address = format!("127.0.0.1:{port}");
        let server = puffin_http::Server::new_custom(&address, install, drop)
            .map_err(|error| format!("cannot serve at {address}: {error:#}"))?;

        Ok(Self {
            sink: SINK.take().expect("the server has installed its sink"),
            server: Some(server),
            encoder: PuffinEncoder::default(),
            next_index: 0,
        })
    }

    /// Sends the frames that are new since the last call; at most the last second's.
    pub(crate) fn send(&mut self, profile: &Profile) {
        let end = profile.range().end;
        // A new session counts from zero.
        let first_unsent = if end < self.next_index {
            0
        } else {
            self.next_index
        };
        let first = first_unsent.max(end.saturating_sub(MAX_FRAMES_PER_SEND));
        self.next_index = end;

        for frame in &profile.slice(first..end).frames {
            if frame.index.is_multiple_of(FRAMES_BETWEEN_NAMES) {
                self.encoder.announce_again();
            }
            if let Some(frame) = self.encoder.encode(frame, &profile.names) {
                (self.sink)(Arc::new(frame));
            }
        }
    }
}

impl Drop for Server {
    /// Closing waits for every client to read, which a stalled one never does.
    fn drop(&mut self) {
        let server = self.server.take();
        std::thread::spawn(move || drop(server));
    }
}
