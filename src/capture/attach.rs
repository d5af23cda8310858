//! Watching a program that serves puffin_http.

use std::io::{BufReader, Read};
use std::net::{Shutdown, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::import::{Packet, PuffinDecoder, PuffinError};
use super::{Capture, SharedCapture};
use crate::store::UnpackLimit;

const RETRY_DELAY: Duration = Duration::from_millis(250);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// What an attachment shares with the thread that receives its frames.
#[derive(Default)]
struct Shared {
    capture: SharedCapture,
    capture_bytes: usize,
    /// A handle to the open connection, with which dropping the attachment ends a blocked read.
    connection: Option<TcpStream>,
    /// Why the last connection's data could not be read.
    trouble: Option<String>,
    is_dropped: bool,
}

/// Where a program serves, as it was typed and as that was looked up.
#[derive(Clone, Debug)]
pub struct Address {
    /// The address as it was typed: `HOST:PORT`.
    pub text: String,
    targets: Vec<SocketAddr>,
}

/// A link to another program, made again whenever that restarts. Dropping it ends the link.
pub struct Attachment {
    address: String,
    capture: SharedCapture,
    shared: Arc<Mutex<Shared>>,
}

impl Attachment {
    /// Where puffin_http serves unless told otherwise.
    pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8585";

    /// Looks up `HOST:PORT`, which for a name can take seconds.
    pub fn resolve(text: &str) -> Result<Address, String> {
        match text.trim().to_socket_addrs() {
            Ok(targets) => Ok(Address {
                text: text.into(),
                targets: targets.collect(),
            }),
            Err(error) => Err(format!(
                "`{text}` is not an address like {}: {error}",
                Self::DEFAULT_ADDRESS
            )),
        }
    }

    /// Starts connecting. The oldest frames are let go beyond `budget_bytes`. `notify` is called
    /// whenever there is something new.
    pub fn start(
        address: Address,
        budget_bytes: usize,
        notify: impl Fn() + Send + 'static,
    ) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let capture = Arc::clone(&shared.lock().capture);

        let receiver = Receiver {
            targets: address.targets,
            shared: Arc::clone(&shared),
            budget_bytes,
            notify: Box::new(notify),
        };
        std::thread::spawn(move || receiver.run());

        Self {
            address: address.text,
            capture,
            shared,
        }
    }

    /// The frames so far. The link waits while this is held.
    pub fn capture(&self) -> MutexGuard<'_, Capture> {
        self.capture.lock()
    }

    pub(crate) fn shared_capture(&self) -> SharedCapture {
        Arc::clone(&self.capture)
    }

    /// The memory that the frames so far take.
    pub fn held_bytes(&self) -> usize {
        self.shared.lock().capture_bytes
    }

    /// How the link stands, in words.
    pub fn describe(&self) -> String {
        let shared = self.shared.lock();
        let address = &self.address;
        match (&shared.trouble, &shared.connection) {
            (Some(cause), _) => format!("{address} does not send puffin frames: {cause}"),
            (None, Some(_)) => format!("attached to {address}"),
            (None, None) => format!("waiting for a program to serve puffin_http at {address}"),
        }
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let mut shared = self.shared.lock();
        shared.is_dropped = true;
        if let Some(connection) = shared.connection.take() {
            // This fails only if the connection has already ended.
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

/// The thread that connects to the program and receives its frames.
struct Receiver {
    targets: Vec<SocketAddr>,
    shared: Arc<Mutex<Shared>>,
    budget_bytes: usize,
    notify: Box<dyn Fn() + Send>,
}

impl Receiver {
    /// Connects again and again, until the attachment is dropped.
    fn run(&self) {
        while !self.is_dropped() {
            if let Some(stream) = self.connect() {
                self.follow_connection(stream);
            }
            std::thread::sleep(RETRY_DELAY);
        }
    }

    fn is_dropped(&self) -> bool {
        self.shared.lock().is_dropped
    }

    /// Connects to the first target that answers.
    fn connect(&self) -> Option<TcpStream> {
        self.targets
            .iter()
            .find_map(|target| TcpStream::connect_timeout(target, CONNECT_TIMEOUT).ok())
    }

    /// Receives frames until the connection ends, and notes why if its data was at fault.
    fn follow_connection(&self, stream: TcpStream) {
        self.shared.lock().connection = stream.try_clone().ok();
        let outcome = self.receive_frames(&mut BufReader::new(stream));

        let mut shared = self.shared.lock();
        shared.connection = None;
        shared.trouble = match outcome {
            Err(PuffinError::Damaged(cause)) => Some(cause),
            Ok(()) | Err(PuffinError::CutOff) => None,
        };
        drop(shared);
        (self.notify)();
    }

    /// Reads puffin_http's messages, each a protocol version and a frame.
    fn receive_frames(&self, input: &mut impl Read) -> Result<(), PuffinError> {
        let mut decoder = PuffinDecoder::default();
        let mut version = [0; 2];
        while !self.is_dropped() && input.read_exact(&mut version).is_ok() {
            check_protocol(u16::from_le_bytes(version))?;
            // A connection has no size, so each frame gets the limit of the smallest file.
            let Some(packet) = Packet::read(input, &mut UnpackLimit::for_size(0))? else {
                break;
            };
            self.add_frame(&mut decoder, &packet)?;
            (self.notify)();
        }
        Ok(())
    }

    /// Decodes a frame into the capture, and lets the oldest go if the capture is over its budget.
    fn add_frame(&self, decoder: &mut PuffinDecoder, packet: &Packet) -> Result<(), PuffinError> {
        let shared = &mut *self.shared.lock();
        let mut capture = shared.capture.lock();

        let profile = &mut capture.profile;
        let first_new = profile.frames.len();
        decoder.decode(packet, profile)?;
        decoder.finish_frames(profile);
        shared.trouble = None;

        for frame in profile.frames.range(first_new..) {
            shared.capture_bytes += frame.bytes();
        }
        profile.forget_oldest(&mut shared.capture_bytes, self.budget_bytes);

        capture.notices = decoder.notices();
        if let Some(gaps) = capture.profile.describe_gaps() {
            capture.notices.push(gaps);
        }
        Ok(())
    }
}

fn check_protocol(theirs: u16) -> Result<(), PuffinError> {
    let ours = puffin_http::PROTOCOL_VERSION;
    if theirs != ours {
        return Err(format!("it speaks protocol {theirs}, and we speak {ours}").into());
    }
    Ok(())
}
