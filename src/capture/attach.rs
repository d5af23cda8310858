//! Watching a program that serves puffin_http.

use std::io::{BufReader, Read};
use std::net::{Shutdown, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::import::{Fault, PuffinDecoder};
use super::{Capture, SharedCapture};
use crate::store::Expansion;

const RETRY: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Shared {
    capture: SharedCapture,
    capture_bytes: usize,
    connection: Option<TcpStream>,
    trouble: Option<String>,
    is_dropped: bool,
}

/// Where a program serves, as it was typed and as that was looked up.
#[derive(Clone, Debug)]
pub struct Address {
    /// `HOST:PORT`.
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
        let unusable = |error| {
            format!(
                "`{text}` is not an address like {}: {error}",
                Self::DEFAULT_ADDRESS
            )
        };
        Ok(Address {
            text: text.into(),
            targets: text.trim().to_socket_addrs().map_err(unusable)?.collect(),
        })
    }

    /// Starts connecting. The oldest frames are let go beyond `budget_bytes`. `notify` is called
    /// whenever there is something new.
    pub fn start(
        address: Address,
        budget_bytes: usize,
        notify: impl Fn() + Send + 'static,
    ) -> Self {
        let Address { text, targets } = address;
        let shared = Arc::<Mutex<Shared>>::default();
        let link = Arc::clone(&shared);
        std::thread::spawn(move || {
            while !link.lock().is_dropped {
                if let Some(stream) = targets
                    .iter()
                    .find_map(|target| TcpStream::connect_timeout(target, RETRY * 4).ok())
                {
                    link.lock().connection = stream.try_clone().ok();
                    let outcome = listen(&mut BufReader::new(stream), &link, budget_bytes, &notify);
                    let mut shared = link.lock();
                    (shared.connection, shared.trouble) = (
                        None,
                        if let Err(Fault::Damaged(cause)) = outcome {
                            Some(cause)
                        } else {
                            None
                        },
                    );
                    drop(shared);
                    notify();
                }
                std::thread::sleep(RETRY);
            }
        });
        let capture = Arc::clone(&shared.lock().capture);
        Self {
            address: text,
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

    /// The memory that those frames take.
    pub fn held_bytes(&self) -> usize {
        self.shared.lock().capture_bytes
    }

    /// How the link stands, in words.
    pub fn describe(&self) -> String {
        let (shared, address) = (self.shared.lock(), &self.address);
        match (&shared.trouble, &shared.connection) {
            (Some(cause), _) => format!("{address} does not send puffin frames: {cause}"),
            (None, Some(_)) => format!("attached to {address}"),
            (None, None) => format!("waiting for a program to serve puffin_http at {address}"),
        }
    }
}

fn listen(
    input: &mut impl Read,
    link: &Mutex<Shared>,
    budget_bytes: usize,
    notify: &dyn Fn(),
) -> Result<(), Fault> {
    let (mut decoder, mut version) = (PuffinDecoder::default(), [0; 2]);
    while !link.lock().is_dropped && input.read_exact(&mut version).is_ok() {
        if u16::from_le_bytes(version) != puffin_http::PROTOCOL_VERSION {
            return Err(format!(
                "it speaks protocol {}, and we speak {}",
                u16::from_le_bytes(version),
                puffin_http::PROTOCOL_VERSION
            )
            .into());
        }
        let Some(packet) = PuffinDecoder::receive(input, &mut Expansion::of(0))? else {
            break;
        };
        let mut shared = link.lock();
        let Shared {
            capture,
            capture_bytes,
            trouble,
            ..
        } = &mut *shared;
        let mut capture = capture.lock();
        let before = capture.profile.frames.len();
        decoder.decode(&packet, &mut capture.profile)?;
        decoder.settle(&mut capture.profile);
        *capture_bytes += capture
            .profile
            .frames
            .range(before..)
            .map(|frame| frame.bytes())
            .sum::<usize>();
        *trouble = None;
        capture.profile.forget_oldest(capture_bytes, budget_bytes);
        let gaps = capture.profile.describe_gaps();
        capture.notices = decoder.notices();
        capture.notices.extend(gaps);
        drop(capture);
        drop(shared);
        notify();
    }
    Ok(())
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let mut shared = self.shared.lock();
        shared.is_dropped = true;
        shared
            .connection
            .take()
            .map(|connection| connection.shutdown(Shutdown::Both));
    }
}
