//! The port on loopback that a program connects to, and the threads that read from it.

use std::io::{self, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, sync_channel};
use std::time::Duration;

use super::Input;
use crate::instrument::Cancel;
use crate::link::{self, LinkAddress, LinkError, Refusal, ToViewer};

const POLL_PERIOD: Duration = Duration::from_millis(20);
/// A caller that says nothing holds the door for this long.
const GREETING_TIMEOUT: Duration = Duration::from_secs(1);
/// More messages than this stay in the socket until the session has caught up.
const MAX_WAITING_MESSAGES: usize = 16;

pub(super) enum Arrival {
    /// A program has given the secret, and waits for the answer.
    Caller(TcpStream),
    Refused(Refusal),
    /// The linked program's next message is ready.
    Message,
}

pub(super) struct Door {
    pub address: LinkAddress,
    listener: TcpListener,
}

impl Door {
    /// Opens a free port, with secrets that hold for as long as it is open.
    pub(super) fn open() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = LinkAddress {
            port: listener.local_addr()?.port(),
            game_secret: rand::random(),
            viewer_secret: rand::random(),
        };
        Ok(Self { address, listener })
    }

    /// Greets callers on a thread of its own, until `stop` is raised.
    pub(super) fn answer(self, inputs: Sender<Input>, stop: Cancel) {
        std::thread::spawn(move || {
            while !stop.is_raised() {
                let Ok((stream, _)) = self.listener.accept() else {
                    std::thread::sleep(POLL_PERIOD);
                    continue;
                };
                if let Ok(arrival) = self.greet(stream) {
                    let _ = inputs.send(Input::Arrival(arrival));
                }
            }
        });
    }

    fn greet(&self, mut stream: TcpStream) -> io::Result<Arrival> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(GREETING_TIMEOUT))?;
        if let Err(refusal) = link::admit(&mut stream, &self.address) {
            link::turn_away(&mut stream, refusal);
            return Ok(Arrival::Refused(refusal));
        }
        stream.set_read_timeout(None)?;
        Ok(Arrival::Caller(stream))
    }
}

/// A program's messages, of which the last is an error.
pub(super) type Messages = Receiver<Result<ToViewer<'static>, LinkError>>;

/// Reads messages on a thread of its own, and announces each one on `inputs`.
pub(super) fn read_messages(stream: TcpStream, inputs: Sender<Input>) -> Messages {
    let (sender, messages) = sync_channel(MAX_WAITING_MESSAGES);
    std::thread::spawn(move || {
        let mut input = BufReader::new(stream);
        loop {
            let message = link::receive(&mut input);
            let is_last = message.is_err();
            if sender.send(message).is_err() {
                return;
            }
            let _ = inputs.send(Input::Arrival(Arrival::Message));
            if is_last {
                return;
            }
        }
    });
    messages
}
