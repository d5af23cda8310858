//! The target that watches a program which serves puffin_http.

use std::io::{BufReader, Read};
use std::net::{Shutdown, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::description::{Capability, Description};
use super::event::{CaptureChange, Event};
use super::request::Request;
use super::status::Condition;
use super::traits::{EventSink, Target};
use crate::capture::{Packet, PuffinDecoder, PuffinError};
use crate::instrument::Cancel;
use crate::profile::Profile;
use crate::store::UnpackLimit;

const RETRY_PERIOD: Duration = Duration::from_millis(250);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// Where a program serves, as it was typed and as that was looked up.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    text: String,
    sockets: Vec<SocketAddr>,
}

/// An address could not be looked up.
#[derive(Debug, thiserror::Error)]
#[error("`{text}` is not an address like {}: {cause}", Address::DEFAULT)]
pub(crate) struct AddressError {
    text: String,
    cause: std::io::Error,
}

impl Address {
    /// Where puffin_http serves unless told otherwise.
    pub(crate) const DEFAULT: &str = "127.0.0.1:8585";

    /// Looks up `HOST:PORT`, which for a name can take seconds.
    pub(crate) fn resolve(text: &str) -> Result<Self, AddressError> {
        match text.trim().to_socket_addrs() {
            Ok(sockets) => Ok(Self {
                text: text.into(),
                sockets: sockets.collect(),
            }),
            Err(cause) => Err(AddressError {
                text: text.into(),
                cause,
            }),
        }
    }

    fn connect(&self) -> Option<TcpStream> {
        self.sockets
            .iter()
            .find_map(|socket| TcpStream::connect_timeout(socket, CONNECT_TIMEOUT).ok())
    }
}

/// A link to another program, which is made again whenever that program restarts.
pub(crate) struct PuffinHttp {
    sink: Arc<dyn EventSink>,
    stop: Cancel,
    /// The open stream, kept so that dropping the target can end a read that waits.
    stream: Arc<Mutex<Option<TcpStream>>>,
}

impl PuffinHttp {
    /// Starts connecting. Only the latest frames that fit `budget_bytes` can still be mended.
    pub(crate) fn attach(address: Address, budget_bytes: usize, sink: Arc<dyn EventSink>) -> Self {
        sink.emit(Event::Described(Description {
            name: address.text.clone(),
            capabilities: vec![Capability::LiveFrames],
            ..Description::default()
        }));
        sink.emit(Event::Condition(Condition::Waiting));
        sink.emit(Event::Handled { requests: 1 });

        let target = Self {
            sink,
            stop: Cancel::default(),
            stream: Arc::default(),
        };
        let receiver = FrameReceiver {
            sink: Arc::clone(&target.sink),
            stop: target.stop.clone(),
            stream: Arc::clone(&target.stream),
            profile: Profile::default(),
            profile_bytes: 0,
            budget_bytes,
        };
        std::thread::spawn(move || receiver.run(&address));
        target
    }
}

impl Target for PuffinHttp {
    fn send(&self, request: Request) {
        if matches!(request, Request::Checkpoint) {
            self.sink.emit(Event::Checkpointed);
        }
        if request.awaits_answer() {
            self.sink.emit(Event::Handled { requests: 1 });
        }
    }
    fn close(&self) {
        self.stop.raise();
        if let Some(stream) = self.stream.lock().take() {
            // It fails only if the program has already closed the stream.
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for PuffinHttp {
    fn drop(&mut self) {
        self.close();
    }
}

/// The thread that reads the frames.
struct FrameReceiver {
    sink: Arc<dyn EventSink>,
    stop: Cancel,
    stream: Arc<Mutex<Option<TcpStream>>>,
    /// The latest frames, which the decoder mends when a name or the main thread becomes known.
    profile: Profile,
    profile_bytes: usize,
    budget_bytes: usize,
}

impl FrameReceiver {
    fn run(mut self, address: &Address) {
        let mut is_other_protocol = false;
        while !self.stop.is_raised() {
            if let Some(stream) = address.connect() {
                *self.stream.lock() = stream.try_clone().ok();
                // A server of something else would seem attached for a moment at every attempt.
                if !is_other_protocol {
                    self.sink.emit(Event::Condition(Condition::Attached));
                }
                let condition = match self.receive_frames(&mut BufReader::new(stream)) {
                    Err(PuffinError::Damaged(cause)) => Condition::NotPuffin(cause),
                    _ => Condition::Waiting,
                };
                is_other_protocol = matches!(condition, Condition::NotPuffin(_));
                *self.stream.lock() = None;
                self.sink.emit(Event::Condition(condition));
            }
            std::thread::sleep(RETRY_PERIOD);
        }
    }

    /// Reads frames until the program closes the stream or the target is dropped.
    fn receive_frames(&mut self, input: &mut impl Read) -> Result<(), PuffinError> {
        let mut decoder = PuffinDecoder::default();
        let mut version_bytes = [0; 2];
        while !self.stop.is_raised() && input.read_exact(&mut version_bytes).is_ok() {
            let version = u16::from_le_bytes(version_bytes);
            if version != puffin_http::PROTOCOL_VERSION {
                let ours = puffin_http::PROTOCOL_VERSION;
                return Err(format!("it speaks protocol {version}, and we speak {ours}").into());
            }
            let Some(packet) = Packet::read(input, &mut UnpackLimit::for_size(0))? else {
                break;
            };

            let frames_before = self.profile.frames.len();
            let first_new = self.profile.range().end;
            decoder.decode(&packet, &mut self.profile)?;
            let first_mended = decoder.finish_frames(&mut self.profile);
            self.publish_frames(first_mended.map_or(first_new, |index| index.min(first_new)));

            for frame in self.profile.frames.range(frames_before..) {
                self.profile_bytes += frame.bytes();
            }
            self.profile
                .forget_oldest(&mut self.profile_bytes, self.budget_bytes);

            let mut notices = decoder.notices();
            notices.extend(self.profile.describe_gaps());
            self.sink
                .emit(Event::Capture(CaptureChange::Notices(notices)));
            self.sink.emit(Event::Condition(Condition::Attached));
        }
        Ok(())
    }

    fn publish_frames(&self, first_index: u64) {
        let changed = self.profile.slice(first_index..u64::MAX);
        self.sink
            .emit(Event::Capture(CaptureChange::Names(changed.names)));
        self.sink.emit(Event::Capture(CaptureChange::MainThread(
            changed.main_thread,
        )));
        self.sink
            .emit(Event::Capture(CaptureChange::Frames(changed.frames.into())));
    }
}
